"""Python source to a syntax tree, once for each text."""

import ast
import warnings
from functools import lru_cache

from gapscan import crashes
from gapscan.repo import limits


@lru_cache(maxsize=512)
def parse_or_explain(text: str) -> ast.Module | SyntaxError | None:
    """The tree, or what is wrong with the text; None if it is too long or too deeply nested to tell."""
    if len(text) > limits.PROGRAM_CHARACTERS:
        return None
    try:
        with warnings.catch_warnings(action="ignore"), crashes.parsing(text):
            return ast.parse(text)
    except SyntaxError as error:
        return error
    except ValueError as error:
        return SyntaxError(str(error))
    except RecursionError, MemoryError:
        return None


def parse(text: str) -> ast.Module | None:
    parsed = parse_or_explain(text)
    return parsed if isinstance(parsed, ast.Module) else None
