"""SwiftLint's own rules by regular expression, and SwiftFormat, whose file holds flags."""

from collections.abc import Iterator

from msgspec.structs import replace

from gapscan.mechanisms.linters.configs import search, within_any
from gapscan.mechanisms.linters.readers import plain
from gapscan.mechanisms.linters.readers.markup import matches_in
from gapscan.mechanisms.linters.rulebook import Ban, Level, Rulebook, Setting, level_named
from gapscan.mechanisms.linters.tools import Tool
from gapscan.mechanisms.linters.uses import Use, split_list
from gapscan.model import Evidence
from gapscan.repo import Node, folder_of


def swiftlint(tool: Tool, use: Use, path: str) -> Rulebook | None:
    config, rulebook = tool.config(use, use.folder) or Node("", 1), plain.read(tool, use, path)
    included, excluded = (
        within_any(config[key].texts(), path, folder_of(config.path)) for key in ("included", "excluded")
    )
    if rulebook is None or excluded or (config["included"] and not included):
        return None

    def setting(rule: str) -> Setting | None:
        found, stated = rulebook.setting(rule), config[rule]
        severity = stated["severity"].text or stated.text
        return replace(found, level=level_named(severity)) if found and found.level and severity.isalpha() else found

    def bans() -> Iterator[Ban]:
        for name, rule in config["custom_rules"].items():
            is_included = not rule["included"] or any(search(pattern, path) for pattern in rule["included"].texts())
            if is_included and not any(search(pattern, path) for pattern in rule["excluded"].texts()):
                stated = Setting(level_named(rule["severity"].text or "warning"), rule.evidence())
                yield Ban(rule["regex"].text, stated, name, is_expression=True, message=rule["message"].text)

    return replace(rulebook, setting=setting, bans=bans)


def swiftformat(tool: Tool, use: Use, path: str) -> Rulebook | None:
    config = tool.repo.nearest(folder_of(path), ".swiftformat")
    flags = [
        (found[1].replace("-", ""), found[2]) for found, _ in matches_in(tool, config, r"(?m)^--([\w-]+) +([^#\n]*)")
    ]
    off, only = (split_list(value for name, value in flags if name == key) for key in ("disable", "rules"))
    options = {name: value.strip() for name, value in flags}

    def setting(rule: str) -> Setting | None:
        is_on = rule in only if only else rule in tool.flags("default") and rule not in off
        return Setting(Level.ERROR, Evidence(config, 1) if config else None, (options,)) if is_on else None

    return Rulebook(setting) if use.reaches(path) else None
