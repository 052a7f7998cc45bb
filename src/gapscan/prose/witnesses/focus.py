"""Whether a rule is about a check, or only mentions one.

Nearly every repo runs its tests and linters, so taking a mention for a demand would make a false door of it.
"""

import re
from functools import cache

from gapscan import knowledge
from gapscan.prose.witnesses.sides import Sides
from gapscan.prose.witnesses.wording import CODE_SPAN, Wording, stem, words

_BRACKETS = re.compile(r"(`[^`]*`)|\((?!`[^`]*`\))[^()]*\)|（[^（）]*）")
_STATEMENT_END = re.compile(r"(`[^`]*`)|; | [—–] | -- |(?<=[a-z]): |[；。]")
_CONDITION = re.compile(r"^(?:before|after|when|whenever|once|antes|después|cuando)\b[^,]*, ", re.IGNORECASE)
_CHARACTERS_IN_A_WORD = 5  # of Chinese or Japanese, which put no spaces between them


@cache
def _vocabulary(spanish: bool) -> frozenset[str]:
    return frozenset(stem(word, spanish) for word in words(knowledge.load("witnesses")["check_words"]))


def other_words(statement: Wording) -> int:
    """How many of its words are about something other than running checks."""
    prose = words(CODE_SPAN.sub(" ", _CONDITION.sub("", statement.text)))
    others = (word for word in prose if stem(word, statement.spanish) not in _vocabulary(statement.spanish))
    return sum(1 if word.isascii() else len(word) // _CHARACTERS_IN_A_WORD + 1 for word in others if not word.isdigit())


def statements(sides: Sides) -> list[Wording]:
    """The parts of the rule that could each stand alone, without its reasons and asides."""
    text = _BRACKETS.sub(lambda found: found[1] or " ", sides.stated)
    parts = _STATEMENT_END.sub(lambda found: found[1] or "\n", text).split("\n")
    return [Wording(part, sides.whole.spanish) for part in parts]
