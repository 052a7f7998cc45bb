"""Whether a check is aimed at a rule. Each way of linking stands alone; silence beats a guess."""

import re
from collections.abc import Callable, Iterable, Iterator

from msgspec import Struct

from gapscan.evaluate.machine import LostError
from gapscan.evaluate.patterns import Dialect, PatternError, compile_pattern
from gapscan.mechanisms.own_checks.checks import Check, Kind
from gapscan.mechanisms.own_checks.demands import Demand
from gapscan.mechanisms.own_checks.idioms import framework_of, has, idiom, table
from gapscan.mechanisms.own_checks.needles import choices, is_distinctive, pieces, position, spellings
from gapscan.mechanisms.own_checks.places import Layout
from gapscan.mechanisms.own_checks.words import Terms, is_weak, strong, terms, unescaped
from gapscan.prose.witnesses.wording import literals
from gapscan.repo import name_of

Weigh = Callable[[Iterable[str]], float]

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
        Bar(3.7, 0.9, 0.35),
    ),
    Kind.PRECONDITION: (Bar(1.7, 0.4, 0.7), Bar(2.8, 0.7, 0.5)),
    Kind.INVARIANT: (Bar(2.3, 0.75, 0.75), Bar(3.5, 0.75, 0.55)),
}
FEW_NEEDLES = 6
LONG_RULE = 16  # terms
NAMED_SHARE = 0.5  # of a rule's words, in a check that only its passage names


class Link(Struct, frozen=True):
    check: Check
    why: str
    strength: float
    compares: bool = False  # the check compares a stored copy with a fresh one
    is_general: bool = False  # it covers a new case, whether or not it walks a folder


def _finds(needle: str, text: str) -> bool:
    try:
        return len(needle) >= 4 and (needle in text or bool(compile_pattern(needle, Dialect.PCRE, "m").test(text)))
    except PatternError, LostError:
        return False


def _mentions(check: Check, name: str, *, remedies: bool) -> Iterator[tuple[str, str]]:
    """The words before and after each mention of the name in its title and messages."""
    wanted = next(iter(reversed(spellings(name))), ())
    for text in (check.title, *check.messages) if wanted else ():
        said = pieces(text if remedies else _REMEDY.split(text)[0]) if wanted[0] in text else ()
        if (start := position(wanted, said)) >= 0:
            yield " ".join(said[:start]), " ".join(said[start + len(wanted) :])


def _says_no_to(check: Check, name: str) -> bool:
    """Whether its title or a message bans the name in so many words."""
    return any(
        (" " not in before and has("checks.negative", " ".join(after.split()[:6])))
        or has("checks.negative", " ".join(before.split()[-4:]))
        for before, after in _mentions(check, name, remedies=False)
    )


