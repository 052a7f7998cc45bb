"""jq's values, and the functions that need nothing but values."""

import base64
import json
import math
import operator
from collections.abc import Callable
from typing import Any

from gapscan.evaluate.machine import Machine
from gapscan.evaluate.programs.options import UnmodelledError
from gapscan.evaluate.values import HOLE

Json = Any
_TYPES = {type(None): "null", bool: "boolean", int: "number", float: "number", str: "string", list: "array"}
_ORDER = ("null", "boolean", "number", "string", "array", "object")


class FilterError(Exception):
    """An error that jq reports, and that `try` catches. Its wording is not modelled."""

    def __init__(self, value: Json = HOLE) -> None:
        self.value = value


def type_of(value: Json) -> str:
    return _TYPES.get(type(value), "object")


def is_true(value: Json) -> bool:
    return value is not None and value is not False


def measure(machine: Machine, value: Json, *, must_be_known: bool = False) -> None:
    """Charge for the whole of a value, whose parts may be shared many times over."""
    waiting, size = [value], 0
    while waiting:
        current = waiting.pop()
        if isinstance(current, str):
            size += len(current)
            if must_be_known and HOLE in current:
                raise UnmodelledError
        elif isinstance(current, list | dict):
            machine.step(1 + len(current) // 4)
            waiting += current if isinstance(current, list) else [*current, *current.values()]
    machine.allow_size(size)


def _tidied(value: Json) -> Json:
    if isinstance(value, float):
        return int(value) if value.is_integer() and abs(value) < 1e17 else value
    if isinstance(value, dict):
        return {key: _tidied(child) for key, child in value.items()}
    return [_tidied(child) for child in value] if isinstance(value, list) else value


def dump(value: Json, *, pretty: bool = False, sort_keys: bool = False) -> str:
    layout: dict[str, Any] = {"indent": 2} if pretty else {"separators": (",", ":")}
    return json.dumps(_tidied(value), ensure_ascii=False, sort_keys=sort_keys, **layout)


def to_text(value: Json) -> str:
    return value if isinstance(value, str) else dump(value)


def rank(value: Json) -> tuple[int, Any]:
    """A key that orders values as jq does."""
    inside = value
    if isinstance(value, list):
        inside = [rank(child) for child in value]
    elif isinstance(value, dict):
        inside = sorted(value), [rank(value[key]) for key in sorted(value)]
    return _ORDER.index(type_of(value)), 0 if value is None else inside


def expect(kind: str, value: Json) -> Json:
    if type_of(value) != kind:
        raise FilterError
    return value


def children(value: Json) -> list[Json]:
    return list(value.values() if isinstance(value, dict) else expect("array", value))


def index(value: Json, key: Json) -> Json:
    if isinstance(key, str) and HOLE in key:
        raise UnmodelledError
    if value is None and type_of(key) in ("string", "number"):
        return None
    if isinstance(value, dict):
        return value.get(expect("string", key))
    position = math.floor(expect("number", key))
    return value[position] if -len(expect("array", value)) <= position < len(value) else None


def with_path(value: Json, path: list[Json], new: Json) -> Json:
    if not path:
        return new
    changed = with_path(index(value, path[0]), path[1:], new)
    if isinstance(path[0], str):
        return (value or {}) | {path[0]: changed}
    if not value or not 0 <= path[0] < len(value):
        raise UnmodelledError
    return [changed if position == path[0] else child for position, child in enumerate(value)]


def without_path(value: Json, path: list[Json]) -> Json:
    if not path or not isinstance(value, dict):
        raise UnmodelledError
    if path[1:] and value.get(path[0]) is not None:
        return value | {path[0]: without_path(value[path[0]], path[1:])}
    return {key: child for key, child in value.items() if [key] != path}


def operate(sign: str, left: Json, right: Json) -> Json:
    kinds = {type_of(left), type_of(right)}
    if sign in _COMPARISONS:
        return _COMPARISONS[sign](rank(left), rank(right))
    if sign == "+" and "null" in kinds:
        return right if left is None else left
    if kinds == {"number"}:
        if sign in "/%" and not int(right) and (sign == "%" or not right):
            raise FilterError
        return _ARITHMETIC[sign](float(left), float(right))
    if sign == "+" and len(kinds) == 1 and kinds != {"boolean"}:
        return left | right if isinstance(left, dict) else left + right
    if sign == "-" and kinds == {"array"}:
        return [child for child in left if child not in right]
    if sign == "/" and kinds == {"string"}:
        return _split(left, right)
    raise UnmodelledError if sign == "*" or HOLE in (left, right) else FilterError


_COMPARISONS = {
    "==": operator.eq,
    "!=": operator.ne,
    "<": operator.lt,
    "<=": operator.le,
    ">": operator.gt,
    ">=": operator.ge,
}
_ARITHMETIC: dict[str, Callable[[float, float], float]] = {
    "+": operator.add,
    "-": operator.sub,
    "*": operator.mul,
    "/": operator.truediv,
    "%": lambda left, right: math.fmod(int(left), int(right)),
}


def _split(text: Json, separator: Json) -> list[str]:
    expect("string", text)
    return list(text.split(separator) if expect("string", separator) and text else text)


def _length(value: Json) -> float:
    if isinstance(value, bool):
        raise FilterError
    return 0 if value is None else len(value) if isinstance(value, str | list | dict) else abs(value)


def _keys(value: Json) -> list[Json]:
    return list(value if isinstance(value, dict) else range(len(expect("array", value))))


def _contains(whole: Json, part: Json) -> bool:
    if isinstance(whole, dict) and isinstance(part, dict):
        return all(key in whole and _contains(whole[key], child) for key, child in part.items())
    if isinstance(whole, list) and isinstance(part, list):
        return all(any(_contains(child, wanted) for child in whole) for wanted in part)
    return part in whole if isinstance(whole, str) and isinstance(part, str) else rank(whole) == rank(part)


def _position(value: Json, wanted: Json) -> int | None:
    if isinstance(value, list) and not isinstance(wanted, list):
        return next((position for position, child in enumerate(value) if rank(child) == rank(wanted)), None)
    if isinstance(value, str) and isinstance(wanted, str) and wanted and value.isascii():
        return value.index(wanted) if wanted in value else None
    if value is None:
        return None
    raise UnmodelledError


def _scalars(values: list[Json], null: str = "") -> list[str]:
    if any(isinstance(value, list | dict) for value in values):
        raise FilterError
    return [null if value is None else to_text(value) for value in values]


def _for_shell(value: Json) -> str:
    values = value if isinstance(value, list) else [value]
    texts = zip(values, _scalars(values, "null"), strict=True)
    return " ".join("'" + text.replace("'", "'\\''") + "'" if isinstance(one, str) else text for one, text in texts)


def _tab_separated(value: Json) -> str:
    escapes = str.maketrans({"\\": "\\\\", "\t": "\\t", "\n": "\\n", "\r": "\\r"})
    return "\t".join(text.translate(escapes) for text in _scalars(expect("array", value)))


def _from_json(text: Json) -> Json:
    try:
        return json.loads(expect("string", text))
    except ValueError:
        raise FilterError from None


def _trimmed(remove: Callable[[str, str], str]) -> Callable[[Json, Json], Json]:
    return lambda text, affix: remove(text, affix) if isinstance(text, str) and isinstance(affix, str) else text


def _ascii_case(change: Callable[[bytes], bytes]) -> Callable[[Json], str]:
    return lambda text: change(expect("string", text).encode()).decode()


# These work on text that holds a HOLE, since they do not look inside it.
BLIND = {"type", "not", "tostring", "tojson", "@json", "@text", "join", "keys", "has", "first", "last", "to_entries"}

# By name and number of arguments. The first parameter is the input.
FUNCTIONS: dict[tuple[str, int], Callable[..., Json]] = {
    ("@base64", 0): lambda value: base64.b64encode(to_text(value).encode()).decode(),
    ("@json", 0): dump,
    ("@sh", 0): _for_shell,
    ("@text", 0): to_text,
    ("@tsv", 0): _tab_separated,
    ("ascii_downcase", 0): _ascii_case(bytes.lower),
    ("ascii_upcase", 0): _ascii_case(bytes.upper),
    ("contains", 1): lambda whole, part: _contains(whole, expect(type_of(whole), part)),
    ("endswith", 1): lambda text, end: expect("string", text).endswith(expect("string", end)),
    ("floor", 0): lambda number: math.floor(expect("number", number)),
    ("fromjson", 0): _from_json,
    ("has", 1): lambda value, key: expect("string" if isinstance(value, dict) else "number", key) in _keys(value),
    ("index", 1): _position,
    ("join", 1): lambda value, separator: expect("string", separator).join(_scalars(children(value))),
    ("keys", 0): lambda value: sorted(_keys(value)),
    ("keys_unsorted", 0): _keys,
    ("length", 0): _length,
    ("ltrimstr", 1): _trimmed(str.removeprefix),
    ("max", 0): lambda value: max(expect("array", value), key=rank, default=None),
    ("min", 0): lambda value: min(expect("array", value), key=rank, default=None),
    ("not", 0): lambda value: not is_true(value),
    ("reverse", 0): lambda value: [] if value is None else expect("array", value)[::-1],
    ("rtrimstr", 1): _trimmed(str.removesuffix),
    ("sort", 0): lambda value: sorted(expect("array", value), key=rank),
    ("split", 1): _split,
    ("startswith", 1): lambda text, start: expect("string", text).startswith(expect("string", start)),
    ("to_entries", 0): lambda value: [{"key": key, "value": value[key]} for key in _keys(value)],
    ("tojson", 0): dump,
    ("tonumber", 0): lambda value: expect("number", _from_json(value) if isinstance(value, str) else value),
    ("tostring", 0): to_text,
    ("type", 0): type_of,
    ("unique", 0): lambda value: sorted({dump(child): child for child in expect("array", value)}.values(), key=rank),
}
