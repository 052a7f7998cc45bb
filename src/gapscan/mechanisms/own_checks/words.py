"""Prose, identifiers and regexes reduced to terms that can be compared."""

import re
import unicodedata
from functools import cache, lru_cache
from itertools import chain

import Stemmer

from gapscan.mechanisms.own_checks.idioms import table, word_list

Terms = frozenset[str]

_WORD = re.compile(r"[iI]18[nN]|[lL]10[nN]|[A-Z]{2,}s(?![a-z])|[A-Z]+(?![a-z])|[A-Z]?[a-z]+|\d+")
_UNSPACED = re.compile(r"[\u3040-\u30ff\u4e00-\u9fff\uac00-\ud7af]+")
_NOT_ASCII = re.compile(r"[^\0-\x7f]+")
_ACCENT = re.compile(r"[\u0300-\u036f]")
_REGEX_CLASS = re.compile(r"\\{1,2}[bBsSwWdDnt][*+?]?|\[\[:\w+:\]\][*+?]?|\(\?[:=!]|\(\?<[=!]")
_stemmer = Stemmer.Stemmer("english")


@cache
def _synonyms() -> dict[str, str]:
    groups = (_stemmer.stemWords(group.split()) for group in table("words")["same"])
    return {word: group[0] for group in groups for word in group}


@cache
def _weak_terms() -> Terms:
    return frozenset(map(_term, word_list("words.weak")))


@cache
def _empty_words() -> frozenset[str]:
    listed = word_list("words.empty")
    inflected = (word + ending for word in listed for ending in ("s", "d", "ed", "ing"))
    return listed.union(word for word in inflected if len(word) > 4)


@lru_cache(maxsize=65536)
def _term(word: str) -> str:
    """Empty for a word that says nothing."""
    word = (word.removesuffix("s") if word[:2].isupper() else word).lower()  # "DTOs"
    if word in ("importer", "local", "locally"):  # the stemmer would make them the verb, and "locale"
        return word.removesuffix("ly")
    if len(word) < 2 or word in _empty_words():
        return ""
    stem: str = _stemmer.stemWord(word)
    return _synonyms().get(stem, stem)


@lru_cache(maxsize=32768)
def _terms_of_token(token: str) -> tuple[str, ...]:
    return tuple(filter(None, map(_term, _WORD.findall(token))))


def _unspaced_terms(text: str) -> set[str]:
    """Chinese, Japanese and Korean: the glossary's words, and pairs of characters for the rest."""
    rest = " ".join(_UNSPACED.findall(text))
    found = set()
    for word, meaning in _synonyms().items() if rest else ():
        if word in rest:
            found.add(meaning)
            rest = rest.replace(word, " ")
    return found | {run[start : start + 2] for run in rest.split() for start in range(len(run) - 1)}


def terms(text: str) -> Terms:
    if text.isascii():
        return frozenset(chain.from_iterable(map(_terms_of_token, text.split())))
    unspaced = _unspaced_terms(text) - word_list("words.empty")
    return terms(_NOT_ASCII.sub(" ", _ACCENT.sub("", unicodedata.normalize("NFD", text)))) | unspaced


def is_weak(term: str) -> bool:
    return term in _weak_terms() or not term.isascii()


def strong(found: Terms) -> Terms:
    """Without the weak ones, unless there are no others."""
    return frozenset(term for term in found if not is_weak(term)) or found


def spelled_out(name: str) -> str:
    """`keepsLayers_apart` as "keeps layers apart". A title with spaces is left as it is."""
    return name if " " in name else " ".join(_WORD.findall(name)).lower()


def unescaped(pattern: str) -> str:
    r"""A regex as the text that it looks for: `\bconsole\.log\s*\(` is "console.log (" ."""
    return _REGEX_CLASS.sub(" ", pattern).replace("\\", "")
