"""Conventions that many projects keep, such as translations in step: rule and check are each known by their kind."""

import re
from collections.abc import Iterator
from functools import cache, cached_property

from msgspec import Struct, convert

from gapscan.mechanisms.own_checks.checks import Check, Kind
from gapscan.mechanisms.own_checks.demands import Demand
from gapscan.mechanisms.own_checks.idioms import table
from gapscan.mechanisms.own_checks.inventory import Inventory
from gapscan.mechanisms.own_checks.linking import Link
from gapscan.mechanisms.own_checks.suites import Case
from gapscan.mechanisms.own_checks.words import Terms, is_weak, spelled_out, terms
from gapscan.repo import is_under

MAX_TESTS = 40  # that are read for one custom


@cache
def _pattern(source: str) -> re.Pattern[str]:
    return re.compile(source, re.IGNORECASE)


def _fits(text: str, every: tuple[str, ...], never: str) -> bool:
    return all(_pattern(source).search(text) for source in every) and not (never and _pattern(never).search(text))


class Custom(Struct, frozen=True, forbid_unknown_fields=True):
    checks: str
    cues: tuple[str, ...]
    rule: tuple[str, ...]
    hints: tuple[str, ...]
    check: tuple[str, ...]
    other: str = ""
    unlike: str = ""
    code: str = ""
    reads: bool = False
    sweeps: bool = False
    same_thing: bool = False

    def is_named_so(self, path: str, *names: str) -> bool:
        return _fits(" ".join((path.replace("_", " "), *names)), self.check, self.unlike)

    def is_kept_by(self, check: Check) -> bool:
        return (
            (check.sweeps or not self.sweeps)
            and (check.kind is Kind.CONVENTION or not self.reads)
            and self.is_named_so(check.at.path, check.context, check.title, *check.messages[:3])
            and bool(_pattern(self.code).search(check.code))
        )


@cache
def _cues() -> list[tuple[str, Custom]]:
    customs = (convert(entry, Custom) for entry in table("customs").values())
    return [(cue, custom) for custom in customs for cue in custom.cues]


def _things(text: str) -> Terms:
    """What a rule or a check says must be listed."""
    return frozenset(term for term in terms(text) - terms(table("words")["listing"]) if not is_weak(term))


class Customs:
    def __init__(self, inventory: Inventory) -> None:
        self.inventory = inventory
        self._checks: dict[Custom, list[Check]] = {}

    def links(self, demand: Demand) -> Iterator[Link]:
        words = demand.rule.words
        lowered = words.lower()
        for custom in dict.fromkeys(custom for cue, custom in _cues() if cue in lowered):
            if not _fits(words, custom.rule, custom.other):
                continue
            for check in self._keeping(custom):
                said = " ".join((check.title, *check.messages[:3]))
                is_about_it = not custom.same_thing or _things(said) & _things(words)
                if is_about_it and is_under(check.at.path, demand.rule.file.scope.folder):
                    yield Link(check, f"it checks {custom.checks}", 8, is_general=True)

    @cached_property
    def _titles(self) -> list[tuple[Case, str]]:
        return [(case, f"{case.file.path} {case.name}".lower()) for case in self.inventory.titled]

    def _keeping(self, custom: Custom) -> list[Check]:
        if custom not in self._checks:
            cases = [
                case
                for case, name in self._titles
                if any(map(name.__contains__, custom.hints))
                and custom.is_named_so(case.file.path, spelled_out(case.name))
            ]
            tests = filter(None, (case.file.check(case) for case in cases[:MAX_TESTS]))
            self._checks[custom] = list(filter(custom.is_kept_by, dict.fromkeys((*self.inventory.conventions, *tests))))
        return self._checks[custom]
