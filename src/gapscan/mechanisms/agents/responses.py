"""What a hook or a permission list does with an action, and what can be wrong with one."""

from enum import StrEnum

from msgspec import Struct

from gapscan.model import Basis, Evidence, Finding


class Effect(StrEnum):
    """Strongest first."""

    REFUSED = "refused"
    ASKED = "asked"
    UNKNOWN = "unknown"
    NOTICED = "noticed"  # it speaks up, and the action goes ahead
    ALLOWED = "allowed"

    @property
    def stops(self) -> bool:
        return self in (Effect.REFUSED, Effect.ASKED)

    @property
    def weakness(self) -> int:
        return list(Effect).index(self)


class Fault(Struct, frozen=True):
    """Why a guard cannot do its job. `at` is the thing to change."""

    cause: str
    at: Evidence
    subject: str
    fix: str
    certain: bool = True  # false where it may be so on purpose: it then explains a verdict, and is no finding
    matters: bool = True  # false where nothing is left unguarded, so that it need not fail a build

    @property
    def message(self) -> str:
        return self.at.note

    def finding(self) -> Finding:
        message, basis = f"{self.message}.", Basis.TRACED if self.matters else Basis.INFERRED
        return Finding(f"dead-guard/{self.cause}", self.at.path, self.at.line, self.subject, message, self.fix, basis)


class Response(Struct, frozen=True):
    effect: Effect
    evidence: tuple[Evidence, ...] = ()
    message: str = ""  # what the agent is told
    faults: tuple[Fault, ...] = ()  # the wiring that had to be repaired to get this response
    flaw: Fault | None = None  # why a refusal that was plainly meant does not block
    unset: frozenset[str] = frozenset()  # variables that a script read and found empty
    crashed: bool = False
    is_heard: bool = True  # false where the agent is refused and not shown the message


ALLOWED = Response(Effect.ALLOWED)
