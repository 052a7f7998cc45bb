"""Linking a rule to a hook that no witness can reach, by the words of what the hook says when it objects."""

import re
from collections import Counter
from collections.abc import Iterator
from functools import cache, cached_property

from msgspec.structs import replace

from gapscan.mechanisms.agents.actions import Act, Action, harmless
from gapscan.mechanisms.agents.aims import all_words, telling_words
from gapscan.mechanisms.agents.gates import Gate
from gapscan.mechanisms.agents.hook_gates import HookGate
from gapscan.mechanisms.agents.links import Link
from gapscan.mechanisms.agents.profiles import Moment, cue, habits
from gapscan.mechanisms.agents.responses import Effect, Response
from gapscan.mechanisms.base import Survey
from gapscan.model import Basis, Force, Rule
from gapscan.prose.language import lexicon_for
from gapscan.prose.mood import reading_of
from gapscan.prose.weighing import DIRECTING
from gapscan.repo import name_of, suffix_of

MOST_MESSAGE = 300
MOST_SENTENCES = 200
SHORTEST_SUBJECT = 6
LEAST_OF_MESSAGE = 0.15
SOME_WORDS, HALF_THE_WORDS, MOST_WORDS = 0.25, 0.5, 0.7  # shares of a rule's words that a message repeats

_ASKING = DIRECTING - {"enforcement"} | {"maybe_imperative", "always", "only", "needs", "timing", "directs"}
_NAME = re.compile(r"(?<=`)[^`]{6,60}?(?=(?:\(.*?)?`)")  # a code span, without the arguments of a call
_SENTENCE_END = re.compile(r"(?<=\w\w[.!])\s")
_QUOTED = re.compile(r"\"[^\"\n]{12,400}\"|'[^'\n]{12,400}'|`[^`]{12,400}`")


class Objections:
    """What one hook can say, on some inputs and not on others."""

    def __init__(self, gate: HookGate) -> None:
        self.gate, self.hook = gate, gate.hook
        self.script_names = [name_of(path) for path in gate.program.files]
        self._complaints: dict[re.Pattern[str], bool] = {}

    @cached_property
    def sentences(self) -> list[str]:
        """Quoted text that may be a message. Reading it is much cheaper than following the hook."""
        if self.hook.kind != "command":
            return [self.hook.command]
        return [text for text in _QUOTED.findall(self.gate.program.code) if " " in text or not text.isascii()]

    @cached_property
    def said(self) -> str:
        return " ".join(self.sentences)

    @cached_property
    def words(self) -> frozenset[str]:
        return telling_words(self.said)

    @cached_property
    def name_words(self) -> frozenset[str]:
        return telling_words(" ".join(name.removesuffix(suffix_of(name)) for name in self.script_names[:1]))

    @cached_property
    def responses(self) -> list[tuple[Act, Response]]:
        if self.hook.kind != "command":
            given = self.gate.handover(Action(Act.OTHER))
            answer = self.gate.respond(given) if given else Response(Effect.ALLOWED)
            return [(Act.OTHER, replace(answer, message=self.hook.command))] if answer.effect is Effect.UNKNOWN else []
        found = []
        for act in [act for act in self.hook.acts() if act is not Act.WRITE] or self.hook.acts() or [Act.OTHER]:
            paths = self.gate.paths(act)
            if len({(one.effect, one.message) for one in paths}) > 1 and self._lets_plain_work_pass(act):
                found += [
                    (act, one) for one in paths if one.message and not one.crashed and one.effect is not Effect.UNKNOWN
                ]
        return found

    def may_complain(self, complaint: re.Pattern[str]) -> bool:
        if complaint not in self._complaints:
            self._complaints[complaint] = any(map(complaint.search, self.sentences[:MOST_SENTENCES]))
        return self._complaints[complaint]

    def _lets_plain_work_pass(self, act: Act) -> bool:
        return act is Act.OTHER or not self.gate.ask_repaired(harmless(Action(act))).effect.stops


