"""Two questions about one piece of shell text: which commands does it start, and what if one of them fails?

Each piece is evaluated by itself, with the commands that it starts stubbed out, so a task is worked out once however
many jobs reach it.
"""

from collections import Counter
from collections.abc import Hashable

from msgspec import Struct, field
from msgspec.structs import replace

from gapscan import evaluate
from gapscan.evaluate.machine import Machine
from gapscan.evaluate.values import HOLE, is_known
from gapscan.evaluate.world import ROOT, Outcome, Process, Program, Status, World
from gapscan.mechanisms.pipelines import plumbing
from gapscan.mechanisms.pipelines.launchers import from_root, program_name
from gapscan.mechanisms.pipelines.steps import Command
from gapscan.mechanisms.runs import Entry
from gapscan.model import ControlKind, Evidence
from gapscan.repo import Repo, join

_MOST_ON_A_LINE = 24  # a loop may start the same command on hundreds of files
_FEW_PATHS = 15
_REACHED = ("the command in question",)


class Listing(Struct, frozen=True):
    commands: tuple[Command, ...]
    outcomes: tuple[Outcome, ...]  # when every tool succeeds


def stub(status: Status, output: str = HOLE) -> Program:
    def program(_machine: Machine, process: Process) -> Status:
        process.stdout.write(output)
        return status

    return program


def _either_answer(machine: Machine, process: Process) -> Status:
    process.stdout.write(HOLE)
    return 0 if machine.decide(f"what `{process.argv[0]}` finds") else 1


def _is_a_search(argv: tuple[str, ...]) -> bool:
    return program_name(argv[0]) in ("grep", "egrep", "rg") or argv[:2] == ("git", "grep")


def _another_search(machine: Machine, process: Process) -> Status:
    """While one search is in question the others find nothing, except where that is needed to reach it."""
    if _REACHED in machine.commands or machine.decide(f"whether `{process.argv[0]}` finds nothing"):
        counts = any(word == "--count" or (word[:1] == "-" != word[1:2] and "c" in word) for word in process.argv)
        process.stdout.write("0\n" if counts else "")
        return 1
    process.stdout.write(HOLE)
    return 0


def folder_of_process(process: Process, fallback: str) -> str:
    return from_root("", process.cwd) if is_known(process.cwd) else fallback


def evaluate_entry(world: World, entry: Entry) -> tuple[Outcome, ...]:
    cwd, env = join(ROOT, entry.folder), dict(entry.env)
    if entry.argv:
        return evaluate.run_argv(world, list(entry.argv), at=entry.at, stdin=entry.stdin, env=env, cwd=cwd)
    return evaluate.run_shell(
        world,
        entry.script,
        at=entry.at,
        stdin=entry.stdin,
        env=env,
        cwd=cwd,
        args=entry.args,
        options=entry.shell_options,
    )


