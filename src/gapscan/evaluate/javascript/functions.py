"""Calling a program's own functions, and building its classes."""

from collections.abc import Generator, Sequence

from gapscan.evaluate.javascript.objects import (
    UNDEFINED,
    Array,
    Class,
    Closure,
    Cursor,
    Native,
    Object,
    Opaque,
    Scope,
    Value,
)
from gapscan.evaluate.javascript.statements import Statements
from gapscan.evaluate.javascript.syntax import Syntax, body_of
from gapscan.evaluate.machine import LostError
from gapscan.evaluate.scripting.control import finish
from gapscan.evaluate.values import UNKNOWN

_FIELDS = ("field_definition", "public_field_definition")


def _parameters(function: Syntax) -> list[Syntax]:
    listed = function.fields.get("parameters")
    declared = listed.children if listed else [function.fields["parameter"]]
    return [parameter for parameter in declared if parameter.fields.get("pattern", parameter).kind != "this"]


def _is_field(parameter: Syntax) -> bool:
    """TypeScript's `constructor(private name: string)`."""
    return "accessibility_modifier" in parameter.words or "readonly" in parameter.words


class Functions(Statements):
    def run_closure(self, closure: Closure, this: Value, arguments: Sequence[Value]) -> Value:
        scope = Scope(closure.scope)
        if closure.syntax.kind != "arrow_function":
            scope.variables.update({"this": this, "arguments": Array(list(arguments)), "super": closure.home})
        return self._start(closure, scope, arguments)

    def _start(self, closure: Closure, scope: Scope, arguments: Sequence[Value]) -> Value:
        words = closure.syntax.words
        running = self.host.within(closure.path, self._run_body(closure, scope, arguments))
        if "*" in words:
            if "async" in words:
                raise LostError("asynchronous generators are not modelled")
            return Cursor(running)
        return self.loop.start(running) if "async" in words else finish(running)

    def _run_body(self, closure: Closure, scope: Scope, arguments: Sequence[Value]) -> Generator[Value, Value, Value]:
        body = body_of(closure.syntax)
        scope.variables.update(dict.fromkeys(body.variables, UNDEFINED))
        for index, parameter in enumerate(_parameters(closure.syntax)):
            pattern = parameter.fields.get("pattern", parameter)
            if pattern.kind == "rest_pattern":
                pattern, value = pattern.children[0], Array(list(arguments[index:]))
            else:
                given = arguments[index] if index < len(arguments) else UNDEFINED
                value = self.or_default(given, parameter.fields.get("value"), scope)
            self.bind(pattern, value, scope, scope.variables.__setitem__)
            if _is_field(parameter) and "this" in scope.variables:
                self.put(scope.variables["this"], pattern.value, value)
        if body.code.kind != "statement_block":
            self.machine.line = body.code.line
            return (yield from self.value_of(body.code, scope))
        jump = yield from self.run_block(body.code.children, scope)
        return jump.value if jump else UNDEFINED

    # Classes

    def on_class(self, node: Syntax, scope: Scope) -> Value:
        heritage = next((child for child in node.children if child.kind == "class_heritage"), None)
        parent = self.evaluate(heritage.children[0], scope) if heritage and heritage.children else None
        if parent is not None and not isinstance(parent, Object):
            raise LostError("it extends a class that is not modelled")
        name, own = node.fields["name"].value if "name" in node.fields else "", Scope(scope)
        made = own.variables[name] = own.variables["this"] = Class(name, parent, own, self.machine.path)
        prototype = Object({"constructor": made}, parent and self.prototype_of(parent))
        made.properties["prototype"] = prototype
        for member in node.fields["body"].children:
            self._add_member(made, prototype, member)
        return made

    def on_class_declaration(self, node: Syntax, scope: Scope) -> None:
        scope.variables[node.fields["name"].value] = self.on_class(node, scope)

    on_abstract_class_declaration = on_class_declaration

    def _add_member(self, made: Class, prototype: Object, member: Syntax) -> None:
        is_static = "static" in member.words or "static get" in member.words
        if member.kind in _FIELDS:
            key = self.key_of(member.fields.get("property") or member.fields["name"], made.scope)
            if is_static:
                made.properties[key] = self.or_default(UNDEFINED, member.fields.get("value"), made.scope)
            elif "declare" not in member.words and "abstract" not in member.words:
                made.fields.append((key, member.fields.get("value")))
        elif member.kind == "class_static_block":
            finish(self.run(member.fields["body"], made.scope))
        elif member.kind != "method_definition" or "decorator" in member.fields:
            raise LostError(f"JavaScript's {member.kind.replace('_', ' ')} is not modelled")
        elif member.fields["name"].value == "constructor":
            made.constructor = Closure(member, made.scope, made.path, prototype)
        else:
            self.define_method(made if is_static else prototype, member, made.scope)

    def prototype_of(self, function: Object) -> Object:
        prototype = self.get(function, "prototype")
        if not isinstance(prototype, Object):
            raise LostError("a prototype that is not an object is not modelled")
        return prototype

    def construct(self, function: Value, arguments: Sequence[Value]) -> Value:
        if type(function) is Opaque:
            return self.call_opaque(function, arguments)
        if function is UNKNOWN or (isinstance(function, Native) and not function.is_class):
            raise LostError("it builds an object that is not modelled")
        if not isinstance(function, Class | Closure | Native):
            self.fail("TypeError", "the value is not a constructor")
        return self._build(function, arguments, self.prototype_of(function))

    def _build(self, function: Value, arguments: Sequence[Value], prototype: Object) -> Value:
        self.machine.step()
        if isinstance(function, Class):
            return self._build_instance(function, arguments, prototype)
        if isinstance(function, Closure):
            result = self.call(function, this := Object(None, prototype), arguments)
            return result if isinstance(result, Object) else this
        made = self.call(function, UNDEFINED, arguments)
        if isinstance(made, Object) and prototype is not function.properties["prototype"]:
            self.require_changeable(made)
            made.prototype = prototype
        return made

    def _build_instance(self, made: Class, arguments: Sequence[Value], prototype: Object) -> Value:
        scope = Scope(made.scope, {"new.class": made, "new.prototype": prototype})
        if made.parent is None or made.constructor is None:
            self.call_super(scope, list(arguments))
        if made.constructor is not None:
            scope.variables.update({"arguments": Array(list(arguments)), "super": made.constructor.home})
            result = self._start(made.constructor, scope, arguments)
            if isinstance(result, Object):
                return result
        return self.look_up("this", scope)

    def call_super(self, scope: Scope, arguments: list[Value]) -> Value:
        holder = scope.holder("new.class")
        if holder is None:
            self.fail("SyntaxError", "'super' keyword unexpected here")
        made, prototype = holder.variables["new.class"], holder.variables["new.prototype"]
        this = self._build(made.parent, arguments, prototype) if made.parent else Object(None, prototype)
        holder.variables["this"] = this
        for parameter in filter(_is_field, _parameters(made.constructor.syntax) if made.constructor else ()):
            name = parameter.fields["pattern"].value
            self.put(this, name, holder.variables.get(name, UNDEFINED))
        for key, initial in made.fields:
            self.put(this, key, self.or_default(UNDEFINED, initial, Scope(made.scope, {"this": this})))
        return this
