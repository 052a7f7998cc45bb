"""Package scripts, as npm, pnpm, Yarn, Bun and Deno run them."""

from collections.abc import Sequence

from gapscan import knowledge
from gapscan.evaluate.values import is_known
from gapscan.mechanisms.base import Survey
from gapscan.mechanisms.pipelines.arguments import Arguments, parse, with_arguments
from gapscan.mechanisms.pipelines.hops import workspaces
from gapscan.mechanisms.pipelines.hops.workspaces import Package
from gapscan.mechanisms.pipelines.launchers import from_root
from gapscan.mechanisms.pipelines.steps import Command, Step, Task, missing, passing_on, shell_step
from gapscan.model import no
from gapscan.repo import folder_of, globs

_FOLDER = ("-C", "--dir", "--prefix", "--cwd")
_FILTER = ("--filter", "-F", "--workspace", "--include", "--from")
_VALUED = (
    *_FOLDER,
    *_FILTER,
    "--workspace-concurrency",
    "--reporter",
    "--loglevel",
    "--package",
    "--jobs",
    "--exclude",
)
_RUN = ("run", "run-script")
_USUAL_SCRIPTS = ("test", "lint", "build", "format", "typecheck", "check")  # no installed program has these names
_EXEC = ("exec", "dlx", "x")


def script_task(package: Package, name: str, words: Sequence[str] = ()) -> Task:
    """A script with the ones that run before and after it."""
    steps = [
        shell_step(node, package.folder, script=with_arguments(node.text, words if key == name else ()))
        for key in (f"pre{name}", name, f"post{name}")
        if (node := package.scripts[key]).text
    ]
    return Task(name, package.scripts[name].evidence(f"script `{name}`"), tuple(steps))


def package_manager(survey: Survey, command: Command) -> list[Task]:
    manager = command.argv[0]
    arguments, words = _read(manager, command.argv[1:])
    folder = from_root(command.folder, arguments.value(*_FOLDER))
    folder = folder if is_known(folder) else command.folder
    if not words:
        return []
    packages, is_many = _packages(survey, manager, arguments, folder)
    name, *rest = words
    if arguments.has(*_EXEC):
        folders = [package.folder for package in packages] if is_many else [folder]
        return [passing_on(command, tuple(words), each) for each in folders]
    own_commands = knowledge.load("pipelines/runners")["own_commands"]
    if not arguments.has(*_RUN) and name in own_commands["all"] + own_commands.get(manager, []):
        return []
    if manager == "npm" and not arguments.has(*_RUN):
        if name not in ("test", "t", "tst", "start"):
            return []
        name = "start" if name == "start" else "test"
    tasks = [script_task(package, script, rest) for package in packages for script in _named(package, name)]
    if tasks or not packages or not is_known(name):
        return tasks
    if manager == "npm" or (manager == "pnpm" and arguments.has(*_RUN)) or ":" in name or name in _USUAL_SCRIPTS:
        is_sure = all(package.manifest for package in packages) and name != "start" and "/" not in name
        return [missing(name, packages[0].manifest.path)] if is_sure else []
    is_file = survey.repo.is_file(from_root(folder, name))
    return [] if is_file else [passing_on(command, tuple(words), package.folder) for package in packages]


def _read(manager: str, argv: Sequence[str]) -> tuple[Arguments, list[str]]:
    """The manager's own options, among which `run` and `exec` are counted, and the words that are left."""
    valued = (*_VALUED, "-w") if manager == "npm" else _VALUED
    found = parse(argv, valued, most_operands=0)
    words = found.rest
    while words and words[0] in (*_RUN, *_EXEC, "workspace", "workspaces", "foreach", "recursive"):
        keyword, *words = words
        found.options[keyword] = [words.pop(0)] if keyword == "workspace" and words else []
        more = parse(words, valued, most_operands=0)
        found.options |= more.options
        words = more.rest
        if keyword in (*_RUN, *_EXEC):
            break
    if manager == "npm" and not found.has(*_EXEC):  # npm takes options from anywhere before `--`
        more = parse(words, valued)
        found.options |= more.options
        return found, more.operands + more.rest
    return found, [word for index, word in enumerate(words) if (index, word) != (1, "--")]


