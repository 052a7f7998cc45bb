"""The guard's three files. A rule's words go only into the data file, and a witness only into a string."""

import re
from collections.abc import Iterable

from gapscan import knowledge
from gapscan.fixing import json_edits
from gapscan.fixing.bans import Ban
from gapscan.fixing.drafts import Draft, NoFixError
from gapscan.fixing.wiring import Wiring
from gapscan.knowledge import Table
from gapscan.mechanisms.agents.actions import Act, Action
from gapscan.render.safety import one_line
from gapscan.repo import join

SCRIPT, DATA, TEST = "rule_guard.py", "rule_guard.json", "test_rule_guard.py"
_MOST_QUOTED = 300
_END_OF_CASES = re.compile(r"^CASES = \[\r?\n(?:(?![\]\w]).*\n)*+(?=\])", re.MULTILINE)


def _template(name: str) -> str:
    return (knowledge.TEMPLATES / "guards" / name).read_text(encoding="utf-8")


def _folder(draft: Draft) -> str:
    """Where the guard is already, or else the first place that it can go."""
    folders: list[str] = knowledge.load("fixing")["folders"]
    if present := next((folder for folder in folders if draft.repo.is_file(join(folder, DATA))), None):
        return present
    obstacles: list[str] = []
    for folder in folders:
        paths = [join(folder, name) for name in (SCRIPT, DATA, TEST)]
        found = [f"{path} is there already" if draft.repo.is_file(path) else draft.obstacle(path) for path in paths]
        if not any(found):
            return folder
        obstacles += filter(None, found)
    raise NoFixError(obstacles[0])


def _entry(ban: Ban, agents: list[str]) -> Table:
    what: Table = {"commands": ban.commands} if ban.commands else {str(ban.action): ban.paths}
    limits = {"except": ban.exceptions, "allow_new": ban.allow_new}
    return {
        "rule": one_line(
            ban.rule.words.replace("**", "") if "/**" not in ban.rule.words else ban.rule.words, _MOST_QUOTED
        ),
        "source": one_line(ban.rule.path),
        "effect": ban.effect,
        **what,
        **{key: value for key, value in limits.items() if value},
        "instead": ban.instead,
        "agents": agents,
    }


def _gist(entry: Table) -> Table:
    return {key: value for key, value in entry.items() if key not in ("rule", "source", "instead", "agents")}


def with_guard(draft: Draft, ban: Ban, wirings: list[Wiring]) -> Draft:
    """A script that is there already is left alone: it is the user's now."""
    folder = _folder(draft)
    script, path = join(folder, SCRIPT), join(folder, DATA)
    draft = draft.with_text(script, draft.text(script) or _template(SCRIPT))
    text, entry = draft.text(path), _entry(ban, [])
    present = json_edits.value_at(text, path, ["rules"])
    alike = [one for one in present or () if isinstance(one, dict) and _gist(one) == _gist(entry)]
    names = [wiring.profile.name for wiring in wirings]
    if missing := [name for name in names if not any(name in str(one.get("agents")) for one in alike)]:
        text = json_edits.with_entry(text, path, ["rules"], _entry(ban, missing))
    for wiring in wirings:
        text = json_edits.with_key(text, path, ["agents", wiring.profile.name], wiring.for_the_guard())
        draft = wiring.registered(draft, script)
    return draft.with_text(path, text or "")


def with_cases(draft: Draft, cases: Iterable[tuple[str, Action, list[str]]]) -> Draft:
    """Each is an answer, an action and the agents."""
    path = join(_folder(draft), TEST)
    text = draft.text(path) or _template(TEST)
    for expected, action, agents in cases:
        act = Act.EDIT if action.changes_a_file else action.act
        line = f"    {(expected, act.value, action.subject, ' '.join(agents))!a},"
        if line not in text and (end := _END_OF_CASES.search(text)):
            text = text[: end.end()] + line + json_edits.newline_of(text) + text[end.end() :]
    return draft.with_text(path, text)
