"""Reading shell words: quotes, escapes and everything that starts with `$`."""

import re
from abc import ABC, abstractmethod
from bisect import bisect_left

from msgspec import Struct
from msgspec.structs import replace

from gapscan.evaluate.programs.formatting import unescape
from gapscan.evaluate.shell.tree import (
    Calculation,
    Node,
    Parameter,
    Part,
    ShellSyntaxError,
    Substitution,
    Text,
    Word,
    word_of,
)
from gapscan.evaluate.values import HOLE


class Context(Struct, frozen=True):
    """Where a word stands, which decides what ends it and what is special in it."""

    stops: str
    quotes: str = "'\""
    escapable: str = ""  # inside quotes, the only characters that a backslash escapes
    brackets: str = ""  # a pair inside which nothing stops the word


BARE = Context(" \t\n;&|<>()")
REGEX = Context(" \t\n;&<>)", brackets="()")
SUBSCRIPT = Context("]", brackets="[]")
ARITHMETIC = Context(");", quotes='"', escapable='$`"\\', brackets="()")
HERE_DOCUMENT = Context("", quotes="", escapable="$`\\")
_DOUBLE_QUOTED = Context('"', quotes="", escapable='$`"\\')
_OPERAND = Context("}")
_QUOTED_OPERAND = Context("}", quotes='"', escapable='$`"\\}')
_PATTERN_GROUP = Context(")", brackets="()")

_ORDINARY = re.compile(r"""[^\s;&|<>()\[\]}/:\\$`'"]+|.""", re.DOTALL)
_SHORT_NAME = re.compile(r"[A-Za-z_]\w*|[\d@*#?$!-]", re.ASCII)
_BRACED_NAME = re.compile(r"([#!](?=[\w@*])|!(?=#))?([A-Za-z_]\w*|\d+|[@*#?$!-])", re.ASCII)
_OPERATOR = re.compile(r":?[-=+?]|##?|%%?|/[/#%]?|\^\^?|,,?|[:@]")
_SINGLE_QUOTED = re.compile(r"'([^']*)'")
_ANSI_QUOTED = re.compile(r"'((?:[^'\\]|\\.)*+)'", re.DOTALL)
_BACKQUOTED = re.compile(r"`((?:[^`\\]|\\.)*+)`", re.DOTALL)
_TEMPLATE = re.compile(r"\{\{.{0,2000}?\}\}", re.DOTALL)


class TooInvolvedError(Exception):
    """Reading the text takes far more work than its length warrants."""


