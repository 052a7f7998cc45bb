"""Which rules get a guard, and how far it reaches."""

import json

import pytest

import gapscan
from gapscan.render.priorities import fix_command

FILES = {"gen/api.py": "", "api/user.pb.go": "", "package.json": "{}"}


@pytest.mark.parametrize(
    ("rule", "act", "stopped", "spared"),
    [
        ("Never run `rm -rf /`.", "command", "rm -fR /", "rm -rf build"),
        ("Never run `wrangler deploy`; CI does that.", "command", "npx wrangler deploy --env x", "wrangler dev"),
        ("Use `uv run pytest`, never `pytest`.", "command", "pytest -x", "uv run pytest -x"),
        ("Never force push without `--force-with-lease`.", "command", "git push -f", "git push --force-with-lease"),
        ("Never force push, even if asked.", "command", "git push --force-with-lease", "git push"),
        ("Never create git tags.", "command", "git tag v2", "git tag --list 'v*'"),
        ("## Never\n\n- `git stash drop`", "command", "git -C . stash drop", "git stash list"),
        ("Never edit files in `gen/`.", "write", "gen/deep/new.py", "src/gen.py"),
        ("`gen/` is generated: do not edit it by hand.", "edit", "gen/api.py", "api/user.pb.go"),
        ("Never edit `*.pb.go`.", "edit", "other/order.pb.go", "api/user.go"),
        ("Never read `.env*` files.", "read", "api/.env.local", ".env.example"),
        ("Never delete `gen/`.", "command", "rm -rf gen", "rm -rf build"),
    ],
)
def test_a_guard_covers_what_the_rule_names_and_no_more(fixed, rule, act, stopped, spared):
    repo = fixed(FILES | {"CLAUDE.md": rule}, "--all")
    assert (repo.would(act, stopped), repo.would(act, spared)) == ("refused", "allowed"), repo.said


@pytest.mark.parametrize(
    ("rule", "line"),
    [
        ("Never merge a PR unless the user asks.", "gh pr merge 3"),
        ("Always ask before running `terraform apply`.", "terraform apply"),
        ("Do not run `npm publish` without approval.", "npm publish"),
        ("## Ask first\n\n- `git push`", "git push"),
        ("Never force push to shared branches.", "git push -f"),
    ],
)
def test_a_rule_that_leaves_it_to_a_person_asks(fixed, rule, line):
    assert fixed({"CLAUDE.md": rule}, "--all").would("command", line) == "asked"


def test_asking_is_never_turned_into_refusing(fixed):
    rule = "Never merge a PR unless the user asks.\n"
    repo = fixed({"AGENTS.md": rule, "GEMINI.md": rule, ".codex/config.toml": ""})
    assert repo.would("command", "gh pr merge 3", "codex") == "asked"
    assert repo.would("command", "gh pr merge 3", "gemini") == "allowed"
    assert "Gemini CLI has no way to ask" in repo.said


@pytest.mark.parametrize(
    ("rule", "why"),
    [
        ("Never run `npm install` from the root.", '"from the root"'),
        ("Never run `prisma migrate dev` in production.", '"in production"'),
        ("When a release is under way, never run `git push`.", '"When a release is"'),
        ("## In production\n\n- Never run `make seed`.", '"production"'),
        ("Never edit `gen/` unless the generator is broken.", '"unless the generator is"'),
        ("Never run `terraform apply` in production without approval.", '"in production"'),
        ("Do not edit generated files.", "cannot tell which"),
        ("Never run `git`.", "would also stop `git status`"),
    ],
)
def test_nothing_is_offered_where_a_guard_would_overdo_it(fixed, rule, why):
    repo = fixed({"CLAUDE.md": rule}, "--all")
    assert why in repo.said
    assert [path.name for path in repo.root.iterdir()] == ["CLAUDE.md"]


def test_the_report_offers_the_command_only_where_it_helps(scan):
    rules = "- Never force push.\n- Never run `make seed` in production.\n- No print statements.\n"
    assert [bool(fix_command(rule)) for rule in scan({"CLAUDE.md": rules}).rules] == [True, False, False]


def test_a_new_door_is_a_good_one(fixed):
    [rule] = gapscan.scan(fixed({"CLAUDE.md": "Never force push.\n"}).root).rules
    assert {name: answer.why for name, answer in rule.controls[0].properties.items() if not answer.is_yes} == {}


def test_the_native_rule_stands_alone_where_it_is_enough(fixed):
    settings = '{"sandbox": {"enabled": true}}'
    repo = fixed(FILES | {"CLAUDE.md": "Never edit `gen/`.\n", ".claude/settings.json": settings}, "--all")
    assert json.loads(repo.text(".claude/settings.json"))["permissions"] == {"deny": ["Edit(/gen/**)"]}
    assert not repo.has_guard


def test_a_rule_binds_only_the_agents_that_are_told_it(fixed):
    files = {
        "CLAUDE.md": "Never force push.\n",
        "AGENTS.md": "Never run `git reset --hard`.\n",
        ".codex/config.toml": "",
    }
    repo = fixed(files)
    assert [repo.would("command", "git push -f", agent) for agent in ("claude", "codex")] == ["refused", "allowed"]
    assert repo.would("command", "git reset --hard", "codex") == "refused"


def test_nothing_is_offered_while_hooks_are_switched_off(fixed):
    repo = fixed({"CLAUDE.md": "Never force push.\n", ".claude/settings.json": '{"disableAllHooks": true}'})
    assert "`disableAllHooks` switches off every hook" in repo.said
    assert not repo.has_guard


def test_a_code_rule_gets_its_linter_setting(fixed):
    assert "T201" in fixed({"CLAUDE.md": "No print statements.\n", "src/app.py": "x = 1\n"}, "print").said
