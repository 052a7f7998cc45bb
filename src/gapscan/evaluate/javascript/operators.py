"""JavaScript's binary operators, and its kinds of equality."""

import operator

from gapscan.evaluate.javascript.numbers import ARITHMETIC, normal
from gapscan.evaluate.javascript.objects import (
    UNDEFINED,
    Function,
    Object,
    Value,
    is_nullish,
    is_number,
    is_unknown,
    is_vague,
)
from gapscan.evaluate.javascript.runtime import Runtime
from gapscan.evaluate.scripting import texts
from gapscan.evaluate.values import UNKNOWN

_ORDERINGS = {"<": operator.lt, "<=": operator.le, ">": operator.gt, ">=": operator.ge}


def type_of(value: Value) -> Value:
    if is_unknown(value):
        return UNKNOWN
    if isinstance(value, Object | None):
        return "function" if isinstance(value, Function) else "object"
    if type(value) is str and value.startswith("@@"):
        return UNKNOWN  # a symbol, or text that looks like one
    return "undefined" if value is UNDEFINED else {str: "string", bool: "boolean"}.get(type(value), "number")


def strictly_equal(left: Value, right: Value) -> texts.Maybe:
    if type(left) is str and type(right) is str:
        return texts.equals(left, right)
    if is_unknown(left) or is_unknown(right):
        return UNKNOWN
    return bool(left == right) if is_number(left) and is_number(right) else left is right


def _loosely_equal(js: Runtime, left: Value, right: Value) -> texts.Maybe:
    if type(left) is type(right) or type_of(left) == type_of(right) or is_unknown(left) or is_unknown(right):
        return strictly_equal(left, right)
    if is_nullish(left) or is_nullish(right):
        return is_nullish(left) and is_nullish(right)
    if isinstance(left, Object) or isinstance(right, Object):
        return _loosely_equal(js, js.primitive(left), js.primitive(right))
    return UNKNOWN if is_vague(left) or is_vague(right) else js.number(left) == js.number(right)


def _relation(js: Runtime, name: str, left: Value, right: Value) -> texts.Maybe:
    if is_unknown(left) or is_unknown(right):
        return UNKNOWN
    if not isinstance(right, Object):
        js.fail("TypeError", f"Right-hand side of '{name}' is not an object")
    return js.has(right, js.text(left)) if name == "in" else js.inherits(left, js.get(right, "prototype"))


def binary(js: Runtime, name: str, left: Value, right: Value) -> Value:
    if name in ("===", "!==", "==", "!="):
        equal = strictly_equal(left, right) if len(name) == 3 else _loosely_equal(js, left, right)
        return equal if name[0] == "=" else texts.negation(equal)
    if name in ("in", "instanceof"):
        return _relation(js, name, left, right)
    left, right = js.primitive(left), js.primitive(right)
    if name == "+" and (type(left) is str or type(right) is str):
        return js.joined("", (js.text(left), js.text(right)))
    if is_vague(left) or is_vague(right):
        return UNKNOWN
    if name not in _ORDERINGS:
        return normal(ARITHMETIC[name](js.number(left), js.number(right)))
    if type(left) is str and type(right) is str:
        return _ORDERINGS[name](left, right)
    return _ORDERINGS[name](js.number(left), js.number(right))
