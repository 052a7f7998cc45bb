"""Programs that name, list or change files."""

import posixpath
from collections.abc import Callable

from msgspec.structs import replace

from gapscan.evaluate.machine import Machine
from gapscan.evaluate.programs import disk
from gapscan.evaluate.programs.disk import Entry, entry_at
from gapscan.evaluate.programs.options import UnmodelledError, integer, joined, parse_options
from gapscan.evaluate.programs.starting import spawn
from gapscan.evaluate.values import HOLE
from gapscan.evaluate.world import ROOT, Process, Program, Status
from gapscan.repo import folder_of, join, name_of


def _basename(machine: Machine, process: Process) -> Status:
    operands = parse_options(process.argv, anywhere=False).operands
    if not 0 < len(operands) < 3:
        return 1
    name = name_of(operands[0].rstrip("/")) or operands[0][:1]
    name = (name.removesuffix(operands[1]) or name) if operands[1:] else name
    process.stdout.write(f"{HOLE if HOLE in name else name}\n")
    return 0


def _dirname(machine: Machine, process: Process) -> Status:
    paths = parse_options(process.argv).operands
    for path in paths:
        folder = folder_of(path.rstrip("/")).rstrip("/") or ("/" if path.startswith("/") else ".")
        process.stdout.write(f"{HOLE if HOLE in name_of(path) else folder}\n")
    return int(not paths)


def _realpath(machine: Machine, process: Process) -> Status:
    long = {"relative-to": "=", "canonicalize-missing": "m", "no-symlinks": "s", "quiet": "q"}
    options = parse_options(process.argv, "femsqP", "", long)
    if name_of(process.argv[0]) == "readlink" and not options.values:
        raise UnmodelledError
    status: Status = 0
    for path in options.operands:
        absolute, inside = join(process.cwd, path), machine.in_repo(process.cwd, path)
        if inside and "s" not in options:
            absolute = join(ROOT, machine.world.repo.resolve(inside) or HOLE)
        needed = entry_at(
            machine, "/", "/" if "m" in options else absolute if "e" in options else folder_of(absolute) or "/"
        )
        if needed is Entry.MISSING or not path:
            status = 1
        elif needed is Entry.UNKNOWN or HOLE in absolute:
            process.stdout.write(HOLE)
            status = None
        else:
            base = join(process.cwd, options.get("relative-to"))
            process.stdout.write(f"{posixpath.relpath(absolute, base) if 'relative-to' in options else absolute}\n")
    return status


def _mktemp(machine: Machine, process: Process) -> Status:
    path = f"/tmp/tmp.{len(machine.written)}"
    if "d" in parse_options(process.argv, "dqtu", "p", {"directory": "d", "suffix": "=", "tmpdir": ""}):
        disk.make_folder(machine, path)
    else:
        disk.write_file(machine, path, "")
    process.stdout.write(f"{path}\n")
    return 0


def _mkdir(machine: Machine, process: Process) -> Status:
    options = parse_options(process.argv, "pv", "m", {"parents": "p"})
    entries = {entry_at(machine, process.cwd, path) for path in options.operands}
    for path in options.operands:
        if entry_at(machine, process.cwd, path) is not Entry.UNKNOWN:  # one that may exist may hold anything
            disk.make_folder(machine, join(process.cwd, path))
    return 0 if "p" in options or entries == {Entry.MISSING} else None if Entry.UNKNOWN in entries else 1


def _touch(machine: Machine, process: Process) -> Status:
    for path in parse_options(process.argv, "am").operands:
        disk.write_file(machine, join(process.cwd, path), "", appends=True)
    return 0


def _rm(machine: Machine, process: Process) -> Status:
    options = parse_options(process.argv, "rRfv", "", {"force": "f", "recursive": "r"})
    entries = {entry_at(machine, process.cwd, path) for path in options.operands}
    for path in options.operands:
        absolute = join(process.cwd, path)
        if HOLE not in absolute and not machine.world.open_environment:  # where a build will make them again
            below = disk.files_under(machine, absolute) or []
            machine.removed.update([absolute, *(f"{absolute}/{name}" for name in below)])
    return 0 if "f" in options else 1 if Entry.MISSING in entries else None if Entry.UNKNOWN in entries else 0


def _copy(machine: Machine, process: Process) -> Status:
    """`cp` and `mv`, of one file."""
    paths = parse_options(process.argv, "fpv").operands
    if len(paths) != 2 or entry_at(machine, process.cwd, paths[0]) is not Entry.FILE:
        raise UnmodelledError
    source, target = (join(process.cwd, path) for path in paths)
    if entry_at(machine, "/", target) is Entry.FOLDER:
        target = join(target, name_of(source))
    disk.write_file(machine, target, machine.read_file("/", source) or "")
    if name_of(process.argv[0]) == "mv":
        machine.removed.add(source)
    return 0


def _chmod(machine: Machine, process: Process) -> Status:
    mode, *paths = parse_options(process.argv, "Rfv").operands or [""]
    if "x" in mode.partition("+")[2] or mode[-3:-2] in ("5", "7"):
        machine.made_executable.update(filter(None, (machine.in_repo(process.cwd, path) for path in paths)))
    return None if any(entry_at(machine, process.cwd, path) is Entry.MISSING for path in paths) else 0


