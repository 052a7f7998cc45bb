"""`child_process`. A child runs to its end when it is started."""

from collections.abc import Callable

from gapscan.evaluate.javascript.events import INPUT_DELAY
from gapscan.evaluate.javascript.library.files import option
from gapscan.evaluate.javascript.library.streams import EMITTER, Emitter, Readable
from gapscan.evaluate.javascript.objects import (
    ERROR,
    UNDEFINED,
    Array,
    Buffer,
    Function,
    Native,
    Object,
    Value,
    functions,
    is_nullish,
    namespace,
)
from gapscan.evaluate.javascript.runtime import Runtime
from gapscan.evaluate.machine import LostError
from gapscan.evaluate.scripting.control import ThrownError
from gapscan.evaluate.scripting.host import Finished
from gapscan.evaluate.values import UNKNOWN
from gapscan.evaluate.world import Stream


def _argv(js: Runtime, command: Value, arguments: Value, options: Value, in_shell: bool) -> list[str]:
    words = [js.text(command), *map(js.text, js.iterate(arguments))]
    return ["sh", "-c", js.joined(" ", words)] if in_shell or js.truthy(option(js, options, "shell")) else words


def _run(
    js: Runtime, given: tuple[Value, ...], *, in_shell: bool, as_text: bool = False, piped: str = ""
) -> tuple[Finished, Object]:
    """How the child ended, and that as the fields that Node reports."""
    command, *rest = given
    arguments = rest.pop(0) if rest and (isinstance(rest[0], Array) or rest[0] is UNKNOWN) else Array([])
    options = rest[0] if rest else UNDEFINED
    stdio, env, cwd, sent = (option(js, options, name) for name in ("stdio", "env", "cwd", "input"))
    routes = [*stdio.items, "pipe", "pipe", "pipe"] if isinstance(stdio, Array) else [stdio] * 3
    finished = js.host.run(
        _argv(js, command, arguments, options, in_shell),
        stdin=js.text(sent) if not is_nullish(sent) else None if routes[0] in ("inherit", 0) else piped,
        cwd=None if is_nullish(cwd) else js.text(cwd),
        env=None if is_nullish(env) else {name: js.text(js.get(env, name)) for name in js.keys(env)},
    )
    as_text = as_text or js.truthy(option(js, options, "encoding"))
    result = Object({"status": UNKNOWN if finished.status is None else finished.status, "signal": None})
    if not finished.has_started:
        result.properties |= {"status": None, "error": Object({"message": finished.stderr.strip()}, ERROR)}
    for name, route, text in (("stdout", routes[1], finished.stdout), ("stderr", routes[2], finished.stderr)):
        if route in ("inherit", 1, 2):
            (js.host.process.stderr if route == 2 or name == "stderr" else js.host.process.stdout).write(text)
        is_kept = route not in ("inherit", "ignore", 1, 2)
        result.properties[name] = (text if as_text else Buffer(text)) if is_kept else None
    return finished, result


def _checked(js: Runtime, given: tuple[Value, ...], *, in_shell: bool, as_text: bool = False) -> Object:
    finished, result = _run(js, given, in_shell=in_shell, as_text=as_text)
    if js.host.has_failed(finished, js.text(given[0])):
        js.fail("Error", f"Command failed: {js.text(given[0])}", code=result.properties["status"], **result.properties)
    return result


def _with_callback(*, in_shell: bool) -> Native:
    def run(js: Runtime, *given: Value) -> Value:
        try:
            error, result = None, _checked(js, given, in_shell=in_shell, as_text=True)
        except ThrownError as thrown:
            error = result = thrown.value
        if isinstance(given[-1], Function):
            results = error, result.properties["stdout"], result.properties["stderr"]
            js.loop.later(lambda: js.call(given[-1], UNDEFINED, results), INPUT_DELAY)
        return namespace("child_process", {})

    def promised(js: Runtime, *given: Value) -> Value:
        return js.loop.promised(lambda: _checked(js, given, in_shell=in_shell, as_text=True))

    made = Native(run, tolerant=True)
    made.properties["@@promisified"] = Native(promised, tolerant=True)
    return made


def _spawn(js: Runtime, *given: Value) -> Emitter:
    child, sent, outputs = Emitter("child_process", EMITTER), Stream(), {"stdout": Stream(), "stderr": Stream()}

    def send(js: Runtime, chunk: Value) -> Value:
        sent.write("" if is_nullish(chunk) else js.text(chunk))
        js.machine.allow_size(len(sent.text))
        return True

    def run() -> None:
        finished, result = _run(js, given, in_shell=False, as_text=True, piped=sent.read())
        if not finished.has_started:
            raise LostError("a child that cannot be started is not modelled")
        for name, stream in outputs.items():
            stream.write(result.properties[name] or "")
        status = result.properties["status"]
        js.loop.later(lambda: [child.emit(js, event, status, None) for event in ("exit", "close")], 2 * INPUT_DELAY)

    stdin = Emitter("stream", EMITTER)
    stdin.properties = functions({"write": send, "end": send}, tolerant=True)
    child.properties = {name: Readable(stream.read) for name, stream in outputs.items()}
    child.properties |= {"stdin": stdin, **functions({"unref": lambda js: UNDEFINED})}
    js.loop.later(run)
    return child


def promisify(js: Runtime, function: Value) -> Value:
    if "@@promisified" not in function.properties:
        raise LostError("`util.promisify` is modelled only for `exec` and `execFile`")
    return function.properties["@@promisified"]


_STARTERS: dict[str, Callable[..., Value]] = {
    "execSync": lambda js, *given: _checked(js, given, in_shell=True).properties["stdout"],
    "execFileSync": lambda js, *given: _checked(js, given, in_shell=False).properties["stdout"],
    "spawn": _spawn,
    "spawnSync": lambda js, *given: _run(js, given, in_shell=False)[1],
}
_FUNCTIONS = functions(_STARTERS, tolerant=True)
_FUNCTIONS |= {"exec": _with_callback(in_shell=True), "execFile": _with_callback(in_shell=False)}


def module(js: Runtime) -> Object:
    return namespace("child_process", _FUNCTIONS)
