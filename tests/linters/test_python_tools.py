import pytest

PRINT = "Never use `print()`."
BARE = "No bare `except:`."
SWALLOW = "Never swallow exceptions."
SOURCE = {"src/shop/orders.py": ""}
SELECTS_PRINT = '[lint]\nselect = ["T20"]\n'
LOCKED_OLD = '[[package]]\nname = "ruff"\nversion = "0.12.3"\n'


@pytest.mark.parametrize(
    ("rule", "command", "config", "verdict"),
    [
        (PRINT, "ruff check", SELECTS_PRINT, "door"),
        (PRINT, "ruff check", "", "sign"),
        (PRINT, "ruff check --select T201 src", "", "door"),
        (PRINT, "ruff check --select E9", SELECTS_PRINT, "warning"),
        (PRINT, "ruff check --exit-zero", SELECTS_PRINT, "warning"),
        (PRINT, "ruff check docs", SELECTS_PRINT, "warning"),
        (PRINT, "ruff format --check", SELECTS_PRINT, "warning"),
        (PRINT, "ruff check", '[lint]\nselect = ["ALL"]\nignore = ["T20"]\n', "sign"),
        (PRINT, "ruff check", '[lint]\nselect = ["T201"]\nignore = ["T"]\n', "door"),
        (PRINT, "ruff check", '[lint]\nselect = ["TC", "TID"]\n', "sign"),
        (PRINT, "ruff check", SELECTS_PRINT + 'per-file-ignores = {"src/*" = ["T201"]}\n', "sign"),
        (PRINT, "ruff check", SELECTS_PRINT + 'per-file-ignores = {"tests/**" = ["T201"]}\n', "door"),
        (PRINT, "ruff check", 'extend-exclude = ["shop"]\n' + SELECTS_PRINT, "sign"),
        (BARE, "ruff check", "", "door"),
        (BARE, "ruff check", SELECTS_PRINT, "sign"),
        (BARE, "ruff check", '[lint]\nextend-select = ["T20"]\n', "door"),
        (SWALLOW, "ruff check", "", "door"),
        ("No commented-out code.", "ruff check", '[lint]\nselect = ["E"]\n', "sign"),
        ("Remove unused imports.", "ruff check --fix", "", "warning"),
        ("Remove unused imports.", "ruff check --fix --exit-non-zero-on-fix", "", "door"),
        ("Keep lines under 100 characters.", "ruff check", '[lint]\nselect = ["E"]\n', "door"),
        ("Keep lines under 80 characters.", "ruff check", '[lint]\nselect = ["E"]\n', "sign"),
        ("Keep lines under 100 characters.", "ruff format --check", "line-length = 100\n", "door"),
        ("Keep lines under 88 characters.", "ruff check", "line-length = 88\n", "sign"),
        ("Use single quotes.", "ruff format --check", "", "sign"),
        ("Use single quotes.", "ruff format --check", '[format]\nquote-style = "single"\n', "door"),
        ("Use double quotes.", "ruff format", "", "warning"),
        ("Never use more than 3 levels of nesting.", "ruff check", '[lint]\nselect = ["PLR"]\n', "sign"),
        ("Always respect `SLF001`.", "ruff check", '[lint]\nselect = ["SLF"]\n', "door"),
        ("Never disable `SLF001`.", "ruff check", '[lint]\nselect = ["SLF"]\n', "sign"),
    ],
)
def test_ruff(judge, rule, command, config, verdict):
    found = judge(rule, command, {**SOURCE, "ruff.toml": config}).verdict
    assert found == verdict or (verdict, found) == ("sign", "judgment")


def test_an_older_ruff_has_fewer_defaults(judge):
    assert judge(SWALLOW, "uv run ruff check", {**SOURCE, "uv.lock": LOCKED_OLD}).verdict == "sign"


