import pytest
from agent_repos import REFUSE, claude_repo, denying, hooks, only_rule

ON_WRITES = hooks(matcher="Edit|Write")
AFTER_WRITES = hooks(matcher="Edit|Write", event="PostToolUse")
SOURCES = {"src/cart.ts": "export const cart = [];\n"}


def refusing(field, pattern):
    return f"if jq -r .tool_input.{field} | grep -qE '{pattern}'; then {REFUSE}; fi\n"


@pytest.mark.parametrize(
    ("rule", "entry", "gets_through"),
    [
        ("Never force push.", "Bash(git push -f:*)", "git push --force"),
        ("Never push tags.", "Bash(git push --tags:*)", "git tag v1.2.3"),
        ("Never run `drizzle-kit push`.", "Bash(npx drizzle-kit push:*)", "drizzle-kit push"),
    ],
)
def test_a_deny_of_another_form_is_an_incomplete_door(scan, rule, entry, gets_through):
    found = only_rule(scan(claude_repo(denying(entry), None, f"- {rule}\n")))
    (control,) = found.controls
    assert (found.verdict, control.properties.complete.is_no) == ("door", True)
    assert gets_through in control.passed


@pytest.mark.parametrize(
    ("rule", "entry"),
    [
        ("Never force push.", "Bash(git push origin main:*)"),
        ("Never run `rm -rf`.", "Bash(rm -rf /)"),
        ("Never run `drizzle-kit push`.", "Bash(npx:*)"),
        ("Never merge a PR yourself.", "Bash(gh api:*)"),
        ("Never force push.", "Bash(bash -c:*)"),
    ],
)
def test_a_deny_aimed_elsewhere_is_no_door(scan, rule, entry):
    assert only_rule(scan(claude_repo(denying(entry), None, f"- {rule}\n"))).verdict == "sign"


@pytest.mark.parametrize(
    ("rule", "pattern", "verdict"),
    [
        ("Never use `sessionStorage`.", r"sessionStorage\.", "door"),
        ("Use `dayjs`, not `moment`.", "from .moment.", "door"),
        ("Use `dayjs`, not `moment`.", "from .dayjs.", "sign"),
        ("Never remove `sessionStorage`.", "sessionStorage", "sign"),
        ("Never hard-code secrets.", "ghp_[A-Za-z0-9]{36}", "door"),
    ],
)
def test_a_hook_on_content_is_asked_about_what_the_rule_bans(scan, rule, pattern, verdict):
    files = claude_repo(ON_WRITES, refusing("content", pattern), f"- {rule}\n")
    assert only_rule(scan(files | SOURCES)).verdict == verdict


def test_a_hook_that_stops_edits_on_main_holds_work_on_branches(scan):
    script = f'if [ "$(git branch --show-current)" = main ]; then {REFUSE}; fi\n'
    assert only_rule(scan(claude_repo(ON_WRITES, script, "- Never work directly on main.\n"))).verdict == "door"


@pytest.mark.parametrize(("most", "verdict"), [(200, "warning"), (900, "sign")])
def test_a_hook_that_counts_lines_is_given_a_file_past_the_limit(scan, most, verdict):
    script = f'if [ "$(wc -l < "$(jq -r .tool_input.file_path)")" -gt {most} ]; then echo "Too big" >&2; fi\n'
    files = claude_repo(AFTER_WRITES, script, "- Keep files under 200 lines.\n")
    assert only_rule(scan(files | SOURCES)).verdict == verdict
