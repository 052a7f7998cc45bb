"""Task runners of the Python world: nox, invoke, and those that keep their tasks in a TOML file."""

import ast
import re
from collections.abc import Iterator

from msgspec.structs import replace

from gapscan.evaluate.values import HOLE
from gapscan.mechanisms.base import Survey
from gapscan.mechanisms.pipelines.arguments import parse, with_arguments
from gapscan.mechanisms.pipelines.steps import Command, Step, Task, passing_on, shell_step
from gapscan.model import Evidence, no
from gapscan.repo import Node, Repo, folder_of

_PLACEHOLDER = re.compile(r"\{args(?::([^{}]*+))?\}")


def _tool(repo: Repo, folder: str, name: str) -> Node:
    return repo.toml(repo.nearest(folder, "pyproject.toml") or "pyproject.toml")["tool"][name]


def _task_in(table: Node, again: tuple[str, ...], command: Command, words: list[str]) -> list[Task]:
    """A task from a table in which each is a command, a list of them, or a table. Any other name is a program."""
    if not words:
        return []
    name, *rest = words
    node, folder = table[name], folder_of(table.path)
    if not node:
        return [passing_on(command, tuple(words))]
    needs = [need["task"] or need for key in ("deps", "depends-on", "depends_on") for need in node[key].entries()]
    steps = [Step(need.evidence(), folder, argv=(*again, need.text)) for need in needs]
    body = next(
        (node[key] for key in ("cmd", "shell", "ref", "sequence", "composite", "chain", "parallel") if key in node),
        node,
    )
    parts = [Node(body.path, body.line, " ".join(body.texts()))] if body is node["cmd"] else body.entries()
    for part in parts:
        text = (part["cmd"] or part["shell"] or part["ref"] or part).text
        is_excused = text.startswith("- ") or node["ignore_fail"].value is True
        text = _PLACEHOLDER.sub(lambda found: found[1] or "", text.removeprefix("- "))
        first = text.partition(" ")[0]
        script = f"{' '.join(again)} {text}" if first in table and first != name else text
        lost = no("the task is told to ignore this failure", part.evidence()) if is_excused else None
        steps.append(replace(shell_step(part, folder, script=with_arguments(script, rest)), lost=lost))
    return [Task(name, node.evidence(f"task `{name}`"), tuple(steps))]


def _after_run(command: Command) -> list[str]:
    words = parse(command.argv[1:], ("-e", "--environment", "--env"), most_operands=0).rest
    return parse(words[1:], ("-e", "--environment"), most_operands=0).rest if words[:1] == ["run"] else []


def poe(survey: Survey, command: Command) -> list[Task]:
    tasks, words = _tool(survey.repo, command.folder, "poe")["tasks"], parse(command.argv[1:], most_operands=0).rest
    return _task_in(tasks, ("poe",), command, words) if words and words[0] in tasks else []


def taskipy(survey: Survey, command: Command) -> list[Task]:
    tasks = _tool(survey.repo, command.folder, "taskipy")["tasks"]
    return _task_in(tasks, ("task",), command, list(command.argv[1:])) if tasks else []


def pdm(survey: Survey, command: Command) -> list[Task]:
    """PDM and Rye. PDM also takes a script's name with no `run` before it."""
    program = command.argv[0]
    scripts = _tool(survey.repo, command.folder, program)["scripts"]
    is_shortcut = any(word in scripts for word in command.argv[1:2])
    return _task_in(scripts, (program, "run"), command, list(command.argv[1:]) if is_shortcut else _after_run(command))


def pipenv(survey: Survey, command: Command) -> list[Task]:
    scripts = survey.repo.toml(survey.repo.nearest(command.folder, "Pipfile") or "Pipfile")["scripts"]
    return _task_in(scripts, ("pipenv", "run"), command, _after_run(command))


def pixi(survey: Survey, command: Command) -> list[Task]:
    path = survey.repo.nearest(command.folder, "pixi.toml")
    config, words = survey.repo.toml(path) if path else _tool(survey.repo, command.folder, "pixi"), _after_run(command)
    tasks = {
        name: task for _, holder in [*config["feature"].items(), ("", config)] for name, task in holder["tasks"].items()
    }
    return _task_in(Node(config.path, config.line, tasks), ("pixi", "run"), command, words)


