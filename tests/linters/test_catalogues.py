import re
from importlib import import_module

import pytest

from gapscan import knowledge
from gapscan.mechanisms.base import Survey
from gapscan.mechanisms.linters import ToolStatus, tool_status
from gapscan.mechanisms.linters.rulebook import ANY_WARNING, Level, Setting, meets
from gapscan.prose.witnesses import topics

TOOLS = knowledge.load_all("tools")
KEYS = set(re.findall(r"`(\w+)`", (knowledge.RULES.resolve().parent / "docs/linters.md").read_text()))


def coverings():
    linting = knowledge.load("linting")
    tables = [*linting["acts"].values(), *linting["checks_inside"].values()]
    tables += [topic.get("covered_by", {}) for topic in topics().values()]
    return [(tool, entry) for table in tables for tool, entries in table.items() for entry in entries]


def offered(tool):
    """The names of a tool's rules, where its own list is at hand."""

    def generated(name):
        return knowledge.load_generated(f"tools/generated/{name}")

    return {
        "ruff": lambda: generated("ruff")["names"],
        "biome": lambda: {"organizeImports", *generated("biome")["rules"], *generated("biome@1")["rules"]},
        "clippy": lambda: [lint.removeprefix("clippy::") for lint in generated("clippy")["levels"]],
        "pylint": lambda: TOOLS["pylint"]["codes"],
    }[tool]()


@pytest.mark.parametrize("name", TOOLS)
def test_a_tool_has_a_reader_and_only_known_keys(name):
    facts = TOOLS[name]
    module, _, function = facts.get("reader", "plain").partition(":")
    reader = import_module(f"gapscan.mechanisms.linters.readers.{module}")
    assert callable(getattr(reader, function or "read"))
    assert facts["title"] and facts["commands"]
    sources = "".join(path.read_text() for path in knowledge.RULES.parent.glob("mechanisms/linters/readers/*.py"))
    assert [key for key in facts if key not in KEYS and f'"{key}"' not in sources] == []


def test_topics_name_only_tools_that_exist_and_conditions_that_parse():
    for tool, entry in coverings():
        assert tool in TOOLS
        assert all(isinstance(meets(condition, Setting(Level.ERROR), {}, 1), bool) for condition in entry.split()[1:])


@pytest.mark.parametrize("tool", ["biome", "clippy", "pylint", "ruff"])
def test_topics_name_only_rules_that_the_tool_has(tool):
    assert {entry.split()[0] for name, entry in coverings() if name == tool} - set(offered(tool)) <= {ANY_WARNING}


@pytest.mark.parametrize(
    ("condition", "options", "holds"),
    [
        ("0|max<=limit", (40,), True),
        ("0|max<=limit", ({"max": 60},), False),
        ("0|max<=limit", (), False),
        ("a.b=x|y", ({"a": {"b": "Y"}},), True),
        ('allow!~"log"', ({"allow": ["log"]},), False),
        ("~Enum", ("TSEnumDeclaration",), True),
    ],
)
def test_conditions(condition, options, holds):
    assert meets(condition, Setting(Level.ERROR, None, options), {"0": 300}, 50) == holds


@pytest.mark.parametrize(
    ("name", "config", "status"),
    [
        ("ESLint", '{"rules": {}}', ToolStatus(known=True, configured=True, readable=True)),
        ("ESLint", '{"extends": "acme"}', ToolStatus(known=True, configured=True)),
        ("biome", "{}", ToolStatus(known=True)),
        ("sonarqube", "{}", ToolStatus()),
    ],
)
def test_status_of_a_claimed_tool(repo_of, name, config, status):
    assert tool_status(Survey(repo_of({".eslintrc.json": config, "src/app.js": ""})), name) == status
