"""From a gate's answers to a control."""

from gapscan.mechanisms.agents.actions import Act, Action, actions_for, other_routes
from gapscan.mechanisms.agents.gates import Gate
from gapscan.mechanisms.agents.hook_gates import HookGate
from gapscan.mechanisms.agents.links import Link
from gapscan.mechanisms.agents.qualities import Qualities
from gapscan.mechanisms.agents.responses import Effect
from gapscan.mechanisms.agents.setup import Setup
from gapscan.mechanisms.answers import timely
from gapscan.model import Answer, Control, Properties, Questions, Rule, Stage, no, unknown, yes


class Controls:
    def __init__(self, setup: Setup) -> None:
        self.setup, self.qualities = setup, Qualities(setup)

    def of(self, rule: Rule, found: Link) -> Control:
        gate, response, qualities = found.gate, found.response, self.qualities
        read, refuses = _questions(found)
        is_door = read.is_yes and refuses.is_yes
        stopped, passed, complete = self._reach(rule, found) if is_door else ([], _shown(found), refuses)
        stage = gate.stage
        action = found.action if found.violation else None
        faults = [*response.faults, *filter(None, [response.flaw])]
        chain = [*response.evidence, *(fault.at for fault in reversed(faults))]
        return Control(
            kind=gate.kind,
            stage=stage,
            evidence=tuple(dict.fromkeys(chain)),
            questions=Questions(read, refuses, qualities.binding(gate, action, response if is_door else None)),
            properties=Properties(
                automatic=no("it never runs as it is wired", read.at) if read.is_no else qualities.automatic(gate),
                timely=timely(stage, found.violation.harm if found.violation else Stage.MERGE),
                fails_closed=no("it does not refuse even when it works")
                if refuses.is_no
                else qualities.fails_closed(gate, action),
                complete=complete,
                tested=qualities.tested(found),
                explains=qualities.explains(found),
            ),
            basis=found.basis,
            fix=" ".join(dict.fromkeys(fault.fix for fault in faults)) or _fix(found, passed),
            agents=(gate.source.profile.name,),
            stopped=tuple(stopped),
            passed=tuple(passed),
        )

    def _reach(self, rule: Rule, door: Link) -> tuple[list[str], list[str], Answer]:
        """What else is stopped, what gets through, and so whether the door is complete."""
        if door.violation is None:
            return [], [], unknown("no other form of the violation was tried")
        profile = door.gate.source.profile
        repo = self.setup.repo
        forms = {str(one): action for one in door.violation.variants for action in actions_for(one, repo)[:1]}
        forms |= {str(action): action for action in other_routes(door.action)}
        effects = {form: self._effect(rule, profile.name, action, door.gate) for form, action in forms.items()}
        stopped = [form for form, effect in effects.items() if effect.stops]
        passed = [form for form, effect in effects.items() if effect in (Effect.ALLOWED, Effect.NOTICED)]
        unstopped = [
            agent.title
            for agent in self.setup.agents
            if agent is not profile and agent.name in rule.file.agents
            if not self._effect(rule, agent.name, door.action, door.gate).stops
        ]
        if passed:
            more = f", and so do {len(passed) - 1} more" if len(passed) > 2 else ""
            complete = no(f"`{passed[0]}` gets through{more}")
        elif unstopped:
            complete = no(f"nothing stops {' or '.join(unstopped)}, which the rule is also given to")
        elif isinstance(door.gate, HookGate) and door.gate.program.is_lost_after_cd:
            complete = no("its script is named by a relative path, which finds nothing once the agent has run `cd`")
        elif len(stopped) < len(effects):
            complete = unknown(f"`{next(form for form in effects if form not in stopped)}` could not be followed")
        else:
            complete = yes("every other spelling and route that was tried is refused too")
        return (
            [str(door.violation.plainest), *stopped],
            [*passed, *(f"{door.action} (by {title})" for title in unstopped)],
            complete,
        )

    def _effect(self, rule: Rule, agent: str, action: Action, first: Gate) -> Effect:
        """The strongest answer of any of the agent's gates."""
        strongest = Effect.ALLOWED
        for gate in (first, *self.setup.gates):
            if gate is not first and isinstance(gate, HookGate) and not _may_close_a_route(gate, rule, action):
                continue
            if gate.stage is Stage.ACT and gate.source.profile.name == agent and gate.source.governs(rule):
                strongest = min(strongest, gate.ask(action).effect, key=lambda effect: effect.weakness)
                if strongest.stops:
                    break
        return strongest


def _may_close_a_route(gate: HookGate, rule: Rule, action: Action) -> bool:
    if gate.stage is not Stage.ACT or action.act not in gate.acts_of_interest:
        return False
    return not gate.evaluations.effort.is_sparing or (rule.file.standing and gate.mentions_most_of(action))


def _shown(found: Link) -> list[str]:
    return [str(found.violation.plainest)] if found.violation and found.response.effect is not Effect.UNKNOWN else []


def _questions(found: Link) -> tuple[Answer, Answer]:
    response, title = found.response, found.gate.source.profile.title
    first, last = response.evidence[0], response.evidence[-1]
    if response.faults:
        fault = response.faults[0]
        return no(fault.message, fault.at), no("it never sees the violation", fault.at)
    if found.action.subject:
        read = yes(f"{title} asks it about `{found.action}`", first)
    else:
        read = yes("it objects in the rule's own words" if response.message else first.note, last)
    match response.effect:
        case Effect.REFUSED:
            return read, yes(f"{title} {'must go on working' if _is_at_stop(found) else 'is refused'}", last)
        case Effect.ASKED:
            return read, yes("a person must approve it", last)
        case Effect.UNKNOWN:
            return read, unknown(f"the trail was lost: {last.note}", last)
    if response.flaw:
        return read, no(response.flaw.message, response.flaw.at)
    return read, no("the hook only prints a message, and the work goes on", last)


def _is_at_stop(found: Link) -> bool:
    return found.action.act is Act.OTHER and isinstance(found.gate, HookGate) and not found.gate.hook.event.calls


def _fix(found: Link, passed: list[str]) -> str:
    gate, effect = found.gate, found.response.effect
    if effect is Effect.NOTICED and isinstance(gate, HookGate):
        if gate.stage is Stage.AFTER:
            return "Make the same check in a hook that runs before the act, or in CI."
        return f"To refuse, {gate.hook.event.refusal}."
    if effect is Effect.UNKNOWN:
        return "See what it does with `gapscan try --run-hooks`." if isinstance(gate, HookGate) else ""
    return f"Refuse `{passed[0]}` too." if passed else ""
