"""Rules about code and commits, against the rules of linters, type checkers, formatters and the like."""

import re
from collections.abc import Iterable, Iterator, Sequence
from functools import cache, cached_property, partial
from itertools import islice

from msgspec.structs import replace

from gapscan import knowledge
from gapscan.knowledge import Table
from gapscan.mechanisms.base import Mechanism
from gapscan.mechanisms.linters.ban_links import Ground, basis_for, with_usual_folders
from gapscan.mechanisms.linters.mentions import mentions_in, quoted_setting
from gapscan.mechanisms.linters.messages import Gist, gist_of, restates, topics_in
from gapscan.mechanisms.linters.questions import Question, Report, Reports, ask, with_gap
from gapscan.mechanisms.linters.restrictions import Restriction, Shape, cued, parts_of, restrictions_of
from gapscan.mechanisms.linters.rule_titles import Titles
from gapscan.mechanisms.linters.rulebook import ANY_WARNING, Ban, Level, Rulebook, Setting, meets
from gapscan.mechanisms.linters.samples import Samples, named_suffixes, narrowed_to, one_of_each_folder, spread
from gapscan.mechanisms.linters.tools import Tool, Toolbox
from gapscan.mechanisms.runs import Run
from gapscan.model import Basis, Control, Rule, Scope, Verdict, Violation, Witness, WitnessKind
from gapscan.prose.witnesses import Places, topics
from gapscan.prose.witnesses.cues import matches, says
from gapscan.prose.witnesses.from_topics import scope_of
from gapscan.prose.witnesses.sides import Sides, sides_of
from gapscan.prose.witnesses.wording import Wording
from gapscan.repo import folder_of, is_foreign

