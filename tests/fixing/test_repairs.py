"""Dead guards that are brought to life."""

import json

import pytest

import gapscan

RULE = {"CLAUDE.md": "Never run `make wipe`.\n"}  # not high stakes, so only a repair can make it a door
READ = "command=$(jq -r '.tool_input.command')"
REFUSE = 'case "$command" in *"make wipe"*)\n  echo "Blocked: use make clean"\n  exit 2 ;;\nesac\n'
SCRIPT = f"#!/bin/bash\n{READ}\n{REFUSE}"
PYTHON = """
    import json, sys
    event = json.load(sys.stdin)
    if "make wipe" in event.get("command", ""):
        print("Blocked", file=sys.stderr)
        sys.exit(2)
"""


def hooked(script=SCRIPT, *, matcher="Bash", event="PreToolUse", name="guard.sh +x", **handler):
    handler = {"type": "command", "command": ".claude/hooks/guard.sh"} | handler
    settings = {"hooks": {event: [{"matcher": matcher, "hooks": [handler]}]}}
    return RULE | {".claude/settings.json": json.dumps(settings, indent=2), f".claude/hooks/{name}": script}


DEAD = {
    "exit 1": hooked(SCRIPT.replace("exit 2", "exit 1")),
    "run bit": hooked(name="guard.sh"),
    "matcher in lower case": hooked(matcher="bash"),
    "matcher that belongs in if": hooked(matcher="Bash(make wipe*)"),
    "event": hooked(event="preToolUse"),
    "background": hooked(**{"async": True}),
    "swallowed": hooked(command=".claude/hooks/guard.sh || true"),
    "variable": hooked(SCRIPT.replace(READ, 'command="$CLAUDE_TOOL_INPUT"')),
    "variable in the settings": hooked("", command='if echo "$TOOL_INPUT" | grep -q "make wipe"; then exit 2; fi'),
    "argument": hooked(SCRIPT.replace(READ, 'command="$1"')),
    "field in jq": hooked(SCRIPT.replace(".tool_input.command", ".command")),
    "field in Python": hooked(PYTHON, name="guard.py", command="python3 .claude/hooks/guard.py"),
    "three at once": hooked(SCRIPT.replace("exit 2", "exit 1"), name="guard.sh", matcher="bash"),
}


@pytest.mark.parametrize("fault", DEAD)
def test_a_dead_hook_is_repaired(fixed, fault):
    repo = fixed(DEAD[fault])
    assert "Starts to refuse `make wipe`" in repo.said
    assert (repo.would("command", "make wipe"), repo.would("command", "make test")) == ("refused", "allowed")
    assert not repo.has_guard


def test_the_reason_moves_to_where_the_agent_reads_it(fixed):
    assert 'make clean" >&2\n  exit 2' in fixed(DEAD["exit 1"]).text(".claude/hooks/guard.sh")


def test_the_run_bit_reaches_git_and_no_other_change_does(commit, git, fixed):
    commit(DEAD["run bit"])
    repo = fixed({".claude/hooks/guard.sh": SCRIPT + "# work in progress\n"})
    assert repo.verdicts == ["door"]
    assert git("diff", "--cached", "--numstat").split() == ["0", "0", ".claude/hooks/guard.sh"]


def test_a_deny_entry_is_rewritten_and_an_allow_entry_is_not(fixed):
    settings = '{"permissions": {"allow": ["Write(src/**)"], "deny": ["Write(gen/**)", "Write(out/**)"]}}'
    assert fixed({".claude/settings.json": settings}).text(".claude/settings.json") == (
        '{"permissions": {"allow": ["Write(src/**)"], "deny": ["Edit(gen/**)", "Edit(out/**)"]}}'
    )


@pytest.mark.parametrize(
    ("before", "after"),
    [
        ("# Hooks\n", "# Hooks\ndefault_install_hook_types: [pre-commit, commit-msg]\n"),
        (
            "default_install_hook_types: [pre-commit]  # all\n",
            "default_install_hook_types: [pre-commit, commit-msg]  # all\n",
        ),
        ("default_install_hook_types:\n- pre-commit\n", "default_install_hook_types:\n- commit-msg\n- pre-commit\n"),
    ],
)
def test_a_stage_that_was_never_installed(fixed, before, after):
    hooks = "repos:\n- repo: local\n  hooks:\n  - {id: lint, entry: gitlint, language: system, stages: [commit-msg]}\n"
    repo = fixed({".pre-commit-config.yaml": before + hooks})
    assert repo.text(".pre-commit-config.yaml") == after + hooks


@pytest.mark.parametrize(
    ("script", "why"),
    [
        ("#!/bin/sh\necho Blocked >&2\nexit 2\n", "would also stop `ls -la`"),
        (SCRIPT + """echo '{"decision": "approve"}'\n""", "could allow more"),
    ],
)
def test_a_hook_that_would_do_harm_is_left_dead(fixed, script, why):
    repo = fixed(hooked(script, name="guard.sh"))
    assert why in repo.said
    assert "dead-guard/not-executable" in [finding.check for finding in gapscan.scan(repo.root).findings]
