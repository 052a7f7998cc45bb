"""CI steps and git hooks that cannot do the job that they plainly have, and rules that name a missing task."""

import re
from collections.abc import Iterator, Sequence

from gapscan.mechanisms.base import Survey
from gapscan.mechanisms.pipelines import hops, walk
from gapscan.mechanisms.pipelines.arguments import words_of
from gapscan.mechanisms.pipelines.catalogue import Check, Manner
from gapscan.mechanisms.pipelines.controls.index import Index
from gapscan.mechanisms.pipelines.launchers import unwrapped
from gapscan.mechanisms.pipelines.naming import name_of_run
from gapscan.mechanisms.pipelines.steps import Command, Task
from gapscan.mechanisms.pipelines.triggers.git_hooks import git_hooks
from gapscan.mechanisms.runs import Run
from gapscan.model import Basis, ControlKind, Evidence, Finding, Force, Rule
from gapscan.prose.witnesses.wording import literals
from gapscan.repo import Repo, is_foreign, name_of

_HANDLES_STATUS = re.compile(r"\$\?|PIPESTATUS|set \+e|\bif\b|\|\||\$\(|GITHUB_OUTPUT|\bgrep\b|reviewdog|\bjq\b")
_KEEPS_REWRITES = re.compile(
    r"(?i)git (?:commit|push)|auto-?commit|autofix|add-and-commit"
    r"|create-pull-request|suggest|lite-action|prettier_action"
)
_CONCRETE = re.compile(r"[\w :./=@-]+")
_PLACEHOLDERS = re.compile(r"(?i)\b(?:foo|bar|xxx?|name|target|script|task|command|cmd|[xyn])$|\.\.\.|[:-]$")
_MOST_MANIFESTS = 400


def dead_hooks(survey: Survey) -> Iterator[Finding]:
    index = survey.shared(Index)
    for hook in survey.shared(git_hooks):
        if hook.fault is None or any(_runs_stage(run, hook.event) for run in index.runs):
            continue
        at, fault = hook.entry.at, hook.fault
        basis = Basis.TRACED if fault.is_certain else Basis.INFERRED
        yield Finding(
            f"dead-guard/{fault.cause}",
            at.path,
            at.line,
            hook.event,
            f"The {hook.event} hook never runs: {fault.why}.",
            fault.fix,
            basis,
        )


def _runs_stage(run: Run, event: str) -> bool:
    return (
        run.trigger.kind is ControlKind.CI
        and run.argv[0] == "pre-commit"
        and any(event in word for word in run.argv[1:])
    )


def dead_checks(survey: Survey) -> Iterator[Finding]:
    """A check that is advisory on purpose, or that refuses somewhere else, is not reported."""
    index = survey.shared(Index)
    gating = [
        (run, check)
        for run, check in index.checks
        if run.trigger.blocks.is_yes and run.trigger.fires.is_yes and not run.trigger.agents
    ]
    seen: set[tuple[str, int]] = set()
    for run, check in gating:
        if (run.at.path, run.at.line) in seen:
            continue
        seen.add((run.at.path, run.at.line))
        finding = _only_rewrites(survey.repo, run, check) or _status_lost(survey.repo, run, check)
        twins = (
            other
            for other, theirs in gating
            if other.trigger.kind is run.trigger.kind
            and check.tools[0] in theirs.tools
            and theirs.manner() in (Manner.FAILS, Manner.PRINTS)
        )
        if finding and not any(other.survives().is_yes for other in twins):
            yield finding


def _only_rewrites(repo: Repo, run: Run, check: Check) -> Finding | None:
    if check.kinds != ["format"] or check.manner() is not Manner.REWRITES or run.trigger.kind is not ControlKind.CI:
        return None
    is_its_job = all(name_of_run(outer).plain_kind in ("format", "lint") for outer in run.lineage()[1:])
    start = run.lineage()[-1].at
    if (
        not is_its_job
        or run.trigger.fails_on_rewrites
        or _KEEPS_REWRITES.search(repo.text(start.path) or "")
        or run.diff_check()
    ):
        return None
    message = f"`{check.key}` only rewrites a throw-away copy, so unformatted code passes {run.trigger.name}."
    return Finding(
        "dead-guard/only-rewrites",
        start.path,
        start.line,
        check.key,
        message,
        check.how_to_compare,
        Basis.INFERRED,
        run.chain[1:],
    )


