"""What a running shell remembers."""

from abc import ABC, abstractmethod
from collections.abc import Callable
from copy import copy
from typing import Self

from msgspec import Struct
from msgspec.structs import replace

from gapscan.evaluate.machine import Machine
from gapscan.evaluate.shell.tree import Node
from gapscan.evaluate.values import HOLE
from gapscan.evaluate.world import HOME, Process, Status, Stream
from gapscan.model import Evidence

FAILED = -1  # a status of which it is only known that it is not 0
MOST_REASONS = 6

_INHERITED = {"HOME": HOME, "PATH": "/usr/local/bin:/usr/bin:/bin", "USER": "dev", "SHELL": "/bin/bash"}
_OF_THIS_RUN = ("RANDOM", "SECONDS", "PPID", "BASHPID", "HOSTNAME", "OSTYPE", "EPOCHSECONDS")
_ABOUT_BASH = ("BASH_COMMAND", "BASH_LINENO", "EPOCHREALTIME", "SHLVL", "_")


class Jump(BaseException):
    """Control leaves by `exit`, `return`, `break` or `continue`. Like SystemExit, it is no error."""

    def __init__(self, status: Status) -> None:
        self.status = status


class Exit(Jump):
    pass


class Return(Jump):
    pass


class LeaveLoop(Jump):
    def __init__(self, levels: int, *, resumes: bool) -> None:
        super().__init__(0)
        self.levels, self.resumes = levels, resumes


class Variable(Struct, frozen=True):
    """Never changed in place, so that subshells can share it."""

    value: str | dict[str, str] | None = None  # an indexed array has its numbers, in order, as keys
    attributes: str = ""  # the letters of `declare`
    reasons: tuple[Evidence, ...] = ()  # the conditions under which it was set


_UNSET = Variable()
_STARTING = {
    **dict.fromkeys((*_OF_THIS_RUN, *_ABOUT_BASH), Variable(HOLE)),
    **{name: Variable(value, "x") for name, value in _INHERITED.items()},
    **dict.fromkeys(("UID", "EUID"), Variable("1000")),
    "BASH_VERSION": Variable("5.2.0(1)-release"),
    "BASH_VERSINFO": Variable({"0": "5", "1": "2", "2": "0"}),
    "IFS": Variable(" \t\n"),
    "OPTIND": Variable("1"),
}


class Source(Struct, frozen=True):
    """Where the running text is written."""

    path: str
    first_line: int
    name: str = ""  # as BASH_SOURCE gives it
    spans_lines: bool = True  # False for text that was built at run time


