"""Whether a check is aimed at a rule. Each way of linking stands alone; silence beats a guess."""

import re
from collections.abc import Callable, Iterable

from msgspec import Struct

from gapscan.evaluate.machine import LostError
from gapscan.evaluate.patterns import Dialect, PatternError, compile_pattern
from gapscan.mechanisms.own_checks.checks import Check, Kind
from gapscan.mechanisms.own_checks.demands import Demand
from gapscan.mechanisms.own_checks.idioms import framework_of, has, table, word_list
from gapscan.mechanisms.own_checks.places import Layout
from gapscan.mechanisms.own_checks.words import Terms, strong, terms, unescaped

Weigh = Callable[[Iterable[str]], float]

_PIECE = re.compile(r"\w+|!(?!=)|(?<= )\*")
_PACKAGE = re.compile(r"(?:@|org\.|com\.|io\.)([a-z]+)")
_EQUALS, _DIFFERS = (re.compile(rf"""(?<![=!]){sign}==? *(?:Ok\()?["'](\w+)""") for sign in "=!")
_REMEDY = re.compile(r"(?i)[;—]|\. |, use\b| - ")


class Bar(Struct, frozen=True):
    """How closely a name or a message must restate a rule."""

    shared: float  # the weight of the words that both use
    of_phrase: float  # their share of the name or message
    of_rule: float  # the share of the rule that the check has anywhere


BARS = {
    Kind.CONVENTION: (
        Bar(1.6, 0.5, 0.7),
        Bar(1.0, 0.95, 0.95),
        Bar(1.3, 0.7, 0.95),
        Bar(2.2, 0.7, 0.35),
        Bar(1.7, 0.6, 0.6),
    ),
    Kind.BEHAVIOUR: (
        Bar(2.2, 0.65, 0.7),
        Bar(2.7, 0.5, 0.9),
        Bar(3.2, 0.62, 0.5),
        Bar(3.7, 0.8, 0.2),
        Bar(3.3, 0.95, 0.2),
    ),
    Kind.PRECONDITION: (Bar(1.7, 0.4, 0.7), Bar(2.8, 0.7, 0.5)),
    Kind.INVARIANT: (Bar(2.3, 0.75, 0.75), Bar(3.5, 0.75, 0.55)),
}
NAMED_SHARE = 0.5  # of a rule's words, in a check that only its passage names


class Link(Struct, frozen=True):
    check: Check
    why: str
    strength: float
    compares: bool = False  # the check compares a stored copy with a fresh one


def _pieces(text: str) -> str:
    """Text with its punctuation evened out, so that code can be found in a regex for it."""
    return f" {' '.join(_PIECE.findall(text))} "


def _sought(literal: str) -> str:
    """`fetch(...)` is sought as `fetch`, and `from x import y` as it stands."""
    return _pieces(re.sub(r"\(.*\)$|<[^<>]*>", "", literal).removeprefix("import ").removeprefix("node:"))


def looks_for(check: Check, literal: str) -> bool:
    """Whether the literal is one of the things that it searches for, and more than a word in one."""
    sought = _sought(literal)
    for choice in (choice for needle in check.sought for choice in unescaped(needle).split("|") if len(sought) >= 4):
        pieces = _pieces(choice)
        if sought in pieces and set(pieces.split()) - set(sought.split()) <= word_list("searches.filler"):
            return True
        if (package := _PACKAGE.match(choice)) and package[1].removesuffix("framework") == literal:
            return True
    return False


def _finds(needle: str, text: str) -> bool:
    try:
        return len(needle) >= 4 and (needle in text or bool(compile_pattern(needle, Dialect.PCRE, "m").test(text)))
    except PatternError, LostError:
        return False


def _says_no_to(check: Check, literal: str) -> bool:
    """Whether its name or a message bans the literal in so many words."""
    sought = _sought(literal)
    for text in (check.title, *check.messages) if len(sought) >= 5 else ():
        before, found, after = _pieces(_REMEDY.split(text)[0]).partition(sought)
        is_subject = len(before.split()) <= 1 and has("checks.negative", " ".join(after.split()[:6]))
        if found and (is_subject or has("checks.negative", " ".join(before.split()[-4:]))):
            return True
    return False


