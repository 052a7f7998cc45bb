"""Commands that fail when the lock file disagrees with the manifest, or that bring it up to date."""

from gapscan.mechanisms.linters.rulebook import Level, Rulebook, Setting
from gapscan.mechanisms.linters.tools import Tool
from gapscan.mechanisms.linters.uses import Use
from gapscan.model import ControlKind
from gapscan.repo import folder_of, is_under, join, name_of


def _is_frozen(tool: Tool, use: Use, path: str) -> bool:
    lockfile = name_of(path)
    in_ci = tool.facts["frozen_in_ci"].get(lockfile)
    is_ci = use.run and use.run.trigger.kind is ControlKind.CI
    has_marker = in_ci and tool.repo.is_file(join(folder_of(path), in_ci.get("beside", lockfile)))
    if is_ci and has_marker and use.command in in_ci["commands"]:
        return not use.has(*in_ci["unless"])
    forms = [form.partition(" -") for form in tool.facts["frozen"].get(lockfile, ())]
    variable = tool.facts["frozen_by_variable"].get(lockfile, "")
    is_set = use.env.get(variable, "").lower() in ("1", "true")
    return any(use.command == command and (not flag or is_set or use.has(f"-{flag}")) for command, _, flag in forms)


def read(tool: Tool, use: Use, path: str) -> Rulebook | None:
    if not is_under(use.folder, folder_of(path)) or not _is_frozen(tool, use, path):
        return None
    return Rulebook({"frozen": Setting(Level.ERROR)}.get)
