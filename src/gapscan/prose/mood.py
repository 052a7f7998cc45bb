"""The grammar of a sentence: whether it orders, bans or only tells."""

from typing import NamedTuple

from msgspec import Struct

from gapscan.prose.language import Word

_NOTHING = Word()
_LOOKAHEAD = 5  # words after an opening noun, in which its verb would come
_LABEL_WORDS = 6
_TERSE, _LONG = 8, 25  # words

# Classes that are a cue wherever in the sentence they stand.
_TELLING = Word(
    {"forbidden", "must", "should", "needs", "never", "always", "only", "contrast", "claim", "custom"}
    | {"permission", "timing", "directs", "describes"}
)
_OPENERS = Word({"universal", "backward", "condition", "purpose", "see", "finite"})
_NAMED = Word({"casing", "choice", "tool", "document"})
_HINGES = Word({"runs", "succeeds", "needs", "only", "be", "finite", "depends", "over", "not"})  # of constructions
_CHECKED = Word({"command", "checks", "universal"})
_LITERAL = Word({"code", "name", "program"})
_OBJECT = Word({"subordinate", "code", "condition", "universal"})


class Reading(Struct, frozen=True):
    words: list[Word]
    classes: Word  # of all its words
    cues: set[str]  # rules/prose.toml says what each means


class _Part(NamedTuple):
    """A run of words, and the punctuation mark before it."""

    mark: Word
    words: list[Word]


def _parts(words: list[Word]) -> list[_Part]:
    marks = [index for index, word in enumerate(words) if "break" in word]
    spans = zip([-1, *marks], [*marks, len(words)], strict=True)
    return [
        _Part(words[start] if start >= 0 else _NOTHING, words[start + 1 : end])
        for start, end in spans
        if end - start > 1
    ]


def _is_subject(following: list[Word]) -> bool:
    """Whether a verb that is also a noun opens a statement, as in "Build output is cached"."""
    deciding = next((word for word in following if "be" in word or not word.isdisjoint(_OBJECT)), _NOTHING)
    return not following or "be" in deciding


def opening_mood(words: list[Word]) -> str:
    """`ban`, `no`, `imperative`, `maybe_imperative` or nothing, by the first word that is not filler."""
    for index, word in enumerate(words, 1):
        following = words[index] if index < len(words) else _NOTHING
        if "dont" in word:
            return "" if "never" in word and "finite" in following and "verb" not in following else "ban"
        if "no" in word and "be" not in word:
            return "ban" if "verb" in following and "noun" not in following else "no"
        if "always" in word and "verb" in following:
            return "imperative"
        if "filler" in word or ("adverb" in word and "verb" in following):
            continue
        if "verb" not in word or ("be" in following and "verb" not in following):
            return ""
        if "noun" not in word or not following.isdisjoint(_OBJECT):
            return "imperative"
        return "" if _is_subject(words[index : index + _LOOKAHEAD]) else "maybe_imperative"
    return ""


def first_verb(words: list[Word]) -> Word:
    return next((word for word in words if "verb" in word and "filler" not in word), _NOTHING)


def core_of(words: list[Word]) -> list[Word]:
    """The words without asides, and without the reason or exception that ends a part."""
    core: list[Word] = []
    for mark, part in _parts(words):
        end = next((index for index, word in enumerate(part) if "reason" in word and (index or core)), len(part))
        core += [] if "aside" in mark else part[:end]
    return core or words


def _mood_cues(parts: list[_Part]) -> set[str]:
    cues: set[str] = set()
    is_main = True  # nothing but labels, conditions and asides so far
    for index, (mark, words) in enumerate(parts, 1):
        is_label = index < len(parts) and "label" in parts[index].mark and len(words) <= _LABEL_WORDS
        is_aside = "aside" in mark
        mood = opening_mood(words)
        if is_aside and "no" in words[0] and "command" in parts[0].words[0]:
            continue  # "`make types` (no emit)" says how the command runs
        if mood == "ban":
            cues.add(mood)
        elif mood == "no":
            cues.add("no" if is_main and not is_aside else "later_no")
        elif mood and is_main and not is_aside and (len(words) > 1 or not is_label):
            cues |= {mood, *first_verb(words) & {"guiding", "operating"}}
        elif mood == "imperative" and len(words) > 1:
            cues.add("later_imperative")
        elif index > 1 and "not" in words[0]:
            cues.add("not_that")
        is_main = is_main and (
            is_label or is_aside or "condition" in words[0] or "filler" in words[-1] or "aside_end" in mark
        )
    return cues


