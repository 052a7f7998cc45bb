"""The repo's own configs and their parsers, as a mechanism."""

import re
from collections.abc import Iterator, Sequence
from dataclasses import replace
from functools import cached_property

from gapscan.mechanisms.base import Mechanism
from gapscan.mechanisms.configs.evidence import EvidenceAudit
from gapscan.mechanisms.configs.keys import KeyAudit, unopened_policies, urgency
from gapscan.mechanisms.configs.loading import Loading, is_illustration
from gapscan.mechanisms.configs.parsers import Parser, control
from gapscan.mechanisms.configs.sources import Sources
from gapscan.mechanisms.configs.waivers import Switch, key_waivers, script_waivers, switches_of
from gapscan.mechanisms.configs.words import says, words_of
from gapscan.model import Control, ControlKind, Evidence, Finding, Guard, Rule, Stage, no, yes
from gapscan.repo import name_of

_STRAY = r"unknown|unrecogni[sz]ed|undeclared|undocumented|unsupported|unexpected|extra|stray|misspel\w+|made-up|ad.hoc|invent\w*"
_KEYS = r"(?:key|field|option|setting|propert|entr)\w*"
_ABOUT_UNKNOWN_KEYS = re.compile(
    rf"(?i)\b(?:{_STRAY})\b[\w ,-]{{0,30}}\b{_KEYS}|\b{_KEYS}[^;]{{0,60}}\b(?:(?:not|n't|be) (?:declare|define|know|recogni|list|in the schema)\w*)"
    rf"|\bonly\b[^;]{{0,30}}\b(?:(?:declared|known|documented) {_KEYS}|{_KEYS}[^;]{{0,40}}(?:declare|define|schema))"
    r"|\b(?:match|conform to|validate against|follow)\w* (?:the|its) schema|\b(?:claves?|campos?) (?:desconocid|no declarad)"
)
_ABOUT_CONFIG = re.compile(r"(?i)\bconfig|\bsettings\b")
_SWITCHES_OFF = re.compile(r"(?i)\b(?:false|true|off|on|disabl\w+|enabled|desactiv\w+)\b")


def _names(text: str, key: str) -> bool:
    """Whether the text names the key as a key, and not as an ordinary word."""
    last = key.rpartition(".")[2]
    if last not in text:
        return False
    is_distinctive = len(words_of(last)) > 1 and re.search(rf"(?<!\w){re.escape(last)}(?!\w)", text)
    return bool(is_distinctive) or any(f"`{form}{end}" in text for form in (key, last) for end in "`:.")


class Configs(Mechanism):
    @cached_property
    def _loading(self) -> Loading:
        return self.survey.shared(Loading)

    @cached_property
    def _parsers(self) -> list[Parser]:
        return [Parser(KeyAudit(self._loading, config)) for config in self._loading.configs]

    @cached_property
    def _switches(self) -> dict[Parser, list[Switch]]:
        return {parser: list(switches_of(parser.audit)) for parser in self._parsers}

    @cached_property
    def _unread(self) -> list[Finding]:
        keys = [finding for parser in self._parsers for finding in parser.audit.findings]
        return sorted(dict.fromkeys([*unopened_policies(self._loading), *keys]), key=urgency)

    def controls(self, rule: Rule) -> Iterator[Control]:
        yield from self._costumes(rule)
        named = [parser for parser in self._parsers if name_of(parser.audit.config.path) in rule.text]
        if self._parsers and _ABOUT_UNKNOWN_KEYS.search(rule.words):
            is_the_config = len(self._parsers) == 1 and _ABOUT_CONFIG.search(rule.words) and "`" not in rule.words
            yield from (parser.of_unknown_keys() for parser in (self._parsers if is_the_config else named))
        for parser in named or self._parsers:
            yield from self._limits(rule, parser)

    def _costumes(self, rule: Rule) -> Iterator[Control]:
        """A rule that rests on a restraint which nothing reads."""
        for finding in self._unread:
            is_file = finding.check.endswith("unopened-policy")
            if is_file and re.search(r"(?i)\b(?:edit|modify|change|touch|delete|commit)\b", rule.words):
                continue
            if (
                name_of(finding.path) in rule.text
                if is_file
                else says(finding.subject, "safety") and _names(rule.text, finding.subject)
            ):
                why = "no code opens this file" if is_file else f"nothing acts on `{finding.subject}`"
                at = Evidence(finding.path, finding.line, why)
                yield control((*finding.related[:1], at), no(why, at), no("it never sees the violation"), finding.fix)

    def _limits(self, rule: Rule, parser: Parser) -> Iterator[Control]:
        """A rule about one key's value, where the other values are refused."""
        loader = parser.audit.config.loader
        for switch in self._switches[parser]:
            if switch.refusal and _names(rule.words, switch.name) and _SWITCHES_OFF.search(rule.words):
                refuses = yes(f"the value that would waive `{switch.name}` is an error", switch.refusal)
                chain = (loader, replace(switch.refusal, note=refuses.why))
                yield control(chain, yes(f"{loader.path} reads the key", loader), refuses)
        numbers = re.findall(r"\d+(?:\.\d+)?", rule.words)
        shapes = dict.fromkeys(place.shape for place in parser.audit.places) if numbers else {}
        for field in (field for shape in shapes if shape and shape.checks_values for field in shape.fields):
            if set(field.bounds) >= set(numbers) and _names(rule.words, field.key):
                yield parser.of_value(field)

    def findings(self, rules: Sequence[Rule]) -> Iterator[Finding]:
        yield from self._unread
        own = [parser for parser in self._parsers if not is_illustration(parser.audit.config.path)]
        lenient = {(finding.path, finding.line): finding for parser in own[::-1] for finding in parser.findings()}
        yield from lenient.values()
        for parser in own:
            yield from key_waivers(parser.audit, self._switches[parser])
        yield from script_waivers(self.survey.shared(Sources))
        evidence = EvidenceAudit(self._loading)
        yield from evidence.of_configs()
        yield from evidence.of_rules(rules)

    def guards(self) -> Iterator[Guard]:
        for parser in self._parsers:
            at, name = parser.shape.at, f"{parser.shape.parser} for {parser.audit.config.path}"
            yield Guard(ControlKind.PARSER, Stage.RUN, name, at.path, at.line, parser.of_unknown_keys())
