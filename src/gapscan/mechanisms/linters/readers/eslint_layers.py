"""An ESLint configuration, flat or legacy, as a list of layers with its presets written out."""

from collections.abc import Iterator
from functools import cache
from typing import Any

from msgspec import Struct, field
from msgspec.structs import replace

from gapscan import knowledge
from gapscan.evaluate.javascript import External
from gapscan.evaluate.values import HOLE
from gapscan.mechanisms.linters.configs import split_specifier, within_any
from gapscan.mechanisms.linters.rulebook import Level, Setting, level_named
from gapscan.mechanisms.linters.tools import Tool
from gapscan.mechanisms.linters.uses import glob_matches
from gapscan.model import Evidence
from gapscan.repo import Node, folder_of, join

_MOST_NODES = 2000
_MOST_EXTENDED = 16
_LIST_METHODS = ("filter", "flat", "slice", "concat", "append", "prepend", "toConfigs")
_MAP_METHODS = ("map", "flatMap")
_WRAPPERS = ("config", "defineConfig", "fixupConfigRules", "defineConfigWithVueTs", "defineFlatConfig", "combine")


class Layer(Struct, frozen=True, eq=False):
    rules: dict[str, Setting] = field(default_factory=dict)
    files: tuple[tuple[str, ...], ...] = ()  # the file must match one pattern of each group; from the root
    ignores: tuple[str, ...] = ()
    ignores_all: bool = False  # its `ignores` hide files from every layer
    lost: Evidence | None = None

    def applies_to(self, path: str) -> bool:
        matched = all(any(glob_matches(pattern, path) for pattern in group) for group in self.files)
        return matched and not (self.ignores and within_any(self.ignores, path, ""))


def settings_in(rules: Node) -> dict[str, Setting]:
    settings = {}
    for name, entry in rules.items():
        if not name.startswith("..."):
            severity, *options = entry.entries() or [entry]
            plain = tuple(option.plain() for option in options)
            settings[name] = Setting(level_named(severity.text), entry.evidence(), plain)
    return settings


def anchored(patterns: Node, folder: str, *, by_name: bool = False) -> tuple[str, ...]:
    """Patterns as from the root. With `by_name`, one without a slash matches at any depth."""

    def from_root(pattern: str) -> str:
        bare = pattern.removeprefix("!").replace(f"/{HOLE}", "/**")  # a folder, then a glob from a package
        depth = "**" if by_name and "/" not in bare.rstrip("/") else ""
        return "!" * pattern.startswith("!") + join(folder, depth, bare.lstrip("/"))

    return tuple(from_root(text) for entry in patterns.entries() for text in entry.texts())


@cache
def _catalogued() -> frozenset[str]:
    return frozenset(path.stem for path in (knowledge.RULES / "tools/generated/eslint").iterdir())


def _legacy_preset(name: str) -> tuple[str, str]:
    """The package and the route in it that a name in `extends` stands for."""
    if name.startswith("eslint:"):
        return "@eslint/js", "configs." + name.removeprefix("eslint:")
    if name.startswith("plugin:"):
        plugin, _, config = name.removeprefix("plugin:").rpartition("/")
        return _in_full(plugin, "eslint-plugin"), f"configs.{config}"
    return split_specifier(_in_full(name, "eslint-config"))


def _in_full(name: str, kind: str) -> str:
    if kind in name:
        return name
    scope, _, rest = name.partition("/")
    return f"{scope}/{kind}{'-' * bool(rest)}{rest}" if name.startswith("@") else f"{kind}-{name}"


