"""A source file in any language, as far as its indentation and its quotes tell: blocks, strings and definitions.

Comments and docstrings are dropped first, so nothing that is read from here can rest on one.
"""

import re
from collections import defaultdict
from collections.abc import Container, Iterable, Iterator
from functools import cached_property

from gapscan.mechanisms.own_checks.idioms import has
from gapscan.repo import suffix_of

MAX_LINE = 600  # characters; a longer line is data
MAX_DEFINITION_LINES = 80
MAX_TABLE_LINES = 600
MAX_DEFINITIONS = 24  # that one piece of code is expanded with

_QUOTED = r""""(?:[^"\\\n]|\\.)*+"|'(?:[^'\\\n]|\\.)*+'"""
# Each token starts with a plain character, so that a search skips quickly to the next of those.
_REGEX_LITERAL = (
    r"/(?:(?<=[(,=:\[!~]/)|(?<=[(,=:\[!&|~] /)|(?<=  /)|(?<==> /)|(?<=return /))"
    r"(?![/* ])(?:[^/\\\n\[]|\\.|\[[^\]\n]{0,80}\]){1,300}+/"
)
_BLOCK_COMMENT = r"/(?P<comment>/[^\n]*+|\*[\s\S]*?(?:\*/|\Z))"
_TRIPLE = r'''"""[\s\S]*?(?:"""|\Z)|\'\'\'[\s\S]*?(?:\'\'\'|\Z)'''
_HASH = r"#(?<!\S#)(?P<comment>[^\n]*+)"
_LEXERS = {
    "python": rf"#(?P<comment>[^\n]*+)|{_TRIPLE}|{_QUOTED}",
    "hash": rf"{_HASH}|{_QUOTED}",
    "rust": rf'{_BLOCK_COMMENT}|r#"[\s\S]*?(?:"#|\Z)|"(?:[^"\\]|\\[\s\S])*+(?:"|\\?\Z)|\'\\?.\'',
    "slash": rf"{_BLOCK_COMMENT}|{_QUOTED}|`(?:[^`\\]|\\[\s\S])*+(?:`|\\?\Z)|{_REGEX_LITERAL}",
}
_SLASH_SUFFIXES = (
    ".js",
    ".jsx",
    ".mjs",
    ".cjs",
    ".ts",
    ".tsx",
    ".mts",
    ".cts",
    ".go",
    ".java",
    ".kt",
    ".cs",
    ".php",
    ".swift",
    ".dart",
)
_FAMILIES = {".py": "python", ".rs": "rust"} | dict.fromkeys(_SLASH_SUFFIXES, "slash")
_CONTINUED = "\n" + " " * 120  # where a string went on over a line: deeper than any code
_STRING = re.compile(rf"{_QUOTED}|`[^`\n]*+`|{_REGEX_LITERAL}")
_NAME = re.compile(r"[A-Za-z_]\w{1,60}")
_LOADS_A_MODULE = re.compile(r"= (?:await import|require)\(")
_CLOSER = re.compile(r"[)\]{]|\}(?! *(?:else|catch))|then\b|do$")
_FUNCTION = re.compile(
    r"(?:(?:export|default|async|pub(?:\(\w+\))?|private|public|protected|static) )*"
    r"(?:(?:def|function\*?|fn|fun|func(?: \([^)]*\))?) (?:self\.)?(\w+)"
    r"|(?:const|let) (\w+)(?:: [^=]+)? = (?:async )?(?:function\b|\([^()]*\)(?:: [^=]+)? =>)"
    r"|(?!(?:if|for|while|switch|catch|with)\b)(?:[\w<>\[\]]+ )?#?(\w+) ?\([^()\"'`]*\)(?:: [^={]+)? \{$)"
)
_VARIABLE = re.compile(
    r"(?:(?:export|pub|const|let|var|val|mut|static|final|private|readonly|local) )*"
    r"(?:[A-Z][\w<>\[\]]* )?(\w+)(?:, \w+)?(?:: [^=]+?)? ?:?=(?![=>])"
)


def strings_in(code: str) -> list[str]:
    """The contents of its strings and regex literals."""
    return [found[1:-1] for found in _STRING.findall(code) if len(found) > 2]


def without_strings(code: str) -> str:
    return _STRING.sub('""', code)


def _kept(token: re.Match[str]) -> str:
    text = token[0]
    is_long = text.startswith(('"""', "'''"))
    if token.lastgroup == "comment" or (is_long and _is_docstring(token)):
        return "\n" * text.count("\n")
    if is_long:
        text = '"' + text[3:].removesuffix(text[:3]).replace('"', "'") + '"'
    return text.replace("\n", " ") + _CONTINUED * text.count("\n") if "\n" in text else text


def _is_docstring(token: re.Match[str]) -> bool:
    before = token.string[max(0, token.start() - 200) : token.start()].removesuffix("r")
    starts_line = not before.rpartition("\n")[2].strip()
    return starts_line and not before.rstrip().endswith(("(", ",", "=", "["))


