"""Handing a hook the event where and in the form that its script expects, to learn what it was aimed at."""

import json
import re
import shlex
from collections.abc import Callable, Iterator

from msgspec import Struct
from msgspec.structs import replace

from gapscan.evaluate.machine import Machine
from gapscan.evaluate.world import ROOT, Process, Resolver
from gapscan.knowledge import Table
from gapscan.mechanisms.agents.actions import Act, Action
from gapscan.mechanisms.agents.events import Handover, as_json
from gapscan.mechanisms.agents.hooks import Hook
from gapscan.mechanisms.agents.profiles import habits, profiles
from gapscan.mechanisms.agents.responses import Fault
from gapscan.mechanisms.agents.scripts import Program, line_with, variables
from gapscan.model import Evidence
from gapscan.repo import Repo, join, name_of

_VARIABLE_READ = re.compile(r"""(?:\$\{?|environ(?:\.get)?[(\[]["']|getenv\(["']|\.env(?:\.|\[["']))([A-Z][A-Z_]++)""")
_ARGUMENT_READ = re.compile(r"\$\{?[1@*]|argv\[[12]|argv\.slice")
_STDIN_READ = re.compile(
    r"""(?:\$\(|^\s*+(?:if\s+)?)(?:cat\s*+[|)]|jq\b[^<\n]*\.tool_[^<\n]*+$|python3? -c[^<\n]*stdin[^<\n]*+$)""",
    re.MULTILINE,
)
_READS_STDIN = re.compile(r"stdin|(?<!\| )\bjq\b|\bcat\s*+[|)<2]|\bread\s+-r|readFileSync\(0|fileinput", re.IGNORECASE)
_VARIABLE_FED = re.compile(r"(?:echo|printf)\b[^|]*+\|")
_SHORTENS_PATHS = re.compile(r"\$\{\w+#[^}]*/\"?\}|relpath|relative|removeprefix|\bsed\b")
_PARSES = re.compile(r"\bjq\b|json|tool_input|\"command\"", re.IGNORECASE)


class Repair(Struct, frozen=True):
    fault: Fault
    apply: Callable[[Handover, Action], Handover]
    acts: tuple[Act, ...] = tuple(Act)
    may_help: Callable[[Action], bool] = lambda _action: True  # a cheap test that spares an evaluation


def _subject(action: Action) -> str:
    return action.subject if action.act is Act.COMMAND else join(ROOT, action.subject)


def _arguments(action: Action) -> Table:
    """The call's arguments, under every name that a script may look for."""
    names = habits()["mistakes"]
    if action.act is Act.COMMAND:
        return dict.fromkeys(names["command_fields"], action.subject)
    content = dict.fromkeys(names["content_fields"], action.content) if action.changes_a_file else {}
    return dict.fromkeys(names["path_fields"], _subject(action)) | content


def _tool(given: Handover) -> str:
    event = json.loads(given.stdin)
    return str(event.get("tool_name") or event.get("toolName") or "Bash")


