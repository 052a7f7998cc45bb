"""Evidence: a test, report or script that a config or a rule names, and that nothing produces or verifies."""

import re
from collections.abc import Iterator, Sequence

from gapscan.mechanisms.configs.loading import Loading, is_illustration
from gapscan.mechanisms.configs.sources import is_test
from gapscan.mechanisms.configs.words import says
from gapscan.model import Basis, Finding, Force, Rule
from gapscan.prose.witnesses.wording import literals
from gapscan.repo import Node, folder_of, name_of

_CHECK = "stale-command/missing-evidence"
_MOST_SEARCHES = 12
_FILE = re.compile(
    r"(?:\./)?((?:[\w.-]+/){0,8}[\w.-]+\.(?:py|sh|[cm]?[jt]sx?|go|rs|json|xml|html|md|csv|txt|log|sarif))(?:::(\w+))?"
)
_PLACEHOLDER = re.compile(
    r"(?i)foo|bar\b|baz|xx|example|sample|\bmy|your|name|module|feature|component|path/to|yyyy|nnn|\bx\."
)
_LEANS_ON = re.compile(
    r"(?i)\b(?:verif|prov(?:e|en|es)\b|cover(?:s|ed)\b|pass|green|pinn?(?:s|ed)\b|guard|checked|enforc|evidence|attach"
    r"|must (?:exist|produce)|produces?\b|comprueb|evidencia)"
)
_HYPOTHETICAL = re.compile(r"(?i)e\.g\.|example|such as|\blike\b|\b(?:create|add|write|name[ds]?|new|if|ejemplo)\b")


class EvidenceAudit:
    def __init__(self, loading: Loading) -> None:
        self.loading, self.repo, self.sources = loading, loading.repo, loading.sources
        self._searches = 0

    def _lack(self, reference: str, near: str) -> str:
        """What is missing, as the end of a sentence; empty if it is there, or something names it."""
        found = _FILE.fullmatch(reference[:200])
        if not found or _PLACEHOLDER.search(reference):
            return ""
        path, test = found.groups()
        if namesakes := self.repo.named(name_of(path)):
            is_gone = test and not any(test in self.sources.text(one) for one in namesakes[:10])
            return f"{path} has no `{test}`" if is_gone else ""
        self._searches += 1
        if self._searches > _MOST_SEARCHES:
            return ""
        stem = name_of(path).rpartition(".")[0]
        for reader in (*self.sources.around(near), *self.repo.named("pyproject.toml", "pytest.ini", "tox.ini")):
            if stem in self.sources.text(reader) and (name_of(path) in self.sources.bare(reader) or len(stem) > 12):
                return ""
        return "it does not exist, and nothing in the repo produces or checks it"

    def of_configs(self) -> Iterator[Finding]:
        own = {config.path for config in self.loading.configs}
        for path in self.loading.candidates:
            if (path in own or says(path, "policy") or says(path, "gatekeeper")) and not is_illustration(path):
                for keys, node in _named_evidence(self.loading.document(path), ()):
                    if (lack := self._lack(node.text, path)) and not self._is_verified(keys, path):
                        message = f"`{'.'.join(keys)}` names {node.text}, but {lack}."
                        yield _finding(path, node.line, node.text, message)

    def _is_verified(self, keys: tuple[str, ...], near: str) -> bool:
        """Whether code that takes the key also looks at, runs or writes files."""
        for path, _, _ in self.sources.mentions(keys[-1], self.sources.around(near)):
            text = self.sources.bare(path)
            acts = re.search(r"exists|is_?file|[sS]tat(?:Sync)?\(|subprocess|exec|spawn|write|Write|\"w\"|-[ef] ", text)
            if acts or path not in self.sources.code:
                return True
        return False

    def of_rules(self, rules: Sequence[Rule]) -> Iterator[Finding]:
        for rule in rules:
            if rule.same_as or not rule.file.standing or "`" not in rule.words or rule.force is Force.BAN:
                continue
            prose = re.sub(r"`[^`]*`", "", rule.text)
            if not _LEANS_ON.search(prose) or _HYPOTHETICAL.search(prose):
                continue
            for reference in literals(rule.words):
                is_evidence = is_test(reference.partition("::")[0]) or says(reference, "report")
                if is_evidence and folder_of(reference) and (lack := self._lack(reference, rule.path)):
                    yield _finding(rule.path, rule.line, reference, f"The rule leans on {reference}, but {lack}.")


def _finding(path: str, line: int, subject: str, message: str) -> Finding:
    fix = "Add it, or a step that produces it and fails without it; or correct the name."
    return Finding(_CHECK, path, line, subject, message, fix, Basis.INFERRED)


def _named_evidence(node: Node, keys: tuple[str, ...]) -> Iterator[tuple[tuple[str, ...], Node]]:
    if node.text and any(says(key, "evidence") for key in keys[-2:]) and not any(says(key, "omits") for key in keys):
        yield keys, node
    for key, child in node.items():
        yield from _named_evidence(child, (*keys, key))
    for entry in node:
        yield from _named_evidence(entry, keys)
