"""The names that every Python program has."""

import ast
import builtins
from collections.abc import Callable
from functools import reduce
from typing import NoReturn

from gapscan.evaluate.machine import LostError
from gapscan.evaluate.python.errors import BUILT_IN_ERRORS, ERRORS
from gapscan.evaluate.python.formatting import formatted, repr_of, text_of
from gapscan.evaluate.python.library import streams
from gapscan.evaluate.python.library.containers import sorted_items, update
from gapscan.evaluate.python.library.strings import recode
from gapscan.evaluate.python.objects import (
    MISSING,
    Arguments,
    Bound,
    Builtin,
    Class,
    Cursor,
    Descriptor,
    Function,
    Instance,
    Set,
    Value,
    built_in_type,
    define,
    functions,
    is_unknown,
    is_vague,
    methods,
    plain,
    properties,
)
from gapscan.evaluate.python.operators import MOST_BITS, arithmetic, set_of
from gapscan.evaluate.python.runtime import Runtime
from gapscan.evaluate.scripting import texts
from gapscan.evaluate.values import UNKNOWN


def _real(function: Callable[..., Value]) -> Callable[..., Value]:
    def run(py: Runtime, /, *arguments: Value, **keywords: Value) -> Value:
        if function is round and any(type(digits) is int and abs(digits) > 99 for digits in arguments[1:]):
            raise LostError("it builds a number too large to follow")
        result = py.natively(function, *map(plain, arguments), **(keywords if function is int else {}))
        if type(result) is int and result.bit_length() > MOST_BITS:
            raise LostError("it builds a number too large to follow")
        return UNKNOWN if keywords and function is not int else result

    return run


def _text(py: Runtime, value: Value = "", *coding: Value, **options: Value) -> Value:
    return recode(py, value, *coding, **options) if type(value) is bytes and (coding or options) else text_of(py, value)


def _dict(py: Runtime, source: Value = (), /, **more: Value) -> Value:
    if is_vague(source):
        return UNKNOWN
    update(py, made := {}, source, **more)  # type: ignore[var-annotated]
    return made


def _length(py: Runtime, value: Value) -> Value:
    if (own := py.special(value, "__len__")) is not MISSING:
        return own
    if type(value) is Arguments and len(value) == 1:
        py.machine.unset.add("1")
    return py.natively(
        len, value.items if type(value) is Set else value.members if type(value) is Class else plain(value)
    )


def _extreme(*, reverse: bool) -> Callable[..., Value]:
    def run(py: Runtime, *values: Value, key: Value = None, default: Value = MISSING) -> Value:
        ranked = sorted_items(py, values[0] if len(values) == 1 else values, key=key, reverse=reverse)
        best = UNKNOWN if ranked is UNKNOWN else next(iter(ranked), default)
        return py.fail("ValueError", "the sequence is empty") if best is MISSING else best

    return run


def _iter(py: Runtime, source: Value) -> Cursor:
    return source if type(source) is Cursor else Cursor(py.iterate(source))


def _next(py: Runtime, source: Value, default: Value = MISSING) -> Value:
    if is_unknown(source):
        return UNKNOWN
    if isinstance(source, str | list | tuple | dict | Set):
        py.fail("TypeError", "the value is not an iterator")
    value = next(py.iterate(source), default)
    return py.fail("StopIteration") if value is MISSING else value


def _zip(py: Runtime, *sources: Value, strict: Value = False) -> Cursor:
    return Cursor(zip(*map(py.iterate, sources), strict=False))


def _map(py: Runtime, function: Value, *sources: Value) -> Cursor:
    return Cursor(py.call(function, arguments) for arguments in _zip(py, *sources).rest)


def _filter(py: Runtime, test: Value, source: Value) -> Cursor:
    return Cursor(item for item in py.iterate(source) if py.truthy(item if test is None else py.call(test, (item,))))


def _get_attribute(py: Runtime, target: Value, name: Value, default: Value = MISSING) -> Value:
    if is_vague(name):
        raise LostError("it reads an attribute whose name cannot be known")
    found = py.attribute(target, name) if default is MISSING else py.find_attribute(target, name)
    return default if found is MISSING else found


def _has_attribute(py: Runtime, target: Value, name: str) -> Value:
    found = py.find_attribute(target, name)
    return UNKNOWN if is_unknown(found) else found is not MISSING