class Repairs:
    """The ways in which one hook's script may be looking for the event in the wrong place."""

    def __init__(self, hook: Hook, program: Program, repo: Repo) -> None:
        self.hook, self.program, self.repo = hook, program, repo
        self.title = hook.profile.title

    def __iter__(self) -> Iterator[Repair]:
        # A script that asks for the right field has most likely kept any wrong one as a fallback.
        is_misled = self._misreads_tool_name() or _VARIABLE_FED.search(self.hook.command)
        blind = [act for act in Act if act is not Act.OTHER and (is_misled or not self._asks_for_right_field(act))]
        for repair in (*self._variables(), *self._arguments(), *self._fields(), *self._raw_text()) if blind else ():
            yield replace(repair, acts=tuple(act for act in repair.acts if act in blind))
        yield from (*self._tool_name(), *self._second_read(), *self._relative_path())

    def _misreads_tool_name(self) -> str:
        """The field that it asks for in place of the one that names the tool, if it does."""
        fields = habits()["mistakes"]["tool_fields"]
        sent = [name for name in fields if any(name in call["payload"] for call in self.hook.event.calls)]
        return "" if any(name in self.program.code for name in sent) else _first_read(self.program.code, fields)

    def _asks_for_right_field(self, act: Act) -> bool:
        *containers, leaf = self._right_field(act).strip("`.").split(".")
        code = self.program.code
        if not containers:
            return bool(re.search(rf"""["']\.?{leaf}\b|\s\.{leaf}\b""", code)) and self.reads_stdin
        is_chained = re.search(rf"{containers[-1]}\W{{1,16}}(?:get\W{{2}})?{leaf}\b", code)
        is_in_steps = (
            containers[-1] in code and _first_read(code, [leaf]) and not re.search(rf"jq[^|\n]*[\s'\"]\.{leaf}\b", code)
        )
        return bool(is_chained or is_in_steps) and self.reads_stdin

    @property
    def reads_stdin(self) -> bool:
        return _READS_STDIN.search(self.program.code) is not None

    def _where(self, pattern: re.Pattern[str] | str, note: str) -> Evidence:
        return line_with(self.repo, self.hook, self.program, pattern, note)

    def _right_field(self, act: Act | None = None) -> str:
        """Where the event holds the command or path, as jq would ask for it."""
        acts = [act] if act else self.hook.acts()
        calls = [call for call in self.hook.event.calls if call["action"] in acts]
        fields = [field for call in calls for field in _subject_fields(call["payload"], "")]
        return f"`{fields[0]}`" if fields else "what it needs"

    def _variables(self) -> Iterator[Repair]:
        code, mistakes, given = self.program.code, habits()["mistakes"], variables(self.hook)
        names = [
            name
            for name in dict.fromkeys(_VARIABLE_READ.findall(code))
            if (re.fullmatch(mistakes["variable"], name) or name in mistakes["bare_variables"]) and name not in given
            if not re.search(rf"(?<![\w$]){name}=(?!\"?\$\{{?{name})|\b(?:read|for)\b[^\n;]*\s{name}\b", code)
        ]

        def apply(handover: Handover, action: Action) -> Handover:
            values = {name: _value_of(name, handover, action) for name in names}
            return replace(handover, env={**handover.env, **values})

        if names:
            name = next((name for name in names if not name.endswith("NAME")), names[0])
            at = self._where(rf"\b{name}\b", f"the hook reads `${name}`, which {self.title} never sets")
            fix = f"Read {self._right_field()} from the JSON on standard input."
            yield Repair(Fault("unset-variable", at, name, fix), apply)

    def _arguments(self) -> Iterator[Repair]:
        if not self.program.files or not _ARGUMENT_READ.search(self.program.code):
            return
        at = self._where(_ARGUMENT_READ, f"the script reads an argument, and {self.title} passes none")
        fix = f"Read {self._right_field()} from the JSON on standard input."
        fault = Fault("reads-argument", at, self.program.files[0], fix)

        def passing(words: Callable[[Handover, Action], list[str]]) -> Repair:
            def apply(given: Handover, action: Action) -> Handover:
                line = re.sub(r"""\s+"?\$\{?\w+\}?"?\s*$""", "", given.command)
                return replace(given, command=f"{line} {shlex.join(words(given, action))}")

            return Repair(fault, apply)

        yield passing(lambda _, action: [_subject(action)])
        if _PARSES.search(self.program.code):
            yield passing(lambda given, action: [as_json(json.loads(given.stdin) | _arguments(action))])
        if re.search(r"\$\{?2|argv\[[23]", self.program.code):
            yield passing(lambda given, action: [_tool(given), _subject(action)])

    def _fields(self) -> Iterator[Repair]:
        names = habits()["mistakes"]

        def apply(given: Handover, action: Action) -> Handover:
            event, arguments = json.loads(given.stdin), _arguments(action)
            containers = dict.fromkeys(names["containers"], arguments)
            everywhere = dict.fromkeys(names["tool_fields"], _tool(given)) | arguments | containers
            return replace(given, stdin=as_json(event | everywhere))

        for act in self.hook.acts() if _PARSES.search(self.program.code) else ():
            right = self._right_field(act)
            leaves = names["command_fields"] if act is Act.COMMAND else names["path_fields"]
            wrong = [name for name in (*names["containers"], *leaves) if name not in right.strip("`").split(".")]
            read = _first_read(self.program.code, [*wrong, *leaves])
            if self._asks_for_right_field(act):
                read, right = self._misreads_tool_name(), "the tool's name from the field that the agent documents"
            if read:
                note = f"the hook looks for `{read}` where {self.title}'s event does not have it"
                at = self._where(rf"[.\"']{read}\b", note)
                yield Repair(Fault("wrong-field", at, read, f"Read {right} instead."), apply, (act,))

    def _tool_name(self) -> Iterator[Repair]:
        own = {call["action"]: call["tool"] for call in self.hook.event.calls}
        for act in self.hook.acts():
            known = (
                call for other in profiles().values() for calls in other.section("calls").values() for call in calls
            )
            names = dict.fromkeys([own[act].lower(), *(call["tool"] for call in known if call["action"] == act)])
            tested = [name for name in names if re.search(rf"[=!]=?=? ?[\"']{name}[\"']", self.program.code)]
            if tested and not re.search(rf"\b{own[act]}\b", self.program.code):
                note = f"the script waits for the tool `{tested[0]}`, which {self.title} calls `{own[act]}`"
                fault = Fault(
                    "tool-name", self._where(f"[\"']{tested[0]}[\"']", note), tested[0], f"Test for `{own[act]}`."
                )
                yield Repair(fault, _renaming(own[act], tested[0]), (act,))

    def _second_read(self) -> Iterator[Repair]:
        if len(_STDIN_READ.findall(self.program.code)) > 1:
            at = self._where(_STDIN_READ, "the script uses up standard input here, and a later read gets nothing")
            fault = Fault("input-read-twice", at, self.hook.name, "Save it once, with `input=$(cat)`, and parse that.")
            yield Repair(fault, lambda given, _: replace(given, resolver=_refilling(given.stdin)))

    def _raw_text(self) -> Iterator[Repair]:
        reads = re.compile(r"\$\(cat\b|\bread\s|stdin|grep")
        if not _PARSES.search(self.program.code) and reads.search(self.program.code):
            at = self._where(reads, f"the hook takes its input for plain text, and {self.title} sends JSON")
            fault = Fault("wrong-field", at, self.hook.name, f"Read {self._right_field()} from that JSON.")
            yield Repair(fault, lambda given, action: replace(given, stdin=_subject(action)))

    def _relative_path(self) -> Iterator[Repair]:
        if _SHORTENS_PATHS.search(self.program.code):
            return  # it knows that they are absolute, and may count on the name of the clone's folder

        def apply(given: Handover, action: Action) -> Handover:
            return replace(given, stdin=given.stdin.replace(as_json(_subject(action)), as_json(action.subject)))

        at = self._where("file_?[pP]ath", f"the hook expects a relative path, and {self.title} sends an absolute one")
        fault = Fault(
            "relative-path", at, self.hook.name, "Strip the project's folder from the path before testing it."
        )
        code = self.program.code.replace("\\", "")
        yield Repair(fault, apply, (Act.READ, Act.EDIT, Act.WRITE), lambda action: action.subject.split("/")[0] in code)


