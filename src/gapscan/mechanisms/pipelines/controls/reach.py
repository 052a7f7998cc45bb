"""Whether a check looks at the part of the repo that a rule is about."""

from itertools import pairwise

from gapscan.evaluate.values import is_known
from gapscan.mechanisms.base import Survey
from gapscan.mechanisms.pipelines import catalogue
from gapscan.mechanisms.pipelines.launchers import from_root
from gapscan.mechanisms.runs import Run
from gapscan.model import Answer, no, yes
from gapscan.repo import Repo, folder_of, is_foreign, is_under, join, suffix_of

_MOST_SAMPLES = 120
_USUAL_FOLDERS = ("", "src", "lib", "app", "packages/one/src")
_CONFIG_SUFFIXES = (".toml", ".json", ".ini", ".cfg", ".yml", ".yaml", ".xml", ".neon", ".txt", ".sln")
_NAMES_NO_TARGET = (
    "--config",
    "-c",
    "--cov",
    "--ignore",
    "--exclude",
    "--ignore-path",
    "-o",
    "--output",
    "--rootdir",
    "--source",
)


def overlap(one: str, other: str) -> bool:
    return is_under(one, other) or is_under(other, one)


def targets(repo: Repo, run: Run) -> list[str]:
    """The files and folders that the command names."""
    found = []
    for before, word in pairwise(run.argv):
        if word.startswith("-") or before in _NAMES_NO_TARGET or not is_known(word):
            continue
        start = word.partition("::")[0].removesuffix("...")
        path = from_root(run.folder, folder_of(start.partition("*")[0].partition("{")[0]) if "*" in word else start)
        is_subcommand = before == run.argv[0] and word in ("test", "build", "check", "run", "lint", "format")
        if not is_subcommand and (
            repo.is_folder(path) or (repo.is_file(path) and suffix_of(path) not in _CONFIG_SUFFIXES)
        ):
            found.append(path)
    return found


class Reach:
    def __init__(self, survey: Survey) -> None:
        self.repo = survey.repo
        self._samples: dict[tuple[str, str], list[str]] = {}

    def samples(self, place: str, language: str) -> list[str]:
        """Files of the language there, a few of each sort. They are made up where the repo has no code to go by."""
        if (place, language) not in self._samples:
            suffixes = catalogue.suffixes(language) or catalogue.code_suffixes()
            if suffix_of(place) and not self.repo.is_folder(place):
                found = [place] if suffix_of(place) in suffixes or not language else []
            else:
                found = self._real(place, suffixes)
                if not found and not self._real(place, catalogue.code_suffixes()):
                    found = [
                        join(place, folder, f"example{suffix}") for folder in _USUAL_FOLDERS for suffix in suffixes
                    ]
            self._samples[place, language] = found
        return self._samples[place, language]

    def has_code(self, place: str) -> bool:
        return any(map(self.repo.is_file, self.samples(place, "")[:1]))

    def _real(self, place: str, suffixes: list[str]) -> list[str]:
        endings = tuple(suffixes)
        by_folder = {folder_of(path): path for path in self.repo.under(place) if path.endswith(endings)}
        paths = [path for path in by_folder.values() if not is_foreign(path) and not path.startswith(".")]
        return paths[:: len(paths) // _MOST_SAMPLES + 1]

    def of(self, run: Run, language: str, scope: str, *, by_targets: bool) -> tuple[Answer, Answer] | None:
        """Whether it sees a violation in the scope, and whether it sees every one; None if it is about other code."""
        places = (targets(self.repo, run) if by_targets else []) or [run.folder]
        shared = [max(place, scope, key=len) for place in places if overlap(place, scope)]
        samples = [path for place in shared for path in self.samples(place, language)]
        if not samples and shared and not scope:
            samples = [join(shared[0], "src", f"example{suffix}") for suffix in catalogue.suffixes(language)]
        if not samples:
            return None
        trigger = run.lineage()[-1].trigger
        if not any(map(run.covers, samples)):
            if any(map(trigger.covers, [*samples, *self.samples("", "")])):
                return None  # it is kept to other code on purpose
            unseen = no(
                f"the path filter keeps {trigger.name} from running when {samples[0]} changes", trigger.fires.at
            )
            return unseen, unseen
        sees = yes(f"`{run.argv[0]}` checks the code that the rule is about", run.at)
        if missed := next((path for path in samples if not run.covers(path)), None):
            return sees, no(f"a change to {missed} does not set it off", run.at)
        return sees, yes("it runs on every change to that code", run.at)
