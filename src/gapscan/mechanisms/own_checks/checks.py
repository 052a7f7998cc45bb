"""One thing that a project's own code refuses, in the form in which it is compared with a rule."""

import re
from enum import StrEnum
from functools import cached_property

from msgspec import Struct

from gapscan.mechanisms.own_checks.idioms import has
from gapscan.mechanisms.own_checks.needles import Needles, choices, spellings
from gapscan.mechanisms.own_checks.source import strings_in
from gapscan.mechanisms.own_checks.words import Terms, terms
from gapscan.model import Answer, Evidence, no, yes
from gapscan.repo import name_of, suffix_of

_PLACEHOLDER = re.compile(r"[$#]?\{[^{}]*\}|\$\w+|%[-+#\d.]*[a-z]|\\[nt]|https?://\S+")
_SENTENCE = re.compile(r"[^\W\d_]{2,}[`'\"),:;.]* +[`'\"(]*\S+ +\S|[\u3040-\u9fff\uac00-\ud7af]{2}")
_REGEX_MARK = re.compile(r"\\[bsSwd(.]|\.\*|\(\?|\[\^")
_TABLE_ROW = re.compile(
    r"[^=(]*=\s*(?:&|new Set(?:<\w+>)?\(|frozenset\(|set\(|Object\.freeze\(|\w+\.of\(|\w+Of\(|vec!|\[\]string)?"
    r"""[\[({/r"'`]|\s*[(\[{]?\s*(?:\w+: )?r?["'/`]"""
)
_LIMIT = re.compile(
    r"(?:\b(\w*(?i:max|limit|cap|budget|threshold|ceiling)\w*)(?:: \w+)?(?: ?:?= ?\"?|:-|: )"
    r"|[^=-][<>]=? ?|Than(?:OrEqual)?\(|-[gl][te] \"?)(\d[\d_]*)\b"
)
_CLAUSE_END = re.compile(r"[.;:]\s+|\s[—–-]\s|, (?=see|use|so|but)")
_PAGE = re.compile(r"[\w./-]+\.(?:mdx?|rst)\b")
_AND = re.compile(r" (?:&&|and) ")
_POINTER = re.compile(r"(?i)see |run ")
_ADVICE = re.compile(
    r"(?i)\b(?:use|run|instead|should|must|move|add|set|see|try|call|open|first|needs?|requires?|usa)\b"
)


class Kind(StrEnum):
    BEHAVIOUR = "behaviour"  # a test of what the program does
    CONVENTION = "convention"  # a test, script or pattern that inspects the repo
    PRECONDITION = "precondition"  # a guard on how and where the program is started
    INVARIANT = "invariant"  # a guard on its data


def is_sentence(text: str) -> bool:
    return bool(_SENTENCE.search(text)) and not _REGEX_MARK.search(text)


def conjuncts(condition: str) -> list[str]:
    """`if a and b` as `if a` and `if b`."""
    first, *rest = _AND.split(condition)
    return [first, *(f"if {part}" for part in rest)] if re.search(r"\b(?:el)?if\b", first) else [condition]


def messages_in(code: str) -> tuple[str, ...]:
    """Its strings that read as complaints, without their placeholders."""
    texts = (" ".join(_PLACEHOLDER.sub(" ", text).split()).lstrip(": ") for text in strings_in(code))
    return tuple(text for text in texts if is_sentence(text) and not has("checks.chatter", text))


class Check(Struct, frozen=True, eq=False, dict=True):
    kind: Kind
    at: Evidence
    sees: Answer  # no for one that is skipped or never called
    fails: Answer  # no for one that only prints
    title: str = ""  # its own name, spelled out
    messages: tuple[str, ...] = ()
    context: str = ""  # the names of its file, suite and function
    code: str = ""  # its conditions, with the definitions that they rest on
    patterns: tuple[str, ...] = ()  # what it looks for, where that is not written as code
    places: tuple[str, ...] = ()  # the files and folders that it inspects, as it spells them
    sweeps: bool = False  # it goes through many files, so it would see a new one
    forbids: bool = False  # it fails on what it finds, as against what it misses
    flags: tuple[str, ...] = ()  # it fails only when its script is given one of these
    fix: str = ""
    test: Check | None = None  # the test that it is a part of

    @staticmethod
    def needles_in(code: str) -> list[str]:
        return [text for text in strings_in(code) if len(text.split()) <= 6 or _REGEX_MARK.search(text)]

    @cached_property
    def phrases(self) -> tuple[tuple[str, Terms], ...]:
        """Its name, its messages, and each clause of a long one."""
        clauses = (clause for text in self.messages for clause in _CLAUSE_END.split(text) if is_sentence(clause))
        texts = dict.fromkeys((self.title, *self.messages, *clauses))
        return tuple((text, terms(text)) for text in texts if text and not _POINTER.match(text))

    @cached_property
    def said(self) -> tuple[str, ...]:
        """All its messages, which in a test of behaviour are mostly data and so are no phrases."""
        return self.messages or messages_in(self.code)

    @cached_property
    def needles(self) -> tuple[str, ...]:
        """The strings and regexes in its conditions."""
        return (*self.patterns, *self.needles_in(self.code))

    @cached_property
    def sought(self) -> tuple[str, ...]:
        """The needles that it searches for: those that are compared, or listed in a table."""
        lines = (line for line in self.code.split("\n") if _TABLE_ROW.match(line) or has("checks.searches", line))
        lines = (line.partition("grep -v")[0] for line in lines if not has("checks.selects", line))
        texts = (
            text for line in lines for text in strings_in(line) if text in self.needles and text not in self.messages
        )
        return (*self.patterns, *(text for text in texts if text not in self.places))

    @cached_property
    def searched(self) -> Needles:
        return Needles(self.sought)

    @cached_property
    def everything(self) -> str:
        return "\n".join((self.title, self.context, *self.messages, *self.patterns, self.code))

    @cached_property
    def documents(self) -> frozenset[str]:
        """The names of the pages whose wording it checks, if it reads nothing else."""
        pages = [place for place in self.places if _PAGE.fullmatch(place)]
        is_all = all(place in pages or not suffix_of(place) for place in self.places)
        said = (found[0] for text in self.messages[:1] if (found := _PAGE.match(text)))
        return frozenset(map(name_of, (*said, *pages * (is_all and not has("checks.walks", self.code)))))

    def misses(self, name: str) -> bool:
        """Whether it fails where the name is absent."""
        word = spellings(name)[-1][-1]
        tests = (part for line in self.code.split("\n") if word in line for part in conjuncts(line) if word in part)
        return not self.forbids or any(has("checks.lacking", test) for test in tests)

    @cached_property
    def limits(self) -> dict[str, str]:
        """The numbers that it compares with, each with the name of its constant if it has one."""
        return {found[2].replace("_", ""): found[1] or "" for found in _LIMIT.finditer(self.code)}

    @cached_property
    def vocabulary(self) -> Terms:
        said = " ".join((self.title, *self.messages, self.context, *self.places))
        plain = (choice for needle in self.needles for choice in choices(needle))
        return terms(f"{said} {' '.join(plain)} {' '.join(self.limits)}")

    @property
    def explains(self) -> Answer:
        if advice := next(filter(_ADVICE.search, self.messages), None):
            return yes(f'its message says "{advice[:120]}"', self.at)
        return no("its message does not name the right way" if self.messages else "it gives no message", self.at)
