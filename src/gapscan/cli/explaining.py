"""`gapscan explain`."""

from pathlib import Path

import click

import gapscan
from gapscan.cli.output import emit, terminal_width, wants_colour
from gapscan.cli.scanning import github_rules_option, policy_option
lazy from gapscan.audit.selection import place_in, rules_named
lazy from gapscan.model import GapscanError
lazy from gapscan.render.explanation import Explanation
lazy from gapscan.render.priorities import checks
lazy from gapscan.render.sources import Sources
lazy from gapscan.repo import Folder, Repo

_MOST_RULES = 10


@click.command("explain", short_help="Show one rule's whole trace, or what a check means.")
@click.argument("target", metavar="FILE:LINE|RULE-ID|CHECK-ID")
@click.argument("path", default=".", type=click.Path(path_type=Path))
@policy_option
@github_rules_option
def command(target: str, path: Path, policy: Path | None, github_rules: Path | None) -> int:
    """Show how a rule in the repo at PATH got its verdict, or what a check such as dead-guard/exit-code means.

    A few of a rule's words will find it too.
    """
    page = Explanation(wants_colour(), terminal_width())
    if names := [name for name in checks() if target in (name, *name.split("/"))]:
        for name in names:
            page.check(name)
    else:
        report = gapscan.scan(path, policy=policy, github_rules=github_rules, parallel=True)
        sources = Sources(Repo(Folder(path)), report)
        rules = rules_named(report.rules, target)
        findings = [finding for finding in report.findings if (finding.path, finding.line) == place_in(target)]
        if not (rules or findings):
            raise GapscanError(f"no rule, finding or check is `{target}`; `gapscan --all` lists them with their lines")
        for rule in rules[:_MOST_RULES]:
            page.rule(rule, report, sources)
        for finding in findings:
            page.finding(finding, sources)
        if len(rules) > _MOST_RULES:
            page.heading(f"{len(rules) - _MOST_RULES} more rules match; give FILE:LINE for one of them.")
    emit(str(page), for_terminal=True)
    return 0
