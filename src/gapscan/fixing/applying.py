"""Writing a draft to disk: all of it, or none."""

import stat
from contextlib import ExitStack
from pathlib import Path

from gapscan.fixing.drafts import Draft
from gapscan.model import GapscanError
from gapscan.repo.git import GitError, git
from gapscan.repo.stores import Mode
from gapscan.repo.writing import replace_file


def _make_folder(folder: Path, undo: ExitStack) -> None:
    if not folder.is_dir():
        _make_folder(folder.parent, undo)
        folder.mkdir()
        undo.callback(folder.rmdir)


def _write(file: Path, content: bytes, mode: Mode, undo: ExitStack) -> None:
    _make_folder(file.parent, undo)
    old = file.read_bytes() if file.exists() else None
    if content != old:
        replace_file(file, content)
        undo.callback(file.unlink) if old is None else undo.callback(replace_file, file, old)
    if mode is Mode.EXECUTABLE:
        bits = stat.S_IMODE(file.stat().st_mode)
        file.chmod(bits | (bits & 0o444) >> 2)
        undo.callback(file.chmod, bits)


def _record_run_bits(draft: Draft) -> None:
    """Other clones get git's mode, not the disk's. Only the mode is staged, never a change to the content."""
    root, entries = draft.folder.root, []
    for path, (_, mode) in draft.changes.items():
        if mode is Mode.EXECUTABLE and draft.folder.paths.get(path) is Mode.FILE:
            blob = git(root, "rev-parse", f":./{path}").strip()
            entries += ["--cacheinfo", mode.value, blob, draft.folder.origin.prefix + path]
    if entries:
        git(root, "update-index", *entries)


def apply(draft: Draft) -> None:
    for path in draft.changes:
        if obstacle := draft.obstacle(path):
            raise GapscanError(f"nothing was written: {obstacle}")
    try:
        with ExitStack() as undo:
            for path, (content, mode) in sorted(draft.changes.items()):
                _write(draft.folder.root / path, content, mode, undo)
            _record_run_bits(draft)
            undo.pop_all()
    except (OSError, GitError, GapscanError) as error:
        raise GapscanError(f"nothing was written: {error}") from None
