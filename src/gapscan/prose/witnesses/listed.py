"""The commands in the code block or list that a sentence introduces."""

import re
from collections.abc import Iterator

from gapscan.prose.witnesses.wording import literals

_ITEM = re.compile(r"(?:[-*+]|\d+[.)]) |\|")
_FENCE = ("```", "~~~")
_COMMENT = re.compile(r"(?:^|\s)(?:#|//).*")
_LONGEST_LIST = 60  # lines


def _indent(row: str) -> int:
    return len(row) - len(row.lstrip())


def _code(rows: Iterator[str]) -> Iterator[str]:
    held = ""
    for row in map(str.strip, rows):
        if row.startswith(_FENCE):
            return
        held += _COMMENT.sub("", row).removeprefix("$ ")
        if held.endswith("\\"):
            held = held[:-1]
        elif held:
            yield held.strip()
            held = ""


def listed_after(rows: list[str], line: int) -> Iterator[str]:
    """The lines of the code block, or the first literal and the code of each item, after the paragraph at `line`."""
    own = rows[line - 1] if 0 < line <= len(rows) else ""
    depth = _indent(own) + 1 if _ITEM.match(own.lstrip()) else _indent(own)
    following = iter(rows[line : line + _LONGEST_LIST])
    in_paragraph, in_list = True, False
    for row in following:
        text = row.strip()
        if text.startswith(_FENCE):
            yield from _code(following)
            if not in_list:
                return
        elif _ITEM.match(text):
            if _indent(row) < depth:
                return
            in_list = True
            yield from literals(text)[:1]
        elif not text:
            in_paragraph = False
        elif text[0] == "#" or not (_indent(row) > depth if in_list else in_paragraph):
            return
