import subprocess
import sys
import unicodedata

import pytest
from hypothesis import given
from hypothesis import strategies as st

from gapscan import knowledge
from gapscan.model import Force, Stakes
from gapscan.prose import blocks, read_prose
from gapscan.prose.language import lexicon_for
from gapscan.prose.passages import Setting, passages_of
from gapscan.prose.statements import statements_of


@pytest.fixture
def rules_of(repo_of):
    return lambda text: read_prose(repo_of({"AGENTS.md": text}))[1]


def words(rules):
    return [rule.words for rule in rules]


def test_a_wrapped_sentence_has_its_own_lines(rules_of):
    text = """
        The parser is generated, e.g. from `a. b`, and that takes a minute or so. You must
        regenerate it after editing the grammar. It is slow.
        Never edit it.
        """
    assert [(rule.text, rule.line, rule.end_line) for rule in rules_of(text)] == [
        ("You must regenerate it after editing the grammar.", 1, 2),
        ("Never edit it.", 3, 3),
    ]


def test_a_sentence_ends_inside_its_closing_quote(rules_of):
    assert words(rules_of('The banner says "all good." Never trust the banner.')) == ["Never trust the banner."]


@pytest.mark.parametrize(
    "text",
    [
        "## Commands\n- `make dev` - Start the server\n- pnpm test - Run the tests\n- Build: `make all`",
        "## Layout\n- `api/`: handlers\n- `db/`: migrations and queries",
        "## Setup\n1. Install Docker\n2. Run `make up`",
        "## Stack\n- React 19\n- Postgres with pgvector",
        "## Rules\n**Why:** the cache must stay warm.",
        "## Allowed without asking\n- Edit source files\n- Run the tests",
        "## Linting\n- `make tidy` — auto-format (ruff)",
        "## Commands\n- Reformat the sources with `make tidy`",
        "## Testing\nTo run one case, use `make one`.",
        "## Commands\n| Command | Purpose |\n|-|-|\n| `make types` | The compiler (no emit) |",
        "## Build\n```sh\nmake all  # takes a minute\n```",
        "Should you ever edit this?",
        "```\nnever run this\n```\n\n<!--\nNever do that.\n-->\nText <!-- never this --> here.",
        "---\ndescription: Always use this skill\n---\n",
    ],
)
def test_what_only_informs_is_no_rule(rules_of, text):
    assert rules_of(text) == ()


@pytest.mark.parametrize(
    "text",
    [
        "ESLint rejects default exports.",
        "Commits on main are blocked by a hook.",
        "- Avoid mocks.",
        "A manual `npm publish` is blocked by hooks.",
        "Never do a manual rollback.",
        "Anti-patterns: nested ternaries",
        "## Architecture\n- Only the gateway opens sockets.",
        "## Architecture\n- Views cannot call `save()`.",
        "## Design\n| Invariant | Test |\n|---|---|\n| A job has one owner | unit |",
        "## Protected files\n- `schema.sql`",
        "- New endpoints need a test.",
        "## Code style\n- Line length: 100",
        "## Before merging\n- [ ] The changelog is updated",
        "| Topic | Convention |\n|---|---|\n| Quotes | double, in all files |",
        "## Never deploy by hand\nThe pipeline is slow.",
        "## Never deploy by hand\nNever run `make deploy`.",
        "<rules>\n    - Never guess a version.\n</rules>",
        "```\nsrc/\n  gen/   # clients, do not edit\n  api/   # handlers\n```",
        "Before committing, run:\n- `make lint` - the linter",
        "## Before committing\n- `make lint` - the linter",
        "## Commands\n- `make lint` (must pass)",
        "## Commands\n```sh\nmake all\nmake check  # before every commit\n```",
        "## Workflow\nA task is not done until the suite passes.",
        "## Review\nChanges that fail the linter will not be merged.",
        "## Go\nSources are formatted with `make fmt`.",
        "## Work\nAt least, before handoff:\n- `make lint`",
        "## Tooling\n- Package manager: yarn",
        "## Stack\n- pnpm only",
        "## Python\n- Line length 100",
        "## Testing\n- Coverage threshold: 90%",
        "## Merging\nA branch is ready once `make lint` is green.",
        "## Database\nMigrations are append-only.",
        "## Design\n- `core` has no dependency on `ui`",
        "## Settings\nA new option requires updating `options.toml`.",
        "## コーディング規約\n- インデントはタブ",
        "## 문서\n- 비밀번호는 로그에 남기지 않음",
    ],
)
def test_each_form_gives_one_rule(rules_of, text):
    assert len([rule for rule in rules_of(text) if not rule.text.endswith(":")]) == 1


