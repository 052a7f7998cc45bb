import pytest

from gapscan.mechanisms.pipelines import owners_of

OWNERS = {".github/CODEOWNERS": "/.github/ @shop/platform\n/billing/ @shop/payments"}
REQUIRED = {"type": "required_status_checks", "parameters": {"required_status_checks": [{"context": "check"}]}}
REVIEWED = {"type": "pull_request", "parameters": {"require_code_owner_review": True}}
CLASSIC = {
    "required_status_checks": {"contexts": ["check (3.12)"]},
    "required_pull_request_reviews": {"require_code_owner_reviews": True},
    "allow_force_pushes": {"enabled": False},
}


def ruleset(*rules, **keys):
    conditions = {"ref_name": {"include": ["~DEFAULT_BRANCH"], "exclude": []}}
    return {"target": "branch", "enforcement": "active", "conditions": conditions, "rules": rules, **keys}


@pytest.mark.parametrize(
    ("server", "binding"),
    [
        (None, "unknown"),
        (ruleset(REQUIRED, REVIEWED), "yes"),
        (ruleset(REQUIRED), "unknown"),
        (ruleset(REVIEWED), "no"),
        (ruleset(REQUIRED, REVIEWED, enforcement="evaluate"), "no"),
        (ruleset(REQUIRED, REVIEWED, bypass_actors=[{"actor_id": 5}]), "no"),
        ([REQUIRED, REVIEWED], "unknown"),
        ({**CLASSIC, "enforce_admins": {"enabled": True}}, "yes"),
        (CLASSIC, "no"),
    ],
)
def test_the_server_settles_whether_a_check_binds(project, server, binding):
    control = project(OWNERS, ci=["pytest"], server=server).control("check", "tests")
    assert (control.verdict, control.questions.binding.answer) == ("door", binding)


@pytest.mark.parametrize(("condition", "binding"), [("always()", "yes"), ("success()", "no")])
def test_a_summary_job_stands_for_the_others_only_if_it_runs_after_a_failure(project, condition, binding):
    workflow = f"""
        on: pull_request
        jobs:
          unit: {{steps: [{{run: pytest}}]}}
          check: {{needs: unit, if: "{condition}", steps: [{{run: "test ${{{{ needs.unit.result }}}} = success"}}]}}
    """
    made = project({**OWNERS, ".github/workflows/ci.yml": workflow}, server=ruleset(REQUIRED, REVIEWED))
    assert made.control("check", "tests").questions.binding.answer == binding


def test_a_required_job_blocks_though_it_may_continue(project):
    made = project(ci=["pytest"], job={"continue-on-error": True}, server=ruleset(REQUIRED))
    assert made.verdict("check", "tests") == "door"


@pytest.mark.parametrize(
    ("server", "push", "verdict"),
    [
        (ruleset({"type": "non_fast_forward"}), "git push --force", "door"),
        (ruleset({"type": "non_fast_forward"}, enforcement="evaluate"), "git push --force", "warning"),
        (ruleset({"type": "non_fast_forward"}, enforcement="disabled"), "git push --force", "costume"),
        (ruleset({"type": "non_fast_forward"}), "git push origin main", "sign"),
        (ruleset(REVIEWED), "git push origin main", "door"),
        (ruleset(REVIEWED), "git push --force", "sign"),
        (CLASSIC, "git push --force", "door"),
    ],
)
def test_the_server_refuses_pushes(project, server, push, verdict):
    assert project(OWNERS, server=server).verdict("command", push, twin="git push origin feature/work") == verdict


@pytest.mark.parametrize(
    ("folder", "server", "verdict"),
    [("billing/", None, "warning"), ("billing/", ruleset(REVIEWED), "door"), ("search/", ruleset(REVIEWED), "sign")],
)
def test_owners_are_only_asked_until_the_server_requires_them(project, folder, server, verdict):
    assert project(OWNERS, server=server).verdict(text=f"Changes to `{folder}` need an approval.") == verdict


def test_the_last_line_of_codeowners_wins(repo_of):
    repo = repo_of({"CODEOWNERS": "* @all\ndocs/* @writers\n/free/\n"})
    paths = ("docs/a.md", "docs/deep/a.md", "free/a.md")
    assert [owners_of(repo, path) for path in paths] == [("@writers",), ("@all",), ()]
