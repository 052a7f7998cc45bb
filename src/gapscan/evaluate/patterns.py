"""The one way to run a pattern from the scanned repo: compiling is capped and matching has a time limit."""

import re
from collections.abc import Callable
from functools import cached_property, lru_cache
from itertools import islice
from typing import Any

import regex

from gapscan.evaluate.dialects import Dialect, PatternError, translate
from gapscan.evaluate.machine import MOST_CHARACTERS, LostError
from gapscan.evaluate.values import HOLE

__all__ = ["Dialect", "Match", "Pattern", "PatternError", "compile_pattern"]

Match = regex.Match[str]

MOST_LENGTH = 20_000
MOST_UNROLLED = 50_000  # `regex` writes counted repeats out in full, and its time-out does not cover compiling
MOST_MATCHES = 50_000
SECONDS = 0.25

_FLAGS = {"i": regex.IGNORECASE, "m": regex.MULTILINE, "s": regex.DOTALL, "x": regex.VERBOSE, "a": regex.ASCII}
_POSIX = (Dialect.BRE, Dialect.ERE, Dialect.BASH, Dialect.AWK)
_SIZE_TOKEN = re.compile(r"\\.|\{[\s\d,]*\}|.", re.DOTALL)
_TOO_SLOW = "a regular expression takes too long to follow"


class Pattern:
    """Any method may raise LostError. Only `test` knows about HOLE; ask `is_known` before the others."""

    def __init__(self, source: str, dialect: Dialect, flags: str) -> None:
        if len(source) > MOST_LENGTH:
            raise LostError("a regular expression is too long to follow")
        self.source, self.dialect, self._letters = source, dialect, flags
        self._translated = translate(source, dialect, flags)
        _check_size(self._translated)
        crosses_lines = dialect in (*_POSIX, Dialect.GLOB) and "m" not in flags
        implied = "s" * crosses_lines
        self._flags = regex.VERSION0 | sum(value for letter, value in _FLAGS.items() if letter in flags + implied)
        self._quick = self._compile(self._flags)
        self._explosive = False
        self.groups: int = self._quick.groups
        self.groupindex: dict[str, int] = dict(self._quick.groupindex)

    def _compile(self, flags: int) -> regex.Pattern[str]:
        try:
            return regex.compile(self._translated, flags, cache_pattern=False)
        except regex.error as error:
            raise PatternError(str(error)) from None
        except RecursionError, OverflowError, ValueError, KeyError:
            raise LostError("a regular expression is too complex to follow") from None

    @cached_property
    def _exact(self) -> regex.Pattern[str]:
        """POSIX takes the longest alternative and not the first, which only matters for where a match ends."""
        longest = self.dialect in _POSIX and "|" in self.source
        return self._compile(self._flags | regex.POSIX) if longest else self._quick

    def _timed[Result](self, run: Callable[..., Result], *arguments: Any) -> Result:
        if self._explosive:
            raise LostError(_TOO_SLOW)
        try:
            return run(*arguments, timeout=SECONDS)
        except TimeoutError, MemoryError:
            self._explosive = True
            raise LostError(_TOO_SLOW) from None

    def test(self, text: str) -> bool | None:
        """Whether it is found in the text (a GLOB must match all of it); None if that depends on a HOLE."""
        if HOLE in self.source:
            return None
        if self.dialect is Dialect.GLOB:
            return self._test_glob(text)
        found = self._timed(self._quick.search, text)
        if HOLE not in text:
            return found is not None
        if found and "(?" not in self.source and HOLE not in text[max(found.start() - 1, 0) : found.end() + 1]:
            return True
        return None

    def _test_glob(self, text: str) -> bool | None:
        matched = self._timed(self._quick.fullmatch, text) is not None
        if HOLE not in text:
            return matched
        if any(character in self.source for character in "?[(\\"):
            return None
        if matched:
            return True  # only a star can have taken the HOLE
        head, tail = self.source.partition("*")[0], self.source.rpartition("*")[2]
        start, end = text.partition(HOLE)[0], text.rpartition(HOLE)[2]
        fits = (head.startswith(start) or start.startswith(head)) and (tail.endswith(end) or end.endswith(tail))
        return None if fits or self._flags & regex.IGNORECASE else False

    def may_occur_in(self, text: str) -> bool:
        """False only if no line of the text matches, which saves trying each line."""
        if HOLE in text or re.search(r"\(\?|\\[AZz`']", self.source):
            return True
        return compile_pattern(self.source, self.dialect, self._letters + "m").test(text) is not False

    def as_word(self) -> Pattern:
        """The same pattern, matching only between characters that are not part of a word."""
        source = rf"(?<!\w)(?:{self._translated})(?!\w)"
        return compile_pattern(source, Dialect.PCRE, self._letters)

    def search(self, text: str, start: int = 0) -> Match | None:
        return self._timed(self._exact.search, text, start)

    def match(self, text: str, start: int = 0) -> Match | None:
        return self._timed(self._exact.match, text, start)

    def fullmatch(self, text: str) -> Match | None:
        return self._timed(self._exact.fullmatch, text)

    def find_all(self, text: str) -> list[Match]:
        found = self._timed(lambda timeout: list(islice(self._exact.finditer(text, timeout=timeout), MOST_MATCHES)))
        if len(found) == MOST_MATCHES:
            raise LostError("a regular expression matches too often to follow")
        if self.dialect not in _POSIX:
            return found
        ends = {match.end() for match in found if match[0]}  # POSIX tools skip an empty match right after another
        return [match for match in found if match[0] or match.start() not in ends]

    def sub(self, replace: Callable[[Match], str], text: str, count: int = 0) -> str:
        """Replace the first `count` matches, or all of them for 0."""
        pieces, position, size = [], 0, 0
        for match in self.find_all(text)[: count or None]:
            pieces += [text[position : match.start()], replace(match)]
            position, size = match.end(), size + len(pieces[-1])
            if size > MOST_CHARACTERS:
                raise LostError("it builds a value too large to follow")
        return "".join(pieces) + text[position:]

    def split(self, text: str, count: int = 0) -> list[str | None]:
        """As Python's `re.split`: what groups captured comes between the pieces."""
        pieces: list[str | None] = []
        position = 0
        for match in self.find_all(text)[: count or None]:
            pieces += [text[position : match.start()], *match.groups()]
            position = match.end()
        return [*pieces, text[position:]]


@lru_cache(maxsize=4096)
def compile_pattern(source: str, dialect: Dialect, flags: str = "") -> Pattern:
    """`flags` holds any of i, m, s, x and a (ASCII). Raises PatternError if it is invalid, LostError if too large."""
    return Pattern(source, dialect, flags)


def _check_size(translated: str) -> None:
    if "{" not in translated:
        return
    # Brackets and comments may hold parentheses, so nesting is not trusted: a repeated group counts as all before it.
    size, previous = 0, ""
    for token in _SIZE_TOKEN.findall(translated):
        if len(token) > 2 and token[0] == "{":
            least = int("".join(token[1:-1].partition(",")[0].split())[:9] or 0)
            size = size * max(least, 1) if previous in (")", "}") else size + least
        else:
            size += 1
        previous = previous if token.isspace() else token[-1] if token[0] != "\\" else ""
        if size > MOST_UNROLLED:
            raise LostError("a regular expression repeats too much to follow")
