"""What gapscan knows about each agent: the files under rules/agents/."""

import re
from enum import StrEnum
from functools import cache

from msgspec import Struct

from gapscan import knowledge
from gapscan.knowledge import Table
from gapscan.repo import Repo


class Moment(StrEnum):
    """When an event fires."""

    BEFORE = "before"
    PROMPT = "prompt"  # before the act, but only if a person was about to be asked
    AFTER = "after"
    STOP = "stop"
    OTHER = "other"


class Event(Struct, frozen=True, eq=False):
    name: str
    moment: Moment
    calls: list[Table]  # the agent's tools that set it off, each with its payload
    replies: list[Table]  # what a hook's result means; the first that fits decides
    matcher: str
    payload: Table
    refusal: str  # how to refuse, as a fix would say it
    only: str  # the limit on when it fires, if any


class Profile(Struct, frozen=True, eq=False):
    name: str
    table: Table

    @property
    def title(self) -> str:
        return str(self.table["title"])

    def section(self, name: str) -> Table:
        section: Table = self.table.get(name, {})
        return section

    def event(self, name: str) -> Event | None:
        hooks = self.section("hooks")
        table = self.section("events").get(name)
        if table is None and name not in hooks.get("other_events", ()):
            return None
        table = table or {}
        return Event(
            name=name,
            moment=Moment(table.get("moment", Moment.OTHER)),
            calls=self.section("calls").get(table.get("calls", ""), []),
            replies=self.section("replies").get(table.get("replies", ""), []),
            matcher=(hooks | table).get("matcher", ""),
            payload=hooks.get("payload", {}) | table.get("payload", {}),
            refusal=(hooks | table).get("refusal", ""),
            only=table.get("only", ""),
        )

    def first_event(self, moment: Moment) -> Event | None:
        names = (name for name, table in self.section("events").items() if table["moment"] == moment)
        return self.event(next(names, ""))

    def is_used_in(self, repo: Repo) -> bool:
        """Whether the repo has files that only this agent reads."""
        return any(
            repo.glob(mark) if "*" in mark else repo.is_file(mark) or repo.is_folder(mark)
            for mark in self.table["marks"]
        )


@cache
def profiles() -> dict[str, Profile]:
    return {name: Profile(name, table) for name, table in knowledge.load_all("agents").items()}


def habits() -> Table:
    """What holds for the hooks of every agent."""
    return knowledge.load("agents/shared/hooks")


@cache
def cue(name: str) -> re.Pattern[str]:
    return re.compile(habits()["cues"][name], re.IGNORECASE)
