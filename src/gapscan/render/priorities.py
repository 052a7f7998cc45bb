"""What a reader should look at first. Every format takes its order from here."""

from collections.abc import Callable, Iterable

from msgspec import Struct
from msgspec.structs import replace

from gapscan import knowledge
from gapscan.knowledge import Table
from gapscan.model import Basis, Evidence, Finding, Report, Rule, Stakes, Verdict
from gapscan.prose.witnesses.firmness import firmness
from gapscan.render.phrases import headline

NOTHING_STOPS_IT = "nothing would stop a violation"
_MISLEADING = ("dead-guard", "false-claim")
_FAMILY_ORDER = (*_MISLEADING, "unloaded-instructions", "broad-grant", "stale-command", "self-waiver", "unread-key")


class Item(Struct, frozen=True):
    """One thing to mend: a rule, the rules that share one cause, or a finding."""

    label: str  # a verdict, or a finding's check
    at: Evidence
    headline: str
    cause: str = ""
    cause_at: Evidence | None = None
    fix: str = ""
    rules: tuple[Rule, ...] = ()
    finding: Finding | None = None
    also_at: tuple[Evidence, ...] = ()  # the other rules or findings that it stands for


def checks() -> dict[str, Table]:
    """The title, reason and remedy of every check."""
    return {name: check for file in knowledge.load_all("checks").values() for name, check in file.items()}


def about_check(name: str) -> Table:
    known = checks()
    return known.get(name) or known.get(name.partition("/")[0]) or {"title": name, "why": name, "fix": ""}


def fix_of(rule: Rule) -> str:
    if rule.fix or rule.verdict in (Verdict.DOOR, Verdict.JUDGMENT):
        return rule.fix
    return str(about_check(f"rule/{rule.verdict}")["fix"])


def fix_command(rule: Rule) -> str:
    """For a gap whose rule is worded so that `gapscan fix` will write a guard for it."""
    is_gap = rule.verdict not in (Verdict.DOOR, Verdict.JUDGMENT)
    fixable = is_gap and any(firmness(rule, violation).effect for violation in rule.violations)
    return f"gapscan fix {rule.id} --write" if fixable else ""


def by_urgency(rules: Iterable[Rule]) -> list[Rule]:
    order = (Verdict.COSTUME, Verdict.WARNING, Verdict.SIGN, Verdict.UNKNOWN, Verdict.DOOR, Verdict.JUDGMENT)
    stakes = list(Stakes)
    return sorted(
        rules,
        key=lambda rule: (
            not rule.file.standing,
            stakes.index(rule.stakes),
            order.index(rule.verdict),
            not rule.violations,
            not rule.file.loaded,
        ),
    )


def rule_item(rule: Rule) -> Item:
    item = Item(rule.verdict, Evidence(rule.path, rule.line), headline(rule), fix=fix_of(rule), rules=(rule,))
    if not rule.controls:
        return item
    control = rule.controls[0]
    return replace(item, cause=control.cause.why, cause_at=control.cause.at or control.evidence[-1])


def finding_item(finding: Finding) -> Item:
    fix = finding.fix or about_check(finding.check)["fix"]
    return Item(finding.check, Evidence(finding.path, finding.line), finding.message, fix=fix, finding=finding)


def _place(at: Evidence | None) -> tuple[str, int] | None:
    return (at.path, at.line) if at else None


def _grouped(items: Iterable[Item], key: Callable[[Item], object]) -> list[Item]:
    groups: dict[object, list[Item]] = {}
    for item in items:
        groups.setdefault(key(item), []).append(item)
    return [
        replace(
            first,
            rules=tuple(rule for one in (first, *rest) for rule in one.rules),
            also_at=tuple(one.at for one in rest),
        )
        for first, *rest in groups.values()
    ]


def looks_enforced(report: Report) -> list[Item]:
    """Costumes, warnings, dead guards and false claims, each cause once."""
    verdicts = (Verdict.COSTUME, Verdict.WARNING)
    rules = [rule for rule in report.counted if rule.verdict in verdicts and not rule.accepted]
    shown = by_urgency(rule for rule in rules if rule.file.standing or rule.verdict is Verdict.COSTUME)
    items = _grouped(map(rule_item, shown), lambda item: (item.label, item.cause, _place(item.cause_at)))
    told = {_place(place) for item in items for place in (item.at, item.cause_at)}
    findings = [one for one in findings_by_urgency(report) if one.family in _MISLEADING and not one.accepted]
    untold = (finding_item(one) for one in findings if (one.path, one.line) not in told)
    items += _grouped(untold, lambda item: (item.label, item.at.path))

    def rank(item: Item) -> tuple[bool, bool]:
        high = any(rule.stakes is Stakes.HIGH for rule in item.rules)
        return (item.label == Verdict.WARNING and not high, not high)

    return sorted(items, key=rank)


def high_stakes_open(report: Report) -> list[Item]:
    """High-stakes rules that rest on prose alone, or whose trail was lost."""
    verdicts = (Verdict.SIGN, Verdict.UNKNOWN, Verdict.JUDGMENT)
    rules = (rule for rule in report.standing if rule.stakes is Stakes.HIGH and rule.verdict in verdicts)
    return [rule_item(rule) for rule in by_urgency(rules) if not rule.accepted]


def findings_by_urgency(report: Report) -> list[Finding]:
    def rank(finding: Finding) -> tuple[int, bool]:
        family = _FAMILY_ORDER.index(finding.family) if finding.family in _FAMILY_ORDER else len(_FAMILY_ORDER)
        return (family + (finding.family == "shortcut"), finding.basis is not Basis.TRACED)

    return sorted(report.findings, key=rank)


def other_findings(report: Report) -> list[Item]:
    findings = findings_by_urgency(report)
    return [finding_item(one) for one in findings if one.family not in _MISLEADING and not one.accepted]


def first_things(report: Report, count: int = 5) -> list[Item]:
    misleading = looks_enforced(report)
    urgent = [item for item in misleading if item.label != Verdict.WARNING or item.rules[0].stakes is Stakes.HIGH]
    signs = (rule for rule in report.standing if rule.verdict is Verdict.SIGN and not rule.accepted and rule.violations)
    others = other_findings(report)
    items = [
        *urgent[:3],
        *(item for item in high_stakes_open(report) if item.label != Verdict.JUDGMENT),
        *misleading,
        *(item for item in others if item.label.startswith(("unloaded", "broad-grant", "stale-command"))),
        *map(rule_item, by_urgency(signs)[:count]),
        *others,
    ]
    distinct: dict[tuple[Evidence, str], Item] = {}
    for item in items:  # the parts of one sentence take one place, unless their fixes differ
        distinct.setdefault((item.at, item.fix), item)
    return list(distinct.values())[:count]