@pytest.mark.parametrize(
    ("text", "force"),
    [
        ("## Never\n- Use `sudo`", Force.BAN),
        ("## Anti-patterns\n- Sleeping in tests", Force.BAN),
        ("## Prohibido\n- Borrar la base de datos", Force.BAN),
        ("**Do not edit:**\n- `gen/` (from the schema)", Force.BAN),
        ("- ❌ Global state", Force.BAN),
        ("- Use the logger, never `print`.", Force.BAN),
        ("- Use `uv`, not `pip`.", Force.BAN),
        ("## Never\n- Sleep in tests\n  - Use a fake clock instead", Force.ORDER),
        ("## Dos and don'ts\n- Use the logger", Force.ORDER),
        ("## Never swallow errors\n- Use the logger", Force.ORDER),
        ("Do not merge until:\n- Every check is green", Force.ORDER),
    ],
)
def test_force_is_stated_or_lent(rules_of, text, force):
    assert rules_of(text)[-1].force is force


def test_a_rule_carries_its_lead_in_and_the_commands_that_it_introduces(rules_of):
    item, introducer = rules_of("# Git\nNever touch:\n- `gen/`\n\nAlways run this first:\n```sh\nmake ci # slow\n```")
    assert item.lead_in == "Git\nNever touch:"
    assert introducer.passage == "Always run this first:\n`make ci`"


def test_a_heading_that_says_when_orders_the_commands_under_it(rules_of):
    heading, item = rules_of("## Before you push\n```sh\nmake ci\n```\n- Never skip it.")
    assert (heading.passage, heading.checkable) == ("Before you push\n`make ci`", True)
    assert item.text == "Never skip it."


@pytest.mark.parametrize(
    ("text", "clauses"),
    [
        ("Never edit `a/`, `b/` or `c/` by hand.", [f"Never edit `{name}/` by hand." for name in "abc"]),
        ("Run `make a` and `make b` before pushing.", [f"Run `make {name}` before pushing." for name in "ab"]),
        (
            "Never force push, skip hooks or amend commits",
            ["Never force push", "Never skip hooks", "Never amend commits"],
        ),
        ("No default exports, no barrel files", ["No default exports", "no barrel files"]),
        ("Do not commit `.env`; add keys to the sample.", ["Do not commit `.env`", "add keys to the sample."]),
        ("## Style\n- Form: 2-space indent, single quotes", ["Form: 2-space indent", "Form: single quotes"]),
        ("| Use | Not |\n|-|-|\n| `a` | `b` |", ["`a`, not `b`"]),
        ("Use `uv add`, not `pip install`.", [""]),
        ("Never call the binary; use `make run`.", [""]),
        ("Never run `a`; use `b` or `c`.", [""]),
        ("Do not mix `a` and `b`.", [""]),
        ("Run `make a` or `make b` before pushing.", [""]),
        ("Do not comment on issues or merge requests.", [""]),
    ],
)
def test_a_sentence_is_split_where_verdicts_can_differ(rules_of, text, clauses):
    assert [rule.clause for rule in rules_of(text)] == clauses


@pytest.mark.parametrize(
    ("text", "checkable", "stakes"),
    [
        ("Never run `git reset --hard`.", True, Stakes.HIGH),
        ("Never read `.env`.", True, Stakes.HIGH),
        ("Nunca subas credenciales al repositorio.", True, Stakes.HIGH),
        ("Never risk data loss without good reason.", False, Stakes.HIGH),
        ("Never delete `.env.example`.", True, Stakes.STYLE),
        ("Always ask before pushing.", True, Stakes.PROCESS),
        ("Explain your plan to the user.", False, Stakes.PROCESS),
        ("Use single quotes and trailing commas.", True, Stakes.STYLE),
        ("Keep functions small and focused.", False, Stakes.STYLE),
        ("Always update `CHANGELOG.md`.", True, Stakes.STYLE),
        ("Always follow `CONTRIBUTING.md`.", False, Stakes.STYLE),
        ("Ask before adding a dependency.", True, Stakes.PROCESS),
    ],
)
def test_checkability_and_stakes(rules_of, text, checkable, stakes):
    (rule,) = rules_of(f"- {text}")
    assert (rule.checkable, rule.stakes) == (checkable, stakes)


