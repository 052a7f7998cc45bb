"""`re`."""

import re
from collections.abc import Callable

from msgspec import Struct

from gapscan.evaluate.machine import LostError
from gapscan.evaluate.patterns import Dialect, Match, Pattern, PatternError, compile_pattern
from gapscan.evaluate.python.errors import ERRORS
from gapscan.evaluate.python.formatting import text_of
from gapscan.evaluate.python.objects import (
    Bound,
    Builtin,
    Class,
    Cursor,
    Function,
    Place,
    Value,
    define,
    functions,
    methods,
    plain,
    properties,
)
from gapscan.evaluate.python.runtime import Runtime, type_name

_FLAGS = {"i": re.IGNORECASE, "m": re.MULTILINE, "s": re.DOTALL, "x": re.VERBOSE, "a": re.ASCII}
_FLAG_NAMES = {name: int(flag) for name, flag in re.RegexFlag.__members__.items()}


class Regex(Struct, frozen=True, eq=False):
    pattern: Pattern
    flags: int
    place: Place | None  # where it was compiled


class Found(Struct, frozen=True, eq=False):
    match: Match


def compile_regex(py: Runtime, pattern: Value, flags: int = 0, *, place: Place | None = None) -> Regex:
    if type(pattern) is Regex:
        return pattern
    if type(pattern) is not str:
        raise LostError("a regular expression that is not text is not modelled")
    py.machine.step(len(pattern) >> 4)
    try:
        letters = "".join(letter for letter, flag in _FLAGS.items() if flags & flag.value)
        return Regex(compile_pattern(pattern, Dialect.PYTHON, letters), flags, place)
    except PatternError as error:
        py.fail("PatternError", str(error))


def _subject(py: Runtime, text: Value) -> str:
    text = plain(text)
    if type(text) is not str:
        py.fail("TypeError", f"expected string or bytes-like object, got '{type_name(text)}'")
    py.machine.step(len(text) >> 5)
    return text


def _finder(find: Callable[..., Match | None]) -> Callable[..., Value]:
    def run(py: Runtime, regex: Regex, string: Value, *span: int, pos: int = 0) -> Value:
        text, start = _subject(py, string)[: span[1] if span[1:] else None], span[0] if span else pos
        match = find(regex.pattern, text, *([start] if start else []))
        place = match and (regex.place or py.place_of(regex.pattern.source))
        return match and Found(py.host.found(regex.pattern, text, match, place or None) or match)

    return run


def _all(py: Runtime, regex: Regex, string: Value) -> list[Match]:
    matches = regex.pattern.find_all(_subject(py, string))
    py.machine.step(len(matches))
    return matches


def _find_all(py: Runtime, regex: Regex, string: Value) -> list[Value]:
    groups = regex.pattern.groups
    return [match.groups("") if groups > 1 else match[groups] or "" for match in _all(py, regex, string)]


def _expand(py: Runtime, match: Match, template: str) -> str:
    if "\\" not in template:
        return template
    py.machine.allow_size(template.count("\\") * len(match.string))
    try:
        return match.expand(template)
    except Exception as error:  # `regex` has an error class of its own, which only patterns.py imports
        raise LostError("a replacement template is not modelled") from error


def _substitute(py: Runtime, regex: Regex, repl: Value, string: Value, count: int = 0) -> tuple[str, int]:
    if not isinstance(repl, str | Function | Builtin | Bound):
        raise LostError("this replacement is not modelled")
    done = []

    def replacement(match: Match) -> str:
        py.machine.step()
        done.append(match)
        return _expand(py, match, repl) if type(repl) is str else text_of(py, py.call(repl, (Found(match),)))

    return regex.pattern.sub(replacement, _subject(py, string), count), len(done)


def _split(py: Runtime, regex: Regex, string: Value, maxsplit: int = 0) -> list[str | None]:
    pieces = regex.pattern.split(_subject(py, string), maxsplit)
    py.machine.step(len(pieces))
    return pieces


# Each with the number of arguments that, in the module's function, come between the pattern and the flags.
_OPERATIONS: dict[str, tuple[Callable[..., Value], int]] = {
    "search": (_finder(Pattern.search), 1),
    "match": (_finder(Pattern.match), 1),
    "fullmatch": (_finder(Pattern.fullmatch), 1),
    "findall": (_find_all, 1),
    "finditer": (lambda py, regex, string: Cursor(map(Found, _all(py, regex, string))), 1),
    "split": (_split, 2),
    "sub": (lambda *arguments, **options: _substitute(*arguments, **options)[0], 3),
    "subn": (_substitute, 3),
}


def _function(operation: Callable[..., Value], before_flags: int) -> Callable[..., Value]:
    def run(py: Runtime, pattern: Value, *arguments: Value, flags: int = 0, **options: Value) -> Value:
        regex = compile_regex(py, pattern, (*arguments[before_flags:], flags)[0])
        return operation(py, regex, *arguments[:before_flags], **options)

    return run


def _match_method(name: str) -> Callable[..., Value]:
    return lambda py, found, *groups: py.natively(getattr(found.match, name), *map(py.key, groups))


define(
    Regex,
    methods({name: operation for name, (operation, _) in _OPERATIONS.items()}),
    properties({"pattern": lambda py, regex: regex.pattern.source, "groups": lambda py, regex: regex.pattern.groups}),
)
define(
    Found,
    methods({name: _match_method(name) for name in ("group", "groups", "groupdict", "start", "end", "span")}),
    methods({"__getitem__": _match_method("group"), "expand": lambda py, found, text: _expand(py, found.match, text)}),
    properties(
        {
            "string": lambda py, found: found.match.string,
            "lastgroup": lambda py, found: found.match.lastgroup,
            "lastindex": lambda py, found: found.match.lastindex,
        }
    ),
)
_RE = {
    **_FLAG_NAMES,
    **dict.fromkeys(("error", "PatternError"), ERRORS["PatternError"]),
    "Pattern": Class("Pattern", holds=(Regex,)),
    "Match": Class("Match", holds=(Found,)),
    **functions({name: _function(*entry) for name, entry in _OPERATIONS.items()}),
    **functions(
        {
            "compile": lambda py, pattern, flags=0: compile_regex(py, pattern, flags, place=py.place),
            "escape": lambda py, text: re.escape(_subject(py, text)),
        }
    ),
}
MODULES = {"re": lambda py: _RE}
