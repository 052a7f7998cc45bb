"""One repo's report as a single HTML page, or as Markdown for a job summary or a pull request."""

from collections import defaultdict
from itertools import pairwise

from msgspec import Struct

from gapscan.audit.scoreboard import LAYERS, scoreboard
from gapscan.model import Gap, Guard, InstructionFile, Report, Rule, Verdict
from gapscan.prose import looked_for
from gapscan.render import priorities
from gapscan.render.pages import fill
from gapscan.render.sources import Sources


class Stretch(Struct, frozen=True):
    """Lines of an instruction file that hold the same rules, or none."""

    line: int
    text: str
    rules: tuple[Rule, ...]


def _stretches(lines: list[str], rules: list[Rule]) -> list[Stretch]:
    starting: dict[int, list[Rule]] = defaultdict(list)
    for rule in rules:
        starting[rule.line].append(rule)
    breaks = sorted({1, len(lines) + 1, *starting, *(rule.end_line + 1 for rule in rules)})
    return [
        Stretch(start, "\n".join(lines[start - 1 : end - 1]), tuple(starting.get(start, ())))
        for start, end in pairwise(breaks)
    ]


def _files_as_written(report: Report, sources: Sources) -> list[tuple[InstructionFile, Gap, list[Stretch]]]:
    rules_in: dict[str, list[Rule]] = defaultdict(list)
    for rule in report.rules:
        rules_in[rule.path].append(rule)
    return [
        (file, Gap.of(rules_in[file.path]), _stretches(sources.lines(file.path), rules_in[file.path]))
        for file in sorted(report.files, key=lambda file: not file.standing)
    ]


def verdict_for(rule: Rule, agent: str) -> Verdict | None:
    """None if the agent is not told the rule."""
    if agent not in rule.file.agents:
        return None
    return next((one.verdict for one in rule.controls if not one.agents or agent in one.agents), Verdict.SIGN)


def _unmentioned(report: Report) -> list[Guard]:
    cited = {(step.path, step.line) for rule in report.rules for control in rule.controls for step in control.evidence}
    return [guard for guard in report.guards if (guard.path, guard.line) not in cited]


def render_html(report: Report, sources: Sources) -> str:
    checkable = [rule for rule in priorities.by_urgency(report.standing) if rule.verdict is not Verdict.JUDGMENT]
    return fill(
        "report.html",
        report=report,
        priorities=priorities,
        sources=sources,
        looked_for=looked_for(),
        files=_files_as_written(report, sources),
        agents=sorted({agent for rule in checkable for agent in rule.file.agents}),
        checkable=checkable,
        verdict_for=verdict_for,
        unmentioned=_unmentioned(report),
        layers=[(LAYERS[layer], count) for layer, count in scoreboard(report).items()],
    )


def render_markdown(report: Report, *, show_all: bool = False) -> str:
    return fill(
        "report.md",
        report=report,
        priorities=priorities,
        looked_for=looked_for(),
        most=1000 if show_all else 10,  # a job summary holds 1 MiB, and a comment 65,536 characters
        show_all=show_all,
        layers=[(LAYERS[layer], count) for layer, count in scoreboard(report).items()],
    )
