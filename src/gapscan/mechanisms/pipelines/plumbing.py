"""The classes of everyday command in rules/pipelines/plumbing.toml."""

from collections.abc import Sequence
from functools import cache

from gapscan import knowledge


@cache
def group(name: str) -> frozenset[str]:
    return frozenset(knowledge.load("pipelines/plumbing")[name])


def is_in(name: str, argv: Sequence[str]) -> bool:
    """Whether the group lists the program, or the program with its first words."""
    return any(" ".join(argv[:length]) in group(name) for length in (1, 2, 3))
