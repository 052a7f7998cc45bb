"""A shell line cut into simple commands, as the agents' own permission checks cut it."""

import re
import shlex
from functools import lru_cache

from msgspec import Struct

_TOKEN = re.compile(
    r"""(?P<redirect>\d?(?:>>|>\||>&|&>|>|<<<|<<-?|<))
      | (?P<cut>&&|\|\||\$\(|[;|&()\n`])
      | (?P<word>(?:'[^']*+'|"(?:[^"\\]|\\.)*+"|\\.|\$(?!\()|[^\s'"\\;|&()<>`$])++)""",
    re.VERBOSE | re.DOTALL,
)
_QUOTED_SUBSTITUTION = re.compile(r"\$\(([^()]*+)\)")
_ASSIGNMENT = re.compile(r"[A-Za-z_]\w*+=")
_KEYWORDS = frozenset({"if", "then", "elif", "else", "fi", "while", "until", "do", "done", "!", "{", "}"})


class Part(Struct, frozen=True):
    words: tuple[str, ...]  # as typed, with their quotes
    redirects: tuple[tuple[str, str], ...] = ()

    @property
    def text(self) -> str:
        return " ".join(self.words)

    @property
    def argv(self) -> list[str]:
        return [unquoted(word) for word in self.words]

    def without_assignments(self) -> Part:
        start = next((index for index, word in enumerate(self.words) if not _ASSIGNMENT.match(word)), len(self.words))
        return Part(self.words[start:], self.redirects)


def unquoted(word: str) -> str:
    try:
        return "".join(shlex.split(word)) if any(mark in word for mark in "'\"\\") else word
    except ValueError:
        return word


@lru_cache(maxsize=4096)
def parts_of(line: str) -> tuple[Part, ...]:
    """Each command of its chains, pipes, subshells, substitutions and loops."""
    parts: list[Part] = []
    inner: list[str] = []
    words: list[str] = []
    redirects: list[tuple[str, str]] = []
    operator = ""
    for token in _TOKEN.finditer(line + "\n"):
        if token["cut"]:
            if words or redirects:
                parts.append(Part(tuple(words), tuple(redirects)))
            words, redirects, operator = [], [], ""
        elif token["redirect"]:
            operator = token[0]
        elif operator:
            redirects.append((operator, unquoted(token[0])))
            operator = ""
        elif words or token[0] not in _KEYWORDS:
            words.append(token[0])
            inner += _QUOTED_SUBSTITUTION.findall(token[0]) if token[0].startswith('"') else ()
    return (*parts, *(part for substitution in inner for part in parts_of(substitution)))


def before_fallback(line: str) -> str:
    """The line up to its first `||` or `;`, which could hide the exit code of what stands before."""
    cut = next((token for token in _TOKEN.finditer(line) if token["cut"] in ("||", ";")), None)
    return line[: cut.start()] if cut else line


def inner_script(part: Part) -> str | None:
    """What `bash -c` is given."""
    argv = part.argv
    is_shell = len(argv) > 2 and argv[0].rpartition("/")[2] in ("bash", "sh", "zsh") and argv[1] in ("-c", "-lc")
    return argv[2] if is_shell else None


def wildcard_matches(pattern: str, text: str) -> bool:
    """Whether the whole text fits a pattern in which `*` is any text. Takes linear time."""
    first, *rest = pattern.split("*")
    if not rest:
        return text == pattern
    position = len(first)
    for piece in rest[:-1]:
        position = text.find(piece, position)
        if position < 0:
            return False
        position += len(piece)
    return text.startswith(first) and text.endswith(rest[-1]) and len(text) - len(rest[-1]) >= position
