"""An overview as HTML, Markdown or JSON."""

import json
from datetime import date

from msgspec import Struct, to_builtins
from msgspec.structs import asdict

from gapscan.governance.changes import KINDS
from gapscan.governance.overview import Overview, RepoRow, Total
from gapscan.render.json_report import Json, gap_data
from gapscan.version import VERSION
lazy from gapscan.render.pages import fill

FORMAT_VERSION = 1
_MOST_LINKED_RULES = 6000  # past this, inventories are plain text, which a browser need not lay out or keep as elements
_MOST_LABELS = 7


class ChartPoint(Struct, frozen=True):
    day: date
    x: float  # percent of the chart's width
    total: Total
    labelled: bool


def _chart(overview: Overview) -> list[ChartPoint]:
    trend = overview.trend
    if not trend:
        return []
    first, step = trend[0][0], -(-len(trend) // _MOST_LABELS)
    length = (overview.day - first).days or 1
    return [
        ChartPoint(day, round(100 * (day - first).days / length, 2), total, (len(trend) - 1 - number) % step == 0)
        for number, (day, total) in enumerate(trend)
    ]


def _total(total: Total) -> Json:
    gaps = {"gap": gap_data(total.gap), "high_stakes_gap": gap_data(total.high_stakes_gap)}
    return {"repos": total.repos, **gaps, "dead_guards": total.dead_guards}


def _repo(repo: RepoRow) -> Json:
    return {
        **asdict(repo.now.origin),
        "name": repo.name,
        "gapscan": repo.now.version,
        "teams": repo.teams,
        "gap": gap_data(repo.now.gap),
        "high_stakes_gap": gap_data(repo.now.high_stakes_gap),
        "dead_guards": repo.now.dead_guards,
        "not_read": repo.now.unread,
        "history": [
            {"commit": one.origin.commit, "date": one.origin.date, "gap": gap_data(one.gap)} for one in repo.snapshots
        ],
        "rules": [
            {"id": rule.id, "path": rule.path, "line": rule.line, "text": rule.text, "verdict": rule.verdict}
            for rule in repo.now.rules
        ],
    }


def _as_data(overview: Overview) -> Json:
    return {
        "report_schema": FORMAT_VERSION,
        "gapscan": VERSION,
        "date": str(overview.day),
        "total": _total(overview.total),
        "trend": [{"date": str(day), **_total(total)} for day, total in overview.trend],
        "teams": [{"team": team, **_total(total)} for team, total in overview.teams],
        "requirements": overview.requirements,
        "changes": [
            {
                "repo": repo.name,
                "kind": kind,
                "rule": change.rule.text,
                "path": change.rule.path,
                "line": change.rule.line,
            }
            | {"after": change.after, "since": change.since, "commit": change.commit, "exact": change.exact}
            for kind, changes in overview.changes.items()
            for repo, change in changes
        ],
        "shared_rules": [
            {"rule": one.title, "enforced_in": one.enforced_in, "open_in": one.open_in}
            | {"model": {"repo": one.model.name, "chain": one.model_rule.chain}}
            for one in overview.shared_rules
        ],
        "accepted": [
            {"repo": repo.name, **to_builtins(one), "status": overview.status_of(one)}
            for repo, one in overview.accepted
        ],
        "left_out": [{"repo": name, "why": why} for name, why in overview.left_out],
        "repos": list(map(_repo, overview.repos)),
    }


def rendered(overview: Overview, form: str) -> str:
    if form == "json":
        return json.dumps(_as_data(overview)) + "\n"
    return fill(
        "governance.html" if form == "html" else "governance.md",
        overview=overview,
        kinds=KINDS,
        chart=_chart(overview),
        numbers={repo.name: number for number, repo in enumerate(overview.repos, 1)},
        is_large=sum(len(repo.now.rules) for repo in overview.repos) > _MOST_LINKED_RULES,
    )
