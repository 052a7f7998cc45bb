"""What can be said about a tool that a rule claims is enforcing it."""

from msgspec import Struct

from gapscan.mechanisms.base import Survey
from gapscan.mechanisms.linters.samples import spread
from gapscan.mechanisms.linters.tools import Tool, Toolbox
from gapscan.model import Scope


class ToolStatus(Struct, frozen=True):
    known: bool = False  # gapscan models its rules
    configured: bool = False  # the repo has a configuration for it, or runs it
    readable: bool = False  # its effective rules were read in full, so a rule that was not found is not there


def _is_readable(toolbox: Toolbox, tool: Tool, scope: Scope) -> bool:
    paths = spread(toolbox.places, scope, tool.flags("suffixes"), [tool], in_tests=False).paths
    rulebooks = [
        rulebook
        for path in paths
        for use in tool.uses or filter(None, [tool.by_hand(path)])
        if (rulebook := tool.rulebook(use, path))
    ]
    return bool(rulebooks) and not any(rulebook.lost for rulebook in rulebooks)


def tool_status(survey: Survey, name: str, scope: Scope | None = None) -> ToolStatus:
    """`name` is the tool's file in rules/tools/, its title or its program, in any case."""
    toolbox = survey.shared(Toolbox)
    tool = toolbox.named(name)
    if tool is None or tool not in toolbox.present:
        return ToolStatus(known=tool is not None)
    return ToolStatus(known=True, configured=True, readable=_is_readable(toolbox, tool, scope or Scope()))
