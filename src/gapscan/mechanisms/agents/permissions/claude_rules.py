"""Claude Code's `Tool(pattern)` rules, and exactly which calls each one covers."""

import re
from collections.abc import Iterator
from functools import lru_cache

from msgspec import Struct

from gapscan.evaluate.world import HOME, ROOT
from gapscan.mechanisms.agents.actions import Act, Action
from gapscan.mechanisms.agents.profiles import profiles
from gapscan.mechanisms.agents.shell_lines import Part, parts_of, wildcard_matches
from gapscan.repo import globs, join

_RULE = re.compile(r"\s*+([\w*.:-]++)(?:\((.*)\))?\s*", re.DOTALL)
_WRAPPER_OPTION = re.compile(r"-.*|\d+(?:\.\d+)?[smhd]?|\w+=.*|[A-Z]+")
TOOL_OF = {Act.COMMAND: "Bash", Act.READ: "Read", Act.EDIT: "Edit", Act.WRITE: "Write"}


def _known(key: str) -> list[str]:
    names: list[str] = profiles()["claude"].section("permissions")[key]
    return names


class ToolRule(Struct, frozen=True):
    tool: str
    pattern: str = ""  # empty for the whole tool

    @staticmethod
    def parse(text: str) -> ToolRule | None:
        rule = _RULE.fullmatch(text)
        return ToolRule(rule[1], rule[2] or "") if rule else None

    def __str__(self) -> str:
        return f"{self.tool}({self.pattern})" if self.pattern else self.tool

    def selects(self, action: Action) -> bool:
        """As a hook's `if`: the call itself, and `dir/**` only at the top."""
        if action.act is Act.COMMAND:
            return self.tool == "Bash" and self._covers_line(action.subject, "ask")
        is_tool = self.tool == TOOL_OF.get(action.act) or (self.tool == "Edit" and action.changes_a_file)
        return is_tool and (not self.pattern or path_matches(self.pattern, action.subject, anywhere=False))

    def covers(self, action: Action, decision: str, folder: str = "") -> bool:
        """As an entry under `deny`, `ask` or `allow`, in the settings of this folder."""
        if action.act is Act.OTHER:
            return self._covers_call(ToolRule.parse(action.subject))
        if not self.pattern:
            is_edit = self.tool == "Edit" and action.changes_a_file
            return is_edit or wildcard_matches(self.tool, TOOL_OF.get(action.act, ""))
        if action.act is Act.COMMAND and self.tool == "Bash":
            return self._covers_line(action.subject, decision)
        if self.tool not in ("Read", "Edit") or (action.act is Act.COMMAND and decision != "deny"):
            return False
        return any(
            path_matches(self.pattern, path, folder, anywhere=decision != "allow")
            for path, is_change in files_touched(action)
            if is_change == (self.tool == "Edit") or (is_change and decision == "deny")
        )

    def _covers_call(self, call: ToolRule | None) -> bool:
        """`call` names a tool, or is `WebFetch(domain:HOST)`."""
        if call is None or not (wildcard_matches(self.tool, call.tool) or call.tool.startswith(f"{self.tool}__")):
            return False
        return not self.pattern or wildcard_matches(self.pattern, call.pattern)

    def _covers_line(self, line: str, decision: str) -> bool:
        if not self.pattern:
            return True
        if decision == "allow":
            return all(command_matches(self.pattern, part.text) for part in parts_of(line))
        return any(command_matches(self.pattern, form) for form in _forms(line, decision == "deny"))


def rules_in(text: str) -> list[ToolRule]:
    """The rules of a text that may join several with `|`, `||` or a comma."""
    pieces = re.split(r"(?<=\))\s*+(?:\|\|?|,|or\b)\s*+(?=[A-Z]\w++\()", text)
    return [rule for piece in pieces if (rule := ToolRule.parse(piece))]


def command_matches(pattern: str, command: str) -> bool:
    if pattern.endswith(":*"):
        pattern = f"{pattern[:-2]} *"
    is_bare = pattern.count("*") == 1 and pattern.endswith(" *") and command == pattern[:-2]
    return is_bare or wildcard_matches(pattern, command)


@lru_cache(maxsize=4096)
def _forms(line: str, is_deny: bool) -> tuple[str, ...]:
    """The whole line, and each of its commands with every wrapper that is seen through taken off in turn."""
    wrappers = {*_known("wrappers"), *(_known("deny_wrappers") if is_deny else ())}
    forms = [line.strip()]
    for part in parts_of(line):
        words = list(part.without_assignments().words)
        forms += [part.text, " ".join(words)]
        while len(words) > 1 and words[0] in wrappers and not (words[0] == "xargs" and words[1].startswith("-")):
            del words[0]
            while len(words) > 1 and _WRAPPER_OPTION.fullmatch(words[0]):
                del words[0]
            forms.append(" ".join(words))
    return tuple(dict.fromkeys(forms))


def path_matches(pattern: str, path: str, folder: str = "", *, anywhere: bool = True) -> bool:
    """`path` is from the repo's root, or starts with "/" or "~"."""
    if _surest_piece(pattern) not in f"{ROOT}/{path}":
        return False
    absolute = join(ROOT, path.replace("~", HOME, 1) if path.startswith("~/") else path)
    for prefix, base in (("//", ""), ("~/", HOME), ("/", join(ROOT, folder)), ("./", join(ROOT, folder))):
        if pattern.startswith(prefix):
            body = pattern.removeprefix(prefix)
            return _fits(body if prefix == "./" else f"/{body}", base, absolute, anywhere and prefix == "./")
    return _fits(pattern, join(ROOT, folder), absolute, anywhere)


@lru_cache(maxsize=4096)
def _surest_piece(pattern: str) -> str:
    """Text that every path it matches must hold, which rules most paths out at once."""
    return "" if "[" in pattern else max(re.findall(r"[\w-]++", pattern), key=len, default="")


def _fits(pattern: str, base: str, absolute: str, anywhere: bool) -> bool:
    if not absolute.startswith(f"{base}/"):
        return False
    if anywhere and pattern.endswith("/**") and "/" not in pattern[:-3]:
        pattern = f"**/{pattern}"
    # gitignore has no {a,b}.
    return "{" not in pattern and globs.matches_like_gitignore(pattern, absolute[len(base) + 1 :])


@lru_cache(maxsize=4096)
def files_touched(action: Action) -> tuple[tuple[str, bool], ...]:
    """Each path that Claude Code can tell the action uses, and whether it is changed."""
    if action.act is not Act.COMMAND:
        return ((action.subject, action.changes_a_file),)
    return tuple(touch for part in parts_of(action.subject) for touch in _touched_by(part))


def _touched_by(part: Part) -> Iterator[tuple[str, bool]]:
    for operator, target in part.redirects:
        if operator == "<" or (">" in operator and not operator.endswith("&")):
            yield target, operator != "<"
    program, *arguments = part.without_assignments().argv or [""]
    paths = [word for word in arguments if not word.startswith("-")]
    if program == "sed":
        yield from ((path, any(word.startswith(("-i", "--in-place")) for word in arguments)) for path in paths[1:])
    elif program in _known("shell_readers") or program in _known("shell_writers"):
        for position, path in enumerate(paths, 1):
            is_copied_from = program == "cp" and position < len(paths)
            yield path, program in _known("shell_writers") and not is_copied_from
