"""What can be done with a Python value: test it, read and write its attributes, walk it, call it."""

import errno
from abc import ABC, abstractmethod
from collections.abc import Callable, Hashable, Iterable, Iterator, Mapping, Sequence
from typing import NoReturn

from gapscan.evaluate.machine import LostError
from gapscan.evaluate.python.errors import BASE, ERRORS, FILE_ERRORS, is_error
from gapscan.evaluate.python.objects import (
    MEMBERS,
    MISSING,
    Arguments,
    Bound,
    Builtin,
    Class,
    Cursor,
    Descriptor,
    Function,
    Instance,
    Module,
    Opaque,
    Place,
    Set,
    Super,
    Value,
    is_unknown,
    is_vague,
    plain,
)
from gapscan.evaluate.scripting import texts
from gapscan.evaluate.scripting.control import ThrownError
from gapscan.evaluate.scripting.files import FileError
from gapscan.evaluate.scripting.host import MISUSE, Host
from gapscan.evaluate.values import UNKNOWN

Keywords = Mapping[str, Value]

_NO_KEYWORDS: Keywords = {}
_PLAIN_TYPES = (str, bytes, int, float, list, tuple, dict, range, type(None))


def type_name(value: Value) -> str:
    return value.kind.name if type(value) is Instance else type(value).__name__


def _instance(value: Value) -> Instance:
    """A built-in class's method must not be handed the class itself, which every run shares."""
    if type(value) is not Instance:
        raise LostError("it calls a method on a value of another kind")
    return value


