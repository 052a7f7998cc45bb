import pytest
from agent_repos import REFUSE, SETTINGS, as_file, claude_repo, denying, hooks

FILES = dict.fromkeys(
    ("pnpm-lock.yaml", "NOTICE.md", "widgets/base/knob.tsx", "design/notes/1.md", "net/vpc.tf"), "{}\n"
)


def verdict(scan, rule, settings, script=None):
    return scan(claude_repo(settings, script, f"- {rule}\n") | FILES).rules[0].verdict


@pytest.mark.parametrize(
    ("rule", "entry"),
    [
        ("You must not merge.", "Bash(gh pr merge:*)"),
        ("Get approval before installing any library.", "Bash(pnpm add *)"),
        ("Leave publishing to the maintainer.", "Bash(pnpm publish*)"),
        ("Deployments require explicit confirmation.", "Bash(wrangler deploy:*)"),
        ("Do not run migrations yourself.", "Bash(pnpm db:migrate)"),
        ("Do not rebase, tag or push unless I ask.", "Bash(git rebase:*)"),
        ("Never run `stack rm --yes`.", "Bash(pulumi stack rm:*)"),
        ("Always merge through `tools/ship.sh`.", "Bash(gh pr merge:*)"),
        ("Never rewrite the notice.", "Edit(/NOTICE.md)"),
        ("The base widgets are read-only.", "Edit(widgets/base/**)"),
        ("Old design notes must not be edited.", "Edit(design/notes/**)"),
        ("Never touch what I own. That includes `net/`.", "Edit(**/*.tf)"),
        ("Never open the vault folder.", "Read(vault/**)"),
        ("Never read `.env*`.", "Read(.env)"),
        ("Never edit `App.xcodeproj`.", "Edit(*.xcodeproj/**)"),
    ],
)
def test_an_entry_that_spells_all_that_a_rule_restricts_is_a_door(scan, rule, entry):
    assert verdict(scan, rule, denying(entry)) == "door"


@pytest.mark.parametrize(
    ("rule", "entry"),
    [
        ("Never merge two stores.", "Bash(git merge:*)"),
        ("When the build is red, never merge.", "Bash(gh pr merge:*)"),
        ("Never tag or push drafts.", "Bash(git tag:*)"),
        ("`out/` holds build output: never commit.", "Bash(git commit:*)"),
        ("Never push.", "Bash(docker push:*)"),
        ("Get approval before installing any library.", "Bash(npm install:*)"),
        ("Always commit with `git commit -S`.", "Bash(git commit:*)"),
        ("Never change the settings.", "Edit(.claude/settings.json)"),
        ("Never edit widgets.", "Edit(widgets/base/**)"),
        ("Never copy the notice.", "Edit(/NOTICE.md)"),
    ],
)
def test_an_entry_that_only_shares_a_word_with_a_rule_is_none(scan, rule, entry):
    assert verdict(scan, rule, denying(entry)) != "door"


@pytest.mark.parametrize(("ending", "expected"), [(REFUSE, "door"), ("exit 0", "sign")])
def test_a_command_in_a_hooks_pattern_is_confirmed_by_evaluation(scan, ending, expected):
    script = f"if jq -r .tool_input.command | grep -qE 'helm\\s+(rollback|uninstall)'; then {ending}; fi\n"
    assert verdict(scan, "Never run a Helm rollback.", hooks(), script) == expected


@pytest.mark.parametrize(
    ("pointer", "is_door"),
    [("Everything in AGENTS.md applies.", True), ("Ignore AGENTS.md.", False), ("A small shop.", False)],
)
def test_claudes_guards_count_for_a_file_that_it_is_sent_to(scan, pointer, is_door):
    settings = as_file(denying("Bash(git clean:*)"))
    report = scan({"CLAUDE.md": pointer, "AGENTS.md": "- Never run `git clean`.\n", SETTINGS: settings})
    (rule,) = (rule for rule in report.rules if rule.path == "AGENTS.md")
    assert (rule.verdict == "door") is is_door
