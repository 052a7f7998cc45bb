"""The process around an interpreter: its output, its children, its patterns, and the lines that decide its outcome."""

import unicodedata
from collections.abc import Callable, Generator, Iterable, Iterator
from contextlib import contextmanager
from typing import Any

from msgspec import Struct
from msgspec.structs import replace

from gapscan.evaluate.machine import MOST_CHARACTERS, LostError, Machine
from gapscan.evaluate.patterns import Match, Pattern
from gapscan.evaluate.programs import spawn
from gapscan.evaluate.programs.starting import NOT_EXECUTABLE, NOT_FOUND
from gapscan.evaluate.scripting.control import ThrownError
from gapscan.evaluate.scripting.files import FileError, Files
from gapscan.evaluate.scripting.texts import Maybe
from gapscan.evaluate.values import HOLE, UNKNOWN, excerpt
from gapscan.evaluate.world import Process, Status, Stream
from gapscan.model import Evidence

MOST_NOTED_WRITES = 3
MOST_NORMALIZED = 10_000  # Unicode normalisation is quadratic at worst
STEPS_TO_PASS_ON = 12  # between a `return` and the exit that it feeds


# What the models raise when a program uses a value as they do not expect.
MISUSE = (TypeError, ValueError, AttributeError, LookupError, ArithmeticError)


@contextmanager
def contained() -> Iterator[None]:
    """Around a whole program. Iterators and callbacks run late, away from the call that would catch their misuse."""
    try:
        yield
    except (*MISUSE, FileError) as error:
        raise LostError("it uses a value in a way that is not modelled") from error


class Finished(Struct, frozen=True):
    status: Status
    stdout: str
    stderr: str
    has_started: bool  # False for a program that is missing or not executable


