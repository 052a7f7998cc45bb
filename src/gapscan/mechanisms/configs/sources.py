"""The repo's own code as text: which files there are, and cheap searches in them."""

import re
from collections.abc import Iterable, Iterator
from functools import cached_property

from gapscan.mechanisms.base import Survey
from gapscan.mechanisms.configs.outline import JAVASCRIPT, OUTLINED, Form, Outline, Term, outline_of
from gapscan.mechanisms.configs.words import listed, spellings, words_of
from gapscan.repo import folder_of, is_foreign, suffix_of
from gapscan.repo.paths import ancestors

CODE = (*OUTLINED, ".go", ".rs")
_MOST_SEARCHED = 2500
_LONGEST_WRITTEN_LINE = 400

# A place is sought in "/" + the path: a pattern that opens with a plain character is many times quicker.
_TEST_PLACE = re.compile(r"/(?:(?:tests?|__tests__|specs?|e2e|conftest\.py)(?:/|$)|test_)")
_TEST_ENDING = re.compile(r"[._](?:tests?|spec)\.\w+$")
_BUILT_PLACE = re.compile(r"/(?:dist|_?generated|gen|public|static|assets)/")
_BUILT_ENDING = re.compile(r"\.(?:min|d|pb|gen|generated)\.\w+$")

_QUOTED = r""""(?:\\.|[^"\\\n])*+"?"""
_SINGLE = r"""'(?:\\.|[^'\\\n])*+'?"""
_SLASHED = r"(?P<comment>//[^\n]*+|/\*.*?(?:\*/|\Z))"
_HASHED = re.compile(rf"(?P<comment>(?<!\S)#[^\n]*+)|{_QUOTED}|{_SINGLE}", re.DOTALL)
_PYTHON = rf"(?P<comment>#[^\n]*+)|(?P<long>\"\"\".*?(?:\"\"\"|\Z)|'''.*?(?:'''|\Z))|{_QUOTED}|{_SINGLE}"
_TOKENS = {
    ".py": re.compile(_PYTHON, re.DOTALL),
    ".go": re.compile(rf"{_SLASHED}|`[^`]*+`?|{_QUOTED}|{_SINGLE}", re.DOTALL),
    ".rs": re.compile(rf"""{_SLASHED}|r#"(?:.*?"#|.*)|"(?:\\.|[^"\\])*+"?|'\\?.'""", re.DOTALL),
    **dict.fromkeys(JAVASCRIPT, re.compile(rf"{_SLASHED}|`(?:\\.|[^`\\])*+`?|{_QUOTED}|{_SINGLE}|\\.", re.DOTALL)),
}


def is_test(path: str) -> bool:
    return bool(_TEST_PLACE.search("/" + path) or _TEST_ENDING.search(path))


def is_own(path: str) -> bool:
    """Whether somebody wrote it for this repo."""
    return not (is_foreign(path) or _BUILT_PLACE.search("/" + path) or _BUILT_ENDING.search(path))


def is_minified(text: str) -> bool:
    return len(text) > _LONGEST_WRITTEN_LINE * (text.count("\n") + 5)


def line_at(text: str, position: int) -> int:
    return text.count("\n", 0, position) + 1


def tokens(path: str, text: str) -> Iterator[re.Match[str]]:
    """Its strings and comments. A comment has the group `comment`."""
    return _TOKENS.get(suffix_of(path), _HASHED).finditer(text)


def blanked(path: str, text: str, *, strings: bool = False) -> str:
    """The text with spaces in place of its comments and docstrings, and if asked of what its strings hold."""

    def spaces(stretch: str) -> str:
        return "\n".join(" " * len(line) for line in stretch.split("\n"))

    def blank(token: re.Match[str]) -> str:
        before = text[max(token.start() - 2, 0) : token.start()]
        if token.lastgroup == "comment" or (token.lastgroup == "long" and (before == "  " or before[-1:] in "\n\t")):
            return spaces(token[0])
        return token[0][0] + spaces(token[0][1:-1]) + token[0][-1] if strings and token[0][1:] else token[0]

    return _TOKENS.get(suffix_of(path), _HASHED).sub(blank, text)


def nearest_first(paths: Iterable[str], path: str) -> list[str]:
    folders = tuple(folder + "/" for folder in ancestors(folder_of(path))[:-1])
    return sorted(paths, key=lambda other: (-sum(map(other.startswith, folders)), other.count("/")))


class Sources:
    def __init__(self, survey: Survey) -> None:
        self.repo = survey.repo
        self._outlines: dict[str, Outline | None] = {}
        self._bare: dict[str, str] = {}
        self._around: dict[str, list[str]] = {}

    @cached_property
    def _own_by_is_test(self) -> dict[bool, list[str]]:
        found: dict[bool, list[str]] = {False: [], True: []}
        for path in filter(is_own, self.repo.with_suffix(*CODE)):
            found[is_test(path)].append(path)
        return found

    @property
    def code(self) -> list[str]:
        """The code that gapscan can follow, without its tests."""
        return self._own_by_is_test[False]

    @property
    def tests(self) -> list[str]:
        return self._own_by_is_test[True]

    @cached_property
    def readers(self) -> list[str]:
        """Whatever could read a config: code in any language, scripts, templates and workflows."""
        others = [
            *self.repo.with_suffix(*listed("readers.suffixes")),
            *self.repo.named(*listed("readers.names")),
            *(path for folder in sorted(listed("readers.folders")) for path in self.repo.under(folder)),
        ]
        return [*self.code, *(path for path in others if is_own(path) and not path.endswith((".md", *CODE)))]

    def text(self, path: str) -> str:
        return self.repo.text(path) or ""

    def bare(self, path: str) -> str:
        """Its text without comments."""
        if path not in self._bare:
            self._bare[path] = blanked(path, self.text(path))
        return self._bare[path]

    def outline(self, path: str) -> Outline | None:
        if path not in self._outlines:
            self._outlines[path] = outline_of(path, self.text(path))
        return self._outlines[path]

    def around(self, path: str) -> list[str]:
        """The readers that are searched on behalf of this file; in a very large repo, only the nearest."""
        if path not in self._around:
            self._around[path] = nearest_first(self.readers, path)[:_MOST_SEARCHED]
        return self._around[path]

    def is_reached(self, outline: Outline, term: Term) -> bool:
        """False in a plain function that nothing names."""
        function = term.around(Form.FUNCTION)
        if not function or not function.text or function.text.startswith("__") or function.parts[2].parts:
            return True
        mentions = self.mentions(function.text, self.around(outline.path))
        return any((path, line) != (outline.path, function.line) for path, line, _ in mentions)

    def mentions(self, key: str, paths: Iterable[str]) -> Iterator[tuple[str, int, str]]:
        """The path, number and text of each line of code that holds the key, however it is cased."""
        forms, stem = spellings(key), max(words_of(key), key=len, default="")
        whole = re.compile(rf"(?<![A-Za-z0-9_])(?:{'|'.join(map(re.escape, forms))})(?![A-Za-z0-9_])")
        for path in paths:
            text = self.text(path)
            if any(form in text for form in forms):
                for number, line in enumerate(self.bare(path).split("\n"), 1):
                    if stem in line.lower() and whole.search(line):
                        yield path, number, line
