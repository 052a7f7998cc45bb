"""A check that is built into the one way in, as `deploy: test` is in a Makefile."""

from collections.abc import Iterator

from msgspec.structs import replace

from gapscan.mechanisms.base import Survey
from gapscan.mechanisms.pipelines import catalogue, naming
from gapscan.mechanisms.pipelines.controls.checks import Checks, Demand
from gapscan.mechanisms.pipelines.controls.index import Index, identities, leaves
from gapscan.mechanisms.pipelines.naming import name_of_run
from gapscan.mechanisms.runs import Run, Trigger
from gapscan.model import Control, ControlKind, Rule, Stage, Witness, WitnessKind, no, yes
from gapscan.prose.witnesses.wording import literals

RUNNERS = ("make", "just", "task", "npm run")


def _trigger(task: Run) -> Trigger:
    name, at = f"`{task.at.note}`", task.tasks[0]
    return Trigger(
        kind=ControlKind.CODE_GUARD,
        stage=Stage.RUN,
        name=name,
        evidence=(),
        fires=yes(f"{name} runs it first", at),
        blocks=yes(f"{name} stops when it fails", at),
        binding=no("the task's own commands can be typed by hand", at),
        automatic=yes("it is part of the task", at),
        fails_closed=yes("the task stops on any failure of it", at),
    )


def built_in(survey: Survey, rule: Rule, witness: Witness, demand: Demand) -> Iterator[Control]:
    """For "run the tests before deploying", and "run `make check` before `make release`"."""
    index, words = survey.shared(Index), rule.words.lower()
    names = [name for stem, tasks in naming.table()["ways_in"].items() if stem in words for name in tasks]
    commands = [f"{runner} {name}" for name in names for runner in RUNNERS]
    commands += [span for span in literals(rule.words.partition(" before ")[2]) if span.startswith(RUNNERS)]
    wanted = index.by_hand(witness.subject, demand.scope)[:1] if commands and witness.kind is WitnessKind.TASK else []
    for command in dict.fromkeys(commands):
        own = index.by_hand(command, demand.scope)
        if command != witness.subject and own and own[0].tasks:
            parts = [
                run for run in leaves(own) if any(_is_wanted(outer, witness, wanted) for outer in run.lineage()[:-1])
            ]
            trigger = _trigger(own[0])
            guarded = [replace(run, trigger=trigger, chain=run.chain[1:]) for run in parts]
            yield from survey.shared(Checks).through_unknown(guarded, demand)


def _is_wanted(run: Run, witness: Witness, wanted: list[Run]) -> bool:
    if wanted:
        return any(identity in identities(wanted[0]) for identity in identities(run))
    check = catalogue.check_of(run.argv)
    return (
        check.covers_kind(witness.subject) or witness.subject in check.tools
        if check
        else name_of_run(run).plain_kind == witness.subject
    )
