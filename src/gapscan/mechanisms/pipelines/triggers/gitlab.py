"""GitLab CI: local includes, `extends`, `!reference`, `rules` and `allow_failure`."""

import re
from collections.abc import Callable, Iterator

from msgspec import Struct
from msgspec.structs import replace

from gapscan.evaluate.values import HOLE
from gapscan.evaluate.world import ROOT, WORKING_BRANCH
from gapscan.mechanisms.base import Survey
from gapscan.mechanisms.pipelines.patterns import is_found
from gapscan.mechanisms.pipelines.steps import text_start
from gapscan.mechanisms.pipelines.triggers.expressions import Closed, holds
from gapscan.mechanisms.pipelines.triggers.occasions import Occasion, ci_trigger, everything
from gapscan.mechanisms.runs import Entry
from gapscan.model import Evidence, Stage, no, unknown
from gapscan.repo import Node, Repo, globs, join

FILE = ".gitlab-ci.yml"
_MOST_FILES, _MOST_LEVELS, _MOST_LINES = 150, 11, 2_000
_KEYWORDS = ("default", "include", "stages", "variables", "workflow", "image", "services", "cache")
_MATCH = re.compile(r"\$\{?(\w++)\}?\s*+([=!])~\s*+/((?:\\.|[^/\\])*+)/(i?)")
_TERM = re.compile(r""""([^"]*+)"|'[^']*+'|\$\{?(\w++)\}?""")
_COMMON = {
    "CI": "true",
    "CI_DEFAULT_BRANCH": "main",
    "CI_PROJECT_DIR": ROOT,
    "CI_COMMIT_TAG": "",
    "CI_COMMIT_BRANCH": "",
}
_COMMON |= dict.fromkeys(
    ("CI_MERGE_REQUEST_IID", "CI_MERGE_REQUEST_ID", "CI_OPEN_MERGE_REQUESTS", "CI_MERGE_REQUEST_LABELS"), ""
)
_COMMON |= {"CI_COMMIT_MESSAGE": "change", "CI_COMMIT_TITLE": "change"}


class _Pipeline(Struct, frozen=True):
    stage: Stage
    told: str
    refs: tuple[str, ...]  # the words of `only` and `except` that fit it
    variables: dict[str, str]


def _pipeline(stage: Stage, told: str, source: str, ref: str, keyword: str, **more: str) -> _Pipeline:
    variables = {**_COMMON, "CI_PIPELINE_SOURCE": source, "CI_COMMIT_REF_NAME": ref, **more}
    return _Pipeline(stage, told, (ref, keyword), variables)


_REQUEST = {"CI_MERGE_REQUEST_IID": "1", "CI_MERGE_REQUEST_ID": "1", "CI_MERGE_REQUEST_TARGET_BRANCH_NAME": "main"}
_PIPELINES = (
    _pipeline(Stage.MERGE, "on merge requests", "merge_request_event", WORKING_BRANCH, "merge_requests", **_REQUEST),
    _pipeline(
        Stage.MERGE,
        "on pushes to working branches",
        "push",
        WORKING_BRANCH,
        "branches",
        CI_COMMIT_BRANCH=WORKING_BRANCH,
    ),
    *(
        _pipeline(Stage.AFTER, f"on pushes to {name}", "push", name, "branches", CI_COMMIT_BRANCH=name)
        for name in ("main", "master", "develop")
    ),
    _pipeline(Stage.AFTER, "on tags", "push", "v1.0.0", "tags", CI_COMMIT_TAG="v1.0.0"),
    _pipeline(Stage.AFTER, "on a schedule", "schedule", "main", "schedules", CI_COMMIT_BRANCH="main"),
)


def _merged(base: Node, over: Node) -> Node:
    """Maps merge; anything else is replaced."""
    if not (base.is_mapping and over.is_mapping):
        return over
    return replace(over, value=dict(base.items()) | {key: _merged(base[key], node) for key, node in over.items()})


def _with_includes(repo: Repo, path: str, seen: list[str]) -> Node:
    seen.append(path)
    own = repo.yaml(path, vital=True)
    whole = Node(path, 1, {})
    for include in own["include"].entries():
        for inner in repo.glob(join((include["local"].text or include.text).lstrip("/"))):
            if inner not in seen and len(seen) < _MOST_FILES:
                whole = _merged(whole, _with_includes(repo, inner, seen))
    return _merged(whole, own) if own.is_mapping else whole


class _Config:
    def __init__(self, repo: Repo) -> None:
        self.top = _with_includes(repo, FILE, [])
        self._jobs: dict[str, Node] = {}

    def job(self, name: str, level: int = 0) -> Node:
        if name not in self._jobs:
            self._jobs[name] = own = self.top[name]
            whole = Node(own.path, own.line, {})
            for parent in own["extends"].texts() if level < _MOST_LEVELS else ():
                whole = _merged(whole, self.job(parent, level + 1) or whole)
            self._jobs[name] = _merged(whole, own)
        return self._jobs[name]

    def flat(self, node: Node) -> list[Node]:
        """A list with its nested lists and references written out."""
        found, waiting = [], [node]
        for _ in range(_MOST_LINES):
            if not waiting:
                break
            current = waiting.pop()
            if current.tag == "!reference" and (keys := current.texts()):
                current = self.job(keys[0])
                for key in keys[1:]:
                    current = current[key]
                waiting.append(current)
            elif current.is_list:
                waiting += reversed(current.entries())
            elif current:
                found.append(current)
        return found

    def rule_for(self, holder: Node, variables: dict[str, str]) -> Node | None:
        """The first rule that matches; None if there is none, or it says never."""
        for rule in self.flat(holder["rules"]):
            holds_here = _holds(rule["if"].text, variables)
            if rule["when"].text == "never":
                if holds_here and not rule["changes"] and not rule["exists"]:
                    return None
            elif holds_here is not False:
                return rule
        return None


