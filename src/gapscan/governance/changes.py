"""What changed for a repo's rules between two snapshots."""

from collections.abc import Iterator

from msgspec import Struct

from gapscan.governance.snapshots import RuleRow, Snapshot
from gapscan.model import Origin, Verdict

KINDS = {
    "lost": "Doors lost",
    "costume": "New costumes",
    "gained": "Doors gained",
    "unbacked": "Rules added with nothing behind them",
}


class Change(Struct, frozen=True):
    kind: str
    rule: RuleRow  # as it is afterwards, or as it was if it is gone
    origin: Origin  # of the commit in which `rule` stands
    after: str  # the rule's verdict then, or "deleted"
    files: tuple[str, ...]  # a commit that made this change touched one of these
    since: str  # the change came after this commit,
    commit: str  # and no later than this one
    exact: bool = False  # whether `commit` is the very one
    day: str = ""


def counterpart(rule: RuleRow, snapshot: Snapshot, strangers_to: Snapshot) -> RuleRow | None:
    """The same rule in another snapshot: by id, else by its words in a moved file, else reworded with the same door."""
    if same := next((other for other in snapshot.rules if other.id == rule.id or other.text == rule.text), None):
        return same
    known = {other.id for other in strangers_to.rules}
    files = {path for path, _ in rule.chain}
    for other in snapshot.rules:
        alike = other.topic == rule.topic and bool(rule.topic or files) and {path for path, _ in other.chain} == files
        if alike and other.id not in known and other.path == rule.path:
            return other
    return None


def _kind(old: RuleRow | None, new: RuleRow | None) -> str:
    before, after = (rule.verdict if rule else None for rule in (old, new))
    if before is after:
        return ""
    if Verdict.DOOR in (before, after):
        return "lost" if before is Verdict.DOOR else "gained"
    return "costume" if after is Verdict.COSTUME else "unbacked" if after is Verdict.SIGN and not old else ""


def changes_between(before: Snapshot, after: Snapshot) -> Iterator[Change]:
    kept = {rule.id: rule for rule in before.rules}
    now = {rule.id for rule in after.rules}
    pairs: list[tuple[RuleRow | None, RuleRow | None]]
    pairs = [(kept.get(rule.id) or counterpart(rule, before, after), rule) for rule in after.rules]
    pairs += [(rule, None) for rule in before.rules if rule.id not in now and not counterpart(rule, after, before)]
    for old, new in pairs:
        if (kind := _kind(old, new)) and (rule := new or old):
            files = {path for one in (old, new) if one for path, _ in ((one.path, 0), *one.chain)}
            yield Change(
                kind=kind,
                rule=rule,
                origin=(after if new else before).origin,
                after=new.verdict if new else "deleted",
                files=tuple(sorted(files)),
                since=before.origin.commit,
                commit=after.origin.commit,
                day=after.origin.date[:10],
            )
