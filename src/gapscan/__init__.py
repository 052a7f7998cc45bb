"""Find which rules for coding agents are enforced, and which are only prose."""

lazy from collections.abc import Sequence
lazy from os import PathLike
lazy from pathlib import Path
lazy from typing import Literal

from gapscan.version import VERSION
lazy from gapscan.audit.scanning import Options, Scanner
lazy from gapscan.model import FailOn, Report
lazy from gapscan.repo import Folder

__version__ = VERSION
__all__ = ["__version__", "scan"]


def scan(
    path: str | PathLike[str] = ".",
    *,
    include: Sequence[str] = (),
    exclude: Sequence[str] = (),
    fail_on: Literal["costume", "warning", "sign", "never"] | None = None,
    max_gap: float | None = None,
    policy: str | PathLike[str] | None = None,
    github_rules: str | PathLike[str] | None = None,
    base: str | None = None,
    parallel: bool = False,
) -> Report:
    """Scan a folder as `gapscan PATH` does. Bad input raises `gapscan.model.GapscanError`."""
    options = Options(
        include=[include] if isinstance(include, str) else include,
        exclude=[exclude] if isinstance(exclude, str) else exclude,
        fail_on=FailOn(fail_on) if fail_on else None,
        max_gap=max_gap,
        policy=Path(policy) if policy else None,
        github_rules=Path(github_rules) if github_rules else None,
        parallel=parallel,
    )
    return Scanner(options).scan_folder(Folder(Path(path)), base)
