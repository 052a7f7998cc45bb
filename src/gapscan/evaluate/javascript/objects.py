"""JavaScript's values. Strings, numbers and booleans are Python's own, and null is None."""

from collections.abc import Callable, Iterator, Mapping
from enum import Enum
from typing import Any, Final

from msgspec import Struct, field

from gapscan.evaluate.javascript.syntax import Syntax
from gapscan.evaluate.values import HOLE, UNKNOWN

Value = Any
Place = tuple[str, int]


class Missing(Enum):
    UNDEFINED = "undefined"


UNDEFINED: Final = Missing.UNDEFINED
ITERATOR: Final = "@@iterator"  # a symbol is a string with this mark
ASYNC_ITERATOR: Final = "@@asyncIterator"


class Object:
    __slots__ = ("frozen", "partial", "places", "properties", "prototype", "shared", "unlisted")

    def __init__(self, properties: dict[str, Value] | None = None, prototype: Object | None = None) -> None:
        self.properties = properties or {}
        self.prototype: Object | None = prototype or OBJECT
        self.places: dict[str, Place] | None = None  # where each key was written, kept for configuration modules
        self.unlisted: tuple[str, ...] = ()  # the keys that are not enumerable
        self.frozen = False
        self.shared = False  # built in, and used by every run, so it must not change
        self.partial: str | frozenset[str] = ""  # the names that the real one has besides; or its own name, for any


def _prototype(parent: Object | None, unmodelled: str = "") -> Object:
    prototype = Object(None, parent)
    prototype.shared, prototype.partial = True, frozenset(unmodelled.split())
    return prototype


OBJECT: Object = None  # type: ignore[assignment]  # the root has no prototype
OBJECT = _prototype(None, "isPrototypeOf propertyIsEnumerable toLocaleString __proto__")
FUNCTION = _prototype(OBJECT, "length toString")
STRING = _prototype(OBJECT, "isWellFormed toWellFormed")
NUMBER = _prototype(OBJECT, "toExponential toPrecision")
ARRAY = _prototype(OBJECT, "copyWithin toSpliced with")
REGEXP = _prototype(OBJECT, "dotAll hasIndices sticky unicode")
MAP = _prototype(OBJECT)
SET = _prototype(OBJECT, "difference intersection isDisjointFrom isSubsetOf isSupersetOf symmetricDifference union")
CURSOR = _prototype(OBJECT, "drop every filter find flatMap forEach map reduce return some take throw toArray")
PROMISE = _prototype(OBJECT)
ERROR = _prototype(OBJECT)
BUFFER = _prototype(OBJECT)


class Array(Object):
    __slots__ = ("items",)

    def __init__(self, items: list[Value]) -> None:
        super().__init__(None, ARRAY)
        self.items = items


class Arguments(Array):
    """A command line. Reading past its end is recorded, since a hook may be looking for its input there."""

    __slots__ = ("first",)

    def __init__(self, items: list[Value], first: int) -> None:
        super().__init__(items)
        self.first = first  # the index of the script's own first argument


class Buffer(Object):
    """Bytes, held as the text that they spell. One that `Buffer.alloc` made holds what was last read into it."""

    __slots__ = ("text",)

    def __init__(self, text: str) -> None:
        super().__init__(None, BUFFER)
        self.text, self.partial = text, "Buffer"


class Collection(Object):
    """A Map or a Set: each entry is a key and its value."""

    __slots__ = ("entries",)

    def __init__(self, prototype: Object) -> None:
        super().__init__(None, prototype)
        self.entries: dict[Any, tuple[Value, Value]] = {}


class Cursor(Object):
    """An iterator or generator."""

    __slots__ = ("rest",)

    def __init__(self, rest: Iterator[Value]) -> None:
        super().__init__(None, CURSOR)
        self.rest = rest


class RegExp(Object):
    __slots__ = ("place",)

    def __init__(self, source: str, flags: str, place: Place) -> None:
        named = {"global": "g" in flags, "ignoreCase": "i" in flags, "multiline": "m" in flags}
        super().__init__({"source": source, "flags": flags, "lastIndex": 0, **named}, REGEXP)
        self.place = place


