"""Well-known actions, as the commands that they amount to."""

import re
from collections.abc import Mapping

from msgspec import Struct

from gapscan import knowledge
from gapscan.knowledge import Table
from gapscan.mechanisms.pipelines import catalogue, naming
from gapscan.mechanisms.pipelines.naming import REMOTE_WORKFLOW, Name
from gapscan.repo import Repo, name_of

_INPUT = re.compile(r"\{([\w-]+)(?::([^}]*))?\}")


class Equivalent(Struct, frozen=True):
    script: str
    folder: str
    excuse: str  # why it cannot fail, if it cannot


def _named_after_a_test_runner(name: str) -> Table | None:
    """One that is named after a linter may only comment, so that says too little."""
    check = catalogue.check_of((name_of(name).removesuffix("-action").removeprefix("run-"),))
    return {"run": f"{check.key} {{args}} {{packages}}"} if check and "tests" in check.kinds else None


def _is_set_up_for_it(action: Table, inputs: Mapping[str, str], repo: Repo) -> bool:
    configs = (repo.text(inputs.get(key) or default) or "" for key, default in action.get("config", {}).items())
    settings = " ".join([*inputs.values(), *configs])
    return all(word in settings for word in action.get("given_words", ()))


def equivalent(uses: str, inputs: Mapping[str, str], repo: Repo) -> Equivalent | None:
    name = uses.partition("@")[0].lower()
    action = knowledge.load("pipelines/actions").get(name) or _named_after_a_test_runner(name)
    if action is None or any(inputs.get(key) == value for key, value in action.get("unless", {}).items()):
        return None
    if not _is_set_up_for_it(action, inputs, repo):
        return None
    excuse = ""
    for key, values in action.get("passes_with", {}).items():
        if inputs.get(key, "") in (values if isinstance(values, list) else [values]):
            excuse = f"{name} only reports, with `{key}` as it is"
    switches = action.get("fails_with", ())
    if switches and all(inputs.get(key, "") in ("", "false", "none") for key in switches):
        excuse = f"{name} only reports unless `{switches[-1]}` is set"
    is_script = _INPUT.fullmatch(action["run"])

    def value(found: re.Match[str]) -> str:
        given = inputs.get(found[1]) or found[2] or ""
        return given if is_script else " ".join(given.split())

    return Equivalent(_INPUT.sub(value, action["run"]), inputs.get(action.get("folder", ""), ""), excuse)


def likely_command(uses: str, inputs: list[str]) -> str:
    """For a workflow in another repo: the tool that its name or inputs mention, or a task with its name."""
    own = Name.of(name_of(uses.partition("@")[0]))
    words = own.words | Name.of(" ".join(inputs)).words
    tools: dict[str, str] = naming.table()["mentioned_tools"]
    named = [command for word, command in tools.items() if word in words]
    return "; ".join(named or [f"{REMOTE_WORKFLOW} {kind}" for kind in own.kinds])
