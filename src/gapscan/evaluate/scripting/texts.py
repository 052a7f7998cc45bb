"""Questions about text with holes in it. The known stretches often settle them."""

from collections.abc import Iterable

from gapscan.evaluate.values import HOLE, UNKNOWN, Unknown

Maybe = bool | Unknown


def negation(answer: Maybe) -> Maybe:
    return UNKNOWN if answer is UNKNOWN else not answer


def any_of(answers: Iterable[Maybe]) -> Maybe:
    """Stops at the first that surely holds."""
    result: Maybe = False
    for answer in answers:
        if answer is True:
            return True
        if answer is UNKNOWN:
            result = UNKNOWN
    return result


def all_of(answers: Iterable[Maybe]) -> Maybe:
    return negation(any_of(map(negation, answers)))


def is_filled(text: str) -> Maybe:
    if HOLE not in text:
        return bool(text)
    return True if text.strip(HOLE) else UNKNOWN


def starts_with(text: str, prefix: str) -> Maybe:
    if HOLE not in text and HOLE not in prefix:
        return text.startswith(prefix)
    head, wanted = text.partition(HOLE)[0], prefix.partition(HOLE)[0]
    if head.startswith(wanted):
        return UNKNOWN if HOLE in prefix else True
    return UNKNOWN if HOLE in text and wanted.startswith(head) else False


def ends_with(text: str, suffix: str) -> Maybe:
    return starts_with(text[::-1], suffix[::-1])


def equals(left: str, right: str) -> Maybe:
    if HOLE not in left and HOLE not in right:
        return left == right
    if HOLE not in left:
        left, right = right, left
    head, tail = left.partition(HOLE)[0], left.rpartition(HOLE)[2]
    return False if starts_with(right, head) is False or ends_with(right, tail) is False else UNKNOWN


def contains(text: str, part: str) -> Maybe:
    if HOLE in part:
        return UNKNOWN
    if part in text:
        return True
    return UNKNOWN if HOLE in text else False
