"""Where a repo's bytes come from. A store never follows a link."""

import os
import stat
import weakref
from collections.abc import Iterator, Mapping
from contextlib import suppress
from enum import Enum
from functools import cached_property
from pathlib import Path
from typing import Protocol

from gapscan.model import GapscanError, Origin
from gapscan.repo import limits
from gapscan.repo.git import GitError, git, start_git, web_address
from gapscan.repo.ignores import Ignores
from gapscan.repo.paths import ancestors

TOO_LARGE = f"larger than {limits.FILE_BYTES >> 20} MiB"


class Mode(Enum):
    FILE = "100644"
    EXECUTABLE = "100755"
    LINK = "120000"
    UNTRACKED = ""  # git records no mode, so the disk decides


_GIT_MODES = {mode.value: mode for mode in Mode}


class UnreadableError(Exception):
    """A file is there and cannot be read; the message says why."""


class Store(Protocol):
    @property
    def paths(self) -> Mapping[str, Mode]: ...

    @property
    def origin(self) -> Origin: ...

    def mode(self, path: str) -> Mode | None:
        """None if nothing is there."""

    def read(self, path: str) -> bytes:
        """A file's content, or a link's target."""

    def recorded(self, path: str) -> bytes:
        """The content that a fresh clone would get, which may differ in line endings. Empty if git has none."""


def _origin(folder: Path, revision: str) -> Origin:
    commit = date = remote = prefix = ""
    with suppress(GitError):
        prefix = git(folder, "rev-parse", "--show-prefix").rstrip("\n")
        commit, date = git(folder, "rev-list", "-1", "--format=%cI", revision, "--").split()[1:]
        remote = web_address(git(folder, "config", "--get", "remote.origin.url"))
    name = remote.split("/", 3)[3] if remote else folder.name.removesuffix(".git") or folder.parent.name
    return Origin(name, commit, date, remote, prefix)


class Folder:
    """A folder on disk: what git tracks there, and whatever else .gitignore lets through."""

    def __init__(self, root: Path) -> None:
        if not root.is_dir():
            raise GapscanError(f"{root} is not a folder" if root.exists() else f"{root} does not exist")
        self.root = root.resolve()
        self._real_folders = {"": True}
        self._modes: dict[str, Mode | None] = {}

    @cached_property
    def paths(self) -> dict[str, Mode]:
        return self._listed_by_git() or dict.fromkeys(self._walk(), Mode.UNTRACKED)

    @cached_property
    def origin(self) -> Origin:
        return _origin(self.root, "HEAD")

    def _listed_by_git(self) -> dict[str, Mode]:
        try:
            listing = git(self.root, "ls-files", "-z", "-t", "--stage", "--cached", "--others", "--exclude-standard")
        except GitError:
            return {}
        paths = {}
        for entry in listing.split("\0")[:-1]:
            if entry[0] != "?":
                if mode := _GIT_MODES.get(entry[2:8]):  # a submodule has no mode here
                    paths[entry.partition("\t")[2]] = mode
            elif entry[-1] != "/":
                paths[entry[2:]] = Mode.UNTRACKED
        return paths

    def _walk(self) -> Iterator[str]:
        waiting = [("", Ignores())]
        while waiting:
            prefix, ignores = waiting.pop()
            if self._disk_mode(prefix + ".gitignore") in (Mode.FILE, Mode.EXECUTABLE):
                with suppress(UnreadableError):
                    ignores = ignores.adding(prefix, self.read(prefix + ".gitignore"))
            with suppress(OSError), os.scandir(self.root / prefix) as entries:
                for entry in entries:
                    path = prefix + entry.name + ("/" if entry.is_dir(follow_symlinks=False) else "")
                    if entry.name in (".git", "node_modules") or ignores.covers(path):
                        continue
                    if path.endswith("/"):
                        waiting.append((path, ignores))
                    else:
                        yield path

    def _is_real_folder(self, folder: str) -> bool:
        """The index may name a path that, on disk, leads through a link and out of the root."""
        if folder not in self._real_folders:
            for step in reversed(ancestors(folder)):
                if step not in self._real_folders:
                    above, _, name = step.rpartition("/")
                    is_link = os.path.islink(f"{self.root}/{step}")  # noqa: PTH114
                    self._real_folders[step] = self._real_folders[above] and name != ".." and not is_link
        return self._real_folders[folder]

    def _disk_mode(self, path: str) -> Mode | None:
        try:
            bits = os.lstat(f"{self.root}/{path}").st_mode
        except OSError:
            return None
        if not self._is_real_folder(path.rpartition("/")[0]):
            return None
        return Mode.LINK if stat.S_ISLNK(bits) else Mode.EXECUTABLE if bits & stat.S_IXUSR else Mode.FILE

    def mode(self, path: str) -> Mode | None:
        if path not in self.paths:
            return None
        if path not in self._modes:
            self._modes[path] = self._checked_mode(path, self.paths[path])
        return self._modes[path]

    def _checked_mode(self, path: str, recorded: Mode) -> Mode | None:
        on_disk = self._disk_mode(path)
        if on_disk in (None, Mode.LINK) or recorded is Mode.UNTRACKED:
            return on_disk
        if recorded is Mode.LINK:  # checked out as a file that holds its target, or since replaced by a real file
            with suppress(UnreadableError):
                return on_disk if b"\n" in self.read(path) else recorded
        return recorded  # every other clone gets git's mode, whatever this disk says

    def read(self, path: str) -> bytes:
        place = f"{self.root}/{path}"
        try:
            status = os.lstat(place)
            if stat.S_ISLNK(status.st_mode):
                return os.fsencode(Path(place).readlink())
            if not stat.S_ISREG(status.st_mode):
                raise UnreadableError("not a regular file")
            if status.st_size > limits.FILE_BYTES:
                raise UnreadableError(TOO_LARGE)
            with open(place, "rb", buffering=0) as file:  # noqa: PTH123 - a Path for each file costs more than the read
                return file.readall()
        except OSError as error:
            raise UnreadableError(error.strerror) from error

    def recorded(self, path: str) -> bytes:
        try:
            return os.fsencode(git(self.root, "cat-file", "blob", f":./{path}"))
        except GitError:
            return b""


