"""Rules about code, against the rules of linters, type checkers and formatters."""

import re
from collections.abc import Callable, Iterable, Iterator, Sequence
from dataclasses import replace
from functools import cached_property

from gapscan import knowledge
from gapscan.mechanisms.base import Mechanism
from gapscan.mechanisms.linters.questions import Question, Report, ask
from gapscan.mechanisms.linters.restrictions import basis_for, restriction_of
from gapscan.mechanisms.linters.rulebook import Ban, Level, Rulebook, meets
from gapscan.mechanisms.linters.samples import Samples, named_suffixes, spread
from gapscan.mechanisms.linters.tools import Tool, Toolbox
from gapscan.mechanisms.runs import Run
from gapscan.model import Control, Rule, Scope, Verdict, Violation, WitnessKind
from gapscan.prose.witnesses import Places, topics
from gapscan.prose.witnesses.cues import matches, says
from gapscan.prose.witnesses.from_topics import scope_of
from gapscan.prose.witnesses.sides import Sides, sides_of
from gapscan.prose.witnesses.wording import literals
from gapscan.repo import Node, folder_of

Reports = Callable[[Tool, Rulebook], Iterable[Report]]


def covering(tool: Tool, covered_by: dict[str, list[str]]) -> list[str]:
    """The entries of a topic's `covered_by` that are for this tool."""
    return covered_by.get(tool.name) or covered_by.get(tool.facts.get("rules_like", ""), [])


def _reports(entries: Iterable[str], tool: Tool, rulebook: Rulebook, limit: int | None) -> Iterator[Report]:
    """Each entry is a rule's name, then any conditions on its options."""
    for entry in entries:
        rule, *conditions = entry.split()
        if setting := rulebook.setting(rule):
            holds = all(meets(condition, setting, tool.defaults(rule), limit) for condition in conditions)
            yield Report(rule, setting if holds else replace(setting, level=Level.OFF))


def _suffixes_of(tools: Iterable[Tool]) -> list[str]:
    return list(dict.fromkeys(suffix for tool in tools for suffix in tool.flags("suffixes")))


class CodeRules(Mechanism):
    @cached_property
    def tools(self) -> list[Tool]:
        return self.survey.shared(Toolbox).present

    @property
    def places(self) -> Places:
        return self.survey.shared(Toolbox).places

    def runs_of(self, path: str, line: int) -> Iterable[Run]:
        """The runs of each tool that this file configures."""
        for tool in self.tools:
            for use in tool.uses:
                config = tool.config(use, folder_of(path)) if tool.config_names else None
                if use.run and config is not None and config.path == path and self._is_nearest_section(config, line):
                    yield use.run

    def _is_nearest_section(self, config: Node, line: int) -> bool:
        """In a file that several tools share, the line belongs to the section that starts last before it."""
        sections = (
            self.survey.shared(Toolbox).configs.in_folder(folder_of(config.path), tool.config_names)
            for tool in self.tools
        )
        starts = [
            section.line for section in sections if section and section.path == config.path and section.line <= line
        ]
        return config.line == max(starts, default=config.line)

    def controls(self, rule: Rule) -> Iterable[Control]:
        if not self.tools:
            return []
        sides = sides_of(rule)
        found = [control for violation in rule.violations for control in self._about(violation, rule, sides)]
        if not any(control.verdict is Verdict.DOOR for control in found):
            found += [*self._by_restriction(rule, sides), *self._by_rule_name(rule, sides)]
        return found

    def _samples(
        self, rule: Rule, sides: Sides, tools: Sequence[Tool], suffixes: Sequence[str], in_tests: bool = False
    ) -> Samples:
        suffixes = named_suffixes(sides, suffixes)
        if not suffixes:
            return Samples(())
        scope: Scope = scope_of(rule, sides, self.places)
        return spread(self.places, scope, suffixes, tools, in_tests or says("about_tests", sides.whole))

    def _about(self, violation: Violation, rule: Rule, sides: Sides) -> list[Control]:
        witness, topic = violation.plainest, topics().get(violation.topic, {})
        covered_by = topic.get("covered_by", {})
        if witness.kind in (WitnessKind.CHECK, WitnessKind.TASK):
            covered_by = knowledge.load("linting")["checks_inside"].get(witness.subject, {})
        elif witness.kind is not WitnessKind.CODE:
            covered_by = knowledge.load("linting")["acts"].get(violation.topic, {})
        tools = [tool for tool in self.tools if covering(tool, covered_by)]
        if not tools:
            return []
        if witness.kind is WitnessKind.EDIT:
            samples = Samples(tuple(form.subject for form in (witness, *violation.variants)), made_up=True)
        elif "path" in topic or witness.kind is WitnessKind.COMMIT:
            samples = Samples((witness.path,))
        else:
            suffixes = (
                topic.get("suffixes") or _suffixes_of(tools) or knowledge.load("witnesses")["code_suffixes"].split()
            )
            samples = self._samples(rule, sides, tools, suffixes, topic.get("in_tests", False))

        def reports(tool: Tool, rulebook: Rulebook) -> Iterator[Report]:
            return _reports(covering(tool, covered_by), tool, rulebook, witness.limit)

        subject = witness.subject.replace("-", " ") if witness.kind is WitnessKind.CODE else str(witness)
        is_aimed = witness.kind in (WitnessKind.CODE, WitnessKind.COMMIT)
        return ask(Question(subject, tools, reports, samples.paths, samples.made_up, violation.harm, is_aimed))

    def _ask_by_words(
        self, rule: Rule, sides: Sides, subject: str, tools: list[Tool], reports: Reports
    ) -> Iterator[Control]:
        """The rule's own words do not say which language it is about, so each tool is asked about its own files."""
        for tool in tools:
            samples = self._samples(rule, sides, [tool], _suffixes_of([tool]))
            yield from ask(Question(subject, [tool], reports, samples.paths, samples.made_up, admits_unknown=False))

    def _by_restriction(self, rule: Rule, sides: Sides) -> Iterable[Control]:
        tools = [tool for tool in self.tools if tool.facts.get("has_bans")]
        restriction = restriction_of(rule, sides) if tools else None
        if restriction is None:
            return ()

        def reports(tool: Tool, rulebook: Rulebook) -> Iterator[Report]:
            for ban in tool.once(_bans, rulebook):
                if basis := basis_for(restriction, ban):
                    yield Report(f"{ban.rule}: {ban.name}", ban.setting, basis)

        return self._ask_by_words(rule, sides, "the banned use", tools, reports)

    def _by_rule_name(self, rule: Rule, sides: Sides) -> Iterable[Control]:
        """The rule names a tool's rule or setting: "`no-floating-promises` must hold"."""
        names = literals(rule.words) + re.findall(r"\b(?:[A-Z]{1,4}\d{3,4}|no[A-Z]\w+)\b", rule.words)
        if not names or matches(knowledge.load("linting")["cues"]["about_switching"], sides.whole):
            return ()

        def named_for(tool: Tool) -> list[str]:
            bare = (name.removesuffix(": true").removesuffix(" = true") for name in names)
            return [name for name in bare if re.fullmatch(tool.facts.get("rule_names", "(?!)"), name)]

        def reports(tool: Tool, rulebook: Rulebook) -> Iterator[Report]:
            return _reports(named_for(tool), tool, rulebook, None)

        return self._ask_by_words(rule, sides, "a breach", list(filter(named_for, self.tools)), reports)


def _bans(_tool: Tool, rulebook: Rulebook) -> list[Ban]:
    return list(rulebook.bans())
