"""Checks of a whole commit: its message, and the secrets in it."""

from gapscan.evaluate.javascript import External
from gapscan.mechanisms.linters.readers.eslint_layers import settings_in
from gapscan.mechanisms.linters.rulebook import Level, Rulebook, Setting
from gapscan.mechanisms.linters.tools import Tool
from gapscan.mechanisms.linters.uses import Use
from gapscan.repo import Node


def read(tool: Tool, use: Use, path: str) -> Rulebook | None:
    if path and use.run and not use.run.covers(path):
        return None
    options = {"config": use.values("--config", "-c", "-f")}
    return Rulebook(dict.fromkeys(tool.flags("default"), Setting(Level.ERROR, None, (options,))).get)


def commitlint(tool: Tool, use: Use, _path: str) -> Rulebook | None:
    config = tool.config(use, use.folder) or Node("", 1)
    parents = [*config["extends"].entries(), *(Node("", 1, name) for name in use.values("-x", "--extends"))]
    if not config and use.run and any("commitlint-github-action" in hop.note for hop in use.run.chain):
        parents.append(Node("", 1, "config-conventional"))  # what that action falls back on
    rules: dict[str, Setting] = {}
    lost = config.evidence("this configuration is computed") if isinstance(config, External) else None
    for parent in parents:
        preset = tool.facts["presets"].get(parent.text.rpartition("/")[2])
        if preset is None:
            lost = parent.evidence(f"the preset `{parent.text}` is not one that gapscan knows")
        for name, options in (preset or {}).items():
            rules[name] = Setting(Level.ERROR, parent.evidence() if parent.path else None, tuple(options))
    for name, entry in config["rules"].items():
        severity = (entry.entries() or [entry])[0]
        named = severity.attributes[-1:] if isinstance(severity, External) else ()  # RuleConfigSeverity.Error
        stated = Node(entry.path, entry.line, [Node("", 1, named[0]) if named else severity, *entry.entries()[1:]])
        rules |= settings_in(Node("", 1, {name: stated}))
    return Rulebook(rules.get, lost=lost)
