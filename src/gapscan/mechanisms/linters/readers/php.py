"""PHPStan, PHP-CS-Fixer, Pint and PHP_CodeSniffer."""

from gapscan.mechanisms.linters.configs import is_false
from gapscan.mechanisms.linters.readers.markup import first_in, matches_in, properties
from gapscan.mechanisms.linters.rulebook import Level, Rulebook, Setting
from gapscan.mechanisms.linters.tools import Tool
from gapscan.mechanisms.linters.uses import Use, split_list
from gapscan.repo import Node, join


def _config(tool: Tool, use: Use) -> str | None:
    given = use.path_of(use.value(*tool.flags("config_flags")))
    return given if tool.repo.is_file(given) else tool.repo.nearest(use.folder, *tool.flags("config_files"))


def _phpstan_rules(tool: Tool, use: Use) -> Rulebook:
    config = _config(tool, use)
    stated, at = first_in(tool, r"(?m)^[ \t]+level: *(\w+)", config) or ("0", None)
    rules = {"level": Setting(Level.ERROR, at, ((use.value("-l", "--level") or stated).replace("max", "10"),))}
    strict = first_in(tool, "(phpstan-strict-rules)", config, join(use.folder, "composer.json"))
    for name in tool.flags("strict") if strict else ():
        switch = first_in(tool, rf"\b{name}: *(\w+)", config) or first_in(tool, r"\ballRules: *(\w+)", config) or strict
        if switch and switch[0] != "false":
            rules[name] = Setting(Level.ERROR, switch[1])
    return Rulebook(rules.get)


def phpstan(tool: Tool, use: Use, path: str) -> Rulebook | None:
    return tool.once(_phpstan_rules, use) if use.reaches(path) else None


def _fixers(tool: Tool, stated: dict[str, Setting]) -> Rulebook:
    """Sets are written out, and a fixer's own entry outranks them."""
    from_sets = {name: setting for key, setting in stated.items() if setting.level for name in tool.preset(key)}
    return Rulebook((from_sets | stated).get)


def _cs_fixer_rules(tool: Tool, use: Use) -> Rulebook:
    entries = matches_in(tool, _config(tool, use), r"""["']([@\w][\w.:-]*)["']\s*=>\s*(true|false|\[[^\]]{0,300})""")
    stated = {
        found[1]: Setting(Level.OFF if found[2] == "false" else Level.ERROR, at, (found[2],)) for found, at in entries
    }
    stated |= dict.fromkeys(split_list(use.values("--rules")), Setting(Level.ERROR))
    return _fixers(tool, stated or {"@PSR12": Setting(Level.ERROR)})


def cs_fixer(tool: Tool, use: Use, path: str) -> Rulebook | None:
    return tool.once(_cs_fixer_rules, use) if use.reaches(path) else None


def pint(tool: Tool, use: Use, path: str) -> Rulebook | None:
    config = tool.config(use, use.folder) or Node("", 1)
    preset = use.value("--preset") or config["preset"].text or "laravel"
    stated = {preset: Setting(Level.ERROR, config.evidence() if config else None)}
    for name, node in config["rules"].items():
        stated[name] = Setting(Level.OFF if is_false(node) else Level.ERROR, node.evidence(), (node.plain(),))
    return _fixers(tool, stated) if use.reaches(path) else None


def _sniffs(tool: Tool, use: Use) -> Rulebook:
    config = _config(tool, use)
    stated = dict.fromkeys(split_list(use.values("--standard")), Setting(Level.ERROR))
    for found, at in matches_in(tool, config, r'(?s)<rule\s+ref="([\w.]+)"\s*(?:/>|>(.{0,3000}?)</rule>)'):
        stated[found[1]] = Setting(Level.ERROR, at, (properties(found[2] or ""),))
    for found, _ in matches_in(tool, config, r'<exclude\s+name="(\w+\.\w+\.\w+)'):
        stated[found[1]] = Setting(Level.OFF)
    return _fixers(tool, stated)


def phpcs(tool: Tool, use: Use, path: str) -> Rulebook | None:
    return tool.once(_sniffs, use) if use.reaches(path) else None
