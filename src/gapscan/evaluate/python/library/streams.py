"""Open files, the standard streams, and `print`."""

from pathlib import PurePosixPath

from msgspec import Struct

from gapscan.evaluate.machine import LostError
from gapscan.evaluate.python.formatting import text_of
from gapscan.evaluate.python.objects import (
    Cursor,
    Value,
    built_in_type,
    define,
    functions,
    is_unknown,
    is_vague,
    methods,
    plain,
    properties,
)
from gapscan.evaluate.python.runtime import Runtime, type_name
from gapscan.evaluate.scripting.files import FileError
from gapscan.evaluate.values import HOLE, UNKNOWN
from gapscan.evaluate.world import Stream


class File(Struct, eq=False):
    stream: Stream
    path: str = ""  # where what is written goes, if not to the stream
    is_binary: bool = False
    is_rewound: bool = False  # after `seek(0)`, the next write replaces the start of the file


def path_text(py: Runtime, path: Value) -> str:
    if type(plain(path)) not in (str, PurePosixPath) and not is_unknown(path):
        py.fail("TypeError", f"expected str, bytes or os.PathLike object, not {type_name(path)}")
    return text_of(py, plain(path))


def as_text(py: Runtime, data: Value) -> str:
    return data.decode(errors="replace") if type(data) is bytes else text_of(py, data)


def as_bytes(text: str) -> Value:
    return UNKNOWN if HOLE in text else text.encode(errors="replace")


def open_file(py: Runtime, file: Value, mode: str = "r", *_: Value, **options: Value) -> File:
    process, is_binary = py.host.process, "b" in mode
    if type(file) is int or file == "/dev/stdin":
        return File((process.stdin, process.stdout, process.stderr)[file if type(file) is int else 0], "", is_binary)
    path = path_text(py, file)
    if "r" in mode:
        return File(Stream(py.host.files.read(path)), path, is_binary)
    if "x" in mode and py.host.files.exists(path):
        raise FileError("EEXIST", path)
    py.host.write_file(path, "", append="a" in mode)
    return File(Stream(HOLE), path, is_binary)


def _taken(file: File, text: str) -> Value:
    return as_bytes(text) if file.is_binary else text


def read(py: Runtime, file: File, size: Value = None) -> Value:
    text = file.stream.read()
    if size is not None and 0 <= size < len(text):
        text, file.stream.text = (HOLE, HOLE) if HOLE in text else (text[:size], text[size:])
    return _taken(file, text)


def _read_line(py: Runtime, file: File) -> Value:
    py.machine.allow_size(len(file.stream.text))
    return _taken(file, HOLE if HOLE in file.stream.text else file.stream.read_line())


def _lines(py: Runtime, file: File) -> Value:
    return UNKNOWN if HOLE in file.stream.text else Cursor(iter(lambda: _read_line(py, file), _taken(file, "")))


def write(py: Runtime, file: File, data: Value) -> Value:
    if not is_unknown(data) and type(plain(data)) is not (bytes if file.is_binary else str):
        py.fail("TypeError", f"write() argument has the wrong type: {type_name(data)}")
    text = as_text(py, plain(data))
    if file.is_rewound:
        py.host.write_file(file.path, text + HOLE)  # with whatever is left of the old text
        file.is_rewound = False
    elif file.path:
        py.host.write_file(file.path, text, append=True)
    else:
        py.host.write(file.stream, text)
    return UNKNOWN if HOLE in text else len(text)


def _seek(py: Runtime, file: File, offset: Value, whence: Value = 0) -> None:
    if not file.path or (offset, whence) != (0, 0):
        raise LostError("`seek` is modelled only to the start of a file")
    file.stream.text, file.is_rewound = py.host.files.read(file.path), True


def _truncate(py: Runtime, file: File, size: Value = None) -> None:
    py.host.write_file(file.path, "" if file.is_rewound else HOLE)
    file.is_rewound = False


def _write_lines(py: Runtime, file: File, lines: Value) -> None:
    for line in [UNKNOWN] if is_vague(lines) else py.iterate(lines):
        write(py, file, line)


def print_values(
    py: Runtime, *values: Value, sep: Value = None, end: Value = None, file: Value = None, flush: Value = 0
) -> None:
    line = py.host.joined(" " if sep is None else text_of(py, sep), (text_of(py, value) for value in values))
    target = py.attribute(py.import_module("sys"), "stdout") if file is None else file
    py.call_method(target, "write", line + ("\n" if end is None else text_of(py, end)))


def read_input(py: Runtime, prompt: Value = "") -> Value:
    print_values(py, prompt, end="")
    line = py.call_method(py.attribute(py.import_module("sys"), "stdin"), "readline")
    return py.fail("EOFError", "EOF when reading a line") if line == "" else line.removesuffix("\n")


def _ignore(py: Runtime, /, *_: Value, **options: Value) -> None:
    return None


define(
    File,
    methods(
        {
            "read": read,
            "readline": _read_line,
            "readlines": lambda py, file: lines if (lines := _lines(py, file)) is UNKNOWN else list(py.iterate(lines)),
            "__iter__": _lines,
            "write": write,
            "writelines": _write_lines,
            "seek": _seek,
            "truncate": _truncate,
            "detach": lambda py, file: file,
            "getvalue": lambda py, file: file.stream.text,
            "isatty": lambda py, file: False,
            "fileno": lambda py, file: 0 if file.stream is py.host.process.stdin else UNKNOWN,
            "__enter__": lambda py, file: file,
            **dict.fromkeys(("__exit__", "close", "flush", "reconfigure"), _ignore),
        },
        tolerant=True,
    ),
    properties(
        {
            "buffer": lambda py, file: File(file.stream, file.path, is_binary=True),
            "encoding": lambda py, file: "utf-8",
            "closed": lambda py, file: False,
        }
    ),
)
_WRAPPER = built_in_type("TextIOWrapper", lambda py, file, *_, **__: File(file.stream, file.path), File)
_STRING_IO = built_in_type("StringIO", lambda py, text="": File(Stream(text_of(py, text))), tolerant=True)
MODULES = {
    "io": lambda py: {"StringIO": _STRING_IO, "TextIOWrapper": _WRAPPER},
    "codecs": lambda py: functions(dict.fromkeys(("getreader", "getwriter"), lambda py, encoding: _WRAPPER)),
}
