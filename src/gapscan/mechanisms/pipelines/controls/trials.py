"""Evaluating a hook or a CI step against one change, with its linters and tests taken to pass."""

from collections.abc import Container, Sequence
from functools import partial

from msgspec import Struct
from msgspec.structs import replace

from gapscan.evaluate.machine import Machine
from gapscan.evaluate.programs import spawn
from gapscan.evaluate.values import HOLE
from gapscan.evaluate.world import ROOT, Outcome, Process, Program, Status, World
from gapscan.mechanisms.base import Survey
from gapscan.mechanisms.pipelines import hops, plumbing
from gapscan.mechanisms.pipelines.arguments import parse, with_arguments
from gapscan.mechanisms.pipelines.controls.changes import Change
from gapscan.mechanisms.pipelines.hops.pre_commit import MESSAGE_FILE
from gapscan.mechanisms.pipelines.hops.scripts import script_of
from gapscan.mechanisms.pipelines.launchers import unwrapped
from gapscan.mechanisms.pipelines.listing import evaluate_entry, folder_of_process, stub
from gapscan.mechanisms.pipelines.patterns import is_found
from gapscan.mechanisms.pipelines.steps import Command, Step, Task
from gapscan.mechanisms.pipelines.triggers.occasions import TITLE
from gapscan.mechanisms.runs import Entry
from gapscan.model import ControlKind, Evidence, Stage
from gapscan.repo import join

_EVALUATED = ("followed", "filters", "questions", "shells", "silent")
_GIT_WRITES = ("add", "fetch", "stash", "update-index", "lfs")


def trial(
    survey: Survey, entry: Entry, change: Change, worth_following: Container[tuple[str, ...]], *, every_path: bool
) -> tuple[Outcome, ...]:
    title = change.message.partition("\n")[0]
    entry = replace(
        entry,
        script=entry.script.replace(TITLE, title),
        env={name: value.replace(TITLE, title) for name, value in entry.env.items()},
        stdin=change.pushed_refs if entry.trigger.stage is Stage.PUSH else "",
    )
    world = World(
        survey.repo,
        branch=change.branch,
        files={join(ROOT, MESSAGE_FILE): change.message + "\n", join(ROOT, change.path): change.content},
        changed=(change.path,),
        all_executable=True,
        each_branch_once=not every_path,
        resolver=_Resolver(survey, change, worth_following),
        open_environment=entry.trigger.kind is ControlKind.CI,
    )
    return evaluate_entry(world, entry)


class _Resolver(Struct, frozen=True):
    survey: Survey
    change: Change
    worth_following: Container[tuple[str, ...]]

    def __call__(self, machine: Machine, process: Process) -> Program | None:
        if not process.argv or process.argv[0].endswith("/env"):
            return None
        written = Command(tuple(process.argv), folder_of_process(process, ""), machine.here(""), process.env)
        command = unwrapped(self.survey.repo, written)
        name = command.argv[0]
        if name == "git":
            return self._git(command.argv)
        if name in _HOOKS:
            return partial(_HOOKS[name], self.change)
        is_one_liner = name in ("python", "node") and not {"-c", "-e", "-"}.isdisjoint(command.argv[1:2])
        if is_one_liner or any(name in plumbing.group(group) for group in _EVALUATED):
            return None
        without_file = command.argv[:-1] if command.argv[-1] == self.change.path else command.argv
        if without_file not in self.worth_following:
            return stub(0)
        if tasks := hops.tasks_of(self.survey, command):
            return partial(self._run_tasks, tasks)
        return None if script_of(self.survey.repo, command) else stub(0)

    def _git(self, argv: tuple[str, ...]) -> Program | None:
        """What the evaluator's own git cannot know: the history that is pushed."""
        verb, change = "".join(argv[1:2]), self.change
        if "--is-ancestor" in argv:
            return stub(int(change.is_forced), "")
        if verb in ("log", "show") and (
            layout := next((word for word in argv if word.endswith(("%s", "%B", "%b"))), "")
        ):
            return stub(0, (change.message.partition("\n")[0] if layout.endswith("s") else change.message) + "\n")
        return stub(0, "") if verb in _GIT_WRITES else None

    def _run_tasks(self, tasks: Sequence[Task], machine: Machine, process: Process) -> Status:
        known: Status = 0
        for task in tasks:
            for step in task.steps:
                if step.covers and not step.covers(self.change.path) and MESSAGE_FILE not in step.argv:
                    continue
                status = self._run_step(step, machine, process)
                if status and not step.lost:
                    machine.trace.insert(0, replace(task.at, note=task.at.note or task.name))
                    return status
                known = None if status is None else known
        return known

    def _run_step(self, step: Step, machine: Machine, process: Process) -> Status:
        files = [self.change.path] * step.takes_files
        options = [word for option in step.options for word in ("-o", option)]
        script = with_arguments(
            step.script.replace(f" {HOLE}", f" {self.change.path}") if step.covers else step.script, files
        )
        argv = [*step.argv, *files] if step.argv else ["bash", *options, "-c", script, "bash", *step.args]
        machine.path, machine.line = step.at.path, step.at.line
        return spawn(machine, replace(process, argv=argv, cwd=join(ROOT, step.folder), env={**process.env, **step.env}))


def _refusing(machine: Machine, refuses: bool, note: str) -> Status:
    if refuses:
        machine.trace.append(Evidence(machine.path, machine.line, note))
    return int(refuses)


def _no_commit_to_branch(change: Change, machine: Machine, process: Process) -> Status:
    arguments = parse(process.argv[1:], ("-b", "--branch", "-p", "--pattern"))
    is_listed = change.branch in (arguments.values("-b", "--branch") or ("main", "master"))
    fits = any(is_found(f"^(?:{pattern})", change.branch) for pattern in arguments.values("-p", "--pattern"))
    return _refusing(machine, is_listed or fits, f"no-commit-to-branch refuses {change.branch}")


def _forbidden_files(change: Change, machine: Machine, _process: Process) -> Status:
    return _refusing(machine, True, f"`language: fail` refuses {change.path}")


def _pygrep(change: Change, machine: Machine, process: Process) -> Status:
    """Only for commit messages; patterns for code are linked to rules with the project's other greps."""
    if process.argv[-1] != MESSAGE_FILE or len(process.argv) < 3:
        return 0
    *options, pattern, _ = process.argv[1:]
    flags = "ms" if "--multiline" in options else "m"
    found = is_found(pattern, change.message, flags + "i" * bool({"-i", "--ignore-case"} & set(options)))
    return _refusing(machine, found != ("--negate" in options), "its pattern refuses the message")


_HOOKS = {"no-commit-to-branch": _no_commit_to_branch, "forbidden-files": _forbidden_files, "pygrep": _pygrep}
