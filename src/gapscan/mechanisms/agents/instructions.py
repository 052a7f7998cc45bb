"""Instructions that never reach the agent that they were written for."""

import re
from collections import defaultdict
from collections.abc import Iterator, Sequence

from gapscan.evaluate.world import ROOT
from gapscan.knowledge import Table
from gapscan.mechanisms.agents.profiles import Profile, profiles
from gapscan.mechanisms.agents.sources import is_sample, setting
from gapscan.mechanisms.base import Survey
from gapscan.model import Finding, Rule
from gapscan.prose import imports_of, resolve_import
from gapscan.prose.front_matter import front_matter_values
from gapscan.repo import folder_of, globs, join, name_of, suffix_of

_DOCUMENT_SUFFIXES = (".md", ".mdc", ".txt")


def _finding(cause: str, path: str, line: int, subject: str, message: str, fix: str) -> Finding:
    return Finding(f"unloaded-instructions/{cause}", path, line, subject, message, fix)


class Unloaded:
    def __init__(self, survey: Survey, rules: Sequence[Rule]) -> None:
        self.repo = survey.repo
        self.files = {path: file for file in survey.files for path in (file.path, *file.copies)}
        self.rules: dict[str, list[Rule]] = defaultdict(list)
        for rule in rules:
            self.rules[rule.path].append(rule)

    def __iter__(self) -> Iterator[Finding]:
        for profile in profiles().values():
            spec = profile.section("instructions")
            if "file" in spec:
                yield from self._miscased(profile, spec)
                yield from self._shadowed(profile, spec)
            checks = {
                "other_names": self._not_looked_for,
                "import_hops": self._imports,
                "excludes": self._excluded,
                "most_bytes": self._cut_off,
                "folder": self._in_folder,
            }
            for key, check in checks.items():
                yield from check(profile, spec) if key in spec and profile.is_used_in(self.repo) else ()
        yield from self._idle_scopes()

    def _own(self, name: str) -> list[str]:
        return [path for path in self.repo.named(name) if path in self.files and not is_sample(path)]

    def _miscased(self, profile: Profile, spec: Table) -> Iterator[Finding]:
        name = spec["file"]
        for path in (name.lower(), name.capitalize(), name.upper()):
            if path in self.repo.store.paths and name not in self.repo.store.paths:
                message = f"{profile.title} looks for {name}, so where file names are case-sensitive it misses {path}."
                yield _finding("file-name", path, 1, path, message, f"Rename it to {name}.")

    def _shadowed(self, profile: Profile, spec: Table) -> Iterator[Finding]:
        """AGENTS.md, where the agent loads another file in its place."""
        for path in self._own("AGENTS.md"):
            file = self.files[path]
            rules, own = self.rules[file.path], join(folder_of(path), spec.get("overridden_by") or spec["file"])
            if profile.name in file.agents or not rules or not self.repo.is_file(own) or self._repeats(own, rules):
                continue
            lines = (self.repo.text(own) or "").splitlines()
            line = next((number for number, text in enumerate(lines, 1) if "AGENTS.md" in text), 0)
            if line or not folder_of(path):
                message = (
                    f"{profile.title} loads {own} in place of {path}{'; a mention loads nothing' if line else ''}."
                )
                fix = f"Add the line `@AGENTS.md` to {own}." if "import_hops" in spec else "Merge the two files."
                yield _finding("shadowed", own, line or 1, path, message, fix)

    def _not_looked_for(self, profile: Profile, spec: Table) -> Iterator[Finding]:
        """The repo has settings for the agent, and its only instructions are under another agent's name."""
        place = spec["other_names"]
        if not self.repo.is_file(place["file"]) or any(
            profile.name in file.agents and file.standing for file in self.files.values()
        ):
            return
        for path in [
            path for path in ("AGENTS.md", "CLAUDE.md") if path in self.files and self.rules[self.files[path].path]
        ][:1]:
            message = f"The repo sets up {profile.title}, which does not read {path}."
            yield _finding(
                "not-read", path, 1, path, message, f"List {path} under `{place['key']}` in {place['file']}."
            )

    def _repeats(self, path: str, rules: list[Rule]) -> bool:
        text = self.repo.text(path) or ""
        return sum(rule.text in text for rule in rules[:50]) * 2 > len(rules[:50])

    def _imports(self, profile: Profile, spec: Table) -> Iterator[Finding]:
        waiting = [(path, 0) for path in self._own(spec["file"])]
        seen = {path for path, _ in waiting}
        for path, hops in waiting:  # grows as it is walked
            for one in imports_of(self.repo.text(path) or ""):
                target = resolve_import(self.repo, self.repo.resolve(path) or path, one.target) or resolve_import(
                    self.repo, path, one.target
                )
                if target is None and self._should_exist(path, one.target):
                    message = f"`@{one.target}` names no file, so {profile.title} loads nothing for it."
                    fix = f"Give the path from {folder_of(path) or 'the root'}, or remove the import."
                    yield _finding("missing-import", path, one.line, one.target, message, fix)
                elif target and target not in seen and hops == spec["import_hops"]:
                    message = f"{profile.title} follows imports {hops} deep, so it never loads {target}."
                    yield _finding(
                        "import-depth", path, one.line, one.target, message, f"Import it from {spec['file']}."
                    )
                elif target and target not in seen and suffix_of(target) in _DOCUMENT_SUFFIXES:
                    seen.add(target)
                    waiting.append((target, hops + 1))

    def _should_exist(self, importer: str, target: str) -> bool:
        path = join(folder_of(importer), target)
        is_ignored = globs.last_match((self.repo.text(".gitignore") or "").splitlines(), path) is not None
        is_outside = target.startswith(("~", "/")) or self.repo.resolve(path) is None
        is_private = ".local." in target or bool(re.search(r"[*<{$]|node_modules", target))
        return suffix_of(target) in _DOCUMENT_SUFFIXES and not (is_ignored or is_outside or is_private)

    def _excluded(self, profile: Profile, spec: Table) -> Iterator[Finding]:
        for entry in setting(self.repo, spec["excludes"]):
            if globs.matches(entry.text, join(ROOT, spec["file"])) and self.rules[spec["file"]]:
                message = f"`{entry.text}` keeps {profile.title} from loading the repo's own {spec['file']}."
                yield _finding("excluded", entry.path, entry.line, entry.text, message, "Narrow the pattern.")

    def _cut_off(self, profile: Profile, spec: Table) -> Iterator[Finding]:
        most = int(setting(self.repo, spec["most_bytes_setting"]).number or spec["most_bytes"])
        for path in self._own(spec["file"]):
            above = [
                other
                for other in self._own(spec["file"])
                if path.startswith(folder_of(other)) and len(other) < len(path)
            ]
            room = most - sum(len((self.repo.text(other) or "").encode()) for other in above)
            content = (self.repo.text(path) or "").encode()
            if 0 < room < len(content):
                message = (
                    f"{profile.title} reads {most} bytes of instructions in all, and drops the rest from this line on."
                )
                fix = f"Shorten the file, or raise `{spec['most_bytes_setting']['key']}`."
                yield _finding("too-long", path, content.count(b"\n", 0, room) + 1, path, message, fix)

    def _in_folder(self, profile: Profile, spec: Table) -> Iterator[Finding]:
        folder = spec["folder"]
        for path in self.repo.under(folder["path"]):
            if path in self.files and self.files[path].reached_from:
                continue
            if (
                path.endswith(".md")
                and not path.endswith(folder["suffix"])
                and name_of(path).lower() not in ("readme.md", "rule.md", "agents.md")
            ):
                message = f"{profile.title} reads only `*{folder['suffix']}` files in {folder['path']}/."
                yield _finding("file-name", path, 1, path, message, f"Rename it to end in `{folder['suffix']}`.")
            elif path.endswith(folder["suffix"]) and (keys := folder.get("needs_one_of")):
                text = self.repo.text(path) or ""
                if all(front_matter_values(text, key) in ((), ("false",)) for key in keys):
                    listed = ", ".join(f"`{key}`" for key in keys)
                    message = f"With none of {listed}, {profile.title} loads it only when someone names it."
                    yield _finding("manual-only", path, 1, path, message, f"Add `{keys[0]}: true` to its front matter.")

    def _idle_scopes(self) -> Iterator[Finding]:
        for path, file in self.files.items():
            patterns = file.scope.globs
            if (
                path == file.path
                and self.rules[path]
                and patterns
                and not file.reached_from
                and not any(map(self._has_files, patterns))
            ):
                message = f"It is loaded only for files that match {', '.join(patterns[:3])}, and the repo has none."
                yield _finding("idle-scope", path, 1, patterns[0], message, "Correct the pattern, or remove the file.")

    def _has_files(self, pattern: str) -> bool:
        bare = pattern.strip("/")
        return self.repo.is_folder(bare) or bool(self.repo.glob(bare) or self.repo.glob(f"**/{bare}"))
