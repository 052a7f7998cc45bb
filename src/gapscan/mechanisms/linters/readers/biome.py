"""Biome's linter and formatter."""

from collections.abc import Iterator
from functools import cache
from typing import Any

from gapscan import knowledge
from gapscan.mechanisms.linters.configs import first, ignored_by, is_false, is_true, within_any
from gapscan.mechanisms.linters.readers.eslint import import_bans
from gapscan.mechanisms.linters.readers.formatters import editorconfig_for
from gapscan.mechanisms.linters.rulebook import Ban, Level, Rulebook, Setting, level_named
from gapscan.mechanisms.linters.tools import Tool
from gapscan.mechanisms.linters.uses import Use
from gapscan.model import Evidence
from gapscan.repo import Node, folder_of, join, suffix_of

_MOST_EXTENDED = 16


def _selects(section: Node, path: str, folder: str) -> bool:
    """`includes` is version 2's key; `include` and `ignore` are version 1's."""
    includes = section["includes"].texts()
    if includes and all(pattern.startswith("!") for pattern in includes):
        includes = ["**", *includes]
    return (
        (not includes or within_any([pattern.replace("!!", "!") for pattern in includes], path, folder))
        and (not section["include"] or ignored_by(section["include"].texts(), path, folder))
        and not ignored_by(section["ignore"].texts(), path, folder)
    )


def _placed(value: Any, at: Evidence) -> Node:
    if isinstance(value, dict):
        return Node(at.path, at.line, {key: _placed(child, at) for key, child in value.items()})
    return Node(at.path, at.line, [_placed(child, at) for child in value] if isinstance(value, list) else value)


def _published(_tool: Tool, name: str, at: Evidence) -> Node | None:
    """One of Ultracite's configurations, as if it stood at the line that extends it."""
    if name.partition("/")[0] != "ultracite":
        return None
    presets = knowledge.load_generated("tools/generated/ultracite")["presets"]
    return _placed(presets.get(name.rpartition("/")[2].replace("ultracite", "core")), at)


class _Project:
    """The sections that bear on one file, the most binding first."""

    def __init__(self, tool: Tool, use: Use, path: str) -> None:
        self.tool, self.path = tool, path
        self.lost: Evidence | None = None
        given = use.value("--config-path")
        start = use.path_of(given) if given else folder_of(path)
        own = tool.repo.json(start) if tool.repo.is_file(start) else tool.configs.nearest(start, tool.config_names)
        self.folder = folder_of(own.path) if own is not None else use.folder
        self.files = self._with_parents(own) if own is not None else []
        overrides = [entry for config in self.files for entry in reversed(list(config["overrides"]))]
        self.sections = [*(entry for entry in overrides if _selects(entry, path, self.folder)), *self.files]
        schema = self.at("$schema").text
        major = tool.configs.npm_major(self.folder, "@biomejs/biome")
        self.is_first_version = major == 1 if major else "/1." in schema

    def _with_parents(self, own: Node) -> list[Node]:
        files = [own]
        for config in files:  # grows as parents are found
            for parent in reversed(config["extends"].entries()):
                folder, repo = folder_of(config.path), self.tool.repo
                if parent.text == "//":
                    found = repo.nearest(folder_of(folder), *self.tool.config_names)
                else:
                    found = next(filter(repo.is_file, [join(folder, parent.text)]), None)
                found = found or self.tool.configs.resolve_module(folder, parent.text, ".jsonc", "/biome.json")
                if preset := self.tool.once(_published, parent.text, parent.evidence()):
                    files.append(preset)
                elif found is None:
                    self.lost = parent.evidence(f"`{parent.text}` is not in the repo")
                elif len(files) < _MOST_EXTENDED:
                    files.append(repo.json(found))
        return files

    def at(self, *routes: str) -> Node:
        """The most binding value at any of these dotted routes."""
        return first(*(self.follow(section, route) for section in self.sections for route in routes), Node("", 1))

    @staticmethod
    def follow(node: Node, route: str) -> Node:
        for key in route.split("."):
            node = node[key]
        return node

    def has_on(self, part: str) -> bool:
        selected = all(
            _selects(config[key], self.path, self.folder) for config in self.files for key in ("files", part)
        )
        return selected and not is_false(self.at(f"javascript.{part}.enabled", f"{part}.enabled"))

    @property
    def evidence(self) -> Evidence | None:
        return self.files[0].evidence() if self.files else None


