"""Gemini CLI's tool lists and policy files."""

from collections.abc import Callable, Iterator

from gapscan.evaluate.world import ROOT
from gapscan.mechanisms.agents.actions import Act, Action
from gapscan.mechanisms.agents.events import as_json
from gapscan.mechanisms.agents.matchers import found_by
from gapscan.mechanisms.agents.permissions.claude_rules import ToolRule
from gapscan.mechanisms.agents.permissions.lists import Permit, PermitList, each_command
from gapscan.mechanisms.agents.responses import Effect, Fault
from gapscan.mechanisms.agents.shell_lines import inner_script, parts_of
from gapscan.mechanisms.agents.sources import Source, dig
from gapscan.repo import Node, join

_DECISIONS = {"deny": Effect.REFUSED, "ask_user": Effect.ASKED, "allow": Effect.ALLOWED}
_MOST_PRIORITY = 999


def _split(action: Action) -> list[Action]:
    scripts = map(inner_script, parts_of(action.subject)) if action.act is Act.COMMAND else ()
    inner = [piece for script in scripts if script for piece in each_command(Action(Act.COMMAND, script))]
    return [*each_command(action), *inner]


def _is_tool(source: Source, name: str, action: Action) -> bool:
    return name == "*" or name in source.profile.section("permissions")["tools"].get(action.act, ())


def _starts_with(command: str, prefix: str) -> bool:
    return f"{command} ".startswith(f"{prefix.strip()} ")


def _listed(source: Source, entry: Node) -> Callable[[Action], bool]:
    rule = ToolRule.parse(entry.text) or ToolRule("")
    return lambda action: (
        _is_tool(source, rule.tool, action) and (not rule.pattern or _starts_with(action.subject, rule.pattern))
    )


def read_settings(source: Source) -> PermitList:
    return PermitList(source, [*_exclusions(source), *_allow_lists(source)], _split)


def _exclusions(source: Source) -> Iterator[Permit]:
    for key in ("tools.exclude", "excludeTools"):
        for entry in dig(source.document, key):
            fault = None
            if key == "excludeTools":
                at = source.document[key].evidence("Gemini CLI no longer reads `excludeTools`")
                fault = Fault("ignored-key", at, key, "Deny these in a policy file, and list it in `policyPaths`.")
            elif "(" in entry.text:
                at = entry.evidence(f"`{entry.text}` blocks nothing: `tools.exclude` removes only whole tools")
                fault = Fault("rule-form", at, entry.text, "Deny the command with `commandPrefix` in a policy file.")
            at = entry.evidence(f"`{key}` has `{entry.text}`")
            yield Permit(Effect.REFUSED, entry.text, at, _listed(source, entry), rank=2, fault=fault)


def _allow_lists(source: Source) -> Iterator[Permit]:
    """`tools.core` denies whatever it leaves out; a command in `tools.allowed` denies every other command."""
    core, allowed = dig(source.document, "tools.core"), dig(source.document, "tools.allowed")
    commands = [entry for entry in allowed if "(" in entry.text]
    for entry in (*core, *allowed):
        yield Permit(Effect.ALLOWED, entry.text, entry.evidence(f"allows `{entry.text}`"), _listed(source, entry), 1)
    if core.is_list:
        yield Permit(
            Effect.REFUSED, "tools.core", core.evidence("`tools.core` leaves it out"), lambda _: True, is_default=True
        )
    elif commands:
        at = allowed.evidence("`tools.allowed` lists other commands only")
        yield Permit(Effect.REFUSED, "tools.allowed", at, lambda action: action.act is Act.COMMAND, is_default=True)


def read_policy(source: Source) -> PermitList:
    return PermitList(source, [_policy_rule(source, rule) for rule in source.document["rule"]], _split)


def _policy_rule(source: Source, rule: Node) -> Permit:
    prefixes, command_regex, priority = (
        rule["commandPrefix"].texts(),
        rule["commandRegex"].text,
        rule["priority"].number,
    )
    text = ", ".join(prefixes) or command_regex or rule["argsPattern"].text or ", ".join(rule["toolName"].texts())

    def covers(action: Action) -> bool:
        is_command = action.act is Act.COMMAND
        arguments = {"command": action.subject} if is_command else {"file_path": join(ROOT, action.subject)}
        if rule["toolName"] and not any(_is_tool(source, name, action) for name in rule["toolName"].texts()):
            return False
        if prefixes:
            return is_command and any(_starts_with(action.subject, prefix) for prefix in prefixes)
        pattern = f'"command":"{command_regex.removeprefix("^")}' if command_regex else rule["argsPattern"].text
        return found_by(pattern, as_json(arguments))

    effect = _DECISIONS.get(rule["decision"].text, Effect.REFUSED)
    modes = rule["modes"].texts()
    applies = not modes or "default" in modes
    at = rule["decision"].evidence(f"{rule['decision'].text} `{text}`")
    message = rule["denyMessage"].text or rule["deny_message"].text
    return Permit(
        effect, text, at, lambda action: applies and covers(action), int(priority or 0), _fault(rule, text), message
    )


def _fault(rule: Node, text: str) -> Fault | None:
    priority = rule["priority"].number
    if rule["decision"].text not in _DECISIONS:
        at = rule["decision"].evidence("Gemini CLI rejects a policy rule with this `decision`")
        return Fault("rule-form", at, text, 'Use "deny", "ask_user" or "allow".')
    if priority is None or not 0 <= priority <= _MOST_PRIORITY:
        at = rule["priority"].evidence("Gemini CLI rejects a policy rule without a `priority` from 0 to 999")
        return Fault("rule-form", at, text, "Add `priority = 100`.")
    if rule["commandRegex"].text.startswith("^"):
        at = rule["commandRegex"].evidence("a `commandRegex` that starts with `^` never matches")
        return Fault("rule-form", at, text, "Remove the `^`: the pattern is already tied to the command's start.")
    return None
