import pytest


@pytest.mark.parametrize(
    ("job", "verdict"),
    [
        ("{script: pytest}", "door"),
        ("{script: ['pytest | tee log']}", "door"),
        ("{script: pytest, allow_failure: true}", "warning"),
        ("{script: pytest, allow_failure: {exit_codes: 137}}", "door"),
        ("{script: pytest, allow_failure: {exit_codes: [1]}}", "warning"),
        ("{script: pytest, when: manual}", "warning"),
        ("{script: pytest, rules: [{when: manual}]}", "door"),
        ("{script: pytest, rules: [{when: never}]}", "costume"),
        ("{script: pytest, rules: [{if: '$CI_PIPELINE_SOURCE == \"merge_request_event\"'}]}", "door"),
        ("{script: pytest, rules: [{if: $CI_COMMIT_BRANCH == $CI_DEFAULT_BRANCH}]}", "warning"),
        ("{script: pytest, rules: [{if: '$CI_COMMIT_TAG =~ /^v/'}]}", "warning"),
        ("{script: pytest, only: [main]}", "warning"),
        ("{script: pytest, only: [merge_requests]}", "door"),
        ("{script: ls, after_script: [pytest]}", "warning"),
        ("{extends: .excused}", "warning"),
        ("{extends: .excused, allow_failure: null}", "door"),
        ("{extends: .excused, script: [ls]}", "sign"),
        ("{script: [!reference [.excused, script]]}", "door"),
        ("{extends: test}", "sign"),
    ],
)
def test_a_gitlab_job_gates_by_its_keys(project, job, verdict):
    files = {
        ".gitlab-ci.yml": f"include: [{{local: /ci/base.yml}}]\ntest: {job}",
        "ci/base.yml": ".excused: {script: [pytest], allow_failure: true}",
    }
    assert project(files).verdict("check", "tests") == verdict


def test_gitlab_workflow_rules_cover_every_job(project):
    config = "workflow: {rules: [{if: $CI_COMMIT_TAG}]}\ntest: {script: pytest}"
    assert project({".gitlab-ci.yml": config}).control("check", "tests").stage == "after"


def test_gitlab_lines_share_one_shell(project):
    config = "test:\n  before_script:\n    - cd api\n  script:\n    - pytest"
    [run] = project({".gitlab-ci.yml": config, "api/app.py": ""}).runs("pytest")
    assert (run.folder, run.at.line) == ("api", 5)


def test_circleci_runs_the_jobs_that_a_workflow_lists(project):
    config = """
        commands:
          tool: {parameters: {name: {type: string}}, steps: [{run: << parameters.name >> .}]}
        jobs:
          test: {steps: [checkout, {tool: {name: pytest}}]}
          types: {steps: [{run: {command: mypy .}}]}
          lint: {steps: [{run: ruff check}]}
        workflows:
          all: {jobs: [test, {types: {filters: {branches: {only: main}}}}]}
    """
    made = project({".circleci/config.yml": config})
    assert [made.verdict("check", kind) for kind in ("tests", "types", "lint")] == ["door", "warning", "sign"]


@pytest.mark.parametrize(
    ("path", "config", "verdict"),
    [
        (".buildkite/pipeline.yml", "steps: [{group: a, steps: [{commands: [pytest, ls]}]}]", "door"),
        (".buildkite/pipeline.yml", "steps: [{command: pytest, soft_fail: true}]", "warning"),
        (".buildkite/pipeline.yml", "steps: [{branches: main, steps: [{command: pytest}]}]", "warning"),
        (".buildkite/pipeline.yml", "common: [{command: pytest}]", "sign"),
        ("azure-pipelines.yml", "pr: [main]\njobs: [{steps: [{script: pytest}]}]", "door"),
        ("azure-pipelines.yml", "pr: none\nsteps: [{script: pytest}]", "warning"),
        ("azure-pipelines.yml", 'steps: [{script: "pytest\\nls"}]', "warning"),
        ("bitbucket-pipelines.yml", "pipelines: {default: [{step: {script: [pytest]}}]}", "door"),
        ("bitbucket-pipelines.yml", "pipelines: {branches: {main: [{step: {script: [pytest]}}]}}", "warning"),
        (".travis.yml", "script: pytest", "door"),
        (".woodpecker/test.yml", "when: {event: pull_request}\nsteps: {a: {commands: [pytest]}}", "door"),
        (".woodpecker/test.yml", "steps: {a: {commands: [pytest], failure: ignore}}", "warning"),
    ],
)
def test_services_that_are_a_tree_of_commands(project, path, config, verdict):
    assert project({path: config}).verdict("check", "tests") == verdict
