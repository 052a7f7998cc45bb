import re
from pathlib import Path

import pytest
from agent_repos import NO_CLEAN, SETTINGS, as_file, checks, claude_repo, denying, hooks

from gapscan import knowledge
from gapscan.mechanisms import agents

CHAIN = {"CLAUDE.md": "@1.md\n"} | {f"{step}.md": f"@{step + 1}.md\n" for step in range(1, 5)} | {"5.md": NO_CLEAN}


@pytest.mark.parametrize(
    ("files", "causes"),
    [
        ({"CLAUDE.md": "Read AGENTS.md first.\n", "AGENTS.md": NO_CLEAN}, ["shadowed"]),
        ({"CLAUDE.md": "@AGENTS.md\n", "AGENTS.md": NO_CLEAN}, []),
        ({"CLAUDE.md": f"# Rules\n{NO_CLEAN}", "AGENTS.md": NO_CLEAN}, []),
        ({"AGENTS.md": NO_CLEAN, SETTINGS: "{}"}, []),
        ({"AGENTS.md": NO_CLEAN, "AGENTS.override.md": "- Use tabs.\n"}, ["shadowed"]),
        ({"AGENTS.md": NO_CLEAN, ".gemini/settings.json": "{}"}, ["not-read"]),
        ({"AGENTS.md": NO_CLEAN, ".gemini/settings.json": '{"context": {"fileName": "AGENTS.md"}}'}, []),
        ({"CLAUDE.md": NO_CLEAN, ".codex/config.toml": 'model = "any"'}, ["not-read"]),
        ({"CLAUDE.md": "@docs/rules.md\n"}, ["missing-import"]),
        ({"CLAUDE.md": "Ask @octocat. `@a.md` is an import. @~/mine.md\n"}, []),
        (CHAIN, ["import-depth"]),
        ({"claude.md": NO_CLEAN}, ["file-name"]),
        ({".cursor/rules/git.md": NO_CLEAN}, ["file-name"]),
        ({".github/instructions/git.md": NO_CLEAN}, ["file-name"]),
        ({".cursor/rules/git.mdc": NO_CLEAN}, ["manual-only"]),
        ({".cursor/rules/git.mdc": f"---\nalwaysApply: true\n---\n{NO_CLEAN}"}, []),
        ({".claude/rules/git.md": f"---\npaths: [lib/**]\n---\n{NO_CLEAN}", "src/a.py": ""}, ["idle-scope"]),
        ({".claude/rules/git.md": f"---\npaths: [src/**]\n---\n{NO_CLEAN}", "src/a.py": ""}, []),
        ({"CLAUDE.md": NO_CLEAN, SETTINGS: '{"claudeMdExcludes": ["**/CLAUDE.md"]}'}, ["excluded"]),
        (
            {"AGENTS.md": "Some notes.\n" * 9 + NO_CLEAN, ".codex/config.toml": "project_doc_max_bytes = 50"},
            ["too-long"],
        ),
    ],
)
def test_instructions_that_never_arrive(scan, files, causes):
    assert checks(scan(files), "unloaded-instructions") == causes


@pytest.mark.parametrize(
    ("permissions", "causes"),
    [
        ({"allow": ["Bash(uv run:*)"]}, ["any-code"]),
        ({"allow": ["Bash(uv run pytest:*)", "Bash(git status)"]}, []),
        ({"allow": ["Bash(git *)"]}, ["banned-command"]),
        ({"allow": ["Bash(git clean)"], "deny": ["Bash(git clean *)"]}, []),
    ],
)
def test_grants_in_a_terminal(scan, permissions, causes):
    assert checks(scan(claude_repo({"permissions": permissions}, "")), "broad-grant") == causes


@pytest.mark.parametrize(
    ("step", "causes"),
    [
        (
            "{uses: anthropics/claude-code-action@v1, with: {claude_args: '--allowedTools \"Read,Bash(npx:*)\"'}}",
            ["any-code"],
        ),
        ("{uses: anthropics/claude-code-action@v1, with: {allowed_tools: 'Bash(git:*)'}}", ["banned-command"]),
        (
            "{uses: anthropics/claude-code-action@v1, with: {claude_args: '--disallowedTools Bash'}}",
            [],
        ),
        ("{uses: anthropics/claude-code-action@v1, with: {prompt: 'Never pass --allowedTools Bash.'}}", []),
        ("{run: claude -p hello --dangerously-skip-permissions}", ["any-code"]),
        ("{uses: openai/codex-action@v1, with: {sandbox: danger-full-access}}", ["any-code"]),
    ],
)
def test_grants_in_a_ci_job(scan, step, causes):
    workflow = f"on: issue_comment\njobs:\n  agent:\n    steps:\n      - {step}\n"
    assert checks(scan({"CLAUDE.md": NO_CLEAN, ".github/workflows/agent.yml": workflow}), "broad-grant") == causes


def test_a_finding_points_at_the_thing_to_change(scan):
    settings = as_file(denying("Read(.env)", "Write(gen/**)"))
    (finding,) = scan({SETTINGS: settings}).findings
    assert finding.subject in settings.splitlines()[finding.line - 1]
    assert "Edit(gen/**)" in finding.fix


def test_hooks_and_permission_lists_are_listed_as_guards(scan):
    report = scan(claude_repo(hooks() | denying("Read(.env)")))
    assert {guard.kind for guard in report.guards} == {"agent-hook", "permission"}


@pytest.mark.parametrize(
    "junk", [None, 7, "text", [], [[]], [None, 7], {"hooks": 7}, [{"hooks": [7, {"command": 7, "args": {}}]}]]
)
def test_settings_of_any_shape_are_read_without_an_error(scan, junk):
    settings = as_file(
        {
            "hooks": dict.fromkeys(("PreToolUse", "preToolUse", "BeforeTool"), junk),
            "permissions": {"deny": junk},
            "permission": junk,
            "tools": {"core": junk},
            "sandbox": junk,
        }
    )
    paths = (
        SETTINGS,
        ".gemini/settings.json",
        ".cursor/hooks.json",
        ".cursor/cli.json",
        ".github/hooks/a.json",
        "opencode.json",
        ".codex/rules/a.rules",
    )
    report = scan({"AGENTS.md": NO_CLEAN, **dict.fromkeys(paths, settings)})
    assert not [one for one in report.not_read if "internal error" in one.why]


def test_every_cause_in_the_source_is_explained():
    source = "\n".join(path.read_text() for path in Path(agents.__file__).parent.rglob("*.py"))
    causes = set(re.findall(r'(?:Fault|_finding)\(\s*"([a-z-]+)"', source)) - {"too-late"}  # never a finding
    families = ("dead-guard", "unloaded-instructions", "broad-grant")
    assert causes == {check.partition("/")[2] for name in families for check in knowledge.load(f"checks/{name}.agents")}
