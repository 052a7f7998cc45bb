"""The deeds that a rule bans, or leaves to a person, each as a few of the rule's own words."""

import re
from collections.abc import Iterator
from functools import cache, lru_cache

from msgspec import Struct

from gapscan import knowledge
from gapscan.knowledge import Table
from gapscan.model import Force, Rule
from gapscan.prose.language import folded
from gapscan.prose.witnesses.cues import says
from gapscan.prose.witnesses.sides import sides_of
from gapscan.prose.witnesses.wording import CODE_SPAN, literals, stem

LONGEST = 600  # characters of a rule

_LABEL_SPACES = 3
_BREAK = re.compile(r"[;:!—–→]|\.(?:\s|$)| --? |, (?=but |and (?:never|do not|don't) )")
_ASIDE = re.compile(r" ?\([^()]*\)")
_SERIES = re.compile(r",? (?:or|nor|and|ni|o|y) |, |\s?/\s?")
_CHANGES = re.compile(
    r"^(?!\w+ing |(?:commit|push|stage|stash|revert|apply|deploy|make) )(.+) (?:changes|edits)$", re.I
)
_MASK = re.compile(r"§(\d+)")
_WORD = re.compile(r"[^\W_]+")


class Restriction(Struct, frozen=True):
    words: tuple[str, ...]  # stems, without filler and code spans
    literals: tuple[str, ...] = ()
    right_way: str = ""  # for "Merge with `x`": the command that does the deed as it should be done
    unless_alone: Restriction | None = None  # the end of a series, whose object this bare verb may share


def vocabulary() -> Table:
    return knowledge.load("agents/shared/deeds")


def stems_of(text: str) -> list[str]:
    return [stem(word) for word in _WORD.findall(folded(text).replace("pull request", "pr"))]


@cache
def listed(key: str) -> frozenset[str]:
    return frozenset(stems_of(vocabulary()[key]))


@cache
def _wording(name: str) -> re.Pattern[str]:
    table = vocabulary()["wording"]
    forms = table[name] if isinstance(table[name], str) else "|".join(table[name])
    return re.compile(re.sub(r"\{([a-z_]+)\}", lambda part: table["parts"][part[1]], forms), re.IGNORECASE)


@lru_cache(maxsize=16)  # neighbours share it
def _lent_by(title: str) -> str | None:
    """What a heading or label puts before each of its items, if it restricts them."""
    if _wording("protecting_title").search(title):
        return "edit "
    return "" if _wording("restricting_title").search(title) else None


def _lent_to(rule: Rule) -> str | None:
    if (lent := _lent_by(rule.lead_in)) is not None:
        return lent
    return "" if rule.force is Force.BAN and says("bans_its_items", sides_of(rule).lead_in) else None


def _phrases(clause: str, *, follows_a_name: bool) -> Iterator[str]:
    if found := _wording("hands_off").match(clause):
        yield f"edit {found[found.lastindex or 0]}"
    elif opening := _wording("before").search(clause):
        phrase = _wording("end").sub("", clause[opening.end() :])
        # In "`dist/` is output: never commit", the object stands before the ban.
        has_its_object = " " in phrase or "§" in phrase or not (follows_a_name or "§" in clause)
        if has_its_object and not _wording("report").search(clause):
            yield phrase
    elif closing := _wording("after").search(clause):
        if not closing[0].startswith(" to ") or clause.lower().startswith("leave "):
            yield re.sub("(?i)^leave ", "", clause[: closing.start()])
    elif found := _wording("only").match(clause) or _wording("reserved").match(clause):
        yield found[1]


def _each_of(phrase: str, spans: list[str]) -> Iterator[Restriction]:
    """Of "commit or push", two verbs; of "edit docs or tests", one verb with two objects."""

    def read(text: str) -> Restriction:
        text = _CHANGES.sub(r"edit \1", text)
        words = (word for word in stems_of(_MASK.sub(" ", text)) if word not in listed("filler"))
        return Restriction(tuple(words), tuple(spans[int(number)] for number in _MASK.findall(text)))

    texts = _SERIES.split(phrase)
    pieces = list(map(read, texts))
    verb: tuple[str, ...] = ()
    for place, (text, piece) in enumerate(zip(texts, pieces, strict=True)):
        has_object = len(piece.words) + len(piece.literals) > 1
        shared = next((one for one in pieces[place + 1 :] if len(one.words) + len(one.literals) > 1), None)
        may_be_a_verb = (has_object or len(texts) > 2) and not text.partition(" ")[0].endswith("s")
        if verb:
            yield Restriction((*verb, *piece.words), piece.literals)
        if not verb and not has_object and piece.words and shared:
            yield Restriction((*piece.words, *shared.words[1:]), shared.literals)
            yield Restriction(piece.words, unless_alone=shared)
        elif not verb or not piece.words or _CHANGES.match(text) or may_be_a_verb:
            yield piece
        verb = verb or (piece.words[:1] if has_object else ())


def _spelled_out(rule: Rule) -> tuple[str, ...]:
    """The literals of a next sentence such as "That includes `a` and `b`"."""
    following = " ".join(rule.passage.split()).partition(" ".join(rule.text.split()))[2]
    return tuple(literals(following.partition(". ")[0])) if _wording("spells_out").match(following) else ()


def restrictions_of(rule: Rule) -> Iterator[Restriction]:
    spans: list[str] = []

    def mask(span: re.Match[str]) -> str:
        spans.append(span[2].strip())
        return f"§{len(spans) - 1}"

    words = " ".join(rule.words[:LONGEST].replace("’", "'").replace("§", "").split())
    text = CODE_SPAN.sub(mask, words.replace(" this file", f" `{rule.path}`"))
    clauses = [one for part in _BREAK.split(_ASIDE.sub("", text).replace("*", "")) if (one := part.strip(" ,_"))]
    earlier = rule.passage.partition(rule.text[:20])[0][-80:]
    follows_a_name = "`" in earlier
    for place, clause in enumerate(() if earlier.rstrip().endswith("?") else clauses):
        if _wording("condition").match(clause):
            return
        phrases = list(_phrases(clause, follows_a_name=follows_a_name and "commit" in clause))
        is_labelled = place == 1 and clauses[0].count(" ") <= _LABEL_SPACES
        lent = _lent_by(clauses[0]) if is_labelled else None if place else _lent_to(rule)
        if not phrases and lent is not None:
            phrases = [lent + _wording("end").sub("", clause)]
        for restriction in (one for phrase in phrases for one in _each_of(phrase, spans)):
            yield restriction
            yield from (Restriction(restriction.words[:1], (name,)) for name in _spelled_out(rule))
        for part in _SERIES.split(clause) if not phrases and "§" in clause else ():
            if (way := _wording("right_way").match(part)) and (named := _MASK.match(part, way.end())):
                yield from (Restriction(one.words, right_way=spans[int(named[1])]) for one in _each_of(way[1], spans))
        follows_a_name |= "§" in clause
