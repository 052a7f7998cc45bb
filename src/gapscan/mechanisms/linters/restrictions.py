"""What a rule forbids in its own words: "`domain` must not import `sqlalchemy`", "Only `db/` talks to Postgres"."""

import re
from collections.abc import Iterator
from enum import StrEnum
from functools import cache, lru_cache

from msgspec import Struct
from msgspec.structs import replace

from gapscan import knowledge
from gapscan.mechanisms.linters.messages import NEGATION
from gapscan.model import Rule
from gapscan.prose.witnesses.cues import matches
from gapscan.prose.witnesses.sides import Sides
from gapscan.prose.witnesses.wording import CODE_SPAN, Wording, literals, stem

IDENTIFIER = re.compile(r"[A-Za-z_$][\w$]*(?:-\w+)*")
_MOST_NAMES = 10
_MOST_WORDS = 4  # in the name of one thing
_LONGEST = 500
_WORD = re.compile(r"[@\w][\w./@-]*\w")
_UNSPACED = re.compile("[\u3000-\u9fff\uac00-\ud7ff]+")
_CODE_LIKE = re.compile(r"\w\.\w|[a-z][A-Z]|_|^@")
_FILE_ENDING = re.compile(r"\*?\.[a-z0-9]+")
_QUOTED = re.compile(r"""["']([^"']+)["']""")
_AROUND_A_NAME = re.compile(r"^(?:new|import|from|await) |!?\(.*|!$|^<|\s*/?>$| import .*")
_END_OF_BAN = re.compile(
    r"\b(?:outside|fuera de|instead(?! of)|even|except|other than|unless|because)\b|[;—–()（→]|[.:] ", re.IGNORECASE
)
_PLACE_WORD = re.compile(r"\b(?:in|inside|within|into|en|desde|dentro de|from)\b")
_BETWEEN_ITEMS = re.compile(r"[,、・]| (?:or|and|nor|ni|y|o|ou) ")
_BETWEEN_CLAUSES = re.compile(r"; |[；。]")
_END_OF_SUBJECT = re.compile(r"[:(—–,]|\. | (?:is|are|must|should|may|can|has|have|holds?|contains?|stays?|never) ")
_PRONOUN = re.compile(r"\W*(?:it|they)\b", re.IGNORECASE)
_AFTER_A_LABEL = re.compile(r"[:|] ")
_ARROW = re.compile(r"[→←⟶]|\s(?:-+>|<-+)\s")


class Shape(StrEnum):
    """Each but the first is a key of `forms` in rules/layering.toml, in the order in which they are tried."""

    USE = "use"  # a ban, whoever it binds
    ENTRANCE = "entrance"
    SIBLINGS = "siblings"
    LAYERED = "layered"
    SEALED = "sealed"
    KEPT = "kept"
    PURE = "pure"
    BAN = "ban"  # a ban that binds one layer


class Restriction(Struct, frozen=True):
    shape: Shape
    name: str = ""  # a banned literal, bare; empty where the rule has only plain words for it
    words: tuple[str, ...] = ()
    sources: tuple[str, ...] = ()  # the literals and words that may say which code is bound
    allowed: frozenset[str] = frozenset()  # stems: what a sealed layer may use, or who alone may use the thing
    is_inherited: bool = False  # the sources come from the words around the rule, and may have nothing to do with it

    def __str__(self) -> str:
        if self.shape not in (Shape.USE, Shape.BAN, Shape.KEPT):
            return "an import that crosses the layers"
        return f"a use of {self.name or ' '.join(self.words)}"


def cued(name: str, wording: Wording) -> bool:
    return matches(knowledge.load("linting")["cues"][name], wording)


@lru_cache(maxsize=4096)
def parts_of(name: str) -> list[str]:
    """The stems in a module, a path or a pattern, without those that every project has."""
    common = knowledge.load("linting")["common_parts"]
    parts = IDENTIFIER.findall(re.sub(r"\\[bwsdWSD]|\[[^\]]*\]|\$", " ", name))
    return [stem(part.lower()) for part in parts if part not in common]


