"""Lowering JavaScript and TypeScript."""

from tree_sitter import Node

from gapscan.evaluate.javascript import parse
from gapscan.mechanisms.configs.outline.terms import Form, Term, called, imported, indexed

_NAMES = ("identifier", "type_identifier", "this", "predefined_type")
_SEEN_THROUGH = (
    *("parenthesized_expression", "await_expression", "non_null_expression", "expression_statement"),
    *("type_annotation", "template_substitution", "literal_type", "else_clause"),
)
_GROUPS = {
    **dict.fromkeys(("program", "statement_block", "class_body", "interface_body"), Form.BLOCK),
    **dict.fromkeys(("lexical_declaration", "variable_declaration", "export_statement"), Form.BLOCK),
    **dict.fromkeys(("object", "object_pattern", "object_type"), Form.MAPPING),
    **dict.fromkeys(("array", "array_pattern"), Form.LIST),
    **dict.fromkeys(("spread_element", "rest_pattern"), Form.SPREAD),
    **dict.fromkeys(("as_expression", "satisfies_expression"), Form.TYPED),
    "template_string": Form.TEMPLATE,
    "return_statement": Form.RETURN,
    "throw_statement": Form.RAISE,
    "assignment_expression": Form.ASSIGN,
    "ternary_expression": Form.IF,
    "try_statement": Form.TRY,
}
_FUNCTIONS = ("function_declaration", "function_expression", "arrow_function", "method_definition")
_LOGIC = {"||": Form.OR, "??": Form.OR, "&&": Form.AND}


def lower_javascript(text: str, path: str) -> Term | None:
    root = parse(text, path)
    return _lower(root) if root and not root.has_error else None


def _text(node: Node | None) -> str:
    return node.text.decode(errors="replace") if node and node.text else ""


def _children(node: Node | None) -> list[Node]:
    return [child for child in node.named_children if child.type != "comment"] if node else []


def _line(node: Node) -> int:
    return node.start_point[0] + 1


def _part(node: Node, name: str) -> Term:
    child = node.child_by_field_name(name)
    return _lower(child) if child else Term(Form.NOTHING, _line(node))


def _word(node: Node, name: str) -> str:
    return _text(node.child_by_field_name(name)).strip("'\"")


def _block(node: Node, name: str) -> Term:
    body = _part(node, name)
    return body if body.form is Form.BLOCK else Term(Form.BLOCK, body.line, parts=[body])


def _lower(node: Node) -> Term:
    kind, line = node.type, _line(node)
    if kind in _NAMES:
        return Term(Form.NAME, line, _text(node))
    if term := _expression(node, line) or _declaration(node, line) or _statement(node, line):
        return term
    parts = [_lower(child) for child in _children(node)]
    if kind in _SEEN_THROUGH and len(parts) == 1:
        return parts[0]
    return Term(_GROUPS.get(kind, Form.OTHER), line, parts=parts)


def _expression(node: Node, line: int) -> Term | None:
    match node.type:
        case "string":
            return Term(Form.TEXT, line, _text(node)[1:-1])
        case "string_fragment":
            return Term(Form.TEXT, line, _text(node))
        case "true" | "false" | "null" | "undefined" | "number":
            return Term(Form.CONSTANT, line, _text(node).replace("undefined", "null"))
        case "member_expression":
            return Term(Form.MEMBER, line, _word(node, "property"), [_part(node, "object")])
        case "subscript_expression":
            return indexed(line, _part(node, "object"), _part(node, "index"))
        case "call_expression" | "new_expression":
            callee = _part(node, "function" if node.type == "call_expression" else "constructor")
            return called(line, callee, [_lower(one) for one in _children(node.child_by_field_name("arguments"))])
        case "import":
            return Term(Form.NAME, line, "require")
        case "pair" | "pair_pattern":
            return Term(Form.PAIR, line, _word(node, "key"), [_part(node, "value")])
        case "shorthand_property_identifier" | "shorthand_property_identifier_pattern":
            return Term(Form.PAIR, line, _text(node), [Term(Form.NAME, line, _text(node))])
        case "object_assignment_pattern":
            name = _word(node, "left")
            return Term(Form.PAIR, line, name, [Term(Form.NAME, line, name), _part(node, "right")])
        case "unary_expression" if _word(node, "operator") == "!":
            return Term(Form.NOT, line, parts=[_part(node, "argument")])
        case "binary_expression":
            operator = _word(node, "operator")[:2]
            return Term(_LOGIC.get(operator, Form.BINARY), line, operator, [_part(node, "left"), _part(node, "right")])
    return None


