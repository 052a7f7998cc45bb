"""Answers that every mechanism works out in the same way."""

from gapscan.mechanisms.runs import Run
from gapscan.model import (
    Answer,
    Basis,
    Control,
    ControlKind,
    Evidence,
    Properties,
    Questions,
    Stage,
    no,
    unknown,
    yes,
)

_MOMENTS = {
    Stage.ACT: "before the agent acts",
    Stage.RUN: "when the program runs",
    Stage.COMMIT: "at commit",
    Stage.PUSH: "at push",
    Stage.MERGE: "before merge",
    Stage.AFTER: "after the act",
    Stage.MANUAL: "only when someone runs it",
}

NO_TEST = no("no test feeds it a violation and expects the refusal")


def timely(stage: Stage, harm: Stage) -> Answer:
    if stage.order <= harm.order:
        return yes(f"it acts {_MOMENTS[stage]}, before the harm")
    return no(f"it acts {_MOMENTS[stage]}; to be in time it must act {_MOMENTS[harm]}")


def all_of(*answers: Answer) -> Answer:
    """The first no, else the first unknown, else the first answer."""
    return min(answers, key=lambda answer: 0 if answer.is_no else 2 if answer.is_yes else 1)


def control_through(
    run: Run,
    *,
    sees: Answer,
    fails: Answer,
    kind: ControlKind | None = None,
    evidence: tuple[Evidence, ...] = (),
    harm: Stage = Stage.MERGE,
    waiver: Answer | None = None,
    complete: Answer | None = None,
    tested: Answer = NO_TEST,
    explains: Answer | None = None,
    rewrites: bool = False,
    basis: Basis = Basis.TRACED,
    witness: str = "",
    fix: str = "",
) -> Control:
    """Join what a check does with a violation (`sees`, `fails`) to the chain that runs the check.

    `waiver` is the check's own switch, such as `# noqa`. `rewrites` says that it corrects the file instead of failing.
    """
    trigger = run.trigger
    chain = [*trigger.evidence, *run.chain, *evidence]
    if rewrites and trigger.keeps_rewrites:
        refuses = yes("it corrects the violation by itself", run.chain[-1])
    elif rewrites and trigger.fails_on_rewrites:
        refuses = all_of(yes(f"it rewrites the file, which fails {trigger.name}", run.chain[-1]), trigger.blocks)
    elif rewrites and (comparison := run.diff_check()):
        chain.append(comparison.chain[-1])
        differs = yes("it rewrites the file, and a later step fails on the difference", comparison.chain[-1])
        refuses = all_of(differs, trigger.blocks, comparison.survives())
    else:
        refuses = all_of(fails, trigger.blocks, run.survives())
    read = all_of(sees, trigger.fires)
    if read.is_no:
        refuses = no("it never sees the violation", read.at)
    is_door = read.is_yes and refuses.is_yes
    witnesses = (witness,) if witness else ()
    if not fix and not is_door:
        fix = trigger.fix or (f"Let the failure of `{run.argv[0]}` fail {trigger.name}." if refuses.is_no else "")
    return Control(
        kind=kind or trigger.kind,
        stage=trigger.stage,
        evidence=tuple(dict.fromkeys(chain)),
        questions=Questions(read, refuses, all_of(trigger.binding, waiver or trigger.binding)),
        properties=Properties(
            automatic=trigger.automatic,
            timely=timely(trigger.stage, harm),
            fails_closed=trigger.fails_closed if is_door else no("it does not refuse even when it works"),
            complete=trigger.exemption or complete or unknown("no other form of the violation was tried"),
            tested=tested,
            explains=explains or unknown("its message is written by a tool outside the repo"),
        ),
        basis=basis,
        fix=fix,
        agents=trigger.agents,
        stopped=witnesses if is_door else (),
        passed=() if is_door else witnesses,
    )
