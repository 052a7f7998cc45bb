"""Values as text: str, repr, f-strings, `str.format` and `%`."""

import re
from collections.abc import Iterator, Sequence
from itertools import count
from pathlib import PurePosixPath
from string import Formatter

from gapscan.evaluate.machine import LostError
from gapscan.evaluate.python.errors import is_error
from gapscan.evaluate.python.objects import MISSING, Arguments, Class, Instance, Value, is_vague, plain
from gapscan.evaluate.python.runtime import Keywords, Runtime
from gapscan.evaluate.values import HOLE

_SCALARS = (str, bytes, int, float, bool, type(None))
_HUGE_WIDTH = re.compile(r"\d{5}")
_PERCENT = re.compile(r"%(?:\((\w*+)\))?+([-+ #0-9.]*+)(.?)", re.DOTALL)


def text_of(py: Runtime, value: Value) -> str:
    if type(value) is str:
        return value
    if type(value) is PurePosixPath:
        return str(value)
    if (own := py.special(value, "__str__")) is not MISSING:
        return own if type(own) is str else HOLE
    if is_error(value) and type(given := value.attributes.get("args")) is tuple:
        if len(given) == 1:
            return repr_of(py, given[0]) if is_error(value, "KeyError") else text_of(py, given[0])
        return repr_of(py, given) if given else ""
    return repr_of(py, value)


def repr_of(py: Runtime, value: Value) -> str:
    py.machine.step()
    if type(value) in _SCALARS:
        py.machine.allow_size(len(value) if isinstance(value, str | bytes) else 0)
        return repr(value).replace(repr(HOLE)[1:-1], HOLE)
    if type(value) is dict:
        pairs = (f"{repr_of(py, key)}: {repr_of(py, item)}" for key, item in list(value.items()))
        return f"{{{py.host.joined(', ', pairs)}}}"
    if type(value) in (list, tuple, Arguments):
        inner = py.host.joined(", ", (repr_of(py, item) for item in value))
        return f"[{inner}]" if type(value) is not tuple else f"({inner},)" if len(value) == 1 else f"({inner})"
    if type(value) is PurePosixPath:
        return f"PosixPath({repr_of(py, str(value))})"
    if type(value) is Class and value.holds:
        return f"<class '{value.name}'>"
    own = py.special(value, "__repr__") if type(value) is Instance else MISSING
    if own is MISSING and is_error(value) and type(given := value.attributes.get("args")) is tuple:
        return f"{value.kind.name}({repr_of(py, list(given))[1:-1]})"
    return own if type(own) is str else HOLE


def formatted(py: Runtime, value: Value, specification: str = "", conversion: str | None = None) -> str:
    if conversion:
        value = text_of(py, value) if conversion == "s" else repr_of(py, value)
        value = value.encode("ascii", "backslashreplace").decode() if conversion == "a" and HOLE not in value else value
    if not specification:
        return text_of(py, value)
    if is_vague(value) or HOLE in specification or type(value) not in _SCALARS:
        return HOLE
    if _HUGE_WIDTH.search(specification):
        raise LostError("it builds a value too large to follow")
    text: str = py.natively(format, value, specification)
    return text


def format_fields(py: Runtime, template: str, arguments: Sequence[Value], keywords: Keywords) -> str:
    positions = count()

    def field(name: str) -> Value:
        if "." in name or "[" in name:
            raise LostError("a format field that reaches into its value is not modelled")
        if name and not name.isdecimal():
            return keywords[name] if name in keywords else py.fail("KeyError", name)
        return py.natively(tuple(arguments).__getitem__, int(name[:9]) if name else next(positions))

    def pieces(text: str) -> Iterator[str]:
        for literal, name, specification, conversion in py.natively(lambda: list(Formatter().parse(text))):
            py.machine.step()
            yield literal
            if name is not None:
                value = field(name)
                yield formatted(py, value, py.host.joined("", pieces(specification)), conversion)

    return py.host.joined("", pieces(template))


def format_percent(py: Runtime, template: str, given: Value) -> str:
    waiting = list(plain(given)) if type(plain(given)) is tuple else [given]

    def piece(found: re.Match[str]) -> str:
        name, flags, letter = found.groups()
        if letter == "%":
            return "%"
        if letter == "*" or _HUGE_WIDTH.search(flags) or (name and not isinstance(given, dict)):
            raise LostError("this use of `%` is not modelled")
        if not name and not waiting:
            py.fail("TypeError", "not enough arguments for format string")
        value = py.natively(given.__getitem__, name) if name else waiting.pop(0)
        if letter in ("s", "r", "a"):
            value, letter = formatted(py, value, "", letter), "s"
        text: str = value if (flags, letter) == ("", "s") else HOLE
        if not is_vague(value) and type(plain(value)) in _SCALARS:
            text = py.natively(str.__mod__, f"%{flags}{letter}", (plain(value),))
        py.machine.allow_size(len(text) + 256)
        return text

    if is_vague(template) or (is_vague(given) and type(given) is not str):
        return template.partition("%")[0] + HOLE
    result = _PERCENT.sub(piece, template)
    if waiting and not isinstance(given, dict | list):
        py.fail("TypeError", "not all arguments converted during string formatting")
    py.machine.allow_size(len(result))
    return result