def _declaration(node: Node, line: int) -> Term | None:
    match node.type:
        case "variable_declarator":
            target, value, kind = _part(node, "name"), _part(node, "value"), _part(node, "type")
            if value.form is Form.FUNCTION:
                value.text = target.text
                return value
            typed = value if kind.form is Form.NOTHING else Term(Form.TYPED, line, parts=[value, kind])
            return Term(Form.ASSIGN, line, parts=[target, typed])
        case "property_signature" | "public_field_definition":
            name = _word(node, "name")
            return Term(
                Form.FIELD, line, name, [Term(Form.NAME, line, name), _part(node, "type"), _part(node, "value")]
            )
        case "class_declaration" | "interface_declaration" | "type_alias_declaration":
            bases = [_lower(child) for child in _children(node) if child.type.startswith(("class_her", "extends"))]
            body = _part(node, "value" if node.type == "type_alias_declaration" else "body")
            parts = [Term(Form.LIST, line, parts=bases), body, Term(Form.LIST, line)]
            return Term(Form.CLASS, line, _word(node, "name"), parts)
        case "export_statement" if node.child_by_field_name("value"):
            exports = Term(Form.MEMBER, line, "exports", [Term(Form.NAME, line, "module")])
            return Term(Form.ASSIGN, line, parts=[exports, _part(node, "value")])
        case "import_statement":
            clauses = [
                part for clause in _children(node) if clause.type == "import_clause" for part in _children(clause)
            ]
            return Term(Form.BLOCK, line, parts=[imported(line, _bound(one), _word(node, "source")) for one in clauses])
        case kind_of_function if kind_of_function in _FUNCTIONS:
            return _function(node, line)
    return None


def _bound(clause: Node) -> Term:
    """The target that one part of an import assigns to."""
    line = _line(clause)
    if clause.type != "named_imports":
        return Term(Form.NAME, line, _text(clause).split()[-1])
    names = [(_word(one, "name"), _word(one, "alias")) for one in _children(clause)]
    pairs = [Term(Form.PAIR, line, name, [Term(Form.NAME, line, alias or name)]) for name, alias in names]
    return Term(Form.MAPPING, line, parts=pairs)


def _function(node: Node, line: int) -> Term:
    lone = node.child_by_field_name("parameter")
    parameters = [_parameter(one) for one in ([lone] if lone else _children(node.child_by_field_name("parameters")))]
    body = _part(node, "body")
    if body.form is not Form.BLOCK:
        body = Term(Form.BLOCK, line, parts=[Term(Form.RETURN, body.line, parts=[body])])
    parts = [Term(Form.LIST, line, parts=parameters), body, Term(Form.LIST, line)]
    return Term(Form.FUNCTION, line, _word(node, "name"), parts)


def _parameter(node: Node) -> Term:
    if node.type == "assignment_pattern":
        target, default = _part(node, "left"), _part(node, "right")
    else:
        target = _part(node, "pattern") if node.type.endswith("_parameter") else _lower(node)
        default = _part(node, "value")
    return Term(Form.FIELD, _line(node), target.text, [target, _part(node, "type"), default])


def _statement(node: Node, line: int) -> Term | None:
    match node.type:
        case "if_statement":
            branches = [_block(node, "consequence"), _block(node, "alternative")]
            return Term(Form.IF, line, parts=[_part(node, "condition"), *branches])
        case "for_in_statement":
            return Term(Form.FOR, line, parts=[_part(node, "left"), _part(node, "right"), _block(node, "body")])
        case "while_statement" | "do_statement" | "for_statement":
            test = Term(Form.CONSTANT, line, "true") if _word(node, "condition") == ";" else _part(node, "condition")
            setup = Term(Form.OTHER, line, parts=[_part(node, "initializer"), _part(node, "increment")])
            return Term(Form.WHILE, line, parts=[test, _block(node, "body"), setup])
        case "catch_clause":
            return Term(Form.CATCH, line, parts=[Term(Form.NOTHING, line), _block(node, "body")])
        case "break_statement" | "continue_statement":
            return Term(Form.JUMP, line, node.type.removesuffix("_statement"))
    return None
