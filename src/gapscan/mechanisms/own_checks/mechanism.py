"""The project's own tests, scripts, greps and lint rules, as controls."""

from collections.abc import Iterator
from functools import cached_property

from msgspec.structs import replace

from gapscan.mechanisms import pipelines
from gapscan.mechanisms.answers import control_through
from gapscan.mechanisms.base import Mechanism
from gapscan.mechanisms.own_checks.checks import Check
from gapscan.mechanisms.own_checks.copies import Copies, rewrites_the_copy
from gapscan.mechanisms.own_checks.customs import Customs
from gapscan.mechanisms.own_checks.demands import Demand, demand_of
from gapscan.mechanisms.own_checks.idioms import has
from gapscan.mechanisms.own_checks.inventory import Inventory
from gapscan.mechanisms.own_checks.linking import Link, Linker, by_shortcut
from gapscan.mechanisms.own_checks.places import Layout
from gapscan.mechanisms.own_checks.searches import search_control
from gapscan.mechanisms.own_checks.suites import Case
from gapscan.mechanisms.runs import Run
from gapscan.model import Basis, Control, ControlKind, Guard, Rule, Verdict, no, unknown, yes
from gapscan.repo import name_of

MAX_CANDIDATES = 25  # checks that one rule is compared with
MAX_LINKS = 3
FEW_CHECKS = 4  # a script with no more has one purpose
MAX_RUNS = 6  # of one check


