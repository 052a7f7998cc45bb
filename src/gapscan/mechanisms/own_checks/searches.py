"""Greps and pygrep hooks that fail on a match. Their pattern is tried on the violation, so the link is traced."""

import re
from collections.abc import Iterator
from functools import cached_property

from msgspec import Struct
from msgspec.structs import replace

from gapscan.evaluate.machine import LostError
from gapscan.evaluate.patterns import Dialect, PatternError, compile_pattern
from gapscan.evaluate.values import is_known
from gapscan.mechanisms.answers import control_through
from gapscan.mechanisms.own_checks.checks import Check, Kind
from gapscan.mechanisms.own_checks.demands import Demand
from gapscan.mechanisms.own_checks.idioms import has, table, word_list
from gapscan.mechanisms.own_checks.places import Layout
from gapscan.mechanisms.own_checks.words import Terms, spelled_out, strong, terms, unescaped
from gapscan.mechanisms.pipelines.arguments import parse
from gapscan.mechanisms.runs import Run
from gapscan.model import Answer, Basis, Control, yes
from gapscan.repo import Repo, globs, is_under, join, name_of, suffix_of

_DIALECTS = {"egrep": Dialect.ERE, "rg": Dialect.PCRE, "pygrep": Dialect.PYTHON, "grep": Dialect.BRE}
_CHANGED_LINES = re.compile(r"git (?:--no-pager )?(?:diff|show)(?![^|\n]*--name-(?:only|status))")
_FILE_LIST = re.compile(r"--name-only|ls-files|\bfind ")


class Search(Struct, frozen=True, eq=False, dict=True):
    run: Run
    sources: tuple[str, ...]
    dialect: Dialect
    flags: str
    places: tuple[str, ...]  # from the root; empty for everywhere
    includes: tuple[str, ...]
    reads_a_diff: bool
    counts: bool
    reads_changed_paths: bool = False

    @cached_property
    def words(self) -> Terms:
        return terms(unescaped(" ".join(self.sources)))

    def matches(self, text: str) -> bool:
        lines = [f"+{line}" if self.reads_a_diff else line for line in text.split("\n")]
        try:
            patterns = [compile_pattern(source, self.dialect, self.flags) for source in self.sources]
            return any(pattern.test(line) for pattern in patterns for line in lines)
        except PatternError, LostError:
            return False

    def has_kind_of(self, path: str) -> bool:
        return any(globs.matches_like_gitignore(pattern, path) for pattern in self.includes or ["*"])

    def covers(self, path: str) -> bool:
        is_within = any(is_under(path, place) or globs.matches(place, path) for place in self.places or [""])
        return is_within and self.has_kind_of(path) and self.run.covers(path)

    def fails_on_a_match(self, line: str) -> Answer | None:
        """None for a search that needs a match, or whose result decides nothing."""
        if self.run.argv[0] == "pygrep":
            return self.run.survives()
        found = self.run.fails_if(0, "1\n" if self.counts else f"{line}\n")
        if found.is_yes:
            return None if self.run.fails_if(1, "0\n" if self.counts else "").is_yes else found
        return found if found.is_no and self.run.fails_if(1, "").is_no else None

    def as_check(self) -> Check:
        """For the rules that its name restates, and for telling its files from the rule's."""
        at = self.run.at
        return Check(
            Kind.CONVENTION,
            at,
            sees=yes("its name restates the rule", at),
            fails=yes("it fails on a match", at),
            title=spelled_out(at.note.partition(":")[0]) if self.run.argv[0] == "pygrep" else "",
            patterns=self.sources,
            places=tuple(f"{place}/" if not suffix_of(place) else place for place in self.places if place),
            sweeps=True,
            forbids=True,
        )


