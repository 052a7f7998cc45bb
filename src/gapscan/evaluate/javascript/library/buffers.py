"""Buffer, for bytes that spell text."""

from base64 import b64decode

from gapscan.evaluate.javascript.objects import (
    BUFFER,
    UNDEFINED,
    Buffer,
    Native,
    Object,
    Value,
    built_in_class,
    functions,
    getter,
    is_vague,
    methods,
    shared_namespace,
)
from gapscan.evaluate.javascript.runtime import Runtime
from gapscan.evaluate.values import HOLE, UNKNOWN

_TEXT_ENCODINGS = (UNDEFINED, "utf8", "utf-8", "UTF-8")


def _from(js: Runtime, value: Value, encoding: Value) -> Buffer:
    if not isinstance(value, str | Buffer) or is_vague(value):
        return Buffer(value if type(value) is str and encoding in _TEXT_ENCODINGS else HOLE)
    if encoding == "base64":
        return Buffer(b64decode(f"{js.text(value)}==").decode())
    return Buffer(js.text(value) if encoding in _TEXT_ENCODINGS else HOLE)


def _allocate(js: Runtime, size: Value) -> Buffer:
    made = Buffer("")
    made.properties["length"] = size
    return made


def byte_length(js: Runtime, value: Value) -> Value:
    js.machine.allow_size(len(text := js.text(value)))
    return UNKNOWN if is_vague(text) else len(text.encode(errors="replace"))


def _part(js: Runtime, this: Buffer, start: Value, end: Value) -> Buffer:
    if is_vague(this.text) or is_vague(start) or is_vague(end):
        return Buffer(HOLE)
    js.machine.allow_size(len(this.text))
    data = this.text.encode(errors="replace")
    return Buffer(data[js.integer(start) : js.integer(end, len(data))].decode(errors="replace"))


def _text(js: Runtime, this: Buffer, encoding: Value, start: Value, end: Value) -> str:
    if encoding not in _TEXT_ENCODINGS or (end is UNDEFINED and "length" in this.properties):
        return HOLE
    return this.text if start is end is UNDEFINED else _part(js, this, start, end).text


BUFFER.properties |= methods({"toString": _text, "slice": _part, "subarray": _part}, tolerant=True)
BUFFER.properties["length"] = getter(byte_length)
_STATICS = functions(
    {
        "from": _from,
        "alloc": _allocate,
        "allocUnsafe": _allocate,
        "concat": lambda js, chunks: Buffer(js.joined("", map(js.text, js.iterate(chunks)))),
        "isBuffer": lambda js, value: UNKNOWN if value is UNKNOWN else isinstance(value, Buffer),
        "byteLength": byte_length,
    },
    tolerant=True,
)
_DECODER = shared_namespace("TextDecoder", functions({"decode": lambda js, *chunk: js.text((*chunk, "")[0])}))
GLOBALS = {
    "Buffer": built_in_class("Buffer", BUFFER, Native(_from), _STATICS),
    "TextDecoder": built_in_class("TextDecoder", Object(), Native(lambda js: _DECODER)),
    "atob": Native(lambda js, text: b64decode(f"{js.text(text)}==").decode("latin-1")),
}
