"""The report for a terminal: the gap, what misleads, what is at stake, and counts for the rest."""

from collections import Counter
from collections.abc import Sequence

from gapscan import knowledge
from gapscan.audit.scoreboard import LAYERS, scoreboard
from gapscan.model import Gap, Report, Rule, Verdict
from gapscan.prose import looked_for
from gapscan.render import phrases, priorities
from gapscan.render.phrases import counted, place
from gapscan.render.priorities import Item
from gapscan.render.safety import one_line
from gapscan.render.screen import Screen

_ITEMS_ON_A_SCREEN = 7
_OTHERS_ON_A_SCREEN = 3
_SHOWN_AS_ITEMS = ("costume", "dead-guard")  # so the gate need not list them again


class _Terminal(Screen):
    def __init__(self, report: Report, show_all: bool, colour: bool, width: int) -> None:
        super().__init__(colour, width)
        self.report, self.show_all = report, show_all
        self.most_lines = None if show_all else 2

    def gap_line(self, name: str, gap: Gap, noun: str) -> None:
        figure = str(gap) if gap.checkable else "-"
        lead = f"{self.styled(f'{name:<16}{figure:>7}', bold=True)}  "
        self.paragraph(phrases.gap_sentence(gap, noun), lead, 25)

    def summary(self) -> None:
        report = self.report
        if not report.files:
            self.paragraph("No instruction files were found, so there is no gap to measure.")
            self.paragraph(f"Looked for: {', '.join(looked_for())}. Name others with --include GLOB.", dim=True)
            return
        files = sum(file.standing for file in report.files)
        self.paragraph(
            f"{report.origin.name}: {counted(report.gap.total, 'rule')} in {counted(files, 'instruction file')}"
        )
        if report.origin.prefix:
            self.paragraph(
                "Only this folder was read. Hooks and CI above it count only in a scan of the whole repo.", dim=True
            )
        self.add()
        self.gap_line("Enforcement gap", report.gap, "checkable rule")
        self.gap_line("High stakes", report.high_stakes_gap, "high-stakes rule")
        self.add("  " + ", ".join(self.styled(text, verdict) for verdict, text in phrases.verdict_counts(report.gap)))
        self.paragraph(
            "A door refuses a violation, a warning lets it through, a costume never sees it, a sign is only prose.",
            "  ",
            2,
            dim=True,
        )

    def item(self, item: Item) -> None:
        lead = f"  {self.styled(one_line(place(item.at)), bold=True)}  {self.styled(item.label, item.label)}  "
        self.paragraph(item.headline, lead, 6, most_lines=self.most_lines)
        if item.also_at:
            others = f"and {len(item.also_at)} more like it: {', '.join(dict.fromkeys(map(place, item.also_at)))}"
            self.paragraph(others, "      ", 6, most_lines=self.most_lines and 1, dim=True)
        if item.cause_at:
            where = "" if place(item.cause_at) == place(item.at) else f" ({place(item.cause_at)})"
            self.paragraph(item.cause + where, "      why: ", 11, most_lines=self.most_lines)
        if item.fix:
            command = priorities.fix_command(item.rules[0]) if item.rules else ""
            self.paragraph(
                item.fix + (f" [{command}]" if command else ""), "      fix: ", 11, most_lines=self.most_lines
            )

    def section(self, title: str, items: Sequence[Item], room: int) -> None:
        if not items:
            return
        shown = items if self.show_all else items[:room]
        self.heading(
            f"{title} ({len(items)})" if len(shown) == len(items) else f"{title} ({len(shown)} of {len(items)})"
        )
        for item in shown:
            self.item(item)

    def listing(self, title: str, lines: Sequence[tuple[str, str]]) -> None:
        """Lines of a lead and a text."""
        if not lines:
            return
        shown = lines if self.show_all else lines[:_OTHERS_ON_A_SCREEN]
        self.heading(
            f"{title} ({len(lines)})" if len(shown) == len(lines) else f"{title} ({len(shown)} of {len(lines)})"
        )
        for lead, text in shown:
            self.paragraph(text, f"  {lead}  ", 6, most_lines=self.most_lines)

    def urgent(self) -> None:
        misleading, high = priorities.looks_enforced(self.report), priorities.high_stakes_open(self.report)
        room = max(4, _ITEMS_ON_A_SCREEN - len(high))
        self.section("Looks enforced, and is not", misleading, room)
        self.section(
            "High stakes, and nothing is known to stop a violation",
            high,
            _ITEMS_ON_A_SCREEN - min(room, len(misleading)),
        )
        unloaded = [item for item in priorities.other_findings(self.report) if item.label.startswith("unloaded")]
        if not self.show_all:
            self.section("Never reaches the agent", unloaded, 1)

    def rule_line(self, rule: Rule) -> tuple[str, str]:
        lead = f"{self.styled(f'{rule.verdict:<8}', rule.verdict)} {one_line(rule.path)}:{rule.line}"
        by = "".join(f" [{control.kind}: {place(control.evidence[-1])}]" for control in rule.controls[:1])
        return lead, phrases.headline(rule) + by

    def everything_else(self) -> None:
        report = self.report
        self.section("Other findings", priorities.other_findings(report), 0)
        for title, standing in (("All rules", True), ("Rules inside skills and one-off prompts", False)):
            rules = [rule for rule in report.counted if rule.file.standing is standing]
            self.listing(title, list(map(self.rule_line, rules)))
        titles = knowledge.load("glossary")["shortcuts"]
        shortcuts = [(self.styled(f"{one.verdict:<8}", one.verdict), titles[one.id]) for one in report.shortcuts]
        self.listing("Shortcuts that agents take", shortcuts)
        self.listing(
            "Rules by the strongest layer that holds them",
            [(f"{count:>5}", LAYERS[layer]) for layer, count in scoreboard(report).items()],
        )

    def the_rest_counted(self) -> None:
        report = self.report
        parts = []
        if (one_off := report.one_off_gap).total:
            parts.append(f"{counted(one_off.total, 'rule')} inside skills and one-off prompts (gap {one_off})")
        families = Counter(item.label.partition("/")[0] for item in priorities.other_findings(report))
        if families:
            parts.append("findings: " + ", ".join(f"{number} {family}" for family, number in families.items()))
        if report.shortcuts and report.files:
            refused = sum(shortcut.verdict is Verdict.DOOR for shortcut in report.shortcuts)
            parts.append(f"{refused} of {len(report.shortcuts)} common shortcuts refused")
        if parts:
            self.add()
            self.paragraph("; ".join(parts) + ".", "Also: ", 6)

    def contract(self) -> None:
        gate = self.report.gate
        marks = {True: self.styled("present", "present"), False: self.styled("missing", "missing")}
        if gate.requirements:
            self.heading("Required")
        for one in gate.requirements:
            self.paragraph(f"{one.what} ({one.why})", f"  {marks[one.present]}  ", 6)
        self.listing("Accepted, and still counted", [
            (one.status, f"{one.target}: {one.reason}" + (f" (until {one.expires})" if one.expires else ""))
            for one in gate.acceptances
        ])  # fmt: skip

    def closing(self) -> None:
        report, gate = self.report, self.report.gate
        entries = sorted(report.not_read, key=lambda entry: not entry.vital)
        self.listing("Not read", [(one_line(entry.path), entry.why) for entry in entries])
        self.add()
        self.add(self.styled(phrases.gate_sentence(report), "passed" if gate.passed else "failed", bold=True))
        failures = [one for one in gate.failures if gate.base or self.show_all or one.cause not in _SHOWN_AS_ITEMS]
        shown = failures if self.show_all else failures[:_ITEMS_ON_A_SCREEN]
        for failure in shown:
            self.paragraph(failure.message, f"  {one_line(place(failure.at))}  " if failure.at else "  ", 6)
        if len(shown) < len(failures):
            self.add(f"  and {len(failures) - len(shown)} more")
        for note in gate.notes:
            self.paragraph(note, "  ", 2)
        if phrases.needs_github_rules(report):
            self.paragraph(phrases.GITHUB_RULES_HINT, dim=True)
            self.add(self.styled(f"  {phrases.GITHUB_RULES_COMMAND}", dim=True))  # unwrapped, to be copied
        if report.rules and not self.show_all:
            fixing = "; gapscan fix writes guards" if any(map(priorities.fix_command, report.standing)) else ""
            self.paragraph(f"Next: --all lists everything; gapscan explain FILE:LINE traces a rule{fixing}.", dim=True)


def render(report: Report, *, show_all: bool = False, colour: bool = False, width: int = 120) -> str:
    terminal = _Terminal(report, show_all, colour, width)
    terminal.summary()
    terminal.urgent()
    if show_all:
        terminal.everything_else()
    else:
        terminal.the_rest_counted()
    terminal.contract()
    terminal.closing()
    return str(terminal)
