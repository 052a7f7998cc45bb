"""TOML with line numbers: tomli gives the values, and a scan of headers and keys gives the lines."""

import re
from typing import Any

import tomli

from gapscan.repo import limits
from gapscan.repo.documents import Node, ParseError, check_breadth, check_depth

_PART = r"""(?:[\w-]++|"[^"\n]*+"|'[^'\n]*+')"""
_KEY = rf"{_PART}(?:[ \t]*+\.[ \t]*+{_PART})*+"
_LANDMARK = re.compile(
    rf"""^[ \t]*+(?:(?P<open>\[\[?)[ \t]*+(?P<header>{_KEY})[ \t]*+\]\]?[ \t]*+(?:#.*)?$|(?P<key>{_KEY})[ \t]*+=)"""
    r"""|(?s:\"\"\".*?\"\"\"|'''.*?''')""",
    re.MULTILINE,
)
_SEARCHED_COLUMNS = 500
_KEY_PART = re.compile(_PART)

Route = tuple[str | int, ...]


def _key_lines(text: str) -> dict[Route, int]:
    lines: dict[Route, int] = {}
    last_entry: dict[Route, int] = {}  # of each array of tables
    table: Route = ()
    line, position = 1, 0
    for landmark in _LANDMARK.finditer(text):
        line += text.count("\n", position, landmark.start())
        position = landmark.start()
        parts = _KEY_PART.findall(landmark["header"] or landmark["key"] or "")[: limits.DOCUMENT_DEPTH]
        route = () if landmark["header"] else table
        for count, part in enumerate(parts, 1):
            route = (*route, part.strip("\"'"))
            lines.setdefault(route, line)
            if landmark["open"] == "[[" and count == len(parts):
                last_entry[route] = last_entry.get(route, -1) + 1
            if route in last_entry:
                route = (*route, last_entry[route])
                lines.setdefault(route, line)
        if landmark["header"]:
            table = route
    return lines


def parse_toml(text: str, path: str) -> Node:
    check_breadth(text)
    try:
        document = tomli.loads(text)
    except tomli.TOMLDecodeError as error:
        raise ParseError(error.msg, error.lineno) from None
    except (RecursionError, ValueError) as error:
        raise ParseError(str(error)) from None
    lines, rows = _key_lines(text), [row[:_SEARCHED_COLUMNS] for row in text.split("\n")]

    def line_of_entry(entry: Any, start: int) -> int:
        """A string in a list that is spread over lines is on the next line that quotes it."""
        if not isinstance(entry, str):
            return start
        nearby = enumerate(rows[start - 1 : start + 20], start)
        return next((line for line, row in nearby if f'"{entry}"' in row or f"'{entry}'" in row), start)

    def convert(value: Any, route: Route, near: int) -> Node:
        line = lines.get(route, near)
        check_depth(len(route), line)
        if isinstance(value, dict):
            return Node(path, line, {key: convert(child, (*route, key), line) for key, child in value.items()})
        if not isinstance(value, list):
            return Node(path, line, value if isinstance(value, str | int | float) else str(value))
        entries: list[Node] = []
        for index, entry in enumerate(value):
            entries.append(convert(entry, (*route, index), line_of_entry(entry, entries[-1].line if entries else line)))
        return Node(path, line, entries)

    return convert(document, (), 1)
