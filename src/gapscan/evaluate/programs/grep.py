"""grep, and the searching that `git grep` and ripgrep share with it."""

import re
from collections.abc import Iterable, Iterator

from gapscan.evaluate.machine import Machine
from gapscan.evaluate.patterns import Dialect, Pattern, PatternError, compile_pattern
from gapscan.evaluate.programs.disk import Entry, entry_at, files_under, name_matches
from gapscan.evaluate.programs.options import Options, UnmodelledError, lines_of, parse_options, read_input
from gapscan.evaluate.values import HOLE
from gapscan.evaluate.world import Process, Program, Status
from gapscan.repo import join, name_of

MOST_FILES = 400  # that one search reads; what the others hold is not known

FLAGS, VALUED = "EFGPiyvwxcqsolLnhHrRaIz", "efmABC"
LONG = {
    "extended-regexp": "E",
    "fixed-strings": "F",
    "basic-regexp": "G",
    "perl-regexp": "P",
    "ignore-case": "i",
    "invert-match": "v",
    "word-regexp": "w",
    "line-regexp": "x",
    "count": "c",
    "quiet": "q",
    "silent": "q",
    "no-messages": "s",
    "only-matching": "o",
    "files-with-matches": "l",
    "files-without-match": "L",
    "line-number": "n",
    "no-filename": "h",
    "with-filename": "H",
    "recursive": "r",
    "text": "a",
    "null-data": "z",
    "regexp": "e",
    "file": "f",
    "max-count": "m",
    "include": "=",
    "exclude": "=",
    "exclude-dir": "=",
    **dict.fromkeys(("color", "colour", "line-buffered", "binary-files"), ""),
}
_DIALECTS = {"E": Dialect.ERE, "F": Dialect.FIXED, "P": Dialect.PCRE}
_IMPLIED = {"egrep": ["-E"], "fgrep": ["-F"]}
# No long option of GNU grep starts like this, so such a word is a pattern that lacks its `--`.
_NOT_AN_OPTION = re.compile(
    rf"--(?:[^a-z{HOLE}]|[\w-]*[^\w={HOLE}-]|a[^f]|[jkyz]|f[^i]|h[^e]|no-[^fgim]|d[^ei]|del|s[^i])"
)
_BARE_CLASS = re.compile(r"[^\[]*(?<!\\)\[:[a-z]+:\]")

Haystack = tuple[str, str | None]  # a name, and its text if it could be read


def _grep(machine: Machine, process: Process) -> Status:
    argv = [process.argv[0], *_IMPLIED.get(name_of(process.argv[0]), []), *process.argv[1:]]
    try:
        options = parse_options(argv, FLAGS, VALUED, LONG)
    except UnmodelledError:
        if not any(map(_NOT_AN_OPTION.match, argv[1 : argv.index("--") if "--" in argv else None])):
            raise
        machine.crash = machine.here("grep takes a pattern that starts with `-` for an option; put `--` before it")
        process.stderr.write("grep: unrecognized option\n")
        return 2
    patterns = take_patterns(machine, process, options)
    recursive = "r" in options or "R" in options
    paths = options.operands
    has_folder = recursive and any(entry_at(machine, process.cwd, path) is not Entry.FILE for path in paths or ["."])
    haystacks = _haystacks(machine, process, paths or ["" if recursive else "-"], options)
    return search(machine, process, options, patterns, haystacks, named=len(paths) > 1 or has_folder)


def _ripgrep(machine: Machine, process: Process) -> Status:
    """As a filter, or on named files. Its walk of a folder has rules of its own."""
    options = parse_options(process.argv, "FPivwxcqoln", "e", LONG | {"pcre2": "P"})
    options.values.setdefault("F" if "F" in options else "P", [])
    patterns = take_patterns(machine, process, options)
    paths = options.operands
    if any(entry_at(machine, process.cwd, path) is not Entry.FILE for path in paths) or not (
        paths or process.stdin.text
    ):
        raise UnmodelledError
    haystacks = _haystacks(machine, process, paths or ["-"], options)
    return search(machine, process, options, patterns, haystacks, named=len(paths) > 1)


def take_patterns(machine: Machine, process: Process, options: Options) -> list[str]:
    if "e" not in options and "f" not in options:
        if not options.operands:
            raise UnmodelledError
        return options.operands.pop(0).split("\n")
    listed = [line for path in options.all("f") for line in lines_of(read_input(machine, process, path) or "")]
    return [line for pattern in options.all("e") for line in pattern.split("\n")] + listed


def _haystacks(machine: Machine, process: Process, paths: list[str], options: Options) -> Iterator[Haystack]:
    for path in paths:
        if path == "-" or entry_at(machine, process.cwd, path or ".") is not Entry.FOLDER:
            if path == "-" or _is_wanted(name_of(path), options):
                yield "(standard input)" if path == "-" else path, read_input(machine, process, path)
        elif "r" not in options and "R" not in options:
            yield path, None
        elif (below := files_under(machine, join(process.cwd, path))) is None:
            yield path, HOLE
        else:
            prefix = path and path.rstrip("/") + "/"
            yield from read_some(machine, process.cwd, [prefix + name for name in below if _is_wanted(name, options)])


