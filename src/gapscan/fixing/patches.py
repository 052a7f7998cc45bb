"""A draft as a patch for `git apply`."""

import difflib
import os
import re
from collections.abc import Iterator

from gapscan.fixing.drafts import Draft

_LINE = re.compile(r"[^\n]*\n|[^\n]+")  # git breaks lines at nothing else


def _name(path: str) -> str:
    """Quoted as git does it."""
    if re.fullmatch(r"[!#-\[\]-~]+", path):
        return path
    spelled = (chr(byte) if 32 <= byte < 127 and byte not in b'"\\' else f"\\{byte:03o}" for byte in os.fsencode(path))
    return f'"{"".join(spelled)}"'


def _file_patch(draft: Draft, path: str) -> Iterator[str]:
    content, mode = draft.changes[path]
    old_mode, prefix = draft.folder.mode(path), draft.folder.origin.prefix
    old, new = _name(f"a/{prefix}{path}"), _name(f"b/{prefix}{path}")
    yield f"diff --git {old} {new}\n"
    if old_mode is None:
        yield f"new file mode {mode.value}\n"
    elif old_mode is not mode:
        yield f"old mode {old_mode.value}\nnew mode {mode.value}\n"
    before, after = (_LINE.findall(text.decode()) for text in (draft.original.read(path) or b"", content))
    for line in difflib.unified_diff(before, after, old if old_mode else "/dev/null", new):
        yield line if line.endswith("\n") else f"{line}\n\\ No newline at end of file\n"


def patch_of(draft: Draft) -> str:
    return "".join(line for path in sorted(draft.changes) for line in _file_patch(draft, path))
