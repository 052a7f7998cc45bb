"""`fs`, in its three styles: synchronous, with callbacks, and with promises."""

from collections.abc import Callable

from gapscan.evaluate.javascript.events import INPUT_DELAY
from gapscan.evaluate.javascript.library.buffers import byte_length
from gapscan.evaluate.javascript.library.streams import Readable
from gapscan.evaluate.javascript.objects import UNDEFINED, Array, Buffer, Native, Object, Value, functions, namespace
from gapscan.evaluate.javascript.runtime import Runtime
from gapscan.evaluate.machine import LostError
from gapscan.evaluate.programs.disk import Entry
from gapscan.evaluate.scripting.control import ThrownError
from gapscan.evaluate.values import HOLE, UNKNOWN

_DESCRIPTORS = {0: "/dev/stdin", 1: "/dev/stdout", 2: "/dev/stderr"}
_OPENED = "@@path"  # a descriptor that `openSync` gave is an object with this key


def _path(js: Runtime, path: Value) -> str:
    if isinstance(path, Object) and _OPENED in path.properties:
        return js.text(path.properties[_OPENED])
    if type(path) is int:
        return _DESCRIPTORS[path]
    if path is UNDEFINED or path is None:
        js.fail("TypeError", 'The "path" argument must be of type string', code="ERR_INVALID_ARG_TYPE")
    return js.text(path).removeprefix("file://")


def option(js: Runtime, options: Value, name: str) -> Value:
    return js.get(options, name) if isinstance(options, Object) else UNDEFINED


def read_text(js: Runtime, path: Value) -> str:
    return js.host.files.read(_path(js, path))


def _read(js: Runtime, path: Value, options: Value) -> Value:
    text = read_text(js, path)
    return text if type(options) is str or js.truthy(option(js, options, "encoding")) else Buffer(text)


def _write(js: Runtime, path: Value, data: Value, options: Value, *, append: bool = False) -> Value:
    flag, target = js.text(option(js, options, "flag")), _path(js, path)
    if "x" in flag and js.host.files.exists(target):
        js.fail("Error", "EEXIST: file already exists", code="EEXIST")
    js.host.write_file(target, js.text(data), append=append or flag.startswith("a"))
    return UNDEFINED


def _entry(js: Runtime, path: str, details: dict[str, Value], *, follows_links: bool) -> Object:
    files = js.host.files
    is_link = not follows_links and files.is_link(path)
    tests = {
        "isFile": lambda js: not is_link and files.kind(path) is Entry.FILE,
        "isDirectory": lambda js: not is_link and files.kind(path) is Entry.FOLDER,
        "isSymbolicLink": lambda js: is_link,
    }
    return namespace("unknown", details | functions(tests))


def _stat(js: Runtime, path: Value, options: Value, *, follows_links: bool = True) -> Value:
    files, target = js.host.files, _path(js, path)
    if option(js, options, "throwIfNoEntry") is False and not files.exists(target):
        return UNDEFINED
    return _entry(js, target, {"size": files.size(target)}, follows_links=follows_links)


def _list(js: Runtime, path: Value, options: Value) -> Value:
    folder = _path(js, path)
    names = js.host.files.names(folder)
    if names is None or js.truthy(option(js, options, "recursive")):
        return UNKNOWN
    if not js.truthy(option(js, options, "withFileTypes")):
        return js.array(names)
    return Array([_entry(js, f"{folder}/{name}", {"name": name}, follows_links=False) for name in names])


def _access(js: Runtime, path: Value) -> Value:
    js.host.files.require(_path(js, path))
    return UNDEFINED


def _real_path(js: Runtime, path: Value) -> str:
    _access(js, path)
    return js.host.files.real_path(_path(js, path))


def _remove(js: Runtime, path: Value, options: Value) -> Value:
    if not js.truthy(option(js, options, "force")):
        _access(js, path)
    js.host.files.remove(_path(js, path))
    return UNDEFINED


