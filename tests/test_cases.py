"""Small repos with exact answers, from tests/cases/*.txt.

`=== name` opens a case and `--- path` a file (`+x` makes it executable). Lines that start with `?` are expectations:
`rule TEXT VERDICT [key=value]...`, `norule TEXT`, `finding CHECK PATH [SUBJECT]`, `nofinding CHECK [SUBJECT]` and
`shortcut ID VERDICT`. `a|b` accepts either.
"""

import re
import shlex
from pathlib import Path

import pytest

from gapscan.audit.selection import rules_named


def read_cases():
    for file in sorted((Path(__file__).parent / "cases").glob("*.txt")):
        for case in re.split(r"^=== ", file.read_text(encoding="utf-8"), flags=re.MULTILINE)[1:]:
            head, *files = re.split(r"^--- ", case, flags=re.MULTILINE)
            expectations = [shlex.split(line[2:]) for line in head.splitlines() if line.startswith("? ")]
            contents = {name: text.rstrip("\n") + "\n" for name, _, text in (one.partition("\n") for one in files)}
            yield pytest.param(contents, expectations, id=f"{file.stem}/{head.splitlines()[0]}")


def facts_of(rule):
    facts = {rule.verdict.value}
    for control in rule.controls[:1]:
        answers = (*control.questions.items(), *control.properties.items())
        facts |= {f"stage={control.stage}", *(f"{name}={answer.answer}" for name, answer in answers)}
    return facts | {f"by={step.path}" for control in rule.controls for step in control.evidence}


def check(report, kind, subject, *rest):
    rules = rules_named(report.rules, subject)
    findings = [finding for finding in report.findings if finding.check.startswith(subject)]
    match kind:
        case "rule":
            found = list(map(facts_of, rules))
            assert any(facts & set(rest[0].split("|")) and facts >= set(rest[1:]) for facts in found), (
                subject,
                rest,
                found,
            )
        case "norule":
            assert rules == []
        case "finding":
            assert any(one.path in rest[0].split("|") and "".join(rest[1:]) in one.subject for one in findings), (
                subject,
                rest,
            )
        case "nofinding":
            assert [one for one in findings if "".join(rest) in one.subject] == []
        case "shortcut":
            assert {one.id: one.verdict for one in report.shortcuts}[subject] == rest[0]
        case _:
            pytest.fail(f"unknown expectation {kind}")


def as_saved_on_windows(name, text):
    if name.endswith((".md", ".mdc")):
        return text.replace("\n- ", "\n* ").replace("n't", "n’t").replace("\n", "\r\n").encode("utf-16")
    return text.replace("\n", "\r\n").encode() if name.endswith((".yml", ".yaml", ".toml", ".json")) else text.encode()


@pytest.mark.parametrize("save", [lambda _, text: text.encode(), as_saved_on_windows], ids=["clean", "windows"])
@pytest.mark.parametrize(("files", "expectations"), list(read_cases()))
def test_case(scan, files, expectations, save):
    report = scan({name: save(name, text) for name, text in files.items()})
    for expectation in expectations:
        check(report, *expectation)
