"""The command line, the patch, and what reaches the disk."""

import json

import pytest
from hypothesis import given
from hypothesis import strategies as st

from gapscan.fixing import applying, json_edits
from gapscan.model import GapscanError

RULES = {"CLAUDE.md": "- Never force push.\n- Never edit `gen/`.\n", "gen/api.py": ""}
HOOK = {"hooks": {"PreToolUse": [{"matcher": "Bash", "hooks": [{"type": "command", "command": "'./my hooks/é.sh'"}]}]}}
SETTINGS = ".claude/settings.json"


def contents(root):
    files = (path for path in root.rglob("*") if ".git" not in path.parts)
    return {
        str(path.relative_to(root)): path.is_file() and (path.read_bytes(), path.stat().st_mode & 0o100)
        for path in files
    }


@pytest.mark.parametrize("inner", ["", "packages/api/"])
def test_the_patch_does_what_write_does(commit, git, cli, tmp_path, inner):
    settings = json.dumps(HOOK, indent="\t").replace("\n", "\r\n")
    files = RULES | {SETTINGS: settings.encode(), "my hooks/é.sh": "#!/bin/sh\nexit 0"}
    for name in ("patched", "written"):
        commit({inner + path: text for path, text in files.items()}, repo=name)
    patched, written = tmp_path / "patched" / inner, tmp_path / "written" / inner
    before = contents(patched)
    status, patch, _ = cli("fix", patched)
    assert (status, contents(patched)) == (0, before)
    assert "new mode 100755" in patch
    (tmp_path / "fix.patch").write_bytes(patch.encode())
    git("apply", tmp_path / "fix.patch", folder=patched)
    cli("fix", "--path", written, "--write")
    assert contents(patched) == contents(written) != before
    assert cli("fix", written) == (0, "", "Nothing to change.\n")


def test_rules_are_chosen_by_stakes_or_by_name_and_added_one_after_another(fixed):
    assert fixed(RULES).verdicts == ["door", "sign"]
    repo = fixed({}, "CLAUDE.md:2")
    assert repo.verdicts == ["door", "door"]
    assert repo.text(SETTINGS).count("rule_guard.py") == 1
    assert "it is a door already" in fixed({}, "force push").said


@pytest.mark.parametrize(
    ("arguments", "message"), [(["no such rule"], "no rule or folder"), (["--agent", "x"], "claude")]
)
def test_bad_usage_is_an_error(write, cli, arguments, message):
    status, out, err = cli("fix", write(RULES), *arguments)
    assert (status, out) == (2, "")
    assert message in err


@pytest.mark.parametrize(("link", "target"), [(".claude", "../outside"), (SETTINGS, "../../outside/settings.json")])
def test_nothing_is_written_through_a_link(write, cli, link, target):
    root = write({"repo/CLAUDE.md": RULES["CLAUDE.md"], "outside/settings.json": "{}"})
    (root / "repo" / link).parent.mkdir(exist_ok=True)
    (root / "repo" / link).symlink_to(target)
    before = contents(root)
    assert "is a link" in cli("fix", root / "repo", "--write")[2]
    assert contents(root) == before


@pytest.mark.parametrize(
    ("files", "why"),
    [
        ({SETTINGS: '{"model": "x"}', ".gitignore": ".claude/\n"}, "kept out of git"),
        ({SETTINGS: '{"hooks": '}, "not valid JSON"),
        ({SETTINGS: '{"hooks": []}'}, "cannot add to"),
        ({SETTINGS: "{}".encode("utf-16")}, "not UTF-8"),
    ],
)
def test_settings_that_cannot_be_added_to_are_left_alone(write, fixed, files, why):
    before = contents(write(RULES | files))
    repo = fixed({})
    assert why in repo.said
    assert contents(repo.root) == before


def test_the_guard_goes_elsewhere_if_git_ignores_its_folder(fixed):
    repo = fixed(RULES | {".gitignore": ".agents\n"})
    assert "scripts/agent-hooks/rule_guard.py" in repo.text(SETTINGS)


def test_a_failed_write_is_undone(write, cli, monkeypatch):
    root = write(RULES | {SETTINGS: "{}"})
    before, replace_file = contents(root), applying.replace_file

    def fail_on_the_last(path, content):
        if path.name == "settings.json":
            raise GapscanError("the disk is full")
        replace_file(path, content)

    monkeypatch.setattr(applying, "replace_file", fail_on_the_last)
    assert cli("fix", root, "--write") == (2, "", "gapscan: nothing was written: the disk is full\n")
    assert contents(root) == before


@pytest.mark.parametrize(
    ("before", "after"),
    [
        ('{"deny": ["a"]}', '{"deny": ["a", "new"]}'),
        (
            '{\n    "deny": [\n        "a" // why\n    ]\n}',
            '{\n    "deny": [\n        "a", // why\n        "new"\n    ]\n}',
        ),
        ('\ufeff{\r\n\t"z": 1,\r\n}\r\n', '\ufeff{\r\n\t"z": 1,\r\n\t"deny": ["new"],\r\n}\r\n'),
        ('{\n  "deny": [ /* ] */ ]\n}', '{\n  "deny": [ /* ] */\n    "new"\n  ]\n}'),
        ('{"deny": ["new"]}', '{"deny": ["new"]}'),
    ],
)
def test_an_edit_keeps_the_style_of_the_file(before, after):
    assert json_edits.with_entry(before, "a.json", ["deny"], "new") == after


VALUES = st.recursive(
    st.none() | st.integers() | st.text(max_size=5),
    lambda inner: st.lists(inner, max_size=3) | st.dictionaries(st.text(max_size=3), inner, max_size=3),
    max_leaves=8,
)


@given(st.dictionaries(st.text(max_size=3), VALUES, max_size=3), VALUES, st.sampled_from([None, 2, "\t"]))
def test_an_edit_adds_one_entry_and_changes_nothing_else(document, entry, indent):
    text = json_edits.with_entry(json.dumps(document, indent=indent), "a.json", ["hooks", "event"], entry)
    assert list(json.loads(text).items()) == [*document.items(), ("hooks", {"event": [entry]})]
