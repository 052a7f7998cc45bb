"""Whether the files that a check inspects are those that a rule governs."""

import re
from collections import Counter
from collections.abc import Iterable, Iterator
from functools import cached_property

from gapscan.mechanisms.base import Survey
from gapscan.mechanisms.own_checks.checks import Check
from gapscan.mechanisms.own_checks.demands import Demand
from gapscan.mechanisms.own_checks.idioms import framework_of, has, word_list
from gapscan.mechanisms.own_checks.source import strings_in, without_strings
from gapscan.mechanisms.own_checks.words import Terms, strong, terms
from gapscan.repo import Repo, folder_of, is_under, join, name_of, suffix_of

MUCH = 0.4

_PROSE = ("", ".md", ".mdx", ".txt", ".rst")
_PATH = re.compile(r"[\w.*{},/$-]{2,120}")
_PLACEHOLDER = re.compile(r"\$?\{\w*\}|\$\w+")
_SEGMENT = re.compile(r"[A-Za-z_][\w-]*")
_COMPARES = re.compile(r"\bin\b(?! *\w*[(.\[])|includes\(|[cC]ontains?\(|[mM]atch\w*\(|assert|expect\(")
_OPENED = re.compile(
    r"""(?:Path|lob|Sync|read_dir|include_str!|that\(\)\s{0,20}\.resideIn\w+|Walk\w*|open)\(\s*["'`]([^"'`\n]+)"""
)
_EXEMPTION = re.compile(r"(?m)^[ \t]*if\b(?![^\n]*(?:!|\bnot\b))[^\n]*?(?:\n[ \t]*)?\b(?:continue|return(?: nil)?);?$")
_HANDED = re.compile(r"""(\w+)(?:\(\s*|: \[?)["']((?:\./)?(\w+)(?:/[\w.*{},/-]*)?)["']""")
_SEARCHED = re.compile(r"(?m)\b(?:grep(?! -\w*v)|rg|find) (?:'[^'\n]*'|\"[^\"\n]*\"|[^|;&\n])*+")
_UNQUOTED = re.compile(r"(?<= )(?:\./)?[a-zA-Z][\w.*/-]*(?=[ )]|$)")
_OPENS = re.compile(r"Path|path\b|join|resolve|glob|[wW]alk|[rR]ead|open\(| / |ROOT|_DIR|Dir\b|URL\(|Command")


def _searched_in(code: str) -> Iterator[str]:
    """The folders that its shell commands search: bare words after a quoted pattern, and whatever starts at `src`."""
    for command in _SEARCHED.findall(code):
        _, pattern, operands = without_strings(command).partition('""')
        yield from (f"{word.rstrip('/')}/" for word in _UNQUOTED.findall(operands) if pattern and not suffix_of(word))
        words = (word.strip("\"')") for word in command.split())
        yield from (word for word in words if word.partition("/")[0] in word_list("words.broad_folders"))


def places_in(code: str) -> tuple[str, ...]:
    """The strings on the lines that build or open a path."""
    code = _EXEMPTION.sub("", code)
    lines = (line for line in code.split("\n") if _OPENS.search(line) and not _COMPARES.search(line))
    broad = word_list("words.broad_folders")
    handed = (
        path for taker, path, top in _HANDED.findall(code) if top in broad and not has("checks.searches", f"{taker}(")
    )
    opened = (text for line in lines for text in strings_in(line))
    texts = (*opened, *_OPENED.findall(code), *handed, *_searched_in(code))
    return tuple(dict.fromkeys(filter(_PATH.fullmatch, texts)))


def _segments(place: str) -> list[str]:
    """The folders of a path, or the parts of a module's name."""
    place = _PLACEHOLDER.sub("*", place)
    is_file = suffix_of(place) and ("/" in place or "*" in place)
    return _SEGMENT.findall(folder_of(place) if is_file else place)


def _is_the_program(path: str) -> bool:
    return not framework_of(path) and path.partition("/")[0] not in word_list("checks.validator_folders")


class Layout:
    """Tells the folders that are a part of the project from those that hold all of it."""

    def __init__(self, repo: Repo) -> None:
        broad = word_list("words.broad_folders")
        self._children: dict[str, set[str]] = {}
        for folder in {folder_of(path) for path in repo.paths}:
            while folder and name_of(folder) not in self._children.setdefault(folder_of(folder), set()):
                self._children[folder_of(folder)].add(name_of(folder))
                folder = folder_of(folder)
        only_children = (
            names for parent, names in self._children.items() if len(names) == 1 and name_of(parent) in broad
        )
        self._broad = broad.union(*only_children)
        self._repo = repo
        self._shares: dict[str, bool] = {}
        self._folder_names = set().union(*self._children.values())

    @staticmethod
    def of(survey: Survey) -> Layout:
        return Layout(survey.repo)

    def parts(self, places: Iterable[str]) -> set[str]:
        """The last folder of each place, where that is only a part of the project."""
        found = set()
        for place in places:
            segments = _segments(place)
            is_folder = segments and ("/" in place or segments[-1] in self._folder_names)
            if is_folder and segments[-1] not in self._broad:
                found.add(segments[-1])
        return found

    def _is_broad(self, place: str) -> bool:
        return bool(_segments(place)) and _segments(place)[-1] in self._broad

    def agree(self, demand: Demand, check: Check) -> bool:
        """False where the check looks at one part of the project and the rule speaks of another."""
        scope = demand.rule.file.scope.folder
        is_elsewhere = not is_under(check.at.path, scope) and name_of(scope) not in " ".join(
            (check.code, *check.places)
        )
        if is_elsewhere and (check.places or check.at.path.count("/") > 1):
            return False
        parts = self.parts(check.places)
        if named := [_segments(place)[-1] for place in demand.places if _segments(place)]:
            about = terms(" ".join((check.title, check.context, *check.places, *check.messages)))
            is_named = any(terms(place) <= about or self._lies_in(place, parts) for place in named)
            holds_it = self._is_broad(demand.places[0]) and any(self._lies_in(part, {named[0]}) for part in parts)
            return is_named or not parts or holds_it
        if any(strong(terms(part)) <= demand.surroundings and terms(part) for part in parts):
            return True
        if not parts or any(map(self._is_broad, check.places)):
            return True
        return not demand.subject & self._folder_terms and any(map(self._is_much_of_the_code, parts))

    def _folders_named(self, name: str) -> list[str]:
        return [join(parent, name) for parent, names in self._children.items() if name in names]

    def _lies_in(self, name: str, parts: set[str]) -> bool:
        return any(not parts.isdisjoint(folder.split("/")) for folder in self._folders_named(name))

    @cached_property
    def _folder_terms(self) -> Terms:
        return terms(" ".join(self._folder_names - self._broad))

    def _is_much_of_the_code(self, part: str) -> bool:
        """A check of the folder that holds most of a language's files does for a rule that names no folder."""
        if part not in self._shares:
            paths = (path for folder in self._folders_named(part) for path in self._repo.under(folder))
            suffixes = Counter(suffix for path in paths if (suffix := suffix_of(path)) not in _PROSE)
            self._shares[part] = any(
                count >= MUCH * sum(map(_is_the_program, self._repo.with_suffix(suffix)))
                for suffix, count in suffixes.most_common(1)
            )
        return self._shares[part]
