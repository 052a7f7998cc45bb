"""Every check that the project wrote for itself, indexed by its words, with the commands that run it."""

import re
from collections import defaultdict
from collections.abc import Iterator
from functools import cache, cached_property, partial

from gapscan.mechanisms import pipelines
from gapscan.mechanisms.answers import NO_TEST
from gapscan.mechanisms.base import Survey
from gapscan.mechanisms.own_checks.checks import Check
from gapscan.mechanisms.own_checks.collection import collects, starts_tests, without_meter
from gapscan.mechanisms.own_checks.demands import Demand
from gapscan.mechanisms.own_checks.idioms import framework_of, has, holds, suffixes_of_tests, word_list
from gapscan.mechanisms.own_checks.index import Index
from gapscan.mechanisms.own_checks.modules import modules_of
from gapscan.mechanisms.own_checks.needles import pieces
from gapscan.mechanisms.own_checks.plugins import plug_ins
from gapscan.mechanisms.own_checks.searches import Search, search_of
from gapscan.mechanisms.own_checks.selection import instruction_terms, is_validator, relevance, stem_of, texts_within
from gapscan.mechanisms.own_checks.source import Source
from gapscan.mechanisms.own_checks.suites import Case, SuiteFile, Suites
from gapscan.mechanisms.own_checks.validators import Validator
from gapscan.mechanisms.own_checks.words import Terms, spelled_out, strong, terms
from gapscan.mechanisms.runs import Run
from gapscan.model import Answer, ControlKind, Evidence, yes
from gapscan.repo import is_foreign, join, name_of, suffix_of

SCRIPT_BYTES = 400_000
MODULE_BYTES = 150_000  # of what scripts import, and again of scripts that nothing runs
SHORT_SCRIPT = 10_000
TITLE_BYTES = 2_500_000  # of tests of behaviour, whose titles are indexed
MAX_CHECKS_OF_A_FILE = 100  # that are read in full before any rule resembles them
MAX_TESTS_OF_A_FILE = 40
MAX_NAMED_TESTS = 8
MAX_HOLDERS = 20  # of one word

_WRAPPERS = ("gradlew", "mvnw")
_QUOTED_FILE = re.compile(r"""["'/]([\w.-]{1,80}\.\w{1,4})["']""")


def _is_an_agents_own(run: Run) -> bool:
    """An agent's hooks are asked about each witness; only the repo's checks that they start are linked here."""
    is_its_script = bool(run.script) and not is_validator(run.script) and name_of(run.script) not in _WRAPPERS
    is_own = run.argv[0] in ("grep", "egrep", "rg", "git") or is_its_script
    return run.trigger.kind is ControlKind.AGENT_HOOK and (is_own or "hook" in run.script)