def search_of(repo: Repo, run: Run) -> Search | None:
    is_git = run.argv[:2] == ("git", "grep")
    tool = "grep" if is_git else run.argv[0]
    if tool not in _DIALECTS:
        return None
    arguments = parse(run.argv[1 + is_git :], word_list("options.search"))
    letters = "".join(option[1:] for option in arguments.options if not option.startswith("--"))
    operands = [*arguments.operands, *arguments.rest]
    sources = arguments.values("-e", "--regexp") or operands[:1]
    operands = operands if arguments.has("-e", "--regexp") else operands[1:]
    if not sources or not is_known(*sources) or set(letters) & set("vL") or arguments.has("--negate", "--invert-match"):
        return None
    line = "\n".join((repo.text(run.at.path) or "").split("\n")[max(0, run.at.line - 3) : run.at.line])
    is_piped = not operands and tool in ("grep", "egrep") and not is_git and not set(letters) & set("rR")
    reads_a_diff = is_piped and bool(_CHANGED_LINES.search(line))
    reads_paths = is_piped and "--name-only" in line and "xargs" not in line
    if is_piped and not (reads_a_diff or reads_paths or ("xargs" in line and _FILE_LIST.search(line))):
        return None
    dialect = Dialect.ERE if "E" in letters else Dialect.PCRE if "P" in letters else _DIALECTS[tool]
    if "F" in letters or arguments.has("--fixed-strings"):
        dialect = Dialect.FIXED
    wanted = [word for word in operands if is_known(word) and not word.startswith(":")]
    includes = [*arguments.values("--include", "-g", "--glob"), *(word for word in wanted if word.startswith("*"))]
    places = [join(run.folder, word) for word in wanted if not word.startswith("*")]
    if (
        places
        and not any(repo.is_folder(place) or not suffix_of(place) or "*" in place for place in places)
        and len(places) < 3
    ):
        includes += map(name_of, places)
    return Search(
        run,
        tuple(sources),
        dialect,
        "i" if "i" in letters or arguments.has("--ignore-case") else "",
        tuple(places),
        tuple(pattern for pattern in includes if not pattern.startswith("!")),
        reads_a_diff,
        counts="c" in letters,
        reads_changed_paths=reads_paths,
    )


def _forms(literal: str) -> list[str]:
    """Lines of code that hold the literal."""
    name = literal.removesuffix("(...)").removesuffix("()")
    return [literal, *(form.replace("NAME", name) for form in table("searches")["forms"])]


def _violations(search: Search, demand: Demand, layout: Layout) -> Iterator[str]:
    """The lines that break the rule, in files that the search goes through."""
    for witness in demand.samples:
        if search.covers(witness.path):
            yield witness.content
    if demand.is_only_about(search.words) and _has_its_files(search, demand, layout):
        yield from (
            form
            for literal in demand.banned
            if terms(literal) & search.words or not terms(literal)
            for form in _forms(literal)
        )


def _has_its_files(search: Search, demand: Demand, layout: Layout) -> bool:
    if any(not search.has_kind_of(witness.path) for witness in demand.samples):
        return False
    files = [place for place in search.places if suffix_of(place) and "*" not in place]
    if files and len(files) == len(search.places) < 3:
        return any(name_of(path) in demand.rule.text for path in files)
    check = search.as_check()
    return layout.agree(demand, replace(check, at=replace(check.at, path=join(search.run.folder, "_"))))


def _required_change(search: Search, demand: Demand) -> Control | None:
    """For "update the changelog": a search of the changed paths that fails unless that file is among them."""
    is_named = strong(search.words) and strong(search.words) <= demand.terms
    if demand.is_ban or not is_named or not has("rules.changed_file", demand.rule.words):
        return None
    fails = search.run.fails_if(1, "")
    if not fails.is_yes or search.run.fails_if(0, "path\n").is_yes:
        return None
    sees = yes(f"it requires a changed file to match `{search.sources[0][:60]}`", search.run.at)
    return control_through(replace(search.run, survives=lambda: fails), sees=sees, fails=fails, basis=Basis.INFERRED)


def search_control(search: Search, demand: Demand, layout: Layout) -> Control | None:
    if search.reads_changed_paths:
        return _required_change(search, demand)
    if not demand.banned and not demand.samples:
        return None
    line = next(filter(search.matches, _violations(search, demand, layout)), None)
    if line is None or search.matches(table("searches")["ordinary_code"]):
        return None
    fails = search.fails_on_a_match(f"src/example:1:{line.strip()}")
    if fails is None:
        return None
    run = replace(search.run, survives=lambda: fails)
    return control_through(
        run,
        sees=yes(f"its pattern matches `{line.strip()[:80]}`", run.at),
        fails=fails,
        harm=demand.harm,
        basis=Basis.TRACED if fails.is_yes else Basis.INFERRED,
        witness=line.strip()[:80],
        fix="" if fails.is_yes else "Make the step fail when the search finds a match.",
    )