class _Watcher(Struct):
    """A resolver that records commands, and can make one of them end in a given way."""

    entry: Entry
    subject: Command | None = None
    ending: tuple[int, str] = (0, "")
    seen: dict[tuple[Evidence, tuple[str, ...], str], Command] = field(default_factory=dict)
    counts: Counter[Evidence] = field(default_factory=Counter)

    def __call__(self, machine: Machine, process: Process) -> Program | None:
        argv = tuple(process.argv)
        if not argv or (self.entry.argv and argv[-len(self.entry.argv) :] == self.entry.argv):  # or its interpreter
            return None
        name = program_name(argv[0])
        at, folder = Evidence(machine.path, machine.line), folder_of_process(process, self.entry.folder)
        if self.subject and (at, argv, folder) == (self.subject.at, self.subject.argv, self.subject.folder):
            machine.commands.append(_REACHED)
            return stub(*self.ending)
        if self.subject and _is_a_search(self.subject.argv):
            if _is_a_search(argv) and not (process.stdin.text and is_known(process.stdin.text)):
                return _another_search
            if name in ("wc", "sort", "uniq", "head", "tail", "cut", "tr"):  # nothing in, nothing out
                return None
        is_inline = (name in plumbing.group("shells") and "-c" in argv) or name in plumbing.group("followed")
        if not is_inline and name not in plumbing.group("silent"):
            command = Command(argv, folder, at, dict(process.env), process.stdin.text)
            self._record(command)
        if is_inline or _reads_what_is_piped(name, process) or (name == "git" and _asks_git_where(argv)):
            return None
        if name in plumbing.group("reporters") and self.subject and _REACHED in machine.commands:
            return stub(self.ending[0])
        is_question = plumbing.is_in("questions", (name, *argv[1:])) or (
            name == "git" and not {"--quiet", "--exit-code"}.isdisjoint(argv)
        )
        return _either_answer if is_question else stub(0)

    def _record(self, command: Command) -> None:
        key = (command.at, command.argv, command.folder)
        if key not in self.seen and self.counts[command.at] < _MOST_ON_A_LINE:
            self.counts[command.at] += 1
            self.seen[key] = command


def _reads_what_is_piped(name: str, process: Process) -> bool:
    is_one_liner = name in ("python", "node") and not {"-c", "-e"}.isdisjoint(process.argv[1:2])
    if is_one_liner:
        return bool(process.stdin.text) and is_known(process.stdin.text)
    return bool(process.stdin.text) and name in plumbing.group("filters")


def _asks_git_where(argv: tuple[str, ...]) -> bool:
    return not plumbing.group("followed_git").isdisjoint(argv[1:4])


class Lister:
    def __init__(self, repo: Repo) -> None:
        self.repo = repo
        self._listings: dict[Hashable, Listing] = {}
        self._endings: dict[Hashable, tuple[Outcome, ...]] = {}

    def listing(self, entry: Entry) -> Listing:
        entry, key = self._narrowed(entry)
        if key not in self._listings:
            watcher = _Watcher(entry)
            outcomes = self._evaluate(watcher)
            self._listings[key] = Listing(tuple(watcher.seen.values()), outcomes)
        return self._listings[key]

    def endings(self, entry: Entry, command: Command, status: int, output: str) -> tuple[Outcome, ...]:
        """How the text ends, on the paths that reach the command, if that has this status and output."""
        entry, text_key = self._narrowed(entry)
        key = (text_key, command.at, command.argv, command.folder, status, output)
        if key not in self._endings:
            watcher = _Watcher(entry, command, (status, output))
            outcomes = self._evaluate(watcher)
            if len(outcomes) > _FEW_PATHS:  # a sample could miss the one combination that ends in success
                outcomes = self._evaluate(watcher, every_path=True)
            self._endings[key] = tuple(outcome for outcome in outcomes if _REACHED in outcome.commands)
        return self._endings[key]

    def _evaluate(self, watcher: _Watcher, *, every_path: bool = False) -> tuple[Outcome, ...]:
        entry = watcher.entry
        world = World(
            self.repo,
            files=entry.files,
            changed=entry.changed,
            all_executable=True,
            each_branch_once=not every_path,
            resolver=watcher,
            open_environment=entry.trigger.kind is ControlKind.CI,
        )
        return evaluate_entry(world, entry)

    def _narrowed(self, entry: Entry) -> tuple[Entry, Hashable]:
        """Without the variables that the text does not mention, so that more callers share one answer."""
        text = entry.script
        if text and "source " not in text and ". " not in text:
            entry = replace(entry, env={name: value for name, value in entry.env.items() if name in text})
        inputs = (
            entry.trigger.kind,
            entry.stdin,
            entry.changed,
            tuple(entry.files.items()),
            tuple(sorted(entry.env.items())),
        )
        return entry, (text, entry.argv, entry.at, entry.folder, entry.shell_options, entry.args, inputs)
