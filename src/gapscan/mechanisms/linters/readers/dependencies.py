"""dependency-cruiser and Knip."""

from collections.abc import Iterator

from gapscan.mechanisms.linters.configs import first, is_true, within_any
from gapscan.mechanisms.linters.rulebook import Ban, Level, Rulebook, Setting, level_named
from gapscan.mechanisms.linters.tools import Tool
from gapscan.mechanisms.linters.uses import Use, split_list
from gapscan.repo import Node, folder_of, is_under


def _stated(rule: Node) -> Setting:
    """Only an error counts towards its exit status, and the default is a warning."""
    return Setting(
        Level.ERROR if rule["severity"].text == "error" else Level.NOTICE, rule["name"].evidence(), waivable=False
    )


def dependency_cruiser(tool: Tool, use: Use, path: str) -> Rulebook | None:
    return tool.once(_cruising_rules, use) if use.reaches(path) else None


def _cruising_rules(tool: Tool, use: Use) -> Rulebook | None:
    config = tool.config(use, use.folder)
    if config is None:
        return None
    rules = [rule for rule in config["forbidden"] if rule.is_mapping and rule["severity"].text != "ignore"]

    def setting(name: str) -> Setting | None:
        return next((_stated(rule) for rule in rules if is_true(rule["to"][name]) or is_true(rule["from"][name])), None)

    def bans() -> Iterator[Ban]:
        for rule in rules:
            for origin in rule["from"]["path"].texts() or [""]:
                for target in rule["to"]["path"].texts():
                    name, comment = rule["name"].text, rule["comment"].text
                    yield Ban(target, _stated(rule), name, origin=origin, is_expression=True, message=comment)

    return Rulebook(
        setting, bans, lost=None if config.is_mapping else config.evidence("this configuration is computed")
    )


def knip(tool: Tool, use: Use, path: str) -> Rulebook | None:
    config = tool.config(use, use.folder) or Node("", 1)
    if not is_under(path, use.folder) or within_any(config["ignore"].texts(), path, folder_of(config.path)):
        return None
    shortcuts = [kind for kind in ("dependencies", "exports", "files") if use.has(f"--{kind}")]
    included = split_list(use.values("--include")) + config["include"].texts() + shortcuts
    excluded = split_list(use.values("--exclude")) + config["exclude"].texts()

    def setting(kind: str) -> Setting | None:
        if kind not in tool.flags("default") or kind in excluded or (included and kind not in included):
            return None
        stated = config["rules"][kind]
        level = level_named(stated.text) if stated else Level.ERROR
        return Setting(level, first(stated, config).evidence() if config else None)

    return Rulebook(setting)
