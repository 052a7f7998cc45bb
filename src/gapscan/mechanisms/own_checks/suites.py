"""The repo's tests as checks. Most are known by their titles alone until a rule resembles one."""

import re
from collections.abc import Iterator
from functools import cached_property

from msgspec import Struct
from msgspec.structs import replace

from gapscan.mechanisms.answers import all_of
from gapscan.mechanisms.base import Survey
from gapscan.mechanisms.own_checks.checks import Check, Kind, messages_in
from gapscan.mechanisms.own_checks.idioms import Framework, framework_of, has, holds, idiom, suffixes_of_tests
from gapscan.mechanisms.own_checks.modules import modules_of
from gapscan.mechanisms.own_checks.places import places_in
from gapscan.mechanisms.own_checks.selection import instruction_terms, relevance, stem_of, texts_within
from gapscan.mechanisms.own_checks.source import Source, without_strings
from gapscan.mechanisms.own_checks.tables import rows_of
from gapscan.mechanisms.own_checks.validators import Validator, handed
from gapscan.mechanisms.own_checks.words import spelled_out
from gapscan.model import Answer, Evidence, no, yes
from gapscan.repo import folder_of, is_foreign, name_of

TEST_BYTES = 6_000_000
MAX_SWEEPING_FILES = 40

_EVERY_TEST = re.compile(r"pytestmark\b|//go:build|#!\[ignore")


def _title(found: re.Match[str]) -> str:
    return found[found.lastindex or 0]


def _walks(source: Source, framework: Framework) -> list[int]:
    return [row for row, line in enumerate(source.lines) if framework.may_walk(line) and has("checks.walks", line)]


class SuiteFile:
    """A file of tests."""

    def __init__(self, path: str, text: str, framework: Framework, walkers: frozenset[str] = frozenset()) -> None:
        """`walkers` are the functions of other files that go through a folder for it."""
        self.path, self.text, self.framework, self._walkers = path, text, framework, walkers
        self._taken_apart: set[int] = set()
        self._checks: dict[int, Check | None] = {}

    @cached_property
    def source(self) -> Source:
        return Source(self.path, self.text)

    @cached_property
    def cases(self) -> list[Case]:
        found, row, position = [], 0, 0
        for match in self.framework.test.finditer(self.text):
            start = match.start(match.lastindex or 0)
            row, position = row + self.text.count("\n", position, start), start
            found.append(Case(self, _title(match), row))
        return found

    @cached_property
    def may_sweep(self) -> bool:
        """Whether it might go through the repo's own files."""
        if name_of(self.path) == "conftest.py":
            return "getsource" in self.text or "pytest_collection" in self.text
        if not self.framework.may_walk(self.text):
            return bool(self._walkers)
        return not holds("checks.scratch_hints", self.text) or has("checks.convention_names", self.path)

    def _has_walker(self, code: str) -> bool:
        return any(f"{name}(" in code for name in self._walkers)

    def sweeping_cases(self) -> set[Case]:
        """Those that walk a folder, by themselves or through a helper or constant of the file."""
        if name_of(self.path) == "conftest.py":
            return set(self.cases)
        source = self.source
        walks = _walks(source, self.framework) + [
            row for row, line in enumerate(source.lines) if self._has_walker(line)
        ]
        if not walks:
            return set()
        rows = source.resting_on(walks)
        inside = rows.union(*map(source.enclosing, rows))
        cases = (case for case in self.cases if case.row in inside or not rows.isdisjoint(source.enclosing(case.row)))
        return {case for case in cases if not holds("checks.scratch_hints", source.block(case.row))}

    def check(self, case: Case) -> Check | None:
        if case.row not in self._checks:
            self._checks[case.row] = self._read(case)
        return self._checks[case.row]

    @cached_property
    def _validator(self) -> Validator:
        return Validator(self.source, is_a_test=True)

    def parts_of(self, case: Case) -> Iterator[Check]:
        """The several things that one test refuses: the complaints of its helpers, and the rows of its tables."""
        test, source = self.check(case), self.source
        if test is None or not test.sweeps:
            return
        own = "\n".join(
            (*map(source.head, source.enclosing(case.row)), source.decorators(case.row), source.block(case.row))
        )
        behind = [row for row in source.definitions_behind(own, case.row) if row not in self._taken_apart]
        if has("checks.convention_names", stem_of(self.path)) and not self._taken_apart:
            tests = {one.row for one in self.cases}  # its other functions may be reached by way of a table or a type
            tops = (row for row, parent in enumerate(source.parents) if parent is None and row not in tests)
            behind += filter(source.function_at, tops)
        rows = {row for start in (case.row, *behind) for row in source.rows_under(start)}
        parts = list(self._validator.checks(rows))
        tables = (one for row in behind for one in rows_of(source, row))
        parts = parts or [handed(test, Evidence(self.path, row + 1), text) for row, text in tables]
        for part in parts if len(parts) > 1 else ():
            self._taken_apart.update(behind)
            at = replace(part.at, note=test.at.note)
            yield replace(
                part,
                at=at,
                sees=all_of(test.sees, part.sees),
                fails=test.fails,
                places=part.places or test.places,
                test=test,
                fix=test.fix,
            )

    def _read(self, case: Case) -> Check | None:
        """None for a test that is commented out, or that asserts nothing."""
        source, row = self.source, case.row
        if case.name[:40] not in source.lines[row]:
            return None
        if source.lines[row].lstrip()[0] in "\"'`":  # the title is on a line of its own
            row = source.parents[row] or row
        around = list(source.enclosing(row))
        own = "\n".join((*map(source.head, reversed(around)), source.decorators(row), source.block(row)))
        code = "\n".join((own, *map(source.block, source.definitions_behind(own, row)))).replace(case.name, "")
        suites = [_title(found) for above in around if (found := self.framework.suite.search(source.lines[above]))]
        at = Evidence(self.path, case.row + 1, f"test `{case.name[:100]}`")
        if has("checks.expected_to_fail", f"{source.decorators(row)} {source.lines[row]}"):
            fails = no("the test is marked as expected to fail", at)
        elif has("checks.asserts", without_strings(code)):
            fails = yes("the test fails on a violation", at)
        elif has("effects.prints", own):
            fails = no("the test only prints what it finds", at)
        else:
            return None
        in_repo = not holds("checks.scratch_hints", code) and not has("checks.samples", own)
        sweeps = in_repo and (has("checks.walks", code) or self._has_walker(code))
        is_convention = sweeps or (in_repo and (has("checks.reads", code) or has("checks.inspects", code)))
        check = Check(
            Kind.CONVENTION if is_convention else Kind.BEHAVIOUR,
            at,
            sees=self._skipped(row, around) or yes("its name and assertions restate the rule", at),
            fails=fails,
            title=spelled_out(case.name),
            messages=messages_in(code.replace(source.decorators(row) or "\0", ""))[:12] if is_convention else (),
            context=" ".join((stem_of(self.path), *suites)),
            code=code,
            places=self._places(code) if is_convention else (),
            sweeps=sweeps,
            forbids=fails.is_no or (is_convention and has("checks.absent", code)),
        )
        if check.sees.is_no:
            return replace(check, fix=f"Take the skip off `{case.name[:60]}`, and mend what it finds.")
        return check if fails.is_yes else replace(check, fix="Make the test fail on what it finds.")

    def _places(self, code: str) -> tuple[str, ...]:
        return (*places_in(code), *([f"{folder_of(self.path)}/"] if has("checks.own_folder", code) else ()))

    def _skipped(self, row: int, around: list[int]) -> Answer | None:
        source = self.source
        marks = [(line, f"{source.decorators(line)}\n{source.lines[line]}") for line in (row, *around)]
        marks += [(line, text) for line, text in enumerate(self.text.split("\n", 60)[:60]) if _EVERY_TEST.match(text)]
        lines = [line for line, text in marks if has("checks.skipped", text)]
        first = [line for line in source.children(row) if line >= source.head_end(row)][:2]
        lines += [
            line
            for line in first
            if idiom("checks.skips").match(source.lines[line]) and " if " not in source.lines[line]
        ]
        if not lines:
            return None
        return no("the test is skipped, so it never runs", Evidence(self.path, lines[0] + 1, "skips the test"))


