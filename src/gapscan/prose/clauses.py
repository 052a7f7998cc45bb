"""Splits a sentence into its rules, where their verdicts could differ."""

import re
from collections.abc import Set

from gapscan.prose.language import Lexicon, Word
from gapscan.prose.mood import first_verb, opening_mood, reading_of
from gapscan.prose.sentences import masked

MOST = 12  # rules in one sentence
_CHARACTERS = 900  # a longer sentence stays whole
_CONVENTION_WORDS = 7

_COULD_SPLIT = re.compile(r"[,;·；、]| (?:or|nor|ni|o|ou) |` ?(?:/|\w{1,3}) ?`")
_JOINT = re.compile(r"; | · |, |；")
_LABEL = re.compile(r"[^:,;`]{1,40}:\**+ ")
_SPANS = re.compile(r"`[^`]++`(?:(?:,? \w{1,3} |, | ?/ ?|、)`[^`]++`)++")
_SPAN = re.compile(r"`[^`]++`")
_SERIES = re.compile(r",? (?:or|nor|ni|o|ou) |, ")
_BANS = frozenset({"ban", "no", "forbidden"})
_ORDERS = frozenset({"imperative", "must", "should"})
_FORM = Word({"syntax", "checks", "number"})
_NOT_A_PLAIN_LIST = Word({"illustration", "contrast", "proviso"})


def _cut(text: str, joint: re.Pattern[str]) -> list[tuple[str, str]]:
    """The pieces, each after the joint that precedes it."""
    joints = list(joint.finditer(masked(text)))
    starts, ends = [0, *(found.end() for found in joints)], [*(found.start() for found in joints), len(text)]
    marks = ["", *(found[0] for found in joints)]
    return [(mark, text[start:end]) for mark, start, end in zip(marks, starts, ends, strict=True)]


def _starts_a_rule(joint: str, before: Set[str], words: list[Word]) -> bool:
    """A ban and its remedy are one rule, in either order: "Use X, never Y", "Never Y; use X"."""
    if len(words) < 2 or any("pronoun" in word for word in words[:4]) or any("contrast" in word for word in words):
        return False
    mood, is_strong_joint = opening_mood(words), joint.strip() in (";", "·", "；")
    if mood in ("ban", "no"):
        has_own_verb = mood == "ban" and any("verb" in word and "noun" not in word for word in words[1:3])
        return not before.isdisjoint(_BANS) or (is_strong_joint and has_own_verb and not before.isdisjoint(_ORDERS))
    if not is_strong_joint or "hedge" in words[0] or "backward" in words[0] or before.isdisjoint(_BANS | _ORDERS):
        return False
    is_remedy = not before.isdisjoint(_BANS) and (mood != "imperative" or "adding" not in first_verb(words))
    return not reading_of(words).cues.isdisjoint(_ORDERS | {"forbidden"}) and not is_remedy


def _by_force(text: str, lexicon: Lexicon) -> list[str]:
    """Clauses that each have an order or a ban of their own."""
    (_, first), *rest = _cut(text, _JOINT)
    clauses = [first]
    cues = reading_of(lexicon.words(first)).cues if rest else set()
    for joint, piece in rest:
        words = lexicon.words(piece)
        if _starts_a_rule(joint, cues, words):
            clauses.append(piece)
            cues = set()
        else:
            clauses[-1] += joint + piece
        cues |= reading_of(words).cues
    return clauses


def _is_each_a_rule(before: list[Word], joints: list[Word], after: list[Word], is_lent_ban: bool) -> bool:
    last_break = max((index for index, word in enumerate(before[:-1]) if "break" in word), default=-1)
    own = before[last_break + 1 :]
    if any(not word.isdisjoint(_NOT_A_PLAIN_LIST) for word in own):
        return False
    is_choice, is_pair = any("or" in word for word in joints), len(joints) == 1 and "and" in joints[0]
    verb_after = Word().union(*after[:2])
    if not reading_of(own).cues.isdisjoint(_BANS | {"never"}) or (is_lent_ban and last_break < 0):
        return not is_pair  # "Do not mix `a` and `b`"
    if "forbidden" in verb_after and "break" not in verb_after:
        return True
    return not is_choice and (
        any("runs" in word and "finite" not in word for word in own[-2:]) or {"must", "runs"} <= verb_after
    )


