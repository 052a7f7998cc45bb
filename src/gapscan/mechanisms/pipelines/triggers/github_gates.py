"""What in a GitHub workflow decides whether a failure counts: shells, conditions, `needs` and later steps."""

import re
from collections.abc import Iterable

from gapscan.evaluate import run_shell
from gapscan.evaluate.world import Outcome, World
from gapscan.mechanisms.pipelines.arguments import shell_options_in
from gapscan.mechanisms.pipelines.triggers.expressions import Closed, Context, filled, holds
from gapscan.model import Answer, no, unknown, yes
from gapscan.repo import Node, Repo

CONTINUES = "`continue-on-error` lets the job pass when it fails"
_RUNS_ANYWAY = re.compile(r"always\(\)|cancelled\(\)|failure\(\)")
_ENDS_IN_FAILURE = re.compile(r"\bexit [1-9$]|setFailed|\bfalse$|^\s*(?:test|\[\[?) ", re.MULTILINE)
_SKIPPED_BY_AUTHOR = re.compile(r"!\s*\(?\s*contains\([^,]*(labels|\.message|\.title|\.body)")
_NAMES_AN_AUTHOR = re.compile(r"(?:actor|\.login)\s*!=\s*'([^']+)'")
_SETS_VARIABLE = re.compile(r"\b([A-Za-z]\w*+)(?:=|<<)")
_LONGEST_LINE = 200
_UPDATE_BOTS = ("dependabot", "renovate", "github-actions", "release-please", "pre-commit-ci")


def shell_options(shell: str, script: str, *, is_windows: bool) -> tuple[str, ...] | None:
    """None for a step that is not written in a shell's language."""
    program, *flags = shell.split() or ["pwsh" if is_windows else "sh"]
    if program in ("python", "node", "nu", "ruby", "perl", "Rscript", "julia"):
        return None
    if program in ("pwsh", "powershell", "cmd"):
        if "{" in script or re.search(r"(?m)^\s*+\$|`$", script):
            return None  # plain commands read the same in any shell, but this is more
        return ("pipefail",)  # only the last program's status counts, and a cmdlet in a pipe does not change it
    if not flags:
        return ("errexit", "pipefail") if program == "bash" else ("errexit",)
    return shell_options_in(flags)


def is_never(condition: str) -> bool:
    return holds(condition, {}) is False and not _RUNS_ANYWAY.search(condition)


def _needed(jobs: Node, name: str) -> list[str]:
    """The jobs that it is skipped with, directly or through others."""
    found = [name]
    for current in found:
        if not _RUNS_ANYWAY.search(jobs[current]["if"].text):
            found += [needed for needed in jobs[current]["needs"].texts() if needed not in found]
    return found[1:]


def waits_for_skipped_job(jobs: Node, name: str, context: Context) -> bool:
    return any(holds(jobs[needed]["if"].text, context) is False for needed in _needed(jobs, name))


def summary_checks(jobs: Node, name: str) -> list[str]:
    """Jobs that fail when this one does. One that merely needs it is skipped, and a skipped job counts as passed."""
    return [
        job["name"].text or key
        for key, job in jobs.items()
        if name in job["needs"].texts() and _RUNS_ANYWAY.search(job["if"].text) and _tests_results(job)
    ]


def _tests_results(job: Node) -> bool:
    text = str(job.plain())
    return ("needs." in text and ".result" in text) or "(needs)" in text or "failure()" in job["if"].text


def _failing_step_that_reads(later: Iterable[Node], *references: str) -> Node | None:
    for step in later:
        script = step["run"].text or step["with"]["script"].text
        text = " ".join([step["if"].text, script, *(value.text for _, value in step["env"].items())])
        if any(reference in text for reference in references) and _ENDS_IN_FAILURE.search(script):
            return None if step["continue-on-error"].value is True else step
    return None


def is_judged_later(step: Node, later: list[Node]) -> bool:
    """`conclusion` would not do: `continue-on-error` turns it into success."""
    references = (f"steps.{step['id'].text}.outcome", "steps.*.outcome")
    return bool(step["id"] and _failing_step_that_reads(later, *references))


def judge_of(step: Node, later: list[Node]) -> Node | None:
    """A later step that may fail on the outputs or variables that this one sets."""
    script = step["run"].text
    references = [f"steps.{step['id'].text}.outputs"] if step["id"] and "GITHUB_OUTPUT" in script else []
    references += variables_set_by(script)
    return _failing_step_that_reads(later, *references) if references else None


def variables_set_by(script: str) -> list[str]:
    lines = (line[:_LONGEST_LINE] for line in script.split("\n") if "GITHUB_ENV" in line)
    return [name for line in lines for name in _SETS_VARIABLE.findall(line)]


def judgment(repo: Repo, step: Node, judge: Node, context: Context, ending: Outcome) -> Answer | None:
    """What the judge does with the values that the step has put out; None if it passes."""
    values = {name: value for name, _, value in (line.partition("=") for line in ending.stdout.split("\n"))}
    context = {
        **context,
        "steps": {step["id"].text: {"outputs": Closed(values)}},
        "env": {**context.get("env", {}), **values},
    }
    runs = holds(judge["if"].text, context)
    env = values | {name: filled(value.text, context) for name, value in judge["env"].items()}
    script = filled(judge["run"].text, context) or "exit 1"  # an action's script that calls `setFailed`
    world = World(repo, open_environment=True)
    statuses = {
        outcome.status for outcome in run_shell(world, script, at=judge.evidence(), env=env, options=("errexit",))
    }
    if runs is False or statuses == {0}:
        return None
    if runs and statuses.isdisjoint({0, None}) and (judge["run"] or "outputs" in judge["if"].text):
        return yes("a later step fails on its result", judge.evidence())
    return unknown("it hands its result to a later step, which may fail on it", judge.evidence())


def waiver(conditions: Iterable[Node]) -> Answer | None:
    for condition in conditions:
        if switch := _SKIPPED_BY_AUTHOR.search(condition.text):
            what = "a label" if switch[1] == "labels" else f"a word in the {switch[1].lstrip('.')}"
            return no(f"{what} skips it, and a skipped job counts as passed", condition.evidence())
    return None


def exemption(conditions: Iterable[Node]) -> Answer | None:
    for condition in conditions:
        for author in _NAMES_AN_AUTHOR.findall(condition.text):
            if not author.startswith(_UPDATE_BOTS):
                return no(f"it is skipped for changes by {author}", condition.evidence())
    return None
