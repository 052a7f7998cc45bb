"""`pre-commit run`, and prek's: the hooks of one stage, each with the files that it is given."""

from functools import cached_property

from msgspec import Struct

from gapscan import knowledge
from gapscan.evaluate.values import is_known
from gapscan.knowledge import Table
from gapscan.mechanisms.base import Survey
from gapscan.mechanisms.pipelines.arguments import parse, words_of
from gapscan.mechanisms.pipelines.launchers import from_root
from gapscan.mechanisms.pipelines.patterns import is_found
from gapscan.mechanisms.pipelines.steps import Command, Step, Task
from gapscan.model import Evidence
from gapscan.repo import Node, Repo, folder_of, globs, is_under, join, suffix_of

CONFIG_NAMES = ("prek.toml", ".pre-commit-config.yaml", ".pre-commit-config.yml")
MESSAGE_FILE = ".git/COMMIT_EDITMSG"
_VALUED = (
    "-c",
    "--config",
    "--hook-stage",
    "--stage",
    "--from-ref",
    "--to-ref",
    "-s",
    "-o",
    "--color",
    "--skip",
    "--files",
)


def _known() -> Table:
    return knowledge.load("pipelines/pre-commit")


class Hook(Struct, frozen=True, dict=True):
    node: Node
    config: Node
    is_local: bool

    @property
    def id(self) -> str:
        return self.node["id"].text

    @cached_property
    def manifest(self) -> Table:
        return {} if self.is_local else dict(_known()["hooks"].get(self.id, {}))

    @property
    def stages(self) -> list[str]:
        """Empty for a hook that runs at every stage."""
        named = self.node["stages"].texts() or self.manifest.get("stages") or self.config["default_stages"].texts()
        return [_known()["stages"].get(stage, stage) for stage in named]

    def runs_at(self, stage: str) -> bool:
        return stage in self.stages or (not self.stages and stage in ("pre-commit", "pre-push", "manual"))

    def argv(self, stage: str) -> tuple[str, ...]:
        entry, language, args = self.node["entry"].text, self.node["language"].text, self.node["args"].texts()
        if language == "pygrep" or "pygrep" in self.manifest:
            return ("pygrep", *args, entry.strip() or self.manifest.get("pygrep", ""))
        if language == "fail":
            return ("forbidden-files", entry)
        words = words_of(entry or self.manifest.get("run", self.id))
        if language == "docker_image":
            words = ("docker", "run", *words)
        return (*words, *args, *([MESSAGE_FILE] if stage == "commit-msg" else []))

    def covers(self, path: str) -> bool:
        folder = folder_of(self.config.path)
        if self.node["always_run"].value is True and self.node["pass_filenames"].value is False:
            return True
        inside = path.removeprefix(folder + "/") if folder else path
        own_files = self.node["files"] or Node("", 1, self.manifest.get("files"))
        return (
            is_under(path, folder)
            and all(not wanted.value or _fits(wanted, inside) for wanted in (self.config["files"], own_files))
            and not any(holder["exclude"] and _fits(holder["exclude"], inside) for holder in (self.config, self.node))
            and self._has_type(suffix_of(path))
        )

    def _has_type(self, suffix: str) -> bool:
        types = _known()["types"]
        every, some = self.node["types"].texts(), self.node["types_or"].texts()
        some = some or ([] if every else self.manifest.get("types", []))
        return (
            all(suffix in types.get(name, [suffix]) for name in every)
            and (not some or any(suffix in types.get(name, [suffix]) for name in some))
            and not any(suffix in types.get(name, ()) for name in self.node["exclude_types"].texts())
        )


def _fits(pattern: Node, path: str) -> bool:
    if pattern.is_mapping:  # prek also takes globs
        return any(globs.matches(glob, path) for glob in pattern["glob"].texts())
    return is_found(pattern.text, path)


def config_in(repo: Repo, folder: str) -> Node:
    path = next(filter(repo.is_file, (join(folder, name) for name in CONFIG_NAMES)), None)
    return repo.document(path, vital=True) if path else repo.toml(join(folder, "pyproject.toml"))["tool"]["prek"]


def hooks_of(config: Node) -> list[Hook]:
    sources = [(source, source["repo"].text == "local") for source in config["repos"]]
    return [Hook(node, config, is_local) for source, is_local in sources for node in source["hooks"] if node["id"].text]


def pre_commit(survey: Survey, command: Command) -> list[Task]:
    repo = survey.repo
    arguments = parse(command.argv[1:], _VALUED)
    verb, *wanted = arguments.operands or ["run"]
    if verb != "run":
        return []
    if named := arguments.value("-c", "--config"):
        config = repo.document(from_root(command.folder, named), vital=True)
    else:
        config = config_in(repo, command.folder) or config_in(repo, "")
    stage = arguments.value("--hook-stage", "--stage") or "pre-commit"
    stage = _known()["stages"].get(stage, stage)
    skipped = ",".join([command.env.get("SKIP", ""), command.env.get("PREK_SKIP", ""), *arguments.values("--skip")])
    wanted = [word for word in wanted[:1] if is_known(word) and not arguments.has("--files")]
    return [
        _task(hook, stage)
        for hook in hooks_of(config)
        if hook.runs_at(stage)
        and hook.id not in map(str.strip, skipped.split(","))
        and (not wanted or wanted[0] in (hook.id, hook.node["alias"].text))
    ]


def _task(hook: Hook, stage: str) -> Task:
    at, folder = (hook.node["entry"] or hook.node).evidence(), folder_of(hook.config.path)
    argv = hook.argv(stage)
    if argv[:1] in (("pygrep",), ("forbidden-files",)):  # a pattern tells a reader less than the hook's name does
        at = Evidence(at.path, at.line, f"{hook.id}: {hook.node['name'].text}".removesuffix(": "))
    step = Step(
        at,
        folder,
        argv=argv,
        covers=hook.covers,
        takes_files=hook.node["pass_filenames"].value is not False and stage != "commit-msg",
        fails_on_rewrites=True,
    )
    return Task(hook.id, hook.node.evidence(f"hook `{hook.id}`"), (step,) if argv else ())
