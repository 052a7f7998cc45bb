"""JSON in and out, with holes kept as holes."""

import json
from typing import Any

from gapscan.evaluate.machine import MOST_CHARACTERS, Machine
from gapscan.evaluate.values import HOLE, UNKNOWN

_ESCAPED_HOLE = json.dumps(HOLE)[1:-1]


def _refuse_constant(name: str) -> None:
    raise ValueError(f"{name} is not JSON")


def _with_unknowns(data: Any) -> Any:
    if isinstance(data, dict):
        return {key: _with_unknowns(value) for key, value in data.items()}
    if isinstance(data, list):
        return [_with_unknowns(value) for value in data]
    return UNKNOWN if data == HOLE else data


def load_json(machine: Machine, text: str, *, allow_nan: bool = False) -> Any:
    """Plain data, or UNKNOWN if holes hide its shape. Raises ValueError for text that surely is no JSON."""
    machine.allow_size(len(text))
    try:
        data = json.loads(text, parse_constant=None if allow_nan else _refuse_constant)
    except ValueError:
        if HOLE in text:
            return UNKNOWN
        raise
    if HOLE not in text:
        return data
    return UNKNOWN if isinstance(data, dict) and HOLE in "".join(data) else _with_unknowns(data)


def dump_json(machine: Machine, data: Any, **options: Any) -> str:
    """An unknown value is written as a string that is one hole, so that the rest still parses."""
    if data is UNKNOWN:
        return HOLE
    pieces, size = [], 0
    for piece in json.JSONEncoder(default=lambda _: HOLE, **options).iterencode(data):
        size += len(piece)
        if size > MOST_CHARACTERS:
            break
        pieces.append(piece)
    machine.allow_size(size)
    return "".join(pieces).replace(_ESCAPED_HOLE, HOLE)
