"""Rules about commits, pushes and edited files, put to the git hooks and CI steps that look at those."""

import re
from collections.abc import Iterator
from functools import cached_property

from msgspec.structs import replace

from gapscan.evaluate.values import is_known
from gapscan.evaluate.world import WORKING_BRANCH, Outcome
from gapscan.mechanisms.answers import control_through
from gapscan.mechanisms.base import Survey
from gapscan.mechanisms.pipelines import catalogue
from gapscan.mechanisms.pipelines.controls.changes import Change, change_of
from gapscan.mechanisms.pipelines.controls.index import Index
from gapscan.mechanisms.pipelines.controls.trials import trial
from gapscan.mechanisms.pipelines.triggers import ci_entries
from gapscan.mechanisms.pipelines.triggers.git_hooks import git_hooks
from gapscan.mechanisms.pipelines.triggers.occasions import TITLE
from gapscan.mechanisms.runs import Entry, Run, Trigger
from gapscan.model import Answer, Control, ControlKind, Stage, Violation, Witness, WitnessKind, no, unknown, yes

_LOOKS_AT_FILES = re.compile(r"--cached|--staged|--name-only|--name-status")
_LOOKS_AT_BRANCH = re.compile(r"abbrev-ref|show-current|symbolic-ref|--is-ancestor|git (?:log|branch)|COMMIT_EDITMSG")
_READS_WHAT_GIT_GIVES = re.compile(r"\$\{?[1@]|\bread\b|argv|stdin")
_OWN_HOOKS = ("no-commit-to-branch", "forbidden-files", "pygrep")
_COMPLAINT = re.compile(r"(?i)warn|error|not allowed|must|should|do not|don't|never|refus|block|invalid|⚠|❌")
_ADVICE = re.compile(r"(?i)\b(?:use|instead|run|try|create|expected|example|format|must|should|usa|crea)\b")
_MOST_CI_STEPS = 12
_LONGEST_TRACE = 4
_NEAR = 4  # hops


def _statuses(outcomes: tuple[Outcome, ...]) -> set[bool | None]:
    return {None if outcome.status is None else outcome.status != 0 for outcome in outcomes}


def _said(outcomes: tuple[Outcome, ...]) -> set[str]:
    return {line for outcome in outcomes for line in (outcome.stdout + outcome.stderr).split("\n") if is_known(line)}


def _looks_at_change(text: str, trigger: Trigger, *, is_near: bool = True) -> bool:
    """Only a command near the hook itself is handed the message or the pushed refs."""
    is_handed_more = is_near and trigger.name != "the pre-commit hook"
    return bool(
        _LOOKS_AT_FILES.search(text)
        or _LOOKS_AT_BRANCH.search(text)
        or (is_handed_more and _READS_WHAT_GIT_GIVES.search(text))
    )


