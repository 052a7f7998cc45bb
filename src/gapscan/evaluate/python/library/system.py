"""`sys`, `os`, and the small modules around them."""

import os
import posixpath
from collections.abc import Callable, Iterator
from typing import NoReturn

from gapscan.evaluate.programs.disk import Entry, is_runnable
from gapscan.evaluate.python.formatting import text_of
from gapscan.evaluate.python.library import built_in_module
from gapscan.evaluate.python.library.builtins import exit_program
from gapscan.evaluate.python.library.streams import File, open_file, path_text, read, write
from gapscan.evaluate.python.objects import (
    Class,
    Cursor,
    Environment,
    Instance,
    Module,
    Table,
    Value,
    functions,
    is_unknown,
    methods,
)
from gapscan.evaluate.python.runtime import Runtime
from gapscan.evaluate.scripting.control import ExitError, finish
from gapscan.evaluate.scripting.files import FileError
from gapscan.evaluate.values import HOLE, UNKNOWN
from gapscan.evaluate.world import Stream

VERSION = {"major": 3, "minor": 12, "micro": 0}
RECORD = Class("record")

_OS_CONSTANTS: dict[str, Value] = {
    "name": "posix",
    "linesep": "\n",
    **{name: getattr(posixpath, name) for name in ("sep", "altsep", "pathsep", "curdir", "pardir", "devnull")},
    **{name: getattr(os, name) for name in ("F_OK", "R_OK", "W_OK", "X_OK")},
}


def _handled(py: Runtime) -> tuple[Value, Value, Value]:
    error = py.handling[-1].value if py.handling else None
    return error.kind if type(error) is Instance else error, error, error and UNKNOWN


def _sys(py: Runtime) -> dict[str, Value]:
    process = py.host.process
    standard = {"stdin": File(process.stdin), "stdout": File(process.stdout), "stderr": File(process.stderr)}
    return {
        **standard,
        **{f"__{name}__": file for name, file in standard.items()},
        "argv": py.argv,
        "path": py.folders,
        "modules": py.modules,
        "platform": "linux",
        "maxsize": 2**63 - 1,
        "executable": "/usr/bin/python3",
        "version_info": Instance(RECORD, dict(VERSION), tuple(VERSION.values())),
        **functions({"exit": exit_program, "exc_info": _handled}, tolerant=True),
    }


def _exit_at_once(py: Runtime, code: Value) -> NoReturn:
    raise ExitError(py.host.exits(None if is_unknown(code) else code))


def _change_folder(py: Runtime, path: Value) -> None:
    py.host.files.require(folder := path_text(py, path))
    py.host.process.cwd = py.host.files.absolute(folder)


def make_folder(py: Runtime, path: Value, mode: Value = 0, exist_ok: Value = False, parents: Value = True) -> None:
    folder = path_text(py, path)
    if not py.truthy(exist_ok) and py.host.files.exists(folder):
        raise FileError("EEXIST", folder)
    py.host.files.make_folder(folder)


def remove(py: Runtime, path: Value, missing_ok: Value = False) -> None:
    if not py.truthy(missing_ok):
        py.host.files.require(path_text(py, path))
    py.host.files.remove(path_text(py, path))


def rename(py: Runtime, source: Value, target: Value) -> None:
    py.host.files.write(path_text(py, target), py.host.files.read(path_text(py, source)))
    remove(py, source)


def status(py: Runtime, path: Value) -> Instance:
    details = dict.fromkeys(("st_mtime", "st_mtime_ns", "st_ctime", "st_mode", "st_uid", "st_ino", "st_dev"), UNKNOWN)
    return Instance(RECORD, {"st_size": py.host.files.size(path_text(py, path)), **details})


def list_folder(py: Runtime, path: Value = ".") -> Value:
    names = py.host.files.names(path_text(py, path))
    return UNKNOWN if names is None else names


def _walk(py: Runtime, top: str) -> Iterator[tuple[str, list[str], list[str]]]:
    if py.host.files.kind(top) is Entry.FOLDER:
        names = list(py.iterate(list_folder(py, top)))
        folders = [name for name in names if py.host.files.kind(f"{top}/{name}") is Entry.FOLDER]
        yield top, folders, [name for name in names if name not in folders]
        for name in py.iterate(folders):
            yield from _walk(py, f"{top.rstrip('/')}/{text_of(py, name)}")


