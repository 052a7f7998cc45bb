"""The topics in rules/topics/, and which of them a rule is about."""

from collections import defaultdict
from functools import cache

from gapscan import knowledge
from gapscan.knowledge import Table
from gapscan.prose.witnesses.cues import matches, parsed
from gapscan.prose.witnesses.demands import other_words
from gapscan.prose.witnesses.sides import Sides
from gapscan.prose.witnesses.wording import Wording, stem, words

_NO_FIRST_WORD = ""
_TERSE = 6  # words


@cache
def topics() -> dict[str, Table]:
    return {name: topic for file in knowledge.load_all("topics").values() for name, topic in file.items()}


@cache
def _first_words() -> dict[str, set[str]]:
    """The topics that each word can open a cue of, so that a rule is tried against a few topics and not all."""
    index: dict[str, set[str]] = defaultdict(set)
    for name, topic in topics().items():
        for cue in (*topic.get("cues", ()), *topic.get("order_cues", ())):
            for phrase in min(parsed(cue), key=len):
                parts = [word for word in words(phrase) if word < "\u2e80"]
                index[max(parts, key=len) if parts else _NO_FIRST_WORD if phrase.isascii() else phrase[0]].add(name)
    return index


@cache
def _by_stem(spanish: bool) -> dict[str, set[str]]:
    index: dict[str, set[str]] = defaultdict(set)
    for word, names in _first_words().items():
        index[word and stem(word, spanish)] |= names
    return index


def _applies(topic: Table, sides: Sides, in_context: Wording) -> bool:
    whole = in_context if topic["witness"] == "code" or topic.get("heading_counts") else sides.whole
    part = {"ban": sides.banned, "order": sides.wanted}.get(topic.get("force", ""), sides.whole)
    cued = bool(part.text) and matches(topic["cues"], whole, part)
    if not cued and not (sides.wanted.text and matches(topic.get("order_cues", ()), whole, sides.wanted)):
        return False
    if matches(topic.get("unless", ()), sides.whole):
        return False
    return "other_words" not in topic or other_words(sides) <= topic["other_words"]


def topics_of(sides: Sides) -> list[str]:
    whole = sides.whole
    # A terse item leans on its heading: "## Imports", then "- Sorted".
    is_terse = len(whole.words) <= _TERSE and sides.lead_in.text
    in_context = Wording(f"{sides.lead_in.text[-40:]} . {whole.text}", whole.spanish) if is_terse else whole
    index = _by_stem(whole.spanish)
    keys = {_NO_FIRST_WORD, *in_context.stems, *(() if whole.folded.isascii() else whole.folded)}
    candidates = {name for key in keys & index.keys() for name in index[key]}
    return [name for name in sorted(candidates) if _applies(topics()[name], sides, in_context)]
