"""The repo's own configs and their parsers, as a mechanism."""

from collections.abc import Iterator, Sequence
from functools import cached_property

from gapscan.mechanisms.base import Mechanism
from gapscan.mechanisms.configs.evidence import EvidenceAudit
from gapscan.mechanisms.configs.keys import KeyAudit, urgency
from gapscan.mechanisms.configs.loading import Loading, is_illustration
from gapscan.mechanisms.configs.policies import unopened_policies
from gapscan.mechanisms.configs.rule_links import costumes, parser_controls
from gapscan.mechanisms.configs.waivers import key_waivers, script_waivers
from gapscan.model import Control, ControlKind, Finding, Guard, Rule, Stage
lazy from gapscan.mechanisms.configs.parsers import Parser


class Configs(Mechanism):
    @cached_property
    def _loading(self) -> Loading:
        return Loading(self.survey)

    @cached_property
    def _parsers(self) -> list[Parser]:
        return [Parser(KeyAudit(self._loading, config)) for config in self._loading.configs]

    @cached_property
    def _unread(self) -> list[Finding]:
        keys = [finding for parser in self._parsers for finding in parser.audit.findings]
        return sorted(dict.fromkeys([*unopened_policies(self._loading), *keys]), key=urgency)

    def controls(self, rule: Rule) -> Iterator[Control]:
        yield from parser_controls(rule, self._parsers)
        yield from costumes(rule, self._unread)

    def findings(self, rules: Sequence[Rule]) -> Iterator[Finding]:
        yield from self._unread
        in_use = [parser for parser in self._parsers if not is_illustration(parser.config.path)]
        one_for_each_parser = {(lax.path, lax.line): lax for parser in in_use if (lax := parser.leniency())}
        yield from one_for_each_parser.values()
        for parser in in_use:
            yield from key_waivers(parser.config, parser.switches)
        yield from script_waivers(self._loading.sources)
        evidence = EvidenceAudit(self._loading)
        yield from evidence.of_configs()
        yield from evidence.of_rules(rules)

    def guards(self) -> Iterator[Guard]:
        for parser in self._parsers:
            at, name = parser.shape.at, f"{parser.shape.parser} for {parser.config.path}"
            yield Guard(ControlKind.PARSER, Stage.RUN, name, at.path, at.line, parser.of_unknown_keys())
