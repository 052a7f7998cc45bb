"""The methods of lists, tuples, dicts and sets."""

import ast
from collections.abc import Callable, Iterator
from functools import cmp_to_key, reduce

from gapscan.evaluate.machine import LostError
from gapscan.evaluate.python.objects import MISSING, Set, Value, define, is_vague, methods
from gapscan.evaluate.python.operators import arithmetic, equals, look_up, ordered, set_item, set_of
from gapscan.evaluate.python.runtime import Runtime
from gapscan.evaluate.values import UNKNOWN


class View(list[Value]):
    """What `items()` and `values()` give, taken at the moment of the call."""


def sorted_items(py: Runtime, source: Value, *, key: Value = None, reverse: Value = False) -> Value:
    def compare(left: tuple[Value, Value], right: tuple[Value, Value]) -> int:
        py.machine.step()
        is_less = ordered(py, ast.Lt, left[0], right[0])
        if is_less is UNKNOWN:
            raise LostError("it sorts values that cannot be known")
        return -is_less  # sorting asks only whether one is less

    keyed = [(item if key is None else py.call(key, (item,)), item) for item in py.iterate(source)]
    if len(keyed) > 1 and any(is_vague(rank) for rank, _ in keyed):
        return UNKNOWN
    return [item for _, item in sorted(keyed, key=cmp_to_key(compare), reverse=py.truthy(reverse))]


def _positions(py: Runtime, items: Value, wanted: Value, start: int = 0) -> Iterator[int]:
    numbered = enumerate(py.iterate(items))
    first = start + len(items) if start < 0 else start
    return (index for index, item in numbered if index >= first and py.host.settle(equals(py, item, wanted)))


def _index(py: Runtime, items: Value, wanted: Value, start: int = 0) -> int:
    index = next(_positions(py, items, wanted, start), None)
    return py.fail("ValueError", "the value is not in the list") if index is None else index


def _real(method: Callable[..., Value]) -> Callable[..., Value]:
    def run(py: Runtime, container: Value, *arguments: Value) -> Value:
        py.machine.allow_size(len(container))
        return py.natively(method, container, *arguments)

    return run


def _sort(py: Runtime, items: list[Value], **options: Value) -> None:
    items[:] = py.iterate(sorted_items(py, items, **options))


def _remove(py: Runtime, items: list[Value], wanted: Value) -> None:
    del items[_index(py, items, wanted)]


_SEQUENCE = methods({"index": _index, "count": lambda py, items, wanted: len(list(_positions(py, items, wanted)))})
define(tuple, _SEQUENCE)
define(
    list,
    _SEQUENCE,
    methods(
        {
            "append": lambda py, items, item: list.append(items, item),
            "extend": lambda py, items, more: list.extend(items, list(py.iterate(more))),
            "insert": _real(list.insert),
            "pop": _real(list.pop),
            "clear": _real(list.clear),
            "reverse": _real(list.reverse),
            "copy": lambda py, items: list(py.iterate(items)),
            "remove": _remove,
            "sort": _sort,
        },
        tolerant=True,
    ),
)


def _get(py: Runtime, mapping: dict[Value, Value], key: Value, default: Value = None) -> Value:
    return default if (value := look_up(py, mapping, key)) is MISSING else value


def _pop(py: Runtime, mapping: dict[Value, Value], key: Value, default: Value = MISSING) -> Value:
    value = mapping.pop(py.key(key), default)
    return py.fail("KeyError", key) if value is MISSING else value


def update(py: Runtime, mapping: dict[Value, Value], source: Value = (), /, **more: Value) -> None:
    pairs = View(source.items()) if isinstance(source, dict) else source
    for pair in [*py.iterate(pairs), *more.items()]:
        key, value = py.iterate(pair) if type(pair) is not tuple else pair
        set_item(py, mapping, key, value)


def _view(py: Runtime, items: Value) -> View:
    py.host.allow_items(len(items))
    return View(items)


define(
    dict,
    methods(
        {
            "get": _get,
            "pop": _pop,
            "update": update,
            "setdefault": lambda py, mapping, key, default=None: mapping.setdefault(py.key(key), default),
            "keys": lambda py, mapping: set_of(py, mapping, is_frozen=True),
            "values": lambda py, mapping: _view(py, mapping.values()),
            "items": lambda py, mapping: _view(py, mapping.items()),
            "copy": lambda py, mapping: dict(_view(py, mapping.items())),
            "clear": _real(dict.clear),
            "popitem": _real(dict.popitem),
        },
        tolerant=True,
    ),
)


def _combiner(kind: type) -> Callable[..., Value]:
    def run(py: Runtime, first: Set, *others: Value) -> Value:
        sets = (set_of(py, py.iterate(other)) for other in others)
        return reduce(lambda left, right: arithmetic(py, kind, left, right), sets, set_of(py, first.items))

    return run


def _in_place(kind: type) -> Callable[..., None]:
    def run(py: Runtime, target: Set, *others: Value) -> None:
        target.items = _combiner(kind)(py, target, *others).items

    return run


def _relation(kind: type) -> Callable[..., Value]:
    return lambda py, left, right: ordered(py, kind, left, set_of(py, py.iterate(right)))


def _pop_member(py: Runtime, target: Set) -> Value:
    if len(target.items) > 1:
        raise LostError("it takes any one member of a set")
    return py.natively(target.items.popitem)[0]


def _is_disjoint(py: Runtime, left: Set, right: Value) -> Value:
    shared = _combiner(ast.BitAnd)(py, left, right)
    return UNKNOWN if is_vague(shared) else not shared.items


define(
    Set,
    methods(
        {
            "add": lambda py, target, item: target.items.setdefault(py.key(item)),
            "discard": lambda py, target, item: target.items.pop(py.key(item), None),
            "remove": lambda py, target, item: _pop(py, target.items, item),
            "pop": _pop_member,
            "clear": lambda py, target: target.items.clear(),
            "update": _in_place(ast.BitOr),
            "difference_update": _in_place(ast.Sub),
            "intersection_update": _in_place(ast.BitAnd),
        },
        tolerant=True,
    ),
    methods(
        {
            **dict.fromkeys(("union", "copy"), _combiner(ast.BitOr)),
            "intersection": _combiner(ast.BitAnd),
            "difference": _combiner(ast.Sub),
            "symmetric_difference": _combiner(ast.BitXor),
            "issubset": _relation(ast.LtE),
            "issuperset": _relation(ast.GtE),
            "isdisjoint": _is_disjoint,
        }
    ),
)
