"""What a rule demands, in the form in which it is compared with a check."""

import re
from functools import cached_property, lru_cache

from msgspec import Struct

from gapscan.mechanisms.own_checks.idioms import has, idiom, table, word_list
from gapscan.mechanisms.own_checks.needles import is_distinctive
from gapscan.mechanisms.own_checks.words import Terms, is_weak, terms
from gapscan.model import Force, Rule, Stage, Witness, WitnessKind
from gapscan.prose.witnesses.sides import sides_of
from gapscan.prose.witnesses.wording import CODE_SPAN, code_hidden, literals

_LINK_TARGET = re.compile(r"\]\([^)\s]*\)|https?://\S+|#\d+|\bADR-\d+")
_NUMBER = re.compile(r"(?<![\w.#/-])\d{1,6}(?![\w/-]|\.\d)")
_BARE_CODE = re.compile(
    r"(?<![\w`./-])(?:[a-z]\w+(?:\.\w{2,})+(?:\(\))?|\w+\(\)|[A-Z]+(?:_[A-Z]+)+|FIXME|TODO|XXX|HACK)(?![\w`/-])"
)
_FILE = re.compile(
    r"[\w./-]*[\w-]\.(?:py|sh|bash|[cm]?[jt]sx?|go|rs|rb|java|kt|cs|php|bats)\b|\b[tT]est(?:_[A-Za-z]\w{6}|[A-Z]\w{3})\w*|\b[A-Z]\w+Tests?\b"
)
_CAMEL_CASE = re.compile(r"(?<![\w`./-])[A-Za-z]+[a-z][A-Z]\w+(?![\w`/-])")
_PLAIN_WORD = re.compile(r"(?<![\w`'])[A-Za-z][\w-]{2,}(?![\w`'])")
_DOCUMENT = re.compile(r"[\w./*-]*\.(?:md|json|ya?ml|toml|lock|txt)|\.env\S*")
_SOURCE_PATH = re.compile(r"(?!@)[\w.*{},-]*/[\w.*{},/-]*|[\w.-]+\.(?:py|[cm]?[jt]sx?|go|rs|rb|java|kt|dart|swift)")
_SENTENCE_END = re.compile(r"(?<=[.!?*])\s+(?=[A-Z*`(])")
_TASK = re.compile(
    r"(?:npm|pnpm|yarn|bun|make|just|task|mise|cargo|composer|rake)(?: xtask)? [\w:.-]+|\w+ run [\w:.-]+|\w+:[\w:-]+"
)
_POINTER_OR_REASON = re.compile(
    r"(?i)\bsee [`\[]|, so (?!never|do not|don.t|no\b)(?=`|that)|\bbecause\b(?!.*(?:never|\bnot\b))"
)
_LABEL = re.compile(r"\*\*[^*]{1,80}(?::\*\*|\*\*:)")


@lru_cache(maxsize=8)  # the rules of a passage come one after another
def _tells_of_a_check(passage: str) -> bool:
    return has("rules.enforced", " ".join(passage.split()))


