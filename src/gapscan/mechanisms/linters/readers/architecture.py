"""Tools that list what each part may use, and refuse the rest: go-arch-lint, Deptrac and Tach."""

import re
from collections.abc import Iterator
from itertools import permutations

from gapscan.mechanisms.linters.configs import first, is_true
from gapscan.mechanisms.linters.readers.golangci import required_modules
from gapscan.mechanisms.linters.rulebook import Ban, Level, Rulebook, Setting
from gapscan.mechanisms.linters.tools import Tool
from gapscan.mechanisms.linters.uses import Use
from gapscan.repo import Node, folder_of, globs, is_under

_MOST_PARTS = 30


def _stated(node: Node) -> Setting:
    return Setting(Level.ERROR, node.evidence(), waivable=False)


def _rulebook(bans: Iterator[Ban]) -> Rulebook:
    return Rulebook(lambda _rule: None, list(bans).copy)


def _closed_folders(homes: dict[str, list[str]], allowed: set[str]) -> list[str]:
    """Those of the components that are not allowed, and each folder that holds only such."""
    open_ones = [home for name in allowed for home in homes.get(name, ())]
    closed = [home for name in homes if name not in allowed for home in homes[name]]
    parents = (parent for parent in map(folder_of, closed) if not any(is_under(home, parent) for home in open_ones))
    return list(dict.fromkeys([*closed, *filter(None, parents)]))


def _go_components(tool: Tool, config: Node) -> Iterator[Ban]:
    components = list(config["components"].items())[:_MOST_PARTS]
    homes = {name: [home.rstrip("/*") for home in node["in"].texts()] for name, node in components}
    modules = [] if is_true(config["allow"]["depOnAnyVendor"]) else required_modules(tool, folder_of(config.path))
    for name, component in components:
        rules, origin = config["deps"][name], "|".join([name, *homes[name]])
        setting = _stated(first(rules, component))
        allowed = {name, *rules["mayDependOn"].texts(), *config["commonComponents"].texts()}
        if not is_true(rules["anyProjectDeps"]):
            yield from (Ban(home, setting, "mayDependOn", origin=origin) for home in _closed_folders(homes, allowed))
        vendors = [*rules["canUse"].texts(), *config["commonVendors"].texts()]
        usable = [
            re.split(r"/?[(*]", path)[0] for vendor in vendors for path in config["vendors"][vendor]["in"].texts()
        ]
        for module in () if is_true(rules["anyVendorDeps"]) else modules:
            if not any(module.startswith(path) or path.startswith(module) for path in usable):
                yield Ban(module, setting, "canUse", origin=origin)


def _go_rules(tool: Tool, use: Use) -> Rulebook | None:
    config = tool.config(use, use.path_of(use.value("--project-path")))
    return None if config is None else _rulebook(_go_components(tool, config))


def go_arch_lint(tool: Tool, use: Use, path: str) -> Rulebook | None:
    return tool.once(_go_rules, use) if use.reaches(path) else None


def _deptrac_layers(config: Node) -> Iterator[Ban]:
    ruleset = config["ruleset"]

    def usable(name: str) -> set[str]:
        """`+Layer` also gives all that the layer may use."""
        entries, waiting = set[str](), [name]
        while waiting:
            new = set(ruleset[waiting.pop()].texts()) - entries
            entries |= new
            waiting += (entry[1:] for entry in new if entry.startswith("+"))
        return {entry.lstrip("+") for entry in entries}

    layers = {layer["name"].text: layer for layer in list(config["layers"])[:_MOST_PARTS]}
    for origin, layer in layers.items():
        allowed = {origin, *usable(origin)}
        setting = _stated(first(ruleset[origin], layer))
        yield from (Ban(target, setting, "ruleset", origin=origin) for target in layers if target not in allowed)


def _deptrac_rules(tool: Tool, use: Use) -> Rulebook | None:
    config = tool.config(use, use.folder)
    return None if config is None else _rulebook(_deptrac_layers(first(config["deptrac"], config["parameters"])))


def deptrac(tool: Tool, use: Use, path: str) -> Rulebook | None:
    return tool.once(_deptrac_rules, use) if use.reaches(path) else None


def _tach_modules(config: Node) -> Iterator[Ban]:
    ranks = {first(layer["name"], layer).text: rank for rank, layer in enumerate(config["layers"])}
    entries = (
        (path, module) for module in config["modules"] for path in first(module["path"], module["paths"]).texts()
    )
    modules = list(entries)[:_MOST_PARTS]

    def names(node: Node) -> list[str]:
        return [first(entry["path"], entry).text for entry in node]

    def may_use(module: Node, target: str, other: Node) -> bool:
        own_rank, its_rank = ranks.get(module["layer"].text), ranks.get(other["layer"].text)
        if target in names(module["cannot_depend_on"]):
            return False
        if is_true(other["utility"]) or is_true(module["unchecked"]):
            return True
        if own_rank is not None and its_rank is not None and own_rank != its_rank:
            return own_rank < its_rank
        return "depends_on" not in module or any(globs.matches(name, target) for name in names(module["depends_on"]))

    for (origin, module), (target, other) in permutations(modules, 2):
        if not may_use(module, target, other):
            yield Ban(target, _stated(module), "depends_on", origin=origin)


def _tach_rules(tool: Tool, use: Use) -> Rulebook | None:
    config = tool.config(use, use.folder)
    return None if config is None else _rulebook(_tach_modules(config))


def tach(tool: Tool, use: Use, path: str) -> Rulebook | None:
    return tool.once(_tach_rules, use) if use.reaches(path) else None
