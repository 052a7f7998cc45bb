"""Programs that start other programs."""

import re
import shlex

from msgspec.structs import replace

from gapscan.evaluate.machine import Machine
from gapscan.evaluate.programs.disk import Entry, entry_at, is_runnable
from gapscan.evaluate.programs.formatting import unescape
from gapscan.evaluate.programs.options import Options, UnmodelledError, lines_of, parse_options
from gapscan.evaluate.programs.starting import is_everywhere, spawn
from gapscan.evaluate.values import HOLE
from gapscan.evaluate.world import Process, Program, Status
from gapscan.repo import join

_JAVASCRIPT = re.compile(r"\.[cm]?[jt]sx?\Z")
_UV_VALUES = ("with", "python", "project", "directory", "group", "extra", "package", "env-file", "with-requirements")
_UV_FLAGS = ("script", "quiet", "no-project", "no-sync", "frozen", "locked", "offline", "isolated", "active", "no-dev")
_UV_OPTIONS = dict.fromkeys(_UV_VALUES, "=") | dict.fromkeys((*_UV_FLAGS, "all-extras", "all-groups", "dev"), "")


def locate(machine: Machine, cwd: str, name: str) -> str | None:
    """Where a command is installed. For an uncommon one, both answers are followed."""
    entry = entry_at(machine, cwd, name) if "/" in name else Entry.UNKNOWN
    if entry is not Entry.UNKNOWN:
        return name if entry is Entry.FILE and is_runnable(machine, cwd, name) else None
    key = None if HOLE in name else ("installed", name)
    is_assumed = is_everywhere(name) or machine.world.open_environment
    if name and (is_assumed or machine.decide(f"`{name.replace(HOLE, '…')}` may not be installed", key)):
        return name if "/" in name or HOLE in name else f"/usr/bin/{name}"
    return None


def _start(machine: Machine, process: Process, argv: list[str]) -> Status:
    if not argv:
        raise UnmodelledError
    return spawn(machine, replace(process, argv=argv))


def _which(machine: Machine, process: Process) -> Status:
    paths = [locate(machine, process.cwd, name) for name in parse_options(process.argv, "as").operands]
    process.stdout.write("".join(f"{path}\n" for path in paths if path))
    return int(None in paths)


def _env(machine: Machine, process: Process) -> Status:
    options = parse_options(process.argv, "iS", "uC", {"unset": "u", "chdir": "C"}, anywhere=False)
    env = {} if "i" in options else {name: text for name, text in process.env.items() if name not in options.all("u")}
    argv = options.operands
    while argv and "=" in argv[0]:
        name, _, env[name] = argv.pop(0).partition("=")
    return _start(machine, replace(process, env=env, cwd=join(process.cwd, options.get("C"))), argv)


def _timeout(machine: Machine, process: Process) -> Status:
    long = {"signal": "s", "kill-after": "k", "preserve-status": "", "foreground": ""}
    return _start(machine, process, parse_options(process.argv, "v", "sk", long, anywhere=False).operands[1:])


def _wrapper(machine: Machine, process: Process) -> Status:
    return _start(machine, process, parse_options(process.argv, "pv", "n", anywhere=False).operands)


def _xargs(machine: Machine, process: Process) -> Status:
    long = {"no-run-if-empty": "r", "null": "0", "max-args": "n", "max-procs": "P", "delimiter": "d"}
    options = parse_options(process.argv, "0rt", "InPdL", long, anywhere=False)
    command, items = options.operands or ["echo"], _xargs_items(process.stdin.read(), options)
    if "I" in options:
        machine.allow_size(sum(map(len, items)) * sum(map(len, command)) >> 4)
        runs = [[word.replace(options.get("I"), item) for word in command] for item in items]
    else:
        size = max(options.number("n", options.number("L", len(items))), 1)
        runs = [command + items[start : start + size] for start in range(0, len(items), size)]
        runs = runs or ([] if "r" in options else [command])
    statuses = {spawn(machine, replace(process, argv=argv)) for argv in runs}
    return 123 if statuses - {0, None} else None if None in statuses else 0


def _xargs_items(text: str, options: Options) -> list[str]:
    if HOLE in text:
        return [HOLE]
    if "0" in options or "d" in options:
        return lines_of(text, unescape(options.get("d")) or "\0")
    try:
        if "I" in options:
            return [" ".join(shlex.split(line)) for line in lines_of(text) if line.strip()]
        return shlex.split(text)
    except ValueError:
        raise UnmodelledError from None


def _python_runner(machine: Machine, process: Process) -> Status:
    """`uv run`, `poetry run` and `pipenv run`."""
    before = parse_options(process.argv, "q", "", _UV_OPTIONS, anywhere=False)
    if before.operands[:1] != ["run"]:
        raise UnmodelledError
    options = parse_options(before.operands, "qsm", "pw", _UV_OPTIONS, anywhere=False)
    argv = options.operands
    if "m" in options or "s" in options or "script" in options or (argv and argv[0].endswith(".py")):
        argv = ["python3", *["-m"] * ("m" in options), *argv]
    folder = join(process.cwd, before.get("directory"), options.get("directory"))
    return _start(machine, replace(process, cwd=folder), argv)


def _package_runner(machine: Machine, process: Process) -> Status:
    """`npx` and its kind, when they start a runner of scripts."""
    argv = process.argv[1:] if process.argv[1:2] in (["exec"], ["dlx"]) else process.argv
    long = dict.fromkeys(("yes", "no", "no-install", "quiet", "silent", "bun", "prefer-offline"), "")
    command = parse_options(argv, "yq", "", long, anywhere=False).operands
    name = command[0].partition("@")[0] if command else ""
    if name not in ("tsx", "ts-node", "node", "bun"):
        raise UnmodelledError
    return _start(machine, process, [name, *command[1:]])


def _script_runner(machine: Machine, process: Process) -> Status:
    """Runners of JavaScript and TypeScript, which for these purposes are all Node."""
    words = process.argv[1:]
    if words[:1] in (["-e"], ["--eval"], ["-p"]):
        return _start(machine, process, ["node", *words])
    start = next((index for index, word in enumerate(words) if word != "run" and not word.startswith("-")), None)
    if start is None or not _JAVASCRIPT.search(words[start]):
        raise UnmodelledError
    return _start(machine, process, ["node", *words[start:]])


PROGRAMS: dict[str, Program] = {
    **dict.fromkeys(("nice", "nohup", "time"), _wrapper),
    **dict.fromkeys(("uv", "poetry", "pipenv"), _python_runner),
    **dict.fromkeys(("npx", "bunx", "pnpm", "yarn"), _package_runner),
    **dict.fromkeys(("bun", "tsx", "ts-node", "deno"), _script_runner),
    "env": _env,
    "timeout": _timeout,
    "which": _which,
    "xargs": _xargs,
}