class Shell(ABC):
    def __init__(self, machine: Machine, process: Process, flavour: str = "bash") -> None:
        self.machine, self.process, self.flavour = machine, process, flavour
        self.source = Source(machine.path, machine.line)
        self.name, self.arguments = process.argv[0], process.argv[1:]
        self.cwd = process.cwd
        self.streams: dict[int, Stream] = {0: process.stdin, 1: process.stdout, 2: process.stderr}
        inherited = process.env | {"PWD": process.cwd}
        self.variables = _STARTING | {name: Variable(value, "x") for name, value in inherited.items()}
        self.functions: dict[str, tuple[Node, Source]] = {}
        self.shadowed: list[dict[str, Variable]] = []  # for each running function, what its locals hide
        self.options: set[str] = set()
        self.traps: dict[str, tuple[str, Source]] = {}
        self.folders: tuple[str, ...] = ()  # of pushd
        self.jobs: tuple[Status, ...] = ()
        self.status: Status = 0
        self.substitution_status: Status = 0
        self.tested = 0  # above 0 inside a condition, where a failure does not end the script
        self.loops = 0
        self.sourcing = 0
        self.unset_is_unknown = machine.world.open_environment
        self.cleanups: list[Callable[[], object]] = []  # files and >(...) that wait for a command to end
        self.reasons: tuple[Evidence, ...] = ()  # the conditions that led here
        self.gathered: tuple[Evidence, ...] = ()  # the conditions behind what the current condition has looked at

    @abstractmethod
    def run(self, node: Node) -> Status: ...

    @abstractmethod
    def run_text(self, text: str, source: Source) -> Status: ...

    @abstractmethod
    def run_to_end(self, action: Callable[[], Status]) -> Status:
        """Run this shell's whole life: `action`, then its EXIT trap."""

    @abstractmethod
    def call(self, argv: list[str]) -> Status:
        """Run a builtin or a program, never a function."""

    def subshell(self) -> Self:
        child = copy(self)
        self.machine.step(len(self.variables) >> 6)
        child.variables, child.functions, child.streams = dict(self.variables), dict(self.functions), dict(self.streams)
        child.options, child.shadowed = set(self.options), [{} for _ in self.shadowed]
        child.traps = {name: trap for name, trap in self.traps.items() if name == "ERR" and "errtrace" in self.options}
        child.cleanups, child.loops = [], 0
        return child

    def run_apart(self, node: Node, streams: dict[int, Stream], *, substitution: bool = False) -> Status:
        child = self.subshell()
        child.streams.update(streams)
        if substitution and "inherit_errexit" not in self.options and not (self.errexit and self.is_dash()):
            child.options.discard("errexit")
        status = child.run_to_end(lambda: child.run(node))
        self.gathered = child.gathered
        return status

    @property
    def errexit(self) -> bool:
        return "errexit" in self.options

    def is_dash(self) -> bool:
        """Ask only where it matters: `sh` is dash on Debian and Ubuntu, and bash on macOS."""
        if self.flavour == "sh":
            return not self.machine.decide("this works differently where `sh` is dash and not bash", key="sh")
        return self.flavour == "dash"

    # Variables

    def variable(self, name: str) -> Variable:
        found = self.variables.get(name)
        if found is None:
            return Variable(HOLE) if self.unset_is_unknown else _UNSET
        if "n" in found.attributes and isinstance(found.value, str):
            return self.variables.get(found.value, _UNSET)
        return found

    def get(self, name: str) -> str | None:
        value = self.variable(name).value
        return value.get("0") if isinstance(value, dict) else value

    def set(self, name: str, value: str | dict[str, str]) -> None:
        old = self.variables.get(name, _UNSET)
        if "n" in old.attributes and isinstance(old.value, str):
            name, old = old.value, self.variables.get(old.value, _UNSET)
        if "r" in old.attributes:
            raise self.fatal(f"{name}: readonly variable")
        if isinstance(value, str):
            value = value.lower() if "l" in old.attributes else value.upper() if "u" in old.attributes else value
            value = old.value | {"0": value} if isinstance(old.value, dict) else value
        self.machine.allow_size(len(value) if isinstance(value, str) else len(value) * 16)
        exported = "x" if "allexport" in self.options and "x" not in old.attributes else ""
        self.variables[name] = Variable(value, old.attributes + exported, self.reasons)

    def mark(self, name: str, added: str, removed: str = "") -> None:
        if added or removed:
            old = self.variables.get(name) or self.variable(name)
            attributes = "".join(sorted({*old.attributes, *added} - {*removed}))
            self.variables[name] = Variable(old.value, attributes, old.reasons)

    def forget_changes(self, before: dict[str, Variable]) -> None:
        """After a loop's round that may be repeated any number of times, what it changed is not known."""
        for name, variable in self.variables.items():
            old = before.get(name)
            if old is None or (old.value, old.attributes) != (variable.value, variable.attributes):
                value = {"0": HOLE} if isinstance(variable.value, dict) else HOLE
                self.variables[name] = replace(variable, value=value)

    def environment(self) -> dict[str, str]:
        return {
            name: variable.value
            for name, variable in self.variables.items()
            if "x" in variable.attributes and isinstance(variable.value, str)
        }

    # Output and evidence

    def complain(self, message: str, status: int = 1) -> int:
        self.streams[2].write(f"{self.name}: {message}\n")
        return status

    def fatal(self, message: str) -> Exit:
        self.machine.crash = self.machine.here(message)
        return Exit(self.complain(message, 2 if self.is_dash() else 1))

    def gather(self, reasons: tuple[Evidence, ...]) -> None:
        if reasons:
            self.gathered = tuple(dict.fromkeys(self.gathered + reasons))[-MOST_REASONS:]

    def note(self, note: str) -> None:
        """Put the current line in the trace, after the conditions that led to it."""
        trace = self.machine.trace
        trace += [reason for reason in self.reasons if reason not in trace[-4 * MOST_REASONS :]]
        self.machine.note(note)
