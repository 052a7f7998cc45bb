"""What a hook is handed: the event on standard input, its variables, and the state of the repo."""

import json
import re
from collections.abc import Mapping
from typing import Any

from msgspec import Struct, field

from gapscan.evaluate.world import HOME, ROOT, WORKING_BRANCH, Resolver, World
from gapscan.knowledge import Table
from gapscan.mechanisms.agents.actions import Act, Action
from gapscan.mechanisms.agents.hooks import Hook
from gapscan.mechanisms.agents.profiles import Moment
from gapscan.mechanisms.agents.scripts import variables, working_folder
from gapscan.repo import Repo, join

OLD_TEXT = "original"

_PLACEHOLDER = re.compile(r"\{(\w+)\}")


class Handover(Struct, frozen=True):
    command: str
    stdin: str
    env: Mapping[str, str]
    cwd: str
    files: Mapping[str, str] = field(default_factory=dict)
    branch: str = WORKING_BRANCH
    changed: tuple[str, ...] | None = None
    all_executable: bool = False
    resolver: Resolver | None = None

    def world(self, repo: Repo) -> World:
        return World(repo, self.branch, self.files, self.changed, self.all_executable, self.resolver)


def as_json(value: Any) -> str:
    return json.dumps(value, ensure_ascii=False, separators=(",", ":"))


def _filled(template: Any, values: dict[str, str]) -> Any:
    if isinstance(template, dict):
        return {key: _filled(value, values) for key, value in template.items()}
    if isinstance(template, list):
        return [_filled(value, values) for value in template]
    return _PLACEHOLDER.sub(lambda name: values[name[1]], template) if isinstance(template, str) else template


def event_for(hook: Hook, action: Action, call: Table, root: str = ROOT) -> Table:
    values = {
        "root": join(root, hook.source.folder),
        "home": HOME,
        "event": hook.event.name,
        "command": action.subject,
        "path": join(root, action.subject),
        "relative": action.subject,
        "content": action.content,
        "added": "\n".join(f"+{line}" for line in action.content.splitlines()),
        "old": OLD_TEXT,
    }
    templates = hook.event.payload | (call["payload"] if action.act is not Act.OTHER else {})
    event: Table = _filled(templates, values) | (call["payload"] if action.act is Act.OTHER else {})
    if hook.event.moment is Moment.AFTER and "tool_input" in event:
        event["tool_response"] = {"filePath": values["path"], "success": True} if action.changes_a_file else {}
    return event


def handover(hook: Hook, command: str, action: Action, call: Table) -> Handover:
    is_written = action.changes_a_file and hook.event.moment is Moment.AFTER
    touched = action.subject if is_written else action.staged
    return Handover(
        command=command,
        stdin=as_json(event_for(hook, action, call)),
        env=variables(hook),
        cwd=join(ROOT, working_folder(hook)),
        files={join(ROOT, touched): action.content.rstrip("\n") + "\n"} if touched else {},
        branch=action.branch or WORKING_BRANCH,
        changed=(touched,) if touched else None,
    )
