"""Searching with a regular expression from a config file."""

from gapscan.evaluate.machine import LostError
from gapscan.evaluate.patterns import Dialect, PatternError, compile_pattern


def is_found(pattern: str, text: str, flags: str = "") -> bool:
    """False for a pattern that is invalid, or too slow to follow."""
    try:
        return bool(compile_pattern(pattern, Dialect.PYTHON, flags).test(text))
    except PatternError, LostError:
        return False
