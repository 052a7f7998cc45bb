"""What a Python program would do. The interpreter is imported only when one is run."""

from gapscan.evaluate.python.parsing import parse
lazy from gapscan.evaluate.python.launch import launch as run_python

__all__ = ["parse", "run_python"]
