"""Making one ban a door for each agent that is told the rule."""

from collections.abc import Sequence

from msgspec import Struct, field
from msgspec.structs import replace

from gapscan.fixing.bans import Ban
from gapscan.fixing.drafts import Draft, NoFixError
from gapscan.fixing.guards import with_cases, with_guard
from gapscan.fixing.permissions import with_permissions
from gapscan.fixing.proofs import Gates, Proof, effect_of, prove
from gapscan.fixing.wiring import Wiring
from gapscan.mechanisms.agents.actions import Action
from gapscan.mechanisms.agents.gates import Gate
from gapscan.mechanisms.agents.hook_gates import HookGate
from gapscan.mechanisms.agents.profiles import Profile, profiles
from gapscan.mechanisms.agents.responses import Effect
from gapscan.model import Rule
from gapscan.repo import Repo, name_of

_ANSWERS = {Effect.REFUSED: "deny", Effect.ASKED: "ask", Effect.ALLOWED: "allow"}


class Door(Struct):
    ban: Ban
    proofs: dict[Profile, Proof] = field(default_factory=dict)
    left_open: dict[Profile, str] = field(default_factory=dict)  # and why
    with_permissions: list[Profile] = field(default_factory=list)
    with_guard: list[Profile] = field(default_factory=list)

    def added_to(self, draft: Draft) -> Draft:
        for profile in self.with_permissions:
            draft = with_permissions(draft, profile, self.ban)
        return with_guard(draft, self.ban, list(map(Wiring, self.with_guard))) if self.with_guard else draft


def agents_for(rule: Rule, repo: Repo, chosen: Sequence[str]) -> list[Profile]:
    """Those that are told the rule and that the repo has files for; failing that, those whose own file it is in."""
    told = [profile for profile in profiles().values() if profile.name in rule.file.agents or not rule.file.agents]
    if chosen:
        return [profile for profile in told if profile.name in chosen]
    return [profile for profile in told if profile.is_used_in(repo)] or [
        profile for profile in told if name_of(rule.path) in profile.section("instructions").values()
    ]


def _close(door: Door, profile: Profile, base: Draft) -> None:
    """Its own permissions first, and the guard for whatever gets past those."""
    ban, wiring = door.ban, Wiring(profile)
    draft = with_permissions(base, profile, ban)
    can_guard = wiring.file is not None and (ban.effect != "ask" or wiring.can_ask(ban.action))
    try:
        door.proofs[profile] = prove(ban, profile.name, base, draft)
        door.with_permissions.append(profile)
    except NoFixError:
        draft = base
        if not can_guard:
            lacks = "{} has no way to ask a person about this" if wiring.file else "gapscan cannot write this for {}"
            raise NoFixError(lacks.format(profile.title)) from None
    if can_guard and (profile not in door.proofs or door.proofs[profile].missed):
        door.proofs[profile] = prove(ban, profile.name, base, with_guard(draft, ban, [wiring]))
        door.with_guard.append(profile)


def door_for(ban: Ban, agents: list[Profile], base: Draft) -> Door:
    """Proved by itself, so that no other new ban can hide a fault in it."""
    if not agents:
        raise NoFixError("no agent that the repo has files for is told it; name one with --agent")
    door = Door(ban)
    for profile in agents:
        try:
            _close(door, profile, base)
        except NoFixError as error:
            if profile not in door.proofs:
                door.left_open[profile] = str(error)
    if not door.proofs:
        raise NoFixError("; ".join(dict.fromkeys(door.left_open.values())))
    return door


def _is_steady(guard: Sequence[Gate], action: Action) -> bool:
    """Whether the answer is the same on every branch, as that of a test must be."""
    return len({effect_of(guard, replace(action, branch=branch)) for branch in ("", "main")}) == 1


def with_test(draft: Draft, doors: list[Door]) -> Draft:
    """The proofs as cases of the guard's own test, with the answers that all the bans together give."""
    gates = Gates(draft)
    cases: dict[tuple[str, Action], dict[str, None]] = {}
    for door in doors:
        for profile in door.with_guard:
            guard = [gate for gate in gates.written_by_fix(profile.name) if isinstance(gate, HookGate)]
            proof = door.proofs[profile]
            # The agents differ only in their events, so one case is enough for all but the first.
            for action in (*proof.stopped, *proof.spared) if profile is door.with_guard[0] else proof.stopped[:1]:
                answer = _ANSWERS.get(effect_of(guard, action))
                if answer and (answer == "allow") == (action in proof.spared) and _is_steady(guard, action):
                    cases.setdefault((answer, replace(action, branch="")), {})[profile.name] = None
    ordered = sorted(cases, key=lambda case: case[0] == "allow")
    return with_cases(draft, [(*case, list(cases[case])) for case in ordered]) if cases else draft
