"""Paths relative to the root, written with "/". The root itself is the empty string."""

import posixpath
from functools import lru_cache

_FOREIGN_FOLDERS = frozenset(
    {
        *("node_modules", "vendor", "vendored", "third_party", "third-party", "thirdparty", "site-packages"),
        *("bower_components", "Pods", ".venv", "venv", ".tox", ".yarn"),
        *("fixtures", "__fixtures__", "test-fixtures", "test_fixtures", "testdata", "test-data", "test_data"),
        *("__snapshots__", "snapshots"),
    }
)


@lru_cache(maxsize=4096)
def join(*parts: str) -> str:
    """A normalised path. One that leaves the root starts with ".." or "/", and names no file of the repo."""
    path = posixpath.normpath(posixpath.join(*parts))
    return "" if path == "." else path


def folder_of(path: str) -> str:
    return path.rpartition("/")[0]


def name_of(path: str) -> str:
    return path.rpartition("/")[2]


def suffix_of(path: str) -> str:
    stem, dot, ending = path.rpartition("/")[2].rpartition(".")
    return dot + ending if stem else ""


def is_under(path: str, folder: str) -> bool:
    return not folder or path == folder or path.startswith(folder + "/")


def ancestors(folder: str) -> list[str]:
    """The folder and each one above it, ending with the root."""
    found = [folder]
    while folder:
        found.append(folder := folder.rpartition("/")[0])
    return found


@lru_cache(maxsize=4096)
def _is_foreign_folder(folder: str) -> bool:
    return not _FOREIGN_FOLDERS.isdisjoint(folder.split("/"))


def is_foreign(path: str) -> bool:
    """Whether the file is vendored code or a test's fixture, and so says nothing about this repo."""
    return _is_foreign_folder(path.rpartition("/")[0])
