"""JavaScript's statements. They run as Python generators, so that `await` and `yield` can set them aside."""

from collections.abc import Callable, Generator, Iterator

from msgspec.structs import replace

from gapscan.evaluate.javascript.expressions import SHORT_CIRCUITS, Binder, Expressions
from gapscan.evaluate.javascript.objects import (
    ASYNC_ITERATOR,
    UNDEFINED,
    Closure,
    Cursor,
    Object,
    Scope,
    Value,
    is_vague,
)
from gapscan.evaluate.javascript.operators import strictly_equal
from gapscan.evaluate.javascript.syntax import Syntax, constant
from gapscan.evaluate.machine import LostError
from gapscan.evaluate.scripting.control import Jump, ThrownError
from gapscan.evaluate.values import UNKNOWN

Running = Generator[Value, Value, Jump | None]
Labels = tuple[str, ...]

_HOISTED = ("function_declaration", "generator_function_declaration")
_IN_ORDER = ("arguments", "array", "binary_expression", "template_string", "sequence_expression")


def _spelled_out(node: Syntax) -> Syntax:
    """`a += b` as `a = a + b`."""
    value = replace(node, kind="binary_expression", words=(node.words[0][:-1],))
    left = node.children[0]
    return replace(node, kind="assignment_expression", children=[left, value], fields={"left": left, "right": value})


def _ends_loop(jump: Jump | None, labels: Labels) -> bool:
    return jump is not None and not (jump.kind == "continue" and (jump.value is None or jump.value in labels))


def _after_break(jump: Jump | None) -> Jump | None:
    return None if jump and jump.kind == "break" and jump.value is None else jump


