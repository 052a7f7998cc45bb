"""Node's command line, and how its process ends."""

from collections.abc import Callable

from gapscan.evaluate.javascript.library.process import ProcessObject
from gapscan.evaluate.javascript.modules import Interpreter
from gapscan.evaluate.javascript.objects import UNDEFINED, Promise
from gapscan.evaluate.machine import LostError, Machine
from gapscan.evaluate.programs import unmodelled
from gapscan.evaluate.programs.starting import cannot_start
from gapscan.evaluate.scripting.control import ExitError, ThrownError
from gapscan.evaluate.scripting.host import Host, contained
from gapscan.evaluate.world import Process, Status

_INLINE = ("-e", "--eval", "-p", "--print", "-pe")
_WITH_VALUE = ("--import", "--loader", "--experimental-loader", "-r", "--require", "--input-type", "--env-file")
_NOT_A_RUN = ("--test", "--check", "-c", "--version", "-v", "--run", "--watch")
_UNSETTLED_AWAIT = 13


def _split_options(argv: list[str]) -> tuple[dict[str, str], list[str]]:
    options, rest = {}, argv[1:]
    while rest and rest[0].startswith("-") and rest[0] != "-":
        name, equals, value = rest.pop(0).partition("=")
        if name == "--":
            break
        options[name] = rest.pop(0) if rest and not equals and name in (*_INLINE, *_WITH_VALUE) else value
    return options, rest


@contained()
def launch(machine: Machine, process: Process) -> Status:
    options, rest = _split_options(process.argv)
    if any(name in options for name in _NOT_A_RUN):
        return unmodelled(machine, process)
    js = Interpreter(Host(machine, process))
    inline = next((name for name in _INLINE if name in options), None)
    if inline or not rest or rest[0] == "-":
        code = options[inline] if inline else process.stdin.read()
        if inline and "p" in inline:
            code = f"console.log({code.strip().rstrip(';')}\n)"
        return _run_inline(js, code, rest, options.get("--input-type") == "module")
    try:
        path = js.find(js.host.files.absolute(rest[0]))
    except LostError:
        return unmodelled(machine, process)
    if path is None:
        return cannot_start(machine, process, rest[0], 1)
    node = js.globals["process"] = ProcessObject(js, [js.host.files.absolute(rest[0]), *rest[1:]])
    return _finish(js, node, lambda: js.load(path, js.host.files.read(path)))


def _run_inline(js: Interpreter, code: str, arguments: list[str], is_module: bool) -> Status:
    node = js.globals["process"] = ProcessObject(js, arguments)
    for name in ("fs", "path", "os", "child_process", "readline"):  # `node -e` has these without `require`
        js.globals[name] = js.require(name, "")
    path = js.host.files.absolute("[eval]")
    with js.host.inline():
        return _finish(js, node, lambda: js.load(path, code, shown=js.machine.path, is_module=is_module))


def _finish(js: Interpreter, node: ProcessObject, start: Callable[[], Promise]) -> Status:
    try:
        try:
            main = start()
            _run_events(js, node, main)
        except ThrownError as error:
            js.machine.path = error.path
            node.properties["exitCode"] = js.host.crashes(error.path, error.line, js.problem(error.value))
        else:
            if not main.settled and node.properties["exitCode"] is UNDEFINED:
                node.properties["exitCode"] = _UNSETTLED_AWAIT
        node.exit(js, UNDEFINED)
    except ExitError as end:
        return end.status
    except ThrownError as error:
        return js.host.crashes(error.path, error.line, js.problem(error.value))


def _run_events(js: Interpreter, node: ProcessObject, main: Promise) -> None:
    while True:
        try:
            if main.failure and not main.handled:
                main.handled = True
                raise main.failure
            return js.loop.run()
        except ThrownError as error:
            is_heard = error is js.loop.last_rejection and node.emit(js, "unhandledRejection", error.value)
            if not is_heard and not node.emit(js, "uncaughtException", error.value):
                raise