def _status_lost(repo: Repo, run: Run, check: Check) -> Finding | None:
    texts = [
        outer.entry.script or repo.text(outer.at.path) or ""
        for outer in run.lineage()
        if outer.entry and (outer.entry.script or (outer.within and outer.within.script))
    ]
    if check.manner() not in (Manner.FAILS, Manner.PRINTS) or any(_HANDLES_STATUS.search(text) for text in texts):
        return None
    answer = run.survives()
    fixes = {
        walk.LOST_IN_PIPE: (
            "status-lost-in-pipe",
            "Put `set -o pipefail` first, or give a workflow's step `shell: bash`.",
        ),
        walk.OVERTAKEN: ("status-lost", "Put `set -e` first and each command on its own line, or join them with `&&`."),
        walk.ONLY_PRINTS: ("status-lost", f'Test its output: `test -z "$({walk.command_line(run.argv)})"`.'),
    }
    if answer.why not in fixes or answer.at is None:
        return None
    cause, fix = fixes[answer.why]
    message = f"`{check.key}` cannot fail {run.trigger.name}: {answer.why}."
    return Finding(f"dead-guard/{cause}", answer.at.path, answer.at.line, check.key, message, fix, related=run.chain)


def stale_commands(survey: Survey, rules: Sequence[Rule]) -> Iterator[Finding]:
    reported: set[tuple[str, str]] = set()
    for rule in rules:
        spans = literals(rule.words) if rule.file.standing and rule.file.loaded else []
        for span in spans:
            is_banned = rule.force is Force.BAN and any(
                span in str(violation.plainest) for violation in rule.violations
            )
            if (
                (rule.path, span) in reported
                or is_banned
                or not _CONCRETE.fullmatch(span)
                or _PLACEHOLDERS.search(span)
            ):
                continue
            if message := _what_is_missing(survey, rule, span):
                reported.add((rule.path, span))
                fix = "Name the command that exists, or add this one."
                yield Finding(
                    "stale-command",
                    rule.path,
                    rule.line,
                    span,
                    f"The rule says `{span}`, but {message}.",
                    fix,
                    Basis.INFERRED,
                )


def _what_is_missing(survey: Survey, rule: Rule, span: str) -> str:
    repo, folder = survey.repo, rule.file.scope.folder
    argv = words_of(span)
    if not argv:
        return ""
    if script := _missing_script(repo, argv, folder):
        return f"the repo has no {script}"
    if len(argv) < 2 or "--if-present" in argv or not hops.is_runner(argv[0]):
        return ""
    tasks = hops.tasks_of(survey, unwrapped(repo, Command(argv, folder, Evidence(rule.path, rule.line))))
    absent = next((task for task in tasks[:1] if task.missing and not _is_defined_elsewhere(repo, task)), None)
    return f"{absent.at.path} has no `{absent.name}`" if absent else ""


def _missing_script(repo: Repo, argv: tuple[str, ...], folder: str) -> str:
    is_run = argv[0] in ("bash", "sh", "python", "python3", "node") and len(argv) > 1
    path = argv[is_run].removeprefix("./")
    is_script = (is_run or argv[0].startswith("./") or len(argv) > 1) and path.endswith((".sh", ".py", ".mjs", ".js"))
    is_in_scripts = path.startswith(("scripts/", "script/", "tools/", "hack/"))
    return path if is_script and is_in_scripts and not repo.named(name_of(path)) else ""


def _is_defined_elsewhere(repo: Repo, task: Task) -> bool:
    """A rule may leave it unsaid that the command is for one package of many."""
    others = [path for path in repo.named(name_of(task.at.path)) if path != task.at.path and not is_foreign(path)]
    marks = (f'"{task.name}":', f"\n{task.name}:", f"\n{task.name} ", f" {task.name}:")
    return len(others) > _MOST_MANIFESTS or any(
        mark in "\n" + (repo.text(path) or "") for path in others for mark in marks
    )
