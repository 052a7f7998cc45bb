"""JSON with line numbers, strict or with the comments and trailing commas that some tools allow."""

import json
import re
from collections.abc import Iterator

from gapscan.repo.documents import Node, ParseError, check_breadth, check_depth

_TOKEN = re.compile(r'"(?:[^"\\\n]++|\\.)*+"?|//[^\n]*|/\*.*?(?:\*/|\Z)|[\w.+-]+|\n|\S', re.DOTALL)


class _Parser:
    def __init__(self, text: str, path: str, lenient: bool) -> None:
        self.path, self.lenient, self.line = path, lenient, 1
        self.tokens = self._tokens(text)

    def _tokens(self, text: str) -> Iterator[str]:
        for token in _TOKEN.findall(text):
            if token == "\n":
                self.line += 1
            elif token[0] == "/" and len(token) > 1:
                if not self.lenient:
                    raise ParseError("a comment, which JSON does not allow", self.line)
                self.line += token.count("\n")
            else:
                yield token

    def take(self) -> str:
        return next(self.tokens, "")

    def unexpected(self, token: str, wanted: str) -> ParseError:
        # A string may be a secret, so it is not quoted.
        found = "the end of the file" if not token else f"`{token}`" if len(token) == 1 else "a value"
        return ParseError(f"expected {wanted}, found {found}", self.line)

    def members(self, closer: str) -> Iterator[str]:
        """The first token of each member of a list or an object."""
        token = self.take()
        while token != closer:
            yield token
            token = self.take()
            if token == ",":
                comma_line, token = self.line, self.take()
                if token == closer and not self.lenient:
                    raise ParseError("a trailing comma, which JSON does not allow", comma_line)
            elif token != closer:
                raise self.unexpected(token, f"`,` or `{closer}`")

    def value(self, token: str, line: int, depth: int) -> Node:
        check_depth(depth, line)
        if token == "[":
            return Node(self.path, line, [self.value(first, self.line, depth + 1) for first in self.members("]")])
        if token != "{":
            return self.scalar(token, line)
        mapping = {}
        for key in self.members("}"):
            if not key.startswith('"'):
                raise self.unexpected(key, "a key in double quotes")
            name = self.scalar(key, self.line)
            if (colon := self.take()) != ":":
                raise self.unexpected(colon, "`:`")
            mapping[name.text] = self.value(self.take(), name.line, depth + 1)
        return Node(self.path, line, mapping)

    def scalar(self, token: str, line: int) -> Node:
        if len(token) > 1 and token[0] == token[-1] == '"' and "\\" not in token and token.isprintable():
            return Node(self.path, line, token[1:-1])
        try:
            return Node(self.path, line, json.loads(token, strict=not self.lenient))
        except ValueError:
            if token.startswith('"'):
                raise ParseError("a string that is not closed, or has a bad escape", self.line) from None
            raise self.unexpected(token, "a JSON value") from None


def parse_json(text: str, path: str, *, lenient: bool = True) -> Node:
    check_breadth(text)
    parser = _Parser(text, path, lenient)
    first = parser.take()
    document = parser.value(first, parser.line, 0)
    if rest := parser.take():
        raise parser.unexpected(rest, "the end of the file")
    return document
