import os
import subprocess
import sys
from pathlib import Path

import pytest
import yaml
from samples import COSTUME, PROJECT, SIGN

STEPS = {
    step["id"]: step for step in yaml.safe_load((PROJECT / "action.yml").read_text())["runs"]["steps"] if "id" in step
}


@pytest.fixture
def run_step(tmp_path_factory):
    runner = tmp_path_factory.mktemp("runner")

    def run(name, **given):
        environment = dict.fromkeys(STEPS[name]["env"], "") | {
            "PATH": os.environ["PATH"],
            "GAPSCAN": Path(sys.executable).parent / "gapscan",
            "RUNNER_TEMP": runner,
            "GITHUB_OUTPUT": runner / "output",
            "GITHUB_STEP_SUMMARY": runner / "summary",
        }
        (runner / "output").write_text("")
        command = ["bash", "-eo", "pipefail", "-c", STEPS[name]["run"]]
        done = subprocess.run(command, env=environment | given, cwd=runner, capture_output=True, check=False)
        return (
            done.returncode,
            dict(line.split("=", 1) for line in (runner / "output").read_text().splitlines()),
            runner,
        )

    return run


def test_a_failed_gate_still_leaves_every_report_and_then_fails(run_step, write):
    status, outputs, runner = run_step("scan", FOLDER=write(COSTUME))
    assert (status, outputs["passed"]) == (0, "false")
    assert sorted(path.suffix for path in Path(outputs["reports"]).iterdir()) == [".html", ".json", ".md", ".sarif"]
    assert "Enforcement gap" in (runner / "summary").read_text()
    assert [run_step("gate", PASSED=passed)[0] for passed in ("false", "", "true")] == [1, 1, 0]


def test_inputs_are_data(run_step, write):
    assert not any("${{" in step.get("run", "") for step in STEPS.values())
    status, _, runner = run_step("scan", FOLDER=write(SIGN), BASE="x --fail-on=never $(touch ran)")
    assert (status, (runner / "ran").exists()) == (2, False)
