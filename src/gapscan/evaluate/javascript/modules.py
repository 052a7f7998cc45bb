"""Loading ES modules, CommonJS modules and JSON from the repo. The finished interpreter."""

from collections.abc import Iterator, Sequence

from gapscan.evaluate.javascript.events import Coroutine
from gapscan.evaluate.javascript.expressions import UNDECLARED
from gapscan.evaluate.javascript.functions import Functions
from gapscan.evaluate.javascript.library import built_in_module, global_value, is_global
from gapscan.evaluate.javascript.library.foreign import call_foreign
from gapscan.evaluate.javascript.library.json import parse_json
from gapscan.evaluate.javascript.objects import (
    UNDEFINED,
    Accessor,
    Native,
    Object,
    Opaque,
    Promise,
    Scope,
    Value,
    functions,
    getter,
    is_vague,
    namespace,
)
from gapscan.evaluate.javascript.statements import Labels, Running
from gapscan.evaluate.javascript.syntax import Body, Syntax, bound_names, program
from gapscan.evaluate.machine import LostError
from gapscan.evaluate.programs.disk import Entry
from gapscan.evaluate.scripting.host import Host
from gapscan.evaluate.values import HOLE
from gapscan.evaluate.world import ROOT
from gapscan.repo import folder_of, join, suffix_of

_SUFFIXES = ("", ".js", ".json", ".ts", ".mts", ".cts", ".tsx", ".mjs", ".cjs", "/index.js", "/index.ts")
_ES_MODULE = "@@module"  # marks the exports of an ES module


def _is_typescript(path: str) -> bool:
    return suffix_of(path) in (".ts", ".mts", ".cts", ".tsx")


