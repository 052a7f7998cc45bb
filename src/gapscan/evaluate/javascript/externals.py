"""The parts of a configuration module that are not plain data."""

from collections.abc import Callable

from gapscan.repo import Node

# From the importing file's folder and a package's name to the repo's own file for it, as in a workspace.
Resolve = Callable[[str, str], str | None]


class External(Node):
    """Something from an npm package, kept as the words that reach it; with no package, a value that is not known."""

    package: str = ""
    attributes: tuple[str, ...] = ()
    arguments: tuple[Node, ...] | None = None  # of the last call on the way; None if there was none
    spread: bool = False
    problem: str = ""  # why the module as a whole could not be followed

    def __bool__(self) -> bool:
        return True
