"""Witnesses proposed by the guards: a command or path that one spells, if it is all that a rule restricts."""

import re
from collections import defaultdict
from collections.abc import Iterator
from functools import cache, cached_property
from itertools import product

from msgspec import Struct
from msgspec.structs import replace

from gapscan import knowledge
from gapscan.mechanisms.agents.profiles import habits
from gapscan.mechanisms.agents.restrictions import Restriction, listed, restrictions_of, stems_of, vocabulary
from gapscan.mechanisms.agents.setup import Setup
from gapscan.model import Rule, Stage, Violation, Witness, WitnessKind
from gapscan.prose.witnesses import Places
from gapscan.prose.witnesses.commands import concrete, other_spellings
from gapscan.prose.witnesses.from_literals import path_violation
from gapscan.repo import suffix_of

MOST_PROPOSALS = 8  # for one rule
MOST_SPELLED = 400  # commands that are taken from the guards
MOST_WORDS = 2000  # of their code, which may be paths
MOST_CHOICES = 12
LONGEST_CODE = 40_000

_ENTRY = re.compile(r"(\w+)\((.+)\)")
_GAP = re.compile(r"(?:\\{1,2}[sb][+*]?|\[\[:space:\]\][+*]?|\.[*+]| \+?)++")
_OPTIONAL = re.compile(r"\([^()]*+\)\?")
_CHOICE = r"(?:[a-z][\w:-]*+|\((?:\?:)?[\w:|-]++\))"
_COMMAND = re.compile(rf"(?<![\w|-])(?=({_CHOICE}(?: {_CHOICE}){{1,3}}))")
_PATH = re.compile(r"(?<![\w./*-])[\w*./-]{3,80}+")


@cache
def _glossary(table: str) -> dict[str, frozenset[str]]:
    found: dict[str, frozenset[str]] = defaultdict(frozenset)
    for words, meanings in vocabulary()[table].items():
        for word in stems_of(words):
            found[word] |= frozenset(stems_of(meanings))
    return dict(found)


@cache
def _programs() -> frozenset[str]:
    known = knowledge.load("witnesses")
    return frozenset(f"{known['programs']} {known['programs_that_are_also_words']}".split())


@cache
def _plain_verbs() -> frozenset[str]:
    return frozenset(stems_of(" ".join(ending for ending in vocabulary()["plain"] if " " not in ending)))


def _names(word: str) -> frozenset[str]:
    return _glossary("names").get(word, frozenset()) | {word}


def _explained_by(words: list[str]) -> frozenset[str]:
    return frozenset().union(*map(_names, words), *(_glossary("about").get(word, ()) for word in words))


class _Command(Struct, frozen=True):
    line: str
    required: tuple[frozenset[str], ...]  # the rule must use a name for each of these words
    explained: frozenset[str]  # and no word but these
    is_plain: bool

    @staticmethod
    def of(line: str) -> _Command:
        spelled = " ".join(re.findall(r"[^\W_]+", line.lower()))
        is_plain = any(f" {spelled}".endswith(f" {ending}") for ending in vocabulary()["plain"])
        words = stems_of(line)
        said = [word for word in words if word not in listed("unsaid")] or words
        *middle, last = said[1:] or said
        required = [word for word in middle if not (is_plain and word in listed("unsaid_if_plain"))]
        if line.startswith(("git add", "git rm")):  # a rule means something else by these verbs
            return _Command(
                line, (frozenset({"stage"}), *map(_names, said[2:])), frozenset(stems_of("stage files")), True
            )
        return _Command(line, tuple(map(_names, (*required, last))), _explained_by(words), is_plain)

    def is_all_of(self, restriction: Restriction, passage: str) -> bool:
        spelled = [word for literal in restriction.literals for word in literal.split() if word[0] != "-"]
        said = {*restriction.words, *stems_of(" ".join(spelled))}
        if not said - listed("running") <= self.explained or any(map(said.isdisjoint, self.required)):
            return False
        is_plain = self.is_plain or said <= _plain_verbs()
        return len(said) > 1 or is_plain or (bool(spelled) and self.line.partition(" ")[0] in passage)

    def violation(self, restriction: Restriction) -> Violation:
        flags = [word for literal in restriction.literals for word in literal.split() if word[0] == "-"]
        last = self.line.rpartition(" ")[2]
        operands = [operand for words, operand in vocabulary()["operands"].items() if last in words.split()]
        line = " ".join((self.line, *(flag for flag in flags if flag not in self.line), *operands))
        variants = tuple(Witness(WitnessKind.COMMAND, other) for other in other_spellings(line))
        twin = Witness(WitnessKind.COMMAND, concrete(restriction.right_way) or "ls -la")
        return Violation(Witness(WitnessKind.COMMAND, line), variants, (twin,), harm=Stage.ACT, named_command=self.line)


def _commands_in(code: str) -> Iterator[str]:
    """Those that a script's patterns and messages spell, with `(a|b)` taken apart."""
    for spelled in _COMMAND.findall(_GAP.sub(" ", _OPTIONAL.sub("", code))):
        first, *rest = (word.removeprefix("(?:").strip("()").split("|")[:MOST_CHOICES] for word in spelled.split())
        if programs := [program for program in first if program in _programs()]:
            for length in range(1, len(rest) + 1):
                yield from map(" ".join, product(programs, *rest[:length]))


def _named_part(pattern: str) -> str:
    """`**/*.go` is what a rule calls source code."""
    return "src" if f".{pattern.lstrip('./*')}" in habits()["source_suffixes"] else pattern


