"""A parsed JSON, YAML or TOML document that remembers its lines."""

from collections.abc import Iterator
from typing import Any

from msgspec import Struct

from gapscan.model import Evidence
from gapscan.repo import limits

Scalar = str | int | float | bool | None
_VALUE_MARKS = ("\n", ",", "[", "{", "- ", "? ")


class ParseError(Exception):
    def __init__(self, problem: str, line: int = 1) -> None:
        super().__init__(f"line {line}: {problem}")
        self.problem, self.line = problem, line


class LimitError(ParseError):
    """The text may well be valid, and is more than gapscan reads."""


def check_breadth(text: str) -> None:
    """Before parsing, since a parser builds every value before any can be counted."""
    if sum(map(text.count, _VALUE_MARKS)) > limits.DOCUMENT_NODES:
        raise LimitError(f"more than {limits.DOCUMENT_NODES:,} lines and values")


def check_depth(depth: int, line: int) -> None:
    if depth > limits.DOCUMENT_DEPTH:
        raise LimitError(f"nested more than {limits.DOCUMENT_DEPTH} deep", line)


class Node(Struct):
    """A value of any shape. Asking for the wrong shape gives an empty answer, so a malformed file raises nothing."""

    path: str
    line: int  # of its key, in a mapping
    value: Scalar | list[Node] | dict[str, Node] = None
    text_line: int = 0  # where a YAML scalar's text starts, which for a block is below its key
    tag: str = ""  # a YAML document's own tag, such as "!reference"

    def __bool__(self) -> bool:
        """Whether there is a value here at all; `false` and `[]` are values."""
        return self.value is not None

    def __getitem__(self, key: str) -> Node:
        if isinstance(self.value, dict) and key in self.value:
            return self.value[key]
        return Node(self.path, self.line)

    def __contains__(self, key: str) -> bool:
        return isinstance(self.value, dict) and key in self.value

    def __iter__(self) -> Iterator[Node]:
        """The entries of a list."""
        return iter(self.value if isinstance(self.value, list) else ())

    def items(self) -> list[tuple[str, Node]]:
        return list(self.value.items()) if isinstance(self.value, dict) else []

    @property
    def is_mapping(self) -> bool:
        return isinstance(self.value, dict)

    @property
    def is_list(self) -> bool:
        return isinstance(self.value, list)

    @property
    def text(self) -> str:
        """A scalar as text; empty for anything else."""
        if isinstance(self.value, bool):
            return str(self.value).lower()
        return "" if isinstance(self.value, list | dict | None) else str(self.value)

    @property
    def number(self) -> float | None:
        return self.value if isinstance(self.value, int | float) and not isinstance(self.value, bool) else None

    def entries(self) -> list[Node]:
        """For a key that takes one value or a list of them."""
        return self.value if isinstance(self.value, list) else [self] if self else []

    def texts(self) -> list[str]:
        return [entry.text for entry in self.entries() if entry.text]

    def plain(self) -> Any:
        if isinstance(self.value, dict):
            return {key: child.plain() for key, child in self.value.items()}
        return [child.plain() for child in self.value] if isinstance(self.value, list) else self.value

    def evidence(self, note: str = "") -> Evidence:
        return Evidence(self.path, self.line, note)
