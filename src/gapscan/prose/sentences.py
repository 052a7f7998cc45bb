"""A passage's sentences, each with its lines."""

import re
from collections.abc import Iterator
from typing import NamedTuple

_HIDDEN = re.compile(
    r"``[^`]++(?:`[^`]++)*+``|`[^`]++`|\]\([^()\s]*+\)|\([^()]{1,160}+\)|\"[^\"]{1,120}+\"|“[^“”]{1,120}+”"
)
_COMMENT = re.compile(r"(`[^`]*+`)|<!--.*?(?:-->|\Z)", re.DOTALL)
_END = re.compile(r"[.!?](?<![.!?]{2})[*_\"”]{0,3}+\s++|[。！？][*_]*+\s*+|<br ?/?>|\n")
_ABBREVIATION = re.compile(r"(?i)(?:\b(?:e\.g|i\.e|vs|cf|ej|p|approx|incl|esp|z\.b|bzw|eg|ie)|^\d+)\Z")
_BOLD_LABEL = re.compile(r"\*\*[^*\n]{1,50}(?::\*\*|\*\*:)")
_OWN_LINE = re.compile(
    r"[A-Z][\w ]{1,20}: "  # a label
    r"|[☀-➿🌀-🫿]|@\S|\d+[.)] "  # an emoji, an import or a number
    r"|(?:NEVER|ALWAYS|Never|Always|Do not|Don['’]t) "
)
_WRAP_WIDTH = 60  # a shorter line was ended on purpose


class Sentence(NamedTuple):
    text: str  # on one line
    line: int
    end_line: int


def _filled(span: str) -> str:
    kept = 2 if span.endswith(('."', ".”")) and len(span) > 3 else 1  # a full stop inside a closing quote
    return span[0] + "_" * (len(span) - 1 - kept) + span[-kept:]


def masked(text: str) -> str:
    """The text with the inside of code, brackets and quotes filled in, so that their marks cut nothing."""
    return _HIDDEN.sub(lambda found: _filled(found[0]), text)


def _ends_sentence(mask: str, end: re.Match[str]) -> bool:
    start, following = end.start(), mask[end.end() : end.end() + 1]
    if end[0] == "\n":
        before = mask[max(0, start - _WRAP_WIDTH) : start]
        is_short = "\n" in before or len(before) < _WRAP_WIDTH
        is_open = before[-1:] in ",;" or (before[-1:].islower() and not is_short)
        is_new = _OWN_LINE.match(mask, end.end()) or (is_short and following.isupper())
        return bool(_BOLD_LABEL.match(mask, end.end())) or (bool(is_new) and not is_open)
    if end[0][0] != ".":
        return True
    if end[0][1] in '"”':
        return not following.islower()
    before = mask[max(0, start - 8) : start]
    return not _ABBREVIATION.search(before) and not (before.endswith("etc") and not following.isupper())


def sentences_of(text: str, line: int) -> Iterator[Sentence]:
    if "<!--" in text:
        text = _COMMENT.sub(lambda found: found[1] or "\n" * found[0].count("\n"), text)
    mask, start = masked(text), 0
    for end in [*(end.end() for end in _END.finditer(mask) if _ends_sentence(mask, end)), len(text)]:
        piece = text[start:end]
        if written := piece.strip():
            first = line + piece.count("\n", 0, piece.index(written[0]))
            yield Sentence(" ".join(written.split()), first, first + written.count("\n"))
        line += piece.count("\n")
        start = end