@cache
def _forms(shape: Shape) -> list[re.Pattern[str]]:
    layering = knowledge.load("layering")
    written = (re.sub(r"\{([a-z]+)\}", lambda at: layering["pieces"][at[1]], form) for form in layering["forms"][shape])
    return [re.compile(form, re.IGNORECASE) for form in written]


@cache
def _idle_words() -> frozenset[str]:
    return frozenset(f"{knowledge.load('linting')['filler']} {knowledge.load('layering')['pronouns']}".split())


def _bare(literal: str) -> list[str]:
    """`import x from "lodash"` names lodash, and `os.getenv()` names os.getenv."""
    if literal.startswith(("import", "require")) and (quoted := _QUOTED.findall(literal)):
        return IDENTIFIER.findall(literal.partition("{")[2].partition("}")[0]) or quoted
    if _FILE_ENDING.fullmatch(literal):
        return []
    return [_AROUND_A_NAME.sub("", literal).strip("./ ")]


def _masked(text: str) -> str:
    return CODE_SPAN.sub(lambda span: "`" * len(span[0]), text)


def _cut(text: str, between: re.Pattern[str]) -> Iterator[str]:
    """Split it, but never inside a code span."""
    start = 0
    for cut in between.finditer(_masked(text)):
        yield text[start : cut.start()]
        start = cut.end()
    yield text[start:]


def _plain_words(text: str) -> list[str]:
    prose = _UNSPACED.sub(" ", CODE_SPAN.sub(" ", text)).replace("I/O", "io")
    return [word for word in _WORD.findall(prose) if word.lower() not in _idle_words()]


def _names_in(text: str) -> tuple[str, ...]:
    return (*literals(text), *(word.lower() for word in _plain_words(text)))


def _stems_in(text: str) -> frozenset[str]:
    return frozenset(part for name in _names_in(text) for part in parts_of(name))


def _each_thing(text: str, bound: Restriction, *, in_words: bool = True) -> list[Restriction]:
    """A restriction for each item of a list: by its literals and code-like words, or else by its plain words."""
    found = []
    for item in _cut(next(_cut(text, _END_OF_BAN)), _BETWEEN_ITEMS):
        plain = _plain_words(item)
        names = [name for literal in literals(item) for name in _bare(literal) if name]
        names += filter(_CODE_LIKE.search, plain)
        found += [replace(bound, name=name) for name in names]
        if in_words and plain and not names:
            *first_words, last = (word.lower() for word in plain[:_MOST_WORDS])
            found += [replace(bound, words=(*first_words, choice)) for choice in last.split("/") if choice]
    return list(dict.fromkeys(found))[:_MOST_NAMES]


def _subject_and_object(sides: Sides) -> tuple[str, str]:
    """Of "`ui` must not import `db`" and of "Never import `db` in `ui`": the words about ui, and those about db."""
    text = sides.banned.text
    negation = NEGATION.search(_masked(text))
    if negation and not cued("said_to_be_banned", sides.banned):
        subject, banned = text[: negation.start()], text[negation.end() :]
        subject = list(_cut(subject, _BETWEEN_CLAUSES))[-1]
        if not subject and cued("imports", sides.banned) and sides.whole.text.count(",") <= text.count(",") + 1:
            subject = sides.whole.text.partition(text)[0]
    else:
        subject, banned = "", text
    banned = next(_cut(banned, _END_OF_BAN))
    for place in reversed(list(_PLACE_WORD.finditer(_masked(banned)))):
        before, after = banned[: place.start()], banned[place.end() :]
        if not _names_in(before):
            continue  # "import from `db`"
        if place[0] != "from" or not (_names_in(subject) or re.search("`[A-Z]|[a-z][A-Z]", before)):
            return f"{after} {subject}", before
    return subject, banned


