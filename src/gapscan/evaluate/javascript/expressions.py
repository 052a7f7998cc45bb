"""JavaScript's expressions, and the patterns that take values apart."""

from abc import abstractmethod
from collections.abc import Callable

from msgspec.structs import replace

from gapscan.evaluate.javascript.numbers import int32, normal, parse_number
from gapscan.evaluate.javascript.objects import (
    UNDEFINED,
    Accessor,
    Array,
    Closure,
    Object,
    RegExp,
    Scope,
    Value,
    is_nullish,
    is_vague,
)
from gapscan.evaluate.javascript.operators import binary, type_of
from gapscan.evaluate.javascript.runtime import Runtime
from gapscan.evaluate.javascript.syntax import Syntax, cooked, is_chain
from gapscan.evaluate.machine import LostError
from gapscan.evaluate.scripting import texts
from gapscan.evaluate.scripting.host import Host
from gapscan.evaluate.values import UNKNOWN

SHORT_CIRCUITS = ("&&", "||", "??")
UNDECLARED = "this.undeclared"  # outside strict mode, the scope that takes assignments to undeclared names
_SKIPPED = object()  # the rest of an optional chain, once it has met null

Binder = Callable[[str, Value], None]
Handler = Callable[[Syntax, Scope], Value]


class Expressions(Runtime):
    keeps_places = False

    def __init__(self, host: Host) -> None:
        super().__init__(host)
        self._handlers: dict[str, Handler] = {}

    @abstractmethod
    def call_super(self, scope: Scope, arguments: list[Value]) -> Value: ...

    def evaluate(self, node: Syntax, scope: Scope) -> Value:
        if node.kind == "constant":
            return node.value
        self.machine.budget.steps -= 1
        return (self._handlers.get(node.kind) or self._handler(node.kind))(node, scope)

    def _handler(self, kind: str) -> Handler:
        """Each kind of syntax has the method that is named after it."""
        found: Handler | None = getattr(self, f"on_{kind}", None)
        if found is None:
            raise LostError(f"JavaScript's {kind.replace('_', ' ')} is not modelled")
        self._handlers[kind] = found
        return found

    # Names and literals

    def look_up(self, name: str, scope: Scope) -> Value:
        holder = scope.holder(name)
        return holder.variables[name] if holder else self.global_value(name)

    def on_identifier(self, node: Syntax, scope: Scope) -> Value:
        return self.look_up(node.value, scope)

    on_this = on_undefined = on_shorthand_property_identifier = on_identifier

    def on_meta_property(self, node: Syntax, scope: Scope) -> Value:
        if "import" not in node.words:
            raise LostError("`new.target` is not modelled")
        return self.look_up("import.meta", scope)

    def on_null(self, node: Syntax, scope: Scope) -> Value:
        return {"null": None, "true": True, "false": False}.get(node.kind, UNDEFINED)

    on_true = on_false = on_elision = on_null

    def on_number(self, node: Syntax, scope: Scope) -> Value:
        value = parse_number(node.value.replace("_", ""))
        if value != value or (node.value[0] == "0" and node.value[1:2].isdigit()):
            raise LostError("big integers and old octal numbers are not modelled")
        node.kind, node.value = "constant", value
        return value

    def on_regex(self, node: Syntax, scope: Scope) -> Value:
        flags = node.fields.get("flags")
        return RegExp(node.fields["pattern"].value, flags.value if flags else "", (self.machine.path, node.line))

    def on_template_string(self, node: Syntax, scope: Scope) -> Value:
        pieces = [cooked(node.value[0])]
        for child, raw in zip(node.children, node.value[1:], strict=True):
            pieces += [self.text(self.evaluate(child, scope)), cooked(raw)]
        return self.joined("", pieces)

    def values_of(self, nodes: list[Syntax], scope: Scope) -> list[Value]:
        values: list[Value] = []
        for node in nodes:
            if node.kind == "spread_element":
                values.extend(self.spread(self.evaluate(node.children[0], scope)))
            else:
                values.append(self.evaluate(node, scope))
        self.machine.step(len(values) >> 2)
        return values

    def on_array(self, node: Syntax, scope: Scope) -> Value:
        items: list[Value] = []
        is_known = True
        for child in node.children:
            if child.kind != "spread_element":
                items.append(self.evaluate(child, scope))
            elif (source := self.evaluate(child.children[0], scope)) is UNKNOWN:
                is_known = False
            else:
                items.extend(self.spread(source))
        return self.array(items) if is_known else UNKNOWN

    def key_of(self, node: Syntax, scope: Scope) -> str:
        if node.kind == "computed_property_name":
            return self.text(self.evaluate(node.children[0], scope))
        return self.text(self.evaluate(node, scope) if node.kind == "number" else node.value)

    def on_object(self, node: Syntax, scope: Scope) -> Value:
        made = Object()
        made.places = {} if self.keeps_places else None
        self.machine.step(len(node.children) >> 2)
        for member in node.children:
            if member.kind == "spread_element":
                self.copy_properties(made, self.evaluate(member.children[0], scope))
            elif member.kind == "method_definition":
                self.define_method(made, member, scope)
            else:
                key = self.key_of(member.fields.get("key", member), scope)
                value = self.evaluate(member.fields.get("value", member), scope)
                if is_vague(key):
                    self.spread_unknown(made, UNKNOWN)
                    continue
                made.properties[key] = value
                if made.places is not None:
                    made.places[key] = self.machine.path, member.line
        return made

    def define_method(self, home: Object, node: Syntax, scope: Scope) -> None:
        key, method = self.key_of(node.fields["name"], scope), Closure(node, scope, self.machine.path, home)
        if "get" not in node.words and "static get" not in node.words and "set" not in node.words:
            home.properties[key] = method
            return
        accessor = home.properties[key] if type(home.properties.get(key)) is Accessor else Accessor()
        home.properties[key] = replace(accessor, **{"setter" if "set" in node.words else "getter": method})

    def on_arrow_function(self, node: Syntax, scope: Scope) -> Value:
        if "name" not in node.fields:
            return Closure(node, scope, self.machine.path)
        own = Scope(scope)
        own.variables[node.fields["name"].value] = closure = Closure(node, own, self.machine.path)
        return closure

    on_function_expression = on_generator_function = on_arrow_function

    # Members and calls

    def on_member_expression(self, node: Syntax, scope: Scope) -> Value:
        value = self._link(node, scope)[1]
        return UNDEFINED if value is _SKIPPED else value

    on_subscript_expression = on_call_expression = on_member_expression

    def _member_key(self, node: Syntax, scope: Scope) -> str:
        if node.kind == "member_expression":
            return node.fields["property"].value  # type: ignore[no-any-return]
        return self.text(self.evaluate(node.fields["index"], scope))

    def _link(self, node: Syntax, scope: Scope) -> tuple[Value, Value]:
        """One step of a chain such as `a?.b.c()`: the object that it was read from, and its value."""
        if not is_chain(node):
            return UNDEFINED, self.evaluate(node, scope)
        if node.kind == "call_expression":
            return UNDEFINED, self._call(node, scope)
        if node.fields["object"].kind == "super":
            this = self.look_up("this", scope)
            return this, self.inherited(self.look_up("super", scope), self._member_key(node, scope), this)
        target = self._link(node.fields["object"], scope)[1]
        if target is _SKIPPED or ("?." in node.words and is_nullish(target)):
            return UNDEFINED, _SKIPPED
        return target, self.get(target, self._member_key(node, scope))

    def _call(self, node: Syntax, scope: Scope) -> Value:
        callee = node.fields["function"]
        if callee.kind == "super":
            return self.call_super(scope, self._arguments(node, scope))
        if callee.kind == "import":
            specifier, importer = self._arguments(node, scope)[0], self.machine.path
            return self.loop.promised(lambda: self.import_module(specifier, importer))
        this, function = self._link(callee, scope)
        if function is _SKIPPED or ("?." in node.words and is_nullish(function)):
            return _SKIPPED
        arguments = self._arguments(node, scope)
        self.machine.line = callee.fields.get("property", node).line
        return self.call_on_unknown(arguments) if this is UNKNOWN else self.call(function, this, arguments)

    def _arguments(self, node: Syntax, scope: Scope) -> list[Value]:
        arguments = node.fields.get("arguments")
        if arguments is None:
            return []
        values = self.values_of(arguments.children, scope)
        if arguments.kind != "template_string":
            return values
        strings = Array([cooked(raw) for raw in arguments.value])
        strings.properties["raw"] = Array(list(arguments.value))
        return [strings, *values]

    def on_new_expression(self, node: Syntax, scope: Scope) -> Value:
        return self.construct(self.evaluate(node.fields["constructor"], scope), self._arguments(node, scope))

    # Operators

    def on_sequence_expression(self, node: Syntax, scope: Scope) -> Value:
        return [self.evaluate(child, scope) for child in node.children][-1]

    on_group = on_sequence_expression

    def on_ternary_expression(self, node: Syntax, scope: Scope) -> Value:
        holds = self.truthy(self.evaluate(node.fields["condition"], scope))
        return self.evaluate(node.fields["consequence" if holds else "alternative"], scope)

    def stops_at(self, name: str, left: Value) -> bool:
        """Whether `&&`, `||` or `??` has its answer on the left."""
        return not self.nullish(left) if name == "??" else self.truthy(left) == (name == "||")

    def on_binary_expression(self, node: Syntax, scope: Scope) -> Value:
        name, left = node.words[0], self.evaluate(node.fields["left"], scope)
        if name not in SHORT_CIRCUITS:
            return binary(self, name, left, self.evaluate(node.fields["right"], scope))
        right = node.fields["right"]
        if left is UNKNOWN and right.kind == "constant" and name != "&&" and not right.value:
            return UNKNOWN  # `unknown || ""` needs no branch
        return left if self.stops_at(name, left) else self.evaluate(right, scope)

    def on_unary_expression(self, node: Syntax, scope: Scope) -> Value:
        name, argument = node.words[0], node.fields["argument"]
        if name == "delete":
            return self._delete(argument, scope)
        if name == "typeof" and argument.kind == "identifier" and not self.is_defined(argument.value, scope):
            return "undefined"
        value = self.evaluate(argument, scope)
        if name == "!":
            return texts.negation(self.truth(value))
        if name in ("typeof", "void"):
            return type_of(value) if name == "typeof" else UNDEFINED
        if is_vague(value):
            return UNKNOWN
        number = self.number(value)
        return ~int32(number) if name == "~" else normal(-number) if name == "-" else number

    def _delete(self, node: Syntax, scope: Scope) -> bool:
        target = self.evaluate(node.fields["object"], scope) if "object" in node.fields else None
        if target is UNKNOWN:
            return True
        if (
            type(target) is not Object
            or target.shared
            or target.frozen
            or is_vague(key := self._member_key(node, scope))
        ):
            raise LostError("it deletes something in a way that is not modelled")
        target.properties.pop(key, None)
        return True

    # Assignment

    def set_variable(self, name: str, value: Value, scope: Scope) -> None:
        holder = scope.holder(name) or self.look_up(UNDECLARED, scope)
        if holder is None:
            raise LostError(f"it assigns to `{name}`, which it never declared")
        if name in holder.constants:
            self.fail("TypeError", "Assignment to constant variable.")
        holder.variables[name] = value

    def _reference(self, node: Syntax, scope: Scope) -> tuple[Callable[[], Value], Callable[[Value], None]]:
        """How to read and write what an assignment names, with its parts evaluated once."""
        if node.kind == "group":
            return self._reference(node.children[0], scope)
        if "object" not in node.fields:
            return lambda: self.evaluate(node, scope), lambda value: self.assign(node, value, scope)
        target, key = self.evaluate(node.fields["object"], scope), self._member_key(node, scope)
        return lambda: self.get(target, key), lambda value: self.put(target, key, value)

    def assign(self, pattern: Syntax, value: Value, scope: Scope) -> None:
        self.bind(pattern, value, scope, lambda name, part: self.set_variable(name, part, scope))

    def on_assignment_expression(self, node: Syntax, scope: Scope) -> Value:
        write = self._reference(node.fields["left"], scope)[1]
        write(value := self.evaluate(node.fields["right"], scope))
        return value

    def on_augmented_assignment_expression(self, node: Syntax, scope: Scope) -> Value:
        read, write = self._reference(node.fields["left"], scope)
        name, value = node.words[0][:-1], read()
        if name not in SHORT_CIRCUITS:
            write(value := binary(self, name, value, self.evaluate(node.fields["right"], scope)))
        elif not self.stops_at(name, value):
            write(value := self.evaluate(node.fields["right"], scope))
        return value

    def on_update_expression(self, node: Syntax, scope: Scope) -> Value:
        read, write = self._reference(node.fields["argument"], scope)
        before = binary(self, "-", read(), 0)
        write(after := binary(self, node.words[0][0], before, 1))
        return after if node.value == "prefix" else before

    def bind(self, pattern: Syntax, value: Value, scope: Scope, store: Binder) -> None:
        if pattern.kind in ("identifier", "shorthand_property_identifier_pattern"):
            store(pattern.value, value)
        elif pattern.kind in ("assignment_pattern", "object_assignment_pattern"):
            self.bind(pattern.fields["left"], self.or_default(value, pattern.fields["right"], scope), scope, store)
        elif pattern.kind == "object_pattern":
            self._bind_properties(pattern, value, scope, store)
        elif pattern.kind == "array_pattern":
            self._bind_elements(pattern, value, scope, store)
        elif "object" in pattern.fields:
            self._reference(pattern, scope)[1](value)
        elif pattern.kind != "elision":
            raise LostError("it assigns in a way that is not modelled")

    def or_default(self, value: Value, default: Syntax | None, scope: Scope) -> Value:
        return self.evaluate(default, scope) if default and value is UNDEFINED else value

    def _bind_properties(self, pattern: Syntax, source: Value, scope: Scope, store: Binder) -> None:
        taken = []
        for part in pattern.children:
            if part.kind == "rest_pattern":
                self.copy_properties(rest := Object(), source)
                rest.properties = {key: value for key, value in rest.properties.items() if key not in taken}
                self.bind(part.children[0], rest, scope, store)
            else:
                taken.append(self.key_of(part.fields.get("key") or part.fields.get("left", part), scope))
                self.bind(part.fields.get("value", part), self.get(source, taken[-1]), scope, store)

    def _bind_elements(self, pattern: Syntax, source: Value, scope: Scope, store: Binder) -> None:
        items = None if is_vague(source) else self.iterate(source)
        for part in pattern.children:
            if part.kind == "rest_pattern":
                self.bind(part.children[0], self.array(items) if items else UNKNOWN, scope, store)
            else:
                self.bind(part, next(items, UNDEFINED) if items else UNKNOWN, scope, store)