class Promise(Object):
    __slots__ = ("failure", "handled", "reactions", "result", "settled")

    def __init__(self) -> None:
        super().__init__(None, PROMISE)
        self.settled = self.handled = False
        self.result: Value = UNDEFINED
        self.failure: Any = None  # the ThrownError that rejected it
        self.reactions: list[Callable[[], None]] = []


class Scope(Struct):
    parent: Scope | None
    variables: dict[str, Value] = field(default_factory=dict)
    constants: set[str] = field(default_factory=set)

    def holder(self, name: str) -> Scope | None:
        scope: Scope | None = self
        while scope is not None and name not in scope.variables:
            scope = scope.parent
        return scope


class Function(Object):
    __slots__ = ()


class Closure(Function):
    __slots__ = ("home", "path", "scope", "syntax")

    def __init__(self, syntax: Syntax, scope: Scope, path: str, home: Object | None = None) -> None:
        name = syntax.fields.get("name")
        super().__init__({"name": name.value if name else ""}, FUNCTION)
        self.syntax, self.scope, self.path = syntax, scope, path
        self.home = home  # for a method, the object above which `super` looks


class Class(Function):
    __slots__ = ("constructor", "fields", "parent", "path", "scope")

    def __init__(self, name: str, parent: Value, scope: Scope, path: str) -> None:
        super().__init__({"name": name}, parent or FUNCTION)
        self.parent, self.scope, self.path = parent, scope, path
        self.constructor: Closure | None = None
        self.fields: list[tuple[str, Syntax | None]] = []


class Native(Function):
    """A built-in function. `run` takes the runtime, `this` if it is a method, and then the arguments."""

    __slots__ = ("arity", "is_class", "is_method", "run", "tolerant", "variadic")

    def __init__(self, run: Callable[..., Value], *, is_method: bool = False, tolerant: bool = False) -> None:
        super().__init__(None, FUNCTION)
        self.run, self.is_method, self.shared = run, is_method, True
        self.tolerant = tolerant  # whether it is called with unknown values too; otherwise they make its result unknown
        self.arity = run.__code__.co_argcount - 1 - is_method
        self.variadic = bool(run.__code__.co_flags & 0x04)
        self.is_class = False


class Accessor(Struct):
    getter: Value = None
    setter: Value = None


class Opaque(Struct, frozen=True, eq=False):
    """Something that is not modelled, such as an npm package, kept as the words that reach it."""

    package: str
    place: Place
    attributes: tuple[str, ...] = ()
    arguments: tuple[Value, ...] | None = None
    spread: bool = False


Table = Mapping[str, Callable[..., Value]]


def functions(table: Table, *, tolerant: bool = False) -> dict[str, Value]:
    return {name: Native(run, tolerant=tolerant) for name, run in table.items()}


def methods(table: Table, *, tolerant: bool = False) -> dict[str, Value]:
    return {name: Native(run, is_method=True, tolerant=tolerant) for name, run in table.items()}


def getter(read: Callable[..., Value]) -> Accessor:
    return Accessor(Native(read, is_method=True, tolerant=True))


def namespace(name: str, properties: Mapping[str, Value]) -> Object:
    """A built-in object of which only a part is modelled."""
    made = Object(dict(properties))
    made.partial = name
    return made


def shared_namespace(name: str, properties: Mapping[str, Value]) -> Object:
    made = namespace(name, properties)
    made.shared = True
    return made


def built_in_class(name: str, prototype: Object, call: Native, statics: Mapping[str, Value] = {}) -> Native:
    call.is_class, call.partial, prototype.shared = True, name, True
    call.properties = {"name": name, "prototype": prototype, **statics}
    prototype.properties["constructor"] = call
    return call


def is_unknown(value: Value) -> bool:
    return value is UNKNOWN or type(value) is Opaque


def is_vague(value: Value) -> bool:
    """Unknown, or text with a hole in it."""
    return HOLE in value if type(value) is str else value is UNKNOWN or type(value) is Opaque


def is_nullish(value: Value) -> bool:
    return value is None or value is UNDEFINED


def is_number(value: Value) -> bool:
    return type(value) is int or type(value) is float
