"""What a JavaScript or TypeScript program would do. The interpreter is imported only when one is run."""

from collections.abc import Mapping

from gapscan.evaluate.javascript.externals import External, Resolve
from gapscan.evaluate.javascript.parsing import parse
from gapscan.repo import Node, Repo
lazy from gapscan.evaluate.javascript.configs import read_config
lazy from gapscan.evaluate.javascript.launch import launch as run_javascript

__all__ = ["External", "exported_value", "parse", "run_javascript"]


def exported_value(
    repo: Repo,
    path: str,
    packages: Mapping[str, object] | None = None,
    env: Mapping[str, str] | None = None,
    resolve: Resolve | None = None,
) -> Node:
    """A configuration module's default export. `packages` gives data to stand in for the exports of npm packages."""
    return read_config(repo, path, packages or {}, env or {}, resolve)
