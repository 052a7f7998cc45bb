"""The checks in a script that inspects the repo, in any language."""

import re
from collections import Counter
from collections.abc import Container, Iterator

from msgspec.structs import replace

from gapscan.mechanisms.own_checks.checks import Check, Kind, conjuncts, messages_in
from gapscan.mechanisms.own_checks.idioms import has, word_list
from gapscan.mechanisms.own_checks.places import places_in
from gapscan.mechanisms.own_checks.refusals import Effect, Refusal, is_dead_branch, refusals
from gapscan.mechanisms.own_checks.selection import stem_of
from gapscan.mechanisms.own_checks.source import Source, without_strings
from gapscan.mechanisms.own_checks.tables import calls_of, rows_of, rows_with_a_message
from gapscan.mechanisms.own_checks.words import spelled_out
from gapscan.model import Answer, Evidence, no, yes
from gapscan.repo import name_of

_EXITS = re.compile(
    r"\b(?:System)?[eE]xit\s*\(\s*(?!0?\s*\))|\bexit\s+[\"$1-9]|\bexitCode\s*=|setFailed\(|\.Fatal|\babort\b"
    r"|(?m:^(?:\[|test ))"
)
_OPTION = re.compile(
    r"(?<!not )(?<!!)\b(?:args|opts|options|flags)\.(strict|check|ci|fail\w*|enforce\w*|error\w*)\b"
    r"""|(?<![!\w.])[\w.]+\.includes\(["']--([\w-]+)|["']--([\w-]+)["'] in"""
)
_CALLED_BY_A_FRAMEWORK = re.compile(r"main$|visit|Visit|on_|__|[A-Z][a-z]+[A-Z]|check$|create$|run$|leave_")
_MISSING = re.compile(
    r"\bif\s*\(?\s*(?:not\b|!|missing\w*(?:\.length(?: > 0)?)?\)?(?::| \{))|\bnot in\b|\bunless\b|-z "
)
_RETURNS = re.compile(r"\breturn [1-9]")
_IF = re.compile(r"(?m)^\s*(?:if\b|not \().*")
_RUNS_TESTS = re.compile(r"(?:^|/)(?:run[-_])?(?:tests?|e2e)(?:[-_.][^/]*)?$")
_RELAYS = re.compile(r"""[{.\["'](?:message|msg|reason|why|hint)\b(?!:| \w)""")
_WORD = re.compile(r"\w+")
_ACCUMULATOR = re.compile(r"(\w+)(?:\.(?:append|extend|push|add)\(|\+=| ?= ?append\(| <<|=\"\$)")
_KEY = re.compile(r"""\s*[(\[]?["']?([\w./-]+)["']?\s*(?::|=>|,)\s*(?:\w*[\[({])""")


