"""OpenCode's `permission` table, in which the last match wins."""

from collections.abc import Iterator

from msgspec.structs import replace

from gapscan.mechanisms.agents.actions import Act, Action
from gapscan.mechanisms.agents.permissions.lists import EFFECTS, Permit, PermitList, each_command
from gapscan.mechanisms.agents.responses import Effect, Fault
from gapscan.mechanisms.agents.shell_lines import wildcard_matches
from gapscan.mechanisms.agents.sources import Source
from gapscan.repo import Node

_TOOL_OF = {Act.COMMAND: "bash", Act.READ: "read", Act.EDIT: "edit", Act.WRITE: "edit"}


def read_config(source: Source) -> PermitList:
    entries = list(_entries(source.document["permission"]))
    permits = [_permit(*entry, rank) for rank, entry in enumerate(entries)]
    for index, (tool, pattern, node) in enumerate(entries):
        catch_alls = (later for later in entries[index + 1 :] if later[0] in (tool, "*") and later[1] == "*")
        if node.text != "allow" and any(later[2].text == "allow" for later in catch_alls):
            at = node.evidence(f"`{pattern}` is overruled by the `*` after it: in OpenCode the last match wins")
            fault = Fault("overruled", at, pattern, "Put the `*` entry first.")
            permits[index] = replace(permits[index], fault=fault, rank=len(entries))
    return PermitList(source, permits, each_command)


def _entries(permission: Node) -> Iterator[tuple[str, str, Node]]:
    for tool, table in permission.items() or [("*", permission)]:
        yield from ((tool, pattern, node) for pattern, node in table.items() or [("*", table)] if node.text in EFFECTS)


def _permit(tool: str, pattern: str, node: Node, rank: int) -> Permit:
    def covers(action: Action) -> bool:
        fits = wildcard_matches(pattern, action.subject) or pattern == f"{action.subject} *"
        return fits and tool in ("*", _TOOL_OF.get(action.act))

    effect: Effect = EFFECTS[node.text]
    at = node.evidence(f"{node.text} {tool} `{pattern}`")
    return Permit(effect, pattern, at, covers, rank, is_default=pattern == "*")