class Commit:
    """A commit's files, read from git's objects with no checkout."""

    def __init__(self, root: Path, revision: str) -> None:
        self.root = root.resolve()
        try:
            self.commit = git(self.root, "rev-parse", "--verify", "--end-of-options", f"{revision}^{{commit}}").strip()
            listing = git(self.root, "ls-tree", "-r", "-z", self.commit)
        except GitError as error:
            raise GapscanError(f"cannot read {revision} in {root}: {error}") from error
        self.paths: dict[str, Mode] = {}
        self.blobs: dict[str, str] = {}
        for entry in listing.split("\0")[:-1]:
            facts, _, path = entry.partition("\t")
            if mode := _GIT_MODES.get(facts[:6]):
                self.paths[path], self.blobs[path] = mode, facts.rpartition(" ")[2]
        self._objects = start_git(self.root, "cat-file", "--batch")
        weakref.finalize(self, self._objects.communicate)

    @cached_property
    def origin(self) -> Origin:
        return _origin(self.root, self.commit)

    def mode(self, path: str) -> Mode | None:
        return self.paths.get(path)

    def read(self, path: str) -> bytes:
        requests, replies = self._objects.stdin, self._objects.stdout
        assert requests and replies
        with suppress(BrokenPipeError):
            os.write(requests.fileno(), f"{self.blobs[path]}\n".encode())
        header = replies.readline().split()
        if len(header) != 3:
            raise UnreadableError("its content is not in this clone")
        size = int(header[2])
        if size <= limits.FILE_BYTES:
            return replies.read(size + 1)[:-1]
        for start in range(0, size + 1, limits.FILE_BYTES):
            replies.read(min(limits.FILE_BYTES, size + 1 - start))
        raise UnreadableError(TOO_LARGE)

    recorded = read


class Patched:
    """Another store, with some files added or replaced in memory."""

    def __init__(self, base: Store, changes: Mapping[str, tuple[bytes, Mode]]) -> None:
        self._base, self._changes = base, changes
        self.paths = {**base.paths, **{path: mode for path, (_, mode) in changes.items()}}

    @property
    def origin(self) -> Origin:
        return self._base.origin

    def mode(self, path: str) -> Mode | None:
        return self._changes[path][1] if path in self._changes else self._base.mode(path)

    def read(self, path: str) -> bytes:
        return self._changes[path][0] if path in self._changes else self._base.read(path)

    def recorded(self, path: str) -> bytes:
        return self._changes[path][0] if path in self._changes else self._base.recorded(path)
