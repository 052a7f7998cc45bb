"""Which words of a rule say what is banned, and which say what to do instead."""

import re
from dataclasses import dataclass
from functools import cache

from gapscan import knowledge
from gapscan.model import Force, Rule
from gapscan.prose.witnesses.cues import says
from gapscan.prose.witnesses.wording import CODE_SPAN, Wording


@dataclass(frozen=True, slots=True)
class Sides:
    """Of "Use `uv add`, not `pip install`", "Use `uv add`," is wanted and "not `pip install`" is banned."""

    whole: Wording
    banned: Wording
    wanted: Wording
    lead_in: Wording


@cache
def _turns() -> re.Pattern[str]:
    turns = knowledge.load("witnesses")["turns"]
    return re.compile("|".join(f"(?P<{name}>{'|'.join(forms)})" for name, forms in turns.items()), re.IGNORECASE)


@cache
def _opens_with_an_order() -> re.Pattern[str]:
    return re.compile(rf"(?:^|[:.] |\bmust )\W*(?:{knowledge.load('witnesses')['order_openers']})\b", re.IGNORECASE)


def sides_of(rule: Rule) -> Sides:
    text = " ".join(rule.words.replace("’", "'").replace("**", "\0").split())
    text = CODE_SPAN.sub(lambda span: span[0].replace("\0", "**"), text).replace("\0", "")
    whole = Wording(text)
    lead_in = Wording(rule.lead_in[-300:], whole.spanish or None)
    prose = CODE_SPAN.sub(lambda span: "`" + "_" * (len(span[0]) - 2) + "`", text)
    turns = list(_turns().finditer(prose))

    first_ban = next((turn for turn in turns if turn.lastgroup in ("ban", "contrast")), None)
    if first_ban and (first_ban.lastgroup == "contrast" or _opens_with_an_order().search(prose[: first_ban.start()])):
        is_banned = rule.force is Force.BAN and says("bans_its_items", lead_in)
    else:
        is_banned = rule.force is Force.BAN or says("needs_consent", lead_in) or says("needs_consent", whole)

    pieces: dict[bool | None, list[str]] = {True: [], False: [], None: []}
    side: bool | None = is_banned
    start = 0
    for turn in turns:
        pieces[side].append(text[start : turn.start()])
        start = turn.start()
        match turn.lastgroup:
            case "ban":
                side = True
            case "contrast" | "flip":
                side = not side
            case "order":
                side = False
            case _:
                side = None
    pieces[side].append(text[start:])

    def side_named(is_banned: bool) -> Wording:
        part = "".join(pieces[is_banned])
        return whole if part == text else Wording(part, whole.spanish)

    return Sides(whole, side_named(True), side_named(False), lead_in)
