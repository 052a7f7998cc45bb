"""What a command checks and whether it can fail, by rules/pipelines/checks.toml."""

from collections.abc import Sequence
from enum import StrEnum
from functools import cache, lru_cache
from itertools import pairwise

from msgspec import Struct

from gapscan import knowledge
from gapscan.knowledge import Table

_COMPARISONS = ("diff", "diff-index", "diff-files", "status", "ls-files")
_EXITS_ON_DIFFERENCE = ("--exit-code", "--quiet")


class Manner(StrEnum):
    """What a check does about a violation."""

    FAILS = "fails"
    REWRITES = "rewrites"
    PRINTS = "prints"
    PASSES = "passes"


class Check(Struct, frozen=True):
    key: str
    facts: Table
    flags: frozenset[str]  # its words, and each option joined to its value by "="

    @property
    def kinds(self) -> list[str]:
        return list(self.facts["is"])

    @property
    def tools(self) -> list[str]:
        return list(self.facts.get("tool", [self.key]))

    @property
    def language(self) -> str:
        return str(self.facts.get("for", ""))

    def covers_kind(self, kind: str) -> bool:
        return kind in self.facts["is"] or kind in self.facts.get("also", ())

    def given(self, group: str) -> str:
        """The first option of the group that the command has."""
        return next((flag for flag in self.facts.get(group, ()) if flag in self.flags), "")

    @property
    def lets_warnings_pass(self) -> bool:
        return "strict_with" in self.facts and not self.given("strict_with")

    @property
    def how_to_compare(self) -> str:
        flags = self.facts.get("checks_with")
        return f"Run it with `{flags[0]}` in place of rewriting." if flags else "Follow it with `git diff --exit-code`."

    def manner(self, kind: str = "") -> Manner:
        """A linter that is told to fix still fails on what it cannot fix, so the kind of violation matters."""
        if self.given("passes_with") or ("fails_with" in self.facts and not self.given("fails_with")):
            return Manner.PASSES
        if (kind or self.kinds[0]) == "lint" and "lint" in self.kinds:
            return Manner.FAILS
        if self.given("rewrites_with"):
            return Manner.REWRITES
        if "checks_with" not in self.facts or self.given("checks_with"):
            return Manner.FAILS
        return Manner.PRINTS if self.given("prints_with") and "-w" not in self.flags else Manner.REWRITES


def _table() -> Table:
    return knowledge.load("pipelines/checks")


@cache
def _by_program() -> dict[str, list[str]]:
    keys: dict[str, list[str]] = {}
    for key in sorted(_table()["checks"], key=len, reverse=True):
        keys.setdefault(key.split()[0], []).append(key)
    return keys


@cache
def programs() -> frozenset[str]:
    return frozenset(_by_program())


def suffixes(language: str) -> list[str]:
    return list(_table()["languages"].get(language, ()))


def side_languages() -> list[str]:
    return list(_table()["side_languages"])


@cache
def code_suffixes() -> list[str]:
    return [suffix for name, each in _table()["languages"].items() if name not in side_languages() for suffix in each]


def kinds_of_tool(tool: str) -> set[str]:
    checks = _table()["checks"].items()
    return {kind for key, facts in checks if tool in facts.get("tool", [key]) for kind in facts.get("is", ())}


@lru_cache(maxsize=8192)
def check_of(argv: tuple[str, ...]) -> Check | None:
    key = next((key for key in _by_program().get(argv[0], ()) if _has_in_order(argv, key.split())), None)
    if key is None or not (facts := _table()["checks"][key]):
        return None
    flags = {*argv, *(word.partition("=")[0] for word in argv), *map("=".join, pairwise(argv))}
    is_idle = not flags.isdisjoint([*_table()["idle_with"], *facts.get("idle_with", ())]) or argv[1:] == ("version",)
    return None if is_idle else Check(key, facts, frozenset(flags))


def _has_in_order(argv: Sequence[str], wanted: Sequence[str]) -> bool:
    words = iter(argv)
    return all(word in words for word in wanted)


def is_comparison(argv: Sequence[str]) -> bool:
    """Whether it compares files, or asks git if the checkout has changed, as opposed to what a branch changes."""
    if argv[0] in ("diff", "cmp"):
        return True
    if argv[0] != "git" or not (verb := next((word for word in argv[1:4] if word in _COMPARISONS), "")):
        return False
    words = list(argv[argv.index(verb) + 1 :])
    before_paths = words[: words.index("--")] if "--" in words else words
    if verb == "ls-files":
        return not {"-m", "--modified", "-o", "--others"}.isdisjoint(words)
    is_history = any(".." in word or word.startswith(("origin/", "HEAD~", "HEAD^")) for word in before_paths)
    return not is_history and "--check" not in words


def finding(argv: tuple[str, ...]) -> tuple[int, str]:
    """The status and output with which the command reports what it is there to find."""
    if is_comparison(argv):
        return int(argv[0] != "git" or any(flag in argv for flag in _EXITS_ON_DIFFERENCE)), " M changed.txt\n"
    check = check_of(argv)
    if check and check.manner() is Manner.PRINTS:
        return 0, "changed.txt\n"
    return failing_status(argv, check.facts.get("status", 1) if check else 1), "error\n"


def failing_status(argv: Sequence[str], status: int) -> int:
    """How the command ends when something inside it has ended with this status."""
    return 2 if argv[0] == "make" else status
