"""The other files of a program: those that it imports or sources, and the rest of its package."""

import re
from collections.abc import Iterator

from gapscan.mechanisms.own_checks.idioms import framework_of
from gapscan.repo import Repo, folder_of, is_under, join, suffix_of

MAX_MODULES = 30

_PYTHON = re.compile(r"(?m)^[ \t]*(?:from (\.*)([\w.]*) import (?:\(([^)]*)|(.*))|import ([\w.]+))")
_RELATIVE = re.compile(r"""(?:from |import |require\(|import\()["'](\.[^"']+)["']|require_relative ["']([^"']+)""")
_SOURCED = re.compile(r"(?m)^[ \t]*(?:source|\.) .*?([\w-]+(?:/[\w-]+)*\.(?:ba)?sh)\b")
_RUST = re.compile(r"(?m)^(?:pub(?:\(\w+\))? )?mod (\w+);")
_ENDINGS = ("", ".ts", ".js", ".mjs", ".cjs", ".mts", ".rb", "/index.ts", "/index.js", "/index.mjs")


def _python_candidates(folder: str, text: str) -> Iterator[str]:
    for dots, package, listed, inline, plain in _PYTHON.findall(text):
        stem = (package or plain).replace(".", "/")
        homes = [join(folder, *[".."] * (len(dots) - 1))] if dots else [folder, folder_of(folder), ""]
        for home in homes:
            yield from (join(home, f"{stem}.py"), join(home, stem, "__init__.py"))
            if stem == "" or "/" in stem or not dots:
                yield from (join(home, stem, f"{name}.py") for name in re.findall(r"\b[a-z_]+\b", listed or inline))


def _candidates(repo: Repo, path: str) -> Iterator[str]:
    folder, suffix, text = folder_of(path), suffix_of(path), repo.text(path) or ""
    if suffix == ".py":
        yield from _python_candidates(folder, text)
    elif suffix == ".go":
        yield from (other for other in repo.under(folder) if other.endswith(".go") and folder_of(other) == folder)
    elif suffix == ".rs":
        yield from (f"{home}/{name}.rs" for name in _RUST.findall(text) for home in (folder, path.removesuffix(".rs")))
    else:
        for name in map("".join, _RELATIVE.findall(text)):
            yield from (join(folder, stem + end) for stem in (name, name.removesuffix(".js")) for end in _ENDINGS)
        yield from (join(home, name) for name in _SOURCED.findall(text) for home in (folder, ""))


def modules_of(repo: Repo, path: str, *, hops: int = 3) -> list[str]:
    """Those that live beside it. What it imports from elsewhere is the product, and no part of a check."""
    home = folder_of(path) if "/src/" in f"/{path}" else folder_of(path) and path.partition("/")[0]
    found, newest = {path: None}, [path]
    for _ in range(hops if home else 0):
        candidates = dict.fromkeys(other for one in newest for other in _candidates(repo, one))
        newest = [other for other in candidates if other not in found and is_under(other, home) and repo.is_file(other)]
        newest = [other for other in newest if not framework_of(other) and ("src/" in path or "/src/" not in other)]
        found |= dict.fromkeys(newest := newest[:MAX_MODULES])
    return list(found)[1 : MAX_MODULES + 1]
