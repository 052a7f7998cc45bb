"""`shlex` and other modules that only work on text. The real ones do the work, behind a list of what may be asked."""

import base64
import shlex
import string
import textwrap
import unicodedata
from collections.abc import Callable
from urllib import parse

from msgspec import Struct

from gapscan.evaluate.machine import LostError
from gapscan.evaluate.python.formatting import text_of
from gapscan.evaluate.python.library.system import RECORD
from gapscan.evaluate.python.objects import (
    Cursor,
    Instance,
    Value,
    built_in_type,
    define,
    functions,
    is_vague,
    methods,
    properties,
)
from gapscan.evaluate.python.runtime import Runtime
from gapscan.evaluate.values import HOLE

STEPS_PER_CHARACTER = 3  # which keeps long text from `shlex`, whose time is quadratic

# Not `source` or `instream`, with which the real class would open files.
_SETTINGS = ("whitespace", "whitespace_split", "commenters", "wordchars", "quotes", "escape", "escapedquotes")
_URL_PARTS = ("scheme", "netloc", "path", "query", "fragment", "hostname", "username", "password")
_CHARACTER_SETS = ("ascii_letters", "ascii_lowercase", "ascii_uppercase", "digits", "hexdigits", "punctuation")


class Lexer(Struct, frozen=True, eq=False):
    real: shlex.shlex


def _on_text(function: Callable[..., Value]) -> Callable[..., Value]:
    def run(py: Runtime, /, *arguments: Value, **options: Value) -> Value:
        given = (*arguments, *options.values())
        if not given or not all(type(value) in (str, bytes, bool) for value in given):
            raise LostError(f"this use of `{function.__name__}` is not modelled")
        py.machine.step(sum(len(value) for value in given if type(value) is not bool) * STEPS_PER_CHARACTER)
        return py.natively(function, *arguments, **options)

    return run


def _lexer(py: Runtime, instream: Value, *, posix: bool = False, punctuation_chars: Value = False) -> Lexer:
    if type(instream) is not str:
        raise LostError("`shlex` is modelled only for text")
    return Lexer(_on_text(shlex.shlex)(py, instream, posix=posix, punctuation_chars=punctuation_chars))


def _configure(py: Runtime, lexer: Lexer, name: str, value: Value) -> None:
    if name not in _SETTINGS or type(value) not in (str, bool) or is_vague(value):
        raise LostError(f"setting `shlex.{name}` is not modelled")
    setattr(lexer.real, name, value)


def _token(py: Runtime, lexer: Lexer) -> Value:
    return py.natively(lexer.real.get_token)


def _quote(py: Runtime, word: Value) -> str:
    return f"'{HOLE}'" if is_vague(word) else shlex.quote(text_of(py, word))


def _split_url(py: Runtime, url: str) -> Instance:
    parts = _on_text(parse.urlsplit)(py, url)
    return Instance(RECORD, {name: getattr(parts, name) for name in _URL_PARTS})


define(
    Lexer,
    properties(
        {
            name: lambda py, lexer, name=name: getattr(lexer.real, name)
            for name in (*_SETTINGS, "eof", "lineno", "punctuation_chars")
        }
    ),
    methods(
        {
            "__setattr__": _configure,
            "__iter__": lambda py, lexer: Cursor(iter(lambda: _token(py, lexer), lexer.real.eof)),
            "get_token": _token,
            "read_token": lambda py, lexer: py.natively(lexer.real.read_token),
            "push_token": lambda py, lexer, token: lexer.real.push_token(text_of(py, token)),
        },
        tolerant=True,
    ),
)
_SHLEX = {"shlex": built_in_type("shlex", _lexer, Lexer), **functions({"split": _on_text(shlex.split)})} | functions(
    {"quote": _quote, "join": lambda py, words: py.host.joined(" ", (_quote(py, word) for word in py.iterate(words)))},
    tolerant=True,
)
_URLS = {
    "urlparse": _split_url,
    "urlsplit": _split_url,
    "quote": _on_text(parse.quote),
    "unquote": _on_text(parse.unquote),
}
_LAYOUTS = dict.fromkeys(("fill", "indent", "shorten"), lambda py, *_, **__: HOLE)
MODULES = {
    "shlex": lambda py: _SHLEX,
    "base64": lambda py: functions({"b64decode": _on_text(base64.b64decode), "b64encode": _on_text(base64.b64encode)}),
    "string": lambda py: {name: getattr(string, name) for name in (*_CHARACTER_SETS, "whitespace")},
    "textwrap": lambda py: functions({"dedent": _on_text(textwrap.dedent), **_LAYOUTS}),
    "unicodedata": lambda py: functions(
        {"normalize": lambda py, form, text: py.host.normalized(form, text), "category": _on_text(unicodedata.category)}
    ),
    "urllib.parse": lambda py: functions(_URLS),
}
