"""Replacing a file whole or not at all."""

import os
import stat
from pathlib import Path

from gapscan.model import GapscanError


def replace_file(path: Path, content: bytes) -> None:
    """A link at `path` is replaced and not followed: a scanned repo may have put it there."""
    draft = path.with_name(f".{path.name}.{os.getpid()}.tmp")
    try:
        if path.is_char_device() or path.is_fifo() or path.parent in (Path("/dev"), Path("/dev/fd")):
            path.write_bytes(content)
            return
        with draft.open("xb") as file:
            if path.is_file() and not path.is_symlink():
                draft.chmod(stat.S_IMODE(path.stat().st_mode))
            file.write(content)
        draft.replace(path)
    except OSError as error:
        raise GapscanError(f"cannot write {path}: {error.strerror}") from None
    finally:
        if draft.exists():
            draft.unlink()
