"""The chain from a trigger to a check: a trigger starts an entry, and the entry leads through hops to runs."""

from collections.abc import Callable, Mapping

from msgspec import Struct, field

from gapscan.evaluate.world import Outcome
from gapscan.model import Answer, ControlKind, Evidence, Stage, unknown


class Trigger(Struct, frozen=True, eq=False):
    """Something that starts commands: a CI job, a git hook, an agent's Stop hook, or a person at a terminal."""

    kind: ControlKind
    stage: Stage
    name: str  # as a sentence would have it: "CI job `lint`"
    evidence: tuple[Evidence, ...]
    fires: Answer  # no for a hook that nothing installs, or a job that is switched off
    blocks: Answer  # whether its failure stops the work
    binding: Answer
    automatic: Answer
    fails_closed: Answer
    covers: Callable[[str], bool] = lambda _path: True  # whether a change to this file sets it off
    keeps_rewrites: bool = False  # what a formatter corrects stays corrected
    fails_on_rewrites: bool = False  # changing a file fails it, as under pre-commit
    exemption: Answer | None = None  # an author or a condition that it lets through, as `complete` should say it
    agents: tuple[str, ...] = ()  # empty for all
    fix: str = ""  # for one that does not fire or block


class Entry(Struct, frozen=True, eq=False):
    """Shell text that a trigger runs."""

    trigger: Trigger
    script: str
    at: Evidence  # where the script's first line is
    folder: str = ""
    shell_options: tuple[str, ...] = ()  # "errexit", "pipefail"
    env: Mapping[str, str] = field(default_factory=dict)
    stdin: str = ""
    files: Mapping[str, str] = field(default_factory=dict)  # as in `World`
    changed: tuple[str, ...] | None = None
    blocks: Callable[[Outcome], bool | None] | None = None  # where not every failure blocks
    argv: tuple[str, ...] = ()  # in place of a script: a command that is started with no shell
    args: tuple[str, ...] = ()  # the script's $1 and so on
    via: tuple[Evidence, ...] = ()  # hops between the trigger and the script, such as a composite action
    handed_on: Callable[[Outcome], Answer | None] | None = None  # whether a later step fails on what it put out


class Run(Struct, frozen=True, eq=False):
    """A command that a trigger reaches: a tool, a task on the way to one, or a script of the repo's own."""

    trigger: Trigger
    argv: tuple[str, ...]  # without launchers: `uv run python -m pytest -q` is ("pytest", "-q")
    folder: str
    chain: tuple[Evidence, ...]  # each hop after the trigger, ending at this command's line
    survives: Callable[[], Answer]  # whether its failure fails the trigger; worked out when first asked
    script: str = ""  # the repo's file that it runs, if any
    within: Run | None = None  # the task or script that started it
    env: Mapping[str, str] = field(default_factory=dict)
    diff_check: Callable[[], Run | None] = lambda: None  # a later command that fails if this one changed a file
    # Whether the trigger fails if this command ends with the given status and output: (0, "x") for a grep's match.
    fails_if: Callable[[int, str], Answer] = lambda _status, _output: unknown("its caller was not followed")
    entry: Entry | None = None  # the innermost shell text or script that holds it
    tasks: tuple[Evidence, ...] = ()  # where the tasks that it starts are defined; each note is a task's name

    @property
    def at(self) -> Evidence:
        return self.chain[-1]

    def covers(self, path: str) -> bool:
        """Whether the file passes every filter on the way: a workflow's paths, a hook's `files` or globs."""
        return self.trigger.covers(path)

    def lineage(self) -> list[Run]:
        """This run, then each task or script around it."""
        return [self, *self.within.lineage()] if self.within else [self]
