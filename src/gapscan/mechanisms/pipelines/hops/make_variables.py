"""Make's variables and text functions. What only running a command could tell becomes a hole."""

import re
from collections.abc import Callable, Mapping

from gapscan.evaluate.values import HOLE
from gapscan.evaluate.world import ROOT
from gapscan.mechanisms.pipelines.launchers import from_root
from gapscan.repo import Repo, folder_of, join, name_of

_MOST_DEPTH = 30
_MOST_WORK = 2_000_000  # characters expanded for one Makefile
_MOST_WORDS = 40
_MARKS = re.compile(r"[(){},:]")
_FUNCTION = re.compile(r"([a-z-]+)\s+(.*)", re.DOTALL)
_LOCATES_A_TOOL = re.compile(r"(?:which|command -v) ([\w.-]+)")


def split_outside_references(text: str, separator: str) -> list[str]:
    parts, depth, start = [], 0, 0
    for mark in _MARKS.finditer(text):
        depth += (mark[0] in "({") - (mark[0] in ")}")
        if mark[0] == separator and depth == 0:
            parts.append(text[start : mark.start()])
            start = mark.end()
    return [*parts, text[start:]]


def stem_of(pattern: str, word: str) -> str | None:
    """What `%` stands for, if the word fits the pattern."""
    before, percent, after = pattern.partition("%")
    if not percent:
        return "" if word == pattern else None
    fits = word.startswith(before) and word[len(before) :].endswith(after)
    return word[len(before) : len(word) - len(after)] if fits else None


def _substituted(pattern: str, replacement: str, text: str) -> str:
    stems = ((word, stem_of(pattern.strip(), word)) for word in text.split())
    return " ".join(word if stem is None else replacement.strip().replace("%", stem, 1) for word, stem in stems)


def _filtered(patterns: str, text: str, *, keep: bool) -> str:
    choices = patterns.split()[:_MOST_WORDS]
    fits = ((word, any(stem_of(pattern, word) is not None for pattern in choices)) for word in text.split())
    return " ".join(word for word, does in fits if does == keep or HOLE in word)


_FUNCTIONS: dict[str, tuple[int, Callable[..., str]]] = {
    "strip": (1, lambda text: " ".join(text.split())),
    "sort": (1, lambda text: " ".join(sorted(set(text.split())))),
    "firstword": (1, lambda text: "".join(text.split()[:1])),
    "lastword": (1, lambda text: "".join(text.split()[-1:])),
    "dir": (1, lambda text: " ".join((folder_of(word) or ".") + "/" for word in text.split())),
    "notdir": (1, lambda text: " ".join(map(name_of, text.split()))),
    "addprefix": (2, lambda prefix, text: " ".join(prefix[:200].strip() + word for word in text.split())),
    "addsuffix": (2, lambda suffix, text: " ".join(word + suffix[:200].strip() for word in text.split())),
    "findstring": (2, lambda part, text: part if part in text else HOLE * (HOLE in text)),
    "filter": (2, lambda patterns, text: _filtered(patterns, text, keep=True)),
    "filter-out": (2, lambda patterns, text: _filtered(patterns, text, keep=False)),
    "subst": (3, lambda old, new, text: text.replace(old, new[:200]) if old else text),
    "patsubst": (3, lambda pattern, new, text: _substituted(pattern, new[:200], text)),
}


class Variables:
    def __init__(self, repo: Repo, folder: str, known: dict[str, str], overrides: dict[str, str]) -> None:
        self.repo, self.folder, self.overrides = repo, folder, overrides
        self.values = {**known, **overrides}
        self._work = 0

    def assign(self, name: str, operator: str, text: str) -> None:
        if name in self.overrides or (operator == "?=" and name in self.values):
            return
        if operator == "+=":
            text = f"{self.values.get(name, '')} {text}".strip()
        elif operator.startswith(":"):
            text = self.expand(text).replace("$", "$$")
        self.values[name] = HOLE if operator == "!=" else text

    def expand(self, text: str, local: Mapping[str, str] | None = None, depth: int = 0) -> str:
        self._work += len(text) + 10
        if depth > _MOST_DEPTH or self._work > _MOST_WORK:
            return HOLE if "$" in text or len(text) > _MOST_WORDS else text
        pieces, position = [], 0
        while (start := text.find("$", position)) >= 0:
            end = _end_of_reference(text, start)
            body = text[start + 2 : end - 1] if end - start > 2 else text[start + 1 : end]
            pieces += [text[position:start], "$" if body == "$" else self._reference(body, local or {}, depth + 1)]
            position = end
        return "".join(pieces) + text[position:]

    def _reference(self, body: str, local: Mapping[str, str], depth: int) -> str:
        if function := _FUNCTION.match(body):
            value = self._call(function[1], function[2], local, depth)
            self._work += len(value)
            return value
        name, _, change = self.expand(body, local, depth).partition(":")
        value = self.expand(local.get(name, self.values.get(name, HOLE * (HOLE in name))), local, depth)
        old, equals, new = change.partition("=")
        if not equals:
            return value
        return _substituted(old, new, value) if "%" in old else _substituted("%" + old, "%" + new, value)

    def _call(self, name: str, text: str, local: Mapping[str, str], depth: int) -> str:
        def value(part: str, **more: str) -> str:
            return self.expand(part, {**local, **more}, depth)

        parts = split_outside_references(text, ",")
        count, function = _FUNCTIONS.get(name, (0, str))
        if 0 < count <= len(parts):
            return function(*map(value, [*parts[: count - 1], ",".join(parts[count - 1 :])]))
        match name, parts:
            case "if", [condition, then, *otherwise]:
                return value(then if value(condition).strip() else ",".join(otherwise))
            case "or", _:
                return next(filter(None, (value(part).strip() for part in parts)), "")
            case "call", [macro, *arguments]:
                numbered = {str(number): value(part).replace("$", "$$") for number, part in enumerate(arguments, 1)}
                return value(f"$({macro.strip()})", **numbered)
            case "foreach", [variable, words, *body]:
                each = value(words).split()[:_MOST_WORDS]
                return " ".join(self.expand(",".join(body), {**local, variable.strip(): word}, depth) for word in each)
            case "wildcard", _:
                return " ".join(found for pattern in value(text).split()[:_MOST_WORDS] for found in self._glob(pattern))
            case "abspath" | "realpath", _:
                return " ".join(join(ROOT, self.folder, word) for word in value(text).split())
            case "shell", _:
                return self._printed_by(value(text).strip())
        return "" if name in ("info", "warning", "error", "eval") else HOLE

    def _glob(self, pattern: str) -> list[str]:
        path = from_root(self.folder, pattern)
        if HOLE in pattern or self.repo.is_folder(path):
            return [pattern]
        found = self.repo.glob(path)[:_MOST_WORDS]
        return [name.removeprefix(self.folder + "/") for name in found] or [HOLE] * ("*" in pattern)

    def _printed_by(self, command: str) -> str:
        if tool := _LOCATES_A_TOOL.match(command):
            return tool[1]
        return {"pwd": join(ROOT, self.folder), "git rev-parse --show-toplevel": ROOT}.get(command, HOLE)


def _end_of_reference(text: str, start: int) -> int:
    opener = text[start + 1 : start + 2]
    if opener not in ("(", "{"):
        return start + 2
    closer, depth = ")" if opener == "(" else "}", 0
    for mark in _MARKS.finditer(text, start):
        depth += (mark[0] == opener) - (mark[0] == closer)
        if depth == 0:
            return mark.end()
    return len(text) + 1
