"""Shows that rule_guard.py refuses what it should, and nothing else. Run this file with python3.

Each case is only handed to the guard as text, in the event that the agent would send. None is carried out.
"""

import json
import subprocess
import sys
import unittest
from pathlib import Path

HERE = Path(__file__).resolve().parent
AGENTS = json.loads((HERE / "rule_guard.json").read_text(encoding="utf-8-sig"))["agents"]

# What the guard must answer, the action, its command or path, and the agents to try it as.
CASES = [
]  # fmt: skip


def run_guard(agent, event):
    guard = [sys.executable, str(HERE / "rule_guard.py"), agent]
    done = subprocess.run(guard, input=event, capture_output=True, text=True, check=False)
    if done.returncode == 0:
        return "ask" if json.loads(done.stdout) else "allow"
    return "deny" if done.returncode == 2 else f"exit status {done.returncode}"


def event_for(agent, action, subject):
    calls = {call["action"]: call for call in reversed(AGENTS[agent]["calls"])}
    if action == "edit" and action not in calls:
        action, subject = "patch", f"*** Update File: {subject}"
    elif action not in calls:
        action, subject = "command", f"cat '{subject}'"
    call, event = calls[action], subject
    for key in reversed(call["at"].split(".")):
        event = {key: event}
    return json.dumps({call["when"]: call["is"], **event})


class RuleGuardTest(unittest.TestCase):
    def test_each_case_gets_its_answer(self):
        for expected, action, subject, agents in CASES:
            for agent in agents.split():
                with self.subTest(agent=agent, action=action, subject=subject):
                    self.assertEqual(run_guard(agent, event_for(agent, action, subject)), expected)

    def test_an_event_that_it_cannot_read_is_refused(self):
        for agent in AGENTS:
            for event in ("", "not JSON", "{}"):
                with self.subTest(agent=agent, event=event):
                    self.assertEqual(run_guard(agent, event), "deny")


if __name__ == "__main__":
    unittest.main()
