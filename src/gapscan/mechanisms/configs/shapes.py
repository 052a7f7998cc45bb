"""A shape: the keys that some code expects in one mapping, and what it does with any other."""

from msgspec import Struct, field

from gapscan.mechanisms.configs.words import folded
from gapscan.model import Answer, Evidence
from gapscan.repo import Node


class Field(Struct, frozen=True):
    key: str  # as a config writes it
    at: Evidence
    name: str = ""  # as the code writes it, where that differs
    types: tuple[str, ...] = ()  # the names in its type, among which is the shape of a nested mapping
    inline: Shape | None = None
    keyed: bool = False  # a mapping whose keys the config's author chooses
    pinned: bool = False  # only one value is accepted
    ceiling: float | None = None  # the highest value that is accepted


class Shape(Struct, eq=False):
    library: str  # its entry under `parsers` in rules/configs.toml
    name: str
    parser: str  # as a sentence would have it: "pydantic model `Job`"
    at: Evidence
    fields: list[Field]
    rejects: Answer  # whether an unknown key is an error
    explains: Answer  # whether that error lists the accepted keys
    fix: str = ""  # what makes it reject one
    whole: bool = True  # false where it inherits or embeds fields that are not listed here
    keeps_others: bool = False  # it hands unknown keys on, on purpose
    declared: bool = True  # false where the keys are only looked up one by one
    checks_values: bool = True
    any_case: bool = False  # whether `maxSteps` may stand for `max_steps`
    _by_key: dict[str, Field] = field(default_factory=dict)

    def __post_init__(self) -> None:
        self._by_key = {self._spelt(one.key): one for one in self.fields}

    def _spelt(self, key: str) -> str:
        return folded(key) if self.any_case else key

    def field_for(self, key: str) -> Field | None:
        return self._by_key.get(self._spelt(key))

    def known_in(self, mapping: Node) -> int:
        return sum(self.field_for(key) is not None for key, _ in settings_of(mapping))


def settings_of(mapping: Node) -> list[tuple[str, Node]]:
    """Its entries, without those that by convention are for people and editors."""
    return [(key, node) for key, node in mapping.items() if key[:1].isalpha() and not key.startswith("x-")]
