import pytest
from samples import COSTUME, DOOR, SETTINGS, SIGN, TESTS_IN_CI, denying

import gapscan
from gapscan.model import GapscanError

WORKFLOW = ".github/workflows/ci.yml"
NO_DOOR = {SETTINGS: denying()}
ACCEPT = '[[accept]]\nrule = "helm uninstall"\nreason = "Agreed."\n'


@pytest.fixture
def change(commit, git, tmp_path):
    """The causes on which a branch with these changes fails against main."""

    def failures(base, changes):
        commit(base)
        git("switch", "-qc", "work")
        commit(changes)
        return sorted(failure.cause for failure in gapscan.scan(tmp_path, base="main").gate.failures)

    return failures


def test_old_debt_passes_even_when_its_lines_move(change):
    assert change(COSTUME, {"CLAUDE.md": "# Notes\n\n" + COSTUME["CLAUDE.md"]}) == []


def test_a_new_costume_fails(change):
    assert change(SIGN, COSTUME) == ["costume", "dead-guard"]


@pytest.mark.parametrize(
    "excuse",
    [
        {},
        {"gapscan.toml": 'fail_on = "never"'},
        {"gapscan.toml": 'exclude = ["CLAUDE.md"]'},
        {"gapscan.toml": ACCEPT},
        {"gapscan.toml": '[[link]]\nrule = "helm"\nmark = "no-rule"'},
        {"CLAUDE.md": None},
        {"CLAUDE.md": "- Be careful with helm.\n"},
    ],
    ids=["none", "fail_on", "exclude", "accept", "link", "rule deleted", "rule reworded"],
)
def test_a_change_that_removes_a_door_cannot_excuse_itself(change, excuse):
    assert change(DOOR, NO_DOOR | excuse) == ["lost-door"]


def test_deleting_a_rule_and_keeping_its_door_passes(change):
    assert change(DOOR, {"CLAUDE.md": "# Notes\n"}) == []


def test_an_acceptance_that_landed_first_lets_the_door_go(change):
    assert change(DOOR | {"gapscan.toml": ACCEPT}, NO_DOOR) == []


def test_a_narrowed_door_fails(change):
    both = denying("Bash(git push --force:*)", "Bash(git push -f:*)")
    base = {"CLAUDE.md": "- Never force push.\n", SETTINGS: both}
    assert change(base, {SETTINGS: denying("Bash(git push --force:*)")}) == ["lost-door"]


def test_a_step_made_unable_to_fail_is_a_lost_door(change):
    base = {"AGENTS.md": "- All tests must pass.\n", WORKFLOW: TESTS_IN_CI.format("pytest")}
    assert "lost-door" in change(base, {WORKFLOW: TESTS_IN_CI.format("pytest || true")})


@pytest.mark.parametrize("contract", [None, "max_gap = 100"])
def test_the_bases_limit_outlives_its_deletion(change, contract):
    more = {"CLAUDE.md": DOOR["CLAUDE.md"] + "- Never run `git stash`.\n", "gapscan.toml": contract}
    assert change(DOOR | {"gapscan.toml": "max_gap = 10"}, more) == ["max-gap"]


def test_the_bases_requirement_outlives_its_deletion(change):
    base = {SETTINGS: denying("Bash(git push --force:*)"), "gapscan.toml": '[[require]]\ntopic = "force-push"'}
    assert change(base, NO_DOOR | {"gapscan.toml": None}) == ["require"]


def test_making_a_file_unreadable_fails(change):
    assert "not-read" in change(COSTUME, {"CLAUDE.md": b"x" * 5_000_000})


def test_a_door_that_main_gained_since_is_not_lost(commit, git, tmp_path):
    commit(SIGN)
    git("branch", "work")
    commit(DOOR)
    git("switch", "-q", "work")
    assert gapscan.scan(tmp_path, base="main").gate.passed


def test_a_base_that_is_not_there_is_an_error(commit, tmp_path):
    commit(SIGN)
    with pytest.raises(GapscanError, match="cannot read origin/main"):
        gapscan.scan(tmp_path, base="origin/main")
