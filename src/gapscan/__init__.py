"""Find which rules for coding agents are enforced, and which are only prose."""

from typing import TYPE_CHECKING

from gapscan.version import VERSION

if TYPE_CHECKING:
    from collections.abc import Sequence
    from os import PathLike
    from typing import Literal

    from gapscan.model import Report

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
) -> Report:
    """Scan a folder as `gapscan PATH` does. Bad input raises `gapscan.model.GapscanError`."""
    # Imported here so that `gapscan --help` loads no parser.
    from pathlib import Path

    from gapscan.audit.scanning import Options, Scanner
    from gapscan.model import FailOn
    from gapscan.repo import Folder

    options = Options(
        include=[include] if isinstance(include, str) else include,
        exclude=[exclude] if isinstance(exclude, str) else exclude,
        fail_on=FailOn(fail_on) if fail_on else None,
        max_gap=max_gap,
        policy=Path(policy) if policy else None,
        github_rules=Path(github_rules) if github_rules else None,
    )
    return Scanner(options).scan_folder(Folder(Path(path)), base)
