"""The files of a folder, of a commit, or of either with a patch laid over it."""

from gapscan.repo.documents import Node, ParseError
from gapscan.repo.files import Repo
from gapscan.repo.paths import folder_of, is_foreign, is_under, join, name_of, suffix_of
from gapscan.repo.stores import Commit, Folder, Patched

__all__ = [
    "Commit",
    "Folder",
    "Node",
    "ParseError",
    "Patched",
    "Repo",
    "folder_of",
    "is_foreign",
    "is_under",
    "join",
    "name_of",
    "suffix_of",
]
