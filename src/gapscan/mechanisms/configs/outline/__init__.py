"""Python and JavaScript as one small tree, so that each question about code is asked once for both."""

from gapscan.mechanisms.configs.outline.terms import Form, Outline, Term
from gapscan.repo import suffix_of
lazy from gapscan.mechanisms.configs.outline.javascript import lower_javascript
lazy from gapscan.mechanisms.configs.outline.python import lower_python

JAVASCRIPT = (".js", ".mjs", ".cjs", ".jsx", ".ts", ".mts", ".cts", ".tsx")
OUTLINED = (".py", *JAVASCRIPT)
_MOST_CHARACTERS = 200_000

__all__ = ["JAVASCRIPT", "OUTLINED", "Form", "Outline", "Term", "outline_of"]


def outline_of(path: str, text: str) -> Outline | None:
    """None for another language, and for a file that is too large, too deep or not valid."""
    if suffix_of(path) not in OUTLINED or len(text) > _MOST_CHARACTERS:
        return None
    try:
        root = lower_python(text) if path.endswith(".py") else lower_javascript(text, path)
    except RecursionError:
        return None
    return Outline(path, root) if root else None
