"""Where a witness is put: a real file of the repo if there is one, else a plausible one."""

import re
from collections.abc import Iterable, Sequence
from functools import cache, lru_cache

from gapscan import knowledge
from gapscan.model import Scope
from gapscan.repo import Repo, globs, is_foreign, is_under, join, name_of, suffix_of

_PATH = re.compile(r"[\w.*{},/\[\]<>@+-]{1,200}")
_PLACEHOLDER = re.compile(r"<[^<>/]*>|\[[^\[\]/]*\]|\{[^{},/]*\}|\.\.\.")
_TEST = re.compile(r"(?:^|/)(?:tests?|__tests__|specs?|e2e)/|(?:^|/)test_|[._](?:test|spec)\.|Tests?\.\w+$")
_SOURCE = re.compile(r"(?:^|/)(?:src|lib|app|internal|pkg|Sources)/")
_ASIDE = re.compile(
    r"(?:^|/)(?:\.[^/]+|scripts?|examples?|samples?|docs?|tools?|bench\w*|bin|dist|build|migrations|gen|generated|xtask"
    r"|demos?|playground|templates?|mocks?|cmd)/"
    r"|(?:^|/)(?:__\w+__|conftest|setup|build|main|cli)\.\w+$|\.(?:config|d|gen|pb|stories|min)\.|(?:^|/)\.[^/]+$"
)
_ENV_FILES = re.compile(r"(?<![^/])\.env(\.)?\*$")
_BUNDLES = (".xcodeproj", ".xcworkspace", ".xcassets", ".xcframework", ".xcdatamodeld")
_MOST_CANDIDATES = 600


@cache
def _listed_suffixes(key: str) -> tuple[str, ...]:
    return tuple(knowledge.load("witnesses")[key].split())


def _made_up(pattern: str) -> str:
    path = globs.expand_braces(pattern)[0].replace("**/", "")
    return re.sub(r"\*+", "example", path + "example.txt" if path.endswith("/") else path)


@lru_cache(maxsize=16384)
def _traits(path: str, folder: str) -> tuple[bool, bool, bool]:
    inner = path[len(folder) :]
    return is_foreign(inner), bool(_TEST.search(path)), bool(_ASIDE.search(inner))


