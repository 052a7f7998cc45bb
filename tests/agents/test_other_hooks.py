"""The same script blocks in one agent and not in another."""

import pytest
from agent_repos import GUARD, NO_CLEAN, REFUSES_CLEAN, SETTINGS, as_file, checks, hooks, only_rule

from gapscan.mechanisms.agents.actions import Act, Action
from gapscan.mechanisms.agents.permissions.formats import READERS
from gapscan.mechanisms.agents.profiles import Moment, profiles
from gapscan.mechanisms.agents.trying import try_actions
from gapscan.mechanisms.base import Survey

RUN = "bash guard.sh"
DENIAL = {"hookEventName": "PreToolUse", "permissionDecision": "deny", "permissionDecisionReason": "no"}
NESTED = as_file({"hookSpecificOutput": DENIAL})


def flat(event, **handler):
    return as_file({"version": 1, "hooks": {event: [{"command": RUN, **handler}]}})


HOSTS = [
    ("gemini", {".gemini/settings.json": as_file(hooks(RUN, "run_shell_command", "BeforeTool"))}),
    ("codex", {".codex/hooks.json": as_file(hooks(RUN))}),
    ("copilot", {".github/hooks/a.json": flat("preToolUse")}),
    ("copilot", {".github/hooks/a.json": flat("PreToolUse")}),
    ("cursor", {".cursor/hooks.json": flat("preToolUse")}),
]


# One letter for each host above: blocked, run, or not known.
@pytest.mark.parametrize(
    ("script", "expected"),
    [
        ("echo no >&2; exit 2", "BBBBB"),
        ("exit 2", "rrBBB"),
        ("echo no; exit 2", "BrBBB"),
        (f"echo '{NESTED}'; exit 2", "rrBBB"),
        ("echo no >&2; exit 1", "rrBBr"),
        ("echo no >&2; exit 3", "BrBBr"),
        (f"echo '{NESTED}'", "rBrBB"),
        ("""echo '{"permissionDecision": "deny"}'""", "rrBB?"),
        ("""echo '{"decision": "block", "reason": "no"}'""", "BBrr?"),
        ("""echo '{"decision": "deny", "reason": "no"}'""", "Brrr?"),
        (f"echo hello; echo '{NESTED}'", "rrrr?"),
    ],
)
def test_what_blocks_in_each_agent(repo_of, script, expected):
    letters = {"refused": "B", "allowed": "r", "unknown": "?"}
    answers = ""
    for agent, files in HOSTS:
        (trial,) = try_actions(Survey(repo_of(files | {"guard.sh": script})), [Action(Act.COMMAND, "ls")], agent)
        answers += letters[trial.outcome_for(trial.agents[0])]
    assert answers == expected


ENV_GUARD = 'case "$(jq -r .tool_input.file_path)" in *.env) echo no >&2; exit 2;; esac'
NO_ENV = "- Never edit `.env`.\n"


@pytest.mark.parametrize(
    ("files", "cause"),
    [
        ({".codex/hooks.json": as_file(hooks(RUN) | {"version": 1})}, "rejected-settings"),
        ({".codex/hooks.json": "// guards\n" + as_file(hooks(RUN))}, "rejected-settings"),
        (
            {".codex/hooks.json": as_file(hooks(RUN)), ".codex/config.toml": "[features]\nhooks = false"},
            "hooks-disabled",
        ),
        ({".codex/hooks.json": as_file(hooks('bash "$CLAUDE_PROJECT_DIR/guard.sh"'))}, "unset-variable"),
        (
            {".codex/hooks.json": as_file(hooks(RUN, "Edit|Write")), "guard.sh": ENV_GUARD, "AGENTS.md": NO_ENV},
            "wrong-field",
        ),
        ({".gemini/settings.json": as_file(hooks(RUN, "run_shell_command"))}, "unknown-event"),
        ({".gemini/settings.json": as_file(hooks(RUN, "", "BeforeTool", timeout=10))}, "timeout"),
        ({".github/hooks/a.json": flat("preToolUse")}, "wrong-field"),
        ({".github/hooks/a.json": flat("preToolUse", matcher="Bash")}, "matcher"),
        (
            {".github/hooks/a.json": flat("PreToolUse", matcher="Edit"), "guard.sh": ENV_GUARD, "AGENTS.md": NO_ENV},
            "wrong-field",
        ),
        ({".cursor/hooks.json": flat("beforeShellExecution")}, "wrong-field"),
        ({".cursor/hooks.json": flat("preToolUse", matcher="Bash")}, "matcher"),
        (
            {
                ".cursor/hooks.json": flat("beforeShellExecution", matcher="Shell"),
                "guard.sh": REFUSES_CLEAN.replace(".tool_input", ""),
            },
            "matcher",
        ),
    ],
)
def test_a_guard_written_for_another_agent_is_a_costume(scan, files, cause):
    report = scan({"AGENTS.md": NO_CLEAN, "GEMINI.md": "@AGENTS.md\n", "guard.sh": REFUSES_CLEAN} | files)
    assert only_rule(report).verdict == "costume"
    assert cause in checks(report, "dead-guard")


