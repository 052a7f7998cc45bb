"""JavaScript's built-in objects and Node's modules. Only what is listed here can be reached by a program."""

import math
from collections.abc import Callable

from gapscan.evaluate.javascript.library import (
    arrays,
    basics,
    buffers,
    children,
    collections,
    files,
    json,
    paths,
    process,
    promises,
    regexps,
    streams,
    strings,
)
from gapscan.evaluate.javascript.library.foreign import NODE_MODULES, UNMODELLED_GLOBALS
from gapscan.evaluate.javascript.objects import UNDEFINED, Opaque, Value, functions, namespace
from gapscan.evaluate.javascript.runtime import Runtime

_SHARED: dict[str, Value] = {
    "undefined": UNDEFINED,
    "NaN": math.nan,
    "Infinity": math.inf,
    **arrays.GLOBALS,
    **basics.GLOBALS,
    **buffers.GLOBALS,
    **collections.GLOBALS,
    **json.GLOBALS,
    **paths.GLOBALS,
    **promises.GLOBALS,
    **regexps.GLOBALS,
    **streams.GLOBALS,
    **strings.GLOBALS,
}
_MADE_FOR_EACH_RUN: dict[str, Callable[[Runtime], Value]] = {
    "process": lambda js: process.ProcessObject(js, []),
    "console": process.console,
    "Bun": process.bun,
    "Deno": process.deno,
}
_MODULES: dict[str, Callable[[Runtime], Value]] = {
    "fs": files.module,
    "fs/promises": files.promises_module,
    "path": paths.module,
    "path/posix": paths.module,
    "url": paths.url_module,
    "os": paths.os_module,
    "child_process": children.module,
    "readline": streams.readline_module,
    "readline/promises": streams.readline_module,
    "stream/consumers": streams.consumers_module,
    "events": streams.events_module,
    "timers/promises": promises.timers_module,
    "assert": process.assert_module,
    "process": lambda js: js.global_value("process"),
    "bun": lambda js: js.global_value("Bun"),
    "util": lambda js: namespace("util", functions({"promisify": children.promisify, "format": process.formatted})),
    "module": lambda js: namespace(
        "module", functions({"createRequire": lambda js, url: js.requirer(js.text(url).removeprefix("file://"))})
    ),
}


def is_global(name: str) -> bool:
    return name in _SHARED or name in _MADE_FOR_EACH_RUN or name in UNMODELLED_GLOBALS


def global_value(js: Runtime, name: str) -> Value:
    if name in _MADE_FOR_EACH_RUN:
        return _MADE_FOR_EACH_RUN[name](js)
    return _SHARED[name] if name in _SHARED else Opaque(f"node:{name}", js.place)


def built_in_module(js: Runtime, specifier: str) -> Value | None:
    name = specifier.removeprefix("node:")
    if name in _MODULES:
        return _MODULES[name](js)
    return Opaque(f"node:{name}", js.place) if name in NODE_MODULES or name != specifier else None
