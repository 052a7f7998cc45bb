"""Values that cannot be known without running something, shared by every language."""

from enum import Enum
from typing import Final


class Unknown(Enum):
    VALUE = "unknown"


UNKNOWN: Final = Unknown.VALUE

# Stands in text for a stretch that is not known, so joining and printing need no special case:
# `{"decision": "block", "reason": "<HOLE>"}` still parses. Whatever inspects text asks `is_known` first.
HOLE: Final = "\ufdd0"


def is_known(*texts: str) -> bool:
    return not any(HOLE in text for text in texts)


def shown(text: str) -> str:
    """Text as a report may print it."""
    return text.replace(HOLE, "…")


def excerpt(text: str, length: int = 100) -> str:
    """Text on one short line, for a note."""
    line = " ".join(shown(text[: length * 4]).split())
    return line if len(line) <= length else line[: length - 1] + "…"
