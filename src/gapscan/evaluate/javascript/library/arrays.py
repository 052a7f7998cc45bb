"""Array."""

from collections.abc import Callable, Iterator
from functools import cmp_to_key

from gapscan.evaluate.javascript.library.strings import element_at, span
from gapscan.evaluate.javascript.objects import (
    ARRAY,
    ITERATOR,
    UNDEFINED,
    Array,
    Cursor,
    Native,
    Object,
    Value,
    built_in_class,
    functions,
    is_nullish,
    is_number,
    is_unknown,
    is_vague,
    methods,
)
from gapscan.evaluate.javascript.operators import strictly_equal
from gapscan.evaluate.javascript.runtime import Runtime
from gapscan.evaluate.machine import LostError
from gapscan.evaluate.scripting import texts
from gapscan.evaluate.values import UNKNOWN


def _results(js: Runtime, array: Array, callback: Value, *, backwards: bool = False) -> Iterator[tuple[int, Value]]:
    indexes = range(len(array.items))
    for index in reversed(indexes) if backwards else indexes:
        if index < len(array.items):
            yield index, js.call(callback, UNDEFINED, (array.items[index], index, array))


def _find_index(js: Runtime, array: Array, callback: Value, *, backwards: bool = False) -> int:
    return next(
        (index for index, result in _results(js, array, callback, backwards=backwards) if js.truthy(result)), -1
    )


def _item(array: Array, index: int) -> Value:
    return array.items[index] if index >= 0 else UNDEFINED


def _for_each(js: Runtime, array: Array, callback: Value) -> Value:
    list(_results(js, array, callback))
    return UNDEFINED


def _includes(js: Runtime, array: Array, wanted: Value, start: Value) -> Value:
    js.host.allow_items(len(array.items) * 4)
    answers = (wanted is item or strictly_equal(item, wanted) for item in array.items[js.integer(start) :])
    found = UNKNOWN if is_vague(wanted) and array.items else texts.any_of(answers)
    return js.host.matched_text(found, wanted) if type(wanted) is str else found


def _indexes(js: Runtime, array: Array, wanted: Value, part: slice) -> Iterator[int]:
    js.host.allow_items(len(array.items) * 4)
    return (at for at in range(len(array.items))[part] if js.host.settle(strictly_equal(array.items[at], wanted)))


def _flat(js: Runtime, items: list[Value], depth: int) -> Iterator[Value]:
    for item in items:
        js.machine.step()
        if depth > 0 and isinstance(item, Array):
            yield from _flat(js, item.items, depth - 1)
        elif depth > 0 and is_unknown(item):
            yield from js.spread(item)
        else:
            yield item


def _flattened(js: Runtime, items: list[Value], depth: int = 1) -> Value:
    return UNKNOWN if any(item is UNKNOWN for item in items) else js.array(_flat(js, items, depth))


def _reduce(js: Runtime, array: Array, callback: Value, *initial: Value, backwards: bool = False) -> Value:
    entries = list(enumerate(array.items))[:: -1 if backwards else 1]
    if not initial and not entries:
        js.fail("TypeError", "Reduce of empty array with no initial value")
    total = initial[0] if initial else entries.pop(0)[1]
    for index, item in entries:
        total = js.call(callback, UNDEFINED, (total, item, index, array))
    return total


def _sorted(js: Runtime, array: Array, compare: Value) -> list[Value]:
    js.host.allow_items(len(array.items) * 8)
    if compare is not UNDEFINED:
        return sorted(array.items, key=cmp_to_key(lambda *pair: js.number(js.call(compare, UNDEFINED, pair))))  # type: ignore[arg-type]
    if any(map(is_vague, array.items)):
        raise LostError("it sorts values that cannot be known")
    return sorted(array.items, key=lambda item: (item is UNDEFINED, js.text(item)))


def _splice(js: Runtime, array: Array, start: Value, *rest: Value) -> Array:
    first = span(js, start, UNDEFINED).indices(len(array.items))[0]
    part = slice(first, first + max(js.integer(rest[0]), 0) if rest else None)
    removed, array.items[part] = array.items[part], rest[1:]
    return Array(removed)


def _fill(js: Runtime, array: Array, value: Value, start: Value, end: Value) -> Array:
    part = span(js, start, end)
    array.items[part] = [value] * len(array.items[part])
    return array


def _insert(array: Array, position: int, items: tuple[Value, ...]) -> int:
    array.items[position:position] = items
    return len(array.items)


def _refill(array: Array, items: list[Value]) -> Array:
    array.items[:] = items
    return array


