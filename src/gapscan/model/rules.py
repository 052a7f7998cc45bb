"""Instruction files, and the rules in them."""

from enum import StrEnum

from msgspec import Struct

from gapscan.model.controls import Control, Verdict
from gapscan.model.witnesses import Violation


class Stakes(StrEnum):
    HIGH = "high"  # irreversible, or a secret
    PROCESS = "process"
    STYLE = "style"


class Force(StrEnum):
    BAN = "ban"
    ORDER = "order"


class Scope(Struct, frozen=True):
    """The files that an instruction file speaks about."""

    folder: str = ""
    globs: tuple[str, ...] = ()  # relative to the root; empty for all of the folder


class InstructionFile(Struct, frozen=True):
    path: str
    agents: tuple[str, ...]  # those that are told it, by their names in rules/agents/
    scope: Scope = Scope()
    standing: bool = True  # false for a skill, a command, a subagent or a one-off prompt
    loaded: bool = True  # false for a document that an instruction only orders read
    reached_from: str = ""  # the file that imports it or orders it read
    copies: tuple[str, ...] = ()  # links to it, and files with the same bytes
    referred: tuple[str, ...] = ()  # agents that do not load it, and whose own instructions send them to it

    @property
    def told(self) -> frozenset[str]:
        return frozenset((*self.agents, *self.referred))


class Rule(Struct, frozen=True):
    id: str  # stable when lines move
    file: InstructionFile
    line: int
    end_line: int
    text: str  # its own sentence, as written
    force: Force = Force.ORDER
    clause: str = ""  # this rule's words, where the sentence holds several rules
    lead_in: str = ""  # the nearest heading, then any line or table header that introduces the item
    passage: str = ""  # the paragraph or list item that it stands in
    stakes: Stakes = Stakes.STYLE
    checkable: bool = True
    same_as: str = ""  # on a repeat, the id of the rule that counts
    violations: tuple[Violation, ...] = ()
    controls: tuple[Control, ...] = ()  # strongest first
    fix: str = ""  # what would make it a door
    accepted: str = ""  # the contract's reason for living with this gap

    @property
    def path(self) -> str:
        return self.file.path

    @property
    def words(self) -> str:
        return self.clause or self.text

    @property
    def verdict(self) -> Verdict:
        if self.controls:
            return self.controls[0].verdict
        return Verdict.SIGN if self.checkable else Verdict.JUDGMENT
