"""Asking the tools about a violation in several files, and turning what they answer into controls."""

from collections.abc import Callable, Iterable, Iterator, Sequence

from msgspec import Struct
from msgspec.structs import replace

from gapscan.mechanisms.answers import control_through
from gapscan.mechanisms.linters.rulebook import ANY_WARNING, Level, Rulebook, Setting
from gapscan.mechanisms.linters.samples import Samples
from gapscan.mechanisms.linters.tools import Tool
from gapscan.mechanisms.linters.uses import Use
from gapscan.mechanisms.runs import Run
from gapscan.model import Answer, Basis, Control, ControlKind, Evidence, Stage, Verdict, no, unknown, yes

_LEAST_SHARE = 0.25  # a tool that covers less of the rule's scope than this is about some other code
_MOST_TRIGGERS = 4


class Report(Struct, frozen=True):
    """A rule of a tool that reports the violation."""

    rule: str
    setting: Setting
    basis: Basis = Basis.TRACED


Reports = Callable[[Tool, Rulebook], Iterable[Report]]


class Question(Struct, frozen=True):
    subject: str  # the violation, in words
    tools: Sequence[Tool]
    reports: Reports
    samples: Samples
    harm: Stage = Stage.MERGE
    admits_unknown: bool = False  # whether a configuration that cannot be read leaves the answer open

    def at(self, path: str) -> str:
        return self.subject if path in self.subject else f"{self.subject} in {path}"


class _Sighting(Struct, frozen=True):
    tool: Tool
    use: Use
    path: str
    rulebook: Rulebook
    report: Report | None  # None where the trail was lost

    @property
    def level(self) -> Level:
        if not self.report:
            return Level.OFF
        is_denied = self.rulebook.denies_warnings or self.use.has(*self.tool.flags("denies_warnings"))
        level = self.report.setting.level
        return Level.ERROR if level is Level.WARN and is_denied else level


def run_by_hand(command: str, folder: str, at: Evidence) -> Run:
    """A check that is configured at `at`, and that nothing starts."""
    from gapscan.mechanisms.pipelines import manual_trigger

    return Run(manual_trigger(at), tuple(command.split()), folder, (at,), lambda: yes("it exits with an error", at))


def _sighting(question: Question, tool: Tool, use: Use, path: str) -> _Sighting | None:
    rulebook = tool.rulebook(use, path)
    if rulebook is None:
        return None
    reports = list(question.reports(tool, rulebook))
    strongest = max(reports, key=lambda report: report.setting.level, default=None)
    if strongest and strongest.setting.level:
        return _Sighting(tool, use, path, rulebook, strongest) if use.run or strongest.setting.at else None
    is_open = question.admits_unknown and rulebook.lost and use.run and not reports
    return _Sighting(tool, use, path, rulebook, None) if is_open else None


def _sightings(question: Question) -> Iterator[_Sighting]:
    for tool in question.tools:
        for path in filter(tool.handles, question.samples.paths):
            automatic = [found for use in tool.uses if (found := _sighting(question, tool, use, path))]
            yield from automatic
            if not automatic and (use := tool.by_hand(path)) and (found := _sighting(question, tool, use, path)):
                yield found


def _rewrites(sighting: _Sighting) -> bool:
    tool, use, report = sighting.tool, sighting.use, sighting.report
    if not report or not use.run:
        return False
    if "checking" in tool.facts:
        return not use.has(*tool.flags("checking")) and use.command not in tool.flags("checking")
    fixes = use.has(*tool.flags("fixing")) or use.command in tool.flags("rewriting")
    fixable = tuple(tool.facts.get("fixable", [""]))
    return fixes and not use.has(*tool.flags("fails_on_fix")) and report.rule.startswith(fixable)


