"""Installs that fail when the lock file disagrees with the manifest."""

from gapscan.mechanisms.linters.rulebook import Level, Rulebook, Setting
from gapscan.mechanisms.linters.tools import Tool
from gapscan.mechanisms.linters.uses import Use
from gapscan.model import ControlKind
from gapscan.repo import folder_of, is_under, name_of


def _is_frozen(tool: Tool, use: Use, lockfile: str) -> bool:
    in_ci = tool.facts["frozen_in_ci"].get(lockfile)
    if in_ci and use.run and use.run.trigger.kind is ControlKind.CI and use.command in in_ci["commands"]:
        return not use.has(*in_ci["unless"])
    forms = (form.partition(" -") for form in tool.facts["frozen"].get(lockfile, ()))
    return any(use.command == command and (not flag or use.has(f"-{flag}")) for command, _, flag in forms)


def read(tool: Tool, use: Use, path: str) -> Rulebook | None:
    if not is_under(use.folder, folder_of(path)) or not _is_frozen(tool, use, name_of(path)):
        return None
    return Rulebook({"frozen": Setting(Level.ERROR)}.get)