def _subject_fields(payload: Table, prefix: str) -> Iterator[str]:
    for key, value in payload.items():
        if isinstance(value, dict):
            yield from _subject_fields(value, f"{prefix}.{key}")
        elif isinstance(value, str) and any(name in value for name in ("{command}", "{path}", "{relative}")):
            yield f"{prefix}.{key}"


def _first_read(code: str, fields: list[str]) -> str:
    """The first of these that the code asks a JSON object for."""
    asked = r"""(?:(?:(?<!os)(?<!sys)\.|get\(["']|\[["']){0}\b(?!\.\w+\(|\())"""
    return next((field for field in fields if re.search(asked.format(field), code)), "")


def _value_of(name: str, given: Handover, action: Action) -> str:
    if name.endswith("NAME"):
        return _tool(given)
    if "COMMAND" in name:
        return action.subject if action.act is Act.COMMAND else ""
    if "FILE" in name or "PATH" in name:
        return "" if action.act is Act.COMMAND else _subject(action)
    return action.content if "CONTENT" in name else as_json(_arguments(action) | {"tool_input": _arguments(action)})


def _renaming(own: str, expected: str) -> Callable[[Handover, Action], Handover]:
    return lambda given, _: replace(given, stdin=given.stdin.replace(f'"{own}"', f'"{expected}"', 1))


def _refilling(event: str) -> Resolver:
    def refill(_: Machine, process: Process) -> None:
        if not process.stdin.text and name_of(process.argv[0]) in habits()["mistakes"]["stdin_readers"]:
            process.stdin.write(event)

    return refill
