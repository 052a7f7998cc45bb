"""Markdown's block structure, from mistletoe. Its inline pass is left out: it is quadratic, and keeps no lines."""

import importlib
import re
import sys
import threading
from collections.abc import Callable, Iterator
from contextlib import contextmanager
from functools import cache
from types import ModuleType
from typing import Any, NamedTuple

from gapscan.repo import ParseError

DEPTH = 16  # of lists and quotes
LINES = 20_000

_LONG_GAP = re.compile(r"(?<=\S)[^\S\n]{8,}+")  # some of mistletoe's patterns are cubic in a run of spaces
_DEEP_MARGIN = re.compile(r"^[^\S\n]{200,}+", re.MULTILINE)
_TYPED_BULLET = re.compile(r"^( *+)[•◦▪●・] ?", re.MULTILINE)
_TAG_LINE = re.compile(r"\s*+(?:<!--|</?[A-Za-z][\w-]*+(?:\s[^<>]*+)?>\s*$)")
_LISTED = re.compile(r"\s*+(?:[-*+]|\d++[.)]) ")
_PARSING = threading.Lock()  # mistletoe keeps its state on its classes


class Block(NamedTuple):
    kind: str  # heading, paragraph, list, item, table, quote or code
    line: int
    rows: list[str]  # its own lines; for an item, its marker
    level: int = 0  # of a heading
    children: tuple[Block, ...] = ()


def _take_out_of_sys_modules() -> dict[str, ModuleType]:
    return {name: sys.modules.pop(name) for name in list(sys.modules) if name.partition(".")[0] == "mistletoe"}


@contextmanager
def _private_import() -> Iterator[None]:
    """On import mistletoe walks all of Unicode for its inline pass, which takes longer than a whole scan.

    So it is shown ASCII alone. That copy is then hidden, and any other user in the process gets a whole one.
    """
    theirs, last_character = _take_out_of_sys_modules(), sys.maxunicode
    sys.maxunicode = 0x7F
    try:
        yield
    finally:
        sys.maxunicode = last_character
        _take_out_of_sys_modules()
        sys.modules.update(theirs)


class _Parser:
    """mistletoe's block tokens, fitted to instruction files."""

    def __init__(self) -> None:
        with _private_import():
            mistletoe = importlib.import_module("mistletoe")
        self.depth = 0
        self.tokens = tokens = mistletoe.block_token
        self.tokenize = mistletoe.block_tokenizer.tokenize_block
        tokens.remove_token(tokens.Footnote)
        tokens.add_token(tokens.HtmlBlock)
        tokens.HtmlBlock.start = _TAG_LINE.match  # prompts wrap Markdown in tags, so only the tag's own line is skipped
        tokens.HtmlBlock.read = self._skip_markup
        tokens.SetextHeading = tuple  # its lines, where the real one would start the inline pass
        tokens.List.same_marker_type = lambda *_: True  # else each change of marker reads an item twice, at each depth
        for nesting in (tokens.List, tokens.Quote):
            nesting.read = self._counting_depth(nesting.read)

    @staticmethod
    def _skip_markup(lines: Any) -> list[str]:
        first = next(lines)
        if "<!--" in first and "-->" not in first:
            next((line for line in lines if "-->" in line), None)
        return []

    def _counting_depth(self, read: Callable[[Any], Any]) -> Callable[[Any], Any]:
        def read_nested(lines: Any) -> Any:
            if self.depth == DEPTH:
                raise ParseError(f"lists or quotes nested more than {DEPTH} deep", lines.line_number() + 1)
            self.depth += 1
            try:
                return read(lines)
            finally:
                self.depth -= 1

        return read_nested

    def parse(self, rows: list[str], line: int) -> tuple[Block, ...]:
        self.tokens.Paragraph.parse_setext = True  # a failure inside a quote leaves it off
        return self._blocks(self.tokenize(rows, self.tokens._token_types, line))

    def _blocks(self, parsed: list[tuple[type, Any, int]]) -> tuple[Block, ...]:
        return tuple(block for token, result, line in parsed if (block := self._block(token.__name__, result, line)))

    def _block(self, token: str, result: Any, line: int) -> Block | None:
        match token:
            case "Paragraph" if isinstance(result, tuple):
                return Block("heading", line, [" ".join(result[:-1]).strip()], 1 if "=" in result[-1] else 2)
            case "Paragraph":
                return Block("paragraph", line, result)
            case "Heading":
                return Block("heading", line, [result[1]], result[0])
            case "List":
                items = (Block("item", at, [marker], 0, self._blocks(body)) for body, _, _, marker, at in result)
                return Block("list", line, [], 0, tuple(items))
            case "Quote":
                return Block("quote", line, [], 0, self._blocks(result))
            case "Table":
                return Block("table", line, result[0])
            case "BlockCode" if result and _LISTED.match(result[0]):  # a list, indented further than Markdown allows
                return Block("quote", line, [], 0, self.parse([row.lstrip(" ") or "\n" for row in result], line))
            case "BlockCode":
                return Block("code", line, result)
            case "CodeFence":
                return Block("code", line + 1, result[0])
        return None


_parser = cache(_Parser)


def parse_blocks(text: str, first_line: int = 1) -> tuple[Block, ...]:
    """Raises ParseError past a limit."""
    if text.count("\n") > LINES:
        raise ParseError(f"more than {LINES:,} lines", first_line + LINES)
    text = _TYPED_BULLET.sub(r"\1- ", _DEEP_MARGIN.sub(" " * 200, _LONG_GAP.sub("  ", text.expandtabs(4))))
    with _PARSING:
        return _parser().parse([row.rstrip() + "\n" for row in text.split("\n")], first_line)
