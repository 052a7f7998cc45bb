"""What may be assumed of a call that is not modelled. Any other could end the process, so the trail ends with it."""

from collections.abc import Sequence

from gapscan.evaluate.javascript.objects import Opaque, Value
from gapscan.evaluate.javascript.runtime import Runtime
from gapscan.evaluate.machine import LostError
from gapscan.evaluate.values import HOLE, UNKNOWN

NODE_MODULES = frozenset({"buffer", "crypto", "http", "https", "net", "perf_hooks", "stream", "tty", "vm", "zlib"})
UNMODELLED_GLOBALS = frozenset(
    {
        *("AbortController", "AbortSignal", "AggregateError", "ArrayBuffer", "Atomics", "BigInt", "Blob", "DataView"),
        *("Date", "EvalError", "Event", "EventTarget", "Float32Array", "Float64Array", "FormData", "Function"),
        *("Headers", "Int32Array", "Intl", "Iterator", "Proxy", "ReadableStream", "Reflect", "Request"),
        *("SharedArrayBuffer", "TextEncoder", "URIError", "URLSearchParams", "Uint16Array", "Uint32Array"),
        *("Uint8Array", "WeakRef", "WebAssembly", "WebSocket", "btoa", "crypto", "decodeURI", "encodeURI"),
        *("escape", "eval", "fetch", "navigator", "performance", "unescape"),
    }
)
# These only work out a value.
_CALCULATORS = frozenset(
    f"node:{name}"
    for name in ("Date", "Intl", "Math", "BigInt", "btoa", "crypto", "encodeURI", "os", "perf_hooks", "performance")
)
_COLOURS = frozenset({"chalk", "picocolors", "kleur", "colors", "ansi-colors", "colorette"})


def _request(js: Runtime) -> Value:
    js.may_fail("a request over the network")
    return UNKNOWN


def call_foreign(js: Runtime, function: Opaque, arguments: Sequence[Value]) -> Value:
    if function.package in _CALCULATORS or function.package == "dotenv":
        return js.call_on_unknown(arguments)
    if function.package in _COLOURS and all(type(argument) is str for argument in arguments):
        return f"{HOLE}{' '.join(arguments)}{HOLE}"
    if function.package == "node:fetch":
        return js.loop.promised(lambda: _request(js))
    name = ".".join((function.package.removeprefix("node:"), *function.attributes))
    raise LostError(f"it calls `{name}`, which is not modelled")
