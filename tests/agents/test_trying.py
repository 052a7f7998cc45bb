import json

import pytest
from agent_repos import REFUSES_CLEAN, claude_repo, hooks

from gapscan.cli import run
from gapscan.mechanisms.agents import running

# It needs no jq, since it is run for real.
LEAVES_A_MARK = 'touch "$CLAUDE_PROJECT_DIR/ran"\nif grep -q "git clean"; then echo "Not that." >&2; exit 2; fi\n'


@pytest.fixture
def tried(write, capsys):
    def ask(files, *options):
        assert run(["try", str(write(files)), "--format", "json", *options]) == 0
        return [action["answers"] for action in json.loads(capsys.readouterr().out)["actions"]]

    return ask


def test_each_action_gets_its_answer_and_trace(tried):
    (refused,), (allowed,), unseen = tried(claude_repo(), "--command=git clean -f", "--command=ls", "--read=a.txt")
    assert (refused["agent"], refused["kind"], refused["outcome"]) == ("claude", "agent-hook", "refused")
    assert refused["evidence"][-1]["path"] == ".claude/hooks/guard.sh"
    assert (allowed["outcome"], unseen) == ("allowed", [])


def test_a_dead_guard_allows_and_says_how_to_repair_it(tried):
    ((answer,),) = tried(claude_repo(hooks(matcher="bash")), "--command=git clean")
    assert (answer["outcome"], answer["fix"]) == ("allowed", 'Use the matcher "Bash".')


def test_the_branch_can_be_given(tried):
    files = claude_repo(script='[ "$(git branch --show-current)" != main ] || exit 2')
    assert [tried(files, "--command=ls", f"--branch={name}")[0][0]["outcome"] for name in ("main", "x")] == [
        "refused",
        "allowed",
    ]


def test_hooks_run_only_with_the_flag_and_the_action_never_does(tried, tmp_path):
    files, action = claude_repo(script=LEAVES_A_MARK), "--command=touch acted; echo git clean"
    ((predicted,),) = tried(files, action)
    assert (predicted["observed"], (tmp_path / "ran").exists()) == (False, False)
    ((observed,),) = tried(files, action, "--run-hooks")
    assert (observed["outcome"], observed["observed"], observed["message"]) == ("refused", True, "Not that.")
    assert ((tmp_path / "ran").exists(), (tmp_path / "acted").exists()) == (True, False)


def test_a_hook_that_the_agent_would_not_call_is_not_run(tried, tmp_path):
    tried(claude_repo(hooks(matcher="bash"), LEAVES_A_MARK), "--command=git clean", "--run-hooks")
    assert not (tmp_path / "ran").exists()


def test_a_hook_that_hangs_is_stopped(tried, monkeypatch):
    monkeypatch.setattr(running, "SECONDS", 0.2)
    ((answer,),) = tried(claude_repo(script="sleep 600"), "--command=ls", "--run-hooks")
    assert answer["outcome"] == "unknown"


def test_the_text_names_the_agent_and_the_line(write, capsys):
    run(["try", str(write(claude_repo(script=REFUSES_CLEAN))), "--command", "git clean"])
    text = capsys.readouterr().out
    assert "Claude Code: refused" in text
    assert ".claude/hooks/guard.sh:1" in text


@pytest.mark.parametrize(("options", "hint"), [([], "--command"), (["--agent=clod", "--read=a"], "claude")])
def test_bad_usage_says_what_to_do(write, capsys, monkeypatch, options, hint):
    monkeypatch.delenv("GAPSCAN_DEBUG", raising=False)
    assert run(["try", str(write(claude_repo())), *options]) == 2
    assert hint in capsys.readouterr().err
