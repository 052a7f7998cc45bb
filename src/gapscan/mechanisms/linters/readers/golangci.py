"""golangci-lint, versions 1 and 2. A rule is a linter, or `linter/check` for one of the checks in it."""

import re
from collections.abc import Iterator

from gapscan import knowledge
from gapscan.mechanisms.linters.configs import first, is_false, is_true, relative, search
from gapscan.mechanisms.linters.rulebook import Ban, Level, Rulebook, Setting, message_in
from gapscan.mechanisms.linters.tools import Tool
from gapscan.mechanisms.linters.uses import Use, split_list
from gapscan.repo import Node, folder_of, globs, is_under

_REQUIRED = re.compile(r"^(?:require |\t)(\S+\.\S+) v\S+$", re.MULTILINE)
_MOST_MODULES = 40


def required_modules(tool: Tool, folder: str) -> list[str]:
    """The direct dependencies, which a list of allowed ones turns into bans."""
    manifest = tool.repo.nearest(folder, "go.mod")
    return _REQUIRED.findall(tool.repo.text(manifest) or "")[:_MOST_MODULES] if manifest else []


class _Config:
    def __init__(self, tool: Tool, use: Use, path: str) -> None:
        self.tool, self.use, self.path = tool, use, path
        self.root = (None if use.has("--no-config") else tool.config(use, use.folder)) or Node("", 1)
        self.is_first_version = bool(self.root) and self.root["version"].text != "2"
        self.linters: Node = self.root["linters"]
        self.exclusions = self.linters["exclusions"]
        self.inner_path = relative(path, folder_of(self.root.path) if self.root else use.folder)

    def settings(self, linter: str) -> Node:
        places = (self.linters["settings"], self.root["formatters"]["settings"], self.root["linters-settings"])
        return first(*(place[linter] for place in places))

    def skips_file(self) -> bool:
        issues, run = self.root["issues"], self.root["run"]
        lists = (
            self.exclusions["paths"],
            issues["exclude-dirs"],
            issues["exclude-files"],
            run["skip-dirs"],
            run["skip-files"],
        )
        is_skipped_test = self.path.endswith("_test.go") and is_false(run["tests"])
        return is_skipped_test or any(search(pattern, self.inner_path) for node in lists for pattern in node.texts())

    def enabling(self, linter: str) -> Node | None:
        """The line that switches the linter on."""
        use, linters = self.use, self.linters
        if only := split_list(use.values("--enable-only")):
            return self.root if linter in only else None
        if linter in linters["disable"].texts() + split_list(use.values("-D", "--disable")):
            return None
        for entry in list(linters["enable"]) + list(self.root["formatters"]["enable"]):
            if entry.text == linter:
                return entry
        catalogue = knowledge.load_generated("tools/generated/golangci-lint")
        group = use.value("--default") or linters["default"].text or "standard"
        if is_true(linters["disable-all"]) or use.has("--disable-all"):
            group = "none"
        elif is_true(linters["enable-all"]) or use.has("--enable-all"):
            group = "all"
        is_on = linter in catalogue.get(group, ()) or linter in split_list(use.values("-E", "--enable"))
        return first(linters, self.root) if is_on else None

    def is_excluded(self, linter: str, rule: str) -> bool:
        """By an exclusion that needs no particular source line. Its `text` is tried on the rule's usual message."""
        facts, issues = self.tool.facts, self.root["issues"]
        message = facts["messages"].get(rule, rule.partition("/")[2] + ":")
        if self.is_first_version:
            hides_comments = not is_false(issues["exclude-use-default"]) and "EXC0012" not in issues["include"].texts()
        else:
            hides_comments = "comments" in self.exclusions["presets"].texts()
        if (hides_comments and rule in facts["about_comments"]) or any(
            search(p, message) for p in issues["exclude"].texts()
        ):
            return True
        return any(
            (not entry["linters"] or linter in entry["linters"].texts())
            and not entry["source"]
            and (not entry["path"] or search(entry["path"].text, self.inner_path))
            and not (entry["path-except"] and search(entry["path-except"].text, self.inner_path))
            and (not entry["text"] or search(entry["text"].text, message))
            for entry in (*self.exclusions["rules"], *issues["exclude-rules"])
        )

    def check(self, linter: str, name: str) -> Node | None:
        """The settings of a check inside a linter, if it is on."""
        settings = self.settings(linter)
        usual = name in self.tool.facts["default_checks"].get(linter, ())
        if linter == "revive":
            if stated := next((entry for entry in settings["rules"] if entry["name"].text == name), None):
                return None if is_true(stated["disabled"]) else stated
            keeps_usual = not settings["rules"] or is_true(settings["enable-default-rules"])
            return settings if is_true(settings["enable-all-rules"]) or (usual and keeps_usual) else None
        if linter in ("staticcheck", "stylecheck"):
            if linter == "staticcheck" and self.is_first_version and not name.startswith("SA"):
                return None
            is_on = False
            for pattern in settings["checks"].texts() or self.tool.facts["default_checks"][linter]:
                if pattern == "all" or globs.matches(pattern.removeprefix("-"), name):
                    is_on = not pattern.startswith("-")
            return settings if is_on else None
        if name in [text for key in ("disable", "disabled-checks", "excludes") for text in settings[key].texts()]:
            return None
        named = [text for key in ("enable", "enabled-checks", "includes") for text in settings[key].texts()]
        usual = usual or self.tool.facts["tags"].get(name) in settings["enabled-tags"].texts()
        only_named = is_true(settings["disable-all"]) or bool(settings["includes"])
        return settings if name in named or is_true(settings["enable-all"]) or (usual and not only_named) else None

    def setting(self, rule: str) -> Setting | None:
        linter, _, name = rule.partition("/")
        enabling = self.enabling(linter)
        if enabling is None:
            return None
        settings = self.check(linter, name) if name else self.settings(linter)
        if settings is None or self.is_excluded(linter, rule):
            return Setting(Level.OFF)
        level = Level.NOTICE if self.root["run"]["issues-exit-code"].number == 0 else Level.ERROR
        options = (*(argument.plain() for argument in settings["arguments"]), settings.plain())
        return Setting(level, enabling.evidence() if enabling.path else None, options)

    def bans(self) -> Iterator[Ban]:
        if enabled := self.setting("depguard"):
            for _, rule in self.settings("depguard")["rules"].items():
                yield from self._denied(rule, enabled.level)
        if enabled := self.setting("forbidigo"):
            for entry in self.settings("forbidigo")["forbid"]:
                pattern = first(entry["pattern"], entry["p"], entry).text
                setting = Setting(enabled.level, entry.evidence())
                yield Ban(pattern, setting, "forbidigo", is_expression=True, message=message_in(entry.plain()))
        for linter in ("gomodguard", "gomodguard_v2"):
            if enabled := self.setting(linter):
                blocked = self.settings(linter)["blocked"]
                for entry in first(blocked["modules"], blocked):
                    for name in entry["module"].texts() or [name for name, _ in entry.items()]:
                        yield Ban(name, Setting(enabled.level, entry.evidence()), linter)

    def _denied(self, rule: Node, level: Level) -> Iterator[Ban]:
        patterns = [text.replace("$all", "**").replace("$test", "**/*_test.go") for text in rule["files"].texts()]
        wanted = [pattern for pattern in patterns if pattern[0] != "!"] or ["**"]
        unwanted = [pattern[1:] for pattern in patterns if pattern[0] == "!"]
        is_wanted, is_unwanted = (any(globs.matches(p, f"/{self.path}") for p in side) for side in (wanted, unwanted))
        allowed = tuple(text.removesuffix("$") for text in rule["allow"].texts())
        is_closed = allowed and rule["list-mode"].text.lower() != "lax" and is_wanted and not is_unwanted
        for module in self.tool.once(required_modules, folder_of(self.path)) if is_closed else ():
            if not module.startswith(allowed) and not any(name.startswith(module) for name in allowed):
                yield Ban(module, Setting(level, rule["allow"].evidence()), "depguard")
        for entry in rule["deny"]:
            setting = Setting(level, entry.evidence())
            if is_wanted and not is_unwanted:
                yield Ban(entry["pkg"].text.removesuffix("$"), setting, "depguard", message=entry["desc"].text)
            elif not is_wanted:
                yield from (Ban(entry["pkg"].text, setting, "depguard", origin=origin) for origin in wanted)


def read(tool: Tool, use: Use, path: str) -> Rulebook | None:
    module = tool.repo.nearest(folder_of(path), "go.mod")
    in_other_module = module and not is_under(use.folder, folder_of(module)) and not tool.repo.named("go.work")
    config = _Config(tool, use, path)
    if (in_other_module and use.run and not use.targets) or not use.reaches(path) or config.skips_file():
        return None
    return Rulebook(config.setting, config.bans)
