"""Following a config through Python or JavaScript: from its path to its parser, and on to each use of a key."""

import re
from collections import defaultdict

from msgspec import Struct, field
from msgspec.structs import replace

from gapscan.mechanisms.configs.by_hand import by_hand
from gapscan.mechanisms.configs.declared import (
    as_document,
    behind_a_filter,
    built_by,
    built_from_keywords,
    of_schema,
    shape_by,
)
from gapscan.mechanisms.configs.library import Library, Site
from gapscan.mechanisms.configs.outline import Form, Outline, Term
from gapscan.mechanisms.configs.shapes import Field, Shape
from gapscan.mechanisms.configs.words import folded, listed
from gapscan.repo import Node, name_of

Route = tuple[str, ...]
ANY = "*"  # a step to every entry of a list, or to every key of a mapping

_MOST_STEPS = 3000
_MOST_FILES = 8
_DEEPEST_CALLS = 4
_CALLBACKS = ("forEach", "map", "flatMap", "filter", "find", "some", "every")
_NOT_PARSERS = ("path", "url", "os", "Path")
_SCHEMA_LIBRARY = re.compile(r"jsonschema|\bajv\b", re.IGNORECASE)


class Value(Struct, frozen=True):
    """What a term stands for."""

    route: Route | None = None  # the part of the document; None for its path or its text
    calls: tuple[Site, ...] = ()  # those that it came in through, so that a shared helper returns to its own caller


class Trail(Struct):
    """What the code does with one document."""

    loader: Site | None = None
    reads: dict[Route, list[Site]] = field(default_factory=lambda: defaultdict(list))
    walked: set[Route] = field(default_factory=set)  # mappings whose keys are computed or listed
    passed: set[Route] = field(default_factory=set)  # handed on whole, to where the trail ends
    shapes: dict[Route, Shape] = field(default_factory=dict)
    exposed: list[Site] = field(default_factory=list)  # where the top shape is applied, then the calls around that
    files: set[str] = field(default_factory=set)
    written: bool = False


def is_parsing(call: Term) -> bool:
    receiver = call.parts[0].parts[0].text if call.parts[0].form is Form.MEMBER else ""
    return call.text in listed("calls.parsing") and receiver not in _NOT_PARSERS


def follow(library: Library, document: Node, starts: list[Site], *, parsed: bool = False) -> Trail:
    """The trail from terms that give the document's path, or with `parsed` the document itself."""
    follower = _Follower(library, document)
    for start in starts:
        if parsed:
            follower.loaded(start, Value())
        else:
            follower.add(start.outline, start.term, Value())
    return follower.run()


