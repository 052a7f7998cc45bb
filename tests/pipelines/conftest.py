import json
import textwrap

import pytest

from gapscan.mechanisms import pipelines
from gapscan.mechanisms.base import Survey
from gapscan.model import InstructionFile, Rule, Verdict, Violation, Witness, WitnessKind
from gapscan.repo.json_lines import parse_json


class Project:
    """A repo as this mechanism alone sees it, so that a test states its witness itself."""

    def __init__(self, repo, server):
        self.survey = Survey(repo, server_rules=parse_json(json.dumps(server), "rules.json") if server else None)
        self.mechanism = pipelines.Pipelines(self.survey)
        self.survey.mechanisms.append(self.mechanism)

    def runs(self, start=""):
        return [run for run in pipelines.runs(self.survey) if " ".join(run.argv).startswith(start)]

    def rule(self, text="", *violations):
        return Rule("id", InstructionFile("AGENTS.md", ("codex",)), 1, 1, text, violations=violations)

    def control(self, kind=None, subject="", *, text="", twin=None, topic="", **details):
        innocent = (Witness(WitnessKind(kind), twin),) if twin else ()
        violations = [Violation(Witness(WitnessKind(kind), subject, **details), (), innocent, topic)] if kind else []
        controls = self.mechanism.controls(self.rule(text, *violations))
        return min(controls, key=lambda control: control.verdict.weakness, default=None)

    def verdict(self, *arguments, **details):
        control = self.control(*arguments, **details)
        return control.verdict if control else Verdict.SIGN

    def findings(self, text=""):
        return [finding.check for finding in self.mechanism.findings([self.rule(text)])]


@pytest.fixture
def project(repo_of):
    """`ci` is the steps of a job on pull requests: a command, or a step's keys. A dict as a file is written as JSON."""

    def build(files=None, *, ci=(), on="pull_request", job=None, server=None):
        files = {
            name: json.dumps(text, indent=1) if isinstance(text, dict) else text for name, text in (files or {}).items()
        }
        if ci:
            steps = [{"run": textwrap.dedent(step)} if isinstance(step, str) else step for step in ci]
            workflow = {"on": on, "jobs": {"check": {"steps": steps, **(job or {})}}}
            files[".github/workflows/ci.yml"] = json.dumps(workflow, indent=1)
        return Project(repo_of(files), server)

    return build
