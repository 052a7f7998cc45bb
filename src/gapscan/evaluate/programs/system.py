"""Small programs that report on the machine, or do nothing that a script can see."""

from gapscan.evaluate.machine import Machine
from gapscan.evaluate.programs.launchers import locate
from gapscan.evaluate.programs.options import UnmodelledError
from gapscan.evaluate.programs.starting import NOT_FOUND, NOTIFIERS
from gapscan.evaluate.values import HOLE
from gapscan.evaluate.world import Process, Program, Status
from gapscan.repo import name_of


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


def _notify(machine: Machine, process: Process) -> Status:
    """A sound or a desktop notification, whose program only some systems have."""
    name = name_of(process.argv[0])
    if name == "osascript" and not (len(process.argv) == 3 and process.argv[2].startswith("display notification")):
        raise UnmodelledError
    return 0 if locate(machine, process.cwd, name) else NOT_FOUND


PROGRAMS: dict[str, Program] = {
    **dict.fromkeys(("true", "sleep", "logger", "sync"), lambda machine, process: 0),
    **dict.fromkeys(("date", "uname", "whoami", "hostname", "id", "nproc", "tput"), _unknown_line),
    **dict.fromkeys(("md5sum", "sha1sum", "sha256sum", "shasum", "cksum"), _unknown_line),
    **dict.fromkeys(NOTIFIERS, _notify),
    "false": lambda machine, process: 1,
    "printenv": _printenv,
}
