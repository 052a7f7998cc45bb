"""Formatters. Each has the one rule `format`, whose options are its settings."""

from typing import Any

from gapscan.mechanisms.linters.configs import ignored_by, is_true, relative, search
from gapscan.mechanisms.linters.rulebook import Level, Rulebook, Setting
from gapscan.mechanisms.linters.tools import Tool
from gapscan.mechanisms.linters.uses import Use
from gapscan.repo import Node, folder_of, globs, join
from gapscan.repo.paths import ancestors


def editorconfig_for(tool: Tool, path: str) -> dict[str, Any]:
    settings: dict[str, Any] = {}
    for folder in ancestors(folder_of(path)):
        config = tool.configs.section(folder, ".editorconfig") or Node("", 1)
        for pattern, section in reversed(config.items()):
            anywhere = "" if "/" in pattern else "**/"
            if pattern and globs.matches(anywhere + pattern.lstrip("/"), relative(path, folder)):
                settings = section.plain() | settings
        if is_true(config[""]["root"]):
            break
    return settings


def _flags(use: Use) -> dict[str, Any]:
    return {name.lstrip("-"): value or True for name, value in use.flags}


def _style(config: Node | None, *options: Any) -> Rulebook:
    return Rulebook({"format": Setting(Level.ERROR, config.evidence() if config else None, options)}.get)


def prettier(tool: Tool, use: Use, path: str) -> Rulebook | None:
    negated = [target[1:] for target in use.targets if target.startswith("!")]
    ignore_files = use.values("--ignore-path") or [".prettierignore"]
    is_ignored = any(tool.configs.ignore_file_covers(use.folder, name, path) for name in ignore_files)
    if not use.reaches(path) or is_ignored or ignored_by(negated, path, use.folder):
        return None
    config = tool.config(use, folder_of(path))
    if config and config.text and (shared := tool.configs.resolve_module(folder_of(config.path), config.text)):
        config = tool.configs.document(shared)
    if config is None or config.is_mapping or not config:
        own = config or Node("", 1)
    else:
        return Rulebook(lambda _rule: None, lost=config.evidence("its settings are in a package outside the repo"))
    if spread := next((node for key, node in own.items() if key.startswith("...")), None):
        return Rulebook(lambda _rule: None, lost=spread.evidence("its settings are in a package outside the repo"))
    overrides = [
        override["options"].plain()
        for override in own["overrides"]
        if ignored_by(override["files"].texts(), path, folder_of(own.path))
        and not ignored_by(override["excludeFiles"].texts(), path, folder_of(own.path))
    ]
    given = {key: value for flag, (key, value) in tool.facts["option_flags"].items() if use.has(flag)}
    given |= {"tabWidth": use.value("--tab-width") or None, "printWidth": use.value("--print-width") or None}
    return _style(config, given, *reversed(overrides), own.plain(), editorconfig_for(tool, path))


def editorconfig(tool: Tool, use: Use, path: str) -> Rulebook | None:
    config = tool.configs.nearest(folder_of(path), [".editorconfig"])
    return _style(config, editorconfig_for(tool, path)) if config and use.reaches(path) else None


def read(tool: Tool, use: Use, path: str) -> Rulebook | None:
    """A formatter with one flat table of settings, which flags outrank."""
    config = tool.config(use, folder_of(path))
    stated = {key.replace("_", "-"): node for key, node in (config.items() if config else ())}
    inner = "/" + relative(path, folder_of(config.path) if config else use.folder)
    patterns = [stated[key].text for key in tool.flags("excluding_patterns") if key in stated]
    skipped = [join(text) for key in tool.flags("excluding_globs") if key in stated for text in stated[key].texts()]
    if not use.reaches(path) or ignored_by(skipped, inner[1:], "") or any(search(f"(?x){p}", inner) for p in patterns):
        return None
    return _style(config, _flags(use), {key: node.plain() for key, node in stated.items()})
