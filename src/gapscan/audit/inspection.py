"""Putting each rule to every mechanism."""

import os
from collections.abc import Callable, Iterable, Sequence
from contextlib import AbstractContextManager, nullcontext, suppress
from functools import cached_property

from msgspec.structs import replace

from gapscan.audit import second_core
from gapscan.model import (
    Basis,
    Control,
    Finding,
    Force,
    Guard,
    InstructionFile,
    Report,
    Rule,
    Scope,
    Shortcut,
    Stakes,
    Truth,
    Verdict,
    no,
)
from gapscan.prose.discovery import discover
from gapscan.prose.reading import rules_of
from gapscan.prose.witnesses import Places, topic_violation, topics, with_violations
from gapscan.repo import Node, Repo
lazy from gapscan.mechanisms.base import Mechanism, Survey
lazy from gapscan.mechanisms.pipelines.owners import owner_of, ownerships
lazy from gapscan.mechanisms.pipelines.walk import runs
lazy from gapscan.mechanisms.registry import registered

SHORTCUTS = ("vacuous-assert", "unsourced-fixture", "blanket-suppression", "swallowed-exception", "unbounded-retry")
MOST_CONTROLS = 5  # for one rule; a test that forty jobs run is no news after the first few
_BINDING_ORDER = {Truth.YES: 0, Truth.UNKNOWN: 1, Truth.NO: 1}

type Found = dict[int, list[Control]]  # for one rule, by each mechanism's place in the survey


def strongest_first(controls: Iterable[Control]) -> tuple[Control, ...]:
    def weakness(control: Control) -> tuple[int, ...]:
        return (
            control.verdict.weakness,
            list(Basis).index(control.basis),
            not control.properties.timely.is_yes,
            _BINDING_ORDER[control.questions.binding.answer],
            control.properties.complete.is_no,
            control.stage.order,
            len(control.evidence),
        )

    return tuple(sorted(dict.fromkeys(controls), key=weakness)[:MOST_CONTROLS])


def _with_open_parts_named(rule: Rule, controls: list[Control]) -> list[Control]:
    """A door for only some of the things that a rule covers is not complete."""
    stopped = {witness for control in controls if control.verdict is Verdict.DOOR for witness in control.stopped}
    parts = [str(violation.plainest) for violation in rule.violations]
    open_parts = tuple(part for part in parts if part not in stopped)
    if not open_parts or len(open_parts) == len(parts):
        return controls
    partial = no(f"nothing stops the rest of the rule: {', '.join(open_parts)}")
    return [
        replace(control, properties=replace(control.properties, complete=partial), passed=control.passed + open_parts)
        if control.verdict is Verdict.DOOR and not control.properties.complete.is_no
        else control
        for control in controls
    ]


def _in_order[T](by_place: dict[int, list[T]]) -> list[T]:
    return [answer for place in sorted(by_place) for answer in by_place[place]]


def _with_controls(rule: Rule, by_mechanism: Found) -> Rule:
    told = rule.file.told
    found = [
        control
        for control in _in_order(by_mechanism)
        if not (told and control.agents) or told.intersection(control.agents)
    ]
    if not found:
        return rule
    controls = strongest_first(_with_open_parts_named(rule, found))
    fix = controls[0].fix or ("" if controls[0].verdict is Verdict.DOOR else rule.fix)
    return replace(rule, controls=controls, checkable=True, fix=fix)