def _ls(machine: Machine, process: Process) -> Status:
    options = parse_options(process.argv, "1Ad")
    status = 0
    for path in options.operands or ["."]:
        entry = entry_at(machine, process.cwd, path)
        lists = entry is Entry.FOLDER and "d" not in options
        names = disk.names_in(machine, join(process.cwd, path)) if lists else [path]
        if names is None or entry is Entry.UNKNOWN or (lists and options.operands[1:]):
            raise UnmodelledError
        if entry is Entry.MISSING:
            status = 2
        else:
            process.stdout.write(joined([name for name in names if not lists or "A" in options or name[0] != "."]))
    return status


class _Find:
    """`find`. Each part of its expression becomes a test of a path."""

    def __init__(self, machine: Machine, process: Process, words: list[str]) -> None:
        self.machine, self.process, self.waiting = machine, process, words[::-1]
        self.depths = {"-mindepth": 0, "-maxdepth": 1000}
        self.has_action = self.is_folder = False
        self.pruned: list[str] = []
        self.batch: tuple[list[str], list[str]] | None = None  # the command of `-exec ... +`, and its paths
        self.test = self._either() if words else lambda path: True
        if self.waiting:
            raise UnmodelledError

    def _accept(self, *words: str) -> bool:
        return bool(self.waiting and self.waiting[-1] in words and self.waiting.pop())

    def _take(self) -> str:
        if not self.waiting:
            raise UnmodelledError
        return self.waiting.pop()

    def _either(self) -> Callable[[str], bool]:
        choices: list[list[Callable[[str], bool]]] = [[]]
        while self.waiting and self.waiting[-1] != ")":
            if self._accept("-o", "-or"):
                choices.append([])
            elif not self._accept("-a", "-and"):
                choices[-1].append(self._primary())
        return lambda path: any(all(test(path) for test in tests) for tests in choices)

    def _primary(self) -> Callable[[str], bool]:
        word = self._take()
        if word in ("!", "-not"):
            negated = self._primary()
            return lambda path: not negated(path)
        if word == "(":
            inside = self._either()
            self._take()
            return inside
        if word in self.depths:
            self.depths[word] = integer(self._take())
            return lambda path: True
        if word in ("-name", "-iname", "-path", "-ipath"):
            pattern, flags = self._take(), "i" * word.startswith("-i")
            return lambda path: disk.name_matches(pattern, name_of(path) if "name" in word else path, flags)
        if word == "-type" and self.waiting[-1:] in (["f"], ["d"]):
            wants_folder = self._take() == "d"
            return lambda path: self.is_folder == wants_folder
        action = self._action(word)
        return lambda path: action(path) in (None, 0)

    def _action(self, word: str) -> Callable[[str], Status]:
        if word == "-prune":
            return lambda path: self.pruned.append(f"{path}/")
        self.has_action = True
        if word in ("-print", "-print0"):
            return lambda path: self.process.stdout.write(path + ("\0" if word == "-print0" else "\n"))
        if word != "-exec":
            raise UnmodelledError
        command = []
        while (ending := self._take()) not in (";", "+"):
            command.append(ending)
        if ending == ";":
            return lambda path: self.start([word.replace("{}", path) for word in command])
        self.batch = command[:-1], []
        return self.batch[1].append

    def start(self, argv: list[str]) -> Status:
        return spawn(self.machine, replace(self.process, argv=argv))

    def walk(self, root: str, files: list[str]) -> None:
        plain = set(files)
        for below in ["", *disk.with_folders(files)]:
            path = posixpath.join(root, below) if below else root
            self.machine.step()
            depth = below.count("/") + bool(below)
            if self.depths["-mindepth"] <= depth <= self.depths["-maxdepth"] and not path.startswith(
                tuple(self.pruned[-8:])
            ):
                self.is_folder = bool(files) and below not in plain
                if self.test(path) and not self.has_action:
                    self.process.stdout.write(f"{path}\n")


def _find(machine: Machine, process: Process) -> Status:
    words = process.argv[1:]
    count = next((index for index, word in enumerate(words) if word.startswith(("-", "(", "!"))), len(words))
    finder = _Find(machine, process, words[count:])
    status: Status = 0
    for root in words[:count] or ["."]:
        entry = entry_at(machine, process.cwd, root)
        files = [] if entry in (Entry.FILE, Entry.MISSING) else disk.files_under(machine, join(process.cwd, root))
        if files is None or HOLE in "".join(words):
            raise UnmodelledError
        if entry is Entry.MISSING:
            status = 1
        else:
            finder.walk(root, files)
    if finder.batch and finder.batch[1] and (ended := finder.start(finder.batch[0] + finder.batch[1])) != 0:
        return ended and 1
    return status


PROGRAMS: dict[str, Program] = {
    "basename": _basename,
    "chmod": _chmod,
    "cp": _copy,
    "dirname": _dirname,
    "find": _find,
    "ls": _ls,
    "mkdir": _mkdir,
    "mktemp": _mktemp,
    "mv": _copy,
    "readlink": _realpath,
    "realpath": _realpath,
    "rm": _rm,
    "touch": _touch,
}