def test_ids_are_unique_and_survive_moving(rules_of):
    before = rules_of("- Never guess.\n- Never guess.\n- Always use UTC.")
    after = rules_of("# Title\n\n- Always use UTC.\n\n* Never  guess.\n* Never guess.")
    assert len({rule.id for rule in before}) == 3
    assert {rule.id for rule in before} == {rule.id for rule in after}


def test_of_repeats_the_standing_one_counts(repo_of):
    standing, repeat = read_prose(repo_of({".claude/agents/a.md": "**never** guess", "z/AGENTS.md": "Never guess."}))[1]
    assert (standing.path, standing.same_as, repeat.same_as) == ("z/AGENTS.md", "", standing.id)


def test_one_fragment_under_two_lead_ins_is_two_rules(rules_of):
    assert [rule.same_as for rule in rules_of("Never read:\n- `a/`\n\nNever edit:\n- `a/`")] == ["", ""]


@pytest.mark.parametrize("language", knowledge.names("languages"))
def test_each_language_reads_its_examples(rules_of, language):
    table = knowledge.load(f"languages/{language}")
    assert words(rules_of("\n\n".join(table["rules"] + table["not_rules"]))) == table["rules"]
    assert table["words"].keys() <= knowledge.load("languages/en")["words"].keys()


def test_structure_carries_a_language_without_a_file(rules_of):
    text = "## Zasady\n- Nigdy nie używaj `git push --force` na gałęzi\n\n## Pliki\n- `src/` - kod źródłowy aplikacji"
    assert [rule.line for rule in rules_of(text)] == [2]


CLEAN = "## Reglas\n\n- Jamás edites `gen/`.\n- Don't use `any`.\n  - Añade una prueba para cada función.\n"


@pytest.mark.parametrize(
    "saved",
    [
        CLEAN.replace("\n", "\r\n").encode(),
        CLEAN.encode("utf-8-sig"),
        CLEAN.encode("utf-16"),
        CLEAN.replace("'", "’").encode("cp1252"),
        unicodedata.normalize("NFD", CLEAN).encode(),
        CLEAN.replace("  - ", "\t*\t").replace("- ", "* ").encode(),
        CLEAN.replace("  - ", "   - ").replace("\n- ", "\n1) ").encode(),
        CLEAN.replace("- ", "• ").encode(),
    ],
)
def test_a_file_saved_another_way_gives_the_same_rules(rules_of, saved):
    clean, other = ([(rule.id, rule.line, rule.force, rule.checkable) for rule in rules_of(t)] for t in (CLEAN, saved))
    assert len(clean) == 3
    assert other == clean


@pytest.mark.parametrize(
    ("text", "cause"),
    [
        (">" * 1000 + " Never.", "nested"),
        ("- " * 500 + "a", "nested"),
        ("a\n" * 30_000, "lines"),
        ("a. " * 30_000, "sentences"),
    ],
    ids=["quotes", "lists", "lines", "sentences"],
)
def test_a_file_past_a_limit_is_listed_and_the_rest_is_read(repo_of, text, cause):
    repo = repo_of({"AGENTS.md": text, "GEMINI.md": "Never guess\n===\nAlways ask first."})
    assert words(read_prose(repo)[1]) == ["Always ask first."]
    (entry,) = repo.not_read
    assert entry.vital
    assert cause in entry.why


PIECES = [
    *'\n\n\n\t`*|>#:,;.()[]"\\禁\x0b\xa0',
    "- ",
    "1. ",
    "    ",
    "---",
    "```",
    "<!--",
    "-->",
    "<a>",
    "never ",
    "use ",
]


@given(st.lists(st.sampled_from(PIECES), max_size=60).map("".join))
def test_any_text_gives_sentences_within_its_lines(text):
    statements = statements_of(passages_of(blocks.parse_blocks(text), Setting()), lexicon_for(text))
    assert all(1 <= each.sentence.line <= each.sentence.end_line <= text.count("\n") + 1 for each in statements)


def test_another_user_of_mistletoe_gets_a_whole_one():
    program = (
        "from gapscan.prose.blocks import parse_blocks; parse_blocks('a');"
        "import mistletoe; assert '¿' in mistletoe.core_tokens.punctuation; print(mistletoe.markdown('a\\n='))"
    )
    assert subprocess.run([sys.executable, "-c", program], capture_output=True, check=True).stdout.startswith(b"<h1>a")


def test_a_list_of_what_a_command_runs_is_not_split(rules_of):
    assert len(rules_of("Before pushing, run the gate: `make gate` runs `vet`, `unit` and `docs`.")) == 1
