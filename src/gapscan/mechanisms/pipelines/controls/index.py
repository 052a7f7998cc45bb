"""The runs of a scan, arranged for the questions that rules ask."""

from collections import Counter, defaultdict
from collections.abc import Callable, Iterable, Iterator
from functools import cached_property

from gapscan.mechanisms.base import Survey
from gapscan.mechanisms.pipelines import catalogue, plumbing
from gapscan.mechanisms.pipelines.catalogue import Check
from gapscan.mechanisms.pipelines.controls.reach import targets
from gapscan.mechanisms.pipelines.triggers.by_hand import manual_trigger
from gapscan.mechanisms.pipelines.walk import Walker, runs
from gapscan.mechanisms.runs import Entry, Run
from gapscan.model import Control, Evidence, Verdict

_MOST_TRIES_OF_A_STEP = 4
_MOST_TRIES = 20  # for each kind of trigger


def identities(run: Run) -> list[object]:
    """What two runs share when they do the same thing."""
    operands = tuple(word for word in run.argv if not word.startswith("-") and word != "run")
    if run.script:
        return [(run.script, tuple(word for word in operands[1:] if "/" not in word and "." not in word))]
    return [*run.tasks] or [(run.folder, operands)]


def is_chore(run: Run) -> bool:
    return plumbing.is_in("chores", run.argv)


def leaves(among: list[Run]) -> list[Run]:
    """The runs that do the work themselves."""
    working = [run for run in among if not is_chore(run)]
    parents = {run.within for run in working}
    return [run for run in working if run not in parents]


class Index:
    def __init__(self, survey: Survey) -> None:
        self.survey, self.repo = survey, survey.repo
        self._by_hand: dict[tuple[str, str], list[Run]] = {}

    @cached_property
    def runs(self) -> list[Run]:
        """Those that can refuse come first."""
        return sorted(runs(self.survey), key=lambda run: (not run.trigger.fires.is_yes, not run.trigger.blocks.is_yes))

    @cached_property
    def checks(self) -> list[tuple[Run, Check]]:
        return [(run, check) for run in self.runs if (check := catalogue.check_of(run.argv))]

    @cached_property
    def _by_identity(self) -> dict[object, list[Run]]:
        index = defaultdict(list)
        for run in self.runs:
            for identity in identities(run):
                index[identity].append(run)
        return index

    @cached_property
    def _children(self) -> dict[Run | None, list[Run]]:
        index = defaultdict(list)
        for run in self.runs:
            index[run.within].append(run)
        return index

    def same_as(self, run: Run) -> list[Run]:
        return [other for identity in identities(run) for other in self._by_identity.get(identity, ())]

    def narrowness(self, run: Run) -> int:
        """A run on a few files, or on one part of a repo, is poorer evidence than one on the whole."""
        return max((path.count("/") + 1 for path in (*targets(self.repo, run), run.folder) if path), default=0)

    def family(self, run: Run) -> list[Run]:
        """The run, and all that it starts."""
        return [run, *(inner for child in self._children.get(run, ()) for inner in self.family(child))]

    def by_hand(self, command: str, folder: str) -> list[Run]:
        """What a command would run if someone typed it."""
        if (command, folder) not in self._by_hand:
            entry = Entry(manual_trigger(), command, Evidence("", 1), folder)
            self._by_hand[command, folder] = self.survey.shared(Walker).follow(entry, [])
        return self._by_hand[command, folder]


def strongest[T](candidates: Iterable[tuple[Run, T]], control_of: Callable[[Run, T], Control | None]) -> list[Control]:
    """The best control for each kind of trigger. Following a failure back is costly, so a door ends the search."""
    groups: dict[object, list[tuple[Run, T]]] = defaultdict(list)
    for run, detail in candidates:
        groups[run.trigger.kind, run.trigger.agents].append((run, detail))
    best = (
        min(_until_door(group, control_of), key=lambda control: control.verdict.weakness, default=None)
        for group in groups.values()
    )
    return [control for control in best if control]


def _until_door[T](group: list[tuple[Run, T]], control_of: Callable[[Run, T], Control | None]) -> Iterator[Control]:
    tries: Counter[tuple[str, int]] = Counter()
    for run, detail in group:
        start = (run.chain[0].path, run.chain[0].line)
        if tries[start] < _MOST_TRIES_OF_A_STEP and (control := control_of(run, detail)):
            yield control
            tries[start] += 1
            if control.verdict is Verdict.DOOR or tries.total() == _MOST_TRIES:
                return
