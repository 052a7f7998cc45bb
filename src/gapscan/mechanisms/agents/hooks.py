"""The hooks that an agent's files register, each with whatever keeps it from running."""

from collections.abc import Iterator

from msgspec import Struct, field
from msgspec.structs import replace

from gapscan.evaluate.values import is_known
from gapscan.knowledge import Table
from gapscan.mechanisms.agents import matchers
from gapscan.mechanisms.agents.actions import Act, Action
from gapscan.mechanisms.agents.permissions.claude_rules import ToolRule, rules_in
from gapscan.mechanisms.agents.profiles import Event, Moment, Profile, habits, profiles
from gapscan.mechanisms.agents.responses import Fault
from gapscan.mechanisms.agents.sources import Source, dig
from gapscan.model import Evidence
from gapscan.repo import Node, name_of

MOST_NAME = 80
SHORTEST_MILLISECONDS = 30  # no shell and JSON parser start faster


class Hook(Struct, eq=False):
    source: Source
    event: Event
    handler: Node
    matcher: Node
    command: str  # a shell line; for a hook that a model or a server answers, its prompt or address
    at: Evidence
    kind: str = "command"  # or "model", "remote", "plugin"
    faults: list[Fault] = field(default_factory=list)  # its own; those of its file come on top
    has_dead_matcher: bool = False

    @property
    def profile(self) -> Profile:
        return self.source.profile

    @property
    def options(self) -> Table:
        return self.profile.section("hooks")

    @property
    def name(self) -> str:
        line = self.at.path if self.kind == "plugin" else " ".join(self.command.split())
        return line if len(line) <= MOST_NAME else line[: MOST_NAME - 1] + "…"

    @property
    def condition(self) -> Node:
        return self.handler[self.options.get("condition_key", "")]

    @property
    def background_key(self) -> str:
        """The key that makes the agent go on without waiting for it, if it has one."""
        return next((key for key in self.options.get("background_keys", ()) if self.handler[key].value is True), "")

    @property
    def fails_closed(self) -> bool:
        switch = self.options.get("fail_closed", {})
        return bool(switch) and self.event.moment is not Moment.STOP and _is_set(self.handler, switch)

    def call_for(self, action: Action) -> Table | None:
        """The tool call by which the action reaches its event, whatever the matcher says."""
        if action.act is Act.OTHER:
            tool = action.subject.partition("(")[0] if is_known(action.subject) else ""
            tool = tool or self.matcher.text.partition("|")[0]
            return {"tool": tool, "payload": {"tool_name": tool, "tool_input": {}} if self.event.calls else {}}
        return next((call for call in self.event.calls if call["action"] == action.act), None)

    def is_matched(self, action: Action, call: Table) -> bool:
        if action.act is Act.OTHER and not (action.subject and is_known(action.subject)):
            return True
        if self.event.matcher == "command":
            return matchers.matches(self.matcher.text, "search", action.subject)
        return any(matchers.matches(self.matcher.text, self.event.matcher, name) for name in self._names(call))

    def _names(self, call: Table) -> list[str]:
        borrowed = call.get("borrowed_names", ()) if self.source.is_borrowed else ()
        return [call["tool"], *call.get("aliases", ()), *borrowed]

    def meets_condition(self, action: Action) -> bool:
        """As it was meant, where it is written in a form that is itself a fault."""
        rules = rules_in(self.condition.text) or [ToolRule("Bash", self.condition.text)]
        return not self.condition or action.act is Act.OTHER or any(rule.selects(action) for rule in rules)

    def acts(self) -> list[Act]:
        """The actions that set it off, or would if its matcher were spelled right."""
        named = matchers.acts_named(self.matcher.text) if self.has_dead_matcher else set()
        return [
            Act(call["action"])
            for call in self.event.calls
            if (self.has_dead_matcher and (not named or call["action"] in named))
            or self.event.matcher == "command"
            or self.is_matched(Action(Act(call["action"])), call)
        ]


def _is_set(node: Node, switch: Table) -> bool:
    value = dig(node, switch["key"]).value
    return type(value) is type(switch["value"]) and value == switch["value"]


def read_hooks(sources: list[Source]) -> list[Hook]:
    """The hooks of one agent."""
    hooks = [hook for source in sources if source.spec.get("hooks") for hook in _hooks_in(source)]
    for hook in hooks:
        hook.faults += _switched_off(hook, sources)
    return hooks


