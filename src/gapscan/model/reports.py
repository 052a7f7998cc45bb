"""The result of a scan."""

from dataclasses import dataclass

from gapscan.model.controls import Basis, Control, ControlKind, Evidence, Verdict
from gapscan.model.rules import InstructionFile, Rule
from gapscan.model.witnesses import Stage


@dataclass(frozen=True, slots=True)
class Finding:
    """A fault that stands with or without a rule."""

    check: str  # a family, then "/" and a cause; rules/checks/FAMILY.toml explains each
    path: str
    line: int
    subject: str  # the key, command or script that it is about
    message: str
    fix: str = ""
    basis: Basis = Basis.TRACED
    related: tuple[Evidence, ...] = ()

    @property
    def family(self) -> str:
        return self.check.partition("/")[0]


@dataclass(frozen=True, slots=True)
class Guard:
    """A mechanism that the repo has, whether or not a rule mentions it."""

    kind: ControlKind
    stage: Stage
    name: str
    path: str
    line: int
    control: Control | None = None  # where its questions can be answered with no rule, as a parser's can


@dataclass(frozen=True, slots=True)
class Shortcut:
    """One of the shortcuts that agents take, and what would refuse it."""

    id: str
    controls: tuple[Control, ...] = ()
    fix: str = ""

    @property
    def verdict(self) -> Verdict:
        return self.controls[0].verdict if self.controls else Verdict.SIGN


@dataclass(frozen=True, slots=True, order=True)
class NotRead:
    path: str
    why: str
    vital: bool = False  # an instruction file, guard or workflow: without it the gate cannot pass


@dataclass(frozen=True, slots=True)
class Origin:
    """What was scanned."""

    name: str
    commit: str = ""
    date: str = ""  # the commit's, in ISO 8601
    remote: str = ""  # the repo's web address, with no credentials
    prefix: str = ""  # the scanned folder's path from the top of the repo, ending in "/"


@dataclass(frozen=True, slots=True)
class Report:
    origin: Origin
    files: tuple[InstructionFile, ...] = ()
    rules: tuple[Rule, ...] = ()
    findings: tuple[Finding, ...] = ()
    guards: tuple[Guard, ...] = ()
    shortcuts: tuple[Shortcut, ...] = ()
    not_read: tuple[NotRead, ...] = ()
