"""Violations built from the catalogue of topics."""

import re

from gapscan.knowledge import Table
from gapscan.model import Rule, Scope, Stage, Violation, Witness, WitnessKind
from gapscan.prose.witnesses.commands import other_spellings, program_of
from gapscan.prose.witnesses.cues import matches, says
from gapscan.prose.witnesses.places import Places
from gapscan.prose.witnesses.sides import Sides
from gapscan.prose.witnesses.wording import CODE_SPAN, Wording, literals, words
from gapscan.repo import folder_of, globs, join

_BRANCHES = ("main", "master", "trunk", "develop", "dev", "staging", "production")
_BARE_BRANCHES = frozenset(_BRANCHES[:4])  # the others are branches only in backticks
_NUMBER = re.compile(r"(?<![\w.])\d{1,5}(?!\d|\.\d)")
_PERCENT = re.compile(r"(\d{1,3})(?:\.\d+)? ?%")
_PARTS = re.compile(r"[,;] | and | y ")
_SPELLED = {"two": 2, "three": 3, "four": 4, "five": 5, "dos": 2, "tres": 3, "cuatro": 4, "cinco": 5}
_PLACE = re.compile(r"(?:\b(?:in|under|inside|within|en|bajo|dentro de)(?: the)? |^\W*)`([^`]+)`", re.IGNORECASE)


def harm_of(kind: WitnessKind) -> Stage:
    return Stage.ACT if kind.is_act else Stage.MERGE


def scope_of(rule: Rule, sides: Sides, places: Places) -> Scope:
    """The file's scope, or the folder that the rule itself narrows it to ("in `src/api/`")."""
    scope = rule.file.scope
    place = _PLACE.search(sides.whole.text)
    if not place or says("excepts_a_place", Wording(sides.whole.text[: place.start(1)])):
        return scope
    path = place[1].removeprefix("./")
    real = places.real_file_for(path, scope.folder) if places.looks_like_path(path) else None
    if not real:
        return scope
    if globs.has_wildcard(path):
        patterns = [join(start, pattern) for start in (scope.folder, "", "**") for pattern in (path, f"{path}/**")]
        return Scope(scope.folder, tuple(pattern for pattern in patterns if globs.matches(pattern, real))[:1])
    inner = join(path).strip("/") + "/"
    return Scope(real[: real.find(inner) + len(inner) - 1]) if inner in real else Scope(folder_of(real), (real,))


def _limit(topic: Table, wording: Wording) -> int | None:
    """Of "100 columns, two-space indent", the number in the part that is about this topic."""
    parts = [part for part in _PARTS.split(wording.text) if matches(topic["cues"], Wording(part, wording.spanish))]
    for text in (*parts, wording.text):
        spelled = [_SPELLED[word] for word in words(text) if word in _SPELLED]
        if (
            numbers := _PERCENT.findall(text)
            or _NUMBER.findall(CODE_SPAN.sub("", text))
            or _NUMBER.findall(text)
            or spelled
        ):
            return int(numbers[0])
    return None


def _named_branch(sides: Sides | None) -> str:
    """Of the long-lived branches that a rule names, the likeliest to be the default one."""
    named = {*literals(sides.whole.text), *_BARE_BRANCHES.intersection(sides.whole.words)} if sides else set()
    return next((branch for branch in _BRANCHES if branch in named), "")


def topic_violation(name: str, topic: Table, scope: Scope, places: Places, sides: Sides | None = None) -> Violation:
    """`sides` is the rule that asks for it; a shortcut or a policy's requirement has none."""
    kind = WitnessKind(topic["witness"])
    subjects: list[str] = topic.get("violations", [name])
    samples: list[str] = topic.get("samples", [""])
    branch = topic.get("branch", "")
    if (branch or "on_named_branch" in topic) and (named := _named_branch(sides)):
        branch = branch and named
        subjects = [*(one.format(branch=named) for one in topic.get("on_named_branch", ())), *subjects]
    limit = _limit(topic, sides.whole) if sides and topic.get("limit") else None
    names = tuple(literals(sides.banned.text or sides.whole.text)) if sides and topic.get("names") else ()
    path = ""
    if kind is WitnessKind.CODE or (kind is WitnessKind.COMMIT and "samples" in topic):
        in_tests = topic.get("in_tests") or bool(sides and says("about_tests", sides.whole))
        path = topic.get("path") or places.code_file(scope, topic.get("suffixes", ()), in_tests)
    elif kind is WitnessKind.CHECK:
        path = scope.folder
    elif kind in (WitnessKind.READ, WitnessKind.EDIT):
        real = [found for subject in subjects if (found := places.real_file_for(subject, scope.folder))]
        subjects = list(dict.fromkeys(real if real and topic.get("committed") else map(places.file_for, subjects)))
    elif kind is WitnessKind.COMMAND:
        needs = topic.get("needs", {})
        subjects = [one for one in subjects if places.repo.named(needs.get(program_of(one), ""))] or subjects
        subjects = list(dict.fromkeys([*subjects, *other_spellings(subjects[0])]))

    def witness(subject: str, content: str) -> Witness:
        return Witness(kind, subject, path, content, branch, limit, names)

    forms = [witness(subject, samples[0]) for subject in subjects] + [
        witness(subjects[0], more) for more in samples[1:]
    ]
    if "samples" in topic:
        innocent = [Witness(kind, subjects[0], path, twin) for twin in topic.get("innocent", ())]
    else:
        innocent = [Witness(kind, twin, path) for twin in topic.get("innocent", ())]
    harm = Stage(topic["harm"]) if "harm" in topic else harm_of(kind)
    return Violation(forms[0], tuple(forms[1:]), tuple(innocent), name, harm)
