"""Hooks that run checks, handed on so that the checks which they reach are found."""

import re
from collections import Counter
from collections.abc import Callable, Iterator
from functools import cached_property

from msgspec.structs import replace

from gapscan.evaluate.machine import Machine
from gapscan.evaluate.values import is_known
from gapscan.evaluate.world import Outcome, Process
from gapscan.mechanisms.agents.actions import Act, Action
from gapscan.mechanisms.agents.hook_gates import HookGate
from gapscan.mechanisms.agents.profiles import Moment, cue, habits
from gapscan.mechanisms.agents.qualities import Qualities
from gapscan.mechanisms.agents.replies import decision
from gapscan.mechanisms.agents.responses import Effect, Fault
from gapscan.mechanisms.agents.scripts import working_folder
from gapscan.mechanisms.runs import Entry, Trigger
from gapscan.model import Answer, ControlKind, Stage, no, yes
from gapscan.repo import is_foreign, suffix_of

MOST_LANGUAGES = 3

_MARKER = re.compile(r"\b(?:marker|dirty|flag|sentinel|modified|edited|state)\b", re.IGNORECASE)
_GIT_STEPS = {Stage.COMMIT: 'git commit -m "fix: handle empty input"', Stage.PUSH: "git push"}


class Entries:
    def __init__(self, qualities: Qualities) -> None:
        self.qualities, self.repo = qualities, qualities.repo

    @cached_property
    def _samples(self) -> list[str]:
        """A source file in each of the repo's main languages."""
        sources = [path for path in self.repo.with_suffix(*habits()["source_suffixes"]) if path[0] != "."]
        samples = []
        for suffix, _ in Counter(map(suffix_of, sources)).most_common(MOST_LANGUAGES):
            own = [path for path in self.repo.with_suffix(suffix) if path[0] != "."]
            typical = [path for path in own if "src/" in path and "test" not in path][:50] or own[len(own) // 2 :][:50]
            samples += [path for path in typical if not is_foreign(path)][:1]
        return samples or ["src/app.py", "src/app.ts"]

    def of(self, gate: HookGate) -> Iterator[Entry]:
        hook = gate.hook
        if hook.kind != "command" or gate.source.within or gate.source.is_borrowed:
            return
        if hook.event.moment is Moment.STOP:
            for entry in self._entry(gate, Action(Act.OTHER), Stage.ACT):
                yield replace(entry, files=self._left_by_edits(gate))
        elif hook.event.moment is Moment.AFTER:
            act = next((act for act in hook.acts() if act in (Act.EDIT, Act.WRITE)), None)
            # A formatter's correction is made before anyone sees the file.
            stage = Stage.ACT if cue("rewrites").search(gate.program.code) else Stage.AFTER
            for path in self._samples if act else ():
                yield from self._entry(gate, Action(act or Act.EDIT, path), stage)
        elif hook.event.moment is Moment.BEFORE:
            for stage, line in _GIT_STEPS.items():
                if stage in f"{gate.program.code} {hook.condition.text} {hook.matcher.text}":
                    yield from self._entry(gate, Action(Act.COMMAND, line), stage)

    def _left_by_edits(self, stop: HookGate) -> dict[str, str]:
        """Marker files, such as one that a Stop hook looks for to learn that something was edited."""
        written: list[dict[str, str]] = []
        markers = set(_MARKER.findall(stop.program.code))

        def watch(machine: Machine, _: Process) -> None:
            written.append(machine.written)

        for gate in self.qualities.setup.hooks if markers else ():
            is_partner = gate.stage is Stage.AFTER and gate.hook.profile is stop.hook.profile and not gate.wiring_faults
            if is_partner and markers.intersection(_MARKER.findall(gate.program.code)):
                given = gate.handover(Action(Act.EDIT, self._samples[0]))
                if given:
                    gate.evaluations.of(replace(given, resolver=watch))
        return {path: text for files in written for path, text in files.items()}

    def _entry(self, gate: HookGate, action: Action, stage: Stage) -> Iterator[Entry]:
        given = gate.handover(action, repaired=True)
        if given is None:
            return
        faults = list(gate.wiring_faults)
        if action.changes_a_file and gate.lacks_its_input:
            given = gate.lacks_its_input.apply(given, action)
            faults.append(gate.lacks_its_input.fault)
        trigger = self.trigger(gate, stage, faults)
        if action.changes_a_file:
            trigger = replace(trigger, covers=self._files_like(gate, action.subject))
        yield Entry(
            trigger,
            given.command,
            gate.hook.at,
            working_folder(gate.hook),
            env=given.env,
            stdin=given.stdin,
            files={path: text for path, text in given.files.items() if not self.repo.is_file(action.subject)},
            changed=given.changed or tuple(self._samples),
            blocks=lambda outcome: _blocks(gate, outcome),
        )

    def _files_like(self, gate: HookGate, sample: str) -> Callable[[str], bool]:
        """The sample's language, and any other that the hook names. A folder stands for whatever is in it."""
        code, sampled = gate.program.code, {suffix_of(path) for path in self._samples}

        def covers(path: str) -> bool:
            suffix = suffix_of(path)
            return suffix in ("", suffix_of(sample)) or (suffix not in sampled and suffix[1:] in code)

        return covers

    def trigger(self, gate: HookGate, stage: Stage, faults: list[Fault]) -> Trigger:
        hook, title = gate.hook, gate.hook.profile.title
        if hook.event.moment is Moment.AFTER:
            blocks = no(f"{hook.event.name} runs after the act, so the hook can only report it", hook.at)
        elif hook.background_key:
            blocks = no(f"`{hook.background_key}` lets the work go on without its answer", hook.at)
        else:
            blocks = yes(f"its refusal holds {title} back", hook.at)
        return Trigger(
            kind=ControlKind.AGENT_HOOK,
            stage=stage,
            name=f"{title}'s {hook.event.name} hook",
            evidence=(hook.at,),
            fires=no(faults[0].message, faults[0].at) if faults else yes(f"{title} runs it", hook.at),
            blocks=blocks,
            binding=self.qualities.binding(gate),
            automatic=self.qualities.automatic(gate),
            fails_closed=self.qualities.fails_closed(gate),
            keeps_rewrites=True,
            exemption=_exemption(gate),
            agents=(hook.profile.name,),
            fix=faults[0].fix if faults else _fix(gate),
        )


def _exemption(gate: HookGate) -> Answer | None:
    hook = gate.hook
    if hook.event.only:
        return no(f"it runs only {hook.event.only}", hook.at)
    if "stop_hook_active" in gate.program.code:
        return no("it looks at `stop_hook_active`, which lets a second attempt to stop through", hook.at)
    return None


def _fix(gate: HookGate) -> str:
    if gate.hook.event.moment is Moment.AFTER:
        return "Run the check in CI too, or in a hook that blocks when the agent stops."
    return f"When the check fails, {gate.hook.event.refusal}."


def _blocks(gate: HookGate, outcome: Outcome) -> bool | None:
    # What a checker prints is unknown, but it is not a hook's JSON answer.
    if not outcome.stdout.lstrip().startswith("{") and not is_known(outcome.stdout):
        outcome = replace(outcome, stdout="report")
    effect = decision(gate.hook, outcome)
    return None if effect is Effect.UNKNOWN else effect.stops