def hatch(survey: Survey, command: Command) -> list[Task]:
    path = survey.repo.nearest(command.folder, "hatch.toml")
    environments = (survey.repo.toml(path) if path else _tool(survey.repo, command.folder, "hatch"))["envs"]
    words = [word for word in _after_run(command) if not word.startswith("+")]
    if not words:
        return []
    environment, _, name = words[0].rpartition(":")
    scripts = {key: node for each in ("default", environment) for key, node in environments[each]["scripts"].items()}
    again = ("hatch", "-e", environment, "run") if environment else command.argv[: command.argv.index("run") + 1]
    if chosen := parse(command.argv[1:], ("-e", "--env"), most_operands=0).value("-e", "--env"):
        scripts |= dict(environments[chosen]["scripts"].items())
    return _task_in(Node(environments.path, environments.line, scripts), again, command, [name, *words[1:]])


def _module(repo: Repo, path: str | None) -> ast.Module:
    try:
        return ast.parse(repo.text(path) or "" if path else "")
    except SyntaxError, ValueError, RecursionError, MemoryError:
        repo.skip(path or "", "not valid Python")
        return ast.Module([], [])


def _text(node: ast.expr) -> str:
    if isinstance(node, ast.JoinedStr):
        return "".join(map(_text, node.values))
    return node.value if isinstance(node, ast.Constant) and isinstance(node.value, str) else HOLE


def _keywords(nodes: list[ast.expr]) -> dict[str | None, ast.expr]:
    return {keyword.arg: keyword.value for node in nodes if isinstance(node, ast.Call) for keyword in node.keywords}


def _functions(module: ast.Module) -> dict[str, ast.FunctionDef]:
    found = {}
    for function in module.body:
        if isinstance(function, ast.FunctionDef) and function.decorator_list:
            given = _keywords(function.decorator_list).get("name")
            found[_text(given) if given else function.name] = function
    return found


def _steps(path: str, function: ast.FunctionDef, program: str) -> Iterator[Step]:
    folder = folder_of(path)
    guarded = {
        id(inner)
        for node in ast.walk(function)
        if isinstance(node, ast.Try) and node.handlers
        for inner in ast.walk(node)
    }
    calls = (
        node for node in ast.walk(function) if isinstance(node, ast.Call) and node.args and id(node) not in guarded
    )
    for call in sorted(calls, key=lambda call: call.lineno):
        method, at = getattr(call.func, "attr", ""), Evidence(path, call.lineno)
        excuse = next((key for key in ("success_codes", "warn") if key in _keywords([call])), None)
        lost = no(f"`{excuse}` lets the task pass when it fails", at) if excuse else None
        if method == "notify":
            yield Step(at, folder, argv=("nox", "-s", _text(call.args[0])))
        elif method == "run" and program == "nox":
            yield Step(at, folder, argv=tuple(map(_text, call.args)), lost=lost)
        elif method == "run":
            yield Step(at, folder, _text(call.args[0]), lost=lost)


def _default_sessions(module: ast.Module) -> list[str]:
    for node in module.body:
        if isinstance(node, ast.Assign) and getattr(node.targets[0], "attr", "") == "sessions":
            return [_text(name) for name in getattr(node.value, "elts", ())]
    functions = _functions(module).items()
    return [
        name
        for name, function in functions
        if getattr(_keywords(function.decorator_list).get("default"), "value", True)
    ]


def nox(survey: Survey, command: Command) -> list[Task]:
    """nox's sessions, and invoke's tasks: the commands that the named functions hand to `run`."""
    program = "nox" if command.argv[0] == "nox" else "invoke"
    path = survey.repo.nearest(command.folder, "noxfile.py" if program == "nox" else "tasks.py")
    arguments = parse(command.argv[1:], ("-p", "--python", "-db"))
    if not path or arguments.has("-l", "--list", "--install-only", "-t", "--tags", "-k"):
        return []
    module = _module(survey.repo, path)
    functions = _functions(module)
    wanted = [*arguments.operands, *filter(None, arguments.values("--session", "--sessions"))]
    wanted = wanted or (_default_sessions(module) if program == "nox" else [])
    spellings = ([word, word.replace("-", "_"), re.split(r"-[\d\ufdd0]|\(", word)[0]] for word in wanted)
    names = dict.fromkeys(name for choices in spellings for name in choices if name in functions)
    return [
        Task(
            name,
            Evidence(path, functions[name].lineno, f"task `{name}`"),
            tuple(_steps(path, functions[name], program)),
        )
        for name in names
    ]
