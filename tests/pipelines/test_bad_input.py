import json

import pytest
from hypothesis import HealthCheck, given, settings
from hypothesis import strategies as st

from gapscan.mechanisms.pipelines import hops

KEYS = """on pull_request push jobs steps run uses with if needs strategy matrix include env script rules only extends
workflows commands repos hooks id entry stages files scripts test tasks cmds deps includes pre-commit glob group"""
SCALARS = st.sampled_from(
    [None, True, 3, "", " ", "/", "test", "pytest", "${{", "${{ matrix.test }}", "./", "../..", "(", "@"]
)
VALUES = st.recursive(
    SCALARS,
    lambda inner: st.lists(inner, max_size=2) | st.dictionaries(st.sampled_from(KEYS.split()), inner, max_size=4),
    max_leaves=12,
)
PIECES = st.sampled_from(
    [*"\n\t :=$(){}[]%#\\\"'@-,;", "test", "ifeq ", "else", "endif", "define ", "include ", "$(call ", "task "]
)
EVERY_RUNNER = [f"{program} {verb}test" for program in hops.runners() for verb in ("", "run ")]
reusing_the_folder = settings(suppress_health_check=[HealthCheck.function_scoped_fixture], max_examples=25)


def assert_answers(made):
    assert made.verdict("check", "tests") and made.verdict("commit", "bad", twin="fix: a")
    assert all(check.startswith("dead-guard/") for check in made.findings())


@reusing_the_folder
@given(st.data())
def test_a_config_of_any_shape_gives_an_answer(project, data):
    value = data.draw(VALUES)
    holding = {
        key: data.draw(VALUES) for key in ("steps", "strategy", "if", "needs", "rules", "only", "extends", "cmds")
    }
    files = {
        ".github/workflows/a.yml": {"on": {"push": value}, "jobs": {"test": holding}},
        ".gitlab-ci.yml": {"include": value, "test": {"script": value, **holding}},
        ".circleci/config.yml": {"workflows": value, "jobs": {"build": holding}},
        ".pre-commit-config.yaml": {"repos": [{"hooks": [{"id": "a", "entry": value, "files": value}, value]}]},
        "lefthook.yml": {"pre-commit": {"jobs": [value, {"run": value, "glob": value}]}},
        "package.json": {"scripts": {"test": value}, "workspaces": value, "lint-staged": value},
        "composer.json": {"scripts": {"test": value}},
        "Taskfile.yml": {"includes": value, "tasks": {"test": holding}},
    }
    assert_answers(
        project(files, ci=["\n".join(EVERY_RUNNER)], server=json.loads(json.dumps([{"rules": value}, value])))
    )


@reusing_the_folder
@given(st.lists(PIECES, max_size=40).map("".join))
def test_a_task_file_of_any_text_gives_an_answer(project, text):
    names = ("Makefile", "justfile", "tox.ini", "Rakefile", "noxfile.py", "hk.pkl", "CODEOWNERS")
    files = dict.fromkeys(names, f"test:\n\t{text}\n{text}".encode())
    assert_answers(project(files, ci=["make test; just test; tox; rake test; nox; hk check"]))


@pytest.mark.parametrize(
    "files",
    [
        {
            "Makefile": "A0 = x\n"
            + "".join(f"A{n + 1} = $(A{n})$(A{n})\n" for n in range(60))
            + "test:\n\t$(A60)\n\tpytest"
        },
        {"Makefile": "test: t0\n\tpytest\n" + "".join(f"t{n}: t{n + 1} t{n + 2}\n\tls\n" for n in range(200))},
    ],
)
def test_a_makefile_that_doubles_at_each_step_is_bounded(project, files):
    assert project(files, ci=["make test"]).verdict("check", "tests") == "door"
