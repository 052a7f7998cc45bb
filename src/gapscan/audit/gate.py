"""What fails the gate."""

from collections.abc import Iterator

from msgspec.structs import replace

from gapscan.audit.contract import Contract
from gapscan.model import Basis, Evidence, FailOn, Failure, Report, Rule, Verdict

_FAILS_FROM = {
    Verdict.COSTUME: FailOn.COSTUME,
    Verdict.WARNING: FailOn.WARNING,
    Verdict.SIGN: FailOn.SIGN,
    Verdict.UNKNOWN: FailOn.SIGN,
}


def _fails(rule: Rule, level: FailOn) -> bool:
    threshold = _FAILS_FROM.get(rule.verdict)
    if threshold is None or rule.accepted or level.strictness < threshold.strictness:
        return False
    if rule.verdict is Verdict.COSTUME:  # one false red build gets a tool removed
        return level is not FailOn.COSTUME or rule.controls[0].basis is Basis.TRACED
    return rule.file.standing


def _failures(report: Report, contract: Contract) -> Iterator[Failure]:
    for rule in report.counted:
        if _fails(rule, contract.fail_on):
            message = (
                f'The rule "{rule.words}" is {"unknown" if rule.verdict is Verdict.UNKNOWN else f"a {rule.verdict}"}.'
            )
            yield Failure(rule.verdict, " ".join(rule.words.split()), message, Evidence(rule.path, rule.line))
    if contract.fail_on is not FailOn.NEVER:
        for finding in report.findings:
            if finding.family == "dead-guard" and finding.basis is Basis.TRACED and not finding.accepted:
                key = f"{finding.check} {finding.path} {finding.subject}"
                yield Failure("dead-guard", key, finding.message, Evidence(finding.path, finding.line))
    if contract.fail_on is not FailOn.NEVER or contract.max_gap is not None:
        for entry in report.not_read:
            if entry.vital:
                yield Failure("not-read", entry.path, f"Could not be read: {entry.why}.", Evidence(entry.path, 1))
    gap = report.gap
    if contract.max_gap is not None and gap.most is not None and gap.most > contract.max_gap:
        yield Failure("max-gap", "", f"The gap is {gap.most:.1f}%, over the limit of {contract.max_gap:g}%.")


def gated(report: Report, contract: Contract) -> Report:
    failures = (*_failures(report, contract), *report.gate.failures)
    return replace(report, gate=replace(report.gate, failures=failures))