class Linker:
    def __init__(self, layout: Layout, weigh: Weigh) -> None:
        self.layout, self.weigh = layout, weigh

    def link(self, demand: Demand, check: Check) -> Link | None:
        if check.kind is not Kind.CONVENTION and demand.is_about_the_work:
            return None
        link = (
            self._by_banned_literal(demand, check)
            or _by_dependency(demand, check)
            or self._by_required_name(demand, check)
            or _by_sample(demand, check)
            or self._by_limit(demand, check)
            or self._by_circumstance(demand, check)
            or self._by_restatement(demand, check)
        )
        if link is None or _is_another_guard(demand, check) or _only_pins_wording(demand, check):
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
        if not check.sweeps and not _reads_its_file(demand, check):
            return None
        for literal in demand.banned:
            if _searches_for(demand, check, literal) or _says_no_to(check, literal):
                said = terms(" ".join((check.title, *check.messages, check.context, literal)))
                if (
                    literal in demand.outright
                    or demand.is_only_about(check.vocabulary)
                    or self._share(said, demand.core) >= 0.6
                ):
                    return Link(check, f"it looks for `{literal}`", 10 + self._share(check.vocabulary, demand.terms))
        return None

    def _by_required_name(self, demand: Demand, check: Check) -> Link | None:
        """It fails where the name is missing, or its complaint sends people to the name."""
        for name in demand.required if check.kind is Kind.CONVENTION and check.sweeps else ():
            rest = strong(demand.core - terms(name))
            is_on_topic = len(rest) <= 1 or not rest.isdisjoint(check.vocabulary - terms(name))
            if is_on_topic and check.searched.finding(name) and check.misses(name):
                return Link(check, f"it fails where `{name}` is missing", 9)
            mentions = _mentions(check, name, remedies=True)
            if is_on_topic and any(has("rules.requires", f"{before} ") for before, _ in mentions):
                return Link(check, f"its complaint asks for `{name}`, as the rule does", 8)
        return None

    def _by_limit(self, demand: Demand, check: Check) -> Link | None:
        """It holds what the rule counts to the rule's own number."""
        for number in sorted(demand.numbers & check.limits.keys()) if demand.sets_a_limit else ():
            shared = terms(" ".join((check.title, *check.messages, check.limits[number]))) & demand.surroundings
            is_telling = check.sweeps or len(number) > 1  # any test may count to three
            is_close = is_telling and len(shared) >= 2 and self._share(shared, demand.core - demand.numbers) >= 0.4
            if is_close or (len(number) > 1 and check.kind is Kind.CONVENTION and _counts_lines(demand, check)):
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
        phrases = [(text, words) for text, words in check.phrases if len(words & demand.own_terms) >= 2]
        if not phrases or (check.kind is Kind.BEHAVIOUR and not _knows_a_name(demand, check)):
            return None
        if (
            check.sweeps
            and has("rules.about_a_change", demand.rule.words)
            and not has("checks.reads_a_diff", check.code)
        ):
            return None
        bars = BARS[Kind.BEHAVIOUR if check.kind is Kind.CONVENTION and not check.sweeps else check.kind]
        of_rule = self._share(check.vocabulary, demand.core_for(check.vocabulary))
        for text, words in phrases:
            weight, of_phrase = self.weigh(words & demand.terms), self._share(demand.surroundings, words)
            is_close = any(
                weight >= bar.shared and of_phrase >= bar.of_phrase and of_rule >= bar.of_rule for bar in bars
            )
            is_close = is_close and (check.kind is not Kind.BEHAVIOUR or _is_its_point(demand, words))
            if is_close and not _is_a_finding(check, text):
                is_asked = demand.is_a_duty or demand.is_about_starting or bool(demand.rule.violations)
                is_close = is_asked and demand.says_more_than_a_name(strong(words & demand.terms))
            if is_close and _takes_its_side(demand, check, text) and _details_agree(demand, check):
                return Link(check, f'"{text[:100]}" restates the rule', weight * of_phrase * of_rule)
        return None

    def by_banned_word(self, demand: Demand, check: Check) -> Link | None:
        """For a word that may not be written, which is on the list that the check searches for."""
        if not (check.sweeps and check.forbids):
            return None
        listed = {choice.strip().lower() for needle in check.sought for choice in choices(needle)}
        word = next(filter(listed.__contains__, demand.words), None)
        is_anywhere = not (demand.places or demand.subject or demand.rule.file.scope.folder)
        is_linked = word and (is_anywhere or self.layout.agree(demand, check))
        return Link(check, f'it looks for "{word}"', 9) if is_linked else None

    def by_name(self, demand: Demand, check: Check, name: str, *, is_alone: bool) -> Link | None:
        """For a check in a file that the rule's passage says enforces something. `is_alone`: the file has few."""
        about = demand.core - terms(name)
        share = self._share(check.vocabulary, demand.core)
        is_in_rule = demand.named[name]
        if not is_alone and not framework_of(check.at.path) and about and about.isdisjoint(check.vocabulary):
            return None
        if _numbers_agree(demand, check) and (is_in_rule or (demand.is_a_duty and share >= NAMED_SHARE)):
            return Link(check, f"the instructions name `{name}` as its check", 5 + share)
        return None


def _searches_for(demand: Demand, check: Check, name: str) -> bool:
    """A plain word may be in any test's data, so there the test must also be called something to the point."""
    if not check.forbids or not check.searched.finding(name) or check.misses(name):
        return False
    if name.endswith("/") and not has("rules.depends", demand.rule.words):
        return False  # a folder is in any check's list of places
    if terms(name) and name.isalpha() and all(map(is_weak, terms(name))):
        return False
    is_apt = has("checks.convention_names", check.context) or terms(f"{check.title} {check.context}") & demand.terms
    return is_distinctive(name) or not framework_of(check.at.path) or len(check.sought) <= FEW_NEEDLES or bool(is_apt)


def _reads_its_file(demand: Demand, check: Check) -> bool:
    return any(place.endswith(named) for place in check.places for named in demand.places)


def _by_dependency(demand: Demand, check: Check) -> Link | None:
    """For "the model must not import Redis", and for a ban on whole kinds of library in the folder that is checked."""
    if not (demand.dependencies and check.sweeps and check.forbids and has("checks.about_imports", check.everything)):
        return None
    for word in demand.dependencies:
        singular = re.sub(r"ies$", "y", word).removesuffix("s")
        if check.searched.finding(word.lower()) or check.searched.finding(singular.lower()):
            return Link(check, f"it looks for `{word}`", 9)
    governed = strong(terms(" ".join(demand.places)) or demand.subject) - terms(" ".join(demand.dependencies))
    is_there = not governed.isdisjoint(terms(" ".join(check.places)))
    if is_there and check.sought and has("rules.kinds_of_library", " ".join(demand.dependencies)):
        return Link(check, "it refuses a list of dependencies in the part that the rule governs", 5)
    return None


