"""CODEOWNERS: who is asked to review a file."""

from msgspec import Struct

from gapscan.model import Evidence
from gapscan.repo import Repo, globs

_PLACES = (".github/CODEOWNERS", "CODEOWNERS", "docs/CODEOWNERS", ".gitlab/CODEOWNERS")


class Ownership(Struct, frozen=True):
    pattern: str
    owners: tuple[str, ...]
    at: Evidence

    def covers(self, path: str) -> bool:
        if self.pattern.endswith("/*"):  # unlike in .gitignore, this is one level only
            return globs.matches(self.pattern.removeprefix("/"), path)
        return globs.matches_like_gitignore(self.pattern, path)


def ownerships(repo: Repo) -> list[Ownership]:
    path = next(filter(repo.is_file, _PLACES), None)
    found = []
    for number, line in enumerate((repo.text(path, vital=True) or "").split("\n"), 1) if path else ():
        pattern, *owners = line.partition("#")[0].split() or [""]
        if path and pattern and not pattern.startswith("!") and "[" not in pattern:
            found.append(Ownership(pattern, tuple(owners), Evidence(path, number, " ".join([pattern, *owners]))))
    return found


def owner_of(entries: list[Ownership], path: str) -> Ownership | None:
    """The last line that matches decides, and one with no owner takes the file back."""
    last = next((entry for entry in reversed(entries) if entry.covers(path)), None)
    return last if last and last.owners else None


def owners_of(repo: Repo, path: str) -> tuple[str, ...]:
    found = owner_of(ownerships(repo), path)
    return found.owners if found else ()
