"""Checks that compare a stored copy with a fresh one: snapshot tests, and tests of generated files."""

from collections.abc import Iterator
from functools import cached_property

from gapscan.mechanisms.own_checks.checks import Check, Kind
from gapscan.mechanisms.own_checks.demands import Demand
from gapscan.mechanisms.own_checks.idioms import framework_of, has, holds, table, word_list
from gapscan.mechanisms.own_checks.inventory import Inventory
from gapscan.mechanisms.own_checks.linking import Link
from gapscan.mechanisms.own_checks.suites import SuiteFile
from gapscan.mechanisms.own_checks.words import spelled_out, terms
from gapscan.mechanisms.runs import Run
from gapscan.model import Answer, WitnessKind, no
from gapscan.prose.witnesses.wording import CODE_SPAN, literals
from gapscan.repo import is_under, name_of, suffix_of

MAX_FILES = 12  # that are searched for one rule
MAX_TESTS = 40  # of each
MAX_COMPARED = 5  # files; a check that names more has a list of them
MAX_GENERAL_TERMS = 4  # in a rule about generated files as such


def rewrites_the_copy(run: Run) -> Answer | None:
    """For a test runner that is told to store what it gets, and so compares nothing."""
    words = (*run.argv[1:], *(f"{name}={value}" for name, value in run.env.items()))
    told = next((word for word in words if has("copies.updating", word)), None)
    return no(f"with `{told}` it rewrites the stored copy instead of comparing", run.at) if told else None


class Copies:
    def __init__(self, inventory: Inventory) -> None:
        self.inventory = inventory

    def links(self, demand: Demand) -> Iterator[Link]:
        words = demand.rule.words
        yield from self._pair_links(demand)
        if has("copies.snapshot_rule", words):
            if not demand.is_ban and not has("copies.about_judging", words):
                yield from self._snapshot_links(demand)
        elif (demand.is_a_duty or demand.rule.violations) and has(
            "copies.generated_rule", f"{words} {demand.rule.text}"
        ):
            yield from self._drift_links(demand)

    def _files_with(self, hints: str) -> list[SuiteFile]:
        files = self.inventory.suites.files.values()
        return [file for file in files if holds(hints, file.text)]

    @cached_property
    def _snapshot_files(self) -> list[SuiteFile]:
        is_stored = has("copies.stored", "\n".join(self.inventory.repo.paths))
        return self._files_with("copies.snapshot_hints") if is_stored else []

    @cached_property
    def _drift_files(self) -> list[SuiteFile]:
        return self._files_with("copies.drift_hints")[: MAX_FILES * 3]

    @cached_property
    def _drift_conventions(self) -> list[Check]:
        return list(filter(_tells_of_drift, self.inventory.conventions))

    def _drift_checks(self, names: list[str]) -> list[Check]:
        """Those whose name or message says that something is out of date, and that may hold one of these names."""
        files = (file for file in self._drift_files if any(map(file.text.__contains__, names)))
        tests = (case.file.check(case) for file in files for case in file.cases if _may_compare(case.name, file))
        return list(dict.fromkeys((*self._drift_conventions, *filter(_tells_of_drift, filter(None, tests)))))

    def _pair_links(self, demand: Demand) -> Iterator[Link]:
        """For two files that must agree: a check that opens both, and compares."""
        inventory, words = self.inventory, demand.rule.words
        if words.count("`") < 4 or not has("copies.pair_rule", words):
            return
        names = dict.fromkeys(name_of(one) for one in literals(words) if suffix_of(one) and not framework_of(one))
        pair = [name for name in names if inventory.repo.named(name)][:2]
        if len(pair) < 2:
            return
        what = terms(CODE_SPAN.sub("", words)) & terms(table("copies")["parts"])
        for check in dict.fromkeys((*inventory.opening(pair[0]), *inventory.conventions)):
            if all(name in check.code for name in pair) and check.kind is Kind.CONVENTION:
                opened = set(map(name_of, (*check.places, *check.needles)))
                is_it = opened.issuperset(pair) and len(set(filter(inventory.repo.named, opened))) <= MAX_COMPARED
                if is_it and has("copies.equates", check.code) and what <= terms(check.everything):
                    yield Link(check, f"it compares `{pair[0]}` with `{pair[1]}`", 8, is_general=True)

    def _snapshot_links(self, demand: Demand) -> Iterator[Link]:
        scope = demand.rule.file.scope.folder
        files = [file for file in self._snapshot_files if is_under(file.path, scope)]
        files.sort(key=lambda file: -len(terms(file.path) & demand.surroundings))
        for file in files[:MAX_FILES]:
            checks = filter(None, map(file.check, file.cases[:MAX_TESTS]))
            check = next((one for one in checks if one.sees.is_yes and has("copies.compares", one.code)), None)
            if check and self.inventory.runs_of(check):
                yield Link(check, "it compares the output with a stored snapshot", 6, compares=True)
                return

    def _drift_links(self, demand: Demand) -> Iterator[Link]:
        commands = [literal for literal in literals(demand.rule.text) if " " in literal]
        is_general = len(demand.core) <= MAX_GENERAL_TERMS
        edits = (one.plainest for one in demand.rule.violations if one.named_path or is_general)
        edits = (witness for witness in edits if witness.kind is WitnessKind.EDIT)
        paths = [name_of(witness.subject) for witness in edits if self.inventory.repo.is_file(witness.subject)]
        paths += [
            name_of(literal) for literal in literals(demand.rule.words) if self.inventory.repo.named(name_of(literal))
        ]
        paths = [path for path in paths if path not in word_list("copies.manifests")]
        named = set(map(name_of, literals(demand.rule.passage)))
        for check in self.inventory.conventions if named else ():
            if name_of(check.at.path) in named and has("copies.drift", " ".join(check.messages)):
                yield Link(check, "the generator that the instructions name fails on a stale copy", 8, compares=True)
        for check in self._drift_checks([*commands, *paths]) if commands or paths else ():
            command = next((one for one in commands if one in check.code), None)
            path = next((one for one in paths if any(name_of(text) == one for text in check.needles)), None)
            if len(set(paths)) > 1 and all(one in (self.inventory.repo.text(check.at.path) or "") for one in paths):
                path = paths[0]
            if command or path:
                why = f"it fails when `{path}` is out of date" if path else f"it fails until `{command}` is run"
                yield Link(check, why, 8, compares=True)


def _tells_of_drift(check: Check) -> bool:
    return has("copies.drift", " ".join((check.title, *check.said)))


def _may_compare(name: str, file: SuiteFile) -> bool:
    return len(file.cases) <= 3 or has("copies.drift", spelled_out(name))
