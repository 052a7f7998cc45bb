"""The program's complaints, known by their messages alone until a rule resembles one."""

import re
from collections.abc import Iterator
from functools import cached_property

from msgspec import Struct

from gapscan.mechanisms.base import Survey
from gapscan.mechanisms.own_checks.checks import Check, Kind, is_sentence
from gapscan.mechanisms.own_checks.idioms import framework_of, has, idiom, table, word_list
from gapscan.mechanisms.own_checks.refusals import Effect, Refusal, is_dead_branch, refusals
from gapscan.mechanisms.own_checks.selection import instruction_terms, is_validator, relevance, stem_of, texts_within
from gapscan.mechanisms.own_checks.source import Source, without_strings
from gapscan.model import Evidence, no, yes
from gapscan.repo import Repo, is_foreign

SOURCE_BYTES = 700_000
MAX_BODY_LINES = 8  # a longer branch does work, and is no refusal
MAX_MESSAGES = 4

_NOT_THE_PROGRAM = re.compile(
    r"(?:^|/)(?:\.[^/]+|tests?|__tests__|spec|e2e|examples?|docs?|dist|build|benches)/|\.(?:d|min)\.|(?:^|/)test-"
)
_RETURNS = re.compile(r"(?m)^\s*return\b")


def program_files(repo: Repo) -> list[str]:
    paths = repo.with_suffix(*table("guards")["suffixes"])
    return [path for path in paths if not _NOT_THE_PROGRAM.search(path) and not _is_test(path) and not is_foreign(path)]


def _is_test(path: str) -> bool:
    return not path.endswith(".rs") and framework_of(path) is not None  # Rust keeps tests beside the code


class CodeGuard(Struct, frozen=True, eq=False, dict=True):
    check: Check
    source: Source
    refusal: Refusal


class ProgramFile:
    def __init__(self, repo: Repo, path: str) -> None:
        self.repo, self.path = repo, path

    @cached_property
    def source(self) -> Source:
        return Source(self.path, self.repo.text(self.path) or "")

    @cached_property
    def _refusals(self) -> list[Refusal]:
        return list(refusals(self.source))

    def guard_saying(self, message: str) -> CodeGuard | None:
        refusal = next((refusal for refusal in self._refusals if message[:60] in refusal.body), None)
        if (
            refusal is None
            or refusal.effect is Effect.RECORDS
            or re.match(r"\s*(?:except|for|while)\b", refusal.condition)
        ):
            return None
        source, row = self.source, refusal.row
        behind = map(source.block, source.definitions_behind(refusal.condition, row, depth=1))
        code = "\n".join((refusal.condition, *(text for text in behind if text.count("\n") < 8)))
        is_precondition = has("guards.setting", code) and not re.search(r"\berr != nil", refusal.condition)
        stops = refusal.effect is Effect.STOPS or bool(_RETURNS.search(without_strings(refusal.body)))
        if refusal.body.count("\n") > MAX_BODY_LINES or len(refusal.messages) > MAX_MESSAGES:
            return None
        if refusal.effect is not Effect.STOPS and not (is_precondition and has("guards.complains", message)):
            return None
        if not stops and not has("effects.logs", refusal.body):
            return None
        if not is_precondition and self.path.partition("/")[0] in word_list("checks.validator_folders"):
            return None
        at = Evidence(self.path, row + 1, f'says "{message[:100]}"')
        owners = " ".join(
            source.lines[above].partition("(")[0] for above in source.enclosing(row) if _defines(source, above)
        )
        check = Check(
            Kind.PRECONDITION if is_precondition else Kind.INVARIANT,
            at,
            sees=no("its branch is switched off", at) if is_dead_branch(refusal) else yes("it tests for that", at),
            fails=yes("it stops the program", at) if stops else no("it only logs, and the program carries on", at),
            messages=refusal.messages,
            context=f"{self.path} {owners}",
            code=code,
        )
        return CodeGuard(check, source, refusal)


def _defines(source: Source, row: int) -> bool:
    return bool(source.function_at(row)) or bool(re.match(r"\s*(?:export )?(?:class|impl) ", source.lines[row]))


class Complaint(Struct, frozen=True):
    file: ProgramFile
    message: str


def complaints(survey: Survey) -> Iterator[Complaint]:
    mentioned = survey.shared(instruction_terms)

    def promise(path: str) -> float:
        return (
            relevance(path, mentioned) + 0.5 * (stem_of(path) in word_list("guards.entry_names")) - path.count("/") / 50
        )

    # A script that checks the repo is one of the project's own checks, and counts only if something runs it.
    paths = [path for path in program_files(survey.repo) if not is_validator(path)]
    for path, text in texts_within(survey.repo, sorted(paths, key=promise, reverse=True), SOURCE_BYTES):
        file = ProgramFile(survey.repo, path)
        messages = dict.fromkeys("".join(groups) for groups in idiom("guards.complaint").findall(text))
        yield from (Complaint(file, message) for message in messages if is_sentence(message))
