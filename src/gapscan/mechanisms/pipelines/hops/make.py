"""`make TARGET`: its prerequisites, then its recipe, one shell for each line."""

from collections.abc import Hashable

from gapscan.evaluate.values import is_known
from gapscan.mechanisms.base import Survey
from gapscan.mechanisms.pipelines.arguments import parse
from gapscan.mechanisms.pipelines.hops.makefiles import Makefile, Target
from gapscan.mechanisms.pipelines.launchers import from_root
from gapscan.mechanisms.pipelines.steps import Command, Step, Task, missing
from gapscan.model import Evidence, no
from gapscan.repo import join

NAMES = ("GNUmakefile", "makefile", "Makefile")
_VALUED = ("-C", "--directory", "-f", "--file", "-I", "-o", "-W")
IGNORED_BY_DASH = "the `-` before the recipe line tells Make to ignore its failure"


def _read_makefiles(_survey: Survey) -> dict[Hashable, Makefile]:
    return {}


def makefile_at(survey: Survey, path: str, folder: str, env: dict[str, str], overrides: dict[str, str]) -> Makefile:
    text = survey.repo.text(path) or ""
    env = {name: value for name, value in env.items() if name in text}
    read = survey.shared(_read_makefiles)
    key = (path, folder, tuple(sorted(env.items())), tuple(overrides.items()))
    if key not in read:
        read[key] = Makefile(survey.repo, path, folder, env, overrides)
    return read[key]


def make(survey: Survey, command: Command) -> list[Task]:
    arguments = parse(command.argv[1:], _VALUED)
    if arguments.has("-n", "--dry-run", "--just-print", "--version", "-v"):
        return []
    folder = from_root(command.folder, join("", *arguments.values("-C", "--directory")))
    named = arguments.values("-f", "--file")
    path = next(filter(survey.repo.is_file, (from_root(folder, name) for name in named or NAMES)), None)
    if path is None:
        return []
    words = [*arguments.operands, *arguments.rest]
    settings = [word for word in words if "=" in word]
    overrides = {name: value for name, _, value in (setting.partition("=") for setting in settings)}
    makefile = makefile_at(survey, path, folder, dict(command.env), overrides)
    goals = [word for word in words if "=" not in word and not word.isdigit()] or makefile.default_goal()
    ignores_errors = arguments.has("-i", "--ignore-errors")
    again = ("make", *(f"--file={name}" for name in named), *(["-i"] if ignores_errors else []), *settings)
    tasks = []
    for goal in filter(is_known, goals):
        if target := makefile.target(goal):
            steps = _steps(makefile, goal, target, again, command.at if ignores_errors else None)
            tasks.append(Task(goal, Evidence(target.at.path, target.at.line, f"Make target `{goal}`"), steps))
        elif makefile.is_whole and not survey.repo.starting_with(join(folder, goal)):
            tasks.append(missing(goal, path))
    return tasks


def _steps(
    makefile: Makefile, goal: str, target: Target, again: tuple[str, ...], ignoring: Evidence | None
) -> tuple[Step, ...]:
    folder = makefile.folder
    steps = [
        Step(target.at, folder, argv=(*again, prerequisite))
        for prerequisite in target.prerequisites
        if makefile.target(prerequisite)
    ]
    ignoring = ignoring or makefile.ignores_errors_of(goal)
    for at, line in makefile.recipe(goal, target):
        script = line.lstrip("@+- \t")
        lost = no("Make is told to ignore errors", ignoring) if ignoring else None
        if "-" in line[: len(line) - len(script)]:
            lost = no(IGNORED_BY_DASH, at)
        if script and not script.startswith("#"):
            steps.append(Step(at, folder, script, options=makefile.shell_options(), env=makefile.exported(), lost=lost))
    return tuple(steps)
