"""Every instruction file of a repo, each once, with the agents that are told it."""

from collections import deque
from collections.abc import Iterable, Sequence

from msgspec import Struct
from msgspec.structs import replace

from gapscan import knowledge
from gapscan.model import InstructionFile, Scope
from gapscan.prose.front_matter import without_front_matter
from gapscan.prose.places import is_prose, placed_files
from gapscan.prose.prompts import Excerpt, command_prompt, workflow_prompts
from gapscan.prose.references import imports_of, ordered_reading, referrals, resolve_import
from gapscan.repo import Repo, is_foreign, join

CHARACTERS = 1_000_000  # in one instruction file


class Source(Struct):
    file: InstructionFile
    excerpts: list[Excerpt]


def _wider(one: Scope, other: Scope) -> Scope:
    if one == other or Scope() in (one, other):
        return one if one == other else Scope()
    patterns = (pattern for scope in (one, other) for pattern in scope.globs or (join(scope.folder, "**"),))
    return Scope(one.folder if one.folder == other.folder else "", tuple(dict.fromkeys(patterns)))


def _merged(kept: InstructionFile, other: InstructionFile) -> InstructionFile:
    """One file that is reached in two ways."""
    return replace(
        kept,
        agents=tuple(sorted({*kept.agents, *other.agents})),
        referred=tuple(sorted({*kept.referred, *other.referred})),
        scope=_wider(kept.scope, other.scope),
        standing=kept.standing or other.standing,
    )


class _Discovery:
    def __init__(self, repo: Repo) -> None:
        self.repo = repo
        self.files: dict[str, InstructionFile] = {}
        self.texts: dict[str, str] = {}
        self.imports: dict[str, list[str]] = {}

    def add(self, file: InstructionFile) -> bool:
        """Whether this tells us anything new."""
        known = self.files.get(file.path)
        if known is None:
            text = self.repo.prose(file.path)
            if text is None:
                return False
            if len(text) > CHARACTERS:
                self.repo.skip(file.path, f"longer than {CHARACTERS:,} characters", vital=True)
                return False
            self.texts[file.path] = text
        self.files[file.path] = _merged(known, file) if known else file
        return self.files[file.path] != known

    def follow_imports(self) -> None:
        table = knowledge.load("instructions")
        waiting = deque((path, 0) for path in self.files)
        while waiting:
            path, hops = waiting.popleft()
            importer = self.files[path]
            told = tuple(agent for agent in importer.agents if agent in table["follow_imports"])
            for imported in self._imports(path) if told and hops < table["import_hops"] else ():
                if not importer.standing and imported in self.files:
                    continue  # a command that quotes a standing file does not make it load
                if self.add(replace(importer, path=imported, agents=told, reached_from=path)):
                    waiting.append((imported, hops + 1))

    def _imports(self, path: str) -> list[str]:
        if path not in self.imports:
            starts = (path, "") if path.endswith(".mdc") else (path,)  # Cursor counts from the root
            targets = [target for target, _ in imports_of(self.texts[path])]
            found = (resolve_import(self.repo, start, target) for target in targets for start in starts)
            self.imports[path] = [imported for imported in dict.fromkeys(found) if imported and is_prose(imported)]
        return self.imports[path]

    def follow_orders_to_read(self) -> None:
        """One step only: a document's own reading list is no longer an instruction to an agent."""
        loaded = set(self.files)
        for file in [file for file in self.files.values() if file.standing]:
            for path in ordered_reading(self.repo, file.path, self.texts[file.path]):
                if path not in loaded and not is_foreign(path):
                    self.add(replace(file, path=path, loaded=False, reached_from=file.path))

    def follow_referrals(self) -> None:
        """A CLAUDE.md that speaks of the AGENTS.md beside it does so to pass its rules on."""
        for file in [file for file in self.files.values() if file.standing and file.loaded]:
            for path in dict.fromkeys(referrals(self.repo, file.path, self.texts[file.path])):
                if (other := self.files.get(path)) and (new := set(file.agents) - other.told):
                    self.files[path] = replace(other, referred=tuple(sorted({*other.referred, *new})))

    def _precedence(self, file: InstructionFile) -> tuple[bool, bool, bool, int, str]:
        is_link = self.repo.resolve(file.path) != file.path
        return not file.loaded, is_link, not file.standing, file.path.count("/"), file.path

    def _one_of(self, copies: list[InstructionFile]) -> InstructionFile:
        kept, *others = sorted(copies, key=self._precedence)
        for other in others:
            kept = _merged(kept, other) if other.loaded == kept.loaded else kept
        real = self.repo.resolve(kept.path) or kept.path
        return replace(kept, path=real, copies=tuple(sorted({file.path for file in copies} - {real})))

    def sources(self) -> Iterable[Source]:
        alike: dict[tuple[str, str], list[InstructionFile]] = {}
        for path, file in self.files.items():
            text = self.texts[path]
            is_pointer = "@" in text and "\n" not in text.strip()  # "@AGENTS.md" means another file in each folder
            alike.setdefault((text, self.repo.resolve(path) or path if is_pointer else ""), []).append(file)
        for (text, _), copies in alike.items():
            file = self._one_of(copies)
            is_command = file.path.endswith(".toml")
            yield Source(
                file, command_prompt(self.repo, file.path) if is_command else [Excerpt(without_front_matter(text))]
            )


def _workflow_sources(repo: Repo) -> Iterable[Source]:
    sources: dict[str, Source] = {}
    for path, agent, excerpt in workflow_prompts(repo):
        file = InstructionFile(path, (agent,), standing=False)
        source = sources.setdefault(path, Source(file, []))
        source.file = _merged(source.file, file)
        source.excerpts.append(excerpt)
    return sources.values()


def _order(source: Source) -> tuple[bool, bool, int, str]:
    file = source.file
    return not file.standing, not file.loaded, file.path.count("/"), file.path


def discover(repo: Repo, include: Sequence[str] = ()) -> list[Source]:
    """Standing instructions come first, and of those the ones nearest the root."""
    discovery = _Discovery(repo)
    for file in placed_files(repo):
        discovery.add(file)
    for path in (path for pattern in include for path in repo.glob(pattern)):
        known = discovery.files.get(path)
        discovery.add(replace(known, standing=True) if known else InstructionFile(path, ()))
    discovery.follow_imports()
    discovery.follow_referrals()
    discovery.follow_orders_to_read()
    return sorted([*discovery.sources(), *_workflow_sources(repo)], key=_order)
