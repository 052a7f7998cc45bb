"""Wording that several formats share."""

import re

from gapscan.model import Evidence, Force, Gap, Report, Rule, Verdict
from gapscan.prose.witnesses.cues import says
from gapscan.prose.witnesses.wording import Wording

GITHUB_RULES_HINT = "Whether CI checks are required is set on the server. To settle it:"
GITHUB_RULES_COMMAND = (
    "gh api repos/{owner}/{repo}/rules/branches/main > rules.json && gapscan --github-rules rules.json"
)
_ONLY_NAMES = re.compile(r"(?:`[^`]*`|\([^()]*\)|[^\w`(])*+")
_LEAD_IN_CHARACTERS = 60


def headline(rule: Rule) -> str:
    """A rule's words, after its lead-in where alone they would say nothing, or the opposite."""
    lead_in = rule.lead_in.rpartition("\n")[2].strip("*: ")
    if not lead_in or len(lead_in) > _LEAD_IN_CHARACTERS:
        return rule.words
    is_banned_by_it = rule.force is Force.BAN and says("bans_its_items", Wording(lead_in))
    return f"{lead_in}: {rule.words}" if is_banned_by_it or _ONLY_NAMES.fullmatch(rule.words) else rule.words


def counted(number: int, noun: str, plural: str = "") -> str:
    return f"{number:,} {noun if number == 1 else plural or noun + 's'}"


def place(at: Evidence) -> str:
    return f"{at.path}:{at.line}"


def gap_sentence(gap: Gap, noun: str = "checkable rule") -> str:
    if not gap.checkable:
        return f"there is no {noun}"
    lost = f", and {gap.unknown} could not be followed" if gap.unknown else ""
    return f"{gap.open:,} of {counted(gap.checkable, noun)} can be broken with nothing to refuse it{lost}"


def verdict_counts(gap: Gap) -> list[tuple[Verdict, str]]:
    split = f" ({gap.locked} locked, {gap.waivable} waivable, {gap.unverified} unverified)" if gap.door else ""
    counts = [
        (Verdict.DOOR, gap.door, counted(gap.door, "door") + split),
        (Verdict.UNKNOWN, gap.unknown, f"{gap.unknown} unknown"),
        (Verdict.WARNING, gap.warning, counted(gap.warning, "warning")),
        (Verdict.COSTUME, gap.costume, counted(gap.costume, "costume")),
        (Verdict.SIGN, gap.sign, counted(gap.sign, "sign")),
        (Verdict.JUDGMENT, gap.judgment, f"{gap.judgment:,} judgment"),
    ]
    return [(verdict, text) for verdict, number, text in counts if number or verdict is Verdict.DOOR]


def gate_sentence(report: Report) -> str:
    gate = report.gate
    terms = f"fail-on {gate.fail_on}" + (f", changes since {gate.base[:10]}" if gate.base else "")
    return (
        f"Gate passed ({terms})."
        if gate.passed
        else f"Gate failed on {counted(len(gate.failures), 'fault')} ({terms})."
    )


def needs_github_rules(report: Report) -> bool:
    """Whether a door's `binding` hangs on server settings that were not supplied."""
    return any(
        "--github-rules" in rule.controls[0].questions.binding.why
        for rule in report.standing
        if rule.verdict is Verdict.DOOR
    )
