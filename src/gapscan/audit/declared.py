"""A link that the contract declares. It is believed only as far as the mechanism exists and something runs it."""

from gapscan.audit.contract import Link
from gapscan.audit.selection import place_in
from gapscan.mechanisms.answers import control_through
from gapscan.mechanisms.base import Survey
from gapscan.model import Basis, Control, Evidence, Rule, Stage, yes


class BrokenLinkError(Exception):
    """The message says what the link lacks."""


def declared_controls(link: Link, rule: Rule, survey: Survey) -> list[Control]:
    path, line = place_in(link.mechanism) or (link.mechanism.removeprefix("./"), 0)
    text = survey.repo.text(path)
    if text is None:
        raise BrokenLinkError(f"{path} is not in the repo")
    if line > text.count("\n") + 1:
        raise BrokenLinkError(f"{path} has no line {line}")
    runs = [run for mechanism in survey.mechanisms for run in mechanism.runs_of(path, line)]
    runs = [run for run in runs if run.trigger.stage is not Stage.MANUAL and not run.trigger.fires.is_no]
    if not runs:
        raise BrokenLinkError(f"no CI job, git hook or agent hook runs {link.mechanism}")
    declared = yes(f"{link.at.path} declares that it checks this rule", link.at)
    return [
        control_through(
            run,
            sees=declared,
            fails=declared,
            evidence=(
                Evidence(path, line or 1, "the declared mechanism"),
                Evidence(link.at.path, link.at.line, "declared here"),
            ),
            harm=min(
                (violation.harm for violation in rule.violations), key=lambda stage: stage.order, default=Stage.MERGE
            ),
            basis=Basis.DECLARED,
        )
        for run in runs
    ]