def _shape_cues(parts: list[_Part]) -> set[str]:
    """The shapes of an entry in a map or in a list of commands."""
    first, last = parts[0].words, parts[-1]
    cues = {f"opens_{name}" for name in first[0] & _OPENERS}
    is_a_name = not first[0].isdisjoint(_LITERAL) and len(first) <= 4 and all("be" not in word for word in first)
    if len(parts) > 1 and is_a_name and "comma" not in parts[1].mark:
        cues.add("glossed_literal")
    is_a_label = all("code" not in word for word in first)
    if is_a_label and any("label" in mark and "command" in words[0] for mark, words in (*parts[1:2], last)):
        cues.add("labelled_command")
    clauses = (words for mark, words in parts if len(words) > 2 and "comma" not in mark)
    if any("only" in words[0] and "describes" not in Word().union(*words) for words in clauses):
        cues.add("reserves")
    if "command" in last.words[-1]:
        cues.add("ends_in_command")
    if "command" in first[0] and (len(first) == 1 or "finite" in first[1]):
        cues.add("glossed_command")
    if len(parts) > 1 and "label" in parts[1].mark and len(first) <= 3 and "glossed_literal" not in cues:
        cues |= {"labelled", *(f"label_{kind}" for word in first for kind in word & {"title_rules", "title_facts"})}
        cues |= {"under_ban"} if any("title_ban" in word for word in first) else set()
    if "explains" in first[0] and len(first) == 1 and (len(parts) == 1 or "label" in parts[1].mark):
        cues.add("explanation")
    if any("document" in word for word in last.words[:2]) and ("label" in last.mark or "document" in first[0]):
        cues.add("pointer")
    if sum(len(part.words) for part in parts) <= 2:
        cues.add("short")
    return cues


def _construction_cues(words: list[Word]) -> set[str]:
    """Pairs of words that make a duty or a description of a sentence without an imperative."""
    cues = set()
    padded = [_NOTHING, _NOTHING, *words, _NOTHING]
    for earlier, before, word, after in zip(padded, padded[1:], words, padded[3:], strict=False):
        if word.isdisjoint(_HINGES):
            continue
        if "runs" in word and "verb" in word and "command" in after and before.isdisjoint(("purpose", "permission")):
            cues.add("runs_a_command")
        if "succeeds" in word and not (earlier if "be" in before else before).isdisjoint(_CHECKED):
            cues.add("check_succeeds")
        if "needs" in word and not after.isdisjoint(("gerund", "subordinate", "companion")):
            cues.add("needs_a_deed")
        if "only" in word and "number" in after:
            cues.add("limit")
        if "be" in word and "fixed" in after:
            cues.add("declares_fixed")
        if "be" in word and "participle" in after:
            cues.add("passive")
        if "finite" in word and word.isdisjoint(("noun", "custom", "needs")):
            cues.add("narrates")
        if "depends" in word and not before.isdisjoint(("not", "no", "never", "only", "without")):
            cues.add("limits_imports")
        if not word.isdisjoint(("over", "not")) and "code" in after and before.isdisjoint(("be", "describes")):
            cues.add("ranks_literals")
    return cues


def _vocabulary_cues(words: list[Word], classes: Word, cues: set[str]) -> set[str]:
    found = {f"names_{name}" for name in classes & _NAMED}
    if not classes.isdisjoint(("syntax", "versioning", "checks")):
        found.add("technical")
    if not classes.isdisjoint(("vague", "hedge")):
        found.add("evaluative")
    if "claim" in cues and not classes.isdisjoint(("checks", "enforces", "versioning")):
        found.add("enforcement")
    if {"measure", "number"} <= classes:
        found.add("limit")
    is_exclusive = "number" not in classes and not cues.isdisjoint(("only", "not_that", "contrast"))
    if "program" in classes and is_exclusive and len(words) <= _TERSE:
        found.add("names_choice")
    if len(words) > _LONG:
        found.add("long")
    if cues.isdisjoint(("describes", "narrates", "passive")):
        found.add("verbless")
    if not classes.isdisjoint(("syntax", "casing")) and len(core_of(words)) <= _TERSE and "command" not in classes:
        found.add("setting")
    return found


def reading_of(words: list[Word]) -> Reading:
    classes, parts = Word().union(*words), _parts(words)
    cues = {*classes & _TELLING, *_mood_cues(parts), *_shape_cues(parts)} if parts else {"short"}
    if words and "question" in words[-1]:
        cues.add("question")
    cues |= _construction_cues(words)
    return Reading(words, classes, cues | _vocabulary_cues(words, classes, cues))
