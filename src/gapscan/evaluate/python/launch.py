"""Python's command line, and how its process ends."""

from collections.abc import Callable

from gapscan.evaluate.machine import LostError, Machine
from gapscan.evaluate.programs import unmodelled
from gapscan.evaluate.programs.disk import Entry
from gapscan.evaluate.programs.starting import cannot_start
from gapscan.evaluate.python.errors import is_error
from gapscan.evaluate.python.formatting import text_of
from gapscan.evaluate.python.modules import Interpreter
from gapscan.evaluate.python.objects import Module, is_unknown, plain
from gapscan.evaluate.python.runtime import type_name
from gapscan.evaluate.scripting.control import ExitError, ThrownError
from gapscan.evaluate.scripting.host import Host, contained
from gapscan.evaluate.values import HOLE
from gapscan.evaluate.world import Process, Status
from gapscan.repo import folder_of

CANNOT_OPEN = 2


def _split_options(argv: list[str]) -> tuple[str, list[str]]:
    """The letter that says what to run (c, m, V, or none for a file), and the words from there on."""
    rest = argv[1:]
    while rest and rest[0].startswith("-") and rest[0] != "-":
        word = rest.pop(0)
        if word in ("--version", "--help"):
            return "V", []
        for index, letter in enumerate("" if word.startswith("--") else word[1:], 2):
            if letter in "cmV":
                return letter, [word[index:], *rest] if word[index:] else rest
            if letter in "WX":
                rest = rest if word[index:] else rest[1:]
                break
    return "", rest


@contained()
def launch(machine: Machine, process: Process) -> Status:
    mode, words = _split_options(process.argv)
    if mode == "V" or (mode and not words) or (mode != "c" and words and HOLE in words[0]):
        return unmodelled(machine, process)
    folders = [process.cwd, *filter(None, process.env.get("PYTHONPATH", "").split(":"))]
    py = Interpreter(Host(machine, process), words or [""], folders)
    if mode == "m":
        return _run_module(py, words[0])
    if not mode and words and words[0] != "-":
        return _run_script(py, words[0])
    code = words[0] if mode else process.stdin.read()
    py.argv[0] = "-c" if mode else py.argv[0]
    with py.host.inline():
        return _finish(py, lambda: py.run_source(Module("__main__", {}), code, machine.path))


def _run_script(py: Interpreter, name: str) -> Status:
    machine, process, files = py.machine, py.host.process, py.host.files
    path = files.absolute(f"{name}/__main__.py" if files.entry(name) is Entry.FOLDER else name)
    if files.entry(path) is not Entry.FILE:
        is_missing = files.entry(path) is Entry.MISSING
        return cannot_start(machine, process, name, CANNOT_OPEN) if is_missing else unmodelled(machine, process)
    py.folders[0] = folder_of(files.real_path(path))
    return _finish(py, lambda: py.run_file("__main__", path))


def _run_module(py: Interpreter, name: str) -> Status:
    folders, relative = [py.host.files.absolute(folder) for folder in py.folders], name.replace(".", "/")
    own, inner = py.find_file(relative, folders), py.find_file(f"{relative}/__main__", folders)
    path = inner or own
    if path is None or path.endswith("/__init__.py"):
        return unmodelled(py.machine, py.host.process)
    package, py.argv[0] = name if inner else name.rpartition(".")[0], path
    return _finish(py, lambda: (package and py.import_module(package), py.run_file("__main__", path, package)))


def _finish(py: Interpreter, start: Callable[[], object]) -> Status:
    try:
        status = _status_of(py, start)
        while py.at_exit:
            py.at_exit.pop()()
    except ExitError as end:
        return end.status
    except ThrownError:
        raise LostError("it fails while it exits") from None
    return status


def _status_of(py: Interpreter, start: Callable[[], object]) -> Status:
    try:
        start()
    except ThrownError as error:
        py.machine.path, py.machine.line = error.path, error.line
        if is_error(error.value, "SystemExit"):
            return _exit(py, py.attribute(error.value, "code"))
        if "excepthook" in py.import_module("sys").attributes:
            raise LostError("`sys.excepthook` is not modelled") from None
        problem = "an error" if is_unknown(error.value) else f"{type_name(error.value)}: {text_of(py, error.value)}"
        return py.host.crashes(error.path, error.line, problem)
    return 0


def _exit(py: Interpreter, code: object) -> Status:
    code = plain(code)
    if code is None or isinstance(code, int):
        return py.host.exits(int(code or 0))
    if is_unknown(code):
        return py.host.exits(None)
    py.host.write(py.host.process.stderr, f"{text_of(py, code)}\n")
    return py.host.exits(1)
