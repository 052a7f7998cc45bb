"""Glob matching that is safe for patterns from the scanned repo."""

import re
from collections.abc import Callable, Iterable
from functools import lru_cache

import regex

from gapscan.repo import limits
from gapscan.repo.paths import ancestors

_HARMLESS_STARS = 2
_BRACES = re.compile(r"\{([^{}]*,[^{}]*)\}")
_PIECE = re.compile(r"(?<![^/])\*\*/|\*+|\?|\[[!^]?\]?[^\]]*\]|\\.|[^*?\[\\]+|.", re.DOTALL)


def has_wildcard(pattern: str) -> bool:
    return "*" in pattern or "?" in pattern or "[" in pattern or "{" in pattern


def expand_braces(pattern: str) -> list[str]:
    done: list[str] = []
    waiting = [pattern]
    while waiting and len(done) < limits.GLOB_ALTERNATIVES:
        current = waiting.pop()
        if braces := _BRACES.search(current):
            before, after = current[: braces.start()], current[braces.end() :]
            waiting.extend(before + choice + after for choice in reversed(braces[1].split(",")))
        else:
            done.append(current)
    return done


def _translated(piece: str) -> str:
    if piece == "**/":
        return "(?:.*/)?"
    if piece[0] == "*":
        return "[^/]*" if piece == "*" else ".*"
    if piece == "?":
        return "[^/]"
    if piece[0] == "[" and len(piece) > 2:
        return "[^" + piece[2:] if piece[1] == "!" else piece
    return regex.escape(piece[1] if piece[0] == "\\" and len(piece) == 2 else piece)


@lru_cache(maxsize=4096)
def matcher(pattern: str) -> Callable[[str], object]:
    """The test that `matches` makes, for trying on many paths."""
    pattern = pattern.removeprefix("./")
    if not has_wildcard(pattern):
        return pattern.__eq__
    if len(pattern) > limits.GLOB_CHARACTERS:
        return lambda path: False
    choices = [_PIECE.findall(choice) for choice in expand_braces(pattern)]
    try:
        compiled = regex.compile("|".join("".join(map(_translated, pieces)) for pieces in choices), regex.DOTALL)
    except regex.error:
        return lambda path: False
    if sum(piece[0] == "*" for pieces in choices for piece in pieces) <= _HARMLESS_STARS:
        return compiled.fullmatch  # watching the clock costs more than the match

    def in_time(path: str) -> object:
        try:
            return compiled.fullmatch(path, timeout=limits.GLOB_SECONDS)
        except TimeoutError:
            return False

    return in_time


def matches(pattern: str, path: str) -> bool:
    """Match the whole path: `*` stays in one folder, `**` crosses folders, and `{a,b}` gives choices."""
    return bool(matcher(pattern)(path))


def matches_like_gitignore(pattern: str, path: str) -> bool:
    """A bare name matches at any depth, a leading or inner slash anchors, and a folder covers all that it holds."""
    body = pattern.rstrip("/")
    anchored = body.removeprefix("/") if "/" in body else f"**/{body}"
    candidates = ancestors(path)[1 if pattern.endswith("/") else 0 : -1]
    return any(matches(anchored, candidate) for candidate in candidates)


def last_match(patterns: Iterable[str], path: str) -> int | None:
    """The index of the gitignore line that covers the path, or None if none does or a later `!` line takes it back."""
    found = None
    for index, line in enumerate(map(str.strip, patterns)):
        if line and line[0] != "#" and matches_like_gitignore(line.removeprefix("!"), path):
            found = None if line[0] == "!" else index
    return found
