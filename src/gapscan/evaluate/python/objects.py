"""Python's values. Text, numbers, lists, tuples and dicts are the real ones; a program reaches only listed methods."""

import ast
from collections.abc import Callable, Generator, Iterator, Mapping
from pathlib import PurePosixPath
from typing import Any

from msgspec import Struct, field

from gapscan.evaluate.values import HOLE, UNKNOWN

Value = Any
Place = tuple[str, int]
Table = Mapping[str, Callable[..., Value]]

MISSING: Any = object()  # no value at all, as opposed to None
COMPLETE = "complete()"  # a built-in base class may hold this method, to work on each subclass once it is defined


class Names(Struct, frozen=True):
    """What a function's body says about its variables."""

    local: frozenset[str] = frozenset()
    declared_global: frozenset[str] = frozenset()
    declared_nonlocal: frozenset[str] = frozenset()
    yields: bool = False


class Scope(Struct, eq=False):
    parent: Scope | None
    variables: dict[str, Value] = field(default_factory=dict)
    names: Names = field(default_factory=Names)
    owner: Class | None = None  # in a class's body, that class
    is_comprehension: bool = False

    @property
    def module(self) -> Scope:
        return self.parent.module if self.parent else self

    def holder(self, name: str) -> Scope:
        is_here = name in self.variables or name in self.names.local
        return self if is_here or self.parent is None else self.parent.holder(name)

    def value_of(self, name: str) -> Value:
        return self.holder(name).variables.get(name, MISSING)


class Function(Struct, eq=False):
    node: ast.FunctionDef | ast.AsyncFunctionDef | ast.Lambda
    scope: Scope
    path: str
    defaults: dict[str, Value]
    owner: Class | None  # where `super()` starts from
    attributes: dict[str, Value]


class Builtin(Struct, eq=False):
    """`run` takes the runtime and then the arguments."""

    run: Callable[..., Value]
    tolerant: bool = False  # whether it is called with unknown values too; otherwise they make its result unknown
    binds: bool = False  # whether it is a method when a class holds it
    attributes: dict[str, Value] = field(default_factory=dict)


class Bound(Struct, frozen=True, eq=False):
    receiver: Value
    function: Value


class Descriptor(Struct, eq=False):
    kind: str  # property, cached_property, staticmethod or classmethod
    function: Value
    setter: Value = None


class Class(Struct, eq=False):
    name: str
    bases: tuple[Class, ...] = ()
    attributes: dict[str, Value] = field(default_factory=dict)
    create: Builtin | None = None  # for a built-in type, what calling it does
    holds: tuple[type, ...] = ()  # for a built-in type, how its values are held
    fields: list[str] = field(default_factory=list)  # the names that its body annotates
    members: list[Value] | None = None  # an enum's
    is_own: bool = False  # defined by the program, which may therefore change it
    order: list[Class] = field(default_factory=list)  # itself and its ancestors, as names are looked up

    def __post_init__(self) -> None:
        above = [ancestor for base in self.bases for ancestor in base.order]
        self.order = [self, *reversed(dict.fromkeys(reversed(above)))]

    def find(self, name: str, start: int = 0) -> Value:
        for ancestor in self.order[start:] if start else self.order:
            if name in ancestor.attributes:
                return ancestor.attributes[name]
        return MISSING


class Instance(Struct, eq=False):
    kind: Class
    attributes: dict[str, Value] = field(default_factory=dict)
    base: Value = MISSING  # the text, number or tuple that an enum's member or a named tuple also is


class Super(Struct, frozen=True, eq=False):
    after: Class
    receiver: Value


class Module(Struct, eq=False):
    name: str
    attributes: dict[str, Value]
    folders: list[str] = field(default_factory=list)  # a package's
    is_partial: bool = False  # built in, and only partly modelled


class Opaque(Struct, frozen=True):
    """A module, or something in one, that is not modelled."""

    name: str


class Set(Struct, eq=False):
    """Kept in the order of insertion, so that every scan gives the same answer."""

    items: dict[Value, None]
    is_frozen: bool = False


class Cursor(Struct, eq=False):
    """An iterator or generator."""

    rest: Iterator[Value]


class Awaitable(Struct, eq=False):
    running: Generator[Value, Value, Value]


class Arguments(list[Value]):
    """sys.argv. Reading past its end is recorded, since a hook may be looking for its input there."""


class Environment(dict[str, Value]):
    """os.environ. Reading a variable that is not set is recorded likewise."""


class DefaultDict(dict[Value, Value]):
    factory: Value = None


class Counter(dict[Value, Value]):
    pass


class Deque(list[Value]):
    pass


# All that a program can reach on a value that is not its own, by how the value is held. The library fills it.
MEMBERS: dict[type, dict[str, Builtin | Descriptor]] = {}


def functions(table: Table, *, tolerant: bool = False) -> dict[str, Value]:
    return {name: Builtin(run, tolerant) for name, run in table.items()}


def methods(table: Table, *, tolerant: bool = False) -> dict[str, Value]:
    return {name: Builtin(run, tolerant, binds=True) for name, run in table.items()}


def properties(table: Table, *, tolerant: bool = False) -> dict[str, Value]:
    return {name: Descriptor("property", Builtin(run, tolerant)) for name, run in table.items()}


def define(holder: type, *tables: Mapping[str, Value]) -> None:
    for table in tables:
        MEMBERS.setdefault(holder, {}).update(table)


def built_in_type(name: str, create: Callable[..., Value], *holds: type, tolerant: bool = False) -> Class:
    return Class(name, create=Builtin(create, tolerant), holds=holds)


def plain(value: Value) -> Value:
    return value.base if type(value) is Instance and value.base is not MISSING else value


def is_unknown(value: Value) -> bool:
    return value is UNKNOWN or type(value) is Opaque


def is_vague(value: Value) -> bool:
    """Unknown, or text or a path with a hole in it."""
    kind = type(value)
    if kind is str:
        return HOLE in value
    return value is UNKNOWN or kind is Opaque or (kind is PurePosixPath and HOLE in str(value))
