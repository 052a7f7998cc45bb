"""Composer scripts, Cargo aliases, Mix aliases and Rake tasks."""

import re
from collections.abc import Iterator

from gapscan import knowledge
from gapscan.evaluate.values import HOLE
from gapscan.mechanisms.base import Survey
from gapscan.mechanisms.pipelines.arguments import parse, with_arguments, words_of
from gapscan.mechanisms.pipelines.hops.python_tasks import taskipy
from gapscan.mechanisms.pipelines.hops.taskfile import task as taskfile
from gapscan.mechanisms.pipelines.launchers import from_root
from gapscan.mechanisms.pipelines.steps import Command, Step, Task, missing, shell_step
from gapscan.model import Evidence
from gapscan.repo import Repo, folder_of, join

_RAKE_TASK = re.compile(r"""(\s*+)(?:multi)?task[ (]++[:"']?([\w:]*\w)["']?(.*)""")
_RAKE_NAMESPACE = re.compile(r"""(\s*+)namespace[ (]++[:"']?(\w++)""")
_RAKE_LIBRARY = re.compile(r"""(\s*+)([\w:]++)\.(?:new|create)\b(?:[ (]++[:"'](\w++))?""")
_RAKE_CALL = re.compile(r"""\bsh[ (]++(["'])(.+)\1|Rake::Task\[[:"']([\w:]++)""")


def task(survey: Survey, command: Command) -> list[Task]:
    """Two runners go by this name."""
    return taskfile(survey, command) or taskipy(survey, command)


def composer(survey: Survey, command: Command) -> list[Task]:
    arguments = parse(command.argv[1:], ("-d", "--working-dir"))
    folder = from_root(command.folder, arguments.value("-d", "--working-dir"))
    manifest = survey.repo.json(join(folder, "composer.json"))
    is_explicit = arguments.operands[:1] in (["run"], ["run-script"])
    name, *rest = arguments.operands[is_explicit:] or [""]
    node = manifest["scripts"][name]
    if not node:
        return [missing(name, manifest.path)] if manifest and name and is_explicit else []
    steps = []
    for line in node.entries():
        script = re.sub(r"^@(?!php |composer )", "composer run ", line.text).removeprefix("@")
        if "::" not in script.partition(" ")[0] and not line.text.startswith("@putenv"):
            steps.append(shell_step(line, folder, script=with_arguments(script, [*rest, *arguments.rest])))
    return [Task(name, node.evidence(f"script `{name}`"), tuple(steps))]


def cargo(survey: Survey, command: Command) -> list[Task]:
    path = survey.repo.nearest(command.folder, ".cargo/config.toml", ".cargo/config")
    name, *rest = [word for word in command.argv[1:] if not word.startswith("+")] or [""]
    alias = survey.repo.toml(path)["alias"][name] if path else None
    if not alias:
        return []
    argv = ("cargo", *" ".join(alias.texts()).split(), *rest)
    return [Task(name, alias.evidence(f"alias `{name}`"), (Step(alias.evidence(), command.folder, argv=argv),))]


def mix(survey: Survey, command: Command) -> list[Task]:
    path, name = survey.repo.nearest(command.folder, "mix.exs"), "".join(command.argv[1:2])
    text = (survey.repo.text(path) or "") if path else ""
    start = text.find("defp aliases")
    alias = (
        re.compile(rf'(?<![\w.])"?{re.escape(name)}"?:\s*+\[([^\]]*+)\]').search(text, start) if start >= 0 else None
    )
    if not path or not alias or name == "test":  # an alias of `test` only prepares for the real one
        return []
    at = Evidence(path, text.count("\n", 0, alias.start()) + 1)
    steps = (Step(at, folder_of(path), argv=("mix", *words_of(call))) for call in re.findall(r'"([^"]++)"', alias[1]))
    return [Task(name, at, tuple(steps))]


def _rake_steps(repo: Repo, path: str, folder: str) -> Iterator[tuple[str, Evidence, Step | None]]:
    """Ruby is not evaluated: a task's prerequisites and `sh` lines are read by their indentation."""
    libraries = knowledge.load("pipelines/runners")["rake"]
    spaces: list[tuple[int, str]] = []
    name, start = "", Evidence(path, 1)
    for number, line in enumerate((repo.text(path) or "").split("\n"), 1):
        at = Evidence(path, number)
        found = _RAKE_NAMESPACE.match(line) or _RAKE_TASK.match(line) or _RAKE_LIBRARY.match(line)
        if found and (found.re is not _RAKE_LIBRARY or found[2] in libraries):
            spaces = [space for space in spaces if space[0] < len(found[1])]
            prefix = "".join(f"{space}:" for _, space in spaces)
            if found.re is _RAKE_NAMESPACE:
                spaces.append((len(found[1]), found[2]))
            elif found.re is _RAKE_LIBRARY:
                yield (
                    prefix + (found[3] or libraries[found[2]]["name"]),
                    at,
                    Step(at, folder, libraries[found[2]]["run"]),
                )
            else:
                name, start = prefix + found[2], at
                needs = re.findall(r"\w[\w:]*+", re.sub(r"%[iw]|\bdo\b.*|#.*", "", found[3].rpartition("=>")[2]))
                yield name, at, None
                yield from ((name, at, Step(at, folder, argv=("rake", need))) for need in needs)
        elif name and (call := _RAKE_CALL.search(line)) and not line.lstrip().startswith("#"):
            script = f"rake {call[3]}" if call[3] else re.sub(r"""["'],\s*+["']""", " ", call[2])
            yield name, start, Step(at, folder, re.sub(r"#\{[^}]*+\}", HOLE, script))


def rake(survey: Survey, command: Command) -> list[Task]:
    repo = survey.repo
    path = repo.nearest(command.folder, "Rakefile", "rakefile")
    if not path:
        return []
    folder = folder_of(path)
    files = [path, *(file for file in repo.with_suffix(".rake") if file.startswith(folder))]
    defined = [step for file in files for step in _rake_steps(repo, file, folder)]
    tasks = []
    for name in [word for word in parse(command.argv[1:]).operands if "=" not in word] or ["default"]:
        if own := [(at, step) for defined_name, at, step in defined if defined_name == name]:
            tasks.append(Task(name, own[0][0], tuple(step for _, step in own if step)))
    return tasks
