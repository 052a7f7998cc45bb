"""The files that an instruction file points to: its `@` imports, and the documents that it orders read."""

import re
from collections.abc import Iterator
from typing import NamedTuple

from gapscan.prose.language import Lexicon, lexicon_for
from gapscan.repo import Repo, folder_of, join

_FENCE = re.compile(r"[\s>]*+(`{3,}+(?!.*`)|~{3,}+)")
_COMMENT = re.compile(r"^[ \t]*+<!--.*?(?:-->|\Z)", re.DOTALL | re.MULTILINE)
_SPAN = re.compile(r"`++[^`]*+`*+")
_IMPORT = re.compile(r"(?<![^\s*_])@((?:\\ |[\w./~-])++)")
_DOCUMENT = re.compile(r"(?<![\w./%:-])[\w./%-]+\.(?:md|mdc|mdx|rst|txt)\b")
_LINK_OR_DOCUMENT = re.compile(rf"\[[^\[\]]*+\]\(|{_DOCUMENT.pattern}")
_SHARED_FILE = re.compile(r"(?<![\w./-])(?:[\w.-]*+/)*(?:AGENTS|CLAUDE|GEMINI)\.md\b")
_FOR_OTHERS = re.compile(
    r"\b(?:ignore|(?:not|never|don't) (?:read|follow|load)|is (?:only )?for (?!all|every))", re.IGNORECASE
)
_SENTENCE_END = re.compile(r"[.!?]\s")
_BULLET = re.compile(r"\s*+(?:[-*+]|\d++[.)])\s")


class Import(NamedTuple):
    target: str  # as written, without its @
    line: int


def _prose_lines(text: str) -> Iterator[tuple[int, str]]:
    """The numbered lines outside code fences and comments."""
    fence = ""
    for number, line in enumerate(_COMMENT.sub(lambda found: "\n" * found[0].count("\n"), text).split("\n"), 1):
        marks = _FENCE.match(line)
        if marks and marks[1].startswith(fence):
            fence = "" if fence else marks[1]
        elif not fence:
            yield number, line


def imports_of(text: str) -> tuple[Import, ...]:
    """Each `@path` outside code. A mention such as @octocat looks the same, and names no file."""
    if "@" not in text:
        return ()
    return tuple(
        Import(target.replace("\\ ", " ").rstrip("._"), number)
        for number, line in _prose_lines(text)
        if "@" in line
        for target in _IMPORT.findall(_SPAN.sub("``", line))
    )


def resolve_import(repo: Repo, importer: str, target: str) -> str | None:
    """The file that an import loads; None if the repo holds no such file."""
    path = join(folder_of(importer), target)
    return path if repo.is_file(path) else None


def _orders_reading(sentence: str, lexicon: Lexicon) -> bool:
    found = lexicon.classes(_LINK_OR_DOCUMENT.sub(" ", sentence))
    return "read" in found or ("see" in found and "binding_document" in found)


def ordered_reading(repo: Repo, path: str, text: str) -> Iterator[str]:
    """The documents that a sentence, or the line that introduces their list, tells the reader to read or follow."""
    introduction, lexicon = "", lexicon_for(text)
    for _, line in _prose_lines(text):
        listed = _BULLET.match(line)
        if not listed and line.strip():
            introduction = line if line.rstrip("* ").endswith(":") or line[0] == "#" else ""
        for sentence in _SENTENCE_END.split(line) if _DOCUMENT.search(line) else ():
            names = _DOCUMENT.findall(sentence)
            if names and (_orders_reading(sentence, lexicon) or (listed and _orders_reading(introduction, lexicon))):
                for name in (name.replace("%20", " ") for name in names):
                    if found := resolve_import(repo, path, name) or resolve_import(repo, "", name.lstrip("/")):
                        yield found


def referrals(repo: Repo, path: str, text: str) -> Iterator[str]:
    """The other agents' instruction files that it names, unless it only says whose they are."""
    for _, line in _prose_lines(text) if _SHARED_FILE.search(text) else ():
        for name in _SHARED_FILE.findall(line) if not _FOR_OTHERS.search(line) else ():
            if found := resolve_import(repo, path, name) or resolve_import(repo, "", name.lstrip("/")):
                yield found
