"""Following each entry through its hops, and a failure back along them."""

import shlex
from collections.abc import Iterable
from functools import cache, partial

from msgspec import Struct
from msgspec.structs import replace

from gapscan.evaluate.values import HOLE, shown
from gapscan.evaluate.world import Outcome
from gapscan.mechanisms.base import Survey
from gapscan.mechanisms.pipelines import catalogue, hops
from gapscan.mechanisms.pipelines.hops import scripts, searched
from gapscan.mechanisms.pipelines.launchers import unwrapped
from gapscan.mechanisms.pipelines.listing import Lister
from gapscan.mechanisms.pipelines.naming import Name
from gapscan.mechanisms.pipelines.steps import Command, Step, Task
from gapscan.mechanisms.runs import Entry, Run, Trigger
from gapscan.model import Answer, ControlKind, Evidence, Stage, no, unknown, yes
from gapscan.repo import name_of

MOST_HOPS = 16
MOST_RUNS_OF_AN_ENTRY = 2_000
MOST_RUNS = 20_000
_LONGEST_NOTE = 100
_LONGEST_LATE_STEP = 600


def command_line(argv: Iterable[str]) -> str:
    """A command as a report shows it."""
    line = " ".join(shlex.quote(word) if " " in word else word for word in argv)
    line = " ".join(shown(line).split())
    return line if len(line) <= _LONGEST_NOTE else line[: _LONGEST_NOTE - 1] + "…"


class _Place(Struct, frozen=True):
    """A piece of shell text, and the way to it."""

    entry: Entry
    origin: Entry  # the trigger's own entry
    chain: tuple[Evidence, ...]
    within: Run | None = None
    lost: Answer | None = None
    is_file: bool = False  # the entry's argv starts a script of the repo's, which is to be read


class Walker:
    def __init__(self, survey: Survey) -> None:
        self.survey, self.repo = survey, survey.repo
        self.lister = Lister(survey.repo)

    def follow(self, entry: Entry, job: list[Run]) -> list[Run]:
        """The entry's runs. They are added to `job`, the runs that share one checkout, in their order."""
        walk = _Walk(self, job)
        start = len(job)
        walk.visit(_Place(entry, entry, entry.via))
        return job[start:]

    def fails_if(self, place: _Place, command: Command, status: int, output: str) -> Answer:
        if place.lost:
            return place.lost
        if place.entry.argv and not place.is_file:
            endings: tuple[Outcome, ...] = (Outcome(status, output),)
        else:
            endings = self.lister.endings(place.entry, command, status, output)
        answers = {ending: self._passed_up(place, command, ending) for ending in endings}
        if len({answer.answer for answer in answers.values()}) > 1:
            # An ending that is there when the command succeeds says nothing about the command.
            usual = {_signature(outcome) for outcome in self.lister.listing(place.entry).outcomes}
            answers = {
                ending: answer for ending, answer in answers.items() if answer.is_no or _signature(ending) not in usual
            } or answers
        if len({answer.answer for answer in answers.values()}) == 1:
            return next(iter(answers.values()))
        guess = next((ending.guesses[-1] for ending in answers if ending.guesses), command.at)
        return unknown("what happens after it fails depends on something that is only known when it runs", guess)

    def _passed_up(self, place: _Place, command: Command, ending: Outcome) -> Answer:
        origin = place.origin
        if ending.status is None:
            return unknown("gapscan could not follow the script to its end", (ending.guesses or (command.at,))[-1])
        if ending.status == 0 and not origin.blocks:
            later = origin.handed_on(ending) if origin.handed_on and not place.within else None
            return later or _swallowed(place.entry, command, self.repo.text(command.at.path) or "")
        if place.within:
            status = catalogue.failing_status(place.within.argv, ending.status) if ending.status else 0
            return place.within.fails_if(status, ending.stdout if origin.blocks else HOLE)
        blocks = origin.blocks(ending) if origin.blocks else True
        name = origin.trigger.name
        if blocks is None:
            return unknown(f"it is not known whether {name} blocks when it fails", command.at)
        if blocks:
            return yes(f"its failure fails {name}", command.at)
        return no(f"when it fails, {name} ends with status {ending.status}, which does not block", command.at)


def _signature(outcome: Outcome) -> tuple[object, ...]:
    return outcome.status, outcome.guesses[-1:], outcome.trace[-1:]


LOST_IN_PIPE = "its status is lost in a pipe, because pipefail is off"
DISCARDED = "its failure is discarded with `||`"
OVERTAKEN = "the script carries on after it fails, and ends with status 0"
ONLY_PRINTS = "it prints what it finds and exits 0, and nothing tests that output"


def _swallowed(entry: Entry, command: Command, text: str) -> Answer:
    lines = text.split("\n")[command.at.line - 1 :]
    end = next((index for index, line in enumerate(lines) if not line.endswith("\\")), 0)
    line = " ".join(lines[: end + 1])
    if catalogue.finding(command.argv)[0] == 0 and "||" not in line:
        return no(ONLY_PRINTS, command.at)
    if "||" in line:
        return no(DISCARDED, command.at)
    has_pipefail = "pipefail" in entry.shell_options or "pipefail" in (entry.script or text)
    is_piped = "|" in line.partition(command.argv[0])[2] and not has_pipefail
    return no(LOST_IN_PIPE if is_piped else OVERTAKEN, command.at)


