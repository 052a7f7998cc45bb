"""The tree that both languages are lowered to."""

from collections import defaultdict
from collections.abc import Iterator
from enum import Enum, auto
from functools import cached_property

from msgspec import Struct, field

from gapscan.model import Evidence

_EXITS = frozenset({"exit", "_exit", "abort", "die", "fail", "fatal", "setFailed"})


class Form(Enum):
    """What a term is. Each comment gives its `text`, then its `parts`."""

    TEXT = auto()  # the string
    CONSTANT = auto()  # true, false, null or a number
    TEMPLATE = auto()  # ; the pieces
    NAME = auto()  # the name
    MEMBER = auto()  # the key of `x.key`; x
    ITEM = auto()  # the key of `x["key"]` or `x.get("key", default)`; x, any default
    INDEX = auto()  # ; x and a key that is computed
    CALL = auto()  # the callee's last name; the callee, the arguments
    PAIR = auto()  # a keyword or key; the value, and in a pattern any default
    SPREAD = auto()  # ; the value
    MAPPING = auto()  # ; pairs and spreads
    LIST = auto()  # ; the entries
    ASSIGN = auto()  # ; the target, the value. An import assigns a call of `require`
    TYPED = auto()  # ; a value, its type
    OR = auto()
    AND = auto()
    NOT = auto()
    BINARY = auto()  # the operator; both sides
    IF = auto()  # ; the test, then, else. Its branches are blocks unless it is an expression
    FUNCTION = auto()  # the name; a list of fields, the body, a list of decorators
    CLASS = auto()  # the name; a list of bases, the body, a list of decorators. An interface too
    FIELD = auto()  # a parameter's or field's name; its target, its type, its default
    RETURN = auto()  # ; any value
    RAISE = auto()  # ; any value
    FOR = auto()  # ; the target, what is walked, the body
    WHILE = auto()  # ; the test, the body
    TRY = auto()  # ; the body, each catch, what follows
    CATCH = auto()  # ; what it catches, the body
    JUMP = auto()  # break or continue
    BLOCK = auto()
    NOTHING = auto()  # stands for a part that is left out
    OTHER = auto()


class Term(Struct, eq=False):
    form: Form
    line: int
    text: str = ""
    parts: list[Term] = field(default_factory=list)
    parent: Term | None = None

    def __post_init__(self) -> None:
        for part in self.parts:
            part.parent = self

    def walk(self, *forms: Form) -> Iterator[Term]:
        """It and all within it, in the order of the source; only those of these forms, if any are given."""
        waiting = [self]
        while waiting:
            term = waiting.pop()
            if not forms or term.form in forms:
                yield term
            waiting.extend(reversed(term.parts))

    def around(self, *forms: Form) -> Term | None:
        """The nearest term of one of these forms that holds it."""
        term = self.parent
        while term and term.form not in forms:
            term = term.parent
        return term

    def holds(self, inner: Term | None) -> bool:
        while inner and inner is not self:
            inner = inner.parent
        return inner is self

    def names(self) -> list[str]:
        return [term.text for term in self.walk(Form.NAME, Form.MEMBER)]

    def pair(self, *keys: str) -> Term | None:
        """The value of one of its own keywords or keys."""
        return next((part.parts[0] for part in self.parts if part.form is Form.PAIR and part.text in keys), None)

    @property
    def arguments(self) -> list[Term]:
        return self.parts[1:]

    @property
    def dotted(self) -> str:
        """`a.b.c` for a chain of names; empty for anything else."""
        if self.form is Form.MEMBER:
            return f"{self.parts[0].dotted}.{self.text}"
        return self.text if self.form is Form.NAME else ""

    @property
    def refuses(self) -> bool:
        """Whether it raises, or exits with a failure."""
        if self.form is Form.CALL and (self.text in _EXITS or self.parts[0].dotted.endswith("parser.error")):
            return bool(self.arguments) and self.arguments[0].text != "0"
        if self.form is Form.RETURN and self.parts and self.parts[0].text in ("1", "2"):
            function = self.around(Form.FUNCTION)
            return function is not None and function.text == "main"
        return self.form is Form.RAISE

    def refusal(self) -> Term | None:
        """The first term within it that refuses."""
        return next((term for term in self.walk() if term.refuses), None)


class Outline(Struct, eq=False, dict=True):
    path: str
    root: Term

    @cached_property
    def _by_text(self) -> dict[str, list[Term]]:
        index = defaultdict(list)
        for term in self.root.walk():
            index[term.text].append(term)
        return index

    def find(self, text: str, *forms: Form) -> list[Term]:
        return [term for term in self._by_text.get(text, ()) if term.form in forms]

    def values_of(self, name: str) -> list[Term]:
        """What is assigned to the name, anywhere in the file."""
        uses = self.find(name, Form.NAME)
        return [up.parts[1] for use in uses if (up := use.parent) and up.form is Form.ASSIGN and up.parts[0] is use]

    def at(self, term: Term, note: str = "") -> Evidence:
        return Evidence(self.path, term.line, note)


def imported(line: int, target: Term, module: str) -> Term:
    source = Term(Form.CALL, line, "require", [Term(Form.NAME, line, "require"), Term(Form.TEXT, line, module)])
    return Term(Form.ASSIGN, line, parts=[target, source])


def called(line: int, callee: Term, arguments: list[Term]) -> Term:
    """A call, or the look-up that `x.get("key")` amounts to."""
    if callee.form is Form.MEMBER and callee.text in ("get", "pop", "setdefault") and arguments:
        key, *default = arguments
        if key.form is Form.TEXT:
            return Term(Form.ITEM, line, key.text, [callee.parts[0], *(default or [Term(Form.NOTHING, line)])])
        return Term(Form.INDEX, line, parts=[callee.parts[0], *arguments])
    return Term(Form.CALL, line, callee.text if callee.form in (Form.NAME, Form.MEMBER) else "", [callee, *arguments])


def indexed(line: int, holder: Term, key: Term) -> Term:
    if key.form is Form.TEXT:
        return Term(Form.ITEM, line, key.text, [holder])
    return Term(Form.INDEX, line, parts=[holder, key])
