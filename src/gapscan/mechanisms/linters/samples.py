"""The files that the tools are asked about: a few that are spread over a rule's scope."""

from collections.abc import Sequence
from dataclasses import dataclass

from gapscan import knowledge
from gapscan.mechanisms.linters.tools import Tool
from gapscan.model import Scope
from gapscan.prose.witnesses import Places
from gapscan.prose.witnesses.cues import matches
from gapscan.prose.witnesses.sides import Sides
from gapscan.repo import globs, is_under, join, suffix_of

_SAMPLES = 8


@dataclass(frozen=True, slots=True)
class Samples:
    paths: tuple[str, ...]
    made_up: bool = False


def named_suffixes(sides: Sides, suffixes: Sequence[str]) -> tuple[str, ...]:
    """Those of the language that the rule, or else its heading, names; all of them if it names none."""
    languages = knowledge.load("linting")["languages"]
    for wording in (sides.whole, sides.lead_in):
        named = [suffix for kinds, cue in languages.items() if matches([cue], wording) for suffix in kinds.split()]
        if named:
            shared = tuple(suffix for suffix in suffixes if suffix in named)
            if shared or wording is sides.whole:
                return shared
    return tuple(suffixes)


def spread(places: Places, scope: Scope, suffixes: Sequence[str], tools: Sequence[Tool], in_tests: bool) -> Samples:
    files = places.code_files(scope, suffixes, in_tests)
    if files:
        step = max(len(files) / _SAMPLES, 1)
        return Samples(tuple(files[int((index + 0.5) * step)] for index in range(min(len(files), _SAMPLES))))
    if places.code_files(scope, (), False) and not in_tests:
        return Samples(())  # the scope has code, and none of it is of this kind
    plausible = [places.code_file(scope, (suffix,), in_tests) for suffix in suffixes]
    folders = [use.path_of(target) for tool in tools for use in tool.uses for target in use.targets or ["src"]]
    folders += [join(folder, "src") for tool in tools for folder in sorted(tool.configured_folders)]
    usable = [f for f in folders if is_under(f, scope.folder) and not globs.has_wildcard(f) and not suffix_of(f)]
    if not scope.globs and not in_tests:
        plausible += [
            join(folder, "example" + suffix) for folder in list(dict.fromkeys(usable))[:_SAMPLES] for suffix in suffixes
        ]
    return Samples(tuple(dict.fromkeys(plausible)), made_up=True)
