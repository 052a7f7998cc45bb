"""Words, and the classes that rules/languages/ puts them in."""

import re
import unicodedata
from functools import cache

from gapscan import knowledge

_WORD = re.compile(r"`[^`]*`|[\w']+")


def words_of(text: str) -> list[str]:
    return _WORD.findall(unicodedata.normalize("NFC", text).lower().replace("’", "'"))


class Lexicon:
    def __init__(self) -> None:
        self.classes = {name: set(words) for name, words in knowledge.load("languages/en").items()}

    def classes_in(self, words: list[str]) -> set[str]:
        return {name for name, members in self.classes.items() if not members.isdisjoint(words)}


lexicon = cache(Lexicon)
