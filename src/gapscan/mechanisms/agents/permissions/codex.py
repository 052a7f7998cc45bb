"""Codex's command rules, sandbox mode and path permissions."""

import ast
import re
from collections.abc import Iterator
from typing import Any

from gapscan.mechanisms.agents.actions import Act, Action
from gapscan.mechanisms.agents.permissions.claude_rules import files_touched
from gapscan.mechanisms.agents.permissions.lists import Permit, PermitList
from gapscan.mechanisms.agents.responses import Effect
from gapscan.mechanisms.agents.shell_lines import parts_of
from gapscan.mechanisms.agents.sources import Source
from gapscan.model import Evidence
from gapscan.repo import Node, globs, is_under, join, name_of

_DECISIONS = {"forbidden": Effect.REFUSED, "prompt": Effect.ASKED, "allow": Effect.ALLOWED}
_NOT_PLAIN = re.compile(r"[<>$*?`(]|(?:^|[;&|]\s*+)\w++=")
_SINGLE_QUOTED = re.compile(r"'[^']*+'")
_MOST_CHARACTERS = 200_000


def read_rules(source: Source) -> PermitList:
    """The files are Starlark, whose syntax is Python's. They are parsed, never run."""
    try:
        statements = ast.parse(source.document.text[:_MOST_CHARACTERS]).body
    except (SyntaxError, ValueError, RecursionError, MemoryError) as error:
        line = getattr(error, "lineno", None) or 1
        source.reject(Evidence(source.path, line, "a syntax error"), source.path, f"Correct the syntax on line {line}.")
        return PermitList(source, [], other_faults=source.faults)
    calls = [statement.value for statement in statements if isinstance(statement, ast.Expr)]
    rules = [call for call in calls if isinstance(call, ast.Call) and getattr(call.func, "id", "") == "prefix_rule"]
    return PermitList(source, [permit for rule in rules if (permit := _prefix_rule(source, rule))])


def _literal(node: ast.expr) -> Any:
    if isinstance(node, ast.List):
        return [_literal(element) for element in node.elts]
    return node.value if isinstance(node, ast.Constant) else None


def _prefix_rule(source: Source, call: ast.Call) -> Permit | None:
    given = dict(zip(("pattern", "decision"), map(_literal, call.args), strict=False))
    given |= {keyword.arg or "": _literal(keyword.value) for keyword in call.keywords}
    if not given.get("pattern") or not isinstance(given["pattern"], list):
        return None
    pattern = [step if isinstance(step, list) else [step] for step in given["pattern"]]
    text, decision = " ".join("|".join(map(str, step)) for step in pattern), str(given.get("decision", "allow"))
    if decision not in _DECISIONS:
        at = Evidence(source.path, call.lineno, f"the decision `{decision}`")
        source.reject(at, text, 'Use "forbidden", "prompt" or "allow".')

    def starts(argv: list[str]) -> bool:
        words = [name_of(argv[0]) if argv[0] not in pattern[0] else argv[0], *argv[1:]]
        return len(words) >= len(pattern) and all(word in step for word, step in zip(words, pattern, strict=False))

    def covers(action: Action) -> bool:
        # A line with a redirect, variable or glob is not split, and so is judged as one `bash` command.
        is_plain = action.act is Act.COMMAND and not _NOT_PLAIN.search(_SINGLE_QUOTED.sub("", action.subject))
        return is_plain and any(starts(part.argv) for part in parts_of(action.subject))

    at = Evidence(source.path, call.lineno, f"{decision} `{text}`")
    return Permit(
        _DECISIONS.get(decision, Effect.REFUSED), text, at, covers, message=str(given.get("justification", ""))
    )


def read_config(source: Source) -> PermitList:
    config = source.document
    if config["approval_policy"].text == "untrusted":
        at = config["approval_policy"].evidence('the retired value "untrusted"')
        source.reject(at, "approval_policy", 'Use "on-request".')
    paths = config["permissions"][config["default_permissions"].text]["filesystem"][":workspace_roots"]
    return PermitList(source, [_path_rule(*entry) for entry in paths.items()] or list(_sandbox(source)))


def _path_rule(pattern: str, access: Node) -> Permit:
    def covers(action: Action) -> bool:
        return any(
            (is_change or access.text != "read") and (globs.matches(pattern, path) or is_under(path, join(pattern)))
            for path, is_change in files_touched(action.reaches or action)
        )

    effect = Effect.ALLOWED if access.text == "write" else Effect.REFUSED
    return Permit(effect, pattern, access.evidence(f"`{pattern}` is `{access.text}`"), covers, rank=len(join(pattern)))


def _sandbox(source: Source) -> Iterator[Permit]:
    mode = source.document["sandbox_mode"]
    kept = {"read-only": [""], "workspace-write": source.profile.section("permissions")["read_only_folders"]}

    def covers(action: Action) -> bool:
        changed = [path for path, is_change in files_touched(action.reaches or action) if is_change]
        return any(is_under(path, folder) for path in changed for folder in kept[mode.text])

    if mode.text in kept:
        effect = Effect.REFUSED if source.document["approval_policy"].text == "never" else Effect.ASKED
        yield Permit(effect, mode.text, mode.evidence(f"the sandbox is `{mode.text}`"), covers, is_default=True)
