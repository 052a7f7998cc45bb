import pytest

from gapscan.model import Scope
from gapscan.prose import Import, discovery, imports_of, looked_for, read_prose
from gapscan.repo import Folder, Repo

RULE = "- Never rename the tables.\n"


@pytest.fixture
def files_of(repo_of):
    return lambda files, *include: {file.path: file for file in read_prose(repo_of(files), include)[0]}


@pytest.mark.parametrize(
    ("path", "agent", "folder", "standing"),
    [
        ("CLAUDE.md", "claude", "", True),
        ("api/.claude/CLAUDE.md", "claude", "api", True),
        ("a b/ñ/GEMINI.md", "gemini", "a b/ñ", True),
        ("web/AGENTS.md", "codex", "web", True),
        (".claude/rules/db/sql.md", "claude", "", True),
        ("web/.cursor/rules/ui.mdc", "cursor", "web", True),
        (".github/instructions/go.instructions.md", "copilot", "", True),
        (".windsurf/rules/a.md", "windsurf", "", True),
        (".clinerules", "cline", "", True),
        (".clinerules/a.md", "cline", "", True),
        (".kiro/steering/a.md", "kiro", "", True),
        (".claude/skills/ship/SKILL.md", "claude", "", False),
        (".claude/commands/git/ship.md", "claude", "", False),
        (".agents/skills/ship/SKILL.md", "codex", "", False),
        (".github/prompts/ship.prompt.md", "copilot", "", False),
    ],
)
def test_each_place_is_found(files_of, path, agent, folder, standing):
    file = files_of({path: RULE})[path]
    assert agent in file.agents
    assert (file.scope, file.standing) == (Scope(folder), standing)


@pytest.mark.parametrize("path", ["bot/prompts/triage.txt", "docs/triage.prompt.md"])
def test_a_generic_prompt_is_told_to_no_agent(files_of, path):
    file = files_of({path: RULE})[path]
    assert (file.agents, file.standing) == ((), False)


def test_other_peoples_files_and_plain_documents_are_passed_over(files_of):
    paths = [
        "vendor/x/AGENTS.md",
        "tests/fixtures/CLAUDE.md",
        "out/CLAUDE.md",
        "README.md",
        ".claude/skills/a/notes.md",
    ]
    assert files_of({".gitignore": "out/"} | dict.fromkeys(paths, RULE)) == {}


@pytest.mark.parametrize(
    ("others", "is_told"),
    [({}, True), ({"CLAUDE.md": "Be brief."}, False), ({"CLAUDE.md": "@web/AGENTS.md"}, True)],
)
def test_claude_reads_agents_md_by_fallback_or_import(files_of, others, is_told):
    assert ("claude" in files_of({"web/AGENTS.md": RULE} | others)["web/AGENTS.md"].agents) is is_told


def test_settings_name_further_files(files_of):
    files = files_of(
        {
            ".gemini/settings.json": '{"context": {"fileName": ["AGENTS.md"]}}',
            ".codex/config.toml": 'project_doc_fallback_filenames = ["TEAM.md"]',
            "opencode.json": '{"instructions": ["docs/*.md"]}',
            "AGENTS.md": "One.",
            "TEAM.md": "Two.",
            "api/TEAM.md": "Three.",
            "docs/style.md": "Four.",
        }
    )
    assert "gemini" in files["AGENTS.md"].agents
    assert files["api/TEAM.md"].agents == ("codex",)
    assert files["docs/style.md"].agents == ("opencode",)
    assert "TEAM.md" not in files


@pytest.mark.parametrize(
    ("path", "front_matter", "globs"),
    [
        (".claude/rules/a.md", 'paths:\n  - "src/**/*.{ts,tsx}"\n  - db/**', ("src/**/*.{ts,tsx}", "db/**")),
        (".cursor/rules/a.mdc", "description: Use when: styling\nglobs: *.css, ui/*", ("**/*.css", "ui/*")),
        (".cursor/rules/a.mdc", "globs: *.css\nalwaysApply: true", ()),
        ("web/.cursor/rules/a.mdc", 'globs: ["src/**"]', ("web/src/**",)),
        (".github/instructions/a.instructions.md", "applyTo: '**'", ()),
    ],
)
def test_front_matter_gives_the_scope(files_of, path, front_matter, globs):
    assert files_of({path: f"---\n{front_matter}\n---\n{RULE}"})[path].scope.globs == globs


