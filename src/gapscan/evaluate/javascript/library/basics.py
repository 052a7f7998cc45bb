"""Object, Function, Error, Number, Math, Symbol and the global functions."""

import math
import re
from collections.abc import Callable
from decimal import ROUND_HALF_UP, Decimal
from urllib.parse import quote, unquote

from gapscan.evaluate.javascript.numbers import DECIMAL, NAN, SAFE, normal, parse_number, power
from gapscan.evaluate.javascript.objects import (
    ASYNC_ITERATOR,
    FUNCTION,
    ITERATOR,
    NUMBER,
    OBJECT,
    UNDEFINED,
    Accessor,
    Array,
    Native,
    Object,
    Value,
    built_in_class,
    functions,
    getter,
    is_nullish,
    is_number,
    is_unknown,
    methods,
    shared_namespace,
)
from gapscan.evaluate.javascript.operators import strictly_equal
from gapscan.evaluate.javascript.runtime import ERROR_PROTOTYPES, Runtime
from gapscan.evaluate.machine import LostError
from gapscan.evaluate.values import HOLE, UNKNOWN

_INTEGER = re.compile(r"([+-]?)(0[xX])?(\w{0,200})", re.ASCII)

# Object


def _own_keys(js: Runtime, target: Value) -> list[str]:
    if is_nullish(target):
        js.fail("TypeError", "Cannot convert undefined or null to object")
    return js.keys(target)


def _assign(js: Runtime, target: Value, *sources: Value) -> Value:
    if isinstance(target, Object):
        js.require_changeable(target)
        for source in sources:
            js.copy_properties(target, source)
    return target


def _freeze(js: Runtime, target: Value) -> Value:
    if isinstance(target, Object) and not target.shared:
        target.frozen = True
    return target


def _from_entries(js: Runtime, entries: Value) -> Object:
    made = Object()
    for entry in js.iterate(entries):
        js.put(made, js.text(js.get(entry, "0")), js.get(entry, "1"))
    return made


def _create(js: Runtime, prototype: Value) -> Object:
    made = Object()
    made.prototype = prototype if isinstance(prototype, Object) else None
    return made


def _define_property(js: Runtime, target: Object, key: Value, description: Object) -> Object:
    js.require_changeable(target)
    name, parts = js.text(key), description.properties
    if name not in target.properties and not js.truthy(js.get(description, "enumerable")):
        js.host.allow_items(len(target.unlisted))
        target.unlisted += (name,)
    is_plain = "get" not in parts and "set" not in parts
    target.properties[name] = js.get(description, "value") if is_plain else Accessor(parts.get("get"), parts.get("set"))
    return target


def _describe_property(js: Runtime, target: Object, key: Value) -> Value:
    name = js.text(key)
    if name not in target.properties:
        return UNDEFINED
    return Object({"value": js.get(target, name), "enumerable": name not in target.unlisted})


def _has_own(js: Runtime, target: Value, key: Value) -> Value:
    return js.has(target, js.text(key), own=True)


def _tag(js: Runtime, this: Value) -> str:
    if type(this) not in (Object, Array, str) or js.inherits(this, ERROR_PROTOTYPES["Error"]):
        raise LostError("the name of a built-in type is not modelled")
    return "[object String]" if type(this) is str else f"[object {type(this).__name__}]"


OBJECT.properties |= methods({"hasOwnProperty": _has_own, "toString": _tag, "valueOf": lambda js, this: this})
_OBJECT_STATICS = functions(
    {
        "keys": lambda js, target: Array(list(_own_keys(js, target))),
        "values": lambda js, target: Array([js.get(target, key) for key in _own_keys(js, target)]),
        "entries": lambda js, target: Array([Array([key, js.get(target, key)]) for key in _own_keys(js, target)]),
        "fromEntries": _from_entries,
        "create": _create,
        "defineProperty": _define_property,
        "getOwnPropertyNames": lambda js, target: Array([*_own_keys(js, target), *target.unlisted]),
        "getOwnPropertyDescriptor": _describe_property,
        "getPrototypeOf": lambda js, target: target.prototype,
        "hasOwn": _has_own,
        "is": lambda js, left, right: left is right or strictly_equal(left, right),
    }
) | functions({"assign": _assign, "freeze": _freeze}, tolerant=True)

# Function


def _call(js: Runtime, function: Value, this: Value, *arguments: Value) -> Value:
    return js.call(function, this, arguments)


def _apply(js: Runtime, function: Value, this: Value, given: Value) -> Value:
    return js.call(function, this, [] if is_nullish(given) else list(js.iterate(given)))


def _bind(js: Runtime, function: Value, this: Value, *first: Value) -> Native:
    def bound(js: Runtime, *rest: Value) -> Value:
        js.host.allow_items(len(first) + len(rest))
        return js.call(function, this, (*first, *rest))

    return Native(bound, tolerant=True)


FUNCTION.properties |= methods(
    {
        "call": _call,
        "apply": _apply,
        "bind": _bind,
    },
    tolerant=True,
)

# Error


