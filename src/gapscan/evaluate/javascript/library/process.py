"""`process` and `console`, and their counterparts in Bun and Deno."""

import re
from collections.abc import Callable
from typing import NoReturn

from gapscan.evaluate.javascript.library import files
from gapscan.evaluate.javascript.library.streams import EMITTER, Emitter, Readable, writable
from gapscan.evaluate.javascript.objects import (
    ERROR,
    UNDEFINED,
    Arguments,
    Native,
    Object,
    Opaque,
    Value,
    functions,
    is_nullish,
    is_vague,
    namespace,
)
from gapscan.evaluate.javascript.runtime import Runtime
from gapscan.evaluate.scripting.control import ExitError
from gapscan.evaluate.values import HOLE, UNKNOWN
from gapscan.evaluate.world import Stream

NODE = "/usr/bin/node"
_PLACEHOLDER = re.compile("%([sdifjoOc%])")


def _change_folder(js: Runtime, folder: Value) -> Value:
    js.host.process.cwd = js.host.files.absolute(js.text(folder))
    return UNDEFINED


def _next_tick(js: Runtime, callback: Value, *arguments: Value) -> Value:
    js.loop.ticks.append(lambda: js.call(callback, UNDEFINED, arguments))
    return UNDEFINED


class ProcessObject(Emitter):
    __slots__ = ("is_exiting",)

    def __init__(self, js: Runtime, arguments: list[str]) -> None:
        super().__init__("process", EMITTER)
        self.is_exiting, self.places = False, {}
        process = js.host.process
        stdin, env = Readable(process.stdin.read), namespace("process.env", {})
        stdin.properties["fd"] = 0
        env.properties = process.env = dict(process.env)
        self.properties = {
            "argv": Arguments([NODE, *arguments], first=2),
            "env": env,
            "stdin": stdin,
            "stdout": writable(process.stdout, 1),
            "stderr": writable(process.stderr, 2),
            "exitCode": UNDEFINED,
            "platform": "linux",
            "execPath": NODE,
            **functions({"cwd": lambda js: process.cwd, "chdir": _change_folder}, tolerant=True),
            **dict.fromkeys(("hrtime", "uptime", "memoryUsage"), Opaque("node:performance", js.place)),
            **dict.fromkeys(("pid", "ppid", "version", "versions"), UNKNOWN),
            **functions({"exit": lambda js, status: self.exit(js, status), "nextTick": _next_tick}, tolerant=True),
        }

    def exit(self, js: Runtime, status: Value) -> NoReturn:
        place = js.place
        if not is_nullish(status):
            self.properties["exitCode"] = status
        if not self.is_exiting:
            self.is_exiting = True
            self.emit(js, "exit", self.properties["exitCode"] if self._status(js) else 0)
        js.machine.path, js.machine.line = place
        if status is UNDEFINED and self.places and "exitCode" in self.places:
            js.machine.path, js.machine.line = self.places["exitCode"]
        raise ExitError(0 if self.properties["exitCode"] is UNDEFINED else js.host.exits(self._status(js)))

    def _status(self, js: Runtime) -> int | None:
        code = self.properties["exitCode"]
        return None if is_vague(code) else js.integer(code)


def _printed(js: Runtime, value: Value) -> str:
    """Node's layout for objects is not modelled."""
    if js.inherits(value, ERROR):
        return js.text(js.get(value, "stack"))
    return HOLE if isinstance(value, Object) else js.text(value)


def formatted(js: Runtime, *values: Value) -> str:
    """As `util.format`."""
    waiting = list(values[1:])

    def fill(found: re.Match[str]) -> str:
        if found[1] == "%" or not waiting:
            return "%" if found[1] == "%" else found[0]
        value = waiting.pop(0)
        is_plain = found[1] == "s" or (found[1] in "di" and type(value) is int)
        js.machine.allow_size(len(text := _printed(js, value) if is_plain else HOLE))
        return text

    if waiting and type(values[0]) is str:
        values = _PLACEHOLDER.sub(fill, values[0]), *waiting
    return js.joined(" ", (_printed(js, value) for value in values))


def _printer(stream: Stream) -> Callable[..., Value]:
    def log(js: Runtime, *values: Value) -> Value:
        js.host.write(stream, f"{formatted(js, *values)}\n")
        return UNDEFINED

    return log


def assert_module(js: Runtime) -> Native:
    def check(js: Runtime, value: Value, message: Value) -> Value:
        return UNDEFINED if js.truthy(value) else js.fail("Error", js.text(message), name="AssertionError")

    made = Native(check, tolerant=True)
    made.properties["ok"], made.partial = made, "assert"
    return made


def console(js: Runtime) -> Object:
    process = js.host.process
    table = dict.fromkeys(("log", "info", "debug"), _printer(process.stdout))
    table |= dict.fromkeys(("error", "warn", "trace"), _printer(process.stderr))
    return namespace("console", functions(table, tolerant=True))


def bun(js: Runtime) -> Object:
    def file(js: Runtime, path: Value) -> Readable:
        made = Readable(lambda: files.read_text(js, path))
        made.properties |= functions({"exists": lambda js: js.loop.promise_of(js.host.files.exists(js.text(path)))})
        return made

    process = js.global_value("process").properties
    return namespace("Bun", {name: process[name] for name in ("stdin", "env", "argv")} | functions({"file": file}))


def deno(js: Runtime) -> Object:
    process = js.global_value("process").properties
    variables = functions({"get": lambda js, name: js.get(process["env"], js.text(name))})
    return namespace(
        "Deno",
        {
            "stdin": namespace("Deno.stdin", {"readable": process["stdin"]}),
            "env": namespace("Deno.env", variables),
            "args": Arguments(process["argv"].items[2:], first=0),
            "exit": process["exit"],
            "cwd": process["cwd"],
            **functions({"readTextFileSync": files.read_text}),
            **functions({"readTextFile": lambda js, path: js.loop.promised(lambda: files.read_text(js, path))}),
        },
    )
