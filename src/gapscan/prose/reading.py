"""From a repo to its instruction files and their rules."""

import re
from collections import Counter
from collections.abc import Iterator, Sequence, Set
from hashlib import sha256
from typing import NamedTuple

from gapscan.model import InstructionFile, Rule
from gapscan.prose.blocks import parse_blocks
from gapscan.prose.clauses import clauses_of
from gapscan.prose.discovery import Source, discover
from gapscan.prose.language import Lexicon, folded, lexicon_for
from gapscan.prose.mood import Reading, reading_of
from gapscan.prose.passages import Setting, cells_of, passages_of
from gapscan.prose.prompts import Excerpt
from gapscan.prose.statements import Statement, rule_statements, statements_of
from gapscan.prose.weighing import DIRECTING, force_of, is_checkable, stakes_of
from gapscan.repo import ParseError, Repo

_ID_DIGITS = 10
_PASSAGE_CHARACTERS = 4000
_DECORATION = re.compile(r"[\s*_`]+|[.!;]+\W*$")


class _Found(NamedTuple):
    """One rule of a statement."""

    statement: Statement
    words: str
    reading: Reading
    cues: Set[str]


def _row_words(statement: Statement, lexicon: Lexicon) -> str:
    """A row under "Use | Not" is read as "`a`, not `b`"."""
    columns, cells = statement.passage.setting.columns, cells_of(statement.passage.text)
    is_wrong = ["title_wrong" in lexicon.classes(column) for column in columns]
    wrong = [cell for cell, is_banned in zip(cells, is_wrong, strict=False) if is_banned and cell]
    right = [cell for cell, is_banned in zip(cells, is_wrong, strict=False) if not is_banned and cell]
    return f"{': '.join(right)}, not {' or '.join(wrong)}" if wrong and right else statement.sentence.text


def _rules_in(statement: Statement, lexicon: Lexicon) -> Iterator[_Found]:
    text = statement.sentence.text
    is_row = "column_rules" in statement.cues
    for words in [_row_words(statement, lexicon)] if is_row else clauses_of(text, statement.cues, lexicon):
        if words == text:
            yield _Found(statement, words, statement.reading, statement.cues)
        else:
            reading = reading_of(lexicon.words(words))
            yield _Found(statement, words, reading, statement.cues - statement.reading.cues | reading.cues)


def _found_in(text: str, line: int) -> list[_Found]:
    lexicon = lexicon_for(text)
    statements = statements_of(passages_of(parse_blocks(text, line), Setting()), lexicon)
    return [found for statement in rule_statements(statements) for found in _rules_in(statement, lexicon)]


def _meaning(found: _Found) -> str:
    """Equal for two spellings of one rule. A fragment means nothing without its lead-in."""
    is_fragment = "under_ban" in found.cues or found.cues.isdisjoint(DIRECTING) or "pronoun" in found.reading.classes
    lead_in = found.statement.surroundings.lead_in.rpartition("\n")[2] if is_fragment else ""
    return _DECORATION.sub("", folded(f"{lead_in}:{found.words}{found.statement.passage.commands}"))


class _Rulebook:
    """Gives each rule its id, and each repeat the id of the first."""

    def __init__(self) -> None:
        self.rules: list[Rule] = []
        self._first: dict[str, str] = {}
        self._seen: Counter[tuple[str, str]] = Counter()

    def _new_id(self, path: str, meaning: str) -> str:
        self._seen[path, meaning] += 1
        name = f"{path}\n{meaning}\n{self._seen[path, meaning]}"
        return sha256(name.encode(errors="replace")).hexdigest()[:_ID_DIGITS]

    def add(self, found: _Found, file: InstructionFile, excerpt: Excerpt) -> None:
        statement, words, reading, cues = found
        sentence, passage, meaning = statement.sentence, statement.passage, _meaning(found)
        name, force = self._new_id(file.path, meaning), force_of(reading, cues)
        first = self._first.setdefault(meaning, name)
        rule = Rule(
            name,
            file,
            line=excerpt.line if excerpt.one_line else sentence.line,
            end_line=excerpt.line if excerpt.one_line else sentence.end_line,
            text=sentence.text,
            force=force,
            clause="" if words == sentence.text else words,
            lead_in=statement.surroundings.lead_in,
            passage=(passage.text if len(passage.text) <= _PASSAGE_CHARACTERS else sentence.text) + passage.commands,
            stakes=stakes_of(words, reading, force),
            checkable=is_checkable(reading, cues),
            same_as="" if first == name else first,
        )
        self.rules.append(rule)


def _add_rules(repo: Repo, source: Source, rulebook: _Rulebook) -> None:
    for excerpt in source.excerpts:
        try:
            for found in repo.made(_found_in, excerpt.text, excerpt.line):
                rulebook.add(found, source.file, excerpt)
        except ParseError as error:
            repo.skip(source.file.path, str(error), vital=True)


def rules_of(repo: Repo, sources: Sequence[Source]) -> tuple[Rule, ...]:
    rulebook = _Rulebook()
    for source in sources:
        _add_rules(repo, source, rulebook)
    return tuple(rulebook.rules)


def read_prose(repo: Repo, include: Sequence[str] = ()) -> tuple[tuple[InstructionFile, ...], tuple[Rule, ...]]:
    """Standing files come first. `include` holds globs of further files to read as standing instructions."""
    sources = discover(repo, include)
    return tuple(source.file for source in sources), rules_of(repo, sources)
