"""ESLint, and oxlint, which takes the same rule names and the legacy form of configuration."""

import re
from collections import defaultdict
from collections.abc import Iterable, Iterator
from functools import lru_cache
from itertools import permutations
from typing import Any

from msgspec.structs import replace

from gapscan import knowledge
from gapscan.evaluate.javascript import External
from gapscan.mechanisms.linters.configs import ignored_by, is_true, within_any
from gapscan.mechanisms.linters.readers.eslint_layers import Flattener, Layer
from gapscan.mechanisms.linters.rulebook import Ban, Level, Rulebook, Setting, level_named, message_in
from gapscan.mechanisms.linters.tools import Tool
from gapscan.mechanisms.linters.uses import Use, split_list
from gapscan.repo import Node, folder_of, suffix_of
from gapscan.repo.paths import ancestors

_LOOKS_FROM_THE_FILE_SINCE = 10
_MOST_ELEMENTS = 30
_ALWAYS_LINTED = (".js", ".mjs", ".cjs")


@lru_cache(maxsize=4096)
def common_name(name: str) -> str:
    """One name for a rule that several plugins offer: `@typescript-eslint/no-shadow` is `no-shadow`."""
    plugin, _, rule = name.rpartition("/")
    plugin = knowledge.load("tools/eslint")["same_plugins"].get(plugin, plugin)
    return f"{plugin}/{rule}" if plugin else rule


def _merged(layers: Iterable[Layer]) -> dict[str, list[Setting]]:
    """The final settings by common name. A later layer that gives only a severity keeps the earlier options."""
    rules: dict[str, Setting] = {}
    for layer in layers:
        for name, setting in layer.rules.items():
            keeps_options = not setting.options and name in rules and rules[name].options
            rules[name] = replace(setting, options=rules[name].options) if keeps_options else setting
    grouped = defaultdict(list)
    for name, setting in rules.items():
        grouped[common_name(name)].append(setting)
    return grouped


def _entries(value: Any) -> list[Any]:
    return value if isinstance(value, list) else [value] if value else []


def _texts(value: Any) -> tuple[str, ...]:
    return tuple(entry for entry in _entries(value) if isinstance(entry, str))


def import_bans(options: Iterable[Any], setting: Setting, rule: str) -> Iterator[Ban]:
    for option in options:
        if not isinstance(option, dict):
            yield from (Ban(name, setting, rule) for name in _texts(option) if not name.startswith("!"))
            continue
        members = _texts(option.get("importNames"))
        names = [name for name in (*_texts(option.get("name")), *_texts(option.get("group"))) if name[:1] != "!"]
        ban = Ban("", setting, rule, members, message=message_in(option))
        yield from (replace(ban, name=name) for name in names)
        yield from (replace(ban, name=name, is_expression=True) for name in _texts(option.get("regex")))
        yield from import_bans([*_entries(option.get("paths")), *_entries(option.get("patterns"))], setting, rule)


def _element_types(value: Any) -> list[str]:
    """Of `"ui"`, `["ui", {...}]` or `{to: {type: "ui"}}`."""
    if isinstance(value, dict):
        return _element_types([value.get(key) for key in ("to", "element", "type", "types", "anyOf")])
    if isinstance(value, list):
        return [name for entry in value for name in _element_types(entry)]
    return [value] if isinstance(value, str) else []


def _closed_ways(option: dict[str, Any]) -> Iterator[tuple[str, str]]:
    """The pairs of element types between which eslint-plugin-boundaries allows no import. The last policy decides."""
    stated = _entries(option.get("rules") or option.get("policies"))
    policies = [
        [_element_types(policy.get(key)) for key in ("from", "allow", "disallow")]
        for policy in stated[:_MOST_ELEMENTS]
        if isinstance(policy, dict)
    ]
    kinds = list(dict.fromkeys(name for policy in policies for side in policy for name in side if name != "*"))
    for origin, target in permutations(kinds[:_MOST_ELEMENTS], 2):
        is_closed = option.get("default") != "allow"
        for origins, allowed, disallowed in policies:
            if {origin, "*"} & set(origins) and {target, "*"} & {*allowed, *disallowed}:
                is_closed = bool({target, "*"} & set(disallowed))
        if is_closed:
            yield origin, target


def _closed_tags(option: dict[str, Any]) -> Iterator[tuple[str, str]]:
    """Each of Nx's project tags, with a tag or a package that it may not depend on. `type:ui` is called ui."""
    constraints = [
        entry for entry in _entries(option.get("depConstraints"))[:_MOST_ELEMENTS] if isinstance(entry, dict)
    ]
    tags = [tag for entry in constraints for tag in _texts(entry.get("sourceTag")) if tag != "*"]
    for entry in constraints:
        for origin in set(_texts(entry.get("sourceTag"))) - {"*"}:
            closed = [*_texts(entry.get("notDependOnLibsWithTags")), *_texts(entry.get("bannedExternalImports"))]
            allowed = _texts(entry.get("onlyDependOnLibsWithTags", "*"))
            if not any("*" in tag for tag in allowed):
                dimension = origin.rpartition(":")[0]
                closed += [tag for tag in tags if tag not in allowed and tag.rpartition(":")[0] == dimension]
            yield from ((origin.rpartition(":")[2], target.rpartition(":")[2]) for target in closed)