def _core(text: str, least: int = 3) -> str:
    """The rule without its reasons and asides, where enough is left."""
    prose = code_hidden(text)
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
    outright: tuple[str, ...] = ()  # those of the banned literals that are the very objects of its ban
    dependencies: tuple[str, ...] = ()  # plain words for what may not be imported
    exempt: tuple[str, ...] = ()  # the places where what it bans is allowed
    words: tuple[str, ...] = ()  # those that it says not to write

    @cached_property
    def required(self) -> tuple[str, ...]:
        """The names that it says to use, call or define."""
        words = self.rule.words
        names = (name for name in self.wanted if is_distinctive(name) and not _DOCUMENT.fullmatch(name))
        return tuple(name for name in names if has("rules.requires", words.partition(f"`{name}`")[0][-60:]))

    @cached_property
    def names_something(self) -> bool:
        """Whether a check could be linked to it otherwise than by restating it."""
        return bool(self.banned or self.required or self.dependencies or self.samples)

    @cached_property
    def own_terms(self) -> Terms:
        """Those that a check could restate: none of a mere preference, and no file's name."""
        words = self.rule.words
        if has("rules.advice", words) and not self.is_a_duty:
            return frozenset()
        files = (name for name in literals(words) if _FILE.fullmatch(name) or _DOCUMENT.fullmatch(name))
        return self.terms - (terms(" ".join(files)) - terms(CODE_SPAN.sub("", words)))

    def says_more_than_a_name(self, shared: Terms) -> bool:
        """The words of one identifier or path are one thing in common, however many they are."""
        return not any(shared <= terms(name) for name in literals(self.rule.words) if " " not in name)

    @cached_property
    def subject(self) -> Terms:
        """The plain words that say where it applies: "handlers must not", "in the domain layer"."""
        prose = CODE_SPAN.sub("", _LABEL.sub("", self.rule.words))
        return terms(" ".join(map("".join, idiom("rules.subject").findall(prose))))

    @cached_property
    def is_about_the_work(self) -> bool:
        """It says how to work on the repo, so no test or guard of the product's behaviour can hold anyone to it."""
        acts = (WitnessKind.COMMIT, WitnessKind.EDIT, WitnessKind.READ)
        is_an_act = any(violation.plainest.kind in acts and violation.topic for violation in self.rule.violations)
        return is_an_act or has("rules.about_the_work", code_hidden(self.rule.words))

    @cached_property
    def surroundings(self) -> Terms:
        rule = self.rule
        return self.terms | terms(" ".join((rule.text, rule.lead_in, rule.file.scope.folder, *rule.file.scope.globs)))

    @cached_property
    def numbers(self) -> frozenset[str]:
        return frozenset(_NUMBER.findall(_LINK_TARGET.sub("", self.rule.words))) - {"0", "1"}

    @cached_property
    def named(self) -> dict[str, bool]:
        """The files, tests and commands that its passage says enforce something; true where that is this rule."""
        if not any(map(_tells_of_a_check, (self.rule.passage or self.rule.text, self.rule.lead_in))):
            return {}
        text = " ".join(self.rule.text.split())
        sentences = _SENTENCE_END.split(" ".join(self.rule.passage.split()) or text)
        own = next((index for index, sentence in enumerate(sentences) if text[-30:] in sentence), -2)
        found: dict[str, bool] = {}
        for index, sentence in enumerate(
            (*sentences, *self.rule.lead_in.split("\n")[-1:] * self.rule.lead_in.endswith(":"))
        ):
            prose = code_hidden(sentence)
            if has("rules.enforced", prose):
                is_later = index == own + 1 or index > own == 0  # what opens a passage is what "this" means at its end
                is_next = is_later and index < len(sentences) and has("rules.refers_back", prose)
                names = [name.removeprefix("./") for name in _FILE.findall(sentence)]
                for name in names or filter(
                    _TASK.fullmatch, map("".join, idiom("rules.enforcing_command").findall(sentence))
                ):
                    found[name] = found.get(name) or is_next or name in self.rule.words
        return found

    @cached_property
    def is_a_duty(self) -> bool:
        prose = code_hidden(self.rule.words)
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
        if has("rules.keeps", self.rule.words):
            return []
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
        is_narrowed = any(has("rules.narrows", self.rule.words.partition(name)[2]) for name in self.banned)
        return sum(not is_weak(term) for term in rest) <= (0 if is_narrowed else 1) and len(rest) <= 5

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
    prose = code_hidden(text)
    ban = idiom("rules.ban").search(prose)
    return text[ban.start() :] if ban and not has("rules.bans_what_came_before", prose) else text


def _places(text: str) -> tuple[list[str], list[str]]:
    """Those that it governs, and those that it exempts."""
    governed, exempt = [], []
    confines = has("rules.confines", code_hidden(text))
    for span in CODE_SPAN.finditer(text):
        before = text[max(0, span.start() - 32) : span.start()]
        is_path = "/" in span[2] or re.fullmatch(r"[\w.*-]+", span[2])
        if (is_path and has("rules.outside", before)) or (confines and _SOURCE_PATH.fullmatch(span[2])):
            exempt.append(span[2])
        elif is_path and (idiom("rules.governed").match(text, span.end()) or has("rules.place", before)):
            governed.append(span[2])
    return governed, exempt