def _fails(sighting: _Sighting, name: str, at: Evidence) -> tuple[Answer, str]:
    """Whether the tool exits with an error, and the fix if it does not."""
    tool, use = sighting.tool, sighting.use
    started = use.run.chain[-1] if use.run else at
    if flag := next((flag for flag in tool.flags("never_fails") if use.has(flag)), None):
        return no(f"with `{flag}`, {tool.title} exits 0 whatever it finds", started), f"Remove `{flag}`."
    if (needed := tool.flags("fails_only_with")) and not use.has(*needed):
        return no(f"without `{needed[0]}`, {tool.title} exits 0 whatever it finds", started), f"Add `{needed[0]}`."
    if _rewrites(sighting):
        remedy = f"Run it with `{tool.flags('checking')[0]}`." if "checking" in tool.facts else "Run it without fixing."
        return no(f"{tool.title} corrects a copy that is thrown away, and exits 0", started), remedy
    if sighting.level < Level.ERROR and sighting.report and sighting.report.rule == ANY_WARNING:
        return no(f"{tool.title} exits 0 on warnings", started), "Run it so that a warning fails it."
    if sighting.level < Level.ERROR:
        return no(f"{name} is only a warning, and {tool.title} exits 0 on warnings", at), f"Make {name} an error."
    return yes(f"{name} makes {tool.title} fail", at), ""


def _control(sighting: _Sighting, question: Question) -> Control:
    tool, use, report = sighting.tool, sighting.use, sighting.report
    if report is None:
        assert use.run and sighting.rulebook.lost
        lost = sighting.rulebook.lost
        unsure = unknown(f"{tool.title} may have a rule for this, but {lost.note}", lost)
        return control_through(use.run, sees=unsure, fails=unsure, kind=ControlKind.LINTER, evidence=(lost,))
    name = "any warning" if report.rule == ANY_WARNING else tool.facts.get("rule_title", f"`{report.rule}`")
    stated = report.setting.at and replace(report.setting.at, note=f"{name} is on")
    if use.run:
        run = use.run
    elif tool.lost_start and stated:
        run, named = tool.lost_start
        unsure = unknown(f"this script may start {tool.title}, but it was not followed", named)
        sees = yes(f"{name} reports {question.at(sighting.path)}", stated)
        return control_through(run, sees=sees, fails=unsure, kind=ControlKind.LINTER, evidence=(named, stated))
    else:
        assert stated
        run = run_by_hand(use.command, use.folder, stated)
    at = stated or run.chain[-1]
    fails, fix = _fails(sighting, name, at)
    comment = tool.facts.get("waiver") if report.setting.waivable else None
    control = control_through(
        run,
        sees=yes(f"{name} reports {question.at(sighting.path)}", at),
        fails=fails,
        kind=ControlKind.LINTER if "suffixes" in tool.facts or not use.run else None,
        evidence=(at,),
        harm=question.harm,
        waiver=no(f"{comment} switches it off", at) if comment else None,
        complete=yes(f"{tool.title} covers each file in the rule's scope that was tried", at),
        explains=yes(f"{tool.title} names the rule and the line", at),
        rewrites=_rewrites(sighting),
        basis=report.basis,
        witness=question.at(sighting.path),
        fix=fix,
    )
    return replace(control, fix="") if control.verdict is Verdict.DOOR else control


def with_gap(control: Control, left_open: str) -> Control:
    """A door with a violation that gets past it."""
    if control.verdict is not Verdict.DOOR:
        return control
    properties = replace(control.properties, complete=no(f"nothing refuses {left_open}"))
    return replace(control, properties=properties, passed=(left_open,), fix=f"Extend the check to {left_open}.")


def ask(question: Question) -> list[Control]:
    """The strongest control for each trigger, among those that cover enough of the scope."""
    ways: dict[tuple[Use, str, Level], list[_Sighting]] = {}
    for sighting in _sightings(question):
        ways.setdefault((sighting.use, sighting.report.rule if sighting.report else "", sighting.level), []).append(
            sighting
        )
    found = [(_control(sightings[0], question), {one.path for one in sightings}) for sightings in ways.values()]
    found.sort(key=lambda way: (way[0].verdict.weakness, way[0].stage.order, -len(way[1])))

    tried = question.samples.paths
    covered: dict[Verdict, set[str]] = {}  # by controls of this verdict or a stronger one
    for control, paths in found:
        covered[control.verdict] = paths.union(*covered.values())

    kept: dict[Evidence, Control] = {}
    for control, _ in found:
        missed = [] if question.samples.made_up else [path for path in tried if path not in covered[control.verdict]]
        if len(missed) <= len(tried) * (1 - _LEAST_SHARE):
            kept.setdefault(control.evidence[0], with_gap(control, question.at(missed[0])) if missed else control)
    return list(kept.values())[:_MOST_TRIGGERS]
