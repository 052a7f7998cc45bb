"""A rule's statements as strings of word classes, which the frames in rules/demands.toml are matched against."""

import re
from collections.abc import Callable, Iterator
from functools import cache
from typing import NamedTuple

from gapscan import knowledge
from gapscan.knowledge import Table
from gapscan.prose.language import folded
from gapscan.prose.witnesses.wording import CODE_SPAN

_WITH_SUBJECTS = {"kinds": "kind", "checkers": "checker", "outcomes": "outcome", "sources": "source"}
_UNLISTED = ("command", "name", "literal", "tool", "config", "colon", "other", "match")
_FIRST_SYMBOL = 0x100
_LONGEST_PHRASE = 3  # words
_UNSPACED = "\u3040-\u9fff\uac00-\ud7ff"
_PIECE = re.compile(rf"`[^`]+`|[{_UNSPACED}]+|[^\W_{_UNSPACED}]+(?:['.][a-z0-9]+)*|->|[,:+&/→、，：・|]")
_MARKS = {":": "colon", "：": "colon", "|": "colon"}
_LINK = re.compile(r"\]\([^()]*\)")
_QUOTED = re.compile(r'["“][^"“”]* [^"“”]*["”]')  # several words that someone says
_BRACKETS = re.compile(r"(`[^`]*`)|\(((?:`[^`]*`|[^()`])*)\)|（([^（）]*)）")
_STATEMENT_END = re.compile(r"(`[^`]*`)|; | [—–] | --? |[；。—]|\. |,? but ")
_PARTICLE = 3  # characters of Chinese, Japanese or Korean that are taken for grammar and not for a word


class Token(NamedTuple):
    kind: str  # its class
    subject: str = ""  # the check, tool or command that it names


class Statement(NamedTuple):
    tokens: list[Token]
    symbols: str  # a character for each token
    is_aside: bool  # it stands in brackets

    def has(self, *kinds: str) -> bool:
        return any(symbol(kind) in self.symbols for kind in kinds)

    def other_words(self, end: int | None = None) -> int:
        """How many of its words are about something other than checks."""
        return self.symbols[:end].count(symbol("other"))


def table() -> Table:
    return knowledge.load("demands")


@cache
def pattern(key: str) -> re.Pattern[str]:
    return re.compile(table()[key])


@cache
def symbol(kind: str) -> str:
    return chr(_FIRST_SYMBOL + [*_UNLISTED, *_WITH_SUBJECTS.values(), *table()["words"]].index(kind))


def _phrases(listed: str) -> list[str]:
    return [phrase.strip() for phrase in listed.split(",")]


@cache
def tool_kinds() -> dict[str, set[str]]:
    """The tools that a sentence can name, and what each checks."""
    found: dict[str, set[str]] = {}
    for key, facts in knowledge.load("pipelines/checks")["checks"].items():
        for name in facts.get("tool", [key]) if facts else ():
            found.setdefault(name, set()).update(facts["is"])
    return {name: kinds for name, kinds in found.items() if name not in _phrases(table()["not_tools"])}


@cache
def _also_words() -> frozenset[str]:
    return frozenset(_phrases(table()["also_words"]))


@cache
def _lexicon() -> dict[str, Token]:
    tools = {name.replace("-", " "): name for name in tool_kinds() if name not in _also_words()}
    known = {phrase: Token("tool", name) for phrase, name in {**tools, **table()["tool_spellings"]}.items()}
    for kind, listed in table()["words"].items():
        known |= dict.fromkeys(_phrases(listed), Token(kind))
    for group, kind in _WITH_SUBJECTS.items():
        for subject, listed in table()[group].items():
            known |= dict.fromkeys(_phrases(listed), Token(kind, subject))
    return known


@cache
def _unspaced_phrases() -> re.Pattern[str]:
    phrases = sorted((phrase for phrase in _lexicon() if phrase[0] > "\u3000"), key=len, reverse=True)
    return re.compile(f"({'|'.join(phrases)})")


def _unspaced(run: str) -> Iterator[Token]:
    for piece in filter(None, _unspaced_phrases().split(run)):
        if piece in _lexicon():
            yield _lexicon()[piece]
        elif len(piece) > _PARTICLE:
            yield Token("other")


