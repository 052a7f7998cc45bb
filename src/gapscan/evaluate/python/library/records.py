"""`dataclasses`, `enum`, named tuples and the rest of `typing` that matters at run time."""

from typing import NoReturn

from msgspec import Struct

from gapscan.evaluate.python.formatting import repr_of, text_of
from gapscan.evaluate.python.library.builtins import BUILTINS
from gapscan.evaluate.python.objects import (
    COMPLETE,
    MISSING,
    Builtin,
    Class,
    Descriptor,
    Function,
    Instance,
    Table,
    Value,
    functions,
    methods,
)
from gapscan.evaluate.python.operators import equals
from gapscan.evaluate.python.runtime import Keywords, Runtime

_AUTO = object()


class Field(Struct, frozen=True, eq=False):
    default: Value = MISSING
    factory: Value = None
    is_given: bool = True


def _default(py: Runtime, kind: Class, name: str) -> Value:
    default = kind.find(name)
    if type(default) is not Field:
        return default
    return py.call(default.factory, ()) if default.factory else default.default


def _fill(py: Runtime, record: Instance, arguments: tuple[Value, ...], keywords: Keywords) -> None:
    kind = record.kind
    py.machine.step(len(kind.fields))
    given = [name for name in kind.fields if type(field := kind.find(name)) is not Field or field.is_given]
    values = {**dict(zip(given, arguments, strict=False)), **keywords}
    values |= {name: _default(py, kind, name) for name in kind.fields if name not in values}
    if len(arguments) > len(given) or len(values) > len(kind.fields) or any(values[name] is MISSING for name in given):
        py.fail("TypeError", f"wrong arguments for {kind.name}()")
    record.attributes.update({name: values[name] for name in kind.fields if values[name] is not MISSING})


def _values(py: Runtime, record: Instance) -> dict[str, Value]:
    return {name: py.attribute(record, name) for name in py.iterate(record.kind.fields)}


def _replace(py: Runtime, record: Instance, /, **changes: Value) -> Value:
    return py.call(record.kind, (), _values(py, record) | changes)


def _describe(py: Runtime, record: Instance) -> str:
    fields = (f"{name}={repr_of(py, value)}" for name, value in _values(py, record).items())
    return f"{record.kind.name}({py.host.joined(', ', fields)})"


def _refuse_change(py: Runtime, record: Instance, name: str, value: Value) -> NoReturn:
    py.fail("FrozenInstanceError", f"cannot assign to field '{name}'")


# dataclasses


def _initialise(py: Runtime, record: Instance, /, *arguments: Value, **keywords: Value) -> None:
    _fill(py, record, arguments, keywords)
    py.special(record, "__post_init__")


def _equal(py: Runtime, record: Instance, other: Value) -> Value:
    return type(other) is Instance and other.kind is record.kind and equals(py, _values(py, record), _values(py, other))


def _dataclass(py: Runtime, kind: Value = None, /, *, frozen: Value = False, **_: Value) -> Value:
    if kind is None:
        return Builtin(lambda py, kind: _dataclass(py, kind, frozen=frozen))
    if not kind.is_own:
        py.fail("TypeError", "a built-in type cannot be a dataclass")
    kind.fields = list(dict.fromkeys(name for ancestor in reversed(kind.order) for name in ancestor.fields))
    table: dict[str, Value] = {"__init__": _initialise, "__eq__": _equal, "__repr__": _describe}
    for name, method in methods(table | ({"__setattr__": _refuse_change} if frozen else {}), tolerant=True).items():
        kind.attributes.setdefault(name, method)
    return kind


def _as_data(py: Runtime, value: Value) -> Value:
    py.machine.step()
    if type(value) is Instance and value.kind.fields and value.base is MISSING:
        value = _values(py, value)
    if type(value) is dict:
        return {key: _as_data(py, item) for key, item in value.items()}
    return type(value)(_as_data(py, item) for item in value) if type(value) in (list, tuple) else value


_DATACLASSES = functions({"dataclass": _dataclass}) | functions(
    {
        "field": lambda py, *, default=MISSING, default_factory=None, init=True, **_: Field(
            default, default_factory, init
        ),
        "asdict": _as_data,
        "replace": _replace,
    },
    tolerant=True,
)