def _counts_lines(demand: Demand, check: Check) -> bool:
    """Whether both are about the length of the same thing."""
    thing = idiom("rules.has_lines").search(demand.rule.words)
    if not has("rules.lines", demand.rule.words) or not has("checks.counts_lines", check.code):
        return False
    if thing and thing["guide"]:
        return name_of(demand.rule.path) in check.everything or "AGENTS" in check.everything
    if not thing and not has("rules.lines_of_code", demand.rule.words):
        return False
    return check.sweeps and bool(thing and thing["part"]) == has("checks.about_functions", check.everything)


def _is_a_finding(check: Check, phrase: str) -> bool:
    """As against the bare name of a script, or the trouble that a script meets in doing some other job."""
    if framework_of(check.at.path):
        return check.kind is Kind.CONVENTION
    path = check.at.path
    return has("checks.lint_rule_paths", path) or (
        phrase != check.title and has("checks.validator_names", name_of(path))
    )


def _is_its_point(demand: Demand, title: Terms) -> bool:
    """A long rule shares words with many tests, so most of the title must be in its main clause."""
    if len(demand.terms) > 2 * LONG_RULE:
        return False
    return len(demand.terms) <= LONG_RULE or len(title & demand.core) * 3 >= len(title) * 2


def _knows_a_name(demand: Demand, check: Check) -> bool:
    """A test of behaviour that holds none of the rule's identifiers is about something else."""
    names = [
        spelled
        for name in (*demand.banned, *literals(demand.rule.words))
        if is_distinctive(name)
        for spelled in spellings(name)
    ]
    known = check.everything.lower()
    return not names or any(spelled[-1].lower() in known for spelled in names)


def _by_sample(demand: Demand, check: Check) -> Link | None:
    """For a rule of a known kind, where what the check searches for is in the catalogue's sample of it."""
    for witness in demand.samples if check.sweeps and check.forbids else ():
        if demand.banned and not any(
            spelled[-1] in witness.content for name in demand.banned for spelled in spellings(name)
        ):
            continue  # the rule bans something else of that kind
        for needle in check.sought:
            is_about_it = (
                strong(terms(f"{unescaped(needle)} {check.title} {' '.join(check.messages[: demand.is_ban])}"))
                & demand.terms
            )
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


def _only_pins_wording(demand: Demand, check: Check) -> bool:
    """A check that a page still states a rule does not see anybody break it."""
    if not check.documents:
        return False
    words, own = demand.rule.words, name_of(demand.rule.path)
    is_quoted = any(" " in needle and needle in demand.rule.text for needle in check.needles)
    if not check.forbids and (is_quoted or has("rules.consults", words)):
        return True
    is_named = any(name.partition(".")[0] in words for name in check.documents)
    return not is_named and not (own in check.documents and has("rules.this_file", words))


def _takes_its_side(demand: Demand, check: Check, phrase: str) -> bool:
    """A message must be a complaint. A test of behaviour needs a duty, and "does X" is no test of "never X"."""
    is_negative = has("checks.negative", phrase)
    if check.kind is Kind.PRECONDITION and demand.is_ban and not demand.is_about_starting:
        return False
    if check.sweeps or check.kind is Kind.PRECONDITION:
        return is_negative or has("guards.complains", phrase) or not strong(demand.core).isdisjoint(terms(check.title))
    if has("checks.permits", phrase) and not is_negative:
        return False
    outcome = idiom("checks.circumstance").sub("", phrase)
    if check.kind is Kind.BEHAVIOUR and not has("checks.negative", outcome) and not has("checks.insists", outcome):
        return False
    does_what_is_banned = len(terms(phrase) & demand.ruled_out) * 2 >= len(demand.ruled_out) > 0
    return demand.is_a_duty and (is_negative or not does_what_is_banned)


def _numbers_agree(demand: Demand, check: Check) -> bool:
    return not demand.numbers or not demand.numbers.isdisjoint(re.findall(r"\d+", f"{check.code} {check.title}"))


def _details_agree(demand: Demand, check: Check) -> bool:
    """A check of another module, or of another number, is a near miss however alike the words are."""
    subject = [literal for literal in demand.wanted if demand.rule.words.lstrip("*").startswith(f"`{literal}`")]
    telling = [*demand.banned, *(word for word in demand.dependencies if word[0].isupper())] or subject
    if telling and check.sweeps and not any(_knows(check, literal) for literal in telling):
        return False
    return _numbers_agree(demand, check)


def _knows(check: Check, literal: str) -> bool:
    """An identifier must be there as it is spelled, and anything else word for word."""
    if re.fullmatch(r"\w*(?:[a-z][A-Z]|_)\w*", literal):
        return literal in " ".join((check.code, *check.messages, *check.patterns))
    return terms(literal) <= check.vocabulary | terms(check.code)
