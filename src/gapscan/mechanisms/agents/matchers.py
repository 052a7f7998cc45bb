"""Which calls a hook's matcher lets through to it."""

import re

from gapscan.evaluate.machine import LostError
from gapscan.evaluate.patterns import Dialect, PatternError, compile_pattern
from gapscan.mechanisms.agents.actions import Act
from gapscan.mechanisms.agents.profiles import habits

_NAME_LIST = re.compile(r"[\w ,|-]+")
_NEW_TOOL_NAMES = re.compile(r"[\w|^$()]+")
_WHOLE_SERVER = re.compile(r"mcp__(?:(?!__)[\w-])+")


def found_by(pattern: str, text: str) -> bool:
    """Search with a JavaScript regex from the repo. One that is invalid, or too slow, finds nothing."""
    try:
        return bool(compile_pattern(pattern, Dialect.JAVASCRIPT).test(text))
    except PatternError, LostError:
        return False


def matches(matcher: str, style: str, name: str) -> bool:
    if matcher in ("", "*") or not style:
        return True
    if style == "names-or-search" and _NAME_LIST.fullmatch(matcher):
        return name in map(str.strip, re.split("[,|]", matcher))
    return found_by(f"^(?:{matcher})$" if style == "full" else matcher, name)


def acts_named(matcher: str) -> set[Act]:
    """The actions that its author had in mind, whichever agent's names for them they used."""
    tools = re.sub(r"(?<=\w)\([^()]*\)", " ", matcher.partition("&&")[0])
    words = set(re.findall(r"\w+", tools.lower()))
    return {Act(act) for act, names in habits()["tool_words"].items() if not words.isdisjoint(names)}


def names_no_tool(matcher: str, style: str, tools: list[str]) -> bool:
    """Whether it can never fire. A name that may be a newer tool's, or an MCP tool's, gets the benefit of the doubt."""
    if any(matches(matcher, style, tool) for tool in tools):
        return False
    if "mcp" in matcher.lower():
        return style == "names-or-search" and bool(_WHOLE_SERVER.fullmatch(matcher))
    if acts_named(matcher):
        return True
    return not _NEW_TOOL_NAMES.fullmatch(matcher.replace(".*", "").replace("-", "").replace(", ", "").replace(",", ""))
