"""The events that start a GitHub workflow, and what its expressions see on each."""

from functools import partial
from typing import Any

from msgspec import Struct

from gapscan.evaluate.world import ROOT, WORKING_BRANCH
from gapscan.mechanisms.pipelines.triggers.expressions import Closed
from gapscan.mechanisms.pipelines.triggers.occasions import MAIN_BRANCHES, TITLE, WORKING_BRANCHES, Occasion
from gapscan.model import Stage
from gapscan.repo import Node, globs

_PULL_REQUEST = ("pull_request", "pull_request_target")
_ON_EVERY_CHANGE = {"opened", "synchronize", "ready_for_review"}
_LATER = {"schedule": "on a schedule", "release": "on a release", "workflow_run": "after another workflow"}
_AUTHOR = "developer"


class Event(Struct, frozen=True):
    occasion: Occasion
    github: dict[str, Any]  # the context of that name

    @property
    def env(self) -> dict[str, str]:
        known = {f"GITHUB_{key.upper()}": value for key, value in self.github.items() if isinstance(value, str)}
        return {"CI": "true", "GITHUB_ACTIONS": "true", **known}


def _last_match_wins(patterns: list[str], name: str) -> bool:
    verdicts = [not pattern.startswith("!") for pattern in patterns if globs.matches(pattern.removeprefix("!"), name)]
    return bool(verdicts) and verdicts[-1]


def _passes(settings: Node, key: str, name: str) -> bool:
    """A filter such as `paths`, with its `-ignore` twin."""
    wanted = settings[key].texts()
    is_wanted = not wanted or _last_match_wins(wanted, name)
    return is_wanted and not _last_match_wins(settings[f"{key}-ignore"].texts(), name)


def _event(name: str, settings: Node, stage: Stage, told: str, ref: str, base: str = "") -> Event:
    payload: dict[str, Any] = {"pull_request": None, "head_commit": {"message": "change"}, "inputs": Closed()}
    if base:
        request = {
            "draft": False,
            "title": TITLE,
            "labels": [],
            "merged": stage is Stage.AFTER,
            "user": {"login": _AUTHOR},
        }
        payload["pull_request"] = {
            **request,
            "base": {"ref": base},
            "head": {"ref": WORKING_BRANCH, "repo": {"fork": False}},
        }
    github = {
        "event_name": name,
        "event": payload,
        "ref": ref,
        "ref_name": ref.split("/", 2)[2],
        "ref_type": "tag" if ref.startswith("refs/tags/") else "branch",
        "head_ref": WORKING_BRANCH if base else "",
        "base_ref": base,
        "actor": _AUTHOR,
        "workspace": ROOT,
    }
    return Event(Occasion(stage, told, settings.evidence(), partial(_passes, settings, "paths")), github)


def _pull_request(name: str, settings: Node) -> Event:
    types = set(settings["types"].texts()) or _ON_EVERY_CHANGE
    base = next((branch for branch in MAIN_BRANCHES if _passes(settings, "branches", branch)), "")
    named = [
        branch for branch in settings["branches"].texts() if not globs.has_wildcard(branch) and "release" not in branch
    ]
    stage, told = Stage.MERGE, "on pull requests"
    if types.isdisjoint(_ON_EVERY_CHANGE):
        stage = Stage.AFTER if "closed" in types else Stage.MANUAL
        told = f"when a pull request is {' or '.join(sorted(types))}"
    elif not base and not named:
        stage, told = Stage.AFTER, f"on pull requests to {', '.join(settings['branches'].texts()) or 'other branches'}"
    return _event(name, settings, stage, told, "refs/pull/1/merge", base or "".join(named[:1]) or "release")


def _pushes(settings: Node) -> list[Event]:
    has_branches = "branches" in settings or "branches-ignore" in settings
    has_tags = "tags" in settings or "tags-ignore" in settings
    events = []
    if has_branches or not has_tags:
        if working := next((branch for branch in WORKING_BRANCHES if _passes(settings, "branches", branch)), ""):
            events.append(
                _event("push", settings, Stage.MERGE, "on pushes to working branches", f"refs/heads/{working}")
            )
        for branch in [branch for branch in MAIN_BRANCHES if _passes(settings, "branches", branch)][:2] or settings[
            "branches"
        ].texts()[:1]:
            events.append(_event("push", settings, Stage.AFTER, f"on pushes to {branch}", f"refs/heads/{branch}"))
    if has_tags or not has_branches:
        events.append(_event("push", settings, Stage.AFTER, "on tags", "refs/tags/v1.0.0"))
    return events


def named_events(on: Node) -> list[tuple[str, Node]]:
    return on.items() or [(entry.text, Node(entry.path, entry.line)) for entry in on.entries()]


def events_of(on: Node) -> list[Event]:
    """Those that can stop a change come first. One that is not about code, such as a comment, is left out."""
    events: list[Event] = []
    for name, settings in named_events(on):
        if name in _PULL_REQUEST:
            events.insert(0, _pull_request(name, settings))
        elif name == "push":
            events += _pushes(settings)
        elif name == "merge_group":
            events.append(
                _event(name, settings, Stage.MERGE, "in the merge queue", "refs/heads/gh-readonly-queue/main")
            )
        elif name in _LATER:
            events.append(_event(name, settings, Stage.AFTER, _LATER[name], "refs/heads/main"))
        elif name == "workflow_dispatch":
            events.append(_event(name, settings, Stage.MANUAL, "when someone starts it", "refs/heads/main"))
    return sorted(events, key=lambda event: event.occasion.stage.order)
