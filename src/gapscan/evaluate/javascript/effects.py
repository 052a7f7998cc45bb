"""What a stretch of code may change, read from its syntax, for when it runs an unknown number of times."""

from collections.abc import Iterator

from gapscan.evaluate.javascript.syntax import FUNCTIONS, Syntax, body_of, bound_names

_ASSIGNMENTS = ("assignment_expression", "augmented_assignment_expression", "update_expression")
_CHANGING_METHODS = frozenset({"push", "pop", "shift", "unshift", "splice", "add", "set", "delete", "clear"})


def _changed(node: Syntax) -> Syntax | None:
    if node.kind in _ASSIGNMENTS:
        return node.children[0]
    if node.kind == "member_expression" and node.fields["property"].value in _CHANGING_METHODS:
        return node
    return None


def changed_names(code: Syntax) -> Iterator[str]:
    """The variables that it assigns, or whose contents it changes."""
    for node in code.walk():
        if node.kind in FUNCTIONS:
            yield from changed_names(body_of(node).code)
        elif target := _changed(node):
            while "object" in target.fields:
                target = target.fields["object"]
            yield from ("this",) if target.kind == "this" else bound_names(target)


def only_computes(function: Syntax) -> bool:
    return next(changed_names(body_of(function).code), None) is None
