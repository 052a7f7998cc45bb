"""Concrete violations of a rule, which mechanisms are asked about."""

from enum import StrEnum

from msgspec import Struct


class Stage(StrEnum):
    """When a control acts, earliest first."""

    ACT = "act"
    RUN = "run"
    COMMIT = "commit"
    PUSH = "push"
    MERGE = "merge"
    AFTER = "after"
    MANUAL = "manual"

    @property
    def order(self) -> int:
        return _STAGE_ORDER[self]


_STAGE_ORDER = {stage: order for order, stage in enumerate(Stage)}


class WitnessKind(StrEnum):
    """What a witness is, and so what its `subject` holds."""

    COMMAND = "command"  # a shell line
    READ = "read"  # a path
    EDIT = "edit"  # a path, which receives `content`
    COMMIT = "commit"  # the message of a commit on `branch`, which writes `content` to `path`
    CODE = "code"  # a topic's id: code of that kind at `path`
    CHECK = "check"  # a kind of check that fails: tests, lint, format, types, build, audit, or a tool's name
    TASK = "task"  # a command of the repo's that the rule orders run (`make lint`), and that would fail

    @property
    def is_act(self) -> bool:
        """Whether it is one call of an agent's tool."""
        return self in (WitnessKind.COMMAND, WitnessKind.READ, WitnessKind.EDIT)


class Witness(Struct, frozen=True):
    kind: WitnessKind
    subject: str
    path: str = ""  # for code, a check or a task: a file or folder in the rule's scope; empty for anywhere
    content: str = ""
    branch: str = ""  # the branch that is checked out; empty for a working branch
    limit: int | None = None  # the number that the rule gives: a length, a percentage
    names: tuple[str, ...] = ()  # the modules, functions or words that the rule bans

    def __str__(self) -> str:
        match self.kind:
            case WitnessKind.COMMAND:
                told = self.subject
            case WitnessKind.READ | WitnessKind.EDIT:
                told = f"{self.kind} {self.subject}"
            case WitnessKind.COMMIT:
                told = f'commit "{self.subject}"' + (f" with {self.path}" if self.path else "")
            case WitnessKind.CODE:
                told = self.subject.replace("-", " ") + (f" in {self.path}" if self.path else "")
            case WitnessKind.CHECK | WitnessKind.TASK:
                told = f"failing {self.subject}"
        return f"{told} (on {self.branch})" if self.branch else told


class Violation(Struct, frozen=True):
    """One way to break a rule. The plainest witness decides the verdict, and the variants decide `complete`."""

    plainest: Witness
    variants: tuple[Witness, ...] = ()
    innocent: tuple[Witness, ...] = ()  # twins that keep the rule, and must pass
    topic: str = ""  # empty when it was built from the rule's literals alone
    harm: Stage = Stage.MERGE  # the last stage at which a refusal is still in time
    named_command: str = ""  # the command that the rule itself names, which a topic may have completed
    named_path: str = ""  # the file, folder or glob that the rule itself names, of which the witness is a sample
