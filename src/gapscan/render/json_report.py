"""The report as JSON, which is also the snapshot that `gapscan report` reads. docs/report.schema.json describes it."""

import json
from typing import Any

from msgspec import Struct
from msgspec.structs import asdict

from gapscan.audit.scoreboard import scoreboard
from gapscan.model import Answer, Control, Evidence, Finding, Gap, Gate, Guard, InstructionFile, Report, Rule
from gapscan.render.safety import safe
from gapscan.version import VERSION

SCHEMA_VERSION = 1
Json = dict[str, Any]


def _present(**fields: Any) -> Json:
    return {key: value for key, value in fields.items() if value}


def _place(place: Evidence) -> Json:
    return {"path": place.path, "line": place.line, "note": safe(place.note)}


def _answer(answer: Answer) -> Json:
    return {"answer": answer.answer, "why": safe(answer.why)} | _present(at=answer.at and _place(answer.at))


def _control(control: Control) -> Json:
    return {
        "kind": control.kind,
        "stage": control.stage,
        "verdict": control.verdict,
        "basis": control.basis,
        "evidence": list(map(_place, control.evidence)),
        "questions": {name: _answer(answer) for name, answer in control.questions.items()},
        "properties": {name: _answer(answer) for name, answer in control.properties.items()},
    } | _present(
        agents=control.agents,
        stopped=list(map(safe, control.stopped)),
        passed=list(map(safe, control.passed)),
        fix=safe(control.fix),
    )


def _rule(rule: Rule) -> Json:
    return {
        "id": rule.id,
        "path": rule.path,
        "line": rule.line,
        "end_line": rule.end_line,
        "text": safe(rule.text),
        **_present(clause=safe(rule.clause), same_as=rule.same_as),
        "verdict": rule.verdict,
        "stakes": rule.stakes,
        "standing": rule.file.standing,
        "agents": rule.file.agents,
        "scope": {"folder": rule.file.scope.folder, "globs": rule.file.scope.globs},
        **_present(
            topics=list(dict.fromkeys(violation.topic for violation in rule.violations if violation.topic)),
            witnesses=[safe(str(violation.plainest)) for violation in rule.violations],
            fix=safe(rule.fix),
            accepted=safe(rule.accepted),
        ),
        "controls": list(map(_control, rule.controls)),
    }


def _file(file: InstructionFile) -> Json:
    required = {"path": file.path, "agents": file.agents, "standing": file.standing, "loaded": file.loaded}
    return required | _present(reached_from=file.reached_from, copies=file.copies)


def _finding(finding: Finding) -> Json:
    return {
        "check": finding.check,
        "path": finding.path,
        "line": finding.line,
        "subject": safe(finding.subject),
        "message": safe(finding.message),
        "basis": finding.basis,
    } | _present(fix=safe(finding.fix), related=list(map(_place, finding.related)), accepted=safe(finding.accepted))


def _guard(guard: Guard) -> Json:
    required = {"kind": guard.kind, "stage": guard.stage, "name": safe(guard.name), "path": guard.path}
    return required | {"line": guard.line} | _present(control=guard.control and _control(guard.control))


def gap_data(gap: Gap) -> Json:
    least, most = (None if percent is None else round(percent, 1) for percent in (gap.least, gap.most))
    return {"least": least, "most": most, "checkable": gap.checkable, "door": gap.door, **asdict(gap)}


def _gate(gate: Gate) -> Json:
    def cleaned(value: Any) -> Any:
        if isinstance(value, Struct):
            return {key: cleaned(part) for key, part in asdict(value).items() if key != "key"}
        if isinstance(value, tuple):
            return list(map(cleaned, value))
        return safe(value) if isinstance(value, str) else value

    return {"passed": gate.passed, **cleaned(gate)}


def as_data(report: Report) -> Json:
    return {
        "schema": SCHEMA_VERSION,
        "gapscan": VERSION,
        "repo": asdict(report.origin),
        "owners": report.owners,
        "gap": {
            "standing": gap_data(report.gap),
            "high_stakes": gap_data(report.high_stakes_gap),
            "one_off": gap_data(report.one_off_gap),
        },
        "gate": _gate(report.gate),
        "scoreboard": scoreboard(report),
        "files": list(map(_file, report.files)),
        "rules": list(map(_rule, report.rules)),
        "findings": list(map(_finding, report.findings)),
        "guards": list(map(_guard, report.guards)),
        "shortcuts": [
            {"id": one.id, "verdict": one.verdict, "controls": list(map(_control, one.controls))}
            | _present(fix=one.fix)
            for one in report.shortcuts
        ],
        "not_read": [{"path": entry.path, "why": safe(entry.why), "vital": entry.vital} for entry in report.not_read],
    }


def render(report: Report) -> str:
    """One line for each rule or finding: diffs stay readable, and it is several times faster than indenting."""

    def lines(value: Any) -> str:
        if isinstance(value, list) and value:
            return "[\n  " + ",\n  ".join(map(json.dumps, value)) + "\n ]"
        return json.dumps(value)

    return "{\n" + ",\n".join(f' "{key}": {lines(value)}' for key, value in as_data(report).items()) + "\n}\n"