class Linker:
    def __init__(self, layout: Layout, weigh: Weigh) -> None:
        self.layout, self.weigh = layout, weigh

    def link(self, demand: Demand, check: Check) -> Link | None:
        link = (
            self._by_banned_literal(demand, check)
            or _by_sample(demand, check)
            or self._by_limit(demand, check)
            or self._by_circumstance(demand, check)
            or self._by_restatement(demand, check)
        )
        if link is None or _is_another_guard(demand, check):
            return None
        return link if not check.sweeps or self.layout.agree(demand, check) else None

    def may_restate(self, demand: Demand, title: Terms) -> bool:
        """From a test's title alone, whether it is worth reading."""
        shared = title & demand.terms
        if len(shared) < 2 or not demand.is_a_duty:
            return False
        return demand.sets_a_limit or (self.weigh(shared) >= 1.7 and self._share(demand.surroundings, title) >= 0.5)

    def _share(self, found: Terms, of: Terms) -> float:
        return self.weigh(found & of) / (self.weigh(of) or 1)

    def _by_banned_literal(self, demand: Demand, check: Check) -> Link | None:
        if not demand.banned or check.kind is not Kind.CONVENTION:
            return None
        if not check.sweeps and not any(place.endswith(named) for place in check.places for named in demand.places):
            return None
        for literal in demand.banned:
            words = terms(literal)
            if (words <= check.vocabulary or literal.isalpha()) and (
                (check.forbids and looks_for(check, literal)) or _says_no_to(check, literal)
            ):
                said = terms(" ".join((check.title, *check.messages, check.context))) | words
                if demand.is_only_about(check.vocabulary) or self._share(said, demand.core) >= 0.6:
                    return Link(check, f"it looks for `{literal}`", 10 + self._share(check.vocabulary, demand.terms))
        return None

    def _by_limit(self, demand: Demand, check: Check) -> Link | None:
        """It holds what the rule counts to the rule's own number."""
        for number in sorted(demand.numbers & check.limits.keys()) if demand.sets_a_limit else ():
            shared = terms(" ".join((check.title, *check.messages, check.limits[number]))) & demand.surroundings
            is_telling = check.sweeps or len(number) > 1  # any test may count to three
            if is_telling and len(shared) >= 2 and self._share(shared, demand.core - demand.numbers) >= 0.4:
                return Link(check, f"it holds the same thing to {number}", 7)
        return None

    def _by_circumstance(self, demand: Demand, check: Check) -> Link | None:
        """A precondition of the program that the rule speaks of, which tests for what the rule rules out."""
        if check.kind is not Kind.PRECONDITION or not demand.is_about_starting:
            return None
        program, said, core = terms(check.context), check.vocabulary | terms(check.code), strong(demand.core)
        core = frozenset(_as_in(program, term) for term in core)
        share = self._share(said, core)
        for remedy in demand.wanted:
            if " " in remedy and any(remedy in text for text in check.messages) and share >= 0.5:
                return Link(check, f"its message sends the caller to `{remedy}`, as the rule does", 8)
        is_about_a_bare_start = has("rules.directly", demand.rule.words) and has(
            "guards.directly", " ".join(check.messages)
        )
        if core & program and (is_about_a_bare_start or ((core - program) & said and share >= 0.7)):
            return Link(check, "it tests for the circumstance that the rule names", 4)
        return None

    def _by_restatement(self, demand: Demand, check: Check) -> Link | None:
        phrases = [(text, words) for text, words in check.phrases if len(words & demand.terms) >= 2]
        if not phrases:
            return None
        bars = BARS[Kind.BEHAVIOUR if check.kind is Kind.CONVENTION and not check.sweeps else check.kind]
        of_rule = self._share(check.vocabulary, demand.core_for(check.vocabulary))
        for text, words in phrases:
            weight, of_phrase = self.weigh(words & demand.terms), self._share(demand.surroundings, words)
            is_close = any(
                weight >= bar.shared and of_phrase >= bar.of_phrase and of_rule >= bar.of_rule for bar in bars
            )
            if is_close and _takes_its_side(demand, check, text) and _details_agree(demand, check):
                return Link(check, f'"{text[:100]}" restates the rule', weight * of_phrase * of_rule)
        return None

    def by_name(self, demand: Demand, check: Check, name: str) -> Link | None:
        """For a check in a file that the rule's passage says enforces something."""
        about = demand.core - terms(name)
        share = self._share(check.vocabulary, demand.core)
        is_in_rule = name in demand.rule.words
        if not framework_of(check.at.path) and about and about.isdisjoint(check.vocabulary):
            return None
        if _numbers_agree(demand, check) and (is_in_rule or not about or (demand.is_a_duty and share >= NAMED_SHARE)):
            return Link(check, f"the instructions name `{name}` as its check", 5 + share)
        return None