class Flattener:
    """Writes out one configuration, whose patterns start at `folder`."""

    def __init__(self, tool: Tool, folder: str) -> None:
        self.tool, self.folder = tool, folder
        self.budget = _MOST_NODES
        self.open_files: set[str] = set()

    def layers(self, node: Node, *, legacy: bool = False) -> list[Layer]:
        self.budget -= 1
        if self.budget < 0:
            return [Layer(lost=node.evidence("the configuration is too large to follow"))]
        if isinstance(node, External):
            return self._external(node)
        if node.is_list:
            return [layer for entry in node for layer in self.layers(entry, legacy=legacy)]
        if node.is_mapping:
            return self._object(node, legacy)
        return self._named(node) if isinstance(node.value, str) else []

    def _object(self, node: Node, legacy: bool) -> list[Layer]:
        folder = join(self.folder, node["basePath"].text)
        keys = {key for key, _ in node.items()} - {"name", "basePath"}
        if keys == {"ignores"}:
            return [Layer(ignores=anchored(node["ignores"], folder), ignores_all=True)]
        spread = [layer for key, entry in node.items() if key.startswith("...") for layer in self.layers(entry)]
        if "rules" in node:
            spread = [replace(layer, rules={}) for layer in spread]
        if "files" in node:
            spread = [replace(layer, files=()) for layer in spread]
        layers = [*spread, *self.layers(node["extends"], legacy=legacy), *self._rules(node["rules"])]
        layers += self.layers(node["overrides"], legacy=True)
        files = anchored(node["files"], folder, by_name=legacy)
        ignores = anchored(node["ignores"], folder) + anchored(node["excludedFiles"], folder, by_name=True)
        if "files" in node and not files:
            return [Layer(lost=node["files"].evidence("which files this applies to is not known"))]
        narrowed = [
            layer
            if layer.ignores_all
            else replace(layer, files=layer.files + (files,) * bool(files), ignores=layer.ignores + ignores)
            for layer in layers
        ]
        return [Layer(ignores=anchored(node["ignorePatterns"], folder, by_name=True), ignores_all=True), *narrowed]

    def _rules(self, rules: Node) -> Iterator[Layer]:
        spread = [rules] if isinstance(rules, External) else [entry for key, entry in rules.items() if key[:3] == "..."]
        for entry in spread:
            yield from (replace(layer, files=()) for layer in self.layers(entry))
        yield Layer(settings_in(rules))

    def _named(self, node: Node) -> list[Layer]:
        name = node.text
        package, route = _legacy_preset(name)
        for specifier in (name, join(package, route)):
            if path := self.tool.configs.resolve_module(folder_of(node.path), specifier):
                return self._local(path)
        plugin, _, config = name.rpartition("/")
        if plugin in self.tool.facts["short_names"]:  # "js/recommended", in the `extends` of a flat configuration
            package, route = self.tool.facts["short_names"][plugin], f"configs.{config}"
        return self._preset(package, route, node)

    def _local(self, path: str) -> list[Layer]:
        if path in self.open_files or len(self.open_files) > _MOST_EXTENDED:
            return []
        self.open_files.add(path)
        layers = self.layers(self.tool.configs.document(path), legacy=True)
        self.open_files.remove(path)
        return layers

    def _external(self, node: External) -> list[Layer]:
        last = node.attributes[-1] if node.attributes else ""
        given = Node(node.path, node.line, list(node.arguments or ()))
        before = replace(node, attributes=node.attributes[:-1], arguments=None)
        if not node.package:
            return [Layer(lost=node.evidence(node.problem or "this part of the configuration is computed"))]
        if last == "globalIgnores":
            return [Layer(ignores=anchored(given, self.folder), ignores_all=True)]
        if last == "includeIgnoreFile":
            return []
        if "FlatCompat" in node.attributes:
            return self._compatible(given, last)
        if last in (*_WRAPPERS, *_MAP_METHODS) and node.arguments is not None:
            return self.layers(given)
        if last in _LIST_METHODS or last == "rules":
            return self.layers(before) + (self.layers(given) if last in ("append", "concat") else [])
        package, subpath = split_specifier(node.package)
        route = ".".join(node.attributes) if "onfigs" in "".join(node.attributes[:1]) else subpath.removesuffix(".js")
        return self._preset(package, route, node) + self.layers(given)

    def _compatible(self, given: Node, method: str) -> list[Layer]:
        return self.layers(given, legacy=True) if method in ("extends", "config", *_MAP_METHODS) else []

    def _preset(self, package: str, route: str, node: Node) -> list[Layer]:
        package, route = self.tool.facts["same_presets"].get(f"{package}:{route}", (package, route))
        name = package.replace("/", "+")
        older = f"{name}@{self.tool.configs.npm_major(self.folder, package)}"
        presets: dict[str, Any] = {}
        if name in _catalogued():
            presets = knowledge.load_generated(f"tools/generated/eslint/{older if older in _catalogued() else name}")
        stored = presets.get("presets", {})
        stated = next((stored[key] for key in (route, route.replace("flat/", "")) if key in stored), None)
        if stated is not None:
            return [self._stored(layer, node.evidence()) for layer in stated]
        if stored or "eslint-plugin" in package or package in self.tool.flags("harmless"):
            return []  # a plugin's presets switch on its own rules, and topics name none of those
        return [Layer(lost=node.evidence(f"the preset `{package}` is not one that gapscan knows"))]

    def _stored(self, layer: dict[str, Any], at: Evidence) -> Layer:
        rules = {
            name: Setting(level, at, tuple(layer["options"].get(name, ())))
            for key, level in (("off", Level.OFF), ("warn", Level.WARN), ("error", Level.ERROR))
            for name in layer.get(key, ())
        }
        files = tuple(join(self.folder, pattern) for pattern in layer.get("files", ()))
        return Layer(rules, (files,) * bool(files), tuple(join(self.folder, glob) for glob in layer.get("ignores", ())))
