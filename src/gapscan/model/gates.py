"""Whether a scan passes, and why not."""

from enum import StrEnum

from msgspec import Struct

from gapscan.model.controls import Evidence


class FailOn(StrEnum):
    """Loosest first; each fails on all that the one before it does."""

    NEVER = "never"
    COSTUME = "costume"
    WARNING = "warning"
    SIGN = "sign"

    @property
    def strictness(self) -> int:
        return list(FailOn).index(self)


class Failure(Struct, frozen=True):
    cause: str  # costume, warning, sign, unknown, dead-guard, not-read, max-gap, accept, link, require or lost-door
    key: str  # the same for the same fault in another commit
    message: str
    at: Evidence | None = None


class Acceptance(Struct, frozen=True):
    target: str
    reason: str
    expires: str  # an ISO date, or empty
    status: str  # active, expired, unmatched, or not-applied where a policy or the base forbids it
    at: Evidence


class Requirement(Struct, frozen=True):
    what: str
    present: bool
    why: str
    at: Evidence
    from_policy: bool = False


class Gate(Struct, frozen=True):
    fail_on: FailOn = FailOn.COSTUME
    base: str = ""  # the commit that the scan was compared with
    failures: tuple[Failure, ...] = ()
    acceptances: tuple[Acceptance, ...] = ()
    requirements: tuple[Requirement, ...] = ()
    notes: tuple[str, ...] = ()

    @property
    def passed(self) -> bool:
        return not self.failures
