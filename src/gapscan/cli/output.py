"""Where a command's result goes."""

import os
import sys
from contextlib import suppress
from pathlib import Path
lazy import shutil

lazy from gapscan.repo.writing import replace_file


def wants_colour(output: Path | None = None) -> bool:
    return (
        output is None and sys.stdout.isatty() and not os.environ.get("NO_COLOR") and os.environ.get("TERM") != "dumb"
    )


def terminal_width(output: Path | None = None) -> int:
    return max(60, min(shutil.get_terminal_size().columns, 120)) if output is None and sys.stdout.isatty() else 120


def emit(text: str, output: Path | None = None, *, for_terminal: bool = False) -> None:
    """Text for a terminal is put in its encoding; every file format is UTF-8."""
    if output is not None:
        replace_file(output, text.encode("utf-8", "replace"))
        return
    with suppress(BrokenPipeError):  # the reader has seen enough; the exit status is still the gate's
        sys.stdout.buffer.write(text.encode(sys.stdout.encoding if for_terminal else "utf-8", "replace"))
        sys.stdout.flush()
        return
    os.dup2(os.open(os.devnull, os.O_WRONLY), sys.stdout.fileno())  # else Python complains as it exits
