"""`gapscan report`, from its inputs to an overview."""

import json
from collections.abc import Callable, Sequence
from datetime import date
from functools import partial
from pathlib import Path

from msgspec.structs import replace

from gapscan.audit.scanning import Options, Scanner
from gapscan.governance.history import History, Plan, history_of
from gapscan.governance.inputs import Source
from gapscan.governance.overview import Overview, repo_rows
from gapscan.governance.periods import past_days
from gapscan.governance.pool import Lost, in_pool
from gapscan.mechanisms.registry import registered
from gapscan.model import GapscanError
from gapscan.render.json_report import SCHEMA_VERSION
from gapscan.repo.outside import read_document


def read_teams(path: Path) -> dict[str, list[str]]:
    teams = {}
    for team, patterns in read_document(path, "toml").items():
        if not all(isinstance(pattern.value, str) for pattern in patterns.entries()):
            raise GapscanError(f'{path}:{patterns.line}: write each team as NAME = ["owner/repo", "owner/web-*"]')
        teams[team] = patterns.texts()
    return teams


def _days_of_snapshots(histories: Sequence[History], today: date) -> list[date]:
    """With no --since, earlier snapshots of a repo still make a trend."""
    days_by_repo: dict[tuple[str, str], set[date]] = {}
    for snapshot in (one for history in histories for one in history.snapshots):
        days_by_repo.setdefault((snapshot.origin.name, snapshot.origin.prefix), set()).add(snapshot.day)
    start = min((min(days) for days in days_by_repo.values() if len(days) > 1), default=today)
    if start >= today:
        return []
    length = (today - start).days
    return past_days(
        start, today, "day" if length < 14 else "week" if length < 120 else "month" if length < 1500 else "y"
    )


def _until(history: History, until: date | None) -> History | None:
    snapshots = tuple(one for one in history.snapshots if not until or one.day <= until)
    return replace(history, snapshots=snapshots) if snapshots else None


def gather(
    sources: Sequence[Source],
    plan: Plan,
    *,
    teams: dict[str, list[str]],
    workers: int,
    seconds: float,
    on_done: Callable[[], None] = lambda: None,
) -> Overview:
    policy = Scanner(Options(policy=plan.policy)).policy  # a bad one stops the run, before any repo is blamed for it
    registered()  # imported once here, and not in each worker
    results: dict[Source, History | Lost] = {}
    for source, result in in_pool(partial(history_of, plan), sources, workers, seconds * (1 + len(plan.days))):
        results[source] = result
        on_done()
    left_out = sorted((source.label, lost.why) for source, lost in results.items() if isinstance(lost, Lost))
    for name, why in left_out:  # so that a report merged from shards lists them too
        plan.keep(f"{name}.left-out", json.dumps({"schema": SCHEMA_VERSION, "left_out": why}))
    read = (result for source in sources if isinstance(result := results[source], History))
    histories = [kept for history in read if (kept := _until(history, plan.until))]
    today = plan.until or date.today()
    days = plan.days or tuple(_days_of_snapshots(histories, today))
    required = tuple(map(str, policy.require)) if policy else ()
    return Overview(today, days, repo_rows(histories, teams, days[0] if days else None), tuple(left_out), required)
