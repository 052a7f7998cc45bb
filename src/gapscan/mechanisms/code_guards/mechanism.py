"""Guards in the program, as controls at stage `run`."""

from collections.abc import Iterator
from functools import cached_property

from msgspec.structs import replace

from gapscan.mechanisms.answers import NO_TEST, all_of, timely
from gapscan.mechanisms.base import Mechanism
from gapscan.mechanisms.code_guards.constraints import Constraint, constraints, links_by_column, shapes_asked_for
from gapscan.mechanisms.code_guards.guards import CodeGuard, Complaint, complaints
from gapscan.mechanisms.code_guards.proofs import proof_of
from gapscan.mechanisms.code_guards.reach import Callers, Reach
from gapscan.mechanisms.own_checks.checks import Check
from gapscan.mechanisms.own_checks.demands import Demand, demand_of
from gapscan.mechanisms.own_checks.idioms import idiom
from gapscan.mechanisms.own_checks.index import Index
from gapscan.mechanisms.own_checks.linking import Link, Linker
from gapscan.mechanisms.own_checks.places import Layout
from gapscan.mechanisms.own_checks.suites import Suites
from gapscan.mechanisms.own_checks.words import strong, terms
from gapscan.model import Answer, Basis, Control, ControlKind, Properties, Questions, Rule, Stage, no, unknown, yes
from gapscan.repo import is_under

MAX_CANDIDATES = 12  # complaints that one rule is compared with


class CodeGuards(Mechanism):
    works_apart = True

    @cached_property
    def index(self) -> Index[Complaint | Check]:
        index: Index[Complaint | Check] = Index()
        for complaint in complaints(self.survey):
            index.add(complaint, terms(f"{complaint.message} {complaint.file.path}"))
        for constraint in self.constraints:
            index.add(constraint.check, terms(constraint.check.title))
        return index

    @cached_property
    def constraints(self) -> list[Constraint]:
        return constraints(self.repo)

    @cached_property
    def linker(self) -> Linker:
        return Linker(self.survey.shared(Layout.of), self.index.weigh)

    @cached_property
    def callers(self) -> Callers:
        return Callers(self.repo)

    def controls(self, rule: Rule) -> Iterator[Control]:
        demand = demand_of(rule)
        links = list(self.links(demand)) if _may_be_guarded(demand) else []
        if not demand.is_about_the_work and (shapes := shapes_asked_for(demand)):
            links += ((link, None) for link in links_by_column(demand, shapes, self.constraints))
        for link, guard in sorted(links, key=lambda pair: -pair[0].strength)[:2]:
            yield (
                self._guard_control(demand, link, guard)
                if guard
                else _control(demand, link, Reach(link.check.sees), NO_TEST)
            )

    def links(self, demand: Demand) -> Iterator[tuple[Link, CodeGuard | None]]:
        core = strong(demand.core)
        for entry, words in self.index.sharing(demand.terms, most=MAX_CANDIDATES):
            if len(words & demand.terms) < 2 or len(words & core) * 2 < len(core):
                continue
            guard = entry.file.guard_saying(entry.message) if isinstance(entry, Complaint) else None
            check = guard.check if guard else entry
            if not isinstance(check, Check) or not is_under(check.at.path, demand.rule.file.scope.folder):
                continue
            if link := self.linker.link(demand, check):
                yield link, guard

    def _guard_control(self, demand: Demand, link: Link, guard: CodeGuard) -> Control:
        reach = self.callers.reach(guard.source, guard.refusal.row, guard.refusal.body)
        control = _control(demand, link, reach, proof_of(guard, self.survey.shared(Suites)))
        if switch := idiom("guards.switch").search(f"{guard.refusal.conditions}\n{guard.check.code}"):
            binding = no(f"`{switch[0]}` switches it off", guard.check.at)
            return replace(control, questions=replace(control.questions, binding=binding))
        return control


def _may_be_guarded(demand: Demand) -> bool:
    return (demand.is_a_duty or demand.is_about_starting) and not demand.is_about_the_work


def _control(demand: Demand, link: Link, reach: Reach, tested: Answer) -> Control:
    check = link.check
    read = all_of(yes(link.why, check.at), check.sees, reach.reached)
    refuses = (
        no("it never sees the violation", read.at) if read.is_no else all_of(check.fails, reach.lost or check.fails)
    )
    if read.is_no:
        fix = "Call the guard at the start of the program's entry point."
    else:
        fix = "Raise or exit here, and let the error end the program." if refuses.is_no else ""
    return Control(
        kind=ControlKind.CODE_GUARD,
        stage=Stage.RUN,
        evidence=tuple(dict.fromkeys((*reach.chain, check.at))),
        questions=Questions(
            read, refuses, unknown("it has no switch, but an agent that may edit its file can remove it")
        ),
        properties=Properties(
            automatic=yes("it is part of the program", check.at) if read.is_yes else read,
            timely=timely(Stage.RUN, max(demand.harm, Stage.RUN, key=lambda stage: stage.order)),
            fails_closed=yes("an error in it stops the program too") if refuses.is_yes else no("it does not refuse"),
            complete=unknown("it was linked by its words, and other ways into the program were not tried"),
            tested=tested,
            explains=check.explains,
        ),
        basis=Basis.INFERRED,
        fix=fix,
    )
