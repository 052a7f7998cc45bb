"""One repo's snapshots over a period, read from git's objects with no checkout."""

import re
from collections.abc import Iterator
from datetime import date
from itertools import pairwise
from pathlib import Path

from msgspec import Struct
from msgspec.structs import replace

from gapscan.audit.scanning import Options, Scanner
from gapscan.governance.changes import Change, changes_between
from gapscan.governance.inputs import Source
from gapscan.governance.snapshots import Snapshot, read_snapshot, snapshot_of
from gapscan.model import GapscanError, Verdict
from gapscan.render import json_report
from gapscan.repo import Commit, Folder, Repo
from gapscan.repo.git import GitError, git
from gapscan.repo.stores import Store
from gapscan.repo.writing import replace_file

_MOST_PROBES = 16  # extra scans of one repo, to find the commits that gained and lost its doors


class Plan(Struct, frozen=True):
    """What is wanted of every repo."""

    days: tuple[date, ...] = ()
    until: date | None = None  # None for the files as they are now
    policy: Path | None = None
    github_rules: Path | None = None  # a folder
    save: Path | None = None

    def keep(self, name: str, snapshot: str) -> None:
        if self.save:
            replace_file(self.save / (re.sub(r"[^\w.-]+", "+", name).lstrip(".") + ".json"), snapshot.encode())


class History(Struct, frozen=True):
    snapshots: tuple[Snapshot, ...]  # oldest first
    changes: tuple[Change, ...] | None = None  # None where only the snapshots can tell


class _Reader:
    def __init__(self, source: Source, plan: Plan) -> None:
        self.root, self.source, self.plan = source.path, source, plan
        self.folder = Folder(self.root)
        origin = self.folder.origin
        self.name = origin.name if origin.remote else source.label
        self.scanner = Scanner(
            Options(policy=plan.policy, github_rules=self._github_rules(), standing_only=not plan.save)
        )
        self._last: Repo | None = None
        self._scanned: dict[str, Snapshot] = {}
        self._probes = 0

    def _github_rules(self) -> Path | None:
        folder = self.plan.github_rules
        names = (self.name, self.name.replace("/", "+"), self.name.rpartition("/")[2])
        return next((file for name in names if (file := folder / f"{name}.json").is_file()), None) if folder else None

    def scan(self, store: Store, *, keep: bool = True) -> Snapshot:
        self._last = Repo(store, earlier=self._last)
        report = self.scanner.scan(self._last)
        report = replace(report, origin=replace(report.origin, name=self.name))
        if keep and self.plan.save:
            self.plan.keep(f"{self.name}.{report.origin.commit[:12]}", json_report.render(report))
        standing = tuple(rule for rule in report.rules if rule.file.standing)
        return snapshot_of(json_report.as_data(replace(report, rules=standing)))

    def at_commit(self, commit: str, *, keep: bool = True) -> Snapshot:
        if commit not in self._scanned:
            try:
                self._scanned[commit] = self.scan(Commit(self.root, commit), keep=keep)
            except GapscanError as error:
                raise GapscanError(f"at commit {commit[:10]}: {error}") from None
        return self._scanned[commit]

    def commit_on(self, day: date) -> str:
        """The tip at the end of that day, in UTC; empty if the repo is younger."""
        commit = git(self.root, "rev-list", "-1", "--first-parent", f"--before={day}T23:59:59Z", "HEAD", "--").strip()
        if not commit and git(self.root, "rev-parse", "--is-shallow-repository").strip() == "true":
            raise GapscanError(f"a shallow clone that does not reach back to {day}; run `git fetch --unshallow`")
        return commit

    def _is_door_at(self, commit: str, change: Change) -> bool:
        self._probes += commit not in self._scanned
        rules = self.at_commit(commit, keep=False).rules
        return any(
            rule.verdict is Verdict.DOOR for rule in rules if change.rule.id == rule.id or change.rule.text == rule.text
        )

    def pinned(self, change: Change) -> Change:
        """Bisect the commits that touched the rule or its chain."""
        span = f"{change.since}..{change.commit}"
        listing = git(
            self.root, "--literal-pathspecs", "rev-list", "--first-parent", "--reverse", span, "--", *change.files
        )
        suspects = listing.split()
        while len(suspects) > 1:
            middle = (len(suspects) - 1) // 2
            if self._probes >= _MOST_PROBES and suspects[middle] not in self._scanned:
                return change
            has_happened = self._is_door_at(suspects[middle], change) is (change.kind == "gained")
            suspects = suspects[: middle + 1] if has_happened else suspects[middle + 1 :]
        if not suspects:
            return change
        day = git(self.root, "rev-list", "-1", "--format=%cs", suspects[0], "--").split()[-1]
        return replace(change, commit=suspects[0], exact=True, day=day)

    def changes(self, snapshots: list[Snapshot]) -> Iterator[Change]:
        for before, after in pairwise(snapshots):
            for change in changes_between(before, after):
                yield self.pinned(change) if change.kind in ("gained", "lost") else change

    def history(self) -> History:
        plan = self.plan
        if (self.root / ".git").exists() or self.source.kind == "bare":
            git(self.root, "--git-dir", ".git" if self.source.kind == "checkout" else ".", "rev-parse", "--git-dir")
        commits = [self.commit_on(day) for day in (*plan.days, *filter(None, [plan.until]))]
        snapshots = [self.at_commit(commit) for commit in dict.fromkeys(commits) if commit]
        if not plan.until:
            snapshots.append(self.scan(Commit(self.root, "HEAD") if self.source.kind == "bare" else self.folder))
        if not snapshots:
            raise GapscanError(f"it has no commit before {plan.until}")
        return History(tuple(snapshots), tuple(self.changes(snapshots)) if plan.days else None)


def history_of(plan: Plan, source: Source) -> History:
    if source.kind == "snapshot":
        return History((read_snapshot(source.path),))
    try:
        return _Reader(source, plan).history()
    except GitError as error:
        raise GapscanError(f"git cannot read it: {error}") from None
