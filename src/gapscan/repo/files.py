"""The one way to the scanned repo's files. Nothing outside the root is read, and nothing raises."""

import codecs
import os
import unicodedata
from bisect import bisect_left
from collections import defaultdict
from collections.abc import Callable, Hashable
from contextlib import suppress
from functools import cached_property
from typing import Any

lazy from charset_normalizer import from_bytes  # slow to import, and seldom needed

from gapscan import crashes
from gapscan.model import NotRead
from gapscan.repo import globs, limits
from gapscan.repo.documents import Node, ParseError
from gapscan.repo.json_lines import parse_json
from gapscan.repo.paths import ancestors, folder_of, join, suffix_of
from gapscan.repo.stores import Mode, Store, UnreadableError
from gapscan.repo.toml_lines import parse_toml
from gapscan.repo.yaml_lines import parse_yaml

_ENCODINGS = ["utf_8", "utf_16", "utf_16_le", "utf_16_be", "utf_32", "cp1252"]
_UTF16_MARKS = (codecs.BOM_UTF16_LE, codecs.BOM_UTF16_BE)


def _with_plain_newlines(text: str) -> str:
    return text.replace("\r\n", "\n") if "\r" in text else text


def decoded(content: bytes) -> str | None:
    """Text in whichever encoding an editor saved it."""
    if b"\0" not in content:
        with suppress(UnicodeDecodeError):
            return _with_plain_newlines(content.decode("utf-8-sig"))
    readings = from_bytes(content, steps=1, threshold=100, cp_isolation=_ENCODINGS, preemptive_behaviour=False)
    reading = min(readings, key=lambda match: match.encoding == "cp1252", default=None)  # any bytes pass for that
    return None if reading is None else _with_plain_newlines(str(reading))


