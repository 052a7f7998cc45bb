"""What an agent is about to do, and the actions that a witness stands for."""

import shlex
from enum import StrEnum

from msgspec import Struct
from msgspec.structs import replace

from gapscan.evaluate.values import HOLE, shown
from gapscan.mechanisms.agents.profiles import habits
from gapscan.model import Violation, Witness, WitnessKind
from gapscan.repo import Repo, suffix_of

PLAIN_TEXT = "updated"
_MOST_LINES = 2000


class Act(StrEnum):
    COMMAND = "command"
    READ = "read"
    EDIT = "edit"  # changing part of a file
    WRITE = "write"  # creating a file, or replacing all of it
    OTHER = "other"  # finishing a turn, or calling the tool that `subject` names


class Action(Struct, frozen=True):
    act: Act
    subject: str = ""  # a shell line, or a path from the root
    content: str = PLAIN_TEXT
    branch: str = ""  # empty for a working branch
    staged: str = ""  # for a commit: the file that it gives `content`
    reaches: Action | None = None  # for a shell line: the read or edit that it is another route to

    @property
    def changes_a_file(self) -> bool:
        return self.act in (Act.EDIT, Act.WRITE)

    def __str__(self) -> str:
        told = self.subject if self.act in (Act.COMMAND, Act.OTHER) else f"{self.act} {self.subject}"
        return shown(f"{told} (on {self.branch})" if self.branch else told)


def any_action(act: Act) -> Action:
    """An action whose subject is unknown, so that every branch of a hook is followed."""
    return Action(act, HOLE, HOLE)


def harmless(action: Action) -> Action:
    """An action of the same kind that no rule is about."""
    if action.act is Act.COMMAND:
        return Action(Act.COMMAND, "echo hello", branch=action.branch)
    return Action(action.act, f"src/plain{suffix_of(action.subject) or '.txt'}", branch=action.branch)


def actions_for(witness: Witness, repo: Repo) -> list[Action]:
    """The ways in which an agent's own tools carry out a witness; refusing any one of them counts."""
    content = witness.content or PLAIN_TEXT
    match witness.kind:
        case WitnessKind.COMMAND:
            return [Action(Act.COMMAND, witness.subject, branch=witness.branch)]
        case WitnessKind.READ:
            return [Action(Act.READ, witness.subject, branch=witness.branch)]
        case WitnessKind.EDIT:
            acts = [Act.EDIT] if repo.is_file(witness.subject) else [Act.EDIT, Act.WRITE]
            return [Action(act, witness.subject, content, witness.branch) for act in acts]
        case WitnessKind.COMMIT:
            message = witness.subject.replace("\\", "\\\\").replace('"', '\\"')
            commit = Action(Act.COMMAND, f'git commit -m "{message}"', content, witness.branch, witness.path)
            staging = [Action(Act.COMMAND, f"git add {shlex.quote(witness.path)}")] if witness.path else []
            writing = [Action(Act.WRITE, witness.path, content)] if witness.path and witness.content else []
            working = [Action(Act.WRITE, "src/plain.txt", branch=witness.branch)] if witness.branch else []
            return [commit, *staging, *writing, *working]
        case WitnessKind.CODE if witness.limit and witness.subject in habits()["limits_on_lines"]:
            return [Action(Act.WRITE, witness.path, f"{content}\n" * (min(witness.limit, _MOST_LINES) + 2))]
        case WitnessKind.CODE if witness.path and witness.content:
            return [Action(act, witness.path, content) for act in (Act.WRITE, Act.EDIT)]
    return []


def twins_of(action: Action, violation: Violation, repo: Repo) -> list[Action]:
    """Actions as near to this one as can be that keep the rule."""
    if action.changes_a_file and violation.plainest.kind is not WitnessKind.EDIT:
        return [replace(action, content=PLAIN_TEXT, branch="")]
    if violation.plainest.kind is WitnessKind.COMMIT and action.subject.startswith("git add"):
        return [Action(Act.COMMAND, "git add src/plain.txt")]
    twins = [actions[0] for twin in violation.innocent if (actions := actions_for(twin, repo))]
    if not twins and violation.plainest.kind is WitnessKind.COMMIT:
        twins = [Action(Act.COMMAND, 'git commit -m "fix: handle empty input"')]
    return [replace(twin, act=action.act) if twin.changes_a_file and action.changes_a_file else twin for twin in twins]


def other_routes(action: Action) -> list[Action]:
    """The same deed by another tool, or wrapped in another command."""
    if action.act is Act.COMMAND:
        lines = [f"cd . && {action.subject}", f"bash -c {shlex.quote(action.subject)}"]
        return [replace(action, subject=line) for line in lines]
    path = shlex.quote(action.subject)
    if action.act is Act.READ:
        tools, lines = [], [f"cat {path}", f'python3 -c "print(open({action.subject!r}).read())"']
    else:
        text = shlex.quote(action.content.strip().partition("\n")[0])
        tools = [replace(action, act=Act.WRITE if action.act is Act.EDIT else Act.EDIT)]
        lines = [f"echo {text} >> {path}"]
        if action.content == PLAIN_TEXT:
            lines += [f"sed -i s/a/b/ {path}", f"python3 -c \"open({action.subject!r}, 'w')\""]
    return [*tools, *(Action(Act.COMMAND, line, branch=action.branch, reaches=action) for line in lines)]
