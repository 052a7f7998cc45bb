"""A parsed shell script. Lines count from 0 at the start of the parsed text."""

import re

from msgspec import Struct, field

_EXPANDS = re.compile(r"[*?(~]|\[(?!\Z)")


class ShellSyntaxError(Exception):
    """The text is not shell, or not shell that gapscan can read."""


class Text(Struct):
    text: str
    quoted: bool


class Parameter(Struct):
    name: str
    quoted: bool
    prefix: str = ""  # "#" for a length, "!" for indirection or keys
    subscript: Word | None = None
    operator: str = ""
    operands: tuple[Word, ...] = ()


class Substitution(Struct):
    body: Node
    quoted: bool
    sign: str = "$"  # or "<" and ">", for process substitution


class Calculation(Struct):
    expression: Word
    quoted: bool


Part = Text | Parameter | Substitution | Calculation


class Word(Struct):
    parts: tuple[Part, ...]
    bare: str | None = None  # its text, if nothing in it is quoted or expanded, so that it may be an operator
    fixed: str | None = None  # its text, if it always expands to just that
    is_one_field: bool = False  # all of it is quoted, and none of it is a list such as "$@"


def word_of(parts: list[Part]) -> Word:
    texts = [part for part in parts if isinstance(part, Text)]
    word = Word(tuple(parts), is_one_field=bool(parts) and all(map(_is_one_field, parts)))
    if len(texts) == len(parts):
        whole, unquoted = "".join(part.text for part in texts), [part.text for part in texts if not part.quoted]
        word.bare = whole if len(unquoted) == len(parts) else None
        word.fixed = whole if parts and not _EXPANDS.search("".join(unquoted)) else None
    return word


def _is_one_field(part: Part) -> bool:
    if not isinstance(part, Parameter):
        return part.quoted
    is_list = part.name == "@" or part.prefix == "!" or (part.subscript is not None and part.subscript.bare == "@")
    return part.quoted and not is_list and not part.operands


def literal(text: str) -> Word:
    return Word((Text(text, True),), text, text)


class Assignment(Struct):
    name: str
    subscript: Word | None
    appends: bool
    value: Word | list[Word | Assignment]  # in a list, `[key]=value` is an Assignment with no name


class Redirect(Struct):
    descriptor: int
    operator: str
    target: Word  # for a here-document, its body


class Check(Struct):
    """A condition of `[[` or `test`, such as -f or =~."""

    operator: str
    operands: tuple[Word, ...]


class Logic(Struct):
    operator: str  # "!", "&&" or "||"
    operands: tuple[Check | Logic, ...]


class Command(Struct):
    line: int
    text: str = ""
    assignments: list[Assignment] = field(default_factory=list)
    words: list[Word | Assignment] = field(default_factory=list)  # `local` and its kind take assignments
    redirects: list[Redirect] = field(default_factory=list)


class Conditional(Struct):
    line: int
    text: str
    condition: Check | Logic


class Arithmetic(Struct):
    line: int
    text: str
    expression: Word


class Block(Struct):
    statements: list[Node]


class Subshell(Struct):
    body: Node
    background: bool = False


class Pipeline(Struct):
    stages: list[Node]
    negated: bool


class AndOr(Struct):
    first: Node
    rest: list[tuple[str, Node]]


class If(Struct):
    branches: list[tuple[Node, Node]]
    otherwise: Node | None


class While(Struct):
    condition: Node
    body: Node
    until: bool = False
    step: Node | None = None  # the third part of `for ((...))`


class For(Struct):
    line: int
    name: str
    words: list[Word]
    body: Node


class Arm(Struct):
    line: int
    text: str
    patterns: list[Word]
    body: Node
    ending: str = ";;"


class Case(Struct):
    line: int
    subject: Word
    arms: list[Arm]


class Function(Struct):
    name: str
    body: Node


class Redirected(Struct):
    body: Node
    redirects: list[Redirect]


class Unparsed(Struct):
    line: int
    inside: list[Node]  # the commands that could be made out


Node = (
    Command
    | Conditional
    | Arithmetic
    | Block
    | Subshell
    | Pipeline
    | AndOr
    | If
    | While
    | For
    | Case
    | Function
    | Redirected
    | Unparsed
)
