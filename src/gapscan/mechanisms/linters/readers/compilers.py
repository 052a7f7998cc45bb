"""Whether a build of Kotlin, Java or Swift treats warnings as errors."""

from gapscan.mechanisms.linters.readers.markup import first_in
from gapscan.mechanisms.linters.rulebook import Level, Rulebook, Setting
from gapscan.mechanisms.linters.tools import Tool
from gapscan.mechanisms.linters.uses import Use
from gapscan.repo import folder_of, is_under, join, suffix_of
from gapscan.repo.paths import ancestors


def read(tool: Tool, use: Use, path: str) -> Rulebook | None:
    language = tool.facts["languages"][suffix_of(path)]
    tasks = {word.rpartition(":")[2] for word in use.words}
    compiles = any(task.startswith(tuple(language["tasks"])) for task in tasks)
    if use.command not in language["commands"] or not compiles or not is_under(path, use.folder):
        return None
    if use.run and not use.run.covers(path):
        return None
    files = [join(folder, name) for folder in ancestors(folder_of(path)) for name in language["build_files"]]
    files = list(filter(tool.repo.is_file, files))
    stated = first_in(tool, f"({language['denies']})", *files)
    if not stated and set(use.words).isdisjoint(language["flags"]):
        return None
    setting = Setting(Level.ERROR, stated[1] if stated else None)
    sees_deprecation = "deprecation" not in language or first_in(tool, f"({language['deprecation']})", *files)
    return Rulebook(dict.fromkeys(["warnings", *["deprecation"] * bool(sees_deprecation)], setting).get)
