import json
import subprocess
import sys

import pytest

import gapscan
from gapscan.mechanisms.agents.actions import Act, Action
from gapscan.mechanisms.agents.trying import try_actions
from gapscan.mechanisms.base import Survey
from gapscan.repo import Folder, Repo


class Fixed:
    """A repo after `gapscan fix --write`."""

    def __init__(self, root, said):
        self.root, self.said = root, said

    def text(self, path):
        return (self.root / path).read_bytes().decode()

    @property
    def has_guard(self):
        return (self.root / ".agents/hooks/rule_guard.py").exists()

    @property
    def verdicts(self):
        return [rule.verdict for rule in gapscan.scan(self.root).rules]

    def would(self, act, subject, agent="claude"):
        """What gapscan's evaluator says."""
        [trial] = try_actions(Survey(Repo(Folder(self.root))), [Action(Act(act), subject)], agent)
        return trial.outcome_for(trial.agents[0])

    def run_guard(self, event, agent="claude"):
        guard = [sys.executable, "-S", self.root / ".agents/hooks/rule_guard.py", agent]
        text = event if isinstance(event, str) else json.dumps(event)
        return subprocess.run(guard, input=text, capture_output=True, text=True, check=False)


@pytest.fixture
def fixed(write, cli):
    def fix(files, *arguments):
        root = write(files)
        status, out, err = cli("fix", root, "--write", *arguments)
        assert (status, out) == (0, ""), err
        return Fixed(root, err)

    return fix
