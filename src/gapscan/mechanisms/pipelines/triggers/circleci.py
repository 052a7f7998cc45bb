"""CircleCI: the commands of the jobs that its workflows list."""

import re
from collections.abc import Iterator

from gapscan.evaluate.values import HOLE
from gapscan.evaluate.world import WORKING_BRANCH
from gapscan.mechanisms.base import Survey
from gapscan.mechanisms.pipelines.patterns import is_found
from gapscan.mechanisms.pipelines.steps import text_start
from gapscan.mechanisms.pipelines.triggers.occasions import Occasion, ci_trigger
from gapscan.mechanisms.runs import Entry
from gapscan.model import Stage
from gapscan.repo import Node, join

FILE = ".circleci/config.yml"
_MOST_STEPS = 1_000
_PARAMETER = re.compile(r"<<\s*+((?:parameters|pipeline|matrix)\.[\w.-]++)\s*+>>")


def _named(item: Node) -> tuple[str, Node]:
    return item.items()[0] if item.items() else (item.text, item)


def _occasion(workflow: Node, settings: Node) -> Occasion:
    def fits(key: str) -> bool:
        names = settings["filters"]["branches"][key].texts()
        return any(name[0] == "/" and is_found(f"^(?:{name.strip('/')})$", WORKING_BRANCH) for name in names)

    if workflow["triggers"]:
        return Occasion(Stage.AFTER, "on a schedule", workflow["triggers"].evidence())
    if (settings["filters"]["branches"]["only"] and not fits("only")) or fits("ignore"):
        return Occasion(Stage.AFTER, "on some branches or tags", settings["filters"].evidence())
    return Occasion(Stage.MERGE, "on every push", settings.evidence())


def _commands(config: Node, job: Node, given: Node) -> Iterator[tuple[Node, str]]:
    waiting = [(step, job, given) for step in reversed(job["steps"].entries())]
    for _ in range(_MOST_STEPS):
        if not waiting:
            return
        step, holder, given = waiting.pop()
        name, body = _named(step)
        if name == "run" and body["when"].text != "on_fail" and body["background"].value is not True:
            values = {key: (given[key] or about["default"]).text for key, about in holder["parameters"].items()}
            yield body, _filled((body["command"] or body).text, values)
        elif name in ("when", "unless"):
            waiting += [(inner, holder, given) for inner in reversed(body["steps"].entries())]
        else:
            command = config["commands"][name]
            waiting += [(inner, command, body) for inner in reversed(command["steps"].entries())]


def _filled(text: str, values: dict[str, str]) -> str:
    text = _PARAMETER.sub(lambda found: values.get(found[1].removeprefix("parameters."), HOLE), text)
    return _PARAMETER.sub(HOLE, text)


def entries(survey: Survey) -> Iterator[Entry]:
    config = survey.repo.yaml(FILE, vital=True)
    listed = [(workflow, *_named(item)) for _, workflow in config["workflows"].items() for item in workflow["jobs"]]
    for workflow, name, settings in listed or [(config["workflows"], "build", config["jobs"])]:
        job = config["jobs"][name]
        trigger = ci_trigger(f"CI job `{name}`", _occasion(workflow, settings), [job.evidence(f"job `{name}`")])
        for step, script in _commands(config, job, settings):
            folder = join(step["working_directory"].text)
            folder = folder if survey.repo.is_folder(folder) else ""
            yield Entry(
                trigger, script, text_start(step["command"] or step), folder, ("errexit", "pipefail"), {"CI": "true"}
            )
