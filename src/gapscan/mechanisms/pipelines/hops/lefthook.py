"""`lefthook run HOOK`: its commands, scripts and jobs."""

import re
from collections.abc import Iterator
from functools import partial

from msgspec.structs import replace

from gapscan.evaluate.values import HOLE
from gapscan.mechanisms.base import Survey
from gapscan.mechanisms.pipelines.arguments import parse
from gapscan.mechanisms.pipelines.hops.pre_commit import MESSAGE_FILE
from gapscan.mechanisms.pipelines.patterns import is_found
from gapscan.mechanisms.pipelines.steps import Command, Step, Task, text_start
from gapscan.repo import Node, Repo, globs, is_under, join

_NAMES = [
    f"{stem}.{suffix}"
    for stem in ("lefthook", ".lefthook", ".config/lefthook")
    for suffix in ("yml", "yaml", "toml", "json", "jsonc")
]
_FILES = re.compile(r"\{(?:staged_|push_|all_)?files\}")


def configs(repo: Repo) -> list[Node]:
    """The main file, and those that it extends."""
    main = [repo.document(path, vital=True) for path in _NAMES if path in repo.store.paths][:1]
    extended = [path for config in main for pattern in config["extends"].texts() for path in repo.glob(pattern)]
    return [*main, *(repo.document(path, vital=True) for path in extended)]


def lefthook(survey: Survey, command: Command) -> list[Task]:
    operands = parse(command.argv[1:], ("--command", "--commands", "--job", "--jobs", "--file")).operands
    if len(operands) < 2 or operands[0] != "run":
        return []
    name = operands[1]
    tasks = []
    for config in configs(survey.repo):
        hook = config[name]
        if hook["skip"].value is True:
            continue
        fails = hook["fail_on_changes"].text in ("true", "always")
        for label, job in _jobs(hook):
            step = _step(config, name, label, job)
            keeps = job["stage_fixed"].value is True and not fails
            step = replace(step, keeps_rewrites=keeps, fails_on_rewrites=fails)
            tasks.append(Task(label, job.evidence(f"lefthook job `{label}`" if label else "lefthook job"), (step,)))
    return tasks


def _jobs(holder: Node) -> Iterator[tuple[str, Node]]:
    listed = [(job["name"].text or job["script"].text, job) for job in holder["jobs"]]
    for label, job in [*holder["commands"].items(), *holder["scripts"].items(), *listed]:
        if job["skip"].value is True:
            continue
        if not job["group"]:
            yield label, job
        inherited = {key: job[key] for key in ("glob", "root", "exclude") if key in job}
        for inner_label, inner in _jobs(job["group"]) if job["group"] else ():
            yield inner_label, replace(inner, value=inherited | dict(inner.items()))


def _step(config: Node, hook: str, label: str, job: Node) -> Step:
    root = join(job["root"].text)
    script = job["run"].text
    if not script:
        path = join(config["source_dir"].text or ".lefthook", hook, job["script"].text or label)
        script = f"{job['runner'].text} ./{path} {{1}}"
    script = _FILES.sub(HOLE, script).replace("{1}", MESSAGE_FILE if hook == "commit-msg" else "")
    covers = partial(_covers, job, root, config["glob_matcher"].text == "doublestar")
    env = {name: value.text for name, value in job["env"].items()}
    return Step(text_start(job["run"] or job), root, script, env=env, covers=covers)


def _covers(job: Node, root: str, is_standard: bool, path: str) -> bool:
    def fits(pattern: str) -> bool:
        # In lefthook's own matcher `*` crosses folders and `**/` needs one, so `**/*.js` misses the root.
        return globs.matches(pattern if is_standard else re.sub(r"\*+", "***", pattern), path)

    wanted, unwanted = job["glob"].texts(), job["exclude"]
    is_excluded = any(map(fits, unwanted.texts())) or bool(unwanted.text and is_found(unwanted.text, path))
    return is_under(path, root) and (not wanted or any(map(fits, wanted))) and not is_excluded
