"""Finding the few checks that share words with a rule, without going through all of them."""

import math
from collections import Counter, defaultdict
from collections.abc import Iterable
from functools import cache

from gapscan.mechanisms.own_checks.words import Terms, is_weak

WEAK = 0.35  # the weight of a word that says little
RARE = 8  # entries; a word in no more than these has the full weight of 1
MAX_POSTINGS = 400  # a word in more entries than this finds none by itself


class Index[T]:
    def __init__(self) -> None:
        self._entries: list[tuple[T, Terms]] = []
        self._postings: dict[str, list[int]] = defaultdict(list)
        self._weight = cache(self._weight_of)

    def add(self, entry: T, words: Terms) -> None:
        for word in words:
            self._postings[word].append(len(self._entries))
        self._entries.append((entry, words))

    def weigh(self, words: Iterable[str]) -> float:
        """To be asked only when every entry is in."""
        return math.fsum(map(self._weight, words))

    def _weight_of(self, word: str) -> float:
        if is_weak(word):
            return WEAK
        count = len(self._postings.get(word, ()))
        return 1.0 if count <= RARE else max(0.5, 1 - math.log10(count / RARE) / 3)

    def sharing(self, words: Terms, *, most: int) -> list[tuple[T, Terms]]:
        """The entries that have most of these words, leaving the weak ones aside."""
        found: list[int] = []
        for word in sorted(words):
            postings = self._postings.get(word, ())
            if len(postings) <= MAX_POSTINGS and not (is_weak(word) and word.isascii()):
                found += postings
        counts = Counter(found)
        return [self._entries[position] for position in sorted(counts, key=counts.__getitem__, reverse=True)[:most]]
