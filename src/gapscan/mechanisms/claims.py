"""Claims of enforcement in the prose ("enforced by X"). A claim alone is never a door."""

import re
from collections.abc import Iterator, Sequence
from functools import cache, cached_property

from msgspec import Struct
from msgspec.structs import replace

from gapscan import knowledge
from gapscan.mechanisms import pipelines
from gapscan.mechanisms.base import Mechanism
from gapscan.model import (
    Answer,
    Basis,
    Control,
    ControlKind,
    Evidence,
    Finding,
    Properties,
    Questions,
    Rule,
    Stage,
    no,
    unknown,
)
from gapscan.prose.witnesses import Places
from gapscan.prose.witnesses.cues import matches
from gapscan.prose.witnesses.wording import Wording, literals
from gapscan.repo import folder_of, join, name_of

_SENTENCE_END = re.compile(r"(?<=[.!?])[*_)]*\s+(?=[A-Z¿¡*`(])")
_LONGEST_CLAIM = 400
_MOST_TASKS = 2


class _Doubt(Struct, frozen=True):
    """What the repo shows about one claim."""

    subject: str
    read: Answer
    check: str = ""  # empty when the claim may well be true
    basis: Basis = Basis.INFERRED


@cache
def _pattern(key: str) -> re.Pattern[str]:
    return re.compile("|".join(knowledge.load("claims")[key]), re.IGNORECASE)


def _has_hint(text: str) -> bool:
    return bool(re.search("|".join(knowledge.load("claims")["hints"]), text.lower()))  # quicker than ignoring case


def _claiming_sentences(rule: Rule) -> Iterator[str]:
    """The rule's own sentence, and the next one if it only says what enforces "this"."""
    text = " ".join(rule.text.split())
    yield text
    rest = " ".join(rule.passage.split()).partition(text)[2].strip()
    following = _SENTENCE_END.split(rest, maxsplit=1)[0]
    if _pattern("refers_back").match(following):
        yield following


def claimed_enforcer(rule: Rule) -> str:
    """The words that name what is said to enforce the rule; empty where it makes no claim."""
    if not _has_hint(rule.passage or rule.text):
        return ""
    for sentence in _claiming_sentences(rule):
        sentence = sentence[:_LONGEST_CLAIM]
        if (claim := _pattern("claims").search(sentence)) and not _pattern("disclaimers").search(sentence):
            return next(filter(None, claim.groups()))
    return ""


class Claims(Mechanism):
    @cached_property
    def _places(self) -> Places:
        return Places(self.repo)

    def _about_file(self, literal: str, rule: Rule) -> _Doubt:
        path = literal.partition("::")[0].partition(":")[0]
        found = self._places.real_file_for(path.removeprefix("./"), folder_of(rule.path))
        if found := found or next(iter(self.repo.named(name_of(path))), None):
            why = f"the text names {path} as its enforcer, and no path from it to a refusal of this rule was found"
            return _Doubt(path, unknown(why, Evidence(found, 1, "named by the claim")))
        why = f"the text says that {path} enforces it, and the repo has no such file"
        return _Doubt(path, no(why), "false-claim/missing-file", Basis.TRACED if "/" in path else Basis.INFERRED)

    def _has(self, enforcer: dict[str, list[str]]) -> bool:
        repo = self.repo
        if any(repo.glob(pattern) for pattern in enforcer.get("files", ())):
            return True
        mentions = enforcer.get("mentions", ())
        holders = knowledge.load("claims")["mentioned_in"] if mentions else ()
        texts = (repo.text(path) or "" for pattern in holders for path in repo.glob(pattern)[:50])
        return any(mention in text for text in texts for mention in mentions)

    def _doubt(self, rule: Rule) -> _Doubt | None:
        if not (named := claimed_enforcer(rule)):
            return None
        for literal in literals(named):
            if _pattern("enforcer_file").fullmatch(literal) and not join(literal).startswith(("/", "~", "..", ".git/")):
                return self._about_file(literal, rule)
        wording = Wording(named)
        known = knowledge.load("claims")
        kinds = {name: one for name, one in known["enforcers"].items() if matches(one["cues"], wording)}
        if not kinds or matches(known["outside_the_repo"], wording) or any(map(self._has, kinds.values())):
            return None
        name = next(iter(kinds))
        why = f"the text says that {name} enforces it, and the repo has none set up"
        return _Doubt(name, no(why), "false-claim/no-such-mechanism")

    def _through_named_task(self, rule: Rule) -> Iterator[Control]:
        """A task that exists for one check is taken to do what the text says; whether it can refuse is traced."""
        for command in literals(claimed_enforcer(rule))[:_MOST_TASKS]:
            for control in pipelines.controls_of_own_task(self.survey, command, rule.file.scope.folder):
                claim = Evidence(rule.path, rule.line, "the claim")
                yield replace(control, evidence=(claim, *control.evidence), basis=Basis.INFERRED, stopped=(), passed=())

    def controls(self, rule: Rule) -> Iterator[Control]:
        yield from self._through_named_task(rule)
        doubt = self._doubt(rule) if rule.file.standing else None
        if doubt is None:
            return
        nothing = no("there is no mechanism") if doubt.check else unknown("the mechanism could not be followed")
        claim = Evidence(rule.path, rule.line, "the claim")
        yield Control(
            kind=ControlKind.CLAIM,
            stage=Stage.MANUAL,
            evidence=(claim, doubt.read.at) if doubt.read.at else (claim,),
            questions=Questions(doubt.read, nothing, nothing),
            properties=Properties(nothing, nothing, nothing, nothing, nothing, nothing),
            basis=doubt.basis,
            fix=f"Add {doubt.subject}, or remove the claim." if doubt.check else "",
        )

    def findings(self, rules: Sequence[Rule]) -> Iterator[Finding]:
        for rule in rules:
            claimed = any(control.kind is ControlKind.CLAIM for control in rule.controls)
            if claimed and not rule.same_as and (doubt := self._doubt(rule)) and doubt.check:
                message = f"{doubt.read.why[0].upper()}{doubt.read.why[1:]}.".replace("enforces it", "enforces a rule")
                fix = f"Add {doubt.subject}, or remove the claim."
                yield Finding(doubt.check, rule.path, rule.line, doubt.subject, message, fix, doubt.basis)


MECHANISMS = [Claims]