class Repo:
    def __init__(self, store: Store, earlier: Repo | None = None) -> None:
        """`earlier` is another version of the same repo; what was made of a text there is not made again."""
        self.store = store
        self._not_read: dict[str, NotRead] = {}
        self._unparsed: set[str] = set()
        self._resolved: dict[str, str | None] = {}
        self._globbed: dict[str, list[str]] = {}
        self._texts: dict[str, str | None] = {}
        self._documents: dict[tuple[str, Callable[[str, str], Node]], Node] = {}
        self._made: dict[tuple[Hashable, ...], Any] = earlier._made if earlier else {}

    def made[T](self, make: Callable[..., T], *arguments: Hashable) -> T:
        """The result of a pure function of a file's text, kept for every version of the repo that has that text."""
        key = (make, *arguments)
        if key not in self._made:
            self._made[key] = make(*arguments)
        result: T = self._made[key]
        return result

    # Listing

    @cached_property
    def paths(self) -> list[str]:
        """Every file and link, sorted."""
        return sorted(self.store.paths)

    @cached_property
    def _by_name(self) -> dict[str, list[str]]:
        index = defaultdict(list)
        for path in self.paths:
            index[path[path.rfind("/") + 1 :]].append(path)
        return index

    @cached_property
    def _by_suffix(self) -> dict[str, list[str]]:
        index = defaultdict(list)
        for path in self.paths:
            index[path[path.rfind(".") :]].append(path)
        return index

    def named(self, *names: str) -> list[str]:
        """The files with any of these names, at any depth."""
        return sorted(path for name in names for path in self._by_name.get(name, ()))

    def with_suffix(self, *suffixes: str) -> list[str]:
        return sorted(path for suffix in suffixes for path in self._by_suffix.get(suffix, ()))

    def starting_with(self, prefix: str) -> list[str]:
        return self.paths[bisect_left(self.paths, prefix) : bisect_left(self.paths, prefix + "\U0010ffff")]

    def under(self, folder: str) -> list[str]:
        return self.starting_with(folder + "/") if folder else self.paths

    @cached_property
    def _folders(self) -> list[str]:
        return sorted({path[: path.rfind("/") + 1] for path in self.paths})

    def in_folders_named(self, ending: str) -> list[str]:
        """The files under each folder whose path ends in this, at any depth."""
        mark = f"/{ending}/"
        tops = {f"/{folder}".partition(mark)[0] + mark for folder in self._folders if mark in f"/{folder}"}
        return [path for top in sorted(tops) for path in self.starting_with(top[1:])]

    def glob(self, pattern: str) -> list[str]:
        """The files that `globs.matches` accepts."""
        if pattern not in self._globbed:
            self._globbed[pattern] = self._glob(pattern)
        return self._globbed[pattern].copy()

    def _glob(self, pattern: str) -> list[str]:
        found: set[str] = set()
        for choice in globs.expand_braces(pattern.removeprefix("./")):
            start = choice.partition("*")[0].partition("?")[0].partition("[")[0]
            name, suffix = choice.rpartition("/")[2], suffix_of(choice)
            if not globs.has_wildcard(name):
                candidates = self.named(name)
            elif not start and suffix and not globs.has_wildcard(suffix):
                candidates = self.with_suffix(suffix)
            else:
                candidates = self.starting_with(start)
            literal = globs.longest_literal(choice.removeprefix("./"))
            if likely := [path for path in candidates if literal in path]:
                found.update(filter(globs.matcher(choice), likely))
        return sorted(found)

    def nearest(self, folder: str, *names: str) -> str | None:
        """The first of these files in the folder or the nearest one above it."""
        candidates = (join(above, name) for above in ancestors(folder) for name in names)
        return next(filter(self.is_file, candidates), None)

    # Links and modes

    def resolve(self, path: str) -> str | None:
        """The path with its links followed; None where they leave the repo or go round in a circle."""
        if path not in self._resolved:
            self._resolved[path] = self._follow_links(join(path))
        return self._resolved[path]

    def _link_on_the_way_to(self, path: str) -> str | None:
        while path and self.store.mode(path) is not Mode.LINK:
            path = folder_of(path)
        return path or None

    def _follow_links(self, path: str) -> str | None:
        for _ in range(limits.LINK_HOPS):
            if path.startswith(("/", "../")) or path == "..":
                return None
            link = self._link_on_the_way_to(path)
            if link is None:
                return path
            try:
                path = join(folder_of(link), os.fsdecode(self.store.read(link)) + path[len(link) :])
            except UnreadableError:
                return None
        return None

    def is_lost_link(self, path: str) -> bool:
        """Whether it is a link that leaves the repo or goes round in a circle."""
        return self.resolve(path) is None and self.store.mode(path) is Mode.LINK

    def _mode(self, path: str) -> Mode | None:
        if target := self.resolve(path):
            return self.store.mode(target)
        return Mode.EXECUTABLE if self.is_lost_link(path) else None  # not missing, so reading it lists it

    def is_file(self, path: str) -> bool:
        return self._mode(path) is not None

    def is_folder(self, path: str) -> bool:
        target = self.resolve(path)
        if not target:
            return target is not None
        position = bisect_left(self.paths, target + "/")
        return position < len(self.paths) and self.paths[position].startswith(target + "/")

    def is_executable(self, path: str) -> bool:
        """By git's mode where git tracks the file, since that is what every other clone gets."""
        return self._mode(path) is Mode.EXECUTABLE

    # Reading. `vital` marks an instruction file, a guard or a workflow: if it cannot be read, the gate cannot pass.

    @property
    def not_read(self) -> tuple[NotRead, ...]:
        return tuple(sorted(self._not_read.values()))

    def skip(self, path: str, why: str, *, vital: bool = False) -> None:
        """List a file as not read."""
        if path not in self._not_read or (vital and not self._not_read[path].vital):
            self._not_read[path] = NotRead(path, why, vital)

    def _raise_to_vital(self, path: str) -> None:
        """Only for a file that could not be read or parsed, and not for one that was merely followed in part."""
        if path in self._not_read and (self._texts.get(path) is None or path in self._unparsed):
            self.skip(path, self._not_read[path].why, vital=True)

    def read(self, path: str, *, vital: bool = False) -> bytes | None:
        """None for a file that is missing, or that cannot be read and is then listed. Bytes are not kept."""
        target = self.resolve(path)
        if target and self.store.mode(target):
            try:
                return self.store.read(target)
            except UnreadableError as error:
                self.skip(path, str(error), vital=vital)
        elif self.store.mode(path) is Mode.LINK and not self.is_folder(path):
            where = "leaves the repo or goes round in a circle" if target is None else "leads to no file"
            self.skip(path, f"a link that {where}", vital=vital)
        return None

    def text(self, path: str, *, vital: bool = False) -> str | None:
        """Code or configuration, which tools read as UTF-8."""
        if path not in self._texts:
            content = self.read(path)
            if content and content.startswith(_UTF16_MARKS) and suffix_of(path) != ".ps1":
                self.skip(path, "saved as UTF-16, and the tool that reads it expects UTF-8")
                content = None
            text = None if content is None else _with_plain_newlines(content.decode("utf-8-sig", "replace"))
            if text and crashes.has_crashed(text):
                self.skip(path, crashes.CRASHES_A_PARSER)
                text = None
            self._texts[path] = text
        if vital:
            self._raise_to_vital(path)
        return self._texts[path]

    def prose(self, path: str) -> str | None:
        """An instruction file, which need not be UTF-8."""
        content = self.read(path, vital=True)
        if content is None:
            return None
        text = self._texts[path] = decoded(content)
        if text is None:
            self.skip(path, "not text in UTF-8, UTF-16 or Windows-1252", vital=True)
        return text and unicodedata.normalize("NFC", text)  # as git and editors write the paths that it names

    def _document(self, path: str, parse: Callable[[str, str], Node], vital: bool) -> Node:
        if (path, parse) not in self._documents:
            text, document = self.text(path), Node(path, 1)
            try:
                document = self.made(parse, text, path) if text else document
            except ParseError as error:
                self.skip(path, str(error))
                self._unparsed.add(path)
            self._documents[path, parse] = document
        if vital:
            self._raise_to_vital(path)
        return self._documents[path, parse]

    def json(self, path: str, *, vital: bool = False) -> Node:
        """Comments and trailing commas are allowed. A missing or broken file gives an empty node."""
        return self._document(path, parse_json, vital)

    def yaml(self, path: str, *, vital: bool = False) -> Node:
        return self._document(path, parse_yaml, vital)

    def toml(self, path: str, *, vital: bool = False) -> Node:
        return self._document(path, parse_toml, vital)

    def document(self, path: str, *, vital: bool = False) -> Node:
        """By its suffix. A name such as `.prettierrc` may hold JSON or YAML, and YAML reads both."""
        parse = {".json": parse_json, ".jsonc": parse_json, ".toml": parse_toml}.get(suffix_of(path), parse_yaml)
        return self._document(path, parse, vital)
