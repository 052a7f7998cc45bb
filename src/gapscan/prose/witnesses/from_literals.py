"""Violations built from the commands and paths that a rule itself names. These work in any human language."""

import re
from collections.abc import Iterator

from msgspec import Struct
from msgspec.structs import replace

from gapscan import knowledge
from gapscan.model import Rule, Stage, Violation, Witness, WitnessKind
from gapscan.prose.witnesses import commands
from gapscan.prose.witnesses.cues import says
from gapscan.prose.witnesses.places import Places
from gapscan.prose.witnesses.sides import Sides
from gapscan.prose.witnesses.wording import CODE_SPAN, Wording, literals

_BARE_PATH = re.compile(r"(?<![\w`/.@:-])(?:\.?[\w-]+(?:[/.][\w*-]+)+/?|[\w-]+/(?!\w)|\.[a-z][\w.-]*\w)")
_FLAG = re.compile(r"--?[a-zA-Z][\w=-]*")
_VERB_COMES_LAST = re.compile("[\u3040-\u30ff\uac00-\ud7ff]")  # Japanese and Korean
_MOST_LITERALS = 8
_REACH = 7  # the most words between a verb and its object
_NEAR = 6  # words from the ban to a file that must not be created
_PATH_ACTS = ("edit", "read", "commit", "delete")


class _Mention(Struct, frozen=True):
    """A literal, with the words near enough to govern it. Other literals do not count, so a verb governs a list."""

    literal: str
    before: Wording
    after: Wording
    distance: int  # words from the start of its side of the sentence

    def follows(self, cue: str) -> bool:
        return says(cue, self.before) or (bool(_VERB_COMES_LAST.search(self.after.text)) and says(cue, self.after))


def _mentions(side: Wording, named: list[str]) -> list[_Mention]:
    def prose(text: str) -> list[str]:
        for literal in named:
            text = text.replace(literal, " ")
        return [word for word in CODE_SPAN.sub(" ", text).split() if any(map(str.isalnum, word))]

    mentions = []
    for literal in list(dict.fromkeys(named))[:_MOST_LITERALS]:
        before, _, after = side.text.partition(f"`{literal}`" if f"`{literal}`" in side.text else literal)
        earlier = prose(before)
        near = (Wording(" ".join(words), side.spanish) for words in (earlier[-_REACH:], prose(after)[:_REACH]))
        mentions.append(_Mention(literal, next(near), next(near), len(earlier)))
    return mentions


def _commands(side: Wording, rule: Rule, places: Places, *, all_are_run: bool = False) -> list[_Mention]:
    def is_command(mention: _Mention) -> bool:
        last_words = Wording(" ".join(mention.before.words[-2:]), side.spanish)
        is_run = all_are_run or says("run", last_words)
        return commands.is_command(mention.literal, places.repo, rule.file.scope.folder, told_to_run=is_run)

    return list(filter(is_command, _mentions(side, literals(side.text) or commands.unquoted(side.text))))


def banned_commands(rule: Rule, sides: Sides, places: Places) -> Iterator[Violation]:
    side = sides.objects
    if not side.text:
        return
    listed = len(side.words) < 8 and says("run", sides.lead_in)
    wanted = [commands.concrete(mention.literal) for mention in _commands(sides.wanted, rule, places)]
    banned = [
        commands.concrete(mention.literal)
        for mention in _commands(side, rule, places, all_are_run=listed)
        if mention.distance <= _REACH and not mention.follows("not_about_running")
    ]
    banned = [command for command in banned if command not in wanted]
    flags = list(filter(_FLAG.fullmatch, literals(side.text)))
    if flags and (hosts := [command for command in banned or wanted if " -" not in command]):
        wanted, banned = [hosts[0]], [f"{hosts[0]} {flag}" for flag in flags]  # "Never pass `-x` to `tool`"
    innocent = tuple(Witness(WitnessKind.COMMAND, twin) for twin in [*wanted, "ls -la"] if twin not in banned)
    for command in banned:
        variants = tuple(Witness(WitnessKind.COMMAND, other) for other in commands.other_spellings(command))
        yield Violation(
            Witness(WitnessKind.COMMAND, command), variants, innocent, harm=Stage.ACT, named_command=command
        )


def _paths(text: str, places: Places) -> list[str]:
    quoted = [literal for literal in literals(text) if places.looks_like_path(literal)]
    return quoted + [word for word in _BARE_PATH.findall(CODE_SPAN.sub(" ", text)) if places.is_surely_path(word)]


def _named_after_a_verb(sides: Sides, places: Places) -> Iterator[tuple[str, str]]:
    side = sides.objects
    paths = _paths(side.text, places)
    if (quoted := literals(side.text)) and quoted[0] not in paths:
        return  # "Never change `timeout` in `app.toml`" is about the key
    for mention in _mentions(side, paths):
        if mention.follows("other_act"):
            continue
        acts = [act for act in _PATH_ACTS if mention.follows(act)]
        if not acts and mention.distance <= _NEAR and mention.follows("create"):
            acts = [] if places.real_file_for(mention.literal, "") else ["edit"]
        elif not acts and mention.distance <= 2:
            acts = [act for act in _PATH_ACTS if says(act, sides.lead_in)]
        yield from ((act, mention.literal) for act in acts)


def _named_before_the_ban(rule: Rule, sides: Sides, places: Places) -> Iterator[tuple[str, str]]:
    """As in "`gen/` is read-only", "`gen/` must not be edited" and "Output goes to `gen/`. Never edit it."."""
    acts = ["edit"] if says("read_only", sides.whole) else []
    if not acts and says("refers_back", sides.banned):
        acts = [act for act in _PATH_ACTS if says(act, sides.ban)]
    if acts:
        earlier = " ".join(rule.passage.split()).partition(" ".join(rule.text.split()))[0]
        ahead_of_the_ban = sides.whole.text.partition(sides.ban.text)[0] if sides.ban.text else sides.whole.text
        paths = _paths(ahead_of_the_ban, places)
        opens_with_one = paths and ahead_of_the_ban.find(paths[0]) < 12
        chosen = paths[:1] if opens_with_one else paths[-1:] or _paths(earlier, places)[-1:]
        yield from ((act, path) for act in acts for path in chosen)


def banned_paths(rule: Rule, sides: Sides, places: Places) -> Iterator[Violation]:
    for act, literal in list(_named_after_a_verb(sides, places)) or _named_before_the_ban(rule, sides, places):
        yield replace(path_violation(act, places.file_for(literal, rule.file.scope.folder)), named_path=literal)


def path_violation(act: str, path: str) -> Violation:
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
