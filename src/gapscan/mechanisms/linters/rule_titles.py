"""Matching a rule with a lint rule whose name says the same: "No raw colours" and `local/no-raw-colours`."""

import re
from collections import defaultdict
from collections.abc import Mapping
from functools import lru_cache

from msgspec import Struct

from gapscan import knowledge
from gapscan.mechanisms.linters.messages import Gist
from gapscan.prose.witnesses.sides import Sides
from gapscan.prose.witnesses.wording import Wording, stem

_PIECE = re.compile(r"[A-Z]?[a-z0-9]+")
_MOST_NARROWING = 2  # further words: they narrow a ban, which stays covered, but add to an order, which does not


class Title(Struct, frozen=True):
    stems: frozenset[str]
    bans: bool


@lru_cache(maxsize=8192)
def _title(name: str, names_faults: bool) -> Title | None:
    known = knowledge.load("linting")["titles"]
    opener, *rest = [piece.lower() for piece in _PIECE.findall(name.rpartition("/")[2])] or [""]
    has_opener = opener in known["banning"] or opener in known["ordering"]
    pieces = [piece for piece in (rest if has_opener else [opener, *rest]) if piece not in known["idle"]]
    stems = frozenset(map(stem, pieces))
    if len(stems) < 2 or not (has_opener or names_faults) or not set(pieces).isdisjoint(known["unreadable"]):
        return None
    return Title(stems, bans=opener not in known["ordering"])


def _is_a_phrase(title: Title, side: Wording) -> bool:
    """Whether its words stand together, and no further noun makes them another thing: "barrel file imports"."""
    known, size = knowledge.load("linting")["titles"], len(title.stems)
    words = [*side.words, ""]
    kept = [place for place, word in enumerate(side.words) if word not in known["idle"]]
    runs = (kept[start : start + size] for start in range(len(kept)))
    return any(
        {side.stems[place] for place in run} == title.stems and words[run[-1] + 1] in known["ending"] for run in runs
    )


class Titles:
    """`names_faults` is for a tool that calls a rule after what it finds, as Clippy does."""

    def __init__(self, names: Mapping[str, str], names_faults: bool) -> None:
        self._by_stem: dict[str, list[tuple[str, Title]]] = defaultdict(list)
        for rule, name in names.items():
            if title := _title(name, names_faults):
                self._by_stem[min(title.stems)].append((rule, title))

    def saying(self, sides: Sides, gist: Gist) -> list[str]:
        def says(title: Title) -> bool:
            if title.bans:
                return _is_a_phrase(title, sides.ban) and len(gist.banned - title.stems) <= _MOST_NARROWING
            return _is_a_phrase(title, sides.wanted) and gist.wanted <= title.stems

        candidates = (entry for word in dict.fromkeys(sides.whole.stems) for entry in self._by_stem.get(word, ()))
        return [rule for rule, title in candidates if says(title)]