class Host:
    def __init__(self, machine: Machine, process: Process) -> None:
        self.machine, self.process = machine, process
        self.files = Files(machine, process)
        # A tokeniser matches all the time, so only the last match before output or an exit is kept as evidence.
        self._last_match: tuple[str, int, str] | None = None
        self._last_return: tuple[object, str, int, int] = None, "", 0, 0
        self._noted_writes = 0
        self._is_inline = False

    def settle(self, answer: Maybe) -> bool:
        return self.machine.decide("a value that cannot be known") if answer is UNKNOWN else answer

    def may_fail(self, what: str) -> bool:
        return not self.machine.decide(f"whether {what} succeeds")

    def within(self, path: str, running: Generator[Any, Any, Any]) -> Generator[Any, Any, Any]:
        """Keep the machine's place and depth right each time that a file's code starts, pauses or ends."""
        machine, sent = self.machine, None
        resume: Callable[[Any], Any] = running.send
        while True:
            place, machine.path = (machine.path, machine.line), path
            machine.enter()
            try:
                paused = resume(sent)
            except StopIteration as stop:
                machine.path, machine.line = place
                return stop.value
            except ThrownError:
                machine.path, machine.line = place
                raise
            finally:
                machine.depth -= 1
            machine.path, machine.line = place
            try:
                resume, sent = running.send, (yield paused)
            except ThrownError as error:
                resume, sent = running.throw, error

    # Limits

    def allow_items(self, count: int) -> None:
        """Before building or walking a list of this length."""
        self.machine.allow_size(count)
        self.machine.step(count >> 3)

    def joined(self, separator: str, pieces: Iterable[str]) -> str:
        kept, size = [], 0
        for piece in pieces:
            kept.append(piece)
            size += len(piece) + len(separator)
            if size > MOST_CHARACTERS:
                break
        self.machine.allow_size(size)
        return separator.join(kept)

    def normalized(self, form: Any, text: str) -> str:
        if len(text) > MOST_NORMALIZED and not text.isascii():
            raise LostError("it builds a value too large to follow")
        return unicodedata.normalize(form, text)

    # Evidence

    @contextmanager
    def inline(self) -> Iterator[None]:
        """Around code given with `-c` or `-e`. It has no file, so its evidence points at the command that holds it."""
        machine, self._is_inline = self.machine, True
        path, line, crash = machine.path, machine.line, machine.crash
        starts = len(machine.trace), len(machine.guesses)

        def moved(evidence: Evidence) -> Evidence:
            return Evidence(path, line, evidence.note) if evidence.path == path else evidence

        try:
            yield
        finally:
            for notes, start in zip((machine.trace, machine.guesses), starts, strict=True):
                notes[start:] = map(moved, notes[start:])
            if machine.crash and machine.crash is not crash:
                machine.crash = moved(machine.crash)
            if machine.path == path:
                machine.line = line

    def matched(self, wanted: str, place: tuple[str, int] | None = None) -> None:
        self._last_match = (*(place or (self.machine.path, self.machine.line)), wanted)

    def matched_text(self, answer: Maybe, wanted: str) -> Maybe:
        """Pass on the answer to a search for plain text. Single characters are punctuation, not policy."""
        if answer is True and len(wanted) > 1:
            self.matched(wanted)
        return answer

    def _note(self, note: str) -> None:
        if self._last_match:
            path, line, wanted = self._last_match
            self.machine.trace.append(Evidence(path, line, f"matches `{excerpt(wanted)}`"))
            self._last_match = None
        self.machine.note(note)

    def write(self, stream: Stream, text: str) -> None:
        self.machine.allow_size(len(stream.text) + len(text))
        stream.write(text)
        # Inline code mostly prints a field for its caller, which decides nothing.
        is_plumbing = self._is_inline and stream is self.process.stdout and not text.startswith("{")
        if text.strip() and not is_plumbing and self._noted_writes < MOST_NOTED_WRITES:
            self._noted_writes += 1
            self._note(f"{'prints' if stream is self.process.stdout else 'reports'} `{excerpt(text)}`")

    def write_file(self, path: str, text: str, *, append: bool = False) -> None:
        if path in ("/dev/stdout", "/dev/stderr"):
            self.write(self.process.stdout if path == "/dev/stdout" else self.process.stderr, text)
        else:
            self.files.write(path, text, append=append)

    def returns(self, value: object) -> None:
        """At `return 2`, which may be the line that chooses the status, as with `exit(main())`."""
        self._last_return = value, self.machine.path, self.machine.line, self.machine.budget.steps

    def exits(self, status: Status) -> Status:
        value, path, line, steps = self._last_return
        if type(value) is int and value == status and steps - self.machine.budget.steps <= STEPS_TO_PASS_ON:
            self.machine.path, self.machine.line = path, line
        status = None if status is None else status % 256
        self._note("exits with a status that cannot be known" if status is None else f"exits with {status}")
        return status

    def crashes(self, path: str, line: int, problem: str) -> int:
        self.machine.crash = Evidence(path, line, excerpt(problem))
        self.process.stderr.write(f"{problem}\n")
        return 1

    # Patterns

    def found(self, pattern: Pattern, text: str, match: Match | None, place: tuple[str, int] | None) -> Match | None:
        """Pass on the result of a search, and charge for it."""
        self.machine.step(1 + (len(text) >> 5))
        if match and len(match[0]) != 1:
            self.matched(pattern.source, place)
        return match

    # Children

    def run(
        self, argv: list[str], *, stdin: str | None, cwd: str | None = None, env: dict[str, str] | None = None
    ) -> Finished:
        """With no `stdin`, the child reads the script's own."""
        variables = self.process.env if env is None else env
        child = Process(
            argv,
            {name: value if type(value) is str else HOLE for name, value in variables.items()},
            self.files.absolute(cwd or "."),
            self.process.stdin if stdin is None else Stream(stdin),
        )
        status = spawn(self.machine, child)
        is_refused = status in (NOT_EXECUTABLE, NOT_FOUND) and child.stderr.text.startswith(f"{argv[0]}: ")
        return Finished(status, child.stdout.text, child.stderr.text, not is_refused or "/" not in argv[0])

    def run_in_view(self, argv: list[str]) -> Status:
        """Run a child that shares all three of the script's streams."""
        return spawn(self.machine, replace(self.process, argv=argv, env=dict(self.process.env)))

    def has_failed(self, finished: Finished, command: str) -> bool:
        return self.may_fail(f"`{excerpt(command)}`") if finished.status is None else finished.status != 0

    def unset_variable(self, name: str) -> str | None:
        """The value of an environment variable that nothing is known to have set."""
        if self.machine.world.open_environment and self.machine.decide(f"whether {name} is set", ("set", name)):
            return HOLE
        self.machine.unset.add(name)
        return None
