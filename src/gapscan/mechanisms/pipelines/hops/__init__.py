"""Task runners: each turns a command such as `make lint` into the steps that it runs.

rules/pipelines/runners.toml names the function that serves each program, so a module is imported only when needed.
"""

from collections.abc import Callable, Sequence
from importlib import import_module

from gapscan import knowledge
from gapscan.mechanisms.base import Survey
from gapscan.mechanisms.pipelines.steps import Command, Task

Hop = Callable[[Survey, Command], Sequence[Task]]


def runners() -> dict[str, str]:
    programs: dict[str, str] = knowledge.load("pipelines/runners")["programs"]
    return programs


def is_runner(program: str) -> bool:
    return program in runners()


def tasks_of(survey: Survey, command: Command) -> Sequence[Task]:
    if not is_runner(command.argv[0]):
        return ()
    module, _, function = runners()[command.argv[0]].partition(".")
    hop: Hop = getattr(import_module(f"{__name__}.{module}"), function)
    return hop(survey, command)