def _changing(change: Callable[..., Value]) -> Callable[..., Value]:
    arity, is_variadic = change.__code__.co_argcount - 2, bool(change.__code__.co_flags & 0x04)

    def run(js: Runtime, array: Array, *arguments: Value) -> Value:
        if array.frozen:
            js.fail("TypeError", "Cannot change a frozen array")
        js.machine.allow_size(len(array.items))
        padded = [*arguments, *[UNDEFINED] * (arity - len(arguments))]
        return change(js, array, *(padded if is_variadic else padded[:arity]))

    return run


def _join(js: Runtime, array: Array, separator: Value) -> str:
    pieces = ("" if is_nullish(item) else js.text(item) for item in js.iterate(array))
    return js.joined("," if separator is UNDEFINED else js.text(separator), pieces)


def items_of(js: Runtime, source: Value) -> list[Value]:
    """Those of an iterable, or of an object with a length."""
    if isinstance(source, Object) and js.get(source, ITERATOR) is UNDEFINED:
        js.host.allow_items(size := js.integer(js.get(source, "length")))
        return [js.get(source, str(index)) for index in range(size)]
    return list(js.iterate(source))


def _from(js: Runtime, source: Value, callback: Value) -> Array:
    made = js.array(items_of(js, source))
    return made if callback is UNDEFINED else Array([result for _, result in _results(js, made, callback)])


def _create(js: Runtime, *items: Value) -> Array:
    if len(items) == 1 and is_number(items[0]):
        js.put(made := Array([]), "length", items[0])
        return made
    return Array(list(items))


_CHANGES: dict[str, Callable[..., Value]] = {
    "push": lambda js, this, *items: _insert(this, len(this.items), items),
    "unshift": lambda js, this, *items: _insert(this, 0, items),
    "pop": lambda js, this: this.items.pop() if this.items else UNDEFINED,
    "shift": lambda js, this: this.items.pop(0) if this.items else UNDEFINED,
    "splice": _splice,
    "fill": _fill,
    "reverse": lambda js, this: _refill(this, js.array(this.items[::-1]).items),
    "sort": lambda js, this, compare: _refill(this, _sorted(js, this, compare)),
}
ARRAY.properties |= methods(
    {
        **{name: _changing(change) for name, change in _CHANGES.items()},
        "includes": _includes,
        "join": _join,
        "concat": lambda js, this, *others: _flattened(js, [this, *others]),
        "reduce": _reduce,
        "reduceRight": lambda js, this, callback, *initial: _reduce(js, this, callback, *initial, backwards=True),
    },
    tolerant=True,
) | methods(
    {
        "at": lambda js, this, index: element_at(js, this.items, index),
        "slice": lambda js, this, start, end: js.array(this.items[span(js, start, end)]),
        "indexOf": lambda js, this, wanted, start: next(_indexes(js, this, wanted, span(js, start, UNDEFINED)), -1),
        "lastIndexOf": lambda js, this, wanted, end: next(
            _indexes(js, this, wanted, slice(js.integer(end, -1), None, -1)), -1
        ),
        "forEach": _for_each,
        "map": lambda js, this, callback: Array([result for _, result in _results(js, this, callback)]),
        "flatMap": lambda js, this, callback: _flattened(js, [result for _, result in _results(js, this, callback)]),
        "flat": lambda js, this, depth: _flattened(js, this.items, js.integer(depth, 1)),
        "filter": lambda js, this, test: Array(
            [this.items[at] for at, ok in _results(js, this, test) if js.truthy(ok)]
        ),
        "some": lambda js, this, test: _find_index(js, this, test) >= 0,
        "every": lambda js, this, test: all(js.truthy(result) for _, result in _results(js, this, test)),
        "find": lambda js, this, test: _item(this, _find_index(js, this, test)),
        "findIndex": _find_index,
        "findLast": lambda js, this, test: _item(this, _find_index(js, this, test, backwards=True)),
        "findLastIndex": lambda js, this, test: _find_index(js, this, test, backwards=True),
        "toSorted": lambda js, this, compare: Array(_sorted(js, this, compare)),
        "toReversed": lambda js, this: js.array(this.items[::-1]),
        "toString": lambda js, this: _join(js, this, ","),
        "keys": lambda js, this: Cursor(iter(range(len(this.items)))),
        "entries": lambda js, this: Cursor(Array([index, item]) for index, item in enumerate(this.items)),
        **dict.fromkeys(("values", ITERATOR), lambda js, this: Cursor(iter(this.items))),
    }
)
_STATICS = functions({"from": _from}) | functions(
    {
        "isArray": lambda js, value: UNKNOWN if is_unknown(value) else isinstance(value, Array),
        "of": lambda js, *items: Array(list(items)),
    },
    tolerant=True,
)
GLOBALS = {"Array": built_in_class("Array", ARRAY, Native(_create), _STATICS)}