# Named tuples


def _initialise_tuple(py: Runtime, record: Instance, /, *arguments: Value, **keywords: Value) -> None:
    _fill(py, record, arguments, keywords)
    record.base = tuple(record.attributes.values())


_TUPLE_METHODS: Table = {"__init__": _initialise_tuple, "__repr__": _describe, "_asdict": _values, "_replace": _replace}
_NAMED_TUPLE = Class("NamedTuple", attributes=methods(_TUPLE_METHODS, tolerant=True))


def named_tuple(py: Runtime, name: str, fields: Value, *, defaults: Value = ()) -> Class:
    names = (
        fields.replace(",", " ").split() if type(fields) is str else [text_of(py, one) for one in py.iterate(fields)]
    )
    preset = dict(zip(reversed(names), reversed(list(py.iterate(defaults))), strict=False))
    return Class(name, (_NAMED_TUPLE,), preset, fields=names, is_own=True)


# enum


def _add_members(py: Runtime, kind: Class) -> None:
    is_plain = any(ancestor.holds or ancestor in (_STR_ENUM, _INT_ENUM) for ancestor in kind.order)
    members: dict[str, Instance] = {}
    for name, value in list(kind.attributes.items()):
        if not name.startswith("_") and type(value) not in (Function, Descriptor):
            if value is _AUTO:
                numbers = [member.attributes["value"] for member in members.values()]
                value = name.lower() if _STR_ENUM in kind.order else max(numbers, default=0) + 1
            member = Instance(kind, {"name": name, "value": value}, value if is_plain else MISSING)
            members[name] = kind.attributes[name] = _member(py, list(members.values()), value) or member
    kind.members, kind.attributes["__members__"] = list(dict.fromkeys(members.values())), members
    kind.create = Builtin(
        lambda py, value: _member(py, kind.members or [], value) or py.fail("ValueError", f"not a valid {kind.name}"),
        tolerant=True,
    )


def _member(py: Runtime, members: list[Instance], value: Value) -> Instance | None:
    fitting = (
        one for one in py.iterate(members) if one is value or py.host.settle(equals(py, one.attributes["value"], value))
    )
    return next(fitting, None)


_ENUM_METHODS = {
    COMPLETE: _add_members,
    "__str__": lambda py, member: f"{member.kind.name}.{member.attributes['name']}",
}
_ENUM = Class("Enum", attributes=methods(_ENUM_METHODS))
_AS_VALUE = methods({"__str__": lambda py, member: text_of(py, member.base)})
_STR_ENUM, _INT_ENUM = Class("StrEnum", (_ENUM,), _AS_VALUE), Class("IntEnum", (_ENUM,), _AS_VALUE)

# typing


def _become_dict(py: Runtime, kind: Class) -> None:
    kind.create = BUILTINS["dict"].create


def _unchanged(py: Runtime, value: Value) -> Value:
    return value


_TYPING = {
    "TYPE_CHECKING": False,
    "NamedTuple": _NAMED_TUPLE,
    "TypedDict": Class("TypedDict", attributes=methods({COMPLETE: _become_dict})),
    **functions({"cast": lambda py, kind, value: value}, tolerant=True),
    **functions(dict.fromkeys(("final", "overload", "override", "runtime_checkable"), _unchanged)),
}


def _types(py: Runtime) -> dict[str, Value]:
    fill = methods({"__init__": lambda py, made, /, **fields: made.attributes.update(fields)}, tolerant=True)
    namespace = Class("SimpleNamespace", attributes=fill, is_own=True)
    return {"SimpleNamespace": namespace, **functions({"MappingProxyType": _unchanged})}


MODULES = {
    "dataclasses": lambda py: _DATACLASSES,
    "enum": lambda py: (
        {"Enum": _ENUM, "StrEnum": _STR_ENUM, "IntEnum": _INT_ENUM}
        | functions({"auto": lambda py: _AUTO, "unique": _unchanged})
    ),
    "typing": lambda py: _TYPING,
    "typing_extensions": lambda py: _TYPING,
    "abc": lambda py: functions({"abstractmethod": _unchanged}),
    "types": _types,
}
