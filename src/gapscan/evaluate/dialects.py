"""Each dialect of regular expression, rewritten in the syntax of the `regex` package."""

import re
from enum import Enum

from gapscan.evaluate.machine import LostError


class Dialect(Enum):
    FIXED = "fixed text"
    BRE = "basic"  # grep, sed
    ERE = "extended"  # grep -E, sed -E
    BASH = "bash =~"
    AWK = "awk"
    GLOB = "shell pattern"  # as in `case`: a star crosses slashes
    PCRE = "Perl"
    PYTHON = "Python"
    JAVASCRIPT = "JavaScript"
    JQ = "jq"


class PatternError(Exception):
    """The real program would reject this pattern too."""


_CLASSES = {"alnum", "alpha", "blank", "cntrl", "digit", "graph", "lower", "print", "punct", "space", "upper", "xdigit"}
_GNU_ESCAPES = {"<": r"\m", ">": r"\M", "`": r"\A", "'": r"\Z"} | {letter: f"\\{letter}" for letter in "wWsSbB"}
_CONTROLS = {"n": "\n", "t": "\t", "r": "\r", "f": "\f", "v": "\v"}
_CLASS = re.compile(r"\[:(\w*):\]")
_INTERVAL = re.compile(r"(\d*)(,\d*)?\}")
_BASIC_INTERVAL = re.compile(r"(\d*)(,\d*)?\\\}")
_PERL_TOKEN = re.compile(
    r"\\Q.*?(?:\\E|\Z)|\\[kg]<\w+>|\\[xu]\{\w+\}|\\.|\[\^?\]|\[:\^?\w+:\]|\(\?<(?=\w)|.", re.DOTALL
)
# JavaScript's \w, \d and \b know only ASCII, unlike its \s and \p. Each is given outside a class, then inside one.
_JAVASCRIPT_ASCII = {
    "w": ("[A-Za-z0-9_]", "A-Za-z0-9_-_"),  # ends in a range, so that a dash after it is only a dash
    "W": ("[^A-Za-z0-9_]", r"\x00-/:-@\[-\^`{-\U0010ffff"),
    "d": ("[0-9]", "0-9"),
    "D": ("[^0-9]", r"\x00-/:-\U0010ffff"),
    "b": (r"(?a:\b)", r"\x08"),
    "B": (r"(?a:\B)", "B"),
}
_COUNT = re.compile(r"\{\d*,?\d*\}")


def translate(source: str, dialect: Dialect, flags: str) -> str:
    match dialect:
        case Dialect.FIXED:
            return re.escape(source)
        case Dialect.GLOB:
            return _glob(source)
        case Dialect.BRE | Dialect.ERE | Dialect.BASH | Dialect.AWK:
            return _posix(source, dialect, flags)
        case _:
            return _perl_like(source, dialect, flags)


def _bracket(source: str, start: int, dialect: Dialect) -> tuple[str, int] | None:
    """The bracket expression whose `[` is just before `start`, and where it ends."""
    negated = source[start : start + 1] in (("^", "!") if dialect is Dialect.GLOB else ("^",))
    position = first = start + negated
    members: list[str] = []
    while position < len(source):
        character = source[position]
        if character == "]" and position > first:
            return f"[{'^' * negated}{''.join(members)}]", position + 1
        if named := _CLASS.match(source, position):
            if named[1] not in _CLASSES:
                raise PatternError(f"unknown character class {named[0]}")
            members.append(named[0])
            position = named.end()
            continue
        position += 1
        if character == "\\" and dialect in (Dialect.GLOB, Dialect.AWK) and position < len(source):
            escaped = source[position]
            members.append(re.escape(_CONTROLS.get(escaped, escaped) if dialect is Dialect.AWK else escaped))
            position += 1
        elif character == "-" and members and members[-1] != "-" and source[position : position + 1] != "]":
            members.append("-")
        else:
            members.append(re.escape(character))
    return None


def _posix(source: str, dialect: Dialect, flags: str) -> str:
    basic = dialect is Dialect.BRE
    pieces: list[str] = []
    groups: list[int] = []  # where each open group starts in `pieces`
    position = 0
    while position < len(source):
        character, escaped = source[position], source[position] == "\\"
        if escaped and position + 1 == len(source):
            raise PatternError("trailing backslash")
        character = source[position + escaped]
        position += 1 + escaped
        is_operator = escaped == basic if character in "(){|+?" else not escaped
        at_start = not pieces or pieces[-1] in ("(", "|")
        if not is_operator:
            pieces.append(_escape(character, dialect) if escaped else re.escape(character))
        elif character == "[":
            bracket = _bracket(source, position, dialect)
            if bracket is None:
                raise PatternError("unmatched [")
            pieces.append(bracket[0])
            position = bracket[1]
        elif character == "(":
            groups.append(len(pieces))
            pieces.append("(")
        elif character == ")" and groups:
            start = groups.pop()
            pieces[start:] = ["".join(pieces[start:]) + ")"]
        elif character == ")" and basic:
            raise PatternError("unmatched \\)")
        elif character in "*+?{":
            position = _repeat(pieces, source, position, dialect)
        elif character == "^" and (at_start or not basic):
            pieces.append("^")
        elif character == "$" and (not basic or source[position : position + 2] in ("", "\\)", "\\|")):
            pieces.append("$" if "m" in flags else r"\Z")
        else:
            pieces.append(character if character in ".|" else re.escape(character))
    if groups:
        raise PatternError("unmatched (")
    return "".join(pieces)


