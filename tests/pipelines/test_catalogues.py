import pytest

from gapscan import knowledge
from gapscan.mechanisms.base import Survey
from gapscan.mechanisms.pipelines import catalogue, hops
from gapscan.mechanisms.pipelines.arguments import words_of
from gapscan.mechanisms.pipelines.launchers import unwrapped
from gapscan.mechanisms.pipelines.steps import Command
from gapscan.model import Evidence

CHECKS = knowledge.load("pipelines/checks")
FLAG_GROUPS = {f"{verb}_with" for verb in ("checks", "rewrites", "prints", "fails", "passes", "strict", "idle")}


def command(line):
    return Command(words_of(line), "", Evidence("ci.yml", 1))


@pytest.mark.parametrize(("line", "kind", "manner"), CHECKS["examples"])
def test_a_command_is_the_check_that_its_example_says(line, kind, manner):
    check = catalogue.check_of(words_of(line))
    assert ((check.kinds[0], check.manner()) if check else ("", "")) == (kind, manner)


def test_every_check_uses_known_keys_kinds_and_languages():
    for key, facts in CHECKS["checks"].items():
        assert set(facts) <= {
            "is",
            "also",
            "for",
            "tool",
            "selects",
            "narrows",
            "status",
            "hosts",
            "warns",
            *FLAG_GROUPS,
        }, key
        assert {*facts.get("is", ()), *facts.get("also", ())} <= {
            *knowledge.load("pipelines/tasks")["kinds"],
            "other",
        }, key
        assert facts.get("for", "other") in CHECKS["languages"], key


def test_each_life_cycle_leads_to_a_known_check():
    table = knowledge.load("pipelines/jvm")
    assert all(catalogue.check_of(words_of(entry["run"])) for entry in table["gradle"] + table["maven"])


@pytest.mark.parametrize(("line", "bare"), knowledge.load("pipelines/launchers")["examples"])
def test_launchers_are_taken_off(repo_of, line, bare):
    assert " ".join(unwrapped(repo_of({"README.md": ""}), command(line)).argv) == bare


@pytest.mark.parametrize("program", hops.runners())
def test_a_runner_with_no_file_to_read_starts_no_named_task(repo_of, program):
    survey = Survey(repo_of({"README.md": ""}))
    for words in ("", "run", "run lint", "lint -- x", "-C", "''"):
        assert not any(task.name for task in hops.tasks_of(survey, command(f"{program} {words}")))