class Places:
    def __init__(self, repo: Repo) -> None:
        self.repo = repo
        self._code_files: dict[tuple[Scope, tuple[str, ...], bool], list[str]] = {}
        self._code_file: dict[tuple[Scope, tuple[str, ...], bool], str] = {}
        self._lines: dict[str, list[str]] = {}
        self._files: dict[tuple[str, str], str | None] = {}

    def lines(self, instruction_file: str) -> list[str]:
        if instruction_file not in self._lines:
            self._lines[instruction_file] = (self.repo.prose(instruction_file) or "").split("\n")
        return self._lines[instruction_file]

    def looks_like_path(self, literal: str) -> bool:
        if not _PATH.fullmatch(literal) or literal.startswith(("-", "@", "//")) or not literal.strip("./*"):
            return False
        if literal[0] == "/":  # else a slash command or a route
            return self.repo.is_file(literal[1:]) or self.repo.is_folder(literal[1:])
        if literal.endswith((".", "process.env", "meta.env")):
            return False
        dotted = literal[0] == "."
        return (
            "/" in literal
            or dotted
            or suffix_of(literal) in _listed_suffixes("file_suffixes")
            or bool(self.repo.named(literal))
        )

    def is_surely_path(self, word: str) -> bool:
        """For a word outside backticks, where "and/or" and "Node.js" are none."""
        if word.startswith(".env") or word.endswith("/"):
            return True
        return self.looks_like_path(word) and bool(self.repo.named(word) or self.repo.starting_with(word))

    def file_for(self, literal: str, folder: str = "") -> str:
        """A file that a path, folder or glob in a rule stands for."""
        pattern = _PLACEHOLDER.sub("*", literal.removeprefix("./").lstrip("/"))
        pattern = _ENV_FILES.sub(lambda found: ".env.local" if found[1] else ".env", pattern)  # not `.env.example`
        if real := self.real_file_for(pattern, folder):
            return real
        is_folder = not suffix_of(pattern) and pattern[-1] not in "*/" and not name_of(pattern).startswith(".")
        is_folder |= pattern.endswith(_BUNDLES)
        return join(folder, _made_up(pattern + "/" * is_folder))

    def real_file_for(self, pattern: str, folder: str = "") -> str | None:
        if (pattern, folder) not in self._files:
            self._files[pattern, folder] = self._find(pattern, folder)
        return self._files[pattern, folder]

    def _find(self, pattern: str, folder: str) -> str | None:
        repo, body = self.repo, pattern.rstrip("/")
        for start in dict.fromkeys((join(folder, body), join(body))):
            if repo.is_file(start):
                return start
            if (
                found := (repo.glob(start) or repo.glob(f"{start}/**"))
                if globs.has_wildcard(start)
                else repo.under(start)
            ):
                return _typical(found)
        if name_of(body).startswith(".env"):  # secrets are not committed, so no file's absence says where they are
            return None
        if globs.has_wildcard(body):
            found = repo.glob(f"**/{body}")
        elif suffix_of(body) or repo.named(name_of(body)):
            found = [path for path in repo.named(name_of(body)) if f"/{path}".endswith(f"/{body}")]
        else:
            found = repo.in_folders_named(body)
            if not found and body[0] == ".":  # an ending, of files or of bundles such as "Model.xcdatamodeld/"
                found = repo.with_suffix(body) or [path for path in repo.paths if f"{body}/" in path]
        found = [path for path in found if is_under(path, folder) and not is_foreign(path)]
        return _typical(found) if found else None

    def code_files(self, scope: Scope, suffixes: Sequence[str], in_tests: bool) -> list[str]:
        """Files of these kinds in the scope: not scripts, examples or vendored code, if there are others."""
        key = (scope, tuple(suffixes) or _listed_suffixes("code_suffixes"), in_tests)
        if key not in self._code_files:
            self._code_files[key] = self._ordinary(*key)
        return self._code_files[key]

    def _ordinary(self, scope: Scope, suffixes: tuple[str, ...], in_tests: bool) -> list[str]:
        repo = self.repo
        pool = [path for glob in scope.globs for path in repo.glob(glob)] if scope.globs else repo.under(scope.folder)
        candidates = [path for path in pool if path.endswith(suffixes)]
        ranked: dict[tuple[bool, ...], list[str]] = {}
        for path in candidates[:: len(candidates) // _MOST_CANDIDATES + 1]:
            foreign, is_test, aside = _traits(path, scope.folder)
            ranked.setdefault((foreign, is_test != in_tests, aside), []).append(path)
        return ranked[min(ranked)] if ranked else []

    def code_file(self, scope: Scope, suffixes: Sequence[str], in_tests: bool) -> str:
        """A file such as new code would go in."""
        key = (scope, tuple(suffixes), in_tests)
        if key not in self._code_file:
            self._code_file[key] = self._for_new_code(*key)
        return self._code_file[key]

    def _for_new_code(self, scope: Scope, suffixes: tuple[str, ...], in_tests: bool) -> str:
        if files := self.code_files(scope, suffixes, in_tests):
            sources = [path for path in files if _SOURCE.search(path)]
            return _typical(sources if len(sources) * 3 > len(files) else files)
        start = _made_up(scope.globs[0]).rpartition("/")[0] if scope.globs else scope.folder
        name = ("test_example" if in_tests else "example") + (suffixes[0] if suffixes else ".py")
        return join(start or ("tests" if in_tests else "src"), name)


def _typical(paths: Iterable[str]) -> str:
    """The middle one of the commonest kind of file, which is seldom an exception to anything."""
    by_suffix: dict[str, list[str]] = {}
    for path in paths:
        by_suffix.setdefault(suffix_of(path), []).append(path)
    commonest = max(by_suffix.items(), key=lambda kind: (kind[0] not in ("", ".md"), len(kind[1])))[1]
    return commonest[len(commonest) // 2]
