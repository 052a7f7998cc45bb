"""What a plan does and does not do, in words."""

from collections.abc import Iterable, Iterator

from gapscan.fixing.doors import Door
from gapscan.fixing.plans import Plan, Repair
from gapscan.model import Finding, Rule, Stage, Verdict
from gapscan.prose.witnesses.firmness import is_an_act
from gapscan.render.priorities import fix_of
from gapscan.render.safety import one_line

_MOST_QUOTED = 90
_MOST_LISTED = 3


def _heading(about: Rule | Finding) -> str:
    words = about.message if isinstance(about, Finding) else one_line(about.words, _MOST_QUOTED)
    return f"{about.path}:{about.line}  {words}"


def _some(things: Iterable[object]) -> str:
    names = [f"`{thing}`" for thing in dict.fromkeys(map(str, things))]
    return ", ".join(names[:_MOST_LISTED]) + (f" and {len(names) - _MOST_LISTED} more" * (len(names) > _MOST_LISTED))


def _repair(repair: Repair) -> Iterator[str]:
    finding = repair.finding
    yield _heading(finding)
    controls = [rule.controls[0] for rule in repair.doors]
    stopped = [witness for control in controls if control.stage is Stage.ACT for witness in control.stopped[:1]]
    if stopped:
        yield f"Starts to refuse {_some(stopped)}."
    elif finding.check == "dead-guard/rule-form":
        yield f"Starts to stop what `{finding.subject}` was meant to."
    elif not controls:
        yield "Starts to refuse whatever this guard objects to. No rule says what that is, so read it first."
    yield from (f"Starts to enforce {_heading(rule)}" for rule in repair.doors[:_MOST_LISTED])
    if finding.check == "dead-guard/stage-not-installed":
        yield "Each clone must run `pre-commit install` again."


def _door(door: Door) -> Iterator[str]:
    ban, proofs = door.ban, door.proofs.values()
    yield _heading(ban.rule)
    verb = "ask a person before" if ban.effect == "ask" else "refuse"
    yield f"Starts to {verb} {ban}, in {', '.join(profile.title for profile in door.proofs)}."
    stopped, spared = min(len(one.stopped) for one in proofs), min(len(one.spared) for one in proofs)
    yield f"Proved: {stopped} of its forms stopped, {spared} innocent and everyday actions let through."
    for profile, proof in door.proofs.items():
        if proof.missed:
            yield f"Not stopped in {profile.title}: {_some(proof.missed)}."
    yield from (f"Left open in {profile.title}: {why}." for profile, why in door.left_open.items())


def _by_hand(rule: Rule) -> str:
    """For a code rule, the linter setting. "Deny it" is no advice for a rule that a guard would overdo."""
    is_overdone = rule.verdict is Verdict.SIGN and any(map(is_an_act, rule.violations))
    return "" if is_overdone or rule.verdict is Verdict.DOOR else fix_of(rule)


def _declined(about: Rule | Finding, why: str) -> Iterator[str]:
    yield _heading(about)
    yield f"Not offered: {why}."
    if by_hand := about.fix if isinstance(about, Finding) else _by_hand(about):
        yield f"By hand: {by_hand}"


def _closing(plan: Plan, is_written: bool) -> Iterator[str]:
    count = len(plan.draft.changes)
    files = "1 file" if count == 1 else f"{count} files"
    if not count:
        yield "Nothing to change."
    elif is_written:
        yield f"Wrote {files}: {', '.join(sorted(plan.draft.changes))}. No verdict got worse."
    else:
        yield f"The patch changes {files}, and no verdict gets worse. Add --write to apply it."
    for profile in dict.fromkeys(profile for door in plan.doors for profile in door.with_guard):
        if step := profile.section("hooks").get("needs_opt_in"):
            yield f"In {profile.title}, {step}."


def summary_of(plan: Plan, *, is_written: bool) -> str:
    items = [*map(_repair, plan.repairs), *map(_door, plan.doors), *(_declined(*one) for one in plan.declined)]
    by_heading: dict[str, dict[str, None]] = {}
    for heading, *lines in items:
        by_heading.setdefault(heading, {}).update(dict.fromkeys(lines))
    blocks = ["\n  ".join(map(one_line, [heading, *lines])) for heading, lines in by_heading.items()]
    return "\n\n".join([*blocks, "\n".join(map(one_line, _closing(plan, is_written)))]) + "\n"
