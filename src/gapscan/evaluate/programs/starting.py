"""Finding the program that a command names."""

import re
from functools import cache
from importlib import import_module

from msgspec.structs import replace

from gapscan.evaluate.machine import Machine
from gapscan.evaluate.programs.disk import is_installed_later, is_runnable
from gapscan.evaluate.programs.options import UnmodelledError
from gapscan.evaluate.values import HOLE, is_known
from gapscan.evaluate.world import Process, Program, Status
from gapscan.repo import name_of

NOT_EXECUTABLE, NOT_FOUND = 126, 127
NOTIFIERS = ("afplay", "aplay", "paplay", "say", "notify-send", "terminal-notifier", "osascript")

# Modules under gapscan.evaluate, imported when first needed. Each has a table, PROGRAMS, or the function named here.
_INTERPRETERS = {
    "python": ("python", "run_python"),
    "node": ("javascript", "run_javascript"),
    **dict.fromkeys(("bash", "sh", "dash", "zsh", "ksh"), ("shell", "run_shell_program")),
}
_MODELS = {
    "programs.jq": "jq",
    "programs.grep": "grep egrep fgrep rg",
    "programs.sed": "sed",
    "programs.perl": "perl",
    "programs.awk": "awk gawk mawk",
    "programs.git": "git",
    "programs.text": "cat tee head tail wc sort uniq cut tr rev tac paste fold seq base64 echo printf",
    "programs.files": "basename dirname realpath readlink mktemp find ls mkdir touch rm cp mv chmod",
    "programs.launchers": "env timeout nice nohup time xargs which "
    "uv poetry pipenv npx bunx pnpm yarn bun tsx ts-node deno",
    "programs.system": "true false sleep logger sync printenv date uname whoami hostname id nproc tput "
    "md5sum sha1sum sha256sum shasum cksum " + " ".join(NOTIFIERS),
}
_MODULE_OF = {name: module for module, names in _MODELS.items() for name in names.split()}
_VERSIONED = re.compile(r"(python)[\d.]*|(node)js")
_SYSTEM_FOLDERS = ("/bin/", "/usr/", "/opt/homebrew/")
_EVERYWHERE = {"python3", "python", "node", "bash", "sh"}
_OPTIONAL = {"rg", "gawk", "mawk", "uv", "poetry", "pipenv", "pnpm", "yarn", "bun", "bunx", "tsx", "ts-node", "deno"}


def spawn(machine: Machine, process: Process) -> Status:
    """Run any command. The current line is the caller's again afterwards."""
    place = machine.path, machine.line
    machine.step(3)
    machine.enter()
    try:
        resolver = machine.world.resolver
        program = (resolver and resolver(machine, process)) or _find(process.argv[0] if process.argv else HOLE)
        status = program(machine, process)
    except UnmodelledError:
        status = unmodelled(machine, process)
    finally:
        machine.depth -= 1
    machine.path, machine.line = place
    return status


def unmodelled(machine: Machine, process: Process) -> Status:
    """A program of which nothing is known."""
    machine.commands.append(tuple(process.argv))
    process.stdout.write(HOLE)
    process.stderr.write(HOLE)
    return None


def is_everywhere(name: str) -> bool:
    """Whether a command is taken to be installed."""
    return name in _EVERYWHERE or (name in _MODULE_OF and name not in _OPTIONAL and name not in NOTIFIERS)


def cannot_open(machine: Machine, process: Process, path: str, status: int = NOT_FOUND) -> Status:
    """A script is not in the repo."""
    if is_installed_later(path):
        return unmodelled(machine, process)
    return cannot_start(machine, process, path, status)


def cannot_start(machine: Machine, process: Process, path: str, status: int) -> int:
    problem = "is not executable" if status == NOT_EXECUTABLE else "does not exist"
    machine.crash = machine.here(f"{machine.in_repo(process.cwd, path) or path} {problem}")
    process.stderr.write(
        f"{path}: {'Permission denied' if status == NOT_EXECUTABLE else 'No such file or directory'}\n"
    )
    return status


def _find(command: str) -> Program:
    if not is_known(command):
        return unmodelled
    if "/" in command and not command.startswith(_SYSTEM_FOLDERS):
        return _run_file
    return _named(name_of(command))


@cache
def _named(name: str) -> Program:
    if versioned := _VERSIONED.fullmatch(name):
        name = versioned[1] or versioned[2]
    program: Program = unmodelled
    if name in _INTERPRETERS:
        module, function = _INTERPRETERS[name]
        program = getattr(import_module(f"gapscan.evaluate.{module}"), function)
    elif name in _MODULE_OF:
        program = import_module(f"gapscan.evaluate.{_MODULE_OF[name]}").PROGRAMS[name]
    return program


def _run_file(machine: Machine, process: Process) -> Status:
    path = process.argv[0]
    text = machine.read_file(process.cwd, path)
    if text == HOLE or (text is None and is_installed_later(path)):
        return (_named(name_of(path)) if "bin/" in path else unmodelled)(machine, process)
    if text is None:
        return cannot_start(machine, process, path, NOT_FOUND)
    if not is_runnable(machine, process.cwd, path):
        return cannot_start(machine, process, path, NOT_EXECUTABLE)
    if "\0" in text[:200]:
        return unmodelled(machine, process)
    shebang = text[2:200].partition("\n")[0].split() if text.startswith("#!") else []
    return spawn(machine, replace(process, argv=[*(shebang or ["bash"]), *process.argv]))
