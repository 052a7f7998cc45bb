"""Claude Code's permission lists and sandbox, and the tool lists of its subagents and skills."""

import re
from collections.abc import Iterator

from msgspec.structs import replace

from gapscan.mechanisms.agents.actions import Act, Action
from gapscan.mechanisms.agents.permissions.claude_rules import TOOL_OF, ToolRule, files_touched, path_matches
from gapscan.mechanisms.agents.permissions.lists import EFFECTS, Permit, PermitList, every
from gapscan.mechanisms.agents.profiles import profiles
from gapscan.mechanisms.agents.responses import Effect, Fault
from gapscan.mechanisms.agents.shell_lines import wildcard_matches
from gapscan.mechanisms.agents.sources import Source, dig
from gapscan.repo import Node, globs

_LISTED_TOOL = re.compile(r"[\w*:-]++(?:\([^()]*+\))?")
_HOST = re.compile(r"(?:https?://|\w@)([\w.-]++)")
_PATH_LIKE = re.compile(r"[.*~/]\S*|\S*[/.]\S*")
_CORE_TOOLS = {"bash": "Bash", "shell": "Bash", "read": "Read", "edit": "Edit", "write": "Edit"}


def read_settings(source: Source) -> PermitList:
    known, document = profiles()["claude"].section("permissions"), source.document
    permits = [permit for name in EFFECTS for permit in _permits(source, document["permissions"][name].entries(), name)]
    for key in known["ignored_deny_keys"]:
        node = dig(document, key)
        at = node.evidence(f"{source.profile.title} does not read the key `{key}`")
        fault = Fault("ignored-key", at, key, "Move its entries to `permissions.deny`.")
        permits += [replace(permit, fault=fault) for permit in _permits(source, node.entries(), "deny")]
    faults = [
        Fault(
            "ignored-key",
            node.evidence(f"`{key}` is ignored in a project's settings"),
            key,
            "Set it in managed settings.",
        )
        for key in (() if source.is_managed else known["managed_only_keys"])
        if (node := dig(document, key)).value is True
    ]
    permits += _sandbox(source, [permit for permit in permits if permit.effect is Effect.REFUSED and not permit.fault])
    return PermitList(source, [*permits, *_fences(document["permissions"])], other_faults=faults)


def read_subagent(source: Source) -> PermitList:
    document = source.document
    permits = list(_permits(source, listed_tools(document["disallowedTools"]), "deny"))
    given = {entry.text.partition("(")[0] for entry in listed_tools(document["tools"])}
    for act, tool in TOOL_OF.items():
        if given and given.isdisjoint({tool, "*", *(("Edit", "Write") if act in (Act.EDIT, Act.WRITE) else ())}):
            at = document["tools"].evidence(f"`tools` leaves out {tool}")
            permits.append(Permit(Effect.REFUSED, tool, at, every(act), is_default=True))
    return PermitList(source, permits)


def read_skill(source: Source) -> PermitList:
    """`allowed-tools` only pre-approves; it restricts nothing."""
    lists = {"deny": source.document["disallowed-tools"], "allow": source.document["allowed-tools"]}
    return PermitList(
        source, [one for name, node in lists.items() for one in _permits(source, listed_tools(node), name)]
    )


def listed_tools(node: Node) -> list[Node]:
    """The entries of a list, or of one string with commas or spaces between them."""
    return [replace(entry, value=tool) for entry in node.entries() for tool in _LISTED_TOOL.findall(entry.text)]


def _permits(source: Source, entries: list[Node], decision: str) -> Iterator[Permit]:
    rules = [ToolRule.parse(entry.text) for entry in entries]
    exemptions = [(index, rule) for index, rule in enumerate(rules) if rule and rule.pattern.startswith("!")]
    for index, (entry, rule) in enumerate(zip(entries, rules, strict=True)):
        if not entry.text or (rule and rule.pattern.startswith("!")):
            continue
        later = [one for place, one in exemptions if place > index and rule and one.tool == rule.tool]
        meant, fault = _meaning(entry, rule)
        if rule and fault and not fault.certain:
            yield _permit(source, entry, decision, [rule], later, None)  # it may be meant just as it is written
        elif fault and all(_is_covered(one, rules) for one in meant):
            fault = replace(fault, certain=False)
        yield _permit(source, entry, decision, meant, later, fault)


def _is_covered(meant: ToolRule, rules: list[ToolRule | None]) -> bool:
    """Whether another entry does the job of one that is ignored."""
    example = meant.pattern.replace("**", "any/any").replace("*", "any").removeprefix("./").removeprefix("/")
    action = Action(Act.READ if meant.tool == "Read" else Act.EDIT, example)
    is_path = meant.tool in ("Read", "Edit")
    return meant in rules or (is_path and any(rule.covers(action, "deny") for rule in rules if rule))


def _permit(
    source: Source, entry: Node, decision: str, rules: list[ToolRule], exemptions: list[ToolRule], fault: Fault | None
) -> Permit:
    def covers(action: Action) -> bool:
        return any(rule.covers(action, decision, source.folder) for rule in rules) and not any(
            ToolRule(one.tool, one.pattern[1:]).covers(action, decision, source.folder) for one in exemptions
        )

    return Permit(EFFECTS[decision], entry.text, entry.evidence(f"{decision} `{entry.text}`"), covers, fault=fault)


