"""How a script's commands nest, as tree-sitter sees it.

tree-sitter-bash silently misreads some pipelines, redirects and patterns, and crashes on some characters. So it is
given an outline in plain ASCII, such as `if c0 ; then c1 | c2 ; fi`, where each name stands for a command already read.
"""

from functools import cache
from itertools import pairwise

from msgspec.structs import replace
lazy import tree_sitter_bash
lazy from tree_sitter import Language, Parser
lazy from tree_sitter import Node as Syntax

from gapscan.evaluate.shell.tree import (
    AndOr,
    Arithmetic,
    Arm,
    Block,
    Case,
    Command,
    Conditional,
    For,
    Function,
    If,
    Node,
    Pipeline,
    Redirect,
    Redirected,
    ShellSyntaxError,
    Subshell,
    Unparsed,
    While,
)

Simple = Command | Conditional | Arithmetic | Unparsed

_OPENERS = ("if", "then", "elif", "else", "while", "until", "do", "{", "(")
_DIVIDERS = ("then", "elif", "else", "do")

MOST_STAGES = 200  # tree-sitter's memory grows with the square of a pipeline's length


@cache
def _bash() -> Language:
    return Language(tree_sitter_bash.language())


class Outline:
    def __init__(self) -> None:
        self.open_subshells = 0
        self._text = bytearray()
        self._held: dict[int, Node | Arm] = {}  # by where its name starts
        self._negated: set[int] = set()  # by where the pipeline starts
        self._redirects: dict[int, list[Redirect]] = {}  # by where the command ends
        self._open_arms: list[Arm | None] = []  # of each open `case`
        self._after_command = False
        self._last = ""
        self._stages = 0
        self._is_flat = True  # nothing but commands, one after another

    # Writing

    def _write(self, text: str, *, ends_command: bool = False) -> None:
        self._text += f" {text}".encode()
        self._last, self._after_command = text, ends_command

    def _start_command(self) -> None:
        if self._after_command:
            raise ShellSyntaxError("expected ; or a new line")

    def _end_list(self) -> None:
        """bash rejects an empty body, which the grammar lets through."""
        if self._last in _OPENERS:
            raise ShellSyntaxError(f"expected a command after {self._last}")
        self.end_statement()

    def add(self, token: str) -> None:
        if token == ";":
            if not self._after_command and not self._last.startswith("for"):
                raise ShellSyntaxError("unexpected ;")
            self.end_statement()
            return
        if token in _DIVIDERS:
            self._end_list()
        elif token in _OPENERS:
            self._start_command()
        self._stages += token in ("|", "&&", "||")
        if self._stages > MOST_STAGES:
            raise ShellSyntaxError("too many commands in one chain")
        self.open_subshells += token == "("
        self._is_flat = False
        self._write(token)

    def add_command(self, command: Simple) -> None:
        self._start_command()
        self._held[len(self._text) + 1] = command
        self._write("c", ends_command=True)

    def add_header(self, form: str, header: Node | Arm) -> None:
        """The start of a loop, a `case`, an arm or a function. `form` has {} where its name goes."""
        self._held[len(self._text) + 1] = header
        if isinstance(header, Case):
            self._open_arms.append(None)
        elif isinstance(header, Arm) and self._open_arms:
            self._open_arms[-1] = header
        self._is_flat = False
        self._write(form.format("c"))

    def end_statement(self) -> None:
        if self._after_command:
            self._stages = 0
            self._write(";")

    def end_arm(self, ending: str) -> None:
        arm = self._open_arms[-1] if self._open_arms else None
        if arm is None:
            raise ShellSyntaxError(f"unexpected {ending}")
        arm.ending, self._open_arms[-1] = ending, None
        self._write(";;")

    def close(self, token: str) -> None:
        self._end_list()
        if token == "esac" and self._open_arms and self._open_arms.pop():
            self._write(";;")
        self.open_subshells -= token == ")"
        self._is_flat = False
        self._write(token, ends_command=True)

    def negate_next(self) -> None:
        self._is_flat = False
        self._negated ^= {len(self._text) + 1}

    def redirect(self, redirects: list[Redirect]) -> None:
        """Apply these to the command that has just ended."""
        if redirects:
            self._is_flat = False
            self._redirects.setdefault(len(self._text), []).extend(redirects)

    # Reading back

    def tree(self) -> Node:
        self.end_statement()
        if self._is_flat:
            return _block([command for command in self._held.values() if isinstance(command, Simple)])
        root = Parser(_bash()).parse(bytes(self._text)).root_node
        return self._unparsed(root) if root.is_error else self._statements(root.children, outermost=True)

    def _header[Held](self, syntax: Syntax, kind: type[Held]) -> Held:
        header = self._held.get(syntax.start_byte)
        if not isinstance(header, kind):
            raise ShellSyntaxError("misplaced keyword")
        return header

    def _unparsed(self, syntax: Syntax) -> Unparsed:
        inside = self._commands_in(range(syntax.start_byte, syntax.end_byte))
        near = inside or self._commands_in(range(syntax.start_byte, syntax.start_byte - 100, -1))
        return Unparsed(near[0].line if near else 0, list(inside))

    def _commands_in(self, positions: range) -> list[Simple]:
        return [command for command in map(self._held.get, positions) if isinstance(command, Simple)]

    def _statements(self, children: list[Syntax], *, outermost: bool = False) -> Node:
        statements: list[Node] = []
        for child in children:
            if child.type == "&" and statements:
                statements[-1] = Subshell(statements[-1], background=True)
            elif child.is_named:
                if outermost:  # bash reads a whole statement before it runs any of it, so no branch avoids an error
                    inside = self._commands_in(range(child.start_byte + 1, child.end_byte))
                    statements += [command for command in inside if isinstance(command, Unparsed)][:1]
                try:
                    statements.append(self._unparsed(child) if child.has_error else self._chain(child))
                except ShellSyntaxError:
                    statements.append(self._unparsed(child))
        return _block(statements)

    def _chain(self, syntax: Syntax) -> Node:
        """Commands joined by |, && and ||, which are regrouped since the grammar's precedence is not bash's."""
        groups: list[tuple[str, list[Syntax]]] = [("", [])]
        waiting = [syntax]
        while waiting:
            current = waiting.pop()
            if current.type in ("list", "pipeline"):
                waiting += reversed(current.children)
            elif current.type in ("&&", "||"):
                groups.append((current.type, []))
            elif current.is_named:
                groups[-1][1].append(current)
        pipelines = [(operator, self._pipeline(stages)) for operator, stages in groups]
        return AndOr(pipelines[0][1], pipelines[1:]) if pipelines[1:] else pipelines[0][1]

    def _pipeline(self, stages: list[Syntax]) -> Node:
        commands = [self._redirected(stage) for stage in stages]
        negated = stages[0].start_byte in self._negated
        return Pipeline(commands, negated) if negated or commands[1:] else commands[0]

    def _redirected(self, syntax: Syntax) -> Node:
        command, redirects = self._command(syntax), self._redirects.get(syntax.end_byte)
        if not redirects or isinstance(command, Function):
            return command
        if isinstance(command, Command):
            return replace(command, redirects=command.redirects + redirects)
        return Redirected(command, redirects)

    def _command(self, syntax: Syntax) -> Node:
        children = syntax.children
        match syntax.type:
            case "command" if len(children) == 1 and isinstance(held := self._held.get(syntax.start_byte), Simple):
                return held
            case "compound_statement":
                return self._statements(children)
            case "subshell":
                return Subshell(self._statements(children))
            case "if_statement":
                return self._if(children)
            case "while_statement":
                condition, body = self._statements(children[:-1]), self._statements(children[-1].children)
                return While(condition, body, until=children[0].type == "until")
            case "for_statement":
                return self._for(syntax, self._statements(children[-1].children))
            case "case_statement":
                arms = [self._arm(child) for child in children if child.type == "case_item"]
                return replace(self._header(syntax, Case), arms=arms)
            case "function_definition":
                return replace(self._header(syntax, Function), body=self._redirected(children[-1]))
        raise ShellSyntaxError("not a command")

    def _if(self, children: list[Syntax]) -> If:
        clauses = ("elif_clause", "else_clause")
        flat = [part for child in children for part in (child.children if child.type in clauses else [child])]
        marks = [index for index, part in enumerate(flat) if part.type in ("if", "then", "elif", "else", "fi")]
        blocks = [self._statements(flat[start:end]) for start, end in pairwise(marks)]
        return If(list(zip(blocks[::2], blocks[1::2], strict=False)), blocks[-1] if len(blocks) % 2 else None)

    def _for(self, syntax: Syntax, body: Node) -> Node:
        match self._held.get(syntax.start_byte):
            case Block([start, While() as loop]):
                return Block([If([(start, Block([]))], None), replace(loop, body=body)])  # `start` may well be 0
        return replace(self._header(syntax, For), body=body)

    def _arm(self, syntax: Syntax) -> Arm:
        return replace(self._header(syntax, Arm), body=self._statements(syntax.children[1:]))


def _block(statements: list[Node]) -> Node:
    return statements[0] if len(statements) == 1 else Block(statements)
