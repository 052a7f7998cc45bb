import pytest

PYTHON = """
import sys
from pathlib import Path

ALLOWED = ("time.sleep",)
CLOCKS = ("datetime.utcnow",)

def problems():
    found = []
    for path in Path("src").rglob("*.py"):
        for line in path.read_text().splitlines():
            if any(clock in line for clock in CLOCKS) and not any(name in line for name in ALLOWED):
                found.append(f"{path}: reads the clock; use clock.now() instead")
    return found

def main():
    found = problems()
    if found:
        print("\\n".join(found))
        END

main()
"""
JAVASCRIPT = """
import { readFileSync, readdirSync } from "node:fs";

let failed = false;
for (const name of readdirSync("migrations")) {
  if (!/-- rollback/.test(readFileSync(`migrations/${name}`, "utf8"))) {
    console.error(`${name}: migration has no rollback section`);
    failed = true;
  }
}
if (failed) process.exit(1);
"""
CLOCK = "Never call `datetime.utcnow()`."
RUN = "python scripts/check_clock.py"


def validator(end="sys.exit(1)"):
    return {"scripts/check_clock.py": PYTHON.replace("END", end)}


def test_a_validator_that_fails_is_a_door(judge):
    control = judge(CLOCK, validator(), RUN)
    assert control.verdict == "door"
    assert control.properties.explains.is_yes


def test_a_validator_that_only_prints_is_a_warning(judge):
    assert judge(CLOCK, validator("return"), RUN).questions.refuses.is_no


def test_a_status_that_is_returned_and_dropped_is_a_warning(verdict):
    assert verdict(CLOCK, validator("return 1"), RUN) == "warning"


def test_a_validator_that_nothing_runs_is_a_warning(judge):
    assert judge(CLOCK, validator()).stage == "manual"


def test_a_check_that_nothing_calls_is_a_costume(verdict):
    text = PYTHON.replace("END", "sys.exit(1)").replace("found = problems()", "found = []")
    assert verdict(CLOCK, {"scripts/check_clock.py": text}, RUN) == "costume"


def test_what_a_validator_exempts_is_not_banned(verdict):
    assert verdict("Never call `time.sleep()`.", validator(), RUN) == "sign"


def test_a_validator_must_be_given_the_flag_that_makes_it_fail(verdict):
    files = validator('if "--strict" in sys.argv:\n            sys.exit(1)')
    assert verdict(CLOCK, files, RUN) == "warning"
    assert verdict(CLOCK, files, f"{RUN} --strict") == "door"


def test_a_message_that_restates_the_rule_links_it(verdict):
    files, run = {"tools/migrations.mjs": JAVASCRIPT}, "node tools/migrations.mjs"
    assert verdict("Every migration must have a rollback section.", files, run) == "door"
    assert verdict("Every migration must have a ticket number.", files, run) == "sign"


def test_a_step_that_checks_the_pull_request_is_linked(verdict):
    step = (
        'if ! echo "$BODY" | grep -q "## Risks"; then\n  echo "The PR description needs a Risks section"\n  exit 1\nfi'
    )
    assert verdict("Every PR description must have a Risks section.", {}, step) == "door"


@pytest.mark.parametrize(
    ("step", "expected"),
    [
        ("if grep -rn HACK src; then exit 1; fi", "door"),
        ("! git grep -nE 'HACK|XXX'", "door"),
        ("grep -rq HACK src && exit 1 || true", "door"),
        ('test -z "$(grep -rl HACK src)"', "door"),
        ("if git diff origin/main | grep '^+.*HACK'; then exit 1; fi", "door"),
        ("grep -rn HACK src || true", "warning"),
        ('if grep -rn HACK src; then echo "found some"; fi', "warning"),
        ("! grep -rn HACK src\necho done", "warning"),
        ("grep -rn HACK src", "sign"),
        ("if grep -rn XXX src; then exit 1; fi", "sign"),
        ("if grep -rn HACK docs; then exit 1; fi", "sign"),
        ("if grep -n HACK build.log; then exit 1; fi", "sign"),
        ("if make | grep HACK; then exit 1; fi", "sign"),
    ],
)
def test_a_grep_is_traced(verdict, step, expected):
    assert verdict("Never leave `HACK` in the source.", {"src/a.py": "", "docs/a.md": ""}, step) == expected


