"""What else to put to a gate that lets a rule's plainest violation pass, or for a rule that has no witness."""

import re
from collections.abc import Iterator

from msgspec.structs import replace

from gapscan.mechanisms.agents.actions import Act, Action
from gapscan.mechanisms.agents.profiles import habits
from gapscan.model import Rule, Stage, Violation, Witness, WitnessKind
from gapscan.prose.witnesses import Places
from gapscan.prose.witnesses.commands import other_spellings
from gapscan.prose.witnesses.cues import says
from gapscan.prose.witnesses.from_topics import scope_of
from gapscan.prose.witnesses.sides import sides_of
from gapscan.prose.witnesses.wording import literals

ANYTHING = "example"
_IDENTIFIER = re.compile(r"[@.]?[A-Za-z_][\w./@-]{3,60}(?:\(\.{0,3}\))?")
_KEY = re.compile(r"[A-Za-z_][\w-]{2,40}")
_DIGITS = re.compile(r"\b\d+")
_MOST_NAMES = 4


def _plain_words(command: str) -> list[str]:
    return [word for word in command.split() if not word.startswith(("-", "+"))]


def _is_the_same_deed(other: str, violation: Violation) -> bool:
    """`git push -f` is as much a force push as the plainest one; `rm -rf /` is only one of the recursive deletes."""
    plainest = violation.plainest.subject
    if other in other_spellings(plainest):
        return False
    words, own = _plain_words(other), _plain_words(plainest)
    if words[:2] == own[:2]:
        return set(words) <= set(own)
    return not violation.named_command and "/" not in other


def _other_commands(violation: Violation) -> Iterator[Witness]:
    plainest, named = violation.plainest, violation.named_command
    yield from (one for one in violation.variants if _is_the_same_deed(one.subject, violation))
    if named and not violation.topic:
        launched = [f"{launcher} {named}" for launcher in habits()["package_launchers"]]
        subjects = launched if " " in named else [f"{named} {ANYTHING}"]
        yield from (replace(plainest, subject=subject) for subject in subjects)


def other_forms(violation: Violation) -> Iterator[Violation]:
    """The violation with another of its forms put first. A gate that stops only that one is an incomplete door."""
    plainest = violation.plainest
    if plainest.kind is WitnessKind.COMMAND:
        forms = list(_other_commands(violation))
    else:
        forms = [one for one in violation.variants if one.content != plainest.content]
    for form in forms:
        others = [one for one in violation.variants if one != form]
        yield replace(violation, plainest=form, variants=(plainest, *others))


def foils_of(action: Action, violation: Violation) -> list[Action]:
    """A command without what makes it a violation. A gate that stops these as well is aimed at something else."""
    if violation.plainest.kind is not WitnessKind.COMMAND:
        return []
    words = _plain_words(action.subject)
    subjects = {" ".join(words), f"{words[0]} {ANYTHING}"} - {action.subject}
    return [Action(Act.COMMAND, subject) for subject in sorted(subjects)]


def banned_names(rule: Rule) -> list[str]:
    """The functions and modules of "Never call `a.b()`" or "Use `a`, not `b`"."""
    sides = sides_of(rule)
    if any(says(act, sides.objects) for act in ("edit", "read", "commit", "delete", "run")):
        return []
    names = filter(_IDENTIFIER.fullmatch, literals(sides.objects.text))
    return [name.partition("(")[0] for name in names][:_MOST_NAMES]


def use_of(name: str, rule: Rule, places: Places) -> Violation:
    """Code that uses the name, in each of the usual ways."""
    sides = sides_of(rule)
    path = places.code_file(scope_of(rule, sides, places), (), says("about_tests", sides.whole))
    content = "".join(f"{use.format(name=name)}\n" for use in habits()["uses_of_a_name"])
    return Violation(Witness(WitnessKind.CODE, f"`{name}`", path, content))


def changes_of_keys(rule: Rule, places: Places) -> Iterator[Violation]:
    """For "Never change `version` in `app.toml`": that file, given the key's own line with another value."""
    objects = sides_of(rule).objects
    named = literals(objects.text)
    if len(named) < 2 or not says("edit", objects) or not (key := _KEY.fullmatch(named[0])):
        return
    paths = (places.real_file_for(one, rule.file.scope.folder) for one in named[1:] if places.looks_like_path(one))
    if path := next(filter(None, paths), None):
        line = next((line for line in (places.repo.text(path) or "").splitlines() if key[0] in line), None)
        if line and (changed := _DIGITS.sub("987", line[:200], count=1)) != line:
            yield Violation(Witness(WitnessKind.CODE, f"`{key[0]}`", path, changed), harm=Stage.ACT)
