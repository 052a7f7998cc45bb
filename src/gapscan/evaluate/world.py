"""What an evaluated program can see, and what comes of running it."""

from collections.abc import Callable, Mapping

from msgspec import Struct, field

from gapscan.model import Evidence
from gapscan.repo import Repo
lazy from gapscan.evaluate.machine import Machine

# Programs see made-up absolute paths, so that results are the same on every machine.
HOME = "/home/dev"
ROOT = f"{HOME}/project"
WORKING_BRANCH = "feature/work"


class Stream(Struct):
    """A pipe. What has been read is gone, as standard input is."""

    text: str = ""

    def write(self, text: str) -> None:
        self.text += text

    def read(self) -> str:
        text, self.text = self.text, ""
        return text

    def read_line(self) -> str:
        line, newline, self.text = self.text.partition("\n")
        return line + newline


class Process(Struct):
    argv: list[str]
    env: dict[str, str] = field(default_factory=dict)
    cwd: str = ROOT
    stdin: Stream = field(default_factory=Stream)
    stdout: Stream = field(default_factory=Stream)
    stderr: Stream = field(default_factory=Stream)


Status = int | None  # None when it is not known
Program = Callable[["Machine", Process], Status]

# Asked about every command before the built-in programs are; None leaves the command to them.
Resolver = Callable[["Machine", Process], Program | None]


class World(Struct, frozen=True):
    repo: Repo
    branch: str = WORKING_BRANCH
    files: Mapping[str, str] = field(default_factory=dict)  # laid over the repo, by absolute path
    changed: tuple[str, ...] | None = None  # what git shows as staged or modified, from the root; None if not known
    all_executable: bool = False  # to ask again with the run bit repaired
    resolver: Resolver | None = None
    each_branch_once: bool = False  # enough to see what a script can start; the outcomes are then only a sample
    open_environment: bool = False  # as in CI: a variable that nothing set is unknown, not empty


class Outcome(Struct, frozen=True):
    """One way in which a program can end."""

    status: Status
    stdout: str = ""
    stderr: str = ""
    trace: tuple[Evidence, ...] = ()  # the lines that decided it, in order
    guesses: tuple[Evidence, ...] = ()  # where a branch on an unknown value was taken, or the trail was lost
    crash: Evidence | None = None  # an uncaught error, a syntax error, or a script that could not be started
    unset: frozenset[str] = frozenset()  # variables and arguments ("1") that were read and had no value
    commands: tuple[tuple[str, ...], ...] = ()  # programs that it started and that gapscan does not model