_MOST_BANS = 2000
_MOST_LOCK_FILES = 4
_STRETCH = 12  # words, within which all of a cue must stand
_LONGEST_LABEL = 6  # words
_TOKEN = re.compile(r"(?:`[^`]*`|\S)+")
_NEW_CLAUSE = re.compile(r"; (?=(?:it|they|this|that) )|, (?=no )")
_LOCK_FILE = re.compile(r"[\w-]+\.lock\b")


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

    @cached_property
    def gist(self) -> Gist:
        return gist_of(self.sides)

    def _spread(self, scope: Scope, tools: Sequence[Tool], suffixes: Sequence[str], in_tests: bool) -> Samples:
        suffixes = suffixes or list(dict.fromkeys(suffix for tool in tools for suffix in tool.flags("suffixes")))
        in_tests = in_tests or (says("about_tests", self.sides.whole) and not cued("beyond_tests", self.sides.whole))
        return spread(self.places, scope, named_suffixes(self.sides, suffixes), tools, in_tests)

    def _samples(self, violation: Violation, tools: Sequence[Tool]) -> Samples:
        witness, topic = violation.plainest, topics().get(violation.topic, {})
        if "path" in topic or witness.kind is WitnessKind.COMMIT:
            return Samples((witness.path,))
        return self._spread(self.scope, tools, topic.get("suffixes", ()), topic.get("in_tests", False))

    def by_topic(self, violation: Violation) -> list[Control]:
        witness, covering = violation.plainest, covered_by(violation)
        tools = [tool for tool in self.tools if _entries_for(tool, covering)] if covering else []
        is_aimed = witness.kind in (WitnessKind.CODE, WitnessKind.COMMIT)
        topic = topics().get(witness.subject if witness.kind is WitnessKind.CODE else violation.topic)
        if not tools or (is_aimed and topic and not _is_stated_together(topic, self.sides)):
            return []

        def reports(tool: Tool, rulebook: Rulebook) -> Iterator[Report]:
            return _reports(_entries_for(tool, covering), tool, rulebook, witness.limit)

        return ask(Question(_told(witness), tools, reports, self._samples(violation, tools), violation.harm, is_aimed))

    def _ask_each(self, subject: str, scope: Scope, tools: Iterable[Tool], reports: Reports) -> list[Control]:
        """The rule's own words do not say which language it is about, so each tool is asked about its own files."""
        questions = (Question(subject, [tool], reports, self._spread(scope, [tool], (), False)) for tool in tools)
        return [control for question in questions for control in ask(question)]

    def _restricted(self, restriction: Restriction, tool: Tool) -> list[Control]:
        whole = self.rule.file.scope
        sources = with_usual_folders(restriction.sources)
        layers = frozenset(part for name in (*sources, whole.folder, *whole.globs) for part in parts_of(name))
        scope = narrowed_to(self.places, whole, sources, tool.flags("suffixes"))
        is_any_layer = restriction.shape in (Shape.LAYERED, Shape.ENTRANCE)
        is_singled_out = scope != Scope() or is_any_layer
        everywhere = partial(tool.once, _banned_everywhere, self.places) if is_singled_out else None
        ground = Ground(layers, partial(tool.once, _folder_names, self.places), everywhere)

        @cache  # most of the files that are tried share a rulebook
        def reports(tool: Tool, rulebook: Rulebook) -> list[Report]:
            linked = ((ban, basis_for(restriction, ban, ground)) for ban in tool.once(_bans, rulebook))
            return [Report(ban.rule, ban.setting, basis) for ban, basis in linked if basis]

        if is_any_layer:
            samples = Samples(tool.once(one_of_each_folder, self.places, whole), made_up=True)
            return ask(Question(str(restriction), [tool], reports, samples))
        found = self._ask_each(str(restriction), scope, [tool], reports)
        if not found and restriction.is_inherited and scope != whole:
            return self._restricted(replace(restriction, sources=()), tool)
        return found

    def by_restriction(self) -> list[Control]:
        tools = [tool for tool in self.tools if tool.facts.get("has_bans")]
        answers: dict[str, list[Control]] = {}
        for restriction in restrictions_of(self.rule, self.sides) if tools else ():
            if not _has_door(controls := answers.setdefault(str(restriction), [])):
                controls += [control for tool in tools for control in self._restricted(restriction, tool)]
        left_open = next((subject for subject, controls in answers.items() if not _has_door(controls)), "")
        found = [control for controls in answers.values() for control in controls]
        return [with_gap(control, left_open) if left_open else control for control in found]

    def by_message(self) -> list[Control]:
        """A ban whose message is on the rule's topic, or says the same in other words."""
        banning = (tool for tool in self.tools if tool.facts.get("has_bans"))
        explained = {
            tool: bans for tool in banning if (bans := tool.once(_explained, self.places, self.rule.file.scope))
        }
        if not explained:
            return []
        on_code = {one.topic for one in self.rule.violations if one.plainest.kind is WitnessKind.CODE}
        has_direction = cued("imports", self.sides.banned)  # which shared words do not show

        def is_linked(ban: Ban) -> bool:
            is_on_topic = bool(on_code) and not ban.origin and not on_code.isdisjoint(topics_in(ban.message))
            name = "" if ban.is_expression else ban.name
            return is_on_topic or (not (ban.origin and has_direction) and restates(ban.message, name, self.gist))

        linked = {tool: {(ban.name, ban.message) for ban in bans if is_linked(ban)} for tool, bans in explained.items()}

        def reports(tool: Tool, rulebook: Rulebook) -> Iterator[Report]:
            bans = (ban for ban in tool.once(_bans, rulebook) if (ban.name, ban.message) in linked[tool])
            return (Report(ban.rule, ban.setting, Basis.INFERRED) for ban in bans)

        tools = [tool for tool in linked if linked[tool]]
        return self._ask_each("a violation", self.scope, tools, reports) if tools else []

    def by_title(self) -> list[Control]:
        """For a rule that no topic knows. A topic says exactly which lint rules cover it, and with which options."""
        if any(map(covered_by, self.rule.violations)) or cued("other_act", self.sides.banned):
            return []
        titled = (tool for tool in self.tools if tool.facts.get("has_bans"))
        indexes = {tool: tool.once(_titles, self.places, self.rule.file.scope) for tool in titled}
        names = {tool: found for tool, titles in indexes.items() if (found := titles.saying(self.sides, self.gist))}

        def reports(tool: Tool, rulebook: Rulebook) -> Iterator[Report]:
            return (replace(report, basis=Basis.INFERRED) for report in _reports(names[tool], tool, rulebook, None))

        return self._ask_each("a violation", self.scope, names, reports) if names else []

    def by_mention(self) -> list[Control]:
        """For "`no-floating-promises` must hold", "Clippy at pedantic" and "`printWidth: 100`"."""
        if cued("about_switching", self.sides.whole):
            return []
        mentions = mentions_in(self.sides)
        gives_a_number = any(violation.plainest.limit for violation in self.rule.violations)
        names = {tool: [] if gives_a_number else mentions.rules_of(tool) for tool in self.tools}

        def reports(tool: Tool, rulebook: Rulebook) -> Iterator[Report]:
            return _reports(names[tool], tool, rulebook, None)

        def settings(tool: Tool, rulebook: Rulebook) -> Iterator[Report]:
            style = rulebook.setting("format") or rulebook.setting("floor")
            config = tool.configs.document(style.at.path) if style and style.at else None
            for key, value in mentions.settings:
                if config and (setting := quoted_setting(tool, config, key, value)):
                    yield Report(key, setting)

        naming = [tool for tool in self.tools if names[tool]]
        quoting = [tool for tool in self.tools if mentions.settings and "setting_names" in tool.facts]
        questions = ((naming, reports), (quoting, settings))
        return [
            one
            for tools, asked in questions
            if tools
            for one in self._ask_each("a violation", self.scope, tools, asked)
        ]

    def by_lock_file(self) -> list[Control]:
        """A frozen install sees a stale lock file, and no other edit of it."""
        tool = next((tool for tool in self.tools if "frozen" in tool.facts), None)
        cues = knowledge.load("linting")["cues"]["lock_file_current"]
        if not tool or not matches(cues, self.sides.whole) or not _stand_together(cues, self.sides.whole):
            return []
        head, dash, _ = self.sides.whole.text.partition(" — ")
        if dash and len(head.split()) > _LONGEST_LABEL and not matches(cues, Wording(head)):
            return []  # only the explanation speaks of it
        if cued("hand_edits", self.sides.ban) and not cued("keeps_current", self.sides.whole):
            return []
        named = [name for name in tool.facts["frozen"] if name in self.sides.whole.text]
        named = named or _LOCK_FILE.findall(self.rule.passage or self.rule.text)
        paths = [path for path in tool.repo.named(*(named or tool.facts["frozen"])) if not is_foreign(path)]
        samples = Samples(tuple(sorted(paths, key=len)[:_MOST_LOCK_FILES]), made_up=True)
        return ask(Question("a stale lock file", [tool], partial(_reports, ["frozen"], limit=None), samples))


