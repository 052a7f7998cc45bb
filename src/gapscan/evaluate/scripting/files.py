"""The file system as a script sees it: the repo, with what the script wrote laid over it. The disk is never touched."""

from enum import Enum

from gapscan.evaluate.machine import Machine
from gapscan.evaluate.programs.starting import is_installed_later
from gapscan.evaluate.values import HOLE, UNKNOWN, Unknown
from gapscan.evaluate.world import ROOT, Process
from gapscan.repo import folder_of, join

_SURE_FILES = ("/dev/stdin", f"{ROOT}/.git/HEAD")
_SURE_FOLDERS = ("/", "/tmp", f"{ROOT}/.git")


class Kind(Enum):
    FILE = "file"
    FOLDER = "folder"
    MISSING = "missing"


class FileError(Exception):
    def __init__(self, code: str, path: str) -> None:
        problem = {"ENOENT": "No such file or directory", "EISDIR": "Is a directory", "EEXIST": "File exists"}[code]
        super().__init__(f"{problem}: '{path}'")
        self.code = code


class Files:
    def __init__(self, machine: Machine, process: Process) -> None:
        self.machine, self.process, self.repo = machine, process, machine.world.repo
        self._made: set[str] = set()
        self._removed: set[str] = set()

    def absolute(self, path: str) -> str:
        return join(self.process.cwd, path)

    def _inside(self, path: str) -> str | None:
        return self.machine.in_repo(self.process.cwd, path)

    def is_in_view(self, path: str) -> bool:
        """Whether a file that the repo does not list is surely missing."""
        inside = self._inside(path)
        if inside is None or HOLE in inside:
            return False
        return self.repo.resolve(inside) is not None and not is_installed_later(f"{inside}/")

    def kind(self, path: str) -> Kind:
        """Where that cannot be known, each answer is followed."""
        self.machine.step(5)
        absolute = self.absolute(path)
        if not path or absolute in self._removed:
            return Kind.MISSING
        if HOLE not in absolute and (known := self._known_kind(absolute)):
            return known
        key = None if HOLE in absolute else absolute
        if self.is_in_view(absolute) or not self.machine.decide(f"whether {path} exists", key and ("exists", key)):
            return Kind.MISSING
        is_file = "." in absolute.rpartition("/")[2][1:]
        return Kind.FILE if is_file or self.machine.decide(f"what {path} is", key and ("file", key)) else Kind.FOLDER

    def _known_kind(self, absolute: str) -> Kind | None:
        inside, laid_over = self._inside(absolute), self._laid_over()
        if absolute in laid_over or (inside and self.repo.is_file(inside)) or absolute in _SURE_FILES:
            return Kind.FILE
        if absolute in _SURE_FOLDERS or (inside is not None and self.repo.is_folder(inside)):
            return Kind.FOLDER
        holds_something = any(f"{below}/".startswith(f"{absolute}/") for below in (ROOT, *self._made, *laid_over))
        return Kind.FOLDER if holds_something else None

    def _laid_over(self) -> list[str]:
        paths = [*self.machine.written, *self.machine.world.files]
        self.machine.step(len(paths) + len(self._made))
        return paths

    def is_sure_file(self, path: str) -> bool:
        return HOLE not in path and self._known_kind(self.absolute(path)) is Kind.FILE

    def is_sure_folder(self, path: str) -> bool:
        return HOLE not in path and self._known_kind(self.absolute(path)) is Kind.FOLDER

    def exists(self, path: str) -> bool:
        return self.kind(path) is not Kind.MISSING

    def require(self, path: str) -> Kind:
        kind = self.kind(path)
        if kind is Kind.MISSING:
            raise FileError("ENOENT", path)
        return kind

    def read(self, path: str) -> str:
        if path == "/dev/stdin":
            return self.process.stdin.read()
        if self.require(path) is Kind.FOLDER:
            raise FileError("EISDIR", path)
        if self.absolute(path) == f"{ROOT}/.git/HEAD":
            return f"ref: refs/heads/{self.machine.world.branch}\n"
        text = self.machine.read_file(self.process.cwd, path)
        self.machine.allow_size(len(text or ""))
        return HOLE if text is None else text

    def size(self, path: str) -> int | Unknown:
        text = HOLE if self.require(path) is Kind.FOLDER else self.machine.read_file(self.process.cwd, path) or ""
        return UNKNOWN if HOLE in text else len(text.encode(errors="replace"))

    def write(self, path: str, text: str, *, append: bool = False) -> None:
        absolute = self.absolute(path)
        folder = folder_of(absolute)
        if self.is_in_view(folder) and not self._known_kind(folder):
            raise FileError("ENOENT", path)
        if append and absolute not in self._removed:
            text = (self.machine.read_file(self.process.cwd, path) or "") + text
        self.machine.allow_size(len(text))
        self._removed.discard(absolute)
        self.machine.written[absolute] = text

    def remove(self, path: str) -> None:
        self._removed.add(self.absolute(path))
        self.machine.written.pop(self.absolute(path), None)

    def make_folder(self, path: str) -> None:
        self._removed.discard(self.absolute(path))
        self._made.add(self.absolute(path))

    def names(self, folder: str) -> list[str] | None:
        """What a folder holds; None if that cannot be known."""
        self.require(folder)
        absolute, inside = self.absolute(folder), self._inside(folder)
        if inside is None or not self.is_in_view(absolute):
            return None
        listed = self.repo.under(inside)
        self.machine.step(len(listed) >> 3)
        below = (*(f"{ROOT}/{path}" for path in listed), *self._laid_over(), *self._made)
        names = {path[len(absolute) + 1 :].partition("/")[0] for path in below if path.startswith(f"{absolute}/")}
        return sorted(name for name in names if f"{absolute}/{name}" not in self._removed)

    def real_path(self, path: str) -> str:
        inside = self._inside(path)
        if not inside or HOLE in inside:
            return self.absolute(path)
        target = self.repo.resolve(inside)
        return HOLE if target is None else join(ROOT, target)

    def is_link(self, path: str) -> bool:
        absolute = self.absolute(path)
        return self.real_path(absolute) != join(self.real_path(folder_of(absolute)), absolute.rpartition("/")[2])

    def shown(self, path: str) -> str:
        """As evidence names it."""
        return self._inside(path) or self.absolute(path)