def test_the_nearest_ruff_file_applies_with_what_it_extends(judge):
    files = {**SOURCE, "base.toml": SELECTS_PRINT, "src/ruff.toml": 'extend = "../base.toml"\n'}
    assert judge(PRINT, "ruff check .", files).controls[0].evidence[-1].path == "base.toml"


def test_one_linted_package_of_two_is_an_incomplete_door(judge):
    files = {"api/app.py": "", "api/ruff.toml": SELECTS_PRINT, "worker/job.py": ""}
    control = judge(PRINT, "ruff check api", files).controls[0]
    assert control.verdict == "door"
    assert control.properties.complete.is_no
    assert "worker/job.py" in control.properties.complete.why


def test_a_linter_for_a_corner_of_the_scope_is_no_door(judge):
    files = {f"worker/job{number}.py": "" for number in range(20)} | {"api/app.py": "", "api/ruff.toml": SELECTS_PRINT}
    assert judge(PRINT, "ruff check api", files).verdict == "sign"


@pytest.mark.parametrize(
    ("rule", "command", "files", "verdict"),
    [
        (BARE, "flake8", {}, "door"),
        (BARE, "flake8", {".flake8": "[flake8]\nextend-ignore =\n    E203,\n    E722\n"}, "sign"),
        (BARE, "flake8", {"setup.cfg": "[flake8]\nper-file-ignores = orders.py:E722,F401\n"}, "sign"),
        (BARE, "flake8 --select=E9,F63", {}, "sign"),
        (PRINT, "flake8", {}, "sign"),
        (PRINT, "flake8", {"requirements-dev.txt": "flake8-print\n"}, "door"),
        (BARE, "pylint src", {}, "door"),
        (BARE, "pylint src", {".pylintrc": "[MESSAGES CONTROL]\ndisable=W0702\n"}, "sign"),
        (BARE, "pylint --fail-under=8 src", {}, "warning"),
        ("Never pass `shell=True`.", "bandit -r src", {}, "door"),
        ("Never pass `shell=True`.", "bandit -r src -s B602", {}, "sign"),
        ("Keep lines under 88 characters.", "black --check .", {}, "door"),
        ("Keep lines under 88 characters.", "black --check -l 120 .", {}, "sign"),
        ("Keep imports sorted.", "isort --check-only .", {}, "door"),
    ],
)
def test_other_linters(judge, rule, command, files, verdict):
    assert judge(rule, command, SOURCE | files).verdict == verdict


STRICT = "[tool.mypy]\nstrict = true\n"
OVERRIDE = '[[tool.mypy.overrides]]\nmodule = "{}"\ndisallow_untyped_defs = false\n'


@pytest.mark.parametrize(
    ("command", "files", "verdict"),
    [
        ("mypy src", {}, "sign"),
        ("mypy --strict src", {}, "door"),
        ("mypy src", {"pyproject.toml": STRICT}, "door"),
        ("mypy src", {"pyproject.toml": STRICT + OVERRIDE.format("shop.*")}, "sign"),
        ("mypy src", {"pyproject.toml": STRICT + OVERRIDE.format("tests.*")}, "door"),
        ("mypy src", {"mypy.ini": "[mypy]\nstrict = True\n[mypy-shop.*]\nignore_errors = True\n"}, "sign"),
        ("mypy", {"pyproject.toml": STRICT + 'packages = ["billing"]\n'}, "sign"),
        ("pyright", {}, "sign"),
        ("pyright", {"pyrightconfig.json": '{"typeCheckingMode": "strict"}'}, "door"),
        ("pyright", {"pyrightconfig.json": '{"typeCheckingMode": "strict", "include": ["lib"]}'}, "sign"),
        ("pyright", {"pyrightconfig.json": '{"reportMissingParameterType": "warning"}'}, "warning"),
    ],
)
def test_type_annotations(judge, command, files, verdict):
    assert judge("All functions must have type hints.", command, SOURCE | files).verdict == verdict
