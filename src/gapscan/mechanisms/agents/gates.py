"""Whatever stands between an agent and an action."""

from abc import ABC, abstractmethod
from collections.abc import Callable, Iterable
from functools import cache, cached_property

from gapscan.mechanisms.agents.actions import Action
from gapscan.mechanisms.agents.aims import words_in
from gapscan.mechanisms.agents.responses import Fault, Response
from gapscan.mechanisms.agents.sources import Source
from gapscan.model import ControlKind, Guard, Stage


class Gate(ABC):
    source: Source
    kind: ControlKind

    @property
    def stage(self) -> Stage:
        return Stage.ACT

    @property
    @abstractmethod
    def text(self) -> str:
        """All that it could match an action against, in lower case."""

    @cached_property
    def _mentions(self) -> Callable[[str], bool]:
        return cache(lambda word: word in self.text)

    def spells(self, name: str) -> bool:
        """Whether its text holds the name, perhaps as a pattern."""
        return all(map(self._mentions, words_in(name)))

    @abstractmethod
    def ask(self, action: Action) -> Response:
        """What it does with the action as things stand."""

    @abstractmethod
    def ask_repaired(self, action: Action) -> Response:
        """What it would do with its wiring put right; `faults` says what was wrong. Without any, nothing changed."""

    @abstractmethod
    def faults(self) -> Iterable[Fault]:
        """What is wrong with it, whatever the rules are."""

    @abstractmethod
    def guards(self) -> Iterable[Guard]: ...
