"""What can be done with a JavaScript value: read and write its properties, convert it, walk it, call it."""

from abc import ABC, abstractmethod
from collections.abc import Iterable, Iterator, Sequence
from typing import NoReturn

from msgspec.structs import replace

from gapscan.evaluate.javascript import objects
from gapscan.evaluate.javascript.effects import forget_changes, only_computes
from gapscan.evaluate.javascript.events import EventLoop
from gapscan.evaluate.javascript.numbers import NAN, Number, integer, number_text, parse_number
from gapscan.evaluate.javascript.objects import (
    ITERATOR,
    UNDEFINED,
    Accessor,
    Arguments,
    Array,
    Closure,
    Cursor,
    Function,
    Native,
    Object,
    Opaque,
    Place,
    Scope,
    Value,
    is_nullish,
    is_number,
    is_unknown,
    is_vague,
)
from gapscan.evaluate.javascript.syntax import Syntax, body_of
from gapscan.evaluate.machine import LostError
from gapscan.evaluate.scripting import texts
from gapscan.evaluate.scripting.control import ThrownError
from gapscan.evaluate.scripting.files import FileError
from gapscan.evaluate.scripting.host import MISUSE, Host
from gapscan.evaluate.values import HOLE, UNKNOWN

ERROR_PROTOTYPES = {"Error": objects.ERROR} | {
    name: Object(None, objects.ERROR) for name in ("TypeError", "RangeError", "SyntaxError", "ReferenceError")
}
_HIDDEN_KEYS = ("@@", "#")


def _index(key: str) -> int | None:
    return int(key) if key.isascii() and key.isdigit() and len(key) < 11 and (key[0] != "0" or key == "0") else None


