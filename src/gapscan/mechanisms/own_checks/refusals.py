"""The places where a program complains: each condition, with what is said and done when it holds."""

import re
from collections.abc import Iterator
from enum import Enum

from msgspec import Struct

from gapscan.mechanisms.own_checks.checks import messages_in
from gapscan.mechanisms.own_checks.idioms import has
from gapscan.mechanisms.own_checks.source import Source, without_strings

MAX_BRANCHES = 400  # in one file

_BRANCH = re.compile(r"\s*(?:\} *)?(?:if|elif|elsif|else|unless|when|case|except|for|while)\b|.*\.forEach\(")
_LOOP = re.compile(r"\s*(?:for|while)\b|.*\.forEach\(")
_ONE_LINER = re.compile(
    r"(?:\|\||&&) *(?:\{|exit|die|fail|echo|\(|\w+=1)|^\s*(?:assert\b|(?:\w+::)?ensure!)|\S +(?:if|unless) (?!.* else )"
)
_ONE_LINER_HINT = re.compile(r"\|\||&&|assert|ensure!|if |unless ")  # much quicker to rule out
_SPLIT = re.compile(r";\s*then\b|(?:\|\||&&) *(?=\{|exit|die|fail|echo|\(|\w+=1)|\) (?=throw|\{|\w+[.(])")
_PASSES_OVER = re.compile(r"\b(?:continue|next|return(?: \[\]| nil| None)?);?\s*\}?\s*(?:fi)?\s*$")
_NEGATED = re.compile(r"\bif\s*\(?\s*(?:not\b|!)|\bnot in\b|\bis None\b|!==?|\|\| *continue")
_APPENDS = re.compile(r"""\b(\w+)(?:="\$\{?\1\b|\+=["'`])""")
_SUCCEEDS = re.compile(r"\bexit\s*\(?\s*0\b|\breturn 0\b")


class Effect(Enum):
    STOPS = "stops"  # raises or exits
    RECORDS = "records"  # notes a fault, for the end of the program to act on
    PRINTS = "prints"


class Refusal(Struct, frozen=True):
    row: int
    condition: str  # its own
    conditions: str  # with those around it
    body: str
    effect: Effect

    @property
    def messages(self) -> tuple[str, ...]:
        return messages_in(self.body)


def _effect(body: str) -> Effect | None:
    bare = without_strings(body)
    if has("effects.stops", bare):
        return Effect.STOPS
    if has("effects.advisory", bare):
        return Effect.PRINTS
    if (has("effects.records", bare) or _APPENDS.search(body)) and not _SUCCEEDS.search(bare):
        return Effect.RECORDS
    return Effect.PRINTS if has("effects.prints", bare) else None


def _own_statements(source: Source, row: int) -> list[str]:
    """What runs when this branch is taken, leaving out the branches within it."""
    start = source.head_end(row)
    children = (child for child in source.children(row) if child >= start and not source.function_at(child))
    return [source.block(child) for child in children if not _is_branch(source.lines[child])]


def _is_branch(line: str) -> bool:
    return bool(_BRANCH.match(line) or (_ONE_LINER_HINT.search(line) and _ONE_LINER.search(without_strings(line))))


def _condition_and_body(source: Source, row: int) -> tuple[str, str]:
    head = source.head(row)
    statements = _own_statements(source, row)
    if split := _SPLIT.search(head):
        return head[: split.start() + 1], "\n".join((head[split.end() :], *statements))
    return (head, "\n".join(statements)) if source.rows_under(row) and _BRANCH.match(head) else (head, head)


def _opening_if(source: Source, row: int) -> str:
    """For an `else`, the condition that it is the other side of."""
    siblings = (
        above for above in range(row - 1, max(-1, row - 60), -1) if source.parents[above] == source.parents[row]
    )
    return next((source.head(above) for above in siblings if _BRANCH.match(source.lines[above])), "")


def _filters(source: Source, row: int) -> list[str]:
    """The conditions that a loop passes over things with, turned into those under which it goes on."""
    found = []
    for child in source.children(row):
        text = source.block(child)
        if _is_branch(source.lines[child]) and text.count("\n") <= 3 and _PASSES_OVER.search(text):
            head = source.head(child).strip()
            if _NEGATED.search(head):  # any other is an exemption
                found.append(f"if {_NEGATED.sub(' ', head)}")
    return found


def refusals(source: Source) -> Iterator[Refusal]:
    rows = [row for row, line in enumerate(source.lines) if line and _is_branch(line)]
    for row in rows[:MAX_BRANCHES]:
        condition, body = _condition_and_body(source, row)
        effect = _effect(body)
        if effect is None or (effect is Effect.PRINTS and _LOOP.match(condition)):
            continue
        if condition.strip(" \t}{:") == "else":
            condition = f"not ({_opening_if(source, row)})"
        branches = [above for above in source.enclosing(row) if _BRANCH.match(source.lines[above])]
        filters = [
            text for loop in (row, *branches) if _LOOP.match(source.lines[loop]) for text in _filters(source, loop)
        ]
        if _LOOP.match(condition):
            conditions = (*map(source.head, branches), condition, *filters)
        else:
            conditions = (*map(source.head, branches), *(text[3:] for text in filters), condition)
        yield Refusal(row, condition, "\n".join(conditions), body, effect)


def is_dead_branch(refusal: Refusal) -> bool:
    return bool(re.search(r"(?m)^\s*if \(?(?:False|false|0)\)?(?::|;| \{| and | &&)", refusal.conditions))
