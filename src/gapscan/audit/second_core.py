"""Doing part of a scan in a forked process, while this one does another part."""

import os
import pickle
import signal
import sys
import threading
from collections.abc import Callable, Iterator
from contextlib import contextmanager
from typing import NoReturn

from gapscan import crashes
from gapscan.repo import Folder, Repo


def is_available(repo: Repo) -> bool:
    """Forking is safe only on Linux and with one thread. A commit is read through a pipe, which cannot be shared."""
    can_fork = sys.platform == "linux" and threading.active_count() == 1
    return can_fork and (os.process_cpu_count() or 1) > 1 and isinstance(repo.store, Folder)


def _answer(work: Callable[[], object], repo: Repo, pipe: int) -> NoReturn:
    try:
        crashes.watch_apart()
        with os.fdopen(pipe, "wb") as answers:
            pickle.dump((work(), repo.not_read), answers)
    finally:
        os._exit(0)


@contextmanager
def meanwhile[T](work: Callable[[], T], repo: Repo) -> Iterator[Callable[[], T]]:
    """Start `work`, and give a function that waits for its result and lists in `repo` what it could not read.

    If the other process fails in any way, that function does the work here, where the failure is handled as usual.
    """
    reading, writing = os.pipe()
    try:
        child = os.fork()
    except OSError:
        child = None
    if child == 0:
        os.close(reading)
        _answer(work, repo, writing)
    os.close(writing)

    def result() -> T:
        value: T
        try:
            value, not_read = pickle.load(answers)
        except EOFError, pickle.UnpicklingError:
            return work()
        for entry in not_read:
            repo.skip(entry.path, entry.why, vital=entry.vital)
        return value

    try:
        with os.fdopen(reading, "rb") as answers:
            yield result
    finally:
        if child:
            os.kill(child, signal.SIGKILL)
            os.waitpid(child, 0)
