"""From a rule's words to its violations."""

from msgspec.structs import replace

from gapscan import knowledge
from gapscan.model import Rule, Stakes, Violation, WitnessKind
from gapscan.prose.witnesses.catalogue import topics, topics_of
from gapscan.prose.witnesses.commands import program_of
from gapscan.prose.witnesses.demands import other_words
from gapscan.prose.witnesses.from_demands import demanded
from gapscan.prose.witnesses.from_literals import banned_commands, banned_paths
from gapscan.prose.witnesses.from_topics import scope_of, topic_violation
from gapscan.prose.witnesses.places import Places
from gapscan.prose.witnesses.sides import Sides, sides_of

__all__ = ["Places", "topic_violation", "topics", "with_violations"]


def _command_merged(named: Violation, catalogued: list[Violation]) -> Violation:
    """A topic completes a command that the rule names: `pip install` gets its package, `--force` its `-f`."""
    command = named.plainest.subject
    for violation in catalogued:
        forms = (violation.plainest, *violation.variants)
        if any(f"{twin.subject} ".startswith(f"{command} ") for twin in violation.innocent):
            continue  # the rule bans more than the topic does
        if plainest := next((form for form in forms if f"{form.subject} ".startswith(f"{command} ")), None):
            others = tuple(form for form in forms if form is not plainest)
            innocent = tuple(dict.fromkeys((*named.innocent, *violation.innocent)))
            return replace(violation, plainest=plainest, variants=others, innocent=innocent, named_command=command)
    return named


def _that_can_occur(catalogued: list[Violation], places: Places) -> list[Violation]:
    """Of "no `any`" for TypeScript and for Python, the one whose language the repo has."""
    code = [one for one in catalogued if one.plainest.kind is WitnessKind.CODE]
    real = [one for one in code if places.repo.is_file(one.plainest.path)]
    return [one for one in catalogued if one in real or one not in code] if real else catalogued


def _combined(named: list[Violation], catalogued: list[Violation]) -> list[Violation]:
    """What the rule names in its literals is more exact than a topic of the same kind."""
    commands = [one for one in catalogued if one.plainest.kind is WitnessKind.COMMAND]
    named = [_command_merged(one, commands) if one.plainest.kind is WitnessKind.COMMAND else one for one in named]
    kinds = {one.plainest.kind for one in named}
    all_kinds = kinds | {one.plainest.kind for one in catalogued}
    programs = {program_of(one.plainest.subject) for one in named if one.plainest.kind is WitnessKind.COMMAND}

    def is_covered(violation: Violation) -> bool:
        witness = violation.plainest
        if witness.kind is WitnessKind.COMMAND:
            return program_of(witness.subject) in programs and not topics()[violation.topic].get("branch")
        if witness.kind is WitnessKind.CHECK:
            return witness.limit is None and bool({WitnessKind.TASK, WitnessKind.CODE} & all_kinds)
        return witness.kind in kinds and witness.kind is not WitnessKind.COMMIT

    return list(dict.fromkeys([*named, *(one for one in catalogued if not is_covered(one))]))


def _still_asked(checks: list[Violation], catalogued: list[Violation], sides: Sides) -> list[Violation]:
    """In "lines of 88 at most, with Ruff" the rule is the length; that Ruff runs proves nothing about it."""
    if checks and any(one.plainest.kind is WitnessKind.CODE for one in catalogued):
        if sides.whole.text.rstrip(".").endswith(")") and not other_words(sides):
            return checks  # "Format with Ruff (88 columns)"
        return [one for one in checks if one.plainest.kind is WitnessKind.TASK]
    if any(one.plainest.limit is not None for one in catalogued):  # "tests must pass with 85% coverage"
        return [one for one in checks if one.plainest.subject != "tests"]
    return checks


def with_violations(rule: Rule, places: Places) -> Rule:
    """The rule with its violations, and with the stakes and the fix that they imply."""
    sides = sides_of(rule)
    names = topics_of(sides)
    names = [name for name in names if not any(name in topics()[other].get("replaces", ()) for other in names)]
    scope = scope_of(rule, sides, places) if names else rule.file.scope
    catalogued = _that_can_occur(
        [topic_violation(name, topics()[name], scope, places, sides) for name in names], places
    )
    checks = _still_asked(demanded(rule, sides, places), catalogued, sides)
    asked = {violation.plainest.subject for violation in checks}  # "not done until `make check` passes" bans nothing
    named = [one for one in banned_commands(rule, sides, places) if one.named_command not in asked]
    names += [violation.topic for violation in checks if violation.topic]
    named = [*named, *checks, *banned_paths(rule, sides, places)]
    violations = _combined(named, catalogued)
    if not violations:
        return rule
    stakes = [rule.stakes, *(Stakes(topics()[name].get("stakes", "style")) for name in names)]
    first = violations[0]
    general_fix = knowledge.load("witnesses")["fixes"][first.plainest.kind].format(first.plainest.subject)
    return replace(
        rule,
        violations=tuple(violations),
        checkable=rule.checkable or first.plainest.kind is not WitnessKind.TASK,
        stakes=min(stakes, key=list(Stakes).index),
        fix=topics().get(first.topic, {}).get("fix", general_fix),
    )
