"""A list of permissions, whichever agent's syntax it was written in."""

from collections.abc import Callable, Iterator, Sequence
from functools import cached_property

from msgspec import Struct
from msgspec.structs import replace

from gapscan.mechanisms.agents.actions import Act, Action
from gapscan.mechanisms.agents.gates import Gate
from gapscan.mechanisms.agents.responses import ALLOWED, Effect, Fault, Response
from gapscan.mechanisms.agents.shell_lines import parts_of
from gapscan.mechanisms.agents.sources import Source
from gapscan.model import ControlKind, Evidence, Guard, Stage

EFFECTS = {"deny": Effect.REFUSED, "ask": Effect.ASKED, "allow": Effect.ALLOWED}


class Permit(Struct, frozen=True, eq=False):
    effect: Effect
    text: str
    at: Evidence
    covers: Callable[[Action], bool]  # for one with a fault: what it was meant to cover
    rank: int = 0  # of those that cover an action the highest wins, and then the strongest
    fault: Fault | None = None
    message: str = ""
    is_default: bool = False  # what happens to whatever no entry names


def every(*acts: Act) -> Callable[[Action], bool]:
    return lambda action: action.act in acts


def each_command(action: Action) -> list[Action]:
    """A chain or pipe as its simple commands."""
    if action.act is not Act.COMMAND:
        return [action]
    return [replace(action, subject=part.text) for part in parts_of(action.subject)]


class PermitList(Gate):
    def __init__(
        self,
        source: Source,
        permits: list[Permit],
        split: Callable[[Action], list[Action]] = lambda action: [action],  # into the pieces that are judged one by one
        kind: ControlKind = ControlKind.PERMISSION,
        other_faults: Sequence[Fault] = (),  # those that spoil no entry
    ) -> None:
        self.source, self.permits, self.split, self.kind, self.other_faults = source, permits, split, kind, other_faults
        self._live, self._meant = self._deciding(repaired=False), self._deciding(repaired=True)

    @cached_property
    def text(self) -> str:
        return " ".join(f"{permit.text} {permit.at.note}" for permit in self._meant).lower()

    def _winner(self, action: Action, permits: list[Permit]) -> Permit | None:
        winners = [
            min(covering, key=lambda permit: (-permit.rank, permit.effect.weakness))
            for piece in self.split(action)
            if (covering := [permit for permit in permits if permit.covers(piece)])
        ]
        return min(winners, key=lambda permit: permit.effect.weakness, default=None)

    def _deciding(self, *, repaired: bool) -> list[Permit]:
        """An allow entry matters only where it can outrank another."""
        lowest = min((permit.rank for permit in self.permits if permit.effect is not Effect.ALLOWED), default=0)
        return [
            permit
            for permit in self.permits
            if (repaired or not permit.fault) and (permit.effect is not Effect.ALLOWED or permit.rank > lowest)
        ]

    def ask(self, action: Action) -> Response:
        winner = None if self.source.faults else self._winner(action, self._live)
        return Response(winner.effect, (winner.at,), winner.message) if winner else ALLOWED

    def ask_repaired(self, action: Action) -> Response:
        has_faults = self.source.faults or len(self._meant) > len(self._live)
        winner = self._winner(action, self._meant) if has_faults else None
        if winner is None:
            return ALLOWED
        faults = (*self.source.faults, *filter(None, [winner.fault]))
        return Response(winner.effect, (winner.at,), winner.message, faults)

    def grants(self) -> list[Permit]:
        """What the agent may do without asking."""
        live = [] if self.source.faults else self.permits
        return [permit for permit in live if permit.effect is Effect.ALLOWED and not permit.fault]

    def faults(self) -> Iterator[Fault]:
        if self._meant:
            yield from self.source.faults
        yield from (permit.fault for permit in self._meant if permit.fault)
        yield from self.other_faults

    def guards(self) -> Iterator[Guard]:
        for effect, verb in ((Effect.REFUSED, "deny"), (Effect.ASKED, "ask")):
            if entries := [permit for permit in self.permits if permit.effect is effect]:
                what = "ignore file" if self.kind is ControlKind.IGNORE_FILE else f"{verb} list"
                count = "1 entry" if len(entries) == 1 else f"{len(entries)} entries"
                name = f"{self.source.profile.title} {what} ({count})"
                yield Guard(self.kind, Stage.ACT, name, self.source.path, entries[0].at.line)