def _error_class(name: str, prototype: Object) -> Native:
    def create(js: Runtime, message: Value, options: Value) -> Object:
        made = Object({} if message is UNDEFINED else {"message": js.text(message)}, prototype)
        js.copy_properties(made, options)
        return made

    prototype.properties |= {"name": name, "message": ""}
    statics = functions({"captureStackTrace": lambda js: UNDEFINED})
    return built_in_class(name, prototype, Native(create, tolerant=True), statics)


def _error_text(js: Runtime, this: Value) -> str:
    return ": ".join(filter(None, (js.text(js.get(this, "name")), js.text(js.get(this, "message")))))


ERROR_PROTOTYPES["Error"].properties |= methods({"toString": _error_text})
ERROR_PROTOTYPES["Error"].properties["stack"] = getter(lambda js, this: f"{_error_text(js, this)}\n{HOLE}")

# Numbers


def _parse_integer(js: Runtime, value: Value, radix: Value) -> Value:
    parts = _INTEGER.match(js.text(value).strip())
    sign, prefix, digits = parts.groups() if parts else ("", "", "")
    base = js.integer(radix) or (16 if prefix else 10)
    digits = "0" if prefix and base != 16 else digits
    size = next((at for at, digit in enumerate(digits) if digit == "_" or int(digit, 36) >= base), len(digits))
    return normal(int(sign + digits[:size], base)) if size else NAN


def _parse_float(js: Runtime, value: Value) -> Value:
    found = DECIMAL.match(js.text(value).strip())
    return parse_number(found[0]) if found else NAN


def _number_text(js: Runtime, this: Value, radix: Value) -> str:
    base = js.integer(radix, 10)
    return js.text(this) if base == 10 else format(this, {2: "b", 8: "o", 16: "x"}[base])


def _fixed(js: Runtime, this: Value, digits: Value) -> str:
    return f"{Decimal(this).quantize(Decimal(1).scaleb(-js.integer(digits)), ROUND_HALF_UP):f}"


def _rounding(to_whole: Callable[[float], int]) -> Callable[..., Value]:
    return lambda js, value: normal(to_whole(number)) if math.isfinite(number := js.number(value)) else number


def _extreme(pick: Callable[..., Value], empty: float) -> Callable[..., Value]:
    def run(js: Runtime, *values: Value) -> Value:
        numbers = [js.number(value) for value in values]
        return NAN if any(map(math.isnan, numbers)) else pick(numbers, default=empty)

    return run


NUMBER.properties |= methods({"toString": _number_text, "toFixed": _fixed, "toLocaleString": lambda js, this: HOLE})
_PARSERS = functions({"parseInt": _parse_integer, "parseFloat": _parse_float})
_NUMBER_STATICS = {"MAX_SAFE_INTEGER": SAFE - 1, "POSITIVE_INFINITY": math.inf, "NaN": NAN, **_PARSERS} | functions(
    {
        **dict.fromkeys(("isInteger", "isSafeInteger"), lambda js, value: type(value) is int),
        "isFinite": lambda js, value: is_number(value) and math.isfinite(value),
        "isNaN": lambda js, value: is_number(value) and math.isnan(value),
    }
)
_MATH = functions(
    {
        "floor": _rounding(math.floor),
        "ceil": _rounding(math.ceil),
        "trunc": _rounding(math.trunc),
        "round": _rounding(lambda number: math.floor(number + 0.5)),
        "abs": lambda js, value: abs(js.number(value)),
        "pow": lambda js, base, exponent: normal(power(js.number(base), js.number(exponent))),
        "max": _extreme(max, -math.inf),
        "min": _extreme(min, math.inf),
    }
)


def _decode_uri(js: Runtime, value: Value) -> str:
    if re.search("%(?![0-9a-fA-F]{2})", text := js.text(value)):
        js.fail("Error", "URI malformed", name="URIError")
    return unquote(text, errors="strict")


def _clone(js: Runtime, value: Value) -> Value:
    js.machine.step()
    if isinstance(value, Array):
        return Array([_clone(js, item) for item in value.items])
    if type(value) is Object:
        return Object({key: _clone(js, js.get(value, key)) for key in js.keys(value)})
    return UNKNOWN if isinstance(value, Object) or is_unknown(value) else value


_SYMBOL = Native(lambda js, name: f"@@{js.text(name)}#{js.machine.budget.steps}")
_SYMBOL.properties, _SYMBOL.partial = {"iterator": ITERATOR, "asyncIterator": ASYNC_ITERATOR}, "Symbol"

GLOBALS = {
    **{name: _error_class(name, prototype) for name, prototype in ERROR_PROTOTYPES.items()},
    "Object": built_in_class("Object", OBJECT, Native(lambda js: Object()), _OBJECT_STATICS),
    "Number": built_in_class("Number", NUMBER, Native(lambda js, *given: js.number((*given, 0)[0])), _NUMBER_STATICS),
    "Boolean": Native(lambda js, value: js.truth(value), tolerant=True),
    "Symbol": _SYMBOL,
    "Math": shared_namespace("Math", _MATH),
    **_PARSERS,
    **functions(
        {
            "isNaN": lambda js, value: math.isnan(js.number(value)),
            "isFinite": lambda js, value: math.isfinite(js.number(value)),
            "encodeURIComponent": lambda js, value: quote(js.text(value), safe="!'()*"),
            "decodeURIComponent": _decode_uri,
            "structuredClone": _clone,
        }
    ),
}
