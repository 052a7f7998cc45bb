"""From a statement's cues to three answers, by rules/prose.toml: is it a rule, can it be checked, what is at stake."""

import re
from collections.abc import Set
from functools import cache

from gapscan import knowledge
from gapscan.model import Force, Stakes
from gapscan.prose.mood import Reading, first_verb

FIRM = frozenset({"ban", "forbidden", "must", "under_ban", "enforcement"})
DIRECTING = FIRM | {"should", "imperative", "later_imperative", "no"}

_NOT_STATED = frozenset({"question", "stub"})
_BANNING = frozenset({"ban", "forbidden", "never", "no", "later_no", "under_ban"})
_COUNTED = frozenset({"checks", "versioning", "syntax", "artifacts", "vague", "conduct", "code"})
_PRESENT = frozenset({"secret", "irreversible", "hedge", "command", "document", "name", "number", "quote"})
_PROCESS = frozenset({"checks", "versioning", "command", "timing", "conduct", "secret", "irreversible"})
_LONG = 25  # words


def _total(table: str, cues: Set[str]) -> float:
    weights: dict[str, float] = knowledge.load("prose")[table]
    return weights["start"] + sum(weights[cue] for cue in weights.keys() & cues)


def is_rule(cues: Set[str]) -> bool:
    if not cues.isdisjoint(FIRM):
        return cues.isdisjoint(_NOT_STATED)
    return _total("plain" if cues.isdisjoint(DIRECTING) else "directing", cues) > 0


def subject_cues(reading: Reading) -> set[str]:
    """What a statement is about."""
    cues = set(reading.classes & (_PRESENT | _COUNTED))
    cues |= {f"much_{name}" for name in cues & _COUNTED if sum(name in word for word in reading.words) > 1}
    if "conduct" in first_verb(reading.words):
        cues.add("conduct_verb")
    if len(reading.words) > _LONG:
        cues.add("long")
    return cues


def is_checkable(reading: Reading, cues: Set[str]) -> bool:
    return _total("checkable", subject_cues(reading) | cues) > 0


def force_of(reading: Reading, cues: Set[str]) -> Force:
    names_the_wrong_way = "not_that" in cues and "code" in reading.classes
    return Force.BAN if names_the_wrong_way or not cues.isdisjoint(_BANNING) else Force.ORDER


@cache
def _dangerous() -> re.Pattern[str]:
    return re.compile("|".join(knowledge.load("prose")["stakes"]["dangerous"]), re.IGNORECASE)


def stakes_of(words: str, reading: Reading, force: Force) -> Stakes:
    classes = reading.classes
    is_guarded = force is Force.BAN or "consent" in classes or "only" in classes
    if is_guarded and (not classes.isdisjoint(("secret", "irreversible")) or _dangerous().search(words)):
        return Stakes.HIGH
    return Stakes.STYLE if classes.isdisjoint(_PROCESS) else Stakes.PROCESS
