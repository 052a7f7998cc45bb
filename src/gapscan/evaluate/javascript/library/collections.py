"""Map, Set and iterators."""

from collections.abc import Callable, Hashable, Iterator

from gapscan.evaluate.javascript.objects import (
    CURSOR,
    ITERATOR,
    MAP,
    SET,
    UNDEFINED,
    Array,
    Collection,
    Cursor,
    Native,
    Object,
    Value,
    built_in_class,
    getter,
    is_nullish,
    is_vague,
    methods,
)
from gapscan.evaluate.javascript.operators import strictly_equal
from gapscan.evaluate.javascript.runtime import Runtime
from gapscan.evaluate.machine import LostError
from gapscan.evaluate.values import UNKNOWN

_END = object()


def _key(value: Value) -> Hashable:
    if is_vague(value):
        raise LostError("it stores something under a key that cannot be known")
    return value, type(value) is bool  # Python takes true for 1


def _set(js: Runtime, this: Collection, key: Value, value: Value) -> Collection:
    this.entries[_key(key)] = key, value
    return this


def _has(js: Runtime, this: Collection, key: Value) -> Value:
    if is_vague(key):
        return UNKNOWN if this.entries else False
    return js.host.matched_text(_key(key) in this.entries, key if type(key) is str else "")


def _get(js: Runtime, this: Collection, key: Value) -> Value:
    if not is_vague(key):
        return this.entries.get(_key(key), (key, UNDEFINED))[1]
    return next((value for own, value in this.entries.values() if js.host.settle(strictly_equal(own, key))), UNDEFINED)


def _entries(js: Runtime, this: Collection) -> Iterator[tuple[Value, Value]]:
    """What is added on the way is visited too, and what is deleted is not."""
    seen: set[Hashable] = set()
    while fresh := [key for key in this.entries if key not in seen]:
        js.machine.step(len(this.entries))
        seen.update(fresh)
        yield from (this.entries[key] for key in fresh if key in this.entries)


def _for_each(js: Runtime, this: Collection, callback: Value) -> Value:
    for key, value in _entries(js, this):
        js.call(callback, UNDEFINED, (value, key, this))
    return UNDEFINED


def _creator(prototype: Object) -> Callable[..., Value]:
    def create(js: Runtime, source: Value) -> Value:
        made = Collection(prototype)
        for item in () if is_nullish(source) else js.iterate(source):
            key, value = (js.get(item, "0"), js.get(item, "1")) if prototype is MAP else (item, item)
            if is_vague(key):
                return UNKNOWN
            _set(js, made, key, value)
        return made

    return create


def _next(js: Runtime, this: Cursor, sent: Value) -> Object:
    if sent is not UNDEFINED:
        raise LostError("sending a value into a generator is not modelled")
    value = next(this.rest, _END)
    return Object({"value": UNDEFINED if value is _END else value, "done": value is _END})


_COMMON = {"size": getter(lambda js, this: len(this.entries))} | methods(
    {
        "has": _has,
        "delete": lambda js, this, key: this.entries.pop(_key(key), None) is not None,
        "clear": lambda js, this: this.entries.clear() or UNDEFINED,
        "forEach": _for_each,
        "keys": lambda js, this: Cursor(key for key, _ in _entries(js, this)),
        "values": lambda js, this: Cursor(value for _, value in _entries(js, this)),
        "entries": lambda js, this: Cursor(Array(list(entry)) for entry in _entries(js, this)),
    },
    tolerant=True,
)
MAP.properties |= _COMMON | methods({"get": _get, "set": _set}, tolerant=True) | {ITERATOR: _COMMON["entries"]}
SET.properties |= _COMMON | {ITERATOR: _COMMON["keys"]}
SET.properties |= methods({"add": lambda js, this, value: _set(js, this, value, value)}, tolerant=True)
CURSOR.properties |= methods({"next": _next, ITERATOR: lambda js, this: this})

_MAP, _SET = built_in_class("Map", MAP, Native(_creator(MAP))), built_in_class("Set", SET, Native(_creator(SET)))
GLOBALS = {"Map": _MAP, "WeakMap": _MAP, "Set": _SET, "WeakSet": _SET}
