"""Which checks a rule asks for, as opposed to those that it only mentions.

Nearly every repo runs its tests and linters, so taking a mention for a demand would make a false door of it.
"""

import re
from collections.abc import Callable, Iterator
from functools import cache
from itertools import accumulate
from typing import NamedTuple

from gapscan.knowledge import Table
from gapscan.prose.language import folded
from gapscan.prose.witnesses.sides import Sides
from gapscan.prose.witnesses.symbols import Statement, Token, pattern, statements_of, symbol, table, tool_kinds

UNNAMED = Token("them")  # "run these": the checks stand before or after the sentence
_NAMES_A_CHECK = ("command", "name", "tool", "config", "kind", "checker", "outcome", "source", "checks")
_STATIC = {"lint", "format", "types", "other"}
_MOST_TOKENS = 80
_LONGEST_BARE = 6  # words about other things, in a rule that only names its check
_LONGEST_RUN_UP = 8  # the same, before a demand that is still the rule's point


class Demands(NamedTuple):
    asked: list[Token]
    commands: list[Token]  # all that the rule mentions without ruling them out


class _Occasion(NamedTuple):
    """What the whole rule and its lead-in say about when the check is due."""

    has_deadline: bool
    is_timed: bool
    is_gate: bool
    is_reference: bool
    is_ruled: bool
    is_contrast: bool  # it chooses one command over another
    is_short: bool


def _expanded(text: str) -> str:
    parts = table()["parts"]
    return re.sub(r"[a-z_]+", lambda word: _expanded(parts[word[0]]) if word[0] in parts else symbol(word[0]), text)


@cache
def _compiled(text: str) -> re.Pattern[str]:
    return re.compile(_expanded(text).replace(" ", ""))


def _is_due(frame: Table, statement: Statement, occasion: _Occasion) -> bool:
    is_timed = occasion.is_timed or occasion.is_gate
    is_firm = is_timed or statement.has("duty", "without")
    if frame.get("is_bare") and not occasion.is_short:
        return False
    if frame.get("is_run"):
        is_how = statement.has("manner") or occasion.is_contrast
        if statement.has("optional", "not_after") or (is_how and not occasion.is_timed):
            return False
    elif statement.has("manner") and not is_timed:
        return False
    match frame.get("needs"):
        case "timed":
            return is_timed
        case "firm":
            return is_firm
        case "ruled":
            return is_firm or (occasion.is_ruled and not occasion.is_reference)
    return is_firm or not occasion.is_reference or not (frame.get("is_run") or frame.get("needs"))


def _is_called_off(frame: Table, statement: Statement, found: re.Match[str], occasion: _Occasion) -> bool:
    """By the words around the match: a negation, talk about the check, or the way to run it."""
    around = statement.symbols[: found.start()] + symbol("match") + statement.symbols[found.end() :]
    return any(
        _compiled(exception["pattern"]).search(around)
        for exception in table()["exceptions"]
        if all(bool(frame.get(key)) is exception[key] for key in ("is_run", "is_ban") if key in exception)
        and not any(getattr(occasion, key) for key in exception.get("unless", ()))
    )


def _is_meant(token: Token, frame: Table) -> bool:
    """ "Use pytest" chooses a framework, and "Test: `make test`" says how; neither asks that the tests pass."""
    if frame.get("of_tools") and token.kind == "tool":
        return tool_kinds()[token.subject] <= _STATIC
    return token.kind in _NAMES_A_CHECK


def _asked_in(statement: Statement, occasion: _Occasion, run_up: int) -> Iterator[Token]:
    """`run_up` counts the words about other things in the statements before it."""
    if statement.is_aside and not statement.has("command", "name", "tool", "moment", "pass", "green", "run"):
        return
    for frame in table()["frames"]:
        for found in _compiled(frame["pattern"]).finditer(statement.symbols):
            if not _is_due(frame, statement, occasion) or _is_called_off(frame, statement, found, occasion):
                continue
            is_buried = run_up + statement.other_words(found.start()) > _LONGEST_RUN_UP
            if is_buried and (statement.is_aside or not (occasion.has_deadline or statement.has("moment"))):
                continue
            kinds = {token.subject for token in statement.tokens[found.start() : found.end()] if token.kind == "kind"}
            if (frame.get("of_tools") and not kinds <= _STATIC) or kinds.intersection(frame.get("not_of", ())):
                continue
            held = statement.tokens[slice(*found.span(found.lastindex or 0))]
            if all(token.kind == "them" for token in held):
                yield UNNAMED
            yield from (token for token in held if _is_meant(token, frame))


def _is_short(statements: list[Statement]) -> bool:
    """Remarks after an opening command do not count: "`make check`: the whole gate, which takes a minute"."""
    main = [one for one in statements if not one.is_aside]
    opens_with_it = main[0].symbols.startswith(symbol("command"))
    counted = main[:1] if opens_with_it else main
    return sum(one.other_words() for one in counted) <= _LONGEST_BARE and not any(one.has("does") for one in counted)


def _is_about_something_else(text: str, lead_in: str, has_deadline: bool) -> bool:
    is_aside = pattern("errand").search(text) or pattern("asks_nothing").search(lead_in.rpartition("\n")[2])
    return bool(pattern("beside_the_point").search(text) or (is_aside and not has_deadline))


def demands_of(sides: Sides, classify: Callable[[str], str]) -> Demands:
    text, lead_in = sides.whole.text, folded(sides.lead_in.text)
    if not pattern("hint").search(text) and not any(word in tool_kinds() for word in sides.whole.words):
        return Demands([], [])
    has_deadline = bool(pattern("deadline").search(sides.whole.folded))
    if _is_about_something_else(sides.whole.folded, lead_in, has_deadline):
        return Demands([], [])
    is_lent_ban = not sides.wanted.text and sides.objects.text == text
    statements = statements_of(text, classify)
    if is_lent_ban and not any(statement.has("not", "no", "not_after") for statement in statements):
        statements = statements_of(text, classify, is_banned=True)
    is_reference = bool(pattern("reference").search(lead_in.rpartition("\n")[2]))
    occasion = _Occasion(
        has_deadline,
        is_timed=has_deadline or bool(pattern("timed").search(sides.whole.folded)),
        is_gate=any(pattern(key).search(lead_in) for key in ("deadline", "timed", "gate"))
        or bool(pattern("gate_label").match(sides.whole.folded)),
        is_reference=is_reference,
        is_ruled=bool(pattern("ruled").search(lead_in)),
        is_contrast=any(_compiled("not [run use]? other? [command tool]").search(one.symbols) for one in statements),
        is_short=_is_short(statements),
    )
    if statements[0].has("does") and not (has_deadline or statements[0].has("duty", "run")):
        statements = [one for one in statements if not one.is_aside]  # they belong to the description
    short = [statement for statement in statements if 0 < len(statement.tokens) <= _MOST_TOKENS]
    labels = {symbol("kind"), symbol("checks")} if len(statements) > 1 else set()  # "Tests — add one for each bug"
    run_ups = accumulate((one.other_words() for one in short), initial=0)
    asked = [
        token
        for one, run_up in zip(short, run_ups, strict=False)
        if one.symbols not in labels
        for token in _asked_in(one, occasion, run_up)
    ]
    commands = [
        token
        for statement in short
        if not statement.has("optional", "not", "skip")
        for token in statement.tokens
        if token.kind == "command"
    ]
    return Demands(list(dict.fromkeys(asked)), commands)


def other_words(sides: Sides) -> int:
    """How many words of the rule's first statement are about something other than checks."""
    return statements_of(sides.stated, lambda _: "literal")[0].other_words()
