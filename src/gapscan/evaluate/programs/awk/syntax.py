"""Parsing awk. An expression or statement is a tuple: its kind, then its parts."""

import re
from functools import lru_cache
from typing import Any

from gapscan.evaluate.programs.formatting import unescape
from gapscan.evaluate.programs.options import UnmodelledError

Syntax = tuple[Any, ...]
Rule = tuple[Syntax | None, Syntax | None, Syntax]  # its pattern, the end of its range, its action

RECORD: Syntax = ("field", ("constant", 0.0))
_NOTHING: Syntax = ("block", [])
_TOKEN = re.compile(
    r'(?:[ \t]|\\\n|#.*)*+("(?:[^"\\\n]|\\.)*+"|[A-Za-z_]\w*\(?|\d+\.?\d*|&&|\|\||\+\+|--|!~|>>|[-+*/%<>=!]=|.|\n|\Z)',
    re.ASCII,
)
_REGEX = re.compile(r"((?:\[\^?+\]?+(?:\[:\w+:\]|[^\]\n]){0,200}+\]|\\.|[^/\\\n])*+)/")
_ASSIGNING = ("=", "+=", "-=", "*=", "/=", "%=")
_LEVELS = (
    ("||",),
    ("&&",),
    ("in",),
    ("~", "!~"),
    ("<", "<=", ">", ">=", "==", "!="),
    (" ",),
    ("+", "-"),
    ("*", "/", "%"),
)
_PRECEDENCE = {sign: level for level, signs in enumerate(_LEVELS) for sign in signs}
_KEYWORDS = {"if", "else", "while", "for", "do", "in", "print", "printf", "getline", "function", "return", "exit"}
_ENDINGS = ("", ";", "\n", "}")


@lru_cache(maxsize=128)
def parse_program(text: str) -> tuple[list[Rule], dict[str, tuple[list[str], Syntax]]]:
    """Its rules, and its functions with their parameters."""
    parser, rules, functions = _Parser(text), [], {}
    while parser.skip("\n", ";"):
        if parser.accept("function"):
            name = parser.take()
            parser.expect("(")
            parameters = [parameter[1] for parameter in parser.listed(")")]
            functions[name] = parameters, parser.statement()
            continue
        pattern = None if parser.peek() == "{" else parser.expression()
        end = parser.expression() if parser.accept(",") else None
        rules.append((pattern, end, parser.statement() if parser.peek() == "{" else ("print", [], False)))
    return rules, functions


