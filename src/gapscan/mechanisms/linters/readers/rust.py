"""Clippy, and the compiler's own lints: Cargo's `[lints]`, then flags, then the attributes of the crate."""

import re
from collections.abc import Iterator
from functools import cache

from gapscan import knowledge
from gapscan.mechanisms.linters.configs import first, is_true, within_any
from gapscan.mechanisms.linters.rulebook import Ban, Rulebook, Setting, level_named
from gapscan.mechanisms.linters.tools import Tool
from gapscan.mechanisms.linters.uses import Use, split_arguments
from gapscan.model import Evidence
from gapscan.repo import Node, folder_of, is_under, join
from gapscan.repo.paths import ancestors

_ATTRIBUTE = re.compile(
    r"#(?<![^\n]#)!\[(?:cfg_attr\(\s*not\(test\),\s*)?(allow|warn|deny|forbid|expect)\(([^()]{0,5000})\)"
)
_LINT_NAME = re.compile(r'//.*|"[^"]*"|([\w:]+)')
_FLAGS = {
    "-A": "allow",
    "-W": "warn",
    "-D": "deny",
    "-F": "forbid",
    "--allow": "allow",
    "--warn": "warn",
    "--deny": "deny",
    "--forbid": "forbid",
}
Step = tuple[str, str, Evidence | None]  # a lint or a group, its level, and where that is said


def _workspace_of(tool: Tool, folder: str) -> Node | None:
    return tool.configs.nearest(folder, ["Cargo.toml#workspace"])


def _is_built(tool: Tool, use: Use, manifest: Node) -> bool:
    given = use.value("--manifest-path")
    start = tool.repo.toml(use.path_of(given) if given else tool.repo.nearest(use.folder, "Cargo.toml") or "Cargo.toml")
    name, folder = manifest["package"]["name"].text, folder_of(manifest.path)
    if packages := use.values("-p", "--package"):
        return name in packages
    if start.path == manifest.path or name in use.values("--exclude"):
        return start.path == manifest.path
    workspace = _workspace_of(tool, folder)
    if workspace is None or not is_under(folder_of(start.path), folder_of(workspace.path)):
        return False
    if within_any(workspace["exclude"].texts(), folder, folder_of(workspace.path)):
        return False
    if use.has("--workspace", "--all"):
        return True
    if workspace["default-members"]:
        return within_any(workspace["default-members"].texts(), folder, folder_of(workspace.path))
    return not start["package"] or name in start["dependencies"]  # a member that it depends on is linted too


def _from_manifest(tool: Tool, manifest: Node) -> Iterator[Step]:
    lints = manifest["lints"]
    if is_true(lints["workspace"]) and (workspace := _workspace_of(tool, folder_of(manifest.path))):
        lints = workspace["lints"]
    entries = [
        (prefix + name, node)
        for key, prefix in (("rust", ""), ("clippy", "clippy::"))
        for name, node in lints[key].items()
    ]
    for name, node in sorted(entries, key=lambda entry: entry[1]["priority"].number or 0):
        yield name, first(node["level"], node).text, node.evidence()


def _from_flags(tool: Tool, use: Use) -> Iterator[Step]:
    config = tool.configs.nearest(use.folder, [".cargo/config.toml", ".cargo/config"]) or Node("", 1)
    stated = first(config["target"]["cfg(all())"]["rustflags"], config["build"]["rustflags"])
    if "RUSTFLAGS" in use.env:  # it replaces the file's flags
        words, at = use.env["RUSTFLAGS"].split(), None
    else:
        words, at = " ".join(stated.texts()).split(), stated.evidence()
    yield from ((lint, _FLAGS[flag], at) for flag, lint in split_arguments(words, _FLAGS)[0] if flag in _FLAGS)
    yield from ((lint, _FLAGS[flag], None) for flag, lint in use.flags if flag in _FLAGS)
    if (use.env.get("CARGO_BUILD_WARNINGS") or config["build"]["warnings"].text) == "deny":
        yield "warnings", "deny", None


def _from_attributes(tool: Tool, crate: str, path: str) -> Iterator[Step]:
    root = next(filter(tool.repo.is_file, (join(crate, "src/lib.rs"), join(crate, "src/main.rs"))), path)
    modules = [join(folder, "mod.rs") for folder in reversed(ancestors(folder_of(path))) if is_under(folder, crate)]
    for source in dict.fromkeys([root, *modules, path] if is_under(path, join(crate, "src")) else [path]):
        text = tool.repo.text(source) or ""
        for attribute in _ATTRIBUTE.finditer(text):
            at = Evidence(source, text.count("\n", 0, attribute.start()) + 1)
            yield from ((lint, attribute[1], at) for lint in _LINT_NAME.findall(attribute[2]) if lint)


@cache
def _names() -> dict[str, str]:
    return {
        lint: lint.removeprefix("clippy::") for lint in knowledge.load_generated("tools/generated/clippy")["levels"]
    }


def read(tool: Tool, use: Use, path: str) -> Rulebook | None:
    manifest = tool.repo.toml(tool.repo.nearest(folder_of(path), "Cargo.toml") or "Cargo.toml")
    crate = folder_of(manifest.path)
    if not use.reaches(join(use.folder, "Cargo.toml") if not is_under(path, use.folder) else path):
        return None
    if use.run and not _is_built(tool, use, manifest):
        return None
    steps = [*_from_manifest(tool, manifest), *_from_flags(tool, use), *_from_attributes(tool, crate, path)]
    catalogue = knowledge.load_generated("tools/generated/clippy")
    config = tool.configs.nearest(crate, ["clippy.toml", ".clippy.toml"]) or Node("", 1)

    def setting(lint: str) -> Setting | None:
        lint = lint if lint in catalogue["levels"] else "clippy::" + lint.removeprefix("clippy::")
        is_known = lint in catalogue["levels"] or lint in catalogue["groups"]
        if not is_known or (lint.startswith("clippy::") and tool.name != "clippy"):
            return None
        level, at = catalogue["levels"].get(lint, "warn" if lint == "clippy::all" else "allow"), None
        for name, stated, where in steps:
            name = name.replace("-", "_")
            if level != "forbid" and (name == lint or lint in catalogue["groups"].get(name, ())):
                level, at = stated, where
        if not use.run and not at and not config:
            return None  # a Cargo.toml alone does not show that anyone runs the lints
        return Setting(level_named(level), at, (config.plain(),), waivable=level != "forbid")

    def bans() -> Iterator[Ban]:
        for kind in ("methods", "types", "macros"):
            if enabled := setting(f"clippy::disallowed_{kind}"):
                for entry in config[f"disallowed-{kind}"]:
                    name, stated = first(entry["path"], entry).text, Setting(enabled.level, entry.evidence())
                    yield Ban(name, stated, f"disallowed_{kind}", message=entry["reason"].text)

    on_warnings = [level for name, level, _ in steps if name == "warnings"]
    return Rulebook(setting, bans, denies_warnings=on_warnings[-1:] in (["deny"], ["forbid"]), names=_names)
