"""Whether a string or a regex that a check searches for is aimed at a name that a rule gives."""

import re
from functools import lru_cache

from gapscan.mechanisms.own_checks.idioms import word_list

MAX_CHOICES = 64

Pieces = tuple[str, ...]

_PIECE = re.compile(r"\w+|!(?![=\s]|$)|(?<=\w)!|(?<= )\*")
_LOOKAROUND = re.compile(r"\(\?<?[!=](?:[^()\\]|\\.|\([^()]*\))*\)|\(\?[a-z]+\)")
_BETWEEN_WORDS = re.compile(r"\[\^?(?:\[:\w+:\]|\\.|[^\]\\])*\][*+?]?|\\[bBsSwWdDnt][*+?]?|\.[*+]\??|\{\d*,?\d*\}")
_ESCAPED = re.compile(r"\\([()|?])")
_GROUP = re.compile(r"\((?:\?:|\?P?<\w+>)?([^()]*)\)(\??)")
_ARGUMENTS = re.compile(r"\(.*\)?$|<[^<>]*>")
_PACKAGE = re.compile(r"(?:@|org\.|com\.|io\.)([a-z]+)")
_CODE_LIKE = re.compile(r"[a-z][A-Z]|[A-Z]{2}[a-z]|\w_|_\w|\w[.:/-]+[\w*]|\w[(!]|[\[=]|[@#<]\w|^[A-Z]{4}")


def is_distinctive(name: str) -> bool:
    """Whether it is spelled as only code is, so that finding it twice is no accident."""
    return len(name) >= 4 and bool(_CODE_LIKE.search(name))


@lru_cache(maxsize=4096)
def choices(needle: str) -> tuple[str, ...]:
    r"""The plain texts that a regex stands for: `\bos\.(?:system|popen)` is " os.system" and " os.popen"."""
    plain = _BETWEEN_WORDS.sub(" ", _LOOKAROUND.sub("", needle.replace("\\\\", "\\")))
    waiting, done = [_ESCAPED.sub(lambda mark: "|" * (mark[1] == "|") or " ", plain)], list[str]()
    while waiting and len(done) + len(waiting) <= MAX_CHOICES:
        text = waiting.pop()
        if group := _GROUP.search(text):
            options = group[1].split("|") + [""] * len(group[2])
            waiting += (text[: group.start()] + option + text[group.end() :] for option in options)
        else:
            done += text.replace("\\", "").split("|")
    rest = (choice for text in waiting[:1] for choice in re.split(r"[|()]", plain.replace("\\", "")))
    return tuple(dict.fromkeys((*done, *rest)))


def pieces(text: str) -> Pieces:
    """Text with its punctuation evened out, so that code can be found in a regex for it."""
    return tuple(_PIECE.findall(text))


def _is_a_letter(piece: str) -> bool:
    """The `t` of `t.Parallel()` is whatever the author calls it."""
    return len(piece) == 1 and piece.isalpha()


def _telling(text: str) -> Pieces:
    return tuple(
        piece for piece in pieces(text) if piece not in word_list("searches.filler") and not _is_a_letter(piece)
    )


def position(part: Pieces, whole: Pieces) -> int:
    """-1 where it does not occur."""
    return next((at for at in range(len(whole) - len(part) + 1) if whole[at : at + len(part)] == part), -1)


@lru_cache(maxsize=256)
def spellings(name: str) -> tuple[Pieces, ...]:
    """`fetch(url)` is sought with its arguments and without."""
    found = dict.fromkeys(map(_telling, (name, _ARGUMENTS.sub("", name))))
    return tuple(one for one in found if one and len(name) >= 3)


class Needles:
    def __init__(self, sought: tuple[str, ...]) -> None:
        self._choices = {choice: found for one in sought for choice in choices(one) if (found := _telling(choice))}
        self.words = frozenset(piece.lower() for found in self._choices.values() for piece in found)

    def finding(self, name: str) -> str | None:
        """What it searches for, where that is the name, the better part of it, or one case of it."""
        ignores_case = name.islower() or " " in name
        for wanted in spellings(name):
            lowered = tuple(map(str.lower, wanted))
            if self.words.isdisjoint((*lowered, f"{name}framework")):
                continue
            for choice, found in self._choices.items():
                pair = (lowered, tuple(map(str.lower, found))) if ignores_case else (wanted, found)
                if _is_aimed(choice, *pair) or _is_its_package(choice, name):
                    return choice
            if len(wanted) == 2 and all((piece,) in self._choices.values() for piece in wanted):
                return name  # a syntax tree holds `time.Sleep` as two names
        return None


def _is_aimed(choice: str, wanted: Pieces, found: Pieces) -> bool:
    if found == wanted:
        return True
    if (start := position(found, wanted)) >= 0:
        is_a_namespace = start == 0 and (choice.rstrip().endswith((".", "::", "/")) or "import" in choice)
        return len(found) > 1 or is_distinctive(found[0]) or is_a_namespace
    is_a_module = bool(re.search(r"\w[./:]+\w|import|from", choice))
    is_one_case = len(found) == len(wanted) + 1 and "!" not in found and position(wanted, found) >= 0
    return is_one_case and (is_a_module or len(wanted) > 1 or is_distinctive(wanted[0]))


def _is_its_package(choice: str, name: str) -> bool:
    if name.startswith(f"@{choice}/"):
        return True
    package = _PACKAGE.match(choice)
    return package is not None and package[1].removesuffix("framework") == name