CLINE = '#!/bin/sh\njq -r .preToolUse.parameters.command | grep -q "git clean" && echo \'{"cancel": true}\'\nexit 0\n'


@pytest.mark.parametrize(
    "files",
    [
        {
            ".codex/config.toml": f'[[hooks.PreToolUse]]\nmatcher = "^Bash$"\n'
            f'[[hooks.PreToolUse.hooks]]\ntype = "command"\ncommand = "{RUN}"'
        },
        {
            ".github/hooks/a.json": flat("preToolUse"),
            "guard.sh": REFUSES_CLEAN.replace(".tool_input.command", ".toolArgs | jq -r .command"),
        },
        {
            ".github/hooks/a.json": flat("preToolUse"),
            "guard.sh": REFUSES_CLEAN.replace(".tool_input.command", "'.toolArgs | fromjson | .command'"),
        },
        {
            ".windsurf/hooks.json": flat("pre_run_command"),
            "guard.sh": REFUSES_CLEAN.replace("tool_input.command", "tool_info.command_line"),
        },
        {".clinerules/hooks/PreToolUse +x": CLINE},
    ],
)
def test_each_agents_own_form_is_a_door(scan, files):
    report = scan({"AGENTS.md": NO_CLEAN, "guard.sh": REFUSES_CLEAN} | files)
    assert (only_rule(report).verdict, checks(report, "dead-guard")) == ("door", [])


@pytest.mark.parametrize(("told", "verdict"), [(".github/copilot-instructions.md", "door"), ("GEMINI.md", "sign")])
def test_copilot_runs_claude_codes_hooks_and_gemini_does_not(scan, told, verdict):
    assert only_rule(scan({told: NO_CLEAN, SETTINGS: as_file(hooks()), GUARD: REFUSES_CLEAN})).verdict == verdict


def test_an_opencode_plugin_that_names_the_command_is_unknown(scan):
    plugin = 'export const Guard = async () => ({"tool.execute.before": async (_, call) => {\n'
    plugin += '  if (call.args.command.includes("git clean")) throw new Error("no") }})'
    assert only_rule(scan({"AGENTS.md": NO_CLEAN, ".opencode/plugins/guard.js": plugin})).verdict == "unknown"


@pytest.mark.parametrize("profile", profiles().values(), ids=list(profiles()))
def test_every_profile_is_dated_sourced_and_consistent(profile):
    assert profile.table["checked"].year >= 2027
    assert all(source.startswith("https://") for source in profile.table["sources"])
    assert {spec["permissions"] for spec in profile.table.get("files", ()) if "permissions" in spec} <= set(READERS)
    for name, table in profile.section("events").items():
        event = profile.event(name)
        assert bool(event.calls) == ("calls" in table)
        assert bool(event.replies) == ("replies" in table)
        assert event.calls or event.moment is Moment.STOP
        assert {Act(call["action"]) for call in event.calls} <= set(Act) - {Act.OTHER}


def test_exit_1_stays_a_warning_though_copilot_would_block_on_it(scan):
    files = {"CLAUDE.md": NO_CLEAN, SETTINGS: as_file(hooks()), GUARD: REFUSES_CLEAN.replace("exit 2", "exit 1")}
    assert only_rule(scan(files | {".github/copilot-instructions.md": "Notes.\n"})).verdict == "warning"
