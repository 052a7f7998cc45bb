"""`collections`, `itertools`, `functools`, `contextlib`, `copy` and `operator`."""

import itertools
from collections.abc import Callable
from functools import reduce

from gapscan.evaluate.machine import LostError
from gapscan.evaluate.python.library.builtins import BUILTINS
from gapscan.evaluate.python.library.containers import sorted_items, update
from gapscan.evaluate.python.library.records import named_tuple
from gapscan.evaluate.python.objects import (
    Builtin,
    Class,
    Counter,
    Cursor,
    DefaultDict,
    Deque,
    Descriptor,
    Function,
    Instance,
    Set,
    Table,
    Value,
    built_in_type,
    define,
    functions,
    is_vague,
    methods,
)
from gapscan.evaluate.python.operators import item_of
from gapscan.evaluate.python.runtime import Runtime
from gapscan.evaluate.scripting.control import ThrownError

MOST_PICKED = 16

# collections


def _default_dict(py: Runtime, factory: Value = None, source: Value = ()) -> DefaultDict:
    made = DefaultDict()
    made.factory = factory
    update(py, made, source)
    return made


def _count(py: Runtime, counter: Counter, source: Value = ()) -> None:
    for item in py.iterate(source):
        counter[py.key(item)] = counter.get(py.key(item), 0) + (source[item] if isinstance(source, dict) else 1)


def _counter(py: Runtime, source: Value = ()) -> Counter:
    _count(py, made := Counter(), source)
    return made


def _most_common(py: Runtime, counter: Counter, count: int | None = None) -> Value:
    ranked = sorted_items(py, list(counter.items()), key=Builtin(lambda py, pair: pair[1]), reverse=True)
    return item_of(py, ranked, slice(count))


define(Counter, methods({"update": _count, "most_common": _most_common}, tolerant=True))
define(
    Deque,
    methods(
        {
            "popleft": lambda py, items: py.call_method(items, "pop", 0),
            "appendleft": lambda py, items, item: py.call_method(items, "insert", 0, item),
        },
        tolerant=True,
    ),
)
_COLLECTIONS = {
    "defaultdict": built_in_type("defaultdict", _default_dict, DefaultDict),
    "Counter": built_in_type("Counter", _counter, Counter),
    "deque": built_in_type("deque", lambda py, source=(): Deque(py.iterate(source)), Deque),
    "OrderedDict": BUILTINS["dict"],
    **functions({"namedtuple": named_tuple}),
}

# itertools


def _lazy(function: Callable[..., Value], sources: int | None) -> Callable[..., Value]:
    """The real function, with its first arguments walked by the runtime."""

    def run(py: Runtime, /, *arguments: Value, **options: Value) -> Cursor:
        walked, rest = list(map(py.iterate, arguments[:sources])), arguments[len(arguments[:sources]) :]
        if function is not itertools.islice and any(size > MOST_PICKED for size in (*rest, options.get("repeat", 0))):
            raise LostError("it builds a value too large to follow")
        return Cursor(function(*walked, *rest, **options))

    return run


def _while(function: Callable[..., Value]) -> Callable[..., Value]:
    return lambda py, test, source: Cursor(function(lambda item: py.truthy(py.call(test, (item,))), py.iterate(source)))


def _count_from(py: Runtime, start: int = 0, step: int = 1) -> Cursor:
    return Cursor(itertools.count(start, step))


def _group(py: Runtime, source: Value, key: Value = None) -> Cursor:
    groups = itertools.groupby(py.iterate(source), lambda item: py.key(item if key is None else py.call(key, (item,))))
    return Cursor((label, Cursor(members)) for label, members in groups)


_ITERTOOLS = functions(
    {
        **{name: _lazy(getattr(itertools, name), None) for name in ("chain", "product", "zip_longest", "pairwise")},
        **{name: _lazy(getattr(itertools, name), 1) for name in ("islice", "combinations", "permutations", "cycle")},
        **{name: _while(getattr(itertools, name)) for name in ("takewhile", "dropwhile", "filterfalse")},
        "groupby": _group,
        "count": _count_from,
    }
)
_ITERTOOLS["chain"].attributes |= functions(
    {"from_iterable": lambda py, sources: Cursor(item for source in py.iterate(sources) for item in py.iterate(source))}
)

