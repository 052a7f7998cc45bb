"""A configuration module's export as a document, with whatever comes from npm kept as the words that reach it."""

from collections.abc import Iterable, Mapping, Sequence

from msgspec.structs import replace

from gapscan.evaluate.javascript.externals import External, Resolve
from gapscan.evaluate.javascript.modules import Interpreter
from gapscan.evaluate.javascript.objects import (
    UNDEFINED,
    Array,
    Closure,
    Object,
    Opaque,
    Place,
    Promise,
    RegExp,
    Scope,
    Value,
    is_unknown,
    is_vague,
)
from gapscan.evaluate.javascript.syntax import Syntax
from gapscan.evaluate.machine import Budget, LostError, Machine
from gapscan.evaluate.scripting.control import ExitError, ThrownError
from gapscan.evaluate.scripting.host import Host, contained
from gapscan.evaluate.values import UNKNOWN
from gapscan.evaluate.world import ROOT, Process, World
from gapscan.repo import Node, Repo, folder_of, join

_MAPPERS = ("map", "flatMap")


class _ConfigReader(Interpreter):
    keeps_places = True

    def __init__(self, host: Host, packages: Mapping[str, object], resolve: Resolve | None) -> None:
        super().__init__(host)
        self._packages, self._find_package = packages, resolve

    def package(self, name: str) -> Value:
        return self.from_data(self._packages[name]) if name in self._packages else super().package(name)

    def require(self, specifier: Value, importer: str) -> Value:
        place = self.place
        is_bare = type(specifier) is str and not specifier.startswith((".", "/"))
        folder = folder_of(self.host.files.shown(join(ROOT, importer)))
        local = self._find_package(folder, specifier) if is_bare and self._find_package else None
        try:
            return super().require(join(ROOT, local) if local else specifier, importer)
        except LostError, ThrownError:  # such as a file that a build generates
            if importer == ROOT:
                raise
            self.machine.path, self.machine.line = place
            return Opaque(self.text(specifier), self.place)

    def call_opaque(self, function: Opaque, arguments: Sequence[Value]) -> Value:
        if function.attributes[-1:] in [(name,) for name in _MAPPERS] and arguments:
            element = replace(function, attributes=function.attributes[:-1])
            arguments = [self.call(arguments[0], UNDEFINED, (element,))]
        elif function.arguments is not None and function.attributes[-1:] in (("filter",), ("flat",)):
            arguments = function.arguments
        return replace(function, arguments=tuple(arguments), place=self.place, spread=False)

    def call_on_unknown(self, arguments: Sequence[Value]) -> Value:
        return UNKNOWN

    def spread(self, source: Value) -> Iterable[Value]:
        return [self._marker(source)] if is_vague(source) else super().spread(source)

    def spread_unknown(self, target: Object, source: Value) -> None:
        markers = sum(key.startswith("...") for key in target.properties)
        target.properties[f"...{markers}"] = self._marker(source)

    def copy_properties(self, target: Object, source: Value) -> None:
        if type(source) is not Object:
            return super().copy_properties(target, source)
        target.places = target.places or {}
        for key in self.keys(source):
            if key.startswith("..."):
                self.spread_unknown(target, source.properties[key])
            else:
                target.properties[key] = self.get(source, key)
                target.places[key] = (source.places or {}).get(key, self.place)
        return None

    def _marker(self, source: Value) -> Opaque:
        return replace(source if type(source) is Opaque else Opaque("", self.place), spread=True)

    def on_array(self, node: Syntax, scope: Scope) -> Value:
        made = Array([])
        made.places = {}
        for child in node.children:
            self.machine.line = child.line
            for item in self.values_of([child], scope):
                made.places[str(len(made.items))] = self.machine.path, child.line
                made.items.append(item)
        return made

    def on_object(self, node: Syntax, scope: Scope) -> Value:
        made = super().on_object(node, scope)
        made.places["@@start"] = self.machine.path, node.line
        return made

    def settled(self, value: Value) -> Value:
        if not isinstance(value, Promise):
            return value
        self.loop.run()
        return value.result if value.settled else UNKNOWN

    def document(self, value: Value, place: Place, *, is_keyed: bool = False) -> Node:
        self.machine.step()
        if is_unknown(value):
            return self._external(value, place)
        if isinstance(value, RegExp):
            return Node(*place, value.properties["source"], tag="regexp")
        if isinstance(value, Closure):
            return External(*place, arguments=self._returned(value, place))
        if not isinstance(value, Object):
            return Node(*place, None if value is UNDEFINED else value)
        places = value.places or {}
        place = place if is_keyed else places.get("@@start", place)
        if isinstance(value, Array):
            entries = enumerate(value.items)
            return Node(*place, [self.document(item, places.get(str(index), place)) for index, item in entries])
        members = ((key, self.get(value, key)) for key in self.keys(value))
        return Node(*place, {key: self.document(part, places.get(key, place), is_keyed=True) for key, part in members})

    def _external(self, value: Value, place: Place) -> External:
        if value is UNKNOWN:
            return External(*place)
        given = value.arguments
        arguments = None if given is None else tuple(self.document(argument, value.place) for argument in given)
        package = "" if value.package.startswith("node:") else value.package
        return External(*place, package=package, attributes=value.attributes, arguments=arguments, spread=value.spread)

    def _returned(self, function: Closure, place: Place) -> tuple[Node] | None:
        depth = self.machine.depth
        try:
            result = self.settled(self.call(function, UNDEFINED, (UNKNOWN,)))
        except LostError, ThrownError, ExitError:
            self.machine.depth = depth
            return None
        return None if isinstance(result, Closure) else (self.document(result, place),)


@contained()
def _default_export(js: _ConfigReader, path: str) -> Node:
    absolute = js.find(join(ROOT, path))
    if absolute is None:
        raise LostError("it does not exist")
    started = js.load(absolute, js.host.files.read(absolute))
    js.loop.run()
    if not started.settled:
        raise LostError("it never finishes loading")
    exports = js.import_module(absolute, ROOT)
    value = js.settled(exports if js.get(exports, "default") is UNDEFINED else js.get(exports, "default"))
    if isinstance(value, Closure):
        value = js.settled(js.call(value, UNDEFINED, (UNKNOWN, UNKNOWN)))
    return js.document(value, (path, 1))


def read_config(
    repo: Repo, path: str, packages: Mapping[str, object], env: Mapping[str, str], resolve: Resolve | None
) -> Node:
    machine = Machine(World(repo), Budget(), [], path)
    js = _ConfigReader(
        Host(machine, Process(["node", path], dict(env), join(ROOT, folder_of(path)))), packages, resolve
    )
    try:
        return _default_export(js, path)
    except ThrownError as error:
        return External(error.path, error.line, problem=f"it fails with {js.problem(error.value)}")
    except (LostError, ExitError, RecursionError) as error:
        why = str(error) if isinstance(error, LostError) else "it exits, or nests too deeply"
        return External(machine.path, machine.line, problem=why)