class Source:
    """Lines are counted from 0 here."""

    def __init__(self, path: str, text: str) -> None:
        self.path = path
        text = "\n".join([line if len(line) < MAX_LINE else "" for line in text.split("\n")])
        self.code = re.sub(_LEXERS[_FAMILIES.get(suffix_of(path), "hash")], _kept, text)
        self.lines = [line[:MAX_LINE].rstrip() for line in self.code.split("\n")]
        self.parents: list[int | None] = [None] * len(self.lines)
        self._ends = [len(self.lines)] * len(self.lines)
        self._measure_blocks()

    def _measure_blocks(self) -> None:
        open_blocks: list[tuple[int, int]] = []
        for row, line in enumerate(self.lines):
            content = line.lstrip()
            if content and not _CLOSER.match(content):
                indent = len(line) - len(content)
                while open_blocks and open_blocks[-1][0] >= indent:
                    self._ends[open_blocks.pop()[1]] = row
                self.parents[row] = open_blocks[-1][1] if open_blocks else None
                open_blocks.append((indent, row))
            else:
                self.parents[row] = open_blocks[-1][1] if open_blocks else None
                self._ends[row] = row + 1

    def block(self, row: int) -> str:
        """The line, and all that is indented under it."""
        return "\n".join(self.lines[row : self._ends[row]])

    def rows_under(self, row: int) -> range:
        return range(row + 1, self._ends[row])

    def children(self, row: int) -> Iterator[int]:
        child = row + 1
        while child < self._ends[row]:
            if self.lines[child]:
                yield child
            child = self._ends[child]

    def enclosing(self, row: int) -> Iterator[int]:
        """The lines that it is indented under, nearest first."""
        parent = self.parents[row]
        while parent is not None:
            yield parent
            parent = self.parents[parent]

    def head_end(self, row: int) -> int:
        """The row after a statement's head, which goes on while a bracket is open."""
        depth = 0
        for end in range(row, min(row + 12, len(self.lines))):
            bare = without_strings(self.lines[end])
            depth += bare.count("(") + bare.count("[") - bare.count(")") - bare.count("]")
            if (depth <= 0 and not bare.endswith(("\\", "&&", "||", "|"))) or bare.endswith("{"):
                return end + 1
        return row + 1

    def head(self, row: int) -> str:
        return "\n".join(self.lines[row : self.head_end(row)])

    def decorators(self, row: int) -> str:
        """The decorators, annotations and attributes above a definition."""
        start = row
        for above in range(row - 1, max(-1, row - 40), -1):
            line = self.lines[above].lstrip()
            if line and self.parents[above] == self.parents[row]:
                if not line.startswith(("@", "#[", "[")):
                    break
                start = above
        return "\n".join(self.lines[start:row])

    def function_at(self, row: int) -> str:
        """The name of the function that this line defines, if it does."""
        found = _FUNCTION.match(self.lines[row].lstrip())
        return found[found.lastindex] if found and found.lastindex else ""

    def variable_at(self, row: int) -> str:
        """The name of the variable that this line sets, if it does."""
        found = _VARIABLE.match(self.lines[row].lstrip())
        return found[1] if found else ""

    def function_around(self, row: int) -> int | None:
        return next((above for above in self.enclosing(row) if self.function_at(above)), None)

    @cached_property
    def _definitions(self) -> dict[str, list[int]]:
        rows = defaultdict(list)
        for row, line in enumerate(self.lines):
            function = self.function_at(row) if "(" in line or "def " in line else ""
            if name := function or (self.variable_at(row) if "=" in line else ""):
                rows[name].append(row)
        return rows

    def _definition(self, name: str, used_at: int) -> int | None:
        """The innermost definition that the line can see."""
        rows = self._definitions.get(name, ())[:50]
        for scope in (*self.enclosing(used_at), None) if rows else ():
            if visible := [row for row in rows if self.parents[row] == scope]:
                return max((row for row in visible if row <= used_at), default=visible[0])
        return None

    def resting_on(self, rows: Iterable[int], depth: int = 3) -> set[int]:
        """These rows, and those that use a definition which holds one of them."""
        found = set(rows)
        newest = set(found)
        for _ in range(depth):
            around = newest.union(*map(self.enclosing, newest))
            names = {name for name, rows in self._definitions.items() if not around.isdisjoint(rows)}
            newest = {row for row, words in enumerate(self._words) if not names.isdisjoint(words)} - found
            found |= newest
        return found

    def names_resting_on(self, rows: Iterable[int]) -> set[str]:
        found = self.resting_on(rows)
        around = found.union(*map(self.enclosing, found))
        return set(filter(None, map(self.function_at, around)))

    @cached_property
    def _words(self) -> list[list[str]]:
        return list(map(_NAME.findall, self.lines))

    def definitions_behind(
        self, code: str, row: int, depth: int = 4, avoiding: Container[int | None] = ()
    ) -> list[int]:
        """The constants, variables and helpers that the code at this row rests on, but for lists of exemptions."""
        found: list[int] = []
        waiting = [(code, row, depth)]
        while waiting and len(found) < MAX_DEFINITIONS:
            text, used_at, left = waiting.pop(0)
            for name in filter(self._definitions.__contains__, dict.fromkeys(_NAME.findall(text))) if left else ():
                at = self._definition(name, used_at)
                if at is None or at == row or at in found or at in avoiding or has("words.exemptions", name):
                    continue
                if _LOADS_A_MODULE.search(self.lines[at]):
                    continue
                if len(self.rows_under(at)) <= (MAX_DEFINITION_LINES if self.function_at(at) else MAX_TABLE_LINES):
                    found.append(at)
                    waiting.append((self.block(at), at, left - 1))
        return found
