"""Asking the patched files what they would do. Nothing is run."""

from collections.abc import Iterable

from msgspec import Struct

from gapscan import knowledge
from gapscan.fixing.bans import Ban, innocents
from gapscan.fixing.drafts import Draft, NoFixError
from gapscan.fixing.guards import SCRIPT
from gapscan.mechanisms.agents.actions import Act, Action, actions_for, other_routes
from gapscan.mechanisms.agents.gates import Gate
from gapscan.mechanisms.agents.hook_gates import HookGate
from gapscan.mechanisms.agents.responses import Effect
from gapscan.mechanisms.agents.setup import read_setup
from gapscan.mechanisms.base import Survey
from gapscan.model import Report, Stage, Verdict


class Gates:
    """What stands before an agent's tools in one draft."""

    def __init__(self, draft: Draft) -> None:
        gates = read_setup(Survey(draft.repo)).gates
        self.all = [
            gate
            for gate in gates
            if not gate.source.within and not gate.source.is_borrowed
            if not isinstance(gate, HookGate) or gate.stage is Stage.ACT
        ]

    def written_by_fix(self, agent: str) -> list[Gate]:
        """The guard and the permissions; the repo's other hooks prove nothing about them."""
        own = (gate for gate in self.all if gate.source.profile.name == agent)
        return [gate for gate in own if not isinstance(gate, HookGate) or SCRIPT in gate.hook.command]


def effect_of(gates: Iterable[Gate], action: Action) -> Effect:
    effects = (gate.ask(action).effect for gate in gates)
    return min(effects, key=lambda effect: effect.weakness, default=Effect.ALLOWED)


class Proof(Struct, frozen=True):
    stopped: list[Action]
    missed: list[Action]  # other forms, which still get through
    spared: list[Action]


def prove(ban: Ban, agent: str, before: Draft, after: Draft) -> Proof:
    """That the agent is stopped at the plainest violation, and at nothing innocent that it was free to do."""
    old, new = Gates(before).written_by_fix(agent), Gates(after).written_by_fix(agent)
    plainest = actions_for(ban.violation.plainest, after.repo)[0]
    if not effect_of(new, plainest).stops:
        faults = [fault for gate in new for fault in (*gate.source.faults, *gate.faults())]
        raise NoFixError(faults[0].message if faults else f"a guard could not be shown to stop `{plainest}`")
    spared = []
    for action in (actions[0] for twin in innocents(ban) if (actions := actions_for(twin, after.repo))):
        if effect_of(new, action) is Effect.ALLOWED:
            spared.append(action)
        elif effect_of(old, action) is not effect_of(new, action):
            raise NoFixError(f"a guard for it would also stop `{action}`")
    variants = [action for one in ban.violation.variants for action in actions_for(one, after.repo)[:1]]
    forms = list(dict.fromkeys([plainest, *variants, *other_routes(plainest)]))
    stopped = [form for form in forms if effect_of(new, form).stops]
    return Proof(stopped, [form for form in forms if form not in stopped], spared)


def check_everyday_work(before: Draft, after: Draft) -> None:
    """For a repair, which wakes a guard that nobody has seen at work."""
    actions = [Action(Act.COMMAND, line) for line in knowledge.load("fixing")["harmless"]]
    actions += [Action(act, knowledge.load("witnesses")["innocent_path"]) for act in (Act.READ, Act.EDIT)]
    old, new = Gates(before).all, Gates(after).all
    for action in actions:
        effect = effect_of(new, action)
        if effect.weakness <= Effect.UNKNOWN.weakness and effect.weakness < effect_of(old, action).weakness:
            raise NoFixError(f"once repaired, it {'would' if effect.stops else 'might'} also stop `{action}`")


def check_nothing_is_worse(before: Report, after: Report) -> None:
    verdicts = {rule.id: rule.verdict for rule in after.rules}
    for rule in before.rules:
        verdict = verdicts.get(rule.id, Verdict.JUDGMENT)
        if verdict.weakness > rule.verdict.weakness:
            raise NoFixError(f"the rule at {rule.path}:{rule.line} would go from {rule.verdict} to {verdict}")
    known = {one.path for one in before.not_read}
    if unread := next((one for one in after.not_read if one.vital and one.path not in known), None):
        raise NoFixError(f"{unread.path} could no longer be read: {unread.why}")
