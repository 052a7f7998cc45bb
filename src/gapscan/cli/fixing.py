"""`gapscan fix`."""

from pathlib import Path

import click

from gapscan.cli.output import emit
from gapscan.model import GapscanError
lazy from gapscan.audit.scanning import Options, Scanner
lazy from gapscan.fixing.applying import apply
lazy from gapscan.fixing.patches import patch_of
lazy from gapscan.fixing.plans import Request, make_plan
lazy from gapscan.fixing.summaries import summary_of
lazy from gapscan.repo import Folder


def _folder_and_rules(arguments: tuple[str, ...], path: Path | None) -> tuple[Path, list[str]]:
    """With --path, every argument is a rule, even one that a folder happens to be named after."""
    folders = [] if path else [one for one in arguments if one and len(one) < 250 and Path(one).is_dir()]
    if len(folders) > 1:
        raise GapscanError(f"{' and '.join(folders)} are all folders; name the repo with --path")
    return path or Path(*folders), [one for one in arguments if one not in folders]


@click.command("fix", short_help="Repair dead guards, and write guards for rules that have none.")
@click.argument("arguments", metavar="[RULE]...", nargs=-1)
@click.option("--write", is_flag=True, help="Apply the patch instead of printing it.")
@click.option("--all", "all_stakes", is_flag=True, help="Every command and path rule, not only the high-stakes ones.")
@click.option("--agent", "agents", metavar="NAME", multiple=True, help="Default: each that the repo has files for.")
@click.option("--path", metavar="DIR", type=click.Path(path_type=Path), help="The repo. Default: the current folder.")
def command(
    arguments: tuple[str, ...], write: bool, all_stakes: bool, agents: tuple[str, ...], path: Path | None
) -> int:
    """Print a patch that repairs dead guards and turns command and path rules into doors.

    RULE is a rule's id, its FILE:LINE or some of its words; a folder in its place is taken as the repo. With no RULE,
    it takes on every dead guard and every high-stakes rule. Each fix is proved on the patched files first. What will
    start to be refused, and what was not offered, goes to standard error.

    \b
    gapscan fix | git apply
    gapscan fix "force push" --write
    """
    root, names = _folder_and_rules(arguments, path)
    plan = make_plan(Folder(root), Scanner(Options()), Request(names, all_stakes, agents))
    if write:
        apply(plan.draft)
    else:
        emit(patch_of(plan.draft))
    click.echo(summary_of(plan, is_written=write), err=True, nl=False)
    return 0
