"""Starting a command: a script in the repo, an interpreter, or a model of a common tool."""

from gapscan.evaluate.programs.starting import spawn, unmodelled

__all__ = ["spawn", "unmodelled"]
