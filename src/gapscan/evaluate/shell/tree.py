"""A parsed shell script. Lines count from 0 at the start of the parsed text."""

import re
from dataclasses import dataclass, field

_EXPANDS = re.compile(r"[*?(~]|\[(?!\Z)")


class ShellSyntaxError(Exception):
    """The text is not shell, or not shell that gapscan can read."""


@dataclass(slots=True)
class Text:
    text: str
    quoted: bool


@dataclass(slots=True)
class Parameter:
    name: str
    quoted: bool
    prefix: str = ""  # "#" for a length, "!" for indirection or keys
    subscript: "Word | None" = None
    operator: str = ""
    operands: "tuple[Word, ...]" = ()


@dataclass(slots=True)
class Substitution:
    body: "Node"
    quoted: bool
    sign: str = "$"  # or "<" and ">", for process substitution


@dataclass(slots=True)
class Calculation:
    expression: "Word"
    quoted: bool


Part = Text | Parameter | Substitution | Calculation


@dataclass(slots=True)
class Word:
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


@dataclass(slots=True)
class Assignment:
    name: str
    subscript: Word | None
    appends: bool
    value: "Word | list[Word | Assignment]"  # in a list, `[key]=value` is an Assignment with no name


@dataclass(slots=True)
class Redirect:
    descriptor: int
    operator: str
    target: Word  # for a here-document, its body


@dataclass(slots=True)
class Check:
    """A condition of `[[` or `test`, such as -f or =~."""

    operator: str
    operands: tuple[Word, ...]


@dataclass(slots=True)
class Logic:
    operator: str  # "!", "&&" or "||"
    operands: "tuple[Check | Logic, ...]"


@dataclass(slots=True)
class Command:
    line: int
    text: str = ""
    assignments: list[Assignment] = field(default_factory=list)
    words: list[Word | Assignment] = field(default_factory=list)  # `local` and its kind take assignments
    redirects: list[Redirect] = field(default_factory=list)


@dataclass(slots=True)
class Conditional:
    line: int
    text: str
    condition: Check | Logic


@dataclass(slots=True)
class Arithmetic:
    line: int
    text: str
    expression: Word


@dataclass(slots=True)
class Block:
    statements: "list[Node]"


@dataclass(slots=True)
class Subshell:
    body: "Node"
    background: bool = False


@dataclass(slots=True)
class Pipeline:
    stages: "list[Node]"
    negated: bool


@dataclass(slots=True)
class AndOr:
    first: "Node"
    rest: "list[tuple[str, Node]]"


@dataclass(slots=True)
class If:
    branches: "list[tuple[Node, Node]]"
    otherwise: "Node | None"


@dataclass(slots=True)
class While:
    condition: "Node"
    body: "Node"
    until: bool = False
    step: "Node | None" = None  # the third part of `for ((...))`


@dataclass(slots=True)
class For:
    line: int
    name: str
    words: list[Word]
    body: "Node"


@dataclass(slots=True)
class Arm:
    line: int
    text: str
    patterns: list[Word]
    body: "Node"
    ending: str = ";;"


@dataclass(slots=True)
class Case:
    line: int
    subject: Word
    arms: list[Arm]


@dataclass(slots=True)
class Function:
    name: str
    body: "Node"


@dataclass(slots=True)
class Redirected:
    body: "Node"
    redirects: list[Redirect]


@dataclass(slots=True)
class Unparsed:
    line: int
    inside: "list[Node]"  # the commands that could be made out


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
