"""The checks in a script that inspects the repo, in any language."""

import re
from collections import Counter
from collections.abc import Iterator

from msgspec.structs import replace

from gapscan.mechanisms.own_checks.checks import Check, Kind, messages_in
from gapscan.mechanisms.own_checks.idioms import has
from gapscan.mechanisms.own_checks.places import places_in
from gapscan.mechanisms.own_checks.refusals import Effect, Refusal, is_dead_branch, refusals
from gapscan.mechanisms.own_checks.selection import stem_of
from gapscan.mechanisms.own_checks.source import Source, without_strings
from gapscan.mechanisms.own_checks.words import spelled_out
from gapscan.model import Answer, Evidence, no, yes
from gapscan.repo import name_of

_EXITS = re.compile(
    r"\b[eE]xit\s*\(\s*(?!0?\s*\))|\bexit\s+[\"$1-9]|\bexitCode\s*=|setFailed\(|\.Fatal|\babort\b|(?m:^(?:\[|test ))"
)
_OPTION = re.compile(
    r"(?<!not )(?<!!)\b(?:args|opts|options|flags)\.(strict|check|ci|fail\w*|enforce\w*|error\w*)\b"
    r"""|(?<![!\w.])[\w.]+\.includes\(["']--([\w-]+)|["']--([\w-]+)["'] in"""
)
_CALLED_BY_A_FRAMEWORK = re.compile(r"main$|visit|Visit|on_|__|[A-Z][a-z]+[A-Z]|check$|create$|run$|leave_")
_MISSING = re.compile(r"\bif\s*\(?\s*(?:not\b|!)|\bnot in\b|\bunless\b|^not \(|-z ")
_RETURNS = re.compile(r"\breturn [1-9]")
_IF = re.compile(r"(?m)^\s*(?:if\b|not \().*")
_RUNS_TESTS = re.compile(r"(?:^|/)(?:run[-_])?(?:tests?|e2e)(?:[-_.][^/]*)?$")
_WORD = re.compile(r"\w+")


class Validator:
    """`at` says where the text starts, if it is a step in a workflow and not a file of its own."""

    def __init__(self, source: Source, at: Evidence | None = None) -> None:
        self.source, self.start = source, at or Evidence(source.path, 1)
        self.refusals = [refusal for refusal in refusals(source) if not is_dead_branch(refusal)]
        # A function that complains for itself is a check of its own, not a part of its caller's.
        self._complaining = {source.function_around(refusal.row) for refusal in self.refusals if refusal.messages}
        self._mentions = Counter(_WORD.findall(source.code))
        self._exits = bool(_EXITS.search(without_strings(source.code).replace('exit ""', "exit $")))
        if not self._exits and source.path.endswith((".py", "js", "ts")):  # a status that nothing exits with
            self.refusals = [
                replace(one, effect=Effect.PRINTS) if _RETURNS.search(one.body) else one for one in self.refusals
            ]
        self._stops = [refusal for refusal in self.refusals if refusal.effect is Effect.STOPS]
        is_given_files = ("argv" in source.code or '"$@"' in source.code) and has("checks.reads", source.code)
        is_named_so = has("checks.validator_names", name_of(source.path))
        self._sweeps = is_named_so or (
            (is_given_files or has("checks.walks", source.code)) and not _RUNS_TESTS.search(source.path)
        )

    def checks(self) -> Iterator[Check]:
        for refusal in self.refusals:
            at = Evidence(self.start.path, refusal.row + self.start.line, _note(refusal))
            if fails := self._fails(refusal, at):
                yield self._check(refusal, at, fails)

    def _fails(self, refusal: Refusal, at: Evidence) -> Answer | None:
        """None where it cannot be told whether this complaint is one of those that fail the script."""
        can_fail = self._exits or bool(self._stops)
        if refusal.effect is Effect.STOPS:
            return yes("the script fails on it", at)
        if refusal.effect is Effect.RECORDS and can_fail:
            return yes("the script notes it, and fails at the end", at)
        if not self._sweeps:
            return None
        if not can_fail or (
            refusal.effect is Effect.PRINTS and has("effects.advisory", refusal.body.lower().replace(":", " "))
        ):
            return no("the script only prints what it finds", at)
        return None

    def _check(self, refusal: Refusal, at: Evidence, fails: Answer) -> Check:
        source = self.source
        own = f"{refusal.conditions}\n{refusal.body}"
        behind = source.definitions_behind(own, refusal.row, avoiding=self._complaining)
        code = "\n".join((own, *map(source.block, behind)))
        tables = (source.block(row) for row in behind if not source.function_at(row))
        around = source.function_around(refusal.row)
        function = "" if around is None else source.function_at(around)
        is_called = not function or self._mentions[function] > 1 or bool(_CALLED_BY_A_FRAMEWORK.match(function))
        is_called = is_called or bool(around is not None and source.decorators(around))
        return Check(
            Kind.CONVENTION,
            at,
            sees=yes("its condition and message restate the rule", at)
            if is_called
            else no(f"nothing calls `{function}`", at),
            fails=fails,
            title=spelled_out(stem_of(source.path)) if len(self.refusals) <= 6 else "",
            messages=(*refusal.messages, *(text for table in tables for text in messages_in(table)))[:30],
            context=f"{stem_of(source.path)} {function}",
            code=code,
            places=places_in(code),
            sweeps=self._sweeps,
            forbids=not all(_MISSING.search(head) for head in _IF.findall(refusal.conditions) or [refusal.condition]),
            flags=self._flags(refusal),
            fix="Make the script exit with a status other than 0 when it finds one." if fails.is_no else "",
        )

    def _flags(self, refusal: Refusal) -> tuple[str, ...]:
        """The options without which it would not fail: `--strict`, `--check`."""
        deciding = [refusal] if refusal.effect is Effect.STOPS else self._stops[-1:]
        names = ("".join(found) for one in deciding for found in _OPTION.findall(one.conditions))
        return tuple(f"--{name.replace('_', '-')}" for name in names)


def _note(refusal: Refusal) -> str:
    return f'says "{refusal.messages[0][:100]}"' if refusal.messages else " ".join(refusal.condition.split())[:100]
