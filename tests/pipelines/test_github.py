import pytest

from gapscan.mechanisms.pipelines.triggers.expressions import Closed, filled, holds

WORKFLOW = ".github/workflows/ci.yml"


@pytest.mark.parametrize(
    ("on", "verdict", "stage"),
    [
        (["push"], "door", "merge"),
        ("merge_group", "door", "merge"),
        ({"pull_request_target": {"branches": ["main"]}}, "door", "merge"),
        ({"push": {"branches-ignore": ["main"]}}, "door", "merge"),
        ({"push": {"branches": ["main"]}}, "warning", "after"),
        ({"push": {"branches": ["*"]}}, "door", "merge"),
        ({"push": {"tags": ["v*"]}}, "warning", "after"),
        ({"schedule": [{"cron": "0 0 * * *"}]}, "warning", "after"),
        ({"pull_request": {"types": ["closed"]}}, "warning", "after"),
        ({"pull_request": {"branches": ["release/**"]}}, "warning", "after"),
        ("workflow_dispatch", "warning", "manual"),
    ],
)
def test_only_some_events_can_stop_a_change(project, on, verdict, stage):
    control = project(ci=["pytest"], on=on).control("check", "tests")
    assert (control.verdict, control.stage) == (verdict, stage)


@pytest.mark.parametrize(
    ("step", "verdict"),
    [
        ("pytest || true", "warning"),
        ("pytest || echo failed", "warning"),
        ("pytest || exit 1", "door"),
        ("set +e\npytest\necho done", "warning"),
        ("set +e\npytest\ncode=$?\necho done\nexit $code", "door"),
        ("pytest | tee log", "warning"),
        ("set -o pipefail\npytest | tee log", "door"),
        ({"run": "pytest | tee log", "shell": "bash"}, "door"),
        ({"run": "pytest\necho done", "shell": "bash {0}"}, "warning"),
        ("pytest && echo fine\necho done", "warning"),
        ("! pytest\necho done", "warning"),
        ("if ! pytest; then exit 1; fi", "door"),
        ("pytest || true\ngrep -q passed log", "warning"),
        ({"run": "pytest", "continue-on-error": True}, "warning"),
        ({"run": "pytest", "if": False}, "costume"),
        ({"run": "pytest", "if": "needs.changes.outputs.code == 'true'"}, "door"),
        ({"run": "pytest", "if": "failure()"}, "sign"),
        ("echo pytest", "sign"),
        ("# pytest\npip install pytest", "sign"),
    ],
)
def test_a_failure_must_survive_the_step(project, step, verdict):
    assert project(ci=[step]).verdict("check", "tests") == verdict


@pytest.mark.parametrize(("read", "verdict"), [("outcome", "door"), ("conclusion", "warning")])
def test_a_later_step_may_act_on_an_excused_failure(project, read, verdict):
    steps = [
        {"id": "unit", "run": "pytest", "continue-on-error": True},
        {"if": f"steps.unit.{read} == 'failure'", "run": "exit 1"},
    ]
    assert project(ci=steps).verdict("check", "tests") == verdict


@pytest.mark.parametrize(
    ("judge", "verdict"),
    [
        ({"if": "steps.unit.outputs.failed == '1'", "run": "exit 1"}, "door"),
        ({"run": "test '${{ steps.unit.outputs.failed }}' != 1"}, "door"),
        ({"if": "steps.unit.outputs.faild == '1'", "run": "exit 1"}, "warning"),
        ({"if": "steps.unit.outputs.failed && vars.STRICT", "run": "exit 1"}, "unknown"),
    ],
)
def test_a_result_is_followed_to_the_step_that_judges_it(project, judge, verdict):
    steps = [{"id": "unit", "run": 'pytest || echo "failed=1" >> $GITHUB_OUTPUT'}, judge]
    assert project(ci=steps).verdict("check", "tests") == verdict


def test_a_workflow_in_another_repo_is_unknown_for_the_check_that_it_is_named_after(project):
    made = project({WORKFLOW: "on: push\njobs: {a: {uses: shop/shared/.github/workflows/lint.yml@v1}}"})
    assert (made.verdict("check", "lint"), made.verdict("check", "tests")) == ("unknown", "sign")


def test_a_probe_that_ignores_the_result_does_not_hide_the_real_run(project):
    made = project({"Makefile": "test:\n\tpytest"}, ci=["make test >/dev/null || true\nmake test"])
    assert made.verdict("check", "tests") == "door"


def test_a_job_kept_to_main_runs_too_late(project):
    made = project(ci=["pytest"], on=["push", "pull_request"], job={"if": "github.ref == 'refs/heads/main'"})
    assert made.control("check", "tests").stage == "after"


def test_a_job_is_skipped_with_the_one_that_it_needs(project):
    workflow = """
        on: [pull_request, workflow_dispatch]
        jobs:
          first: {if: "github.event_name == 'workflow_dispatch'", steps: [{run: ls}]}
          second: {needs: first, steps: [{run: pytest}]}
    """
    assert project({WORKFLOW: workflow}).control("check", "tests").stage == "manual"


