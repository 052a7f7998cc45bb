"""Python's comparisons, arithmetic and subscripts. Each walk through a container is charged for."""

import ast
import operator
from collections.abc import Callable, Iterable
from pathlib import PurePosixPath

from gapscan.evaluate.machine import LostError
from gapscan.evaluate.python.formatting import format_percent, text_of
from gapscan.evaluate.python.objects import (
    MISSING,
    Arguments,
    Class,
    Counter,
    DefaultDict,
    Environment,
    Opaque,
    Set,
    Value,
    is_unknown,
    is_vague,
    plain,
)
from gapscan.evaluate.python.runtime import Runtime
from gapscan.evaluate.scripting import texts
from gapscan.evaluate.scripting.texts import Maybe
from gapscan.evaluate.values import HOLE, UNKNOWN

MOST_BITS = 4096

_ARITHMETIC: dict[type, Callable[[Value, Value], Value]] = {
    ast.Add: operator.add,
    ast.Sub: operator.sub,
    ast.Mult: operator.mul,
    ast.Div: operator.truediv,
    ast.FloorDiv: operator.floordiv,
    ast.Mod: operator.mod,
    ast.Pow: operator.pow,
    ast.LShift: operator.lshift,
    ast.RShift: operator.rshift,
    ast.BitAnd: operator.and_,
    ast.BitOr: operator.or_,
    ast.BitXor: operator.xor,
}
_ORDERINGS: dict[type, Callable[[Value, Value], Value]] = {
    ast.Lt: operator.lt,
    ast.LtE: operator.le,
    ast.Gt: operator.gt,
    ast.GtE: operator.ge,
}
_SEQUENCES = (str, bytes, list, tuple)


def set_of(py: Runtime, items: Iterable[Value], *, is_frozen: bool = False) -> Value:
    listed = list(items)
    py.host.allow_items(len(listed))
    return UNKNOWN if any(map(is_vague, listed)) else Set(dict.fromkeys(map(py.key, listed)), is_frozen)


def _same_sequences(left: Value, right: Value) -> bool:
    return any(isinstance(left, kind) and isinstance(right, kind) for kind in (list, tuple))


def equals(py: Runtime, left: Value, right: Value) -> Maybe:
    if type(left) is str and type(right) is str:
        return texts.equals(left, right)
    py.machine.step()
    if (own := py.special(left, "__eq__", right)) is not MISSING:
        return py.truth(own)
    left, right = plain(left), plain(right)
    if is_unknown(left) or is_unknown(right):
        return UNKNOWN
    if _same_sequences(left, right):
        return len(left) == len(right) and texts.all_of(equals(py, *pair) for pair in zip(left, right, strict=False))
    if isinstance(left, dict) and isinstance(right, dict):
        py.host.allow_items(len(left))
        return left.keys() == right.keys() and texts.all_of(equals(py, left[key], right[key]) for key in list(left))
    if type(left) is Set and type(right) is Set:
        py.host.allow_items(len(left.items))
        return left.items.keys() == right.items.keys()
    if type(left) is type(right) and (is_vague(left) or is_vague(right)):
        return texts.equals(str(left), str(right))
    return bool(left == right)


def ordered(py: Runtime, kind: type, left: Value, right: Value) -> Maybe:
    left, right = plain(left), plain(right)
    if is_vague(left) or is_vague(right):
        return UNKNOWN
    if _same_sequences(left, right):
        for pair in zip(left, right, strict=False):
            if (same := equals(py, *pair)) is not True:
                return UNKNOWN if same is UNKNOWN else ordered(py, kind, *pair)
        left, right = len(left), len(right)
    elif type(left) is Set and type(right) is Set:
        py.host.allow_items(len(left.items))
        return bool(_ORDERINGS[kind](left.items.keys(), right.items.keys()))
    return bool(py.natively(_ORDERINGS[kind], left, right))


def contains(py: Runtime, container: Value, item: Value) -> Maybe:
    if (own := py.special(container, "__contains__", item)) is not MISSING:
        return py.truth(own)
    container, item = plain(container), plain(item)
    if is_unknown(container):
        return UNKNOWN
    if isinstance(container, str | bytes):
        py.machine.allow_size(len(container))
        if is_unknown(item):
            return UNKNOWN
        if type(container) is str and type(item) is str:
            return texts.contains(container, item)
        return bool(py.natively(operator.contains, container, item))
    if not is_vague(item) and isinstance(container, dict | Set):
        return look_up(py, container.items if isinstance(container, Set) else container, item) is not MISSING
    if type(container) is range and type(item) is int:
        return item in container
    return texts.any_of(equals(py, member, item) for member in py.iterate(container))


def _identical(left: Value, right: Value) -> Maybe:
    if is_unknown(left) or is_unknown(right):
        return UNKNOWN
    return left is right or (type(left) is type(right) and type(left) in (int, str) and left == right)


def compare(py: Runtime, kind: type, left: Value, right: Value) -> Maybe:
    if kind in _ORDERINGS:
        return ordered(py, kind, left, right)
    if kind in (ast.Eq, ast.NotEq):
        answer = equals(py, left, right)
    elif kind in (ast.In, ast.NotIn):
        answer = contains(py, right, left)
        if type(left) is str:
            py.host.matched_text(answer, left)
    else:
        answer = _identical(left, right)
    return texts.negation(answer) if kind in (ast.NotEq, ast.NotIn, ast.IsNot) else answer


