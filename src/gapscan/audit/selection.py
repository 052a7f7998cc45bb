"""Finding the rules and findings that a person names, in a contract or on the command line."""

import re
from collections.abc import Iterable

from gapscan.model import Finding, Rule
from gapscan.prose.language import folded
from gapscan.repo import globs

_PLACE = re.compile(r"(?:\./)?(.+):(\d{1,9})")


def _squeezed(text: str) -> str:
    return " ".join(folded(text).replace("`", "").replace("**", "").split())


def place_in(text: str) -> tuple[str, int] | None:
    """The path and line of "FILE:LINE"."""
    place = _PLACE.fullmatch(text)
    return (place[1], int(place[2])) if place else None


def rules_named(rules: Iterable[Rule], name: str, path: str = "") -> list[Rule]:
    """By id, by FILE:LINE, or by some of the rule's words."""
    candidates = [rule for rule in rules if not path or globs.matches_like_gitignore(path, rule.path)]
    if by_id := [rule for rule in candidates if rule.id == name]:
        return by_id
    if place := place_in(name):
        file, line = place
        there = [rule for rule in candidates if file in (rule.path, *rule.file.copies)]
        if there:
            return [rule for rule in there if rule.line <= line <= rule.end_line]
    words = _squeezed(name)
    by_clause = [rule for rule in candidates if words in _squeezed(rule.words)]
    return by_clause or [rule for rule in candidates if words in _squeezed(rule.text)]


def findings_named(findings: Iterable[Finding], check: str, path: str = "", subject: str = "") -> list[Finding]:
    return [
        finding
        for finding in findings
        if check in (finding.check, finding.family)
        and (not path or globs.matches_like_gitignore(path, finding.path))
        and subject in ("", finding.subject)
    ]