def _of_literal(literal: str, classify: Callable[[str], str]) -> Token:
    if literal in tool_kinds() and " " not in literal:
        return Token("tool", literal)
    config = pattern("config_file").fullmatch(literal) if "." in literal else None
    if config and (tool := _lexicon().get(config[1].replace("-", " "))) and tool.kind == "tool":
        return Token("config", tool.subject)
    kind, word = classify(literal), _lexicon().get(literal.replace("-", " "))
    return word if kind != "command" and word and word.kind == "kind" else Token(kind, literal)


def _tokens(text: str, classify: Callable[[str], str]) -> Iterator[Token]:
    pieces = _PIECE.findall(text)
    plain = [folded(piece) for piece in pieces]
    lexicon, position = _lexicon(), 0
    while position < len(pieces):
        piece, length = pieces[position], 1
        phrases = ((size, " ".join(plain[position : position + size])) for size in range(_LONGEST_PHRASE, 0, -1))
        if piece[0] == "`":
            yield _of_literal(" ".join(piece[1:-1].split()), classify)
        elif not piece[0].isalnum():
            yield Token(_MARKS.get(piece, "and"))
        elif piece.istitle() and plain[position] in _also_words() and (position or plain[1:2] == ["for"]):
            yield Token("tool", plain[position])
        elif known := next(((size, lexicon[phrase]) for size, phrase in phrases if phrase in lexicon), None):
            length, token = known
            yield token
        elif piece[0] > "\u3000":
            yield from _unspaced(piece)
        else:
            yield lexicon.get(plain[position].removesuffix("'s"), Token("other"))
        position += length


def _tidied(tokens: Iterator[Token]) -> list[Token]:
    """Without the words that change nothing: "the lint check before a commit" is a kind and a moment."""
    kept: list[Token] = []
    for token in tokens:
        last = kept[-1].kind if kept else ""
        if token.kind == "running":
            kept.append(Token("run" if last in ("without", "with", "skip", "duty") else "running"))
        elif token.kind == "spoiler" and last in ("kind", "checks", "tool"):
            kept[-1] = Token("spoiler")
        elif (last == "spoiler" and token.kind in ("kind", "checks", "source")) or (
            last in ("kind", "tool", "checker", "command", "name", "checks") and token.kind == "checks"
        ):
            continue
        elif last == "source" and token.kind in ("checks", "kind"):
            kept[-1] = token if token.kind == "kind" else Token("kind", kept[-1].subject)
        elif last == "moment" and token.kind in (
            "other",
            "deliver",
            "for",
            "literal",
            "spoiler",
            "make",
            "them",
            "regenerate",
        ):
            continue
        elif token.kind != "ignored" and (kept or token.kind != "colon"):
            kept.append(token)
    return kept


def kinds_in(commands: str) -> set[str]:
    """The kinds of check that the words of these commands name."""
    tokens = list(_tokens(commands.replace("`", ""), lambda _: "literal"))
    of_tools = (kind for token in tokens if token.kind == "tool" for kind in tool_kinds()[token.subject])
    return {*of_tools, *(token.subject for token in tokens if token.kind == "kind")}


def _texts(text: str) -> list[tuple[str, bool]]:
    """Each part that could stand alone, then each remark in brackets."""
    asides: list[str] = []

    def lifted(found: re.Match[str]) -> str:
        asides.extend(filter(None, found.groups()[1:]))
        return found[1] or " "

    spans = CODE_SPAN.sub(lambda span: f"`{span[2].replace('`', '')}`", _LINK.sub("", text))
    pieces = re.split("(`[^`]*`)", spans)
    pieces[::2] = [pattern("unquoted").sub(r"`\g<0>`", _QUOTED.sub("words", piece)) for piece in pieces[::2]]
    main = _BRACKETS.sub(lifted, "".join(pieces))
    return [
        (part, bool(index))
        for index, whole in enumerate([main, *asides])
        for part in _STATEMENT_END.sub(lambda found: found[1] or "\n", whole).split("\n")
    ]


def statements_of(text: str, classify: Callable[[str], str], *, is_banned: bool = False) -> list[Statement]:
    """`classify` tells a "command" from a "name" that may be one, and from any other "literal"."""
    statements = []
    for part, is_aside in _texts(text):
        tokens = [Token("not")] * is_banned + _tidied(_tokens(part, classify))
        statements.append(Statement(tokens, "".join(symbol(token.kind) for token in tokens), is_aside))
    return statements
