"""CI and git hooks: what starts a check, each hop on the way to it, and whether its failure survives the way back."""

from gapscan.mechanisms.base import Survey
from gapscan.mechanisms.pipelines.controls.index import Index
from gapscan.mechanisms.pipelines.controls.tasks import Tasks
from gapscan.mechanisms.pipelines.mechanism import Pipelines
from gapscan.mechanisms.pipelines.owners import owners_of
from gapscan.mechanisms.pipelines.triggers import ci_entries
from gapscan.mechanisms.pipelines.triggers.by_hand import manual_trigger
from gapscan.mechanisms.pipelines.triggers.git_hooks import git_hooks
from gapscan.mechanisms.pipelines.walk import runs
from gapscan.model import Control

__all__ = [
    "MECHANISMS",
    "controls_of_own_task",
    "has_ci",
    "has_git_hooks",
    "has_task",
    "manual_trigger",
    "owners_of",
    "runs",
]

MECHANISMS = [Pipelines]


def has_ci(survey: Survey) -> bool:
    return bool(survey.shared(ci_entries))


def has_git_hooks(survey: Survey) -> bool:
    return any(hook.fault is None and hook.event != "manual" for hook in survey.shared(git_hooks))


def controls_of_own_task(survey: Survey, command: str, folder: str) -> list[Control]:
    """What runs a check of the repo's own making. `make lint` is none: that it runs shows nothing about one rule."""
    return survey.shared(Tasks).of_own_making(command, folder)


def has_task(survey: Survey, command: str, folder: str = "") -> bool:
    """Whether a command such as `make lint` names a task or a script that the repo has."""
    return any(run.tasks or run.script for run in survey.shared(Index).by_hand(command, folder))