class Statements(Expressions):
    # Pausing

    def value_of(self, node: Syntax, scope: Scope) -> Generator[Value, Value, Value]:
        if node.pauses:
            node = yield from self._without_pauses(node, scope)
        return self.evaluate(node, scope)

    def _without_pauses(self, node: Syntax, scope: Scope) -> Generator[Value, Value, Syntax]:
        """The same expression, with each `await` and `yield` in it carried out and replaced by its result."""
        if node.kind in ("await_expression", "yield_expression"):
            value = (yield from self.value_of(node.children[0], scope)) if node.children else UNDEFINED
            if "*" not in node.words:
                sent = yield value
                return constant(sent if node.kind == "await_expression" else UNDEFINED, node.line)
            yield from self.iterate(value)
            return constant(UNDEFINED, node.line)
        if node.kind == "ternary_expression":
            holds = self.truthy((yield from self.value_of(node.fields["condition"], scope)))
            chosen = node.fields["consequence" if holds else "alternative"]
            return constant((yield from self.value_of(chosen, scope)), node.line)
        if node.kind == "binary_expression" and node.words[0] in SHORT_CIRCUITS:
            value = yield from self.value_of(node.fields["left"], scope)
            if not self.stops_at(node.words[0], value):
                value = yield from self.value_of(node.fields["right"], scope)
            return constant(value, node.line)
        if node.kind == "augmented_assignment_expression" and node.children[0].kind == "identifier":
            return (yield from self._without_pauses(_spelled_out(node), scope))
        done, waiting = {}, sum(child.pauses for child in node.children)
        for child in node.children:
            done[child] = (yield from self._without_pauses(child, scope)) if child.pauses else child
            waiting -= child.pauses
            if waiting and node.kind in _IN_ORDER and child.kind not in ("spread_element", "elision"):
                done[child] = constant(self.evaluate(done[child], scope), child.line)
        fields = {name: done[child] for name, child in node.fields.items()}
        return replace(node, children=list(done.values()), fields=fields, pauses=False)

    # Blocks

    def run_block(self, statements: list[Syntax], scope: Scope) -> Running:
        self.hoist(statements, scope)
        return self.run_all(statements, scope)

    def hoist(self, statements: list[Syntax], scope: Scope) -> None:
        for statement in statements:
            declared = statement.fields.get("declaration", statement)
            if declared.kind in _HOISTED:
                scope.variables[declared.fields["name"].value] = Closure(declared, scope, self.machine.path)

    def run_all(self, statements: list[Syntax], scope: Scope) -> Running:
        for statement in statements:
            if jump := (yield from self.run(statement, scope)):
                return jump
        return None

    def run(self, node: Syntax, scope: Scope, labels: Labels = ()) -> Running:
        self.machine.line = node.line
        self.machine.step()
        if node.kind in _HOISTED or node.kind in ("empty_statement", "import_statement", "debugger_statement"):
            return None
        run: Callable[[Syntax, Scope, Labels], Running] | None = getattr(self, f"run_{node.kind}", None)
        if run:
            return (yield from run(node, scope, labels))
        yield from self.value_of(node, scope)
        return None

    def run_statement_block(self, node: Syntax, scope: Scope, labels: Labels) -> Running:
        return self.run_block(node.children, Scope(scope))

    def run_expression_statement(self, node: Syntax, scope: Scope, labels: Labels) -> Running:
        yield from self.value_of(node.children[0], scope)
        return None

    def _declarer(self, words: tuple[str, ...], scope: Scope) -> Binder:
        def declare(name: str, value: Value) -> None:
            scope.variables[name] = value
            if "const" in words:
                scope.constants.add(name)

        if "let" in words or "const" in words:
            return declare
        return lambda name, value: self.set_variable(name, value, scope)

    def run_lexical_declaration(self, node: Syntax, scope: Scope, labels: Labels) -> Running:
        declare = self._declarer(node.words, scope)
        for declarator in node.children:
            initial = declarator.fields.get("value")
            if initial or "var" not in node.words:
                value = (yield from self.value_of(initial, scope)) if initial else UNDEFINED
                self.bind(declarator.fields["name"], value, scope, declare)
        return None

    run_variable_declaration = run_lexical_declaration

    def on_enum_declaration(self, node: Syntax, scope: Scope) -> None:
        members, own, following = Object(), Scope(scope), 0
        for member in node.fields["body"].children:
            name = self.key_of(member.fields.get("name", member), scope)
            value = self.evaluate(member.fields["value"], own) if "value" in member.fields else following
            members.properties[name] = own.variables[name] = value
            if type(value) is int:
                members.properties[str(value)], following = name, value + 1
        scope.variables[node.fields["name"].value] = members

    # Jumps

    def run_return_statement(self, node: Syntax, scope: Scope, labels: Labels) -> Running:
        value = (yield from self.value_of(node.children[0], scope)) if node.children else UNDEFINED
        if node.children and node.children[0].kind == "constant":
            self.host.returns(value)
        return Jump("return", value)

    def run_throw_statement(self, node: Syntax, scope: Scope, labels: Labels) -> Running:
        raise self.thrown((yield from self.value_of(node.children[0], scope)))

    def run_break_statement(self, node: Syntax, scope: Scope, labels: Labels) -> Running:
        yield from ()
        return Jump("break" if "break" in node.words else "continue", node.children[0].value if node.children else None)

    run_continue_statement = run_break_statement

    def run_labeled_statement(self, node: Syntax, scope: Scope, labels: Labels) -> Running:
        label = node.fields["label"].value
        jump = yield from self.run(node.fields["body"], scope, (*labels, label))
        return None if jump and jump.kind == "break" and jump.value == label else jump

    def run_try_statement(self, node: Syntax, scope: Scope, labels: Labels) -> Running:
        finalizer, jump, failure = node.fields.get("finalizer"), None, None
        try:
            jump = yield from self._run_guarded(node, scope)
        except ThrownError as error:
            failure = error
        if finalizer and (last := (yield from self.run(finalizer.fields["body"], scope))):
            return last
        if failure:
            raise failure
        return jump

    def _run_guarded(self, node: Syntax, scope: Scope) -> Running:
        handler = node.fields.get("handler")
        try:
            return (yield from self.run(node.fields["body"], scope))
        except ThrownError as error:
            if handler is None:
                raise
            caught = error.value
        own = Scope(scope)
        if parameter := handler.fields.get("parameter"):
            self.bind(parameter, caught, own, own.variables.__setitem__)
        return (yield from self.run(handler.fields["body"], own))

    # Branches

    def run_if_statement(self, node: Syntax, scope: Scope, labels: Labels) -> Running:
        holds = self.truthy((yield from self.value_of(node.fields["condition"], scope)))
        branch = node.fields.get("consequence" if holds else "alternative")
        return (yield from self.run(branch, scope)) if branch else None

    def run_switch_statement(self, node: Syntax, scope: Scope, labels: Labels) -> Running:
        value, cases = (yield from self.value_of(node.fields["value"], scope)), node.fields["body"].children
        start = next((index for index, case in enumerate(cases) if case.kind == "switch_default"), len(cases))
        for index, case in enumerate(cases):
            test = case.fields.get("value")
            if test and self.host.settle(strictly_equal(value, self.evaluate(test, scope))):
                start = index
                break
        statements = [part for case in cases[start:] for part in case.children if part is not case.fields.get("value")]
        return _after_break((yield from self.run_block(statements, Scope(scope))))

    # Loops

    def _holds(self, condition: Syntax | None, scope: Scope) -> Generator[Value, Value, bool]:
        if condition is None or condition.kind == "empty_statement":
            return True
        inner = condition.children[0] if condition.kind == "expression_statement" else condition
        return self.truthy((yield from self.value_of(inner, scope)))

    def run_for_statement(self, node: Syntax, scope: Scope, labels: Labels) -> Running:
        scope, increment = Scope(scope), node.fields.get("increment")
        if initializer := node.fields.get("initializer"):
            yield from self.run(initializer, scope)
        is_first_free = node.kind == "do_statement"
        while is_first_free or (yield from self._holds(node.fields.get("condition"), scope)):
            jump, is_first_free = (yield from self.run(node.fields["body"], scope)), False
            if _ends_loop(jump, labels):
                return _after_break(jump)
            scope = replace(scope, variables=dict(scope.variables))  # closures keep the values of their own round
            if increment:
                yield from self.value_of(increment, scope)
        return None

    run_while_statement = run_do_statement = run_for_statement

    def run_for_in_statement(self, node: Syntax, scope: Scope, labels: Labels) -> Running:
        source = yield from self.value_of(node.fields["right"], scope)
        for item in self._rounds(node, source, scope):
            own = Scope(scope)
            value = (yield item) if "await" in node.words else item
            self.bind(node.fields["left"], value, own, self._declarer(node.words, own))
            jump = yield from self.run(node.fields["body"], own)
            if _ends_loop(jump, labels):
                return _after_break(jump)
        return None

    def _rounds(self, node: Syntax, source: Value, scope: Scope) -> Iterator[Value]:
        if "await" in node.words and isinstance(source, Object) and self.has(source, ASYNC_ITERATOR) is True:
            source = self.call_method(source, ASYNC_ITERATOR)
            if not isinstance(source, Cursor) and source is not UNKNOWN:
                raise LostError("this asynchronous iterator is not modelled")
        if is_vague(source):
            return self.unknown_rounds(node.fields["body"], scope)
        return iter(self.keys(source)) if "in" in node.words else self.iterate(source)
