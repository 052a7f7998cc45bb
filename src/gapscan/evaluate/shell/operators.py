"""What `${name#pattern}` and its kind do to a string."""

import re
import shlex

from gapscan.evaluate.machine import Machine
from gapscan.evaluate.patterns import Dialect, PatternError, compile_pattern
from gapscan.evaluate.values import HOLE, is_known

_CHANGES = {"U": str.upper, "L": str.lower, "Q": shlex.quote}


def glob_matches(pattern: str, text: str, *, any_case: bool = False) -> bool | None:
    if not any_case and is_known(pattern, text) and not re.search(r"[*?\[(\\]", pattern):
        return pattern == text
    try:
        return compile_pattern(pattern, Dialect.GLOB, "i" * any_case).test(text)
    except PatternError:
        return None


def slice_of(value: str | list[str], bounds: list[int | None]) -> str | list[str]:
    start, length = bounds[0], bounds[1] if bounds[1:] else len(value)
    if start is None or length is None or HOLE in value:
        return HOLE
    start += len(value) if start < 0 else 0
    return value[:0] if start < 0 else value[start : length if length < 0 else start + length]


def transform(machine: Machine, text: str, sign: str, pattern: str, replacement: str) -> str:
    if not is_known(text, pattern):
        return HOLE
    if sign == "@":
        return _CHANGES[pattern](text) if pattern in _CHANGES else HOLE
    if sign[0] in "^,":
        change, count = str.upper if sign[0] == "^" else str.lower, len(text) if sign[1:] else 1
        return HOLE if pattern else change(text[:count]) + text[count:]
    if sign in ("/", "//"):
        return _replace(machine, text, pattern, replacement, 1 if sign == "/" else 0)
    at_start = sign[-1] == "#"
    size = _affix(machine, text, pattern, at_start=at_start, longest=len(sign) == 2)
    if size is None:
        return text
    return replacement + text[size:] if at_start else text[: len(text) - size] + replacement


def _affix(machine: Machine, text: str, pattern: str, *, at_start: bool, longest: bool) -> int | None:
    """The length of the prefix or suffix that the pattern matches."""
    sizes = range(len(text) + 1)
    for size in reversed(sizes) if longest else sizes:
        machine.step(size % 8 == 0)
        if glob_matches(pattern, text[:size] if at_start else text[len(text) - size :]):
            return size
    return None


def _replace(machine: Machine, text: str, pattern: str, replacement: str, count: int) -> str:
    if not pattern:
        return text
    if "&" in replacement:  # since bash 5.2 it stands for the match, unless it is quoted
        return text if glob_matches(f"*{pattern}*", text) is False else HOLE
    try:
        compiled = compile_pattern(pattern, Dialect.GLOB)
    except PatternError:
        return HOLE
    machine.step(len(text) >> 4)
    return compiled.sub(lambda match: replacement if match[0] or not text else "", text, count)