def _escape(character: str, dialect: Dialect) -> str:
    if dialect is Dialect.AWK:
        if character in _GNU_ESCAPES or character == "y":
            raise LostError(f"awk versions disagree on \\{character}")
        return re.escape(_CONTROLS.get(character, character))
    return f"(?:\\{character})" if character in "123456789" else _GNU_ESCAPES.get(character, re.escape(character))


def _repeat(pieces: list[str], source: str, position: int, dialect: Dialect) -> int:
    """Apply the repeat operator just before `position` to the last piece."""
    operator, basic = source[position - 1], dialect is Dialect.BRE
    if operator == "{":
        interval = (_BASIC_INTERVAL if basic else _INTERVAL).match(source, position)
        if interval and (interval[1] or interval[2]):
            operator, position = f"{{{interval[1] or 0}{interval[2] or ''}}}", interval.end()
        elif basic or dialect is Dialect.BASH:
            raise PatternError("invalid interval")
        else:
            pieces.append(r"\{")
            return position
    if pieces and pieces[-1] not in ("(", "|", "^"):
        repeated = len(pieces[-1]) > 1 and pieces[-1][-1] in "*+?}"  # POSIX has no lazy or possessive repeats
        pieces[-1] = f"(?:{pieces[-1]}){operator}" if repeated else pieces[-1] + operator
    elif basic:
        pieces.append(re.escape(operator))
    elif dialect is Dialect.BASH:
        raise PatternError("nothing to repeat")
    return position  # GNU grep drops a leading repeat, so `(?!x)` looks for "!x"


def _glob(source: str) -> str:
    pieces: list[str] = []
    closers: list[str] = []
    position = 0
    while position < len(source):
        character = source[position]
        position += 1
        if character == "\\" and position < len(source):
            pieces.append(re.escape(source[position]))
            position += 1
        elif character in "?*+@!" and source.startswith("(", position) and ")" in source[position:]:
            if character == "!" and (position > 1 or source.index(")") + 1 < len(source)):
                raise LostError("a !(...) inside a longer pattern is not modelled")
            pieces.append("(?!(?:" if character == "!" else "(?:")
            closers.append({"@": ")", "!": r")\Z).*"}.get(character, f"){character}"))
            position += 1
        elif closers and character in "|)":
            pieces.append("|" if character == "|" else closers.pop())
        elif character == "[" and (bracket := _bracket(source, position, Dialect.GLOB)):
            pieces.append(bracket[0])
            position = bracket[1]
        elif character != "*" or pieces[-1:] != [".*"]:
            pieces.append({"*": ".*", "?": "."}.get(character) or re.escape(character))
    return "".join(pieces)


def _perl_like(source: str, dialect: Dialect, flags: str) -> str:
    pieces: list[str] = []
    inside = False  # a character class
    for found in _PERL_TOKEN.finditer(source):
        token = found[0]
        if token[0] == "\\":
            token = _perl_escape(token, dialect, inside)
        elif token.startswith("[:") and dialect in (Dialect.PYTHON, Dialect.JAVASCRIPT):
            token, inside = ("\\" if inside else "") + token, False  # these have no POSIX classes
        elif token in ("[]", "[^]") and inside:
            token, inside = "\\" + token, False
        elif token in ("[]", "[^]") and dialect is Dialect.JAVASCRIPT:
            token = "(?!)" if token == "[]" else r"[\s\S]"
        elif inside:
            token, inside = r"\[" if token == "[" else token, token != "]"
        elif token in ("[", "[]", "[^]"):
            inside = True
        elif (
            token == "{" and not _COUNT.match(source, found.start()) and pieces[-1:] not in (["\\p"], ["\\P"], ["\\N"])
        ):
            token = r"\{"  # or `regex` would read {e} and {s} as fuzzy matching
        elif token == "(?<" and dialect is Dialect.PYTHON:
            raise PatternError("unknown extension ?<")
        elif token == "$" and dialect is Dialect.JAVASCRIPT and "m" not in flags:
            token = r"\Z"
        pieces.append(token)
    return "".join(pieces)


def _perl_escape(token: str, dialect: Dialect, inside: bool) -> str:
    letter = token[1:2]
    if dialect is Dialect.PYTHON:
        if letter.isascii() and letter.isalpha() and letter not in "AbBdDsSwWZzafnrtvxuUN":
            raise PatternError(f"bad escape \\{letter}")
        return token
    if token.endswith(">") and letter in ("k", "g"):
        return f"(?P={token[3:-1]})" if letter == "k" else f"(?&{token[3:-1]})"
    if token[2:3] == "{" and letter in ("x", "u"):
        return f"\\U{token[3:-1]:0>8}"
    if dialect is Dialect.JAVASCRIPT:
        if letter in _JAVASCRIPT_ASCII:
            return _JAVASCRIPT_ASCII[letter][inside]
        return token[1:] if letter.isalpha() and letter not in "sSfnrtvxupP" else token
    if letter == "Q":
        return re.escape(token[2:].removesuffix("\\E"))
    return {"Z": r"(?=\n?\Z)", "z": r"\Z", "e": r"\x1b", "h": r" \t" if inside else r"[ \t]"}.get(letter, token)
