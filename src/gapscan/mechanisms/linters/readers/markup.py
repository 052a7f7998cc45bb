"""Configurations in XML or in code, which are searched and not parsed."""

import re
from collections.abc import Iterator

from gapscan.mechanisms.linters.tools import Tool
from gapscan.model import Evidence
from gapscan.repo import suffix_of

_XML_COMMENT = re.compile(r"<!--.*?(?:-->|\Z)", re.DOTALL)
_CODE_COMMENT = re.compile(r"^[ \t]*+(?://|#).*", re.MULTILINE)
_MOST_MATCHES = 1000


def _without_comments(tool: Tool, path: str) -> str:
    is_xml = suffix_of(path) in (".xml", ".props", ".csproj", ".fsproj") or path.endswith(".xml.dist")
    comment = _XML_COMMENT if is_xml else _CODE_COMMENT
    return comment.sub(lambda found: "\n" * found[0].count("\n"), tool.repo.text(path) or "")


def matches_in(tool: Tool, path: str | None, pattern: str) -> Iterator[tuple[re.Match[str], Evidence]]:
    text = tool.once(_without_comments, path) if path else ""
    for found, _ in zip(re.finditer(pattern, text), range(_MOST_MATCHES), strict=False):
        yield found, Evidence(path or "", text.count("\n", 0, found.start()) + 1)


def first_in(tool: Tool, pattern: str, *paths: str | None) -> tuple[str, Evidence] | None:
    """What the pattern captures, in the first of the files that has it."""
    return next(((found[1], at) for path in paths for found, at in matches_in(tool, path, pattern)), None)


def properties(xml: str) -> dict[str, str]:
    return dict(re.findall(r'<property\s+name="(\w+)"\s+value="([^"]*)"', xml))
