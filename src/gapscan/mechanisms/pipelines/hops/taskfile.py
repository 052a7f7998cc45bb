"""Task, of taskfile.dev."""

import re
from collections.abc import Iterator

from gapscan.evaluate.values import HOLE, is_known
from gapscan.evaluate.world import ROOT
from gapscan.mechanisms.base import Survey
from gapscan.mechanisms.pipelines.arguments import parse
from gapscan.mechanisms.pipelines.launchers import from_root
from gapscan.mechanisms.pipelines.steps import Command, Step, Task, missing, text_start
from gapscan.model import no
from gapscan.repo import Node, Repo, folder_of, join

NAMES = tuple(
    f"{stem}{dist}.{suffix}"
    for stem in ("Taskfile", "taskfile")
    for dist in ("", ".dist")
    for suffix in ("yml", "yaml")
)
_TEMPLATE = re.compile(r"\{\{-?\s*+([^{}]*?)\s*-?\}\}")
_MOST_INCLUDES = 4


def task(survey: Survey, command: Command) -> list[Task]:
    repo = survey.repo
    arguments = parse(command.argv[1:], ("-d", "--dir", "-t", "--taskfile", "-o", "--output"))
    named, start = arguments.value("-t", "--taskfile"), from_root(command.folder, arguments.value("-d", "--dir"))
    path = from_root(start, named) if named else repo.nearest(start, *NAMES)
    if not path or arguments.has("--list", "-l", "--list-all", "-a", "--dry", "--version"):
        return []
    given = {"CLI_ARGS": " ".join(arguments.rest), "ROOT_DIR": join(ROOT, folder_of(path))}
    given |= {word.partition("=")[0]: word.partition("=")[2] for word in arguments.operands if "=" in word}
    top, tasks = repo.yaml(path), []
    for name in filter(is_known, [word for word in arguments.operands if "=" not in word] or ["default"]):
        if found := _find(repo, top, name, folder_of(path), 0):
            file, node, folder = found
            prefix = name[: name.rfind(":") + 1] if file is not top else ""
            steps = _steps(file, node, folder, given, prefix, join(ROOT, path))
            tasks.append(Task(name, node.evidence(f"task `{name}`"), tuple(steps)))
        elif top["tasks"] and not top["includes"] and not any("*" in key for key, _ in top["tasks"].items()):
            tasks.append(missing(name, path))
    return tasks


def _find(repo: Repo, file: Node, name: str, folder: str, depth: int) -> tuple[Node, Node, str] | None:
    for key, node in file["tasks"].items():
        if name == key or name in node["aliases"].texts():
            return file, node, folder
    namespace, _, rest = name.partition(":")
    include = file["includes"][namespace]
    if not include or depth > _MOST_INCLUDES:
        return None
    place = join(folder_of(file.path), include["taskfile"].text or include.text)
    path = next(filter(repo.is_file, [place, *(join(place, each) for each in NAMES)]), None)
    inner = join(folder_of(file.path), include["dir"].text) if include["dir"] else folder
    return _find(repo, repo.yaml(path), rest or "default", inner, depth + 1) if path else None


def _steps(file: Node, node: Node, folder: str, given: dict[str, str], prefix: str, top: str) -> Iterator[Step]:
    values = {"TASKFILE_DIR": join(ROOT, folder_of(file.path)), **given}

    def filled(text: str) -> str:
        return _TEMPLATE.sub(lambda found: values.get(found[1].removeprefix("."), HOLE), text)

    for name, variable in [*file["vars"].items(), *node["vars"].items()]:
        values[name] = given.get(name) or (HOLE if variable.is_mapping else filled(variable.text)[:2000])
    inside = filled(node["dir"].text)
    folder = from_root(folder, inside) if is_known(inside) else folder
    options = ("errexit", *(["pipefail"] if "pipefail" in [*file["set"].texts(), *node["set"].texts()] else []))
    commands = [*node["cmds"].entries(), *node["cmd"].entries()] if node.is_mapping else node.entries()
    for item, is_call in [*((need, True) for need in node["deps"]), *((each, "task" in each) for each in commands)]:
        ignoring = next(
            (holder["ignore_error"] for holder in (item, node) if holder["ignore_error"].value is True), None
        )
        lost = no("`ignore_error` lets the task pass when it fails", ignoring.evidence()) if ignoring else None
        if is_call:
            called = item["task"].text or item.text
            settings = (f"{name}={filled(value.text)}" for name, value in item["vars"].items())
            argv = ("task", "-t", top, called[1:] if called.startswith(":") else prefix + called, *settings)
            yield Step(item.evidence(), folder, argv=argv, lost=lost)
        elif text := item["cmd"] or item:
            yield Step(text_start(text), folder, filled(text.text), options=options, lost=lost)
