"""Python's statements. Those that hold others run as generators, so that `yield` can set them aside."""

import ast
from collections.abc import Callable, Generator, Iterator
from typing import Any

from gapscan.evaluate.machine import LostError
from gapscan.evaluate.python import operators
from gapscan.evaluate.python.errors import ERRORS, is_error
from gapscan.evaluate.python.expressions import Expressions
from gapscan.evaluate.python.matching import matches
from gapscan.evaluate.python.names import changed_names
from gapscan.evaluate.python.objects import MISSING, Class, Instance, Module, Scope, Set, Value, is_unknown, is_vague
from gapscan.evaluate.scripting.control import Jump, ThrownError
from gapscan.evaluate.values import UNKNOWN

Running = Generator[Value, Value, Jump | None]


class Statements(Expressions):
    def run_block(self, statements: list[ast.stmt], scope: Scope) -> Running:
        machine = self.machine
        for node in statements:
            machine.line = node.lineno
            machine.step()
            if compound := _COMPOUND.get(type(node)):
                jump = yield from compound(self, node, scope)
            elif type(node) is ast.Expr and isinstance(node.value, ast.Yield | ast.YieldFrom):
                yield from self._yield(node.value, scope)
                continue
            else:
                jump = self.evaluate(node, scope)
            if jump:
                return jump
        return None

    def _yield(self, node: ast.Yield | ast.YieldFrom, scope: Scope) -> Generator[Value, Value]:
        value = node.value and self.evaluate(node.value, scope)
        yield from self.iterate(value) if isinstance(node, ast.YieldFrom) else [value]

    # Simple statements

    def on_expr(self, node: ast.Expr, scope: Scope) -> None:
        self.evaluate(node.value, scope)

    def on_pass(self, node: ast.stmt, scope: Scope) -> None:
        return None

    on_global = on_nonlocal = on_type_alias = on_pass

    def on_break(self, node: ast.Break | ast.Continue, scope: Scope) -> Jump:
        return Jump("break" if isinstance(node, ast.Break) else "continue")

    on_continue = on_break

    def on_return(self, node: ast.Return, scope: Scope) -> Jump:
        if isinstance(node.value, ast.Constant):
            self.host.returns(node.value.value)
        return Jump("return", node.value and self.evaluate(node.value, scope))

    def on_assign(self, node: ast.Assign, scope: Scope) -> None:
        value = self.evaluate(node.value, scope)
        for target in node.targets:
            self.assign(target, value, scope)

    def on_ann_assign(self, node: ast.AnnAssign, scope: Scope) -> None:
        if scope.owner and isinstance(node.target, ast.Name) and "ClassVar" not in ast.dump(node.annotation):
            scope.owner.fields.append(node.target.id)
        if node.value:
            self.assign(node.target, self.evaluate(node.value, scope), scope)

    def on_aug_assign(self, node: ast.AugAssign, scope: Scope) -> None:
        target = node.target
        if isinstance(target, ast.Subscript):  # evaluate its parts once
            parts = (ast.Constant(self.evaluate(part, scope)) for part in (target.value, target.slice))
            target = ast.Subscript(*parts, ast.Store())  # type: ignore[call-arg,arg-type]
        current, change = self.evaluate(target, scope), self.evaluate(node.value, scope)
        if isinstance(current, list) and isinstance(node.op, ast.Add) and not is_unknown(change):
            current.extend(list(self.iterate(change)))
            return
        result = operators.arithmetic(self, type(node.op), current, change)
        if type(current) is Set and type(result) is Set and not current.is_frozen:
            current.items = result.items
        elif isinstance(current, dict) and isinstance(result, dict):
            current.update(result)
        else:
            self.assign(target, result, scope)

    def on_delete(self, node: ast.Delete, scope: Scope) -> None:
        for target in node.targets:
            if isinstance(target, ast.Name):
                self.home_of(target.id, scope).variables.pop(target.id, None)
            elif isinstance(target, ast.Subscript):
                operators.delete_item(self, self.evaluate(target.value, scope), self.evaluate(target.slice, scope))
            else:
                raise LostError("this use of `del` is not modelled")

    def on_assert(self, node: ast.Assert, scope: Scope) -> None:
        if not self.holds(node.test, scope):
            self.fail("AssertionError", *([self.evaluate(node.msg, scope)] if node.msg else []))

    def on_raise(self, node: ast.Raise, scope: Scope) -> None:
        if node.exc is None:
            raise self.handling[-1] if self.handling else self.fail("RuntimeError", "No active exception to reraise")
        error = self.evaluate(node.exc, scope)
        error = self.call(error, ()) if type(error) is Class else error
        if not is_error(error) and not is_unknown(error):
            self.fail("TypeError", "exceptions must derive from BaseException")
        raise self.thrown(error)

    # Branches and loops

    def _if(self, node: ast.If, scope: Scope) -> Running:
        return self.run_block(node.body if self.holds(node.test, scope) else node.orelse, scope)

    def _match(self, node: ast.Match, scope: Scope) -> Running:
        value = self.evaluate(node.subject, scope)
        for case in node.cases:
            if matches(self, case.pattern, value, scope) and (case.guard is None or self.holds(case.guard, scope)):
                return self.run_block(case.body, scope)
        return self.run_block([], scope)

    def _loop(self, node: ast.While | ast.For, scope: Scope) -> Running:
        for _ in self._loop_rounds(node, scope):
            jump = yield from self.run_block(node.body, scope)
            if jump and jump.kind != "continue":
                return jump if jump.kind == "return" else None
        return (yield from self.run_block(node.orelse, scope))

    def _loop_rounds(self, node: ast.While | ast.For, scope: Scope) -> Iterator[None]:
        if isinstance(node, ast.While):
            while self.holds(node.test, scope):
                yield
        elif not is_vague(source := self.walkable(self.evaluate(node.iter, scope))):
            for item in self.iterate(source):
                self.assign(node.target, item, scope)
                yield
        elif not self.machine.decide("whether a list that cannot be known is empty"):
            # One round stands for any number: whatever the body changes is unknown before and after it.
            self._forget(node, scope)
            self.assign(node.target, UNKNOWN, scope)
            yield
            self._forget(node, scope)

    def _forget(self, node: ast.For, scope: Scope) -> None:
        for name, attribute in changed_names(node.body):
            holder = self.home_of(name, scope).holder(name)
            value = holder.variables.get(name)
            if attribute and type(value) is Instance:
                value.attributes[attribute] = UNKNOWN
            elif type(value) is not Module:
                holder.variables[name] = UNKNOWN

    # Exceptions

    def _try(self, node: ast.Try, scope: Scope) -> Running:
        jump, failure = None, None
        try:
            jump = yield from self._try_and_handle(node, scope)
        except ThrownError as error:
            failure = error
        if last := (yield from self.run_block(node.finalbody, scope)):
            return last
        if failure:
            raise failure
        return jump

    def _catches(self, handler: ast.ExceptHandler, error: Value, scope: Scope) -> bool:
        if handler.type is None:
            return True
        wanted = self.evaluate(handler.type, scope)
        kinds = wanted if type(wanted) is tuple else (wanted,)
        if is_unknown(error):
            return ERRORS["Exception"] in kinds or ERRORS["BaseException"] in kinds or self.host.settle(UNKNOWN)
        return any(self.is_instance(error, kind) is True for kind in kinds)

    def _try_and_handle(self, node: ast.Try, scope: Scope) -> Running:
        try:
            jump = yield from self.run_block(node.body, scope)
        except ThrownError as error:
            failure = error
        else:
            return jump or (yield from self.run_block(node.orelse, scope))
        handler = next((one for one in node.handlers if self._catches(one, failure.value, scope)), None)
        if handler is None:
            raise failure
        if handler.name:
            self.store(handler.name, failure.value, scope)
        self.handling.append(failure)
        try:
            return (yield from self.run_block(handler.body, scope))
        finally:
            self.handling.pop()

    def _with(self, node: ast.With, scope: Scope, index: int = 0) -> Running:
        if index == len(node.items):
            return (yield from self.run_block(node.body, scope))
        item = node.items[index]
        manager = self.evaluate(item.context_expr, scope)
        entered = UNKNOWN if is_unknown(manager) else self.special(manager, "__enter__")
        if entered is MISSING:
            raise LostError("this use of `with` is not modelled")
        if item.optional_vars:
            self.assign(item.optional_vars, entered, scope)
        try:
            jump = yield from self._with(node, scope, index + 1)
        except ThrownError as error:
            kind = UNKNOWN if is_unknown(error.value) else error.value.kind
            if is_unknown(manager) or not self.truthy(self.call_method(manager, "__exit__", kind, error.value, None)):
                raise
            return None
        self.special(manager, "__exit__", None, None, None)
        return jump


_COMPOUND: dict[type, Callable[[Statements, Any, Scope], Running]] = {
    ast.If: Statements._if,
    ast.Match: Statements._match,
    ast.While: Statements._loop,
    ast.For: Statements._loop,
    ast.Try: Statements._try,
    ast.With: Statements._with,
}
