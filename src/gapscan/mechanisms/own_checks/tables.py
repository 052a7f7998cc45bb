"""Checks that are written as data: each row of a table of patterns, and each call of a helper that complains."""

import re
from collections.abc import Container, Iterator

from gapscan.mechanisms.own_checks.source import Source, strings_in

MAX_ROWS = 120

_OPENS_A_ROW = re.compile(r"""\s*(?:[\w.]*[({\[]|["'][^"']+["']\s*(?::|=>)|\w+:\s*[\[({]|[\w"'/].*[(\[{]$)""")
_MESSAGE_FIELD = re.compile(r"""["']?\b(?:message|msg|reason|why|hint)["']?(?:: ?|=)(?:f?["'`]|$)""")
_CALL = re.compile(r"\s*(?:await |\w+ ?\+?= ?|[\w.]+\((?:\.\.\.)?)?(\w+)[( ]")


def rows_of(source: Source, table: int) -> list[tuple[int, str]]:
    """Each row's line and text; nothing for a plain list of names, or a value that is no table."""
    if source.function_at(table):
        return []
    starts = [row for row in source.rows_under(table) if _OPENS_A_ROW.match(source.lines[row])]
    # An opening brace starts no block of its own, so a row is told by its indentation.
    depth = min((_indent(source.lines[row]) for row in starts), default=0)
    starts = [row for row in starts if _indent(source.lines[row]) == depth][:MAX_ROWS]
    ends = [*starts[1:], source.rows_under(table).stop][: len(starts)]
    rows = [(start, "\n".join(source.lines[start:end])) for start, end in zip(starts, ends, strict=True)]
    rows = [(start, text) for start, text in rows if len(strings_in(text)) >= 2]
    return rows if len(rows) >= 2 else []


def rows_with_a_message(source: Source) -> Iterator[tuple[int, str]]:
    """Records such as `{ pattern: /x/, message: "..." }`, wherever they stand: each one's first line and text."""
    for row, line in enumerate(source.lines):
        if (field := _MESSAGE_FIELD.search(line)) and (table := source.parents[row]) is not None:
            if line[: field.start()].strip():
                yield row, line
                continue
            fields = [table, *source.children(table)]
            opens = (
                at
                for at in fields
                if source.lines[at].endswith(("{", "(")) and _indent(source.lines[at]) < _indent(line)
            )
            start = max((at for at in opens if at < row), default=None)
            if start is not None:
                rest = range(row + 1, len(source.lines))
                end = next(
                    (at for at in rest if 0 <= _indent(source.lines[at]) < _indent(line) and source.lines[at]), row + 1
                )
                yield start, "\n".join(source.lines[start:end])


def _indent(line: str) -> int:
    return len(line) - len(line.lstrip())


def calls_of(source: Source, helpers: Container[str]) -> Iterator[tuple[int, str]]:
    """The lines that hand one of these functions a string, each with the function's name."""
    for row, line in enumerate(source.lines):
        call = _CALL.match(line)
        if call and call[1] in helpers and not source.function_at(row) and strings_in(source.head(row)):
            yield row, call[1]
