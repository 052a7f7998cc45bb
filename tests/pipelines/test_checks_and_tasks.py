import pytest

MAKEFILE = """
    check: lint test
    lint:
    \truff check .
    fmt:
    \truff format .
    test: lint
    \tpytest tests/unit
    e2e:
    \tpytest tests/e2e
    docs:
    \t./tools/render.sh
    dev: lint
    \tuvicorn app
    deploy: test
    \t./tools/push.sh
"""
FILES = {
    "Makefile": MAKEFILE,
    "tests/unit/test_a.py": "",
    "tests/e2e/test_b.py": "",
    "tools/render.sh +x": "#!/bin/sh\npandoc -o docs/api/index.md",
}


@pytest.mark.parametrize(
    ("task", "steps", "verdict"),
    [
        ("make lint", ["make check"], "door"),
        ("make fmt", ["ruff format --check ."], "door"),
        ("make fmt", ["ruff check ."], "sign"),
        ("make fmt", ["make fmt"], "warning"),
        ("make fmt", ["make fmt", "git diff --exit-code"], "door"),
        ("make test", ["make lint"], "sign"),
        ("make e2e", ["make test"], "sign"),
        ("make e2e", ["pytest"], "door"),
        ("make dev", ["make lint"], "sign"),
        ("make docs", ["make docs"], "sign"),
        ("make docs", ["make docs", "git diff"], "sign"),
        ("make docs", ["git diff --exit-code", "make docs"], "sign"),
        ("make docs", ["./tools/render.sh", 'test -z "$(git status --porcelain)"'], "door"),
        ("make docs", ["./tools/render.sh --check"], "door"),
        ("uv sync", ["uv sync", "git diff --exit-code"], "sign"),
        ("cargo test", ["cargo nextest run"], "door"),
        ("cargo build", ["cargo test"], "door"),
    ],
)
def test_a_task_is_met_by_the_checks_that_it_consists_of(project, task, steps, verdict):
    files = {**FILES, "src/lib.rs": ""}
    assert project(files, ci=steps).verdict("task", task) == verdict


def test_a_task_that_is_only_partly_run_is_an_incomplete_door(project):
    control = project(FILES, ci=["ruff check ."]).control("task", "make check")
    assert control.verdict == "door"
    assert "pytest" in control.properties.complete.why


def test_a_prerequisite_of_the_way_in_is_a_door(project):
    made = project(FILES)
    control = made.control("check", "tests", text="Run the tests before deploying.")
    assert (control.verdict, control.kind, control.stage) == ("door", "code-guard", "run")
    assert made.verdict("check", "tests", text="Run the tests before committing.") == "sign"


@pytest.mark.parametrize(
    ("step", "verdict"),
    [("gofmt -l .", "warning"), ('test -z "$(gofmt -l .)"', "door"), ("gofmt -l . | grep . && exit 1 || true", "door")],
)
def test_a_formatter_that_only_lists_files_needs_its_output_tested(project, step, verdict):
    assert project(ci=[step]).verdict("check", "format") == verdict


@pytest.mark.parametrize(("step", "verdict"), [("cargo clippy", "warning"), ("cargo clippy -- -D warnings", "door")])
def test_no_warnings_needs_a_strict_linter(project, step, verdict):
    assert project(ci=[step]).verdict("check", "clippy", text="No clippy warnings.") == verdict


def test_a_tool_with_two_jobs_must_do_the_one_asked_for(project):
    made = project(ci=["ruff check"])
    assert [made.verdict("check", "ruff", text=text) for text in ("Format with Ruff.", "Lint with Ruff.")] == [
        "sign",
        "door",
    ]


def test_a_check_of_other_code_is_no_door(project):
    made = project({"api/app.py": "", "web/app.ts": "", "go.sh": ""}, ci=["vitest run", "shellcheck go.sh"])
    assert [made.verdict("check", "tests", path=path) for path in ("api", "web")] == ["sign", "door"]
    assert made.verdict("check", "lint") == "sign"


@pytest.mark.parametrize(("script", "verdict"), [("node run.js", "door"), ("echo 'no tests yet'", "costume")])
def test_a_task_called_test_counts_only_if_it_runs_something(project, script, verdict):
    made = project({"package.json": {"scripts": {"test": script}}, "run.js": ""}, ci=["npm test"])
    assert (made.verdict("check", "tests"), made.verdict("task", "npm test")) == (verdict, verdict)