class _Follower:
    def __init__(self, library: Library, document: Node) -> None:
        self.library, self.trail = library, Trail()
        self._nodes: dict[Route, list[Node]] = {(): [document]}
        self._waiting: list[tuple[Site, Value]] = []
        self._filtered: dict[Route, Site] = {}
        self._bound: set[tuple[Term, str, Value]] = set()
        self._seen: set[tuple[Term, Value]] = set()

    def run(self) -> Trail:
        while self._waiting:
            site, value = self._waiting.pop()
            self.trail.files.add(site.outline.path)
            if site.term.parent:
                self._step(site, site.term.parent, value)
        return self.trail

    def add(self, outline: Outline, term: Term, value: Value) -> None:
        if len(self._seen) > _MOST_STEPS:
            self.trail.passed.add(())
        elif (term, value) not in self._seen:
            self._seen.add((term, value))
            self._waiting.append((Site(outline, term), value))

    def loaded(self, call: Site, value: Value) -> None:
        self.trail.loader = self.trail.loader or call
        self.add(call.outline, call.term, replace(value, route=()))

    def _lose(self, value: Value) -> None:
        if value.route is not None:
            self.trail.passed.add(value.route)

    def _descend(self, site: Site, value: Value, key: str) -> Value | None:
        """Note that a key is read. Gives what it holds, if that has keys to follow."""
        assert value.route is not None
        holders = self._nodes[value.route]
        alike = (name for node in holders for name, _ in node.items() if folded(name) == folded(key))
        route = (*value.route, next(alike, key) if value.route in self.trail.shapes else key)
        if key == ANY:
            self.trail.walked.add(value.route)
            inner = [child for node in holders for child in (*node, *dict(node.items()).values())]
        else:
            self.trail.reads[route].append(site)
            inner = [node[route[-1]] for node in holders]
        self._nodes[route] = [node for node in inner if node.is_mapping or node.is_list]
        return replace(value, route=route) if self._nodes[route] else None

    def _add_inner(self, outline: Outline, term: Term, value: Value, key: str) -> None:
        if inner := self._descend(Site(outline, term), value, key):
            self.add(outline, term, inner)

    # One step outward

    def _step(self, site: Site, up: Term, value: Value) -> None:
        outline, is_first = site.outline, up.parts[0] is site.term
        match up.form:
            case Form.ASSIGN | Form.FIELD if not is_first:
                self._annotate(outline, up, value)
                self._bind(outline, up.parts[0], value)
                if up.parent and up.parent.form not in (Form.BLOCK, Form.LIST):
                    self.add(outline, up, value)
            case Form.RETURN:
                self._return(outline, up, value)
            case Form.CALL if not is_first:
                self._argument(outline, up, site.term, value)
            case Form.PAIR | Form.SPREAD if up.parent and up.parent.form is Form.CALL:
                self._argument(outline, up.parent, up, value)
            case Form.IF if is_first:
                pass
            case Form.OR | Form.AND | Form.IF | Form.TYPED:
                self._annotate(outline, up, value)
                self.add(outline, up, value)
            case Form.ASSIGN | Form.FIELD | Form.BLOCK | Form.NOT | Form.WHILE:
                pass
            case _ if value.route is None:
                self._step_of_path(outline, up, value)
            case _:
                self._step_of_data(site, up, value)

    def _step_of_path(self, outline: Outline, up: Term, value: Value) -> None:
        if up.form is Form.MEMBER and up.text in listed("calls.writing"):
            self.trail.written = True
        elif up.form is Form.FOR:
            self._bind(outline, up.parts[0], value)
        elif up.form in (Form.MEMBER, Form.ITEM, Form.INDEX, Form.CALL, Form.BINARY, Form.TEMPLATE, Form.LIST):
            self.add(outline, up, value)

    def _step_of_data(self, site: Site, up: Term, value: Value) -> None:
        outline, is_first = site.outline, up.parts[0] is site.term
        match up.form:
            case Form.MEMBER if up.parent and up.parent.form is Form.CALL and up.parent.parts[0] is up:
                self._method(outline, up.parent, value)
            case Form.MEMBER if self._is_wrapper(up, value):
                self.add(outline, up, value)
            case Form.MEMBER | Form.ITEM if is_first:
                self._add_inner(outline, up, value, up.text)
            case Form.INDEX if is_first:
                self._add_inner(outline, up, value, ANY)
            case Form.BINARY if up.text.endswith("in") and up.parts[0].form is Form.TEXT:
                self._descend(Site(outline, up), value, up.parts[0].text)
            case Form.BINARY if up.text.endswith("in"):
                self._descend(site, value, ANY)
            case Form.BINARY if up.text in ("==", "!="):
                pass
            case Form.OTHER if len(up.parts) == 1 and up.parent and up.parent.form is Form.BINARY:
                pass  # `typeof config === "object"`
            case Form.BINARY if up.text == "|":
                self.add(outline, up, value)
            case Form.SPREAD if up.parent and up.parent.form is Form.MAPPING:
                self.add(outline, up.parent, value)
            case Form.FOR:
                self._listed(outline, up, value, up.parts[0])
            case _:
                self._lose(value)

    def _is_wrapper(self, member: Term, value: Value) -> bool:
        """Whether it is `.data` on the result of `safeParse`, or `.default` on an import, rather than a key."""
        holders = self._nodes[value.route or ()]
        return member.text in ("data", "value", "output", "default") and not any(member.text in n for n in holders)

    def _listed(self, outline: Outline, term: Term, value: Value, target: Term | None = None) -> None:
        """The keys are gone through: to check them, or else to use whichever there are."""
        assert value.route is not None
        check = by_hand(outline, term.around(Form.FUNCTION) or outline.root, term)
        mappings = [node for node in self._nodes[value.route] if node.is_mapping]
        if check and any(check.known_in(node) or not check.fields for node in mappings):
            self._apply(Site(outline, term), value, check)
        elif (inner := self._descend(Site(outline, term), value, ANY)) and target:
            self._bind(outline, target.parts[-1] if target.form is Form.LIST and target.parts else target, inner)
        elif inner:
            self._lose(inner)

    # Names

    def _bind(self, outline: Outline, target: Term, value: Value) -> None:
        if target.form is Form.NAME:
            self._bind_name(outline, target, value)
        elif target.form is Form.MEMBER and target.parts[0].text in ("self", "this"):
            self._add_members(outline, target.text, value)
        elif target.dotted == "module.exports":
            for user in self._importers(outline, "", value):
                for call in self.library.whole_imports(user, outline):
                    self.add(user, call, value)
        elif target.form is Form.MAPPING and value.route is not None:
            for part in target.parts:
                if part.form is not Form.PAIR:
                    self._lose(value)
                elif self._is_wrapper(part, value):
                    self._bind(outline, part.parts[0], value)
                elif inner := self._descend(Site(outline, part), value, part.text):
                    self._bind(outline, part.parts[0], inner)
        elif target.form is not Form.NOTHING:
            self._lose(value)

    def _add_members(self, outline: Outline, name: str, value: Value) -> None:
        for use in outline.find(name, Form.MEMBER):
            self.add(outline, use, replace(value, calls=()))

    def _bind_name(self, outline: Outline, target: Term, value: Value) -> None:
        scope = target.around(Form.FUNCTION, Form.CLASS)
        if (scope or outline.root, target.text, value) in self._bound:
            return
        self._bound.add((scope or outline.root, target.text, value))
        if scope and scope.form is Form.CLASS:
            self._add_members(outline, target.text, value)
            return
        for use in outline.find(target.text, Form.NAME):
            if use is not target and (scope is None or scope.holds(use)) and not _is_shadowed(use, scope):
                self.add(outline, use, value)
        if scope is None:
            for user in self._users(outline, target.text, value):
                self.add(user.outline, user.term, value)
        elif not any(use is not target and scope.holds(use) for use in outline.find(target.text, Form.NAME)):
            self._lose(value)  # a global, or a parameter that becomes a property

    def _users(self, home: Outline, name: str, value: Value) -> list[Site]:
        """The uses of a name in other files."""
        users = self._importers(home, name, value)
        return [Site(user, use) for user in users for use in self.library.uses_from(user, home, name)]

    def _importers(self, home: Outline, name: str, value: Value) -> list[Outline]:
        paths = self.library.importers(home, name)
        if len(self.trail.files.union(paths)) > _MOST_FILES:
            self._lose(value)
            return []
        return list(filter(None, map(self.library.sources.outline, paths)))

    def _return(self, outline: Outline, statement: Term, value: Value) -> None:
        if value.calls:
            self.add(value.calls[-1].outline, value.calls[-1].term, replace(value, calls=value.calls[:-1]))
            return
        function = statement.around(Form.FUNCTION)
        name = function.text if function else ""
        uses = [Site(outline, use) for use in outline.find(name, Form.NAME, Form.MEMBER)]
        uses += self._users(outline, name, value) if name else []
        calls = [Site(use.outline, up) for use in uses if (up := use.term.parent) and up.form is Form.CALL]
        if function and any(function.holds(site.term) for site in self.trail.exposed):
            self.trail.exposed += calls
        for call in calls:
            self.add(call.outline, call.term, value)
        if not calls:
            self._lose(value)

    # Calls

    def _method(self, outline: Outline, call: Term, value: Value) -> None:
        assert value.route is not None
        callback = next((one for one in call.arguments if one.form is Form.FUNCTION and one.parts[0].parts), None)
        if call.text == "items" and (comprehension := _filter_around(call)):
            self._filtered[value.route] = Site(outline, comprehension)
            self.add(outline, comprehension, value)
        elif call.text in listed("calls.listing"):
            self._listed(outline, call, value, _loop_target(call))
        elif call.text in listed("calls.passing"):
            self.add(outline, call, value)
        elif call.text in _CALLBACKS and callback:
            self._listed(outline, call, value, callback.parts[0].parts[0].parts[0])
            if call.text in ("filter", "find"):
                self._lose(value)
        elif call.text != "update":
            self._lose(value)

    def _argument(self, outline: Outline, call: Term, argument: Term, value: Value) -> None:
        site, definition = Site(outline, call), self.library.definition(outline, call.parts[0])
        if shape := self._shape_of_call(outline, call, argument):
            self.trail.loader = self.trail.loader or site
            value = replace(value, route=value.route or ())
            self._apply(site, value, shape)
            self.add(outline, call, value)
        elif definition and len(value.calls) < _DEEPEST_CALLS:
            self._enter(site, definition, argument, value)
        elif value.route is None:
            self._argument_of_path(site, value)
        elif argument.form is Form.SPREAD or call.text == "stringify":
            self._lose(value)
        elif call.text in listed("calls.passing"):
            self.add(outline, call, value)
        elif call.text in listed("calls.listing") or call.text in ("difference", "issuperset"):
            self._listed(outline, call, value, _loop_target(call))
        elif call.text not in listed("calls.harmless"):
            self._lose(value)

    def _argument_of_path(self, call: Site, value: Value) -> None:
        term = call.term
        modes = [one.text for one in term.arguments[1:] if one.form is Form.TEXT]
        if is_parsing(term):
            self.loaded(call, value)
        elif term.text in listed("calls.writing") or (term.text == "open" and modes[:1] in (["w"], ["wb"])):
            self.trail.written = True
        elif term.text == "add_argument":
            options = [one.text.lstrip("-").replace("-", "_") for one in term.arguments if one.form is Form.TEXT]
            self._add_members(call.outline, max(options, key=len, default=""), value)
        else:
            self.add(call.outline, term, value)

    def _enter(self, call: Site, definition: Site, argument: Term, value: Value) -> None:
        function: Term | None = definition.term
        if definition.term.form is Form.CLASS:
            methods = definition.term.parts[1].parts
            function = next((method for method in methods if method.text in ("__init__", "constructor")), None)
        parameters = function.parts[0].parts if function and function.form is Form.FUNCTION else []
        if argument.form is Form.SPREAD and value.route is not None:
            self._spread_into(call, definition, parameters, value)
            return
        position = call.term.arguments.index(argument)
        named = [parameter for parameter in parameters if parameter.text == argument.text]
        chosen = named if argument.form is Form.PAIR else parameters[position : position + 1]
        if not chosen:
            self._lose(value)
        for parameter in chosen:
            self._bind(definition.outline, parameter.parts[0], replace(value, calls=(*value.calls, call)))

    def _spread_into(self, call: Site, definition: Site, parameters: list[Term], value: Value) -> None:
        """`f(**config)`: Python refuses a keyword that is no parameter."""
        if parameters and all(one.form is Form.FIELD for one in parameters) and call.outline.path.endswith(".py"):
            fields = [Field(one.text, definition.outline.at(one)) for one in parameters]
            self._apply(call, value, shape_by("signature", definition.term.text, definition.at(), fields, call.at()))
        self._lose(value)

    # Shapes

    def _apply(self, site: Site, value: Value, shape: Shape) -> None:
        assert value.route is not None
        earlier = self.trail.shapes.get(value.route)
        if value.route in self._filtered:
            shape = behind_a_filter(shape, self._filtered[value.route].at())
        if not earlier or (not earlier.rejects.is_yes and (shape.rejects.is_yes or shape.checks_values)):
            self.trail.shapes[value.route] = shape
            if not value.route:
                self.trail.exposed = [site, *value.calls]

    def _annotate(self, outline: Outline, up: Term, value: Value) -> None:
        if up.form in (Form.TYPED, Form.FIELD) and value.route is not None:
            shape = self.library.shape_named(outline, up.parts[1])
            if shape and not shape.checks_values:
                self._apply(Site(outline, up), value, shape)

    def _shape_of_call(self, outline: Outline, call: Term, argument: Term) -> Shape | None:
        callee = call.parts[0]
        enclosing = call.around(Form.CLASS)
        own_class = Term(Form.NAME, 0, enclosing.text) if enclosing and callee.dotted.split(".")[0] == "cls" else None
        if argument.form is Form.SPREAD and (shape := self.library.shape_named(outline, own_class or callee)):
            return built_from_keywords(shape, outline.at(call))
        if ("valid" in call.text.lower() or call.text == "iter_errors") and (shape := self._json_schema(outline, call)):
            return shape
        if call.text not in listed("calls.validating") or self.library.definition(outline, callee):
            return None
        references = [term for part in call.parts if part is not argument for term in part.walk(Form.NAME, Form.MEMBER)]
        references = [own_class] if own_class else references
        inline = built_by(outline, callee.parts[0], self.library.sources.text(outline.path)) if callee.parts else None
        return inline or next(filter(None, (self.library.shape_named(outline, one) for one in references)), None)

    def _json_schema(self, outline: Outline, call: Term) -> Shape | None:
        if not _SCHEMA_LIBRARY.search(self.library.sources.text(outline.path)):
            return None
        if self.library.definition(outline, call.parts[0]):
            return None
        repo = self.library.repo
        names = [name_of(text.text) for text in outline.root.walk(Form.TEXT) if "schema" in text.text.lower()]
        schemas = [repo.document(path) for path in repo.named(*names) if path.endswith((".json", ".yaml", ".yml"))]
        inline = (pair.parent for pair in outline.find("properties", Form.PAIR) if pair.parent)
        schemas += [as_document(outline, mapping) for mapping in inline if not mapping.around(Form.MAPPING)]
        shapes = [shape for schema in schemas if (shape := of_schema(schema, schema))]
        return max(shapes, key=lambda shape: shape.known_in(self._nodes[()][0]), default=None)


def _loop_target(call: Term) -> Term | None:
    return call.parent.parts[0] if call.parent and call.parent.form is Form.FOR else None


def _filter_around(items: Term) -> Term | None:
    """The comprehension `{key: value for key, value in config.items() if key in known}`."""
    loop = items.parent
    if not loop or loop.form is not Form.FOR or not loop.parent or loop.parent.form is not Form.OTHER:
        return None
    is_copy = [part.text for part in loop.parent.parts[:-1]] == [part.text for part in loop.parts[0].parts]
    return loop.parent if is_copy and any(test.text == "in" for test in loop.parts[2].parts) else None


def _is_shadowed(use: Term, scope: Term | None) -> bool:
    """Whether a function within the scope has a parameter of the same name."""
    function = use.around(Form.FUNCTION)
    return function is not None and function is not scope and any(p.text == use.text for p in function.parts[0].parts)
