"""The shapes that Python and JavaScript declare: classes, interfaces, schema builders and JSON Schema."""

import re

from msgspec.structs import replace

from gapscan import knowledge
from gapscan.mechanisms.configs.outline import Form, Outline, Term
from gapscan.mechanisms.configs.shapes import Field, Shape
from gapscan.mechanisms.configs.words import listed
from gapscan.model import Evidence, no, unknown, yes
from gapscan.repo import Node

_KEYED = frozenset({"dict", "Dict", "Mapping", "Record", "record", "Map", "Any", "any", "unknown", "pattern"})
_CEILINGS = frozenset({"le", "lt", "lte", "max"})
_DEEPEST = 8


def shape_by(library: str, name: str, at: Evidence, fields: list[Field], strict: Evidence | None) -> Shape:
    """A shape that one of the libraries in rules/configs.toml parses. `strict` is the line that makes it refuse."""
    facts = knowledge.load("configs")["parsers"][library]
    parser = f"{facts['title']} `{name}`" if name else facts["title"]
    if strict:
        rejects = yes(f"the {parser} rejects a key that it does not declare", strict)
    else:
        rejects = no(f"the {parser} lets a key that it does not declare pass without an error", at)
    explains = no("its error names the unknown key, and not the accepted ones" if strict else "it raises no error")
    if strict and facts.get("lists_keys"):
        explains = yes("its error lists the accepted keys", strict)
    checks_values = facts.get("values", True)
    return Shape(library, name, parser, at, fields, rejects, explains, facts["fix"], checks_values=checks_values)


def built_from_keywords(shape: Shape, call: Evidence) -> Shape:
    """A plain class rejects unknown keys only when it is built as `Class(**config)`."""
    if shape.library != "dataclass":
        return shape
    strict = shape_by(shape.library, shape.name, shape.at, shape.fields, call)
    strict.whole = shape.whole
    return strict


def behind_a_filter(shape: Shape, at: Evidence) -> Shape:
    """However strict it is, it never sees a key that was filtered out before it."""
    fix = "Stop filtering the keys, so that an unknown one is an error."
    return replace(shape, rejects=no(f"unknown keys are filtered out before the {shape.parser} sees them", at), fix=fix)


def declared_in(outline: Outline, text: str) -> list[Shape]:
    classes = (_of_class(outline, term, text) for term in outline.root.walk(Form.CLASS))
    builders = (
        built_by(outline, term.parts[1], text, term.parts[0].text)
        for term in outline.root.walk(Form.ASSIGN)
        if len(term.parts) == 2
    )
    return [shape for shape in (*classes, *builders) if shape and shape.fields]


# Classes and interfaces


def _lineage(outline: Outline, cls: Term) -> tuple[list[Term], set[str]]:
    """The class with its bases in this file, and the names of its other bases."""
    classes, outside = [cls], set[str]()
    for member in classes:
        for base in member.parts[0].parts:
            if base.form is not Form.PAIR:
                name = base.text or next(iter(base.names()), "")
                local = [found for found in outline.find(name, Form.CLASS) if found not in classes]
                classes.extend(local)
                outside.update(() if outline.find(name, Form.CLASS) else [name])
    return classes, outside


def _option(classes: list[Term], *names: str) -> Term | None:
    """The value of a setting such as `extra`, wherever a class may give it."""
    for term in (term for cls in classes for term in cls.walk(Form.PAIR, Form.ASSIGN)):
        if term.form is Form.PAIR and term.text in names:
            return term.parts[0]
        if term.form is Form.ASSIGN and term.parts[0].text in names:
            return term.parts[1]
    return None


def _of_class(outline: Outline, cls: Term, text: str) -> Shape | None:
    classes, outside = _lineage(outline, cls)
    marks = outside | {name for member in classes for name in member.parts[2].names()}
    parsers = knowledge.load("configs")["parsers"]
    library = next((name for name, facts in parsers.items() if marks & set(facts.get("marks", ()))), "")
    if not outline.path.endswith(".py"):
        library = "" if any(part.form is Form.FUNCTION for part in cls.parts[1].parts) else "typescript"
    if not library:
        return None
    facts = parsers[library]
    option = _option(classes, *facts.get("options", ()))
    setting = option.text.lower() if option else facts.get("default", "")
    strict = outline.at(option or cls) if setting in ("forbid", "true", "raise") else None
    fields = [one for member in classes for one in _fields_of(outline, member.parts[1], text)]
    shape = shape_by(library, cls.text, outline.at(cls), fields, strict)
    shape.whole = outside <= {*facts.get("marks", ()), "Generic"}
    shape.keeps_others = setting in ("allow", "include")
    shape.any_case = library == "pydantic-settings" or bool(_option(classes, "alias_generator", "rename"))
    validators = (name for member in classes for name in member.names() if name in listed("calls.whole_validators"))
    if not strict and (any(validators) or not (shape.whole or option)):
        shape.whole = False
        shape.rejects = unknown(f"a base class or validator of `{cls.text}` may reject unknown keys", shape.at)
    return shape


def _fields_of(outline: Outline, body: Term, text: str) -> list[Field]:
    fields: list[Field] = []
    for part in body.parts:
        is_built = part.form is Form.ASSIGN and part.parts[1].form is Form.CALL and part.parts[0].text != "Meta"
        name = part.parts[0].text if part.form is Form.FIELD or is_built else ""
        if name and name[0] != "_" and name != "model_config" and "ClassVar" not in part.names():
            fields.extend(_field(outline, part, key, name, text) for key in _aliases(part) or [name])
    return fields


