"""What separates a good door from a poor one, for a hook or a permission."""

import re
from collections.abc import Iterator
from functools import cached_property

from msgspec.structs import replace

from gapscan.evaluate.machine import Machine
from gapscan.evaluate.world import ROOT, Process, Program, Status
from gapscan.mechanisms.agents.actions import Act, Action
from gapscan.mechanisms.agents.events import Handover
from gapscan.mechanisms.agents.gates import Gate
from gapscan.mechanisms.agents.hook_gates import HookGate
from gapscan.mechanisms.agents.links import Link
from gapscan.mechanisms.agents.profiles import cue, habits
from gapscan.mechanisms.agents.responses import Effect, Response
from gapscan.mechanisms.agents.scripts import is_test_file, line_with
from gapscan.mechanisms.agents.setup import Setup
from gapscan.mechanisms.answers import NO_TEST
from gapscan.model import Answer, Evidence, no, unknown, yes
from gapscan.repo import join, name_of, suffix_of

MOST_SWITCHES = 8
MOST_TEST_FILES = 150
NOT_FOUND = 127

_MAGIC_WORD = re.compile(
    r"\b[A-Z][A-Z_]{3,40}=\w+|(?<![\w-])--[a-z][a-z-]{2,40}|#\s?[\w:-]{4,40}|\[[\w -]{4,30}\]|\b[A-Z][A-Z_-]{5,40}\b"
)
_MARKER_FILE = re.compile(r"(?<![\w.])\.[\w-]++(?:/[\w.-]++)*+")


class Qualities:
    def __init__(self, setup: Setup) -> None:
        self.setup, self.repo = setup, setup.repo
        self._tests: dict[str, list[str]] = {}

    def automatic(self, gate: Gate) -> Answer:
        source = gate.source
        at = Evidence(source.path, 1)
        if source.is_managed:
            return yes("the organisation's settings apply on every machine", at)
        if isinstance(gate, HookGate) and gate.program.authors_path:
            return no("it is registered by an absolute path that exists only on its author's machine", gate.hook.at)
        if isinstance(gate, HookGate) and "needs_opt_in" in gate.hook.options:
            return no(gate.hook.options["needs_opt_in"], gate.hook.at)
        if source.path not in self.repo.store.paths and self.repo.resolve(source.path) not in self.repo.store.paths:
            return no(f"{source.path} is kept out of git, so a fresh clone lacks it", at)
        if source.folder:
            return no(f"it is read only when {source.profile.title} is started in {source.folder}/", at)
        if "only" in source.spec:
            return no(f"it applies only {source.spec['only']}", at)
        return yes(f"{source.profile.title} loads {source.path} by itself", at)

    def binding(self, gate: Gate, action: Action | None = None, response: Response | None = None) -> Answer:
        if isinstance(gate, HookGate) and action and response and response.effect.stops:
            for name, given in _switches(gate, action, response):
                if gate.respond(given).effect in (Effect.ALLOWED, Effect.NOTICED):
                    return no(f"{name} switches it off", _line_with(gate, name.split("`")[1].partition("=")[0]))
        files = [
            *([] if gate.source.is_managed else [gate.source.path]),
            *(gate.program.files if isinstance(gate, HookGate) else ()),
        ]
        if not files:
            return yes("it is in the organisation's settings, which the agent cannot change")
        for path in files:
            protection = self._protection(gate, path)
            if protection is None:
                return unknown(f"no permission keeps the agent from editing {path}", Evidence(path, 1))
        return yes("a permission keeps the agent from editing its files", protection)

    def _protection(self, gate: Gate, path: str) -> Evidence | None:
        for permits in self.setup.lists:
            if permits.source.profile is gate.source.profile and permits.source.within in ((), gate.source.within):
                response = permits.ask(Action(Act.EDIT, path))
                if response.effect.stops:
                    return response.evidence[-1]
        return None

    def fails_closed(self, gate: Gate, action: Action | None = None) -> Answer:
        if not isinstance(gate, HookGate):
            return yes(f"{gate.source.profile.title} applies it itself, so there is no script to crash")
        hook, switch = gate.hook, gate.hook.options.get("fail_closed", {})
        if not hook.fails_closed:
            remedy = f"; `{switch['key']}` would change that" if switch and hook.event.calls else ""
            blocks_on_crash = any("status_not" in reply and "text" not in reply for reply in hook.event.replies)
            return no(f"{'a' if blocks_on_crash else 'a crash or a'} time-out lets the action through{remedy}", hook.at)
        given = gate.handover(action) if action else None
        if given and "jq" in gate.program.code and not gate.respond(replace(given, resolver=_without_jq)).effect.stops:
            return no("without `jq` it finds nothing to object to, and lets the action through", _line_with(gate, "jq"))
        return yes(
            f"`{switch['key']}` turns a crash or a time-out into a refusal", hook.handler[switch["key"]].evidence()
        )

    def explains(self, found: Link) -> Answer:
        message, at = found.response.message, found.response.evidence[-1]
        if not message:
            return no("its refusal gives no reason", at)
        if not found.response.is_heard:
            return no("its reason goes to standard output, which the agent is not shown", at)
        advice = cue("negated").sub(" ", message.replace(found.action.subject, " "))
        if cue("right_way").search(advice) or "instead" in message:
            return yes("its message names the right way", at)
        return no("its message does not say what to do instead", at)

    @cached_property
    def _test_files(self) -> list[str]:
        suffixes = (*habits()["script_suffixes"], ".bats", ".go", ".rs", ".rb")
        tests = [
            path
            for path in self.repo.with_suffix(*suffixes)
            if ("test" in path or "spec" in path) and is_test_file(path)
        ]
        likely = [path for path in tests if re.search("hook|guard|claude|agent|block|protect", path, re.IGNORECASE)]
        return (tests if len(tests) <= MOST_TEST_FILES else likely)[:MOST_TEST_FILES]

    def tested(self, found: Link) -> Answer:
        gate, action = found.gate, found.action
        if not isinstance(gate, HookGate) or not gate.program.files:
            return NO_TEST
        script = name_of(gate.program.files[0])
        if script not in self._tests:
            module = re.escape(script.removesuffix(suffix_of(script)))
            naming = re.compile(rf"{re.escape(script)}|(?:import|from) [\w.]*\b{module}\b|/{module}['\"]")
            self._tests[script] = [path for path in self._test_files if naming.search(self.repo.text(path) or "")]
        for path in self._tests[script]:
            text = self.repo.text(path) or ""
            if cue("expects_refusal").search(text) and (line := _line_feeding(text, action)):
                return yes("a test feeds it this violation and expects the refusal", Evidence(path, line))
        if self._tests[script] and found.violation is None:
            return unknown(
                "a test runs it, with input that gapscan cannot tie to this rule", Evidence(self._tests[script][0], 1)
            )
        return NO_TEST


