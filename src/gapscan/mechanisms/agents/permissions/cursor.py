"""The permissions of Cursor's command line."""

from gapscan.mechanisms.agents.actions import Act, Action
from gapscan.mechanisms.agents.permissions.claude_rules import ToolRule
from gapscan.mechanisms.agents.permissions.lists import EFFECTS, Permit, PermitList, each_command
from gapscan.mechanisms.agents.responses import Effect, Fault
from gapscan.mechanisms.agents.shell_lines import wildcard_matches
from gapscan.mechanisms.agents.sources import Source
from gapscan.repo import Node, globs

_FOREIGN_TOOLS = {"Bash": "Shell", "Edit": "Write"}


def read_cli(source: Source) -> PermitList:
    lists = source.document["permissions"]
    return PermitList(
        source, [_permit(entry, name) for name in ("deny", "allow") for entry in lists[name]], each_command
    )


def _permit(entry: Node, decision: str) -> Permit:
    written = ToolRule.parse(entry.text) or ToolRule("")
    rule, fault = ToolRule(_FOREIGN_TOOLS.get(written.tool, written.tool), written.pattern), None
    if rule != written:
        at = entry.evidence(f"`{entry.text}` matches nothing: Cursor has no tool `{written.tool}`")
        fault = Fault("rule-form", at, entry.text, f"Write it as `{rule}`.")
    program, _, arguments = rule.pattern.partition(":")

    def covers(action: Action) -> bool:
        if action.act is not Act.COMMAND:
            is_tool = rule.tool == ("Write" if action.changes_a_file else "Read")
            return is_tool and globs.matches(rule.pattern, action.subject)
        words, count = action.subject.split(), len(program.split())
        is_program = wildcard_matches(program, " ".join(words[:count]))
        return rule.tool == "Shell" and is_program and wildcard_matches(arguments or "*", " ".join(words[count:]))

    if decision == "deny" and rule.tool == "Shell" and " " in program and not fault:
        at = entry.evidence(f"Cursor documents only one word before the colon, so `{entry.text}` may match nothing")
        return Permit(Effect.UNKNOWN, entry.text, at, covers)
    return Permit(EFFECTS[decision], entry.text, entry.evidence(f"{decision} `{entry.text}`"), covers, fault=fault)