def _is_wanted(path: str, options: Options) -> bool:
    *folders, name = path.split("/")
    if any(name_matches(pattern.rstrip("/"), folder) for pattern in options.all("exclude-dir") for folder in folders):
        return False
    included = "include" not in options or any(name_matches(pattern, name) for pattern in options.all("include"))
    return included and not any(name_matches(pattern, name) for pattern in options.all("exclude"))


def read_some(machine: Machine, cwd: str, paths: list[str]) -> Iterator[Haystack]:
    """The world's own files come first, since they are what a question is about."""
    overlaid = {path[len(cwd) + 1 :] for path in machine.world.files if path.startswith(f"{cwd}/")}
    ordered = sorted(paths, key=lambda path: path.removeprefix("./").removeprefix(f"{cwd}/") not in overlaid)
    for path in ordered[:MOST_FILES]:
        yield path, machine.read_file(cwd, path) or ""
    if len(paths) > MOST_FILES:
        yield HOLE, HOLE


def search(
    machine: Machine, process: Process, options: Options, sources: list[str], files: Iterable[Haystack], *, named: bool
) -> Status:
    dialect = next((dialect for letter, dialect in _DIALECTS.items() if letter in options), Dialect.BRE)
    if any(HOLE in source for source in sources):
        raise UnmodelledError
    try:
        if dialect in (Dialect.BRE, Dialect.ERE) and any(map(_BARE_CLASS.match, sources)):
            raise PatternError("character class syntax is [[:space:]], not [:space:]")
        patterns = [compile_pattern(source, dialect, "i" * ("i" in options or "y" in options)) for source in sources]
    except PatternError as error:
        machine.crash = machine.here(f"grep rejects its pattern: {error}")
        process.stderr.write(f"grep: {error}\n")
        return 2
    searcher = _Searcher(machine, options, patterns, ("H" in options or named) and "h" not in options)
    found = failed = uncertain = False
    for name, text in files:
        if text is None:
            failed = True
            continue
        selected, unsure = searcher.select(text)
        if selected and "q" in options:
            return 0
        found, uncertain = found or bool(selected), uncertain or unsure
        if "q" not in options and (selected or unsure or "c" in options or "L" in options):
            process.stdout.write(searcher.report(name, selected, unsure))
            machine.allow_size(len(process.stdout.text))
    return 2 if failed else 0 if found else None if uncertain else 1


class _Searcher:
    def __init__(self, machine: Machine, options: Options, patterns: list[Pattern], named: bool) -> None:
        self.machine, self.options, self.patterns, self.named = machine, options, patterns, named
        self.ending = "\0" if "z" in options else "\n"

    def select(self, text: str) -> tuple[list[tuple[int, str]], bool]:
        """The lines that are surely selected, with their numbers, and whether others may be."""
        self.machine.step(1 + (len(text) >> 10))
        if len(text) > 500 and "v" not in self.options and not any(each.may_occur_in(text) for each in self.patterns):
            return [], False
        lines = lines_of(text, self.ending)
        self.machine.step(len(lines) * len(self.patterns) >> 3)
        selected, unsure = [], False
        for number, line in enumerate(lines, 1):
            matches = self._matches(line)
            unsure |= HOLE in line
            if matches is not None and matches != ("v" in self.options):
                selected.append((number, line))
        return selected[: self.options.number("m", len(selected))], unsure

    def _matches(self, line: str) -> bool | None:
        if "x" in self.options or "w" in self.options:
            return None if HOLE in line else bool(self._pieces(line))
        answers = [pattern.test(line) for pattern in self.patterns]
        return True if True in answers else None if None in answers else False

    def _pieces(self, line: str) -> list[str]:
        if "x" in self.options:
            return [line] if any(pattern.fullmatch(line) for pattern in self.patterns) else []
        patterns = [pattern.as_word() for pattern in self.patterns] if "w" in self.options else self.patterns
        found = [match for pattern in patterns for match in pattern.find_all(line)]
        pieces, end = [], 0
        for match in sorted(found, key=lambda match: (match.start(), -match.end())):
            if match.start() >= end:
                pieces.append(match[0])
                end = match.end()
        return pieces

    def report(self, name: str, selected: list[tuple[int, str]], unsure: bool) -> str:
        options, prefix = self.options, f"{name}:" * self.named
        if "l" in options or "L" in options:
            return HOLE if unsure and not selected else f"{name}\n" * (bool(selected) == ("l" in options))
        if "c" in options:
            return f"{prefix}{HOLE if unsure else len(selected)}\n"
        output = []
        for number, line in selected:
            pieces = [line] if "o" not in options else [HOLE] if HOLE in line else filter(None, self._pieces(line))
            output += [prefix + f"{number}:" * ("n" in options) + piece + self.ending for piece in pieces]
        has_context = any(letter in options for letter in "ABC")
        return HOLE * has_context + "".join(output) + HOLE * (unsure or has_context)


PROGRAMS: dict[str, Program] = {"grep": _grep, "egrep": _grep, "fgrep": _grep, "rg": _ripgrep}
