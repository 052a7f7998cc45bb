"""When a CI job runs, and what follows from that, for any CI service."""

from collections.abc import Callable, Iterable

from msgspec import Struct

from gapscan.evaluate.values import HOLE
from gapscan.evaluate.world import WORKING_BRANCH
from gapscan.mechanisms.runs import Trigger
from gapscan.model import Answer, ControlKind, Evidence, Stage, no, unknown, yes

MAIN_BRANCHES = ("main", "master", "develop", "dev", "trunk", "development", "next", "canary")
WORKING_BRANCHES = (WORKING_BRANCH, "feat/work", "fix/work", "feature-work", "claude/work")
NOT_SHOWN_REQUIRED = "whether the check is required is a server setting; pass it with --github-rules"
TITLE = f"{HOLE}title{HOLE}"  # stands for the pull request's title, so that a rule's own can be put in its place


def everything(_path: str) -> bool:
    return True


class Occasion(Struct, frozen=True):
    stage: Stage  # merge, after or manual
    told: str  # as in "it runs on pull requests"
    at: Evidence
    covers: Callable[[str], bool] = everything


def ci_trigger(
    name: str,
    occasion: Occasion,
    evidence: Iterable[Evidence],
    *,
    switched_off: Evidence | None = None,
    excused: Answer | None = None,
    binding: Answer | None = None,
    exemption: Answer | None = None,
) -> Trigger:
    """`excused` says why its failure does not count."""
    at, fix = occasion.at, ""
    blocks = yes(f"{name} runs {occasion.told}, and its failure shows there", at)
    if occasion.stage is not Stage.MERGE:
        landed = ", when the change has already landed" if occasion.stage is Stage.AFTER else ""
        blocks, fix = no(f"{name} runs only {occasion.told}{landed}", at), f"Run {name} on every pull request."
    elif excused:
        blocks, fix = excused, f"Let this failure fail {name}."
    return Trigger(
        kind=ControlKind.CI,
        stage=occasion.stage,
        name=name,
        evidence=(Evidence(at.path, at.line, f"runs {occasion.told}"), *evidence),
        fires=no("its condition is never true", switched_off) if switched_off else yes(f"it runs {occasion.told}", at),
        blocks=blocks,
        binding=binding or unknown(NOT_SHOWN_REQUIRED, at),
        automatic=no(f"it runs only {occasion.told}", at)
        if occasion.stage is Stage.MANUAL
        else yes("CI starts it", at),
        fails_closed=yes("a crash or a time-out fails the job", at),
        covers=occasion.covers,
        exemption=exemption,
        fix="Remove the condition that switches it off." if switched_off else fix,
    )
