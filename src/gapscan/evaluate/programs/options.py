"""Reading a tool's options and inputs."""

import re
from collections.abc import Mapping

from msgspec import Struct, field

from gapscan.evaluate.machine import Machine
from gapscan.evaluate.programs.disk import is_installed_later
from gapscan.evaluate.values import HOLE
from gapscan.evaluate.world import Process


class UnmodelledError(Exception):
    """The model does not cover this use of the tool, so it counts as a program of which nothing is known."""


class Options(Struct):
    values: dict[str, list[str]] = field(default_factory=dict)  # by letter, or by long name where there is no letter
    operands: list[str] = field(default_factory=list)

    def __contains__(self, name: str) -> bool:
        return name in self.values

    def all(self, name: str) -> list[str]:
        return self.values.get(name, [])

    def get(self, name: str, default: str = "") -> str:
        return self.values.get(name, [default])[-1]

    def number(self, name: str, default: int) -> int:
        return integer(self.get(name)) if name in self else default


def integer(text: str) -> int:
    try:
        return int(text)
    except ValueError:
        raise UnmodelledError from None


def parse_options(
    argv: list[str], flags: str = "", valued: str = "", long: Mapping[str, str] | None = None, *, anywhere: bool = True
) -> Options:
    """GNU style. `long` gives each long option's letter: "" for a flag that has none, "=" if it takes a value."""
    options, waiting = Options(), argv[:0:-1]
    while waiting:
        word = waiting.pop()
        if word == "--":
            break
        if word.startswith("--"):
            name, equals, value = word[2:].partition("=")
            if not long or name not in long:
                raise UnmodelledError
            letter = long[name]
            if letter and letter in valued + "=" and not equals:
                value = _next(waiting)
            options.values.setdefault(letter.strip("=") or name, []).append(value)
        elif word.startswith("-") and word != "-":
            _read_letters(options, word, waiting, flags, valued)
        else:
            options.operands.append(word)
            if not anywhere:
                break
    options.operands += reversed(waiting)
    return options


def _read_letters(options: Options, word: str, waiting: list[str], flags: str, valued: str) -> None:
    for position, letter in enumerate(word[1:], 2):
        if letter in valued:
            options.values.setdefault(letter, []).append(word[position:] or _next(waiting))
            return
        if letter not in flags:
            raise UnmodelledError
        options.values.setdefault(letter, []).append("")


def _next(waiting: list[str]) -> str:
    if not waiting:
        raise UnmodelledError
    return waiting.pop()


def read_input(machine: Machine, process: Process, path: str) -> str | None:
    """A file's text, or standard input for "-". None, after a complaint, if there is no such file."""
    text = process.stdin.read() if path in ("-", "/dev/stdin") else machine.read_file(process.cwd, path)
    if text is None and is_installed_later(path):
        return HOLE
    if text is None:
        process.stderr.write(f"{process.argv[0]}: {path}: No such file or directory\n")
    machine.allow_size(len(text or ""))
    return text


def read_inputs(machine: Machine, process: Process, paths: list[str]) -> tuple[str, bool]:
    """The files joined, or standard input if there are none; and whether all were found."""
    texts = [read_input(machine, process, path) for path in paths or ["-"]]
    machine.allow_size(sum(len(text or "") for text in texts))
    return "".join(filter(None, texts)), None not in texts


def lines_of(text: str, ending: str = "\n") -> list[str]:
    return text.removesuffix(ending).split(ending) if text else []


def whole_lines(text: str) -> list[str]:
    """Each with its newline."""
    return re.findall(r".*\n|.+", text)


def joined(lines: list[str], ending: str = "\n") -> str:
    return "".join(line + ending for line in lines)
