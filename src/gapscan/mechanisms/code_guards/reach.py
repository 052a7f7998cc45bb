"""Whether a way into the program reaches a guard, and whether the refusal gets back out."""

import re
from collections.abc import Iterator
from functools import cached_property

from msgspec import Struct

from gapscan.mechanisms.code_guards.guards import program_files
from gapscan.mechanisms.own_checks.idioms import has
from gapscan.mechanisms.own_checks.selection import texts_within
from gapscan.mechanisms.own_checks.source import Source, without_strings
from gapscan.model import Answer, Evidence, no, unknown, yes
from gapscan.repo import Repo, suffix_of

CALLER_BYTES = 8_000_000
MAX_CALLERS = 12
MAX_HOPS = 4

_ONLY_NAMES_IT = re.compile(
    r"\s*(?:import\b|from \S+ import\b|(?:pub )?use |export \{|module\.exports|__all__|const \{.*require\()"
)
_TRY = re.compile(r"\s*(?:try\b|begin\b)")
_HANDLER = re.compile(r"\s*(?:\} *)?(?:except|catch|rescue)\b")
_SUPPRESSES = re.compile(r"\s*with (?:contextlib\.)?suppress\(")
_CATCHES_ALL = re.compile(r"except *:|\b(?:Base)?Exception\b|catch|rescue")
_TEST_MODULE = re.compile(r"\s*mod tests?\b")


class Reach(Struct, frozen=True):
    reached: Answer
    lost: Answer | None = None  # why the refusal does not stop the program
    chain: tuple[Evidence, ...] = ()  # the calls on the way, outermost first

    @property
    def weakness(self) -> tuple[bool, bool, bool]:
        return self.reached.is_no, not self.reached.is_yes, self.lost is not None


def _caught(source: Source, row: int, refusal: str) -> Answer | None:
    """A handler around this line that takes the error and carries on."""
    for above in source.enclosing(row):
        at = Evidence(source.path, above + 1, "catches the refusal")
        if source.function_at(above):
            break
        if _SUPPRESSES.match(source.lines[above]):
            return no("the refusal is suppressed, and the program carries on", at)
        handler = source.rows_under(above).stop
        if _TRY.match(source.lines[above]) and handler < len(source.lines) and _HANDLER.match(source.lines[handler]):
            head, body = source.lines[handler], without_strings(source.block(handler))
            catches_it = _CATCHES_ALL.search(head) or any(name in refusal for name in re.findall(r"[A-Z]\w+", head))
            is_exit = re.search(r"[eE]xit\b", without_strings(refusal))
            rest = source.lines[source.rows_under(handler).stop :][:1]
            carries_on = any(rest) and source.parents[source.rows_under(handler).stop] == source.parents[above]
            if catches_it and carries_on and not is_exit and not has("effects.stops", body) and "return" not in body:
                return no("the refusal is caught, and the program carries on", at)
    return None


def _discarded(source: Source, row: int, name: str, refusal: str) -> Answer | None:
    """In Go and Rust a refusal is a value, which a caller can drop."""
    ending = {".go": "", ".rs": r"(?:\.ok\(\))?;"}.get(suffix_of(source.path))  # in Rust a last expression is returned
    if ending is None or not re.search(r"\breturn\b|bail!|ensure!", refusal):
        return None
    if re.fullmatch(rf"\s*(?:(?:let )?_ = )?[\w.:]*{name}\([^()]*\){ending}", source.lines[row]):
        return no("its caller drops the error", Evidence(source.path, row + 1, "drops the error"))
    return None


class Callers:
    def __init__(self, repo: Repo) -> None:
        self.repo = repo
        self._sources: dict[str, Source] = {}
        self._reach: dict[tuple[str, int], Reach] = {}

    @cached_property
    def _paths(self) -> list[str]:
        return program_files(self.repo)

    @cached_property
    def _texts(self) -> dict[str, str]:
        return dict(texts_within(self.repo, self._paths, CALLER_BYTES))

    def _calls(self, name: str, home: Source) -> Iterator[tuple[Source, int]]:
        yield from ((home, row) for row in _uses(home, name))
        for path, text in self._texts.items():
            if name in text and path != home.path:
                if path not in self._sources:
                    self._sources[path] = Source(path, text)
                yield from ((self._sources[path], row) for row in _uses(self._sources[path], name))

    def reach(self, source: Source, row: int, refusal: str, hops: int = 0) -> Reach:
        """How the program gets to this line, where it refuses with the statement `refusal`."""
        if (source.path, row) not in self._reach:
            self._reach[source.path, row] = Reach(unknown("its callers call each other"))
            found = self._through_callers(source, row, refusal, hops)
            self._reach[source.path, row] = Reach(
                found.reached, _caught(source, row, refusal) or found.lost, found.chain
            )
        return self._reach[source.path, row]

    def _through_callers(self, source: Source, row: int, refusal: str, hops: int) -> Reach:
        around = source.function_around(row)
        if around is None:
            return Reach(yes("it runs when the file is loaded", Evidence(source.path, row + 1)))
        name = source.function_at(around)
        at = Evidence(source.path, around + 1, f"`{name}`")
        is_checker = has("guards.checker_names", name)
        if (
            has("guards.called_names", name)
            or "@" in source.decorators(around).replace("@staticmethod", "")
            or hops >= MAX_HOPS
        ):
            return Reach(yes(f"`{name}` is a way into the program", at), chain=(at,))
        if not is_checker and hops:
            return Reach(yes(f"`{name}` calls it before it does its work", at), chain=(at,))
        ways = []
        for caller, line in self._calls(name, source):
            way = self.reach(caller, line, refusal, hops + 1)
            call = Evidence(caller.path, line + 1, f"calls `{name}`")
            ways.append(Reach(way.reached, _discarded(caller, line, name, refusal) or way.lost, (*way.chain, call)))
            if not any(ways[-1].weakness) or len(ways) >= MAX_CALLERS:
                break
        if ways and (is_checker or not all(way.reached.is_no for way in ways)):
            return min(ways, key=lambda way: way.weakness)
        if not is_checker and not _only_checks(source, around):
            return Reach(yes(f"`{name}` tests for it before it does its work", at), chain=(at,))
        if len(self._texts) < len(self._paths):
            return Reach(unknown(f"no call of `{name}` was found, but not every file was read", at))
        return Reach(no(f"nothing calls `{name}`", at))


def _only_checks(source: Source, function: int) -> bool:
    statements = (source.lines[row].strip() for row in source.children(function) if row >= source.head_end(function))
    return all(re.match(r"if\b|\}|end$|return nil|Ok\(\(\)\)", statement) for statement in statements)


def _uses(source: Source, name: str) -> Iterator[int]:
    """The lines that call the function or hand it on, outside imports, exports and tests."""
    word = re.compile(rf"(?<![\w-]){re.escape(name)}\b")
    for row, line in enumerate(source.lines):
        if name in line and word.search(without_strings(line)) and source.function_at(row) != name:
            lines = [line, *(source.lines[above] for above in source.enclosing(row))]
            if not any(_ONLY_NAMES_IT.match(text) or _TEST_MODULE.match(text) for text in lines):
                yield row
