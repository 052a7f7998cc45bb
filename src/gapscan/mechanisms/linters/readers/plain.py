"""Tools whose rules are on unless a flag or a list in their configuration switches them off."""

from gapscan.mechanisms.linters.configs import is_false, is_true, listed
from gapscan.mechanisms.linters.rulebook import Level, Rulebook, Setting
from gapscan.mechanisms.linters.tools import Tool
from gapscan.mechanisms.linters.uses import Use, split_list
from gapscan.repo import Node


def _at(config: Node, keys: str, rule: str) -> Node:
    for key in keys.split("."):
        config = config[rule if key == "RULE" else key]
    return config


def _names(rule: str, names: list[str]) -> bool:
    """ShellCheck takes a code with or without its letters."""
    return rule in names or rule.removeprefix("SC") in names


def read(tool: Tool, use: Use, path: str) -> Rulebook | None:
    """The tool's `switches` table says where each kind of switch is; `RULE` in a key stands for the rule's name."""
    if not use.reaches(path):
        return None
    config = tool.config(use, use.folder) or Node("", 1)
    switches = tool.facts.get("switches", {})

    def nodes(kind: str, rule: str) -> list[Node]:
        return [node for keys in switches.get(kind, ()) if (node := _at(config, keys, rule))]

    def names(kind: str) -> list[str]:
        on_command_line = split_list(use.values(*switches.get(f"{kind}_flags", ())))
        return on_command_line + [entry.text for node in nodes(f"{kind}_lists", "") for entry in listed(node)]

    def setting(rule: str) -> Setting | None:
        toggles = nodes("toggles", rule) or nodes("toggles", switches.get("aliases", {}).get(rule, rule))
        switched_off = any(map(is_false, toggles)) or any(map(is_true, nodes("off_toggles", rule)))
        if switched_off or _names(rule, names("off")) or (names("only") and not _names(rule, names("only"))):
            return Setting(Level.OFF)
        if use.has(*switches.get("silenced_by", {}).get(rule, ())):
            return Setting(Level.OFF)
        is_usual = rule in tool.flags("default") and not is_false(config[switches.get("default_toggle", "")])
        if not (toggles or is_usual or _names(rule, names("on") + names("only"))):
            return None
        stated = nodes("options", rule)
        flags = {name.lstrip("-"): value for name, value in use.flags}
        at = next((node.evidence() for node in (*stated, *toggles)), None)
        level = Level.WARN if rule in tool.flags("warnings") else Level.ERROR
        return Setting(level, at, (*(node.plain() for node in stated), flags))

    return Rulebook(setting, denies_warnings=is_true(config["strict"]))


def by_command(_tool: Tool, use: Use, path: str) -> Rulebook | None:
    """A family of programs that each check one thing, which is the rule of that name."""
    return Rulebook({use.command: Setting(Level.ERROR)}.get) if use.reaches(path) else None
