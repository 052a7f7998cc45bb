"""Whether a rule's words allow a guard to refuse a violation every time, only to ask a person, or to do neither."""

import re

from msgspec import Struct

from gapscan import knowledge
from gapscan.knowledge import Table
from gapscan.model import Rule, Stakes, Violation, WitnessKind
from gapscan.prose.witnesses.certainty import is_certain, parts_of, wording_cue
from gapscan.prose.witnesses.cues import matches
from gapscan.prose.witnesses.wording import CODE_SPAN, Wording

_NOT_ONE_COMMAND = re.compile(r"[|;&<>$`(\n]")


class Firmness(Struct, frozen=True):
    effect: str = ""  # "deny" or "ask"; empty where no guard should be written
    why_not: str = ""


def recipe_for(violation: Violation) -> Table | None:
    """How a guard recognises the violation's topic."""
    recipe: Table | None = knowledge.load("fixing")["topics"].get(violation.topic)
    return recipe


def is_an_act(violation: Violation) -> bool:
    """Whether it is a command, a read or an edit, which an agent's hook sees before it happens."""
    return violation.plainest.kind.is_act or recipe_for(violation) is not None


def _prose(text: str) -> str:
    """Branch names stay, since "on `main`" is no condition."""
    text = CODE_SPAN.sub(lambda span: span[2] if span[2] in ("main", "master") else "`_`", text)
    return " ".join(text.replace("*", "").replace("’", "'").split())


def _ban_in(prose: str) -> str:
    """The parts of a sentence that ban something, without its reasons and advice."""
    parts = list(parts_of(prose))
    cues = [wording_cue(name) for name in ("leading_ban", "trailing_ban", "consent")]
    return " ".join([part for part in parts if any(cue.search(part) for cue in cues)] or parts[:1])


def _needs_consent(rule: Rule) -> bool:
    prose, lead_in = _prose(rule.text), _prose(rule.lead_in.rpartition("\n")[2])
    if wording_cue("even_with_consent").search(prose):
        return False
    sequel = _prose(rule.passage).partition(prose)[2].strip().partition(". ")[0]
    qualifies = wording_cue("exception").search(sequel) or wording_cue("conditional_lead_in").search(sequel)
    return bool(wording_cue("consent").search(f"{prose} {lead_in} {sequel if qualifies else ''}"))


def _condition(rule: Rule, needs_consent: bool) -> str:
    """The words that limit the rule to some occasions, if it has any."""
    whole, own = _prose(rule.text), _ban_in(_prose(rule.words))
    if needs_consent:
        whole, own = (wording_cue("consent_clause").sub(" ", text) for text in (whole, own))
    opening = wording_cue("opening_condition").match(whole)
    found = (
        wording_cue("exception").search(whole)
        or opening
        or wording_cue("condition").search(wording_cue("no_condition").sub(" ", own))
        or (None if needs_consent else wording_cue("conditional_lead_in").search(_prose(rule.lead_in)))
    )
    return " ".join(found.string[found.start() :].split()[:4]).replace("`_`", "…").rstrip(".,: ") if found else ""


def _doubt(rule: Rule, violation: Violation) -> str:
    """Why the witness may not be what the rule bans."""
    recipe = recipe_for(violation)
    if violation.topic and recipe is None and not violation.named_command:
        return "gapscan knows no pattern for it"
    if _NOT_ONE_COMMAND.search(violation.named_command) and not recipe:
        return "it names more than one plain command"
    words, recipe = Wording(rule.words), recipe or {}
    is_off_topic = "says" in recipe and not matches(recipe["says"], words)
    if is_off_topic or matches(recipe.get("guess_if", ()), words) or not is_certain(rule, violation):
        return f"`{violation.plainest}` is only a guess at what it forbids"
    return ""


def firmness(rule: Rule, violation: Violation) -> Firmness:
    if not is_an_act(violation):
        return Firmness(why_not="it is not about a command or a path")
    if not rule.file.standing:
        return Firmness(why_not=f"it holds only while {rule.path} is in use, which a guard cannot see")
    if doubt := _doubt(rule, violation):
        return Firmness(why_not=doubt)
    needs_consent = _needs_consent(rule)
    is_for_a_person = matches((recipe_for(violation) or {}).get("ask_if", ()), Wording(rule.words))
    if not is_for_a_person and (condition := _condition(rule, needs_consent)):
        return Firmness(why_not=f'it has a condition that a guard cannot see ("{condition}")')
    scope, is_on_a_path = rule.file.scope, violation.named_path or violation.plainest.kind is not WitnessKind.COMMAND
    is_local = bool(scope.folder or scope.globs) and not is_on_a_path
    if is_local and rule.stakes is not Stakes.HIGH:
        return Firmness(why_not="it holds only for work on some files, which a guard cannot tell from a command")
    return Firmness("ask" if needs_consent or is_for_a_person or is_local else "deny")
