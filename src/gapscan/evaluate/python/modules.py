"""Importing: the repo's own modules, and the models of the standard library. The finished interpreter."""

import ast
import re
import sys
from collections.abc import Sequence
from functools import lru_cache

from gapscan.evaluate.machine import LostError
from gapscan.evaluate.programs.disk import Entry
from gapscan.evaluate.python.definitions import Definitions
from gapscan.evaluate.python.library import built_in_module
from gapscan.evaluate.python.library.builtins import BUILTINS, UNMODELLED_BUILTINS
from gapscan.evaluate.python.library.foreign import call_foreign
from gapscan.evaluate.python.objects import MISSING, Module, Opaque, Place, Scope, Value
from gapscan.evaluate.python.parsing import parse_or_explain
from gapscan.evaluate.python.runtime import Keywords
from gapscan.evaluate.scripting.control import ThrownError, finish
from gapscan.evaluate.scripting.host import Host
from gapscan.evaluate.values import HOLE
from gapscan.repo import folder_of

# What a newer Python than the one running gapscan may accept.
_NEWER_SYNTAX = re.compile(r"""\b(?:r?[ft]|[ft]r)["']|^\s*(?:type \w+|(?:async )?def \w+\[|class \w+\[|except \S+,)""")


@lru_cache(maxsize=128)
def _literal_lines(tree: ast.Module) -> dict[object, int]:
    constants = (node for node in ast.walk(tree) if isinstance(node, ast.Constant))
    return {node.value: node.lineno for node in sorted(constants, key=lambda node: -node.lineno)}


class Interpreter(Definitions):
    def __init__(self, host: Host, argv: list[str], folders: list[str]) -> None:
        super().__init__(host)
        self.argv.extend(argv)
        self.folders.extend(folders)
        self._trees: list[tuple[str, ast.Module]] = []

    def built_in(self, name: str) -> Value:
        if name in BUILTINS:
            return BUILTINS[name]
        return Opaque(name) if name in UNMODELLED_BUILTINS else self.fail("NameError", f"name '{name}' is not defined")

    def call_opaque(self, function: Opaque, arguments: Sequence[Value], keywords: Keywords) -> Value:
        return call_foreign(self, function, [*arguments, *keywords.values()])

    def place_of(self, literal: str) -> Place | None:
        places = ((path, _literal_lines(tree).get(literal)) for path, tree in self._trees)
        return next(((path, line) for path, line in places if line), None)

    # Running

    def run_source(self, module: Module, text: str, shown: str) -> None:
        tree = None if HOLE in text else parse_or_explain(text)
        if tree is None:
            raise LostError("its code is too long, too deeply nested, or not known")
        if isinstance(tree, SyntaxError):
            self.machine.path, self.machine.line = shown, tree.lineno or 1
            if "f-string" in tree.msg or ("unterminated" not in tree.msg and _NEWER_SYNTAX.search(tree.text or "")):
                raise LostError("it may need a newer Python than the one that gapscan runs on")
            self.fail("SyntaxError", tree.msg)
        self._trees.append((shown, tree))
        module.attributes |= {"__name__": module.name, "__doc__": ast.get_docstring(tree, clean=False)}
        finish(self.host.within(shown, self.run_block(tree.body, Scope(None, module.attributes))))

    def run_file(self, name: str, path: str, package: str = "") -> Module:
        folders = [folder_of(path)] if path.endswith("/__init__.py") else []
        module = Module(name, {"__file__": path, "__package__": name if folders else package}, folders)
        self.modules[name] = module
        try:
            self.run_source(module, self.host.files.read(path), self.host.files.shown(path))
        except ThrownError:
            self.modules.pop(name, None)
            raise
        return module

    # Finding

    def _search_path(self) -> list[str]:
        self.host.allow_items(len(self.folders))
        return [self.host.files.absolute(folder) for folder in self.folders if type(folder) is str]

    def find_file(self, name: str, folders: list[str]) -> str | None:
        candidates = (f"{folder}/{name}{ending}" for folder in folders for ending in ("/__init__.py", ".py"))
        return next((path for path in candidates if self.host.files.entry(path) is Entry.FILE), None)

    def import_module(self, name: str) -> Value:
        if name not in self.modules:
            parent_name, _, last = name.rpartition(".")
            parent = self.import_module(parent_name) if parent_name else None
            found = built_in_module(self, name) or self._load(name, last, parent)
            if found is None:
                self.fail("ModuleNotFoundError", f"No module named '{name}'")
            self.modules[name] = found
            if type(parent) is Module:
                parent.attributes[last] = found
        return self.modules[name]

    def _load(self, name: str, last: str, parent: Value) -> Value:
        """None if it surely cannot be imported. A top-level name that the repo lacks is taken to be installed."""
        if name.partition(".")[0] in sys.stdlib_module_names or type(parent) is Opaque:
            return Opaque(name)
        if parent is not None and (type(parent) is not Module or parent.is_partial):
            return Opaque(name)
        folders = parent.folders if parent else self._search_path()
        if path := self.find_file(last, folders):
            return self.run_file(name, path, name.rpartition(".")[0])
        below = [path for folder in folders if self.host.files.entry(path := f"{folder}/{last}") is Entry.FOLDER]
        if below and (parent or any(self._holds_code(folder) for folder in below)):
            return Module(name, {}, below)
        return None if parent else Opaque(name)

    def _holds_code(self, folder: str) -> bool:
        inside = self.machine.in_repo("/", folder)
        return bool(inside) and any(path.endswith(".py") for path in self.machine.world.repo.under(inside or ""))

    # Statements

    def on_import(self, node: ast.Import, scope: Scope) -> None:
        for alias in node.names:
            module, first = self.import_module(alias.name), alias.name.partition(".")[0]
            self.store(alias.asname or first, module if alias.asname else self.import_module(first), scope)

    def _absolute_name(self, node: ast.ImportFrom, scope: Scope) -> str:
        if not node.level:
            return node.module or ""
        package = scope.module.variables.get("__package__")
        if not package or type(package) is not str or node.level > package.count(".") + 1:
            self.fail("ImportError", "attempted relative import with no known parent package")
        return ".".join(filter(None, (package.rsplit(".", node.level - 1)[0], node.module)))

    def on_import_from(self, node: ast.ImportFrom, scope: Scope) -> None:
        name = self._absolute_name(node, scope)
        module = self.import_module(name)
        for alias in node.names:
            if alias.name == "*":
                self._import_all(module, scope)
                continue
            value = self.find_attribute(module, alias.name)
            if value is MISSING or (type(value) is Opaque and type(module) is Module and module.is_partial):
                value = self.import_module(f"{name}.{alias.name}")
            self.store(alias.asname or alias.name, value, scope)

    def _import_all(self, module: Value, scope: Scope) -> None:
        if type(module) is not Module or module.is_partial:
            raise LostError("it imports every name of a module that is not modelled in full")
        public = module.attributes.get("__all__", [name for name in module.attributes if not name.startswith("_")])
        for name in self.iterate(public):
            self.store(name, self.attribute(module, name), scope)
