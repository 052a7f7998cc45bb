""".gitignore, for a folder that git does not list."""

import os
from collections.abc import Callable

from msgspec import Struct

from gapscan.repo import globs


class _Line(Struct, frozen=True):
    prefix: str  # the folder of its .gitignore
    matches: Callable[[str], object]
    only_folders: bool
    ignores: bool


class Ignores(Struct, frozen=True):
    lines: tuple[_Line, ...] = ()

    def adding(self, prefix: str, gitignore: bytes) -> Ignores:
        added = []
        for line in map(str.rstrip, os.fsdecode(gitignore).removeprefix("\ufeff").splitlines()):
            if line and line[0] != "#":
                pattern = globs.anchored(line.removeprefix("!").replace("{", r"[\x7b]"))  # to git, a plain brace
                added.append(_Line(prefix, globs.matcher(pattern), line.endswith("/"), line[0] != "!"))
        return Ignores((*self.lines, *added))

    def covers(self, path: str) -> bool:
        """By its own name, whatever holds for the folders above it. A folder's path ends in "/"."""
        bare = path.removesuffix("/")
        for line in reversed(self.lines):
            if (bare != path or not line.only_folders) and line.matches(bare[len(line.prefix) :]):
                return line.ignores
        return False
