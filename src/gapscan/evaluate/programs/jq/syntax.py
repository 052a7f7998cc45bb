"""Parsing jq's language. A filter is a tuple: its kind, then its parts."""

import json
import re
from functools import lru_cache
from typing import Any

from gapscan.evaluate.programs.options import UnmodelledError

Filter = tuple[Any, ...]
IDENTITY: Filter = ("identity",)

_TOKEN = re.compile(
    r"(?:\s|#.*)*+(\.\.|[.$@]?[A-Za-z_]\w*|\d+\.?\d*|//=?|[=!<>|+*/%-]=|\S|\Z)",
    re.ASCII,
)
_STRING_PIECE = re.compile(r'((?:[^"\\]|\\[^(])*+)("|\\\()', re.DOTALL)
_UPDATES = ("=", "|=", "+=", "-=", "*=", "/=", "//=")
_LEVELS = (
    ("|",),
    (",",),
    ("//",),
    _UPDATES,
    ("or",),
    ("and",),
    ("==", "!=", "<", "<=", ">", ">="),
    ("+", "-"),
    ("*", "/", "%"),
)
_PRECEDENCE = {sign: level for level, signs in enumerate(_LEVELS) for sign in signs}
_NO_COMMA = _PRECEDENCE["//"]
_CONSTANTS = {"true": True, "false": False, "null": None}
_KEYWORDS = ("then", "elif", "else", "end", "as", "catch", "and", "or", "label", "import", "foreach")


@lru_cache(maxsize=256)
def parse_filter(text: str) -> Filter:
    parser = _Parser(text)
    result = parser.expression() if parser.peek() else IDENTITY
    parser.expect("")
    return result


class _Parser:
    def __init__(self, text: str) -> None:
        self.text, self.position = text, 0

    def _token(self) -> tuple[str, int]:
        found = _TOKEN.match(self.text, self.position)
        if not found:
            raise UnmodelledError
        return found[1], found.end()

    def peek(self) -> str:
        return self._token()[0]

    def take(self) -> str:
        token, self.position = self._token()
        return token

    def accept(self, token: str) -> bool:
        found = self.peek() == token
        if found:
            self.take()
        return found

    def expect(self, token: str) -> None:
        if not self.accept(token):
            raise UnmodelledError

    def until(self, token: str) -> Filter:
        inside = self.expression()
        self.expect(token)
        return inside

    def expression(self, lowest: int = 0) -> Filter:
        if self.accept("def"):
            return self._definition()
        left = self._postfix()
        if self.accept("as"):
            name = self._variable()
            self.expect("|")
            return ("bind", left, name, self.expression())
        while _PRECEDENCE.get(self.peek(), -1) >= lowest:
            sign = self.take()
            right = self.expression(_PRECEDENCE[sign] + (sign not in ("|", "//")))
            kind = "update" if sign in _UPDATES else sign if sign in ("|", ",", "//", "or", "and") else "operator"
            left = (kind, left, right, sign)
        return left

    def _variable(self) -> str:
        if not self.peek().startswith("$"):
            raise UnmodelledError
        return self.take()

    def _definition(self) -> Filter:
        name = self.take()
        parameters: list[str] = []
        while self.accept(";" if parameters else "("):
            parameters.append(self.take())
        if parameters:
            self.expect(")")
        self.expect(":")
        return ("define", name, parameters, self.until(";"), self.expression())

    def _postfix(self) -> Filter:
        term = self._term()
        while True:
            token = self.peek()
            if token[:1] == "." and token != "..":
                term = self._field(term, self.take())
            elif self.accept("["):
                term = self._brackets(term)
            elif self.accept("?"):
                term = ("try", term, None)
            else:
                return term

    def _field(self, term: Filter, token: str) -> Filter:
        if token != ".":
            return ("index", term, ("constant", token[1:]))
        return ("index", term, self._string()) if self.accept('"') else term

    def _brackets(self, term: Filter) -> Filter:
        if self.accept("]"):
            return ("iterate", term)
        start = ("constant", None) if self.peek() == ":" else self.expression()
        if not self.accept(":"):
            self.expect("]")
            return ("index", term, start)
        return ("slice", term, start, ("constant", None) if self.accept("]") else self.until("]"))

    def _term(self) -> Filter:
        token = self.take()
        match token:
            case "..":
                return ("call", "recurse", [])
            case '"':
                return self._string()
            case "(":
                return self.until(")")
            case "[":
                return ("array", ("call", "empty", []) if self.accept("]") else self.until("]"))
            case "{":
                return self._object()
            case "-":
                return ("operator", ("constant", 0), self._postfix(), "-")
            case "if":
                return self._if()
            case "try":
                return ("try", self._postfix(), self._postfix() if self.accept("catch") else None)
            case "reduce":
                source = self._postfix()
                self.expect("as")
                name = self._variable()
                self.expect("(")
                return ("reduce", source, name, self.until(";"), self.until(")"))
        return self._named(token)

    def _named(self, token: str) -> Filter:
        if token[:1] == ".":
            return self._field(IDENTITY, token)
        if token[:1] == "$":
            return ("variable", token)
        if token in _CONSTANTS:
            return ("constant", _CONSTANTS[token])
        if token.isascii() and token[:1].isdigit():
            return ("constant", float(token))
        if token[:1] == "@" and self.accept('"'):
            return self._string(token)
        if token in _KEYWORDS or not token.lstrip("@").isidentifier():
            raise UnmodelledError
        arguments: list[Filter] = []
        while self.accept(";" if arguments else "("):
            arguments.append(self.expression())
        if arguments:
            self.expect(")")
        return ("call", token, arguments)

    def _if(self) -> Filter:
        condition, consequence = self.until("then"), self.expression()
        if self.accept("elif"):
            return ("if", condition, consequence, self._if())
        alternative = self.expression() if self.accept("else") else IDENTITY
        self.expect("end")
        return ("if", condition, consequence, alternative)

    def _object(self) -> Filter:
        entries = []
        while not self.accept("}"):
            token = self.take()
            if not token:
                raise UnmodelledError
            key = (
                self._string() if token == '"' else self.until(")") if token == "(" else ("constant", token.lstrip("$"))
            )
            value: Filter = ("variable", token) if token[0] == "$" else ("index", IDENTITY, key)
            if self.accept(":"):
                key, value = value if token[0] == "$" else key, self.expression(_NO_COMMA)
                while self.accept("|"):
                    value = ("|", value, self.expression(_NO_COMMA), "|")
            entries.append((key, value))
            if self.peek() != "}":
                self.expect(",")
        return ("object", entries)

    def _string(self, conversion: str = "tostring") -> Filter:
        """After the opening quote. Interpolation becomes addition."""
        result: Filter | None = None
        while piece := _STRING_PIECE.match(self.text, self.position):
            self.position = piece.end()
            try:
                constant = ("constant", json.loads(f'"{piece[1]}"', strict=False))
            except ValueError:
                break
            result = ("operator", result, constant, "+") if result else constant
            if piece[2] == '"':
                return result
            result = ("operator", result, ("|", self.until(")"), ("call", conversion, []), "|"), "+")
        raise UnmodelledError
