"""Agents' hooks and permissions as a mechanism."""

from collections import defaultdict
from collections.abc import Iterator, Sequence
from functools import cached_property

from msgspec.structs import replace

from gapscan.mechanisms.agents.actions import Act, actions_for
from gapscan.mechanisms.agents.controls import Controls
from gapscan.mechanisms.agents.dead_guards import faults_in_script
from gapscan.mechanisms.agents.deeds import Deeds
from gapscan.mechanisms.agents.entries import Entries
from gapscan.mechanisms.agents.gates import Gate
from gapscan.mechanisms.agents.grants import broad_grants
from gapscan.mechanisms.agents.hook_gates import HookGate
from gapscan.mechanisms.agents.inference import Inference, forbids_all_edits
from gapscan.mechanisms.agents.instructions import Unloaded
from gapscan.mechanisms.agents.links import Link, is_particular, is_sure, link, may_know, may_name, tool_links
from gapscan.mechanisms.agents.responses import Effect, Fault
from gapscan.mechanisms.agents.setup import Setup, read_setup
from gapscan.mechanisms.agents.stand_ins import banned_names, changes_of_keys, other_forms, use_of
from gapscan.mechanisms.base import Mechanism, Survey
from gapscan.mechanisms.runs import Entry, Run
from gapscan.model import Control, Finding, Guard, InstructionFile, Rule, Violation, Witness, WitnessKind, yes
from gapscan.prose.witnesses import Places

_ANY_EDIT = Violation(Witness(WitnessKind.EDIT, "src/any-file.txt"))


def _works_as_borrowed(door: Link, gates: list[Gate]) -> bool:
    """It is no door if it fails the agent that it was written for, under which its faults are told."""
    owners = [gate for gate in gates if gate.source.path == door.gate.source.path and not gate.source.is_borrowed]
    return door.response.effect.stops and (not owners or any(gate.ask(door.action).effect.stops for gate in owners))


class AgentGuards(Mechanism):
    def __init__(self, survey: Survey) -> None:
        super().__init__(survey)
        self._governing: dict[InstructionFile, list[Gate]] = {}
        self._met: dict[Fault, None] = {}  # faults that a rule's witness brought to light

    @cached_property
    def _setup(self) -> Setup:
        return self.survey.shared(read_setup)

    @cached_property
    def _controls(self) -> Controls:
        return Controls(self._setup)

    @cached_property
    def _inference(self) -> Inference:
        return Inference(self.survey, self._setup.hooks)

    @cached_property
    def _places(self) -> Places:
        return Places(self.repo)

    @cached_property
    def _deeds(self) -> Deeds:
        return Deeds(self._setup, self._places)

    def entries(self) -> Iterator[Entry]:
        entries = Entries(self._controls.qualities)
        for gate in self._setup.hooks:
            yield from entries.of(gate)

    def runs_of(self, path: str, line: int) -> Iterator[Run]:
        entries = Entries(self._controls.qualities)
        for gate in self._setup.hooks:
            at = gate.hook.at
            if path in gate.program.files or (path == at.path and line in (0, at.line)):
                trigger = entries.trigger(gate, gate.stage, list(gate.wiring_faults))
                yield Run(trigger, (path,), "", (at,), lambda: yes("the contract says that it refuses"), script=path)

    def controls(self, rule: Rule) -> Iterator[Control]:
        if rule.file not in self._governing:
            self._governing[rule.file] = [gate for gate in self._setup.gates if gate.source.governs(rule)]
        gates = self._governing[rule.file]
        if not gates:
            return
        self._setup.effort.turn_to(rule)
        links = self._links(gates, rule)
        for best, *others in links.values():
            self._met |= dict.fromkeys(filter(None, (*best.response.faults, best.response.flaw)))
            control = self._controls.of(rule, best)
            doors = [one for one in others if one.response.effect.stops and not one.response.faults]
            also = (str(one.violation.plainest) for one in doors if one.violation)
            yield replace(control, stopped=(*control.stopped, *also))
        for found in self._inference.links(rule, set(links)):
            yield self._controls.of(rule, found)

    def _links(self, gates: list[Gate], rule: Rule) -> dict[Gate, list[Link]]:
        """For each gate that is aimed at any of the rule's violations, its links, strongest first."""
        violations = rule.violations
        if not violations and forbids_all_edits(rule):
            violations, gates = (_ANY_EDIT,), [gate for gate in gates if gate.source.within]
        found = list(tool_links(gates, rule))
        for violation in violations:
            plain = self._links_to(violation, gates, rule)
            found += plain
            if rule.file.standing and not plain:
                found += self._links_to_other_forms(violation, gates, rule)
        if rule.file.standing and not found:
            found += self._links_to_names(gates, rule)
        if rule.file.standing and not any(one.response.effect.stops for one in found):
            found += self._links_to_deeds(gates, rule)
        links: dict[Gate, list[Link]] = defaultdict(list)
        for one in sorted(found, key=lambda one: (bool(one.response.faults), one.response.effect.weakness)):
            if not one.gate.source.is_borrowed or _works_as_borrowed(one, gates):
                links[one.gate].append(one)
        return links

    def _links_to(self, violation: Violation, gates: list[Gate], rule: Rule) -> list[Link]:
        ways = actions_for(violation.plainest, self.repo)
        return list(filter(None, (link(gate, rule, violation, ways, self.repo) for gate in gates))) if ways else []

    def _links_to_other_forms(self, violation: Violation, gates: list[Gate], rule: Rule) -> list[Link]:
        for form in other_forms(violation):
            likely = [gate for gate in gates if may_know(gate, form.plainest)]
            if found := [one for one in self._links_to(form, likely, rule) if is_particular(one, form)]:
                return found
        return []

    def _links_to_deeds(self, gates: list[Gate], rule: Rule) -> Iterator[Link]:
        for deed in self._deeds.violations(rule):
            yield from filter(is_sure, self._links_to(deed, [gate for gate in gates if may_name(gate, deed)], rule))

    def _links_to_names(self, gates: list[Gate], rule: Rule) -> Iterator[Link]:
        hooks = [gate for gate in gates if isinstance(gate, HookGate) and Act.WRITE in gate.acts_of_interest]
        if not hooks or "`" not in rule.words:
            return
        for change in changes_of_keys(rule, self._places):
            likely = [gate for gate in hooks if gate.spells(change.plainest.subject)]
            yield from filter(is_sure, self._links_to(change, list(likely), rule))
        for name in banned_names(rule):
            if likely := [gate for gate in hooks if gate.spells(name)]:
                found = self._links_to(use_of(name, rule, self._places), list(likely), rule)
                yield from (one for one in found if one.response.effect is not Effect.UNKNOWN)

    def findings(self, rules: Sequence[Rule]) -> Iterator[Finding]:
        self._setup.effort.turn_to_findings()
        own = [gate for gate in self._setup.gates if not gate.source.is_borrowed and not gate.source.is_managed]
        faults = [fault for gate in own for fault in gate.faults()]
        faults += [fault for gate in self._setup.hooks if gate in own for fault in faults_in_script(gate)]
        by_place = {
            (fault.cause, fault.at.path, fault.at.line, fault.subject): fault for fault in (*self._met, *faults)
        }
        yield from (fault.finding() for fault in by_place.values() if fault.certain)
        yield from Unloaded(self.survey, rules)
        yield from broad_grants(self._setup, rules)

    def guards(self) -> Iterator[Guard]:
        for gate in self._setup.gates:
            yield from gate.guards()
