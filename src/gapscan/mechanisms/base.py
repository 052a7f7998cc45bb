"""What every kind of mechanism is given, and what it answers."""

from collections.abc import Callable, Iterable, Sequence
from typing import Any

from msgspec import Struct, field

from gapscan.mechanisms.runs import Entry, Run
from gapscan.model import Control, Finding, Guard, InstructionFile, Rule
from gapscan.repo import Node, Repo


class Survey(Struct, eq=False):
    """What the mechanisms share during one scan."""

    repo: Repo
    files: tuple[InstructionFile, ...] = ()
    server_rules: Node | None = None  # the JSON given to --github-rules
    managed_settings: tuple[Node, ...] = ()  # the agent settings that an organisation's policy names
    mechanisms: list[Mechanism] = field(default_factory=list)
    _shared: dict[Callable[[Survey], Any], Any] = field(default_factory=dict)

    def shared[T](self, build: Callable[[Survey], T]) -> T:
        """The result of `build(survey)`, made once for each scan."""
        if build not in self._shared:
            self._shared[build] = build(self)
        result: T = self._shared[build]
        return result


class Mechanism:
    """A kind of mechanism. A module or package here lists its own in `MECHANISMS`; each overrides what applies."""

    works_apart = False  # whether `controls` and `guards` may run in another process, since nothing else needs them

    def __init__(self, survey: Survey) -> None:
        self.survey, self.repo = survey, survey.repo

    @property
    def has_findings(self) -> bool:
        return type(self).findings is not Mechanism.findings

    def entries(self) -> Iterable[Entry]:
        """The commands that it starts, such as CI steps, so that the checks which they reach can be found."""
        return ()

    def runs_of(self, path: str, line: int) -> Iterable[Run]:
        """What runs this file, or this line of it when `line` is not 0. For a link that the contract declares."""
        return ()

    def controls(self, rule: Rule) -> Iterable[Control]:
        """What it does about this rule's violations; nothing where it is not aimed at them."""
        return ()

    def findings(self, rules: Sequence[Rule]) -> Iterable[Finding]:
        """Its faults. The rules come with their controls."""
        return ()

    def guards(self) -> Iterable[Guard]:
        """The instances of it that the repo has."""
        return ()
