"""`os.path`, `pathlib`, `fnmatch` and `glob`, as on Linux."""

import fnmatch
import posixpath
import re
from collections.abc import Callable, Iterator
from pathlib import PurePosixPath

from gapscan.evaluate.machine import LostError
from gapscan.evaluate.programs.disk import Entry
from gapscan.evaluate.python.library import system
from gapscan.evaluate.python.library.regexes import compile_regex
from gapscan.evaluate.python.library.streams import open_file, path_text, read, write
from gapscan.evaluate.python.objects import Cursor, Table, Value, built_in_type, define, functions, methods, properties
from gapscan.evaluate.python.runtime import Runtime
from gapscan.evaluate.values import HOLE, UNKNOWN
from gapscan.evaluate.world import HOME
from gapscan.repo.globs import has_wildcard

MOST_PATTERN_CHARACTERS = 1000
_VARIABLE = re.compile(r"\$(\w+)|\$\{(\w+)\}", re.ASCII)

# Wildcards


def _fits(py: Runtime, name: Value, pattern: str) -> bool:
    if len(pattern) > MOST_PATTERN_CHARACTERS:
        raise LostError("a wildcard pattern is too long to follow")
    py.machine.step(len(text := path_text(py, name)) >> 5)
    fits = compile_regex(py, fnmatch.translate(pattern)).pattern.match(text) is not None
    if fits:
        py.host.matched(pattern, py.place_of(pattern))
    return fits


def _expand(py: Runtime, folder: str, parts: tuple[str, ...], *, sees_hidden: bool) -> Iterator[str]:
    files = py.host.files
    if not parts or files.kind(folder or ".") is not Entry.FOLDER:
        yield from [folder] if not parts and files.exists(folder) else []
        return
    part, rest = parts[0], parts[1:]
    if part == "**":
        yield from _expand(py, folder, rest, sees_hidden=sees_hidden)
    for name in py.iterate(system.list_folder(py, folder or ".") if has_wildcard(part) else [part]):
        is_seen = sees_hidden or part.startswith(".") or not name.startswith(".")
        if is_seen and (name == part or _fits(py, name, part)):
            yield from _expand(
                py, posixpath.join(folder, name), parts if part == "**" else rest, sees_hidden=sees_hidden
            )


def _path_glob(py: Runtime, path: PurePosixPath, pattern: str) -> Value:
    if py.host.files.entry(str(path)) is Entry.UNKNOWN:
        return UNKNOWN
    return Cursor(map(PurePosixPath, list(_expand(py, str(path), PurePosixPath(pattern).parts, sees_hidden=True))))


def _glob(py: Runtime, pattern: Value, *, recursive: Value = False) -> Value:
    text = path_text(py, pattern)
    if py.host.files.entry(text) is Entry.UNKNOWN:
        return UNKNOWN
    parts = PurePosixPath(text if recursive else text.replace("**", "*")).parts
    return list(_expand(py, "./" if text.startswith("./") else "", parts, sees_hidden=False))


def _path_match(py: Runtime, path: PurePosixPath, pattern: str) -> bool:
    wanted = PurePosixPath(pattern)
    if len(wanted.parts) > len(path.parts) or (wanted.is_absolute() and len(wanted.parts) != len(path.parts)):
        return False
    return all(_fits(py, *pair) for pair in zip(reversed(path.parts), reversed(wanted.parts), strict=False))


# os.path


def _expand_user(py: Runtime, path: Value) -> str:
    text = path_text(py, path)
    return HOME + text[1:] if text == "~" or text.startswith("~/") else text


def _expand_variables(py: Runtime, path: Value) -> str:
    def value(found: re.Match[str]) -> str:
        py.machine.allow_size(len(text := py.host.process.env.get(found[1] or found[2], found[0])))
        return text

    return _VARIABLE.sub(value, path_text(py, path))


def _absolute(py: Runtime, path: Value) -> str:
    return py.host.files.absolute(path_text(py, path))


def _relative(py: Runtime, path: Value, start: Value = ".") -> str:
    return posixpath.relpath(_absolute(py, path), _absolute(py, start))


def _real_path(py: Runtime, path: Value, strict: Value = False) -> str:
    if py.truthy(strict):
        py.host.files.require(path_text(py, path))
    return py.host.files.real_path(path_text(py, path))


def _pure(function: Callable[..., Value]) -> Callable[..., Value]:
    def run(py: Runtime, *paths: Value) -> Value:
        texts = [path_text(py, path) for path in paths]
        py.machine.allow_size(sum(map(len, texts)))
        return py.natively(function, *texts)

    return run


def _of_many(function: Callable[..., Value]) -> Callable[..., Value]:
    def run(py: Runtime, paths: Value) -> Value:
        listed = [path_text(py, path) for path in py.iterate(paths)]
        return UNKNOWN if any(HOLE in path for path in listed) else py.natively(function, listed)

    return run


def _is_kind(*kinds: Entry) -> Callable[..., bool]:
    return lambda py, path: py.host.files.kind(path_text(py, path)) in kinds


