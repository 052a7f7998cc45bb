"""Choosing what to fix, and keeping only what a rescan bears out."""

from collections.abc import Sequence

from msgspec import Struct, field

from gapscan.audit.scanning import Scanner
from gapscan.audit.selection import place_in, rules_named
from gapscan.fixing.bans import ban_for
from gapscan.fixing.doors import Door, agents_for, door_for, with_test
from gapscan.fixing.drafts import Draft, NoFixError
from gapscan.fixing.proofs import check_everyday_work, check_nothing_is_worse
from gapscan.fixing.repairs import repaired
from gapscan.mechanisms.agents.profiles import profiles
from gapscan.model import Finding, GapscanError, Report, Rule, Stakes, Verdict
from gapscan.prose.witnesses.firmness import is_an_act
from gapscan.repo import Folder

MOST_REPAIRS = 60  # each costs a scan


class Request(Struct, frozen=True):
    names: Sequence[str] = ()  # of rules; none for every repair and every high-stakes rule
    all_stakes: bool = False
    agents: Sequence[str] = ()


class Repair(Struct, frozen=True):
    finding: Finding
    doors: list[Rule]  # the rules that it makes doors of


class Plan(Struct):
    draft: Draft
    report: Report  # of the draft
    repairs: list[Repair] = field(default_factory=list)
    doors: list[Door] = field(default_factory=list)
    declined: list[tuple[Rule | Finding, str]] = field(default_factory=list)


def _named(report: Report, name: str) -> list[Rule]:
    """With its repeats, which other agents may be told."""
    counted = {rule.same_as or rule.id for rule in rules_named(report.rules, name)} if name.strip() else set()
    if not counted and not any((one.path, one.line) == place_in(name) for one in report.findings):
        raise GapscanError(f"no rule or folder matches `{name}`; give a rule's id, its FILE:LINE or some of its words")
    return [rule for rule in report.rules if (rule.same_as or rule.id) in counted]


def _kind(finding: Finding) -> tuple[str, str, str]:
    """What stays the same when a repair moves lines."""
    return finding.check, finding.path, finding.subject


class _Planner:
    def __init__(self, folder: Folder, scanner: Scanner, request: Request) -> None:
        self.scanner, self.request = scanner, request
        draft = Draft.of(folder)
        self.plan = Plan(draft, scanner.scan(draft.repo))
        self.named = {rule.id for name in request.names for rule in _named(self.plan.report, name)}

    def _rescanned(self, draft: Draft) -> Report:
        report = self.scanner.scan(draft.repo)
        check_nothing_is_worse(self.plan.report, report)
        return report

    # Repairs

    def _dead_guards(self) -> list[Finding]:
        report = self.plan.report
        findings = [one for one in report.findings if one.family == "dead-guard" and not one.accepted]
        controls = (control for rule in report.rules if rule.id in self.named for control in rule.controls)
        places = {(step.path, step.line) for control in controls for step in control.evidence}
        places |= set(filter(None, map(place_in, self.request.names)))
        return [one for one in findings if not self.request.names or (one.path, one.line) in places]

    def repair_all(self) -> None:
        """One at a time, since each may move lines or bring the next fault to light."""
        given_up: set[tuple[str, str, str]] = set()
        for _ in range(MOST_REPAIRS):
            finding = next((one for one in self._dead_guards() if _kind(one) not in given_up), None)
            if finding is None:
                return
            try:
                self._repair(finding)
            except NoFixError as error:
                given_up.add(_kind(finding))
                self.plan.declined.append((finding, str(error)))

    def _repair(self, finding: Finding) -> None:
        plan = self.plan
        draft = repaired(plan.draft, finding)
        report = self._rescanned(draft)
        counts = [list(map(_kind, one.findings)).count(_kind(finding)) for one in (plan.report, report)]
        is_there = any((_kind(one), one.line) == (_kind(finding), finding.line) for one in report.findings)
        if is_there and counts[1] >= counts[0]:
            raise NoFixError("the usual repair does not bring it to life")
        check_everyday_work(plan.draft, draft)
        were = {rule.id for rule in plan.report.rules if rule.verdict is Verdict.DOOR}
        doors = [rule for rule in report.counted if rule.verdict is Verdict.DOOR and rule.id not in were]
        plan.repairs.append(Repair(finding, doors))
        plan.draft, plan.report = draft, report

    # Doors

    def _is_wanted(self, rule: Rule) -> bool:
        if self.request.names:
            return rule.id in self.named
        is_open = rule.verdict is not Verdict.DOOR and rule.file.standing and not rule.accepted
        return (
            is_open and (self.request.all_stakes or rule.stakes is Stakes.HIGH) and any(map(is_an_act, rule.violations))
        )

    def _doors_for(self, rule: Rule) -> list[Door]:
        plan, doors = self.plan, []
        acts = list(filter(is_an_act, rule.violations))
        if rule.verdict is Verdict.DOOR and not (acts and rule.controls[0].properties.complete.is_no):
            if not any(rule.id == door.id for repair in plan.repairs for door in repair.doors):
                plan.declined.append((rule, "it is a door already"))
            return []
        if not acts:
            plan.declined.append((rule, "it is not about a command or a path"))
        for violation in acts:
            try:
                ban = ban_for(rule, violation, plan.draft.repo)
                doors.append(door_for(ban, agents_for(rule, plan.draft.original, self.request.agents), plan.draft))
            except NoFixError as error:
                plan.declined.append((rule, str(error)))
        return doors

    def _add(self, doors: list[Door]) -> None:
        plan, draft = self.plan, self.plan.draft
        for door in doors:
            draft = door.added_to(draft)
        if draft.changes == plan.draft.changes:
            plan.declined += [(door.ban.rule, "its guard is in place already") for door in doors]
            return
        draft = with_test(draft, doors)
        report = self._rescanned(draft)
        closed = {rule.id for rule in report.rules if rule.verdict is Verdict.DOOR}
        if any(door.ban.rule.id not in closed for door in doors):
            raise NoFixError("a scan of the patched files does not find it a door")
        plan.draft, plan.report = draft, report
        plan.doors += doors

    def close_all(self) -> None:
        doors = [door for rule in self.plan.report.rules if self._is_wanted(rule) for door in self._doors_for(rule)]
        try:
            self._add(doors)
        except NoFixError:  # one at a time, then, to learn which is at fault
            for door in doors:
                try:
                    self._add([door])
                except NoFixError as error:
                    self.plan.declined.append((door.ban.rule, str(error)))


def make_plan(folder: Folder, scanner: Scanner, request: Request) -> Plan:
    if stranger := next((name for name in request.agents if name not in profiles()), None):
        raise GapscanError(f"no agent is called `{stranger}`; choose from {', '.join(profiles())}")
    planner = _Planner(folder, scanner, request)
    planner.repair_all()
    planner.close_all()
    return planner.plan
