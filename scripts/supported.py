"""Write docs/supported.md from rules/."""

from collections.abc import Iterable, Sequence
from pathlib import Path

from gapscan import knowledge
from gapscan.knowledge import Table

PAGE = Path(__file__).parent.parent / "docs" / "supported.md"


def section(title: str, columns: Sequence[str], rows: Iterable[Sequence[str]]) -> str:
    lines = [columns, ["---"] * len(columns), *rows]
    table = "\n".join("| " + " | ".join(cell.replace("|", r"\|") for cell in line) + " |" for line in lines)
    return f"## {title}\n\n{table}\n"


def literals(names: Iterable[str]) -> str:
    return ", ".join(f"`{name}`" for name in names)


def merged(folder: str) -> Table:
    return {key: entry for table in knowledge.load_all(folder).values() for key, entry in table.items()}


def settings_files(agent: Table) -> list[str]:
    read = [file["glob"] for file in agent.get("files", ()) if "move_to" not in file]
    ignore = agent.get("ignore")
    return [*read, ignore["file"]] if ignore and "instead" not in ignore else read


def page() -> str:
    agents = knowledge.load_all("agents").values()
    tools = knowledge.load_all("tools").items()
    return "\n".join(
        [
            "# What is supported\n\nGenerated from `rules/` by `scripts/supported.py`. Do not edit.\n",
            section(
                "Agents",
                ["agent", "settings that it loads", "facts checked"],
                ([agent["title"], literals(settings_files(agent)), str(agent["checked"])] for agent in agents),
            ),
            f"## Task runners\n\n{literals(sorted(knowledge.load('pipelines/runners')['programs']))}\n",
            section(
                "Tools",
                ["id", "tool", "configs read"],
                ([f"`{name}`", tool["title"], literals(tool.get("configs", ()))] for name, tool in tools),
            ),
            section(
                "Checks",
                ["id", "finding"],
                ([f"`{name}`", check["title"]] for name, check in sorted(merged("checks").items())),
            ),
            section(
                "Topics",
                ["id", "kind of rule", "stakes"],
                (
                    [f"`{name}`", topic["title"], topic.get("stakes", "style")]
                    for name, topic in sorted(merged("topics").items())
                ),
            ),
        ]
    )


if __name__ == "__main__":
    PAGE.write_text(page(), encoding="utf-8")
