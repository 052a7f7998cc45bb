"""Whether a rule bans a violation in so many words. A scan can ask about a likely witness; a guard needs a sure one."""

import re
from collections.abc import Iterator
from functools import cache

from gapscan import knowledge
from gapscan.model import Force, Rule, Violation, WitnessKind
from gapscan.prose.witnesses.catalogue import topics
from gapscan.prose.witnesses.commands import concrete
from gapscan.prose.witnesses.cues import matches, says
from gapscan.prose.witnesses.wording import CODE_SPAN, Wording, code_hidden

_REACH = 7  # the most words between a ban and what it bans
_MOST_TRAILING = 24  # characters between the two, where the ban comes last
_MOST_ITEM_WORDS = 12
_UNSPACED = re.compile("[\u3040-\u9fff\uac00-\ud7ff]")


@cache
def wording_cue(name: str) -> re.Pattern[str]:
    forms = knowledge.load("fixing")["wording"][name]
    return re.compile(forms if isinstance(forms, str) else "|".join(forms), re.IGNORECASE)


def _word_count(text: str) -> int:
    return len(re.findall(r"[^\W_][\w'./-]*", code_hidden(text)))


def parts_of(text: str) -> Iterator[str]:
    """A sentence, cut wherever a reason or a piece of advice starts."""
    text, start = " ".join(text.replace("’", "'").split()), 0
    for cut in wording_cue("aside").finditer(code_hidden(text)):
        yield text[start : cut.start()]
        start = cut.end()
    yield text[start:]


def _place_in(part: str, violation: Violation) -> tuple[int, int] | None:
    """Where the rule's own command or path stands. A flag stands for the command, if that is in the part too."""
    named = violation.named_path or violation.named_command
    host, _, flag = named.rpartition(" ")
    for span in CODE_SPAN.finditer(part):
        if concrete(span[2]) == named or span[2] == named or (span[2] == flag and f"`{host}`" in part):
            return span.span()
    start = code_hidden(part).find(named)
    return (start, start + len(named)) if start >= 0 else None


def _has_its_verb(text: str, violation: Violation) -> bool:
    kind = violation.plainest.kind
    return not violation.named_path or says("delete" if kind is WitnessKind.COMMAND else kind, Wording(text))


def _bans_what_it_names(part: str, violation: Violation) -> bool:
    place = _place_in(part, violation)
    if place is None:
        return False
    before, after = part[: place[0]], code_hidden(part)[place[1] :]
    governed = [before[ban.start() :] for ban in wording_cue("leading_ban").finditer(code_hidden(before))]
    if governed and _word_count(governed[-1]) <= _REACH + 2 and _has_its_verb(governed[-1], violation):
        return True
    ban = wording_cue("trailing_ban").search(after)
    return bool(ban and ban.start() <= _MOST_TRAILING and _has_its_verb(after, violation))


def _bans_its_topic(part: str, violation: Violation) -> bool:
    masked = code_hidden(part)
    reaches = [part[ban.start() :] for ban in wording_cue("leading_ban").finditer(masked)]
    reaches += [part] if wording_cue("trailing_ban").search(masked) else []
    cues = topics()[violation.topic]["cues"]
    return any(_word_count(reach) <= 3 * _REACH and matches(cues, Wording(reach)) for reach in reaches)


def _is_first_object(before: str) -> bool:
    """Whether no more than a verb stands before it, and other objects of that verb."""
    verb, tick, others = before.partition("`")
    return _word_count(verb) <= 3 and _word_count(tick + others) <= 1


def _is_listed_under_a_ban(rule: Rule, violation: Violation) -> bool:
    """A short item under "Never:" or "Ask first"."""
    item, lead_in = next(parts_of(rule.words)), Wording(rule.lead_in)
    is_under_one = says("needs_consent", lead_in) or (
        rule.force is Force.BAN
        and (says("bans_its_items", lead_in) or wording_cue("banning_lead_in").search(rule.lead_in))
    )
    is_item = _word_count(item) <= _MOST_ITEM_WORDS and not _UNSPACED.search(code_hidden(item))
    if violation.named_path or violation.named_command:
        place = _place_in(item, violation)
        is_there = place is not None and _is_first_object(item[: place[0]])
    else:
        is_there = matches(topics()[violation.topic]["cues"], Wording(item))
    return bool(is_under_one) and is_item and is_there


def _is_marked_hands_off(rule: Rule, violation: Violation) -> bool:
    """As in "`gen/` is generated: never edit it"."""
    ban = wording_cue("hands_off").search(code_hidden(rule.words))
    if not ban or not violation.named_path or violation.plainest.kind is WitnessKind.COMMAND:
        return False
    is_named_first = violation.named_path in rule.words[: ban.start()] or _word_count(rule.words) <= _REACH
    return is_named_first and (violation.plainest.kind is WitnessKind.EDIT or _has_its_verb(ban[0], violation))


def is_certain(rule: Rule, violation: Violation) -> bool:
    is_named = violation.named_path or violation.named_command
    bans = _bans_what_it_names if is_named else _bans_its_topic
    return (
        any(bans(part, violation) for text in (rule.words, rule.text) for part in parts_of(text))
        or _is_listed_under_a_ban(rule, violation)
        or _is_marked_hands_off(rule, violation)
    )
