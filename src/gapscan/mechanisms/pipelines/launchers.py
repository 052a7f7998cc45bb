"""Finding the program behind `npx`, `uv run`, `python -m` and the like."""

import re
from functools import cache

from msgspec.structs import replace

from gapscan import knowledge
from gapscan.evaluate.values import HOLE
from gapscan.evaluate.world import ROOT
from gapscan.knowledge import Table
from gapscan.mechanisms.pipelines import catalogue, plumbing
from gapscan.mechanisms.pipelines.arguments import parse
from gapscan.mechanisms.pipelines.steps import Command
from gapscan.repo import Repo, is_under, join, name_of

_MOST_LAUNCHERS = 8
_VERSION = re.compile(r"(?<=.)(?:@[^/]*|==.*|-v\d[\d.]*|\.exe|\.cmd|\.bat|\.phar)$")
_UNKNOWN_SUFFIX = re.compile(rf"(?<=[a-z]){HOLE}$")  # as in `golangci-lint$(EXE)`
_PYTHON = re.compile(r"py(?:thon|py)?[\d.]*")
_ASSIGNMENT = re.compile(r"[A-Za-z_]\w*=")
_MAJOR_VERSION = re.compile(r"/v\d+$")


def _table() -> Table:
    return knowledge.load("pipelines/launchers")


@cache
def _launchers() -> dict[str, list[tuple[list[str], Table]]]:
    by_program: dict[str, list[tuple[list[str], Table]]] = {}
    for words, launcher in _table()["launchers"].items():
        program, *subcommands = words.split()
        by_program.setdefault(program, []).append((subcommands, launcher))
    return by_program


def from_root(folder: str, path: str) -> str:
    """The path from the repo's root, for one that a command in `folder` names."""
    whole = join(folder, path)
    return whole[len(ROOT) + 1 :] if is_under(whole, ROOT) else whole


def program_name(word: str) -> str:
    """`./node_modules/.bin/eslint`, `eslint@9` and `eslint.cmd` are all `eslint`."""
    aliases: dict[str, str] = _table()["aliases"]
    word = _VERSION.sub("", _UNKNOWN_SUFFIX.sub("", word))
    name = aliases.get(word) or name_of(_MAJOR_VERSION.sub("", word))
    return "python" if _PYTHON.fullmatch(name) else aliases.get(name, name)


def unwrapped(repo: Repo, command: Command) -> Command:
    """The command without its launchers. A tool is given by its bare name, and a file of the repo by its path."""
    for _ in range(_MOST_LAUNCHERS):
        first = command.argv[0]
        name = program_name(first)
        is_own = ("/" in first or "." in first) and repo.is_file(from_root(command.folder, first))
        if not is_own or name in _table()["wrappers"] or _is_binstub(first, name):
            command = replace(command, argv=(name, *command.argv[1:]))
        inner = _launched(repo, command)
        if inner is None:
            break
        command = inner
    return command


def _is_binstub(path: str, name: str) -> bool:
    return "bin/" in path and name in _table()["binstubs"]


def _launched(repo: Repo, command: Command) -> Command | None:
    program, *words = command.argv
    if program in ("docker", "podman", "docker-compose"):
        return _in_container(command)
    if program == "find":
        return _found_by_find(command)
    for subcommands, launcher in _launchers().get(program, ()):
        valued = {*launcher.get("valued", ()), *launcher.get("folder", ())}
        outer = parse(words, valued, most_operands=0) if subcommands else None
        after = outer.rest if outer else words
        if after[: len(subcommands)] != subcommands:
            continue
        after = after[len(subcommands) :]
        if "after" in launcher:
            marks = [index for index, word in enumerate(after) if word in launcher["after"]]
            if not marks and not launcher.get("optional"):
                continue
            if marks and (program != "python" or not parse(after[: marks[0]], ("-W", "-X")).operands):
                after = ["--", *after[marks[0] + 1 :]]
            elif marks:
                continue
        own = parse(after, valued, most_operands=launcher.get("operands", 0))
        inner = _without_assignments(own.rest)
        if not inner or (launcher.get("only_tools") and not _is_installed_tool(repo, command.folder, inner[0])):
            continue
        folders = [
            *(outer.values(*launcher.get("folder", ())) if outer else ()),
            *own.values(*launcher.get("folder", ())),
        ]
        folder = from_root(command.folder, join(*folders)) if folders else command.folder
        argv = ("sh", "-c", inner[0]) if len(inner) == 1 and " " in inner[0] else tuple(inner)
        return replace(command, argv=argv, folder=folder)
    return _inside_unknown_wrapper(repo, command)


def _inside_unknown_wrapper(repo: Repo, command: Command) -> Command | None:
    """`percy exec -- pnpm e2e` and `sccache cargo test`: a program that nothing knows, then a whole command."""
    program, *words = command.argv
    inner = words[words.index("--") + 1 :] if "--" in words else words
    runners = knowledge.load("pipelines/runners")["programs"]
    if not inner or not (catalogue.check_of(tuple(inner)) or (inner[0] in runners and len(inner) > 1)):
        return None
    is_known = program in runners or program in catalogue.programs() or program in plumbing.group("interpreters")
    if is_known or plumbing.is_in("chores", command.argv) or repo.is_file(from_root(command.folder, program)):
        return None
    return None if re.search(_table()["not_wrappers"], program) else replace(command, argv=tuple(inner))


def _without_assignments(words: list[str]) -> list[str]:
    start = next((index for index, word in enumerate(words) if not _ASSIGNMENT.match(word)), len(words))
    return words[start:]


def _is_installed_tool(repo: Repo, folder: str, word: str) -> bool:
    """`node node_modules/.bin/jest` and `go run example.com/tool` launch a tool; `node build.js` runs a script."""
    path = from_root(folder, word)
    if program_name(word) in _table()["wrappers"] or _is_binstub(word, program_name(word)):
        return True
    is_module = "/" in word and "." in word.partition("/")[0].strip(".")
    return (is_module or "node_modules/" in word or "vendor/bin/" in word) and not repo.is_file(path)


def _in_container(command: Command) -> Command | None:
    containers = _table()["containers"]
    words = list(command.argv[1:])
    start = next((index for index, word in enumerate(words) if word in ("run", "exec")), None)
    if start is None:
        return None
    own = parse(words[start + 1 :], containers["valued"], most_operands=0)
    if not own.rest:
        return None
    image, *inner = own.rest
    tool = own.value("--entrypoint") or containers["images"].get(name_of(image.partition("@")[0]).partition(":")[0])
    argv = (tool, *inner) if tool else tuple(inner)
    return replace(command, argv=argv) if argv else None


def _found_by_find(command: Command) -> Command | None:
    """Only `-exec ... +` passes a failure on; with `;` find itself still succeeds."""
    words = command.argv
    if "-exec" not in words or words[-1] != "+":
        return None
    inner = tuple(word for word in words[words.index("-exec") + 1 : -1] if word != "{}")
    return replace(command, argv=inner) if inner else None
