"""tree-sitter's tree as plain objects with the types erased. A function's body is converted when it is first called."""

import re
from collections.abc import Iterator
from functools import lru_cache
from typing import Any

from msgspec import Struct, field
from tree_sitter import Node

from gapscan.evaluate.javascript.parsing import parse

FUNCTIONS = frozenset(
    {
        *("function_declaration", "function_expression", "generator_function_declaration", "generator_function"),
        *("arrow_function", "method_definition"),
    }
)
_ERASED = frozenset(
    {
        *("comment", "html_comment", "hash_bang_line", "type_annotation", "type_arguments", "type_parameters"),
        *("type_predicate_annotation", "asserts_annotation", "interface_declaration", "type_alias_declaration"),
        *("ambient_declaration", "function_signature", "method_signature", "abstract_method_signature"),
        *("index_signature", "implements_clause", "override_modifier", "import_attribute"),
    }
)
_WRAPPERS = frozenset(
    {
        *("parenthesized_expression", "as_expression", "satisfies_expression", "non_null_expression"),
        *("type_assertion", "instantiation_expression", "else_clause", "template_substitution", "extends_clause"),
    }
)
_OPERATIONS = ("await_expression", "binary_expression", "unary_expression")
_ESCAPE = re.compile(r"\\(?:x([0-9a-fA-F]{2})|u([0-9a-fA-F]{4})|u\{0*([0-9a-fA-F]{1,5})\}|(.))", re.DOTALL)
_LETTER_ESCAPES = {"n": "\n", "t": "\t", "r": "\r", "b": "\b", "f": "\f", "v": "\v", "0": "\0", "\n": ""}


class Syntax(Struct, eq=False):
    kind: str
    line: int
    value: Any = None  # a literal's value, a name, or a function's body as tree-sitter has it
    children: list[Syntax] = field(default_factory=list)
    fields: dict[str, Syntax] = field(default_factory=dict)
    words: tuple[str, ...] = ()  # its keywords and operators
    pauses: bool = False  # whether it holds an `await` or `yield` of its own function

    def walk(self) -> Iterator[Syntax]:
        """Itself and all that it holds, but for the bodies of functions."""
        waiting = [self]
        while waiting:
            node = waiting.pop()
            yield node
            waiting.extend(node.children)


class Body(Struct, frozen=True):
    """The code of a function or module."""

    code: Syntax
    variables: tuple[str, ...]  # declared with `var`, and so known from the start


def constant(value: Any, line: int) -> Syntax:
    return Syntax("constant", line, value)


def _unescaped(match: re.Match[str]) -> str:
    digits = match[1] or match[2] or match[3]
    return chr(int(digits, 16)) if digits else _LETTER_ESCAPES.get(match[4], match[4])


def cooked(raw: str) -> str:
    if "\\" not in raw:
        return raw
    return _ESCAPE.sub(_unescaped, raw).encode("utf-16", "surrogatepass").decode("utf-16", "surrogatepass")


def _source(node: Node) -> str:
    return (node.text or b"").decode(errors="replace")


def _template(node: Node, line: int) -> Syntax:
    """Its value is the raw text between the substitutions, which are its children."""
    source, start, raws, children = node.text or b"", 1, [], []
    for child in node.named_children:
        if child.type == "template_substitution":
            raws.append(source[start : child.start_byte - node.start_byte].decode(errors="replace"))
            children.append(_convert(child))
            start = child.end_byte - node.start_byte
    raws.append(source[start:-1].decode(errors="replace"))
    return Syntax("template_string", line, raws, children, pauses=any(child.pauses for child in children))


