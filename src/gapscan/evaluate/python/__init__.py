"""What a Python program would do. The interpreter is imported only when one is run."""

from gapscan.evaluate.machine import Machine
from gapscan.evaluate.python.parsing import parse
from gapscan.evaluate.world import Process, Status

__all__ = ["parse", "run_python"]


def run_python(machine: Machine, process: Process) -> Status:
    from gapscan.evaluate.python.launch import launch

    return launch(machine, process)
