"""The patterns of Python's `match` statement."""

import ast
from typing import Any

from gapscan.evaluate.machine import LostError
from gapscan.evaluate.python.expressions import Expressions, gathered
from gapscan.evaluate.python.objects import MISSING, Class, Scope, Value, is_unknown, plain
from gapscan.evaluate.python.operators import equals, look_up


def matches(py: Expressions, pattern: ast.pattern, value: Value, scope: Scope) -> bool:
    py.machine.step()
    if isinstance(pattern, ast.MatchValue):
        return py.host.settle(equals(py, value, py.evaluate(pattern.value, scope)))
    if isinstance(pattern, ast.MatchOr):
        return any(matches(py, choice, value, scope) for choice in pattern.patterns)
    if isinstance(pattern, ast.MatchAs | ast.MatchStar):
        if isinstance(pattern, ast.MatchAs) and pattern.pattern and not matches(py, pattern.pattern, value, scope):
            return False
        if pattern.name:
            py.store(pattern.name, value, scope)
        return True
    if is_unknown(value):
        raise LostError("it takes apart a value that cannot be known")
    if isinstance(pattern, ast.MatchSingleton):
        return value is pattern.value
    pairs = _PARTS[type(pattern)](py, pattern, value, scope)
    return pairs is not None and all(part is not MISSING and matches(py, inner, part, scope) for inner, part in pairs)


Parts = list[tuple[ast.pattern, Value]] | None


def _sequence_parts(py: Expressions, pattern: ast.MatchSequence, value: Value, scope: Scope) -> Parts:
    if not isinstance(plain(value), list | tuple):
        return None
    items, inner = list(py.iterate(value)), pattern.patterns
    star = next((index for index, part in enumerate(inner) if isinstance(part, ast.MatchStar)), None)
    items = gathered(items, star, len(inner))
    return list(zip(inner, items, strict=True)) if len(items) == len(inner) else None


def _mapping_parts(py: Expressions, pattern: ast.MatchMapping, value: Value, scope: Scope) -> Parts:
    if not isinstance(value, dict):
        return None
    keys = [py.evaluate(key, scope) for key in pattern.keys]
    if pattern.rest:
        py.store(pattern.rest, {key: value[key] for key in py.iterate(value) if key not in keys}, scope)
    return [(inner, look_up(py, value, key)) for inner, key in zip(pattern.patterns, keys, strict=True)]


def _class_parts(py: Expressions, pattern: ast.MatchClass, value: Value, scope: Scope) -> Parts:
    kind = py.evaluate(pattern.cls, scope)
    if not py.host.settle(py.is_instance(value, kind)):
        return None
    positional = [value]
    if type(kind) is Class and kind.is_own:
        positional = [py.find_attribute(value, name) for name in kind.fields]
    named = [py.find_attribute(value, name) for name in pattern.kwd_attrs]
    return [*zip(pattern.patterns, positional, strict=False), *zip(pattern.kwd_patterns, named, strict=True)]


_PARTS: dict[type, Any] = {
    ast.MatchSequence: _sequence_parts,
    ast.MatchMapping: _mapping_parts,
    ast.MatchClass: _class_parts,
}
