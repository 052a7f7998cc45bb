"""SARIF 2.1.0, within what GitHub code scanning accepts."""

import hashlib
import json
import os
import re
from collections import Counter
from collections.abc import Iterator
from typing import Any
from urllib.parse import quote

from msgspec import Struct

from gapscan.model import Basis, Evidence, Finding, Report, Rule, Stakes, Verdict
from gapscan.render import priorities
from gapscan.render.phrases import counted, headline, place
from gapscan.render.safety import one_line
from gapscan.render.sources import Sources
from gapscan.version import VERSION

MOST_RESULTS = 5000  # GitHub keeps no more
_MOST_RELATED = 9
_LEVELS = ("error", "warning", "note")
_GATE_CHECKS = {
    "lost-door": "gate/lost-door",
    "not-read": "gate/not-read",
    **dict.fromkeys(("accept", "link", "require"), "gate/contract"),
}
Json = dict[str, Any]


class _Alert(Struct, frozen=True):
    check: str
    level: str
    at: Evidence
    end_line: int
    identity: str  # the same when lines move
    message: str
    related: tuple[Evidence, ...] = ()


def _rule_alert(rule: Rule) -> _Alert:
    item = priorities.rule_item(rule)
    control = rule.controls[0] if rule.controls else None
    if control and rule.verdict is Verdict.COSTUME and control.basis is Basis.TRACED:
        level = "error"
    else:
        level = "warning" if rule.stakes is Stakes.HIGH or rule.verdict is Verdict.COSTUME else "note"
    check = f"rule/{rule.verdict}"
    parts = [
        f'{priorities.about_check(check)["title"]}: "{headline(rule)}"',
        item.cause and f"Cause: {item.cause}.",
        f"Fix: {item.fix}",
    ]
    if command := priorities.fix_command(rule):
        parts.append(f"Try: {command}")
    related = control.evidence[-_MOST_RELATED:] if control else ()
    return _Alert(check, level, item.at, rule.end_line, rule.id, " ".join(filter(None, parts)), related)


def _finding_alert(finding: Finding) -> _Alert:
    item = priorities.finding_item(finding)
    is_dead = finding.family == "dead-guard" and finding.basis is Basis.TRACED
    level = "error" if is_dead else "note" if finding.family == "shortcut" else "warning"
    message = f"{finding.message} Fix: {item.fix}" if item.fix else finding.message
    return _Alert(
        finding.check, level, item.at, finding.line, finding.subject, message, finding.related[:_MOST_RELATED]
    )


def _alerts(report: Report, show_all: bool) -> Iterator[_Alert]:
    failing = {(failure.at.path, failure.at.line) for failure in report.gate.failures if failure.at}
    for rule in priorities.by_urgency(report.counted):
        if rule.accepted or rule.verdict in (Verdict.DOOR, Verdict.JUDGMENT):
            continue
        at_stake = rule.stakes is Stakes.HIGH and rule.file.standing
        if show_all or at_stake or rule.verdict is Verdict.COSTUME or (rule.path, rule.line) in failing:
            yield _rule_alert(rule)
    yield from (_finding_alert(one) for one in priorities.findings_by_urgency(report) if not one.accepted)
    for failure in report.gate.failures:
        if failure.at and (check := _GATE_CHECKS.get(failure.cause)):
            yield _Alert(check, "error", failure.at, failure.at.line, failure.key, failure.message)


def _as_text(text: str) -> str:
    """In a SARIF message, brackets make a link and braces a placeholder."""
    return re.sub(r"[\\\[\]]", r"\\\g<0>", one_line(text, 2000)).replace("{", "{{").replace("}", "}}")


def _descriptor(name: str) -> Json:
    check = priorities.about_check(name)
    title, why, fix = (" ".join(check[key].split()) for key in ("title", "why", "fix"))
    return {
        "id": name,
        "name": "".join(word.capitalize() for word in re.split(r"[/-]", name)),
        "shortDescription": {"text": title},
        "fullDescription": {"text": why[:1024]},
        "help": {"text": f"{why} {fix}", "markdown": f"{why}\n\n**Fix.** {fix}\n\nMore: `gapscan explain {name}`"},
        "properties": {"tags": ["agent-rules", name.partition("/")[0]]},
    }


