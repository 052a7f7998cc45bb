"""Dart's analyzer and formatter. A lint is only an `info`, which `flutter analyze` fails on and `dart analyze` not."""

from gapscan.mechanisms.linters.configs import first, is_true, within_any
from gapscan.mechanisms.linters.rulebook import Level, Rulebook, Setting
from gapscan.mechanisms.linters.tools import Tool
from gapscan.mechanisms.linters.uses import Use
from gapscan.model import Evidence
from gapscan.repo import Node, folder_of, join

_MOST_INCLUDED = 16


def _included(tool: Tool, own: Node) -> tuple[list[Node], dict[str, Evidence], Evidence | None]:
    """The files, the most binding first; the lints of published sets; and where the trail was lost."""
    lints: dict[str, Evidence] = {}
    files, lost = [own], None
    for config in files:  # grows as files are found
        for entry in reversed(config["include"].entries()):
            if preset := tool.preset(entry.text):
                lints |= dict.fromkeys(preset, entry.evidence())
            elif entry.text.startswith("package:"):
                lost = entry.evidence(f"the set `{entry.text}` is not one that gapscan knows")
            elif len(files) < _MOST_INCLUDED:
                files.append(tool.repo.yaml(join(folder_of(config.path), entry.text)))
    return files, lints, lost


def _level(use: Use, severity: str) -> Level:
    if severity == "info":
        is_fatal = use.has("--fatal-infos") or (use.command == "flutter analyze" and not use.has("--no-fatal-infos"))
    else:
        is_fatal = severity == "error" or not use.has("--no-fatal-warnings")
    return Level.OFF if severity in ("ignore", "false") else Level.ERROR if is_fatal else Level.WARN


def read(tool: Tool, use: Use, path: str) -> Rulebook | None:
    own = tool.config(use, folder_of(path)) or Node("", 1)
    files, from_sets, lost = _included(tool, own)
    if not use.reaches(path) or within_any(own["analyzer"]["exclude"].texts(), path, folder_of(own.path)):
        return None

    def switched_on(lint: str) -> Evidence | None:
        for config in files:
            rules = config["linter"]["rules"]
            if stated := first(rules[lint], config["analyzer"]["language"][lint]):
                return stated.evidence() if is_true(stated) else None
            if entry := next((entry for entry in rules if entry.text == lint), None):
                return entry.evidence()
        return from_sets.get(lint)

    def setting(lint: str) -> Setting | None:
        at, is_built_in = switched_on(lint), lint in tool.flags("default")
        if not at and not is_built_in:
            return None
        severity = first(*(config["analyzer"]["errors"][lint] for config in files)).text
        usual = "warning" if is_built_in or lint.startswith("strict-") else "info"
        return Setting(_level(use, severity or usual), at or (own.evidence() if own else None))

    return Rulebook(setting, lost=lost)


def formatter(tool: Tool, use: Use, path: str) -> Rulebook | None:
    stated = (tool.configs.nearest(folder_of(path), ["analysis_options.yaml"]) or Node("", 1))["formatter"]
    given = {"page_width": use.value("-l", "--line-length", "--page-width") or None}
    style = Setting(Level.ERROR, stated.evidence() if stated else None, (given, stated.plain()))
    return Rulebook({"format": style}.get) if use.reaches(path) else None
