"""Which gates are aimed at a violation, and what they do with it."""

import re
from collections.abc import Iterator

from msgspec import Struct
from msgspec.structs import replace

from gapscan.mechanisms.agents.actions import Act, Action, harmless, twins_of
from gapscan.mechanisms.agents.aims import all_words, names_the_action, quoted_words, telling_words
from gapscan.mechanisms.agents.gates import Gate
from gapscan.mechanisms.agents.hook_gates import HookGate
from gapscan.mechanisms.agents.profiles import Moment, cue
from gapscan.mechanisms.agents.responses import Effect, Response
from gapscan.mechanisms.agents.stand_ins import ANYTHING, foils_of
from gapscan.model import Basis, Force, Rule, Stage, Violation, Witness, WitnessKind
from gapscan.prose.witnesses.wording import literals
from gapscan.repo import Repo, name_of

_ABOUT_CONTENT = (WitnessKind.CODE, WitnessKind.COMMIT)
_FETCHING = re.compile("fetch|brows|visit|scrap", re.IGNORECASE)
_HOST = re.compile(r"(?<![\w.-])(?:[a-z0-9-]++\.)+(?:com|org|net|io|dev|ai|co|app|internal)\b")


class Link(Struct, frozen=True):
    gate: Gate
    action: Action
    response: Response
    violation: Violation | None = None
    basis: Basis = Basis.TRACED


def link(gate: Gate, rule: Rule, violation: Violation, ways: list[Action], repo: Repo) -> Link | None:
    """The gate's strongest answer to any of the ways of doing the plainest witness, as wired or else repaired."""
    actions = [action for action in ways if _is_worth_asking(gate, rule, violation, action)]
    if not actions:
        return None
    for is_repaired in (False, True):
        found = []
        for action in actions:
            response = gate.ask_repaired(action) if is_repaired else gate.ask(action)
            if response.effect is not Effect.ALLOWED and bool(response.faults) == is_repaired:
                one = Link(gate, action, response, violation)
                found += [one] if _Comparison(one, rule, violation, repo).shows_aim() else []
        if found:
            best = min(found, key=lambda one: one.response.effect.weakness)
            return replace(best, basis=Basis.INFERRED) if best.response.effect is Effect.UNKNOWN else best
    if isinstance(gate, HookGate) and gate.breakage and gate.handover(actions[0]):
        broken = Response(Effect.UNKNOWN, (gate.hook.at,), faults=(gate.breakage,))
        is_aimed = names_the_action(gate.program.code, actions[0], rule)
        return Link(gate, actions[0], broken, violation, Basis.INFERRED) if is_aimed else None
    return None


def may_know(gate: Gate, witness: Witness) -> bool:
    """Whether a form other than the plainest is worth an evaluation."""
    if witness.kind is WitnessKind.COMMAND:
        return gate.spells(" ".join(witness.subject.removesuffix(ANYTHING).split()[:2]))
    return isinstance(gate, HookGate) and not all_words(witness.content).isdisjoint(all_words(gate.program.code))


def may_name(gate: Gate, deed: Violation) -> bool:
    """Whether a witness that was proposed from the guards' side is worth an evaluation."""
    if not isinstance(gate, HookGate):
        return True
    return gate.stage is Stage.ACT and gate.spells(deed.named_command.rpartition(" ")[2])


def is_sure(found: Link) -> bool:
    """A proposed witness counts only if it is stopped, and the rule's own way of doing the thing is not."""
    ask = found.gate.ask_repaired if found.response.faults else found.gate.ask
    twins = [twin for twin in (found.violation.innocent if found.violation else ()) if twin.kind is WitnessKind.COMMAND]
    is_blanket = any(ask(Action(Act.COMMAND, twin.subject)).effect.stops for twin in twins)
    return found.response.effect.stops and not is_blanket


def is_particular(found: Link, violation: Violation) -> bool:
    """Whether the gate's answer is known, and is to this form and not to every command like it."""
    ask = found.gate.ask_repaired if found.response.faults else found.gate.ask
    effect = found.response.effect
    return effect is not Effect.UNKNOWN and all(
        ask(foil).effect is not effect for foil in foils_of(found.action, violation)
    )


def tool_links(gates: list[Gate], rule: Rule) -> Iterator[Link]:
    """For a rule that bans one of the agent's other tools by name, or fetching from a host."""
    for action in _tools_banned(rule.words) if rule.force is Force.BAN else ():
        for gate in (gate for gate in gates if not isinstance(gate, HookGate) or _is_for_named_tools(gate)):
            response = gate.ask(action) if gate.ask(action).effect.stops else gate.ask_repaired(action)
            if response.effect.stops and not response.crashed:
                yield Link(gate, action, response)


def _is_for_named_tools(gate: HookGate) -> bool:
    return gate.hook.event.moment is Moment.BEFORE and bool(gate.hook.matcher.text.strip(".*"))