def _check_size(py: Runtime, kind: type, left: Value, right: Value) -> None:
    sizes = [len(side) for side in (left, right) if isinstance(side, (*_SEQUENCES, dict))]
    numbers = [side for side in (left, right) if isinstance(side, int)]
    if sizes:
        size = sum(sizes) * (max(numbers[0], 0) if kind is ast.Mult and numbers else 1)
        is_text = isinstance(left, str | bytes) or isinstance(right, str | bytes)
        (py.machine.allow_size if is_text else py.host.allow_items)(size)
    elif len(numbers) == 2:
        grown = left.bit_length() * right if kind is ast.Pow else right if kind is ast.LShift else 0
        if max(grown, left.bit_length(), right.bit_length()) > MOST_BITS:
            raise LostError("it builds a number too large to follow")


def _combine_sets(py: Runtime, kind: type, left: Set, right: Set) -> Value:
    if kind not in (ast.BitOr, ast.BitAnd, ast.Sub, ast.BitXor):
        py.fail("TypeError", "unsupported operand types for sets")
    py.host.allow_items(len(left.items) + len(right.items))
    kept = _ARITHMETIC[kind](left.items.keys(), right.items.keys())
    return Set({item: None for item in (*left.items, *right.items) if item in kept}, left.is_frozen)


def arithmetic(py: Runtime, kind: type, left: Value, right: Value) -> Value:
    if kind is ast.Mod and type(left) is str:
        return format_percent(py, left, right)
    left, right = plain(left), plain(right)
    if is_unknown(left) or is_unknown(right):
        if kind is ast.Add and str in (type(left), type(right)):
            return py.host.joined("", (text_of(py, left), text_of(py, right)))
        if kind is ast.Div and type(left) is PurePosixPath:
            return left / HOLE
        return Opaque("typing.Union") if kind is ast.BitOr and Class in (type(left), type(right)) else UNKNOWN
    if type(left) is Set and type(right) is Set:
        return _combine_sets(py, kind, left, right)
    if kind is ast.BitOr and Class in (type(left), type(right)):
        return left, right  # a union of types, as `isinstance` takes it
    if kind not in _ARITHMETIC or (kind is ast.Mod and type(left) is bytes) or Counter in (type(left), type(right)):
        raise LostError("this operator is not modelled")
    _check_size(py, kind, left, right)
    result = py.natively(_ARITHMETIC[kind], left, right)
    if type(result) is PurePosixPath:
        py.machine.allow_size(len(str(result)) * 8)
    return UNKNOWN if type(result) is complex else result


def look_up(py: Runtime, mapping: dict[Value, Value], key: Value) -> Value:
    """The key's value, or MISSING. An unknown key could be any of them."""
    if is_vague(key):
        return next((mapping[own] for own in list(mapping) if py.host.settle(equals(py, own, key))), MISSING)
    value = mapping.get(py.key(key), MISSING)
    if value is MISSING and type(mapping) is Environment and type(key) is str:
        return py.host.unset_variable(key) or MISSING
    return value


def _entry(py: Runtime, mapping: dict[Value, Value], key: Value) -> Value:
    if (value := look_up(py, mapping, key)) is not MISSING:
        return value
    if type(mapping) is DefaultDict and mapping.factory is not None:
        return mapping.setdefault(py.key(key), py.call(mapping.factory, ()))
    return 0 if type(mapping) is Counter else py.fail("KeyError", key)


def item_of(py: Runtime, container: Value, key: Value) -> Value:
    if (own := py.special(container, "__getitem__", key)) is not MISSING:
        return own
    container, key = plain(container), plain(key)
    if isinstance(container, dict):
        return _entry(py, container, key)
    if type(container) is Class:
        return container if container.members is None else _entry(py, container.attributes["__members__"], key)
    if type(container) is Opaque:
        return container
    if is_vague(container) or is_unknown(key):
        return _unknown_item(container, key)
    position = key.start if type(key) is slice else key
    if type(container) is Arguments and type(position) is int and position >= len(container):
        py.machine.unset.add(str(position))
    found = py.natively(operator.getitem, container, key)
    if type(key) is slice and type(found) is not range:
        (py.machine.allow_size if isinstance(found, str | bytes) else py.host.allow_items)(len(found))
    return found


def _unknown_item(container: Value, key: Value) -> Value:
    if isinstance(container, list | tuple) and any(type(item) not in (str, int, float) for item in container):
        raise LostError("it picks from a list at a place that cannot be known")
    return HOLE if type(container) is str else UNKNOWN


def set_item(py: Runtime, container: Value, key: Value, value: Value) -> None:
    if container is UNKNOWN or py.special(container, "__setitem__", key, value) is not MISSING:
        return
    if isinstance(container, dict):
        container[py.key(key)] = text_of(py, value) if type(container) is Environment else value
    else:
        py.natively(operator.setitem, container, key, list(py.iterate(value)) if type(key) is slice else value)


def delete_item(py: Runtime, container: Value, key: Value) -> None:
    if container is not UNKNOWN:
        py.natively(operator.delitem, container, py.key(key) if isinstance(container, dict) else key)
