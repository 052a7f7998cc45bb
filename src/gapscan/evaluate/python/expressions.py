"""Python's expressions, its variables, and assignment."""

import ast
import operator
from abc import abstractmethod
from collections.abc import Callable, Iterator
from itertools import islice
from typing import Any

from gapscan.evaluate.machine import LostError
from gapscan.evaluate.python import operators
from gapscan.evaluate.python.formatting import formatted
from gapscan.evaluate.python.objects import (
    MISSING,
    Awaitable,
    Cursor,
    Function,
    Instance,
    Scope,
    Super,
    Value,
    is_vague,
    plain,
)
from gapscan.evaluate.python.runtime import Runtime
from gapscan.evaluate.scripting import texts
from gapscan.evaluate.scripting.control import finish
from gapscan.evaluate.scripting.host import Host
from gapscan.evaluate.values import UNKNOWN

Handler = Callable[[Any, Scope], Value]
Comprehension = ast.ListComp | ast.SetComp | ast.DictComp | ast.GeneratorExp

_SIGNS: dict[type, Callable[[Value], Value]] = {
    ast.USub: operator.neg,
    ast.UAdd: operator.pos,
    ast.Invert: operator.invert,
}


def snake_case(name: str) -> str:
    return "".join(f"_{letter.lower()}" if letter.isupper() else letter for letter in name).lstrip("_")


def gathered(items: list[Value], star: int | None, places: int) -> list[Value]:
    """The items, with those that a starred name takes put into one list."""
    if star is None or len(items) < places - 1:
        return items
    end = star + len(items) - places + 1
    return [*items[:star], items[star:end], *items[end:]]


def _is_empty_literal(node: ast.expr) -> bool:
    if isinstance(node, ast.Dict | ast.List):
        return not (node.keys if isinstance(node, ast.Dict) else node.elts)
    return isinstance(node, ast.Constant) and not node.value


