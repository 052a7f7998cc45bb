"""The shell language, as bash runs it."""

from collections.abc import Sequence
from functools import partial

from gapscan.evaluate.machine import Machine
from gapscan.evaluate.programs.starting import cannot_open, unmodelled
from gapscan.evaluate.shell.builtins import source_of, take_options
from gapscan.evaluate.shell.interpreter import Interpreter
from gapscan.evaluate.shell.state import FAILED, Source
from gapscan.evaluate.values import HOLE
from gapscan.evaluate.world import Process, Status
from gapscan.repo import name_of

__all__ = ["run_script", "run_shell_program"]


def run_script(machine: Machine, process: Process, script: str, options: Sequence[str] = ()) -> Status:
    """Run text that starts on the machine's current line. `process.argv` gives $0 and the arguments."""
    shell = Interpreter(machine, process)
    shell.options.update(options)
    status = shell.run_to_end(partial(shell.run_text, script, shell.source))
    return None if status == FAILED else status


def run_shell_program(machine: Machine, process: Process) -> Status:
    """The program `bash` or `sh`."""
    name = name_of(process.argv[0])
    shell = Interpreter(machine, process, name if name in ("sh", "dash") else "bash")
    status = shell.run_to_end(partial(_start, shell))
    return None if status == FAILED else status


def _start(shell: Interpreter) -> Status:
    machine, process = shell.machine, shell.process
    letters, operands = take_options(shell, process.argv[1:])
    if "n" in letters or "--version" in process.argv[1:2]:
        return unmodelled(machine, process)
    text: str | None
    if operands and "c" in letters:
        text, source = operands[0], Source(machine.path, machine.line)
        shell.name, *shell.arguments = operands[1:] or [shell.name]
    elif operands and "s" not in letters:
        text, source = machine.read_file(process.cwd, operands[0]), source_of(shell, operands[0])
        shell.name, *shell.arguments = operands
    else:
        text, source = process.stdin.read(), Source(machine.path, machine.line, spans_lines=False)
        shell.arguments = operands or []
    if text is None:
        return cannot_open(machine, process, shell.name, 2 if shell.is_dash() else 127)
    return unmodelled(machine, process) if text == HOLE else shell.run_text(text, source)
