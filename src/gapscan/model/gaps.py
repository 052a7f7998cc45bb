"""The enforcement gap: the share of rules, judgment aside, that are not doors."""

from collections import Counter
from collections.abc import Iterable

from msgspec import Struct
from msgspec.structs import astuple

from gapscan.model.controls import Truth, Verdict
from gapscan.model.rules import Rule

_DOOR_BY_BINDING = {Truth.YES: "locked", Truth.NO: "waivable", Truth.UNKNOWN: "unverified"}


class Gap(Struct, frozen=True):
    """Counts of rules by verdict, with the doors split by `binding`."""

    locked: int = 0
    waivable: int = 0
    unverified: int = 0
    unknown: int = 0
    warning: int = 0
    costume: int = 0
    sign: int = 0
    judgment: int = 0

    @classmethod
    def of(cls, rules: Iterable[Rule]) -> Gap:
        def kind(rule: Rule) -> str:
            if rule.verdict is Verdict.DOOR:
                return _DOOR_BY_BINDING[rule.controls[0].questions.binding.answer]
            return rule.verdict.value

        return cls(**Counter(map(kind, rules)))

    def __add__(self, other: Gap) -> Gap:
        return Gap(*(mine + theirs for mine, theirs in zip(astuple(self), astuple(other), strict=True)))

    @property
    def door(self) -> int:
        return self.locked + self.waivable + self.unverified

    @property
    def open(self) -> int:
        """The rules that are known not to be doors."""
        return self.warning + self.costume + self.sign

    @property
    def checkable(self) -> int:
        return self.door + self.unknown + self.open

    @property
    def total(self) -> int:
        return self.checkable + self.judgment

    @property
    def least(self) -> float | None:
        """In percent, if every unknown is a door. With no checkable rule there is no gap to give."""
        return 100 * self.open / self.checkable if self.checkable else None

    @property
    def most(self) -> float | None:
        return 100 * (self.open + self.unknown) / self.checkable if self.checkable else None

    def __str__(self) -> str:
        if self.least is None or self.most is None:
            return "none to measure"
        least, most = _rounded(self.least), _rounded(self.most)
        return f"{most}%" if least == most else f"{least}-{most}%"


def _rounded(percent: float) -> int:
    """0 and 100 are kept for none and all."""
    return round(percent) if percent in (0, 100) else min(99, max(1, round(percent)))
