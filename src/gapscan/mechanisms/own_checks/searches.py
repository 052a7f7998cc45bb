"""Greps and pygrep hooks that fail on a match. Their pattern is tried on the violation, so the link is traced."""

import re
from collections.abc import Iterator
from functools import cached_property
from itertools import takewhile

from msgspec import Struct
from msgspec.structs import replace

from gapscan.evaluate.machine import LostError
from gapscan.evaluate.patterns import Dialect, PatternError, compile_pattern
from gapscan.evaluate.values import is_known
from gapscan.mechanisms.answers import control_through
from gapscan.mechanisms.own_checks.checks import Check, Kind, messages_in
from gapscan.mechanisms.own_checks.demands import Demand
from gapscan.mechanisms.own_checks.idioms import has, table, word_list
from gapscan.mechanisms.own_checks.linking import Linker
from gapscan.mechanisms.own_checks.needles import choices
from gapscan.mechanisms.own_checks.places import Layout
from gapscan.mechanisms.own_checks.words import Terms, spelled_out, strong, terms, unescaped
from gapscan.mechanisms.pipelines.arguments import parse
from gapscan.mechanisms.runs import Run
from gapscan.model import Answer, Basis, Control, Evidence, yes
from gapscan.repo import Repo, folder_of, globs, is_under, join, name_of, suffix_of

MAX_LISTED = 500  # files of one place, to tell its languages

_DIALECTS = {"egrep": Dialect.ERE, "rg": Dialect.PCRE, "pygrep": Dialect.PYTHON, "grep": Dialect.BRE}
_CHANGED_LINES = re.compile(r"git (?:--no-pager )?(?:diff|show)(?![^|\n]*--name-(?:only|status))")
_READS_FILES = re.compile(r"""(?s)(?:--name-only|ls-files|\bfind ).*(?:xargs|-exec )|\bcat "?\$\{?(?i:f|file|path)\b""")
_OVER_A_GLOB = re.compile(r"\s*for \w+ in .*\*")
_VARIABLE = re.compile(r"\$\{?(\w+)")
_ENDS_ITS_BRANCH = re.compile(r"^\s*(?:fi|else|done|- \w+:)(?:\s|$)|grep (?!-v)|\brg ")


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
    messages: tuple[str, ...] = ()  # what is said around it
    suffixes: frozenset[str] = frozenset()  # of the files in its places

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

    def fails_on_a_match(self, folder: str = "") -> Answer | None:
        """None for a search that needs a match, or whose result decides nothing."""
        if self.run.argv[0] == "pygrep":
            return self.run.survives()
        path = join(folder or next(iter(self.places), "src"), f"example{min(self.suffixes, default='')}")
        found = self.run.fails_if(0, "1\n" if self.counts else f"{path}:1:{choices(self.sources[0])[0].strip()}\n")
        if found.is_yes:
            return None if self.run.fails_if(1, "0\n" if self.counts else "").is_yes else found
        return found if found.is_no and self.run.fails_if(1, "").is_no else None

    @cached_property
    def is_decided(self) -> bool:
        return self.fails_on_a_match() is not None

    @cached_property
    def check(self) -> Check:
        """For the rules that its words restate, and for telling its files from the rule's."""
        at = replace(self.run.at, path=join(self.run.folder, "_"))
        return Check(
            Kind.CONVENTION,
            at,
            sees=yes("its name restates the rule", at),
            fails=yes("it fails on a match", at),
            title=spelled_out(at.note.partition(":")[0]) if self.run.argv[0] == "pygrep" else "",
            messages=self.messages,
            patterns=self.sources,
            places=tuple(f"{place}/" if not suffix_of(place) else place for place in self.places if place),
            sweeps=True,
            forbids=True,
        )


def _statement(repo: Repo, at: Evidence) -> tuple[str, str]:
    """The lines that lead up to a command, with the variables that they read; and all that is said around it."""
    lines = (repo.text(at.path) or "").split("\n")
    start = min(at.line, len(lines)) - 1
    while start > 0 and lines[start - 1].rstrip().endswith(("\\", "|", "$(")):
        start -= 1
    own = "\n".join(lines[start : at.line])
    settings = tuple(f"{name}=" for name in _VARIABLE.findall(own))
    sources = (line for line in lines[:start] if line.strip().removeprefix("local ").startswith(settings))
    after = takewhile(lambda line: line.strip() and not _ENDS_ITS_BRANCH.search(line), lines[at.line : at.line + 5])
    said = (line for line in (*lines[start : at.line], *after) if not line.lstrip().startswith("#"))
    return "\n".join((*sources, own)), "\n".join(
        line.partition("$(")[0] for line in said if "grep" not in line.partition("$(")[0]
    )


