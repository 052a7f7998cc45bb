"""dependency-cruiser, Knip and cargo-deny."""

from collections.abc import Iterator

from msgspec.structs import replace

from gapscan.mechanisms.linters.configs import first, is_true, relative, search, within_any
from gapscan.mechanisms.linters.rulebook import Ban, Level, Rulebook, Setting, level_named, message_in
from gapscan.mechanisms.linters.tools import Tool
from gapscan.mechanisms.linters.uses import Use, split_list
from gapscan.repo import Node, folder_of, is_foreign, is_under, join

_MOST_CANDIDATES = 60


def _stated(rule: Node) -> Setting:
    """Only an error counts towards its exit status, and the default is a warning."""
    return Setting(
        Level.ERROR if rule["severity"].text == "error" else Level.NOTICE, rule["name"].evidence(), waivable=False
    )


def _candidates(tool: Tool, folder: str) -> tuple[list[str], list[str]]:
    """The packages and the folders that code there could import."""
    manifest = tool.repo.json(join(folder, "package.json"))
    packages = [f"node_modules/{name}/" for name, _ in manifest["dependencies"].items()]
    files = (relative(path, folder) for path in tool.repo.under(folder) if tool.handles(path) and not is_foreign(path))
    folders = dict.fromkeys("/".join(path.split("/")[:2]) + "/" for path in files if path.count("/") > 1)
    return packages[:_MOST_CANDIDATES], list(folders)[:_MOST_CANDIDATES]


def _closed_to(tool: Tool, use: Use, to: Node, ban: Ban) -> Iterator[Ban]:
    """A rule may name its targets, or give their type, or the only ones that are open."""
    spared, types = to["pathNot"].texts(), to["dependencyTypes"].texts()
    if is_true(to["circular"]):
        return
    if to["path"]:
        are_siblings = any("$1" in pattern for pattern in spared)
        yield from (replace(ban, name=target, between_siblings=are_siblings) for target in to["path"].texts())
    elif ban.origin and (spared or types) and {key for key, _ in to.items()} <= {"pathNot", "dependencyTypes"}:
        packages, folders = tool.once(_candidates, use.folder)
        by_type = {"npm": packages, "core": tool.flags("core_modules"), "local": folders}
        for target in (target for kind in types or by_type for target in by_type.get(kind, ())):
            is_partly_open = any(pattern.lstrip("^").startswith(target) or "$1" in pattern for pattern in spared)
            if not is_partly_open and not any(search(pattern, target) for pattern in (*spared, ban.origin)):
                yield replace(ban, name=target.removeprefix("node_modules/").rstrip("/"), is_expression=False)


def dependency_cruiser(tool: Tool, use: Use, path: str) -> Rulebook | None:
    return tool.once(_cruising_rules, use) if use.reaches(path) else None


def _cruising_rules(tool: Tool, use: Use) -> Rulebook | None:
    config = tool.config(use, use.folder)
    if config is None:
        return None
    rules = [rule for rule in config["forbidden"] if rule.is_mapping and rule["severity"].text != "ignore"]

    def setting(name: str) -> Setting | None:
        return next((_stated(rule) for rule in rules if is_true(rule["to"][name]) or is_true(rule["from"][name])), None)

    def bans() -> Iterator[Ban]:
        for rule in rules:
            name, comment = rule["name"].text, rule["comment"].text
            ban = Ban("", _stated(rule), name, is_expression=True, message=comment)
            for origin in rule["from"]["path"].texts() or [""]:
                yield from _closed_to(tool, use, rule["to"], replace(ban, origin=origin))

    return Rulebook(
        setting, bans, lost=None if config.is_mapping else config.evidence("this configuration is computed")
    )


def knip(tool: Tool, use: Use, path: str) -> Rulebook | None:
    config = tool.config(use, use.folder) or Node("", 1)
    if not is_under(path, use.folder) or within_any(config["ignore"].texts(), path, folder_of(config.path)):
        return None
    shortcuts = [kind for kind in ("dependencies", "exports", "files") if use.has(f"--{kind}")]
    included = split_list(use.values("--include")) + config["include"].texts() + shortcuts
    excluded = split_list(use.values("--exclude")) + config["exclude"].texts()

    def setting(kind: str) -> Setting | None:
        if kind not in tool.flags("default") or kind in excluded or (included and kind not in included):
            return None
        stated = config["rules"][kind]
        level = level_named(stated.text) if stated else Level.ERROR
        return Setting(level, first(stated, config).evidence() if config else None)

    return Rulebook(setting)


def _denied_crates(tool: Tool, use: Use) -> Rulebook | None:
    config = tool.config(use, use.folder)
    if config is None or (use.targets and {"bans", "ban", "all"}.isdisjoint(use.targets)):
        return None

    def bans() -> Iterator[Ban]:
        for entry in config["bans"]["deny"]:
            name = first(entry["crate"], entry["name"], entry).text
            if name and not entry["version"] and {"@", ":"}.isdisjoint(name):  # else only some versions are denied
                setting = Setting(Level.ERROR, entry.evidence(), waivable=False)
                yield Ban(name, setting, "bans", message=message_in(entry.plain()))

    return Rulebook(lambda _rule: None, bans)


def cargo_deny(tool: Tool, use: Use, path: str) -> Rulebook | None:
    return tool.once(_denied_crates, use) if is_under(path, use.folder) else None
