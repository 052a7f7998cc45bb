"""Every check that the project wrote for itself, indexed by its words, with the commands that run it."""

import re
from collections import defaultdict
from collections.abc import Iterator
from functools import cached_property, partial

from gapscan.mechanisms import pipelines
from gapscan.mechanisms.answers import NO_TEST
from gapscan.mechanisms.base import Survey
from gapscan.mechanisms.own_checks.checks import Check
from gapscan.mechanisms.own_checks.collection import collects, starts_tests, without_meter
from gapscan.mechanisms.own_checks.idioms import framework_of, has, holds, suffixes_of_tests, word_list
from gapscan.mechanisms.own_checks.index import Index
from gapscan.mechanisms.own_checks.plugins import plug_ins
from gapscan.mechanisms.own_checks.searches import Search, search_of
from gapscan.mechanisms.own_checks.selection import is_validator, stem_of, texts_within
from gapscan.mechanisms.own_checks.source import Source
from gapscan.mechanisms.own_checks.suites import Case, SuiteFile, Suites
from gapscan.mechanisms.own_checks.validators import Validator
from gapscan.mechanisms.own_checks.words import Terms, spelled_out, strong, terms
from gapscan.mechanisms.runs import Run
from gapscan.model import Answer, ControlKind, Evidence, yes
from gapscan.repo import is_foreign, name_of, suffix_of

SCRIPT_BYTES = 600_000
MAX_TESTS_OF_A_FILE = 40  # that are read in full before any rule resembles them
MAX_NAMED_TESTS = 8

_QUOTED_FILE = re.compile(r"""["'/]([\w.-]{1,80}\.\w{1,4})["']""")


def _is_an_agents_own(run: Run) -> bool:
    """An agent's hooks are asked about each witness; only the repo's checks that they start are linked here."""
    is_own = run.argv[0] in ("grep", "egrep", "rg", "git") or (bool(run.script) and not is_validator(run.script))
    return run.trigger.kind is ControlKind.AGENT_HOOK and (is_own or "hook" in run.script)


def _may_validate(path: str) -> bool:
    """A pipeline also starts the program itself, whose complaints are not about the repo."""
    return has("checks.validator_names", name_of(path)) or "/src/" not in f"/{path}"


