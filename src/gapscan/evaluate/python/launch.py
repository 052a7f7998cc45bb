from gapscan.evaluate.machine import LostError, Machine
from gapscan.evaluate.world import Process, Status


def launch(machine: Machine, process: Process) -> Status:
    raise LostError("python is not modelled")
