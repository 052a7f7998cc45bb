"""The CI services in rules/pipelines/services.toml, whose commands are read without their finer conditions."""

import re
from collections.abc import Iterator

from gapscan import knowledge
from gapscan.knowledge import Table
from gapscan.mechanisms.base import Survey
from gapscan.mechanisms.pipelines.steps import text_start
from gapscan.mechanisms.pipelines.triggers.occasions import Occasion, ci_trigger
from gapscan.mechanisms.runs import Entry
from gapscan.model import Answer, Stage, no
from gapscan.repo import Node, Repo, join

_MOST_NODES = 5_000


def _holders(config: Node, service: Table) -> Iterator[tuple[Node, Occasion, Answer | None]]:
    """Each mapping, with the occasion and the excuse that it inherits."""
    waiting: list[tuple[Node, Occasion, Answer | None]] = [
        (config, Occasion(Stage.MERGE, "on every change", config.evidence()), None)
    ]
    for _ in range(_MOST_NODES):
        if not waiting:
            return
        node, occasion, excuse = waiting.pop()
        for key, value in node.items():
            if key in service.get("limits", ()) and not re.search(service["pull_requests"], str(value.plain())):
                occasion = Occasion(Stage.AFTER, "under a condition", value.evidence())
            if key in service.get("excuses", ()) and value.value not in (False, "fail"):
                excuse = no(f"`{key}` lets it fail", value.evidence())
        yield node, occasion, excuse
        inner = [(entry, occasion) for entry in node.entries()] if node.is_list else []
        for key, value in node.items():
            if key in service.get("late", ()):
                inner.append((value, Occasion(Stage.AFTER, f"under `{key}`", value.evidence())))
            elif key not in service.get("unused", ()) and key not in service["commands"]:
                inner.append((value, occasion))
        waiting += [(value, its_occasion, excuse) for value, its_occasion in reversed(inner)]


def _entries(repo: Repo, name: str, service: Table, path: str) -> Iterator[Entry]:
    options = ("errexit",) if service.get("errexit", True) else ()
    for holder, occasion, excuse in _holders(repo.yaml(path, vital=True), service):
        lines = [line for key in service["commands"] for line in holder[key].entries() if line.text]
        if lines:
            trigger = ci_trigger(f"a step of {name}", occasion, [holder.evidence()], excused=excuse)
            folder = join(holder[service.get("folder", "")].text)
            script = "\n".join(line.text.rstrip("\n") for line in lines)
            yield Entry(
                trigger, script, text_start(lines[0]), folder if repo.is_folder(folder) else "", options, {"CI": "true"}
            )


def entries(survey: Survey) -> Iterator[Entry]:
    for name, service in knowledge.load("pipelines/services").items():
        for pattern in service["files"]:
            for path in survey.repo.glob(pattern):
                yield from _entries(survey.repo, name, service, path)
