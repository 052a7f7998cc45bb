"""What a stretch of code binds or changes, read from its syntax."""

import ast
from collections.abc import Iterable, Iterator
from functools import lru_cache

from gapscan.evaluate.python.objects import Names

_DEFINITIONS = (ast.FunctionDef, ast.AsyncFunctionDef, ast.ClassDef)
_CHANGING_METHODS = frozenset(
    {"append", "extend", "insert", "pop", "remove", "clear", "add", "discard", "update", "setdefault", "appendleft"}
)


def _own_nodes(body: Iterable[ast.AST]) -> Iterator[ast.AST]:
    """All but what belongs to an inner scope."""
    waiting = list(body)
    while waiting:
        yield (node := waiting.pop())
        if isinstance(node, ast.comprehension):
            waiting += [node.iter, *node.ifs]
        elif not isinstance(node, (*_DEFINITIONS, ast.Lambda, ast.Name, ast.Constant)):
            waiting.extend(ast.iter_child_nodes(node))


def _bound_name(node: ast.AST) -> str | None:
    if isinstance(node, ast.Name):
        return None if isinstance(node.ctx, ast.Load) else node.id
    if isinstance(node, ast.alias):
        return node.asname or node.name.partition(".")[0]
    return node.name if isinstance(node, (*_DEFINITIONS, ast.ExceptHandler, ast.MatchAs, ast.MatchStar)) else None


@lru_cache(maxsize=4096)
def names_in(function: ast.FunctionDef | ast.AsyncFunctionDef | ast.Lambda) -> Names:
    nodes = list(_own_nodes(function.body if isinstance(function.body, list) else [function.body]))
    declared_global, declared_nonlocal = (
        frozenset(name for node in nodes if isinstance(node, kind) for name in node.names)
        for kind in (ast.Global, ast.Nonlocal)
    )
    local = frozenset(filter(None, map(_bound_name, nodes))) - declared_global - declared_nonlocal
    yields = any(isinstance(node, ast.Yield | ast.YieldFrom) for node in nodes)
    return Names(local, declared_global, declared_nonlocal, yields)


def changed_names(body: Iterable[ast.AST]) -> Iterator[tuple[str, str]]:
    """The variables that it assigns or whose contents it changes, each with the attribute that is changed, if any."""
    for node in _own_nodes(body):
        is_store = isinstance(node, ast.Name | ast.Attribute | ast.Subscript) and not isinstance(node.ctx, ast.Load)
        if is_store or (isinstance(node, ast.Attribute) and node.attr in _CHANGING_METHODS):
            attribute = ""
            while isinstance(node, ast.Attribute | ast.Subscript):
                node, attribute = node.value, node.attr if isinstance(node, ast.Attribute) else ""
            if isinstance(node, ast.Name):
                yield node.id, attribute
