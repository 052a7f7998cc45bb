"""What a stretch of code may do, read from its syntax, for when it runs an unknown number of times."""

from collections.abc import Iterator

from gapscan.evaluate.javascript.objects import Array, Collection, Object, Scope
from gapscan.evaluate.javascript.syntax import FUNCTIONS, Syntax, body_of, bound_names
from gapscan.evaluate.values import UNKNOWN

_ASSIGNMENTS = ("assignment_expression", "augmented_assignment_expression", "update_expression")
_CHANGING_METHODS = frozenset({"push", "pop", "shift", "unshift", "splice", "add", "set", "delete", "clear"})
_READING_METHODS = frozenset(
    {
        *("trim", "toLowerCase", "toUpperCase", "startsWith", "endsWith", "includes", "test", "match", "split"),
        *("slice", "replace", "replaceAll", "join", "has", "some", "every", "map", "filter", "basename", "extname"),
    }
)


def _nodes(code: Syntax) -> Iterator[Syntax]:
    for node in code.walk():
        yield from _nodes(body_of(node).code) if node.kind in FUNCTIONS else [node]


def _changed(node: Syntax) -> Syntax | None:
    if node.kind in _ASSIGNMENTS:
        return node.children[0]
    if node.kind == "member_expression" and node.fields["property"].value in _CHANGING_METHODS:
        return node
    return None


def forget_changes(code: Syntax, scope: Scope) -> None:
    """Make unknown the variables and properties that it changes."""
    for target in filter(None, map(_changed, _nodes(code))):
        key = None
        while "object" in target.fields:
            key, target = target.fields.get("property"), target.fields["object"]
        for name in ("this",) if target.kind == "this" else bound_names(target):
            if holder := scope.holder(name):
                value = holder.variables[name]
                if key and isinstance(value, Object) and not (value.shared or isinstance(value, Array | Collection)):
                    value.properties[key.value] = UNKNOWN
                else:
                    holder.variables[name] = UNKNOWN


def only_computes(function: Syntax) -> bool:
    for node in _nodes(body_of(function).code):
        method = node.fields["function"].fields.get("property") if node.kind == "call_expression" else None
        is_other_call = node.kind == "call_expression" and not (method and method.value in _READING_METHODS)
        if is_other_call or node.kind in ("throw_statement", "new_expression") or _changed(node):
            return False
    return True