class Runtime(ABC):
    def __init__(self, host: Host) -> None:
        self.host, self.machine = host, host.machine
        self.argv = Arguments()
        self.folders: list[Value] = []  # sys.path
        self.modules: dict[str, Value] = {}
        self.handling: list[ThrownError] = []  # the exceptions whose `except` blocks are running
        self.at_exit: list[Callable[[], Value]] = []

    @abstractmethod
    def run_function(self, function: Function, arguments: Sequence[Value], keywords: Keywords) -> Value: ...

    @abstractmethod
    def call_opaque(self, function: Opaque, arguments: Sequence[Value], keywords: Keywords) -> Value: ...

    @abstractmethod
    def import_module(self, name: str) -> Value: ...

    @abstractmethod
    def run_source(self, module: Module, text: str, shown: str) -> None: ...

    @abstractmethod
    def place_of(self, literal: str) -> Place | None:
        """Where the program wrote this text, such as a pattern in a table."""

    @property
    def place(self) -> Place:
        return self.machine.path, self.machine.line

    # Errors

    def thrown(self, value: Value) -> ThrownError:
        return ThrownError(value, *self.place)

    def fail(self, kind: str, *arguments: Value, **details: Value) -> NoReturn:
        raise self.thrown(Instance(ERRORS[kind], {"args": arguments, **details}))

    def natively(self, work: Callable[..., Value], /, *arguments: Value, **keywords: Value) -> Value:
        """For a real function on plain values, which fails just as it would in the program."""
        try:
            return work(*arguments, **keywords)
        except MISUSE as error:
            if isinstance(error, TypeError) and not all(isinstance(given, _PLAIN_TYPES) for given in arguments):
                raise LostError("it uses a value in a way that is not modelled") from error
            self.fail(next(kind.__name__ for kind in type(error).__mro__ if kind.__name__ in ERRORS), str(error))

    # Truth

    def truth(self, value: Value) -> texts.Maybe:
        if type(value) is str:
            return texts.is_filled(value)
        if type(value) is Instance:
            for name in ("__bool__", "__len__"):
                if (result := self.special(value, name)) is not MISSING:
                    return self.truth(result)
            return value.base is MISSING or self.truth(value.base)
        if is_unknown(value):
            return UNKNOWN
        return bool(value.items if type(value) is Set else value)

    def truthy(self, value: Value) -> bool:
        return value if type(value) is bool else self.host.settle(self.truth(value))

    def key(self, value: Value) -> Hashable:
        """The value, once it is sure that a dict or set can hold it."""
        value = plain(value)
        if is_vague(value):
            raise LostError("it stores something under a key that cannot be known")
        if type(value) is tuple:
            self.machine.step(len(value))
            return tuple(map(self.key, value))
        if isinstance(value, list | dict) or (type(value) is Set and not value.is_frozen):
            self.fail("TypeError", f"unhashable type: '{type_name(value)}'")
        if type(value) is Set or (type(value) is Instance and value.kind.find("__eq__") is not MISSING):
            raise LostError("it uses a key that is not modelled")
        hashable: Hashable = value
        return hashable

    # Attributes

    def attribute(self, target: Value, name: str) -> Value:
        found = self.find_attribute(target, name)
        if found is MISSING:
            self.fail("AttributeError", f"'{type_name(target)}' object has no attribute '{name}'")
        return found

    def find_attribute(self, target: Value, name: str) -> Value:
        kind = type(target)
        if kind is Module:
            if name in target.attributes or not target.is_partial:
                return target.attributes.get(name, MISSING)
            return Opaque(f"{target.name}.{name}")
        if kind is Instance:
            return self._instance_attribute(target, name)
        if kind is Class:
            return self._class_attribute(target, name)
        if kind is Super:
            return self._inherited(target, name)
        if kind in (Function, Builtin) and name in target.attributes:
            return target.attributes[name]
        if is_unknown(target):
            return Opaque(f"{target.name}.{name}") if kind is Opaque else UNKNOWN
        return self._member(target, name)

    def _member(self, target: Value, name: str) -> Value:
        for holder in type(target).__mro__:
            if member := MEMBERS.get(holder, {}).get(name):
                return self._bound(member, target, None)
        if isinstance(target, _PLAIN_TYPES) and name not in dir(type(target)):
            return MISSING
        raise LostError(f"`{name}` is not modelled")

    def _bound(self, member: Value, receiver: Value, kind: Class | None) -> Value:
        if type(member) is Descriptor:
            if member.kind in ("staticmethod", "classmethod"):
                return Bound(kind, member.function) if member.kind == "classmethod" else member.function
            return member if receiver is MISSING else self.call(member.function, (receiver,))
        binds = type(member) is Function or (type(member) is Builtin and member.binds)
        if binds and receiver is MISSING and type(member) is Builtin:
            return Builtin(lambda py, own, /, *rest: py.call(member, (_instance(own), *rest)), tolerant=True)
        return Bound(receiver, member) if binds and receiver is not MISSING else member

    def _instance_attribute(self, target: Instance, name: str) -> Value:
        if name in target.attributes:
            return target.attributes[name]
        member = target.kind.find(name)
        if member is not MISSING:
            value = self._bound(member, target, target.kind)
            if type(member) is Descriptor and member.kind == "cached_property":
                target.attributes[name] = value
            return value
        if name in ("__class__", "__dict__"):
            return target.kind if name == "__class__" else target.attributes
        if target.base is not MISSING:
            return self._member(target.base, name)
        if name.startswith("__") or not target.kind.is_own:
            raise LostError(f"`{name}` is not modelled")
        return self.special(target, "__getattr__", name)

    def _class_attribute(self, target: Class, name: str) -> Value:
        if (member := target.find(name)) is not MISSING:
            return self._bound(member, MISSING, target)
        if name in ("__name__", "__qualname__"):
            return target.name
        if target.holds and name in MEMBERS.get(target.holds[0], {}):  # such as `str.lower`
            return Builtin(lambda py, receiver, /, *rest: py.call_method(receiver, name, *rest), tolerant=True)
        if name.startswith("__") or not target.is_own:
            raise LostError(f"`{target.name}.{name}` is not modelled")
        return MISSING

    def _inherited(self, target: Super, name: str) -> Value:
        is_instance = type(target.receiver) is Instance
        kind = target.receiver.kind if is_instance else target.receiver
        if type(kind) is not Class or target.after not in kind.order:
            raise LostError("this use of `super` is not modelled")
        member = kind.find(name, kind.order.index(target.after) + 1)
        if member is MISSING and name == "__init__":
            return Builtin(lambda py: None)
        return member if member is MISSING else self._bound(member, target.receiver if is_instance else MISSING, kind)

    def set_attribute(self, target: Value, name: str, value: Value) -> None:
        member = target.kind.find(name) if type(target) is Instance else MISSING
        if type(member) is Descriptor and member.kind == "property":
            if member.setter is None:
                self.fail("AttributeError", f"property '{name}' has no setter")
            self.call(member.setter, (target, value))
        elif type(target) is Instance and self.special(target, "__setattr__", name, value) is not MISSING:
            return
        elif type(target) in (Instance, Function, Module) or (type(target) is Class and target.is_own):
            target.attributes[name] = value
        elif setter := MEMBERS.get(type(target), {}).get("__setattr__"):
            self.call(setter, (target, name, value))
        elif target is not UNKNOWN:
            raise LostError(f"setting `{name}` is not modelled")

    def special(self, target: Value, name: str, *arguments: Value) -> Value:
        """The result of a method such as `__len__`, or MISSING if there is none."""
        if type(target) is Instance:
            method = target.kind.find(name)
        else:
            method = MEMBERS.get(type(target), {}).get(name, MISSING)
        return MISSING if method is MISSING else self.call(method, (target, *arguments))

    # Iteration

    def walkable(self, source: Value) -> Value:
        """What a loop walks through. For a file whose lines cannot be known, that is unknown."""
        own = MISSING if type(source) is Instance else self.special(source, "__iter__")
        return source if own is MISSING else own

    def iterate(self, source: Value) -> Iterator[Value]:
        return self._counted(self._iterator(source))

    def _counted(self, items: Iterable[Value]) -> Iterator[Value]:
        for item in items:
            self.machine.step()
            yield item

    def _iterator(self, source: Value) -> Iterable[Value]:
        if type(source) is Cursor:
            return source.rest
        if (own := self.special(source, "__iter__")) is not MISSING:
            return self._iterator(own) if own is not source else self._by_protocol(source)
        source = plain(source)
        if is_vague(source):
            raise LostError("it walks through a list that cannot be known")
        if isinstance(source, dict | Set):
            return self._unchanging(source.items if isinstance(source, Set) else source)
        if isinstance(source, str | bytes | list | tuple | range):
            return source
        if type(source) is Class and source.members is not None:
            return source.members
        if not isinstance(source, _PLAIN_TYPES):
            raise LostError("it walks through a value that is not modelled")
        return self.fail("TypeError", f"'{type_name(source)}' object is not iterable")

    def _unchanging(self, mapping: dict[Value, Value]) -> Iterator[Value]:
        self.host.allow_items(size := len(mapping))
        for key in list(mapping):
            yield key
            if len(mapping) != size:
                self.fail("RuntimeError", "dictionary changed size during iteration")

    def _by_protocol(self, source: Value) -> Iterator[Value]:
        try:
            while True:
                yield self.call_method(source, "__next__")
        except ThrownError as error:
            if not is_error(error.value, "StopIteration"):
                raise

    # Calls

    def call_method(self, target: Value, name: str, /, *arguments: Value) -> Value:
        return (
            self.call_on_unknown(arguments) if target is UNKNOWN else self.call(self.attribute(target, name), arguments)
        )

    def call_on_unknown(self, arguments: Iterable[Value]) -> Value:
        """A method of unknown data changes nothing that is known, unless what it is handed does."""
        for argument in arguments:
            if type(argument) is Function and argument.attributes["__name__"] != "<lambda>":
                raise LostError("it hands a function to something that cannot be known")
            if type(argument) is Cursor:
                list(self.iterate(argument))
        return UNKNOWN

    def call(self, function: Value, arguments: Sequence[Value], keywords: Keywords = _NO_KEYWORDS) -> Value:
        self.machine.step()
        kind = type(function)
        if kind is Bound:
            return self.call(function.function, (function.receiver, *arguments), keywords)
        if kind is Builtin:
            return self._call_builtin(function, arguments, keywords)
        if kind is Function:
            return self.run_function(function, arguments, keywords)
        if kind is Class:
            return self._instantiate(function, arguments, keywords)
        if kind is Opaque:
            return self.call_opaque(function, arguments, keywords)
        if kind is Instance and (method := function.kind.find("__call__")) is not MISSING:
            return self.call(method, (function, *arguments), keywords)
        if function is UNKNOWN:
            raise LostError("it calls a function that cannot be known")
        return self.fail("TypeError", f"'{type_name(function)}' object is not callable")

    def _call_builtin(self, builtin: Builtin, arguments: Sequence[Value], keywords: Keywords) -> Value:
        if not builtin.tolerant and any(map(is_vague, given := (*arguments, *keywords.values()))):
            return self.call_on_unknown(given)
        try:
            result = builtin.run(self, *arguments, **keywords)
        except FileError as error:
            self.fail(FILE_ERRORS[error.code], str(error), errno=getattr(errno, error.code), strerror=str(error))
        except MISUSE as error:
            raise LostError("it calls a built-in function in a way that is not modelled") from error
        if type(result) in (str, bytes):
            self.machine.allow_size(len(result))
        return result

    def _instantiate(self, kind: Class, arguments: Sequence[Value], keywords: Keywords) -> Value:
        if kind.create:
            return self.call(kind.create, arguments, keywords)
        if not kind.is_own and BASE not in kind.order:
            raise LostError(f"calling `{kind.name}` is not modelled")
        made = Instance(kind, {"args": tuple(arguments)} if BASE in kind.order else {})
        if (initialise := kind.find("__init__")) is not MISSING:
            self.call(initialise, (made, *arguments), keywords)
        elif arguments or keywords:
            self.fail("TypeError", f"{kind.name}() takes no arguments")
        return made

    def is_instance(self, value: Value, kind: Value) -> texts.Maybe:
        self.machine.step()
        if type(kind) is tuple:
            return texts.any_of(self.is_instance(value, choice) for choice in kind)
        if is_unknown(value) or is_unknown(kind):
            return UNKNOWN
        if kind is None:
            return value is None
        if type(kind) is not Class:
            self.fail("TypeError", "isinstance() arg 2 must be a type")
        if type(value) is Instance and kind in value.kind.order:
            return True
        if type(value) is Set and kind.name in ("set", "frozenset"):
            return value.is_frozen == (kind.name == "frozenset")
        return isinstance(plain(value), kind.holds)
