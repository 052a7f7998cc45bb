"""Brace expansion, which depends on nothing but the word as written."""

import re
from collections.abc import Callable

from gapscan.evaluate.shell.tree import Part, Text, Word, word_of
from gapscan.evaluate.values import HOLE

MOST_WORDS = 1000  # a longer range is a list that is not known
_PIECE = re.compile(r"[{},]|[^{},]+")
_RANGE = re.compile(r"(-?\d{1,9})\.\.(-?\d{1,9})(?:\.\.-?(\d{1,9}))?|([a-zA-Z])\.\.([a-zA-Z])")


def expand_braces(word: Word, spend: Callable[[int], None]) -> list[Word]:
    """`spend` is told of the work done, and raises when it is too much."""
    if not any("{" in _unquoted(part) for part in word.parts):
        return [word]
    pieces: list[Part] = []
    for part in word.parts:
        pieces += [Text(piece, False) for piece in _PIECE.findall(_unquoted(part))] or [part]
    effort = len(pieces) * sum(_unquoted(piece) == "{" for piece in pieces)
    done: list[Word] = []
    waiting = [pieces]
    while waiting:
        spend(effort)
        current = waiting.pop()
        if choices := _expand_first(current):
            waiting += reversed(choices)
        else:
            done.append(word_of(current))
    return done


def _unquoted(part: Part) -> str:
    return part.text if isinstance(part, Text) and not part.quoted else ""


def _expand_first(pieces: list[Part]) -> list[list[Part]]:
    for start in (index for index, piece in enumerate(pieces) if _unquoted(piece) == "{"):
        choices: list[list[Part]] = [[]]
        depth = 0
        for end in range(start + 1, len(pieces)):
            mark = _unquoted(pieces[end])
            if mark == "}" and not depth:
                if found := choices if len(choices) > 1 else _sequence(choices[0]):
                    return [[*pieces[:start], *choice, *pieces[end + 1 :]] for choice in found]
                break
            depth += (mark == "{") - (mark == "}")
            if mark == "," and not depth:
                choices.append([])
            else:
                choices[-1].append(pieces[end])
    return []


def _sequence(inside: list[Part]) -> list[list[Part]]:
    bounds = _RANGE.fullmatch(_unquoted(inside[0])) if len(inside) == 1 else None
    if not bounds:
        return []
    first, last = (ord(bounds[4]), ord(bounds[5])) if bounds[4] else (int(bounds[1]), int(bounds[2]))
    direction = 1 if last >= first else -1
    values = range(first, last + direction, direction * (int(bounds[3] or 1) or 1))
    if len(values) > MOST_WORDS:
        return [[Text(HOLE, False)]]
    width = max((len(bound) for bound in bounds.groups("")[:2] if bound.startswith("0")), default=0)
    return [[Text(chr(value) if bounds[4] else str(value).zfill(width), False)] for value in values]
