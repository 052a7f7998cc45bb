"""What the name of a task or script says that it does, by rules/pipelines/tasks.toml."""

import re
from functools import cache
from itertools import takewhile

from msgspec import Struct

from gapscan import knowledge
from gapscan.knowledge import Table
from gapscan.mechanisms.pipelines import catalogue, hops, plumbing
from gapscan.mechanisms.runs import Run
from gapscan.repo import name_of

REMOTE_WORKFLOW = "workflow"  # stands for the program of a workflow that cannot be read
_WORD = re.compile(r"[A-Z]?[a-z0-9]+")


def table() -> Table:
    return knowledge.load("pipelines/tasks")


@cache
def _phrase(key: str) -> re.Pattern[str]:
    return re.compile(table()[key])


def says(key: str, text: str) -> bool:
    return bool(_phrase(key).search(text))


def said(key: str, text: str) -> str:
    """What the phrase's group holds; empty if the text lacks the phrase."""
    found = _phrase(key).search(text)
    return found[1] if found else ""


class Name(Struct, frozen=True):
    words: frozenset[str]

    @classmethod
    def of(cls, text: str) -> Name:
        return cls(frozenset(word.lower() for word in _WORD.findall(text)))

    def is_among(self, group: str) -> bool:
        return not self.words.isdisjoint(table()[group])

    @property
    def kinds(self) -> list[str]:
        return [kind for kind, words in table()["kinds"].items() if not self.words.isdisjoint(words)]

    @property
    def plain_kind(self) -> str:
        """The kind of check, if the name says that and nothing more."""
        words = self.words.difference(table()["fillers"])
        return next((kind for kind in self.kinds if words <= set(table()["kinds"][kind]) - {"e2e"}), "")

    @property
    def is_a_check(self) -> bool:
        return self.is_among("gates") or bool(set(self.kinds) - {"build"})

    @property
    def is_plainly_a_check(self) -> bool:
        """`ci` and `test-gate` are; `check-licences` looks for one thing of its own."""
        known = [
            *table()["gates"],
            *table()["fillers"],
            *(word for kind in self.kinds for word in table()["kinds"][kind]),
        ]
        return self.is_a_check and self.words.issubset(known)

    @property
    def only_does_chores(self) -> bool:
        return self.is_among("others") and not (self.kinds or self.is_among("gates") or self.is_among("generators"))

    @property
    def generates(self) -> bool:
        return self.is_among("generators") and set(self.kinds) <= {"types", "build"}


def name_of_run(run: Run) -> Name:
    """The words that name what a command does: its tasks, its script, or its subcommands."""
    if run.tasks:
        return Name.of(" ".join(task.note for task in run.tasks))
    operands = [word for word in run.argv[1:] if not word.startswith("-") and "/" not in word and "." not in word][:2]
    is_host = (
        run.argv[0] == REMOTE_WORKFLOW or hops.is_runner(run.argv[0]) or run.argv[0] in plumbing.group("interpreters")
    )
    program = name_of(run.script.removesuffix("/main.go")) or ("" if is_host else name_of(run.argv[0]))
    return Name.of(" ".join([program, *operands]))


def plain_kind_of(run: Run) -> str:
    """The kind of check that its name is. For a program that nothing knows, as in `forge test`, its subcommand."""
    program, *words = run.argv
    if run.script or hops.is_runner(program) or program == REMOTE_WORKFLOW:
        return name_of_run(run).plain_kind
    subcommand = takewhile(str.isalpha, words)
    return "" if program in catalogue.programs() else Name.of(" ".join(subcommand)).plain_kind
