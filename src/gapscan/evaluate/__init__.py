"""What a shell, Python or JavaScript program would do, worked out without running it."""

from collections.abc import Mapping, Sequence

from gapscan.evaluate.machine import Machine, explore
from gapscan.evaluate.programs import spawn
from gapscan.evaluate.world import ROOT, Outcome, Process, Status, Stream, World
from gapscan.model import Evidence
lazy from gapscan.evaluate.shell import run_script

__all__ = ["run_argv", "run_shell"]


def run_shell(
    world: World,
    script: str,
    *,
    at: Evidence,
    stdin: str = "",
    env: Mapping[str, str] | None = None,
    cwd: str = ROOT,
    args: Sequence[str] = (),
    options: Sequence[str] = (),
) -> tuple[Outcome, ...]:
    """Every way in which bash can end this script, whose first line is at `at`.

    `args` are $1 and on. `options` are long names for `set -o`, such as "errexit" and "pipefail".
    """

    def start(machine: Machine) -> tuple[Status, Process]:
        process = Process(["bash", *args], dict(env or {}), cwd, Stream(stdin))
        return run_script(machine, process, script, options), process

    return explore(world, start, at)


def run_argv(
    world: World,
    argv: Sequence[str],
    *,
    at: Evidence,
    stdin: str = "",
    env: Mapping[str, str] | None = None,
    cwd: str = ROOT,
) -> tuple[Outcome, ...]:
    """Every way in which this command, started with no shell, can end."""

    def start(machine: Machine) -> tuple[Status, Process]:
        process = Process(list(argv), dict(env or {}), cwd, Stream(stdin))
        return spawn(machine, process), process

    return explore(world, start, at)
