"""The files that a program sees: a fresh checkout, with the world's files and the program's own laid over it."""

import re
from collections.abc import Collection
from enum import Enum, auto

from gapscan.evaluate.machine import Machine
from gapscan.evaluate.patterns import Dialect, PatternError, compile_pattern
from gapscan.evaluate.values import HOLE
from gapscan.evaluate.world import ROOT
from gapscan.repo import is_under, join

# Made by git, an install or a build, so their absence from the repo says nothing.
_INSTALLED = {"node_modules", ".venv", "venv", "vendor", "target", "dist", "build", ".git", ".tox", "_"}
# No merge, rebase or the like is under way.
_UNFINISHED_WORK = re.compile(r"\.git/(?:(?:MERGE|CHERRY_PICK|REVERT|REBASE)_HEAD|rebase-\w+|BISECT_LOG|index\.lock)")
_WILDCARD = re.compile(r"(?<!\\)[*?\[(]")


class Entry(Enum):
    FILE = auto()
    FOLDER = auto()
    MISSING = auto()
    UNKNOWN = auto()


def is_installed_later(path: str) -> bool:
    return not _INSTALLED.isdisjoint(path.split("/"))


def entry_at(machine: Machine, cwd: str, path: str) -> Entry:
    absolute, inside = join(cwd, path), machine.in_repo(cwd, path)
    if HOLE in absolute or path.startswith(HOLE):
        return Entry.UNKNOWN
    if not path or absolute in machine.removed or _UNFINISHED_WORK.fullmatch(inside or ""):
        return Entry.MISSING
    if absolute in machine.written or absolute in machine.world.files:
        return Entry.FILE
    if absolute in ("/", "/tmp") or is_under(ROOT, absolute) or inside == ".git" or _overlaid(machine, absolute):
        return Entry.FOLDER
    if inside is None:
        return Entry.UNKNOWN
    repo = machine.world.repo
    if repo.is_file(inside):
        return Entry.FILE
    return Entry.FOLDER if repo.is_folder(inside) else Entry.UNKNOWN if is_installed_later(inside) else Entry.MISSING


def is_runnable(machine: Machine, cwd: str, path: str) -> bool:
    """For a file that exists."""
    inside, repo = machine.in_repo(cwd, path), machine.world.repo
    if not inside or machine.world.all_executable or inside in machine.made_executable:
        return True
    return repo.is_executable(inside) or not repo.is_file(inside)


def write_file(machine: Machine, absolute: str, text: str, *, appends: bool = False) -> None:
    if HOLE in absolute or absolute == "/dev/null":
        return
    text = (machine.read_file("/", absolute) or "") + text if appends else text
    machine.allow_size(len(text))
    machine.written[absolute] = text
    machine.removed.discard(absolute)


def make_folder(machine: Machine, absolute: str) -> None:
    machine.written[f"{absolute}/"] = ""
    machine.removed.discard(absolute)


def _overlaid(machine: Machine, folder: str) -> list[str]:
    machine.step(len(machine.written) >> 4)
    return [path for path in (*machine.world.files, *machine.written) if path.startswith(f"{folder}/")]


def files_under(machine: Machine, folder: str) -> list[str] | None:
    """The files below an absolute folder, as sorted paths from it. None if they are not known."""
    inside = machine.in_repo("/", folder)
    if HOLE in folder or (inside is None and f"{folder}/" not in machine.written):
        return None
    tracked = [] if inside is None else machine.world.repo.under(inside)
    if inside and not tracked and is_installed_later(inside):
        return None
    machine.step(len(tracked) >> 3)
    found = [path[len(inside) + 1 :] for path in tracked] if inside else tracked
    added = [path[len(folder) + 1 :] for path in _overlaid(machine, folder) if not path.endswith("/")]
    if added or machine.removed:
        return [path for path in sorted({*found, *added}) if f"{folder}/{path}" not in machine.removed]
    return found


def names_in(machine: Machine, folder: str) -> list[str] | None:
    paths = files_under(machine, folder)
    if paths is None:
        return None
    made = [path[len(folder) + 1 :] for path in _overlaid(machine, folder) if path[:-1] not in machine.removed]
    return sorted({path.partition("/")[0] for path in (*paths, *(path for path in made if path.endswith("/")))})


def name_matches(pattern: str, name: str, flags: str = "") -> bool:
    try:
        return bool(compile_pattern(pattern, Dialect.GLOB, flags).test(name))
    except PatternError:
        return False


def expand_glob(machine: Machine, cwd: str, pattern: str, options: Collection[str] = ()) -> list[str]:
    """The paths that a shell pattern matches; one HOLE if they are not known."""
    found = [""]
    segments = pattern.split("/")
    for position, segment in enumerate(segments, 1):
        slash = "/" * (position < len(segments))
        machine.step(len(found))
        if not _WILDCARD.search(segment):
            found = [start + re.sub(r"\\(.)", r"\1", segment) + slash for start in found]
            continue
        extended = []
        for start in found:
            if start and entry_at(machine, cwd, start) in (Entry.FILE, Entry.MISSING):
                continue
            names = _matching(machine, join(cwd, start), segment, options, wants_folder=bool(slash))
            if names is None:
                return [HOLE]
            extended += [start + name + slash if name else start for name in names]
        found = extended
    wanted = (Entry.FOLDER,) if pattern.endswith("/") else (Entry.FILE, Entry.FOLDER)
    return sorted(path for path in found if entry_at(machine, cwd, path) in wanted)


def _matching(
    machine: Machine, folder: str, segment: str, options: Collection[str], *, wants_folder: bool
) -> list[str] | None:
    if segment == "**" and "globstar" in options:
        paths = files_under(machine, folder)
        if paths is None:
            return None
        visible = [path for path in with_folders(paths) if "/." not in f"/{path}"]
        return ["", *sorted(set(visible) - set(paths))] if wants_folder else visible
    names = names_in(machine, folder)
    if names is None:
        return None
    machine.step(len(names))
    shows_hidden = segment.startswith(".") or "dotglob" in options
    return [name for name in names if (shows_hidden or name[0] != ".") and name_matches(segment, name)]


def with_folders(paths: list[str]) -> list[str]:
    """The files, and every folder on the way to them."""
    found = set(paths)
    for path in paths:
        while (path := path.rpartition("/")[0]) and path not in found:
            found.add(path)
    return sorted(found)
