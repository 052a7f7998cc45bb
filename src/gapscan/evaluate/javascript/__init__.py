"""What a JavaScript or TypeScript program would do. The interpreter is imported only when one is run."""

from collections.abc import Mapping

from gapscan.evaluate.javascript.externals import External, Resolve
from gapscan.evaluate.javascript.parsing import parse
from gapscan.evaluate.machine import Machine
from gapscan.evaluate.world import Process, Status
from gapscan.repo import Node, Repo

__all__ = ["External", "exported_value", "parse", "run_javascript"]


def run_javascript(machine: Machine, process: Process) -> Status:
    from gapscan.evaluate.javascript.launch import launch

    return launch(machine, process)


def exported_value(
    repo: Repo,
    path: str,
    packages: Mapping[str, object] | None = None,
    env: Mapping[str, str] | None = None,
    resolve: Resolve | None = None,
) -> Node:
    """A configuration module's default export. `packages` gives data to stand in for the exports of npm packages."""
    from gapscan.evaluate.javascript.configs import read_config

    return read_config(repo, path, packages or {}, env or {}, resolve)