def _by_default(project: _Project, group: str, recommended_for: str) -> bool:
    preset = project.at(
        *(f"linter.rules.{part}{key}" for part in (f"{group}.", "") for key in ("preset", "recommended"))
    )
    if (
        preset.text == "all" or is_true(project.at(f"linter.rules.{group}.all", "linter.rules.all"))
    ) and group != "nursery":
        return True
    if domain := project.at(f"linter.domains.{recommended_for}").text:
        return domain != "none"
    if is_false(preset) or preset.text == "none" or not recommended_for:
        return False
    markers = project.tool.facts["domains"].get(recommended_for, ())
    return recommended_for == "all" or any(project.tool.configs.npm_range(project.folder, name) for name in markers)


def _rule(project: _Project, use: Use, name: str) -> Setting | None:
    rules = knowledge.load_generated("tools/generated/biome" + "@1" * project.is_first_version)["rules"]
    if name not in rules:
        return None
    group, usual, recommended_for = rules[name]
    spellings = {name, group, f"{group}/{name}", f"lint/{group}/{name}"}
    if spellings & set(use.values("--skip")) or (use.has("--only") and not spellings & set(use.values("--only"))):
        return Setting(Level.OFF)
    whole_group = project.at(f"linter.rules.{group}")
    stated = project.at(f"linter.rules.{group}.{name}", f"linter.rules.nursery.{name}")
    stated = stated or (whole_group if whole_group.text else stated)
    if not stated:
        return Setting(level_named(usual), project.evidence) if _by_default(project, group, recommended_for) else None
    severity = first(stated["level"], stated).text
    return Setting(
        level_named(usual if severity in ("on", "") else severity), stated.evidence(), (stated["options"].plain(),)
    )


def _organizes_imports(project: _Project, use: Use) -> Setting | None:
    action = project.at("assist.actions.source.organizeImports", "organizeImports.enabled")
    is_off = is_false(first(action["level"], action)) or is_false(project.at("assist.enabled"))
    if is_off or use.command == "biome lint" or use.has("--assist-enabled=false", "--organize-imports-enabled=false"):
        return None
    return Setting(Level.ERROR, action.evidence() if action else project.evidence)


@cache
def _names() -> dict[str, str]:
    return {name: name for name in knowledge.load_generated("tools/generated/biome")["rules"]}


def _mapping(value: Any) -> dict[str, Any]:
    return value if isinstance(value, dict) else {}


def read(tool: Tool, use: Use, path: str) -> Rulebook | None:
    project = _Project(tool, use, path)
    if not use.reaches(path) or not project.has_on("files"):
        return None
    lints = project.has_on("linter") and not use.has("--linter-enabled=false")

    def setting(name: str) -> Setting | None:
        if name == "organizeImports":
            return _organizes_imports(project, use)
        return _rule(project, use, name) if lints else None

    def bans() -> Iterator[Ban]:
        for name, key in tool.facts["ban_lists"].items():
            if (found := setting(name)) and found.options:
                options = _mapping(found.options[0])
                named = options.get(key) if isinstance(options.get(key), list) else []
                mapped = [
                    {"message": detail, **_mapping(detail), "name": module}
                    for module, detail in _mapping(options.get(key)).items()
                ]
                yield from import_bans([{"paths": named or mapped, "patterns": options.get("patterns")}], found, name)

    return Rulebook(setting, bans, lost=project.lost, names=_names)


def formatter(tool: Tool, use: Use, path: str) -> Rulebook | None:
    project = _Project(tool, use, path)
    if not use.reaches(path) or not project.has_on("formatter") or use.has("--formatter-enabled=false"):
        return None
    routes = ["formatter"] if suffix_of(path) in (".json", ".css") else ["javascript.formatter", "formatter"]
    options = [project.follow(section, route).plain() for route in routes for section in project.sections]
    if is_true(project.at("formatter.useEditorconfig")):
        options.append(editorconfig_for(tool, path))
    at = project.at(*routes)
    return Rulebook(
        {"format": Setting(Level.ERROR, at.evidence() if at else None, tuple(options))}.get,
        lost=project.lost,
    )
