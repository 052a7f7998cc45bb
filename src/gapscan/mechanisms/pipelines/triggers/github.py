"""GitHub Actions: each step that runs, on the earliest occasion that reaches it."""

from collections.abc import Callable, Iterator
from functools import partial
from typing import Any

from msgspec import Struct, field
from msgspec.structs import replace

from gapscan.evaluate.values import HOLE, is_known, shown
from gapscan.evaluate.world import ROOT, Outcome
from gapscan.mechanisms.base import Survey
from gapscan.mechanisms.pipelines.launchers import from_root
from gapscan.mechanisms.pipelines.server import ServerRules
from gapscan.mechanisms.pipelines.steps import Step, text_start
from gapscan.mechanisms.pipelines.triggers import github_gates as gates
from gapscan.mechanisms.pipelines.triggers.expressions import Closed, filled, holds, resolved, truth
from gapscan.mechanisms.pipelines.triggers.github_actions import equivalent, likely_command
from gapscan.mechanisms.pipelines.triggers.github_events import Event, events_of, named_events
from gapscan.mechanisms.pipelines.triggers.github_matrix import legs_of
from gapscan.mechanisms.pipelines.triggers.occasions import ci_trigger
from gapscan.mechanisms.runs import Entry
from gapscan.model import Answer, Evidence, Stage, no, unknown
from gapscan.repo import Node, Repo, folder_of, join

FOLDER = ".github/workflows"
_IN_THIS_REPO = ("./", "$/")
_MOST_NESTING = 5
_MOST_REPEATED_TEXT = 500  # so a short step is followed for many legs of a matrix, and a long one for one
_MOST_STEPS = 20_000  # visits, for one workflow
_SHOWN_OUTPUTS = {"GITHUB_OUTPUT": "/dev/stdout", "GITHUB_ENV": "/dev/stdout"}  # so that an outcome holds them
_RUNNER_VARIABLES = dict.fromkeys(("GITHUB_SHA", "RUNNER_OS", "RUNNER_TEMP", "GITHUB_REPOSITORY"), HOLE) | {
    name: f"/runner/{name}" for name in ("GITHUB_OUTPUT", "GITHUB_ENV", "GITHUB_PATH", "GITHUB_STEP_SUMMARY")
}


class _Scope(Struct, frozen=True):
    """What a step inherits from the workflow, job and composite actions around it."""

    event: Event
    context: dict[str, Any]
    env: dict[str, str]
    job: str = ""
    check: str = ""  # the name under which the job reports
    summaries: tuple[str, ...] = ()  # the checks of jobs that fail when it does
    evidence: tuple[Evidence, ...] = ()
    via: tuple[Evidence, ...] = ()
    defaults: dict[str, str] = field(default_factory=dict)
    conditions: tuple[Node, ...] = ()
    switched_off: Evidence | None = None
    excused: Answer | None = None
    checkouts: tuple[str, ...] = ()  # folders into which the repo itself is checked out
    depth: int = 0

    def within(self, holder: Node, **context: Any) -> _Scope:
        merged = {**self.context, **context}
        own = {name: filled(value.text, merged) for name, value in holder["env"].items()}
        defaults = {key: filled(value.text, merged) for key, value in holder["defaults"]["run"].items()}
        merged["env"] = {**merged.get("env", {}), **own}
        return replace(self, context=merged, env={**self.env, **own}, defaults={**self.defaults, **defaults})

    def under(self, condition: Node) -> _Scope | None:
        """None if the condition keeps it from running on this event."""
        if not condition:
            return self
        if gates.is_never(condition.text):
            return replace(self, switched_off=self.switched_off or condition.evidence())
        is_skipped = holds(condition.text, self.context) is False
        return None if is_skipped else replace(self, conditions=(*self.conditions, condition))


def workflow_paths(repo: Repo) -> list[str]:
    """Without the agent workflows that `gh aw` compiles, which are large and check no code."""
    paths = (path for path in repo.under(FOLDER) if folder_of(path) == FOLDER)
    return [path for path in paths if path.endswith((".yml", ".yaml")) and not path.endswith(".lock.yml")]


def entries(survey: Survey) -> Iterator[Entry]:
    for path in workflow_paths(survey.repo):
        workflow = survey.repo.yaml(path, vital=True)
        reader = _Reader(survey)
        for event in events_of(workflow["on"]):
            context = {"github": event.github, "inputs": _inputs(workflow, event.github["event_name"])}
            reader.workflow(workflow, _Scope(event, context, {**_RUNNER_VARIABLES, **event.env}))
        yield from reader.found