def _aliases(declaration: Term) -> list[str]:
    pairs = (pair for pair in declaration.walk(Form.PAIR) if pair.text in ("alias", "validation_alias", "data_key"))
    return [alias.text for pair in pairs for alias in pair.walk(Form.TEXT)]


def _field(outline: Outline, declaration: Term, key: str, name: str, text: str, depth: int = 0) -> Field:
    kind = declaration.parts[1] if declaration.form is not Form.PAIR else declaration.parts[0]
    inline = None
    if kind.form is Form.MAPPING:
        inline = shape_by("typescript", "", outline.at(kind), _fields_of(outline, kind, text), None)
    elif depth < _DEEPEST and (nested := next((one for one in kind.walk(Form.CALL) if _is_builder(one)), None)):
        inline = built_by(outline, _end_of_chain(nested), text, "", depth + 1)
    inner = set(_inline_terms(kind)) if inline else set()
    own = [term for term in declaration.walk() if term not in inner]
    types = [term.text for term in own if term.form in (Form.NAME, Form.MEMBER, Form.TEXT)]
    limits = [term.parts[-1] for term in own if term.form in (Form.PAIR, Form.CALL) and term.text in _CEILINGS]
    flags = {term.text for term in own if term.form is Form.CONSTANT} & {"true", "false"}
    return Field(
        key,
        outline.at(declaration),
        name,
        tuple(types),
        inline,
        keyed=not _KEYED.isdisjoint(types),
        pinned=len(flags) == 1 and not {"Literal", "literal", "valid"}.isdisjoint(types),
        ceiling=next((float(limit.text) for limit in limits if re.fullmatch(r"[0-9]+(\.[0-9]+)?", limit.text)), None),
    )


def _inline_terms(kind: Term) -> list[Term]:
    """The terms that belong to a shape written inside a field's type."""
    mapping = next(kind.walk(Form.MAPPING), None)
    return list(mapping.walk()) if mapping else []


# Schema builders: zod and its kin


def _is_builder(call: Term) -> bool:
    return call.text in ("object", "strictObject", "looseObject") and any(
        argument.form is Form.MAPPING for argument in call.arguments
    )


def _end_of_chain(call: Term) -> Term:
    while (member := call.parent) and member.form is Form.MEMBER and member.parent and member.parent.form is Form.CALL:
        call = member.parent
    return call


def built_by(outline: Outline, value: Term, text: str, name: str = "", depth: int = 0) -> Shape | None:
    """The shape of an expression such as `z.object({...}).strict()`."""
    value, chain = value.parts[0] if value.form is Form.TYPED else value, {}
    while value.form is Form.CALL and not _is_builder(value) and value.parts[0].form is Form.MEMBER:
        chain[value.text] = value
        value = value.parts[0].parts[0]
    if value.form is not Form.CALL or not _is_builder(value):
        return None
    chain[value.text] = value
    mapping = next(argument for argument in value.arguments if argument.form is Form.MAPPING)
    pairs = [part for part in mapping.parts if part.form is Form.PAIR]
    fields = [_field(outline, pair, pair.text, pair.text, text, depth) for pair in pairs]
    library = next(
        (one for one in ("joi", "yup", "valibot", "superstruct") if f"{one}'" in text or f'{one}"' in text), "zod"
    )
    keeps_others = not chain.keys().isdisjoint(("passthrough", "looseObject", "loose", "catchall", "unknown"))
    marks = ("noUnknown", "exact") if library == "yup" else ("strict", "strictObject")
    strict = next((chain[mark] for mark in marks if mark in chain), None)
    if library in ("joi", "superstruct") and not keeps_others and not re.search("(?:allow|strip)Unknown", text):
        strict = value
    shape = shape_by(library, name, outline.at(value), fields, outline.at(strict) if strict else None)
    shape.keeps_others = keeps_others
    shape.whole = len(pairs) == len(mapping.parts) and chain.keys().isdisjoint(("extend", "merge", "and", "or", "keys"))
    return shape


# JSON Schema


def of_schema(schema: Node, root: Node, depth: int = 0) -> Shape | None:
    """The shape that a JSON Schema gives one mapping. `root` is where its references start."""
    schema = _referred(schema["items"] or schema, root)
    if not schema["properties"].is_mapping or depth > 2:
        return None
    fields = [
        Field(
            key,
            node.evidence(),
            inline=of_schema(node, root, depth + 1),
            pinned="const" in node or len(node["enum"].entries()) == 1,
            ceiling=node["maximum"].number,
        )
        for key, node in schema["properties"].items()[:100]
    ]
    others = schema["additionalProperties"] or schema["unevaluatedProperties"]
    shape = shape_by("json-schema", "", schema.evidence(), fields, others.evidence() if others.value is False else None)
    shape.keeps_others = others.is_mapping or "patternProperties" in schema
    shape.whole = len(fields) < 100 and not any(key in schema for key in ("allOf", "anyOf", "oneOf", "if"))
    return shape


def _referred(schema: Node, root: Node) -> Node:
    if not schema["$ref"].text.startswith("#/"):
        return schema
    for step in schema["$ref"].text.split("/")[1:]:
        root = root[step]
    return root


def as_document(outline: Outline, term: Term, depth: int = 0) -> Node:
    """A literal in the code, as the document that it spells."""
    if term.form is Form.MAPPING and depth < _DEEPEST:
        pairs = (pair for pair in term.parts if pair.form is Form.PAIR)
        return Node(outline.path, term.line, {one.text: as_document(outline, one.parts[0], depth + 1) for one in pairs})
    if term.form is Form.CONSTANT and term.text.isdecimal():
        return Node(outline.path, term.line, float(term.text))
    return Node(outline.path, term.line, False if term.text == "false" else term.text)
