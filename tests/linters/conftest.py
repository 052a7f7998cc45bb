import pytest

WORKFLOW = """
on: pull_request
jobs:
  check:
    runs-on: ubuntu-latest
    steps:
      - uses: actions/checkout@v4
      - run: |
          {command}
"""


@pytest.fixture
def judge(scan):
    """The one rule of a repo whose CI runs `command` on pull requests; with no command, it has no CI."""

    def judged(rule, command, files):
        workflow = {".github/workflows/ci.yml": WORKFLOW.format(command=command)} if command else {}
        report = scan({"AGENTS.md": f"# Rules\n\n- {rule}\n", **workflow, **files})
        assert not report.not_read
        return report.rules[0]

    return judged
