"""The time and memory that a command takes."""

import compileall
import os
import subprocess
import sys
import time
from collections.abc import Iterable, Mapping, Sequence
from pathlib import Path
from statistics import median

from msgspec import Struct

import gapscan

GAPSCAN = (sys.executable, "-P", "-m", "gapscan")


class Cost(Struct, frozen=True):
    seconds: float
    cpu_seconds: float
    mebibytes: float  # the peak of its largest process
    status: int


def compile_gapscan() -> None:
    """As pip does when it installs. Under PYTHONDONTWRITEBYTECODE, each run of a checkout would compile it again."""
    compileall.compile_dir(Path(gapscan.__file__).parent, quiet=1)


def cost_of(command: Sequence[str | Path], environment: Mapping[str, str] | None = None) -> Cost:
    quiet = subprocess.DEVNULL
    start = time.perf_counter()
    with subprocess.Popen(command, env=environment, stdin=quiet, stdout=quiet, stderr=quiet) as process:
        _, status, usage = os.wait4(process.pid, 0)
    seconds = time.perf_counter() - start
    kibibytes = usage.ru_maxrss / 1024 if sys.platform == "darwin" else usage.ru_maxrss
    return Cost(seconds, usage.ru_utime + usage.ru_stime, kibibytes / 1024, os.waitstatus_to_exitcode(status))


def typical(rounds: Iterable[Cost]) -> Cost:
    """The median time, and the worst memory and status."""
    costs = list(rounds)
    return Cost(
        median(cost.seconds for cost in costs),
        median(cost.cpu_seconds for cost in costs),
        max(cost.mebibytes for cost in costs),
        max((cost.status for cost in costs), key=abs),
    )
