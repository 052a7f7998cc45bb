"""RuboCop, whose cops are on by default unless a configuration says otherwise; and Standard, which is one such."""

from gapscan.mechanisms.linters.configs import first, is_true, within_any
from gapscan.mechanisms.linters.rulebook import Level, Rulebook, Setting
from gapscan.mechanisms.linters.tools import Tool
from gapscan.mechanisms.linters.uses import Use, split_list
from gapscan.repo import Node, folder_of, join


def read(tool: Tool, use: Use, path: str) -> Rulebook | None:
    own = tool.config(use, folder_of(path)) or Node("", 1)
    folder = folder_of(own.path)
    chain = [own, *(tool.repo.yaml(join(folder, name)) for name in reversed(own["inherit_from"].texts()))]

    def stated(section: str, key: str) -> Node:
        return first(*(config[section][key] for config in chain))

    if not use.reaches(path) or within_any(stated("AllCops", "Exclude").texts(), path, folder):
        return None
    only = split_list(use.values("--only"))
    gems = [name for name, _ in own["inherit_gem"].items()]
    inherited = {cop: options for gem in gems for cop, options in tool.preset(gem).items()}
    keeps_defaults = not is_true(stated("AllCops", "DisabledByDefault")) and not gems

    def setting(cop: str) -> Setting | None:
        section = first(*(config[cop] for config in chain))
        enabled = first(stated(cop, "Enabled"), stated(cop.partition("/")[0], "Enabled"))
        is_usual = cop in inherited or (keeps_defaults and cop in tool.flags("default"))
        is_on = is_true(enabled) if enabled else bool(section) or is_usual
        if not is_on or (only and cop not in only) or within_any(stated(cop, "Exclude").texts(), path, folder):
            return Setting(Level.OFF) if enabled else None
        at = first(section, own).evidence() if own else None
        return Setting(Level.ERROR, at, (*(config[cop].plain() for config in chain), inherited.get(cop)))

    is_lost = not all(map(tool.preset, gems))
    return Rulebook(
        setting, lost=own["inherit_gem"].evidence("it inherits from a gem outside the repo") if is_lost else None
    )


def standard(tool: Tool, use: Use, path: str) -> Rulebook | None:
    config = tool.config(use, use.folder) or Node("", 1)
    folder = folder_of(config.path)
    if not use.reaches(path) or within_any(config["ignore"].texts(), path, folder):
        return None
    ignored = [
        cop
        for entry in config["ignore"]
        for pattern, cops in entry.items()
        if within_any([pattern], path, folder)
        for cop in cops.texts()
    ]
    at = config.evidence() if config else None
    cops = tool.preset("standard").items()
    return Rulebook({cop: Setting(Level.ERROR, at, (options,)) for cop, options in cops if cop not in ignored}.get)