def _convert(node: Node) -> Syntax:
    kind, line = node.type, node.start_point[0] + 1
    if kind == "string":
        return constant(cooked(_source(node)[1:-1]), line)
    if kind == "template_string":
        return _template(node, line)
    if not node.child_count:
        return Syntax(kind, line, _source(node))
    if kind in _WRAPPERS:
        inner = _convert(next(child for child in node.named_children if child.type not in _ERASED))
        return _parenthesized(inner) if kind == "parenthesized_expression" else inner
    syntax = _compound(node, Syntax(kind, line))
    return _regrouped(syntax) if is_chain(syntax) else syntax


def _parenthesized(inner: Syntax) -> Syntax:
    if is_chain(inner):  # parentheses end an optional chain
        return Syntax("group", inner.line, children=[inner], pauses=inner.pauses)
    inner.words += ("()",)
    return inner


def _with_child(node: Syntax, index: int, child: Syntax) -> Syntax:
    old, node.children[index] = node.children[index], child
    node.fields = {name: child if part is old else part for name, part in node.fields.items()}
    node.pauses = "await" in node.words or any(part.pauses for part in node.children)
    return node


def _regrouped(link: Syntax) -> Syntax:
    """The TypeScript grammar reads `await f<T>()` as `(await f)<T>()`, and likewise after other operators."""
    head = link.children[0]
    if head.kind not in _OPERATIONS or "()" in head.words:
        return link
    return _with_child(head, -1, _regrouped(_with_child(link, 0, head.children[-1])))


def _compound(node: Node, syntax: Syntax) -> Syntax:
    words = []
    for index, child in enumerate(node.children):
        kind, name = child.type, node.field_name_for_child(index)
        if not child.is_named or kind in ("optional_chain", "accessibility_modifier"):
            words.append("?." if kind == "optional_chain" else kind)
            if kind == "," and syntax.kind in ("array", "array_pattern") and _follows_comma(child):
                syntax.children.append(Syntax("elision", syntax.line))
        elif name == "body" and syntax.kind in FUNCTIONS:
            syntax.value = child
        elif kind not in _ERASED:
            converted = _convert(child)
            syntax.children.append(converted)
            syntax.pauses |= converted.pauses
            if name:
                syntax.fields.setdefault(name, converted)
    syntax.words = tuple(words)
    if syntax.kind == "update_expression" and not node.children[0].is_named:
        syntax.value = "prefix"
    syntax.pauses |= "await" in words or "yield" in words
    return syntax


def _follows_comma(comma: Node) -> bool:
    before = comma.prev_sibling
    return before is not None and before.type in (",", "[")


def is_chain(node: Syntax) -> bool:
    return node.kind in ("member_expression", "subscript_expression", "call_expression")


def bound_names(pattern: Syntax) -> Iterator[str]:
    """The variables that a declaration's left side brings into being."""
    if pattern.kind in ("identifier", "shorthand_property_identifier_pattern"):
        yield pattern.value
    elif pattern.kind == "pair_pattern":
        yield from bound_names(pattern.fields["value"])
    elif "left" in pattern.fields:
        yield from bound_names(pattern.fields["left"])
    else:
        for child in pattern.children:
            yield from bound_names(child)


def _body(node: Node) -> Body:
    code = _convert(node)
    variables: list[str] = []
    if b"var" in (node.text or b""):
        for part in code.walk():
            if part.kind == "variable_declaration":
                variables.extend(name for child in part.children for name in bound_names(child.fields["name"]))
            elif part.kind == "for_in_statement" and "var" in part.words:
                variables.extend(bound_names(part.fields["left"]))
    return Body(code, tuple(variables))


def body_of(function: Syntax) -> Body:
    if not isinstance(function.value, Body):
        function.value = _body(function.value)
    body: Body = function.value
    return body


@lru_cache(maxsize=128)
def program(text: str, path: str) -> Body | int | None:
    """A file's code; the line of its first syntax error; or None if it is too large."""
    node = parse(text, path)
    if node is None or not node.has_error:
        return node and _body(node)
    while broken := next((child for child in node.children if child.has_error), None):
        node = broken
    return node.start_point[0] + 1
