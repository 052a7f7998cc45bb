"""String. A character outside the basic plane counts as one here, and as two in JavaScript."""

from collections.abc import Callable
from itertools import chain

from gapscan.evaluate.javascript.numbers import NAN
from gapscan.evaluate.javascript.objects import (
    STRING,
    UNDEFINED,
    Native,
    RegExp,
    Value,
    built_in_class,
    functions,
    is_vague,
    methods,
)
from gapscan.evaluate.javascript.runtime import Runtime
from gapscan.evaluate.scripting import texts
from gapscan.evaluate.values import UNKNOWN

_SPACES = " \t\n\r\v\f\xa0\ufeff\u1680\u2028\u2029\u202f\u205f\u3000" + "".join(map(chr, range(0x2000, 0x200B)))


def span(js: Runtime, start: Value, end: Value) -> slice:
    return slice(js.integer(start), None if end is UNDEFINED else js.integer(end))


def element_at(js: Runtime, items: Value, index: Value) -> Value:
    position = js.integer(index)
    return items[position] if -len(items) <= position < len(items) else UNDEFINED


def _searcher(search: Callable[[str, str], texts.Maybe]) -> Callable[..., Value]:
    def run(js: Runtime, text: str, wanted: Value, position: Value) -> Value:
        if isinstance(wanted, RegExp):
            js.fail("TypeError", "First argument must not be a regular expression")
        if position is not UNDEFINED:
            if is_vague(text) or is_vague(position):
                return UNKNOWN
            cut = max(js.integer(position), 0)
            text = text[:cut] if search is texts.ends_with else text[cut:]
        js.machine.allow_size(len(text))
        return js.host.matched_text(search(text, js.text(wanted)), js.text(wanted))

    return run


def _substring(js: Runtime, text: str, start: Value, end: Value) -> str:
    first, last = sorted((max(js.integer(start), 0), max(js.integer(end, len(text)), 0)))
    return text[first:last]


def _repeat(js: Runtime, text: str, times: Value) -> str:
    if js.integer(times) < 0:
        js.fail("RangeError", "Invalid count value")
    js.machine.allow_size(len(text) * js.integer(times))
    return text * js.integer(times)


def _padding(js: Runtime, text: str, width: Value, filler: Value) -> str:
    missing, piece = max(js.integer(width) - len(text), 0), " " if filler is UNDEFINED else js.text(filler)
    js.machine.allow_size(missing)
    return (piece * (missing // len(piece) + 1))[:missing] if piece else ""


def _character(js: Runtime, text: str, index: Value) -> str:
    position = js.integer(index)
    return text[position : position + 1] if position >= 0 else ""


def _code(js: Runtime, text: str, index: Value) -> Value:
    character = _character(js, text, index)
    return ord(character) if character else NAN


def _compare(js: Runtime, text: str, other: Value) -> int:
    left, right = ((part.casefold(), part.swapcase()) for part in (text, js.text(other)))
    return (left > right) - (left < right)


def _raw(js: Runtime, strings: Value, *values: Value) -> str:
    raws = js.get(strings, "raw").items
    return js.joined("", map(js.text, chain(*zip(raws, [*values, ""], strict=False))))


def _from_codes(js: Runtime, *codes: Value) -> str:
    return "".join(chr(js.integer(code)) for code in codes)


STRING.properties |= methods(
    {
        "includes": _searcher(texts.contains),
        "startsWith": _searcher(texts.starts_with),
        "endsWith": _searcher(texts.ends_with),
        "trim": lambda js, text: text.strip(_SPACES),
        **dict.fromkeys(("trimStart", "trimLeft"), lambda js, text: text.lstrip(_SPACES)),
        **dict.fromkeys(("trimEnd", "trimRight"), lambda js, text: text.rstrip(_SPACES)),
        **dict.fromkeys(("toLowerCase", "toLocaleLowerCase"), lambda js, text: text.lower()),
        **dict.fromkeys(("toUpperCase", "toLocaleUpperCase"), lambda js, text: text.upper()),
        **dict.fromkeys(("toString", "valueOf"), lambda js, text: text),
        "concat": lambda js, text, *parts: js.joined("", map(js.text, (text, *parts))),
    },
    tolerant=True,
) | methods(
    {
        "at": element_at,
        "charAt": _character,
        "charCodeAt": _code,
        "codePointAt": lambda js, text, index: _code(js, text, index) if _character(js, text, index) else UNDEFINED,
        "indexOf": lambda js, text, part, start: text.find(js.text(part), min(max(js.integer(start), 0), len(text))),
        "lastIndexOf": lambda js, text, part, end: text.rfind(
            js.text(part), 0, max(js.integer(end, len(text)), 0) + len(js.text(part))
        ),
        "slice": lambda js, text, start, end: text[span(js, start, end)],
        "substring": _substring,
        "substr": lambda js, text, start, size: text[js.integer(start) :][: max(js.integer(size, len(text)), 0)],
        "repeat": _repeat,
        "padStart": lambda js, text, width, filler: _padding(js, text, width, filler) + text,
        "padEnd": lambda js, text, width, filler: text + _padding(js, text, width, filler),
        "localeCompare": _compare,
        "normalize": lambda js, text, form: js.host.normalized("NFC" if form is UNDEFINED else form, text),
    }
)
GLOBALS = {
    "String": built_in_class(
        "String",
        STRING,
        Native(lambda js, *values: js.text(values[0]) if values else "", tolerant=True),
        functions({"raw": _raw, "fromCharCode": _from_codes, "fromCodePoint": _from_codes}, tolerant=True),
    )
}