class _Results:
    def __init__(self, report: Report, sources: Sources) -> None:
        self.prefix, self.sources = report.origin.prefix, sources
        self.occurrences: Counter[str] = Counter()

    def location(self, at: Evidence, end_line: int) -> Json:
        path = self.sources.repo.resolve(at.path) or at.path  # GitHub does not display a link's path
        lines = self.sources.lines(at.path)
        last = lines[end_line - 1] if 0 < end_line <= len(lines) else ""
        region = {
            "startLine": max(at.line, 1),
            "startColumn": 1,
            "endLine": max(end_line, 1),
            "endColumn": len(last) + 1,
        }
        return {"artifactLocation": {"uri": quote(os.fsencode(self.prefix + path))}, "region": region}

    def fingerprint(self, alert: _Alert) -> str:
        digest = hashlib.sha256(os.fsencode(f"{alert.check}\0{alert.at.path}\0{alert.identity!r}")).hexdigest()[:16]
        self.occurrences[digest] += 1
        return f"{digest}:{self.occurrences[digest]}"

    def result(self, alert: _Alert, rule_index: int) -> Json:
        related = [step for step in alert.related if self.sources.repo.is_file(step.path)]
        links = ", ".join(f"[{_as_text(place(step))}]({number})" for number, step in enumerate(related, 1))
        result = {
            "ruleId": alert.check,
            "ruleIndex": rule_index,
            "level": alert.level,
            "message": {"text": _as_text(alert.message) + (f" See {links}." if links else "")},
            "locations": [{"physicalLocation": self.location(alert.at, alert.end_line)}],
            "partialFingerprints": {"primaryLocationLineHash": self.fingerprint(alert)},
        }
        if related:
            result["relatedLocations"] = [
                {
                    "id": number,
                    "physicalLocation": self.location(step, step.line),
                    "message": {"text": _as_text(step.note or place(step))},
                }
                for number, step in enumerate(related, 1)
            ]
        return result


def render(report: Report, sources: Sources, *, show_all: bool = False) -> str:
    alerts = sorted(_alerts(report, show_all), key=lambda alert: _LEVELS.index(alert.level))
    notices = [f"Not read: {entry.path}: {entry.why}" for entry in report.not_read[:100]]
    if len(alerts) > MOST_RESULTS:
        cut = counted(len(alerts) - MOST_RESULTS, "result")
        notices.insert(0, f"{cut} of the lowest levels left out: GitHub keeps {MOST_RESULTS:,}.")
    if accepted := sum(bool(one.accepted) for group in (report.counted, report.findings) for one in group):
        notices.append(
            f"{counted(accepted, 'accepted gap')} left out: GitHub would open an alert for a suppressed one."
        )
    alerts = alerts[:MOST_RESULTS]
    names = sorted({alert.check for alert in alerts} | {"rule/costume"})  # GitHub wants at least one
    results = _Results(report, sources)
    run = {
        "tool": {
            "driver": {
                "name": "gapscan",
                "version": VERSION,
                "semanticVersion": VERSION,
                "rules": list(map(_descriptor, names)),
            }
        },
        "columnKind": "unicodeCodePoints",
        "invocations": [
            {
                "executionSuccessful": True,
                "toolExecutionNotifications": [
                    {"level": "warning", "message": {"text": _as_text(text)}} for text in notices
                ],
            }
        ],
        "results": [results.result(alert, names.index(alert.check)) for alert in alerts],
    }
    schema = "https://docs.oasis-open.org/sarif/sarif/v2.1.0/errata01/os/schemas/sarif-schema-2.1.0.json"
    return json.dumps({"$schema": schema, "version": "2.1.0", "runs": [run]}, indent=1) + "\n"