class _Parser:
    def __init__(self, text: str) -> None:
        self.text, self.position = text, 0
        self.in_print = False  # where > is a redirect

    def _token(self) -> tuple[str, int]:
        found = _TOKEN.match(self.text, self.position)
        if not found:
            raise UnmodelledError
        opens_call = len(found[1]) > 1 and found[1].endswith("(")
        return found[1][:-1] if opens_call else found[1], found.end() - opens_call

    def peek(self) -> str:
        return self._token()[0]

    def take(self) -> str:
        token, self.position = self._token()
        return token

    def accept(self, token: str) -> bool:
        return self.peek() == token and bool(self.take())

    def expect(self, token: str) -> None:
        if not self.accept(token):
            raise UnmodelledError

    def skip(self, *tokens: str) -> str:
        while self.peek() in tokens:
            self.take()
        return self.peek()

    def until(self, token: str) -> Syntax:
        inside = ("constant", 1.0) if self.peek() == token else self.expression()
        self.expect(token)
        return inside

    def listed(self, closer: str) -> list[Syntax]:
        outer, self.in_print = self.in_print, False
        items = []
        while not self.accept(closer):
            items.append(self.expression())
            if self.accept(","):
                self.skip("\n")
        self.in_print = outer
        return items

    def statement(self) -> Syntax:
        word = self.skip("\n")
        if word not in ("{", ";", "if", "while", "for"):
            return self._simple_statement(word)
        self.take()
        if word == "{":
            statements = []
            while self.skip("\n", ";") != "}":
                statements.append(self.statement())
            self.take()
            return ("block", statements)
        if word == ";":
            return _NOTHING
        self.expect("(")
        if word == "for":
            return self._for()
        condition, body = self.until(")"), self.statement()
        if word == "while":
            return ("loop", condition, body, _NOTHING)
        has_else = self.skip("\n", ";") == "else" and self.take()
        return ("if", condition, body, self.statement() if has_else else _NOTHING)

    def _for(self) -> Syntax:
        start = _NOTHING if self.peek() == ";" else self.expression()
        if start[0] == "in" and self.accept(")"):
            return ("each", start[1], start[2], self.statement())
        self.expect(";")
        condition, step = self.until(";"), self.until(")")
        return ("block", [start, ("loop", condition, self.statement(), step)])

    def _simple_statement(self, word: str) -> Syntax:
        if word in ("next", "break", "continue", "exit", "return", "delete"):
            self.take()
            argument = None if self.peek() in _ENDINGS else self.expression()
            return ("delete", argument) if word == "delete" else ("jump", word, argument)
        if word not in ("print", "printf"):
            return self.expression()
        self.take()
        self.in_print, items = True, []
        while self.peek() not in (*_ENDINGS, ">"):
            items.append(self.expression())
            if self.accept(","):
                self.skip("\n")
        self.in_print = False
        if to_stderr := self.accept(">"):
            self.expect('"/dev/stderr"')
        return (word, items[0][1] if len(items) == 1 and items[0][0] == "list" else items, to_stderr)

    def expression(self) -> Syntax:
        left = self._binary(0)
        if self.accept("?"):
            return ("if", left, self.until(":"), self.expression())
        if self.peek() in _ASSIGNING:
            sign, value = self.take()[:-1], self.expression()
            return ("assign", left, ("binary", sign, left, value) if sign else value)
        return left

    def _binary(self, lowest: int) -> Syntax:
        left = self._unary()
        while True:
            token = self.peek()
            starts_operand = token not in _KEYWORDS and (token[:1].isalnum() or token[:1] in ('"', "$", "(", "_"))
            sign = " " if starts_operand else token  # writing two operands side by side joins them
            if _PRECEDENCE.get(sign, -1) < lowest or (sign == ">" and self.in_print):
                return left
            if not starts_operand and self.take() in ("&&", "||"):
                self.skip("\n")
            right = self._binary(_PRECEDENCE[sign] + 1)
            left = ("in", left, right) if sign == "in" else ("binary", sign, left, right)

    def _unary(self) -> Syntax:
        if self.accept("!"):
            return ("not", self._unary())
        if self.peek() in ("-", "+"):
            return ("binary", self.take(), ("constant", 0.0), self._unary())
        if self.peek() in ("++", "--"):
            sign, target = self.take()[0], self._primary()
            return ("assign", target, ("binary", sign, target, ("constant", 1.0)))
        operand = self._primary()
        return ("step", operand, self.take()[0]) if self.peek() in ("++", "--") else operand

    def _primary(self) -> Syntax:
        token = self.take()
        if token in ("/", "/=") and (regex := _REGEX.match(self.text, self.position - len(token) + 1)):
            self.position = regex.end()
            return ("regex", regex[1])
        if token == "$":
            return ("field", self._primary())
        if token == "(":
            items = self.listed(")")
            return items[0] if len(items) == 1 else ("list", items)
        if len(token) > 1 and token[0] == '"':
            return ("constant", unescape(token[1:-1].replace("\\/", "/"), quotes=True))
        if token.isascii() and token[:1].isdigit():
            return ("constant", float(token))
        if not token.isidentifier() or token in _KEYWORDS:
            raise UnmodelledError
        if self.text.startswith("(", self.position):
            self.take()
            return ("call", token, self.listed(")"))
        if token == "length":
            return ("call", token, [])
        return ("element", token, ("list", self.listed("]"))) if self.accept("[") else ("variable", token)
