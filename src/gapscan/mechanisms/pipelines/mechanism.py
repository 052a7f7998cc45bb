"""CI, git hooks and the server's rules, as one mechanism."""

from collections.abc import Iterable, Iterator, Sequence

from gapscan.mechanisms.base import Mechanism, Survey
from gapscan.mechanisms.pipelines import catalogue, faults, naming
from gapscan.mechanisms.pipelines.controls.checks import Checks, Demand
from gapscan.mechanisms.pipelines.controls.commits import Commits
from gapscan.mechanisms.pipelines.controls.generated import Generated
from gapscan.mechanisms.pipelines.controls.reviews import Reviews
from gapscan.mechanisms.pipelines.controls.tasks import Tasks
from gapscan.mechanisms.pipelines.controls.ways_in import built_in
from gapscan.mechanisms.pipelines.server import ServerRules
from gapscan.mechanisms.pipelines.triggers import ci_entries
from gapscan.mechanisms.pipelines.triggers.git_hooks import git_hooks
from gapscan.mechanisms.pipelines.walk import runs
from gapscan.mechanisms.runs import Entry, Run
from gapscan.model import Control, ControlKind, Finding, Guard, Rule, Stage, Violation, WitnessKind


class Pipelines(Mechanism):
    def __init__(self, survey: Survey) -> None:
        super().__init__(survey)
        self._answers: dict[tuple[object, ...], list[Control]] = {}

    def entries(self) -> Iterable[Entry]:
        return [*self.survey.shared(ci_entries), *(hook.entry for hook in self.survey.shared(git_hooks))]

    def runs_of(self, path: str, line: int) -> Iterator[Run]:
        for run in runs(self.survey):
            places = (run.at, *run.tasks)
            if (run.script == path and not line) or any(at.path == path and line in (0, at.line) for at in places):
                yield run

    def controls(self, rule: Rule) -> Iterator[Control]:
        shared = self.survey.shared
        for violation in rule.violations:
            if violation.plainest.kind in (WitnessKind.CHECK, WitnessKind.TASK):
                yield from self._must_pass(rule, violation)
                continue
            if violation.plainest.kind is WitnessKind.EDIT:
                yield from shared(Generated).against_edit(rule, violation)
            yield from shared(Commits).controls(violation)
            yield from shared(Reviews).against(violation)
        yield from shared(Generated).of_rule(rule)
        yield from shared(Reviews).of_rule(rule)

    def _must_pass(self, rule: Rule, violation: Violation) -> Iterator[Control]:
        witness, words = violation.plainest, rule.words
        demand = Demand(str(witness), witness.path, no_warnings=naming.says("wants_no_warnings", words))
        yield from built_in(self.survey, rule, witness, demand)
        if naming.says("orders_two_commands", words):
            return  # that CI runs the first says nothing of the order
        key = (witness, demand, naming.says("must_pass", words), *naming.Name.of(words).kinds)
        if key not in self._answers:
            asked = self.survey.shared(Checks) if witness.kind is WitnessKind.CHECK else self.survey.shared(Tasks)
            self._answers[key] = asked.controls(witness.subject, demand, words)
        yield from self._answers[key]

    def findings(self, rules: Sequence[Rule]) -> Iterator[Finding]:
        yield from faults.dead_hooks(self.survey)
        yield from faults.dead_checks(self.survey)
        yield from faults.stale_commands(self.survey, rules)

    def guards(self) -> Iterator[Guard]:
        for hook in self.survey.shared(git_hooks):
            at = hook.entry.at
            yield Guard(ControlKind.GIT_HOOK, hook.entry.trigger.stage, f"{hook.event} hook", at.path, at.line)
        checking = (run.trigger for run in runs(self.survey) if catalogue.check_of(run.argv))
        for trigger in {
            trigger.evidence[-1]: trigger for trigger in reversed(list(checking)) if trigger.kind is ControlKind.CI
        }.values():
            yield Guard(
                ControlKind.CI, trigger.stage, trigger.name, trigger.evidence[-1].path, trigger.evidence[-1].line
            )
        for owned in self.survey.shared(ServerRules).owners[:1]:
            yield Guard(ControlKind.REVIEW, Stage.MERGE, "CODEOWNERS", owned.at.path, owned.at.line)
