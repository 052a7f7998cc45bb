from agent_repos import NO_CLEAN, claude_repo

from gapscan.mechanisms.agents import effort
from gapscan.mechanisms.agents.evaluations import Evaluations

UNRELATED = "".join(f"- Never run `helm step{number}`.\n" for number in range(30))


def test_a_costly_scan_asks_a_hook_only_what_its_words_allow_and_keeps_its_doors(scan, monkeypatch):
    asked = []
    evaluate = Evaluations._evaluate
    monkeypatch.setattr(Evaluations, "_evaluate", lambda self, given: asked.append(given) or evaluate(self, given))
    monkeypatch.setattr(effort, "FOR_EVERY_QUESTION", -1)
    report = scan(claude_repo(rule=UNRELATED + NO_CLEAN))
    assert [rule.verdict for rule in report.rules] == ["sign"] * 30 + ["door"]
    assert sum("helm" in given.stdin for given in asked) == 1


def test_one_off_rules_run_out_of_budget_first_and_the_scan_says_so(scan, monkeypatch):
    monkeypatch.setattr(effort, "FOR_ONE_OFF_RULES", 0)
    report = scan(claude_repo() | {".claude/skills/tidy/SKILL.md": "- Do not run `git clean -x` while tidying.\n"})
    assert {rule.file.standing: rule.verdict for rule in report.rules} == {True: "door", False: "unknown"}
    assert [one.path for one in report.not_read] == [".claude/settings.json"]
