"""The contract: gapscan.toml, or an organisation's policy in the same form. Whatever it does not know is an error."""

from collections.abc import Collection
from datetime import date
lazy from difflib import get_close_matches

from msgspec import Struct

from gapscan.model import Evidence, FailOn, GapscanError, Properties
from gapscan.prose.witnesses import topics
from gapscan.repo import Node

FILE_NAME = "gapscan.toml"
FORMAT_VERSION = 1
PROOFS = ("door", "binding", *Properties.__struct_fields__)
MARKS = ("judgment", "no-rule")
LOOSENERS = ("accept", "link", "exclude")
_KEYS = ("version", "include", "exclude", "fail_on", "max_gap", "accept", "link", "require")
_POLICY_KEYS = (*_KEYS, "managed_settings", "repos_may")


class _Entry(Struct, frozen=True):
    """Two entries are equal if they ask for the same, wherever and for whatever reason they were written."""

    def _terms(self) -> tuple[object, ...]:
        raise NotImplementedError

    def __eq__(self, other: object) -> bool:
        return isinstance(other, type(self)) and self._terms() == other._terms()

    def __hash__(self) -> int:
        return hash(self._terms())


class Accept(_Entry, frozen=True):
    rule: str
    finding: str
    path: str
    subject: str
    expires: date | None
    reason: str
    at: Evidence
    from_policy: bool

    def _terms(self) -> tuple[object, ...]:
        return self.rule, self.finding, self.path, self.subject, self.expires

    @property
    def target(self) -> str:
        return " ".join(filter(None, (self.rule, self.finding, self.path, self.subject)))


class Link(_Entry, frozen=True):
    rule: str
    path: str
    mechanism: str
    mark: str
    at: Evidence
    from_policy: bool

    def _terms(self) -> tuple[object, ...]:
        return self.rule, self.path, self.mechanism, self.mark


class Require(_Entry, frozen=True):
    rule: str
    path: str
    topic: str
    proofs: tuple[str, ...]
    from_policy: bool
    at: Evidence

    def _terms(self) -> tuple[object, ...]:
        return self.rule, self.path, self.topic, self.proofs, self.from_policy

    def __str__(self) -> str:
        return f"{self.topic or self.rule}: {', '.join(self.proofs)}"


class Contract(Struct, frozen=True):
    include: tuple[str, ...] = ()
    exclude: tuple[str, ...] = ()
    fail_on: FailOn = FailOn.COSTUME
    max_gap: float | None = None
    accept: tuple[Accept, ...] = ()
    link: tuple[Link, ...] = ()
    require: tuple[Require, ...] = ()
    managed_settings: tuple[str, ...] = ()
    repos_may: tuple[str, ...] = ()
    overruled: tuple[Accept, ...] = ()  # by a stricter contract
    notes: tuple[str, ...] = ()


def _error(node: Node, problem: str) -> GapscanError:
    return GapscanError(f"{node.path}:{node.line}: {problem}")


def _one_of(node: Node, word: str, accepted: Collection[str], what: str) -> str:
    if word in accepted:
        return word
    nearest = get_close_matches(word.lower(), accepted, n=1, cutoff=0)
    raise _error(node, f"unknown {what} `{word}`. Did you mean `{nearest[0]}`? Accepted: {', '.join(accepted)}.")


def _check_keys(table: Node, accepted: Collection[str], where: str = "") -> None:
    for key, value in table.items():
        _one_of(value, key, accepted, f"key{where}")


def _text(table: Node, key: str) -> str:
    node = table[key]
    if node and not (isinstance(node.value, str) and node.value.strip()):
        raise _error(node, f"`{key}` takes some text in quotes.")
    return node.text.strip()


def _texts(table: Node, key: str, accepted: Collection[str] = ()) -> tuple[str, ...]:
    entries = table[key].entries()
    if not all(isinstance(entry.value, str) and entry.value for entry in entries):
        raise _error(table[key], f'`{key}` takes a list of texts, such as ["one", "two"].')
    return tuple(_one_of(one, one.text, accepted, f"value of {key}") if accepted else one.text for one in entries)