def _may_validate(path: str) -> bool:
    """A pipeline also starts the program itself, whose complaints are not about the repo."""
    folders = path.split("/")[:-1]
    is_the_program = "src" in folders or (
        path.partition("/")[0] in word_list("words.broad_folders")
        and word_list("checks.validator_folders").isdisjoint(folders)
    )
    return has("checks.validator_names", name_of(path)) or not is_the_program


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
        self._cases_by_name = cache(lambda name: list(self._cases_called(name)))
        self.titled: list[Case] = []  # the tests that are known by their titles alone
        self._add_scripts()
        self._add_steps()
        self._add_tests()
        for plug_in in plug_ins(self.repo, self.runs):
            self._add(plug_in.check, list(plug_in.runs))
            self._kinds[plug_in.check] = ControlKind.LINTER

    @cached_property
    def searches(self) -> list[Search]:
        found = (search for run in self.runs if (search := search_of(self.repo, run)))
        return list(
            {
                (one.run.trigger, one.run.at.path, one.run.at.line, one.sources, one.places): one for one in found
            }.values()
        )

    def is_traced(self, check: Check) -> bool:
        """Whether it is a search whose effect is known, so that nothing need be inferred about it."""
        near = (search for search in self.searches if search.run.at.path == check.at.path and check.forbids)
        return any(search.sources[0] in check.code and search.is_decided for search in near)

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
            elif run.argv[:2] == ("cargo", "xtask") and run.argv[2:]:
                started[join(run.folder, "xtask/src", f"{run.argv[2].replace('-', '_')}.rs")].append(run)
        paths = sorted(started, key=lambda path: not has("checks.validator_names", name_of(path)))
        importers: dict[str, list[Validator]] = defaultdict(list)
        for path, text in texts_within(self.repo, filter(self._may_inspect, paths), SCRIPT_BYTES):
            main = Validator(Source(path, text))
            self._add_all(main, started[path])
            if main.can_fail and (main.sweeps or path.endswith("main.go")):
                for module in modules_of(self.repo, path):
                    importers[module].append(main)
        for path, text in texts_within(self.repo, (path for path in importers if path not in started), MODULE_BYTES):
            runs = [run for main in importers[path] for run in started[main.source.path]]
            self._add_all(Validator(Source(path, text), main=importers[path][0]), runs)
        idle = (path for path in self._named_as_checks() if path not in started and path not in importers)
        for path, text in texts_within(self.repo, idle, MODULE_BYTES):
            self._add_all(Validator(Source(path, text)), [])

    def _may_inspect(self, path: str) -> bool:
        """A script that builds or releases is read only if the instructions speak of it."""
        is_named = has("checks.validator_names", path.replace("/", ".")) or "hook" in path
        is_short = len(self.repo.text(path) or "") < SHORT_SCRIPT
        return is_named or is_short or relevance(path, self.survey.shared(instruction_terms)) >= 0.4

    def _named_as_checks(self) -> list[str]:
        """Without those that a workflow names, which may be run in a way that was not followed."""
        folders, suffixes = word_list("checks.validator_folders"), word_list("checks.script_suffixes")
        paths = [path for folder in sorted(folders) for path in self.repo.under(folder) if suffix_of(path) in suffixes]
        paths = [path for path in paths if is_validator(path) and "hook" not in path and not framework_of(path)]
        workflows = "\n".join(self.repo.text(path) or "" for path in self.repo.under(".github/workflows") if paths)
        return [path for path in paths if name_of(path) not in workflows and not is_foreign(path)]

    def _add_all(self, validator: Validator, runs: list[Run]) -> None:
        for check in validator.checks():
            self._add(check, runs)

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
        budget = TITLE_BYTES
        for file in self.suites.files.values():
            budget -= len(file.text)
            for case in file.cases if budget > 0 or file.may_sweep else ():
                if case not in sweeping or len(self._in_file[file.path]) >= MAX_CHECKS_OF_A_FILE:
                    self.index.add(case, terms(case.name))
                    self.titled.append(case)
                elif check := file.check(case):
                    for one in (*file.parts_of(case), check):
                        self._add(one)

    def _scripts_of_task(self, command: str) -> list[str]:
        task = command.rpartition(" ")[2]
        runs = (run for run in self.runs if run.script in self._in_file)
        return list(
            {run.script: 0 for run in runs if any(at.note == task for one in run.lineage() for at in one.tasks)}
        )

    def named(self, name: str, words: Terms) -> list[Check]:
        """The checks in the file, test or task that the instructions call by this name: those nearest to the words."""
        paths = [
            path
            for path in self.repo.named(name_of(name))
            if path.endswith(name) and name_of(name) not in ("main.rs", "lib.rs")
        ]
        paths = paths or self._scripts_of_task(name)
        if len(paths) > 2:
            return []
        files = filter(None, map(self.suites.file, paths))
        cases = [case for file in files for case in file.cases] if paths else self._cases_by_name(name)
        cases = sorted(cases, key=lambda case: -len(terms(case.name) & words))[:MAX_NAMED_TESTS]
        scripted = (check for path in paths if not framework_of(path) for check in self._in_file.get(path, ()))
        return [*scripted, *filter(None, (case.file.check(case) for case in cases))]

    def holding(self, demand: Demand) -> list[Check]:
        """The checks of conventions that hold one of the rule's names or numbers, however common its words are."""
        names = (
            *demand.banned,
            *demand.required,
            *demand.dependencies,
            *(demand.numbers if demand.sets_a_limit else ()),
        )
        words = {piece.lower() for name in names for piece in pieces(name)}
        return [check for word in sorted(words) for check in self._holders.get(word, ())[:MAX_HOLDERS]]

    @cached_property
    def _holders(self) -> dict[str, list[Check]]:
        found = defaultdict(list)
        for check in self.conventions:
            for word in (*(check.searched.words if check.sweeps else ()), *check.limits):
                found[word].append(check)
        return found

    def reading(self, place: str) -> Iterator[Check]:
        """The tests that open one named file, which need no walk to see all that a rule about it governs."""
        if self.repo.is_folder(place) or suffix_of(place) not in suffixes_of_tests():
            return
        yield from self.opening(name_of(place))

    def opening(self, name: str) -> Iterator[Check]:
        """The tests in the files that open one of this name."""
        files = self._readers_by_file_name.get(name, [])[:MAX_NAMED_TESTS]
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

    def _cases_called(self, name: str) -> Iterator[Case]:
        """By their own name, or their file's."""
        for file in self.suites.files.values():
            if name_of(file.path).partition(".")[0] == name:
                yield from file.cases
            elif name in file.text:
                prefix = "Test" if file.framework.name == "go" else ""
                yield from (case for case in file.cases if prefix + case.name == name)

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
        check = check.test or check
        framework = framework_of(check.at.path)
        if check in self._runs_of or framework is None:
            return self._runs_of.get(check, [])
        return [
            run
            for run in self.runs
            if run.script == check.at.path
            or (starts_tests(run, framework) and collects(self.repo, run, framework, check))
        ]
