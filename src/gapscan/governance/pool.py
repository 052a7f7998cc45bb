"""A pool of processes in which a job that hangs or kills its worker costs the other jobs nothing."""

import gc
import multiprocessing
import signal
import sys
import time
from collections import deque
from collections.abc import Callable, Iterator, Sequence
from contextlib import suppress
from multiprocessing.connection import Connection, wait
from typing import Any
lazy from resource import RUSAGE_SELF, getrusage

from msgspec import Struct

from gapscan.model import GapscanError

# A forked worker starts with the modules that are already imported; elsewhere than on Linux, forking is not safe.
_PROCESSES = multiprocessing.get_context("fork") if sys.platform == "linux" else multiprocessing.get_context("spawn")
_MOST_KIBIBYTES = 70 * 1024  # a worker that has grown past this is replaced: its caches would add to the next peak


class Lost(Struct, frozen=True):
    why: str


def _has_grown() -> bool:
    return sys.platform == "linux" and getrusage(RUSAGE_SELF).ru_maxrss > _MOST_KIBIBYTES


def _serve(connection: Connection, work: Callable[[Any], Any]) -> None:
    signal.signal(signal.SIGINT, signal.SIG_IGN)  # the parent ends its workers
    gc.freeze()
    with suppress(EOFError, BrokenPipeError):
        while True:
            job = connection.recv()
            try:
                result = work(job)
            except GapscanError as error:
                result = Lost(str(error))
            except Exception as error:
                result = Lost(f"internal error ({error!r}); please report it")
            connection.send((result, _has_grown()))
            gc.collect()  # a scan's objects refer to each other, and would else pile up over many repos


class _Worker:
    def __init__(self, work: Callable[[Any], Any]) -> None:
        self.connection, theirs = multiprocessing.Pipe()
        self.process = _PROCESSES.Process(target=_serve, args=(theirs, work), daemon=True)
        self.process.start()
        theirs.close()
        self.job: Any = None
        self.deadline = 0.0

    def give(self, job: Any, seconds: float) -> None:
        self.job, self.deadline = job, time.monotonic() + seconds
        with suppress(BrokenPipeError):  # a worker that has died shows as such when its answer is read
            self.connection.send(job)

    def answer(self) -> Any:
        try:
            result, has_grown = self.connection.recv()
        except EOFError, OSError:
            self.end()
            code = self.process.exitcode or 0
            return Lost(f"its worker was killed by {signal.Signals(-code).name}" if code < 0 else "its worker exited")
        if has_grown:
            self.end()
        return result

    def end(self) -> None:
        self.process.kill()
        self.process.join()
        self.connection.close()


def in_pool[Job, Result](
    work: Callable[[Job], Result], jobs: Sequence[Job], workers: int, seconds: float
) -> Iterator[tuple[Job, Result | Lost]]:
    """Each job with its result, as they finish."""
    waiting = deque(jobs)
    busy: list[_Worker] = []
    idle: list[_Worker] = []
    try:
        while waiting or busy:
            while waiting and len(busy) < workers:
                busy.append(idle.pop() if idle else _Worker(work))
                busy[-1].give(waiting.popleft(), seconds)
            soonest = min(worker.deadline for worker in busy)
            ready = wait([worker.connection for worker in busy], max(0, soonest - time.monotonic()))
            for worker in [one for one in busy if one.connection in ready or one.deadline <= time.monotonic()]:
                if worker.connection.poll():
                    result = worker.answer()
                else:
                    result = Lost(f"no answer in {seconds:g} seconds; raise --timeout if it is only large")
                    worker.end()
                busy.remove(worker)
                if not worker.connection.closed:
                    idle.append(worker)
                yield worker.job, result
    finally:
        for worker in (*busy, *idle):
            worker.end()
