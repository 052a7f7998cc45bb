"""One way in which a tool is started: its flags, its targets and its folder."""

import re
from collections.abc import Collection, Iterable, Mapping
from functools import lru_cache

from msgspec import Struct, field

from gapscan.evaluate.values import is_known
from gapscan.evaluate.world import ROOT
from gapscan.mechanisms.runs import Run
from gapscan.repo import globs, is_under, join

_EXTGLOB = re.compile(r"([?@+*])\(([^()]*)\)")


@lru_cache(maxsize=4096)
def _plain_pieces(pattern: str) -> list[str]:
    """Text that any matching path must hold."""
    return re.findall(r"\w+", re.split(r"[{(\[]", pattern, maxsplit=1)[0])


def may_match(pattern: str, path: str) -> bool:
    return all(map(path.__contains__, _plain_pieces(pattern)))


def glob_matches(pattern: str, path: str) -> bool:
    """As `globs.matches`, with the `?(a|b)` and `@(a|b)` that JavaScript tools take. A repeat counts as one."""

    def as_braces(group: re.Match[str]) -> str:
        choices = group[2].split("|") + [""] * (group[1] in "?*")
        return f"{{{','.join(choices)}}}" if len(choices) > 1 else choices[0]

    if not may_match(pattern, path):
        return False  # most patterns end here, and are never compiled
    return globs.matches(_EXTGLOB.sub(as_braces, pattern), path)


def split_arguments(words: Iterable[str], valued: Collection[str]) -> tuple[list[tuple[str, str]], list[str]]:
    """The flags with their values, and the other words. `valued` lists the flags that take a value."""
    flags, others = [], []
    remaining = iter(words)
    for word in remaining:
        name, equals, value = word.partition("=")
        if not word.startswith("-"):
            others.append(word)
        elif word in valued:
            flags.append((word, next(remaining, "")))
        elif word[:2] in valued and name not in valued:
            flags.append((word[:2], word[2:]))
        else:
            flags.append((name, value) if equals else (word, ""))
    return flags, others


def split_list(texts: Iterable[str]) -> list[str]:
    """The items of lists that are written with commas or spaces."""
    return [item for text in texts for item in text.replace(",", " ").split()]


class Use(Struct, frozen=True, eq=False):
    folder: str
    command: str = ""  # as in the tool's `commands`
    flags: tuple[tuple[str, str], ...] = ()
    targets: tuple[str, ...] = ()
    run: Run | None = None  # None for a tool that is configured, as a person would start it by hand
    env: Mapping[str, str] = field(default_factory=dict)

    @property
    def words(self) -> tuple[str, ...]:
        return self.run.argv[1:] if self.run else ()

    def has(self, *names: str) -> bool:
        """A name may come with its value, as `--max-warnings=0`."""
        return any(name in names or f"{name}={value}" in names for name, value in self.flags)

    def values(self, *names: str) -> list[str]:
        return [value for name, value in self.flags if name in names]

    def value(self, *names: str) -> str:
        return next(reversed(self.values(*names)), "")

    def path_of(self, word: str) -> str:
        """A path on the command line, from the root."""
        return join(word.removeprefix(ROOT).lstrip("/")) if word.startswith(ROOT) else join(self.folder, word)

    def reaches(self, path: str) -> bool:
        """Whether its targets include the file. No target, or one that is not known, stands for the whole folder."""
        if self.run and not self.run.covers(path):
            return False
        targets = [target if is_known(target) else "." for target in self.targets if not target.startswith("!")]
        places = [self.path_of(target.removesuffix("...")) for target in targets] or [self.folder]
        return any(is_under(path, place) or glob_matches(place, path) for place in places)