@pytest.mark.parametrize(
    ("path", "steps", "verdict"),
    [
        ("docs/api/index.md", ["make docs", "git diff --exit-code"], "door"),
        ("docs/api/index.md", ["make docs", "git diff --quiet -- docs/api || exit 1"], "door"),
        ("docs/api/index.md", ["make docs", "git diff --exit-code README.md"], "sign"),
        ("docs/api/index.md", ["make docs"], "sign"),
        ("client/sdk/index.ts", ["make docs", "git diff --exit-code"], "sign"),
    ],
)
def test_a_generated_file_is_guarded_by_its_own_generator(project, path, steps, verdict):
    assert project(FILES, ci=steps).verdict("edit", path, text="Never edit it: it is generated.") == verdict


def test_a_file_that_a_generator_only_reads_is_not_guarded(project):
    made = project({"gen.sh +x": "render Cargo.toml", "Cargo.toml": ""}, ci=["./gen.sh", "git diff --exit-code"])
    assert made.verdict("edit", "Cargo.toml", text="Use `cargo add`; do not edit it manually.") == "sign"


@pytest.mark.parametrize(("things", "verdict"), [("The icons", "door"), ("The archives", "sign"), ("These", "door")])
def test_what_a_rule_calls_generated_needs_its_own_generator(project, things, verdict):
    made = project({"gen.sh +x": "draw icons"}, ci=["./gen.sh", "git diff --exit-code"])
    text = f"{things} are generated; never edit them."
    assert made.verdict("edit", "gen/a.svg", topic="edit-generated", text=text) == verdict


@pytest.mark.parametrize(
    ("text", "compared", "verdict"),
    [
        ("Regenerate `out/api.h` after a change.", "out/api.h", "door"),
        ("The bundle `out/api.h` is committed, and must not be stale.", "out", "door"),
        ("Regenerate `out/api.h` after a change.", "README.md", "sign"),
        ("Include `out/api.h` first.", "out/api.h", "sign"),
    ],
)
def test_a_file_to_keep_fresh_is_held_by_a_comparison_that_names_it(project, text, compared, verdict):
    made = project({"out/api.h": "", "src/lib.rs": ""}, ci=["cargo build", f"git diff --exit-code {compared}"])
    assert made.verdict(text=text) == verdict


def test_go_generate_on_every_package_covers_one(project):
    made = project({"README.md": "", "go.mod": ""}, ci=["go generate ./...", "git diff --exit-code"])
    assert made.verdict("edit", "README.md", text="Do not edit it directly: run `go generate ./doc`.") == "door"
    assert made.verdict("task", "go generate ./doc") == "door"


def test_the_generator_may_be_named_in_the_list_under_the_rule(project):
    files = {"AGENTS.md": "- Never edit it by hand.\n  - Run `./gen.sh`.\n", "gen.sh +x": "draw", "table.md": ""}
    made = project(files, ci=["./gen.sh", "git diff --exit-code"])
    assert made.verdict("edit", "table.md", text="Never edit it by hand.") == "door"


@pytest.mark.parametrize(("pattern", "count"), [("^(feat|fix): .+", 1), ("^JIRA-[0-9]+", 0)])
def test_a_title_checker_is_known_by_its_pattern(project, pattern, count):
    files = {".github/pr-title-checker-config.json": {"CHECKS": {"regexp": pattern}}}
    assert len(project(files, ci=[{"uses": "thehanimo/pr-title-checker@v1"}]).runs("semantic-pull-request")) == count


@pytest.mark.parametrize(("then", "verdict"), [("make serve", "sign"), ("git push", "door")])
def test_ci_does_not_hold_the_order_of_two_commands(project, then, verdict):
    made = project(FILES, ci=["make lint"])
    assert made.verdict("task", "make lint", text=f"Run `make lint` before `{then}`.") == verdict


@pytest.mark.parametrize(("ignored", "verdict"), [("out/", "sign"), ("tmp/", "door")])
def test_git_compares_no_ignored_file(project, ignored, verdict):
    made = project({"gen.sh +x": "draw out/a.svg", ".gitignore": ignored}, ci=["./gen.sh", "git diff --exit-code"])
    assert made.verdict("edit", "out/a.svg", text="Never edit it: it is generated.") == verdict


