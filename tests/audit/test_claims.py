import pytest


def outcome(report):
    return report.rules[0].verdict, [finding.check for finding in report.findings if finding.family == "false-claim"]


@pytest.mark.parametrize(
    "rule",
    [
        "No sleeps in handlers (enforced by `scripts/no-sleep.sh`).",
        "Never sleep in a handler. This is checked by `scripts/no-sleep.sh`.",
        "Nunca duermas en un handler: lo bloquea `scripts/no-sleep.sh`.",
    ],
)
def test_a_claim_that_names_a_missing_file_is_a_costume(scan, rule):
    report = scan({"CLAUDE.md": f"- {rule}\n"})
    assert outcome(report) == ("costume", ["false-claim/missing-file"])
    assert not report.gate.passed


def test_a_claim_of_a_mechanism_that_the_repo_lacks_is_only_inferred(scan):
    report = scan({"CLAUDE.md": "- Never run `helm uninstall` (blocked by a hook).\n"})
    assert outcome(report) == ("costume", ["false-claim/no-such-mechanism"])
    assert report.gate.passed


@pytest.mark.parametrize(("tool", "is_door"), [("depcruise src", True), ("eslint src", False)])
def test_a_named_task_is_believed_if_its_tool_has_one_purpose(scan, tool, is_door):
    files = {
        "CLAUDE.md": "- Keep to the arrows above (enforced by `npm run check:arrows`).\n",
        "package.json": f'{{"scripts": {{"check:arrows": "{tool}"}}}}',
        ".github/workflows/ci.yml": "on: pull_request\njobs:\n  a:\n    steps:\n      - run: npm run check:arrows\n",
    }
    assert (scan(files).rules[0].verdict == "door") is is_door


def test_a_named_file_that_exists_is_not_believed(scan):
    files = {"CLAUDE.md": "- Never run `helm uninstall` (enforced by `tools/gate.py`).\n", "tools/gate.py": "pass\n"}
    assert outcome(scan(files)) == ("unknown", [])


@pytest.mark.parametrize(
    "rule",
    [
        "Never push to main (enforced by branch protection).",
        "Never run `helm uninstall`; this is not enforced by a hook.",
        "Inputs must be validated with `lib/schema.ts`.",
    ],
)
def test_what_is_no_claim_about_the_repo_is_no_costume(scan, rule):
    verdict, findings = outcome(scan({"CLAUDE.md": f"- {rule}\n"}))
    assert (verdict in ("sign", "judgment"), findings) == (True, [])


@pytest.mark.parametrize(
    ("task", "step", "verdict"),
    [
        ("widgets", "make widgets", "door"),
        ("widgets", "make widgets || true", "warning"),
        ("widgets", "make lint", "sign"),
        ("lint", "make lint", "sign"),
    ],
)
def test_a_task_that_a_claim_names_is_followed_to_its_trigger(scan, task, step, verdict):
    files = {
        "CLAUDE.md": f"- Every widget must have a `.story` file (enforced by `make {task}`).\n",
        "Makefile": "widgets:\n\tstorycheck src\nlint:\n\truff check\n",
        ".github/workflows/ci.yml": f"on: pull_request\njobs: {{a: {{steps: [{{run: {step}}}]}}}}",
    }
    assert outcome(scan(files)) == (verdict, [])
