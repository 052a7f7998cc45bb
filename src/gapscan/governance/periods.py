"""The days on which a trend is measured."""

import re
from calendar import monthrange
from datetime import date, timedelta

from gapscan.model import GapscanError

MOST_POINTS = 120
_SPAN = re.compile(r"(\d{1,4}) ?([dwmy])[a-z]*")
_MONTHS = {"month": 1, "quarter": 3, "m": 1, "y": 12}
_DAYS = {"day": 1, "week": 7, "d": 1, "w": 7}


def _earlier(day: date, count: int, unit: str) -> date:
    if unit in _DAYS:
        return day - timedelta(days=count * _DAYS[unit])
    year, month = divmod(day.year * 12 + day.month - 1 - count * _MONTHS[unit], 12)
    return date(year, month + 1, min(day.day, monthrange(year, month + 1)[1]))


def start_of(since: str, end: date) -> date:
    span = _SPAN.fullmatch(since.strip().lower())
    try:
        start = _earlier(end, int(span[1]), span[2]) if span else date.fromisoformat(since)
    except ValueError, OverflowError:
        raise GapscanError(f"--since takes a span such as 6m, 12w, 90d or 1y, or a date; not `{since}`") from None
    if start >= end:
        raise GapscanError(f"--since must be before {end}")
    return start


def past_days(start: date, end: date, every: str) -> list[date]:
    """From the start, in steps counted back from the end, which is not among them."""
    days: list[date] = []
    while (day := _earlier(end, len(days) + 1, every)) > start:
        days.append(day)
        if len(days) >= MOST_POINTS:
            raise GapscanError(f"that is more than {MOST_POINTS} points; choose a longer --every or a shorter --since")
    return [start, *reversed(days)]
