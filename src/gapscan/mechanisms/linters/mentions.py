"""The rules, groups and settings of a tool that a rule names: `no-floating-promises`, pedantic, `semi: false`."""

import re
from collections.abc import Iterator

from msgspec import Struct

from gapscan.mechanisms.linters.rulebook import Level, Setting
from gapscan.mechanisms.linters.tools import Tool
from gapscan.prose.witnesses.sides import Sides
from gapscan.prose.witnesses.wording import CODE_SPAN, literals
from gapscan.repo import Node

_NEEDS_ITS_OPTIONS = re.compile(r"[Rr]estricted|disallowed|TID251|depguard|forbidigo")
_LINT_ATTRIBUTE = re.compile(r"#!\[(?:warn|deny|forbid)\((.*)\)\]|-[DW] ?(clippy::\w+)")
_SWITCHED_ON = re.compile(r"""["']?([\w@/:-]+?)["']? ?[:=] ?["']?(?:true|error|warn|deny|forbid)["']?""")
_ASSIGNMENT = re.compile(r"""["']?([A-Za-z][\w-]{3,})["']? ?[:=] ?["']?([\w.-]+)["']?""")
_WORD = re.compile(r"[\w@][\w@/:-]*\w|\b[A-Z]\b")
_SURELY_A_NAME = re.compile(r"[A-Z]{1,4}\d{3,4}|no[A-Z]\w+|clippy::\w+|@[\w-]+/[\w-]+")
_DEEPEST_SETTING = 5


class Mentions(Struct, frozen=True):
    names: tuple[str, ...]  # in code, or shaped as only a rule's name is
    words: tuple[str, ...]  # any other
    settings: tuple[tuple[str, str], ...]
    text: str

    def rules_of(self, tool: Tool) -> list[str]:
        found = [name for name in self.names if re.fullmatch(tool.facts.get("rule_names", "$^"), name)]
        if "group_names" in tool.facts and tool.title.lower().partition("-")[0] in self.text:
            found += [word for word in self.words if re.fullmatch(tool.facts["group_names"], word)]
        return found


def _names_in(literal: str) -> list[str]:
    if attribute := _LINT_ATTRIBUTE.fullmatch(literal):
        return _WORD.findall(attribute[1] or attribute[2])
    switched_on = _SWITCHED_ON.fullmatch(literal)
    return [switched_on[1] if switched_on else literal]


def mentions_in(sides: Sides) -> Mentions:
    text = sides.whole.text
    spans = literals(text)
    names = [name for literal in spans for name in _names_in(literal)]
    names += filter(_SURELY_A_NAME.fullmatch, _WORD.findall(CODE_SPAN.sub(" ", text)))
    assignments = map(_ASSIGNMENT.fullmatch, literals(sides.wanted.text))
    return Mentions(
        tuple(name for name in dict.fromkeys(names) if not _NEEDS_ITS_OPTIONS.search(name)),
        tuple(_WORD.findall(text)),
        tuple((found[1], found[2].lower()) for found in assignments if found),
        f"{sides.lead_in.text[-60:]} {text}".lower(),
    )


def _stated(node: Node, key: str, depth: int) -> Iterator[Node]:
    for name, child in node.items() if depth else ():
        if name == key:
            yield child
        elif name != "overrides":
            yield from _stated(child, key, depth - 1)


def quoted_setting(tool: Tool, config: Node, key: str, value: str) -> Setting | None:
    """The line of a configuration that says what the rule quotes, where that makes the tool demand something."""
    if not re.fullmatch(tool.facts["setting_names"], key):
        return None
    found = next((node for node in _stated(config, key, _DEEPEST_SETTING) if node.text.lower() == value), None)
    return Setting(Level.ERROR, found.evidence()) if found else None
