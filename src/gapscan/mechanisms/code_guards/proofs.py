"""Whether a test proves that a guard refuses."""

import re

from gapscan.mechanisms.answers import NO_TEST
from gapscan.mechanisms.code_guards.guards import CodeGuard
from gapscan.mechanisms.own_checks.idioms import has
from gapscan.mechanisms.own_checks.selection import stem_of
from gapscan.mechanisms.own_checks.suites import Suites
from gapscan.mechanisms.own_checks.words import strong, terms
from gapscan.model import Answer, yes
from gapscan.repo import folder_of

MAX_FILES = 10


def proof_of(guard: CodeGuard, suites: Suites) -> Answer:
    """A test of the guard's file that expects a refusal, and names what the guard's message or condition does."""
    path = guard.check.at.path
    mention = re.compile(rf"\b{re.escape(stem_of(path))}\b")
    files = [
        file
        for file in suites.files.values()
        if file.path == path
        or (path.endswith(".go") and folder_of(file.path) == folder_of(path))
        or (stem_of(path) in file.text and mention.search(file.text))
    ]
    telling = strong(terms(" ".join((*guard.check.messages, *re.findall(r"[A-Z_]{4,}", guard.check.code)))))
    telling -= terms(path) | terms("environment")
    for file in files[:MAX_FILES]:
        for check in filter(None, map(file.check, file.cases)):
            expects_it = has("guards.expects_refusal", check.code) and telling & terms(f"{check.title} {check.code}")
            if expects_it and check.sees.is_yes:
                return yes(f"{check.at.note} expects the refusal", check.at)
    return NO_TEST