def _bans_of(rule: str, setting: Setting) -> Iterator[Ban]:
    mappings = [option for option in setting.options if isinstance(option, dict)]
    match rule:
        case "no-restricted-imports" | "no-restricted-modules" | "no-restricted-globals":
            yield from import_bans(setting.options, setting, rule)
        case "no-restricted-properties":
            for option in mappings:
                name = ".".join(_texts([option.get("object"), option.get("property")]))
                yield Ban(name, setting, rule, message=message_in(option))
        case "no-restricted-syntax":
            for option in setting.options:
                for selector in _texts(option.get("selector") if isinstance(option, dict) else option):
                    yield Ban(selector, setting, rule, is_expression=True, message=message_in(option))
        case "no-restricted-types" | "ban-types":
            for option in mappings:
                yield from (Ban(name, setting, rule) for name in option.get("types") or () if isinstance(name, str))
        case "react/forbid-elements" | "react/forbid-dom-props" | "react/forbid-component-props":
            for entry in (entry for option in mappings for entry in _entries(option.get("forbid"))):
                names = [entry.get("element"), entry.get("propName")] if isinstance(entry, dict) else entry
                yield from (Ban(name, setting, rule, message=message_in(entry)) for name in _texts(names))
        case "boundaries/element-types" | "boundaries/dependencies":
            for option in mappings:
                yield from (Ban(target, setting, rule, origin=origin) for origin, target in _closed_ways(option))
        case "@nx/enforce-module-boundaries":
            for option in mappings:
                yield from (Ban(target, setting, rule, origin=origin) for origin, target in _closed_tags(option))
        case "boundaries/external":
            for policy in (one for option in mappings for one in _entries(option.get("rules"))):
                for origin in _element_types(policy.get("from")) if isinstance(policy, dict) else ():
                    ban = Ban("", setting, rule, origin=origin, message=message_in(policy))
                    yield from (replace(ban, name=name) for name in _texts(policy.get("disallow")))
        case "import/no-restricted-paths":
            zones = (zone for option in mappings for zone in _entries(option.get("zones")) if isinstance(zone, dict))
            for zone in zones:
                for origin in _texts(zone.get("target")):
                    ban = Ban("", setting, rule, origin=origin, message=message_in(zone))
                    yield from (replace(ban, name=name) for name in _texts(zone.get("from")))


def _rulebook(_tool: Tool, layers: tuple[Layer, ...], denies_warnings: bool) -> Rulebook:
    rules = _merged(layers)

    def setting(rule: str) -> Setting | None:
        return max(rules.get(common_name(rule), ()), key=lambda found: found.level, default=None)

    def bans() -> Iterator[Ban]:
        for rule, settings in rules.items():
            if "restricted" in rule or rule.startswith(("ban-types", "react/forbid-", "boundaries/", "@nx/")):
                yield from (ban for found in settings for ban in _bans_of(rule, found))

    def names() -> dict[str, str]:
        return {rule: rule for rule, settings in rules.items() if any(found.level for found in settings)}

    return Rulebook(setting, bans, denies_warnings, next((layer.lost for layer in layers if layer.lost), None), names)


def _applying(layers: list[Layer], path: str) -> tuple[Layer, ...] | None:
    """None for a file that is ignored. Most files get the same layers, and so share a rulebook."""
    if within_any((pattern for layer in layers if layer.ignores_all for pattern in layer.ignores), path, ""):
        return None
    return tuple(layer for layer in layers if not layer.ignores_all and layer.applies_to(path))


def _layers_of(tool: Tool, path: str, legacy: bool) -> list[Layer]:
    config = tool.configs.named_by_flag(path, tool.config_names)
    if not config:
        return [Layer(lost=Node(path, 1).evidence("this configuration could not be read"))]
    return Flattener(tool, folder_of(path)).layers(config, legacy=legacy)


def _cascade(tool: Tool, path: str) -> list[Layer]:
    """Legacy files apply from the top down, as far up as one that says `root`."""
    layers: list[Layer] = []
    for folder in ancestors(folder_of(path)):
        config = (
            tool.configs.in_folder(folder, tool.flags("legacy_configs")) if folder in tool.configured_folders else None
        )
        if config is not None:
            layers = tool.once(_layers_of, config.path, True) + layers
            if is_true(config["root"]):
                break
    return layers


def _from_flag(given: str) -> Layer:
    """`--rule 'no-console: error'`."""
    name, severity, *_ = [*re.findall(r"[\w@/-]+", given), "", ""]
    return Layer({name: Setting(level_named(severity))})


