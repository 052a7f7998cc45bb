"""One path through a program, and the search over all paths. Every language runs on this."""

import time
from collections import Counter
from collections.abc import Callable, Hashable
from weakref import WeakKeyDictionary

from msgspec import Struct, field

from gapscan.evaluate.values import HOLE
from gapscan.evaluate.world import ROOT, Outcome, Process, Status, World
from gapscan.model import Evidence
from gapscan.repo import Repo, join

MOST_STEPS = 300_000  # over all the paths of one question
FEWEST_STEPS = 2_000
MOST_SECONDS = 5.0  # of processor time: a backstop for steps that are each slow, such as heavy regular expressions
MOST_PATHS = 128
SURVEY_STEPS, SURVEY_PATHS = 20_000, 16  # when each branch is taken once, and not in every combination
MOST_DEPTH = 60
MOST_CHARACTERS = 1_000_000


class LostError(Exception):
    """This path cannot be followed: a limit was reached, or a construct is not modelled. No program can catch it."""


class Budget(Struct):
    steps: int = MOST_STEPS
    deadline: float = field(default_factory=lambda: time.thread_time() + MOST_SECONDS)
    ticks: int = 0


# A scan asks one hook hundreds of questions. Each time that it uses up its budget, it gets less for the next.
_overruns: WeakKeyDictionary[Repo, Counter[tuple[str, int]]] = WeakKeyDictionary()


def _budget_after(overruns: int) -> Budget:
    share = 1 / (1 + overruns) ** 2
    return Budget(max(int(MOST_STEPS * share), FEWEST_STEPS), time.thread_time() + max(MOST_SECONDS * share, 0.5))


class Machine(Struct):
    """The state of one path. An unknown branch is followed by running again from the start with the other choice."""

    world: World
    budget: Budget
    choices: list[bool]  # those made so far, and those prescribed for the rest of the way
    path: str = ""  # the line being run, which interpreters keep up to date
    line: int = 1
    depth: int = 0
    trace: list[Evidence] = field(default_factory=list)
    guesses: list[Evidence] = field(default_factory=list)
    crash: Evidence | None = None
    unset: set[str] = field(default_factory=set)
    commands: list[tuple[str, ...]] = field(default_factory=list)
    written: dict[str, str] = field(default_factory=dict)  # files that the program wrote; the disk is never touched
    removed: set[str] = field(default_factory=set)  # files that it deleted
    made_executable: set[str] = field(default_factory=set)  # by chmod, from the root
    _decided: dict[Hashable, bool] = field(default_factory=dict)

    def step(self, cost: int = 1) -> None:
        budget = self.budget
        budget.steps -= cost
        budget.ticks += 1
        if budget.ticks % 32 == 0 and time.thread_time() > budget.deadline:
            budget.steps = -1
        if budget.steps < 0:
            raise LostError("it runs too long to follow")

    def enter(self) -> None:
        """Before each call of a function or program; lower `depth` again on the way out."""
        self.depth += 1
        if self.depth > MOST_DEPTH:
            raise LostError("its calls nest too deeply to follow")

    def allow_size(self, size: int) -> None:
        """Before building a string or list of this size."""
        if size > MOST_CHARACTERS:
            raise LostError("it builds a value too large to follow")
        if size > 255:
            self.step(size >> 8)

    def here(self, note: str) -> Evidence:
        return Evidence(self.path, self.line, note)

    def note(self, note: str) -> None:
        """Record the current line as one that decides the outcome: a match, a refusal, an exit."""
        self.trace.append(self.here(note))

    def decide(self, what: str, key: Hashable = None) -> bool:
        """Choose a branch on an unknown value. The same `key` gets the same choice along one path."""
        if key in self._decided:
            return self._decided[key]
        if len(self.guesses) == len(self.choices):
            self.choices.append(True)
        choice = self.choices[len(self.guesses)]
        self.guesses.append(self.here(what))
        if key is not None:
            self._decided[key] = choice
        return choice

    def in_repo(self, cwd: str, path: str) -> str | None:
        """The path from the repo's root, or None for one outside it."""
        absolute = join(cwd, path)
        return absolute[len(ROOT) + 1 :] if f"{absolute}/".startswith(f"{ROOT}/") else None

    def read_file(self, cwd: str, path: str) -> str | None:
        """A file's text; None if it is surely missing; HOLE if it cannot be known."""
        absolute = join(cwd, path)
        if absolute in self.removed or absolute == "/dev/null":
            return None if absolute in self.removed else ""
        for files in (self.written, self.world.files):
            if absolute in files:
                return files[absolute]
        inside = self.in_repo(cwd, path)
        if inside is None or HOLE in absolute or inside.startswith(".git/"):
            return HOLE
        text = self.world.repo.text(inside)
        return HOLE if text is None and self.world.repo.is_file(inside) else text


def explore(world: World, start: Callable[[Machine], tuple[Status, Process]], at: Evidence) -> tuple[Outcome, ...]:
    """Every way in which `start` can end. One with no status stands for the paths that could not be followed."""
    overruns = _overruns.setdefault(world.repo, Counter())
    budget = Budget(SURVEY_STEPS) if world.each_branch_once else _budget_after(overruns[at.path, at.line])
    outcomes: list[Outcome] = []
    flipped: set[Evidence] = set()
    waiting: list[tuple[list[bool], bool]] = [([], True)]  # choices, and whether they take a branch for the first time
    is_exhaustive = not world.each_branch_once
    while waiting and budget.steps > 0 and (is_exhaustive or len(outcomes) < SURVEY_PATHS):
        choices = waiting.pop(0)[0]
        prescribed = len(choices)
        machine = Machine(world, budget, choices, at.path, at.line)
        outcomes.append(_follow(machine, start))
        for index in range(prescribed, min(len(choices), MOST_PATHS + 1)):
            waiting.append(([*choices[:index], False], machine.guesses[index] not in flipped))
            flipped.add(machine.guesses[index])
        # Once it is plain that not all paths can be followed, only those that show something new are worth the time.
        is_exhaustive &= len(outcomes) + len(waiting) <= MOST_PATHS
        if not is_exhaustive:
            waiting = [path for path in waiting if path[1]]
    if world.each_branch_once:
        return tuple(outcomes)
    overruns[at.path, at.line] += budget.steps <= 0
    if waiting or not is_exhaustive:
        outcomes.append(Outcome(None, HOLE, HOLE, guesses=(Evidence(at.path, at.line, "too many unknown branches"),)))
    return tuple(outcomes)


def _follow(machine: Machine, start: Callable[[Machine], tuple[Status, Process]]) -> Outcome:
    try:
        status, process = start(machine)
        stdout, stderr = process.stdout.text, process.stderr.text
    except (LostError, RecursionError) as error:
        machine.guesses.append(machine.here(str(error) if isinstance(error, LostError) else "it nests too deeply"))
        status, stdout, stderr = None, HOLE, HOLE
    return Outcome(
        status,
        stdout,
        stderr,
        tuple(machine.trace),
        tuple(machine.guesses),
        machine.crash,
        frozenset(machine.unset),
        tuple(machine.commands),
    )
