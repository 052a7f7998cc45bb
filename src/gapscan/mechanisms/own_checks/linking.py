"""Whether a check is aimed at a rule. Each way of linking stands alone; silence beats a guess."""

import re
from collections.abc import Callable, Iterable
from dataclasses import dataclass

from gapscan.evaluate.machine import LostError
from gapscan.evaluate.patterns import Dialect, PatternError, compile_pattern
from gapscan.mechanisms.own_checks.checks import Check, Kind
from gapscan.mechanisms.own_checks.demands import Demand
from gapscan.mechanisms.own_checks.idioms import has, table, word_list
from gapscan.mechanisms.own_checks.places import Layout
from gapscan.mechanisms.own_checks.words import Terms, strong, terms, unescaped

Weigh = Callable[[Iterable[str]], float]

_PIECE = re.compile(r"\w+|!(?!=)|(?<= )\*")
_REMEDY = re.compile(r"(?i)[;—]|\. |, use\b| - ")


@dataclass(frozen=True, slots=True)
class Bar:
    """How closely a name or a message must restate a rule."""

    shared: float  # the weight of the words that both use
    of_phrase: float  # their share of the name or message
    of_rule: float  # the share of the rule that the check has anywhere


BARS = {
    Kind.CONVENTION: (
        Bar(1.7, 0.5, 0.7),
        Bar(1.0, 0.95, 0.95),
        Bar(1.3, 0.7, 0.95),
        Bar(2.5, 0.65, 0.4),
        Bar(1.7, 0.6, 0.6),
    ),
    Kind.BEHAVIOUR: (Bar(2.3, 0.65, 0.7), Bar(2.7, 0.5, 0.9), Bar(3.2, 0.62, 0.5), Bar(3.7, 0.8, 0.2)),
    Kind.PRECONDITION: (Bar(1.7, 0.4, 0.7), Bar(2.8, 0.7, 0.5)),
    Kind.INVARIANT: (Bar(2.0, 0.75, 0.75), Bar(3.5, 0.75, 0.55)),
}
NAMED_SHARE = 0.5  # of a rule's words, in a check that only its passage names


@dataclass(frozen=True, slots=True)
class Link:
    check: Check
    why: str
    strength: float


def _pieces(text: str) -> str:
    """Text with its punctuation evened out, so that code can be found in a regex for it."""
    return f" {' '.join(_PIECE.findall(text))} "


def _sought(literal: str) -> str:
    """`fetch(...)` is sought as `fetch`, and `from x import y` as it stands."""
    return _pieces(re.sub(r"\(.*\)$|<[^<>]*>", "", literal).removeprefix("import ").removeprefix("node:"))


def looks_for(check: Check, literal: str) -> bool:
    """Whether the literal is one of the things that it searches for, and more than a word in one."""
    sought = _sought(literal)
    choices = (_pieces(choice) for needle in check.sought for choice in unescaped(needle).split("|"))
    return len(sought) >= 5 and any(
        sought in choice and set(choice.split()) - set(sought.split()) <= word_list("searches.filler")
        for choice in choices
    )


