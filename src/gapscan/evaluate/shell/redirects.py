"""Redirects. What is written to a file stays in the machine."""

from gapscan.evaluate.programs.disk import Entry, entry_at, write_file
from gapscan.evaluate.shell.expansion import expand
from gapscan.evaluate.shell.state import Shell
from gapscan.evaluate.shell.tree import Redirect
from gapscan.evaluate.values import HOLE
from gapscan.evaluate.world import Status, Stream
from gapscan.repo import folder_of, join

_DEVICES = {"/dev/stdin": 0, "/dev/stdout": 1, "/dev/stderr": 2, "/dev/fd/0": 0, "/dev/fd/1": 1, "/dev/fd/2": 2}


def apply_redirects(shell: Shell, redirects: list[Redirect]) -> Status:
    """Change `shell.streams`. The status is 1 if a file cannot be opened, and None if that is not known."""
    shell.streams = dict(shell.streams)
    status: Status = 0
    for redirect in redirects:
        opened = _apply(shell, redirect)
        if opened:
            return opened
        status = None if opened is None else status
    return status


def _apply(shell: Shell, redirect: Redirect) -> Status:
    streams, sign, descriptor = shell.streams, redirect.operator, redirect.descriptor
    target = expand(shell, redirect.target)
    status: Status = 0
    if sign == "<<<" and shell.is_dash():
        raise shell.fatal("Syntax error: redirection unexpected")
    if sign.startswith("<<"):
        streams[descriptor] = Stream(target + "\n" * (sign == "<<<"))
        return 0
    if sign in (">&", "<&") and (target == "-" or target.isdecimal()):
        streams[descriptor] = Stream() if target == "-" else streams.get(int(target[:9]), Stream(HOLE))
        return 0
    if target in _DEVICES:
        streams[descriptor] = streams[_DEVICES[target]]
    elif target == "/dev/null":
        streams[descriptor] = Stream()
    elif not target:
        return shell.complain("ambiguous redirect")
    elif sign[0] == "<":
        text = shell.machine.read_file(shell.cwd, target)
        if text is None:
            return shell.complain(f"{target}: No such file or directory")
        streams[descriptor] = Stream(text)
    else:
        status = _open_for_writing(shell, descriptor, join(shell.cwd, target), appends=sign.endswith(">>"))
    if "&" in sign:
        streams[2] = streams[descriptor]
    return status


def _open_for_writing(shell: Shell, descriptor: int, path: str, *, appends: bool) -> Status:
    machine = shell.machine
    stream = shell.streams[descriptor] = Stream()
    # A folder that the repo lacks may well be there, ignored by git, so writing into it is not sure to fail.
    has_folder = entry_at(machine, "/", folder_of(path) or "/") is not Entry.MISSING
    write_file(machine, path, "", appends=appends)
    shell.cleanups.append(lambda: write_file(machine, path, stream.text, appends=True))
    return 0 if has_folder else None
