"""Which rules a config's parser bears on, by the file and the keys that the rule names."""

import re
from collections.abc import Iterator, Sequence

from gapscan.mechanisms.configs.loading import is_named_as_config
from gapscan.mechanisms.configs.words import says, words_of
from gapscan.model import Control, Evidence, Finding, Force, Rule, no
from gapscan.repo import folder_of, is_under, name_of
lazy from gapscan.mechanisms.configs.parsers import Parser, control

_STRAY = (
    r"unknown|unrecogni[sz]ed|undeclared|undocumented|unsupported|unexpected|extra|stray|misspel\w+|made-up|invent\w*"
)
_KEYS = r"(?:key|field|option|setting|propert|entr)\w*"
_ABOUT_UNKNOWN_KEYS = re.compile(
    rf"(?i)\b(?:{_STRAY})\b[\w ,-]{{0,30}}\b{_KEYS}"
    rf"|\b{_KEYS}[^;]{{0,60}}(?:not|n't|be) (?:declare|define|know|recogni|in the schema)"
    rf"|\bonly\b[^;]{{0,30}}\b(?:(?:declared|known|documented) {_KEYS}|{_KEYS}[^;]{{0,40}}(?:declare|define|schema))"
    r"|\b(?:match|conform to|validate against|follow)\w* (?:the|its) schema"
    r"|\b(?:claves?|campos?) (?:desconocid|no declarad)"
)
_ABOUT_CONFIG = re.compile(r"(?i)\bconfig|\bsettings file")
_TOLERATES = re.compile(r"(?i)\b(?:ignore|tolerate|preserve|keep|allow)\b")
_ABOUT_EDITING = re.compile(r"(?i)\b(?:edit|modify|change|touch|delete|commit|update)\b")
_ABOUT_SWITCHING = re.compile(r"(?i)\b(?:false|true|off|disabl\w+|enabled|desactiv\w+|stays? on)\b")
_CEILING = re.compile(r"(?i)\b(?:at most|exceed|max(?:imum)?\b|up to|no (?:more|higher) than|or (?:less|lower))|<=|≤")
_ABOVE = re.compile(r"(?i)\b(?:above|over|beyond|past|(?:more|higher|greater) than)\b")
_BELOW = re.compile(r"(?i)\b(?:below|under|(?:less|lower) than)\b")


def _names(text: str, key: str) -> bool:
    """Whether the text names the key as a key, and not as an ordinary word."""
    last = key.rpartition(".")[2]
    if last not in text:
        return False
    is_distinctive = len(words_of(last)) > 1 and re.search(rf"(?<!\w){re.escape(last)}(?!\w)", text)
    return bool(is_distinctive) or any(f"`{form}{end}" in text for form in (key, last) for end in "`:.")


def _ceiling_of(rule: Rule) -> float | None:
    numbers = re.findall(r"\b\d{1,12}(?:\.\d{1,6})?\b", rule.words)
    side = _ABOVE if rule.force is Force.BAN else _BELOW
    return float(numbers[0]) if len(numbers) == 1 and (_CEILING.search(rule.words) or side.search(rule.words)) else None


def _means_the_config(rule: Rule, path: str) -> bool:
    """Whether a rule that names no file speaks of this one, the only config that there is."""
    is_the_main_one = is_named_as_config(path) or folder_of(path) == rule.file.scope.folder
    is_general = _ABOUT_CONFIG.search(rule.words) and "`" not in rule.words
    return bool(is_general) and is_the_main_one and is_under(path, rule.file.scope.folder)


def parser_controls(rule: Rule, parsers: Sequence[Parser]) -> Iterator[Control]:
    if not parsers:
        return
    named = [parser for parser in parsers if name_of(parser.config.path) in rule.text]
    if _ABOUT_UNKNOWN_KEYS.search(rule.words) and (rule.force is Force.BAN or not _TOLERATES.search(rule.words)):
        is_the_config = len(parsers) == 1 and _means_the_config(rule, parsers[0].config.path)
        yield from (parser.of_unknown_keys() for parser in (parsers if is_the_config else named))
    ceiling = _ceiling_of(rule)
    for parser in named or parsers:
        for switch in parser.switches:
            if switch.refusal and _names(rule.words, switch.name) and _ABOUT_SWITCHING.search(rule.words):
                yield parser.of_value(switch.refusal, f"the value that would waive `{switch.name}` is an error")
        for field in parser.capped_fields:
            if ceiling and field.ceiling and field.ceiling <= ceiling and _names(rule.words, field.key):
                yield parser.of_value(field.at, f"the parser rejects a `{field.key}` above {field.ceiling:g}")


def costumes(rule: Rule, unread: Sequence[Finding]) -> Iterator[Control]:
    """For a rule that rests on a restraint which nothing reads."""
    for finding in unread:
        if finding.check.endswith("unopened-policy"):
            rests_on_it, why = name_of(finding.path) in rule.text, "no code opens this file"
        else:
            rests_on_it = _names(rule.text, finding.subject) and says(finding.subject, "safety")
            why = f"nothing acts on `{finding.subject}`"
        if rests_on_it and not _ABOUT_EDITING.search(rule.words):
            at = Evidence(finding.path, finding.line, why)
            yield control((*finding.related[:1], at), no(why, at), no("it never sees the violation"), finding.fix)