def test_imports_are_followed_round_a_cycle_and_never_out_of_the_repo(files_of):
    files = files_of({"CLAUDE.md": "@docs/a.md @../b.md", "docs/a.md": "See @b.md.", "docs/b.md": "@../CLAUDE.md"})
    assert {path: file.reached_from for path, file in files.items()} == {
        "CLAUDE.md": "",
        "docs/a.md": "CLAUDE.md",
        "docs/b.md": "docs/a.md",
    }
    assert "opencode" not in files["docs/b.md"].agents


def test_an_import_in_code_or_a_comment_or_an_address_is_none():
    text = "`@a.md` me@b.md\n```\n@c.md\n```\n<!-- @d.md -->\nAlso @my\\ notes.md.\n"
    assert imports_of(text) == (Import("my notes.md", 6),)


def test_a_document_ordered_read_is_marked_and_a_mere_mention_is_left(files_of):
    text = "Read [the guide](docs/a.md) first. The history is in docs/b.md.\n\nAlways follow:\n\n- `docs/c.md`\n"
    files = files_of({"AGENTS.md": text, "docs/a.md": "A.", "docs/b.md": "B.", "docs/c.md": "C."})
    assert {path: file.loaded for path, file in files.items()} == {
        "AGENTS.md": True,
        "docs/a.md": False,
        "docs/c.md": False,
    }


def test_links_and_duplicates_are_read_once(write):
    root = write({"docs/rules.md": RULE, "GEMINI.md": RULE, ".agents/skills/a/SKILL.md": "Never guess."})
    (root / "CLAUDE.md").symlink_to("docs/rules.md")
    (root / ".claude").mkdir()
    (root / ".claude/skills").symlink_to("../.agents/skills")
    (standing, skill), rules = read_prose(Repo(Folder(root)))
    assert (standing.path, standing.copies) == ("GEMINI.md", ("CLAUDE.md",))
    assert {"claude", "gemini"} <= set(standing.agents)
    assert (skill.path, skill.copies) == (".agents/skills/a/SKILL.md", (".claude/skills/a/SKILL.md",))
    assert "claude" in skill.agents
    assert len(rules) == 2


def test_a_lone_link_is_reported_by_its_real_file(write):
    root = write({"docs/rules.md": RULE})
    (root / "CLAUDE.md").symlink_to("docs/rules.md")
    (file,), _ = read_prose(Repo(Folder(root)))
    assert (file.path, file.copies, file.scope) == ("docs/rules.md", ("CLAUDE.md",), Scope())


def test_duplicates_in_two_folders_speak_for_both(files_of):
    assert files_of({"a/AGENTS.md": RULE, "b/AGENTS.md": RULE})["a/AGENTS.md"].scope == Scope("", ("a/**", "b/**"))


def test_prompts_inside_toml_and_workflows_keep_their_lines(repo_of):
    files = {
        ".gemini/commands/a.toml": 'description = "Never mind"\nprompt = """\nHello.\nNever push tags.\n"""\n',
        ".gemini/commands/b.toml": 'prompt = "Hello.\\n\\nNever push notes."\n',
        ".github/workflows/bot.yml": """
            jobs:
              review:
                steps:
                  - uses: anthropics/claude-code-action@v1
                    with:
                      prompt: >
                        Hello.
                        Never approve a change.
                      model: never use this
            """,
    }
    assert [(rule.text, rule.line, rule.file.agents) for rule in read_prose(repo_of(files))[1]] == [
        ("Never push tags.", 4, ("gemini",)),
        ("Never push notes.", 1, ("gemini",)),
        ("Never approve a change.", 8, ("claude",)),
    ]


def test_included_files_are_standing(files_of):
    files = files_of({"handbook/a.md": RULE, ".claude/commands/b.md": "Be brief."}, "handbook/*", ".claude/**")
    assert [(file.agents, file.standing) for file in files.values()] == [((), True), (("claude",), True)]


def test_a_huge_file_is_listed_as_not_read(repo_of):
    repo = repo_of({"CLAUDE.md": "a" * (discovery.CHARACTERS + 1), "GEMINI.md": RULE})
    assert [rule.path for rule in read_prose(repo)[1]] == ["GEMINI.md"]
    assert [(entry.path, entry.vital) for entry in repo.not_read] == [("CLAUDE.md", True)]


def test_what_is_looked_for_starts_with_the_common_names():
    assert looked_for()[0] == "CLAUDE.md"
    assert {"AGENTS.md", ".cursor/rules/", "*.prompt.md"} <= set(looked_for())
