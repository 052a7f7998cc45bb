"""The methods of str and bytes."""

from collections.abc import Callable

from gapscan.evaluate.machine import LostError
from gapscan.evaluate.python.formatting import format_fields, text_of
from gapscan.evaluate.python.objects import Value, define, is_unknown, is_vague, methods, plain
from gapscan.evaluate.python.runtime import Runtime, type_name
from gapscan.evaluate.scripting import texts
from gapscan.evaluate.values import HOLE, UNKNOWN

_SEARCHES = "count find rfind index rindex partition rpartition split rsplit splitlines removeprefix removesuffix"
_TESTS = "isalnum isalpha isascii isdigit islower isspace isupper"
_TEXT_ONLY = "isdecimal isidentifier isnumeric isprintable istitle capitalize title swapcase"
_KEEP_HOLES = "lower upper strip lstrip rstrip"
_ENCODINGS = ("utf-8", "utf8", "utf_8", "utf-8-sig", "ascii", "latin-1", "latin1")


def _real(holder: type, name: str) -> Callable[..., Value]:
    method = getattr(holder, name)

    def run(py: Runtime, text: Value, /, *arguments: Value, **keywords: Value) -> Value:
        if arguments and any(map(is_vague, arguments)):
            return UNKNOWN
        py.machine.allow_size(len(text))
        result = py.natively(method, plain(text), *map(plain, arguments), **keywords)
        if type(result) is list:
            py.host.allow_items(len(result))
        return result

    return run


def _padding(name: str) -> Callable[..., Value]:
    def run(py: Runtime, text: str, width: int, *filler: Value) -> Value:
        py.machine.allow_size(max(width, 0))
        return py.natively(getattr(str, name), text, width, *filler)

    return run


def _affix(test: Callable[[str, str], texts.Maybe]) -> Callable[..., Value]:
    def run(py: Runtime, text: str, wanted: Value, start: Value = None, end: Value = None) -> Value:
        choices = [plain(choice) for choice in (wanted if type(wanted) is tuple else (wanted,))]
        py.host.allow_items(len(choices) * 4)
        if any(map(is_unknown, choices)) or ((start, end) != (None, None) and any(map(is_vague, (text, start, end)))):
            return UNKNOWN
        if not all(type(choice) is str for choice in choices):
            py.fail("TypeError", f"the first argument must be str or a tuple of str, not {type_name(wanted)}")
        part = text[start:end]
        return texts.any_of(py.host.matched_text(test(part, choice), choice) for choice in choices)

    return run


def _join(py: Runtime, separator: str, source: Value) -> str:
    if is_vague(source):
        return HOLE
    pieces = [plain(piece) for piece in py.iterate(source)]
    if not all(type(piece) is str or is_unknown(piece) for piece in pieces):
        py.fail("TypeError", "sequence item: expected str instance")
    return py.host.joined(separator, (text_of(py, piece) for piece in pieces))


def _replace(py: Runtime, text: Value, old: Value, new: Value, count: int = -1) -> Value:
    if type(old) is type(new) is type(text):
        py.machine.allow_size(len(text) + text.count(old) * len(new))
    return py.natively(type(text).replace, text, old, new, count)


def _translate(py: Runtime, text: str, table: Value) -> Value:
    py.machine.allow_size(len(text) * max((len(new) for new in table.values() if type(new) is str), default=1))
    return py.natively(str.translate, text, dict(table))


def recode(py: Runtime, value: str | bytes, encoding: str = "utf-8", errors: str = "strict") -> Value:
    if encoding.lower() not in _ENCODINGS:
        raise LostError(f"the encoding {encoding} is not modelled")
    return py.natively(value.encode if isinstance(value, str) else value.decode, encoding, errors)


def _real_methods(holder: type, names: str) -> dict[str, Callable[..., Value]]:
    return {name: _real(holder, name) for name in names.split()}


define(
    str,
    methods(_real_methods(str, f"{_SEARCHES} {_TESTS} {_TEXT_ONLY}")),
    methods({name: _padding(name) for name in ("ljust", "rjust", "center", "zfill")}),
    methods({"replace": _replace, "translate": _translate, "encode": recode}),
    methods(_real_methods(str, f"{_KEEP_HOLES} casefold"), tolerant=True),
    methods(
        {
            "startswith": _affix(texts.starts_with),
            "endswith": _affix(texts.ends_with),
            "join": _join,
            "format": lambda py, text, /, *arguments, **keywords: format_fields(py, text, arguments, keywords),
        },
        tolerant=True,
    ),
)
define(
    bytes,
    methods(_real_methods(bytes, f"{_SEARCHES} {_TESTS} {_KEEP_HOLES} startswith endswith hex")),
    methods({"replace": _replace, "decode": recode}),
)
