"""The result of a scan."""

from msgspec import Struct, field

from gapscan.model.controls import Basis, Control, ControlKind, Evidence, Verdict
from gapscan.model.gaps import Gap
from gapscan.model.gates import Gate
from gapscan.model.rules import InstructionFile, Rule, Stakes
from gapscan.model.witnesses import Stage


class Finding(Struct, frozen=True):
    """A fault that stands with or without a rule."""

    check: str  # a family, then "/" and a cause; rules/checks/FAMILY.toml explains each
    path: str
    line: int
    subject: str  # the key, command or script that it is about
    message: str
    fix: str = ""
    basis: Basis = Basis.TRACED
    related: tuple[Evidence, ...] = ()
    accepted: str = ""  # the contract's reason for living with it

    @property
    def family(self) -> str:
        return self.check.partition("/")[0]


class Guard(Struct, frozen=True):
    """A mechanism that the repo has, whether or not a rule mentions it."""

    kind: ControlKind
    stage: Stage
    name: str
    path: str
    line: int
    control: Control | None = None  # where its questions can be answered with no rule, as a parser's can


class Shortcut(Struct, frozen=True):
    """One of the shortcuts that agents take, and what would refuse it."""

    id: str
    controls: tuple[Control, ...] = ()
    fix: str = ""

    @property
    def verdict(self) -> Verdict:
        return self.controls[0].verdict if self.controls else Verdict.SIGN


class NotRead(Struct, frozen=True, order=True):
    path: str
    why: str
    vital: bool = False  # an instruction file, guard or workflow: without it the gate cannot pass


class Origin(Struct, frozen=True):
    """What was scanned."""

    name: str
    commit: str = ""
    date: str = ""  # the commit's, in ISO 8601
    remote: str = ""  # the repo's web address, with no credentials
    prefix: str = ""  # the scanned folder's path from the top of the repo, ending in "/"


class Report(Struct, frozen=True):
    origin: Origin
    files: tuple[InstructionFile, ...] = ()
    rules: tuple[Rule, ...] = ()
    findings: tuple[Finding, ...] = ()
    guards: tuple[Guard, ...] = ()
    shortcuts: tuple[Shortcut, ...] = ()
    not_read: tuple[NotRead, ...] = ()
    owners: tuple[str, ...] = ()  # of the main instruction file, by CODEOWNERS
    gate: Gate = field(default_factory=Gate)

    @property
    def counted(self) -> list[Rule]:
        """The rules, each repeated one once."""
        return [rule for rule in self.rules if not rule.same_as]

    @property
    def standing(self) -> list[Rule]:
        """The counted rules that are not inside a skill or a one-off prompt."""
        return [rule for rule in self.counted if rule.file.standing]

    @property
    def gap(self) -> Gap:
        return Gap.of(self.standing)

    @property
    def high_stakes_gap(self) -> Gap:
        return Gap.of(rule for rule in self.standing if rule.stakes is Stakes.HIGH)

    @property
    def one_off_gap(self) -> Gap:
        return Gap.of(rule for rule in self.counted if not rule.file.standing)
