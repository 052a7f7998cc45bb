"""A ban as entries in an agent's own permissions, where their syntax can say it without saying more."""

import json
import re
from collections.abc import Callable
from itertools import product

from gapscan.fixing import json_edits
from gapscan.fixing.bans import Ban
from gapscan.fixing.drafts import Draft
from gapscan.knowledge import Table
from gapscan.mechanisms.agents.profiles import Profile
from gapscan.repo import globs

_PLAIN = re.compile(r"[\w.:=/@+-]+")


def _prefixes(pattern: Table) -> list[tuple[str, ...]]:
    """The ways in which a command that fits the pattern can start."""
    if not pattern.keys() <= {"run", "with"}:
        return []
    steps = [*pattern["run"].split(), *pattern.get("with", ())]
    return list(product(*([word for word in step.split("|") if _PLAIN.fullmatch(word)] for step in steps)))


def _plain_paths(ban: Ban) -> list[str]:
    is_sayable = ban.action in ("read", "edit") and not ban.exceptions and not ban.allow_new
    return ban.paths if is_sayable else []


def _claude(draft: Draft, path: str, ban: Ban) -> Draft:
    """Only paths: a `Bash(...)` entry misses `git -C` and `bash -c`, and its refusal would hide the guard's advice."""
    for pattern in _plain_paths(ban):
        entry = f"{ban.action.title()}(/{pattern})"
        draft = draft.with_text(path, json_edits.with_entry(draft.text(path), path, ["permissions", ban.effect], entry))
    return draft


def _codex(draft: Draft, path: str, ban: Ban) -> Draft:
    """Only to ask, which its hooks cannot."""
    prefixes = [prefix for pattern in ban.commands for prefix in _prefixes(pattern)] if ban.effect == "ask" else []
    for prefix in prefixes:
        text, line = draft.text(path) or "", f'prefix_rule(pattern={json.dumps(prefix)}, decision="prompt")'
        if line not in text:
            newline = json_edits.newline_of(text)
            draft = draft.with_text(path, text + newline * (text[-1:] not in "\n") + line + newline)
    return draft


def _opencode(draft: Draft, path: str, ban: Ban) -> Draft:
    """At the end, since its last match wins. An `ask` there would outrank an earlier `deny`, and so loosen it."""
    commands = [" ".join(prefix) + " *" for pattern in ban.commands for prefix in _prefixes(pattern)]
    depths = (pattern.replace("**/", depth) for pattern in _plain_paths(ban) for depth in ("", "*/"))
    paths = [pattern.replace("**", "*") for pattern in depths]
    keys = ["permission", "bash" if commands else ban.action]
    if ban.effect == "ask" and "deny" in str(json_edits.value_at(draft.text(path), path, keys[:1])):
        return draft
    for pattern in commands or paths:
        draft = draft.with_text(path, json_edits.with_key(draft.text(path), path, [*keys, pattern], ban.effect))
    return draft


_WRITERS: dict[str, Callable[[Draft, str, Ban], Draft]] = {
    "claude": _claude,
    "codex-rules": _codex,
    "opencode": _opencode,
}


def with_permissions(draft: Draft, profile: Profile, ban: Ban) -> Draft:
    """The same draft where the agent has no syntax for this ban."""
    for spec in profile.table.get("files", ()):
        if spec.get("permissions") in _WRITERS and "move_to" not in spec:
            names = [name.replace("*", "rule-guard") for name in globs.expand_braces(spec["glob"])]
            path = next((name for name in names if draft.repo.is_file(name) and ".local." not in name), names[0])
            return _WRITERS[spec["permissions"]](draft, path, ban)
    return draft
