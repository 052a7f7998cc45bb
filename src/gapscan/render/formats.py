"""Choosing a renderer. Each is imported only when it is wanted."""

from gapscan.model import Report
from gapscan.render.sources import Sources
from gapscan.repo import Repo
lazy from gapscan.render import json_report, sarif, terminal
lazy from gapscan.render.documents import render_html, render_markdown


def rendered(
    report: Report, form: str, repo: Repo, *, show_all: bool = False, colour: bool = False, width: int = 120
) -> str:
    match form:
        case "json":
            return json_report.render(report)
        case "sarif":
            return sarif.render(report, Sources(repo, report), show_all=show_all)
        case "html":
            return render_html(report, Sources(repo, report))
        case "markdown":
            return render_markdown(report, show_all=show_all)
    return terminal.render(report, show_all=show_all, colour=colour, width=width)
