"""The patterns and word lists of rules/own_checks.toml, each compiled when first needed."""

import re
from functools import cache, lru_cache

from msgspec import Struct

from gapscan import knowledge
from gapscan.repo import suffix_of


def table(section: str) -> knowledge.Table:
    found: knowledge.Table = knowledge.load("own_checks")[section]
    return found


@cache
def idiom(name: str) -> re.Pattern[str]:
    """The pattern at `section.key`."""
    section, _, key = name.partition(".")
    return re.compile(table(section)[key], re.MULTILINE)


def has(name: str, text: str) -> bool:
    return idiom(name).search(text) is not None


def holds(name: str, text: str) -> bool:
    """For a list of plain texts, which are quicker to find in a whole file than a pattern is."""
    section, _, key = name.partition(".")
    return any(map(text.__contains__, table(section)[key]))


@cache
def word_list(name: str) -> frozenset[str]:
    section, _, key = name.partition(".")
    return frozenset(table(section)[key].split())


class Framework(Struct, frozen=True):
    """How one language writes and runs its tests."""

    name: str
    files: re.Pattern[str]
    test: re.Pattern[str]
    suite: re.Pattern[str]
    runners: tuple[tuple[str, ...], ...]
    walk_hints: tuple[str, ...]

    def may_walk(self, text: str) -> bool:
        return any(map(text.__contains__, self.walk_hints))


@cache
def suffixes_of_tests() -> dict[str, str]:
    return {suffix: name for name, entry in table("tests").items() for suffix in entry["suffixes"]}


@cache
def framework_named(name: str) -> Framework:
    entry = table("tests")[name]
    files, test, suite = (re.compile(entry[key]) for key in ("files", "test", "suite"))
    runners = tuple(tuple(runner.split()) for runner in entry["runners"])
    return Framework(name, files, test, suite, runners, tuple(entry["walk_hints"]))


@lru_cache(maxsize=65536)
def framework_of(path: str) -> Framework | None:
    """None unless the file is named as a test file is."""
    name = suffixes_of_tests().get(suffix_of(path))
    return framework_named(name) if name and framework_named(name).files.search(path) else None
