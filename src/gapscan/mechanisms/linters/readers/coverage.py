"""Coverage floors. Each tool has the one rule `floor`, whose first option is the percentage."""

import re

from gapscan.evaluate.javascript import External
from gapscan.mechanisms.linters.configs import first, is_true
from gapscan.mechanisms.linters.readers.markup import first_in
from gapscan.mechanisms.linters.rulebook import Level, Rulebook, Setting
from gapscan.mechanisms.linters.tools import Tool
from gapscan.mechanisms.linters.uses import Use, split_arguments
from gapscan.model import Evidence
from gapscan.repo import Node, folder_of, is_under, join

_NOTHING = Node("", 1)
_COVERLET_THRESHOLD = re.compile(r"[-/]p:Threshold=(\d+)")
_JACOCO_MINIMUM = re.compile(r"""minimum(?: ?= ?(?:BigDecimal\()?"?|>)(\d(?:\.\d+)?)\b""")


def _floor(percentage: str, at: Evidence | None) -> Rulebook | None:
    whole = percentage.partition(".")[0]
    if not whole.isdecimal() or not whole.strip("0"):
        return None
    return Rulebook({"floor": Setting(Level.ERROR, at, (whole,))}.get)


def _reaches(use: Use, path: str) -> bool:
    return is_under(path, use.folder) and (use.run is None or use.run.covers(path))


def read(tool: Tool, use: Use, path: str) -> Rulebook | None:
    """A tool that is given its floor on the command line, or in a small file of its own."""
    checked = use.value("--lines") if use.has("--check-coverage", "--check") or "check-coverage" in use.words else ""
    given = "100" if use.has("--100") else checked or use.value(*tool.flags("floor_flags"))
    if use.command == "dotnet test":
        given = "".join(_COVERLET_THRESHOLD.findall(" ".join(use.words))[:1])
    config = tool.configs.in_folder(use.folder, tool.facts["floor_files"].get(use.command, ())) or _NOTHING
    is_checked = is_true(first(config["check-coverage"], config["checkCoverage"])) or use.has("--check-coverage")
    stated = config["lines"] if is_checked else config["threshold"]["total"]
    if not _reaches(use, path):
        return None
    return _floor(given, None) if given else _floor(stated.text, stated.evidence())


def python(tool: Tool, use: Use, path: str) -> Rulebook | None:
    if not _reaches(use, path):
        return None
    stated = (tool.config(use, use.folder) or _NOTHING)["fail_under"]
    given, at = use.value("--fail-under", "--cov-fail-under"), None
    if use.command == "pytest":
        added = (tool.configs.nearest(use.folder, tool.flags("pytest_configs")) or _NOTHING)["addopts"]
        flags = dict(split_arguments(" ".join(added.texts()).split(), tool.flags("valued"))[0])
        if use.has("--no-cov") or not (use.has("--cov") or "--cov" in flags):
            return None
        if not given and "--cov-fail-under" in flags:
            given, at = flags["--cov-fail-under"], added.evidence()
    if given or use.command == "diff-cover":
        return _floor(given, at)
    return _floor(stated.text, stated.evidence())


def _inner(node: Node, route: str) -> Node:
    """Follow dotted keys, through calls such as `defineConfig(...)` and `mergeConfig(...)`."""
    if isinstance(node, External):
        return first(*(_inner(argument, route) for argument in reversed(node.arguments or ())), _NOTHING)
    key, _, rest = route.partition(".")
    return _inner(node[key], rest) if rest else node[key]


def javascript(tool: Tool, use: Use, path: str) -> Rulebook | None:
    keys, config = tool.facts["floor"], tool.config(use, use.folder)
    if config is None or not _reaches(use, path):
        return None
    is_asked_for = use.has(*keys["flags"]) and not use.has(*(f"{flag}=false" for flag in keys["flags"]))
    if use.run and not is_asked_for and not is_true(_inner(config, keys["always"])):
        return None
    floors = _inner(config, keys["at"])
    stated = first(floors["lines"], floors["statements"], floors["global"]["lines"], floors["functions"])
    return _floor("100" if is_true(floors["100"]) else stated.text, first(stated, floors).evidence())


def _verifies(use: Use, build: str) -> bool:
    if "<goal>check</goal>" in build:
        return any(goal in ("verify", "install", "jacoco:check") for goal in use.words)
    tasks = {word.rpartition(":")[2] for word in use.words}
    is_wired = bool(re.search(r"(?:dependsOn|finalizedBy)[^\n]{0,80}CoverageVerification", build))
    return any(task.endswith("CoverageVerification") for task in tasks) or (
        is_wired and bool(tasks & {"check", "build"})
    )


def jacoco(tool: Tool, use: Use, path: str) -> Rulebook | None:
    nearest = (tool.repo.nearest(folder, *tool.flags("build_files")) for folder in (folder_of(path), use.folder))
    for build_file in filter(None, nearest) if _reaches(use, path) else ():
        build = tool.repo.text(build_file) or ""
        if "jacoco" in build and (minimum := _JACOCO_MINIMUM.search(build)) and _verifies(use, build):
            at = Evidence(build_file, build.count("\n", 0, minimum.start()) + 1)
            return _floor(str(round(float(minimum[1]) * 100)), at)
    return None


def simplecov(tool: Tool, use: Use, path: str) -> Rulebook | None:
    helpers = (join(use.folder, name) for name in tool.flags("config_files"))
    found = first_in(tool, r"minimum_coverage[ (]+(?:line: )?(\d+)", *helpers)
    return _floor(*found) if found and _reaches(use, path) else None


def bun(tool: Tool, use: Use, path: str) -> Rulebook | None:
    config = tool.config(use, use.folder) or _NOTHING
    floors = config["coverageThreshold"]
    share = first(floors["lines"], floors["line"], floors).number
    is_measured = use.has("--coverage") or is_true(config["coverage"])
    return _floor(f"{share * 100:.1f}", floors.evidence()) if share and is_measured and _reaches(use, path) else None
