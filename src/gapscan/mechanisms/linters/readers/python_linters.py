"""flake8, Pylint and import-linter."""

from collections.abc import Iterator
from itertools import combinations, permutations

from gapscan.mechanisms.linters.configs import first, ignored_by, listed, relative, search
from gapscan.mechanisms.linters.rulebook import Ban, Level, Rulebook, Setting
from gapscan.mechanisms.linters.tools import Tool
from gapscan.mechanisms.linters.uses import Use, split_list
from gapscan.repo import Node

_NOTHING = Node("", 1)


def _settings(use: Use, *sections: Node) -> dict[str, Node]:
    """Keys are spelled with hyphens, and a flag outranks the file."""
    stated = {key.replace("_", "-"): node for section in sections for key, node in section.items()}
    return stated | {name.lstrip("-"): Node("", 1, value) for name, value in use.flags}


def _is_installed(tool: Tool, use: Use, plugin: str) -> bool:
    started_by = [tool.repo.text(hop.path) or "" for hop in use.run.chain] if use.run else []
    return any(plugin in text for text in (*started_by, *tool.configs.python_pins(use.folder)))


def _ignored_per_file(entries: list[Node], path: str, folder: str) -> list[str]:
    codes, applies = [], False
    for entry in entries:
        pattern, colon, code = entry.text.rpartition(":")
        applies = ignored_by([pattern], path, folder) if colon else applies
        codes += [code] if applies and code else []
    return codes


def flake8(tool: Tool, use: Use, path: str) -> Rulebook | None:
    config = tool.config(use, use.folder) or _NOTHING
    settings = _settings(use, config)

    def entries(*keys: str) -> list[Node]:
        return [entry for key in keys for entry in listed(settings.get(key, _NOTHING))]

    excluded = [entry.text for entry in entries("exclude", "extend-exclude")]
    if not use.reaches(path) or ignored_by(excluded, path, use.folder):
        return None
    ignored = [entry.text for entry in entries("ignore", "extend-ignore")]
    ignored += [] if "ignore" in settings else tool.flags("default_ignore")
    ignored_here = tuple(_ignored_per_file(entries("per-file-ignores"), path, use.folder))
    selected = [entry.text for entry in entries("select", "extend-select")] + ([] if "select" in settings else [""])

    def setting(code: str) -> Setting | None:
        plugin = tool.facts["plugins"].get(code.rstrip("0123456789"))
        if plugin is None or (plugin and not tool.once(_is_installed, use, plugin)):
            return None
        on, off = (max((len(p) for p in side if code.startswith(p)), default=-1) for side in (selected, ignored))
        level = Level.ERROR if on > off and not code.startswith(ignored_here) else Level.OFF
        options = {key: node.plain() for key, node in settings.items()}
        return Setting(level, config.evidence() if config else None, (options,))

    return Rulebook(setting)


def pylint(tool: Tool, use: Use, path: str) -> Rulebook | None:
    config = tool.config(use, use.folder) or _NOTHING
    whole = tool.configs.document(config.path) if config.path.endswith((".cfg", ".ini")) else config
    settings = _settings(use, config, *(section for _, section in whole.items()))

    def names(key: str, *flags: str) -> list[str]:
        return [entry.text for entry in listed(settings.get(key, _NOTHING))] + split_list(use.values(*flags))

    skipped = any(search("^" + pattern, relative(path, use.folder)) for pattern in names("ignore-paths"))
    if not use.reaches(path) or skipped or ignored_by(names("ignore"), path, use.folder):
        return None
    disabled, enabled = set(names("disable", "-d")), set(names("enable", "-e"))
    disabled |= {"C", "R", "W"} if use.has("-E", "--errors-only") else set()
    floor = settings.get("fail-under", _NOTHING).text
    level = Level.ERROR if floor in ("", "10", "10.0") else Level.NOTICE  # one finding hardly moves the score

    def setting(rule: str) -> Setting | None:
        code = tool.facts["codes"].get(rule)
        if code is None:
            return None
        is_off = disabled & {"all", rule, code, code[0]} and not enabled & {rule, code}
        options = {key: node.plain() for key, node in settings.items()}
        return Setting(Level.OFF if is_off else level, config.evidence() if config else None, (options,))

    return Rulebook(setting)


def _contracts(tool: Tool, config: Node) -> list[Node]:
    sections = tool.configs.document(config.path).items()
    return [*config["contracts"], *(node for name, node in sections if name.startswith("importlinter:contract"))]


def _lines(node: Node) -> list[str]:
    return [line.strip() for text in node.texts() for line in text.split("\n") if line.strip()]


def _forbidden_pairs(contract: Node) -> Iterator[tuple[str, str]]:
    """Each module, with one that it may not import."""
    match contract["type"].text:
        case "forbidden":
            for source in _lines(contract["source_modules"]):
                yield from ((source, target) for target in _lines(contract["forbidden_modules"]))
        case "protected":
            yield from (("", target) for target in _lines(contract["protected_modules"]))
        case "layers":
            layers = [line.translate(str.maketrans("():|", "    ")).split() for line in _lines(contract["layers"])[:50]]
            for higher, lower in combinations(layers, 2):
                yield from ((source, target) for source in lower for target in higher)


def _sibling_pairs(contract: Node) -> Iterator[tuple[str, str]]:
    """Modules of which neither may import the other. One with a wildcard stands for several."""
    groups = [line.replace("|", " ").split() for line in _lines(contract["layers"]) if "|" in line]
    groups += [_lines(contract["modules"])] if contract["type"].text == "independence" else []
    for group in groups[:50]:
        yield from permutations(group[:50], 2)
        yield from ((module, module) for module in group if "*" in module)


def import_linter(tool: Tool, use: Use, path: str) -> Rulebook | None:
    return tool.once(_contract_book, use) if use.reaches(path) else None


def _contract_book(tool: Tool, use: Use) -> Rulebook | None:
    config = tool.config(use, use.folder)
    if config is None:
        return None
    chosen = use.values("--contract")
    contracts = [contract for contract in _contracts(tool, config) if not chosen or contract["id"].text in chosen]

    def setting(kind: str) -> Setting | None:
        found = next((contract for contract in contracts if contract["type"].text == kind), None)
        return Setting(Level.ERROR, first(found["name"], found).evidence(), waivable=False) if found else None

    def bans() -> Iterator[Ban]:
        for contract in contracts:
            stated = Setting(Level.ERROR, first(contract["name"], contract).evidence(), waivable=False)
            rule, message = f"{contract['type'].text} contract", contract["name"].text
            for pairs, are_siblings in ((_forbidden_pairs(contract), False), (_sibling_pairs(contract), True)):
                for source, target in pairs:
                    yield Ban(target, stated, rule, origin=source, between_siblings=are_siblings, message=message)

    return Rulebook(setting, bans)
