"""Would this action be stopped? The answers behind `gapscan try`."""

import math
from collections.abc import Iterator, Sequence
from pathlib import Path

from msgspec import Struct
from msgspec.structs import replace

from gapscan.mechanisms.agents.actions import Action
from gapscan.mechanisms.agents.gates import Gate
from gapscan.mechanisms.agents.hook_gates import HookGate
from gapscan.mechanisms.agents.profiles import Moment, Profile, profiles
from gapscan.mechanisms.agents.responses import Effect, Response
from gapscan.mechanisms.agents.running import observe
from gapscan.mechanisms.agents.setup import read_setup
from gapscan.mechanisms.base import Survey
from gapscan.model import ControlKind, Evidence, GapscanError


class GateAnswer(Struct, frozen=True):
    agent: Profile
    kind: ControlKind
    outcome: Effect  # never `noticed`: that is allowed, with a message
    evidence: tuple[Evidence, ...]
    message: str = ""
    fix: str = ""  # for a gate that was meant to stop the action and does not
    observed: bool = False


class Trial(Struct, frozen=True):
    action: Action
    agents: tuple[Profile, ...]
    answers: tuple[GateAnswer, ...]

    def outcome_for(self, agent: Profile) -> Effect:
        outcomes = (answer.outcome for answer in self.answers if answer.agent is agent)
        return min(outcomes, key=lambda effect: effect.weakness, default=Effect.ALLOWED)


def try_actions(
    survey: Survey, actions: Sequence[Action], agent: str | None = None, run_in: Path | None = None
) -> list[Trial]:
    """With `run_in`, the repo's folder on disk, its hooks are run for real."""
    if agent is not None and agent not in profiles():
        raise GapscanError(f"no agent is called `{agent}`; choose from {', '.join(profiles())}")
    setup = survey.shared(read_setup)
    agents = (profiles()[agent],) if agent else tuple(setup.agents)
    gates = [gate for one in agents for gate in setup.gates if gate.source.profile is one and not gate.source.within]
    setup.effort.ceiling = math.inf  # each answer was asked for, so none is given up on
    return [Trial(action, agents, tuple(_answers(gates, action, run_in))) for action in actions]


def _answers(gates: list[Gate], action: Action, run_in: Path | None) -> Iterator[GateAnswer]:
    for gate in gates:
        if isinstance(gate, HookGate) and gate.hook.event.moment not in (Moment.BEFORE, Moment.PROMPT):
            continue
        observed = observe(gate, action, run_in) if run_in and isinstance(gate, HookGate) else None
        response = observed or gate.ask(action)
        if response.effect is Effect.ALLOWED and (meant := gate.ask_repaired(action)).faults and meant.effect.stops:
            response = replace(response, evidence=meant.evidence[:1], flaw=meant.faults[0])
        if response.evidence and (response.effect is not Effect.ALLOWED or response.flaw or isinstance(gate, HookGate)):
            yield _answer(gate, response, observed is not None)


def _answer(gate: Gate, response: Response, observed: bool) -> GateAnswer:
    outcome = Effect.ALLOWED if response.effect is Effect.NOTICED else response.effect
    evidence = (*response.evidence, response.flaw.at) if response.flaw else response.evidence
    fix = response.flaw.fix if response.flaw else ""
    agent = gate.source.profile
    return GateAnswer(agent, gate.kind, outcome, tuple(dict.fromkeys(evidence)), response.message, fix, observed)
