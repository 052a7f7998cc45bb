"""How a statement can end early."""

from collections.abc import Generator
from typing import Any, Literal

from msgspec import Struct

from gapscan.evaluate.machine import LostError


class Jump(Struct):
    kind: Literal["break", "continue", "return"]
    value: Any = None  # what is returned, or the label to jump to


class ThrownError(Exception):
    """An exception of the evaluated program, which that program may catch."""

    def __init__(self, value: Any, path: str, line: int) -> None:
        super().__init__()
        self.value, self.path, self.line = value, path, line


class ExitError(Exception):
    """The program ends at once: no `catch` or `finally` runs."""

    def __init__(self, status: int | None) -> None:
        super().__init__()
        self.status = status


def finish(running: Generator[Any, Any, Any]) -> Any:
    """The result of code that has no reason to pause."""
    try:
        next(running)
    except StopIteration as stop:
        return stop.value
    raise LostError("it pauses where that is not modelled")
