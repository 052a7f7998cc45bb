"""Hooks that cannot do the job that they plainly have, whether or not a rule asks for it."""

import re
from collections.abc import Iterator

from msgspec.structs import replace

from gapscan.evaluate.world import Outcome
from gapscan.mechanisms.agents.actions import Act, Action, any_action, harmless
from gapscan.mechanisms.agents.hook_gates import HookGate
from gapscan.mechanisms.agents.profiles import Moment, cue
from gapscan.mechanisms.agents.repairs import Repair
from gapscan.mechanisms.agents.replies import decision
from gapscan.mechanisms.agents.responses import Effect, Fault, Response

_ODD_EXIT = re.compile(r"exit(?:Code\s*=|\()?\s*(?:[13-9]\b|f?[\"'])|return 1\b")
_REFUSAL = re.compile(r"exit\W{1,2}2\b|return 2\b|permissionDecision")
_GIT_STEP = re.compile("git (?:commit|push)")
_CHECKS_ONLY = re.compile(
    r"(?:(?:(?:npm|pnpm|yarn|bun) (?:run )?(?:test|lint)|cargo|go|(?:uv run )?(?:pytest|ruff|mypy))\b"
    r"[^&|;]*+(?:&& *+|$))++"
)
_DECISION = re.compile(r"\b(?:deny|block|approve)\b")
_ABOUT_TOOLS = re.compile(
    r"not (?:found|installed)|required|missing|invalid json|pars(?:e|ing)|no input|usage|error", re.IGNORECASE
)


def faults_in_script(gate: HookGate) -> Iterator[Fault]:
    """Found by following the hook with an unknown action. Each test is skipped where the text rules it out."""
    hook = gate.hook
    if hook.kind != "command" or gate.source.is_borrowed or hook.event.moment is Moment.OTHER:
        return
    acts = hook.acts()[:3] or [Act.OTHER]
    yield from _blind_spots(gate, acts)
    if hook.event.moment is not Moment.AFTER and _may_refuse_in_vain(gate):
        for act in acts:
            yield from _vain_refusals(gate, act)
    if gate.breakage:
        yield gate.breakage
    if _runs_a_check_in_vain(gate):
        note = f"a failing check exits 1, which {hook.profile.title} does not take as a refusal"
        yield Fault("exit-code", replace(hook.at, note=note), hook.name, "End the command with `>&2 || exit 2`.")
    if gate.swallowing and hook.event.moment is Moment.BEFORE and _REFUSAL.search(gate.program.code):
        yield from (gate.swallowing.fault for act in acts if _comes_alive(gate, act, gate.swallowing))


def _runs_a_check_in_vain(gate: HookGate) -> bool:
    """A bare `npm test` before a commit or a push is a gate, or else pointless."""
    hook = gate.hook
    is_gate = hook.event.moment is Moment.BEFORE and _GIT_STEP.search(f"{hook.condition.text} {hook.matcher.text}")
    is_bare = not gate.program.files and _CHECKS_ONLY.fullmatch(hook.command)
    return bool(is_gate and is_bare) and not decision(hook, Outcome(1, stderr="failed")).stops


def _may_refuse_in_vain(gate: HookGate) -> bool:
    """False for the usual hook, which refuses in a way that its agent is sure to act on."""
    code, hook = gate.program.code, gate.hook
    takes_any_exit_2 = decision(hook, Outcome(2)).stops and not hook.background_key
    has_its_shape = any(
        key.split(".")[0] in code for reply in hook.event.replies for key in reply.get("json", ()) if "." in key
    )
    is_misshapen = _DECISION.search(code) and not (has_its_shape and "hookEventName" in code)
    is_toothless = cue("blocking").search(code) and not _REFUSAL.search(code)
    return bool(_ODD_EXIT.search(code) or is_misshapen or is_toothless or not takes_any_exit_2)


def _vain_refusals(gate: HookGate, act: Act) -> Iterator[Fault]:
    paths = gate.paths(act)
    can_refuse = any(one.effect.stops or one.effect is Effect.UNKNOWN for one in paths)
    for response in paths:
        if response.flaw and _is_meant_to_refuse(gate, response, can_refuse):
            yield response.flaw


def _is_meant_to_refuse(gate: HookGate, response: Response, can_refuse: bool) -> bool:
    assert response.flaw is not None
    if response.flaw.cause != "exit-code":
        return True
    is_alarming = bool(cue("blocking").search(response.message))
    if gate.hook.event.moment is Moment.STOP or can_refuse:
        return is_alarming
    # A failure of its own, such as input that it cannot parse, is not a refusal.
    return is_alarming or (bool(response.message.strip("… ")) and not _ABOUT_TOOLS.search(response.message))


def _blind_spots(gate: HookGate, acts: list[Act]) -> Iterator[Fault]:
    if gate.lacks_its_input:
        yield replace(gate.lacks_its_input.fault, matters=gate.hook.event.moment is not Moment.AFTER)
    for repair in gate.repairs if gate.hook.event.moment is Moment.BEFORE and not gate.lacks_its_input else ():
        if repair.fault.cause != "relative-path":
            yield from (repair.fault for act in acts if act in repair.acts and _comes_alive(gate, act, repair))


def _comes_alive(gate: HookGate, act: Act, repair: Repair) -> bool:
    """Whether it can object only once the repair is made."""

    def objects(response: Response) -> bool:
        return not response.crashed and (response.effect.stops or response.flaw is not None)

    if any(objects(one) or one.effect is Effect.UNKNOWN for one in gate.paths(act)):
        return False
    calm = harmless(Action(act))
    given = gate.handover(calm, repaired=True)
    if given is not None and objects(gate.respond(repair.apply(given, calm))):
        return False
    return any(map(objects, gate.paths(act, lambda given: repair.apply(given, any_action(act)))))
