"""CI and git hooks: what starts a check, each hop on the way to it, and whether its failure survives the way back."""

from collections.abc import Iterable

from gapscan.mechanisms.base import Mechanism, Survey
from gapscan.mechanisms.pipelines.triggers import github
from gapscan.mechanisms.pipelines.triggers.by_hand import manual_trigger
from gapscan.mechanisms.pipelines.triggers.git_hooks import git_hooks
from gapscan.mechanisms.pipelines.walk import runs
from gapscan.mechanisms.runs import Entry

__all__ = ["MECHANISMS", "manual_trigger", "runs"]


def ci_entries(survey: Survey) -> list[Entry]:
    return [*github.entries(survey)]


class Pipelines(Mechanism):
    def entries(self) -> Iterable[Entry]:
        return [*self.survey.shared(ci_entries), *(hook.entry for hook in self.survey.shared(git_hooks))]


MECHANISMS = [Pipelines]
