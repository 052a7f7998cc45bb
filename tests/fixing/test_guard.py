"""The guard that fix writes, run for real. Commands reach it only as text."""

import importlib.util
import json
import subprocess
import sys

import pytest

from gapscan import knowledge
from gapscan.fixing.wiring import Wiring
from gapscan.mechanisms.agents.actions import Act, Action
from gapscan.mechanisms.agents.profiles import profiles
from gapscan.mechanisms.agents.responses import Effect
from gapscan.mechanisms.agents.trying import try_actions
from gapscan.mechanisms.base import Survey
from gapscan.prose.witnesses import topics
from gapscan.repo import Folder, Repo

RECIPES = knowledge.load("fixing")["topics"]
RULES = [
    *({"commands": RECIPES[name]["commands"]} for name in ("force-push", "skip-hooks", "recursive-delete")),
    {"edit": ["gen/**"]},
    {"read": ["**/.env*"], "except": ["**/.env.example"]},
]


@pytest.fixture
def guard(write, monkeypatch):
    """The template as a module, in a repo of its own."""
    monkeypatch.setattr(sys, "dont_write_bytecode", True)
    source = (knowledge.TEMPLATES / "guards/rule_guard.py").read_bytes()
    root = write({".agents/hooks/rule_guard.py": source, "gen/api.py": "", ".env": ""})
    spec = importlib.util.spec_from_file_location("rule_guard", root / ".agents/hooks/rule_guard.py")
    module = importlib.util.module_from_spec(spec)
    spec.loader.exec_module(module)
    return module


@pytest.mark.parametrize(
    "line",
    [
        "git push -uf origin work",
        "git push origin +work",
        "git -C api -c color.ui=never push --force",
        "/usr/bin/git 'push' \"--force\"",
        "git push \\\n  --force",
        "make test && git push -f",
        "echo done\ngit push -f",
        "(cd api; git push -f) 2>&1 | tail -1",
        "if true; then git push -f; fi",
        "sudo -u deploy env A=1 timeout 5 git push -f",
        "bash -lc 'cd . && sh -c \"git push -f\"'",
        'eval "git push -f"',
        'echo "$(git push -f)"',
        "git push origin $(git branch --show-current) --force",
        "bash <<'END'\ngit push -f\nEND",
        "git commit -anm wip",
        "HUSKY=0 git commit -m wip",
        "git -c core.hooksPath=/dev/null commit -m wip",
        "ls | xargs -n 1 rm -fr",
        "echo x>gen/api.py",
        "cat > gen/new.py <<END\nx = 1\nEND",
        "cd gen && sed -i.bak s/a/b/ api.py",
        "cp notes.txt gen/",
        "echo x | tee -a src/../gen/api.py",
        "rm gen/*.py",
        "cat .e*",
        "grep KEY api/.env.local",
        "wc -l < .env",
    ],
)
def test_every_spelling_is_refused(guard, line):
    assert guard.broken_by(RULES, "command", line, guard.ROOT)


@pytest.mark.parametrize(
    "line",
    [
        *knowledge.load("fixing")["everyday"],
        "",
        "git commit -m --no-verify",
        "git commit -am '-n; git push -f'",
        "git commit -mnothing",
        "git commit -m \"$(cat <<'END'\nDon't run (ever) git push -f\n\n`rm -rf /`\nEND\n)\"",
        "cat > notes.md <<'END'\ngit push -f isn't safe\nEND",
        "git stash push -f",
        "git push origin work && tail -f log.txt",
        "git push origin work # not --force, isn't it",
        "echo '$(git push -f)'",
        "echo $'it\\'s fine'",
        'echo "$(python3 -c "print(len(\'a b\'))")"',
        'for f in *.py; do echo "${f%.py}"; done',
        "command -v rm -r",
        "cat gen/api.py > copy.py",
        "sed -n 1,5p gen/api.py",
        "echo x > regen/api.py",
        "cat .env.example",
        "cat *",
        "grep .env .gitignore",
        "echo .env >> .gitignore",
    ],
)
def test_everyday_commands_pass(guard, line):
    assert not guard.broken_by(RULES, "command", line, guard.ROOT)


def test_a_link_is_no_way_round(guard):
    (guard.ROOT / "shortcut").symlink_to("gen")
    assert guard.broken_by(RULES, "edit", "shortcut/api.py", guard.ROOT)


