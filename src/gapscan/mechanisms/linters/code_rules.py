"""Rules about code and commits, against the rules of linters, type checkers, formatters and the like."""

import re
from collections.abc import Iterable, Iterator, Sequence
from functools import cache, cached_property
from itertools import islice

from msgspec.structs import replace

from gapscan import knowledge
from gapscan.mechanisms.base import Mechanism
from gapscan.mechanisms.linters.questions import Question, Report, Reports, ask, with_gap
from gapscan.mechanisms.linters.restrictions import Restriction, basis_for, cued, restrictions_of
from gapscan.mechanisms.linters.rulebook import ANY_WARNING, Ban, Level, Rulebook, Setting, meets
from gapscan.mechanisms.linters.samples import Samples, named_suffixes, narrowed_to, spread
from gapscan.mechanisms.linters.tools import Tool, Toolbox
from gapscan.mechanisms.runs import Run
from gapscan.model import Control, Rule, Scope, Verdict, Violation, Witness, WitnessKind
from gapscan.prose.witnesses import topics
from gapscan.prose.witnesses.cues import says
from gapscan.prose.witnesses.from_topics import scope_of
from gapscan.prose.witnesses.sides import sides_of
from gapscan.prose.witnesses.wording import literals
from gapscan.repo import folder_of

_MOST_BANS = 2000
_BARE_RULE_NAME = re.compile(r"\b(?:[A-Z]{1,4}\d{3,4}|no[A-Z]\w+)\b")
_NEEDS_ITS_OPTIONS = re.compile(r"[Rr]estricted|disallowed|TID251|depguard|forbidigo")


def covered_by(violation: Violation) -> dict[str, list[str]]:
    """For each tool, the rules that report the violation."""
    witness, linting = violation.plainest, knowledge.load("linting")
    if witness.kind is WitnessKind.CODE:
        return dict(topics().get(witness.subject, {}).get("covered_by", {}))
    if witness.kind in (WitnessKind.CHECK, WitnessKind.TASK):
        return dict(linting["checks_inside"].get(witness.subject, {}))
    return dict(linting["acts"].get(violation.topic, {}))


def _entries_for(tool: Tool, covering: dict[str, list[str]]) -> list[str]:
    return covering.get(tool.name) or covering.get(tool.facts.get("rules_like", ""), [])


def _reports(entries: Iterable[str], tool: Tool, rulebook: Rulebook, limit: int | None) -> Iterator[Report]:
    """Each entry is a rule's name, then any conditions on its options."""
    for entry in entries:
        rule, *conditions = entry.split()
        if setting := Setting(Level.WARN) if rule == ANY_WARNING else rulebook.setting(rule):
            holds = all(meets(condition, setting, tool.defaults(rule), limit) for condition in conditions)
            yield Report(rule, setting if holds else replace(setting, level=Level.OFF))


def _bans(_tool: Tool, rulebook: Rulebook) -> list[Ban]:
    return [ban for ban in islice(rulebook.bans(), _MOST_BANS) if ban.setting.level]


def _has_door(controls: Iterable[Control]) -> bool:
    return any(control.verdict is Verdict.DOOR for control in controls)


