"""A rule's words in the forms that matching needs: its literals, its stems, and a text that phrases are sought in."""

import re
from functools import cache, cached_property, lru_cache

import Stemmer

from gapscan import knowledge
from gapscan.prose.language import folded

CODE_SPAN = re.compile(r"(`{1,3})(?!`)(.{1,300}?)(?<!`)\1(?!`)", re.DOTALL)
_WORD = re.compile(r"(?<![\w-])--?[a-z][a-z0-9-]*|[a-z0-9]+|[^\W_a-z0-9]+")
_MARKS = frozenset("`(*=!?<>#@$%[{")
_STEMMERS = {False: Stemmer.Stemmer("english"), True: Stemmer.Stemmer("spanish")}


def literals(text: str) -> list[str]:
    """What stands in backticks."""
    spans = CODE_SPAN.finditer(text) if "`" in text else ()
    return [literal for span in spans if (literal := " ".join(span[2].split()))]


def code_hidden(text: str) -> str:
    """Of the same length, with nothing in a code span to be taken for prose."""
    return CODE_SPAN.sub(lambda span: "`" + "_" * (len(span[0]) - 2) + "`", text)


def words(text: str) -> list[str]:
    return _WORD.findall(folded(text))


@cache
def _listed(key: str) -> frozenset[str]:
    return frozenset(knowledge.load("witnesses")[key])


@lru_cache(maxsize=65536)
def stem(word: str, spanish: bool = False) -> str:
    if word[0] == "-" or word in _listed("unstemmed"):
        return word
    english: str = _STEMMERS[False].stemWord(word)
    # Spanish prose is full of English terms, so it loses the endings of both.
    return str(_STEMMERS[True].stemWord(english)) if spanish else english


def stems(text: str) -> list[str]:
    return Wording(text).stems


def _holds_whole(text: str, piece: str) -> bool:
    """Whether the piece occurs other than inside a longer ASCII word."""

    def is_letter(character: str) -> bool:
        return character.isascii() and (character.isalnum() or character == "_")

    start = text.find(piece)
    while start >= 0:
        before, after = text[start - 1 : start], text[start + len(piece) : start + len(piece) + 1]
        if not (is_letter(before) and is_letter(piece[0])) and not (is_letter(after) and is_letter(piece[-1])):
            return True
        start = text.find(piece, start + 1)
    return False


class Wording:
    """A text that is asked about many phrases."""

    def __init__(self, text: str, spanish: bool | None = None) -> None:
        self.text = text
        self.folded = " ".join(folded(text).split())
        self.words: list[str] = _WORD.findall(self.folded)
        self.spanish = not _listed("spanish_signs").isdisjoint(self.words) if spanish is None else spanish
        self.stems = [stem(word, self.spanish) for word in self.words]
        self._stem_set = frozenset(self.stems)
        self._run = f" {' '.join(self.stems)} "

    @cached_property
    def _code(self) -> str:
        return "\n".join(literals(self.text))

    def has_any(self, phrases: str) -> bool:
        """Of phrases with "|" between them, by the matching that docs/topics.md describes."""
        first_stems, runs, exact = _prepared(phrases, self.spanish)
        if not first_stems.isdisjoint(self._stem_set):
            for first in first_stems & self._stem_set:
                if any(map(self._run.__contains__, runs[first])):
                    return True
        for in_code, piece in exact:
            text = self._code if in_code else self.folded
            if piece in text and _holds_whole(text, piece):
                return True
        return False


def needs_exact(phrase: str) -> bool:
    is_unspaced = not phrase.isascii() and any("\u2e80" <= character <= "\ud7ff" for character in phrase)
    return is_unspaced or not _MARKS.isdisjoint(phrase)


def each_phrase(phrases: str) -> list[str]:
    return list(filter(None, map(str.strip, phrases.split("|"))))


@cache
def _prepared(phrases: str, spanish: bool) -> tuple[frozenset[str], dict[str, list[str]], list[tuple[bool, str]]]:
    """Their first stems, the runs of stems that each opens, and the pieces to find as written, in code or not."""
    runs: dict[str, list[str]] = {}
    exact = []
    for phrase in each_phrase(phrases):
        if needs_exact(phrase) or not (parts := [stem(word, spanish) for word in words(phrase)]):
            in_code = phrase[0] == "`"
            exact.append((in_code, (phrase.strip("`") if in_code else folded(phrase)) or phrase))
        else:
            runs.setdefault(parts[0], []).append(f" {' '.join(parts)} ")
    return frozenset(runs), runs, exact
