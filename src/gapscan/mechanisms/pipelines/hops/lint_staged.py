"""lint-staged: commands for the staged files that a glob matches."""

import re
from collections.abc import Iterator
from functools import partial

from gapscan.evaluate.values import HOLE
from gapscan.mechanisms.base import Survey
from gapscan.mechanisms.pipelines.arguments import parse
from gapscan.mechanisms.pipelines.launchers import from_root
from gapscan.mechanisms.pipelines.steps import Command, Step, Task
from gapscan.model import Evidence
from gapscan.repo import Node, Repo, folder_of, globs, is_foreign, is_under, name_of, suffix_of

_SCRIPT_SUFFIXES = (".js", ".mjs", ".cjs", ".ts", ".mts")
NAMES = (
    *(f".lintstagedrc{suffix}" for suffix in ("", ".json", ".yaml", ".yml", *_SCRIPT_SUFFIXES)),
    *(f"lint-staged.config{suffix}" for suffix in _SCRIPT_SUFFIXES),
)
_STRING = re.compile(r"""//[^\n]*|/\*.*?\*/|(["'`])((?:\$\{[^}]*+\}|\\.|(?!\1)[^\\\n])*+)\1(\s*:)?""", re.DOTALL)
_PLACEHOLDER = re.compile(r"\$\{[^}]*+\}")
_EXTENDED_GLOB = re.compile(r"([?@+]?)\(([^()]*)\)")


def configs(repo: Repo) -> list[Node]:
    own = [_as_node(repo, path) for path in repo.named(*NAMES) if not is_foreign(path)]
    manifests = (path for path in repo.named("package.json") if '"lint-staged": {' in (repo.text(path) or ""))
    return [*own, *(repo.json(path)["lint-staged"] for path in manifests if not is_foreign(path))]


def _as_node(repo: Repo, path: str) -> Node:
    if suffix_of(path) not in _SCRIPT_SUFFIXES:
        return repo.document(path, vital=True)
    return Node(path, 1, dict(_globs_in_code(path, repo.text(path, vital=True) or "")))


def _globs_in_code(path: str, text: str) -> Iterator[tuple[str, Node]]:
    """In a JavaScript config, the strings after a quoted key are its commands, even if a function builds them."""
    commands: list[Node] = []
    line, position = 1, 0
    for string in _STRING.finditer(text):
        line, position = line + text.count("\n", position, string.start()), string.start()
        if string[3]:
            commands = []
            yield string[2], Node(path, line, commands)
        elif string[2] and string[2][0].isalpha():
            commands.append(Node(path, line, _PLACEHOLDER.sub(HOLE, string[2])))


def matches(pattern: str, folder: str, path: str) -> bool:
    if not is_under(path, folder):
        return False
    if pattern.startswith("!"):
        return not matches(pattern[1:], folder, path)
    pattern = _EXTENDED_GLOB.sub(
        lambda group: "{" + "," * (group[1] == "?") + group[2].replace("|", ",") + "}", pattern
    )
    inside = path.removeprefix(folder + "/") if folder else path
    return globs.matches(pattern, inside if "/" in pattern else name_of(path))


def lint_staged(survey: Survey, command: Command) -> list[Task]:
    arguments = parse(command.argv[1:], ("-c", "--config", "--cwd"))
    named = arguments.value("-c", "--config")
    found = [_as_node(survey.repo, from_root(command.folder, named))] if named else configs(survey.repo)
    fails = arguments.has("--fail-on-changes")
    steps = []
    for config in found:
        folder = command.folder if named else folder_of(config.path)
        for pattern, commands in config.items():
            covers = partial(matches, pattern, folder)
            for node in commands.entries():
                at = Evidence(node.path, node.line)
                steps.append(
                    Step(
                        at,
                        folder,
                        node.text,
                        covers=covers,
                        takes_files=True,
                        keeps_rewrites=not fails,
                        fails_on_rewrites=fails,
                    )
                )
    return [Task("", command.at, tuple(steps))]
