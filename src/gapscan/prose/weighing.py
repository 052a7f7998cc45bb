"""From a statement's cues to three answers, by rules/prose.toml: is it a rule, can it be checked, what is at stake."""

import re
from collections.abc import Set
from functools import cache

from gapscan import knowledge
from gapscan.model import Force, Stakes
from gapscan.prose.language import Word
from gapscan.prose.mood import Reading, core_of, first_verb

FIRM = frozenset({"ban", "forbidden", "must", "under_ban"})
DIRECTING = FIRM | {"enforcement", "should", "imperative", "later_imperative", "no"}

_NOT_STATED = frozenset({"question", "stub", "explanation"})
_BANNING = frozenset({"ban", "forbidden", "never", "no", "later_no", "under_ban"})
_COUNTED = frozenset({"checks", "versioning", "syntax", "artifacts", "vague", "conduct", "code"})
_PRESENT = frozenset(
    {"secret", "irreversible", "hedge", "command", "document", "name", "number", "quote", "companion", "supplies"}
    | {"runtime"}
)
_PROCESS = frozenset({"checks", "versioning", "command", "timing", "conduct", "secret", "irreversible"})


def _total(table: str, cues: Set[str]) -> float:
    weights: dict[str, float] = knowledge.load("prose")[table]
    return weights["start"] + sum(weights[cue] for cue in weights.keys() & cues)


def is_rule(cues: Set[str]) -> bool:
    if not cues.isdisjoint(_NOT_STATED):
        return False
    return not cues.isdisjoint(FIRM) or _total("plain" if cues.isdisjoint(DIRECTING) else "directing", cues) > 0


def subject_cues(reading: Reading) -> set[str]:
    """What a rule is about, by the words that state it rather than its reasons and exceptions."""
    words = core_of(reading.words)
    classes = Word().union(*words)
    cues = set(classes & (_PRESENT | _COUNTED))
    cues |= {f"much_{name}" for name in cues & _COUNTED if sum(name in word for word in words) > 1}
    cues |= {f"{name}_verb" for name in first_verb(words) & {"conduct", "act"}}
    cues |= {f"{name}_nearby" for name in (reading.classes - classes) & {"code", "vague"}}
    is_about_a_thing = not classes.isdisjoint(("code", "name", "versioning", "secret"))
    if is_about_a_thing and not reading.cues.isdisjoint(_BANNING):
        cues.add("bans_a_thing")
    if "consent" in reading.classes and not classes.isdisjoint(("act", "command", "supplies")):
        cues.add("needs_consent")
    if "upkeep" in classes and not classes.isdisjoint(("document", "records")):
        cues = cues - {"document"} | {"keeps_a_file_current"}
    is_about_access = "read" in first_verb(words) and "bans_a_thing" in cues
    if is_about_access or ("needs_consent" in cues and not cues.isdisjoint(("versioning", "supplies"))):
        cues -= {"conduct", "conduct_verb", "much_conduct"}  # a program can see a file read, or hold a push back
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
    is_guarded = force is Force.BAN or not classes.isdisjoint(("consent", "only", "timing"))
    if is_guarded and (not classes.isdisjoint(("secret", "irreversible")) or _dangerous().search(words)):
        return Stakes.HIGH
    return Stakes.STYLE if classes.isdisjoint(_PROCESS) else Stakes.PROCESS
