"""`echo`, `printf` and backslash escapes."""

import re
import shlex

from gapscan.evaluate.machine import Machine
from gapscan.evaluate.values import HOLE
from gapscan.evaluate.world import Status

_ESCAPE = re.compile(r"\\(0?[0-7]{1,3}|x[0-9a-fA-F]{1,2}|u[0-9a-fA-F]{1,4}|U[0-9a-fA-F]{1,8}|.)", re.DOTALL)
_LETTERS = dict(zip("abeEfnrtv\\", "\a\b\x1b\x1b\f\n\r\t\v\\", strict=True))
CONVERSION = re.compile(r"(%[-+ #0]{0,5}(?:\*|\d{0,6})(?:\.(?:\*|\d{0,6}))?(?:\([^)]{0,80}\))?l{0,2}.?)", re.DOTALL)
_ECHO_OPTION = re.compile(r"-[neE]+")


def unescape(text: str, *, quotes: bool = False) -> str:
    """As `echo -e` does; with `quotes`, as `printf` and $'...' do."""

    def meaning(escape: re.Match[str]) -> str:
        code = escape[1]
        if code[0] == "0" or (quotes and code[0] in "1234567"):
            return chr(int(code, 8) & 255)
        if code[0] in "xuU" and code[1:]:
            return chr(min(int(code[1:], 16), 0x10FFFF))
        return code if quotes and code in "'\"?" else _LETTERS.get(code, escape[0])

    return _ESCAPE.sub(meaning, text) if "\\" in text else text


def echo_text(words: list[str]) -> str:
    count = next((index for index, word in enumerate(words) if not _ECHO_OPTION.fullmatch(word)), len(words))
    letters, text = "".join(words[:count]), " ".join(words[count:])
    text += "" if "n" in letters else "\n"
    return unescape(text) if letters.rfind("e") > letters.rfind("E") else text


def printf_text(machine: Machine, words: list[str]) -> tuple[str, Status]:
    words = words[1:] if words[:1] == ["--"] else [] if words and re.match(r"-.", words[0]) else words
    if not words:
        return "", 2
    if HOLE in words[0] and words[1:]:
        return HOLE, 0
    pieces, waiting = CONVERSION.split(words[0]), words[:0:-1]
    output, status = "", 0
    while True:
        before = len(waiting)
        for index, piece in enumerate(pieces):
            try:
                output += convert(piece, waiting) if index % 2 else unescape(piece, quotes=True)
            except ValueError, TypeError, OverflowError:
                output, status = output + HOLE, 1
            machine.allow_size(len(output))
        machine.step(len(pieces) >> 2)
        if len(waiting) in (0, before):
            return output, status


def convert(conversion: str, waiting: list[str]) -> str:
    """Format the next of the arguments, which are in reverse order. Raises ValueError for a bad one."""
    if conversion == "%%":
        return "%"
    form, letter = conversion[:-1].rstrip("l"), conversion[-1]
    while "*" in form:
        width = waiting.pop() if waiting else "0"
        form = form.replace("*", HOLE if HOLE in width else str(int(width[:6])), 1)
    argument = waiting.pop() if waiting else ""
    if letter == "T" or HOLE in form or (HOLE in argument and conversion not in ("%s", "%b")):
        return HOLE
    if letter in "sbqc":
        text = unescape(argument) if letter == "b" else shlex.quote(argument) if letter == "q" else argument
        return f"{form}s" % (text[:1] if letter == "c" else text)
    if letter in "feEgG":
        return f"{form}{letter}" % float(argument or 0)
    return f"{form}{letter}" % (ord(argument[1]) if argument[1:] and argument[0] in "'\"" else int(argument or 0))
