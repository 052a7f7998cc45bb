"""A program's own functions and classes."""

import ast
from collections.abc import Generator, Sequence

from gapscan.evaluate.python.names import names_in
from gapscan.evaluate.python.objects import COMPLETE, MISSING, Awaitable, Class, Cursor, Function, Opaque, Scope, Value
from gapscan.evaluate.python.runtime import Keywords
from gapscan.evaluate.python.statements import Statements
from gapscan.evaluate.scripting.control import finish

MOST_ANCESTORS = 50

_ONLY_FOR_TYPING = ("typing.", "typing_extensions.", "abc.")
_UNMODELLED_METHODS = ("__new__", "__getattribute__", "__init_subclass__", "__get__", "__ne__", "__format__")


class Definitions(Statements):
    def _decorate(self, node: ast.FunctionDef | ast.AsyncFunctionDef | ast.ClassDef, made: Value, scope: Scope) -> None:
        for decorator in reversed([self.evaluate(part, scope) for part in node.decorator_list]):
            made = self.call(decorator, (made,))
        self.store(node.name, made, scope)

    def on_function_def(self, node: ast.FunctionDef | ast.AsyncFunctionDef, scope: Scope) -> None:
        self._decorate(node, self.function_of(node, scope), scope)

    on_async_function_def = on_function_def

    def run_function(self, function: Function, arguments: Sequence[Value], keywords: Keywords) -> Value:
        names = names_in(function.node)
        scope = Scope(function.scope, self._bind(function, arguments, keywords), names)
        if function.owner and arguments:
            scope.variables["super()"] = function.owner, arguments[0]
        running = self.host.within(function.path, self._run_body(function.node.body, scope))
        if names.yields:
            return Cursor(running)
        return Awaitable(running) if isinstance(function.node, ast.AsyncFunctionDef) else finish(running)

    def _run_body(self, body: list[ast.stmt] | ast.expr, scope: Scope) -> Generator[Value, Value, Value]:
        if not isinstance(body, list):
            self.machine.line = body.lineno
            return self.evaluate(body, scope)
        jump = yield from self.run_block(body, scope)
        return jump and jump.value

    def _bind(self, function: Function, arguments: Sequence[Value], keywords: Keywords) -> dict[str, Value]:
        signature = function.node.args
        positional = [parameter.arg for parameter in (*signature.posonlyargs, *signature.args)]
        names = [*positional, *(parameter.arg for parameter in signature.kwonlyargs)]
        self.machine.step(len(names) >> 2)
        bound, extra = dict(zip(positional, arguments, strict=False)), {}
        for name, value in keywords.items():
            if name not in names[len(signature.posonlyargs) :]:
                extra[name] = value
            elif bound.setdefault(name, value) is not value:
                self.fail("TypeError", f"got multiple values for argument '{name}'")
        bound = function.defaults | bound
        is_surplus = (len(arguments) > len(positional) and not signature.vararg) or (extra and not signature.kwarg)
        if is_surplus or len(bound) < len(names):
            self.fail("TypeError", f"wrong arguments for {function.attributes['__name__']}()")
        if signature.vararg:
            bound[signature.vararg.arg] = tuple(arguments[len(positional) :])
        if signature.kwarg:
            bound[signature.kwarg.arg] = extra
        return bound

    def on_class_def(self, node: ast.ClassDef, scope: Scope) -> None:
        given = [self.evaluate(base, scope) for base in node.bases]
        bases = [base for base in given if not (type(base) is Opaque and base.name.startswith(_ONLY_FOR_TYPING))]
        if not all(type(base) is Class and len(base.order) < MOST_ANCESTORS for base in bases):
            self.store(node.name, Opaque(node.name), scope)
            return
        made = Class(node.name, tuple(bases), is_own=True)
        finish(self.run_block(node.body, Scope(scope, made.attributes, owner=made)))
        if (complete := made.find(COMPLETE)) is not MISSING:
            self.call(complete, (made,))
        elif any(base.create and base.name != "object" for base in made.order):
            self.store(node.name, Opaque(node.name), scope)
            return
        is_modelled = not any(name in made.attributes for name in _UNMODELLED_METHODS)
        self._decorate(node, made if is_modelled else Opaque(node.name), scope)
