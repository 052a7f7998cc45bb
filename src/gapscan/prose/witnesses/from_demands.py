"""Violations of a rule that asks for checks: each check or command, failing."""

import re
from collections.abc import Callable, Iterator
from functools import cache, partial

from gapscan.model import Rule, Violation, Witness, WitnessKind
from gapscan.prose.witnesses import commands
from gapscan.prose.witnesses.catalogue import topics
from gapscan.prose.witnesses.cues import says
from gapscan.prose.witnesses.demands import UNNAMED, demands_of
from gapscan.prose.witnesses.listed import listed_after
from gapscan.prose.witnesses.places import Places
from gapscan.prose.witnesses.sides import Sides
from gapscan.prose.witnesses.symbols import Token, kinds_in, pattern, tool_kinds
from gapscan.prose.witnesses.wording import Wording
from gapscan.repo import join

_STEPS = re.compile(r" *(?:&&|;) *")
_SCRIPT_NAME = re.compile(r"[a-z][\w-]*(?::[\w-]+)+")
_OPENING = re.compile(r"[\s|*_]*(?:`([^`]+)`|\*\*([^*]+)\*\*)")
_OPTION = re.compile(r" -[\w-]+(?: (?:dev|start|status|log))?")
_ANY_CHECK = "checks"
_MOST_COMMANDS = 16


@cache
def _topic_of_subject() -> dict[str, str]:
    demanded = ((name, topic) for name, topic in topics().items() if "cues" not in topic)
    return {subject: name for name, topic in demanded for subject in topic.get("violations", [""])}


def _class_of(literal: str, rule: Rule, places: Places) -> str:
    is_command = partial(commands.is_command, literal, places.repo, rule.file.scope.folder)
    if is_command(told_to_run=False) or (literal.startswith(("./", "scripts/")) and is_command(told_to_run=True)):
        return "command"
    return "name" if is_command(told_to_run=True) or _SCRIPT_NAME.fullmatch(literal) else "literal"


def _pointed_at(rule: Rule, places: Places, classify: Callable[[str], str]) -> list[str]:
    """The commands under the sentence, or the one that opens its item: "`make check`: the gate. Run it often."."""
    listed = listed_after(places.lines(rule.path), rule.end_line)
    opening = _OPENING.match(rule.passage)
    return [line for line in listed if classify(line) != "literal"] or [
        line for line in (opening.groups() if opening else ()) if line and classify(line) == "command"
    ]


def _tasks(lines: list[str], rule: Rule, places: Places) -> Iterator[Violation]:
    """A `cd` holds for the lines after it, as long as they make sense there."""
    start = folder = rule.file.scope.folder
    for line in lines[:_MOST_COMMANDS]:
        for step in _STEPS.split(commands.concrete(line).strip("()")):
            if step.startswith("cd "):
                there = (join(base, step[3:].strip()).strip("./") for base in (folder, start, ""))
                folder = next((path for path in there if not path or places.repo.is_folder(path)), folder)
            elif (
                step
                and not commands.is_bare_runner(step)
                and not pattern("rewrites_expectations").search(step)
                and not says("no_check", Wording(_OPTION.sub("", step), spanish=False))
            ):
                yield Violation(Witness(WitnessKind.TASK, step, folder))
        folder = folder if line.startswith("cd ") and "&&" not in line else start


def _check(token: Token, folder: str) -> Violation:
    subject = token.subject or _ANY_CHECK
    topic = _topic_of_subject()["" if token.kind in ("tool", "config") else subject]
    return Violation(Witness(WitnessKind.CHECK, subject, folder), topic=topic)


def demanded(rule: Rule, sides: Sides, places: Places) -> list[Violation]:
    """The commands that a rule gives say what it means by "the tests", so they stand in for such words."""
    classify = partial(_class_of, rule=rule, places=places)
    asked, mentioned = demands_of(sides, classify)
    lines = [token.subject for token in asked if token.kind in ("command", "name")]
    checks = [token for token in asked if token.kind not in ("command", "name")]
    if checks and not lines:
        is_vague = all(token.kind in ("them", "checks") for token in checks)
        is_open = rule.text.rstrip("*_ ").endswith((":", "：")) or is_vague or not rule.text.rstrip().endswith(".")
        lines = [token.subject for token in mentioned] or (_pointed_at(rule, places, classify) if is_open else [])
        is_gloss = any(_tasks(lines, rule, places)) and (is_vague or len(lines) >= len(checks))
        checks = [token for token in checks if token.kind == "tool" or not is_gloss]
    tasks = list(_tasks(lines, rule, places))
    if len(checks) == len(lines) == 1 and rule.words.rstrip(".").endswith(f": `{lines[0]}`") and tasks:
        checks = []
    tools = [token.subject for token in checks if token.kind in ("tool", "config")]
    covered = {kind for tool in tools for kind in tool_kinds()[tool]} | kinds_in(" ".join(lines))
    checks = [token for token in checks if token != UNNAMED and token.subject not in covered]
    named = [token for token in checks if token.subject] or ([] if lines else checks[:1])
    return [*tasks, *(_check(token, rule.file.scope.folder) for token in named)]
