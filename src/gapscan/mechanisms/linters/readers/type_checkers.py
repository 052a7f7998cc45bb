"""mypy, Pyright and tsc. A rule is one of their settings."""

from gapscan.mechanisms.linters.configs import first, is_true, listed, relative, search, within_any
from gapscan.mechanisms.linters.rulebook import Level, Rulebook, Setting, level_named
from gapscan.mechanisms.linters.tools import Tool
from gapscan.mechanisms.linters.uses import Use, split_list
from gapscan.model import Evidence
from gapscan.repo import Node, folder_of, globs, is_under, join, suffix_of

_NOTHING = Node("", 1)
_MOST_PROJECTS = 200
_STRICT_BY_DEFAULT_SINCE = 6  # TypeScript's major version


def _switch(node: Node) -> Setting:
    return Setting(Level.ERROR if is_true(node) else Level.OFF, node.evidence() if node.path else None)


def _is_module(pattern: str, path: str) -> bool:
    """The package's root is not known, so the dotted name may start at any folder."""
    module = "/" + path.removesuffix(".py").removesuffix("/__init__")
    wanted = pattern.removesuffix(".*").replace(".", "/")
    return globs.matches(f"**/{wanted}", module) or (pattern.endswith("*") and globs.matches(f"**/{wanted}/**", module))


def _mypy_sections(tool: Tool, use: Use, config: Node, path: str) -> list[Node]:
    """Where a setting for this file may be, the most binding first."""
    whole = tool.configs.document(config.path).items() if config else []
    overrides = [(split_list([name[5:]]), section) for name, section in whole if name.startswith("mypy-")]
    overrides += [(section["module"].texts(), section) for section in config["overrides"]]
    own = [section for patterns, section in overrides if any(_is_module(pattern, path) for pattern in patterns)]
    flags = {name[2:].replace("-", "_"): Node("", 1, value or True) for name, value in use.flags}
    return [*reversed(own), Node("", 1, flags), config]


def _mypy_reaches(use: Use, config: Node, path: str) -> bool:
    if any(
        search(pattern, relative(path, use.folder)) for pattern in config["exclude"].texts() + use.values("--exclude")
    ):
        return False
    packages = use.values("-p", "--package") or (
        [] if use.targets else [node.text for node in listed(config["packages"])]
    )
    files = [] if use.targets or packages else [node.text for node in listed(config["files"])]
    return (
        use.reaches(path)
        and (not packages or any(_is_module(f"{package}.*", path) for package in packages))
        and (not files or within_any(files, path, use.folder))
    )


def mypy(tool: Tool, use: Use, path: str) -> Rulebook | None:
    found = tool.config(use, use.folder) or _NOTHING
    config = first(found["mypy"], found)
    sections = _mypy_sections(tool, use, config, path)

    def stated(key: str) -> Node:
        return first(*(section[key] for section in sections))

    if not _mypy_reaches(use, config, path) or is_true(stated("ignore_errors")):
        return None

    def setting(rule: str) -> Setting | None:
        for section in sections:
            if any(code.text == rule for code in listed(section["enable_error_code"])):
                return Setting(Level.ERROR, section.evidence() if section.path else None)
            if section[rule]:
                return _switch(section[rule])
            if is_true(section[rule.removeprefix("dis")]):
                return Setting(Level.OFF)
        return _switch(stated("strict")) if rule in tool.flags("strict") else None

    return Rulebook(setting)


def pyright(tool: Tool, use: Use, path: str) -> Rulebook | None:
    project = use.path_of(use.value("-p", "--project"))
    config = tool.configs.nearest(folder_of(project) if suffix_of(project) else project, tool.config_names) or _NOTHING
    folder, included = folder_of(config.path), [] if use.targets else config["include"].texts()
    skipped = within_any(config["exclude"].texts() + config["ignore"].texts(), path, folder)
    if skipped or not use.reaches(path) or (included and not within_any(included, path, folder)):
        return None
    environments = [
        entry for entry in config["executionEnvironments"] if within_any([entry["root"].text], path, folder)
    ]
    mode = config["typeCheckingMode"]
    is_strict = mode.text in ("strict", "all", "recommended") or within_any(config["strict"].texts(), path, folder)

    def setting(rule: str) -> Setting | None:
        at = first(mode, config["strict"], config).evidence() if config else None
        stated = first(*(section[rule] for section in (*environments[:1], config)))
        if stated and rule.startswith("report"):
            return Setting(level_named(stated.text), stated.evidence())
        return Setting(Level.ERROR, at) if is_strict and rule in tool.flags("strict") else None

    return Rulebook(setting, denies_warnings=mode.text == "recommended")


