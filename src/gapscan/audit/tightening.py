"""Joining two contracts so that neither can loosen the other."""

from collections.abc import Callable
from typing import Any

from msgspec.structs import replace

from gapscan.audit.contract import LOOSENERS, Contract


def _tightened(own: Contract, other: Contract, name: str, keeps: Callable[[str, Any], bool]) -> Contract:
    """`own`, as strict as `other` and with only those of its looseners that `keeps` allows. The notes say what went."""
    notes = list(own.notes)
    if other.fail_on.strictness > own.fail_on.strictness:
        notes.append(f"fail_on is `{other.fail_on}`, as {name} has it, and not `{own.fail_on}`.")
    gaps = [gap for gap in (own.max_gap, other.max_gap) if gap is not None]
    if gaps and min(gaps) != own.max_gap:
        notes.append(f"max_gap is {min(gaps):g}, as {name} has it.")
    kept: dict[str, Any] = {key: tuple(one for one in getattr(own, key) if keeps(key, one)) for key in LOOSENERS}
    for key, entries in kept.items():
        if dropped := len(getattr(own, key)) - len(entries):
            notes.append(
                f"{dropped} `{key}` {'entry is' if dropped == 1 else 'entries are'} not applied: not allowed by {name}."
            )
    return replace(
        own,
        fail_on=max(own.fail_on, other.fail_on, key=lambda level: level.strictness),
        max_gap=min(gaps, default=None),
        include=tuple(dict.fromkeys(other.include + own.include)),
        require=tuple(dict.fromkeys(own.require + other.require)),
        overruled=own.overruled + tuple(accept for accept in own.accept if accept not in kept["accept"]),
        notes=tuple(notes),
        **kept,
    )


def under_policy(own: Contract, policy: Contract) -> Contract:
    joined = _tightened(
        own, policy, "the policy", lambda key, one: key in policy.repos_may or one in getattr(policy, key)
    )
    granted: dict[str, Any] = {
        key: tuple(dict.fromkeys(getattr(joined, key) + getattr(policy, key))) for key in LOOSENERS
    }
    return replace(joined, managed_settings=policy.managed_settings, **granted)


def against_base(change: Contract, base: Contract) -> Contract:
    """A change cannot excuse itself: what loosens the gate counts only once it is in the base."""
    joined = _tightened(change, base, "the base's contract", lambda key, one: one in getattr(base, key))
    return replace(joined, notes=("The stricter of the base's contract and this change's applies.", *joined.notes))