def _bound(shape: Shape, subject: str, rule: Rule) -> Restriction:
    """With no subject of its own, a rule has that of its sentence, of its paragraph, or of its heading."""
    is_pronoun = bool(_PRONOUN.match(subject))
    if not is_pronoun and (sources := _names_in(subject)):
        return Restriction(shape, sources=sources)
    earlier = [text.partition(rule.words)[0] for text in (rule.text, rule.passage) if rule.words in text]
    earlier.insert(0, rule.words.partition(subject)[0] if is_pronoun else "")
    heads = (next(_cut(text[:_LONGEST], _END_OF_SUBJECT)) for text in (*earlier, *rule.lead_in.split("\n")[::-1]))
    inherited = next((names for names in map(_names_in, heads) if 0 < len(names) <= _MOST_WORDS), ())
    return Restriction(shape, sources=inherited, is_inherited=True)


def _outright(rule: Rule, sides: Sides) -> list[Restriction]:
    if not sides.banned.text or (cued("other_act", sides.banned) and not cued("bans_importing", sides.ban)):
        return []
    subject, banned = _subject_and_object(sides)
    is_a_use = cued("imports", sides.banned) or cued("uses", sides.banned)
    bound = _bound(Shape.USE, subject, rule)
    if is_a_use:
        return _each_thing(banned, bound)
    # "No React in the engine": plain words count only against a ban that is that layer's own.
    is_bare = len(sides.ban.words) <= _MOST_NAMES and cued("bare_ban", sides.ban)
    in_layer = _each_thing(banned, replace(bound, shape=Shape.BAN)) if bound.sources and is_bare else []
    return _each_thing(banned, bound, in_words=False) or in_layer


def _in_form(shape: Shape, said: dict[str, str], rule: Rule) -> list[Restriction]:
    if shape in (Shape.LAYERED, Shape.ENTRANCE):
        return [Restriction(shape)]
    if shape is Shape.KEPT:
        things = list(_cut(said["object"], _AFTER_A_LABEL))[-1]
        things = next((part for part in _cut(things, _PLACE_WORD) if _names_in(part)), "")
        return _each_thing(things, Restriction(shape, allowed=_stems_in(said["keeper"])))[:2]
    if shape is Shape.SIBLINGS:  # where "modules" is no idle word
        return [Restriction(shape, sources=_names_in(said["subject"]) or tuple(said["subject"].lower().split()))]
    bound = _bound(shape, said["subject"], rule)
    if shape is Shape.BAN:
        return _each_thing(said["object"], bound)
    return [replace(bound, allowed=_stems_in(said.get("allowed", "")))]


def _by_form(clause: str, rule: Rule) -> Iterator[Restriction]:
    masked = _masked(clause)
    for shape in list(Shape)[1:]:
        if found := next(filter(None, (form.search(masked) for form in _forms(shape))), None):
            yield from _in_form(shape, {group: clause[slice(*found.span(group))] for group in found.groupdict()}, rule)
            if shape is not Shape.PURE:  # which a ban often follows
                return


def _implied(rule: Rule, sides: Sides) -> Iterator[Restriction]:
    text = sides.whole.text[:_LONGEST]
    if not re.search(knowledge.load("layering")["worth_trying"], text.lower()):
        return
    if _ARROW.search(sides.stated) and (cued("about_layers", sides.whole) or cued("about_layers", sides.lead_in)):
        yield Restriction(Shape.LAYERED, words=tuple(sorted(_stems_in(sides.stated))))
        return
    for clause in _cut(text, _BETWEEN_CLAUSES):
        yield from _by_form(clause, rule)


def restrictions_of(rule: Rule, sides: Sides) -> list[Restriction]:
    implied = list(_implied(rule, sides))
    if any(restriction.shape is Shape.SIBLINGS for restriction in implied):
        return implied  # "other features" is no layer
    return [*_outright(rule, sides), *implied]
