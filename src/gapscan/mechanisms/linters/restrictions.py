"""Matching what a rule forbids in its own words ("`domain` must not import `sqlalchemy`") with a tool's bans."""

import re
from functools import lru_cache

from msgspec import Struct

from gapscan import knowledge
from gapscan.mechanisms.linters.configs import search
from gapscan.mechanisms.linters.messages import NEGATION
from gapscan.mechanisms.linters.rulebook import Ban
from gapscan.model import Basis, Rule
from gapscan.prose.witnesses.cues import matches
from gapscan.prose.witnesses.sides import Sides
from gapscan.prose.witnesses.wording import CODE_SPAN, Wording, literals, stem
from gapscan.repo import globs

_MOST_NAMES = 8
_IDENTIFIER = re.compile(r"[A-Za-z_$][\w$]*(?:-\w+)*")
_WORD = re.compile(r"[@\w][\w./@-]*\w")
_CODE_LIKE = re.compile(r"\w\.\w|[a-z][A-Z]|_|^@")
_FILE_ENDING = re.compile(r"\*?\.[a-z0-9]+")
_QUOTED = re.compile(r"""["']([^"']+)["']""")
_AROUND_A_NAME = re.compile(r"^(?:new|import|from|await) |!?\(.*|!$|^<|\s*/?>$| import .*")
_END_OF_BAN = re.compile(r"\b(?:outside|fuera de|instead(?! of)|even)\b|[;—–(]|\. ", re.IGNORECASE)
_PLACE_WORD = re.compile(r"\b(?:in|inside|within|into|en|desde|dentro de|from)\b")
_ONLY_THERE = re.compile(  # "only `db/` may import `sqlite3`", and "`sqlite3` is used only in `db/`"
    r"\bonly\b.{1,60}?\b(?:imports?|uses?|calls?|touch(?:es)?|talks? to|reads?|access(?:es)?)\b(?P<after>.*)"
    r"|(?P<before>.*?)\b(?:only (?:be )?(?:imported|used|called|read|allowed) |(?<=ed )only |(?<=` )only )"
    r"(?:in|inside|within|from|by)\b",
    re.IGNORECASE,
)
_SEALED = re.compile(  # "`core` may import only `shared`", and "`core` depends on nothing"
    r"(?P<layer>.{1,80}?)\b(?:(?:only (?:imports?|depends? on)|(?:imports?|depends?)(?: from| on)? only)"
    r"\b(?P<allowed>.*)"
    r"|(?:imports?|depends? on) nothing|(?:no|zero|free of) (?:\w+ )?(?:dependencies|imports)\b(?! (?:on|from|of))"
    r"|framework-(?:free|agnostic|independent))",
    re.IGNORECASE,
)
_ARROW = re.compile(r"[→←⟶]|\s(?:-+>|<-+)\s")
_SELECTED_NAME = re.compile(r"""(?:name|value) ?= ?["'/]?([^\]]*)\]""")


class Restriction(Struct, frozen=True):
    name: str  # a banned literal, bare; empty where the rule has only plain words for it
    words: tuple[str, ...]
    sources: tuple[str, ...]  # the literals and words that may say which code is bound
    layers: frozenset[str]  # the stems in those, and in the scope of the instruction file
    allowed: frozenset[str] | None = None  # where the rule bans every layer but these

    def __str__(self) -> str:
        if self.allowed is not None:
            return "an import that crosses the layers"
        return f"a use of {self.name or ' '.join(self.words)}"


def cued(name: str, wording: Wording) -> bool:
    return matches(knowledge.load("linting")["cues"][name], wording)


def _bare(literal: str) -> list[str]:
    """`import x from "lodash"` names lodash, and `os.getenv()` names os.getenv."""
    if literal.startswith(("import", "require")) and (quoted := _QUOTED.findall(literal)):
        return _IDENTIFIER.findall(literal.partition("{")[2].partition("}")[0]) or quoted
    if _FILE_ENDING.fullmatch(literal):
        return []
    return [_AROUND_A_NAME.sub("", literal).strip("./ ")]


def _masked(text: str) -> str:
    return CODE_SPAN.sub(lambda span: "`" * len(span[0]), text)


def _plain_words(text: str) -> list[str]:
    filler = knowledge.load("linting")["filler"].split()
    return [word for word in _WORD.findall(CODE_SPAN.sub(" ", text)) if word.lower() not in filler]


def _subject_and_object(sides: Sides) -> tuple[str, str]:
    """Of "`ui` must not import `db`" and of "Never import `db` in `ui`": the words about ui, and those about db."""
    text = sides.banned.text
    negation = NEGATION.search(_masked(text))
    if negation and not cued("said_to_be_banned", sides.banned):
        subject, banned = text[: negation.start()], text[negation.end() :]
        if not subject and cued("imports", sides.banned) and sides.whole.text.count(",") <= text.count(",") + 1:
            subject = sides.whole.text.partition(text)[0]
    else:
        subject, banned = "", text
    if end := _END_OF_BAN.search(_masked(banned)):
        banned = banned[: end.start()]
    for place in reversed(list(_PLACE_WORD.finditer(_masked(banned)))):
        before, after = banned[: place.start()], banned[place.end() :]
        if not literals(before) and not _plain_words(before):
            continue  # "import from `db`"
        if place[0] != "from" or not (
            literals(subject) or _plain_words(subject) or re.search("`[A-Z]|[a-z][A-Z]", before)
        ):
            return f"{after} {subject}", before
    return subject, banned