class Inference:
    def __init__(self, survey: Survey, hooks: list[HookGate]) -> None:
        self.survey = survey
        self.hooks = [
            Objections(gate)
            for gate in hooks
            if gate.hook.event.moment not in (Moment.OTHER, Moment.PROMPT) and not gate.source.is_borrowed
        ]

    @cached_property
    def _lines_with(self) -> tuple[Counter[str], int]:
        """In how many lines of the standing instructions each word stands, and how many lines they have."""
        texts = [self.survey.repo.text(file.path) or "" for file in self.survey.files if file.standing]
        lines = [line for text in texts[:20] for line in text.splitlines()[:1000] if line]
        return Counter(word for line in lines for word in telling_words(line)), len(lines)

    @cached_property
    def _vocabulary(self) -> frozenset[str]:
        return frozenset(word for objections in self.hooks for word in objections.words | objections.name_words)

    def _rare(self, words: frozenset[str]) -> set[str]:
        counts, lines = self._lines_with
        return {word for word in words if counts[word] <= max(6, lines // 40)}

    def links(self, rule: Rule, answered: set[Gate]) -> Iterator[Link]:
        duties = {one.gate: one for one in self._links_to_duties(rule) if one.gate not in answered}
        yield from duties.values()
        words = telling_words(rule.words)
        may_link = rule.file.loaded and not words.isdisjoint(self._vocabulary)
        for objections in self.hooks if may_link else ():
            gate = objections.gate
            if words.isdisjoint(objections.words) and words.isdisjoint(objections.name_words):
                continue
            if gate in answered or gate in duties or not gate.source.governs(rule):
                continue
            if _was_asked(rule, gate) or not self._may_say_it(rule, objections):
                continue
            fitting = [one for one in objections.responses if self._fits(rule, objections, one[1])]
            if fitting and (_names_script(rule, objections) or not _only_describes(rule)):
                yield _strongest(gate, fitting)

    def _links_to_duties(self, rule: Rule) -> Iterator[Link]:
        """A few duties are worded one way in a rule, and another in the hook that finds them left undone."""
        is_duty = rule.file.standing and rule.force is Force.ORDER
        for order, complaint in _duties() if is_duty else ():
            for objections in self.hooks:
                gate = objections.gate
                if not (objections.may_complain(complaint) and gate.source.governs(rule) and order.search(rule.words)):
                    continue
                if fitting := [one for one in objections.responses if complaint.search(_first(one[1].message))]:
                    yield _strongest(gate, fitting)

    def _may_say_it(self, rule: Rule, objections: Objections) -> bool:
        """By its text alone, where a message may be put together from a few neighbouring strings."""
        texts = objections.sentences
        neighbours = (texts[start : start + 3] for start in range(min(len(texts), MOST_SENTENCES)))
        return self._says_it(rule, objections, [objections.said]) and any(
            self._says_it(rule, objections, one) for one in neighbours
        )

    def _fits(self, rule: Rule, objections: Objections, response: Response) -> bool:
        # A guard's message also names the right way, and an order to go that way shares its words.
        is_guard = response.effect.stops and bool(objections.hook.acts())
        if is_guard and rule.force is not Force.BAN and not _names_script(rule, objections):
            return False
        if objections.gate.wiring_faults and not response.effect.stops and not _names_script(rule, objections):
            return False  # a reminder that never runs does not make a rule look enforced
        message = response.message[:MOST_MESSAGE]
        if self._says_it(rule, objections, [_first(message)], strictly=True):
            return True
        said = telling_words(message)
        if len(said & telling_words(rule.words)) < len(said) * LEAST_OF_MESSAGE and not _names_script(rule, objections):
            return False  # a message about many things touches many rules
        return self._says_it(rule, objections, [message], strictly=response.effect.stops or not rule.file.standing)

    def _says_it(self, rule: Rule, objections: Objections, messages: list[str], *, strictly: bool = False) -> bool:
        """Whether the messages are about what the rule is about. A false door is worse, so a refusal needs more."""
        if _names_script(rule, objections):
            return bool(cue("enforces").search(rule.words))
        words, said = telling_words(rule.words), " ".join(messages)
        shared = words & telling_words(said)
        if not shared:
            return False
        rare, share = self._rare(shared), len(shared) / len(words)
        literals = [name for name in map(str.strip, _NAME.findall(rule.words)) if name in said]
        if rare == words and rule.file.standing:
            return len(words) > 1 or _turns_on_one_word(objections, min(words), bool(literals))
        if len(shared) < 2 or (strictly and not rule.checkable):
            return False
        is_its_subject = bool(rare & objections.name_words) and (rule.file.standing or share >= MOST_WORDS)
        if literals and rule.file.standing and (is_its_subject or len(rare - all_words(" ".join(literals))) >= 2):
            return rule.checkable or is_its_subject
        needs_more = strictly or not rule.checkable
        if is_its_subject:
            return share >= (HALF_THE_WORDS if needs_more else SOME_WORDS)
        return len(rare) >= 2 and len(shared) >= 3 and share >= (MOST_WORDS if needs_more else HALF_THE_WORDS)


@cache
def _duties() -> list[tuple[re.Pattern[str], re.Pattern[str]]]:
    return [(re.compile(one["order"], re.I), re.compile(one["complaint"], re.I)) for one in habits()["duties"]]


def _first(message: str) -> str:
    """Its first sentence says what is wrong; the rest may be advice on many things."""
    return _SENTENCE_END.split(message[:MOST_MESSAGE])[0]


def _strongest(gate: HookGate, fitting: list[tuple[Act, Response]]) -> Link:
    act, response = min(fitting, key=lambda one: (one[1].effect.weakness, len(one[1].message)))
    evidence = tuple(dict.fromkeys((gate.hook.at, *response.evidence[-2:])))
    linked = replace(response, evidence=evidence, faults=gate.wiring_faults)
    return Link(gate, Action(act), linked, basis=Basis.INFERRED)


def _only_describes(rule: Rule) -> bool:
    """An account of the tooling shares a hook's words, and asks for nothing that the hook could hold."""
    cues = reading_of(lexicon_for(rule.passage or rule.words).words(rule.words)).cues
    if rule.force is Force.BAN or not cues.isdisjoint(_ASKING):
        return False
    return (
        "enforcement" in cues or bool(cue("about_hooks").match(rule.words)) or cues.isdisjoint(("verbless", "custom"))
    )


def _turns_on_one_word(objections: Objections, word: str, is_literal: bool) -> bool:
    """Whether one word is enough, as "changeset" is for a script that is named after it."""
    is_its_name = word in objections.name_words and len(word) >= SHORTEST_SUBJECT
    return is_its_name or (is_literal and objections.hook.event.moment is Moment.STOP)


def _names_script(rule: Rule, objections: Objections) -> bool:
    return any(name in rule.words for name in objections.script_names[:1])


def _was_asked(rule: Rule, gate: HookGate) -> bool:
    """Whether the rule's witnesses could have reached the hook, whose answer to them then stands."""
    kinds = {violation.plainest.kind.value for violation in rule.violations}
    is_about_checks = kinds <= {"check", "task"} and "check" in kinds
    return is_about_checks or (bool(gate.hook.acts()) and not kinds.isdisjoint({"command", "read", "edit", "commit"}))


def forbids_all_edits(rule: Rule) -> bool:
    return rule.force is Force.BAN and not rule.file.standing and bool(cue("no_edits").search(rule.words))
