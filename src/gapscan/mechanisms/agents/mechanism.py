"""Agents' hooks and permissions as a mechanism."""

from collections.abc import Iterator, Sequence
from dataclasses import replace
from functools import cached_property

from gapscan.mechanisms.agents.controls import Controls
from gapscan.mechanisms.agents.dead_guards import faults_in_script
from gapscan.mechanisms.agents.entries import Entries
from gapscan.mechanisms.agents.gates import Gate
from gapscan.mechanisms.agents.grants import broad_grants
from gapscan.mechanisms.agents.inference import Inference, forbids_all_edits
from gapscan.mechanisms.agents.instructions import Unloaded
from gapscan.mechanisms.agents.links import Link, link, tool_links
from gapscan.mechanisms.agents.responses import Fault
from gapscan.mechanisms.agents.setup import Setup, read_setup
from gapscan.mechanisms.base import Mechanism, Survey
from gapscan.mechanisms.runs import Entry, Run
from gapscan.model import Control, Finding, Guard, InstructionFile, Rule, Violation, Witness, WitnessKind, yes

_ANY_EDIT = Violation(Witness(WitnessKind.EDIT, "src/any-file.txt"))


def _works_only_by_accident(door: Link, links: dict[Gate, list[Link]]) -> bool:
    """Whether a borrowed hook fails the agent that it was written for, which is told the rule too."""
    source = door.gate.source
    owners = [gate for gate in links if gate.source.path == source.path and not gate.source.is_borrowed]
    return source.is_borrowed and bool(owners) and not any(gate.ask(door.action).effect.stops for gate in owners)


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
        links = {gate: self._links(gate, rule) for gate in gates}
        for best, *others in filter(None, links.values()):
            if _works_only_by_accident(best, links):
                continue
            self._met |= dict.fromkeys(filter(None, (*best.response.faults, best.response.flaw)))
            control = self._controls.of(rule, best)
            doors = [one for one in others if one.response.effect.stops and not one.response.faults]
            also = (str(one.violation.plainest) for one in doors if one.violation)
            yield replace(control, stopped=(*control.stopped, *also))
        for found in self._inference.links(rule, {gate for gate in gates if links[gate]}):
            yield self._controls.of(rule, found)

    def _links(self, gate: Gate, rule: Rule) -> list[Link]:
        """One for each of the rule's violations that the gate is aimed at, strongest first."""
        violations = rule.violations or ((_ANY_EDIT,) if gate.source.within and forbids_all_edits(rule) else ())
        links = [one for violation in violations if (one := link(gate, rule, violation, self.repo))]
        links += tool_links(gate, rule)
        if gate.source.is_borrowed:  # its faults are told under the agent that it was written for
            links = [one for one in links if one.response.effect.stops]
        return sorted(links, key=lambda one: (bool(one.response.faults), one.response.effect.weakness))

    def findings(self, rules: Sequence[Rule]) -> Iterator[Finding]:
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