def _is_linted(tool: Tool, use: Use, layers: tuple[Layer, ...], path: str, is_flat: bool) -> bool:
    """ESLint takes JavaScript, and what a layer or `--ext` names. The legacy form also takes a file given by name."""
    folders = [tool.repo.is_folder(use.path_of(target)) for target in use.targets]
    names_folders = use.command == "eslint" and bool(folders) and all(folders)
    if not tool.repo.is_file(path) or not (is_flat or names_folders):
        return True
    extensions = ["." + extension.lstrip(".") for extension in split_list(use.values("--ext"))]
    if suffix_of(path) in extensions or (extensions and not is_flat):
        return suffix_of(path) in extensions
    return suffix_of(path) in _ALWAYS_LINTED or any(layer.files or layer.lost for layer in layers)


def read(tool: Tool, use: Use, path: str) -> Rulebook | None:
    if not use.reaches(path) or ignored_by(use.values("--ignore-pattern"), path, use.folder):
        return None
    from_file = (tool.configs.npm_major(use.folder, "eslint") or 0) >= _LOOKS_FROM_THE_FILE_SINCE
    config = tool.repo.nearest(folder_of(path) if from_file else use.folder, *tool.flags("flat_configs"))
    if given := use.value("-c", "--config"):
        config = use.path_of(given)
    elif use.env.get("ESLINT_USE_FLAT_CONFIG") == "false":
        config = None
    is_flat = config is not None and "eslintrc" not in config
    if not is_flat and tool.configs.ignore_file_covers(use.folder, ".eslintignore", path):
        return None
    layers = _applying(tool.once(_layers_of, config, not is_flat) if config else _cascade(tool, path), path)
    if not layers or not _is_linted(tool, use, layers, path, is_flat):
        return None
    return tool.once(_rulebook, (*layers, *map(_from_flag, use.values("--rule"))), False)


def _oxlint_categories(tool: Tool, use: Use, config: Node) -> tuple[Layer, set[str]]:
    """The rules that whole categories switch on, and every rule that its plugins offer."""
    plugins = {"eslint", *(config["plugins"].texts() if config["plugins"] else tool.flags("default_plugins"))}
    plugins |= {name[2:].removesuffix("-plugin") for name, _ in use.flags if name.endswith("-plugin")}
    plugins |= {plugin for override in config["overrides"] for plugin in override["plugins"].texts()}
    levels = {"correctness": Setting(Level.WARN, config.evidence() if config else None)}
    levels |= {name: Setting(level_named(node.text), node.evidence()) for name, node in config["categories"].items()}
    levels |= _oxlint_flags(tool, use)
    knows_types = use.has("--type-aware") or is_true(config["options"]["typeAware"])
    rules, offered = {}, set()
    for plugin, categories in knowledge.load_generated("tools/generated/oxlint")["plugins"].items():
        for rule, category in categories.items() if plugin in plugins else ():
            if knows_types or not category.startswith("type-aware"):
                offered.add(name := _oxlint_name(f"{plugin}/{rule}"))
                if setting := levels.get(category.split()[-1]):
                    rules[name] = setting
    return Layer(rules), offered


def _oxlint_flags(tool: Tool, use: Use) -> dict[str, Setting]:
    levels = tool.facts["level_flags"]
    return {_oxlint_name(value): Setting(level_named(levels[name])) for name, value in use.flags if name in levels}


def _oxlint_name(name: str) -> str:
    return common_name(name).replace("react-hooks/", "react/")


def _oxlint_layers(tool: Tool, use: Use, config_path: str) -> tuple[list[Layer], set[str], bool]:
    config = tool.configs.document(config_path) if config_path else Node("", 1)
    if isinstance(config, External) and config.arguments:  # defineConfig({...})
        config = config.arguments[0]
    categories, offered = _oxlint_categories(tool, use, config)
    stated = [
        replace(layer, rules={_oxlint_name(name): rule for name, rule in layer.rules.items()})
        for layer in Flattener(tool, folder_of(config_path)).layers(config, legacy=True)
    ]
    denies = is_true(config["options"]["denyWarnings"]) or config["options"]["maxWarnings"].number == 0
    return [categories, *stated, Layer(_oxlint_flags(tool, use))], offered, denies


def oxlint(tool: Tool, use: Use, path: str) -> Rulebook | None:
    if not use.reaches(path):
        return None
    config = tool.config(use, folder_of(path))
    everywhere, offered, denies_warnings = tool.once(_oxlint_layers, use, "" if config is None else config.path)
    layers = _applying(everywhere, path)
    if layers is None:
        return None
    rulebook = tool.once(_rulebook, layers, denies_warnings)

    def setting(rule: str) -> Setting | None:
        return rulebook.setting(_oxlint_name(rule)) if _oxlint_name(rule) in offered else None

    return replace(rulebook, setting=setting)
