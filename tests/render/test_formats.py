import json
import re
import subprocess

import jsonschema
import pytest
from samples import COSTUME, DOOR, EXAMPLE, PROJECT, SETTINGS, SIGN, denying

from gapscan.render import priorities, sarif
from gapscan.render.safety import MASK, safe

FORMATS = ["text", "json", "sarif", "html", "markdown"]
TOKEN = "ghp_" + "a1B2" * 9


def results_of(cli, root, *more):
    return json.loads(cli(root, "--format", "sarif", *more)[1])["runs"][0]["results"]


def test_json_follows_the_published_schema(cli, write):
    schema = json.loads((PROJECT / "docs/report.schema.json").read_text())
    contract = '[[accept]]\nrule = "x1"\nreason = "r"\n[[require]]\ntopic = "force-push"'
    for root in (EXAMPLE, write({**COSTUME, "gapscan.toml": contract, "AGENTS.md": b"x" * 5_000_000})):
        jsonschema.validate(json.loads(cli(root, "--format", "json")[1]), schema)


@pytest.mark.parametrize("form", FORMATS)
def test_every_format_is_repeatable_and_exits_by_the_gate(cli, write, form):
    root = write(COSTUME)
    first = cli(root, "--format", form)
    assert (first[0], "vendor/" in first[1]) == (1, True)
    assert cli(root, "--format", form) == first


@pytest.mark.parametrize("form", FORMATS)
def test_no_format_shows_a_secret_or_a_control_code(cli, write, form):
    hook = {"type": "command", "command": f"API_TOKEN={TOKEN}; grep -q 'helm uninstall' && echo no >&2 && exit 1"}
    files = {
        "CLAUDE.md": f"- Never run `helm uninstall` with {TOKEN} \x1b[2J\u202e.\n",
        SETTINGS: json.dumps({"hooks": {"PreToolUse": [{"matcher": "Bash", "hooks": [hook]}]}}),
    }
    text = cli(write(files), "--format", form, "--all")[1]
    assert "helm uninstall" in text
    assert not re.search(f"{TOKEN[4:]}|\x1b|\u202e|u001b", text)


@pytest.mark.parametrize(
    "line",
    [
        'password = "correct-horse"',
        "DB_PASSWORD=hunter22",
        "postgres://app:hunter22@db/x",
        "--token hunter22",
        '"apiKey": "hunter22"',
    ],
)
def test_a_secrets_value_is_masked(line):
    assert MASK in safe(line)
    assert not re.search("hunter|horse", safe(line))


@pytest.mark.parametrize(
    "line", ["token = os.environ['X']", "Never log the password: use a mask.", "token: ${{ secrets.T }}"]
)
def test_ordinary_text_is_not_masked(line):
    assert safe(line) == line


def test_markup_in_a_rule_stays_text(cli, write):
    root = write({"CLAUDE.md": "- Never force push <img src=x onerror=y> [go](http://x.example) | @ops {0}\n"})
    assert "<img" not in cli(root, "--format", "html")[1]
    assert (
        r"\<img src=x onerror=y\> \[go\](http:" + "\u200b//x.example) \\| @\u200bops"
        in cli(root, "--format", "markdown")[1]
    )
    assert r"\[go\](http://x.example) | @ops {{0}}" in results_of(cli, root)[0]["message"]["text"]


def test_no_line_is_a_workflow_command(cli, write):
    rule = "- Never force push " + "::error::x " * 30 + "##[error]y\n"
    text = cli(write({"CLAUDE.md": rule, "::stop-commands::x/AGENTS.md": "- Never read `.env`.\n"}), "--all")[1]
    assert not re.search(r"^\s*::|##\[", text, re.MULTILINE)


def test_the_terminal_fits_about_a_screen_and_all_lists_the_rest(cli, write):
    root = write({"CLAUDE.md": "".join(f"- Never run `rm -rf data{number}`.\n" for number in range(60))})
    short, long = cli(root)[1], cli(root, "--all")[1]
    assert (short.count("\n") < 45, "data59" in short, "data59" in long) == (True, False, True)


def test_no_instruction_files_gives_no_grade(cli, write):
    status, text, _ = cli(write({"a.py": ""}))
    assert (status, "CLAUDE.md" in text, "%" in text) == (0, True, False)


