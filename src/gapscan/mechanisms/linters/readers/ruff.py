"""Ruff's linter and formatter."""

import re
from collections.abc import Iterator

from msgspec.structs import replace

from gapscan import knowledge
from gapscan.mechanisms.linters.configs import first, ignored_by, is_true, relative
from gapscan.mechanisms.linters.rulebook import Ban, Level, Rulebook, Setting
from gapscan.mechanisms.linters.tools import Tool
from gapscan.mechanisms.linters.uses import Use, split_list
from gapscan.repo import Node, folder_of, globs, join, name_of

_MOST_EXTENDED = 8
_WIDER_DEFAULTS_SINCE = 16  # the minor version
_PIN = re.compile(
    r"""(?:\bruff(?:==|@|~=|>=[\d.]+, ?<=?| ?= ?["'][\^~]?)|name = "ruff"\nversion = "|required-version = "==|"""
    r"""ruff-pre-commit\s+rev: ["']?v|ruff-action@.*\s+with:\s+version: ["']?)0\.(\d{1,3})"""
)
_PARTS = re.compile(r"([A-Z]*)(.*)", re.DOTALL)


def _parts(code: str) -> tuple[str, str]:
    parts = _PARTS.fullmatch(code)
    assert parts
    return parts[1], parts[2]


def _specificity(tool: Tool, selector: str, code: str) -> int:
    """How closely the selector names the rule; -1 if it does not. `E` selects E501, and not EM101."""
    if selector == "ALL":
        return 0
    if selector == knowledge.load_generated("tools/generated/ruff")["names"].get(code):
        return len(code) + 1
    (letters, digits), (own_letters, own_digits) = _parts(selector), _parts(code)
    families = [letters, *tool.facts["families"].get(letters, ())]
    return len(selector) if own_letters in families and own_digits.startswith(digits) else -1


def _chain(tool: Tool, use: Use, path: str) -> list[Node]:
    """The configuration that applies, then each that it extends."""
    config = None if use.has("--isolated") else tool.config(use, folder_of(path))
    chain: list[Node] = []
    while config is not None and len(chain) < _MOST_EXTENDED:
        chain.append(config)
        parent = join(folder_of(config.path), config["extend"].text)
        config = tool.configs.named_by_flag(parent, tool.config_names) if config["extend"] else None
    return chain


def _lint(config: Node, key: str) -> Node:
    return first(config["lint"][key], config[key])


def _excluded(chain: list[Node], use: Use, path: str, section: str) -> bool:
    given = split_list(use.values("--exclude", "--extend-exclude"))
    return ignored_by(given, path, use.folder) or any(
        ignored_by(patterns.texts(), path, folder_of(config.path))
        for config in chain
        for patterns in (config["exclude"], config["extend-exclude"], config[section]["exclude"])
    )


def _minor_version(tool: Tool, use: Use) -> int | None:
    started_by = [" ".join(use.run.argv), *(tool.repo.text(hop.path) or "" for hop in use.run.chain)] if use.run else []
    for texts in (started_by, tool.configs.python_pins(use.folder)):
        for text in texts:
            if "ruff" in text and (pin := _PIN.search(text)):
                return int(pin[1]) - ("<" in pin[0] and "<=" not in pin[0])
    return None


def _on_by_default(tool: Tool, use: Use, code: str) -> bool:
    minor = tool.once(_minor_version, use)
    if minor is not None and minor < _WIDER_DEFAULTS_SINCE:
        return any(_specificity(tool, selector, code) >= 0 for selector in tool.facts["earlier_default"])
    return code in knowledge.load_generated("tools/generated/ruff")["default"]


def _command_line(use: Use) -> Node:
    """The selection flags, as one more configuration."""
    at = use.run.chain[-1] if use.run else None
    path, line = (at.path, at.line) if at else ("", 1)
    keys = [key for key in ("select", "extend-select", "ignore", "extend-ignore") if use.has(f"--{key}")]
    lists = {key: [Node(path, line, item) for item in split_list(use.values(f"--{key}"))] for key in keys}
    return Node(path, line, {key: Node(path, line, entries) for key, entries in lists.items()})


