"""The search for shortcuts. It wants a few examples, so it reads a sample and stops early."""

import re
from collections.abc import Iterator, Sequence
from itertools import islice

from gapscan import knowledge
from gapscan.mechanisms.base import Mechanism
from gapscan.mechanisms.configs.sources import Sources, is_minified
from gapscan.mechanisms.shortcuts.fixtures import unsourced_fixtures
from gapscan.mechanisms.shortcuts.idioms import Place, idioms_of, language_of
from gapscan.mechanisms.shortcuts.retries import endless_retries
from gapscan.model import Basis, Finding, Rule
from gapscan.repo import name_of

_OF_ASSERTIONS = re.compile("expect|matcher")  # where the assertion itself is what is tested
_PLACES = 3
_MOST_FILES = 250
_LARGEST = 120_000
_GENERATED = ("@generated", "DO NOT EDIT", "uto-generated", "utogenerated", "utomatically generated", "enerated by")


def _sample(paths: list[str]) -> list[str]:
    """Spread evenly over the repo."""
    return paths[:: len(paths) // _MOST_FILES + 1]


def _finding(shortcut: str, path: str, line: int, subject: str) -> Finding:
    facts = knowledge.load("shortcuts")[shortcut]
    message = f"`{subject}` {facts['message']}"
    return Finding(f"shortcut/{shortcut}", path, line, subject, message, facts["fix"], Basis.INFERRED)


class Shortcuts(Mechanism):
    def findings(self, rules: Sequence[Rule]) -> Iterator[Finding]:
        sources = self.survey.shared(Sources)
        code, tests = _sample(sources.code), _sample(sources.tests)
        searched = {
            "vacuous-assert": [
                *(path for path in tests if not _OF_ASSERTIONS.search(name_of(path))),
                *(path for path in code if path.endswith(".rs")),
            ],
            "blanket-suppression": code,
            "swallowed-exception": code,
            "unbounded-retry": code,
        }
        for shortcut, paths in searched.items():
            yield from islice(self._search(sources, shortcut, paths), _PLACES)
        for path in islice(unsourced_fixtures(self.repo), _PLACES):
            yield _finding("unsourced-fixture", path, 1, name_of(path))

    def _search(self, sources: Sources, shortcut: str, paths: list[str]) -> Iterator[Finding]:
        """The first place in each file."""
        idioms = idioms_of(shortcut)
        for path in paths:
            text = sources.text(path)
            if len(text) > _LARGEST:
                continue
            places: list[Place] = [
                place for one in idioms.get(language_of(path), ()) for place in one.places(path, text)
            ]
            if shortcut == "unbounded-retry":
                places += endless_retries(path, text)
            if places and not is_minified(text) and not any(mark in text[:600] for mark in _GENERATED):
                yield _finding(shortcut, path, *min(places))
