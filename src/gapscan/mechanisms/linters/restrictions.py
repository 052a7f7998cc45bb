"""Matching what a rule forbids in its own words ("`domain` must not import `sqlalchemy`") with a tool's bans."""

import re
from dataclasses import dataclass

from gapscan import knowledge
from gapscan.mechanisms.linters.configs import search
from gapscan.mechanisms.linters.rulebook import Ban
from gapscan.model import Basis, Rule
from gapscan.prose.witnesses.cues import matches
from gapscan.prose.witnesses.sides import Sides
from gapscan.prose.witnesses.wording import CODE_SPAN, Wording, literals, stem, words
from gapscan.repo import globs

_IDENTIFIER = re.compile(r"[A-Za-z_$][\w$]*(?:-\w+)*")
_QUOTED = re.compile(r"""["']([^"']+)["']""")
_CALL = re.compile(r"^(?:new|import|from|await) |!?\(.*|!$|^<|\s*/?>$")
_NEGATION = re.compile(r"\b(?:never|not|no|cannot|\w+n't|nunca|jam[aá]s|avoid)\b", re.IGNORECASE)
_EXCEPTION = re.compile(r"\b(?:outside|fuera de|instead)\b|[;—–]|\. ", re.IGNORECASE)
_SOURCE_AFTER = re.compile(
    r"(?<=.)\b(?:in|inside|within|into|en|desde|dentro de)\b|(?<!import )(?<!imports )\bfrom\b(?! *['\"])"
)


@dataclass(frozen=True, slots=True)
class Restriction:
    names: tuple[str, ...]  # the banned literals, bare
    words: frozenset[str]  # stems of the banned words, where the rule is about imports
    sources: tuple[str, ...]  # the literals and words that may say which code is bound


def _cue(name: str, wording: Wording) -> bool:
    return matches(knowledge.load("linting")["cues"][name], wording)


def _bare(literal: str) -> list[str]:
    """`import x from "lodash"` names lodash, and `os.getenv()` names os.getenv."""
    if literal.startswith(("import", "require")) and (quoted := _QUOTED.findall(literal)):
        return [*quoted, *_IDENTIFIER.findall(literal.partition("{")[2].partition("}")[0])]
    return [_CALL.sub("", literal).strip("./ ")]


def _masked(text: str) -> str:
    return CODE_SPAN.sub(lambda span: "`" * len(span[0]), text)


def restriction_of(rule: Rule, sides: Sides) -> Restriction | None:
    text = sides.banned.text
    if not text or _cue("other_act", sides.banned):
        return None
    negation = _NEGATION.search(_masked(text))
    is_postfix = not negation or _cue("said_to_be_banned", sides.banned)
    subject, banned = ("", text) if is_postfix or not negation else (text[: negation.start()], text[negation.end() :])
    if end := _EXCEPTION.search(_masked(banned)):
        banned = banned[: end.start()]
    about_imports = _cue("imports", sides.banned)
    if negation and not subject and about_imports:
        subject = sides.whole.text.partition(text)[0]
    places = [found for found in _SOURCE_AFTER.finditer(_masked(banned)) if found.start() > len(" import ")]
    if places and not _cue("names_a_subject", Wording(subject)) and not literals(subject):
        subject, banned = f"{subject} {banned[places[-1].end() :]}", banned[: places[-1].start()]
    names = tuple(name for literal in literals(banned) for name in _bare(literal) if name)
    plain = re.findall(r"[@\w][\w./@-]*\w", CODE_SPAN.sub(" ", banned))
    code_like = tuple(word for word in plain if re.search(r"\w\.\w|[a-z][A-Z]|_", word))
    stems = (
        frozenset(stem(word.lower()) for word in plain) if about_imports or _cue("uses", sides.banned) else frozenset()
    )
    sources = (
        *literals(subject),
        *words(CODE_SPAN.sub(" ", subject)),
        *filter(None, [rule.file.scope.folder]),
        *rule.file.scope.globs,
    )
    return Restriction(names + code_like, stems, sources) if names or code_like or stems else None


def _parts(name: str) -> list[str]:
    """The words of a module, a path or a pattern, without those that every project has."""
    common = knowledge.load("linting")["common_parts"]
    return [part for part in _IDENTIFIER.findall(re.sub(r"\\[bwsdWSD]|\[[^\]]*\]", " ", name)) if part not in common]


def _last_parts(name: str) -> set[str]:
    """The last word of each alternative: of `^src/(ui|api)/`, ui and api."""
    return {parts[-1].lower() for choice in name.split("|") if (parts := _parts(choice))}


def _same_layer(pattern: str, name: str) -> bool:
    return not _last_parts(pattern).isdisjoint(_last_parts(name))


def _names_exactly(ban: Ban, name: str) -> bool:
    banned, name = ban.name.removeprefix("node:"), name.removeprefix("node:")
    if ban.members:
        return name.rpartition(".")[2] in ban.members
    if ban.is_expression:
        return "[" not in banned and bool(_parts(banned)) and search(banned, name)
    if globs.has_wildcard(banned):
        return any(globs.matches(banned, candidate) for candidate in (name, f"{name}/index")) and bool(_parts(banned))
    is_inside = name.startswith((f"{banned}.", f"{banned}::"))
    return name == banned or is_inside or banned.endswith((f"::{name}", f"/{name}" if "." in banned else f".{name}"))


def _mentions(ban: Ban, name: str) -> bool:
    """A selector that spells out each part of the name, and nothing else."""
    spelled = re.findall(r"""(?:name|value) ?= ?["'/]?\^?\(?([\w$|@/.-]+?)\)?\$?["'/]?\]""", ban.name)
    parts = set(_IDENTIFIER.findall(name))
    offered = [set(_IDENTIFIER.findall(choices.replace("$|", "|"))) for choices in spelled]
    return bool(offered) and all(choices & parts for choices in offered) and parts <= set().union(*offered)


def basis_for(restriction: Restriction, ban: Ban) -> Basis | None:
    """How the ban is linked to the rule; None if it is about something else."""
    if ban.origin:
        origins = {stem(part) for part in _last_parts(ban.origin)}
        if origins and not any(
            stem(part.lower()) in origins for source in restriction.sources for part in _parts(source)
        ):
            return None
    if any(_names_exactly(ban, name) for name in restriction.names):
        return Basis.TRACED
    if ban.members:
        return None
    if ban.is_expression and "[" in ban.name and not ban.origin:
        return Basis.INFERRED if any(_mentions(ban, name) for name in restriction.names) else None
    is_layer = bool(ban.origin) or globs.has_wildcard(ban.name) or "/internal/" in ban.name
    if is_layer and any(_same_layer(ban.name, name) for name in restriction.names):
        return Basis.INFERRED
    named = _last_parts(ban.name) if is_layer else {ban.name.lower()}
    return Basis.INFERRED if not restriction.words.isdisjoint(map(stem, filter(None, named))) else None