def _tools_banned(words: str) -> list[Action]:
    hosts = _HOST.findall(words) if _FETCHING.search(words) else []
    names = [f"WebFetch(domain:{host})" for host in hosts] or cue("tool_names").findall(words)
    return [Action(Act.OTHER, name) for name in names]


def _is_worth_asking(gate: Gate, rule: Rule, violation: Violation, action: Action) -> bool:
    """Evaluating is what costs time, so hooks that can have nothing to say are spared it."""
    if not isinstance(gate, HookGate):
        return True
    if action.act not in gate.acts_of_interest:
        return False
    plainest, code = violation.plainest, gate.program.code
    is_about_content = action.changes_a_file and plainest.kind is not WitnessKind.EDIT and not action.branch
    if action.changes_a_file and action.branch and not gate.spells(action.branch):
        return False
    if is_about_content and not (rule.file.standing or gate.source.within):
        return False
    if gate.hook.event.moment is not Moment.AFTER:
        return (gate.reads_content or not is_about_content) and not gate.surely_ignores(action)
    if not is_about_content:
        return names_the_action(code, action, rule)
    is_spelled = not telling_words(f"{violation.topic} {plainest.content[:200]}").isdisjoint(quoted_words(code))
    marks = [*literals(rule.words), *([str(plainest.limit)] if plainest.limit else [])]
    return (is_spelled or any(mark in code for mark in marks)) and not gate.surely_ignores(action)


class _Comparison:
    """A gate's response to a violation, beside its responses to actions that keep the rule."""

    def __init__(self, found: Link, rule: Rule, violation: Violation, repo: Repo) -> None:
        self.gate, self.action, self.response = found.gate, found.action, found.response
        self.rule, self.witness = rule, violation.plainest
        self.twins = twins_of(found.action, violation, repo)

    def shows_aim(self) -> bool:
        if not isinstance(self.gate, HookGate):
            return self._spares_a_twin() or not self._needs_a_twin()
        if self.response.effect is Effect.UNKNOWN:
            return self._may_be_aimed(self.gate)
        if self.response.effect is Effect.NOTICED and self.response.crashed:
            return names_the_action(self.gate.program.code, self.action, self.rule) and self._remarks_on_it(self.gate)
        if self.response.effect is Effect.NOTICED:
            return self._remarks_on_it(self.gate)
        if self.response.crashed and not self.response.message:
            return False
        return self._spares_a_twin() or self._covers_it_outright()

    def _is_alike(self, other: Action) -> bool:
        answer = self.gate.ask_repaired(other) if self.response.faults else self.gate.ask(other)
        return answer.effect is self.response.effect and _gist(answer, other) == _gist(self.response, self.action)

    def _spares_a_twin(self) -> bool:
        return not all(map(self._is_alike, self.twins))

    def _treats_everything_so(self) -> bool:
        return self._is_alike(harmless(self.action))

    def _needs_a_twin(self) -> bool:
        """Stopping every commit, or every edit, is no check of what is in one."""
        return self.witness.kind in _ABOUT_CONTENT and not self.witness.branch

    def _is_a_commit(self) -> bool:
        return self.action.subject.startswith("git commit")

    def _covers_it_outright(self) -> bool:
        # The twins of a commit may all be refused for some other reason, such as a missing sign-off.
        is_doubtful = bool(self.twins) and (self._needs_a_twin() or self._is_a_commit())
        return not is_doubtful and not self._treats_everything_so()

    def _uses_the_rules_words(self) -> bool:
        message, _ = _gist(self.response, self.action)
        return not telling_words(message).isdisjoint(telling_words(self.rule.words))

    def _remarks_on_it(self, gate: HookGate) -> bool:
        if any(map(self._is_alike, self.twins)) or self._treats_everything_so():
            return False
        watches_commands = gate.hook.event.moment is Moment.BEFORE and self.action.act is Act.COMMAND
        return bool(self.response.flaw or self.witness.content) or watches_commands or self._uses_the_rules_words()

    def _may_be_aimed(self, gate: HookGate) -> bool:
        if self.response.faults and not self.response.message:
            return False
        is_about_content = self.witness.kind in _ABOUT_CONTENT
        if self._treats_everything_so():
            return not is_about_content and names_the_action(gate.program.code, self.action, self.rule)
        if self.twins and not self._spares_a_twin():
            return False
        # Many hooks run checks on every commit, which says nothing about a rule on committing.
        return self._uses_the_rules_words() or not (is_about_content or self._is_a_commit())


def _gist(response: Response, action: Action) -> tuple[str, list[tuple[str, int]]]:
    """Its message, without the action that it may be quoting back, and the line that decided."""
    message = response.message
    for echo in (action.subject, name_of(action.subject)):
        message = message.replace(echo, "")
    return message, [(step.path, step.line) for step in response.evidence[-1:]]