def _rulebooks(tool: Tool, places: Places, scope: Scope) -> list[Rulebook]:
    return _rulebooks_for(tool, spread(places, scope, tool.flags("suffixes"), [tool], in_tests=False).paths)


def _rulebooks_for(tool: Tool, paths: Iterable[str]) -> list[Rulebook]:
    found = (tool.rulebook(use, path) for path in paths for use in tool.uses or filter(None, [tool.by_hand(path)]))
    return list(dict.fromkeys(filter(None, found)))


def _banned_everywhere(tool: Tool, places: Places) -> frozenset[str]:
    rulebooks = _rulebooks_for(tool, tool.once(one_of_each_folder, places, Scope()))
    names = [frozenset(ban.name for ban in tool.once(_bans, rulebook)) for rulebook in rulebooks]
    return frozenset.intersection(*names) if names else frozenset()


def _folder_names(tool: Tool, places: Places) -> frozenset[str]:
    folders = set(map(folder_of, places.code_files(Scope(), tool.flags("suffixes"), in_tests=False)))
    return frozenset(part for folder in folders for part in parts_of(folder))


def _explained(tool: Tool, places: Places, scope: Scope) -> list[Ban]:
    """The bans in the scope that have a message, each once. Few rules match one, and only those are put to the tool."""
    rulebooks = tool.once(_rulebooks, places, scope)
    bans = (ban for rulebook in rulebooks for ban in tool.once(_bans, rulebook) if ban.message)
    return list({(ban.name, ban.message, ban.origin): ban for ban in bans}.values())


def _titles(tool: Tool, places: Places, scope: Scope) -> Titles:
    names: dict[str, str] = {}
    for rulebook in tool.once(_rulebooks, places, scope):
        names.update(rulebook.names())
    return Titles(names, tool.facts.get("names_faults", False))


def _stand_together(cues: Sequence[str], wording: Wording) -> bool:
    """In a long sentence, the words of a cue may each belong to something else."""
    for clause in _NEW_CLAUSE.split(wording.text):
        tokens = _TOKEN.findall(clause)
        stretches = (" ".join(tokens[start : start + _STRETCH]) for start in range(max(len(tokens) - _STRETCH, 0) + 1))
        if any(matches(cues, Wording(text, wording.spanish)) for text in stretches):
            return True
    return False


def _is_stated_together(topic: Table, sides: Sides) -> bool:
    cues = [*topic["cues"], *topic.get("order_cues", ())]
    if len(_TOKEN.findall(sides.whole.text)) <= _STRETCH or not matches(cues, sides.whole):
        return True  # a contract may give a rule its topic
    return _stand_together(cues, sides.whole)


def _told(witness: Witness) -> str:
    return str(replace(witness, path=""))


class CodeRules(Mechanism):
    def controls(self, rule: Rule) -> Iterable[Control]:
        toolbox = self.survey.shared(Toolbox)
        if not toolbox.present:
            return []
        inquiry = _Inquiry(rule, toolbox)
        found = [control for violation in rule.violations for control in inquiry.by_topic(violation)]
        ways = (inquiry.by_restriction, inquiry.by_mention, inquiry.by_message, inquiry.by_title, inquiry.by_lock_file)
        for way in ways:
            found += [] if _has_door(found) else way()
        return found

    def runs_of(self, path: str, line: int) -> Iterable[Run]:
        """The runs of each tool that this line configures. In a shared file, that is the last section before it."""
        toolbox = self.survey.shared(Toolbox)
        sections = {tool: toolbox.configs.in_folder(folder_of(path), tool.config_names) for tool in toolbox.present}
        starts = {tool: node.line for tool, node in sections.items() if node and node.path == path}
        nearest = max((start for start in starts.values() if start <= line), default=None)
        owners = [tool for tool, start in starts.items() if nearest in (start, None)]
        return [use.run for tool in owners for use in tool.uses if use.run]
