"""The legs of a job's matrix."""

from itertools import islice, product
from typing import Any

from gapscan.mechanisms.pipelines.triggers.expressions import Closed, Context, resolved
from gapscan.repo import Node

_MOST_LEGS = 64

Leg = dict[str, Any]


def legs_of(matrix: Node, context: Context) -> list[Leg]:
    """A leg is open, so that any key of it is unknown, where part of the matrix is only known when it runs."""
    if not matrix.is_mapping:
        return [{}] if matrix else [Closed()]
    values = {key: resolved(node.plain(), context) for key, node in matrix.items()}
    includes, excludes = (_mappings(values.get(key)) for key in ("include", "exclude"))
    is_whole = all(isinstance(value, list) for value in values.values())
    axes = {
        key: value for key, value in values.items() if isinstance(value, list) and key not in ("include", "exclude")
    }
    combinations = islice(product(*axes.values()), _MOST_LEGS) if axes else ()
    legs = [dict(zip(axes, combination, strict=True)) for combination in combinations]
    legs = [leg for leg in legs if not any(_agrees(leg, unwanted) for unwanted in excludes)]
    original = list(legs)
    for extra in includes[:_MOST_LEGS]:
        fitting = [leg for leg in original if _agrees(leg, {key: extra[key] for key in extra if key in axes})]
        for leg in fitting:
            leg.update(extra)
        legs += [] if fitting else [extra]
    settled = [{key: resolved(value, context) for key, value in leg.items()} for leg in legs]
    return [Closed(leg) if is_whole else leg for leg in settled] or [{}]


def _mappings(value: Any) -> list[Leg]:
    return [entry for entry in value if isinstance(entry, dict)] if isinstance(value, list) else []


def _agrees(leg: Leg, wanted: Leg) -> bool:
    return all(leg.get(key) == value for key, value in wanted.items())
