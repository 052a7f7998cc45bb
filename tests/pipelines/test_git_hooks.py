import pytest

HUSKY = {"package.json": {"scripts": {"prepare": "husky"}}}
BRANCH_GUARD = """#!/bin/sh
if [ "$(git branch --show-current)" = main ]; then
  echo "Do not commit here; use a branch."
  exit {}
fi"""
INSTALL = {"CONTRIBUTING.md": "Run `git config core.hooksPath .githooks` once."}


def pre_commit(hook, top="", repo="local"):
    return {".pre-commit-config.yaml": f"{top}\nrepos: [{{repo: '{repo}', hooks: [{hook}]}}]"}


@pytest.mark.parametrize(
    ("files", "verdict", "findings"),
    [
        ({".githooks/pre-commit +x": "#!/bin/sh\npytest", **INSTALL}, "door", []),
        ({".githooks/pre-commit +x": "#!/bin/sh\npytest"}, "costume", ["hook-not-installed"]),
        ({".githooks/pre-commit": "#!/bin/sh\npytest", **INSTALL}, "costume", ["hook-not-executable"]),
        ({".githooks/pre-commit +x": "#!/bin/sh\npytest\necho ok", **INSTALL}, "warning", ["status-lost"]),
        ({".githooks/post-commit +x": "#!/bin/sh\npytest", **INSTALL}, "warning", []),
        (
            {"scripts/pre-push.sh": "pytest", "Makefile": "hooks:\n\tcp scripts/pre-push.sh .git/hooks/pre-push"},
            "door",
            [],
        ),
        ({".husky/pre-commit": "pytest\necho ok", **HUSKY}, "door", []),
        ({".husky/pre-commit": "pytest", "package.json": {}}, "costume", ["hook-not-installed"]),
        ({"lefthook.yml": "pre-push: {jobs: [{group: {jobs: [{run: pytest}]}}]}"}, "door", []),
        ({"lefthook.yml": "pre-push: {commands: {unit: {run: pytest, skip: true}}}"}, "sign", []),
        (
            {"package.json": {"simple-git-hooks": {"pre-push": "jest"}, "scripts": {"prepare": "simple-git-hooks"}}},
            "door",
            [],
        ),
        (
            {"package.json": {"husky": {"hooks": {"pre-push": "jest"}}, "devDependencies": {"husky": "^9"}}},
            "costume",
            ["hook-not-installed"],
        ),
        ({"package.json": {"lint-staged": {"*.js": "jest"}}}, "costume", ["hook-not-installed"]),
        (
            {**pre_commit("{id: unit, entry: pytest}"), ".husky/pre-push": "ls", **HUSKY},
            "costume",
            ["hook-not-installed"],
        ),
        ({**pre_commit("{id: unit, entry: pytest}"), ".husky/pre-commit": "pre-commit run", **HUSKY}, "door", []),
        (pre_commit("{id: unit, entry: pytest}"), "door", []),
        (pre_commit("{id: unit, entry: pytest, stages: [manual]}"), "warning", []),
        (pre_commit("{id: unit, entry: pytest, stages: [push]}"), "costume", ["stage-not-installed"]),
        (
            pre_commit("{id: unit, entry: pytest, stages: [pre-push]}", "default_install_hook_types: [pre-push]"),
            "door",
            [],
        ),
        (
            {
                **pre_commit("{id: unit, entry: pytest, stages: [pre-push]}"),
                "README.md": "pre-commit install -t pre-push",
            },
            "door",
            [],
        ),
    ],
)
def test_a_hook_counts_when_something_installs_it(project, files, verdict, findings):
    made = project(files)
    assert made.verdict("check", "tests") == verdict
    assert made.findings() == [f"dead-guard/{cause}" for cause in findings]


def test_a_hook_can_be_skipped_and_is_automatic_only_with_an_install_script(project):
    control = project({".husky/pre-commit": "pytest", **HUSKY}).control("check", "tests")
    assert (control.questions.binding.answer, control.properties.automatic.answer) == ("no", "yes")


@pytest.mark.parametrize(
    ("files", "verdict"),
    [
        ({".husky/pre-commit": "npx lint-staged", ".lintstagedrc": '{"*.ts": "prettier --write"}', **HUSKY}, "door"),
        (
            {
                ".husky/pre-commit": "npx lint-staged",
                "lint-staged.config.js": "export default {'*.{js,ts}': (f) => [`prettier -w ${f}`]}",
                **HUSKY,
            },
            "door",
        ),
        ({".husky/pre-commit": "prettier --write .", **HUSKY}, "warning"),
        (
            {"lefthook.yml": "pre-commit: {commands: {f: {run: 'prettier -w {staged_files}', stage_fixed: true}}}"},
            "door",
        ),
        ({"lefthook.yml": "pre-commit: {commands: {f: {run: 'prettier -w {staged_files}'}}}"}, "warning"),
        (pre_commit("{id: black}", repo="https://example.com/black"), "door"),
    ],
)
def test_a_formatter_counts_when_its_correction_is_kept_or_fails_the_hook(project, files, verdict):
    assert project(files).verdict("check", "format") == verdict


