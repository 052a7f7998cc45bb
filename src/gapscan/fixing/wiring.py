"""How each agent is made to call the guard, worked out from its profile."""

from collections.abc import Iterator
from typing import Any

from gapscan import knowledge
from gapscan.fixing import json_edits
from gapscan.fixing.drafts import Draft, NoFixError
from gapscan.knowledge import Table
from gapscan.mechanisms.agents.profiles import Event, Moment, Profile, profiles
from gapscan.repo import globs, name_of

_ACTIONS = {"command": "command", "read": "read", "edit": "edit", "write": "edit"}


def _asking_reply(event: Event) -> Table | None:
    """What a hook prints to have a person asked, with "{reason}" where the reason goes."""
    fields = next((reply["json"] for reply in event.replies if reply["effect"] == "asked"), None)
    if fields is None:
        return None
    decision = next(key for key, value in fields.items() if value == "ask")
    reason = f"{decision}Reason" if decision.endswith("Decision") else "user_message"
    reply: Table = {}
    for dotted, value in {**fields, reason: "{reason}"}.items():
        outer, _, key = dotted.rpartition(".")
        (reply.setdefault(outer, {}) if outer else reply)[key] = value
    return reply


def _leaves(payload: Table, prefix: str = "") -> Iterator[tuple[str, Any]]:
    for key, value in payload.items():
        yield from _leaves(value, f"{prefix}{key}.") if isinstance(value, dict) else [(prefix + key, value)]


def _described(event: Event, call: Table) -> Table | None:
    """How the guard tells this call from others, and where its command or path is."""
    leaves = list(_leaves(call["payload"]))
    names = [(key, call["tool"]) for key, value in leaves if value == call["tool"]]
    names += [(key, event.name) for key, value in event.payload.items() if value == "{event}"]
    for key, value in leaves:
        is_patch = str(value).startswith("*** Begin Patch")
        if is_patch or value in ("{command}", "{path}", "{relative}"):
            action = "patch" if is_patch else _ACTIONS[call["action"]]
            return {"when": names[0][0], "is": names[0][1], "action": action, "at": key}
    return None


class Wiring:
    def __init__(self, profile: Profile) -> None:
        self.profile, self.options = profile, profile.section("hooks")
        events = (profile.event(name) for name in profile.section("events"))
        early = [event for event in events if event and event.moment is Moment.BEFORE]
        self._events: dict[str, Event] = {}  # for each action, the first that can ask, or else the first
        for event in sorted(early, key=lambda event: _asking_reply(event) is None):
            for call in event.calls:
                self._events.setdefault(call["action"], event)

    @property
    def file(self) -> str | None:
        """Where its hooks are registered, if that is in JSON."""
        for spec in self.profile.table.get("files", ()):
            if (
                spec.get("hooks")
                and spec["syntax"].startswith("json")
                and spec.keys().isdisjoint(("borrowed", "move_to"))
            ):
                return globs.expand_braces(spec["glob"])[0].replace("*", "rule-guard")
        return None

    def can_ask(self, action: str) -> bool:
        return _asking_reply(self._events.get(action, self._events["command"])) is not None

    def _calls(self) -> Iterator[tuple[Event, Table]]:
        for action, event in self._events.items():
            yield from ((event, call) for call in event.calls if call["action"] == action)

    def _borrowed_calls(self) -> Iterator[tuple[Event, Table]]:
        """Other agents read this one's hooks too, and send their own events. A tool of the same name must not fail."""
        tools = {call["tool"] for _, call in self._calls()}
        for other in profiles().values():
            specs = (spec for spec in other.table.get("files", ()) if spec["glob"] == self.file)
            for name in (name for spec in specs for name in spec.get("borrowed", {}).values()):
                if event := other.event(name):
                    yield from ((event, call) for call in event.calls if call["tool"] in tools)

    def for_the_guard(self) -> Table:
        described = [_described(event, call) for event, call in (*self._calls(), *self._borrowed_calls())]
        calls = [call for index, call in enumerate(described) if call and call not in described[:index]]
        reply = _asking_reply(self._events["command"])
        return {"calls": calls, **({"ask": reply} if reply else {})}

    def _command(self, guard: str, draft: Draft) -> str:
        """From the root, since a hook runs in whichever folder the agent has moved to."""
        variable = next((name for name, value in self.options.get("env", {}).items() if value == "{root}"), None)
        if variable:
            guard = f'"${variable}/{guard}"'
        elif not draft.folder.origin.prefix:
            guard = f'"$(git rev-parse --show-toplevel || pwd)/{guard}"'
        return f"python3 {guard} {self.profile.name}"

    def _entry(self, event: Event, command: str) -> Table:
        tools = dict.fromkeys(call["tool"] for own, call in self._calls() if own is event)
        matcher = {"matcher": "|".join(tools)} if event.matcher not in ("", "command") else {}
        handler: Table = {"type": "command"} if "types" in self.options else {}
        handler[self.options.get("command_keys", ["command"])[0]] = command
        if switch := self.options.get("fail_closed"):
            handler[switch["key"]] = switch["value"]
        return matcher | ({"hooks": [handler]} if self.options["layout"] == "nested" else handler)

    def registered(self, draft: Draft, guard: str) -> Draft:
        path = self.file
        if path is None:
            raise NoFixError("gapscan cannot register a hook for it")
        text = draft.text(path)
        for key, value in knowledge.load("fixing")["new_files"].get(self.profile.name, {}).items():
            text = json_edits.with_key(text, path, [key], value)
        for event in dict.fromkeys(self._events.values()):
            keys = ["hooks", event.name]
            if name_of(guard) not in str(json_edits.value_at(text, path, keys)):
                text = json_edits.with_entry(text, path, keys, self._entry(event, self._command(guard, draft)))
        return draft.with_text(path, text or "")
