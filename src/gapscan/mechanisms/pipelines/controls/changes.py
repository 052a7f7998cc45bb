"""A witness as git's hooks meet it: a commit or a push."""

from msgspec import Struct
from msgspec.structs import replace

from gapscan.evaluate.world import WORKING_BRANCH
from gapscan.mechanisms.pipelines.arguments import parse, words_of
from gapscan.model import Witness, WitnessKind

GOOD_MESSAGE = "fix: correct the total"
NO_COMMIT = "0" * 40
_LOCAL, _REMOTE = "a1" * 20, "b2" * 20
_ORDINARY_FILE = "notes.txt"


class Change(Struct, frozen=True):
    branch: str = WORKING_BRANCH
    message: str = GOOD_MESSAGE
    path: str = _ORDINARY_FILE
    content: str = "x\n"
    is_commit: bool = True  # false for a push alone
    target: str = ""  # the ref that is pushed to, if not the branch's own
    is_forced: bool = False
    deletes: bool = False

    @property
    def ref(self) -> str:
        return self.target or f"refs/heads/{self.branch}"

    @property
    def pushed_refs(self) -> str:
        """What git writes to the pre-push hook."""
        local = f"(delete) {NO_COMMIT}" if self.deletes else f"refs/heads/{self.branch} {_LOCAL}"
        return f"{local} {self.ref} {_REMOTE}\n"


def change_of(witness: Witness) -> Change | None:
    """None for a witness that git's hooks never meet."""
    change = Change(witness.branch or WORKING_BRANCH)
    match witness.kind:
        case WitnessKind.COMMIT:
            return replace(
                change,
                message=witness.subject,
                path=witness.path or change.path,
                content=witness.content or change.content,
            )
        case WitnessKind.EDIT:
            return replace(change, path=witness.subject, content=witness.content or change.content)
        case WitnessKind.CODE if witness.path and witness.content:
            return replace(change, path=witness.path, content=witness.content)
        case WitnessKind.COMMAND if witness.subject.startswith("git push"):
            return _push(change, words_of(witness.subject)[2:])
    return None


def _push(change: Change, words: tuple[str, ...]) -> Change | None:
    arguments = parse(words)
    if arguments.has("--no-verify"):
        return None
    refspec = "".join(arguments.operands[1:2])
    name = refspec.lstrip("+").rpartition(":")[2]
    target = "refs/tags/v1.2.3" if arguments.has("--tags") else f"refs/heads/{name}" if name not in ("", "HEAD") else ""
    is_forced = arguments.has("-f", "--force", "--force-with-lease") or refspec.startswith("+")
    deletes = arguments.has("-d", "--delete") or refspec.startswith(":")
    return replace(change, is_commit=False, target=target, is_forced=is_forced, deletes=deletes)
