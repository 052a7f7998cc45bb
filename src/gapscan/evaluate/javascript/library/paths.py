"""`path`, `url` and `os`, as on Linux."""

import posixpath
from urllib.parse import unquote, urljoin, urlsplit

from gapscan.evaluate.javascript.objects import (
    UNDEFINED,
    Native,
    Object,
    Value,
    built_in_class,
    functions,
    is_unknown,
    methods,
    namespace,
)
from gapscan.evaluate.javascript.runtime import Runtime
from gapscan.evaluate.values import HOLE
from gapscan.evaluate.world import HOME


def _checked(js: Runtime, path: Value) -> str:
    if type(path) is not str and not is_unknown(path):
        js.fail("TypeError", 'The "path" argument must be of type string', code="ERR_INVALID_ARG_TYPE")
    return js.text(path)


def _normalize(js: Runtime, path: Value) -> str:
    text = _checked(js, path)
    normal = posixpath.normpath(text).replace("//", "/")
    return f"{normal}/" if text.endswith("/") and normal != "/" else normal


def _join(js: Runtime, *parts: Value) -> str:
    path = js.joined("/", filter(None, (_checked(js, part) for part in parts)))
    return path if HOLE in path else _normalize(js, path)


def _resolve(js: Runtime, *parts: Value) -> str:
    path = posixpath.join(js.host.process.cwd, *(_checked(js, part) for part in parts))
    return HOLE if HOLE in path else posixpath.normpath(path).replace("//", "/")


def _relative(js: Runtime, start: Value, end: Value) -> str:
    path = posixpath.relpath(_resolve(js, end), _resolve(js, start))
    return "" if path == "." else path


def _dirname(js: Runtime, path: Value) -> str:
    folder, slash, _ = _checked(js, path).rstrip("/").rpartition("/")
    return folder or slash or ("/" if path.startswith("/") else ".")


def _basename(js: Runtime, path: Value, suffix: Value = UNDEFINED) -> str:
    name = _checked(js, path).rstrip("/").rpartition("/")[2]
    return name if suffix is UNDEFINED or (name == suffix and name != path) else name.removesuffix(suffix)


def _extname(js: Runtime, path: Value) -> str:
    stem, dot, ending = _basename(js, path).rpartition(".")
    return dot + ending if stem and (stem, ending) != (".", "") else ""


def _parse(js: Runtime, path: Value) -> Object:
    base, suffix = _basename(js, path), _extname(js, path)
    folder = _dirname(js, path) if "/" in path.rstrip("/") or path == "/" else ""
    root = "/" if path.startswith("/") else ""
    return Object({"root": root, "dir": folder, "base": base, "ext": suffix, "name": base.removesuffix(suffix)})


_PATH = functions({"join": _join, "resolve": _resolve}, tolerant=True) | functions(
    {
        "normalize": _normalize,
        "relative": _relative,
        "dirname": _dirname,
        "basename": _basename,
        "extname": _extname,
        "parse": _parse,
        "isAbsolute": lambda js, path: _checked(js, path).startswith("/"),
    }
)


def module(js: Runtime) -> Object:
    made = namespace("path", {**_PATH, "sep": "/", "delimiter": ":"})
    made.properties["posix"] = made
    return made


def _url(js: Runtime, address: Value, base: Value = UNDEFINED) -> Object:
    whole = js.text(address) if base is UNDEFINED else urljoin(js.text(base), js.text(address))
    parts = urlsplit(whole)
    if not parts.scheme:
        js.fail("TypeError", "Invalid URL", code="ERR_INVALID_URL")
    host = parts.netloc.rpartition("@")[2].lower()
    fields = {"href": whole, "protocol": f"{parts.scheme}:", "host": host, "hostname": parts.hostname or ""}
    made = namespace("URL", fields | {"pathname": parts.path or "/"})
    made.prototype = _URL
    return made


_URL = Object(methods({"toString": lambda js, this: this.properties["href"]}))
GLOBALS = {"URL": built_in_class("URL", _URL, Native(_url))}
_URL_FUNCTIONS = functions(
    {
        "fileURLToPath": lambda js, url: unquote(js.text(url).removeprefix("file://")),
        "pathToFileURL": lambda js, path: _url(js, f"file://{_resolve(js, path)}"),
    }
)


def url_module(js: Runtime) -> Object:
    return namespace("url", GLOBALS | _URL_FUNCTIONS)


def os_module(js: Runtime) -> Object:
    facts = {"homedir": lambda js: HOME, "tmpdir": lambda js: "/tmp", "platform": lambda js: "linux"}
    return namespace("os", {"EOL": "\n", **functions(facts)})