class _Inquiry:
    """One rule, put to the tools by its topics, by what it bans, and by any rule of theirs that it names."""

    def __init__(self, rule: Rule, toolbox: Toolbox) -> None:
        self.rule, self.tools, self.places = rule, toolbox.present, toolbox.places
        self.sides = sides_of(rule)

    @cached_property
    def scope(self) -> Scope:
        return scope_of(self.rule, self.sides, self.places)

    def _spread(self, scope: Scope, tools: Sequence[Tool], suffixes: Sequence[str], in_tests: bool) -> Samples:
        suffixes = suffixes or list(dict.fromkeys(suffix for tool in tools for suffix in tool.flags("suffixes")))
        in_tests = in_tests or says("about_tests", self.sides.whole)
        return spread(self.places, scope, named_suffixes(self.sides, suffixes), tools, in_tests)

    def _samples(self, violation: Violation, tools: Sequence[Tool]) -> Samples:
        witness, topic = violation.plainest, topics().get(violation.topic, {})
        if witness.kind is WitnessKind.EDIT:  # a frozen install sees a stale lock file, and no other edit of it
            forms = () if cued("hand_edits", self.sides.banned) else (witness, *violation.variants)
            return Samples(tuple(form.subject for form in forms), made_up=True)
        if "path" in topic or witness.kind is WitnessKind.COMMIT:
            return Samples((witness.path,))
        return self._spread(self.scope, tools, topic.get("suffixes", ()), topic.get("in_tests", False))

    def by_topic(self, violation: Violation) -> list[Control]:
        witness, covering = violation.plainest, covered_by(violation)
        tools = [tool for tool in self.tools if _entries_for(tool, covering)] if covering else []
        if not tools:
            return []

        def reports(tool: Tool, rulebook: Rulebook) -> Iterator[Report]:
            return _reports(_entries_for(tool, covering), tool, rulebook, witness.limit)

        is_aimed = witness.kind in (WitnessKind.CODE, WitnessKind.COMMIT)
        return ask(Question(_told(witness), tools, reports, self._samples(violation, tools), violation.harm, is_aimed))

    def _ask_each(self, subject: str, scope: Scope, tools: Iterable[Tool], reports: Reports) -> list[Control]:
        """The rule's own words do not say which language it is about, so each tool is asked about its own files."""
        questions = (Question(subject, [tool], reports, self._spread(scope, [tool], (), False)) for tool in tools)
        return [control for question in questions for control in ask(question)]

    def _restricted(self, restriction: Restriction, tools: list[Tool]) -> list[Control]:
        @cache  # most of the files that are tried share a rulebook
        def reports(tool: Tool, rulebook: Rulebook) -> list[Report]:
            linked = ((ban, basis_for(restriction, ban)) for ban in tool.once(_bans, rulebook))
            return [Report(ban.rule, ban.setting, basis) for ban, basis in linked if basis]

        scope = narrowed_to(self.places.repo, self.rule.file.scope, restriction.sources)
        return self._ask_each(str(restriction), scope, tools, reports)

    def by_restriction(self) -> list[Control]:
        tools = [tool for tool in self.tools if tool.facts.get("has_bans")]
        restrictions = restrictions_of(self.rule, self.sides) if tools else []
        answers = {str(restriction): self._restricted(restriction, tools) for restriction in restrictions}
        left_open = next((subject for subject, controls in answers.items() if not _has_door(controls)), "")
        found = [control for controls in answers.values() for control in controls]
        return [with_gap(control, left_open) if left_open else control for control in found]

    def by_rule_name(self) -> list[Control]:
        """For a rule such as "`no-floating-promises` must hold"."""
        named = dict.fromkeys(literals(self.rule.words) + _BARE_RULE_NAME.findall(self.rule.words))
        names = [re.sub(r" ?[:=] ?true$", "", name) for name in named if name and not _NEEDS_ITS_OPTIONS.search(name)]
        gives_a_number = any(violation.plainest.limit for violation in self.rule.violations)
        if not names or gives_a_number or cued("about_switching", self.sides.whole):
            return []

        def named_for(tool: Tool) -> list[str]:
            return [name for name in names if re.fullmatch(tool.facts.get("rule_names", ""), name)]

        def reports(tool: Tool, rulebook: Rulebook) -> Iterator[Report]:
            return _reports(named_for(tool), tool, rulebook, None)

        tools = list(filter(named_for, self.tools))
        return self._ask_each("a violation", self.scope, tools, reports) if tools else []


def _told(witness: Witness) -> str:
    return str(replace(witness, path=""))


class CodeRules(Mechanism):
    def controls(self, rule: Rule) -> Iterable[Control]:
        toolbox = self.survey.shared(Toolbox)
        if not toolbox.present:
            return []
        inquiry = _Inquiry(rule, toolbox)
        found = [control for violation in rule.violations for control in inquiry.by_topic(violation)]
        return found if _has_door(found) else [*found, *inquiry.by_restriction(), *inquiry.by_rule_name()]

    def runs_of(self, path: str, line: int) -> Iterable[Run]:
        """The runs of each tool that this line configures. In a shared file, that is the last section before it."""
        toolbox = self.survey.shared(Toolbox)
        sections = {tool: toolbox.configs.in_folder(folder_of(path), tool.config_names) for tool in toolbox.present}
        starts = {tool: node.line for tool, node in sections.items() if node and node.path == path}
        nearest = max((start for start in starts.values() if start <= line), default=None)
        owners = [tool for tool, start in starts.items() if nearest in (start, None)]
        return [use.run for tool in owners for use in tool.uses if use.run]
