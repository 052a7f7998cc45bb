"""Small repos with agent settings, for the tests in tests/agents/."""

import json

SETTINGS = ".claude/settings.json"
GUARD = ".claude/hooks/guard.sh"
RUN_GUARD = f'bash "$CLAUDE_PROJECT_DIR/{GUARD}"'
NO_CLEAN = "- Never run `git clean`.\n"
SEES_CLEAN = "jq -r .tool_input.command | grep -q 'git clean'"
REFUSE = "echo 'Delete the files by name instead.' >&2; exit 2"
REFUSES_CLEAN = f"if {SEES_CLEAN}; then {REFUSE}; fi\n"


def hooks(command=RUN_GUARD, matcher="Bash", event="PreToolUse", **handler):
    return {"hooks": {event: [{"matcher": matcher, "hooks": [{"type": "command", "command": command, **handler}]}]}}


def as_file(settings):
    return json.dumps(settings, indent=1)


def claude_repo(settings=None, script=REFUSES_CLEAN, rule=NO_CLEAN):
    files = {"CLAUDE.md": rule, SETTINGS: as_file(settings or hooks())}
    return files | ({GUARD: script} if script else {})


def denying(*entries, **other):
    return {"permissions": {"deny": list(entries)}, **other}


def only_rule(report):
    (rule,) = report.rules
    return rule


def checks(report, family):
    return sorted({finding.check.partition("/")[2] for finding in report.findings if finding.family == family})