class Interpreter(Functions):
    def __init__(self, host: Host) -> None:
        super().__init__(host)
        self.global_object = namespace("globalThis", {})
        self.globals: dict[str, Value] = dict.fromkeys(("global", "globalThis"), self.global_object)
        self.main: Object | None = None
        self._modules: dict[str, Object] = {}
        self._built_ins: dict[str, Value] = {}

    def global_value(self, name: str) -> Value:
        if name not in self.globals:
            if name in (own := self.global_object.properties):
                return own[name]
            if not is_global(name):
                self.fail("ReferenceError", f"{name} is not defined")
            self.globals[name] = global_value(self, name)
        return self.globals[name]

    def is_defined(self, name: str, scope: Scope) -> bool:
        if name in ("Bun", "Deno"):
            return self.machine.decide(f"whether it runs on {name}", name)
        return (
            scope.holder(name) is not None or is_global(name) or name in (*self.globals, *self.global_object.properties)
        )

    def call_opaque(self, function: Opaque, arguments: Sequence[Value]) -> Value:
        return call_foreign(self, function, arguments)

    # Finding

    def package(self, name: str) -> Value:
        return Opaque(name, self.place)

    def find(self, path: str) -> str | None:
        stem = path.removesuffix("js")
        candidates = [*(path + suffix for suffix in _SUFFIXES), *([f"{stem}ts"] if stem != path else [])]
        files = self.host.files
        for candidate in candidates:
            if files.entry(candidate) is Entry.FILE:
                return files.real_path(candidate)
        if files.entry(path) is Entry.UNKNOWN:
            raise LostError(f"it loads {files.shown(path)}, which is not in the repo")
        return None

    def require(self, specifier: Value, importer: str) -> Value:
        if is_vague(specifier):
            raise LostError("it loads a module whose name cannot be known")
        name = self.text(specifier).removeprefix("file://")
        if not name.startswith((".", "/")):
            if name not in self._built_ins:
                self._built_ins[name] = built_in_module(self, name) or self.package(name)
            return self._built_ins[name]
        path = self.find(join(ROOT, folder_of(importer), name))
        if path is None:
            self.fail("Error", f"Cannot find module '{name}'", code="MODULE_NOT_FOUND")
        if path not in self._modules:
            place = self.place
            started = self.load(path, self.host.files.read(path))
            self.machine.path, self.machine.line = place
            started.handled = True
            if started.failure:
                del self._modules[path]
                raise started.failure
            if not started.settled:
                raise LostError("an imported module that awaits at its top level is not modelled")
        return self._modules[path].properties["exports"]

    def import_module(self, specifier: Value, importer: str) -> Value:
        exports = self.require(specifier, importer)
        if not isinstance(exports, Object) or _ES_MODULE in exports.properties:
            return exports if isinstance(exports, Object | Opaque) else Object({"default": exports})
        is_compiled = exports.properties.get("__esModule") is True
        wrapped = Object({"default": exports, **exports.properties} if is_compiled else dict(exports.properties))
        wrapped.properties.setdefault("default", exports)
        wrapped.prototype, wrapped.partial = exports.prototype, exports.partial
        return wrapped

    # Running

    def load(self, path: str, text: str, *, shown: str = "", is_module: bool | None = None) -> Promise:
        """Start a module, whose absolute path is `path`. `shown` names the file that holds code given inline."""
        module = self._modules[path] = Object({"exports": Object(), "filename": path, "id": path})
        self.main = self.main or module
        running = self._run_module(module, path, text, is_module)
        return self.loop.start(self.host.within(shown or self.host.files.shown(path), running))

    def _code(self, path: str, text: str) -> Body:
        body = None if HOLE in text else program(text, path)
        if body is None:
            raise LostError("its code is too large, or is not known")
        if isinstance(body, int):
            self.machine.line = body
            if _is_typescript(path):  # the grammar lags behind the language
                raise LostError("it holds TypeScript that could not be parsed")
            self.fail("SyntaxError", "the code cannot be parsed")
        return body

    def _is_es_module(self, path: str, body: Body) -> bool:
        """Whether `require` and `__dirname` are missing. TypeScript's runners differ, so there both styles work."""
        if suffix_of(path) != ".js":
            return suffix_of(path) == ".mjs"
        repo, inside = self.machine.world.repo, self.machine.in_repo("/", path)
        manifest = repo.nearest(folder_of(inside), "package.json") if inside else None
        declares = any(part.kind in ("import_statement", "export_statement") for part in body.code.children)
        return declares or (manifest is not None and repo.json(manifest)["type"].text == "module")

    def _module_scope(self, module: Object, path: str, is_es_module: bool) -> Scope:
        meta = {"url": f"file://{path}", "filename": path, "dirname": folder_of(path), "main": module is self.main}
        scope = Scope(None, {"this": UNDEFINED, "import.meta": Object(meta | {"dir": folder_of(path), "path": path})})
        scope.variables["this.module"] = module
        if not is_es_module:
            scope.variables |= {
                "this": module.properties["exports"],
                "module": module,
                "exports": module.properties["exports"],
                "__filename": path,
            }
            scope.variables |= {"__dirname": folder_of(path), "require": self.requirer(path)}
        return scope

    def requirer(self, importer: str) -> Native:
        require = Native(lambda _, specifier: self.require(specifier, importer), tolerant=True)
        require.partial = "require"
        require.properties = {
            "main": self.main,
            **functions({"resolve": lambda _, name: self._resolve(name, importer)}),
        }
        return require

    def _resolve(self, name: str, importer: str) -> str:
        return (
            name.startswith(".") and self.find(join(ROOT, folder_of(importer), name))
        ) or f"{ROOT}/node_modules/{name}"

    def _run_module(self, module: Object, path: str, text: str, is_module: bool | None) -> Coroutine:
        if path.endswith(".json"):
            module.properties["exports"] = parse_json(self, text)
            return UNDEFINED
        body = self._code(path, text)
        is_es_module = self._is_es_module(path, body) if is_module is None else is_module
        scope = Scope(self._module_scope(module, path, is_es_module), dict.fromkeys(body.variables, UNDEFINED))
        statements = body.code.children
        is_strict = is_es_module or _is_typescript(path) or "use strict" in text
        scope.variables[UNDECLARED] = None if is_strict else scope
        self.hoist(statements, scope)
        for statement in statements:
            if statement.kind == "export_statement":
                self._declare_exports(statement, module.properties["exports"], scope)
        for statement in statements:
            if "source" in statement.fields or statement.kind == "import_statement":
                self.machine.line = statement.line
                self._import(statement, path, module.properties["exports"], scope)
        yield from self.run_all(statements, scope)
        return UNDEFINED

    # import and export

    def _specifiers(self, node: Syntax) -> Iterator[tuple[str, str]]:
        """Each name that it takes, and the name that it gives to it; "*" is the whole module."""
        for part in node.walk():
            if part.kind in ("import_specifier", "export_specifier") and "type" not in part.words:
                name = part.fields["name"].value if "name" in part.fields else "default"
                yield (
                    name,
                    part.fields["alias"].value if "alias" in part.fields else "default" if "as" in part.words else name,
                )
            elif part.kind in ("namespace_import", "namespace_export"):
                yield "*", part.children[0].value
            elif part.kind == "import_clause" and part.children[0].kind == "identifier":
                yield "default", part.children[0].value

    def _import(self, node: Syntax, path: str, exports: Object, scope: Scope) -> None:
        if "type" in node.words:
            return
        if "source" not in node.fields:
            raise LostError("`import x = require()` is not modelled")
        imported = self.import_module(node.fields["source"].value, path)
        target = scope.variables if node.kind == "import_statement" else exports.properties
        if "*" in node.words:
            self.copy_properties(others := Object(), imported)
            exports.partial = others.partial
            target.update(
                {name: value for name, value in others.properties.items() if name not in (*target, "default")}
            )
        for name, alias in self._specifiers(node):
            target[alias] = imported if name == "*" else self.get(imported, name)

    def _declare_exports(self, node: Syntax, exports: Object, scope: Scope) -> None:
        exports.properties[_ES_MODULE] = True
        declared = node.fields.get("declaration")
        if declared:
            patterns = [part.fields["name"] for part in (declared, *declared.children) if "name" in part.fields]
            names = [name for part in patterns for name in ([part.value] if part.value else bound_names(part))]
            pairs = [(name, "default" if "default" in node.words else name) for name in names]
        else:
            pairs = [] if "source" in node.fields or "value" in node.fields else list(self._specifiers(node))
        for name, alias in pairs:
            exports.properties[alias] = _live(scope, name)

    def run_export_statement(self, node: Syntax, scope: Scope, labels: Labels) -> Running:
        if declared := node.fields.get("declaration"):
            return (yield from self.run(declared, scope))
        if "value" in node.fields or "=" in node.words:
            module, value = self.look_up("this.module", scope), (yield from self.value_of(node.children[-1], scope))
            holder, key = (module, "exports") if "=" in node.words else (module.properties["exports"], "default")
            self.put(holder, key, value)
        return None


def _live(scope: Scope, name: str) -> Accessor:
    return getter(lambda js, this: scope.variables.get(name, UNDEFINED))
