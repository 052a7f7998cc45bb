"""Files that the user names on the command line, which are not part of the scanned repo."""

from pathlib import Path
from typing import Literal

from gapscan.model import GapscanError
from gapscan.repo import limits
from gapscan.repo.documents import Node, ParseError
from gapscan.repo.files import decoded
from gapscan.repo.json_lines import parse_json
from gapscan.repo.stores import TOO_LARGE
from gapscan.repo.toml_lines import parse_toml


def read_document(path: Path, syntax: Literal["json", "toml"]) -> Node:
    """Reports cite it by its name alone, so that they are the same on every machine."""
    try:
        with path.open("rb") as file:
            content = file.read(limits.FILE_BYTES + 1)
    except OSError as error:
        raise GapscanError(f"cannot read {path}: {error.strerror}") from None
    if len(content) > limits.FILE_BYTES:
        raise GapscanError(f"cannot read {path}: {TOO_LARGE}")
    text = decoded(content)  # PowerShell's `>` writes UTF-16
    if text is None:
        raise GapscanError(f"cannot read {path}: it is not text")
    try:
        return parse_json(text, path.name) if syntax == "json" else parse_toml(text, path.name)
    except ParseError as error:
        raise GapscanError(f"{path}:{error.line}: not valid {syntax.upper()}: {error.problem}") from None
