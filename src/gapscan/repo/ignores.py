""".gitignore, for a folder that git does not list."""

import os
from contextlib import suppress

import regex
from msgspec import Struct
from pathspec import GitIgnoreSpec

from gapscan.repo import limits


class Ignores(Struct, frozen=True):
    patterns: tuple[tuple[str, regex.Pattern[str], bool], ...] = ()  # folder prefix, pattern, whether it ignores

    def adding(self, prefix: str, gitignore: bytes) -> Ignores:
        added = []
        for line in os.fsdecode(gitignore).removeprefix("\ufeff").splitlines():
            with suppress(ValueError, regex.error):  # git skips a line that is no pattern, too
                for pattern in GitIgnoreSpec.from_lines([line[: limits.GLOB_CHARACTERS]], backend="simple").patterns:
                    if pattern.regex:
                        # Compiled again because only `regex` can be given a time-out.
                        added.append((prefix, regex.compile(pattern.regex.pattern), bool(pattern.include)))
        return Ignores((*self.patterns, *added))

    def covers(self, path: str) -> bool:
        """A folder's path ends in "/"."""
        for prefix, pattern, ignores in reversed(self.patterns):
            with suppress(TimeoutError):
                if pattern.search(path[len(prefix) :], timeout=limits.GLOB_SECONDS):
                    return ignores
        return False
