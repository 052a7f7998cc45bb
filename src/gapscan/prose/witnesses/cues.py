"""Cues: the small expressions over phrases with which data files recognise a kind of sentence."""

from collections.abc import Iterable
from functools import cache

from gapscan import knowledge
from gapscan.prose.witnesses.wording import Wording, each_phrase

Cue = tuple[tuple[str, ...], ...]  # every side needs one of its phrases


@cache
def _sides(cue: str) -> list[str]:
    return cue.split("&")


def parsed(cue: str) -> Cue:
    return tuple(tuple(each_phrase(side)) for side in _sides(cue))


def matches(cues: Iterable[str], whole: Wording, part: Wording | None = None) -> bool:
    """Whether a cue matches the whole, with at least one of its sides inside `part`."""
    for sides in map(_sides, cues) if whole.text else ():
        if all(map(whole.has_any, sides)) and (part is None or any(map(part.has_any, sides))):
            return True
    return False


def says(key: str, wording: Wording) -> bool:
    """Whether a cue of this name in rules/witnesses.toml matches."""
    return matches(knowledge.load("witnesses")["cues"][key], wording)