def _system(py: Runtime, command: Value) -> Value:
    ending = py.host.run_in_view(["sh", "-c", text_of(py, command)])
    return UNKNOWN if ending is None else ending << 8


def _replace_process(py: Runtime, program: Value, argv: Value) -> NoReturn:
    words = [path_text(py, word) for word in py.iterate(argv)]
    raise ExitError(py.host.run_in_view([path_text(py, program), *words[1:]]))


def _is_accessible(py: Runtime, path: Value, mode: Value) -> bool:
    name = path_text(py, path)
    return py.host.files.exists(name) and (not mode & os.X_OK or is_runnable(py.machine, py.host.process.cwd, name))


def _os(py: Runtime) -> dict[str, Value]:
    environment = py.host.process.env = Environment(py.host.process.env)
    table: Table = {
        "getenv": lambda py, key, default=None: py.call_method(environment, "get", key, default),
        "getcwd": lambda py: py.host.process.cwd,
        "chdir": _change_folder,
        "fspath": path_text,
        "fdopen": open_file,
        "listdir": list_folder,
        "walk": lambda py, top, **_: Cursor(_walk(py, path_text(py, top))),
        "stat": status,
        "isatty": lambda py, descriptor: False,
        "access": _is_accessible,
        "read": lambda py, descriptor, size: read(py, open_file(py, descriptor, "rb"), size),
        "write": lambda py, descriptor, data: write(py, open_file(py, descriptor, "wb"), data),
        "popen": lambda py, command: File(Stream(py.host.run(["sh", "-c", text_of(py, command)], stdin=None).stdout)),
        "system": _system,
        "_exit": _exit_at_once,
        **dict.fromkeys(("execv", "execvp"), _replace_process),
        **dict.fromkeys(("mkdir", "makedirs"), make_folder),
        **dict.fromkeys(("remove", "unlink"), remove),
        **dict.fromkeys(("rename", "replace"), rename),
    }
    models = {"environ": environment, "path": built_in_module(py, "os.path")}
    return _OS_CONSTANTS | models | functions(table, tolerant=True)


def _register(py: Runtime, function: Value, /, *arguments: Value, **keywords: Value) -> Value:
    py.at_exit.append(lambda: py.call(function, arguments, keywords))
    return function


def _execute(py: Runtime, loader: Value, module: Module) -> None:
    path = module.attributes["__file__"]
    py.run_source(module, py.host.files.read(path), py.host.files.shown(path))


def _run_path(py: Runtime, path: Value, run_name: str = "<run_path>") -> dict[str, Value]:
    _execute(py, None, module := Module(run_name, {"__file__": path_text(py, path)}))
    return module.attributes


def _specification(py: Runtime, name: str, location: Value) -> Instance:
    loader = Instance(Class("loader", attributes=methods({"exec_module": _execute})))
    return Instance(RECORD, {"name": name, "origin": py.host.files.absolute(path_text(py, location)), "loader": loader})


def _print_traceback(py: Runtime, /, *_: Value, **options: Value) -> None:
    py.host.process.stderr.write(HOLE)


_IMPORTING: Table = {
    "spec_from_file_location": _specification,
    "module_from_spec": lambda py, spec: Module(spec.attributes["name"], {"__file__": spec.attributes["origin"]}),
}
MODULES: dict[str, Callable[[Runtime], dict[str, Value]]] = {
    "sys": _sys,
    "os": _os,
    "atexit": lambda py: functions({"register": _register}, tolerant=True),
    "asyncio": lambda py: functions({"run": lambda py, awaitable: finish(awaitable.running)}),
    "importlib": lambda py: functions({"import_module": lambda py, name: py.import_module(name)}),
    "runpy": lambda py: functions({"run_path": _run_path}),
    "importlib.util": lambda py: functions(_IMPORTING),
    # Like `command -v`, this takes a tool to be installed.
    "shutil": lambda py: functions({"which": lambda py, name, **_: f"/usr/bin/{name}"}),
    "platform": lambda py: functions({"system": lambda py: "Linux"}),
    "tempfile": lambda py: functions({"gettempdir": lambda py: "/tmp"}),
    "select": lambda py: functions({"select": lambda py, readers, writers, errors, timeout=None: (readers, [], [])}),
    "traceback": lambda py: functions({"print_exc": _print_traceback, "format_exc": lambda py: HOLE}),
}
