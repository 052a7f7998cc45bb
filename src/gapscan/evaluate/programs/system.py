"""Small programs that report on the machine, or do nothing that a script can see."""

from gapscan.evaluate.machine import Machine
from gapscan.evaluate.programs.options import UnmodelledError
from gapscan.evaluate.values import HOLE
from gapscan.evaluate.world import Process, Program, Status


def _unknown_line(machine: Machine, process: Process) -> Status:
    process.stdout.write(f"{HOLE}\n")
    return 0


def _printenv(machine: Machine, process: Process) -> Status:
    if len(process.argv) != 2 or machine.world.open_environment:
        raise UnmodelledError
    name = process.argv[1]
    if name not in process.env:
        machine.unset.add(name)
        return 1
    process.stdout.write(f"{process.env[name]}\n")
    return 0


PROGRAMS: dict[str, Program] = {
    **dict.fromkeys(("true", "sleep", "logger", "sync"), lambda machine, process: 0),
    **dict.fromkeys(("date", "uname", "whoami", "hostname", "id", "nproc", "tput"), _unknown_line),
    **dict.fromkeys(("md5sum", "sha1sum", "sha256sum", "shasum", "cksum"), _unknown_line),
    "false": lambda machine, process: 1,
    "printenv": _printenv,
}