_EXISTS, _IS_FILE, _IS_FOLDER = _is_kind(Entry.FILE, Entry.FOLDER), _is_kind(Entry.FILE), _is_kind(Entry.FOLDER)
_PURE = (posixpath.basename, posixpath.dirname, posixpath.split, posixpath.splitext, posixpath.splitdrive)
_OS_PATH = {"sep": "/"} | functions(
    {
        **{function.__name__: _pure(function) for function in (*_PURE, posixpath.isabs, posixpath.normcase)},
        "normpath": _pure(posixpath.normpath),
        "commonpath": _of_many(posixpath.commonpath),
        "commonprefix": _of_many(posixpath.commonprefix),
        "abspath": _absolute,
        "realpath": _real_path,
        "relpath": _relative,
        "expanduser": _expand_user,
        "expandvars": _expand_variables,
        "islink": lambda py, path: py.host.files.is_link(path_text(py, path)),
        "getsize": lambda py, path: py.host.files.size(path_text(py, path)),
    }
)
_OS_PATH |= functions(
    {"join": _pure(posixpath.join), "exists": _EXISTS, "lexists": _EXISTS, "isfile": _IS_FILE, "isdir": _IS_FOLDER},
    tolerant=True,
)

# pathlib


def _path(py: Runtime, *parts: Value) -> PurePosixPath:
    texts = [path_text(py, part) for part in parts]
    py.machine.allow_size(sum(map(len, texts)) * 8)
    return PurePosixPath(*texts)


def _path_method(name: str) -> Callable[..., Value]:
    return lambda py, path, *others: py.natively(getattr(path, name), *(path_text(py, other) for other in others))


def _parents(py: Runtime, path: PurePosixPath) -> tuple[PurePosixPath, ...]:
    py.host.allow_items(len(path.parts) ** 2)
    return tuple(path.parents)


def _list(py: Runtime, path: PurePosixPath) -> Value:
    names = system.list_folder(py, path)
    return UNKNOWN if names is UNKNOWN else Cursor(path / name for name in names)


_PURE_METHODS = ("is_absolute", "as_posix", "relative_to", "is_relative_to", "with_name", "with_suffix", "with_stem")
define(
    PurePosixPath,
    properties(
        {
            name: lambda py, path, name=name: getattr(path, name)
            for name in ("name", "stem", "suffix", "suffixes", "parts", "parent", "anchor", "drive", "root")
        }
    ),
    properties({"parents": _parents}),
    methods({name: _path_method(name) for name in _PURE_METHODS}),
    methods(
        {
            "resolve": lambda py, path, strict=False: PurePosixPath(_real_path(py, path, strict)),
            "absolute": lambda py, path: py.host.process.cwd / path,
            "expanduser": lambda py, path: PurePosixPath(_expand_user(py, path)),
            "is_symlink": lambda py, path: py.host.files.is_link(str(path)),
            "match": _path_match,
            "glob": _path_glob,
            "rglob": lambda py, path, pattern: _path_glob(py, path, f"**/{pattern}"),
            "iterdir": _list,
        }
    ),
    methods(
        {
            "joinpath": _path,
            "exists": _EXISTS,
            "is_file": _IS_FILE,
            "is_dir": _IS_FOLDER,
            "stat": system.status,
            "open": open_file,
            "read_text": lambda py, path, *_, **__: read(py, open_file(py, path)),
            "read_bytes": lambda py, path: read(py, open_file(py, path, "rb")),
            "write_text": lambda py, path, text, *_, **__: write(py, open_file(py, path, "w"), text),
            "write_bytes": lambda py, path, data: write(py, open_file(py, path, "wb"), data),
            "touch": lambda py, path, **_: py.host.write_file(str(path), "", append=True),
            "chmod": lambda py, path, mode: None,
            "mkdir": system.make_folder,
            "unlink": system.remove,
            **dict.fromkeys(("rename", "replace"), system.rename),
        },
        tolerant=True,
    ),
)
_PATH = built_in_type("Path", _path, PurePosixPath, tolerant=True)
_PATH.attributes |= functions({"cwd": lambda py: _path(py, py.host.process.cwd), "home": lambda py: _path(py, HOME)})
_FNMATCH: Table = {
    "fnmatch": _fits,
    "fnmatchcase": _fits,
    "filter": lambda py, names, pattern: [name for name in py.iterate(names) if _fits(py, name, pattern)],
    "translate": lambda py, pattern: fnmatch.translate(pattern) if len(pattern) < MOST_PATTERN_CHARACTERS else UNKNOWN,
}
MODULES = {
    "os.path": lambda py: _OS_PATH,
    "posixpath": lambda py: _OS_PATH,
    "pathlib": lambda py: dict.fromkeys(("Path", "PosixPath", "PurePath", "PurePosixPath"), _PATH),
    "fnmatch": lambda py: functions(_FNMATCH),
    "glob": lambda py: functions({"glob": _glob, "iglob": _glob}),
}
