"""What a hop is given, and what it answers: a command goes in, and the tasks that it starts come out."""

from collections.abc import Callable, Iterator, Mapping

from msgspec import Struct, field

from gapscan.model import Answer, Evidence
from gapscan.repo import Node


class Command(Struct, frozen=True):
    argv: tuple[str, ...]
    folder: str
    at: Evidence
    env: Mapping[str, str] = field(default_factory=dict)
    stdin: str = ""


class Step(Struct, frozen=True):
    """Shell text, or a command's words, that a task runs."""

    at: Evidence
    folder: str
    script: str = ""
    argv: tuple[str, ...] = ()
    options: tuple[str, ...] = ()
    env: Mapping[str, str] = field(default_factory=dict)
    args: tuple[str, ...] = ()
    lost: Answer | None = None  # why its failure does not fail the task
    covers: Callable[[str], bool] | None = None  # the files that it is limited to
    takes_files: bool = False  # the changed files are added to its words
    keeps_rewrites: bool = False
    fails_on_rewrites: bool = False


class Task(Struct, frozen=True):
    """A target, script or hook. One with no name only passes the command on."""

    name: str
    at: Evidence
    steps: tuple[Step, ...] = ()
    missing: bool = False  # the file at `at` surely has no task of this name


def shell_step(node: Node, folder: str, *, options: tuple[str, ...] = (), script: str | None = None) -> Step:
    """The step that a config file's string holds."""
    return Step(text_start(node), folder, node.text if script is None else script, options=options)


def text_start(node: Node) -> Evidence:
    return Evidence(node.path, node.text_line or node.line)


def passing_on(command: Command, argv: tuple[str, ...], folder: str | None = None) -> Task:
    return Task("", command.at, (Step(command.at, command.folder if folder is None else folder, argv=argv),))


def missing(name: str, path: str) -> Task:
    return Task(name, Evidence(path, 1), missing=True)


def logical_lines(text: str) -> Iterator[tuple[int, str]]:
    """Each line with its number, joined to the next where it ends in a backslash."""
    held: list[str] = []
    for number, line in enumerate(text.split("\n"), 1):
        held.append(line)
        if not line.endswith("\\"):
            yield number - len(held) + 1, "\n".join(held)
            held = []