class Validator:
    """`at` says where the text starts, if it is a step in a workflow. `main` is the script, if this is its module."""

    def __init__(
        self, source: Source, at: Evidence | None = None, main: Validator | None = None, *, is_a_test: bool = False
    ) -> None:
        self.source, self.start, self._main = source, at or Evidence(source.path, 1), main
        self._is_a_test = is_a_test
        self.refusals = [refusal for refusal in refusals(source) if not is_dead_branch(refusal)]
        # A function that complains for itself is a check of its own, not a part of its caller's.
        self._complaining = {source.function_around(refusal.row) for refusal in self.refusals if refusal.messages}
        self._mentions = Counter(_WORD.findall(source.code))
        exits = bool(_EXITS.search(without_strings(source.code).replace('exit ""', "exit $")))
        if not exits and not main and source.path.endswith((".py", "js", "ts")):  # a status that nothing exits with
            self.refusals = [
                replace(one, effect=Effect.PRINTS) if _RETURNS.search(one.body) else one for one in self.refusals
            ]
        self._stops = [refusal for refusal in self.refusals if refusal.effect is Effect.STOPS]
        self.can_fail: bool = exits or is_a_test or bool(self._stops) or bool(main and main.can_fail)
        is_given_files = ("argv" in source.code or '"$@"' in source.code) and has("checks.reads", source.code)
        self.is_named_so: bool = has("checks.validator_names", name_of(source.path)) or bool(main and main.is_named_so)
        self.sweeps: bool = (
            self.is_named_so
            or is_a_test
            or (
                (is_given_files or has("checks.walks", source.code) or bool(main and main.sweeps))
                and not _RUNS_TESTS.search(source.path)
            )
        )

    def checks(self, rows: Container[int] | None = None) -> Iterator[Check]:
        """All of them, or those that complain on one of these rows."""
        helpers: dict[str, Check] = {}
        relaying: Check | None = None
        taken: set[int] = set()
        for refusal in self.refusals:
            at = self._at(refusal.row, _note(refusal))
            if (rows is None or refusal.row in rows) and (fails := self._fails(refusal, at)):
                check, tables = self._check(refusal, at, fails)
                yield from (handed(check, self._at(row), text) for row, text in tables)
                yield check
                taken.update(row for row, _ in tables)
                if check.sweeps and _RELAYS.search(refusal.body):
                    relaying = relaying or check
                if (around := self.source.function_around(refusal.row)) is not None and check.sweeps:
                    helpers[self.source.function_at(around)] = check
        for row, name in calls_of(self.source, helpers) if helpers else ():
            if rows is None or row in rows:
                head = self.source.head(row)
                behind = self.source.definitions_behind(head, row, depth=1, avoiding=self._complaining)
                values = (self.source.block(at) for at in behind if not self.source.function_at(at))
                yield handed(helpers[name], self._at(row), "\n".join((head, *values)))
        for row, text in rows_with_a_message(self.source) if relaying and rows is None else ():
            if relaying and row not in taken and (table := self._table_around(row)) is not None:
                yield self._handed_where_used(relaying, table, row, text)

    def _table_around(self, row: int) -> int | None:
        """The constant that holds this row, if anything uses it."""
        top = [row, *self.source.enclosing(row)][-1]
        name = self.source.variable_at(top)
        return top if name and self._mentions[name] > 1 and not has("words.exemptions", name) else None

    def _handed_where_used(self, check: Check, table: int, row: int, text: str) -> Check:
        """For a table that is passed to the function which complains, and so applies where that call does."""
        source, name = self.source, self.source.variable_at(table)
        uses = [
            at for at, line in enumerate(source.lines) if at != table and name in line and name in _WORD.findall(line)
        ]
        around = "\n".join(source.head(at) for use in uses for at in (use, *source.enclosing(use)))
        behind = (
            source.definitions_behind(around, uses[0], depth=2, avoiding={table, *self._complaining}) if uses else []
        )
        where = (source.block(at) for at in behind if len(source.rows_under(at)) < 3)
        places = places_in("\n".join((around, *where)))
        narrowest = tuple(place for place in places if place not in word_list("words.broad_folders"))
        patterns = (source.block(at) for at in source.definitions_behind(text, row, depth=1) if at != table)
        one = handed(replace(check, places=narrowest or places), self._at(row), "\n".join((text, *patterns)))
        return replace(one, context=f"{check.context} {name}")

    def _at(self, row: int, note: str = "") -> Evidence:
        return Evidence(self.start.path, row + self.start.line, note)

    def _fails(self, refusal: Refusal, at: Evidence) -> Answer | None:
        """None where it cannot be told whether this complaint is one of those that fail the script."""
        if refusal.effect is Effect.STOPS:
            return yes("the script fails on it", at)
        if refusal.effect is Effect.RECORDS and not self._notes_a_fault(refusal):
            return None
        if refusal.effect is Effect.RECORDS and self.can_fail:
            return yes("the script notes it, and fails at the end", at)
        if not self.sweeps:
            return None
        if not self.can_fail or (
            refusal.effect is Effect.PRINTS and has("effects.advisory", refusal.body.lower().replace(":", " "))
        ):
            return no("the script only prints what it finds", at)
        return None

    def _notes_a_fault(self, refusal: Refusal) -> bool:
        """As against gathering what it works on."""
        is_said = self.is_named_so and bool(refusal.messages)
        return is_said or has("effects.faults", without_strings(refusal.body)) or bool(self._summaries(refusal))

    def _summaries(self, refusal: Refusal) -> list[Refusal]:
        """The later complaints that are made if this one has added something to its list."""
        added = _ACCUMULATOR.search(refusal.body) if refusal.effect is Effect.RECORDS else None
        if added is None:
            return []
        name = re.compile(rf"(?<!not )(?<!!)(?<!-z \"\$)\b{added[1]}\b(?!\.length ===? 0)")
        return [one for one in self.refusals if one.row > refusal.row and name.search(one.condition)][:1]

    def _check(self, refusal: Refusal, at: Evidence, fails: Answer) -> tuple[Check, list[tuple[int, str]]]:
        """With the rows of the tables that it goes through."""
        source = self.source
        own = f"{refusal.conditions}\n{refusal.body}"
        behind = source.definitions_behind(own, refusal.row, avoiding=self._complaining)
        tables = {row: rows for row in behind if self.sweeps and (rows := rows_of(source, row))}
        behind = [row for row in behind if row not in tables]
        code = "\n".join((own, *map(source.block, behind)))
        said = (text for row in behind if not source.function_at(row) for text in messages_in(source.block(row)))
        summary = (text for one in self._summaries(refusal) for text in one.messages if not refusal.messages)
        around = source.function_around(refusal.row)
        function = "" if around is None else source.function_at(around)
        check = Check(
            Kind.CONVENTION,
            at,
            sees=yes("its condition and message restate the rule", at)
            if around is None or self._is_called(around)
            else no(f"nothing calls `{function}`", at),
            fails=fails,
            title=spelled_out(stem_of(source.path)) if len(self.refusals) <= 6 else "",
            messages=(*refusal.messages, *summary, *said)[:30],
            context=f"{stem_of(source.path)} {function}",
            code=code,
            places=places_in(code),
            sweeps=self.sweeps,
            forbids=not all(map(_is_an_absence, _IF.findall(refusal.conditions) or [refusal.condition])),
            flags=self._flags(refusal),
            fix="Make the script exit with a status other than 0 when it finds one." if fails.is_no else "",
        )
        return check, [row for rows in tables.values() for row in rows]

    def _is_called(self, function: int) -> bool:
        name = self.source.function_at(function)
        is_used = self._main is not None or self._mentions[name] > 1 or "export " in self.source.lines[function]
        is_used = is_used or (self._is_a_test and name.lower().startswith("test"))
        return is_used or bool(_CALLED_BY_A_FRAMEWORK.match(name) or self.source.decorators(function))

    def _flags(self, refusal: Refusal) -> tuple[str, ...]:
        """The options without which it would not fail: `--strict`, `--check`."""
        deciding = [refusal] if refusal.effect is Effect.STOPS else self._stops[-1:]
        names = ("".join(found) for one in deciding for found in _OPTION.findall(one.conditions))
        return tuple(f"--{name.replace('_', '-')}" for name in names)


def _is_an_absence(condition: str) -> bool:
    """An `else` and a `||` turn the condition round. What comes before an `and` says where it applies."""
    is_turned = condition.startswith("not (") or condition.endswith("|")
    tests = [test for test in conjuncts(condition) if not has("words.exemptions", without_strings(test))]
    return bool(_MISSING.search(tests[-1] if tests else condition)) != is_turned


def handed(check: Check, at: Evidence, data: str) -> Check:
    """The check, as it is when it is given this row of a table or these arguments."""
    messages, key = messages_in(data), _KEY.match(data)
    places = (*places_in(data), *([key[1]] if key else ()))
    return replace(
        check,
        at=replace(at, note=f'says "{messages[0][:100]}"' if messages else " ".join(data.split())[:100]),
        title="",
        messages=messages or check.messages,
        code=data,
        patterns=tuple(text for text in Check.needles_in(data) if text not in (*places, *messages)),
        places=places or check.places,
    )


def _note(refusal: Refusal) -> str:
    return f'says "{refusal.messages[0][:100]}"' if refusal.messages else " ".join(refusal.condition.split())[:100]
