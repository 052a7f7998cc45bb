"""What gapscan knows: the data files under rules/, each loaded when first needed."""

import json
from functools import cache
from pathlib import Path
from typing import Any

import tomli

RULES = Path(__file__).parent / "rules"
TEMPLATES = Path(__file__).parent / "templates"

Table = dict[str, Any]


@cache
def load(name: str) -> Table:
    """The written file rules/NAME.toml. Callers share the result, and must not change it."""
    return tomli.loads((RULES / f"{name}.toml").read_text(encoding="utf-8"))


@cache
def load_generated(name: str) -> Table:
    """The catalogue rules/NAME.json, which a script made from a tool's own output."""
    table: Table = json.loads((RULES / f"{name}.json").read_bytes())
    return table


@cache
def names(folder: str) -> tuple[str, ...]:
    """The written files in rules/FOLDER/, without their suffix."""
    return tuple(sorted(path.stem for path in (RULES / folder).glob("*.toml")))


def load_all(folder: str) -> dict[str, Table]:
    return {name: load(f"{folder}/{name}") for name in names(folder)}
