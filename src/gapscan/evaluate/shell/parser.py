"""From a script's text to its tree: commands are read here, and outline.py has tree-sitter nest them."""

import re
from functools import lru_cache

from gapscan import crashes
from gapscan.evaluate.shell.braces import expand_braces
from gapscan.evaluate.shell.condition_syntax import parse_condition
from gapscan.evaluate.shell.outline import Outline
from gapscan.evaluate.shell.tree import (
    Arithmetic,
    Arm,
    Assignment,
    Block,
    Case,
    Command,
    Conditional,
    For,
    Function,
    Node,
    Parameter,
    Redirect,
    ShellSyntaxError,
    Text,
    Unparsed,
    While,
    Word,
    literal,
)
from gapscan.evaluate.shell.words import ARITHMETIC, BARE, HERE_DOCUMENT, REGEX, SUBSCRIPT, TooInvolvedError, WordReader
from gapscan.repo import limits

DECLARATIONS = ("declare", "typeset", "local", "export", "readonly")

_BLANKS = re.compile(r"(?:[ \t]+|\\\n)*+(?:#.*)?")
_SPACE = re.compile(r"(?:[ \t\n]+|\\\n|#.*)*+")
_END = r"(?=[\s;&|<>()]|\Z)"
_IGNORED = r"time(?: -p)?|coproc(?: \w+(?= [{(]))?"
_KEYWORD = re.compile(
    rf"(?:if|then|elif|else|fi|while|until|do|done|for|case|esac|function|[{{}}!]|\[\[|{_IGNORED}){_END}"
)
_IN, _ESAC, _CLOSE_CONDITION = (re.compile(word + _END) for word in ("in", "esac", r"\]\]"))
_OPERATOR = re.compile(r"&&|\|\||\|&?|;;&?|;&?|&(?!>)|[()]")
_CONDITION_OPERATOR = re.compile(r"&&|\|\||[()]|[<>](?!\()|!(?=[\s(])")
_REDIRECT = re.compile(r"(\d{0,3})(<<<|<<-?|<>|[<>]&|>>|>\||[<>](?!\())|()(&>>?)")
_ASSIGNMENT = re.compile(r"[A-Za-z_]\w*+(?=(?:\[[^\n=]{0,200}\])?\+?=)", re.ASCII)
_KEYED = re.compile(r"\[(?:'[^']*'|\"[^\"]*\"|[^\]\n'\"]){0,200}+\]\+?=")
_NAME = re.compile(r"[\w:.@/+-]+")
_PARENTHESES = re.compile(r"[ \t]*\([ \t]*\)")
_FUNCTION = re.compile(rf"([\w:.@/+-]++){_PARENTHESES.pattern}")
_REST_OF_LINE = re.compile(r"(.*)\n?")


@lru_cache(maxsize=1024)
def parse(text: str, first_line: int = 0) -> Node:
    """Never raises: what cannot be read becomes Unparsed."""
    if len(text) > limits.SHELL_CHARACTERS:
        return Unparsed(first_line, [])
    try:
        with crashes.parsing(text):
            return _Parser(text, first_line).read_script()
    except RecursionError, TooInvolvedError:
        return Unparsed(first_line, [])