def _by_sample(demand: Demand, check: Check) -> Link | None:
    """For a rule of a known kind, where what the check searches for is in the catalogue's sample of it."""
    for witness in demand.samples if check.sweeps and check.forbids else ():
        for needle in check.sought:
            is_about_it = strong(terms(f"{unescaped(needle)} {check.title}")) & demand.terms
            if (
                is_about_it
                and _finds(needle, witness.content)
                and not _finds(needle, table("searches")["ordinary_code"])
            ):
                return Link(check, f"what it looks for matches `{witness.content.strip()[:60]}`", 9)
    return None


def by_shortcut(topic: str, check: Check) -> Link | None:
    """For a check that calls one of the shortcuts by a name that it commonly goes by."""
    text = next((text for text, _ in check.phrases if has(f"shortcuts.{topic}", text)), None)
    is_broad = check.sweeps or check.at.path.endswith("conftest.py")
    return Link(check, f'it looks for that: "{text[:100]}"', 5) if text and is_broad else None


def _as_in(names: Terms, term: str) -> str:
    """ "The loader" is the program named `load`."""
    return next((form for form in (term, term.removesuffix("er"), term.removesuffix("or")) if form in names), term)


def _is_another_guard(demand: Demand, check: Check) -> bool:
    """For "never in production": one that insists on production, or that asks for a setting there."""
    if check.kind is not Kind.PRECONDITION or not demand.is_ban or has("rules.excepts", demand.rule.words):
        return False
    condition = check.code.partition("\n")[0]
    compared = _EQUALS if re.search(r"\b(?:assert|ensure)\b", condition) else _DIFFERS
    if terms(" ".join(compared.findall(condition))) & demand.core:
        return True
    is_narrower = _EQUALS.search(condition) and re.search(r"&&| and ", condition)
    return bool(is_narrower) and has("guards.lacks", " ".join(check.messages))


def _takes_its_side(demand: Demand, check: Check, phrase: str) -> bool:
    """A message must be a complaint. A test of behaviour needs a duty, and "does X" is no test of "never X"."""
    is_negative = has("checks.negative", phrase)
    if check.sweeps or check.kind is Kind.PRECONDITION:
        return is_negative or has("guards.complains", phrase) or not strong(demand.core).isdisjoint(terms(check.title))
    if has("checks.permits", phrase) and not is_negative:
        return False
    does_what_is_banned = len(terms(phrase) & demand.ruled_out) * 2 >= len(demand.ruled_out) > 0
    return demand.is_a_duty and (is_negative or not does_what_is_banned)


def _numbers_agree(demand: Demand, check: Check) -> bool:
    return not demand.numbers or not demand.numbers.isdisjoint(re.findall(r"\d+", f"{check.code} {check.title}"))


def _details_agree(demand: Demand, check: Check) -> bool:
    """A check of another module, or of another number, is a near miss however alike the words are."""
    subject = [literal for literal in demand.wanted if demand.rule.words.lstrip("*").startswith(f"`{literal}`")]
    telling = demand.banned or subject
    if telling and check.sweeps and not any(_knows(check, literal) for literal in telling):
        return False
    return _numbers_agree(demand, check)


def _knows(check: Check, literal: str) -> bool:
    """An identifier must be there as it is spelled, and anything else word for word."""
    if re.fullmatch(r"\w*(?:[a-z][A-Z]|_)\w*", literal):
        return literal in " ".join((check.code, *check.messages, *check.patterns))
    return terms(literal) <= check.vocabulary | terms(check.code)