class Case(Struct, frozen=True, eq=False):
    file: SuiteFile
    name: str
    row: int


class Suites:
    def __init__(self, survey: Survey) -> None:
        self.repo = survey.repo
        self.paths = [
            path for path in self.repo.with_suffix(*suffixes_of_tests()) if framework_of(path) and not is_foreign(path)
        ]
        mentioned = survey.shared(instruction_terms) if self.paths else frozenset()

        def promise(path: str) -> float:
            return relevance(path, mentioned) + has("checks.convention_names", "/".join(path.split("/")[-2:]))

        self._walkers_in: dict[str, set[str]] = {}
        texts = texts_within(self.repo, sorted(self.paths, key=promise, reverse=True), TEST_BYTES)
        self.files = {
            path: SuiteFile(path, text, framework, self._walkers(path, framework))
            for path, text in texts
            if (framework := framework_of(path))
        }

    def _walkers(self, path: str, framework: Framework) -> frozenset[str]:
        is_promising = framework.name in ("python", "javascript") and has("checks.convention_names", stem_of(path))
        helpers = modules_of(self.repo, path, hops=1) if is_promising else []
        for helper in helpers:
            if helper not in self._walkers_in:
                text = self.repo.text(helper) or "" if has("checks.helper_names", helper) else ""
                source = Source(helper, text if framework.may_walk(text) else "")
                self._walkers_in[helper] = source.names_resting_on(_walks(source, framework))
        return frozenset(name for helper in helpers for name in self._walkers_in[helper])

    def file(self, path: str) -> SuiteFile | None:
        """Any test file, whether or not it was within the budget."""
        if path not in self.files and (framework := framework_of(path)):
            return SuiteFile(path, self.repo.text(path) or "", framework)
        return self.files.get(path)

    def sweeping(self) -> Iterator[SuiteFile]:
        count = 0
        for file in self.files.values():
            if count < MAX_SWEEPING_FILES and file.may_sweep:
                count += 1
                yield file
