"""Which words of a rule say what is banned, and which say what to do instead."""

import re
from collections.abc import Iterator
from functools import cache, lru_cache

from msgspec import Struct

from gapscan import knowledge
from gapscan.model import Force, Rule
from gapscan.prose.witnesses.cues import says
from gapscan.prose.witnesses.wording import CODE_SPAN, Wording, code_hidden


class Sides(Struct, frozen=True):
    """Of "Use `uv add`, not `pip install`", "Use `uv add`," is wanted and "not `pip install`" is banned."""

    whole: Wording
    wanted: Wording
    banned: Wording  # with the sentence's subject: "`domain` must not import `web`"
    ban: Wording  # from the word that bans: "not import `web`"
    objects: Wording  # where banned commands and paths stand: `ban`, or the subject of "... is not allowed"
    lead_in: Wording
    stated: str  # the whole, without its asides


@cache
def _turns() -> re.Pattern[str]:
    turns = knowledge.load("witnesses")["turns"]
    return re.compile("|".join(f"(?P<{name}>{'|'.join(forms)})" for name, forms in turns.items()), re.IGNORECASE)


@cache
def _opens_with_an_order() -> re.Pattern[str]:
    return re.compile(rf"(?:^|[:.] |\bmust )\W*(?:{knowledge.load('witnesses')['order_openers']})\b", re.IGNORECASE)


def sides_of(rule: Rule) -> Sides:
    return _sides(rule.words, rule.lead_in[-300:], rule.force)


_lead_in = lru_cache(maxsize=4)(Wording)  # neighbours share it


@lru_cache(maxsize=2048)  # a scan goes through its rules three times
def _sides(words: str, introduction: str, force: Force) -> Sides:
    text = " ".join(words.replace("’", "'").replace("**", "\0").split())
    text = CODE_SPAN.sub(lambda span: span[0].replace("\0", "**"), text).replace("\0", "")
    whole = Wording(text)
    lead_in = _lead_in(introduction, whole.spanish or None)
    prose = code_hidden(text)
    turns = list(_turns().finditer(prose))

    first_ban = next((turn for turn in turns if turn.lastgroup in ("ban", "contrast")), None)
    is_lent = says("bans_its_items", lead_in) or says("needs_consent", lead_in)
    if first_ban and (first_ban.lastgroup == "contrast" or _opens_with_an_order().search(prose[: first_ban.start()])):
        opens_banned = force is Force.BAN and is_lent
    elif turns and not first_ban and turns[0].lastgroup == "not_failing":
        opens_banned = False
    else:
        opens_banned = force is Force.BAN or any(says(cue, whole) for cue in ("needs_consent", "passive_ban"))
        opens_banned |= says("needs_consent", lead_in)
    pieces = list(_pieces(text, turns, opens_banned))

    def joined(side: bool, start: int = 0) -> Wording:
        part = "".join(piece for its_side, piece in pieces[start:] if its_side is side)
        return whole if part == text else Wording(part, whole.spanish)

    banned = joined(True)
    ban = joined(True, 1) if first_ban and opens_banned else banned
    subject_is_object = is_lent or says("passive_ban", whole)
    stated = "".join(piece for side, piece in pieces if side is not None)
    return Sides(whole, joined(False), banned, ban, banned if subject_is_object else ban, lead_in, stated)


def _pieces(text: str, turns: list[re.Match[str]], side: bool | None) -> Iterator[tuple[bool | None, str]]:
    """The text cut at its turns. A piece is banned (True), wanted (False), or an aside (None)."""
    start = 0
    for turn in turns:
        if turn.lastgroup == "reason" and not (side and start and text[start : turn.start()].count(" ") > 1):
            continue
        yield side, text[start : turn.start()]
        start = turn.start()
        match turn.lastgroup:
            case "ban":
                side = True
            case "contrast" | "flip":
                side = not side
            case "order" | "not_failing":
                side = False
            case _:
                side = None
    yield side, text[start:]
