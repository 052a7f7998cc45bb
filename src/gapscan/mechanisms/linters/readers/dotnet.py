"""The .NET compiler and `dotnet format`: the project's properties, and the severities in .editorconfig."""

import re

from gapscan.mechanisms.linters.readers.formatters import editorconfig_for
from gapscan.mechanisms.linters.readers.markup import first_in
from gapscan.mechanisms.linters.rulebook import Level, Rulebook, Setting, level_named
from gapscan.mechanisms.linters.tools import Tool
from gapscan.mechanisms.linters.uses import Use
from gapscan.model import Evidence
from gapscan.repo import folder_of, is_under, join
from gapscan.repo.paths import ancestors

_DIAGNOSTIC = re.compile(r"[A-Z]{2,3}\d{4}")


class _Project:
    def __init__(self, tool: Tool, use: Use, path: str) -> None:
        self.tool, self.use = tool, use
        beside = (tool.repo.glob(join(folder, "*.?sproj")) for folder in ancestors(folder_of(path)))
        self.files = [*next(filter(None, beside), ()), tool.repo.nearest(folder_of(path), "Directory.Build.props")]
        self.style = editorconfig_for(tool, path)
        self.style_file = tool.repo.nearest(folder_of(path), ".editorconfig")

    def value(self, name: str) -> tuple[str, Evidence | None]:
        given = re.search(rf"(?i)[-/]p(?:roperty)?:{name}=(\w+)", " ".join(self.use.words))
        if given:
            return given[1].lower(), None
        text, at = first_in(self.tool, rf"<{name}>([^<]*)<", *self.files) or ("", None)
        return text.lower(), at

    def is_on(self, name: str) -> bool:
        return self.value(name)[0] in ("true", "enable")

    def _usual(self, code: str) -> Setting | None:
        switch = self.tool.facts["switched_on_by"].get(code)
        if switch and self.is_on(switch):
            return Setting(Level.WARN, self.value(switch)[1])
        return Setting(Level.WARN) if code in self.tool.flags("default") else None

    def _stated(self, code: str) -> Setting | None:
        """By the diagnostic's own key, or after the colon of a style option that it reports."""
        options = {key: str(value).partition(":")[0].strip() for key, value in self.style.items()}
        for key in (f"dotnet_diagnostic.{code}.severity", *self.tool.facts["style_options"].get(code, ())):
            severity = str(self.style.get(key, ""))
            if severity and (":" in severity or key.endswith(".severity")):
                _, at = first_in(self.tool, f"({re.escape(key)})", self.style_file) or ("", None)
                return Setting(level_named(severity.rpartition(":")[2].strip()), at, (options,))
        return None

    def setting(self, name: str) -> Setting | None:
        formats = self.use.command == "dotnet format"
        if name == "format":
            at = Evidence(self.style_file, 1) if self.style_file else None
            return Setting(Level.ERROR, at, (self.style,)) if formats else None
        if not _DIAGNOSTIC.fullmatch(name):
            return Setting(Level.ERROR, self.value(name)[1]) if self.is_on(name) and not formats else None
        is_run = not name.startswith("CS") if formats else name[:3] != "IDE" or self.is_on("EnforceCodeStyleInBuild")
        found = self._stated(name) or self._usual(name)
        if not found or not is_run or name.lower() in self.value("NoWarn")[0]:
            return None
        promoted = self.value("WarningsAsErrors")[0].replace("nullable", "cs8602")
        return Setting(Level.ERROR, found.at, found.options) if found.level and name.lower() in promoted else found


def read(tool: Tool, use: Use, path: str) -> Rulebook | None:
    if not is_under(path, use.folder) or (use.run and not use.run.covers(path)):
        return None
    project = _Project(tool, use, path)
    by_flag = any(word.lstrip("-/").lower() == "warnaserror" for word in use.words)
    denies = by_flag or use.command == "dotnet format" or project.is_on("TreatWarningsAsErrors")

    def setting(name: str) -> Setting | None:
        return Setting(Level.ERROR) if by_flag and name == "TreatWarningsAsErrors" else project.setting(name)

    return Rulebook(setting, denies_warnings=denies)