def _layers_in(text: str) -> frozenset[str]:
    return frozenset(part for name in (*literals(text), *_plain_words(text)) for part in _parts(name))


def _implied(sides: Sides) -> list[Restriction]:
    """By a rule that says what is allowed: a chain of layers, what one layer may import, or who may use a thing."""
    text = sides.stated
    if _ARROW.search(text) and (cued("about_layers", sides.whole) or cued("about_layers", sides.lead_in)):
        chain = tuple(sorted(_layers_in(text)))
        return [Restriction("", chain, (), frozenset(chain), frozenset())]
    if sealed := _SEALED.match(_masked(text)):
        layer, allowed = (text[slice(*sealed.span(group))] for group in ("layer", "allowed"))
        if layers := _layers_in(layer):
            return [Restriction("", (), (), layers, _layers_in(allowed))]
    if "only" in text.lower() and (only := _ONLY_THERE.search(_masked(text))):
        things = literals(text[slice(*only.span("after" if only["after"] else "before"))])
        return [Restriction(name, (), (), frozenset()) for thing in things[:1] for name in _bare(thing) if name]
    return []


def restrictions_of(rule: Rule, sides: Sides) -> list[Restriction]:
    return [*_outright(rule, sides), *_implied(sides)]


def _outright(rule: Rule, sides: Sides) -> list[Restriction]:
    if not sides.banned.text or cued("other_act", sides.banned):
        return []
    subject, banned = _subject_and_object(sides)
    about_imports = cued("imports", sides.banned)
    plain = _plain_words(banned)
    names = [name for literal in literals(banned) for name in _bare(literal) if name]
    names += filter(_CODE_LIKE.search, plain)
    sources = (*literals(subject), *(word.lower() for word in _plain_words(subject)))
    places = (*sources, rule.file.scope.folder, *rule.file.scope.globs)
    layers = frozenset(part for place in places for part in _parts(place))
    if names:
        return [Restriction(name, (), sources, layers) for name in list(dict.fromkeys(names))[:_MOST_NAMES]]
    if plain and (about_imports or cued("uses", sides.banned)):
        return [Restriction("", tuple(word.lower() for word in plain[:4]), sources, layers)]
    return []


@lru_cache(maxsize=4096)
def _parts(name: str) -> list[str]:
    """The stems in a module, a path or a pattern, without those that every project has."""
    common = knowledge.load("linting")["common_parts"]
    parts = _IDENTIFIER.findall(re.sub(r"\\[bwsdWSD]|\[[^\]]*\]|\$", " ", name))
    return [stem(part.lower()) for part in parts if part not in common]


@lru_cache(maxsize=4096)
def _last_parts(name: str) -> set[str]:
    """The last word of each alternative: of `^src/(ui|api)/`, ui and api."""
    return {parts[-1] for choice in name.split("|") if (parts := _parts(choice))}


def _is_selector(ban: Ban) -> bool:
    return ban.rule == "no-restricted-syntax"


def _names_exactly(ban: Ban, name: str) -> bool:
    banned, name = ban.name.removeprefix("node:"), name.removeprefix("node:")
    if ban.members:
        return name.rpartition(".")[2] in ban.members
    if ban.is_expression:
        return not _is_selector(ban) and bool(_parts(banned)) and search(banned, name)
    if globs.has_wildcard(banned):
        return bool(_parts(banned)) and any(globs.matches(banned, form) for form in (name, f"{name}/index"))
    is_inside = name.startswith((f"{banned}.", f"{banned}::")) or (
        ban.rule == "depguard" and name.startswith(f"{banned}/")
    )
    return name == banned or is_inside or banned.endswith((f"::{name}", f"/{name}" if "." in banned else f".{name}"))


def _selects(selector: str, name: str) -> bool:
    """Whether the selector spells out each part of the name, and asks for no other."""
    parts = set(_IDENTIFIER.findall(name))
    offered = [set(_IDENTIFIER.findall(choices.replace("$/", ""))) for choices in _SELECTED_NAME.findall(selector)]
    return bool(offered) and all(choices & parts for choices in offered) and parts <= set().union(*offered)


def _is_described(ban: Ban, words: set[str], is_layer: bool) -> bool:
    """By a package's name, a layer's name, or two words of a longer one such as `@acme/firebase/auth`."""
    if is_layer:
        return not words.isdisjoint(_last_parts(ban.name))
    pieces = _parts(ban.name.replace("-", " "))
    return bool(pieces) and pieces[-1] in words and (len(pieces) == 1 or len(words.intersection(pieces)) > 1)


def basis_for(restriction: Restriction, ban: Ban) -> Basis | None:
    """How the ban is linked to the rule; None if it is about something else."""
    if (origins := _last_parts(ban.origin)) and origins.isdisjoint(restriction.layers):
        return None
    if restriction.allowed is not None:
        targets = _last_parts(ban.name)
        is_meant = not restriction.words or not targets.isdisjoint(restriction.words)
        return Basis.INFERRED if origins and is_meant and targets.isdisjoint(restriction.allowed) else None
    name = restriction.name
    if name and _names_exactly(ban, name):
        return Basis.TRACED
    is_layer = bool(ban.origin) or globs.has_wildcard(ban.name) or "/internal/" in ban.name
    if _is_selector(ban):
        is_linked = _selects(ban.name, name)
    elif ban.members:
        is_linked = False
    elif name:
        is_linked = is_layer and not _last_parts(ban.name).isdisjoint(_last_parts(name))
    else:
        is_linked = _is_described(ban, set(map(stem, restriction.words)), is_layer)
    return Basis.INFERRED if is_linked else None