def _names_path(said: set[str], pattern: str) -> bool:
    """Whether the words name the pattern's last part, and any hidden folder that it lies in."""
    *folders, name = [part for part in _named_part(pattern).split("/") if part.strip("*.")] or [""]
    own = stems_of(name.removesuffix(suffix_of(name))) or stems_of(name)
    own += [word for folder in folders if folder[0] == "." and folder != ".github" for word in stems_of(folder)]
    return bool(own) and not any(said.isdisjoint(_names(word)) for word in own)


@cache
def _verbs() -> dict[str, str]:
    return {verb: act for act, verbs in vocabulary()["acts"].items() for verb in stems_of(verbs)}


class Deeds:
    def __init__(self, setup: Setup, places: Places) -> None:
        self.setup, self.places = setup, places

    @cached_property
    def _entries(self) -> list[tuple[bool, str]]:
        """The pattern of each deny and ask entry, and whether it is for files."""
        permits = (permit for permits in self.setup.lists for permit in permits.permits)
        texts = [permit.text for permit in permits if permit.effect.stops and not permit.is_default]
        entries = [(found[1], found[2]) if (found := _ENTRY.fullmatch(text)) else ("", text) for text in texts]
        return [(tool in ("Read", "Edit", "Write") or (not tool and " " not in text), text) for tool, text in entries]

    @cached_property
    def _code(self) -> str:
        guards = (gate for gate in self.setup.hooks if gate.stage is Stage.ACT and gate.hook.acts())
        return "\n".join(dict.fromkeys(gate.program.code[:LONGEST_CODE] for gate in guards))

    @cached_property
    def _commands(self) -> dict[str, list[_Command]]:
        """By each name of the last word that a rule must say."""
        entries = [" ".join(re.sub(r":?\*", " ", text).split()) for is_path, text in self._entries if not is_path]
        spelled = list(dict.fromkeys((*entries, *self._scripts, *_commands_in(self._code))))[:MOST_SPELLED]
        index = defaultdict(list)
        for command in map(_Command.of, filter(stems_of, dict.fromkeys((*spelled, *vocabulary()["common"])))):
            for name in command.required[-1]:
                index[name].append(command)
        return dict(index)

    @cached_property
    def _scripts(self) -> list[str]:
        """The root package's scripts, of which a hook's pattern often has only the name."""
        scripts = self.setup.repo.document("package.json")["scripts"].items() if self._code else ()
        names = [name for name, _ in scripts if re.split("[:-]", name)[-1] in self._code]
        runners = list(filter(self._is_the_repos_tool, vocabulary()["script_runners"] if names else ()))
        return [f"{runner} run {name}" for runner in runners[:1] for name in names]

    @cached_property
    def _paths(self) -> dict[str, dict[str, bool]]:
        """By each name of its words: a pattern, and whether it is surely one. A word in a script may be anything."""
        words = list(dict.fromkeys(_PATH.findall(self._code.replace("\\", ""))))[:MOST_WORDS]
        spelled = [f"*{word}" if word[0] == "." and word.count(".") > 1 else word.strip("*/") for word in words]
        patterns = dict.fromkeys(spelled, False) | {text: True for is_path, text in self._entries if is_path}
        index: dict[str, dict[str, bool]] = defaultdict(dict)
        for pattern, is_sure in patterns.items():
            for name in frozenset().union(*map(_names, stems_of(_named_part(pattern)))):
                index[name][pattern] = is_sure
        return dict(index)

    def _is_the_repos_tool(self, line: str) -> bool:
        sign = vocabulary()["needs"].get(line.partition(" ")[0])
        return sign is None or bool(self.setup.repo.glob(f"**/{sign}"))

    def _commands_for(self, restriction: Restriction, rule: Rule) -> list[_Command]:
        if restriction.unless_alone and not self._commands_for(restriction.unless_alone, rule):
            return []
        words = (*restriction.words, *stems_of(" ".join(restriction.literals)))
        likely = dict.fromkeys(command for word in words for command in self._commands.get(word, ()))
        return [one for one in likely if one.is_all_of(restriction, rule.passage) and self._is_the_repos_tool(one.line)]

    def _files_for(self, restriction: Restriction, rule: Rule) -> Iterator[str]:
        said = set(restriction.words[1:]) - listed("about_files") - _verbs().keys()
        if restriction.literals:
            named = () if said else filter(self.places.looks_like_path, restriction.literals)
            yield from (self.places.file_for(literal, rule.file.scope.folder) for literal in named)
            return
        likely = {pattern: sure for word in sorted(said) for pattern, sure in self._paths.get(word, {}).items()}
        for pattern, is_sure in likely.items():
            path = self._file_for(pattern, is_sure=is_sure) if _names_path(said, pattern) else None
            # Of three words or more, one may be a mere epithet.
            if path and len(said - _explained_by(stems_of(f"{_named_part(pattern)} {path}"))) <= (len(said) > 2):
                yield path

    def _file_for(self, pattern: str, *, is_sure: bool) -> str | None:
        if is_sure:
            return self.places.file_for(pattern)
        return self.places.real_file_for(pattern) or min(self.setup.repo.in_folders_named(pattern), default=None)

    def _proposed(self, rule: Rule) -> Iterator[Violation]:
        for restriction in restrictions_of(rule):
            yield from (command.violation(restriction) for command in self._commands_for(restriction, rule))
            if restriction.words and not restriction.right_way and (act := _verbs().get(restriction.words[0])):
                for path in self._files_for(restriction, rule):
                    yield replace(path_violation(act, path), named_path=path)

    def violations(self, rule: Rule) -> list[Violation]:
        """Other than those that the rule already has."""
        asked = {violation.plainest for violation in rule.violations}
        return [one for one in dict.fromkeys(self._proposed(rule)) if one.plainest not in asked][:MOST_PROPOSALS]
