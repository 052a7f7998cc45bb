"""Turborepo, Nx and Lerna: one task, run in many packages."""

from collections.abc import Iterator

from msgspec.structs import replace

from gapscan import knowledge
from gapscan.mechanisms.base import Survey
from gapscan.mechanisms.pipelines.arguments import Arguments, parse
from gapscan.mechanisms.pipelines.hops import workspaces
from gapscan.mechanisms.pipelines.hops.packages import script_task
from gapscan.mechanisms.pipelines.hops.workspaces import Package
from gapscan.mechanisms.pipelines.steps import Command, Step, Task, passing_on, shell_step
from gapscan.repo import Node, folder_of, is_foreign, join, name_of


def turbo(survey: Survey, command: Command) -> list[Task]:
    repo = survey.repo
    arguments = parse(command.argv[1:], ("--filter", "-F", "--concurrency", "--cache-dir", "--output-logs", "--ui"))
    if arguments.has("--dry", "--dry-run"):
        return []
    root = workspaces.workspace_root(repo, command.folder)
    config = repo.json(repo.nearest(root, "turbo.json", "turbo.jsonc") or join(root, "turbo.json"))
    pipeline = config["tasks"] or config["pipeline"]
    top, members = workspaces.package_at(repo, root), workspaces.members(survey, root)
    filters = arguments.values("--filter", "-F")
    packages = workspaces.chosen(members, filters, root) if members else [top]
    waiting = [(name, packages) for name in arguments.operands if name != "run"]
    tasks: dict[tuple[str, str], Task] = {}
    seen: set[str] = set()
    while waiting:
        whole, among = waiting.pop(0)
        if whole in seen:
            continue
        seen.add(whole)
        owner, _, name = whole.rpartition("#")
        if owner:
            among = [top] if owner == "//" else workspaces.chosen(members, [owner], root)
        elif f"//#{name}" in pipeline and not filters:
            waiting.append((f"//#{name}", among))
        for package in among:
            if name in package.scripts:
                tasks.setdefault((package.folder, name), script_task(package, name, arguments.rest))
        waiting += [(needed.lstrip("^"), packages) for needed in pipeline[whole]["dependsOn"].texts()]
    return list(tasks.values())


def lerna(survey: Survey, command: Command) -> list[Task]:
    arguments = parse(command.argv[1:], ("--scope", "--ignore", "--concurrency"))
    if len(arguments.operands) < 2 or arguments.operands[0] != "run":
        return []
    name, root = arguments.operands[1], workspaces.workspace_root(survey.repo, command.folder)
    filters = arguments.values("--scope") + [f"!{pattern}" for pattern in arguments.values("--ignore")]
    packages = workspaces.chosen(workspaces.members(survey, root), filters, root)
    return [script_task(package, name, arguments.rest) for package in packages if name in package.scripts]


def nx(survey: Survey, command: Command) -> list[Task]:
    repo = survey.repo
    path = repo.nearest(command.folder, "nx.json")
    arguments = parse(command.argv[1:], ("-p", "--projects", "--exclude", "--base", "--head", "-c", "--configuration"))
    if path is None or not arguments.operands:
        return []
    if arguments.operands[0].startswith("format"):
        return [passing_on(command, ("prettier", "--check" if "check" in arguments.operands[0] else "--write", "."))]
    root = folder_of(path)
    folders = {folder_of(found) for found in repo.named("project.json") if not is_foreign(found)}
    folders.update(package.folder for package in workspaces.members(survey, root))
    targets, wanted = _nx_request(arguments)
    tasks: list[Task] = []
    for folder in sorted(folders):
        package, project = workspaces.package_at(repo, folder), repo.json(join(folder, "project.json"))
        names = {project["name"].text, package.name, name_of(package.name), name_of(folder)}
        if not wanted or not names.isdisjoint(wanted) or any("*" in name or ":" in name for name in wanted):
            tasks += [task for name in targets for task in _nx_target(repo.json(path), package, project, name)]
    return tasks


def _nx_request(arguments: Arguments) -> tuple[list[str], list[str]]:
    """The targets that are asked for, and the projects; none for all."""
    verb, *operands = arguments.operands
    if verb in ("run-many", "affected"):
        targets = ",".join([*operands, *arguments.values("-t", "--target", "--targets")])
        return targets.split(","), [name for names in arguments.values("-p", "--projects") for name in names.split(",")]
    if verb == "run" and operands:
        project, _, target = operands[0].partition(":")
        return [target, target.partition(":")[0]][: 1 + (":" in target)], [project]
    return [verb.removeprefix("affected:")], operands[:1]


def _nx_target(config: Node, package: Package, project: Node, name: str) -> Iterator[Task]:
    known = knowledge.load("pipelines/runners")["nx"]
    target = project["targets"][name] or package.manifest["nx"]["targets"][name]
    options, root = target["options"], folder_of(config.path)
    written = [*target["command"].entries(), *options["command"].entries(), *options["commands"].entries()]
    executor = target["executor"].text.replace("@nrwl/", "@nx/")
    if written:
        folder = join(root, options["cwd"].text.replace("{projectRoot}", package.folder))
        steps = [shell_step(node["command"] or node, folder) for node in written]
        filled = (replace(step, script=step.script.replace("{projectRoot}", package.folder)) for step in steps)
        yield Task(name, target.evidence(), tuple(filled))
    elif executor in known["executors"]:
        yield Task(name, target.evidence(), (Step(target.evidence(), package.folder, known["executors"][executor]),))
    elif name in package.scripts:
        yield script_task(package, name)
    else:
        for plugin in config["plugins"]:
            if script := known["plugins"].get(plugin["plugin"].text or plugin.text, {}).get(name):
                yield Task(name, plugin.evidence(), (Step(plugin.evidence(), package.folder, script),))
                return