def _extended(tool: Tool, path: str) -> tuple[list[Node], Evidence | None]:
    """The project's file and those that it extends, the most binding first, and where that trail was lost."""
    chain: list[Node] = []
    waiting, lost = [tool.repo.json(path)], None
    while waiting and len(chain) < _MOST_PROJECTS:
        chain.append(config := waiting.pop())
        for parent in config["extends"].entries():
            if found := tool.configs.resolve_module(folder_of(config.path), parent.text, "/tsconfig.json"):
                waiting.append(tool.repo.json(found))
            elif known := next((name for name in tool.facts["presets"] if globs.matches(name, parent.text)), None):
                options = {key: Node(parent.path, parent.line, True) for key in tool.facts["presets"][known]}
                waiting.append(Node(parent.path, parent.line, {"compilerOptions": Node(parent.path, 1, options)}))
            elif not parent.text.startswith("."):  # a missing relative file is one that a framework generates
                lost = parent.evidence(f"`{parent.text}` is not in the repo")
    return chain, lost


def _includes(chain: list[Node], project: str, path: str) -> bool:
    files, include, exclude = (first(*(config[key] for config in chain)) for key in ("files", "include", "exclude"))
    if within_any(files.texts(), path, folder_of(files.path)):
        return True
    if within_any(exclude.texts(), path, folder_of(exclude.path)):
        return False
    patterns = [pattern.replace("${configDir}", ".") for pattern in include.texts()]
    home = folder_of(project if patterns != include.texts() else include.path)
    return within_any(patterns, path, home) if include or files else is_under(path, folder_of(project))


def _projects(tool: Tool, use: Use) -> list[str]:
    def file_of(place: str) -> str:
        return place if tool.repo.is_file(place) else join(place, "tsconfig.json")

    builds = use.has("-b", "--build") or use.run is None
    named = [*use.values("-p", "--project", "--tsconfig"), *(use.targets if builds else ())]
    nearest = tool.repo.nearest(use.folder, "tsconfig.json")
    projects = [file_of(use.path_of(word)) for word in named] or ([nearest] if nearest else [])
    for project in projects:  # grows as references are found
        for reference in tool.repo.json(project)["references"] if builds else ():
            referenced = file_of(join(folder_of(project), reference["path"].text))
            if referenced not in projects and len(projects) < _MOST_PROJECTS:
                projects.append(referenced)
    return list(filter(tool.repo.is_file, projects))


def _skips_checking(tool: Tool, use: Use) -> bool:
    if use.command == "next build":
        config = tool.configs.in_folder(use.folder, tool.flags("next_configs"))
        return config is not None and "ignoreBuildErrors: true" in (tool.repo.text(config.path) or "")
    names_sources = any(
        suffix_of(target) in tool.facts["suffixes"] for target in use.targets
    )  # tsconfig is then unread
    return names_sources or use.has("--noCheck")


def tsc(tool: Tool, use: Use, path: str) -> Rulebook | None:
    if _skips_checking(tool, use) or (use.run and not use.run.covers(path)):
        return None
    chains = ((project, *tool.once(_extended, project)) for project in tool.once(_projects, use))
    found = next(((chain, lost) for project, chain, lost in chains if _includes(chain, project, path)), None)
    if found is None:
        return None
    chain, lost = found
    flags = Node("", 1, {name[2:]: Node("", 1, value or True) for name, value in use.flags})

    def stated(key: str) -> Node:
        return first(flags[key], *(config["compilerOptions"][key] for config in chain))

    def setting(rule: str) -> Setting | None:
        if stated(rule):
            return _switch(stated(rule))
        if rule == "nodeResolution":  # under which an ES module's relative imports need their extension
            resolution = first(stated("moduleResolution"), stated("module"))
            manifest = tool.configs.nearest(folder_of(path), ["package.json"]) or _NOTHING
            is_on = (
                resolution.text.lower().startswith(("node1", "node2", "nodenext")) and manifest["type"].text == "module"
            )
            return Setting(Level.ERROR, resolution.evidence()) if is_on and resolution.text != "node10" else None
        if rule not in tool.flags("strict"):
            return None
        if stated("strict"):
            return _switch(stated("strict"))
        is_default = (tool.configs.npm_major(folder_of(path), "typescript") or 0) >= _STRICT_BY_DEFAULT_SINCE
        return Setting(Level.ERROR, chain[0].evidence()) if is_default else None

    return Rulebook(setting, lost=lost)