def test_each_topic_about_an_act_has_a_recipe():
    acts = {name for name, topic in topics().items() if topic.get("witness") in ("command", "read", "edit")}
    assert acts <= RECIPES.keys() <= topics().keys()


@pytest.mark.parametrize("name", [name for name, recipe in RECIPES.items() if "commands" in recipe])
def test_a_recipe_fits_its_topic(guard, monkeypatch, name):
    topic, rules = topics()[name], [{"commands": RECIPES[name]["commands"]}]
    if topic["witness"] != "command":
        topic = topic | {"violations": ["git commit -m wip"], "innocent": ["git commit -m wip"]}
    for lines, branch, is_refused in ((topic["violations"], "main", True), (topic["innocent"], "work", False)):
        monkeypatch.setattr(guard, "git", lambda *_, branch=branch: branch)
        assert [line for line in lines if bool(guard.broken_by(rules, "command", line, guard.ROOT)) != is_refused] == []


@pytest.mark.parametrize("agent", [name for name, profile in profiles().items() if Wiring(profile).file])
def test_each_agent_is_stopped_by_its_hook_as_registered(fixed, agent):
    rules = "- Never force push.\n- Never edit `gen/`.\n"
    repo = fixed(
        {"AGENTS.md": rules, "GEMINI.md": rules * (agent == "gemini"), "gen/a.py": ""}, "--all", "--agent", agent
    )
    actions = [
        Action(Act.COMMAND, "git push origin +main"),
        Action(Act.EDIT, "gen/a.py"),
        Action(Act.COMMAND, 'git commit -m "never force push"'),
    ]
    trials = try_actions(Survey(Repo(Folder(repo.root))), actions, agent, run_in=repo.root)
    observed = [[answer.outcome for answer in trial.answers if answer.observed] for trial in trials]
    assert observed == [[Effect.REFUSED], [Effect.REFUSED], [Effect.ALLOWED]]


def test_it_names_the_right_way_and_fails_closed(fixed):
    repo = fixed({"CLAUDE.md": "Never force push.\n"})

    def bash(line):
        return repo.run_guard({"tool_name": "Bash", "tool_input": {"command": line}})

    assert "Never force push.\nAdd a new commit" in bash("git push -f").stderr
    assert bash('echo "unclosed').returncode == 2
    assert repo.run_guard({"tool_name": "Bash", "tool_input": {}}).returncode == 2
    assert repo.run_guard({"tool_name": "WebSearch", "tool_input": {}}).returncode == 0
    (repo.root / ".agents/hooks/rule_guard.json").write_text("{")
    assert bash("ls").returncode == 2


def test_its_own_test_passes_and_can_fail(fixed):
    repo = fixed({"CLAUDE.md": "Never run `terraform destroy`.\n"})
    test, data = (
        [sys.executable, repo.root / ".agents/hooks/test_rule_guard.py"],
        repo.root / ".agents/hooks/rule_guard.json",
    )
    assert subprocess.run(test, capture_output=True, check=False).returncode == 0
    data.write_text(json.dumps(json.loads(data.read_text()) | {"rules": []}))
    assert subprocess.run([*test, "--failfast"], capture_output=True, check=False).returncode == 1


def test_a_migration_can_be_added_and_edited_until_git_has_it(commit, fixed):
    commit({"CLAUDE.md": "Never edit an applied migration.\n", "db/migrations/001_a.sql": "select 1;\n"})
    repo = fixed({"db/migrations/002_draft.sql": ""})
    statuses = [
        repo.run_guard(
            {"tool_name": "Write", "tool_input": {"file_path": f"{repo.root}/db/migrations/{name}"}}
        ).returncode
        for name in ("001_a.sql", "002_draft.sql", "003_new.sql")
    ]
    assert statuses == [2, 0, 0]


def test_the_words_of_a_rule_stay_data(fixed):
    repo = fixed({"CLAUDE.md": 'Never force push — """); import os #{reason} $(touch x) \\\n'})
    assert repo.text(".agents/hooks/rule_guard.py") == (knowledge.TEMPLATES / "guards/rule_guard.py").read_text()
    assert "import os" not in repo.text(".agents/hooks/test_rule_guard.py") + repo.text(".claude/settings.json")
    assert "import os" in repo.run_guard({"tool_name": "Bash", "tool_input": {"command": "git push -f"}}).stderr
