"""Splitting a command line into its options and operands."""

import re
import shlex
from collections.abc import Container, Sequence

from msgspec import Struct, field


class Arguments(Struct):
    options: dict[str, list[str]] = field(default_factory=dict)
    operands: list[str] = field(default_factory=list)
    rest: list[str] = field(default_factory=list)  # what follows `--`, or the operand at which reading stopped

    def has(self, *names: str) -> bool:
        return any(name in self.options for name in names)

    def values(self, *names: str) -> list[str]:
        return [value for name in names for value in self.options.get(name, ())]

    def value(self, *names: str) -> str:
        return "".join(self.values(*names)[-1:])


def parse(words: Sequence[str], valued: Container[str] = (), *, most_operands: int | None = None) -> Arguments:
    """`valued` names the options that take the next word. Reading stops at the first operand past `most_operands`."""
    found = Arguments()
    position = 0
    while position < len(words):
        word = words[position]
        position += 1
        if word == "--":
            break
        if word.startswith("-") and word != "-":
            name, equals, value = word.partition("=")
            if not equals and name in valued and position < len(words):
                value, position = words[position], position + 1
            found.options.setdefault(name, []).append(value)
        elif len(found.operands) == most_operands:
            position -= 1
            break
        else:
            found.operands.append(word)
    found.rest = list(words[position:])
    return found


def words_of(line: str) -> tuple[str, ...]:
    """The words of a command that is started with no shell."""
    try:
        return tuple(shlex.split(line))
    except ValueError:
        return tuple(line.split())


def with_arguments(script: str, words: Sequence[str]) -> str:
    return f"{script} {shlex.join(words)}" if words else script


def shell_options_in(flags: Sequence[str]) -> tuple[str, ...]:
    """Of the options with which a shell is started, those that decide whether a failure ends it."""
    exits = any(re.fullmatch(r"-[a-z]*e[a-z]*|errexit", flag) for flag in flags)
    return ("errexit",) * exits + ("pipefail",) * ("pipefail" in flags)
