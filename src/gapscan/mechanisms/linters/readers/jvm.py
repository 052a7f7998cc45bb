"""Checkstyle, detekt, ktlint and Spotless."""

import re
from collections.abc import Iterator

from gapscan.mechanisms.linters.configs import first, is_false, is_true
from gapscan.mechanisms.linters.readers.formatters import editorconfig_for
from gapscan.mechanisms.linters.readers.markup import first_in, matches_in, properties
from gapscan.mechanisms.linters.rulebook import Ban, Level, Rulebook, Setting, level_named
from gapscan.mechanisms.linters.tools import Tool
from gapscan.mechanisms.linters.uses import Use, split_list
from gapscan.repo import Node, globs, is_foreign, is_under, suffix_of

_MOST_BUILD_FILES = 60
_MODULE = r'<module\s+name="(\w+)"\s*/?>((?:\s*<(?:property|message)\b(?:"[^"]*"|[^>"])*>)*)'


def _build_files(tool: Tool) -> list[str]:
    paths = [*tool.repo.named("pom.xml"), *tool.repo.with_suffix(".gradle", ".kts")]
    return sorted((path for path in paths if not is_foreign(path)), key=len)[:_MOST_BUILD_FILES]


def _in_build(tool: Tool, pattern: str) -> str:
    found = first_in(tool, pattern, *tool.once(_build_files))
    return found[0] if found else ""


def _named_config(tool: Tool, pattern: str) -> str | None:
    return next((path for path in sorted(tool.repo.glob(pattern), key=len) if "uppress" not in path), None)


def _checkstyle_rules(tool: Tool) -> Rulebook:
    config = _named_config(tool, "**/{*checkstyle*,*_checks,checkstyle/*}.xml")
    modules = {found[1]: (properties(found[2]), at) for found, at in matches_in(tool, config, _MODULE)}
    usual = modules.get("Checker", ({}, None))[0].get("severity", "error")
    usual = re.sub(r"\$\{.*", "warning", usual)  # the default of Google's configuration

    def setting(name: str) -> Setting | None:
        if name not in modules:
            return None
        options, at = modules[name]
        return Setting(level_named(options.get("severity", usual)), at, (options,))

    def bans() -> Iterator[Ban]:
        if stated := setting("IllegalImport"):
            names = split_list(stated.options[0].get(key, "") for key in ("illegalPkgs", "illegalClasses"))
            yield from (Ban(name, stated, "IllegalImport") for name in names)

    denies = _in_build(tool, r"(maxWarnings(?: ?= ?|\.set\(| )0|<violationSeverity>(?:warning|info))")
    return Rulebook(setting, bans, denies_warnings=bool(denies))


def checkstyle(tool: Tool, use: Use, path: str) -> Rulebook | None:
    return tool.once(_checkstyle_rules) if is_under(path, use.folder) else None


def detekt(tool: Tool, use: Use, path: str) -> Rulebook | None:
    found = tool.once(_named_config, "**/{*detekt*,detekt/*}.{yml,yaml}")
    config = tool.repo.yaml(found) if found and not found.startswith(".github/") else Node("", 1)
    builds_upon = tool.once(_in_build, r"(buildUponDefaultConfig\W+(?:set\()?true)")
    keeps_defaults = not config or builds_upon or use.has("--build-upon-default-config")
    tolerates = (config["build"]["maxIssues"].number or 0) > 0

    def setting(name: str) -> Setting | None:
        group = next((group for _, group in config.items() if name in group), Node("", 1))
        rule = group[name]
        is_on = is_true(rule["active"]) if rule["active"] else keeps_defaults and name in tool.flags("default")
        is_excluded = any(
            globs.matches(pattern, path) for pattern in first(rule["excludes"], group["excludes"]).texts()
        )
        if not is_on or is_false(group["active"]) or is_excluded:
            return None
        at = first(rule, config).evidence() if config else None
        return Setting(Level.NOTICE if tolerates else Level.ERROR, at, (rule.plain(),))

    def bans() -> Iterator[Ban]:
        for name, keys in (("ForbiddenImport", ("imports", "forbiddenImports")), ("ForbiddenMethodCall", ("methods",))):
            for entry in (entry for key in keys for entry in config["style"][name][key]):
                if stated := setting(name):
                    yield Ban(first(entry["value"], entry).text, stated, name, message=entry["reason"].text)

    return Rulebook(setting, bans) if is_under(path, use.folder) else None


def ktlint(tool: Tool, use: Use, path: str) -> Rulebook | None:
    if not is_under(path, use.folder) or (use.command == "spotless" and not tool.once(_in_build, r"\b(ktlint)[(>]")):
        return None
    options = editorconfig_for(tool, path)

    def setting(rule: str) -> Setting | None:
        switch = options.get(f"ktlint_standard_{rule}", options.get("ktlint_standard"))
        return (
            Setting(Level.ERROR, None, (options,)) if rule in tool.flags("default") and switch != "disabled" else None
        )

    return Rulebook(setting)


def _spotless_steps(tool: Tool, suffix: str) -> Rulebook:
    steps: dict[str, Setting] = {}
    for name, step in tool.facts["steps"].items():
        is_for_it = step.get("suffix", suffix) == suffix
        if is_for_it and (found := first_in(tool, rf"\b({name})\w*(?:[(>]| ?/>)", *tool.once(_build_files))):
            style = {"indent": 4} if tool.once(_in_build, r"(aosp\(|>AOSP<|kotlinlangStyle)") else {}
            steps.setdefault(step.get("rule", name), Setting(Level.ERROR, found[1], (style, step)))
    return Rulebook(steps.get)


def spotless(tool: Tool, use: Use, path: str) -> Rulebook | None:
    return tool.once(_spotless_steps, suffix_of(path)) if is_under(path, use.folder) else None
