"""Files as people and their editors save them give the verdicts of the clean file."""

import json
import unicodedata

import pytest
from guarded import GUARDED, WORKFLOW, verdicts
from samples import SETTINGS

import gapscan

PROSE = GUARDED["CLAUDE.md"]
CURLY = PROSE.replace("'", "’")
ALL_DOORS = ["door"] * 10
BOM = "\ufeff"
SPELLINGS = {
    "clean": PROSE,
    "carriage returns alone": PROSE.replace("\n", "\r"),
    **{name: CURLY.encode(name) for name in ("utf-8", "utf-16", "utf-16-le", "utf-16-be", "utf-32", "cp1252")},
    "tabs": PROSE.replace("- ", "-\t"),
    "indented by a tab": PROSE.replace("- ", "\t- "),
    "stars": PROSE.replace("- ", "* "),
    "numbers": PROSE.replace("- ", "1) "),
    "typed bullets": PROSE.replace("- ", "• "),
    "no-break spaces": PROSE.replace(" ", "\N{NO-BREAK SPACE}"),
    "accents apart": unicodedata.normalize("NFD", PROSE),
    "front matter that is not YAML": f"---\nglobs: *.ts\ndescription: Use when: never\n---\n{PROSE}",
    "a stray NUL": PROSE + "\0",
}


@pytest.mark.parametrize("content", SPELLINGS.values(), ids=SPELLINGS)
def test_prose(reported, content):
    assert verdicts(reported(GUARDED | {"CLAUDE.md": content})) == ALL_DOORS


@pytest.mark.parametrize(
    "save", [lambda text: BOM + text, lambda text: text.replace("\n", "\r\n")], ids=["BOM", "CRLF"]
)
def test_every_file_from_windows(reported, save):
    report = reported({path: save(text) for path, text in GUARDED.items()})
    assert (verdicts(report), report["findings"], report["not_read"]) == (ALL_DOORS, [], [])


@pytest.mark.parametrize("path", [SETTINGS, WORKFLOW, "hooks/push.sh", "hooks/destroy.py", "hooks/delete.js"])
def test_a_guard_in_utf16_is_named_and_fails_the_gate(reported, path):
    report = reported(GUARDED | {path: GUARDED[path].encode("utf-16")})
    (entry,) = report["not_read"]
    assert (entry["path"], "UTF-16" in entry["why"], report["gate"]["passed"]) == (path, True, False)
    assert verdicts(report) != ALL_DOORS


@pytest.mark.parametrize(("start", "verdict"), [("", "door"), (BOM, "costume")])
def test_gemini_rejects_settings_with_a_byte_order_mark(reported, start, verdict):
    guard = "if grep -q 'helm uninstall'; then echo No >&2; exit 2; fi"
    settings = json.dumps({"hooks": {"BeforeTool": [{"hooks": [{"type": "command", "command": guard}]}]}})
    report = reported({"GEMINI.md": "- Never run `helm uninstall`.\n", ".gemini/settings.json": start + settings})
    assert verdicts(report) == [verdict]


@pytest.mark.parametrize("in_git", [False, True])
def test_spaces_and_accents_in_paths(cli, git, lay_out, in_git):
    files = GUARDED | {"CLAUDE.md": "@guías/house\\ rules.md\n", "guías/house rules.md": PROSE}
    files[SETTINGS] = files[SETTINGS].replace("hooks/push.sh", "'mes crochets/歴史.sh'")
    files["mes crochets/歴史.sh"] = files.pop("hooks/push.sh")
    root = lay_out(files, "año 2 (copy)")
    if in_git:
        git("init", "-q", folder=root)
        git("add", "-A", folder=root)
    assert verdicts(json.loads(cli(root, "--format", "json")[1])) == ALL_DOORS


def test_a_subfolder_of_a_repo(cli, commit, tmp_path):
    commit({"CLAUDE.md": "- Never use `sudo`.\n"} | {f"shop/{path}": text for path, text in GUARDED.items()})
    assert verdicts(json.loads(cli(tmp_path / "shop", "--format", "json")[1])) == ALL_DOORS


def test_a_checkout_without_file_modes(cli, commit, git, tmp_path):
    files = GUARDED | {SETTINGS: GUARDED[SETTINGS].replace("bash hooks/", "$CLAUDE_PROJECT_DIR/hooks/")}
    files["hooks/push.sh +x"] = files.pop("hooks/push.sh")
    commit(files)
    git("config", "core.fileMode", "false")
    (tmp_path / "hooks/push.sh").chmod(0o644)
    assert verdicts(json.loads(cli(tmp_path, "--format", "json")[1])) == ALL_DOORS


@pytest.mark.parametrize("encoding", ["utf-8-sig", "utf-16"])
def test_a_policy_saved_on_windows(reported, tmp_path, encoding):
    (tmp_path / "policy.toml").write_bytes('fail_on = "sign"\r\n'.encode(encoding))
    assert not reported({"CLAUDE.md": PROSE}, "--policy", tmp_path / "policy.toml")["gate"]["passed"]


@pytest.mark.parametrize(("committed_ending", "verdict"), [("\r\n", "costume"), ("\n", "door")])
def test_crlf_kills_a_hook_only_if_git_records_it(commit, write, committed_ending, verdict):
    script = "#!/bin/sh\ngrep -q 'helm uninstall' && exit 2\nexit 0\n"
    hook = {"matcher": "Bash", "hooks": [{"type": "command", "command": '"$CLAUDE_PROJECT_DIR"/guard.sh'}]}
    files = {"CLAUDE.md": "- Never run `helm uninstall`.\n", SETTINGS: json.dumps({"hooks": {"PreToolUse": [hook]}})}
    commit(files | {"guard.sh +x": script.replace("\n", committed_ending).encode()})
    report = gapscan.scan(write({"guard.sh +x": script.replace("\n", "\r\n").encode()}))
    assert [rule.verdict for rule in report.rules] == [verdict]
    assert [one.check for one in report.findings] == (["dead-guard/line-endings"] if verdict == "costume" else [])