def _tables(document: Node, name: str, keys: Collection[str], either: tuple[str, str]) -> list[Node]:
    tables = document[name]
    if tables and not (tables.is_list and all(table.is_mapping for table in tables)):
        raise _error(tables, f"write each `{name}` as a table of its own, headed [[{name}]].")
    for table in tables:
        _check_keys(table, keys, f" in [[{name}]]")
        if (either[0] in table) == (either[1] in table):
            raise _error(table, f"[[{name}]] needs either `{either[0]}` or `{either[1]}`.")
    return list(tables)


def _accept(table: Node, from_policy: bool) -> Accept:
    if not _text(table, "reason"):
        raise _error(table, "[[accept]] needs a `reason`.")
    if "rule" in table and "subject" in table:
        raise _error(table["subject"], "`subject` goes with `finding`, not with `rule`.")
    try:
        expires = date.fromisoformat(table["expires"].text) if table["expires"] else None
    except ValueError:
        raise _error(table["expires"], "`expires` takes a date, such as 2027-06-30.") from None
    rule, finding, path, subject, reason = (
        _text(table, key) for key in ("rule", "finding", "path", "subject", "reason")
    )
    return Accept(rule, finding, path, subject, expires, reason, table.evidence(), from_policy)


def _link(table: Node, from_policy: bool) -> Link:
    if "rule" not in table:
        raise _error(table, "[[link]] needs a `rule`.")
    mark = _text(table, "mark") and _one_of(table["mark"], table["mark"].text, MARKS, "value of mark")
    rule, path, mechanism = (_text(table, key) for key in ("rule", "path", "mechanism"))
    return Link(rule, path, mechanism, mark, table.evidence(), from_policy)


def _require(table: Node, from_policy: bool) -> Require:
    if "topic" in table and "path" in table:
        raise _error(table["path"], "`path` goes with `rule`, not with `topic`.")
    topic = _text(table, "topic") and _one_of(table["topic"], table["topic"].text, sorted(topics()), "topic")
    proofs = tuple(dict.fromkeys(("door", *_texts(table, "proofs", PROOFS))))
    return Require(_text(table, "rule"), _text(table, "path"), topic, proofs, from_policy, table.evidence())


def read_contract(document: Node, *, is_policy: bool = False) -> Contract:
    _check_keys(document, _POLICY_KEYS if is_policy else _KEYS)
    version, max_gap, fail_on = document["version"], document["max_gap"], document["fail_on"]
    if version and version.number != FORMAT_VERSION:
        raise _error(version, f"this gapscan reads version {FORMAT_VERSION} of the contract. Upgrade gapscan.")
    if max_gap and (max_gap.number is None or not 0 <= max_gap.number <= 100):
        raise _error(max_gap, "`max_gap` takes a percentage from 0 to 100, as a number.")
    level = _one_of(fail_on, fail_on.text, list(FailOn), "value of fail_on") if fail_on else FailOn.COSTUME
    accept_keys = ("rule", "finding", "path", "subject", "reason", "expires")
    accepts = _tables(document, "accept", accept_keys, ("rule", "finding"))
    links = _tables(document, "link", ("rule", "path", "mechanism", "mark"), ("mechanism", "mark"))
    requires = _tables(document, "require", ("rule", "path", "topic", "proofs"), ("rule", "topic"))
    return Contract(
        include=_texts(document, "include"),
        exclude=_texts(document, "exclude"),
        fail_on=FailOn(level),
        max_gap=max_gap.number,
        accept=tuple(_accept(table, is_policy) for table in accepts),
        link=tuple(_link(table, is_policy) for table in links),
        require=tuple(_require(table, is_policy) for table in requires),
        managed_settings=_texts(document, "managed_settings"),
        repos_may=_texts(document, "repos_may", LOOSENERS),
    )
