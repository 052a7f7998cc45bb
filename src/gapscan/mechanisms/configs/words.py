"""The words in a key or a path, and what they say about it."""

import re
from collections.abc import Iterable
from functools import cache
lazy from difflib import get_close_matches

from gapscan import knowledge

_WORD = re.compile(r"[A-Z]+(?![a-z])|[A-Z]?[a-z]+|\d+")


@cache
def listed(name: str) -> frozenset[str]:
    """One of the lists in rules/configs.toml, as "table.key"."""
    table, key = name.split(".")
    return frozenset(knowledge.load("configs")[table][key])


def words_of(name: str) -> list[str]:
    return [word.lower() for word in _WORD.findall(name)]


def says(name: str, kind: str) -> bool:
    """Whether a word of the name, or its singular, is in that list of words."""
    known = listed(f"words.{kind}")
    return any(word in known or word.removesuffix("s") in known for word in words_of(name))


def folded(name: str) -> str:
    """The same for every way of casing and joining its words."""
    return name.lower().replace("_", "").replace("-", "")


def spellings(key: str) -> list[str]:
    """The ways in which code might write the key."""
    words = words_of(key)
    if not words:
        return [key]
    snake, pascal = "_".join(words), "".join(map(str.capitalize, words))
    return list(dict.fromkeys([key, snake, "-".join(words), snake.upper(), pascal, pascal[0].lower() + pascal[1:]]))


def meant(key: str, known: Iterable[str]) -> str:
    """The known key that this one is a likely slip for; empty if there is none."""
    by_fold = {folded(name): name for name in sorted(known) if name != key}
    close = get_close_matches(folded(key)[:80], list(by_fold), n=1, cutoff=0.8)
    if not close:
        return ""
    differing = set(words_of(key)) ^ set(words_of(by_fold[close[0]]))
    is_counterpart = any(word.isdigit() for word in differing) or differing == {"min", "max"}
    return "" if is_counterpart else by_fold[close[0]]