def _hooks_in(source: Source) -> Iterator[Hook]:
    document = source.document
    if source.spec.get("syntax") == "script":
        if event := source.profile.event(name_of(source.path)):
            yield Hook(source, event, document, document["matcher"], f"./{source.path}", document.evidence(event.name))
        return
    for name, groups in document["hooks"].items():
        yield from _hooks_of_event(source, name, groups)
    for name, groups in document.items():
        if source.profile.event(name) and groups.is_list and not source.is_borrowed:
            at = groups.evidence(f"`{name}` stands outside `hooks`, so {source.profile.title} ignores it")
            for hook in _hooks_of_event(source, name, groups):
                hook.faults.append(Fault("ignored-key", at, name, f"Move `{name}` under `hooks`."))
                yield hook


def _hooks_of_event(source: Source, name: str, groups: Node) -> Iterator[Hook]:
    profile = source.profile
    event = profile.event(source.spec["borrowed"].get(name, "") if source.is_borrowed else name)
    faults = []
    if event is None and not source.is_borrowed and (event := _event_meant(profile, name)):
        at = groups.evidence(f"{profile.title} has no event `{name}`, so these hooks never run")
        faults.append(Fault("unknown-event", at, name, f"Rename `{name}` to `{event.name}`."))
    if event is None:
        return
    for group in groups.entries():
        for handler in group["hooks"].entries() if "hooks" in group else [group]:
            hook = _hook(source, event, group, handler)
            hook.faults += faults
            if not source.is_borrowed and not faults:
                _check_shape(hook, groups, group)
            if not source.is_borrowed:
                _check_reach(hook)
            if hook.command:
                yield hook


def _event_meant(profile: Profile, name: str) -> Event | None:
    """For a misspelled event, or another agent's. Any other name may be an event newer than the profile."""

    def plain(text: str) -> str:
        return text.lower().replace("_", "").replace("-", "")

    own = [event for known in profile.section("events") if (event := profile.event(known))]
    moments = [
        table["moment"]
        for other in profiles().values()
        for known, table in other.section("events").items()
        if plain(known) == plain(name)
    ]
    moments += [moment for moment, names in habits()["invented_events"].items() if plain(name) in names]
    same_name = (event for event in own if plain(event.name) == plain(name))
    return next(same_name, None) or next((event for event in own if event.moment in moments), None)


def _hook(source: Source, event: Event, group: Node, handler: Node) -> Hook:
    options = source.profile.section("hooks")
    keys = (*options.get("command_keys", ("command",)), "prompt", "url", "tool")
    command = next((handler[key] for key in keys if handler[key].text), handler)
    matcher = group["matcher"]
    if matcher.is_list or matcher.is_mapping:
        names = matcher.texts() or [text for _, value in matcher.items() for text in value.texts()]
        matcher = replace(matcher, value="|".join(names))
    note = f"{event.name} hook" + (f", matcher `{matcher.text}`" if matcher.text and event.calls else "")
    at = Evidence(command.path, command.text_line or command.line, note)
    kind = options.get("types", {}).get(handler["type"].text, "command")
    return Hook(source, event, handler, matcher, command.text, at, kind)


def _check_shape(hook: Hook, groups: Node, group: Node) -> None:
    malformed = _malformed(hook, groups, group)
    if malformed is None:
        return
    node, what, fix = malformed
    if hook.event.name in hook.options.get("strict_events", ()) and hook.source.spec.get("syntax") != "front-matter":
        hook.source.reject(node.evidence(what), hook.name or hook.event.name, fix)
    else:
        at = node.evidence(f"{hook.profile.title} skips this hook because of {what}")
        hook.faults.append(Fault("malformed-hook", at, hook.name, fix))


def _malformed(hook: Hook, groups: Node, group: Node) -> tuple[Node, str, str] | None:
    options, handler = hook.options, hook.handler
    kind, switch = handler["type"], options.get("fail_closed", {})
    if not groups.is_list:
        return groups, f"a `{hook.event.name}` that is not a list", "Put its entries in a list."
    if options["layout"] == "nested" and not group["hooks"].is_list:
        return group, "a handler outside a `hooks` list", 'Write it as {"matcher": ..., "hooks": [{"type": ...}]}.'
    if group["matcher"] and not isinstance(group["matcher"].value, str):
        return group["matcher"], "a matcher that is not a string", f'Write it as "{hook.matcher.text}".'
    if kind.text in options.get("skipped_types", ()) or (
        options.get("type_required") and kind.text not in options["types"]
    ):
        return kind, "a `type` that is missing or that it does not run", 'Use "type": "command".'
    if not hook.command:
        return handler, "a handler with no command", "Add a `command`, or remove the handler."
    if options.get("strict_events") and handler["timeout"] and (handler["timeout"].number or 0) <= 0:
        return handler["timeout"], "a `timeout` that is not a positive number", "Give it in seconds, without quotes."
    if "accepts" in switch and handler[switch["key"]] and handler[switch["key"]].value not in switch["accepts"]:
        return handler[switch["key"]], f"the value of `{switch['key']}`", f'Make it "{switch["value"]}".'
    return None