def _selected(tool: Tool, use: Use, chain: list[Node], code: str) -> Setting | None:
    catalogue = knowledge.load_generated("tools/generated/ruff")
    previews = use.has("--preview") or any(is_true(_lint(config, "preview")) for config in chain)
    is_group = bool(re.fullmatch(tool.facts["group_names"], code))
    if not (is_group or code in catalogue["names"]) or (code in catalogue["preview"] and not previews):
        return None
    for config in (_command_line(use), *chain):
        choices = [
            (_specificity(tool, entry.text, code), key.endswith("ignore"), entry)
            for key in ("select", "extend-select", "ignore", "extend-ignore")
            for entry in _lint(config, key)
        ]
        closeness, ignored, entry = max(choices, key=lambda choice: choice[:2], default=(-1, False, config))
        if closeness >= 0:
            return Setting(Level.OFF if ignored else Level.ERROR, entry.evidence())
        if _lint(config, "select"):
            return None
    if is_group or not _on_by_default(tool, use, code):
        return None
    return Setting(Level.ERROR, chain[0].evidence() if chain else None)


def _ignored_in_file(chain: list[Node], path: str) -> list[str]:
    def applies(pattern: str, folder: str) -> bool:
        bare = pattern.removeprefix("!")
        crossing = re.sub(r"(?<!\*)\*(?!\*)", "**", bare)  # in Ruff a star crosses folders
        found = globs.matches(bare, name_of(path)) or globs.matches(crossing, relative(path, folder))
        return found != pattern.startswith("!")

    return [
        selector
        for config in chain
        for key in ("per-file-ignores", "extend-per-file-ignores")
        for pattern, selectors in _lint(config, key).items()
        if applies(pattern, folder_of(config.path))
        for selector in selectors.texts()
    ]


def _options(use: Use, chain: list[Node], section: str) -> tuple[object, ...]:
    given = {"line-length": use.value("--line-length") or None}
    return (given, *(node.plain() for config in chain for node in (config[section], config)))


def read(tool: Tool, use: Use, path: str) -> Rulebook | None:
    chain = _chain(tool, use, path)
    if not use.reaches(path) or _excluded(chain, use, path, "lint"):
        return None
    ignored = _ignored_in_file(chain, path)

    def setting(code: str) -> Setting | None:
        selected = _selected(tool, use, chain, code)
        if selected and any(_specificity(tool, selector, code) >= 0 for selector in ignored):
            return Setting(Level.OFF)
        return selected and replace(selected, options=_options(use, chain, "lint"))

    def bans() -> Iterator[Ban]:
        if enabled := setting("TID251"):
            for config in chain:
                for name, entry in _lint(config, "flake8-tidy-imports")["banned-api"].items():
                    yield Ban(name, Setting(enabled.level, entry.evidence()), "TID251", message=entry["msg"].text)

    lost = next((config.evidence() for config in chain if _is_broken(tool, config)), None)
    return Rulebook(setting, bans, lost=lost, names=lambda: knowledge.load_generated("tools/generated/ruff")["names"])


def _is_broken(tool: Tool, config: Node) -> bool:
    parent = join(folder_of(config.path), config["extend"].text)
    return bool(config["extend"]) and not tool.repo.is_file(parent)


def formatter(tool: Tool, use: Use, path: str) -> Rulebook | None:
    chain = _chain(tool, use, path)
    if not use.reaches(path) or _excluded(chain, use, path, "format"):
        return None
    if not use.run and not any(config["format"] for config in chain):
        return None  # a configuration for the linter does not show that anyone uses the formatter
    style = Setting(Level.ERROR, chain[0].evidence() if chain else None, _options(use, chain, "format"))
    return Rulebook({"format": style}.get)
