"""`argparse`. The real one does the work, and is given only the options listed here."""

import argparse
from collections.abc import Callable
from typing import NoReturn

from msgspec import Struct

from gapscan.evaluate.machine import LostError
from gapscan.evaluate.python.formatting import text_of
from gapscan.evaluate.python.objects import Class, Instance, Value, built_in_type, define, is_vague, methods
from gapscan.evaluate.python.runtime import Runtime

USAGE_ERROR = 2
MOST_WORDS = 200

_ACTIONS = (None, "store", "store_true", "store_false", "store_const", "append", "extend", "count", "version")
_PASSED_ON = ("action", "nargs", "const", "default", "required", "dest")


class _UsageError(Exception):
    pass


class _QuietParser(argparse.ArgumentParser):
    def __init__(self, **_: object) -> None:
        super().__init__(prog="script", add_help=False)

    def error(self, message: str) -> NoReturn:
        raise _UsageError(message)


class Parser(Struct, frozen=True, eq=False):
    real: Value  # a parser, a group of its options, or its subcommands


def _refuse(py: Runtime, parser: Parser, message: Value) -> NoReturn:
    py.host.write(py.host.process.stderr, f"error: {text_of(py, message)}\n")
    py.fail("SystemExit", USAGE_ERROR)


def _add_argument(py: Runtime, parser: Parser, *names: str, **options: Value) -> None:
    py.machine.step(50)
    action, count = options.get("action"), options.get("nargs")
    if action not in _ACTIONS or count not in (None, "?", "*", "+", "...", *range(MOST_WORDS)):
        raise LostError("this use of `argparse` is not modelled")
    if text_of(py, options.get("dest", "")).startswith("_") or any(name.lstrip("-").startswith("_") for name in names):
        raise LostError("this use of `argparse` is not modelled")
    kept = {name: options[name] for name in _PASSED_ON if name in options}
    if options.get("choices") is not None:
        kept["choices"] = list(map(py.key, py.iterate(options["choices"])))
    if "type" in options:
        kept["type"] = lambda text: py.call(options["type"], (text,))
    try:
        parser.real.add_argument(
            *map(str, map(py.key, names)), **({"action": "store_true"} if action == "version" else kept)
        )
    except argparse.ArgumentError as error:
        raise LostError("this use of `argparse` is not modelled") from error


def _parser_of(*, takes_rest: bool) -> Callable[..., Value]:
    def parse(py: Runtime, parser: Parser, args: Value = None) -> Value:
        words = [text_of(py, word) for word in py.iterate(py.argv[1:] if args is None else args)]
        if len(words) > MOST_WORDS or any(map(is_vague, words)) or "--help" in words or "--version" in words:
            raise LostError("its arguments cannot be followed")
        try:
            parsed, rest = parser.real.parse_known_args(words)
        except _UsageError as error:
            py.machine.unset.update(() if words else ("1",))
            _refuse(py, parser, str(error))
        if rest and not takes_rest:
            _refuse(py, parser, f"unrecognized arguments: {' '.join(rest)}")
        namespace = Instance(Class("Namespace", is_own=True), dict(vars(parsed)))
        return (namespace, rest) if takes_rest else namespace

    return parse


def _add_subcommands(
    py: Runtime, parser: Parser, dest: Value = argparse.SUPPRESS, required: Value = False, **_: Value
) -> Parser:
    return Parser(parser.real.add_subparsers(dest=text_of(py, dest), required=py.truthy(required), prog="script"))


def _set_defaults(py: Runtime, parser: Parser, **defaults: Value) -> None:
    if any(name.startswith("_") for name in defaults):
        raise LostError("this use of `argparse` is not modelled")
    parser.real.set_defaults(**defaults)


define(
    Parser,
    methods(
        {
            "add_argument": _add_argument,
            "add_argument_group": lambda py, parser, *_, **__: parser,
            "add_mutually_exclusive_group": lambda py, parser, required=False: Parser(
                parser.real.add_mutually_exclusive_group(required=py.truthy(required))
            ),
            "add_subparsers": _add_subcommands,
            "add_parser": lambda py, parser, name, **_: Parser(parser.real.add_parser(text_of(py, name))),
            "set_defaults": _set_defaults,
            "parse_args": _parser_of(takes_rest=False),
            "parse_known_args": _parser_of(takes_rest=True),
            "error": _refuse,
        },
        tolerant=True,
    ),
)
_ARGPARSE = {
    "ArgumentParser": built_in_type("ArgumentParser", lambda py, *_, **__: Parser(_QuietParser()), tolerant=True),
    "REMAINDER": argparse.REMAINDER,
    "SUPPRESS": argparse.SUPPRESS,
}
MODULES = {"argparse": lambda py: _ARGPARSE}
