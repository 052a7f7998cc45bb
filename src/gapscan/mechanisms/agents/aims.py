"""Whether a hook's code and a rule are about the same thing, judged by their words."""

import re
from functools import cache, lru_cache

from gapscan.mechanisms.agents.actions import Act, Action
from gapscan.mechanisms.agents.profiles import habits
from gapscan.model import Rule
from gapscan.prose.language import folded
from gapscan.prose.witnesses.wording import literals, stem

_WORD = re.compile(r"[a-z][a-z0-9]{1,30}")
_CAMEL = re.compile(r"(?<=[a-z])(?=[A-Z])|\\[a-zA-Z]")
_QUOTED = re.compile(
    r"""\"[^"\n]++"|'[^'\n]++'|`[^`\n]++`|(?<=[(\[,=:] )/[^/\n]++/|(?<=[(\[])/[^/\n]++/|(?<=grep )[^|\n]++"""
)
_CJK_PAIR = re.compile("(?=([\u3400-\u9fff\u30a0-\u30ff\uac00-\ud7af]{2}))")


@cache
def _common() -> frozenset[str]:
    return frozenset(map(stem, habits()["words"]["common"].split()))


@lru_cache(maxsize=8192)
def all_words(text: str) -> frozenset[str]:
    """The stems of prose or of code, with identifiers taken apart."""
    spellings = f"{folded(text)} {folded(_CAMEL.sub(' ', text))}"
    return frozenset((*map(stem, set(_WORD.findall(spellings))), *_CJK_PAIR.findall(text)))


@lru_cache(maxsize=8192)
def telling_words(text: str) -> frozenset[str]:
    return frozenset(word for word in all_words(text) - _common() if len(word) > 2 or not word.isascii())


@lru_cache(maxsize=8192)
def words_in(subject: str) -> tuple[str, ...]:
    """The pieces of a command or path, as a pattern would spell them."""
    return tuple(re.findall(r"[^\W_]{2,}|-\w\b", subject.lower()))


@lru_cache(maxsize=256)
def quoted_words(code: str) -> frozenset[str]:
    """The words of its messages and patterns."""
    return telling_words(" ".join(_QUOTED.findall(code)))


def names_the_action(code: str, action: Action, rule: Rule) -> bool:
    """Whether code that cannot be followed spells out what the rule bans."""
    if action.act is Act.COMMAND:
        spelled = all_words(" ".join(action.subject.split()[:4]))
        wanted = (spelled & all_words(rule.words) or spelled) - {"git"}
        return bool(wanted) and wanted <= all_words(code)
    paths = [literal.strip("*/") for literal in literals(rule.words)] or [action.subject]
    return any(len(path) > 3 and path in action.subject and path in code.replace("\\", "") for path in paths)
