"""What a tool does with one file, once its presets, overrides and flags are applied."""

import json
import re
from collections.abc import Callable, Iterable, Mapping
from enum import IntEnum
from typing import Any

from msgspec import Struct

from gapscan.model import Evidence

ANY_WARNING = "any-warning"  # in `covered_by`: whichever of the tool's rules is only a warning


class Level(IntEnum):
    OFF = 0
    NOTICE = 1  # reported, and no flag makes it fail
    WARN = 2
    ERROR = 3


_LEVELS = {
    **dict.fromkeys(("info", "information", "hint"), Level.NOTICE),
    **dict.fromkeys(("1", "warn", "warning"), Level.WARN),
    **dict.fromkeys(("2", "error", "deny", "forbid", "true"), Level.ERROR),
}


def level_named(word: str) -> Level:
    return _LEVELS.get(word.lower(), Level.OFF)


class Setting(Struct, frozen=True):
    """One of a tool's rules, as configured."""

    level: Level
    at: Evidence | None = None  # None for a default that no file states
    options: tuple[Any, ...] = ()  # plain values, and mappings of them
    waivable: bool = True  # by a comment in the code


class Ban(Struct, frozen=True):
    """A module, a name or a piece of syntax that a configuration forbids."""

    name: str  # may hold wildcards
    setting: Setting
    rule: str
    members: tuple[str, ...] = ()  # only these names of the module are banned
    origin: str = ""  # the module or folder that it binds; empty for the file that was asked about
    is_expression: bool = False  # a regular expression or a selector, which only mentions what it bans
    between_siblings: bool = False  # it keeps parts of one rank apart
    message: str = ""  # what the team wrote beside it


class Rulebook(Struct, frozen=True, eq=False):
    setting: Callable[[str], Setting | None]  # None for a rule that nothing mentions and that is off by default
    bans: Callable[[], Iterable[Ban]] = tuple
    denies_warnings: bool = False
    lost: Evidence | None = None  # a part of the configuration that could not be read
    names: Callable[[], Mapping[str, str]] = dict  # rules that may be on, each with its name in words


def message_in(entry: object) -> str:
    """Each tool has its own key for the words beside a ban."""
    texts = map(entry.get, ("message", "msg", "desc", "reason", "comment")) if isinstance(entry, dict) else ()
    return next((text for text in texts if isinstance(text, str)), "")


_CONDITION = re.compile(r"(?P<keys>[^=!<>~]*)(?P<test>!=|<=|>=|=|!~|~)(?P<wanted>.*)")


def _option(options: tuple[Any, ...], key: str) -> Any:
    """A digit counts among the options; a dotted key leads into one that is a mapping."""
    if key.isdigit():
        found = options[int(key)] if int(key) < len(options) else None
        return None if isinstance(found, dict) else found
    for found in options:
        for part in key.split("."):
            found = found.get(part) if isinstance(found, dict) else None
        if found is not None:
            return found
    return None


def _as_text(value: Any) -> str:
    return (value if isinstance(value, str) else json.dumps(value)).lower()


def meets(condition: str, setting: Setting, defaults: Mapping[str, Any], limit: int | None) -> bool:
    """Whether the options satisfy a condition in a topic's `covered_by`, such as `0|max<=limit`."""
    parts = _CONDITION.fullmatch(condition)
    assert parts, condition
    keys = parts["keys"].split("|")
    stated = (_option(setting.options, key) for key in keys) if parts["keys"] else (setting.options,)
    found = _as_text(next((value for value in stated if value is not None), defaults.get(keys[0])))
    choices = [str(limit)] if parts["wanted"] == "limit" else parts["wanted"].lower().split("|")
    match parts["test"]:
        case ">=" if limit is None:
            return found.isdecimal()  # any floor will do for a rule that gives none
        case "<=" | ">=":
            if not (found.isdecimal() and choices[0].isdecimal()):
                return False
            number, bound = float(found), float(choices[0])
            return number <= bound if parts["test"] == "<=" else number >= bound
        case "~" | "!~":
            return any(choice in found for choice in choices) == (parts["test"] == "~")
    return (found in choices) == (parts["test"] == "=")