def _type(py: Runtime, value: Value) -> Value:
    if type(value) is Instance:
        return value.kind
    kinds = (kind for kind in (_NONE_TYPE, *_TYPES) if type(value) in kind.holds and py.is_instance(value, kind))
    return next(kinds, UNKNOWN)


def exit_program(py: Runtime, code: Value = None) -> NoReturn:
    py.fail("SystemExit", code)


def _descriptor(kind: str) -> Callable[..., Value]:
    return lambda py, function: Descriptor(kind, function)


_NONE_TYPE = Class("NoneType", holds=(type(None),))
_TYPES = [
    built_in_type("str", _text, str, tolerant=True),
    built_in_type("bool", lambda py, value=False: py.truth(value), bool, tolerant=True),
    built_in_type("int", _real(int), int),
    built_in_type("float", _real(float), float),
    built_in_type("bytes", recode, bytes),
    built_in_type("list", lambda py, source=(): list(py.iterate(source)), list),
    built_in_type("tuple", lambda py, source=(): tuple(py.iterate(source)), tuple),
    built_in_type("dict", _dict, dict, tolerant=True),
    built_in_type("set", lambda py, source=(): set_of(py, py.iterate(source)), Set),
    built_in_type("frozenset", lambda py, source=(): set_of(py, py.iterate(source), is_frozen=True), Set),
    built_in_type("range", _real(range), range),
    built_in_type("type", _type, Class),
    built_in_type("object", lambda py: Instance(BUILTINS["object"]), object),
]
BUILTINS: dict[str, Value] = {
    **BUILT_IN_ERRORS,
    **{kind.name: kind for kind in _TYPES},
    **functions({function.__name__: _real(function) for function in (abs, chr, ord, hex, oct, bin, round, divmod)}),
    **functions({name: _descriptor(name) for name in ("property", "staticmethod", "classmethod")}),
    **functions(
        {
            "len": _length,
            "any": lambda py, source: texts.any_of(map(py.truth, py.iterate(source))),
            "all": lambda py, source: texts.all_of(map(py.truth, py.iterate(source))),
            "min": _extreme(reverse=False),
            "max": _extreme(reverse=True),
            "sum": lambda py, source, start=0: reduce(
                lambda total, item: arithmetic(py, ast.Add, total, item), py.iterate(source), start
            ),
            "sorted": sorted_items,
            "reversed": lambda py, source: Cursor(reversed(list(py.iterate(source)))),
            "enumerate": lambda py, source, start=0: Cursor(enumerate(py.iterate(source), start)),
            "zip": _zip,
            "map": _map,
            "filter": _filter,
            "iter": _iter,
            "hasattr": _has_attribute,
            "callable": lambda py, value: type(value) in (Function, Builtin, Bound, Class),
            "issubclass": lambda py, kind, above: py.is_instance(Instance(kind), above),
            "vars": lambda py, value: py.attribute(value, "__dict__"),
            "__import__": lambda py, name: py.import_module(name) and py.import_module(name.partition(".")[0]),
            **dict.fromkeys(("id", "hash"), lambda py, value: UNKNOWN),
        }
    ),
    **functions(
        {
            "print": streams.print_values,
            "input": streams.read_input,
            "open": streams.open_file,
            "next": _next,
            "repr": repr_of,
            "format": formatted,
            "isinstance": lambda py, value, kind: py.is_instance(value, kind),
            "getattr": _get_attribute,
            "setattr": lambda py, target, name, value: py.set_attribute(target, str(py.key(name)), value),
            **dict.fromkeys(("exit", "quit"), exit_program),
        },
        tolerant=True,
    ),
}
UNMODELLED_BUILTINS = frozenset({*vars(builtins), "__builtins__", "__spec__", "WindowsError"})

BUILTINS["str"].attributes |= functions({"maketrans": _real(str.maketrans)})
BUILTINS["dict"].attributes |= functions(
    {"fromkeys": lambda py, keys, value=None: dict.fromkeys(map(py.key, py.iterate(keys)), value)}
)
ERRORS["SystemExit"].attributes |= properties({"code": lambda py, error: (*error.attributes["args"], None)[0]})
define(Descriptor, methods({"setter": lambda py, old, setter: Descriptor(old.kind, old.function, setter)}))
