import pytest
from samples import SIGN, TESTS_IN_CI

WORKFLOW = ".github/workflows/ci.yml"


@pytest.mark.parametrize("limit", ["walk.MOST_RUNS", "triggers.github._MOST_STEPS"])
def test_a_workflow_that_is_cut_short_fails_the_gate(scan, monkeypatch, limit):
    files = SIGN | {WORKFLOW: TESTS_IN_CI.format("pytest")}
    assert scan(files).gate.passed
    monkeypatch.setattr(f"gapscan.mechanisms.pipelines.{limit}", -1)
    report = scan(files)
    assert ([one.path for one in report.not_read], report.gate.passed) == ([WORKFLOW], False)
