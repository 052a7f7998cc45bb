import pytest

from gapscan.model import Verdict


@pytest.fixture
def judge(scan):
    """The strongest control of a repo's one rule, or None. `ci` is what a pull request runs."""

    def strongest(rule, files, ci=None):
        files = {"AGENTS.md": f"- {rule}\n", **files}
        if ci:
            steps = "".join(f"          {line}\n" for line in ci.split("\n"))
            files[".github/workflows/ci.yml"] = (
                f"on: pull_request\njobs:\n  check:\n    runs-on: ubuntu-latest\n    steps:\n      - run: |\n{steps}"
            )
        report = scan(files)
        assert not report.not_read
        assert report.rules
        controls = [control for one in report.rules for control in one.controls]
        return min(controls, key=lambda control: control.verdict.weakness, default=None)

    return strongest


@pytest.fixture
def verdict(judge):
    def verdict_of(rule, files, ci=None):
        control = judge(rule, files, ci)
        return control.verdict if control else Verdict.SIGN

    return verdict_of