def test_a_formatter_alone_does_not_stand_for_a_gate_with_tests(project):
    files = {"Makefile": "check:\n\truff format --check .\n\tpytest\n", "app.py": ""}
    assert project(files, ci=["ruff format --check ."]).verdict("task", "make check") == "sign"


@pytest.mark.parametrize(("step", "verdict"), [("pytest", "sign"), ("pytest -q --run-slow", "door")])
def test_tests_that_must_be_asked_for_are_not_in_a_plain_run(project, step, verdict):
    assert project({"test_app.py": ""}, ci=[step]).verdict("task", "pytest --run-slow") == verdict


def test_a_site_is_built_in_the_package_that_has_the_task(project):
    files = {"web/site/package.json": {"scripts": {"docs:build": "sitegen build"}}, "package.json": {}}
    made = project(files, ci=["cd web/site && npm run docs:build"])
    assert made.verdict("task", "npm run docs:build") == "door"


def test_a_comparison_that_a_hand_edit_does_not_set_off_is_a_costume(project):
    made = project(FILES, ci=["make docs", "git diff --exit-code docs"], on={"pull_request": {"paths": ["src/**"]}})
    assert made.verdict("edit", "docs/api/index.md") == "costume"


@pytest.mark.parametrize("step", ["npm run lint --if-present", "pnpm -r lint", "npx turbo run lint"])
def test_a_task_that_no_package_has_checks_nothing(project, step):
    assert project({"package.json": {"scripts": {}}}, ci=[step]).verdict("check", "lint") == "sign"


@pytest.mark.parametrize(("ending", "verdict"), [("exit 1", "door"), ("echo found some", "warning")])
def test_a_script_of_the_repos_own_must_be_able_to_fail(project, ending, verdict):
    script = f"#!/bin/sh\nif grep -r TODO src; then {ending}; fi\necho done"
    assert project({"check.sh +x": script}, ci=["./check.sh"]).verdict("task", "./check.sh") == verdict


@pytest.mark.parametrize(
    ("config", "verdict"),
    [
        ("formatters:\n  enable:\n    - gofumpt", "door"),
        ("linters:\n  disable:\n    - lll\n    - gofumpt\n  enable:\n    - govet", "sign"),
        ("linters:\n  enable:\n    # - gofumpt", "sign"),
    ],
)
def test_a_linter_may_run_the_formatter(project, config, verdict):
    made = project({".golangci.yml": config, "main.go": ""}, ci=["golangci-lint run"])
    asked = [("check", "format"), ("check", "gofumpt"), ("task", "gofmt -w .")]
    assert {made.verdict(*witness) for witness in asked} == {verdict}


@pytest.mark.parametrize(("step", "verdict"), [("make test", "sign"), ("make e2e", "door")])
def test_a_suite_is_met_only_by_itself(project, step, verdict):
    assert project(FILES, ci=[step]).verdict("check", "e2e tests") == verdict


@pytest.mark.parametrize("task", ["verify", "npm run verify", "php tools/phpstan-quiet.php"])
def test_a_task_that_a_rule_names_loosely(project, task):
    files = {"web/package.json": {"scripts": {"verify": "jest"}}, "tools/phpstan-quiet.php": ""}
    assert project(files, ci=["cd web && npx jest", "phpstan"]).verdict("task", task) == "door"


@pytest.mark.parametrize(
    ("step", "verdict"),
    [
        ("forge test -v", "door"),
        ("npx c8 -r lcov mocha", "door"),
        ("forge deploy test", "sign"),
        ("cp test out", "sign"),
    ],
)
def test_a_program_that_nothing_knows_is_judged_by_its_subcommand(project, step, verdict):
    assert project(ci=[step]).verdict("check", "tests") == verdict


@pytest.mark.parametrize(("step", "verdict"), [("npx next build", "door"), ("npx vite build", "sign")])
def test_a_build_that_checks_types_stands_in_for_the_type_checker(project, step, verdict):
    assert project(ci=[step]).verdict("task", "npx tsc --noEmit") == verdict