class OwnChecks(Mechanism):
    works_apart = True

    @cached_property
    def inventory(self) -> Inventory:
        return Inventory(self.survey)

    @cached_property
    def linker(self) -> Linker:
        return Linker(self.survey.shared(Layout.of), self.inventory.index.weigh)

    @cached_property
    def copies(self) -> Copies:
        return Copies(self.inventory)

    @cached_property
    def customs(self) -> Customs:
        return Customs(self.inventory)

    def controls(self, rule: Rule) -> Iterator[Control]:
        demand = demand_of(rule)
        traced = list(self._searched(demand))
        yield from traced
        if not any(control.questions.refuses.is_yes for control in traced):
            links = (link for link in self.links(demand) if not self.inventory.is_traced(link.check))
            yield from filter(None, (self._control(demand, link) for link in links))

    def guards(self) -> Iterator[Guard]:
        """Each file of convention tests or lint rules that something runs."""
        firsts = {
            check.at.path: check
            for check in reversed(self.inventory.conventions)
            if check.sweeps and self.inventory.kind_of(check)
        }
        for path, check in sorted(firsts.items()):
            if runs := self.inventory.runs_of(check):
                kind = self.inventory.kind_of(check) or ControlKind.TEST
                yield Guard(kind, min(runs, key=_doubts).trigger.stage, name_of(path), path, check.at.line)

    def runs_of(self, path: str, line: int) -> Iterator[Run]:
        file = self.inventory.suites.file(path)
        cases = [case for case in file.cases if case.row < line][-1:] or file.cases if file else []
        checks = (case.file.check(case) for case in cases)
        running = [check for check in checks if check and check.sees.is_yes]
        yield from dict.fromkeys(run for check in running for run in self.inventory.runs_of(check))

    def _searched(self, demand: Demand) -> Iterator[Control]:
        for search in self.inventory.searches:
            if control := search_control(search, demand, self.linker):
                yield control

    def links(self, demand: Demand) -> list[Link]:
        """The best link in each file, strongest first."""
        best: dict[str, Link] = {}
        for link in sorted(filter(None, self._all_links(demand)), key=lambda link: -link.strength):
            best.setdefault(link.check.at.path, link)
        if best and has("rules.extends_a_test", demand.rule.words):
            return []  # no test notices a case that was not added to it
        return list(best.values())[:MAX_LINKS]

    def _all_links(self, demand: Demand) -> Iterator[Link | None]:
        inventory, linker = self.inventory, self.linker
        yield from self.customs.links(demand)
        if demand.rule.words.endswith(":"):  # it only introduces what follows
            return
        yield from self.copies.links(demand)
        for name in demand.named:
            checks = inventory.named(name, demand.terms)
            yield from (linker.by_name(demand, check, name, is_alone=len(checks) <= FEW_CHECKS) for check in checks)
        if demand.is_about_process:
            return
        for place in demand.places if demand.banned else ():
            yield from (linker.link(demand, check) for check in inventory.reading(place))
        for topic in demand.shortcuts:
            yield from (by_shortcut(topic, check) for check in inventory.conventions)
        if demand.words:
            yield from (linker.by_banned_word(demand, check) for check in inventory.conventions)
        yield from (linker.link(demand, check) for check in inventory.holding(demand))
        for entry, words in inventory.index.sharing(demand.terms | demand.sample_terms, most=MAX_CANDIDATES):
            if not demand.names_something and len(words & demand.terms) < 2:
                continue
            if isinstance(entry, Case) and not linker.may_restate(demand, words):
                continue
            if check := entry.file.check(entry) if isinstance(entry, Case) else entry:
                yield linker.link(demand, check)

    def _control(self, demand: Demand, link: Link) -> Control | None:
        runs = self.inventory.runs_of(link.check)
        runs = sorted(runs, key=_doubts)[:MAX_RUNS]
        if not runs and not (link.check.sweeps or link.compares or link.is_general or demand.named or demand.places):
            return None
        if not runs and demand.is_about_process:
            return None  # "run the checks", where nothing does, is a sign
        controls = []
        for run in runs or [self._unreached(link.check)]:
            controls.append(self._through(run, demand, link))
            if controls[-1].verdict is Verdict.DOOR:
                break
        return min(controls, key=lambda control: control.verdict.weakness)

    def _unreached(self, check: Check) -> Run:
        """The way to a check that no command was seen to run."""
        if opaque := self.inventory.opaque_run:
            lost = unknown(f"`{opaque.script}` starts other programs, and gapscan could not tell which", opaque.at)
            return replace(opaque, argv=(check.at.path, *check.flags), survives=lambda: lost)
        return _by_hand(check)

    def _through(self, run: Run, demand: Demand, link: Link) -> Control:
        check, inventory = link.check, self.inventory
        fails, fix = check.fails, check.fix
        if check.flags and fails.is_yes and set(check.flags).isdisjoint(run.argv):
            fails, fix = (
                no(f"it fails only when given `{check.flags[0]}`", check.at),
                f"Run it with `{check.flags[0]}`.",
            )
        if link.compares and (rewriting := rewrites_the_copy(run)):
            fails, fix = rewriting, "Run the tests without the option that updates the stored copies."
        if check.sweeps or link.compares or link.is_general:
            complete = unknown("it was linked by its words, and not tried on other forms of the violation")
        else:
            complete = no("it checks the cases that it lists, and would not see a new one", check.at)
        return control_through(
            run,
            sees=yes(link.why, check.at) if check.sees.is_yes else check.sees,
            fails=fails,
            kind=inventory.kind_of(check),
            evidence=tuple(filter(None, (fails.at if fails.at and fails.at.path != check.at.path else None, check.at))),
            harm=demand.harm,
            complete=complete,
            tested=inventory.proof_of(check),
            explains=check.explains,
            basis=Basis.INFERRED,
            fix=fix,
        )


def _doubts(run: Run) -> tuple[bool, bool, bool]:
    trigger = run.trigger
    return not trigger.fires.is_yes, not trigger.blocks.is_yes, not trigger.automatic.is_yes


def _by_hand(check: Check) -> Run:
    at = check.at
    trigger = pipelines.manual_trigger(at)
    trigger = replace(trigger, fix=f"Run `{at.path}` in CI on pull requests, or in a git hook.")
    return Run(trigger, (at.path, *check.flags), "", (at,), lambda: yes("whoever runs it sees it fail", at))
