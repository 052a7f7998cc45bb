"""Whatever stands between an agent and an action."""

from abc import ABC, abstractmethod
from collections.abc import Iterable

from gapscan.mechanisms.agents.actions import Action
from gapscan.mechanisms.agents.responses import Fault, Response
from gapscan.mechanisms.agents.sources import Source
from gapscan.model import ControlKind, Guard, Stage


class Gate(ABC):
    source: Source
    kind: ControlKind

    @property
    def stage(self) -> Stage:
        return Stage.ACT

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
