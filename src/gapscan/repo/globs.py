"""Glob matching that is safe for patterns from the scanned repo."""

import re
from collections.abc import Callable, Iterable
from functools import lru_cache
from itertools import pairwise

import regex

from gapscan.repo import limits
from gapscan.repo.paths import ancestors

_HARMLESS_STARS = 2
_BRACES = re.compile(r"\{([^{}]*,[^{}]*)\}")
_PIECE = re.compile(r"(?<![^/])\*\*/|\*+|\?|\[[!^]?\]?[^\]]*\]|\\.|[^*?\[\\]+|.", re.DOTALL)


def has_wildcard(pattern: str) -> bool:
    return "*" in pattern or "?" in pattern or "[" in pattern or "{" in pattern


def expand_braces(pattern: str) -> list[str]:
    if len(pattern) > limits.GLOB_CHARACTERS:
        return [pattern]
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


def longest_literal(pattern: str) -> str:
    """A text that every match of this pattern, which has no braces, holds."""
    return max((piece for piece in _PIECE.findall(pattern) if piece[0] not in "*?[\\"), key=len, default="")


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


def _expression(pieces: list[str]) -> str:
    """What stands between two stars is taken at its first fit, which is always enough, so nothing backtracks there."""
    parts = list(map(_translated, pieces))
    stars = [index for index, piece in enumerate(pieces) if piece[0] == "*"]
    for star, following in pairwise(stars):
        if pieces[star] == "*":
            parts[star] = "(?>[^/]*?"
            parts[following - 1] += ")"
    return "".join(parts)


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
        compiled = regex.compile("|".join(map(_expression, choices)), regex.DOTALL)
    except regex.error:
        return lambda path: False
    if sum(piece[0] == "*" for pieces in choices for piece in pieces) <= _HARMLESS_STARS:
        return compiled.fullmatch  # watching the clock costs more than the match

    is_given_up = False

    def in_time(path: str) -> object:
        nonlocal is_given_up
        try:
            return not is_given_up and compiled.fullmatch(path, timeout=limits.GLOB_SECONDS)
        except TimeoutError:
            is_given_up = True
            return False

    return in_time


def matches(pattern: str, path: str) -> bool:
    """Match the whole path: `*` stays in one folder, `**` crosses folders, and `{a,b}` gives choices."""
    return bool(matcher(pattern)(path))


def anchored(pattern: str) -> str:
    """A gitignore line as a glob: a bare name matches at any depth, and a leading or inner slash anchors."""
    body = pattern.rstrip("/")
    return body.removeprefix("/") if "/" in body else f"**/{body}"


def matches_like_gitignore(pattern: str, path: str) -> bool:
    """A folder covers all that it holds."""
    glob = anchored(pattern)
    candidates = ancestors(path)[1 if pattern.endswith("/") else 0 : -1]
    return any(matches(glob, candidate) for candidate in candidates)


def last_match(patterns: Iterable[str], path: str) -> int | None:
    """The index of the gitignore line that covers the path, or None if none does or a later `!` line takes it back."""
    found = None
    for index, line in enumerate(map(str.strip, patterns)):
        if line and line[0] != "#" and matches_like_gitignore(line.removeprefix("!"), path):
            found = None if line[0] == "!" else index
    return found
