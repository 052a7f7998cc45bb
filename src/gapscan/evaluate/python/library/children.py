"""`subprocess`. A child runs to its end when it is started, or when it is handed its input."""

from collections.abc import Callable

from gapscan.evaluate.machine import LostError
from gapscan.evaluate.programs.starting import NOT_FOUND
from gapscan.evaluate.python.errors import ERRORS
from gapscan.evaluate.python.formatting import text_of
from gapscan.evaluate.python.library.streams import File, as_bytes, as_text, path_text, write
from gapscan.evaluate.python.objects import Class, Instance, Table, Value, functions, is_unknown, methods, properties
from gapscan.evaluate.python.runtime import Runtime
from gapscan.evaluate.scripting.host import Finished
from gapscan.evaluate.values import HOLE, UNKNOWN
from gapscan.evaluate.world import Stream

PIPE, STDOUT, DEVNULL = -1, -2, -3
_TEXT_OPTIONS = ("text", "universal_newlines", "encoding", "errors")


def _argv(py: Runtime, command: Value, in_shell: Value) -> list[str]:
    words = [path_text(py, word) for word in (command if isinstance(command, list | tuple) else [command])]
    py.host.allow_items(len(words))
    return ["sh", "-c", *words] if py.truthy(in_shell) else words


def _start(py: Runtime, command: Value, options: dict[str, Value]) -> Finished:
    sent, source, cwd, env = (options.get(name) for name in ("input", "stdin", "cwd", "env"))
    if is_unknown(env):
        raise LostError("it starts a program in an environment that cannot be known")
    stdin = source.stream.read() if type(source) is File else None if source is None else ""
    return py.host.run(
        _argv(py, command, options.get("shell")),
        stdin=stdin if sent is None else as_text(py, sent),
        cwd=None if cwd is None else path_text(py, cwd),
        env=None if env is None else {text_of(py, name): text_of(py, value) for name, value in env.items()},
    )


def _routed(py: Runtime, text: str, route: Value, inherited: Stream, is_text: bool) -> Value:
    if route == PIPE:
        return text if is_text else as_bytes(text)
    if route is None:
        inherited.write(text)
    elif type(route) is File:
        write(py, File(route.stream, route.path), text)
    return None


def _check(py: Runtime, done: Instance) -> None:
    code, command = done.attributes["returncode"], done.attributes["args"]
    name = py.host.joined(" ", _argv(py, command, False))
    if py.host.may_fail(f"`{name}`") if code is UNKNOWN else code != 0:
        details = {"returncode": code, "cmd": command, "output": done.attributes["stdout"]}
        py.fail("CalledProcessError", HOLE, **details, **{key: done.attributes[key] for key in ("stdout", "stderr")})


_COMPLETED = Class("CompletedProcess", attributes=methods({"check_returncode": _check}))


def _run(py: Runtime, args: Value, **options: Value) -> Instance:
    finished, process = _start(py, args, options), py.host.process
    if not finished.has_started:
        py.fail("FileNotFoundError" if finished.status == NOT_FOUND else "PermissionError", finished.stderr.strip())
    is_text, piped = any(py.truthy(options.get(name)) for name in _TEXT_OPTIONS), options.get("capture_output")
    out, err = (PIPE, PIPE) if py.truthy(piped) else (options.get("stdout"), options.get("stderr"))
    stdout = finished.stdout + finished.stderr if err == STDOUT else finished.stdout
    done = Instance(_COMPLETED, {"args": args, "returncode": UNKNOWN if finished.status is None else finished.status})
    done.attributes["stdout"] = _routed(py, stdout, out, process.stdout, is_text)
    done.attributes["stderr"] = _routed(py, finished.stderr, err, process.stderr, is_text)
    if py.truthy(options.get("check")):
        _check(py, done)
    return done


def _output(py: Runtime, command: Value) -> Value:
    return _run(py, command, shell=True, text=True, stdout=PIPE, stderr=STDOUT).attributes["stdout"].removesuffix("\n")


def _open(py: Runtime, args: Value, **options: Value) -> Instance:
    done: list[Instance] = [] if options.get("stdin") == PIPE else [_run(py, args, **options)]

    def communicate(py: Runtime, child: Instance, input: Value = None, timeout: Value = None) -> tuple[Value, Value]:
        if not done:
            done.append(_run(py, args, **options, input=input))
        child.attributes["returncode"] = done[0].attributes["returncode"]
        return done[0].attributes["stdout"], done[0].attributes["stderr"]

    def wait(py: Runtime, child: Instance, timeout: Value = None) -> Value:
        communicate(py, child)
        return child.attributes["returncode"]

    def reader(name: str) -> Callable[..., File]:
        def read(py: Runtime, child: Instance) -> File:
            communicate(py, child)
            output = done[0].attributes[name]
            child.attributes[name] = file = File(Stream(as_text(py, output)), is_binary=type(output) is bytes)
            return file

        return read

    table: Table = {"communicate": communicate, "wait": wait, "__enter__": lambda py, child: child}
    members = methods({**table, "__exit__": lambda py, child, *_: False}, tolerant=True)
    members |= properties({name: reader(name) for name in ("stdout", "stderr")})
    return Instance(Class("Popen", attributes=members), {"pid": UNKNOWN})


_SUBPROCESS = {
    "PIPE": PIPE,
    "STDOUT": STDOUT,
    "DEVNULL": DEVNULL,
    "CompletedProcess": _COMPLETED,
    **{name: ERRORS[name] for name in ("SubprocessError", "CalledProcessError", "TimeoutExpired")},
    **functions(
        {
            "run": _run,
            "Popen": _open,
            "getoutput": _output,
            "call": lambda py, args, **options: _run(py, args, **options).attributes["returncode"],
            "check_call": lambda py, args, **options: _run(py, args, check=True, **options) and 0,
            "check_output": lambda py, args, **options: _run(py, args, check=True, stdout=PIPE, **options).attributes[
                "stdout"
            ],
        },
        tolerant=True,
    ),
}
MODULES = {"subprocess": lambda py: _SUBPROCESS}
