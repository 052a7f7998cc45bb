"""Lines of the scanned repo's files, for the formats that quote them."""

import re

from gapscan.model import Evidence, Report
from gapscan.render.safety import safe
from gapscan.repo import Repo, name_of

_HOLDS_ONLY_SECRETS = re.compile(r"\.env(\..*)?|.*\.(env|pem|key|p12|tfvars)|id_[a-z0-9]+|\.npmrc|\.netrc|credentials")
_LONGEST_LINE = 200


class Sources:
    def __init__(self, repo: Repo, report: Report) -> None:
        self.repo = repo
        self._prose = {file.path for file in report.files}
        self._lines: dict[str, list[str]] = {}

    def lines(self, path: str) -> list[str]:
        """As they are in the file; empty for one that must not be quoted or is not the repo's."""
        if path not in self._lines:
            read = self.repo.prose if path in self._prose else self.repo.text
            text = None if _HOLDS_ONLY_SECRETS.fullmatch(name_of(self.repo.resolve(path) or path)) else read(path)
            self._lines[path] = text.removesuffix("\n").split("\n") if text else []
        return self._lines[path]

    def excerpt(self, at: Evidence) -> str:
        lines = self.lines(at.path)
        if not 1 <= at.line <= len(lines):
            return ""
        line = safe(lines[at.line - 1].strip()[: 10 * _LONGEST_LINE])
        return line if len(line) <= _LONGEST_LINE else line[:_LONGEST_LINE] + "…"
