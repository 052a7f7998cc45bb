"""Changes to a repo that exist only in memory."""

import os
from collections.abc import Mapping
from functools import cached_property

from msgspec import Struct, field
from msgspec.structs import replace

from gapscan.repo import Folder, Patched, Repo, join
from gapscan.repo.ignores import Ignores
from gapscan.repo.paths import ancestors, folder_of
from gapscan.repo.stores import Mode


class NoFixError(Exception):
    """The message says why nothing is offered."""


class Draft(Struct, frozen=True, dict=True):
    folder: Folder
    original: Repo
    changes: Mapping[str, tuple[bytes, Mode]] = field(default_factory=dict)

    @classmethod
    def of(cls, folder: Folder) -> Draft:
        return cls(folder, Repo(folder))

    @cached_property
    def repo(self) -> Repo:
        return Repo(Patched(self.folder, self.changes), self.original) if self.changes else self.original

    def text(self, path: str) -> str | None:
        """With its byte order mark and line endings, unlike `Repo.text`."""
        content = self.repo.read(path)
        if content is None and self.repo.is_file(path):
            raise NoFixError(self.obstacle(path) or f"{path} cannot be read")
        try:
            return None if content is None else content.decode()
        except UnicodeDecodeError:
            raise NoFixError(f"{path} is not UTF-8") from None

    def with_text(self, path: str, text: str) -> Draft:
        if text == self.text(path):
            return self
        return self._with(path, text.encode(), self.repo.store.mode(path) or Mode.FILE)

    def with_run_bit(self, path: str) -> Draft:
        return self._with(path, (self.text(path) or "").encode(), Mode.EXECUTABLE)

    def _with(self, path: str, content: bytes, mode: Mode) -> Draft:
        if obstacle := self.obstacle(path):
            raise NoFixError(obstacle)
        return replace(self, changes={**self.changes, path: (content, mode)})

    def obstacle(self, path: str) -> str:
        """Why the file may not be written, if there is a reason."""
        root, folders = self.folder.root, ancestors(folder_of(path))[:-1]
        if path != join(path) or path.startswith(("/", "../")) or ".git" in path.split("/"):
            return f"{path} is outside the repo"
        for place in (path, *folders):
            if (root / place).is_symlink() or self.folder.mode(place) is Mode.LINK:
                return f"{place} is a link, and gapscan does not write through one"
        if blocked := next((one for one in folders if (root / one).exists() and not (root / one).is_dir()), None):
            return f"{blocked} is not a folder"
        if self.folder.mode(path) is None and (os.path.lexists(root / path) or self._is_ignored(path)):
            return f"{path} is kept out of git, so no other clone would get the change"
        return ""

    def _is_ignored(self, path: str) -> bool:
        ignores = Ignores()
        for folder in reversed(ancestors(folder_of(path))):
            prefix = f"{folder}/" if folder else ""
            if prefix and ignores.covers(prefix):
                return True
            ignores = ignores.adding(prefix, self.original.read(f"{prefix}.gitignore") or b"")
        return ignores.covers(path)
