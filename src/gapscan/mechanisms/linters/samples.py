"""The files that the tools are asked about: a few that are spread over a rule's scope."""

import re
from collections.abc import Iterable, Sequence
from functools import lru_cache

from msgspec import Struct

from gapscan import knowledge
from gapscan.mechanisms.linters.tools import Tool
from gapscan.model import Scope
from gapscan.prose.witnesses import Places
from gapscan.prose.witnesses.cues import matches
from gapscan.prose.witnesses.sides import Sides
from gapscan.repo import Repo, folder_of, globs, is_foreign, is_under, join, name_of, suffix_of

_SAMPLES = 8
_MOST_FOLDERS = 24
_FEWEST_FOR_A_CODE_BASE = 3
_WORKFLOW_SUFFIXES = (".yml", ".yaml")
_SET_UP = re.compile(r"\.config\.|(?:^|/)(?:\.[^/]+|conftest\.py|setup\.py|noxfile\.py|build\.rs)$")
_FOLDER_NAME = re.compile(r"[\w@*-][\w.*/-]{1,100}")


class Samples(Struct, frozen=True):
    paths: tuple[str, ...] = ()
    made_up: bool = False  # the paths are guesses at where such a file would go, and any one will do


def named_suffixes(sides: Sides, suffixes: Sequence[str]) -> tuple[str, ...]:
    """Those of the language that the rule, or else its heading, names; all of them if it names none."""
    languages = knowledge.load("linting")["languages"]
    for wording in (sides.whole, sides.lead_in):
        named = [suffix for kinds, cue in languages.items() if matches([cue], wording) for suffix in kinds.split()]
        shared = tuple(suffix for suffix in suffixes if suffix in named)
        if shared or (named and wording is sides.whole):
            return shared
    return tuple(suffixes)


def _place_of(repo: Repo, scope: Scope, name: str, suffixes: Sequence[str]) -> Scope | None:
    ending = name.rstrip("*/") if "/" in name else name.replace(".", "/")
    if globs.has_wildcard(ending):
        return Scope(scope.folder, (join(scope.folder, ending, "**"),))
    for spelling in (ending, ending + "s", ending.removesuffix("s")):
        files = (path for path in repo.in_folders_named(spelling) if path.endswith(tuple(suffixes)))
        inside = (path[len(scope.folder) :] for path in files if is_under(path, scope.folder) and not is_foreign(path))
        if any(f"/{spelling}/" in f"/{path}" for path in inside):
            return Scope(scope.folder, (join(scope.folder, "**", spelling, "**"),))
    files_named = [name] if suffix_of(name) in suffixes else [f"{ending}.py", f"{ending}s.py"] * (".py" in suffixes)
    for file in files_named:
        if any(f"/{path}".endswith(f"/{file}") for path in repo.named(name_of(file))):
            return Scope(scope.folder, (join(scope.folder, "**", file),))
    return None


def narrowed_to(places: Places, scope: Scope, names: Iterable[str], suffixes: Sequence[str]) -> Scope:
    """The first place in the scope that one of the names stands for: `shop.domain`, `packages/*/src`, "views"."""
    for name in filter(_FOLDER_NAME.fullmatch, (globs.expand_braces(name)[0] for name in names)):
        if found := _place_of(places.repo, scope, name, suffixes):
            return found
        if "/" in name and not suffix_of(name):
            folder = join(scope.folder, name.rstrip("*/"))
            return Scope(folder, (join(folder, "*"),))
    return scope


def one_of_each_folder(tool: Tool, places: Places, scope: Scope) -> tuple[str, ...]:
    """For bans that bind one layer, which a few files spread over the scope would miss. The highest folders first."""
    files = {folder_of(path): path for path in _real_files(places, scope, tool.flags("suffixes"), in_tests=False)}
    return tuple(sorted(files.values(), key=lambda path: path.count("/"))[:_MOST_FOLDERS])


@lru_cache(maxsize=256)
def _without_set_up(paths: tuple[str, ...]) -> list[str]:
    return [path for path in paths if not _SET_UP.search(path)]


def _real_files(places: Places, scope: Scope, suffixes: Sequence[str], in_tests: bool) -> list[str]:
    code = [suffix for suffix in suffixes if suffix not in _WORKFLOW_SUFFIXES]
    files = _without_set_up(tuple(places.code_files(scope, code, in_tests))) if code else []
    return files + (places.repo.glob(".github/workflows/*.y*ml") if len(code) < len(suffixes) else [])


def _made_up(scope: Scope, suffixes: Sequence[str], tools: Sequence[Tool], in_tests: bool) -> list[str]:
    name = "example.test" if in_tests else "example"
    if scope.globs:
        patterns = [choice.replace("**/", "") for glob in scope.globs for choice in globs.expand_braces(glob)]
        paths = [re.sub(r"\*+", name, pattern) for pattern in patterns[:_SAMPLES]]
        return [path if suffix_of(path) in suffixes else path + suffix for path in paths for suffix in suffixes]
    folders = [join(scope.folder, "tests" if in_tests else "src")]
    folders += [use.path_of(target) for tool in tools for use in tool.uses for target in use.targets or ["src"]]
    folders += [join(folder, "src") for tool in tools for folder in sorted(tool.configured_folders)]
    usable = [
        folder
        for folder in dict.fromkeys(folders)
        if is_under(folder, scope.folder) and not (globs.has_wildcard(folder) or suffix_of(folder))
    ]
    return [join(folder, name + suffix) for folder in usable[:_SAMPLES] for suffix in suffixes]


def spread(places: Places, scope: Scope, suffixes: Sequence[str], tools: Sequence[Tool], in_tests: bool) -> Samples:
    if not suffixes:
        return Samples()
    if files := _real_files(places, scope, suffixes, in_tests):
        step = max(len(files) / _SAMPLES, 1)
        return Samples(tuple(files[int((index + 0.5) * step)] for index in range(min(len(files), _SAMPLES))))
    if len(places.code_files(scope, (), False)) >= _FEWEST_FOR_A_CODE_BASE:
        return Samples()  # the scope has code, and none of it is of this kind
    return Samples(tuple(dict.fromkeys(_made_up(scope, suffixes, tools, in_tests))), made_up=True)
