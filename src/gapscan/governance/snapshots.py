"""The part of a JSON snapshot that the governance report needs. It is small, so that thousands fit in memory."""

import json
from datetime import UTC, date, datetime
from pathlib import Path
from typing import Any

from msgspec import Struct

from gapscan.model import Gap, GapscanError, Origin, Verdict
from gapscan.prose.witnesses.wording import words
from gapscan.render.json_report import SCHEMA_VERSION, Json
from gapscan.render.safety import one_line
from gapscan.repo.files import decoded

MOST_SNAPSHOT_BYTES = 256 * 1024 * 1024
_LONGEST_TEXT = 200


class RuleRow(Struct, frozen=True):
    id: str
    path: str
    line: int
    text: str
    verdict: Verdict
    high_stakes: bool
    topic: str
    chain: tuple[tuple[str, int], ...]  # the strongest control's files and lines

    @property
    def subject(self) -> str:
        """The same for rules that ask for the same thing, in whichever repo."""
        return self.topic or " ".join(words(self.text))


class AcceptedGap(Struct, frozen=True):
    target: str
    reason: str
    expires: str
    status: str


class Snapshot(Struct, frozen=True):
    origin: Origin
    version: str
    owners: tuple[str, ...]
    has_instructions: bool
    gap: Gap
    high_stakes_gap: Gap
    dead_guards: int
    unread: int  # instruction files, guards and workflows that could not be read
    rules: tuple[RuleRow, ...]  # the standing ones that a machine could check
    accepted: tuple[AcceptedGap, ...]
    requirements: tuple[tuple[str, bool], ...]  # the policy's

    @property
    def moment(self) -> datetime:
        """The commit's; a folder outside git is as new as can be."""
        return datetime.fromisoformat(self.origin.date or "9999-01-01T00:00:00Z").astimezone(UTC)

    @property
    def day(self) -> date:
        return self.moment.date()


def _typed(value: Any, kind: type) -> Any:
    if not isinstance(value, kind):
        raise TypeError(f"{one_line(repr(value), 40)} is not of type {kind.__name__}")
    return value


def _texts(kind: Any, data: Json) -> Any:
    return kind(*(_typed(data[name], str) for name in kind.__struct_fields__))


def _gap(counts: Json) -> Gap:
    return Gap(*(abs(_typed(counts[name], int)) for name in Gap.__struct_fields__))


def _row(rule: Json) -> RuleRow:
    chain = (step for control in rule["controls"][:1] for step in control["evidence"])
    return RuleRow(
        id=_typed(rule["id"], str),
        path=_typed(rule["path"], str),
        line=_typed(rule["line"], int),
        text=one_line(rule.get("clause") or rule["text"], _LONGEST_TEXT),
        verdict=Verdict(rule["verdict"]),
        high_stakes=rule["stakes"] == "high",
        topic=_typed(rule.get("topics", [""])[0], str),
        chain=tuple((_typed(step["path"], str), _typed(step["line"], int)) for step in chain),
    )


def snapshot_of(data: Json) -> Snapshot:
    counted = (rule for rule in data["rules"] if rule["standing"] and "same_as" not in rule)
    requirements = (one for one in data["gate"]["requirements"] if one["from_policy"])
    return Snapshot(
        origin=_texts(Origin, data["repo"]),
        version=_typed(data["gapscan"], str),
        owners=tuple(_typed(owner, str) for owner in data["owners"]),
        has_instructions=bool(data["files"]),
        gap=_gap(data["gap"]["standing"]),
        high_stakes_gap=_gap(data["gap"]["high_stakes"]),
        dead_guards=sum(finding["check"].startswith("dead-guard") for finding in data["findings"]),
        unread=sum(bool(entry["vital"]) for entry in data["not_read"]),
        rules=tuple(_row(rule) for rule in counted if rule["verdict"] != Verdict.JUDGMENT),
        accepted=tuple(_texts(AcceptedGap, one) for one in data["gate"]["acceptances"]),
        requirements=tuple((_typed(one["what"], str), bool(one["present"])) for one in requirements),
    )


def read_snapshot(path: Path) -> Snapshot:
    try:
        if path.stat().st_size > MOST_SNAPSHOT_BYTES:
            raise GapscanError(f"larger than {MOST_SNAPSHOT_BYTES >> 20} MiB")
        data = json.loads(decoded(path.read_bytes()) or "")
        if isinstance(data, dict) and isinstance(data.get("left_out"), str):
            raise GapscanError(data["left_out"])
        if not (isinstance(data, dict) and "schema" in data and "rules" in data):
            raise GapscanError("not a snapshot; make one with `gapscan PATH -o FILE.json`")
        if data["schema"] != SCHEMA_VERSION:
            raise GapscanError(f"its format is version {data['schema']}, and this gapscan reads {SCHEMA_VERSION}")
        snapshot = snapshot_of(data)
        _ = snapshot.moment  # a bad date is this file's fault, so it must show here
    except OSError as error:
        raise GapscanError(error.strerror) from None
    except json.JSONDecodeError as error:
        raise GapscanError(f"not valid JSON at line {error.lineno}: {error.msg}") from None
    except KeyError as error:
        raise GapscanError(f"a damaged snapshot: it lacks {error}") from None
    except (TypeError, ValueError, AttributeError, IndexError, OverflowError, RecursionError) as error:
        raise GapscanError(f"a damaged snapshot: {error}") from None
    return snapshot