def _meaning(entry: Node, rule: ToolRule | None) -> tuple[list[ToolRule], Fault | None]:
    """The rules that an entry stands for and, if Claude Code ignores it as written, why."""
    text, pathless = entry.text.strip(), profiles()["claude"].section("permissions")["pathless_tools"]

    def ignored(why: str, *meant: ToolRule, certain: bool = True) -> tuple[list[ToolRule], Fault]:
        fix = "Write it as " + " and ".join(f"`{one}`" for one in meant) + "."
        return list(meant), Fault("rule-form", entry.evidence(f"`{text}` matches nothing: {why}"), text, fix, certain)

    if rule is None or (not rule.pattern and not re.fullmatch(r"[A-Z*][\w*]*|mcp__.*", text)):
        if opened := re.match(r"(Bash|Read|Edit|Write)\s*[(:]\s*(.*?)\)?$", text):
            return ignored("the rule is malformed", ToolRule(_CORE_TOOLS[opened[1].lower()], opened[2]))
        if text in _CORE_TOOLS:
            return ignored("tool names are case-sensitive", ToolRule(_CORE_TOOLS[text]))
        if _PATH_LIKE.fullmatch(text):
            return ignored("it names no tool", ToolRule("Read", text))
        return ignored("it names no tool", ToolRule("Bash", text if "*" in text else f"{text} *"))
    if rule.pattern and rule.tool in pathless:
        return ignored("paths are looked up only under Edit and Read", ToolRule(pathless[rule.tool], rule.pattern))
    if (tool := _CORE_TOOLS.get(rule.tool.lower())) and rule.tool not in TOOL_OF.values():
        return ignored(f"there is no tool `{rule.tool}`", ToolRule(tool, rule.pattern))
    if rule.tool.startswith("mcp__") and rule.pattern:
        return ignored("an MCP rule takes no parentheses", ToolRule(rule.tool))
    if parameter := re.match(r"(?:command|file_path|path):(?!\*$)(.+)", rule.pattern):
        return ignored("this parameter cannot be named", ToolRule(rule.tool, parameter[1]))
    if rule.tool == "Bash" and re.search(r"^[^:]+:\*.|^\S+:-", rule.pattern):
        spaced = ToolRule("Bash", rule.pattern.replace(":", " ", 1))
        return ignored("`:` is a wildcard only at the very end", spaced, certain=False)
    if rule.tool == "Bash" and re.search(r"\w\.\*\S|\\s", rule.pattern):
        starred = ToolRule("Bash", re.sub(r"\\s[+*]?", " ", rule.pattern).replace(".*", "*") + "*")
        return ignored("a pattern is no regular expression", starred, certain=False)
    if rule.tool in ("Read", "Edit") and re.match("/(?:Users|home|etc|root)/", rule.pattern):
        return ignored(
            "one leading slash means the project's root", ToolRule(rule.tool, f"/{rule.pattern}"), certain=False
        )
    if rule.tool in ("Read", "Edit") and len(choices := globs.expand_braces(rule.pattern)) > 1:
        return ignored(
            "paths follow gitignore, which has no `{a,b}`",
            *(ToolRule(rule.tool, one) for one in choices),
            certain=False,
        )
    return [rule], None


def _fences(permissions: Node) -> Iterator[Permit]:
    for word, acts in (("Reads", (Act.READ,)), ("Writes", (Act.EDIT, Act.WRITE))):
        key = f"block{word}OutsideWorkingDirectories"

        def covers(action: Action, acts: tuple[Act, ...] = acts) -> bool:
            return action.act in acts and action.subject.startswith(("/", "~", "../"))

        if permissions[key].value is True:
            yield Permit(Effect.REFUSED, key, permissions[key].evidence(f"`{key}`"), covers)


def _sandbox(source: Source, denies: list[Permit]) -> list[Permit]:
    """The operating system holds shell commands to these, however they reach a file. The file tools are not held."""
    sandbox = source.document["sandbox"]
    is_on = sandbox["enabled"].value is True
    at = sandbox.evidence("the sandbox's deny lists do nothing while `sandbox.enabled` is not true")
    fault = (
        None if is_on else Fault("sandbox-off", at, "sandbox.enabled", 'Add "enabled": true.', not sandbox["enabled"])
    )
    excluded = [ToolRule("Bash", text if "*" in text else f"{text} *") for text in sandbox["excludedCommands"].texts()]

    def held(text: str, at_entry: Node, key: str) -> Permit:
        def covers(action: Action) -> bool:
            is_inside = action.act is Act.COMMAND and not any(rule.covers(action, "allow") for rule in excluded)
            return is_inside and _sandbox_denies(key, text, action, denies)

        return Permit(Effect.REFUSED, text, at_entry.evidence(f"sandbox `{key}` {text}".strip()), covers, fault=fault)

    keys = ("filesystem.denyRead", "filesystem.denyWrite", "network.deniedDomains")
    permits = [held(entry.text, entry, key) for key in keys for entry in dig(sandbox, key)]
    return [*permits, held("", sandbox["enabled"], "enabled")] if is_on and denies else permits


def _sandbox_denies(key: str, text: str, action: Action, denies: list[Permit]) -> bool:
    if key == "enabled":
        return action.reaches is not None and any(permit.covers(action.reaches) for permit in denies)
    if key == "network.deniedDomains":
        return any(wildcard_matches(text, host) for host in _HOST.findall(action.subject))
    pattern = f"/{text}" if text.startswith("/") and not text.startswith("//") else text
    touched = files_touched(action.reaches or action)
    return any(is_change == key.endswith("Write") and path_matches(pattern, path) for path, is_change in touched)
