"""Choosing a renderer. Each is imported only when it is wanted."""

from gapscan.model import Report
from gapscan.render.sources import Sources
from gapscan.repo import Repo


def rendered(
    report: Report, form: str, repo: Repo, *, show_all: bool = False, colour: bool = False, width: int = 120
) -> str:
    match form:
        case "json":
            from gapscan.render import json_report

            return json_report.render(report)
        case "sarif":
            from gapscan.render import sarif

            return sarif.render(report, Sources(repo, report), show_all=show_all)
        case "html":
            from gapscan.render.documents import render_html

            return render_html(report, Sources(repo, report))
        case "markdown":
            from gapscan.render.documents import render_markdown

            return render_markdown(report, show_all=show_all)
    from gapscan.render import terminal

    return terminal.render(report, show_all=show_all, colour=colour, width=width)