# functools


def _partial(py: Runtime, function: Value, /, *first: Value, **preset: Value) -> Builtin:
    return Builtin(
        lambda py, /, *rest, **keywords: py.call(function, (*first, *rest), preset | keywords), tolerant=True
    )


def _cached(py: Runtime, function: Value = None, **_: Value) -> Builtin:
    if type(function) is not Function:
        return Builtin(_cached)
    results: dict[Value, Value] = {}

    def run(py: Runtime, /, *arguments: Value, **keywords: Value) -> Value:
        if any(map(is_vague, (*arguments, *keywords.values()))):
            return py.call(function, arguments, keywords)
        if (key := py.key((arguments, tuple(keywords.items())))) not in results:
            results[key] = py.call(function, arguments, keywords)
        return results[key]

    return Builtin(run, tolerant=True, binds=True)


def _wraps(py: Runtime, original: Value) -> Builtin:
    def copy_name(py: Runtime, wrapper: Value) -> Value:
        py.set_attribute(wrapper, "__name__", py.attribute(original, "__name__"))
        return wrapper

    return Builtin(copy_name)


_FUNCTOOLS = functions(
    {
        "partial": _partial,
        "cache": _cached,
        "lru_cache": _cached,
        "wraps": _wraps,
        "cached_property": lambda py, function: Descriptor("cached_property", function),
        "reduce": lambda py, function, source, *initial: reduce(
            lambda *pair: py.call(function, pair), py.iterate(source), *initial
        ),
    },
    tolerant=True,
)

# contextlib


def _manager(enter: Callable[[], Value], leave: Callable[[Value], Value]) -> Instance:
    table: Table = {"__enter__": lambda py, _: enter(), "__exit__": lambda py, _, kind, error, traceback: leave(error)}
    return Instance(Class("context", attributes=methods(table, tolerant=True)))


def _context_manager(py: Runtime, function: Value) -> Builtin:
    def start(py: Runtime, /, *arguments: Value, **keywords: Value) -> Instance:
        running = py.call(function, arguments, keywords).rest

        def leave(error: Value) -> bool:
            try:
                running.send(None) if error is None else running.throw(py.thrown(error))
            except StopIteration:
                return True
            except ThrownError as raised:
                if raised.value is not error:
                    raise
                return False
            return py.fail("RuntimeError", "generator didn't stop")

        return _manager(lambda: next(running, None), leave)

    return Builtin(start, tolerant=True, binds=True)


_CONTEXTLIB = functions(
    {
        "contextmanager": _context_manager,
        "suppress": lambda py, *kinds: _manager(lambda: None, lambda error: py.is_instance(error, kinds)),
        **dict.fromkeys(("nullcontext", "closing"), lambda py, value=None: _manager(lambda: value, lambda _: False)),
    },
    tolerant=True,
)

# copy


def _copy(py: Runtime, value: Value, *, is_deep: bool = False) -> Value:
    def inner(item: Value) -> Value:
        py.machine.step()
        return _copy(py, item, is_deep=True) if is_deep else item

    if type(value) is dict:
        return {key: inner(item) for key, item in value.items()}
    if type(value) in (list, tuple):
        return type(value)(map(inner, value))
    if isinstance(value, dict | list | Set | Instance):
        raise LostError("copying this value is not modelled")
    return value


_OPERATOR = {
    "itemgetter": lambda py, key: Builtin(lambda py, target: item_of(py, target, key)),
    "attrgetter": lambda py, name: Builtin(lambda py, target: reduce(py.attribute, name.split("."), target)),
}
_ABSTRACT = {"Mapping": (dict,), "MutableMapping": (dict,), "Sequence": (list, tuple, str, bytes, range)}
MODULES = {
    "collections": lambda py: _COLLECTIONS,
    "collections.abc": lambda py: {name: Class(name, holds=holds) for name, holds in _ABSTRACT.items()},
    "itertools": lambda py: _ITERTOOLS,
    "functools": lambda py: _FUNCTOOLS,
    "contextlib": lambda py: _CONTEXTLIB,
    "copy": lambda py: functions({"copy": _copy, "deepcopy": lambda py, value: _copy(py, value, is_deep=True)}),
    "operator": lambda py: functions(_OPERATOR),
}
