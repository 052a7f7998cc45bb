"""GitHub's `${{ }}` expressions, with UNKNOWN for what only a run can tell."""

import json
import re
from collections.abc import Callable, Mapping
from functools import lru_cache
from typing import Any

from gapscan.evaluate.values import HOLE, UNKNOWN, is_known

Context = Mapping[str, Any]
Expression = Callable[[Context], Any]

_LONGEST = 2_000
_LONGEST_VALUE = 10_000
_TOKEN = re.compile(r"'(?:[^']|'')*+'|&&|\|\||[=!<>]=|\d+(?:\.\d+)?(?![\w-])|[\w-]+|\S")
_PLACEHOLDER = re.compile(r"\$\{\{((?:[^}$]|\}(?!\})|\$(?!\{\{))*+)\}\}")
_LITERALS = {"true": True, "false": False, "null": None}
_LEVELS = (("||",), ("&&",), ("==", "!=", "<", ">", "<=", ">="))
_STATUS_FUNCTIONS = {"always": True, "success": True, "failure": False, "cancelled": False}


class Closed(dict[str, Any]):
    """A mapping whose keys are all known, so that any other is null."""


def truth(value: Any) -> bool | None:
    if value is UNKNOWN or (isinstance(value, str) and not is_known(value)):
        return None
    return isinstance(value, list | dict) or bool(value)


def as_text(value: Any) -> str:
    if value is UNKNOWN or isinstance(value, list | dict):
        return HOLE
    return "" if value is None else str(value).lower() if isinstance(value, bool) else str(value)


def _member(holder: Any, key: Any) -> Any:
    if isinstance(holder, dict):
        return holder.get(as_text(key), None if isinstance(holder, Closed) and key is not UNKNOWN else UNKNOWN)
    return holder if holder is None or holder == [] else UNKNOWN


def _compared(operator: str, left: Any, right: Any) -> Any:
    if truth(left) is None or truth(right) is None or operator not in ("==", "!="):
        return UNKNOWN
    is_equal = as_text(left).lower() == as_text(right).lower() or not (left or right)
    return is_equal == (operator == "==")


def _joined(operator: str, left: Any, right: Any) -> Any:
    if operator not in ("&&", "||"):
        return _compared(operator, left, right)
    decisive = operator == "||"
    if truth(left) is None:
        return decisive if truth(right) is decisive and (not decisive or right is True) else UNKNOWN
    return left if truth(left) is decisive else right


def _called(name: str, values: list[Any]) -> Any:
    if name in _STATUS_FUNCTIONS:
        return _STATUS_FUNCTIONS[name]
    if None in map(truth, values):
        return UNKNOWN
    texts = [as_text(value).lower() for value in values]
    match name, values:
        case "contains", [list(entries), _]:
            return texts[1] in [as_text(entry).lower() for entry in entries]
        case "contains", [_, _]:
            return texts[1] in texts[0]
        case "startswith", [_, _]:
            return texts[0].startswith(texts[1])
        case "endswith", [_, _]:
            return texts[0].endswith(texts[1])
        case "format", [str(template), *fillers]:
            for index, filler in enumerate(fillers):
                template = template.replace(f"{{{index}}}", as_text(filler))[:_LONGEST]
            return template
        case "fromjson", [str(text)]:
            return json.loads(text)
    return UNKNOWN


class _Parser:
    def __init__(self, text: str) -> None:
        self.tokens = _TOKEN.findall(text)[::-1]

    def take(self, *wanted: str) -> str:
        return self.tokens.pop() if self.tokens and self.tokens[-1] in wanted else ""

    def binary(self, level: int = 0) -> Expression:
        if level == len(_LEVELS):
            return self.unary()
        left = self.binary(level + 1)
        while operator := self.take(*_LEVELS[level]):
            left = _combined(operator, left, self.binary(level + 1))
        return left

    def unary(self) -> Expression:
        if self.take("!"):
            inner = self.unary()
            return lambda context: UNKNOWN if (value := truth(inner(context))) is None else not value
        holder = self.primary()
        while opener := self.take(".", "["):
            holder = _indexed(holder, _constant(self.tokens.pop()) if opener == "." else self.closed_by("]"))
        return holder

    def closed_by(self, closer: str) -> Expression:
        inner = self.binary()
        self.take(closer)
        return inner

    def primary(self) -> Expression:
        token = self.tokens.pop()
        if token == "(":
            return self.closed_by(")")
        if token[0] == "'":
            return _constant(token[1:-1].replace("''", "'"))
        if token in _LITERALS or token[0].isdigit():
            return _constant(_LITERALS[token] if token in _LITERALS else json.loads(token))
        if not self.take("("):
            return lambda context: context.get(token, UNKNOWN)
        arguments = []
        while not self.take(")"):
            arguments.append(self.closed_by(","))
        return lambda context: _called(token.lower(), [argument(context) for argument in arguments])


def _constant(value: Any) -> Expression:
    return lambda _context: value


def _combined(operator: str, left: Expression, right: Expression) -> Expression:
    return lambda context: _joined(operator, left(context), right(context))


def _indexed(holder: Expression, key: Expression) -> Expression:
    return lambda context: _member(holder(context), key(context))


@lru_cache(maxsize=2048)
def _parsed(text: str) -> Expression:
    return _Parser(text).binary() if len(text) <= _LONGEST else _constant(UNKNOWN)


def value_of(text: str, context: Context) -> Any:
    try:
        return _parsed(text)(context)
    except IndexError, ValueError, RecursionError:
        return UNKNOWN


def holds(condition: str, context: Context) -> bool | None:
    """An `if`, with or without its braces. An empty one holds."""
    condition = condition.strip()
    whole = _PLACEHOLDER.fullmatch(condition)
    if not whole and (not condition or "${{" in condition):
        return True  # text around the braces makes a string, which is true
    return truth(value_of(whole[1] if whole else condition, context))


def filled(text: str, context: Context) -> str:
    """The text with its placeholders replaced."""
    if "${{" not in text:
        return text

    def replacement(found: re.Match[str]) -> str:
        value = as_text(value_of(found[1], context))
        return value if len(value) <= _LONGEST_VALUE else HOLE

    return _PLACEHOLDER.sub(replacement, text)


def resolved(value: Any, context: Context) -> Any:
    """A YAML value in which a lone placeholder keeps its own type."""
    if not isinstance(value, str):
        return value
    whole = _PLACEHOLDER.fullmatch(value.strip())
    return value_of(whole[1], context) if whole else filled(value, context)
