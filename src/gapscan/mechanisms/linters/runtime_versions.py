"""A build or an install that refuses an older runtime than the one that a rule asks for."""

import re
from collections.abc import Iterable, Iterator

from gapscan.mechanisms.base import Mechanism
from gapscan.mechanisms.linters.package_managers import ENGINE_STRICT, refusing_install
from gapscan.mechanisms.linters.restrictions import cued
from gapscan.model import Control, Evidence, Rule, no
from gapscan.prose.witnesses.sides import sides_of
from gapscan.repo import Repo, folder_of, is_foreign, is_under, join

_RUNTIME = re.compile(r"\b(node(?:\.?js)?|jdk|java)\b[ *`]{0,3}(?:>= ?|≥ ?|v)?(\d{1,2})\b", re.IGNORECASE)
_FLOOR = re.compile(r"\s*(?:>=|[\^~=v])?\s*(\d{1,3})\b")
_ENFORCED_JAVA = re.compile(r"<requireJavaVersion>\s*<version>\[?(\d{1,3})\b")
_MOST_MANIFESTS = 6


def _manifests(repo: Repo, name: str, folder: str) -> list[str]:
    paths = (path for path in repo.named(name) if is_under(path, folder) and not is_foreign(path))
    return sorted(paths, key=len)[:_MOST_MANIFESTS]


def _node_floors(repo: Repo, folder: str) -> Iterator[tuple[int, Evidence]]:
    for path in _manifests(repo, "package.json", folder):
        wanted = repo.json(path)["engines"]["node"]
        floors = [_FLOOR.match(choice) for choice in wanted.text.split("||")]
        if all(floors) and ENGINE_STRICT.search(repo.text(join(folder_of(path), ".npmrc")) or ""):
            lowest = min(int(floor[1]) for floor in floors if floor)
            yield lowest, wanted.evidence("with `engine-strict`, an install fails on an older Node.js")


def _java_floors(repo: Repo, folder: str) -> Iterator[tuple[int, Evidence]]:
    for path in _manifests(repo, "pom.xml", folder):
        text = repo.text(path) or ""
        found = _ENFORCED_JAVA.search(text)
        if found and "<goal>enforce</goal>" in text and "<fail>false" not in text:
            line = text.count("\n", 0, found.start()) + 1
            yield int(found[1]), Evidence(path, line, note="the Maven enforcer fails the build on an older JDK")


class RuntimeVersions(Mechanism):
    def controls(self, rule: Rule) -> Iterable[Control]:
        named = _RUNTIME.search(rule.words)
        if not named or not cued("needs_runtime", whole := sides_of(rule).whole) or cued("stays_compatible", whole):
            return
        is_node = named[1].lower().startswith("node")
        for floor, at in (_node_floors if is_node else _java_floors)(self.repo, rule.file.scope.folder):
            if floor >= int(named[2]):
                switch = "--force" if is_node else "-Denforcer.skip"
                reader = "the package manager" if is_node else "Maven"
                yield refusing_install(reader, at, no(f"`{switch}` skips it"), f"{named[1]} {int(named[2]) - 1}")
                return