def _holds(condition: str, variables: dict[str, str]) -> bool | None:
    """GitLab's conditions are rewritten as GitHub's, which have the same operators."""

    def matched(found: re.Match[str]) -> str:
        if found[1] not in variables:
            return "unknown"
        return str(is_found(found[3], variables[found[1]], found[4]) == (found[2] == "=")).lower()

    def term(found: re.Match[str]) -> str:
        if found[2]:  # a variable of the project's own that nothing sets is empty
            return f"gitlab.{found[2]}" if found[2].startswith("CI_") else f"own.{found[2]}"
        return found[0] if found[1] is None else "'" + found[1].replace("'", "''") + "'"

    rewritten = _TERM.sub(term, _MATCH.sub(matched, condition))
    return None if "~" in rewritten else holds(rewritten, {"gitlab": variables, "own": Closed(variables)})


def _is_listed(refs: Node, pipeline: _Pipeline) -> bool:
    words = (refs["refs"] or refs).texts()
    return any(
        word in pipeline.refs or (word[0] == "/" and is_found(word.strip("/i"), pipeline.refs[0])) for word in words
    )


def _covering(changes: Node) -> Callable[[str], bool]:
    patterns = (changes["paths"] or changes).texts()
    return (lambda path: any(globs.matches(pattern, path) for pattern in patterns)) if patterns else everything


def _variables(*holders: Node) -> dict[str, str]:
    return {name: (node["value"] or node).text for holder in holders for name, node in holder["variables"].items()}


def _first_occasion(config: _Config, job: Node) -> tuple[_Pipeline, Node] | None:
    workflow = config.top["workflow"]
    for pipeline in _PIPELINES:
        variables = {**_variables(config.top, job), **pipeline.variables}
        if workflow["rules"] and config.rule_for(workflow, variables) is None:
            continue
        if job["rules"]:
            rule = config.rule_for(job, variables)
        elif (job["only"]["refs"] or job["only"]).texts():
            rule = job["only"] if _is_listed(job["only"], pipeline) else None
        else:
            rule = job if workflow["rules"] or "merge_requests" not in pipeline.refs else None
        if rule is not None and not _is_listed(job["except"], pipeline):
            return pipeline, rule
    return None


def entries(survey: Survey) -> Iterator[Entry]:
    if not survey.repo.is_file(FILE):
        return
    config = _Config(survey.repo)
    for name, _ in config.top.items():
        if not name.startswith(".") and name not in _KEYWORDS and config.job(name)["script"]:
            yield from _entries_of(config, name)


def _entries_of(config: _Config, name: str) -> Iterator[Entry]:
    job = config.job(name)
    found = _first_occasion(config, job)
    pipeline, rule = found or (_PIPELINES[0], job["rules"] or job)
    is_never = found is None and all(each["when"].text == "never" for each in config.flat(job["rules"]))
    if found is None and not (is_never and job["rules"]):
        return
    occasion = Occasion(
        pipeline.stage, pipeline.told, rule.evidence(), _covering(rule["changes"] or job["only"]["changes"])
    )
    allowed = rule["allow_failure"] or job["allow_failure"]
    when = (rule["when"] or job["when"]).text
    # `when: manual` is optional on a job, and blocks the pipeline inside `rules`.
    is_optional = allowed.value is not False if rule is job or not rule["when"] else allowed.value is True
    if (when == "manual" and is_optional) or when == "on_failure":
        occasion = replace(
            occasion, stage=Stage.MANUAL, told="when someone starts it" if when == "manual" else "after a failure"
        )
    is_excused = allowed.value is True or "1" in allowed["exit_codes"].texts()
    trigger = ci_trigger(
        f"CI job `{name}`",
        occasion,
        [job.evidence(f"job `{name}`")],
        switched_off=rule.evidence() if is_never else None,
        excused=no("`allow_failure` lets the pipeline pass when it fails", allowed.evidence()) if is_excused else None,
        binding=unknown('whether "Pipelines must succeed" is on is a project setting', occasion.at),
    )
    matrix = {key: HOLE for leg in job["parallel"]["matrix"] for key, _ in leg.items()}
    env = (
        {name: HOLE if "$" in value else value for name, value in _variables(config.top, job).items()}
        | matrix
        | pipeline.variables
    )

    def lines(key: str) -> list[Node]:
        return config.flat(job[key] if key in job else config.top["default"][key] or config.top[key])

    yield from _as_one_shell(Entry(trigger, "", occasion.at, env=env), [*lines("before_script"), *lines("script")])
    ignored = replace(
        trigger, blocks=no("a failure in `after_script` does not fail the job", job["after_script"].evidence())
    )
    yield from _as_one_shell(Entry(ignored, "", occasion.at, env=env), lines("after_script"))


def _as_one_shell(template: Entry, lines: list[Node]) -> Iterator[Entry]:
    """The lines share a shell. Neighbours are joined; across a gap only the folder is carried on."""
    groups: list[tuple[Evidence, list[str]]] = []
    for node in lines:
        at = text_start(node)
        if (
            not groups
            or groups[-1][0].path != at.path
            or not 0 <= at.line - groups[-1][0].line - len(groups[-1][1]) < 20
        ):
            groups.append((at, []))
        start, rows = groups[-1]
        rows += [""] * (at.line - start.line - len(rows)) + node.text.rstrip("\n").split("\n")
    folder = ""
    for at, rows in groups:
        yield replace(template, script="\n".join(rows), at=at, folder=folder, shell_options=("errexit", "pipefail"))
        folder = join(folder, *(row[3:].strip() for row in rows if re.fullmatch(r"cd [\w./-]+\s*", row)))
