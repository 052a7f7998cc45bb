"""What headings, lead-ins and table headers say about the text under them."""

from functools import lru_cache

from msgspec import Struct

from gapscan.prose.language import Lexicon, Word
from gapscan.prose.mood import reading_of
from gapscan.prose.passages import Setting, Shape, ends_open
from gapscan.prose.sentences import sentences_of

_KINDS = ("rules", "facts", "howto")
_BAN_WORDS = Word({"dont", "forbidden", "title_ban"})
_BARE_TITLE_WORDS = _BAN_WORDS | {"title_plain", "break", "number", "not", "no"}
_DUTY = Word({"must", "should", "always", "timing", "needs", "ban", "forbidden", "claim", "title_duty"})
_TITLE_WORDS = 8
_ASIDE_WORDS = 3  # with its brackets
_LEAD_IN_CHARACTERS = 300


class Surroundings(Struct, frozen=True):
    cues: frozenset[str]
    lent: frozenset[str]  # the cues that reach only an item's first sentence
    lead_in: str


def _kinds(prefix: str, words: list[Word]) -> set[str]:
    classes = Word().union(*words)
    return {f"{prefix}_{kind}" for kind in _KINDS if f"title_{kind}" in classes}


def _is_ban_title(words: list[Word]) -> bool:
    """True of "Never" and "Forbidden patterns"; not of "Never deploy by hand", or of "Dos and don'ts"."""
    classes = Word().union(*words)
    if classes.isdisjoint(_BAN_WORDS) or len(words) > _TITLE_WORDS:
        return False
    if "title_allowed" in classes or ("and" in classes and "title_rules" in classes):
        return False
    return "title_ban" in classes or all(not word.isdisjoint(_BARE_TITLE_WORDS) for word in words)


def _is_open_ban(words: list[Word]) -> bool:
    """True of "Never edit these files:"; not of "Do not merge until:", whose items are conditions."""
    last_ban = max((index for index, word in enumerate(words) if not word.isdisjoint(_BAN_WORDS)), default=None)
    if last_ban is None:
        return False
    rest = words[last_ban + 1 : -1]  # without its colon
    return all(word.isdisjoint(("label", "contrast", "comma", "proviso")) for word in rest)


def _introduction_cues(text: str, lexicon: Lexicon) -> set[str]:
    words, is_open = lexicon.words(text), ends_open(text)
    if _is_ban_title(words) or (is_open and _is_open_ban(words)):
        return {"under_ban"}
    if not is_open and len(words) > _TITLE_WORDS:
        return set()
    reading = reading_of(words)
    if is_open and any("lists" in word for word in words[-3:]):
        return {"intro_facts"}
    if "title_permits" in reading.classes and reading.cues.isdisjoint(("must", "only")):
        return {"heading_permits"}
    if is_open and not _DUTY.isdisjoint(reading.cues | reading.classes & {"title_duty"}):
        return {"intro_duty"}
    if is_open and not reading.cues.isdisjoint(("imperative", "opens_condition")):
        return {"intro_howto" if "opens_purpose" in reading.cues else "intro_order"}
    if is_open and "narrates" in reading.cues and "title_facts" not in reading.classes:
        return {"intro_other"}
    return _kinds("intro", words) or ({"intro_other"} if is_open else set())


def _without_aside(title: list[Word]) -> list[Word]:
    """ "Commands (do not guess)" is a title for commands, but "Secrets (never)" is one for bans."""
    start = next((index for index, word in enumerate(title) if "aside" in word), 0)
    if not start or len(title) - start <= _ASIDE_WORDS:
        return title
    return [title[start + 1]] if "title_ban" in title[start + 1] else title[:start]


@lru_cache(maxsize=256)
def _heading_cues(headings: tuple[str, ...], lexicon: Lexicon) -> frozenset[str]:
    if not headings:
        return frozenset({"untitled"})
    *outer, nearest = (lexicon.words(heading[:_LEAD_IN_CHARACTERS]) for heading in headings)
    title = _without_aside(nearest)
    cues = _kinds("heading", nearest)
    is_subtitle = len(nearest) <= 2 and cues <= {"heading_rules"}
    if _is_ban_title(title) or (outer and is_subtitle and _is_ban_title(outer[-1])):
        return frozenset({"under_ban", "heading_rules"})
    if any("title_permits" in word for word in nearest):
        return frozenset({"heading_permits"})
    stated = reading_of(nearest).cues
    if "ban" in reading_of(title).cues and len(title) > 2:
        cues = {"heading_is_rule", *cues & {"heading_rules"}}
    elif not stated.isdisjoint(("must", "always", "timing")) or any("title_duty" in word for word in nearest):
        cues = {"heading_rules", "heading_duty"}
    elif any("title_code" in word for word in title):
        cues.add("heading_code")
    for above in reversed(outer[1:] or outer):  # the first of several names the project
        if kinds := _kinds("outer", above):
            return frozenset(cues | kinds)
    return frozenset(cues)


def _column_cues(columns: tuple[str, ...], lexicon: Lexicon) -> set[str]:
    header = lexicon.classes(" | ".join(columns))
    return set() if header.isdisjoint(("title_column", "title_wrong", "must")) else {"column_rules"}


@lru_cache(maxsize=256)
def surroundings_of(setting: Setting, lexicon: Lexicon) -> Surroundings:
    cues = {setting.shape.name.lower(), *_heading_cues(setting.headings, lexicon)}
    if not lexicon.understood:
        cues.add("unknown_language")
    lent = cues & {"under_ban"} if setting.shape not in (Shape.PARAGRAPH, Shape.HEADING) else set()
    introduction = "".join(last.text for last in list(sentences_of(setting.introduction, 1))[-1:])
    if introduction:
        introduced = _introduction_cues(introduction, lexicon)
        lent = introduced if introduced - {"intro_rules"} else lent | introduced
    if setting.columns:
        lent |= _column_cues(setting.columns, lexicon)
    lead_in = (*setting.headings[-1:], introduction, " | ".join(setting.columns))
    shortened = "\n".join(part[-_LEAD_IN_CHARACTERS:] for part in lead_in if part)
    return Surroundings(frozenset(cues - {"under_ban"}), frozenset(lent), shortened)