def _by_literal(text: str, lexicon: Lexicon, is_lent_ban: bool) -> list[str]:
    """A rule for each literal of "Never edit `a` or `b`", or of "Run `a` and `b`"."""
    series = _SPANS.search(masked(text))
    if not series:
        return [text]
    before, listed, after = text[: series.start()], text[series.start() : series.end()], text[series.end() :]
    joints = lexicon.words(_SPAN.sub(" ", listed))
    is_series = all(not word.isdisjoint(("or", "and", "comma")) for word in joints)
    if not is_series or not _is_each_a_rule(lexicon.words(before), joints, lexicon.words(after), is_lent_ban):
        return [text]
    return [before + span + after for span in _SPAN.findall(listed)]


def _by_verb(text: str, lexicon: Lexicon) -> list[str]:
    """A rule for each verb of "Never force push, skip hooks or amend commits"."""
    (_, first), *rest = _cut(text, _SERIES)
    if not rest or rest[-1][0] == ", " or opening_mood(opening := lexicon.words(first)) != "ban":
        return [text]
    spaces = [found.end() for found in re.finditer(" ", first)]
    ban = next((first[:end] for end in spaces[:2] if "dont" in lexicon.classes(first[:end])), "")
    items = [lexicon.words(piece) for _, piece in rest]
    moods = ("imperative", "maybe_imperative") if len(items) > 1 else ("imperative",)  # "issues or merge requests"
    is_series = all(len(words) > 1 and opening_mood(words) in moods for words in items)
    has_proviso = any("proviso" in word or "break" in word for words in (opening, *items[:-1]) for word in words)
    if not ban or len(first[len(ban) :].split()) < 2 or not is_series or has_proviso:
        return [text]
    if any(not word.isdisjoint(("proviso", "pronoun")) for word in items[-1]):
        return [text]  # it may govern them all
    return [first, *(ban + piece for _, piece in rest)]


def _by_convention(text: str, lexicon: Lexicon) -> list[str]:
    """A rule for each entry of "Formatting: two-space indent, single quotes"."""
    label = _LABEL.match(text)
    prefix = label[0] if label else ""
    pieces = [piece for _, piece in _cut(text[len(prefix) :], _JOINT)]
    items = [lexicon.words(piece) for piece in pieces]
    is_series = all(
        1 < len(words) <= _CONVENTION_WORDS
        and words[0].isdisjoint(("not", "dont", "subordinate", "condition", "contrast"))
        for words in items
    )
    is_about_form = sum(any(not word.isdisjoint(_FORM) for word in words) for words in items) > 1
    return [prefix + piece for piece in pieces] if is_series and is_about_form else [text]


def clauses_of(text: str, cues: Set[str], lexicon: Lexicon) -> list[str]:
    """Each rule's own words; the sentence alone where it holds one rule."""
    if len(text) > _CHARACTERS or "row" in cues or not _COULD_SPLIT.search(text):
        return [text]
    is_lent_ban = "under_ban" in cues
    if "heading_rules" in cues and cues.isdisjoint(_ORDERS | _BANS | {"under_ban", "describes", "custom"}):
        clauses = _by_convention(text, lexicon)
    else:
        clauses = _by_force(text, lexicon)
    clauses = [part for clause in clauses for part in _by_verb(clause, lexicon)]
    clauses = [part for clause in clauses for part in _by_literal(clause, lexicon, is_lent_ban)]
    return list(dict.fromkeys(clauses)) if len(clauses) <= MOST else [text]