def test_a_grep_must_cover_the_language_of_the_violation(verdict):
    rule, files = "Never use `console.log`.", {"src/a.ts": ""}
    assert verdict(rule, files, r"! grep -rE 'console\.log\(' --include='*.ts' src") == "door"
    assert verdict(rule, files, r"! grep -rE 'console\.log\(' --include='*.html' src") == "sign"


def test_a_pygrep_hook_is_traced(judge):
    config = r"""
    repos:
      - repo: local
        hooks:
          - {id: no-raw-shell, name: no raw shell, language: pygrep, entry: 'os\.system\('}
    """
    control = judge("Never call `os.system()`.", {".pre-commit-config.yaml": config})
    assert (control.verdict, control.basis) == ("door", "traced")


SEMGREP = """
rules:
  - id: no-pickle
    languages: [python]
    severity: ERROR
    message: Load JSON.
    pattern: pickle.loads(...)
"""


@pytest.mark.parametrize(("flag", "expected"), [("--error", "door"), ("", "warning")])
def test_semgrep_fails_only_when_told_to(verdict, flag, expected):
    run = f"semgrep scan --config rules {flag}"
    assert verdict("Never use `pickle.loads`.", {"rules/safe.yml": SEMGREP}, run) == expected


@pytest.mark.parametrize(("level", "expected"), [("error", "door"), ("warning", "warning"), ("off", "sign")])
def test_an_ast_grep_rule_must_be_an_error(verdict, level, expected):
    files = {
        "sgconfig.yml": "ruleDirs: [lint]",
        "lint/storage.yml": f"id: storage\nseverity: '{level}'\nrule:\n  pattern: localStorage.setItem($$$)",
    }
    assert verdict("Never call `localStorage.setItem`.", files, "ast-grep scan") == expected


@pytest.mark.parametrize(("level", "expected"), [("error", "door"), ("warn", "warning"), ("off", "sign")])
def test_a_local_eslint_rule_must_be_turned_on(verdict, level, expected):
    files = {
        "eslint.config.js": f'export default [{{ rules: {{ "local/no-inline-colors": "{level}" }} }}];',
        "eslint-rules/no-inline-colors.js": "export const create = (c) => ({ Literal: (node) => c.report({ node }) });",
    }
    assert verdict("No inline colors.", files, "npx eslint .") == expected


@pytest.mark.parametrize(("enabled", "expected"), [("true", "door"), ("false", "sign")])
def test_a_custom_cop_must_be_enabled(verdict, enabled, expected):
    files = {
        ".rubocop.yml": f"require: [./cops/clock]\nShop/Clock:\n  Enabled: {enabled}",
        "cops/clock.rb": 'class Clock < Base\n  MSG = "Do not call Date.today here."\nend',
    }
    assert verdict("Never call `Date.today`.", files, "bundle exec rubocop") == expected


@pytest.mark.parametrize(("act", "expected"), [("warnings.warn", "warning"), ("raise ValueError", "door")])
def test_a_conftest_check_sees_a_shortcut(scan, act, expected):
    conftest = f"""
    def pytest_collection_modifyitems(items):
        for item in items:
            if "assert True" in inspect.getsource(item.function):
                {act}(f"{{item.name}} holds a vacuous assertion")
    """
    workflow = "on: pull_request\njobs:\n  t:\n    runs-on: x\n    steps:\n      - run: pytest tests"
    report = scan({"AGENTS.md": "- Be kind.", "conftest.py": conftest, ".github/workflows/t.yml": workflow})
    verdicts = {shortcut.id: shortcut.verdict for shortcut in report.shortcuts}
    assert (verdicts["vacuous-assert"], verdicts["unbounded-retry"]) == (expected, "sign")


def test_a_search_for_a_changed_file_requires_that_change(verdict):
    step = "git diff --name-only origin/main | grep -q NEWS.md"
    assert verdict("Every PR must update `NEWS.md`.", {"NEWS.md": ""}, step) == "door"
    assert verdict("Every PR must update `README.md`.", {"README.md": ""}, step) == "sign"


def test_a_validator_with_a_test_of_its_own_is_tested(judge):
    proof = {"tests/test_check_clock.py": "def test_rejects_a_read_of_the_clock():\n    assert problems()"}
    assert judge(CLOCK, validator() | proof, RUN).properties.tested.is_yes


def test_a_rule_in_another_script_is_linked_by_its_literal(verdict):
    assert verdict("`datetime.utcnow` 사용 금지", validator(), RUN) == "door"
