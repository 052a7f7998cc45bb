"""A control: one mechanism, as it bears on one rule."""

from enum import StrEnum

from msgspec import Struct
from msgspec.structs import asdict

from gapscan.model.witnesses import Stage


class Evidence(Struct, frozen=True, order=True):
    path: str
    line: int
    note: str = ""


class Truth(StrEnum):
    YES = "yes"
    NO = "no"
    UNKNOWN = "unknown"


class Answer(Struct, frozen=True):
    answer: Truth
    why: str
    at: Evidence | None = None  # the line that decides it

    @property
    def is_yes(self) -> bool:
        return self.answer is Truth.YES

    @property
    def is_no(self) -> bool:
        return self.answer is Truth.NO


def yes(why: str, at: Evidence | None = None) -> Answer:
    return Answer(Truth.YES, why, at)


def no(why: str, at: Evidence | None = None) -> Answer:
    return Answer(Truth.NO, why, at)


def unknown(why: str, at: Evidence | None = None) -> Answer:
    return Answer(Truth.UNKNOWN, why, at)


class _Answers(Struct, frozen=True):
    def items(self) -> list[tuple[str, Answer]]:
        return list(asdict(self).items())


class Questions(_Answers, frozen=True):
    read: Answer
    refuses: Answer
    binding: Answer


class Properties(_Answers, frozen=True):
    automatic: Answer
    timely: Answer
    fails_closed: Answer
    complete: Answer
    tested: Answer
    explains: Answer


class Verdict(StrEnum):
    """Strongest first."""

    DOOR = "door"
    UNKNOWN = "unknown"
    WARNING = "warning"
    COSTUME = "costume"
    SIGN = "sign"
    JUDGMENT = "judgment"

    @property
    def weakness(self) -> int:
        return _WEAKNESS[self]


_WEAKNESS = {verdict: weakness for weakness, verdict in enumerate(Verdict)}


class ControlKind(StrEnum):
    PERMISSION = "permission"
    AGENT_HOOK = "agent-hook"
    GIT_HOOK = "git-hook"
    CI = "ci"
    LINTER = "linter"
    TEST = "test"
    CODE_GUARD = "code-guard"
    PARSER = "parser"
    REVIEW = "review"
    IGNORE_FILE = "ignore-file"
    CLAIM = "claim"


class Basis(StrEnum):
    """How gapscan came to link a mechanism with a rule, or to report a finding."""

    TRACED = "traced"  # a witness was followed to the decision
    DECLARED = "declared"  # the contract names the link
    INFERRED = "inferred"  # linked by literals and rare words


class Control(Struct, frozen=True):
    kind: ControlKind
    stage: Stage
    evidence: tuple[Evidence, ...]  # the whole chain, from the trigger to the line that decides
    questions: Questions
    properties: Properties
    basis: Basis = Basis.TRACED
    fix: str = ""  # one line, for a control that is no door or not complete
    agents: tuple[str, ...] = ()  # the agents that it governs; empty for all
    stopped: tuple[str, ...] = ()  # witnesses that it refuses
    passed: tuple[str, ...] = ()  # witnesses that get through

    @property
    def verdict(self) -> Verdict:
        """The one place where answers become a verdict."""
        read, refuses = self.questions.read, self.questions.refuses
        if read.is_no:
            return Verdict.COSTUME
        if read.is_yes and refuses.is_yes:
            return Verdict.DOOR
        return Verdict.WARNING if read.is_yes and refuses.is_no else Verdict.UNKNOWN

    @property
    def cause(self) -> Answer:
        """The answer that explains the verdict."""
        return self.questions.refuses if self.questions.read.is_yes else self.questions.read
