"""Checks that run as a stage of a Dockerfile: `docker build --target lint`, and `docker buildx bake lint`."""

import re
from collections.abc import Iterator

from gapscan.mechanisms.base import Survey
from gapscan.mechanisms.pipelines.arguments import parse
from gapscan.mechanisms.pipelines.launchers import from_root
from gapscan.mechanisms.pipelines.naming import Name
from gapscan.mechanisms.pipelines.steps import Command, Step, Task, logical_lines
from gapscan.model import Evidence
from gapscan.repo import Repo, join

_VALUED = (
    "-f",
    "--file",
    "--target",
    "-t",
    "--tag",
    "--build-arg",
    "--platform",
    "--progress",
    "--set",
    "-o",
    "--output",
)
_STAGE = re.compile(r"(?i)FROM\s.*\sAS\s+(\S+)")
_RUN = re.compile(r"(?i)RUN\s(?:\s|\\\n|--[\w-]+=\S+)*+")
_BLOCK = re.compile(r'(?m)^(?:target|group) "([\w-]+)" \{((?:\n[^}\n].*|\n)*+)')
_SETTING = re.compile(r'(?m)^\s*+(\w+) *= *(\[[^\]]*+\]|".*")')


def _stage(repo: Repo, path: str, name: str, folder: str) -> Iterator[Task]:
    """Only a stage with a check's name: the others build an image, in folders that are not the repo's."""
    if not Name.of(name).is_a_check:
        return
    start, steps, is_inside = None, [], False
    for number, line in logical_lines(repo.text(path) or ""):
        if line.upper().startswith("FROM "):
            is_inside = bool((stage := _STAGE.match(line)) and stage[1] == name)
            start = Evidence(path, number, f"stage `{name}`") if is_inside else start
        elif is_inside and (run := _RUN.match(line)):
            steps.append(Step(Evidence(path, number + run[0].count("\n")), folder, line[run.end() :]))
    if start:
        yield Task(name, start, tuple(steps))


def _baked(repo: Repo, names: list[str], folder: str, file: str) -> Iterator[Task]:
    blocks = {
        name: {key: re.findall(r'"([^"]*)"', value) for key, value in _SETTING.findall(body)}
        for name, body in _BLOCK.findall(repo.text(from_root(folder, file)) or "")
    }
    for name in names:  # it grows by the members of each group
        block = blocks.pop(name, {})
        names += block.get("targets", [])
        context = from_root(folder, "".join(block.get("context", ())))
        dockerfile = join(context, "".join(block.get("dockerfile", ["Dockerfile"])))
        yield from _stage(repo, dockerfile, "".join(block.get("target", ())), context)


def docker(survey: Survey, command: Command) -> list[Task]:
    arguments = parse([word for word in command.argv[1:] if word != "buildx"], _VALUED)
    verb, *operands = arguments.operands or [""]
    file = arguments.value("-f", "--file")
    if verb == "bake":
        return list(_baked(survey.repo, operands or ["default"], command.folder, file or "docker-bake.hcl"))
    if verb != "build":
        return []
    context = from_root(command.folder, "".join(operands[-1:]))
    path = from_root(command.folder, file) if file else join(context, "Dockerfile")
    return list(_stage(survey.repo, path, arguments.value("--target"), context))
