"""What a change made worse than its base."""

from collections import Counter
from collections.abc import Iterator

from msgspec.structs import replace

from gapscan.audit.inspection import Inspection
from gapscan.model import Evidence, FailOn, Failure, Report, Rule, Verdict


def _strengths(rule: Rule) -> set[str]:
    """All that any of its doors has."""
    held = set()
    for control in rule.controls:
        if control.verdict is Verdict.DOOR:
            answers = [("binding", control.questions.binding), *control.properties.items()]
            held |= {f"is {name}" for name, answer in answers if answer.is_yes and name not in ("explains", "tested")}
            held |= {f"stops {witness}" for witness in control.stopped}
            if not control.questions.binding.is_no:
                held.add("is free of a switch")
    return held


def _loss(before: Rule, after: Rule) -> str:
    if after.verdict is not Verdict.DOOR:
        return f"was a door, and is now {'unknown' if after.verdict is Verdict.UNKNOWN else f'a {after.verdict}'}"
    lost = sorted(_strengths(before) - _strengths(after))
    return (
        f"has a weaker door, which no longer {', '.join(lost).replace('fails_closed', 'failing closed')}"
        if lost
        else ""
    )


def _lost_doors(head: Report, base: Report, inspection: Inspection) -> Iterator[Failure]:
    now = {rule.id: rule for rule in head.rules}
    for before in base.counted:
        if before.verdict is not Verdict.DOOR or before.accepted:
            continue
        # The base's own witnesses are asked again, so that deleting or rewording the rule hides nothing.
        same = now.get(before.id)
        after = same if same and same.violations == before.violations else inspection.judged(before)
        if not (loss := _loss(before, after)):
            continue
        door = before.controls[0].evidence[-1]
        if same:
            message = f'The rule "{before.words}" {loss}. It was refused at {door.path}:{door.line}.'
        else:
            message = (
                f'The rule "{before.words}" was deleted or reworded, and its door at {door.path}:{door.line} went too.'
            )
        yield Failure("lost-door", before.id, message, Evidence(before.path, same.line if same else 1))


def compared(head: Report, base: Report, inspection: Inspection) -> Report:
    """The head's report, failing only on what is new. `inspection` is the head's."""
    old = Counter((failure.cause, failure.key) for failure in base.gate.failures)
    if (head.gap.most or 0) > (base.gap.most or 0):
        del old["max-gap", ""]
    new = []
    for failure in head.gate.failures:
        old[failure.cause, failure.key] -= 1
        # A file that cannot be read may hide anything that the change did to it.
        if old[failure.cause, failure.key] < 0 or failure.cause == "not-read":
            new.append(failure)
    lost = list(_lost_doors(head, base, inspection))
    notes = list(head.gate.notes)
    if debt := len(head.gate.failures) - len(new):
        notes.append(f"Not counted, since the base has them too: {debt} of the faults that fail a plain scan.")
    if head.gate.fail_on is FailOn.NEVER:
        notes, lost = notes + [failure.message for failure in lost], []
    return replace(head, gate=replace(head.gate, base=base.origin.commit, failures=(*lost, *new), notes=tuple(notes)))
