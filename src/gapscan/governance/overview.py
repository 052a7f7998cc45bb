"""Many repos' histories, joined into what the report shows."""

from collections import defaultdict
from collections.abc import Iterable, Mapping, Sequence
from datetime import date
from functools import cached_property
from itertools import pairwise

from msgspec import Struct

from gapscan.governance.changes import KINDS, Change, changes_between
from gapscan.governance.history import History
from gapscan.governance.snapshots import AcceptedGap, RuleRow, Snapshot
from gapscan.model import Gap, Verdict
from gapscan.prose.witnesses import topics
from gapscan.repo import globs

NO_TEAM = "no team"


class RepoRow(Struct, frozen=True):
    name: str
    teams: tuple[str, ...]
    snapshots: tuple[Snapshot, ...]
    changes: tuple[Change, ...]

    @property
    def now(self) -> Snapshot:
        return self.snapshots[-1]

    def on(self, day: date) -> Snapshot | None:
        return next((snapshot for snapshot in reversed(self.snapshots) if snapshot.day <= day), None)


class Total(Struct, frozen=True):
    repos: int
    gap: Gap
    high_stakes_gap: Gap
    dead_guards: int

    @classmethod
    def of(cls, snapshots: Iterable[Snapshot | None]) -> Total:
        present = [snapshot for snapshot in snapshots if snapshot]
        return cls(
            len(present),
            sum((snapshot.gap for snapshot in present), Gap()),
            sum((snapshot.high_stakes_gap for snapshot in present), Gap()),
            sum(snapshot.dead_guards for snapshot in present),
        )


class SharedRule(Struct, frozen=True):
    """A rule that several repos have, and only some enforce."""

    title: str
    high_stakes: bool
    enforced_in: tuple[str, ...]
    open_in: tuple[str, ...]
    model: RepoRow
    model_rule: RuleRow


def _teams(name: str, snapshot: Snapshot, mapping: Mapping[str, Sequence[str]]) -> tuple[str, ...]:
    def fits(pattern: str) -> bool:
        return globs.matches(pattern, name) or globs.matches(pattern, name.rpartition("/")[2])

    mapped = tuple(team for team, patterns in mapping.items() if any(map(fits, patterns)))
    return mapped or snapshot.owners or (NO_TEAM,)


def _row(name: str, histories: list[History], teams: Mapping[str, Sequence[str]], start: date | None) -> RepoRow:
    snapshots = sorted((one for history in histories for one in history.snapshots), key=lambda one: one.moment)
    if len(histories) == 1 and histories[0].changes is not None:
        snapshots, changes = list(histories[0].snapshots), histories[0].changes
    else:
        steps = [(before, after) for before, after in pairwise(snapshots) if start and after.day > start]
        changes = tuple(change for step in steps for change in changes_between(*step))
    return RepoRow(name, _teams(name, snapshots[-1], teams), tuple(snapshots), changes)


def repo_rows(
    histories: Iterable[History], teams: Mapping[str, Sequence[str]], start: date | None
) -> tuple[RepoRow, ...]:
    by_name: dict[str, list[History]] = defaultdict(list)
    for history in histories:
        origin = history.snapshots[-1].origin
        by_name[f"{origin.name}/{origin.prefix}".rstrip("/")].append(history)
    return tuple(
        _row(name, by_name[name], teams, start) for name in sorted(by_name, key=lambda name: (name.lower(), name))
    )


class Overview(Struct, frozen=True, dict=True):
    day: date
    past_days: tuple[date, ...]
    repos: tuple[RepoRow, ...]  # by name: this is no league table
    left_out: tuple[tuple[str, str], ...]
    required: tuple[str, ...]  # by the policy

    @cached_property
    def total(self) -> Total:
        return Total.of(repo.now for repo in self.repos)

    @cached_property
    def trend(self) -> list[tuple[date, Total]]:
        past = [(day, Total.of(repo.on(day) for repo in self.repos)) for day in self.past_days]
        return [*past, (self.day, self.total)] if past else []

    @cached_property
    def teams(self) -> list[tuple[str, Total]]:
        members: dict[str, list[Snapshot]] = defaultdict(list)
        for repo in self.repos:
            for team in repo.teams:
                members[team].append(repo.now)
        names = sorted(members, key=lambda team: (team == NO_TEAM, team.lower()))
        return [] if names == [NO_TEAM] else [(team, Total.of(members[team])) for team in names]

    @cached_property
    def changes(self) -> dict[str, list[tuple[RepoRow, Change]]]:
        every = [(repo, change) for repo in self.repos for change in repo.changes]
        every.sort(key=lambda pair: not pair[1].rule.high_stakes)
        return {kind: [pair for pair in every if pair[1].kind == kind] for kind in KINDS}

    @cached_property
    def shared_rules(self) -> list[SharedRule]:
        strongest: dict[str, dict[str, tuple[RepoRow, RuleRow]]] = defaultdict(dict)
        for repo in self.repos:
            for rule in sorted(repo.now.rules, key=lambda rule: rule.verdict.weakness):
                strongest[rule.subject].setdefault(repo.name, (repo, rule))
        shared = []
        for subject, holders in strongest.items():
            doors = {name: pair for name, pair in holders.items() if pair[1].verdict is Verdict.DOOR}
            topic = topics().get(subject, {})
            # Such a topic is a family of rules: one repo bans this import, and another that one.
            if doors and len(doors) < len(holders) and not (topic.get("names") or "subjects" in topic):
                model, rule = next(iter(doors.values()))
                open_in = tuple(name for name in holders if name not in doors)
                shared.append(
                    SharedRule(topic.get("title", rule.text), rule.high_stakes, tuple(doors), open_in, model, rule)
                )
        return sorted(shared, key=lambda one: (not one.high_stakes, -len(one.open_in), one.title))

    @cached_property
    def accepted(self) -> list[tuple[RepoRow, AcceptedGap]]:
        every = [(repo, accepted) for repo in self.repos for accepted in repo.now.accepted]
        return sorted(every, key=lambda pair: pair[1].expires or "never")

    def status_of(self, accepted: AcceptedGap) -> str:
        """A snapshot may be older than the expiry."""
        return "expired" if accepted.expires and accepted.expires < self.day.isoformat() else accepted.status

    @cached_property
    def requirements(self) -> dict[str, dict[str, list[str]]]:
        """For each, the repos where it is present, missing, and not checked because a snapshot was made without it."""
        known = dict.fromkeys([*self.required, *(what for repo in self.repos for what, _ in repo.now.requirements)])
        states = {True: "present", False: "missing", None: "not checked"}
        table: dict[str, dict[str, list[str]]] = {what: {state: [] for state in states.values()} for what in known}
        for repo in self.repos:
            met = dict(repo.now.requirements)
            for what, repos in table.items():
                repos[states[met.get(what)]].append(repo.name)
        return table