class WordReader(ABC):
    def __init__(self, text: str, first_line: int) -> None:
        self.text, self.position, self._first_line = text, 0, first_line
        self._newlines = [found.start() for found in re.finditer("\n", text)]
        self._not_arithmetic: set[int] = set()
        self._effort_left = 2 * len(text) + 100_000

    @abstractmethod
    def read_substitution(self) -> Node:
        """The commands from here up to the closing parenthesis."""

    @abstractmethod
    def parse_apart(self, text: str) -> Node:
        """Commands that had to be unescaped first."""

    @property
    def line(self) -> int:
        return self._first_line + bisect_left(self._newlines, self.position)

    def spend(self, effort: int) -> None:
        self._effort_left -= effort
        if self._effort_left < 0:
            raise TooInvolvedError

    def peek(self, length: int = 1) -> str:
        return self.text[self.position : self.position + length]

    def accept(self, text: str) -> bool:
        found = self.text.startswith(text, self.position)
        self.position += len(text) * found
        return found

    def expect(self, text: str) -> None:
        if not self.accept(text):
            raise ShellSyntaxError(f"expected {text}")

    def take(self, pattern: re.Pattern[str]) -> re.Match[str] | None:
        found = pattern.match(self.text, self.position)
        if found:
            self.position = found.end()
        return found

    def demand(self, pattern: re.Pattern[str]) -> re.Match[str]:
        found = self.take(pattern)
        if not found:
            raise ShellSyntaxError("unfinished word")
        return found

    def read_word(self, context: Context = BARE) -> Word:
        parts: list[Part] = []
        quoted, depth = bool(context.escapable), 0
        while character := self.peek():
            self.spend(1)
            if context is BARE and character in "<>(" and (group := self._read_group(parts)):
                parts += group
            elif character in context.stops and not depth:
                break
            elif character in "\\$`" or character in context.quotes:
                parts += self._read_special(character, context)
            else:
                if character in context.brackets:
                    depth += 1 if character == context.brackets[0] else -1
                parts.append(Text(self.demand(_ORDINARY)[0], quoted))
        return word_of(_merged(parts))

    def read_arithmetic(self) -> Word | None:
        """`((...))`, unless it turns out to be one subshell inside another."""
        start = self.position
        if start in self._not_arithmetic or not self.accept("(("):
            return None
        self._not_arithmetic.add(start)
        expression = self.read_word(ARITHMETIC)
        if self.accept("))"):
            self._not_arithmetic.remove(start)
            return expression
        self.position = start
        return None

    def _read_group(self, before: list[Part]) -> list[Part]:
        """A process substitution, or the parentheses of an extended pattern."""
        sign = self.peek()
        if self.accept("<(") or self.accept(">("):
            return [Substitution(self.read_substitution(), True, sign)]
        last = before[-1] if before else None
        if isinstance(last, Text) and not last.quoted and last.text[-1] in "?*+@!" and self.accept("("):
            inside = self.read_word(_PATTERN_GROUP)
            self.expect(")")
            return [Text("(", False), *inside.parts, Text(")", False)]
        return []

    def _read_special(self, character: str, context: Context) -> list[Part]:
        quoted = bool(context.escapable)
        if character == "'":
            return [Text(self.demand(_SINGLE_QUOTED)[1], True)]
        if character == "`":
            inside = re.sub(r'\\([$`\\"])' if quoted else r"\\([$`\\])", r"\1", self.demand(_BACKQUOTED)[1])
            return [Substitution(self.parse_apart(inside), quoted)]
        self.position += 1
        if character == '"':
            parts = self.read_word(_DOUBLE_QUOTED).parts
            self.expect('"')
            return list(parts) or [Text("", True)]
        if character == "$":
            return self._read_dollar(context)
        escaped = self.peek()
        if not escaped or (quoted and escaped not in context.escapable + "\n"):
            return [Text("\\", True)]
        self.position += 1
        return [] if escaped == "\n" else [Text(escaped, True)]

    def _read_dollar(self, context: Context) -> list[Part]:
        quoted = bool(context.escapable)
        if name := self.take(_SHORT_NAME):
            return [Parameter(name[0], quoted)]
        if self.take(_TEMPLATE):  # a workflow's ${{ ... }}
            return [Text(HOLE, quoted)]
        if self.accept("{"):
            return [self._read_parameter(quoted)]
        if expression := self.read_arithmetic():
            return [Calculation(expression, quoted)]
        if self.accept("("):
            return [Substitution(self.read_substitution(), quoted)]
        if context.quotes and self.peek() == "'":
            return [Text(unescape(self.demand(_ANSI_QUOTED)[1], quotes=True), True)]
        return [] if context.quotes and self.peek() == '"' else [Text("$", quoted)]

    def _read_parameter(self, quoted: bool) -> Parameter:
        name = self.take(_BRACED_NAME)
        parameter = Parameter(name[2], quoted, name[1] or "") if name else Parameter("", quoted)
        if self.accept("["):
            parameter.subscript = self.read_word(SUBSCRIPT)
            self.expect("]")
        if not self.accept("}"):
            operator = self.take(_OPERATOR)
            parameter.operator = operator[0] if operator else "unknown"
            parameter.operands = self._read_operands(parameter.operator, quoted)
            self.expect("}")
        return parameter

    def _read_operands(self, operator: str, quoted: bool) -> tuple[Word, ...]:
        if operator == ":" or operator[0] == "/":
            first = self.read_word(replace(_OPERAND, stops="}" + operator[0]))
            return (first, self.read_word(_OPERAND)) if self.accept(operator[0]) else (first,)
        return (self.read_word(_QUOTED_OPERAND if quoted and operator[-1] in "-=+?" else _OPERAND),)


def _merged(parts: list[Part]) -> list[Part]:
    merged: list[Part] = []
    for part in parts:
        last = merged[-1] if merged else None
        if isinstance(part, Text) and isinstance(last, Text) and last.quoted == part.quoted and len(last.text) < 4096:
            last.text += part.text
        else:
            merged.append(part)
    return merged
