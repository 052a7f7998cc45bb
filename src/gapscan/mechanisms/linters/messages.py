"""Matching a rule with what a team wrote beside a ban: "Use `clock.now()`, not the system's time"."""

import re
from functools import lru_cache

from msgspec import Struct
from msgspec.structs import replace

from gapscan import knowledge
from gapscan.model import Force, InstructionFile, Rule
from gapscan.prose.witnesses.catalogue import topics_of
from gapscan.prose.witnesses.sides import Sides, sides_of
from gapscan.prose.witnesses.wording import Wording, literals, stem, words

NEGATION = re.compile(r"\b(?:never|not|no|cannot|\w+n't|nunca|jam[aá]s|avoid)\b", re.IGNORECASE)
_LONGEST = 300
_LEAST_SHARE = 0.6  # of the rule's words
_LEAST_OF_MESSAGE = 1 / 3  # for an order, which may else be about one of many things that the message offers
_FEWEST_PLAIN = 3  # shared words, where no name in code is among them


class Gist(Struct, frozen=True):
    """The stems that carry a sentence's meaning."""

    wanted: frozenset[str]
    banned: frozenset[str]
    names: tuple[frozenset[str], ...]  # those of each literal


@lru_cache(maxsize=4096)
def _stems(text: str, spanish: bool) -> frozenset[str]:
    return frozenset(stem(word, spanish) for word in words(text) if word not in _idle_words())


@lru_cache(maxsize=1)
def _idle_words() -> frozenset[str]:
    linting = knowledge.load("linting")
    return frozenset(f"{linting['filler']} {linting['connectives']}".split())


def gist_of(sides: Sides) -> Gist:
    def of(wording: Wording) -> frozenset[str]:
        return _stems(wording.text, wording.spanish)

    names = (_stems(literal, sides.whole.spanish) for literal in literals(sides.stated))
    return Gist(of(sides.wanted), of(sides.banned), tuple(filter(None, names)))


@lru_cache(maxsize=1024)
def _sides(message: str) -> Sides:
    force = Force.BAN if NEGATION.search(message) else Force.ORDER
    return sides_of(Rule("", InstructionFile("", ()), 1, 1, message[:_LONGEST], force))


@lru_cache(maxsize=1024)
def _gist(message: str, banned_name: str) -> Gist:
    said = gist_of(_sides(message))
    return replace(said, banned=said.banned | _stems(banned_name, False))


@lru_cache(maxsize=1024)
def topics_in(message: str) -> list[str]:
    return topics_of(_sides(message)) if message else []


def restates(message: str, banned_name: str, rule: Gist) -> bool:
    """Whether the message holds most of the rule's words, and neither wants what the other bans."""
    said = _gist(message, banned_name)
    banned = said.banned
    own = rule.wanted | rule.banned
    shared = own & (said.wanted | banned)
    if len(shared) < len(own) * _LEAST_SHARE or not all(name <= shared for name in rule.names):
        return False
    if rule.banned - rule.wanted:
        agrees = bool((rule.banned - rule.wanted) & banned) and not rule.banned <= said.wanted
    else:
        is_its_point = len(rule.wanted & said.wanted) >= max(len(said.wanted) * _LEAST_OF_MESSAGE, 1)
        agrees = is_its_point and not any(name <= banned - said.wanted for name in rule.names)
    return agrees and (bool(rule.names) or len(shared) >= _FEWEST_PLAIN)
