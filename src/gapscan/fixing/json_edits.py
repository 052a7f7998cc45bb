"""Adding to a JSON file by inserting text, so that all that was there stays as it was, comments included."""

import json
import re
from collections.abc import Iterator, Sequence
from typing import Any

from msgspec import Struct, field

from gapscan.fixing.drafts import NoFixError
from gapscan.repo import ParseError
from gapscan.repo.json_lines import parse_json

_TOKEN = re.compile(r'//[^\n]*|/\*.*?\*/|(?P<code>"(?:[^"\\]++|\\.)*+"|[\w.+-]+|[{}\[\],:])', re.DOTALL)
_LINE_END = re.compile(r"(?:[ \t]*+(?://[^\r\n]*+|/\*[^\r\n]*?\*/))*+")
_WIDTH = 120

_Token = re.Match[str]


class _Span(Struct):
    opener: str
    start: int
    end: int
    members: dict[str | int, _Span] = field(default_factory=dict)
    first: int = 0  # where its first member starts, with its key
    last: int = 0  # where its last member ends, with any comma after it


def _span(token: _Token, tokens: Iterator[_Token]) -> _Span:
    span = _Span(token[0], token.start(), token.end())
    while span.opener in "{[" and (token := next(tokens))[0] not in "}]":
        span.first, span.last = span.first or token.start(), token.end()
        if token[0] != ",":
            key: str | int = len(span.members)
            if span.opener == "{":
                key, _colon, token = json.loads(token[0], strict=False), next(tokens), next(tokens)
            span.members[key] = _span(token, tokens)
            span.last = span.members[key].end
    span.end = token.end()
    return span


def newline_of(text: str) -> str:
    return "\r\n" if "\r\n" in text else "\n"


def _indent_at(text: str, position: int) -> str:
    line = text[text.rfind("\n", 0, position) + 1 : position]
    return line[: len(line) - len(line.lstrip(" \t"))]


def laid_out(value: Any, step: str = "  ", indent: str = "") -> str:
    """Indented, but with short lists of text, and short objects in a list, on one line."""
    if not isinstance(value, dict | list) or not value:
        return json.dumps(value, ensure_ascii=False)
    inner = indent + step
    if isinstance(value, dict):
        members = [f"{laid_out(key)}: {laid_out(child, step, inner)}" for key, child in value.items()]
        return "{\n" + ",\n".join(inner + member for member in members) + f"\n{indent}}}"
    flat = [json.dumps(child, ensure_ascii=False) for child in value]
    if all(isinstance(child, str) for child in value) and len(inner + ", ".join(flat)) < _WIDTH - 20:
        return f"[{', '.join(flat)}]"
    members = [
        line if len(inner + line) < _WIDTH else laid_out(child, step, inner)
        for child, line in zip(value, flat, strict=True)
    ]
    return "[\n" + ",\n".join(inner + member for member in members) + f"\n{indent}]"


def _inserted(text: str, container: _Span, key: str | None, value: Any) -> str:
    indented = re.search(r'\n([ \t]+)"', text)
    step, label = indented[1] if indented else "  ", "" if key is None else f"{json.dumps(key)}: "
    outer, last = _indent_at(text, container.start), container.last
    has_comma = text[last - 1 : last] == ","
    if container.members and "\n" not in text[container.start : container.first]:
        return f"{text[:last]}{'' if has_comma else ','} {label}{json.dumps(value, ensure_ascii=False)}{text[last:]}"
    indent = _indent_at(text, container.first) if container.members else outer + step
    member = f"\n{indent}{label}{laid_out(value, step, indent)}{',' if has_comma else ''}"
    if not container.members:
        inside = text[container.start + 1 : container.end - 1].rstrip()
        added = f"{member}\n{outer}".replace("\n", newline_of(text))
        return text[: container.start + 1] + inside + added + text[container.end - 1 :]
    remark = _LINE_END.match(text, last)
    assert remark is not None
    added = member.replace("\n", newline_of(text))
    return f"{text[:last]}{'' if has_comma else ','}{remark[0]}{added}{text[remark.end() :]}"


def value_at(text: str | None, path: str, keys: Sequence[str]) -> Any:
    """None if the file has no such key."""
    body = (text or "").removeprefix("\ufeff")
    try:
        node = parse_json(body if body.strip() else "{}", path)
    except ParseError as error:
        raise NoFixError(f"{path} is not valid JSON ({error})") from None
    for key in keys:
        node = node[key]
    return node.plain()


def _added(text: str | None, path: str, keys: Sequence[str], value: Any, opener: str) -> str:
    text = text if text and text.strip("\ufeff \t\r\n") else "{}\n"
    tokens = (token for token in _TOKEN.finditer(text) if token["code"])
    span = _span(next(tokens), tokens)
    for depth, key in enumerate(keys):
        if span.opener != "{":
            break
        if key not in span.members:
            value = [value] if opener == "[" else value
            for inner in reversed(keys[depth + 1 :]):
                value = {inner: value}
            return _inserted(text, span, key, value)
        span = span.members[key]
    else:
        if span.opener == opener:
            return _inserted(text, span, None, value)
    raise NoFixError(f"`{'.'.join(keys)}` in {path} has a shape that gapscan cannot add to")


def with_entry(text: str | None, path: str, keys: Sequence[str], entry: Any) -> str:
    """With the entry at the end of the list under these keys, unless it is there already."""
    present = value_at(text, path, keys)
    return text if text and isinstance(present, list) and entry in present else _added(text, path, keys, entry, "[")


def with_key(text: str | None, path: str, keys: Sequence[str], value: Any) -> str:
    """With the value under these keys, unless the file has one of its own there."""
    return text if text and value_at(text, path, keys) is not None else _added(text, path, keys, value, "")