def _is_in_a_loop(repo: Repo, run: Run) -> bool:
    """Over a glob, so that the one file which it was seen to search stands for all of them."""
    before = (repo.text(run.at.path) or "").split("\n")[: run.at.line]
    return any(map(_OVER_A_GLOB.match, before[-30:]))


def search_of(repo: Repo, run: Run) -> Search | None:
    tool, *words = ("grep", "-r", *run.argv[2:]) if run.argv[:2] == ("git", "grep") else run.argv
    if tool not in _DIALECTS:
        return None
    arguments = parse(words, word_list("options.search"))
    letters = "".join(option[1:] for option in arguments.options if not option.startswith("--"))
    operands = [*arguments.operands, *arguments.rest]
    sources = arguments.values("-e", "--regexp") or operands[:1]
    operands = operands if arguments.has("-e", "--regexp") else operands[1:]
    if not sources or not is_known(*sources) or set(letters) & set("vL") or arguments.has("--negate", "--invert-match"):
        return None
    line, said = _statement(repo, run.at)
    is_piped = not operands and tool in ("grep", "egrep") and not set(letters) & set("rR")
    reads_a_diff = is_piped and bool(_CHANGED_LINES.search(line))
    reads_paths = is_piped and "--name-only" in line and "xargs" not in line
    if is_piped and not (reads_a_diff or reads_paths or _READS_FILES.search(line)):
        return None
    dialect = Dialect.ERE if "E" in letters else Dialect.PCRE if "P" in letters else _DIALECTS[tool]
    if "F" in letters or arguments.has("--fixed-strings"):
        dialect = Dialect.FIXED
    wanted = [word for word in operands if is_known(word) and not word.startswith(":")]
    includes = [*arguments.values("--include", "-g", "--glob"), *(word for word in wanted if word.startswith("*"))]
    places = [join(run.folder, word) for word in wanted if not word.startswith("*")]
    if (
        len(places) == 1
        and "$" in line
        and repo.is_file(places[0])
        and name_of(places[0]) not in line
        and _is_in_a_loop(repo, run)
    ):
        includes, places = [f"*{suffix_of(places[0])}"], [folder_of(places[0])]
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
        messages=messages_in(said),
        suffixes=frozenset(suffix_of(path) for place in places for path in repo.under(place)[:MAX_LISTED]),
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
    names = demand.banned if demand.is_only_about(search.words) else demand.outright
    names = tuple(name for name in names if terms(name) & search.words or not terms(name))
    if names and _has_its_files(search, demand) and layout.agree(demand, search.check):
        yield from (form for name in names for form in _forms(name))


def _has_its_files(search: Search, demand: Demand) -> bool:
    samples = (one.path for one in demand.samples if not search.suffixes or suffix_of(one.path) in search.suffixes)
    if not all(map(search.has_kind_of, samples)):
        return False
    files = [place for place in search.places if suffix_of(place) and "*" not in place]
    if files and len(files) == len(search.places) < 3:
        is_its_manifest = any(folder_of(path).endswith(place) for path in files for place in demand.places)
        return is_its_manifest or any(name_of(path) in demand.rule.text for path in files)
    return True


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


def _is_exempt(search: Search, demand: Demand) -> bool:
    """Whether a filter after the search drops what it finds in the rule's own folder."""
    folders = (place.rstrip("*/") for place in demand.places if "/" in place)
    answers = [search.fails_on_a_match(folder) for folder in folders if folder not in search.places]
    return bool(answers) and all(answer is None or answer.is_no for answer in answers)


def search_control(search: Search, demand: Demand, linker: Linker) -> Control | None:
    if search.reads_changed_paths:
        return _required_change(search, demand)
    if not demand.samples and search.check.vocabulary.isdisjoint(demand.terms) and all(map(terms, demand.banned)):
        return None
    if line := next(filter(search.matches, _violations(search, demand, linker.layout)), ""):
        why, basis = f"its pattern matches `{line.strip()[:80]}`", Basis.TRACED
    elif _has_its_files(search, demand) and (link := linker.link(demand, search.check)):
        why, basis = link.why, Basis.INFERRED
    else:
        return None
    fails = None if search.matches(table("searches")["ordinary_code"]) else search.fails_on_a_match()
    if fails is None or (fails.is_yes and _is_exempt(search, demand)):
        return None
    run = replace(search.run, survives=lambda: fails)
    return control_through(
        run,
        sees=yes(why, run.at),
        fails=fails,
        harm=demand.harm,
        basis=basis if fails.is_yes else Basis.INFERRED,
        witness=line.strip()[:80],
        fix="" if fails.is_yes else "Make the step fail when the search finds a match.",
    )