class _Parser(WordReader):
    def __init__(self, text: str, first_line: int) -> None:
        super().__init__(text, first_line)
        self._here_documents: list[tuple[Redirect, bool]] = []  # whose bodies start on the next line

    def parse_apart(self, text: str) -> Node:
        return parse(text, self.line - text.count("\n"))

    def read_script(self) -> Node:
        outline = Outline()
        while self.peek():
            line = self.line
            try:
                if not self._read_next(outline):
                    raise ShellSyntaxError("unexpected )")
            except ShellSyntaxError:
                self.take(_REST_OF_LINE)
                outline.end_statement()
                outline.add_command(Unparsed(line, []))
                outline.end_statement()
        return outline.tree()

    def read_substitution(self) -> Node:
        outline, waiting = Outline(), self._here_documents
        self._here_documents = []
        while self._read_next(outline):
            if not self.peek():
                raise ShellSyntaxError("expected )")
        self._here_documents = waiting + self._here_documents
        return outline.tree()

    def _read_next(self, outline: Outline) -> bool:
        """Read one command, keyword or operator. False at a `)` that closes nothing in the outline."""
        self.take(_BLANKS)
        line, start = self.line, self.position
        if self.accept("\n") or not self.peek():
            outline.end_statement()
            self._read_here_documents()
        elif expression := self.read_arithmetic():
            outline.add_command(Arithmetic(line, self.text[start : self.position], expression))
            outline.redirect(self._read_redirects())
        elif operator := self.take(_OPERATOR):
            return self._add_operator(outline, operator[0])
        elif keyword := self.take(_KEYWORD):
            self._add_keyword(outline, keyword[0])
        elif function := self.take(_FUNCTION):
            outline.add_header("{}()", Function(function[1], Block([])))
        else:
            outline.add_command(self._read_command())
        return True

    def _add_operator(self, outline: Outline, operator: str) -> bool:
        if operator == ")":
            if not outline.open_subshells:
                return False
            outline.close(")")
            outline.redirect(self._read_redirects())
        elif operator in (";;", ";&", ";;&"):
            outline.end_arm(operator)
            self._read_arm(outline)
        elif operator == "|&":
            outline.redirect([Redirect(2, ">&", literal("1"))])
            outline.add("|")
        else:
            outline.add(operator)
        return True

    def _add_keyword(self, outline: Outline, keyword: str) -> None:
        line = self.line
        if keyword in ("fi", "done", "}", "esac"):
            outline.close(keyword)
            outline.redirect(self._read_redirects())
        elif keyword == "[[":
            outline.add_command(self._read_conditional())
            outline.redirect(self._read_redirects())
        elif keyword == "for":
            outline.add_header("for v in {};", self._read_loop_header())
        elif keyword == "case":
            subject = self._read_next_word()
            self.take(_SPACE)
            self.demand(_IN)
            outline.add_header("case {} in", Case(line, subject, []))
            self._read_arm(outline)
        elif keyword == "function":
            self.take(_BLANKS)
            outline.add_header("{}()", Function(self.demand(_NAME)[0], Block([])))
            self.take(_PARENTHESES)
        elif keyword == "!":
            outline.negate_next()
        elif not keyword.startswith(("time", "coproc")):
            outline.add(keyword)

    def _read_next_word(self) -> Word:
        self.take(_BLANKS)
        word = self.read_word()
        if not word.parts:
            raise ShellSyntaxError("expected a word")
        return word

    def _read_words(self) -> list[Word]:
        """One word as written, which braces may make several."""
        return expand_braces(self._read_next_word(), self.spend)

    def _at_end_of_command(self) -> bool:
        self.take(_BLANKS)
        return self.peek() in "\n;&|)" and self.peek(2) != "&>"

    def _read_command(self) -> Command:
        command, start, end = Command(self.line), self.position, self.position
        while not self._at_end_of_command():
            first = command.words[0] if command.words else None
            assigns = first is None or (isinstance(first, Word) and first.bare in DECLARATIONS)
            if redirects := self._read_redirects():
                command.redirects += redirects
            elif assigns and (name := self.take(_ASSIGNMENT)):
                (command.words if first else command.assignments).append(self._read_assignment(name[0]))
            else:
                command.words += self._read_words()
            end = self.position
        command.text = self.text[start:end]
        return command

    def _read_assignment(self, name: str) -> Assignment:
        subscript = None
        if self.accept("["):
            subscript = self.read_word(SUBSCRIPT)
            self.expect("]")
        appends = self.accept("+")
        self.expect("=")
        if not self.accept("("):
            return Assignment(name, subscript, appends, self.read_word())
        elements: list[Word | Assignment] = []
        while self.take(_SPACE) and not self.accept(")"):
            elements += [self._read_assignment("")] if _KEYED.match(self.text, self.position) else self._read_words()
        return Assignment(name, subscript, appends, elements)

    def _read_redirects(self) -> list[Redirect]:
        redirects = []
        while self.take(_BLANKS) and (found := self.take(_REDIRECT)):
            operator = found[2] or found[4]
            redirect = Redirect(int(found[1] or (operator[0] != "<")), operator, self._read_next_word())
            if operator in ("<<", "<<-"):
                self._here_documents.append((redirect, redirect.target.bare is not None))
            redirects.append(redirect)
        return redirects

    def _read_here_documents(self) -> None:
        waiting, self._here_documents = self._here_documents, []
        for redirect, expands in waiting:
            marker = "".join(part.text for part in redirect.target.parts if isinstance(part, Text))
            first_line, lines = self.line, []
            while self.peek():
                line = self.demand(_REST_OF_LINE)[1].lstrip("\t" if redirect.operator == "<<-" else "")
                if line == marker:
                    break
                lines.append(line + "\n")
            body = "".join(lines)
            redirect.target = _Parser(body, first_line).read_word(HERE_DOCUMENT) if expands else literal(body)

    def _read_conditional(self) -> Conditional:
        line, start = self.line, self.position - len("[[")
        words: list[Word] = []
        while self.take(_SPACE) and not self.take(_CLOSE_CONDITION):
            previous = words[-1].bare if words else None
            operator = None if previous in ("=~", "==", "=", "!=") else self.take(_CONDITION_OPERATOR)
            words.append(literal(operator[0]) if operator else self.read_word(REGEX if previous == "=~" else BARE))
            if not words[-1].parts:
                raise ShellSyntaxError("expected ]]")
        return Conditional(line, self.text[start : self.position], parse_condition(words, "&&", "||"))

    def _read_loop_header(self) -> For | Block:
        line = self.line
        self.take(_BLANKS)
        if self.accept("(("):
            clauses = []
            for ending in (";", ";", "))"):
                self.take(_BLANKS)
                clauses.append(self.read_word(ARITHMETIC))
                self.expect(ending)
            start, check, step = (Arithmetic(line, "for", word if word.parts else literal("1")) for word in clauses)
            return Block([start, While(check, Block([]), step=step)])
        loop = For(line, self.demand(_NAME)[0], [], Block([]))
        if self.take(_SPACE) and self.take(_IN):
            while not self._at_end_of_command():
                loop.words += self._read_words()
        else:
            loop.words.append(Word((Parameter("@", True),)))
        return loop

    def _read_arm(self, outline: Outline) -> None:
        """The patterns that open the next arm of a `case`, if there is one."""
        self.take(_SPACE if not self._here_documents else _BLANKS)
        if self.accept("\n"):
            self._read_here_documents()
            self.take(_SPACE)
        if _ESAC.match(self.text, self.position):
            return
        line, start = self.line, self.position
        self.accept("(")
        patterns = [self._read_next_word()]
        while self.take(_BLANKS) and self.accept("|"):
            patterns.append(self._read_next_word())
        self.expect(")")
        outline.add_header("{})", Arm(line, self.text[start : self.position], patterns, Block([])))
