"""Cues: the small expressions over phrases with which data files recognise a kind of sentence."""

from collections.abc import Iterable
from functools import cache

from gapscan import knowledge
from gapscan.prose.witnesses.wording import Wording

Cue = tuple[tuple[str, ...], ...]  # every side needs one of its phrases


@cache
def parsed(cue: str) -> Cue:
    return tuple(tuple(filter(None, map(str.strip, side.split("|")))) for side in cue.split("&"))


def matches(cues: Iterable[str], whole: Wording, part: Wording | None = None) -> bool:
    """Whether a cue matches the whole, with at least one of its sides inside `part`."""
    return any(
        all(any(map(whole.has, side)) for side in sides)
        and (part is None or any(part.has(phrase) for side in sides for phrase in side))
        for sides in map(parsed, cues)
    )


def says(key: str, wording: Wording) -> bool:
    """Whether a cue of this name in rules/witnesses.toml matches."""
    return matches(knowledge.load("witnesses")["cues"][key], wording)