def _line_feeding(text: str, action: Action) -> int:
    if action.act is Act.COMMAND:
        pieces = action.subject.split()[:3]
    else:
        pieces = [action.subject.rpartition("/")[0] or action.subject]
    lines = enumerate(text.splitlines(), 1)
    return next((number for number, line in lines if pieces and all(piece and piece in line for piece in pieces)), 0)


def _line_with(gate: HookGate, text: str) -> Evidence:
    return line_with(gate.repo, gate.hook, gate.program, re.escape(text), f"`{text}`")


def _switches(gate: HookGate, action: Action, response: Response) -> Iterator[tuple[str, Handover]]:
    """Whatever in the script looks like a way round it, each ready to be tried."""
    given = gate.handover(action)
    if given is None:
        return
    code, told = gate.program.code, response.message
    words = [word for word in dict.fromkeys(_MAGIC_WORD.findall(f"{told}\n{code}")) if word not in action.subject]
    likely = [word for word in words if cue("switch").search(word) or ("=" in word and word in told)]
    for word in likely[:MOST_SWITCHES] if action.act is Act.COMMAND else ():
        line = (
            f"{word} {action.subject}"
            if "=" in word
            else f"{action.subject} {word if word[0] in '-#' else f'# {word}'}"
        )
        if spoken := gate.handover(replace(action, subject=line)):
            yield f"`{word}` in the command", spoken
    variables = sorted(name for name in response.unset if name.isupper() and not name.startswith(("BASH", "PYTHON")))
    variables.sort(key=lambda name: not cue("switch").search(name))
    for name in variables[:MOST_SWITCHES]:
        if not re.search("DIR|ROOT|PATH|HOME|INPUT|COMMAND|FILE|NAME", name) or cue("switch").search(name):
            for value in ("1", "true", "off", "0"):
                yield f"the variable `{name}={value}`", replace(given, env={**given.env, name: value})
    markers = [path for path in dict.fromkeys(_MARKER_FILE.findall(code)) if cue("switch").search(path)]
    for path in markers[:MOST_SWITCHES]:
        yield f"creating `{path}`", replace(given, files={**given.files, join(ROOT, path): "1\n"})


def _without_jq(_: Machine, process: Process) -> Program | None:
    def not_found(_machine: Machine, _process: Process) -> Status:
        return NOT_FOUND

    return not_found if process.argv[0] == "jq" else None