class Expressions(Runtime):
    def __init__(self, host: Host) -> None:
        super().__init__(host)
        self._handlers: dict[type, Handler] = {}

    @abstractmethod
    def built_in(self, name: str) -> Value: ...

    def evaluate(self, node: ast.AST, scope: Scope) -> Value:
        self.machine.budget.steps -= 1
        return (self._handlers.get(type(node)) or self._handler(type(node)))(node, scope)

    def _handler(self, kind: type) -> Handler:
        """Each kind of syntax has the method that is named after it."""
        found: Handler | None = getattr(self, f"on_{snake_case(kind.__name__)}", None)
        if found is None:
            raise LostError(f"this use of Python's `{kind.__name__}` is not modelled")
        self._handlers[kind] = found
        return found

    # Variables

    def on_name(self, node: ast.Name, scope: Scope) -> Value:
        name, holder = node.id, scope.module if node.id in scope.names.declared_global else scope
        while name not in holder.variables:
            if name in holder.names.local:
                self.fail("UnboundLocalError", f"cannot access local variable '{name}'")
            if holder.parent is None:
                return self.built_in(name)
            holder = holder.parent
        return holder.variables[name]

    def home_of(self, name: str, scope: Scope) -> Scope:
        if name in scope.names.declared_global:
            return scope.module
        if name not in scope.names.declared_nonlocal:
            return scope
        return (scope.parent or scope).holder(name)

    def store(self, name: str, value: Value, scope: Scope) -> None:
        self.home_of(name, scope).variables[name] = value

    def assign(self, target: ast.expr, value: Value, scope: Scope) -> None:
        if isinstance(target, ast.Name):
            self.store(target.id, value, scope)
        elif isinstance(target, ast.Attribute):
            self.set_attribute(self.evaluate(target.value, scope), target.attr, value)
        elif isinstance(target, ast.Subscript):
            operators.set_item(self, self.evaluate(target.value, scope), self.evaluate(target.slice, scope), value)
        elif isinstance(target, ast.Starred):
            self.assign(target.value, value, scope)
        elif isinstance(target, ast.Tuple | ast.List):
            for part, item in zip(target.elts, self._unpacked(target.elts, value), strict=True):
                self.assign(part, item, scope)

    def _unpacked(self, targets: list[ast.expr], value: Value) -> list[Value]:
        if is_vague(value):
            return [UNKNOWN] * len(targets)
        star = next((index for index, target in enumerate(targets) if isinstance(target, ast.Starred)), None)
        items = list(islice(self.iterate(value), len(targets) + 1 if star is None else None))
        items = gathered(items, star, len(targets))
        if len(items) != len(targets):
            self.fail("ValueError", "wrong number of values to unpack")
        return items

    def on_named_expr(self, node: ast.NamedExpr, scope: Scope) -> Value:
        value = self.evaluate(node.value, scope)
        while scope.is_comprehension and scope.parent:
            scope = scope.parent
        self.assign(node.target, value, scope)
        return value

    # Literals

    def on_constant(self, node: ast.Constant, scope: Scope) -> Value:
        return node.value

    def on_joined_str(self, node: ast.JoinedStr, scope: Scope) -> Value:
        return self.host.joined("", [self.evaluate(part, scope) for part in node.values])

    def on_formatted_value(self, node: ast.FormattedValue, scope: Scope) -> Value:
        value = self.evaluate(node.value, scope)
        specification = self.evaluate(node.format_spec, scope) if node.format_spec else ""
        return formatted(self, value, specification, chr(node.conversion) if node.conversion > 0 else None)

    def _items(self, nodes: list[ast.expr], scope: Scope) -> list[Value] | None:
        """None if something of unknown length is spread among them."""
        items, is_known = [], True
        for node in nodes:
            if not isinstance(node, ast.Starred):
                items.append(self.evaluate(node, scope))
            elif is_vague(source := self.evaluate(node.value, scope)):
                is_known = False
            else:
                items.extend(self.iterate(source))
        return items if is_known else None

    def on_list(self, node: ast.List | ast.Tuple | ast.Set, scope: Scope) -> Value:
        items = self._items(node.elts, scope)
        if items is None:
            return UNKNOWN
        if isinstance(node, ast.Set):
            return operators.set_of(self, items)
        return tuple(items) if isinstance(node, ast.Tuple) else items

    on_tuple = on_set = on_list

    def _dict_of(self, pairs: list[tuple[Value, Value]]) -> Value:
        self.host.allow_items(len(pairs))
        return UNKNOWN if any(is_vague(key) for key, _ in pairs) else {self.key(key): value for key, value in pairs}

    def _pairs(self, key: ast.expr | None, value: ast.expr, scope: Scope) -> list[tuple[Value, Value]]:
        """With no key, those of `**value`."""
        if key:
            return [(self.evaluate(key, scope), self.evaluate(value, scope))]
        source = self.evaluate(value, scope)
        if not isinstance(source, dict):
            return [(UNKNOWN, UNKNOWN)]
        return list(source.items())

    def on_dict(self, node: ast.Dict, scope: Scope) -> Value:
        entries = zip(node.keys, node.values, strict=True)
        return self._dict_of([*self._pairs(key, value, scope) for key, value in entries])

    def on_slice(self, node: ast.Slice, scope: Scope) -> Value:
        bounds = [part and plain(self.evaluate(part, scope)) for part in (node.lower, node.upper, node.step)]
        if any(map(is_vague, bounds)):
            return UNKNOWN
        if not all(isinstance(bound, int | None) for bound in bounds):
            self.fail("TypeError", "slice indices must be integers or None")
        return slice(*bounds)

    def function_of(self, node: ast.FunctionDef | ast.AsyncFunctionDef | ast.Lambda, scope: Scope) -> Function:
        signature = node.args
        positional = [*signature.posonlyargs, *signature.args]
        pairs = [
            *zip(positional[len(positional) - len(signature.defaults) :], signature.defaults, strict=True),
            *zip(signature.kwonlyargs, signature.kw_defaults, strict=True),
        ]
        defaults = {parameter.arg: self.evaluate(default, scope) for parameter, default in pairs if default}
        name = "<lambda>" if isinstance(node, ast.Lambda) else node.name
        outer = scope.parent if scope.owner and scope.parent else scope  # a class's names are not its methods'
        return Function(node, outer, self.machine.path, defaults, scope.owner, {"__name__": name})

    on_lambda = function_of

    # Comprehensions

    def _rounds(self, clauses: list[ast.comprehension], source: Value, scope: Scope) -> Iterator[None]:
        for item in self.iterate(source):
            self.assign(clauses[0].target, item, scope)
            if not all(self.truthy(self.evaluate(test, scope)) for test in clauses[0].ifs):
                continue
            if len(clauses) == 1:
                yield None
            else:
                yield from self._rounds(clauses[1:], self.evaluate(clauses[1].iter, scope), scope)

    def on_list_comp(self, node: Comprehension, scope: Scope) -> Value:
        source = self.walkable(self.evaluate(node.generators[0].iter, scope))
        if not is_vague(source):
            return self._comprehension(node, source, scope)
        if self._calls_own_code(node, scope) and not self.machine.decide(
            "whether a list that cannot be known is empty"
        ):
            self.call_on_unknown([self._comprehension(node, [UNKNOWN], scope)])
        return UNKNOWN

    def _calls_own_code(self, node: ast.AST, scope: Scope) -> bool:
        """Which could print, raise or exit."""
        called = (part.func for part in ast.walk(node) if isinstance(part, ast.Call))
        names = (getattr(part.value if isinstance(part, ast.Attribute) else part, "id", "") for part in called)
        return any(name in ("print", "sys") or type(scope.value_of(name)) in (Function, Instance) for name in names)

    def _comprehension(self, node: Comprehension, source: Value, scope: Scope) -> Value:
        own = Scope(scope, is_comprehension=True)
        rounds = self._rounds(node.generators, source, own)
        if isinstance(node, ast.DictComp):
            key, value = (node.key, node.value) if node.value else (None, node.key)
            return self._dict_of([*self._pairs(key, value, own) for _ in rounds])
        if isinstance(node.elt, ast.Starred):
            items = (*self.iterate(self.evaluate(node.elt.value, own)) for _ in rounds)
        else:
            items = (self.evaluate(node.elt, own) for _ in rounds)
        if isinstance(node, ast.GeneratorExp):
            return Cursor(self.host.within(self.machine.path, items))
        return operators.set_of(self, items) if isinstance(node, ast.SetComp) else list(items)

    on_set_comp = on_dict_comp = on_generator_exp = on_list_comp

    # Operators

    def on_bool_op(self, node: ast.BoolOp, scope: Scope) -> Value:
        is_or = isinstance(node.op, ast.Or)
        for part in node.values[:-1]:
            value = self.evaluate(part, scope)
            if value is UNKNOWN and is_or and part is node.values[-2] and _is_empty_literal(node.values[-1]):
                return UNKNOWN  # `unknown or ""` needs no branch
            if self.truthy(value) == is_or:
                return value
        return self.evaluate(node.values[-1], scope)

    def holds(self, test: ast.expr, scope: Scope) -> bool:
        """Whether a condition is met, with one branch for each unknown part of it."""
        if isinstance(test, ast.BoolOp):
            return (any if isinstance(test.op, ast.Or) else all)(self.holds(part, scope) for part in test.values)
        return self.truthy(self.evaluate(test, scope))

    def on_if_exp(self, node: ast.IfExp, scope: Scope) -> Value:
        return self.evaluate(node.body if self.holds(node.test, scope) else node.orelse, scope)

    def on_unary_op(self, node: ast.UnaryOp, scope: Scope) -> Value:
        value = self.evaluate(node.operand, scope)
        if isinstance(node.op, ast.Not):
            return texts.negation(self.truth(value))
        return UNKNOWN if is_vague(value) else self.natively(_SIGNS[type(node.op)], plain(value))

    def on_bin_op(self, node: ast.BinOp, scope: Scope) -> Value:
        left = self.evaluate(node.left, scope)
        return operators.arithmetic(self, type(node.op), left, self.evaluate(node.right, scope))

    def on_compare(self, node: ast.Compare, scope: Scope) -> Value:
        left = self.evaluate(node.left, scope)
        result: texts.Maybe = True
        for kind, part in zip(node.ops, node.comparators, strict=True):
            right = self.evaluate(part, scope)
            answer = operators.compare(self, type(kind), left, right)
            if answer is False:
                return False
            left, result = right, result if answer is True else answer
        return result

    # Members and calls

    def on_attribute(self, node: ast.Attribute, scope: Scope) -> Value:
        return self.attribute(self.evaluate(node.value, scope), node.attr)

    def on_subscript(self, node: ast.Subscript, scope: Scope) -> Value:
        return operators.item_of(self, self.evaluate(node.value, scope), self.evaluate(node.slice, scope))

    def _keywords(self, nodes: list[ast.keyword], scope: Scope) -> dict[str, Value]:
        keywords: dict[str, Value] = {}
        for node in nodes:
            value = self.evaluate(node.value, scope)
            if not node.arg and not (isinstance(value, dict) and all(type(key) is str for key in value)):
                raise LostError("it passes keyword arguments that cannot be known")
            keywords.update({node.arg: value} if node.arg else value)
        self.host.allow_items(len(keywords))
        return keywords

    def on_call(self, node: ast.Call, scope: Scope) -> Value:
        receiver = MISSING
        if isinstance(node.func, ast.Attribute):
            receiver = self.evaluate(node.func.value, scope)
            function = self.attribute(receiver, node.func.attr)
        elif isinstance(node.func, ast.Name) and node.func.id == "super" and "super()" in scope.variables:
            return Super(*(self._items(node.args, scope) or scope.variables["super()"]))
        else:
            function = self.evaluate(node.func, scope)
        arguments, keywords = (
            self._items(node.args, scope),
            self._keywords(node.keywords, scope) if node.keywords else {},
        )
        self.machine.line = node.lineno
        if arguments is None:
            raise LostError("it passes arguments that cannot be known")
        if receiver is UNKNOWN:
            return self.call_on_unknown((*arguments, *keywords.values()))
        return self.call(function, arguments, keywords)

    def on_await(self, node: ast.Await, scope: Scope) -> Value:
        value = self.evaluate(node.value, scope)
        return finish(value.running) if type(value) is Awaitable else value
