"""Lowering Python."""

import ast
from collections.abc import Iterable

from gapscan.evaluate.python import parse
from gapscan.mechanisms.configs.outline.terms import Form, Term, called, imported, indexed

_OPERATORS: dict[type[ast.AST], str] = {
    ast.Eq: "==",
    ast.Is: "==",
    ast.NotEq: "!=",
    ast.IsNot: "!=",
    ast.In: "in",
    ast.NotIn: "not in",
    ast.Lt: "<",
    ast.LtE: "<=",
    ast.Gt: ">",
    ast.GtE: ">=",
    ast.Add: "+",
    ast.Sub: "-",
    ast.Div: "/",
    ast.BitOr: "|",
}


def lower_python(text: str) -> Term | None:
    module = parse(text)
    return _group(Form.BLOCK, module.body, 1) if module else None


def _group(form: Form, nodes: Iterable[ast.AST | None], line: int, text: str = "") -> Term:
    return Term(form, line, text, [_lower(node, line) for node in nodes])


def _lower(node: ast.AST | None, near: int) -> Term:
    if node is None or isinstance(node, ast.Pass):
        return Term(Form.NOTHING, near)
    line = getattr(node, "lineno", near)
    term = _expression(node, line) if isinstance(node, ast.expr) else _statement(node, line) or _clause(node, line)
    if term:
        return term
    inner = (child for child in ast.iter_child_nodes(node) if child._fields)
    return _group(Form.OTHER, inner, line)


def _expression(node: ast.expr, line: int) -> Term | None:
    match node:
        case ast.Name():
            return Term(Form.NAME, line, node.id)
        case ast.Constant(value=str(text)):
            return Term(Form.TEXT, line, text)
        case ast.Constant(value=value):
            return Term(Form.CONSTANT, line, _constant(value))
        case ast.Attribute():
            return _group(Form.MEMBER, [node.value], line, node.attr)
        case ast.Call():
            return called(line, _lower(node.func, line), [_lower(one, line) for one in (*node.args, *node.keywords)])
        case ast.Subscript():
            return indexed(line, _lower(node.value, line), _lower(node.slice, line))
        case ast.Dict():
            return Term(Form.MAPPING, line, parts=[_entry(*pair) for pair in zip(node.keys, node.values, strict=True)])
        case ast.List() | ast.Tuple() | ast.Set():
            return _group(Form.LIST, node.elts, line)
        case ast.JoinedStr():
            return _group(Form.TEMPLATE, node.values, line)
        case ast.Await() | ast.FormattedValue():
            return _lower(node.value, line)
        case ast.Starred():
            return _group(Form.SPREAD, [node.value], line)
        case ast.NamedExpr():
            return _group(Form.ASSIGN, [node.target, node.value], line)
        case ast.BoolOp():
            return _group(Form.OR if isinstance(node.op, ast.Or) else Form.AND, node.values, line)
        case ast.UnaryOp(op=ast.Not()):
            return _group(Form.NOT, [node.operand], line)
        case ast.BinOp(op=operator, right=right) | ast.Compare(ops=[operator], comparators=[right]):
            return _group(Form.BINARY, [node.left, right], line, _OPERATORS.get(type(operator), ""))
        case ast.IfExp():
            return _group(Form.IF, [node.test, node.body, node.orelse], line)
    return None


def _constant(value: object) -> str:
    if isinstance(value, int | float) and abs(value) < 10**18:
        return str(value).lower()
    return "null" if value is None else ""


def _entry(key: ast.expr | None, value: ast.expr) -> Term:
    if isinstance(key, ast.Constant) and isinstance(key.value, str):
        return _group(Form.PAIR, [value], key.lineno, key.value)
    return _group(Form.OTHER, [key, value], value.lineno) if key else _group(Form.SPREAD, [value], value.lineno)


