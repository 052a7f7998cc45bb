"""tox environments, from tox.ini, setup.cfg, tox.toml or pyproject.toml."""

import re
from collections.abc import Iterator

from gapscan.evaluate.values import HOLE, is_known
from gapscan.mechanisms.base import Survey
from gapscan.mechanisms.pipelines.arguments import parse, words_of
from gapscan.mechanisms.pipelines.steps import Command, Step, Task, logical_lines
from gapscan.model import no
from gapscan.repo import Node, Repo, folder_of, globs, join

_SUBSTITUTION = re.compile(r"\{([^{}]*+)\}")
_FACTORS = re.compile(r"([\w!,{}.-]++):\s++(.*)", re.DOTALL)
_REFERENCE = re.compile(r"\{\[([^\]]++)\](\w++)\}")
_NAME = re.compile(r"(?:\{[^{}]*+\}|[^,\s{}])++")


def _ini(repo: Repo, path: str) -> Node:
    """Each value is the list of its lines."""
    sections: dict[str, Node] = {}
    keys: dict[str, Node] = {}
    lines: list[Node] = []
    for number, line in logical_lines(repo.text(path) or ""):
        text = line.replace("\\\n", " ").strip()
        if line.startswith("["):
            keys = {}
            sections |= dict.fromkeys(globs.expand_braces(text.strip("[]")), Node(path, number, keys))
            continue
        if line[:1].isalpha():
            key, _, text = text.partition("=")
            lines = []
            keys[key.strip()] = Node(path, number, lines)
        if text.strip() and text.strip()[0] not in "#;":
            lines.append(Node(path, number, text.strip()))
    return Node(path, 1, sections)


def _config(repo: Repo, folder: str) -> tuple[Node, Node, dict[str, Node], Node]:
    """The top table, the base environment, the named ones, and the whole file."""
    path = repo.nearest(folder, "tox.ini", "tox.toml") or repo.nearest(folder, "setup.cfg") or ""
    top = repo.toml(path) if path.endswith(".toml") else repo.toml(join(folder, "pyproject.toml"))["tool"]["tox"]
    if top and not path.endswith(".ini"):
        return top, top["env_run_base"], dict(top["env"].items()), top
    whole = _ini(repo, path)
    named = {name.removeprefix("testenv:"): section for name, section in whole.items()}
    return whole["tox"] or whole["tox:tox"], whole["testenv"], named, whole


def _names(texts: list[str]) -> list[str]:
    return [name for text in texts for item in _NAME.findall(text) for name in globs.expand_braces(item)]


def tox(survey: Survey, command: Command) -> list[Task]:
    arguments = parse(command.argv[1:], ("-e", "-c", "-f", "-m"))
    if arguments.has("--notest", "-l", "--version") or set(arguments.operands) & {"list", "config", "devenv"}:
        return []
    top, base, named, whole = _config(survey.repo, command.folder)
    wanted = _names(arguments.values("-e") or [command.env.get("TOXENV", "")])
    wanted = wanted or _names((top["envlist"] or top["env_list"]).texts()) or ["py"]
    tasks: dict[tuple[object, ...], Task] = {}
    for name in wanted:
        own = named.get(name, base)
        steps = tuple(_steps(name, own, base, whole, arguments.rest))
        if steps:  # environments that differ only in Python's version are followed once
            tasks.setdefault(
                tuple(step.argv for step in steps), Task(name, own.evidence(f"tox environment `{name}`"), steps)
            )
    return list(tasks.values())


def _applies(condition: str, name: str) -> bool:
    factors = name.split("-")
    return not is_known(name) or any(
        all((factor.lstrip("!") in factors) != factor.startswith("!") for factor in choice.split("-"))
        for choice in _names([condition])
    )


def _steps(name: str, own: Node, base: Node, whole: Node, posargs: list[str]) -> Iterator[Step]:
    def setting(*keys: str) -> Node:
        return next((holder[key] for holder in (own, base) for key in keys if key in holder), own[keys[0]])

    def substituted(found: re.Match[str]) -> str:
        key, _, default = found[1].partition(":")
        known = {"posargs": " ".join(posargs) or default, "envpython": "python", "env_python": "python"}
        return known.get(key, "." if key in ("toxinidir", "tox_root") else HOLE)

    excuse = setting("ignore_outcome")
    for written in [*setting("commands_pre"), *setting("commands"), *setting("commands_post")]:
        reference = _REFERENCE.fullmatch(written.text)
        for line in whole[reference[1]][reference[2]] if reference else [written]:
            text = " ".join(line.texts())
            if conditional := _FACTORS.fullmatch(text):
                text = conditional[2] if _applies(conditional[1], name) else ""
            lost = (
                no("the `-` before the command tells tox to ignore its failure", line.evidence())
                if text[:1] == "-"
                else None
            )
            if "".join(excuse.texts()).lower() == "true":
                lost = no("`ignore_outcome` lets tox pass when it fails", excuse.evidence())
            if argv := words_of(_SUBSTITUTION.sub(substituted, text.lstrip("- "))):
                yield Step(line.evidence(), folder_of(line.path), argv=argv, lost=lost)