def _check_reach(hook: Hook) -> None:
    """A matcher, condition or time-out that no call gets past."""
    event, title, matcher = hook.event, hook.profile.title, hook.matcher.text
    tools = [name for call in event.calls for name in (call["tool"], *call.get("aliases", ()))]
    known = [*tools, *hook.options.get("other_tools", ())]
    if event.matcher == "command" and matcher in (*tools, "Bash"):
        hook.has_dead_matcher = True
        at = hook.matcher.evidence(f"{event.name} tests its matcher on the command, not on the tool's name")
        hook.faults.append(Fault("matcher", at, matcher, "Remove the matcher."))
    elif tools and event.matcher != "command" and matchers.names_no_tool(matcher, event.matcher, known):
        hook.has_dead_matcher = True
        at = hook.matcher.evidence(f"the matcher `{matcher}` names no tool of {title}, so the hook never fires")
        hook.faults.append(Fault("matcher", at, matcher, _matcher_fix(hook)))
    if hook.condition and not event.calls:
        at = hook.condition.evidence(f"a hook with `if` never runs on {event.name}, which has no tool call")
        hook.faults.append(Fault("condition", at, hook.condition.text, "Remove `if`."))
    elif hook.condition and len(rules_in(hook.condition.text)) != 1:
        at = hook.condition.evidence(
            "`if` takes exactly one permission rule, such as `Bash(git push *)`, so this is never met"
        )
        hook.faults.append(
            Fault("condition", at, hook.condition.text, "Give each `Tool(pattern)` a handler of its own.")
        )
    timeout = hook.handler["timeout"].number
    if hook.options.get("milliseconds") and timeout is not None and timeout <= SHORTEST_MILLISECONDS:
        at = hook.handler["timeout"].evidence(f"{title} counts `timeout` in milliseconds, so the hook is cut off")
        hook.faults.append(Fault("timeout", at, hook.name, f"Make `timeout` {timeout * 1000:g}."))


def _matcher_fix(hook: Hook) -> str:
    acts, matcher = hook.acts(), hook.matcher.text
    if matcher.startswith("mcp__"):
        return f'Use the matcher "{matcher}__.*".'
    names = "|".join(dict.fromkeys(call["tool"] for call in hook.event.calls if call["action"] in acts))
    rule = ToolRule.parse(matcher)
    if rule and rule.pattern not in ("", "*") and "condition_key" in hook.options:
        return f'Use the matcher "{names}", and move `{matcher}` to the handler\'s `if`.'
    return f'Use the matcher "{names}".'


def _switched_off(hook: Hook, sources: list[Source]) -> Iterator[Fault]:
    if hook.source.is_managed:
        return
    title, switch = hook.profile.title, hook.options.get("off_switch", {})
    in_force = [one for one in sources if not one.faults and one.within in ((), hook.source.within)]
    # The last file that sets it has the highest scope.
    setter = next((one for one in reversed(in_force) if switch and dig(one.document, switch["key"])), None)
    if setter and _is_set(setter.document, switch):
        at = dig(setter.document, switch["key"]).evidence(f"`{switch['key']}` switches off every hook of {title}")
        yield Fault("hooks-disabled", at, switch["key"], f"Remove `{switch['key']}`.")
    for source in in_force:
        only_key = source.spec.get("only_key", "")
        if source.document[only_key].value is True:
            at = source.document[only_key].evidence(f"`{only_key}` lets only managed hooks run")
            yield Fault("hooks-disabled", at, only_key, "Move the hook to the managed settings.")
        for entry in dig(source.document, hook.options.get("off_list", "")):
            if entry.text == (hook.handler["name"].text or hook.command):
                at = entry.evidence(f"`{hook.options['off_list']}` switches this hook off")
                yield Fault("hooks-disabled", at, entry.text, "Take it off that list.", certain=False)
