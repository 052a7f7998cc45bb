"""What a rule demands, in the form in which it is compared with a check."""

import re
from functools import cached_property, lru_cache

from msgspec import Struct

from gapscan.mechanisms.own_checks.idioms import has, idiom, table
from gapscan.mechanisms.own_checks.words import Terms, is_weak, terms
from gapscan.model import Force, Rule, Stage, Witness, WitnessKind
from gapscan.prose.witnesses.sides import sides_of
from gapscan.prose.witnesses.wording import CODE_SPAN, literals

_LINK_TARGET = re.compile(r"\]\([^)\s]*\)|https?://\S+|#\d+|\bADR-\d+")
_NUMBER = re.compile(r"(?<![\w.#/-])\d{1,6}(?![\w/-]|\.\d)")
_BARE_CODE = re.compile(
    r"(?<![\w`./-])(?:[a-z]\w+(?:\.\w{2,})+(?:\(\))?|\w+\(\)|[A-Z]+(?:_[A-Z]+)+|FIXME|TODO|XXX|HACK)(?![\w`/-])"
)
_FILE = re.compile(
    r"[\w./-]*[\w-]\.(?:py|sh|bash|[cm]?[jt]sx?|go|rs|rb|java|kt|cs|php|bats)\b|\b[tT]est_?[A-Za-z]\w{6,}|\b[A-Z]\w+Tests?\b"
)
_LIBRARY = re.compile(r"(?<=[a-z,] )[A-Z]+[a-z]\w+(?= *(?:[,.;]|$| or | and | ni | o | directly| in | from ))")
_LABEL = re.compile(r"\*\*[^*]{1,40}(?::\*\*|\*\*:)")


def _with_code_hidden(text: str) -> str:
    return CODE_SPAN.sub(lambda span: "`" + "_" * (len(span[0]) - 2) + "`", text)


def _core(text: str, least: int = 3) -> str:
    """The rule without its reasons and asides, where enough is left."""
    prose = _with_code_hidden(text)
    duty = idiom("rules.binding").search(prose)
    for aside in idiom("rules.aside").finditer(prose, duty.end() if duty else 0):
        if len(terms(text[: aside.start()])) >= least:
            return text[: aside.start()]
    return text


class Demand(Struct, frozen=True, eq=False, dict=True):
    rule: Rule
    terms: Terms  # all that it says
    core: Terms  # without reasons, asides and the remedy for a ban
    is_ban: bool
    ruled_out: Terms  # the words that follow its "never"
    banned: tuple[str, ...]  # literals
    wanted: tuple[str, ...]
    places: tuple[str, ...]  # the literals that say what it governs

    @cached_property
    def surroundings(self) -> Terms:
        rule = self.rule
        return self.terms | terms(" ".join((rule.text, rule.lead_in, rule.file.scope.folder, *rule.file.scope.globs)))

    @cached_property
    def numbers(self) -> frozenset[str]:
        return frozenset(_NUMBER.findall(_LINK_TARGET.sub("", self.rule.words))) - {"0", "1"}

    @cached_property
    def named(self) -> tuple[str, ...]:
        """The files and tests that its passage says enforce something."""
        sentences = re.split(r"(?<=[.!?*])\s+(?=[A-Z*`])", self.rule.passage or self.rule.text)
        claims = [text for text in sentences if has("rules.enforced", _with_code_hidden(text))]
        return tuple(dict.fromkeys(name.removeprefix("./") for text in claims for name in _FILE.findall(text)))

    @cached_property
    def is_a_duty(self) -> bool:
        prose = _with_code_hidden(self.rule.words)
        return has("rules.binding", prose) or (self.is_ban and not has("rules.ban", prose))  # as an item under "Never:"

    @cached_property
    def sets_a_limit(self) -> bool:
        return bool(self.numbers) and has("rules.limit", self.rule.words)

    @cached_property
    def is_about_starting(self) -> bool:
        """It says when or how a program may be run."""
        words = self.rule.words
        return has("rules.about_running", words) and (self.is_ban or has("rules.conditional", words))

    @cached_property
    def samples(self) -> list[Witness]:
        plainest = (violation.plainest for violation in self.rule.violations)
        return [witness for witness in plainest if witness.kind is WitnessKind.CODE and witness.content]

    @property
    def sample_terms(self) -> Terms:
        return terms(" ".join(witness.content for witness in self.samples))

    @property
    def shortcuts(self) -> list[str]:
        return [violation.topic for violation in self.rule.violations if violation.topic in table("shortcuts")]

    def core_for(self, vocabulary: Terms) -> Terms:
        """Against a check in English, what is left of a rule in Chinese, Japanese or Korean is its glossary words."""
        latin = frozenset(filter(str.isascii, self.core))
        is_enough = len(latin) >= 3 and len(self.core - latin) <= len(latin)
        return latin if is_enough and all(map(str.isascii, vocabulary)) else self.core

    def is_only_about(self, known: Terms) -> bool:
        """Whether it bans its literals outright: "never pass `shell` to the job runner" is not about every `shell`."""
        rest = self.core - known - terms(" ".join((*self.banned, *self.places)))
        return sum(not is_weak(term) for term in rest) <= 1 and len(rest) <= 5

    @property
    def is_about_process(self) -> bool:
        """It orders a command or a check run, which other mechanisms trace."""
        kinds = {violation.plainest.kind for violation in self.rule.violations}
        return bool(kinds) and kinds <= {WitnessKind.CHECK, WitnessKind.TASK}

    @property
    def harm(self) -> Stage:
        return min((one.harm for one in self.rule.violations), key=lambda stage: stage.order, default=Stage.MERGE)


def _from_the_ban_on(text: str) -> str:
    """In "`a` uses `b`, never `c`", only `c` is banned; in "`c` is not allowed", it comes first."""
    prose = _with_code_hidden(text)
    ban = idiom("rules.ban").search(prose)
    return text[ban.start() :] if ban and not has("rules.bans_what_came_before", prose) else text


def _places(text: str) -> list[str]:
    found = []
    for span in CODE_SPAN.finditer(text):
        is_path = "/" in span[2] or re.fullmatch(r"[\w.*-]+", span[2])
        follows = idiom("rules.governed").match(text, span.end())
        if is_path and (follows or has("rules.place", text[max(0, span.start() - 24) : span.start()])):
            found.append(span[2])
    return found


@lru_cache(maxsize=4)  # the mechanisms are asked about one rule after another
def demand_of(rule: Rule) -> Demand:
    sides = sides_of(rule)
    text = _LINK_TARGET.sub("", rule.words)
    places = _places(text)
    is_about_an_act = any(one.plainest.kind in (WitnessKind.EDIT, WitnessKind.READ) for one in rule.violations)
    forbidden = "" if is_about_an_act else _from_the_ban_on(re.split(r"(?i)\bsee [`\[]", sides.banned.text)[0])
    banned = [*literals(forbidden), *_BARE_CODE.findall(_with_code_hidden(forbidden))]
    if has("rules.depends", text):
        banned += [name.lower() for name in _LIBRARY.findall(_with_code_hidden(forbidden))]
    is_ban = rule.force is Force.BAN
    core = terms(_core(_LABEL.sub("", sides.banned.text if is_ban and sides.banned.text else text)))
    return Demand(
        rule,
        terms(text),
        core or terms(text),
        is_ban,
        terms(_core(_from_the_ban_on(sides.banned.text), least=1)),
        tuple(dict.fromkeys(literal for literal in banned if literal not in places)),
        tuple(literal for literal in literals(sides.wanted.text) if literal not in places),
        tuple(places),
    )
