"""`gapscan scan`."""

from pathlib import Path
from typing import Any

import click

import gapscan
from gapscan.cli.output import emit, terminal_width, wants_colour
lazy from gapscan.render.formats import rendered
lazy from gapscan.repo import Folder, Repo

FORMATS = ("text", "json", "sarif", "html", "markdown")
_SUFFIXES = {".json": "json", ".sarif": "sarif", ".html": "html", ".md": "markdown"}
FILE = click.Path(dir_okay=False, path_type=Path)

policy_option = click.option(
    "--policy", type=FILE, help="An organisation's contract, which a repo's own can only tighten."
)
github_rules_option = click.option(
    "--github-rules", type=FILE, help="The ruleset or branch-protection JSON that `gh api` prints."
)


@click.command("scan", short_help="Report the enforcement gap of a repo (the default).")
@click.argument("path", default=".", type=click.Path(path_type=Path))
@click.option("--format", "form", type=click.Choice(FORMATS), help="Default: by the suffix of -o, else text.")
@click.option("-o", "--output", type=FILE, help="Write the report to this file, whole or not at all.")
@click.option("--also", type=FILE, multiple=True, help="Write another report too, in the format of its suffix.")
@click.option("--all", "show_all", is_flag=True, help="List every rule and finding, not only those that matter most.")
@click.option(
    "--fail-on",
    type=click.Choice(("costume", "warning", "sign", "never")),
    help="The weakest verdict that fails the gate. Default: costume.",
)
@click.option("--max-gap", type=click.FloatRange(0, 100), metavar="PERCENT", help="Fail if the gap is larger.")
@click.option("--base", metavar="REF", help="Fail only on what has become worse since this commit or branch.")
@click.option("--include", metavar="GLOB", multiple=True, help="Read these files as instructions too.")
@click.option("--exclude", metavar="GLOB", multiple=True, help="Leave out the rules and findings in these files.")
@policy_option
@github_rules_option
def command(
    path: Path, form: str | None, output: Path | None, also: tuple[Path, ...], show_all: bool, **options: Any
) -> int:
    """Match each rule in the instruction files under PATH to whatever enforces it.

    Nothing in PATH is run. The options can also be set in its gapscan.toml.
    """
    for extra in also:
        if extra.suffix not in _SUFFIXES:
            raise click.BadParameter(f"{extra} must end in one of {', '.join(_SUFFIXES)}", param_hint="--also")
    report = gapscan.scan(path, parallel=True, **options)
    repo = Repo(Folder(path))
    form = form or _SUFFIXES.get(output.suffix if output else "", "text")
    for target, its_form in (*((extra, _SUFFIXES[extra.suffix]) for extra in also), (output, form)):
        text = rendered(
            report, its_form, repo, show_all=show_all, colour=wants_colour(target), width=terminal_width(target)
        )
        emit(text, target, for_terminal=its_form == "text")
    return 0 if report.gate.passed else 1