def _is_the_object(literal: str, forbidden: str) -> bool:
    """Of "never call `a` or `b` on `c`", both `a` and `b`; but not `a` in "never call `a` without a lock"."""
    before, _, after = forbidden.partition(literal)
    if has("rules.narrows", after.lstrip("`")) or (has("rules.qualifies", after) and not is_distinctive(literal)):
        return False
    between = terms(CODE_SPAN.sub("", before.removesuffix("`"))) - terms(table("rules")["using"])
    is_indirect = has("rules.indirect", code_hidden(before.removesuffix("`")))
    return not is_indirect and len(between) <= (2 if is_distinctive(literal) else 0)


def _may_be_a_layer(word: str) -> bool:
    return word in word_list("words.layers") or not all(map(is_weak, terms(word)))


def _banned(rule: Rule, forbidden: str) -> list[str]:
    """Names in code. A document is edited and a command is run, which no search of the code would see."""
    is_run = has("rules.about_a_command", forbidden)
    prose = code_hidden(forbidden)
    objects = (
        name for name in _CAMEL_CASE.findall(prose) if rule.force is Force.BAN and _is_the_object(name, forbidden)
    )
    names = (*literals(forbidden), *_BARE_CODE.findall(prose), *objects)
    commands = {violation.named_command for violation in rule.violations} if is_run else set()
    return [name for name in names if name not in commands and not _DOCUMENT.fullmatch(name)]


def _banned_words(forbidden: str) -> tuple[str, ...]:
    prose = code_hidden(forbidden)
    found = idiom("rules.word").finditer(prose)
    words = (one[1] or one[2] for one in found if _is_written(prose[: one.start()]))
    marks = (mark for name, marks in table("rules")["marks"].items() if name in prose.lower() for mark in marks)
    return (*map(str.lower, words), *marks)


def _is_written(before: str) -> bool:
    """Whether the quotation after these words is what is banned, as against an example or a label."""
    return not terms(idiom("rules.word").sub("", before)) - terms(table("rules")["saying"])


@lru_cache(maxsize=4)  # the mechanisms are asked about one rule after another
def demand_of(rule: Rule) -> Demand:
    sides = sides_of(rule)
    text = _LINK_TARGET.sub("", rule.words)
    places, exempt = _places(text)
    is_about_an_act = any(one.plainest.kind in (WitnessKind.EDIT, WitnessKind.READ) for one in rule.violations)
    is_about_an_act = is_about_an_act or has("rules.keeps", text) or has("rules.by_consent", text)
    forbidden = _from_the_ban_on(_POINTER_OR_REASON.split(sides.banned.text)[0])
    if not forbidden and (state := idiom("rules.free_of").search(text)):
        forbidden = f"no{_core(text[state.end() :], least=1)}"
    if state := idiom("rules.kept_out").search(text):
        forbidden = f"no {state[1]}"
    forbidden = "" if is_about_an_act else forbidden
    banned = [name for name in _banned(rule, forbidden) if name not in (*places, *exempt)]
    outright = [name for name in banned if _is_the_object(name, forbidden)]
    if exempt and not banned:  # "only `db/` may import `sqlite3`" bans it everywhere else
        banned = outright = [name for name in _banned(rule, text) if name not in exempt]
        places = [place for place in places if place not in banned]
    dependence = idiom("rules.depends").search(code_hidden(forbidden))
    depended_on = CODE_SPAN.sub("", _core(forbidden[dependence.end() :], least=1)) if dependence else ""
    if not terms(depended_on) and (kinds := idiom("rules.no_imports").search(text)):
        depended_on = kinds[1]
    is_ban = rule.force is Force.BAN
    core = terms(_core(_LABEL.sub("", sides.banned.text if is_ban and sides.banned.text else text)))
    return Demand(
        rule,
        terms(text),
        core or terms(text),
        is_ban,
        terms(_core(_from_the_ban_on(sides.banned.text), least=1)),
        tuple(dict.fromkeys(banned)),
        tuple(name for name in literals(sides.wanted.text) if name not in (*places, *banned)),
        tuple(places),
        tuple(outright),
        tuple(word for word in _PLAIN_WORD.findall(depended_on) if _may_be_a_layer(word)),
        tuple(exempt),
        _banned_words(forbidden),
    )
