import json
import os
import signal
import time
from datetime import date

import pytest
from samples import COSTUME, DOOR, SETTINGS, SIGN, denying

from gapscan.governance.periods import past_days, start_of
from gapscan.governance.pool import Lost, in_pool

PERIOD = ("--since", "2026-02-01", "--until", "2026-05-01")


@pytest.fixture
def report(cli):
    def as_json(*arguments):
        status, text, error = cli("report", *arguments, "--format", "json")
        assert status == 0, error
        return json.loads(text)

    return as_json


def test_a_past_point_equals_a_scan_of_that_commit_checked_out(cli, commit, git, report, tmp_path):
    repo = tmp_path / "app"
    commit(SIGN, repo="app")
    past = commit({**COSTUME, "hook.sh +x": "exit 0"}, "2026-02-20", repo="app")
    commit(DOOR, "2026-04-10", repo="app")
    report(repo, *PERIOD, "--save", tmp_path / "saved")
    assert git("status", "--porcelain", folder=repo) == ""
    git("checkout", "-q", past, folder=repo)
    assert (tmp_path / "saved" / f"app.{past[:12]}.json").read_text() == cli(repo, "--format", "json")[1]


def test_the_trend_and_the_commit_that_gained_or_lost_a_door(commit, report, tmp_path):
    commit(SIGN)
    commit({SETTINGS: denying("Bash(ls:*)")}, "2026-02-05")
    gained = commit(DOOR, "2026-02-10")
    commit({"CLAUDE.md": "# Rules\n\n" + DOOR["CLAUDE.md"]}, "2026-02-15")
    lost = commit({SETTINGS: None}, "2026-04-05")
    commit({"CLAUDE.md": DOOR["CLAUDE.md"] + "- Never run `git stash`.\n"}, "2026-04-20")
    result = report(tmp_path, *PERIOD)
    assert [point["gap"]["most"] for point in result["trend"]] == [100, 0, 0, 100]
    changes = {change["kind"]: change for change in result["changes"]}
    assert (changes["gained"]["commit"], changes["lost"]["commit"]) == (gained, lost)
    assert "git stash" in changes["unbacked"]["rule"]


def test_checkouts_bare_clones_and_snapshots_merge(cli, commit, git, report, tmp_path):
    commit(DOOR, repo="org/api")
    commit(SIGN, repo="web")
    commit(SIGN, repo="docs")
    git("clone", "-q", "--bare", "web", "org/web.git")
    cli(tmp_path / "docs", "-o", tmp_path / "org/docs.json")
    result = report(tmp_path / "org")
    assert [repo["name"] for repo in result["repos"]] == ["api", "docs", "web"]
    assert (result["total"]["gap"]["door"], result["total"]["gap"]["sign"]) == (1, 2)
    shared = result["shared_rules"][0]
    assert (shared["model"]["repo"], shared["open_in"]) == ("api", ["docs", "web"])


def test_saved_snapshots_give_the_same_trend(commit, report, tmp_path):
    commit(SIGN, repo="app")
    commit(DOOR, "2026-03-10", repo="app")
    direct = report(tmp_path / "app", *PERIOD, "--save", tmp_path / "saved")
    merged = report(tmp_path / "saved", *PERIOD)
    assert (merged["trend"], merged["changes"][0]["kind"]) == (direct["trend"], "gained")


def test_what_cannot_be_read_is_listed_and_left_out(commit, git, report, write, tmp_path):
    commit(DOOR, repo="org/good")
    commit({**SIGN, "gapscan.toml": "nope = 1"}, repo="org/bad-contract")
    commit(SIGN, repo="deep")
    commit({}, "2026-04-10", repo="deep")
    git("clone", "-q", "--depth=1", (tmp_path / "deep").as_uri(), "org/shallow")
    write(
        {
            "org/broken/.git/HEAD": "junk",
            "org/cut.json": '{"schema": 1, "rul',
            "org/new.json": '{"schema": 9, "rules": []}',
        }
    )
    result = report(tmp_path / "org", *PERIOD)
    why = {entry["repo"]: entry["why"] for entry in result["left_out"]}
    expected = {
        "bad-contract": "unknown key",
        "broken": "git",
        "cut.json": "not valid JSON",
        "new.json": "version 9",
        "shallow": "shallow",
    }
    assert {name: expected[name] in cause for name, cause in why.items()} == dict.fromkeys(expected, True)
    assert (result["total"]["repos"], result["total"]["gap"]["most"]) == (1, 0)