class Commits:
    def __init__(self, survey: Survey) -> None:
        self.survey, self.repo, self.index = survey, survey.repo, survey.shared(Index)
        self._outcomes: dict[tuple[Entry, Change, bool], tuple[Outcome, ...]] = {}

    def _inspects(self, run: Run) -> bool:
        if run.trigger.kind is ControlKind.CI:
            asks_git = run.argv[0] == "git" and (
                "log" in run.argv or ("diff" in run.argv and not catalogue.is_comparison(run.argv))
            )
            return asks_git or run.argv[0] == "forbidden-files"
        return run.argv[0] in _OWN_HOOKS or _looks_at_change(
            self._text_of(run), run.trigger, is_near=len(run.lineage()) < _NEAR
        )

    def _text_of(self, run: Run) -> str:
        own = (self.repo.text(run.script) or "") if run.script else ""
        return f"{own}\n{run.entry.script if run.entry else ''}"

    @cached_property
    def _inspecting(self) -> list[Run]:
        own = (
            run
            for run in self.index.runs
            if run.trigger.kind is ControlKind.GIT_HOOK or run.trigger.stage is Stage.MERGE
        )
        return [run for run in own if self._inspects(run)]

    @cached_property
    def _worth_following(self) -> set[tuple[str, ...]]:
        return {outer.argv for run in self._inspecting for outer in run.lineage()}

    @cached_property
    def _hooks(self) -> list[Entry]:
        starts = {run.lineage()[-1].entry for run in self._inspecting}
        entries = (hook.entry for hook in self.survey.shared(git_hooks))
        return [entry for entry in entries if entry in starts or _looks_at_change(entry.script, entry.trigger)]

    @cached_property
    def _hooks_on_files(self) -> set[Entry | None]:
        on_files = (
            run
            for run in self._inspecting
            if run.argv[0] == "forbidden-files" or _LOOKS_AT_FILES.search(self._text_of(run))
        )
        return {run.lineage()[-1].entry for run in on_files}

    @cached_property
    def _steps(self) -> list[Entry]:
        """CI steps that look at the changed files or the messages, and that can refuse."""
        starts = {run.lineage()[-1].entry for run in self._inspecting}
        gating = (entry for entry in self.survey.shared(ci_entries) if entry.trigger.stage is Stage.MERGE)
        looking = (entry for entry in gating if entry in starts or TITLE in entry.script or TITLE in entry.env.values())
        return [entry for entry in looking if "GITHUB_OUTPUT" not in entry.script][:_MOST_CI_STEPS]

    def _try(self, entry: Entry, change: Change, *, every_path: bool = False) -> tuple[Outcome, ...]:
        key = (entry, change, every_path)
        if key not in self._outcomes:
            self._outcomes[key] = trial(self.survey, entry, change, self._worth_following, every_path=every_path)
        return self._outcomes[key]

    def controls(self, violation: Violation) -> Iterator[Control]:
        witness = violation.plainest
        change = change_of(witness)
        if change is None:
            return
        is_code = witness.kind is WitnessKind.CODE
        twins = [twin for twin in map(change_of, violation.innocent) if twin and twin != change]
        twin = replace(change, content="\n") if is_code else twins[0] if twins else Change(is_commit=change.is_commit)
        entries = [entry for entry in self._hooks if change.is_commit or entry.trigger.stage is Stage.PUSH]
        if witness.kind in (WitnessKind.CODE, WitnessKind.EDIT):
            entries = [entry for entry in entries if entry in self._hooks_on_files]
        if change.is_commit and change.branch == WORKING_BRANCH and not is_code:
            entries += [entry for entry in self._steps if entry.trigger.covers(change.path) or change.path == twin.path]
        for entry in entries if twin != change else ():
            if control := self._control(entry, violation, change, twin):
                yield control

    def _control(self, entry: Entry, violation: Violation, change: Change, twin: Change) -> Control | None:
        usual = self._try(entry, twin)
        if False not in _statuses(usual):
            return None  # it refuses the innocent twin too, so it says nothing about this rule
        outcomes = self._try(entry, change)
        if len(outcomes) > 1 and _statuses(outcomes) == {True}:  # a sample is enough to say no, but not to say yes
            outcomes = self._try(entry, change, every_path=True)
        familiar = {outcome.trace[-1:] for outcome in usual if outcome.status}
        refusals = [
            outcome
            for outcome in outcomes
            if outcome.status and not outcome.crash and outcome.trace[-1:] not in familiar
        ]
        complaints = [line for line in sorted(_said(outcomes) - _said(usual)) if _COMPLAINT.search(line)]
        if _statuses(outcomes) == {True} and not outcomes[0].crash:
            decisive = (refusals or outcomes)[0]
            fails = yes(
                f"it exits {decisive.status} on this, and lets an ordinary change through",
                (decisive.trace or (entry.at,))[-1],
            )
        elif refusals:
            decisive = refusals[0]
            guess = next(
                (outcome.guesses[-1] for outcome in outcomes if not outcome.status and outcome.guesses), entry.at
            )
            fails = unknown("it refuses this on some paths, which depend on something only known when it runs", guess)
        elif complaints and _statuses(outcomes) == {False}:
            decisive = outcomes[0]
            fails = no("it prints a message and exits 0", (decisive.trace or (entry.at,))[-1])
        else:
            return None
        through = [witness for witness in violation.variants if self._lets_through(entry, witness)]
        has_advice = _ADVICE.search(decisive.stdout + decisive.stderr)
        run = Run(
            entry.trigger,
            ("the hook",),
            entry.folder,
            (*entry.via, *decisive.trace[-_LONGEST_TRACE:]) or (entry.at,),
            lambda: fails,
        )
        control = control_through(
            run,
            sees=yes(f"{entry.trigger.name} looks at this", run.at),
            fails=fails,
            harm=violation.harm,
            complete=_completeness(through, violation),
            explains=yes("its message says what to do instead", run.at) if has_advice else None,
            witness=str(violation.plainest),
            fix=entry.trigger.fix or ("Exit 1 after the message." if fails.is_no else ""),
        )
        return replace(control, passed=(*control.passed, *map(str, through)))

    def _lets_through(self, entry: Entry, witness: Witness) -> bool:
        change = change_of(witness)
        return change is None or _statuses(self._try(entry, change)) == {False}


def _completeness(through: list[Witness], violation: Violation) -> Answer | None:
    if through:
        return no(f"`{through[0]}` gets through")
    return yes("it refuses every form that was tried") if violation.variants else None
