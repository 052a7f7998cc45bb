"""Glob matching that is safe for patterns from the scanned repo."""

from collections.abc import Iterable
from functools import lru_cache

import regex

from gapscan.repo import limits
from gapscan.repo.paths import ancestors

_BRACES = regex.compile(r"\{([^{}]*,[^{}]*)\}")
_PIECE = regex.compile(r"(?<=^|/)\*\*/|\*+|\?|\[[!^]?\]?[^\]]*\]|\\.|[^*?\[\\]+|.", regex.DOTALL)


def has_wildcard(pattern: str) -> bool:
    return any(mark in pattern for mark in "*?[{")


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
def _compiled(pattern: str) -> regex.Pattern[str] | None:
    if len(pattern) > limits.GLOB_CHARACTERS:
        return None
    choices = ("".join(map(_translated, _PIECE.findall(choice))) for choice in expand_braces(pattern))
    try:
        return regex.compile("|".join(choices), regex.DOTALL)
    except regex.error:
        return None


def matches(pattern: str, path: str) -> bool:
    """Match the whole path: `*` stays in one folder, `**` crosses folders, and `{a,b}` gives choices."""
    pattern = pattern.removeprefix("./")
    if not has_wildcard(pattern):
        return pattern == path
    compiled = _compiled(pattern)
    try:
        return bool(compiled and compiled.fullmatch(path, timeout=limits.GLOB_SECONDS))
    except TimeoutError:
        return False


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
