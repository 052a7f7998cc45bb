"""The shortcuts that a line or two gives away, by the patterns in rules/shortcuts.toml."""

import re
from collections.abc import Iterator

from msgspec import Struct

from gapscan import knowledge
from gapscan.mechanisms.configs.outline import JAVASCRIPT
from gapscan.mechanisms.configs.sources import blanked, line_at, tokens
from gapscan.repo import suffix_of

Place = tuple[int, str]  # a line, and what is there


class Idiom(Struct, frozen=True):
    pattern: str
    needles: tuple[str, ...]  # a file without any of these is passed over
    in_comment: bool
    unless: str  # a pattern that clears a match, sought in it and in the lines just above

    def places(self, path: str, text: str) -> Iterator[Place]:
        if not any(needle in text for needle in self.needles):
            return
        pattern = re.compile(self.pattern, re.MULTILINE)
        matches = [found for found in pattern.finditer(text) if not self._is_excused(found)][:20]
        if not matches:
            return
        if self.in_comment:
            starts = {token.start() for token in tokens(path, text) if token.lastgroup == "comment"}
            real = [found for found in matches if found.start() in starts]
        else:
            code = blanked(path, text, strings=True)
            real = [found for found in matches if code.startswith(found[0][:2], found.start())]
        yield from ((line_at(text, found.start()), " ".join(found[0].split())[:80]) for found in real)

    def _is_excused(self, found: re.Match[str]) -> bool:
        above = found.string[max(found.start() - 400, 0) : found.end()].split("\n")[-6:]
        return bool(self.unless and re.search(self.unless, "\n".join(above)))


def language_of(path: str) -> str:
    return "javascript" if path.endswith(JAVASCRIPT) else {".py": "python", ".go": "go"}.get(suffix_of(path), "rust")


def idioms_of(shortcut: str) -> dict[str, list[Idiom]]:
    """By language."""
    idioms: dict[str, list[Idiom]] = {}
    for entry in knowledge.load("shortcuts")[shortcut].get("idioms", ()):
        idiom = Idiom(
            entry["pattern"], tuple(entry["needles"]), entry.get("in_comment", False), entry.get("unless", "")
        )
        idioms.setdefault(entry["language"], []).append(idiom)
    return idioms