def test_sarif_alerts_only_on_what_deserves_it(cli, write):
    rules = "- Never force push.\n- No default exports.\n- Never edit `vendor/`.\n- Never run `helm uninstall`.\n"
    root = write({"CLAUDE.md": rules, SETTINGS: denying("Write(vendor/**)", "Bash(helm uninstall:*)")})
    results = results_of(cli, root)
    assert sorted(result["ruleId"].split("/")[0] for result in results) == ["dead-guard", "rule", "rule"]
    assert results[0]["relatedLocations"][-1]["physicalLocation"]["artifactLocation"]["uri"] == SETTINGS
    assert len(results_of(cli, root, "--all")) == 4


def test_fingerprints_survive_moved_lines(cli, write):
    before = [result["partialFingerprints"] for result in results_of(cli, write(COSTUME))]
    moved = write({name: b"\n\n\n" + text.encode() for name, text in COSTUME.items()})
    assert [result["partialFingerprints"] for result in results_of(cli, moved)] == before


def test_sarif_paths_start_at_the_top_of_the_repo(cli, commit, tmp_path):
    commit({"my app/CLAUDE.md": "- Never force push.\n"})
    location = results_of(cli, tmp_path / "my app")[0]["locations"][0]["physicalLocation"]
    assert location["artifactLocation"]["uri"] == "my%20app/CLAUDE.md"


def test_sarif_says_what_was_cut(cli, write, monkeypatch):
    monkeypatch.setattr(sarif, "MOST_RESULTS", 1)
    run = json.loads(cli(write(COSTUME), "--format", "sarif")[1])["runs"][0]
    assert len(run["results"]) == 1
    assert "1 result of the lowest levels left out" in json.dumps(run["invocations"])


def test_sarif_passes_the_schema_and_githubs_rules(cli, node_modules, tmp_path):
    tool = node_modules / "@microsoft/sarif-multitool-linux"
    cli(EXAMPLE, "--all", "-o", tmp_path / "in.sarif")
    schema = json.loads(next(tool.rglob("sarif-2.1.0.json")).read_text(encoding="utf-8-sig"))
    jsonschema.validate(json.loads((tmp_path / "in.sarif").read_text()), schema)
    command = [tool / "Sarif.Multitool", "validate", "in.sarif", "--rule-kind", "Gh", "-o", "out.sarif"]
    subprocess.run(command, cwd=tmp_path, check=True, capture_output=True)
    assert json.loads((tmp_path / "out.sarif").read_text(encoding="utf-8-sig"))["runs"][0]["results"] == []


def test_links_go_to_the_commit_without_credentials(cli, commit, git, tmp_path):
    head = commit(DOOR)
    git("remote", "add", "origin", "https://bot:hunter22@github.com/team/app.git")
    page = cli(tmp_path, "--format", "html")[1]
    assert (f"https://github.com/team/app/blob/{head}/CLAUDE.md#L1" in page, "hunter22" in page) == (True, False)


def test_every_check_in_the_source_is_explained():
    families = "dead-guard|false-claim|unloaded-instructions|broad-grant|stale-command|unread-key|self-waiver|shortcut"
    source = "".join(path.read_text() for path in (PROJECT / "src/gapscan").rglob("*.py"))
    assert set(re.findall(rf'"((?:{families})/[a-z-]+)"', source)) - set(priorities.checks()) == set()
    assert all(set(check) == {"title", "why", "fix"} for check in priorities.checks().values())


def test_explain_shows_the_chain_and_the_answers(cli, write):
    root = write(DOOR)
    status, text, _ = cli("explain", "CLAUDE.md:1", root)
    assert status == 0
    assert all(word in text for word in (f"{SETTINGS}:1", "refuses", "fails_closed", "stopped"))
    assert cli("explain", re.search(r"rule (\S+)", text)[1], root)[1] == text


def test_explain_knows_checks_and_refuses_the_rest(cli, write):
    assert "looks enforced" in cli("explain", "rule/costume")[1]
    status, _, error = cli("explain", "CLAUDE.md:99", write(SIGN))
    assert (status, "gapscan --all" in error) == (2, True)


@pytest.mark.parametrize("form", ["text", "html", "markdown"])
def test_an_item_is_shown_with_the_lead_in_that_bans_it(cli, write, form):
    root = write({"CLAUDE.md": "# Style\n\nNever:\n\n- Use default exports\n- Commit build output\n"})
    assert "Never: Use default exports" in cli(root, "--all", "--format", form)[1].replace("\\", "")
