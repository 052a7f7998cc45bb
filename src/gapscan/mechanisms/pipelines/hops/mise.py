"""mise's tasks, in its config or in files, and hk, the hook runner from the same makers."""

import re
from collections.abc import Iterator

from gapscan import knowledge
from gapscan.evaluate.values import HOLE, is_known
from gapscan.evaluate.world import ROOT
from gapscan.mechanisms.base import Survey
from gapscan.mechanisms.pipelines.arguments import parse, with_arguments, words_of
from gapscan.mechanisms.pipelines.launchers import from_root
from gapscan.mechanisms.pipelines.steps import Command, Step, Task, shell_step
from gapscan.model import Evidence
from gapscan.repo import Node, Repo, folder_of, globs, join, suffix_of
from gapscan.repo.paths import ancestors

_CONFIGS = (
    "mise.toml",
    ".mise.toml",
    "mise/config.toml",
    ".mise/config.toml",
    ".config/mise.toml",
    ".config/mise/config.toml",
)
_TASK_FOLDERS = ("mise-tasks", ".mise-tasks", "mise/tasks", ".mise/tasks", ".config/mise/tasks")
_TEMPLATE = re.compile(r"\{\{[^{}]*+\}\}")
_HK_STEP = re.compile(r"""Builtins\.(\w+)|\b(?:check|check_diff|check_list_files)\s*=\s*#?"(.+)"#?""")
_FILE_DEPENDS = re.compile(r"^#\s?\[?MISE\]? depends\s*=\s*\[(.*)\]", re.MULTILINE)


def _defined(repo: Repo, folder: str) -> Iterator[tuple[str, Node]]:
    """A task in a file is given as a node with no value."""
    configs = [repo.toml(path) for path in (join(folder, name) for name in _CONFIGS) if repo.is_file(path)]
    included = [name for config in configs for name in config["task_config"]["includes"].texts()]
    for config in configs:
        yield from config["tasks"].items()
    for place in (join(folder, name) for name in included or _TASK_FOLDERS):
        if place.endswith(".toml"):
            yield from repo.toml(place).items()
        for path in repo.under(place) if place else ():
            yield path[len(place) + 1 :].removesuffix(suffix_of(path)).replace("/", ":"), Node(path, 1)


def mise(survey: Survey, command: Command) -> list[Task]:
    arguments = parse(command.argv[1:], ("-C", "--cd", "-E", "--env", "-j", "--jobs", "-o"), most_operands=0)
    words = arguments.rest
    if words[:1] in (["run"], ["r"]):
        words = parse(words[1:], ("-j", "--jobs", "-o", "--output"), most_operands=0).rest
    elif not words or words[0] in knowledge.load("pipelines/runners")["own_commands"]["mise"]:
        return []
    start = from_root(command.folder, arguments.value("-C", "--cd"))
    # A nearer folder's task hides one of the same name above it.
    known = {
        name: (node, folder) for folder in reversed(ancestors(start)) for name, node in _defined(survey.repo, folder)
    }
    calls = [call.split("\0") for call in "\0".join(words).split("\0:::\0")]
    return [
        Task(
            name,
            node.evidence(f"task `{name}`"),
            tuple(_steps(survey.repo, node, folder, [word for word in rest if word != "--"])),
        )
        for wanted, *rest in calls
        for name, (node, folder) in known.items()
        if is_known(wanted) and (globs.matches(wanted, name) or wanted in node["alias"].texts())
    ]


def _steps(repo: Repo, node: Node, folder: str, words: list[str]) -> Iterator[Step]:
    def call(name: str) -> Step:
        return Step(node.evidence(), folder, argv=("mise", "run", *words_of(name)))

    if not node:
        depends = _FILE_DEPENDS.search(repo.text(node.path) or "")
        yield from map(call, re.findall(r"[\w:*-]+", depends[1]) if depends else ())
        yield Step(node.evidence(), folder, argv=(join(ROOT, node.path), *words))
        return
    yield from (call(need["task"].text or need.text) for need in node["depends"].entries())
    inside = _TEMPLATE.sub(".", node["dir"].text)
    lines = (node["run"] or node["file"]).entries() if node.is_mapping else node.entries()
    for line in lines:
        yield from map(call, [*line["task"].texts(), *line["tasks"].texts()])
        script = with_arguments(_TEMPLATE.sub(HOLE, line.text).strip(), words if line is lines[-1] else ())
        if line.text:
            yield shell_step(line, join(folder, inside), options=("errexit",), script=script)
    yield from map(call, node["depends_post"].texts())


def hk(survey: Survey, command: Command) -> list[Task]:
    """Pkl is not evaluated: every step in the file is taken to run, by its check command."""
    path = survey.repo.nearest(command.folder, "hk.pkl")
    if not path or not set(command.argv[1:2]) & {"check", "c", "fix", "f", "run"}:
        return []
    builtins = knowledge.load("pipelines/runners")["hk"]
    steps = []
    for number, line in enumerate((survey.repo.text(path, vital=True) or "").split("\n"), 1):
        if (found := _HK_STEP.search(line)) and not line.lstrip().startswith("//"):
            script = builtins.get(found[1], found[1].replace("_", "-")) if found[1] else found[2].replace('\\"', '"')
            steps.append(
                Step(Evidence(path, number), folder_of(path), _TEMPLATE.sub(HOLE, script), options=("errexit",))
            )
    return [Task("", command.at, tuple(steps))]
