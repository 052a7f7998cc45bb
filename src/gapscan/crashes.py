"""Surviving a crash or a hang inside a native grammar, which no `except` can catch.

The work runs in a child process that marks, in shared memory, the text that it is parsing. If it dies there, the work
is started again without that text.
"""

import mmap
import os
import signal
import sys
from collections.abc import Callable, Iterator
from contextlib import contextmanager
from zlib import crc32

MOST_CRASHES = 5
PARSE_SECONDS = 10.0  # of processor time, for one text
CRASHES_A_PARSER = "it crashes or stalls the parser"
_MARK_BYTES = 8
_mark = mmap.mmap(-1, _MARK_BYTES)
_crashers: set[bytes] = set()
_watched_process = 0  # one whose death its parent recovers from; the workers of a report have their own watch


class CrashError(Exception):
    """A crash that leaving out one file cannot mend."""


def _fingerprint(text: str) -> bytes:
    return (len(text) << 32 | crc32(text.encode(errors="replace"))).to_bytes(_MARK_BYTES)


def has_crashed(text: str) -> bool:
    return bool(_crashers) and _fingerprint(text) in _crashers


def watch_apart() -> None:
    """For a process that the work forks: a stall kills it too, but its marks are not taken for the work's own."""
    global _mark, _watched_process
    _mark, _watched_process = mmap.mmap(-1, _MARK_BYTES), os.getpid()


@contextmanager
def parsing(text: str) -> Iterator[None]:
    """Around a call into a grammar. A file that has crashed one is not read again, so only an inline script raises."""
    if has_crashed(text):
        raise CrashError(f"an inline script: {CRASHES_A_PARSER}")
    if os.getpid() != _watched_process or any(_mark[:]):  # a part of a script is charged to the whole
        yield
        return
    _mark[:] = _fingerprint(text)
    signal.setitimer(signal.ITIMER_VIRTUAL, PARSE_SECONDS)  # no handler could run inside a grammar, so this kills
    try:
        yield
    finally:
        signal.setitimer(signal.ITIMER_VIRTUAL, 0)
        _mark[:] = bytes(_MARK_BYTES)


def _in_child(work: Callable[[], int]) -> int:
    """The child's exit status, or minus the signal that killed it."""
    global _watched_process
    if child := os.fork():
        signal.signal(signal.SIGTERM, lambda number, _: os.kill(child, number))
        interrupt = signal.signal(signal.SIGINT, signal.SIG_IGN)  # the terminal sends it to the child too
        status = os.waitstatus_to_exitcode(os.waitpid(child, 0)[1])
        signal.signal(signal.SIGINT, interrupt)
        signal.signal(signal.SIGTERM, signal.SIG_DFL)
        return status
    _watched_process = os.getpid()
    status = work()
    sys.stdout.flush()
    sys.stderr.flush()
    os._exit(status)  # freeing every object one by one would only make the user wait


def surviving_crashes(work: Callable[[], int]) -> int:
    """Run `work`, which must write nothing until its parsing is done, and give its exit status."""
    if not hasattr(os, "fork"):
        return work()
    while (status := _in_child(work)) < 0:
        if not any(_mark[:]) or len(_crashers) >= MOST_CRASHES or -status == signal.SIGTERM:
            raise CrashError(f"the scan was ended by {signal.Signals(-status).name}")
        _crashers.add(_mark[:])
        _mark[:] = bytes(_MARK_BYTES)
    return status