class Runtime(ABC):
    def __init__(self, host: Host) -> None:
        self.host, self.machine = host, host.machine
        self.loop = EventLoop(self)

    @abstractmethod
    def run_closure(self, closure: Closure, this: Value, arguments: Sequence[Value]) -> Value: ...

    @abstractmethod
    def construct(self, function: Value, arguments: Sequence[Value]) -> Value: ...

    @abstractmethod
    def call_opaque(self, function: Opaque, arguments: Sequence[Value]) -> Value: ...

    @abstractmethod
    def import_module(self, specifier: Value, importer: str) -> Value: ...

    @abstractmethod
    def global_value(self, name: str) -> Value: ...

    @abstractmethod
    def is_defined(self, name: str, scope: Scope) -> bool: ...

    @abstractmethod
    def requirer(self, importer: str) -> Native: ...

    @property
    def place(self) -> Place:
        return self.machine.path, self.machine.line

    # Errors

    def thrown(self, value: Value) -> ThrownError:
        return ThrownError(value, *self.place)

    def fail(self, kind: str, message: str, **details: Value) -> NoReturn:
        raise self.thrown(Object({"message": message, **details}, ERROR_PROTOTYPES[kind]))

    def problem(self, thrown: Value) -> str:
        """An uncaught error in words, found without running more of the program."""
        if not isinstance(thrown, Object):
            return self.text(thrown)
        name = next((above.properties["name"] for above in self._chain(thrown) if "name" in above.properties), None)
        return ": ".join(part for part in (name, thrown.properties.get("message")) if type(part) is str) or "an error"

    def may_fail(self, what: str) -> None:
        if self.host.may_fail(what):
            raise self.thrown(UNKNOWN)

    # Conversions

    def truth(self, value: Value) -> texts.Maybe:
        if type(value) is str:
            return texts.is_filled(value)
        if is_unknown(value):
            return UNKNOWN
        return value is not UNDEFINED and bool(value) and value == value  # NaN differs from itself

    def truthy(self, value: Value) -> bool:
        return value if type(value) is bool else self.host.settle(self.truth(value))

    def nullish(self, value: Value) -> bool:
        return self.host.settle(UNKNOWN) if value is UNKNOWN else is_nullish(value)

    def primitive(self, value: Value, first: str = "valueOf") -> Value:
        if not isinstance(value, Object):
            return value
        for name in (first, "toString"):
            convert = self.get(value, name)
            if convert is not UNDEFINED and not isinstance(result := self.call(convert, value, ()), Object):
                return result
        return self.fail("TypeError", "Cannot convert object to primitive value")

    def text(self, value: Value) -> str:
        if type(value) is str:
            return value
        if is_number(value):
            return number_text(value)
        if isinstance(value, Object):
            return self.text(self.primitive(value, "toString"))
        return HOLE if is_unknown(value) else {None: "null", UNDEFINED: "undefined", True: "true"}.get(value, "false")

    def number(self, value: Value) -> Number:
        value = self.primitive(value)
        if is_vague(value):
            raise LostError("it needs a number that cannot be known")
        if type(value) is str:
            return parse_number(value)
        return NAN if value is UNDEFINED else value if is_number(value) else int(bool(value))

    def integer(self, value: Value, default: int = 0) -> int:
        return default if value is UNDEFINED else integer(self.number(value))

    def joined(self, separator: str, pieces: Iterable[str]) -> str:
        return self.host.joined(separator, pieces)

    def array(self, items: Iterable[Value]) -> Array:
        made = Array(list(items))
        self.host.allow_items(len(made.items))
        return made

    def from_data(self, data: Value) -> Value:
        if isinstance(data, dict):
            return Object({key: self.from_data(value) for key, value in data.items()})
        if isinstance(data, list | tuple):
            return Array([self.from_data(value) for value in data])
        return parse_number(str(data)) if is_number(data) else data

    # Properties

    def get(self, target: Value, key: str) -> Value:
        if HOLE in key:
            return UNKNOWN if is_unknown(target) else self._get_by_unknown_key(target, key)
        if type(target) is str:
            if key == "length" or key[:1].isdigit():
                return UNKNOWN if HOLE in target else self._element(target, key)
            return self._look_up(objects.STRING, key, target)
        if isinstance(target, Object):
            if isinstance(target, Array) and (key == "length" or _index(key) is not None):
                if type(target) is Arguments and key != "length" and int(key) >= len(target.items):
                    self.machine.unset.add(str(int(key) - target.first + 1))
                return self._element(target.items, key)
            return self._look_up(target, key, target)
        if type(target) is Opaque:
            return target if key == "default" else replace(target, attributes=(*target.attributes, key))
        if is_nullish(target):
            self.fail("TypeError", f"Cannot read properties of {self.text(target)} (reading '{key}')")
        return UNKNOWN if target is UNKNOWN else self._look_up(objects.NUMBER, key, target)

    def _element(self, items: Sequence[Value], key: str) -> Value:
        if key == "length":
            return len(items)
        index = _index(key)
        return items[index] if index is not None and index < len(items) else UNDEFINED

    def _get_by_unknown_key(self, target: Value, key: str) -> Value:
        if not isinstance(target, Object):
            return UNKNOWN
        values = target.items if isinstance(target, Array) else target.properties.values()
        if not any(isinstance(value, Object) for value in values):
            return UNKNOWN
        found = (name for name in self.keys(target) if self.host.settle(texts.equals(key, name)))
        return next((self.get(target, name) for name in found), UNDEFINED)

    def _chain(self, target: Object | None) -> Iterator[Object]:
        while target is not None:
            yield target
            self.machine.step()
            target = target.prototype

    def _look_up(self, start: Object, key: str, this: Value) -> Value:
        for holder in (start,) if key in start.properties else self._chain(start):
            if key in holder.properties:
                value = holder.properties[key]
                if type(value) is not Accessor:
                    return value
                return self.call(value.getter, this, ()) if value.getter else UNDEFINED
            if isinstance(holder.partial, frozenset) and key in holder.partial:
                raise LostError(f"`{key}` is not modelled")
        if key == "prototype" and type(start) is Closure:
            return start.properties.setdefault(key, Object({"constructor": start}))
        if isinstance(start.partial, str) and start.partial and key not in ("then", "__esModule"):
            return self.missing_built_in(start, key)
        return UNDEFINED

    def missing_built_in(self, holder: Object, key: str) -> Value:
        if holder.partial == "globalThis":
            return self.global_value(key) if self.is_defined(key, Scope(None)) else UNDEFINED
        if holder.partial == "process.env":
            return self.host.unset_variable(key) or UNDEFINED
        return UNKNOWN if holder.partial == "unknown" else Opaque(f"node:{holder.partial}", self.place, (key,))

    def inherited(self, home: Object, key: str, this: Value) -> Value:
        return self._look_up(home.prototype or objects.OBJECT, key, this)

    def has(self, target: Object, key: str, *, own: bool = False) -> texts.Maybe:
        if isinstance(target, Array) and (index := _index(key)) is not None:
            return index < len(target.items)
        if any(key in holder.properties for holder in ((target,) if own else self._chain(target))):
            return True
        if HOLE in key or target.partial not in ("", "process.env"):
            return UNKNOWN
        return key == "length" and isinstance(target, Array)

    def require_changeable(self, target: Object, key: str = "") -> None:
        if HOLE in key or target.shared or target.frozen or key == "__proto__":
            raise LostError("it changes an object in a way that is not modelled")

    def put(self, target: Value, key: str, value: Value) -> None:
        if not isinstance(target, Object):
            if is_nullish(target):
                self.fail("TypeError", f"Cannot set properties of {self.text(target)} (setting '{key}')")
            return
        self.require_changeable(target, key)
        if isinstance(target, Array) and (key == "length" or _index(key) is not None):
            self._put_element(target, key, value)
            return
        current = next((holder.properties[key] for holder in self._chain(target) if key in holder.properties), None)
        if type(current) is not Accessor:
            target.properties[key] = self.text(value) if target.partial == "process.env" else value
            if target.places is not None:
                target.places[key] = self.place
        elif current.setter:
            self.call(current.setter, target, (value,))

    def _put_element(self, array: Array, key: str, value: Value) -> None:
        size = self.integer(value) if key == "length" else int(key) + 1
        if size > len(array.items):
            self.host.allow_items(size - len(array.items))
            array.items.extend([UNDEFINED] * (size - len(array.items)))
        if key == "length":
            del array.items[size:]
        else:
            array.items[size - 1] = value

    def keys(self, target: Value) -> list[str]:
        """Its own enumerable keys, whole numbers first."""
        if type(target) is str or isinstance(target, Array):
            size = len(target.items if isinstance(target, Array) else target)
            self.host.allow_items(size)
            return [str(index) for index in range(size)]
        if not isinstance(target, Object):
            return []
        if target.partial == "unknown":
            raise LostError("it lists the keys of an object that is only partly known")
        self.host.allow_items(len(target.properties))
        names = [
            name for name in target.properties if not name.startswith(_HIDDEN_KEYS) and name not in target.unlisted
        ]
        if isinstance(target, Function) or self.inherits(target, objects.ERROR):
            names = [name for name in names if name not in ("name", "prototype", "message")]
        return sorted(names, key=lambda name: 1 << 40 if _index(name) is None else int(name))

    def inherits(self, target: Value, prototype: Value) -> bool:
        return isinstance(target, Object) and any(above is prototype for above in self._chain(target.prototype))

    def copy_properties(self, target: Object, source: Value) -> None:
        if is_vague(source):
            self.spread_unknown(target, source)
        elif isinstance(source, Object) and source.partial == "unknown":
            self.spread_unknown(target, UNKNOWN)
            target.properties.update(source.properties)
        else:
            for key in self.keys(source):
                target.properties[key] = self.get(source, key)

    def spread_unknown(self, target: Object, source: Value) -> None:
        target.properties = dict.fromkeys(target.properties, UNKNOWN)
        target.partial = "unknown"

    # Iteration

    def iterate(self, source: Value) -> Iterator[Value]:
        for item in self._iterator(source):
            self.machine.step()
            yield item

    def unknown_rounds(self, body: Syntax, scope: Scope) -> Iterator[Value]:
        """None, or one that stands for any number: whatever the body changes is unknown before and after it."""
        if not self.machine.decide("whether a list that cannot be known is empty"):
            forget_changes(body, scope)
            yield UNKNOWN
            forget_changes(body, scope)

    def spread(self, source: Value) -> Iterable[Value]:
        return self.iterate(source)

    def _iterator(self, source: Value) -> Iterable[Value]:
        if is_vague(source):
            raise LostError("it walks through a list that cannot be known")
        if type(source) is str:
            return source
        if isinstance(source, Array):
            return source.items
        start = UNDEFINED if is_nullish(source) else self.get(source, ITERATOR)
        if start is UNDEFINED:
            self.fail("TypeError", "the value is not iterable")
        cursor = self.call(start, source, ())
        return cursor.rest if isinstance(cursor, Cursor) else self._by_protocol(cursor)

    def _by_protocol(self, cursor: Value) -> Iterator[Value]:
        while not self.truthy(self.get(step := self.call_method(cursor, "next"), "done")):
            yield self.get(step, "value")

    # Calls

    def call_method(self, target: Value, name: str, *arguments: Value) -> Value:
        if target is UNKNOWN:
            return self.call_on_unknown(arguments)
        return self.call(self.get(target, name), target, arguments)

    def call_on_unknown(self, arguments: Sequence[Value]) -> Value:
        """A method of unknown data changes nothing that is known, unless what it is handed does."""
        for argument in arguments:
            if isinstance(argument, Closure) and not only_computes(argument.syntax):
                for item in self.unknown_rounds(body_of(argument.syntax).code, argument.scope):
                    self.call(argument, UNDEFINED, (item, UNKNOWN, UNKNOWN))
        return UNKNOWN

    def call(self, function: Value, this: Value, arguments: Sequence[Value]) -> Value:
        self.machine.step()
        if type(function) is Closure:
            return self.run_closure(function, this, arguments)
        if type(function) is Native:
            return self._call_native(function, this, arguments)
        if type(function) is Opaque:
            return self.call_opaque(function, arguments)
        if function is UNKNOWN:
            raise LostError("it calls a function that cannot be known")
        return self.fail("TypeError", "the value is not a function")

    def _call_native(self, native: Native, this: Value, arguments: Sequence[Value]) -> Value:
        given = [*arguments, *[UNDEFINED] * (native.arity - len(arguments))]
        if not native.variadic:
            del given[native.arity :]
        if native.is_method:
            given.insert(0, this)
        if not native.tolerant and any(map(is_vague, given)):
            return self.call_on_unknown(arguments)
        try:
            result = native.run(self, *given)
        except FileError as error:
            self.fail("Error", f"{error.code}: {error}", code=error.code)
        except MISUSE as error:
            raise LostError("it calls a built-in function in a way that is not modelled") from error
        if type(result) is str:
            self.machine.allow_size(len(result))
        return result