def _make_folder(js: Runtime, path: Value, options: Value) -> Value:
    if not js.truthy(option(js, options, "recursive")) and js.host.files.exists(_path(js, path)):
        js.fail("Error", "EEXIST: file already exists", code="EEXIST")
    js.host.files.make_folder(_path(js, path))
    return UNDEFINED


def _rename(js: Runtime, source: Value, target: Value) -> Value:
    _write(js, target, read_text(js, source), UNDEFINED)
    return _remove(js, source, UNDEFINED)


_OPERATIONS = functions(
    {
        "readFile": _read,
        "writeFile": _write,
        "write": lambda js, descriptor, data: (
            _write(js, descriptor, data, UNDEFINED, append=True) and byte_length(js, data)
        ),
        "appendFile": lambda js, path, data: _write(js, path, data, UNDEFINED, append=True),
        "copyFile": lambda js, source, target: _write(js, target, read_text(js, source), UNDEFINED),
        "rename": _rename,
        "stat": _stat,
        "lstat": lambda js, path, options: _stat(js, path, options, follows_links=False),
        "readdir": _list,
        "access": _access,
        "realpath": _real_path,
        "mkdir": _make_folder,
        "mkdtemp": lambda js, prefix: js.text(prefix) + HOLE,
        **dict.fromkeys(("unlink", "rm", "rmdir"), _remove),
    },
    tolerant=True,
)
_OPERATIONS["realpath"].properties["native"] = Native(_real_path, tolerant=True)


def _with_callback(operation: Native) -> Callable[..., Value]:
    def run(js: Runtime, *arguments: Value) -> Value:
        def deliver() -> None:
            try:
                results = None, js.call(operation, UNDEFINED, arguments[:-1])
            except ThrownError as error:
                results = error.value, UNDEFINED
            js.call(arguments[-1], UNDEFINED, results)

        js.loop.later(deliver, INPUT_DELAY)
        return UNDEFINED

    return run


def _with_promise(operation: Native) -> Callable[..., Value]:
    return lambda js, *arguments: js.loop.promised(lambda: js.call(operation, UNDEFINED, arguments))


def _open(js: Runtime, path: Value, flags: Value) -> Value:
    if flags is UNDEFINED or js.text(flags).startswith("r"):
        _access(js, path)
    else:
        _write(js, path, "", Object({"flag": flags}))
    return 0 if path == "/dev/stdin" else Object({_OPENED: _path(js, path)})


def _read_into(js: Runtime, descriptor: Value, buffer: Buffer, offset: Value) -> Value:
    if descriptor != 0 or js.integer(offset):
        raise LostError("`fs.readSync` is modelled only for standard input")
    size = byte_length(js, text := read_text(js, descriptor))
    if js.number(size) > js.number(js.get(buffer, "length")):
        raise LostError("input that is read in several parts is not modelled")
    buffer.text = text or buffer.text
    return size


def _open_stream(js: Runtime, path: Value, options: Value) -> Readable:
    if not js.host.files.exists(_path(js, path)):
        raise LostError("a stream that fails is not modelled")
    made = Readable(lambda: read_text(js, path))
    made.is_text = type(options) is str or js.truthy(option(js, options, "encoding"))
    return made


_PROMISED = functions({name: _with_promise(operation) for name, operation in _OPERATIONS.items()}, tolerant=True)
_DIRECT = {f"{name}Sync": operation for name, operation in _OPERATIONS.items()} | functions(
    {
        **{name: _with_callback(operation) for name, operation in _OPERATIONS.items()},
        "existsSync": lambda js, path: js.host.files.exists(js.text(path).removeprefix("file://")),
        "openSync": _open,
        "readSync": _read_into,
        "closeSync": lambda js: UNDEFINED,
        "createReadStream": _open_stream,
    },
    tolerant=True,
)


def promises_module(js: Runtime) -> Object:
    return namespace("fs/promises", _PROMISED)


def module(js: Runtime) -> Object:
    return namespace("fs", _DIRECT | {"promises": promises_module(js)})