def test_teams_policy_and_accepted_gaps(commit, report, write, tmp_path):
    commit({**SIGN, SETTINGS: denying("Bash(git push --force:*)"), "CODEOWNERS": "* @org/core\n"}, repo="org/api")
    commit(
        {**SIGN, "gapscan.toml": '[[accept]]\nrule = "helm"\nreason = "Later."\nexpires = 2999-01-01'},
        repo="org/web-shop",
    )
    write(
        {"teams.toml": 'Shop = ["web-*"]', "policy.toml": 'repos_may = ["accept"]\n[[require]]\ntopic = "force-push"'}
    )
    result = report(tmp_path / "org", "--teams", tmp_path / "teams.toml", "--policy", tmp_path / "policy.toml")
    assert [team["team"] for team in result["teams"]] == ["@org/core", "Shop"]
    assert result["requirements"] == {
        "force-push: door": {"present": ["api"], "missing": ["web-shop"], "not checked": []}
    }
    assert [(one["repo"], one["expires"], one["status"]) for one in result["accepted"]] == [
        ("web-shop", "2999-01-01", "active")
    ]


def test_each_repo_gets_its_own_github_rules(commit, report, write, tmp_path):
    for name in ("api", "web"):
        commit({"CLAUDE.md": "- Never force push.\n"}, repo=f"org/{name}")
    write({"rules/api.json": '[{"type": "non_fast_forward"}]'})
    result = report(tmp_path / "org", "--github-rules", tmp_path / "rules")
    assert [repo["gap"]["door"] for repo in result["repos"]] == [1, 0]


@pytest.mark.parametrize("suffix", ["html", "md"])
def test_the_documents_hold_the_changes(cli, commit, tmp_path, suffix):
    commit(SIGN, repo="app")
    gained = commit(DOOR, "2026-03-10", repo="app")
    assert cli("report", tmp_path / "app", *PERIOD, "-o", tmp_path / f"out.{suffix}")[0] == 0
    text = (tmp_path / f"out.{suffix}").read_text()
    assert ("Doors gained" in text, gained[:8] in text) == (True, True)


def misbehave(job):
    if job == "die":
        os.kill(os.getpid(), signal.SIGKILL)
    if job == "hang":
        time.sleep(600)
    return job.upper()


def test_a_killed_or_hung_worker_loses_only_its_own_job():
    results = dict(in_pool(misbehave, ["a", "die", "b", "hang", "c"], workers=2, seconds=2))
    assert results.pop("die") == Lost("its worker was killed by SIGKILL")
    assert results.pop("hang").why.startswith("no answer in 2 seconds")
    assert results == {"a": "A", "b": "B", "c": "C"}


def test_months_step_back_from_the_end():
    end = date(2026, 5, 31)
    assert past_days(start_of("3m", end), end, "month") == [date(2026, 2, 28), date(2026, 3, 31), date(2026, 4, 30)]


@pytest.mark.parametrize("arguments", [("--since", "lately"), ("--since", "9y", "--every", "day"), ("--every", "week")])
def test_a_bad_period_is_refused(cli, write, arguments):
    assert cli("report", write(SIGN), *arguments)[0] == 2


def test_a_report_is_the_same_whether_or_not_it_keeps_whole_snapshots(commit, report, tmp_path):
    skill = {".claude/skills/tidy/SKILL.md": "- Never use `print()`.\n"}
    linted = {
        "ruff.toml": 'lint.select = ["T20"]\n',
        "app.py": "",
        "AGENTS.md": "- No `print()` calls in Python code.\n",
    }
    ci = {".github/workflows/ci.yml": "on: pull_request\njobs:\n  lint:\n    steps:\n      - run: ruff check .\n"}
    commit(COSTUME | skill | linted | ci, repo="app")
    assert report(tmp_path / "app") == report(tmp_path / "app", "--save", tmp_path / "saved")
    (snapshot,) = (tmp_path / "saved").iterdir()
    assert [rule["verdict"] for rule in json.loads(snapshot.read_text())["rules"] if not rule["standing"]] == ["door"]
