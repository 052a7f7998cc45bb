"""Applying what a team has decided in its contract: what is excluded, linked, accepted and required."""

from collections.abc import Iterator
from datetime import date

from msgspec.structs import replace

from gapscan.audit.contract import Accept, Contract, Link, Require
from gapscan.audit.inspection import Inspection, strongest_first
from gapscan.model import Acceptance, Control, Failure, Gate, Report, Requirement, Rule, Verdict
from gapscan.repo import globs
lazy from gapscan.audit.declared import BrokenLinkError, declared_controls
lazy from gapscan.audit.selection import findings_named, rules_named


class _NoMatchError(Exception):
    """The message says why an entry does not name one rule."""


def _one_rule(report: Report, name: str, path: str) -> set[str]:
    """The ids of a rule and its repeats. Words that fit several rules would excuse ones that nobody has looked at."""
    counted = {rule.same_as or rule.id for rule in rules_named(report.rules, name, path)}
    named = [rule for rule in report.rules if (rule.same_as or rule.id) in counted]
    if len(counted) > 1 and len({rule.words for rule in named if not rule.same_as}) > 1:
        raise _NoMatchError(f"matches {len(counted)} rules; give more of its words, its `path`, or its id")
    if not named:
        raise _NoMatchError("matches no rule")
    return {rule.id for rule in named}


def _without(report: Report, patterns: tuple[str, ...]) -> Report:
    def stays(path: str) -> bool:
        return globs.last_match(patterns, path) is None

    gone = {file.path for file in report.files if not stays(file.path)}
    successors: dict[str, str] = {rule.id: rule.id for rule in report.counted if rule.path not in gone}
    rules = []
    for rule in report.rules:
        if rule.path not in gone:  # where the rule that counted is excluded, its first repeat takes over
            counts = successors.setdefault(rule.same_as or rule.id, rule.id)
            rules.append(replace(rule, same_as="" if counts == rule.id else counts))
    return replace(
        report,
        files=tuple(file for file in report.files if file.path not in gone),
        rules=tuple(rules),
        findings=tuple(finding for finding in report.findings if stays(finding.path)),
        not_read=tuple(entry for entry in report.not_read if stays(entry.path)),
    )


def _linked(report: Report, link: Link, inspection: Inspection) -> Report:
    ids = _one_rule(report, link.rule, link.path)

    def relinked(rule: Rule) -> Rule:
        if link.mark == "judgment":
            return replace(rule, controls=(), checkable=False, fix="")
        controls = strongest_first([*rule.controls, *declared_controls(link, rule, inspection.survey)])
        return replace(rule, controls=controls, fix=controls[0].fix)

    rules = [rule for rule in report.rules if rule.id not in ids or link.mark != "no-rule"]
    return replace(report, rules=tuple(relinked(rule) if rule.id in ids else rule for rule in rules))


def _accepted(report: Report, accept: Accept) -> Report:
    if accept.rule:
        ids = _one_rule(report, accept.rule, accept.path)
        rules = (replace(rule, accepted=accept.reason) if rule.id in ids else rule for rule in report.rules)
        return replace(report, rules=tuple(rules))
    named = set(findings_named(report.findings, accept.finding, accept.path, accept.subject))
    if not named:
        raise _NoMatchError("matches no finding")
    findings = (replace(one, accepted=accept.reason) if one in named else one for one in report.findings)
    return replace(report, findings=tuple(findings))


def _acceptance(accept: Accept, status: str) -> Acceptance:
    return Acceptance(accept.target, accept.reason, str(accept.expires or ""), status, accept.at)


def _lacks(rule: Rule, proofs: tuple[str, ...]) -> str:
    """Why no control of this rule has all of the proofs; empty if one has."""

    def shortfall(control: Control) -> list[str]:
        answers = dict([*control.questions.items(), *control.properties.items()])
        return [
            f"{proof} is {answers[proof].answer}: {answers[proof].why}"
            for proof in proofs
            if proof != "door" and not answers[proof].is_yes
        ]

    doors = [control for control in rule.controls if control.verdict is Verdict.DOOR]
    if not doors:
        return rule.controls[0].cause.why if rule.controls else "nothing would stop a violation"
    closest = min(map(shortfall, doors), key=len)
    return "; ".join(closest)


def _requirement(require: Require, report: Report, inspection: Inspection) -> Requirement:
    if require.topic:
        rules = [inspection.about_topic(require.topic)]
    else:  # an organisation's requirement is not met by what a repo declares or hides
        rules = rules_named((inspection.report if require.from_policy else report).rules, require.rule, require.path)
    lack = next(filter(None, (_lacks(rule, require.proofs) for rule in rules)), "") if rules else "no such rule"
    decider = None if lack else rules[0].controls[0].evidence[-1]
    why = f"refused at {decider.path}:{decider.line}" if decider else lack
    return Requirement(str(require), not lack, why, require.at, require.from_policy)


def _unmet(requirements: list[Requirement]) -> Iterator[Failure]:
    for one in requirements:
        if not one.present:
            yield Failure("require", one.what, f"Required and missing: {one.what} ({one.why}).", one.at)


def decided(inspection: Inspection, contract: Contract, today: date) -> Report:
    """The report as the contract has it. Its gate holds only the contract's own failures so far."""
    report = _without(inspection.report, contract.exclude) if contract.exclude else inspection.report
    failures: list[Failure] = []
    for link in contract.link:
        try:
            report = _linked(report, link, inspection)
        except (_NoMatchError, BrokenLinkError) as error:
            if not link.from_policy:
                failures.append(Failure("link", link.rule, f'[[link]] "{link.rule}": {error}.', link.at))
    acceptances = [_acceptance(accept, "not-applied") for accept in contract.overruled]
    for accept in contract.accept:
        status, problem = "active", ""
        try:
            with_it = _accepted(report, accept)
        except _NoMatchError as error:
            if accept.from_policy:  # it may be meant for the organisation's other repos
                continue
            status, problem = "unmatched", str(error)
        else:
            if accept.expires and accept.expires < today:
                status, problem = "expired", f"expired on {accept.expires}"
            else:
                report = with_it
        acceptances.append(_acceptance(accept, status))
        if problem:
            failures.append(Failure("accept", accept.target, f'[[accept]] "{accept.target}" {problem}.', accept.at))
    requirements = [_requirement(require, report, inspection) for require in contract.require]
    gate = Gate(
        fail_on=contract.fail_on,
        failures=(*failures, *_unmet(requirements)),
        acceptances=tuple(acceptances),
        requirements=tuple(requirements),
        notes=contract.notes,
    )
    return replace(report, gate=gate)