class _Walk:
    """One entry's way down."""

    def __init__(self, walker: Walker, job: list[Run]) -> None:
        self.walker, self.job = walker, job
        self.limit = len(job) + MOST_RUNS_OF_AN_ENTRY
        self.started: set[tuple[tuple[str, ...], str, Run]] = set()

    def visit(self, place: _Place) -> None:
        entry = place.entry
        if entry.argv and not place.is_file:
            commands: Iterable[Command] = (Command(entry.argv, entry.folder, entry.at, {}, entry.stdin),)
        else:
            commands = self.walker.lister.listing(entry).commands
        for command in commands:
            if len(self.job) < self.limit:
                self._start(place, command)

    def _start(self, place: _Place, written: Command) -> None:
        repo, entry = self.walker.repo, place.entry
        command = unwrapped(repo, replace(written, env={**entry.env, **written.env}))
        above = place.within.lineage() if place.within else []
        is_loop = any((run.argv, run.folder) == (command.argv, command.folder) for run in above)
        if is_loop or len(above) > MOST_HOPS or not self._is_new(place, command):
            return
        tasks = hops.tasks_of(self.walker.survey, command)
        if tasks and all(task.missing for task in tasks):
            return
        script = "" if tasks else scripts.script_of(repo, command)
        here = replace(written.at, note=written.at.note or command_line(written.argv))
        is_passed_on = bool(entry.argv and place.chain) and (here.path, here.line) == (
            place.chain[-1].path,
            place.chain[-1].line,
        )
        fails_if = cache(partial(self.walker.fails_if, place, written))
        run = Run(
            trigger=entry.trigger,
            argv=command.argv,
            folder=command.folder,
            chain=(*place.chain[:-1], here) if is_passed_on else (*place.chain, here),
            survives=lambda: fails_if(*catalogue.finding(command.argv)),
            script=script,
            within=place.within,
            env=command.env,
            diff_check=cache(partial(_later_comparison, self.job, len(self.job))),
            fails_if=fails_if,
            entry=entry,
            tasks=tuple(replace(task.at, note=task.name) for task in tasks if task.name and not task.missing),
        )
        self.job.append(run)
        for task in tasks:
            for step in task.steps:
                self.visit(self._place_of(place, run, task, step))
        if not script or Name.of(name_of(script)).only_does_chores:
            return
        if argv := scripts.argv_to_follow(repo, command, script):
            inner = replace(entry, script="", argv=argv, at=written.at, folder=command.folder, env=command.env)
            self.visit(_Place(replace(inner, stdin=written.stdin), place.origin, run.chain, run, is_file=True))
        else:
            for step in searched.steps_of(repo, command, script):
                self.visit(self._place_of(place, run, Task("", run.at), step))

    def _is_new(self, place: _Place, command: Command) -> bool:
        """A prerequisite that several tasks share is run once."""
        if not place.entry.argv or place.is_file or not place.within or not hops.is_runner(command.argv[0]):
            return True
        key = (command.argv, command.folder, place.within.lineage()[-1])
        is_new = key not in self.started
        self.started.add(key)
        return is_new

    def _place_of(self, place: _Place, run: Run, task: Task, step: Step) -> _Place:
        entry = Entry(
            trigger=_narrowed(run.trigger, step),
            script=step.script,
            at=step.at,
            folder=step.folder,
            shell_options=step.options,
            env={**run.env, **step.env},
            files=place.entry.files,
            changed=place.entry.changed,
            argv=step.argv,
            args=step.args,
        )
        is_apart = task.name and (task.at.path, task.at.line) != (step.at.path, step.at.line)
        chain = (*run.chain, replace(task.at, note=task.at.note or task.name)) if is_apart else run.chain
        return _Place(entry, place.origin, chain, run, step.lost)


def _narrowed(trigger: Trigger, step: Step) -> Trigger:
    if inner := step.covers:
        outer = trigger.covers
        trigger = replace(trigger, covers=lambda path: outer(path) and inner(path))
    if step.fails_on_rewrites:
        return replace(trigger, fails_on_rewrites=True)
    # Only a hook can keep a correction: in CI it is made to a copy that is thrown away.
    return replace(trigger, keeps_rewrites=True) if step.keeps_rewrites and trigger.kind != "ci" else trigger


def _later_comparison(job: list[Run], position: int) -> Run | None:
    later = [run for run in job[position + 1 :] if catalogue.is_comparison(run.argv)]
    return next((run for run in later if run.survives().is_yes and run.trigger.blocks.is_yes), None) or next(
        (run for run in later if run.survives().is_yes), None
    )


def _may_matter(entry: Entry) -> bool:
    """What CI runs after a merge can only be a warning, so there a step that names no check is passed over."""
    if entry.trigger.kind is not ControlKind.CI or entry.trigger.stage is Stage.MERGE:
        return True
    name = Name.of(entry.script)
    is_short = len(entry.script) < _LONGEST_LATE_STEP
    return is_short and bool(
        name.kinds or name.is_among("gates") or name.is_among("scanners") or name.words & catalogue.programs()
    )


def _all_runs(survey: Survey) -> tuple[Run, ...]:
    walker = survey.shared(Walker)
    jobs: dict[tuple[Evidence, ...], list[Run]] = {}
    found: list[Run] = []
    for mechanism in survey.mechanisms:
        for entry in mechanism.entries():
            if len(found) > MOST_RUNS:
                survey.repo.skip(
                    entry.at.path, f"its commands were not followed: the repo starts over {MOST_RUNS:,}", vital=True
                )
            elif _may_matter(entry):
                found += walker.follow(entry, jobs.setdefault(entry.trigger.evidence, []))
    return tuple(found)


def runs(survey: Survey) -> tuple[Run, ...]:
    """Every command that any trigger reaches."""
    return survey.shared(_all_runs)