def _inputs(workflow: Node, event: str) -> dict[str, Any]:
    declared = dict(named_events(workflow["on"])).get(event)
    return Closed({name: about["default"].value for name, about in declared["inputs"].items()} if declared else {})


class _Reader:
    def __init__(self, survey: Survey) -> None:
        self.repo, self.server = survey.repo, survey.shared(ServerRules)
        self.found: list[Entry] = []
        self._forms: dict[tuple[object, ...], set[tuple[str, ...]]] = {}  # of each step, over the legs of a matrix
        self._done: dict[tuple[object, ...], Event] = {}
        self._visits = 0

    def workflow(self, workflow: Node, outer: _Scope) -> None:
        outer, jobs = outer.within(workflow), workflow["jobs"]
        for name, job in jobs.items():
            if not self._has_time():
                self.repo.skip(
                    workflow.path, f"its jobs were not all followed: they take over {_MOST_STEPS:,} steps", vital=True
                )
                return
            scope = outer.under(job["if"])
            if scope and not gates.waits_for_skipped_job(jobs, name, outer.context):
                summaries = (*outer.summaries, *gates.summary_checks(jobs, name))
                self._job(name, job, replace(scope, summaries=summaries))

    def _job(self, name: str, job: Node, outer: _Scope) -> None:
        evidence = (*outer.evidence, job.evidence(f"job `{name}`"))
        legs = legs_of(job["strategy"]["matrix"], outer.context)
        # A leg that may fail goes last, so that a step is credited to a leg that counts.
        scopes = [outer.within(job, matrix=leg) for leg in legs]
        for scope in sorted(scopes, key=lambda scope: _may_fail(job, scope)):
            title = shown(filled(job["name"].text, scope.context)) or name
            scope = replace(
                scope, job=name, evidence=evidence, check=f"{outer.check} / {title}" if outer.check else title
            )
            if _may_fail(job, scope) and not self.server.requires(scope.check):
                scope = replace(scope, excused=no(gates.CONTINUES, job["continue-on-error"].evidence()))
            if "uses" in job:
                self._reusable(job, scope)
            else:
                steps = [inner for step in job["steps"] for inner in step["parallel"].entries() or [step]]
                self._steps(steps, scope, job["runs-on"])

    def _reusable(self, job: Node, scope: _Scope) -> None:
        path = job["uses"].text
        own = path.partition("@")[0][path.find(FOLDER) :]
        if own != job.path and "workflow_call" in dict(named_events(self.repo.yaml(own)["on"])):
            path = f"./{own}"  # a repo may call its own workflow by its full name, to get main's copy
        if not path.startswith(_IN_THIS_REPO):
            self._remote(job, scope)
        elif scope.depth < _MOST_NESTING and self._has_time():
            called = self.repo.yaml(join(path[2:]), vital=True)
            given = {name: resolved(value.plain(), scope.context) for name, value in job["with"].items()}
            context = {"github": scope.event.github, "inputs": Closed(_inputs(called, "workflow_call") | given)}
            self.workflow(called, replace(scope, context=context, defaults={}, depth=scope.depth + 1))

    def _remote(self, job: Node, scope: _Scope) -> None:
        """Its name and inputs may say which check it is for, but not whether it runs it."""
        at, start = job["uses"].evidence(), len(self.found)
        self._add(scope, Step(at, "", likely_command(job["uses"].text, [name for name, _ in job["with"].items()])))
        unread = unknown("it is a workflow in another repo, which gapscan does not read", at)
        self.found[start:] = [
            replace(entry, trigger=replace(entry.trigger, fires=unread)) for entry in self.found[start:]
        ]

    def _has_time(self) -> bool:
        self._visits += 1
        return self._visits < _MOST_STEPS

    def _steps(self, steps: list[Node], outer: _Scope, runner: Node) -> None:
        for position, step in enumerate(steps):
            uses = step["uses"].text
            if uses.startswith("actions/checkout") and step["with"]["path"] and not step["with"]["repository"]:
                outer = replace(outer, checkouts=(*outer.checkouts, join(step["with"]["path"].text)))
            place = (outer.evidence, outer.via, step.path, step.line, position)
            if self._done.get(place, outer.event) is not outer.event or not self._has_time():
                continue
            if scope := outer.within(step).under(step["if"]):
                self._done[place] = outer.event
                self._step(step, scope, steps[position + 1 :], runner)
            if "GITHUB_ENV" in step["run"].text:
                outer = replace(outer, env=outer.env | dict.fromkeys(gates.variables_set_by(step["run"].text), HOLE))

    def _step(self, step: Node, scope: _Scope, later: list[Node], runner: Node) -> None:
        if _may_fail(step, scope) and not gates.is_judged_later(step, later):
            scope = replace(scope, excused=no(gates.CONTINUES, step["continue-on-error"].evidence()))
        uses = step["uses"].text
        if step["run"]:
            self._script(step, scope, gates.judge_of(step, later), runner)
            return
        inputs = {name: filled(value.text, scope.context) for name, value in step["with"].items()}
        if uses.startswith(_IN_THIS_REPO):
            self._composite(step, scope, inputs, runner)
        elif known := equivalent(uses, inputs, self.repo):
            at = step["uses"].evidence()
            scope = replace(scope, excused=no(known.excuse, at)) if known.excuse else scope
            self._add(scope, Step(at, known.folder, known.script, options=("errexit",)))

    def _script(self, step: Node, scope: _Scope, judge: Node | None, runner: Node) -> None:
        context = scope.context
        script = filled(step["run"].text, context)
        shell = filled(step["shell"].text, context) or scope.defaults.get("shell", "")
        options = gates.shell_options(shell, script, is_windows="windows" in filled(runner.text, context))
        folder = filled(step["working-directory"].text, context) or scope.defaults.get("working-directory", "")
        handed_on = partial(gates.judgment, self.repo, step, judge, context) if judge else None
        if options is not None:
            scope = replace(scope, env=scope.env | _SHOWN_OUTPUTS) if judge else scope
            self._add(scope, Step(text_start(step["run"]), folder, script, options=options), handed_on)

    def _composite(self, step: Node, scope: _Scope, given: dict[str, str], runner: Node) -> None:
        folder = join(step["uses"].text[2:])
        path = next(filter(self.repo.is_file, (join(folder, "action.yml"), join(folder, "action.yaml"))), None)
        if path is None or scope.depth >= _MOST_NESTING:
            return
        action = self.repo.yaml(path, vital=True)
        defaults = {name: filled(about["default"].text, scope.context) for name, about in action["inputs"].items()}
        home = join(ROOT, folder)
        context = {
            **scope.context,
            "inputs": Closed(defaults | given),
            "github": {**scope.event.github, "action_path": home},
        }
        via = (*scope.via, step["uses"].evidence(f"uses {step['uses'].text}"))
        env = {**scope.env, "GITHUB_ACTION_PATH": home}
        inner = replace(scope, context=context, env=env, via=via, defaults={}, depth=scope.depth + 1)
        self._steps(list(action["runs"]["steps"]), inner, runner)

    def _add(self, scope: _Scope, step: Step, handed_on: Callable[[Outcome], Answer | None] | None = None) -> None:
        script, at = step.script, step.at
        folder = from_root("", step.folder) if is_known(step.folder) else ""
        for checkout in scope.checkouts:
            folder = (folder + "/").removeprefix(checkout + "/").rstrip("/")
        forms = self._forms.setdefault((scope.evidence, scope.via, at, folder), set())
        form = (script, *(value for name, value in scope.env.items() if name in script))
        if form in forms or len(forms) * len(script) > _MOST_REPEATED_TEXT:
            return
        forms.add(form)
        occasion = scope.event.occasion
        waiver = gates.waiver(scope.conditions)
        is_gate = occasion.stage is Stage.MERGE
        trigger = ci_trigger(
            f"CI job `{scope.job}`",
            occasion,
            scope.evidence,
            switched_off=scope.switched_off,
            excused=scope.excused,
            binding=waiver
            or (self.server.binding((scope.check, *scope.summaries), occasion.at.path) if is_gate else None),
            exemption=gates.exemption(scope.conditions),
        )
        self.found.append(
            Entry(trigger, script, at, folder, step.options, scope.env, via=scope.via, handed_on=handed_on)
        )


def _may_fail(holder: Node, scope: _Scope) -> bool:
    return truth(resolved(holder["continue-on-error"].value, scope.context)) is True