def _statement(node: ast.AST, line: int) -> Term | None:
    def block(statements: Iterable[ast.AST]) -> Term:
        return _group(Form.BLOCK, statements, line)

    match node:
        case ast.Expr():
            return _lower(node.value, line)
        case ast.Assign():
            return _group(Form.ASSIGN, [node.targets[0], node.value], line)
        case ast.AnnAssign():
            return _field(_lower(node.target, line), node.annotation, node.value)
        case ast.Return():
            return _group(Form.RETURN, filter(None, [node.value]), line)
        case ast.Raise():
            return _group(Form.RAISE, filter(None, [node.exc]), line)
        case ast.Assert():
            failure = Term(Form.BLOCK, line, parts=[_group(Form.RAISE, [node.msg], line)])
            return Term(Form.IF, line, parts=[_lower(node.test, line), block([]), failure])
        case ast.If():
            return Term(Form.IF, line, parts=[_lower(node.test, line), block(node.body), block(node.orelse)])
        case ast.For() | ast.AsyncFor():
            body = block([*node.body, *node.orelse])
            return Term(Form.FOR, line, parts=[_lower(node.target, line), _lower(node.iter, line), body])
        case ast.While():
            return Term(Form.WHILE, line, parts=[_lower(node.test, line), block([*node.body, *node.orelse])])
        case ast.Try():
            catches = [_lower(handler, line) for handler in node.handlers]
            return Term(Form.TRY, line, parts=[block(node.body), *catches, block([*node.orelse, *node.finalbody])])
        case ast.With() | ast.AsyncWith():
            return block([*node.items, *node.body])
        case ast.Break() | ast.Continue():
            return Term(Form.JUMP, line, type(node).__name__.lower())
        case ast.FunctionDef() | ast.AsyncFunctionDef():
            decorators = _group(Form.LIST, node.decorator_list, line)
            return Term(Form.FUNCTION, line, node.name, [_parameters(node.args, line), block(node.body), decorators])
        case ast.ClassDef():
            bases = _group(Form.LIST, [*node.bases, *node.keywords], line)
            decorators = _group(Form.LIST, node.decorator_list, line)
            return Term(Form.CLASS, line, node.name, [bases, block(node.body), decorators])
        case ast.ImportFrom():
            pairs = [
                Term(Form.PAIR, line, alias.name, [Term(Form.NAME, line, alias.asname or alias.name)])
                for alias in node.names
            ]
            return imported(line, Term(Form.MAPPING, line, parts=pairs), node.module or "")
    return None


def _clause(node: ast.AST, line: int) -> Term | None:
    match node:
        case ast.keyword():
            return _group(Form.PAIR if node.arg else Form.SPREAD, [node.value], line, node.arg or "")
        case ast.withitem():
            return _group(Form.ASSIGN, [node.optional_vars, node.context_expr], node.context_expr.lineno)
        case ast.comprehension():
            body = _group(Form.BLOCK, node.ifs, line)
            return Term(Form.FOR, line, parts=[_lower(node.target, line), _lower(node.iter, line), body])
        case ast.ExceptHandler():
            return Term(Form.CATCH, line, parts=[_lower(node.type, line), _group(Form.BLOCK, node.body, line)])
    return None


def _field(target: Term, kind: ast.expr | None, default: ast.expr | None) -> Term:
    return Term(Form.FIELD, target.line, target.text, [target, _lower(kind, target.line), _lower(default, target.line)])


def _parameters(arguments: ast.arguments, line: int) -> Term:
    positional = [*arguments.posonlyargs, *arguments.args]
    defaults = [*[None] * (len(positional) - len(arguments.defaults)), *arguments.defaults, *arguments.kw_defaults]
    fields = [
        _field(Term(Form.NAME, argument.lineno, argument.arg), argument.annotation, default)
        for argument, default in zip([*positional, *arguments.kwonlyargs], defaults, strict=True)
        if argument.arg not in ("self", "cls")
    ]
    if arguments.kwarg:
        fields.append(Term(Form.SPREAD, line, parts=[Term(Form.NAME, line, arguments.kwarg.arg)]))
    return Term(Form.LIST, line, parts=fields)
