"""`gapscan report`."""

import os
import sys
from datetime import date, datetime
from pathlib import Path

import click

from gapscan.cli.output import emit
from gapscan.cli.scanning import FILE, policy_option
lazy from gapscan.governance.gathering import gather, read_teams
lazy from gapscan.governance.history import Plan
lazy from gapscan.governance.inputs import sources_in
lazy from gapscan.governance.periods import past_days, start_of
lazy from gapscan.governance.presentation import rendered
lazy from gapscan.model import GapscanError
lazy from gapscan.render.phrases import counted
lazy from gapscan.render.safety import one_line

_SUFFIXES = {".html": "html", ".md": "markdown", ".json": "json"}
_FOLDER = click.Path(file_okay=False, path_type=Path)


def _cores() -> int:
    return len(os.sched_getaffinity(0)) if hasattr(os, "sched_getaffinity") else os.cpu_count() or 1


@click.command("report", short_help="Make a governance report over repos or snapshots, and over time.")
@click.argument("inputs", metavar="REPO-OR-SNAPSHOT...", nargs=-1, required=True, type=click.Path(path_type=Path))
@click.option("-o", "--output", type=FILE, help="Write the report to this file.")
@click.option("--format", "form", type=click.Choice(list(_SUFFIXES.values())), help="Default: by the suffix of -o.")
@click.option("--since", metavar="SPAN|DATE", help="Show the trend since 6m, 12w, 1y or a date, from git history.")
@click.option(
    "--every", type=click.Choice(("day", "week", "month", "quarter")), help="The trend's step. Default: month."
)
@click.option("--until", type=click.DateTime(["%Y-%m-%d"]), metavar="DATE", help="Report as of this day, not of now.")
@click.option("--teams", type=FILE, help="TOML that lists each team's repos. Default: from CODEOWNERS.")
@policy_option
@click.option(
    "--github-rules",
    type=click.Path(exists=True, file_okay=False, path_type=Path),
    help="A folder that holds NAME.json for each repo.",
)
@click.option("--save", type=_FOLDER, help="Keep a snapshot of each scan in this folder, to merge later.")
@click.option("-j", "--jobs", type=click.IntRange(1), help="Processes to scan with. Default: one for each core.")
@click.option(
    "--timeout",
    type=click.FloatRange(0, 86400, min_open=True),
    default=120,
    metavar="SECONDS",
    help="For each scan. Default: 120.",
)
def command(
    inputs: tuple[Path, ...],
    output: Path | None,
    form: str | None,
    since: str | None,
    every: str | None,
    until: datetime | None,
    teams: Path | None,
    policy: Path | None,
    github_rules: Path | None,
    save: Path | None,
    jobs: int | None,
    timeout: float,
) -> int:
    """Report on checkouts, bare clones, JSON snapshots, and folders of any of them.

    A repo that cannot be scanned is listed with the cause and left out of the totals.
    """
    if every and not since:
        raise click.UsageError("--every needs --since")
    if output and not output.parent.is_dir():  # found now, not after an hour's scanning
        raise GapscanError(f"cannot write {output}: there is no folder {output.parent}")
    end = until.date() if until else date.today()
    days = past_days(start_of(since, end), end, every or "month") if since else []
    plan = Plan(tuple(days), end if until else None, policy, github_rules, save)
    mapping, sources = read_teams(teams) if teams else {}, sources_in(inputs)
    if save:
        save.mkdir(parents=True, exist_ok=True)
    with click.progressbar(
        length=len(sources), label="Scanning", show_pos=True, file=sys.stderr, hidden=not sys.stderr.isatty()
    ) as bar:
        overview = gather(
            sources, plan, teams=mapping, workers=jobs or _cores(), seconds=timeout, on_done=lambda: bar.update(1)
        )
    for name, why in overview.left_out:
        click.echo(one_line(f"Left out {name}: {why}"), err=True)
    if not overview.repos:
        raise GapscanError("no repo could be read, so there is nothing to report")
    emit(rendered(overview, form or (_SUFFIXES.get(output.suffix, "html") if output else "markdown")), output)
    if output:
        click.echo(
            f"Wrote {output}: {counted(len(overview.repos), 'repo')}, enforcement gap {overview.total.gap}.", err=True
        )
    return 0
