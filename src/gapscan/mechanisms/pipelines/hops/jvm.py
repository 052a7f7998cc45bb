"""Gradle's tasks and Maven's phases, as the checks that they lead to. Build files are searched, not evaluated."""

import re
from collections.abc import Iterator

from gapscan import knowledge
from gapscan.knowledge import Table
from gapscan.mechanisms.base import Survey
from gapscan.mechanisms.pipelines.arguments import parse, words_of
from gapscan.mechanisms.pipelines.launchers import from_root
from gapscan.mechanisms.pipelines.steps import Command, Step, Task
from gapscan.model import Answer, Evidence, no
from gapscan.repo import Repo, folder_of, is_foreign, is_under

_MOST_FILES = 60
_XML_COMMENT = re.compile(r"<!--.*?(?:-->|\Z)|<(pluginManagement|reporting)>.*?(?:</\1>|\Z)", re.DOTALL)
_CODE_COMMENT = re.compile(r"^[ \t]*+//.*", re.MULTILINE)
_GRADLE_VALUED = ("-x", "--exclude-task", "-p", "--project-dir", "--tests", "--console", "--max-workers")
_BLOCK = 400  # characters after a plugin's name in which its settings are looked for


def _known() -> Table:
    return knowledge.load("pipelines/jvm")


def _build_files(repo: Repo, paths: list[str], folder: str, comment: re.Pattern[str]) -> list[tuple[str, str]]:
    near = sorted((path for path in paths if is_under(path, folder) and not is_foreign(path)), key=len)[:_MOST_FILES]
    return [(path, comment.sub(lambda found: "\n" * found[0].count("\n"), repo.text(path) or "")) for path in near]


def _blocks(files: list[tuple[str, str]], word: str, end: str) -> Iterator[tuple[Evidence, str]]:
    for path, text in files:
        for found in list(re.finditer(word, text))[:_MOST_FILES]:
            yield (
                Evidence(path, text.count("\n", 0, found.start()) + 1),
                text[found.start() : found.start() + _BLOCK * 20].partition(end)[0],
            )


def _excuse(blocks: list[tuple[Evidence, str]], pattern: str) -> Answer | None:
    for at, block in blocks:
        if found := re.search(pattern, block):
            return no(f"`{found[0]}` lets the build pass when it fails", at)
    return None


def gradle(survey: Survey, command: Command) -> list[Task]:
    repo = survey.repo
    arguments = parse(command.argv[1:], _GRADLE_VALUED)
    folder = from_root(command.folder, arguments.value("-p", "--project-dir"))
    files = _build_files(repo, repo.with_suffix(".gradle", ".kts"), folder, _CODE_COMMENT)
    asked = [word.rpartition(":")[2] for word in arguments.operands]
    excluded = [word.rpartition(":")[2] for word in arguments.values("-x", "--exclude-task")]
    steps = []
    for check in () if arguments.has("--dry-run", "-m") else _known()["gradle"]:
        life_cycle = [] if "check" in excluded and "assemble" not in check["part_of"] else check["part_of"]
        applied = list(_blocks(files, check["plugin"], "\n}")) if "plugin" in check else [(command.at, "")]
        is_named = any(re.fullmatch(check["tasks"], name) for name in asked)
        is_reached = is_named or (applied and not set(asked).isdisjoint(life_cycle))
        if is_reached and not any(re.fullmatch(check["tasks"], name) for name in excluded):
            settings = list(_blocks(files, check.get("block") or check.get("plugin", "$^"), "}"))
            lost = _excuse(settings, r"[iI]gnoreFailures(?:\s*=\s*|\.set\(| )true|abortOnError\s*=?\s*false")
            steps.append(Step(applied[0][0] if applied else command.at, folder, argv=words_of(check["run"]), lost=lost))
    return [Task("", command.at, tuple(steps))]


def maven(survey: Survey, command: Command) -> list[Task]:
    repo, phases = survey.repo, _known()["phases"]
    arguments = parse(command.argv[1:], ("-f", "--file", "-pl", "-P", "-s", "-T"))
    named = from_root(command.folder, arguments.value("-f", "--file"))
    folder = folder_of(named) if named.endswith(".xml") else named
    files = _build_files(repo, repo.named("pom.xml"), folder, _XML_COMMENT)
    reached = phases[: max((phases.index(word) + 1 for word in arguments.operands if word in phases), default=0)]
    switched_on = {name for name, values in arguments.options.items() if values[-1] != "false"}
    steps = []
    for check in _known()["maven"]:
        blocks = list(_blocks(files, check.get("plugin", "$^"), "</plugin>"))
        bound = [
            at
            for at, block in blocks
            if f"<goal>{check.get('goal')}</goal>" in block and _phase(block, check) in reached
        ]
        is_built_in = "goal" not in check and check["phase"] in reached
        is_named = any(word.endswith(check.get("called", "\0")) for word in arguments.operands)
        if (bound or is_built_in or is_named) and switched_on.isdisjoint(check.get("skipped_by", ())):
            lost = _excuse(blocks, r"<(?:failOnViolation|failOnError)>false|<(?:testFailureIgnore|skip|skipTests)>true")
            if excuse := switched_on & {"-fn", "--fail-never", *check.get("excused_by", ())}:
                lost = no(f"`{min(excuse)}` lets the build pass when it fails", command.at)
            steps.append(Step(bound[0] if bound else command.at, folder, argv=words_of(check["run"]), lost=lost))
    return [Task("", command.at, tuple(steps))]


def _phase(block: str, check: Table) -> str:
    given = re.search(r"<phase>([\w-]+)", block)
    return given[1] if given else str(check["phase"])