class Inventory:
    def __init__(self, survey: Survey) -> None:
        self.survey, self.repo = survey, survey.repo
        self.runs = [without_meter(run) for run in pipelines.runs(survey) if run.argv and not _is_an_agents_own(run)]
        self.suites = survey.shared(Suites)
        self.index: Index[Check | Case] = Index()
        self.conventions: list[Check] = []
        self._kinds: dict[Check, ControlKind] = {}
        self._runs_of: dict[Check, list[Run]] = {}
        self._in_file: dict[str, list[Check]] = defaultdict(list)
        self._add_scripts()
        self._add_steps()
        self._add_tests()
        for search in self.searches:
            if search.run.argv[0] == "pygrep":
                self._add(search.as_check(), [search.run])
        for plug_in in plug_ins(self.repo, self.runs):
            self._add(plug_in.check, list(plug_in.runs))
            self._kinds[plug_in.check] = ControlKind.LINTER

    @cached_property
    def searches(self) -> list[Search]:
        return [search for run in self.runs if (search := search_of(self.repo, run))]

    @cached_property
    def opaque_run(self) -> Run | None:
        """A program of the repo's that is handed a command to run, which may be the one that runs a check."""
        followed = {run.within for run in self.runs}
        ends = (run for run in self.runs if run.script and run not in followed and run.trigger.blocks.is_yes)
        return next(
            (run for run in ends if has("checks.hands_on", " ".join((name_of(run.script), *run.argv[1:])))), None
        )

    def _add(self, check: Check, runs: list[Run] | None = None) -> None:
        self.index.add(check, check.vocabulary)
        self.conventions.append(check)
        self._in_file[check.at.path].append(check)
        if runs is not None:
            self._runs_of[check] = runs

    def _add_scripts(self) -> None:
        started: dict[str, list[Run]] = defaultdict(list)
        for run in self.runs:
            if run.script and not framework_of(run.script) and _may_validate(run.script):
                started[run.script].append(run)
        folders, suffixes = word_list("checks.validator_folders"), word_list("checks.script_suffixes")
        idle = [path for folder in sorted(folders) for path in self.repo.under(folder) if suffix_of(path) in suffixes]
        idle = [path for path in idle if is_validator(path) and "hook" not in path and not framework_of(path)]
        paths = sorted(started, key=lambda path: not has("checks.validator_names", name_of(path)))
        # One that a workflow names may be run in a way that was not followed, so it is not called idle.
        workflows = "\n".join(self.repo.text(path) or "" for path in self.repo.under(".github/workflows") if idle)
        paths += [
            path for path in idle if path not in started and name_of(path) not in workflows and not is_foreign(path)
        ]
        for path, text in texts_within(self.repo, paths, SCRIPT_BYTES):
            for check in Validator(Source(path, text)).checks():
                self._add(check, started.get(path, []))

    def _add_steps(self) -> None:
        """Shell text that is written into a workflow or a hook."""
        entries = (entry for mechanism in self.survey.mechanisms for entry in mechanism.entries())
        for entry in {entry.at: entry for entry in entries if "exit " in entry.script and not entry.blocks}.values():
            fails = partial(yes, f"its failure fails {entry.trigger.name}", entry.at)
            run = Run(entry.trigger, ("sh",), entry.folder, (*entry.via, entry.at), fails)
            for check in Validator(Source("", entry.script), entry.at).checks():
                self._add(check, [run])

    def _add_tests(self) -> None:
        sweeping = {case for file in self.suites.sweeping() for case in file.sweeping_cases()}
        for file in self.suites.files.values():
            for case in file.cases:
                if case not in sweeping or len(self._in_file[file.path]) >= MAX_TESTS_OF_A_FILE:
                    self.index.add(case, terms(case.name))
                elif check := file.check(case):
                    self._add(check)

    def named(self, name: str, words: Terms) -> list[Check]:
        """The checks in the file, or the test, that the instructions call by this name: those nearest to the words."""
        paths = [
            path
            for path in self.repo.named(name_of(name))
            if path.endswith(name) and name_of(name) not in ("main.rs", "lib.rs")
        ]
        if len(paths) > 2:
            return []
        files = filter(None, map(self.suites.file, paths))
        cases = [case for file in files for case in file.cases] if paths else self._cases_by_name.get(name, [])
        cases = sorted(cases, key=lambda case: -len(terms(case.name) & words))[:MAX_NAMED_TESTS]
        scripted = (check for path in paths if not framework_of(path) for check in self._in_file.get(path, ()))
        return [*scripted, *filter(None, (case.file.check(case) for case in cases))]

    def reading(self, place: str) -> Iterator[Check]:
        """The tests that open one named file, which need no walk to see all that a rule about it governs."""
        if self.repo.is_folder(place) or suffix_of(place) not in suffixes_of_tests():
            return
        files = self._readers_by_file_name.get(name_of(place), [])[:MAX_NAMED_TESTS]
        cases = (case for file in files for case in file.cases[:MAX_TESTS_OF_A_FILE])
        yield from filter(None, (case.file.check(case) for case in cases))

    @cached_property
    def _readers_by_file_name(self) -> dict[str, list[SuiteFile]]:
        found = defaultdict(list)
        for file in self.suites.files.values():
            if holds("checks.read_hints", file.text):
                for name in dict.fromkeys(_QUOTED_FILE.findall(file.text)):
                    found[name].append(file)
        return found

    @cached_property
    def _cases_by_name(self) -> dict[str, list[Case]]:
        found: dict[str, list[Case]] = defaultdict(list)
        for file in self.suites.files.values():
            found[name_of(file.path).partition(".")[0]] += file.cases
            for case in file.cases:
                found[f"Test{case.name}" if file.framework.name == "go" else case.name].append(case)
        return found

    def kind_of(self, check: Check) -> ControlKind | None:
        """None for a script, which takes the kind of whatever runs it."""
        return self._kinds.get(check) if check in self._runs_of else ControlKind.TEST

    def proof_of(self, check: Check) -> Answer:
        """A test that is named after the script or lint rule, and has words of its own for this check."""
        name, telling = terms(stem_of(check.at.path)), terms(" ".join(check.messages))
        files = self.suites.files.values() if check in self._runs_of and name else ()
        for case in (case for file in files if terms(stem_of(file.path)) == name for case in file.cases):
            if has("checks.negative", spelled_out(case.name)) and strong(terms(case.name)) & telling:
                at = Evidence(case.file.path, case.row + 1, f"test `{case.name[:100]}`")
                return yes(f"{at.note} feeds it a violation", at)
        return NO_TEST

    def runs_of(self, check: Check) -> list[Run]:
        framework = framework_of(check.at.path)
        if check in self._runs_of or framework is None:
            return self._runs_of.get(check, [])
        return [
            run
            for run in self.runs
            if run.script == check.at.path
            or (starts_tests(run, framework) and collects(self.repo, run, framework, check))
        ]
