"""The whole trace of one rule, or the meaning of one check."""

from collections.abc import Sequence

from gapscan import knowledge
from gapscan.model import Control, Evidence, Finding, Report, Rule, Verdict
from gapscan.render import priorities
from gapscan.render.phrases import place
from gapscan.render.safety import one_line
from gapscan.render.screen import Screen
from gapscan.render.sources import Sources


class Explanation(Screen):
    def chain(self, evidence: Sequence[Evidence], sources: Sources) -> None:
        for step in evidence:
            self.paragraph(step.note, f"    {self.styled(one_line(place(step)), bold=True)}  ", 8)
            if excerpt := sources.excerpt(step):
                self.paragraph(excerpt, "        | ", 10, most_lines=2, dim=True)

    def control(self, control: Control, sources: Sources) -> None:
        agents = f", for {', '.join(control.agents)}" if control.agents else ""
        self.heading(f"{control.kind}: {control.verdict} (stage {control.stage}, {control.basis}{agents})")
        self.chain(control.evidence, sources)
        self.add()
        for name, answer in (*control.questions.items(), *control.properties.items()):
            lead = f"    {name:<13}{self.styled(f'{answer.answer:<9}', answer.answer)}"
            self.paragraph(answer.why + (f" ({place(answer.at)})" if answer.at else ""), lead, 26)
        for label, witnesses in (("stopped", control.stopped), ("gets through", control.passed)):
            for witness in witnesses:
                self.paragraph(witness, f"    {label:<22}", 26)

    def rule(self, rule: Rule, report: Report, sources: Sources) -> None:
        self.heading(one_line(f"{rule.path}:{rule.line}  rule {rule.id}"))
        self.paragraph(rule.text, "  ", 2)
        self.add()
        scope = rule.file.scope
        repeats = [other for other in report.rules if (other.same_as or other.id) == (rule.same_as or rule.id)]
        facts = {
            "this part": rule.clause,
            "stakes": rule.stakes.value,
            "scope": ", ".join(scope.globs) or (f"{scope.folder}/" if scope.folder else "the whole repo"),
            "told to": ", ".join(rule.file.agents)
            + ("" if rule.file.loaded else " (only if the agent opens this file)"),
            "also at": ", ".join(f"{other.path}:{other.line}" for other in repeats if other is not rule),
            "witnesses": " | ".join(str(violation.plainest) for violation in rule.violations),
            "accepted": rule.accepted,
            "fix": priorities.fix_of(rule),
            "apply": priorities.fix_command(rule),
        }
        meaning = knowledge.load("glossary")["verdicts"][rule.verdict]
        self.paragraph(meaning, f"  {'verdict':<11}{self.styled(rule.verdict, rule.verdict, bold=True)}: ", 13)
        for name, fact in facts.items():
            if fact:
                self.paragraph(fact, f"  {name:<11}", 13)
        for control in rule.controls:
            self.control(control, sources)
        if rule.verdict is Verdict.SIGN:
            self.add()
            self.paragraph(
                "No permission, hook, CI step, linter rule, test or guard was found that would stop a violation. "
                "If there is one, name it with [[link]] in gapscan.toml.",
                dim=True,
            )

    def finding(self, finding: Finding, sources: Sources) -> None:
        item = priorities.finding_item(finding)
        self.heading(one_line(f"{place(item.at)}  {finding.check} ({finding.basis})"))
        self.paragraph(finding.message, "  ", 2)
        self.chain((Evidence(finding.path, finding.line, finding.subject), *finding.related), sources)
        self.paragraph(item.fix, "  fix: ", 7)

    def check(self, name: str) -> None:
        check = priorities.about_check(name)
        self.heading(f"{name}: {check['title']}")
        self.paragraph(check["why"], "  ", 2)
        self.paragraph(check["fix"], "  fix: ", 7)
