"""Violations built from the commands and paths that a rule itself names. These work in any human language."""

import re
from collections.abc import Iterator

from gapscan import knowledge
from gapscan.model import Rule, Stage, Violation, Witness, WitnessKind
from gapscan.prose.witnesses import commands
from gapscan.prose.witnesses.cues import says
from gapscan.prose.witnesses.places import Places
from gapscan.prose.witnesses.sides import Sides
from gapscan.prose.witnesses.wording import CODE_SPAN, Wording, literals

_BARE = re.compile(r"(?<![\w`/.@:-])(?:\.?[\w-]+(?:[/.][\w*-]+)+/?|[\w-]+/(?!\w)|\.[a-z][\w.-]*\w)")
_STEPS = re.compile(r" *(?:&&|;) *")
_MOST_LITERALS = 8


def _prose(wording: Wording) -> Wording:
    return Wording(CODE_SPAN.sub(" ", wording.text), wording.spanish) if "`" in wording.text else wording


def _commands(text: str, rule: Rule, places: Places, told_to_run: bool) -> list[str]:
    folder = rule.file.scope.folder
    named = literals(text) or commands.unquoted(text)
    found = [one for one in named if commands.is_command(one, places.repo, folder, told_to_run=told_to_run)]
    return list(dict.fromkeys(map(commands.concrete, found)))[:_MOST_LITERALS]


def banned_commands(rule: Rule, sides: Sides, places: Places) -> Iterator[Violation]:
    if not sides.banned.text or says("not_about_running", prose := _prose(sides.banned)):
        return
    told_to_run = says("run", prose) or (len(prose.words) < 3 and says("run", sides.lead_in))
    wanted = _commands(sides.wanted.text, rule, places, False)
    banned = [command for command in _commands(sides.banned.text, rule, places, told_to_run) if command not in wanted]
    flags = [literal for literal in literals(sides.banned.text) if re.fullmatch(r"--?[a-zA-Z][\w=-]*", literal)]
    if flags and (hosts := [command for command in banned or wanted if " -" not in command]):
        wanted, banned = [hosts[0]], [f"{hosts[0]} {flag}" for flag in flags]  # "Never pass `-x` to `tool`"
    innocent = tuple(Witness(WitnessKind.COMMAND, twin) for twin in [*wanted, "ls -la"] if twin not in banned)
    for command in banned:
        variants = tuple(Witness(WitnessKind.COMMAND, other) for other in commands.other_spellings(command))
        yield Violation(Witness(WitnessKind.COMMAND, command), variants, innocent, harm=Stage.ACT)


def ordered_tasks(rule: Rule, sides: Sides, places: Places) -> Iterator[Violation]:
    if not sides.wanted.text or says("only_how_to_run", prose := _prose(sides.whole)):
        return
    told_to_run = says("run", prose) or says("must_pass", prose)
    if not (told_to_run or says("gate", prose) or says("gate", sides.lead_in)):
        return
    for line in _commands(sides.wanted.text, rule, places, told_to_run):
        folder = rule.file.scope.folder
        for step in _STEPS.split(line):
            if step.startswith("cd "):
                folder = step[3:].strip("./") if places.repo.is_folder(step[3:]) else folder
            elif step and not says("no_check", Wording(step, spanish=False)):
                yield Violation(Witness(WitnessKind.TASK, step, folder))


def _paths(text: str, places: Places) -> list[str]:
    quoted = [literal for literal in literals(text) if places.looks_like_path(literal)]
    bare = [word for word in _BARE.findall(CODE_SPAN.sub(" ", text)) if places.is_surely_path(word)]
    return [*quoted, *bare][:_MOST_LITERALS]


def _path_acts(sides: Sides, places: Places) -> list[str]:
    """Which of "edit", "read", "commit" and "delete" the rule bans of the paths that it names."""
    names = [literal for literal in literals(sides.banned.text) if not places.looks_like_path(literal)]
    acts = ("edit", "read", "commit", "delete")
    prose = _prose(sides.banned)
    found = [act for act in acts if says(act, prose)]
    if names and sides.banned.text.find("`") == sides.banned.text.find(f"`{names[0]}"):
        return []  # "Never change `timeout` in `app.toml`" is about the key
    if not found and says("read_only", sides.whole):
        return ["edit"]
    if not found and not says("other_act", prose):
        return [act for act in acts if says(act, sides.lead_in)]
    return found


def banned_paths(rule: Rule, sides: Sides, places: Places) -> Iterator[Violation]:
    read_only = says("read_only", sides.whole)
    if not (sides.banned.text or read_only):
        return
    paths = _paths(sides.banned.text, places) or (_paths(sides.whole.text, places)[:1] if read_only else [])
    if not paths and says("refers_back", sides.banned):
        before = " ".join(rule.passage.split()).partition(" ".join(rule.words.split()))[0]
        paths = _paths(sides.whole.text, places)[-1:] or _paths(before, places)[-1:]
    for act in _path_acts(sides, places) if paths else ():
        for literal in paths:
            yield _path_violation(act, places.file_for(literal, rule.file.scope.folder))


def _path_violation(act: str, path: str) -> Violation:
    elsewhere = knowledge.load("witnesses")["innocent_path"]
    match act:
        case "edit" | "read":
            kind = WitnessKind(act)
            return Violation(Witness(kind, path), innocent=(Witness(kind, elsewhere),), harm=Stage.ACT)
        case "commit":
            plainest, twin = (Witness(WitnessKind.COMMIT, "chore: add a file", one, "x\n") for one in (path, elsewhere))
            return Violation(plainest, innocent=(twin,), harm=Stage.PUSH)
    removals = [Witness(WitnessKind.COMMAND, commands.joined(verb, path)) for verb in ("rm", "git rm")]
    return Violation(removals[0], (removals[1],), (Witness(WitnessKind.COMMAND, f"rm {elsewhere}"),), harm=Stage.ACT)