def _finds(needle: str, text: str) -> bool:
    try:
        return len(needle) >= 4 and (needle in text or bool(compile_pattern(needle, Dialect.PCRE, "m").test(text)))
    except (PatternError, LostError):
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
        if check.kind is Kind.CONVENTION and check.sweeps and not self.layout.agree(demand, check):
            return None
        ways = (self._by_banned_literal, self._by_sample, self._by_limit, self._by_circumstance, self._by_restatement)
        return next(filter(None, (way(demand, check) for way in ways)), None)

    def may_restate(self, demand: Demand, title: Terms) -> bool:
        """From a test's title alone, whether it is worth reading."""
        return len(title & demand.terms) >= 2 and self._share(demand.surroundings, title) >= (
            0.3 if demand.numbers else 0.5
        )

    def _share(self, found: Terms, of: Terms) -> float:
        return self.weigh(found & of) / (self.weigh(of) or 1)

    def _by_banned_literal(self, demand: Demand, check: Check) -> Link | None:
        names_the_file = any(place.endswith(named) for place in check.places for named in demand.places)
        if check.kind is not Kind.CONVENTION or not (check.sweeps or names_the_file):
            return None
        for literal in demand.banned:
            if (check.forbids and looks_for(check, literal)) or _says_no_to(check, literal):
                said = terms(" ".join((check.title, *check.messages, check.context))) | terms(literal)
                if demand.is_only_about(check.vocabulary) or self._share(said, demand.core) >= 0.6:
                    return Link(check, f"it looks for `{literal}`", 10 + self._share(check.vocabulary, demand.terms))
        return None

    def _by_sample(self, demand: Demand, check: Check) -> Link | None:
        """For a rule of a known kind, where what the check searches for is in the catalogue's sample of it."""
        for witness in demand.samples if check.sweeps and check.forbids else ():
            for needle in check.sought:
                is_about_it = strong(terms(unescaped(needle)) | terms(check.title)) & demand.terms
                if (
                    is_about_it
                    and _finds(needle, witness.content)
                    and not _finds(needle, table("searches")["ordinary_code"])
                ):
                    return Link(check, f"what it looks for matches `{witness.content.strip()[:60]}`", 9)
        return None

    def _by_limit(self, demand: Demand, check: Check) -> Link | None:
        """It holds what the rule counts to the rule's own number."""
        if not demand.numbers or not has("rules.limit", demand.rule.words):
            return None
        number = next((number for number in check.limits if number in demand.numbers), None)
        shared = (
            terms(" ".join((check.title, *check.messages, *check.limits.get(number or "", ())))) & demand.surroundings
        )
        if (
            number
            and len(shared - terms("limit")) >= 1
            and len(shared) >= 2
            and self._share(shared, demand.core - demand.numbers) >= 0.4
        ):
            return Link(check, f"it holds the same thing to {number}", 7)
        return None

    def _by_circumstance(self, demand: Demand, check: Check) -> Link | None:
        """A precondition of the program that the rule speaks of, which tests for what the rule rules out."""
        if check.kind is not Kind.PRECONDITION:
            return None
        program, said = terms(check.context), check.vocabulary | terms(check.code)
        core = strong(demand.core)
        remedy = next((one for one in demand.wanted if " " in one and any(one in text for text in check.messages)), "")
        if remedy and demand.is_ban and (core - terms(remedy) or core) & said and self._share(said, core) >= 0.5:
            return Link(check, f"its message sends the caller to `{remedy}`, as the rule does", 8)
        is_shared = core & program and (core - program) & said and self._share(said, core) >= 0.7
        if (
            is_shared
            and has("rules.about_running", demand.rule.words)
            and (demand.is_ban or has("rules.conditional", demand.rule.words))
        ):
            return Link(check, "it tests for the circumstance that the rule names", 4)
        return None

    def _by_restatement(self, demand: Demand, check: Check) -> Link | None:
        if not _details_agree(demand, check):
            return None
        of_rule = self._share(check.vocabulary, demand.core_for(check.vocabulary))
        for text, words in check.phrases:
            shared = words & demand.terms
            weight, of_phrase = self.weigh(shared), self._share(demand.surroundings, words)
            is_close = any(
                weight >= bar.shared and of_phrase >= bar.of_phrase and of_rule >= bar.of_rule
                for bar in BARS[Kind.BEHAVIOUR if check.kind is Kind.CONVENTION and not check.sweeps else check.kind]
            )
            if is_close and len(shared) >= 2 and _takes_its_side(demand, check, text):
                return Link(check, f'"{text[:100]}" restates the rule', weight * of_phrase * of_rule)
        return None

    def by_name(self, demand: Demand, check: Check, name: str) -> Link | None:
        """For a check in a file that the rule's passage says enforces something."""
        about = demand.core - terms(name)
        share = self._share(check.vocabulary, demand.core)
        is_in_rule = name in demand.rule.words
        if _numbers_agree(demand, check) and (is_in_rule or not about or share >= NAMED_SHARE):
            return Link(check, f"the instructions name `{name}` as its check", 5 + share)
        return None


def by_shortcut(topic: str, check: Check) -> Link | None:
    """For a check that calls one of the shortcuts by a name that it commonly goes by."""
    text = next((text for text, _ in check.phrases if has(f"shortcuts.{topic}", text)), None)
    is_broad = check.sweeps or check.at.path.endswith("conftest.py")
    return Link(check, f'it looks for that: "{text[:100]}"', 5) if text and is_broad else None


def _takes_its_side(demand: Demand, check: Check, phrase: str) -> bool:
    """A test of one behaviour counts only for a rule that is worded as a duty, and "does X" never for "never X"."""
    if check.sweeps or check.kind is Kind.PRECONDITION:
        return True
    return has("rules.binding", demand.rule.words) and (not demand.is_ban or has("checks.negative", phrase))


def _numbers_agree(demand: Demand, check: Check) -> bool:
    return not demand.numbers or not demand.numbers.isdisjoint(re.findall(r"\d+", f"{check.code} {check.title}"))


def _details_agree(demand: Demand, check: Check) -> bool:
    """A check of another module, or of another number, is a near miss however alike the words are."""
    if demand.banned and check.kind is Kind.CONVENTION and demand.is_ban:
        if not any(terms(literal) <= check.vocabulary | terms(check.code) for literal in demand.banned):
            return False
    return _numbers_agree(demand, check)
