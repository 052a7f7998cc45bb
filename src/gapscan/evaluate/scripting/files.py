"""File operations as Python and Node offer them, over the files that every evaluated program sees."""

from gapscan.evaluate.machine import Machine
from gapscan.evaluate.programs import disk
from gapscan.evaluate.programs.disk import Entry
from gapscan.evaluate.values import HOLE, UNKNOWN, Unknown
from gapscan.evaluate.world import ROOT, Process
from gapscan.repo import folder_of, join, name_of, suffix_of

_HEAD = f"{ROOT}/.git/HEAD"
_PROBLEMS = {"ENOENT": "No such file or directory", "EISDIR": "Is a directory", "EEXIST": "File exists"}


class FileError(Exception):
    def __init__(self, code: str, path: str) -> None:
        super().__init__(f"{_PROBLEMS[code]}: '{path}'")
        self.code = code


class Files:
    def __init__(self, machine: Machine, process: Process) -> None:
        self.machine, self.process = machine, process
        self._unlisted: set[str] = set()  # folders that it made, but that may have been there before

    def absolute(self, path: str) -> str:
        return join(self.process.cwd, path)

    def shown(self, path: str) -> str:
        """As evidence names it."""
        return self.machine.in_repo(self.process.cwd, path) or self.absolute(path)

    def entry(self, path: str) -> Entry:
        self.machine.step(5 + (len(path) >> 4))
        if self.absolute(path) in (_HEAD, "/dev/stdin", "/dev/null"):
            return Entry.FILE
        return disk.entry_at(self.machine, self.process.cwd, path)

    def kind(self, path: str) -> Entry:
        """Never UNKNOWN: each answer that it could be is followed."""
        if (entry := self.entry(path)) is not Entry.UNKNOWN:
            return entry
        key = None if HOLE in path else self.absolute(path)
        if not self.machine.decide(f"whether {self.shown(path)} exists", key and ("exists", key)):
            return Entry.MISSING
        is_file = suffix_of(path) or self.machine.decide(f"whether {self.shown(path)} is a file", key and ("file", key))
        return Entry.FILE if is_file else Entry.FOLDER

    def exists(self, path: str) -> bool:
        return self.kind(path) is not Entry.MISSING

    def require(self, path: str) -> Entry:
        if (kind := self.kind(path)) is Entry.MISSING:
            raise FileError("ENOENT", path)
        return kind

    def _content(self, path: str) -> str:
        if self.absolute(path) == _HEAD:
            return f"ref: refs/heads/{self.machine.world.branch}\n"
        text = self.machine.read_file(self.process.cwd, path)
        self.machine.allow_size(len(text or ""))
        return HOLE if text is None else text

    def read(self, path: str) -> str:
        if path == "/dev/stdin":
            return self.process.stdin.read()
        if self.require(path) is Entry.FOLDER:
            raise FileError("EISDIR", path)
        return self._content(path)

    def size(self, path: str) -> int | Unknown:
        text = HOLE if self.require(path) is Entry.FOLDER else self._content(path)
        return UNKNOWN if HOLE in text else len(text.encode(errors="replace"))

    def write(self, path: str, text: str, *, append: bool = False) -> None:
        if self.entry(folder_of(self.absolute(path)) or "/") is Entry.MISSING:
            raise FileError("ENOENT", path)
        disk.write_file(self.machine, self.absolute(path), text, appends=append)

    def remove(self, path: str) -> None:
        self.machine.removed.add(self.absolute(path))

    def make_folder(self, path: str) -> None:
        if HOLE in path:  # all that is known is the folder above the hole
            path = folder_of(self.absolute(path).partition(HOLE)[0])
        if self.entry(path) is not Entry.FOLDER:
            was_known = self.entry(path) is Entry.MISSING
            disk.make_folder(self.machine, self.absolute(path))
            if not was_known:
                self._unlisted.add(self.absolute(path))

    def names(self, folder: str) -> list[str] | None:
        """What a folder holds; None if that cannot be known."""
        self.require(folder)
        absolute = self.absolute(folder)
        names = None if absolute in self._unlisted else disk.names_in(self.machine, absolute)
        made = (path[len(absolute) + 1 :] for path in self.machine.written if path.startswith(f"{absolute}/"))
        return None if names is None else sorted({*names, *(path.partition("/")[0] for path in made if "/" in path)})

    def real_path(self, path: str) -> str:
        inside = self.machine.in_repo(self.process.cwd, path)
        if not inside or HOLE in inside:
            return self.absolute(path)
        self.machine.step(len(inside) ** 2 >> 10)
        target = self.machine.world.repo.resolve(inside)
        return HOLE if target is None else join(ROOT, target)

    def is_link(self, path: str) -> bool:
        absolute = self.absolute(path)
        return self.real_path(absolute) != join(self.real_path(folder_of(absolute) or "/"), name_of(absolute))