class Inspection:
    """A repo's rules and mechanisms, before any contract is applied."""

    def __init__(
        self,
        repo: Repo,
        include: Sequence[str] = (),
        server_rules: Node | None = None,
        managed_settings: tuple[Node, ...] = (),
        *,
        parallel: bool = False,
        standing_only: bool = False,
    ) -> None:
        self.repo = repo
        self._places = Places(repo)
        self._sources = discover(repo, include)
        self._standing_only = standing_only
        self._given = server_rules, managed_settings
        self._is_parallel = parallel and bool(self._sources) and second_core.is_available(repo)

    @cached_property
    def survey(self) -> Survey:
        survey = Survey(self.repo, tuple(source.file for source in self._sources), *self._given)
        survey.mechanisms.extend(kind(survey) for kind in registered())
        return survey

    def _meanwhile[T](self, work: Callable[[], T]) -> AbstractContextManager[Callable[[], T]]:
        return second_core.meanwhile(work, self.repo) if self._is_parallel else nullcontext(work)

    def _answers[T](self, mechanism: Mechanism, ask: Callable[[Mechanism], Iterable[T]], about: str) -> list[T]:
        answers: list[T] = []
        try:
            answers.extend(ask(mechanism))
        except Exception as error:  # a fault of gapscan's own costs one mechanism's answer, not the scan
            if os.environ.get("GAPSCAN_DEBUG"):
                raise
            fault = f"internal error in {type(mechanism).__name__} ({type(error).__name__}); please report it"
            self.repo.skip(about, fault, vital=True)
        return answers

    def _by_place[T](
        self,
        ask: Callable[[Mechanism], Iterable[T]],
        about: str,
        is_asked: Callable[[Mechanism], bool] = lambda _: True,
    ) -> dict[int, list[T]]:
        return {
            place: answers
            for place, mechanism in enumerate(self.survey.mechanisms)
            if is_asked(mechanism) and (answers := self._answers(mechanism, ask, about))
        }

    def _controls(self, rule: Rule, *, apart: bool) -> Found:
        is_wanted = rule.file.standing or not self._standing_only

        def is_asked(mechanism: Mechanism) -> bool:
            """One that has findings may come upon them as it answers."""
            return mechanism.works_apart is apart and (is_wanted or mechanism.has_findings)

        return self._by_place(lambda mechanism: mechanism.controls(rule), rule.path, is_asked)

    def judged(self, rule: Rule) -> Rule:
        """The rule with its controls in this repo. It may come from another commit."""
        rule = replace(rule, controls=())
        return _with_controls(rule, self._controls(rule, apart=False) | self._controls(rule, apart=True))

    def _share(self, rules: Sequence[Rule], *, apart: bool) -> tuple[list[Found], dict[int, list[Guard]]]:
        """What one of the two processes works out."""
        controls = [self._controls(rule, apart=apart) for rule in rules]
        return controls, self._by_place(lambda mechanism: mechanism.guards(), ".", lambda one: one.works_apart is apart)

    def _judged_and_guards(self, rules: Sequence[Rule]) -> tuple[list[Rule], list[Guard]]:
        with self._meanwhile(lambda: self._share(rules, apart=True)) as other_share:
            (ours, our_guards), (theirs, their_guards) = self._share(rules, apart=False), other_share()
        judged = [_with_controls(rule, one | other) for rule, one, other in zip(rules, ours, theirs, strict=True)]
        return judged, _in_order(our_guards | their_guards)

    def _rule_on(self, name: str) -> Rule:
        topic = topics()[name]
        agents = tuple(sorted({agent for file in self.survey.files if file.standing for agent in file.agents}))
        return Rule(
            id=name,
            file=InstructionFile("", agents),
            line=1,
            end_line=1,
            text=topic["title"],
            force=Force(topic.get("force", "order")),
            stakes=Stakes(topic.get("stakes", "style")),
            violations=(topic_violation(name, topic, Scope(), self._places),),
            fix=topic.get("fix", ""),
        )

    def about_topic(self, name: str) -> Rule:
        """The verdict that a rule on this topic would get, whether or not the repo has one."""
        return self.judged(self._rule_on(name))

    def _stated_rules(self) -> list[Rule]:
        return [with_violations(rule, self._places) for rule in rules_of(self.repo, self._sources)]

    def _owners(self) -> tuple[str, ...]:
        main_file = min(
            (file.path for file in self.survey.files), key=lambda path: path.count("/"), default="AGENTS.md"
        )
        ownership = owner_of(ownerships(self.repo), main_file)
        return tuple(ownership.owners) if ownership else ()

    @cached_property
    def report(self) -> Report:
        with self._meanwhile(self._stated_rules) as reading:
            survey = self.survey
            with suppress(Exception):  # each mechanism that needs them meets the same fault, and reports it
                runs(survey)  # before the next fork, since both processes need them
            about_shortcuts = [self._rule_on(name) for name in SHORTCUTS if name in topics()]
            stated = reading()
        judged, guards = self._judged_and_guards([*stated, *about_shortcuts])
        rules, shortcuts = _repeats_settled(judged[: len(stated)]), judged[len(stated) :]
        findings = _in_order(self._by_place(lambda mechanism: mechanism.findings(rules), "."))
        return Report(
            origin=self.repo.store.origin,
            files=self.survey.files,
            rules=rules,
            findings=_each_once(findings),
            guards=tuple(dict.fromkeys(guards)),
            shortcuts=tuple(Shortcut(rule.id, rule.controls, rule.fix) for rule in shortcuts),
            owners=self._owners(),
            not_read=self.repo.not_read,
        )


def _repeats_settled(rules: list[Rule]) -> tuple[Rule, ...]:
    """A repeat whose verdict differs, as it may for another agent or folder, counts by itself."""
    first_with: dict[tuple[str, Verdict], str] = {
        (rule.id, rule.verdict): rule.id for rule in rules if not rule.same_as
    }
    settled = []
    for rule in rules:
        counts = first_with.setdefault((rule.same_as or rule.id, rule.verdict), rule.id)
        same_as = "" if counts == rule.id else counts
        settled.append(rule if same_as == rule.same_as else replace(rule, same_as=same_as))
    return tuple(settled)


def _each_once(findings: list[Finding]) -> tuple[Finding, ...]:
    unique: dict[tuple[str, str, int, str], Finding] = {}
    for finding in findings:
        unique.setdefault((finding.check, finding.path, finding.line, finding.subject), finding)
    return tuple(unique.values())
