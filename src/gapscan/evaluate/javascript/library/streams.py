"""Event emitters, and the many ways to read standard input."""

from collections.abc import Callable

from gapscan.evaluate.javascript.events import INPUT_DELAY
from gapscan.evaluate.javascript.library.json import parse_json
from gapscan.evaluate.javascript.objects import (
    ASYNC_ITERATOR,
    UNDEFINED,
    Array,
    Buffer,
    Cursor,
    Function,
    Native,
    Object,
    Promise,
    Value,
    built_in_class,
    functions,
    methods,
    namespace,
    shared_namespace,
)
from gapscan.evaluate.javascript.runtime import Runtime
from gapscan.evaluate.values import HOLE, UNKNOWN
from gapscan.evaluate.world import Stream


class Emitter(Object):
    __slots__ = ("listeners",)

    def __init__(self, name: str, prototype: Object) -> None:
        super().__init__(None, prototype)
        self.partial = name
        self.listeners: list[tuple[str, Value, bool]] = []  # event, callback, whether only once

    def listen(self, js: Runtime, event: str, callback: Value, *, once: bool = False) -> Value:
        self.listeners.append((event, callback, once))
        return self

    def forget(self, event: Value, callback: Value) -> Value:
        self.listeners = [
            (heard, listener, once)
            for heard, listener, once in self.listeners
            if event not in (heard, UNDEFINED) or callback not in (listener, UNDEFINED)
        ]
        return self

    def emit(self, js: Runtime, event: str, *arguments: Value) -> bool:
        js.machine.step(len(self.listeners))
        called = [callback for heard, callback, _ in self.listeners if heard == event]
        self.listeners = [entry for entry in self.listeners if entry[0] != event or not entry[2]]
        for callback in called:
            js.call(callback, self, arguments)
        return bool(called)


EMITTER = shared_namespace(
    "",
    methods(
        {
            **dict.fromkeys(("on", "addListener"), lambda js, this, event, callback: this.listen(js, event, callback)),
            "once": lambda js, this, event, callback: this.listen(js, event, callback, once=True),
            **dict.fromkeys(
                ("off", "removeListener", "removeAllListeners"),
                lambda js, this, event, callback: this.forget(event, callback),
            ),
        },
        tolerant=True,
    ),
)


class Readable(Emitter):
    """All of its text arrives as one chunk, or line by line for `readline`."""

    __slots__ = ("by_line", "is_started", "is_text", "take")

    def __init__(self, take: Callable[[], str], *, by_line: bool = False) -> None:
        super().__init__("stream", _READABLE)
        self.take, self.by_line = take, by_line
        self.is_started = self.is_text = False
        self.properties["isTTY"] = UNDEFINED

    def chunks(self) -> Value:
        text = self.take()
        if not self.by_line or not text:
            return Cursor(iter([text if self.is_text else Buffer(text)] if text else []))
        return UNKNOWN if HOLE in text else Cursor(iter(text.replace("\r\n", "\n").removesuffix("\n").split("\n")))

    def listen(self, js: Runtime, event: str, callback: Value, *, once: bool = False) -> Value:
        super().listen(js, event, callback, once=once)
        return self.start(js) if event in ("data", "readable") or self.by_line else self

    def start(self, js: Runtime) -> Value:
        if not self.is_started:
            self.is_started = True
            js.loop.later(lambda: self._deliver(js), INPUT_DELAY)
        return self

    def _deliver(self, js: Runtime) -> None:
        js.loop.later(lambda: [self.emit(js, "end"), self.emit(js, "close")])
        if not self.emit(js, "readable"):
            for chunk in js.iterate(self.chunks()):
                self.emit(js, "line" if self.by_line else "data", chunk)


def _set_encoding(js: Runtime, this: Readable) -> Value:
    this.is_text = True
    return this


_READABLE = shared_namespace(
    "",
    EMITTER.properties
    | methods(
        {
            "setEncoding": _set_encoding,
            "resume": lambda js, this: this.start(js),
            "read": lambda js, this: next(js.iterate(this.chunks()), None),
            "toArray": lambda js, this: js.loop.promised(lambda: js.array(js.iterate(this.chunks()))),
            "text": lambda js, this: js.loop.promised(this.take),
            "json": lambda js, this: js.loop.promised(lambda: parse_json(js, this.take())),
            **dict.fromkeys(("stream", "pause", "unref", "destroy", "close"), lambda js, this: this),
            ASYNC_ITERATOR: lambda js, this: this.chunks(),
        }
    ),
)


def writable(stream: Stream, descriptor: int) -> Emitter:
    def write(js: Runtime, chunk: Value, *rest: Value) -> bool:
        js.host.write(stream, js.text(chunk))
        if rest and isinstance(rest[-1], Function):
            js.loop.ticks.append(lambda: js.call(rest[-1], UNDEFINED, ()))
        return True

    made = Emitter("stream", EMITTER)
    made.properties = {"isTTY": UNDEFINED, "fd": descriptor, "write": Native(write, tolerant=True)}
    return made


def readline_module(js: Runtime) -> Object:
    def create(js: Runtime, options: Value) -> Readable:
        source = options if isinstance(options, Readable) else js.get(options, "input")
        return Readable(source.take, by_line=True)

    return namespace("readline", functions({"createInterface": create}))


def consumers_module(js: Runtime) -> Object:
    table = {
        "text": lambda js, source: js.call_method(source, "text"),
        "json": lambda js, source: js.call_method(source, "json"),
    }
    return namespace("stream/consumers", functions(table))


def events_module(js: Runtime) -> Object:
    def once(js: Runtime, emitter: Emitter, event: str) -> Promise:
        promise = Promise()
        heard = Native(lambda js, *values: js.loop.resolve(promise, Array(list(values))), tolerant=True)
        emitter.listen(js, event, heard, once=True)
        return promise

    return namespace("events", functions({"once": once}))


GLOBALS = {"Response": built_in_class("Response", Object(), Native(lambda js, source: Readable(source.take)))}