def test_a_run_knows_the_files_that_its_hook_is_given(project):
    files = pre_commit("{id: ruff, files: ^src/, exclude: _old}", repo="https://example.com/ruff")
    [run] = project(files).runs("ruff check")
    assert [run.covers(path) for path in ("src/a.py", "src/a.js", "src/a_old.py", "b.py")] == [
        True,
        False,
        False,
        False,
    ]


def test_lefthooks_double_star_misses_the_root(project):
    [run] = project({"lefthook.yml": "pre-commit: {commands: {l: {run: eslint, glob: '**/*.js'}}}"}).runs("eslint")
    assert (run.covers("a.js"), run.covers("src/deep/a.js")) == (False, True)


def test_ci_runs_one_stage_of_pre_commit_less_what_it_skips(project):
    files = pre_commit("{id: a, entry: mypy}, {id: b, entry: flake8}, {id: c, entry: pytest, stages: [pre-push]}")
    runs = project(files, ci=["SKIP=a pre-commit run --all-files"]).runs()
    assert [run.argv[0] for run in runs if run.trigger.kind == "ci"] == ["pre-commit", "flake8"]


@pytest.mark.parametrize(
    ("files", "verdict"),
    [
        ({".husky/pre-commit": BRANCH_GUARD.format(1), **HUSKY}, "door"),
        ({".husky/pre-commit": BRANCH_GUARD.format(0), **HUSKY}, "warning"),
        ({".githooks/pre-commit +x": BRANCH_GUARD.format(1)}, "costume"),
        ({".husky/pre-commit": "git status\nexit 1", **HUSKY}, "sign"),
        ({**pre_commit("{id: b, entry: ./b.sh}"), "b.sh +x": BRANCH_GUARD.format(1)}, "door"),
        (pre_commit("{id: no-commit-to-branch}", repo="https://example.com/hooks"), "door"),
        (pre_commit("{id: no-commit-to-branch, args: [--branch, release]}", repo="https://example.com/hooks"), "sign"),
    ],
)
def test_a_commit_on_main_is_put_to_the_hooks(project, files, verdict):
    assert project(files).verdict("commit", "fix: a", branch="main", twin="fix: a") == verdict


def test_a_message_is_put_to_the_commit_msg_hook(project):
    made = project({".husky/commit-msg": "grep -qE '^(feat|fix): ' \"$1\" || exit 1", **HUSKY})
    assert made.verdict("commit", "Updated things", twin="fix: a") == "door"
    assert made.verdict("commit", "fix: a\n\nCo-Authored-By: a bot", twin="fix: a") == "sign"


def test_a_title_is_put_to_the_step_that_reads_it(project):
    step = {
        "env": {"TITLE": "${{ github.event.pull_request.title }}"},
        "run": '[[ "$TITLE" =~ ^(feat|fix): ]] || exit 1',
    }
    assert project(ci=[step]).verdict("commit", "Updated things", twin="fix: a") == "door"


@pytest.mark.parametrize(
    ("test", "refused"),
    [
        ('[ "$ref" = refs/heads/main ]', "git push origin main"),
        ("! git merge-base --is-ancestor $old $new", "git push --force"),
    ],
)
def test_a_push_is_put_to_the_pre_push_hook(project, test, refused):
    made = project({".husky/pre-push": f"while read own new ref old; do\n if {test}; then exit 1; fi\ndone", **HUSKY})
    pushes = ("git push origin main", "git push --force")
    assert [
        push for push in pushes if made.verdict("command", push, twin="git push origin feature/work") == "door"
    ] == [refused]


@pytest.mark.parametrize(
    ("files", "steps"),
    [
        ({".husky/pre-commit": "if git diff --cached --name-only | grep -q ^db/; then exit 1; fi", **HUSKY}, []),
        (pre_commit("{id: frozen, entry: Leave these alone, language: fail, files: ^db/}"), []),
        ({}, ["if git diff --name-only origin/main...HEAD | grep -q ^db/; then exit 1; fi"]),
    ],
)
def test_an_edit_is_put_to_whatever_looks_at_the_changed_files(project, files, steps):
    made = project(files, ci=steps)
    assert [made.verdict("edit", path) for path in ("db/1.sql", "src/1.sql")] == ["door", "sign"]


def test_a_husky_hook_that_needs_bash_is_not_complete(project):
    hook = 'if [[ "$(git branch --show-current)" == main ]]; then exit 1; fi'
    control = project({".husky/pre-commit": hook, **HUSKY}).control("commit", "fix: a", branch="main")
    assert (control.verdict, control.properties.complete.answer) == ("door", "no")


@pytest.mark.parametrize(
    ("installer", "verdict"),
    [
        ("FILE=.git/hooks/pre-push\ncat > \"$FILE\" <<'END'\n#!/bin/sh\npytest\nEND\necho done", "door"),
        ("cat > .git/hooks/pre-push <<END\npytest\necho fine\nEND", "warning"),
        ("ln -sf ../../tools/gate.sh .git/hooks/pre-commit", "door"),
        ("ls .git/hooks\ncat > notes.txt <<END\npytest\nEND", "sign"),
    ],
)
def test_a_hook_that_the_installer_writes(project, installer, verdict):
    files = {"tools/setup.sh": installer, "tools/gate.sh +x": "#!/bin/sh\npytest"}
    assert project(files).verdict("check", "tests") == verdict