def test_a_label_that_skips_the_job_is_a_switch(project):
    job = {"if": "!contains(github.event.pull_request.labels.*.name, 'skip-tests')"}
    control = project(ci=["pytest"], job=job).control("check", "tests")
    assert (control.verdict, control.questions.binding.answer) == ("door", "no")


def test_an_exempted_author_makes_the_door_incomplete(project):
    control = project(ci=["pytest"], job={"if": "github.actor != 'claude[bot]'"}).control("check", "tests")
    assert control.properties.complete.is_no


def test_each_leg_of_a_matrix_is_followed(project):
    job = {
        "strategy": {"matrix": {"tool": ["mypy"], "include": [{"tool": "pytest", "trial": True}]}},
        "continue-on-error": "${{ matrix.trial || false }}",
    }
    made = project(ci=["${{ matrix.tool }} ."], job=job)
    assert (made.verdict("check", "types"), made.verdict("check", "tests")) == ("door", "warning")


def test_inputs_reach_a_reusable_workflow_and_a_composite_action(project):
    files = {
        WORKFLOW: "on: pull_request\njobs: {call: {uses: ./.github/workflows/lint.yml, with: {where: api}}}",
        ".github/workflows/lint.yml": """
            on: {workflow_call: {inputs: {where: {type: string}}}}
            jobs: {lint: {steps: [{uses: ./ci/ruff, with: {folder: "${{ inputs.where }}"}}]}}
        """,
        "ci/ruff/action.yml": """
            runs: {using: composite, steps: [{run: ruff check, shell: bash, working-directory: "${{ inputs.folder }}"}]}
        """,
        "api/app.py": "",
    }
    made = project(files)
    assert [run.folder for run in made.runs("ruff")] == ["api"]
    assert {at.path for at in made.control("check", "lint").evidence} == set(files) - {"api/app.py"}


def test_a_workflow_that_calls_itself_ends(project):
    workflow = "on: push\njobs: {a: {uses: ./.github/workflows/ci.yml}, b: {steps: [{run: pytest}]}}"
    assert project({WORKFLOW: workflow}).verdict("check", "tests") == "door"


@pytest.mark.parametrize(
    ("paths", "verdict", "complete"),
    [(["src/**"], "door", "yes"), (["src/**", "!src/old/**"], "door", "no"), (["docs/**"], "costume", "no")],
)
def test_a_path_filter_decides_which_changes_are_checked(project, paths, verdict, complete):
    made = project({"src/app.py": "", "src/old/legacy.py": ""}, ci=["pytest"], on={"pull_request": {"paths": paths}})
    control = made.control("check", "tests")
    assert (control.verdict, control.properties.complete.answer) == (verdict, complete)


@pytest.mark.parametrize(
    ("step", "verdict"),
    [
        ({"uses": "golangci/golangci-lint-action@v8"}, "door"),
        ({"uses": "golangci/golangci-lint-action@v8", "with": {"args": "--issues-exit-code=0"}}, "warning"),
        ({"uses": "golangci/golangci-lint-action@v8", "with": {"install-only": True}}, "sign"),
        ({"uses": "reviewdog/action-eslint@v1"}, "warning"),
        ({"uses": "reviewdog/action-eslint@v1", "with": {"fail_level": "error"}}, "door"),
    ],
)
def test_a_known_action_stands_for_its_command(project, step, verdict):
    assert project(ci=[step]).verdict("check", "lint") == verdict


@pytest.mark.parametrize(
    ("condition", "answer"),
    [
        ("${{ matrix.os == 'LINUX' }}", True),
        ("matrix.missing", False),
        ("needs.a.result == 'success' && matrix.os != 'linux'", False),
        ("needs.a.result == 'success' || false", None),
        ("contains(fromJSON('[\"linux\"]'), matrix['os'])", True),
        ("startsWith(format('{0}-x', matrix.os), 'linux-')", True),
        ("((((", None),
    ],
)
def test_conditions_have_three_answers(condition, answer):
    assert holds(condition, {"matrix": Closed(os="linux")}) is answer


def test_a_choice_in_a_placeholder_gives_its_value():
    assert filled("make ${{ matrix.fast && 'unit' || 'all' }}", {"matrix": Closed()}) == "make all"


def test_a_workflow_of_the_repo_may_be_called_by_its_full_name(project):
    caller = "on: pull_request\njobs: {all: {uses: shop/shop/.github/workflows/ci.yml@main}}"
    made = project({".github/workflows/pr.yml": caller}, ci=["pytest"], on="workflow_call")
    assert made.verdict("check", "tests") == "door"


@pytest.mark.parametrize(("action", "verdict"), [("shop/actions/gotestsum", "door"), ("shop/setup-gotestsum", "sign")])
def test_an_action_that_is_named_after_a_test_runner(project, action, verdict):
    assert project(ci=[{"uses": f"{action}@v1"}]).verdict("check", "tests") == verdict
