"""Data fixtures that do not say where they came from."""

import re
from collections.abc import Iterator
from itertools import islice

from gapscan import knowledge
from gapscan.mechanisms.configs.sources import is_test
from gapscan.repo import Repo, folder_of, name_of
from gapscan.repo.paths import ancestors

_MOST_TRIED = 40
_RECORDS = re.compile(rb'\A\s*+\[|\[\s*+\{|"(?:id|\w{1,20}(?:_id|Id|_at|At)|data|results?|status|email|price|amount)":')
_DATED = re.compile(r"20\d\d-?[01]\d-?[0-3]\d|v\d+[._]\d")  # a name that says when, or from which release
_ORIGIN = re.compile(
    rb"(?i)(?:source|origin|provenance|captured|recorded|retrieved|fetched|downloaded|generated|sha-?256|checksum)"
    rb"[\w -]{0,12}[\"']?\s*[:=,]|(?:captured|recorded|copied|taken|generated|exported) (?:from|on|by|with)|synthetic"
)


def unsourced_fixtures(repo: Repo) -> Iterator[str]:
    """At most one for each folder of fixtures."""
    facts = knowledge.load("shortcuts")["unsourced-fixture"]
    folders, settled = frozenset(facts["folders"]), set()
    fixtures = (path for path in repo.with_suffix(*facts["suffixes"]) if _is_fixture(path, folders))
    for path in islice((path for path in fixtures if folder_of(path) not in settled), _MOST_TRIED):
        if _has_a_note(repo, path, tuple(facts["notes"])):
            settled.add(folder_of(path))
        elif _is_data(path, content := repo.read(path) or b"") and not _ORIGIN.search(content[:2000] + content[-500:]):
            settled.add(folder_of(path))
            yield path


def _is_fixture(path: str, folders: frozenset[str]) -> bool:
    """Directly in a folder of fixtures, or one below: what lies deeper is a sample project, and no recording."""
    parts = path.split("/")[:-1]
    if "data" in parts[-1:] and is_test(path):
        return True
    return not folders.isdisjoint(parts[-2:]) and "node_modules" not in parts and "vendor" not in parts


def _is_data(path: str, content: bytes) -> bool:
    """Records, as opposed to a config or a broken input that was written for the test."""
    is_written = re.search(
        r"(?i)config|package|settings|manifest|schema|valid|good|empty|bad|lock|expected|baseline|rules|rc\.", path
    )
    has_records = not path.endswith(".json") or _RECORDS.search(content[:2000])
    return bool(content.strip(b"{}[] \n") and has_records) and not is_written and not name_of(path).startswith(".")


def _has_a_note(repo: Repo, path: str, notes: tuple[str, ...]) -> bool:
    stem = path.rpartition(".")[0]
    if _DATED.search(name_of(path)):
        return True
    if any(
        other != path and re.search(r"meta|source|sha|\.md", other[len(stem) :])
        for other in repo.starting_with(stem + ".")
    ):
        return True
    folders = [
        folder for folder in ancestors(folder_of(path))[:2] if folder and not re.fullmatch("tests?", name_of(folder))
    ]
    return any(
        repo.starting_with(f"{folder}/{form}") for folder in folders for note in notes for form in (note, note.upper())
    )