def _packages(survey: Survey, manager: str, arguments: Arguments, folder: str) -> tuple[list[Package], bool]:
    repo = survey.repo
    filters = arguments.values(*_FILTER, "workspace", *(["-w"] if manager == "npm" else []))
    if filters or arguments.has("-r", "--recursive", "--workspaces", "-ws", "--ws", "workspaces", "recursive"):
        members = workspaces.members(survey, workspaces.workspace_root(repo, folder))
        filters += [f"!{name}" for name in arguments.values("--exclude")]
        if members:
            return workspaces.chosen(members, filters, folder), True
    if arguments.has("-w", "--workspace-root", "-T", "--top-level"):
        folder = workspaces.workspace_root(repo, folder)
    package = workspaces.nearest_package(repo, folder)
    return [package] if package else [], False


def _named(package: Package, name: str) -> list[str]:
    if len(name) > 2 and name[0] == name[-1] == "/":  # pnpm takes a pattern; people write a prefix
        prefix = name.strip("/^$").removesuffix(".*").removesuffix(".+").replace("\\", "")
        return [script for script, _ in package.scripts.items() if script.startswith(prefix)]
    return [name] if name in package.scripts else []


def node(survey: Survey, command: Command) -> list[Task]:
    name = parse(command.argv[1:], ("--run",), most_operands=0).value("--run")
    package = workspaces.nearest_package(survey.repo, command.folder) if name else None
    return [script_task(package, name)] if package and name in package.scripts else []


def deno(survey: Survey, command: Command) -> list[Task]:
    operands = parse(command.argv[1:]).operands
    path = survey.repo.nearest(command.folder, "deno.json", "deno.jsonc")
    if not path or len(operands) < 2 or operands[0] != "task":
        return []
    task, folder = survey.repo.json(path)["tasks"][operands[1]], folder_of(path)
    steps = [Step(task.evidence(), folder, argv=("deno", "task", name)) for name in task["dependencies"].texts()]
    steps.append(shell_step(task["command"] or task, folder))
    return [Task(operands[1], task.evidence(), tuple(steps))] if task else []


def measured(_survey: Survey, command: Command) -> list[Task]:
    """c8 and nyc stay in the chain, for their coverage floors."""
    valued = (
        "-r",
        "--reporter",
        "--lines",
        "--branches",
        "--functions",
        "--statements",
        "--include",
        "--exclude",
        "-o",
    )
    words = parse(command.argv[1:], valued, most_operands=0).rest
    return (
        [passing_on(command, tuple(words))] if words and words[0] not in ("report", "check-coverage", "merge") else []
    )


def _matching(package: Package, pattern: str) -> list[str]:
    """In npm-run-all's patterns `:` separates as `/` does in a path."""
    as_path = pattern.replace(":", "/")
    return [
        name for name, _ in package.scripts.items() if name == pattern or globs.matches(as_path, name.replace(":", "/"))
    ]


def run_all(survey: Survey, command: Command) -> list[Task]:
    package = workspaces.nearest_package(survey.repo, command.folder)
    if package is None:
        return []
    calls = [words for operand in parse(command.argv[1:], ("--max-parallel",)).operands if (words := operand.split())]
    return [
        passing_on(command, ("npm", "run", name, *rest))
        for pattern, *rest in calls
        for name in _matching(package, pattern)
    ]


def concurrently(survey: Survey, command: Command) -> list[Task]:
    valued = ("-n", "--names", "-c", "--prefix-colors", "-p", "--prefix", "-s", "--success", "-m", "--max-processes")
    arguments = parse(command.argv[1:], valued)
    package = workspaces.nearest_package(survey.repo, command.folder)
    judged_by = arguments.value("-s", "--success")
    lost = no(f"concurrently succeeds by `{judged_by}` alone", command.at) if judged_by not in ("", "all") else None
    scripts = []
    for operand in arguments.operands:
        manager, _, pattern = operand.partition(":")
        if package and manager in ("npm", "pnpm", "yarn", "bun"):
            pattern = pattern.partition("(")[0].replace("*", "**")
            scripts += [f"{manager} run {name}" for name in _matching(package, pattern)]
        else:
            scripts.append(operand)
    return [Task("", command.at, tuple(Step(command.at, command.folder, script, lost=lost) for script in scripts))]
