"""Which gates are aimed at a violation, and what they do with it."""

import re
from dataclasses import dataclass, replace
from functools import lru_cache

from gapscan.mechanisms.agents.actions import Act, Action, actions_for, harmless, twins_of
from gapscan.mechanisms.agents.aims import names_the_action, quoted_words, telling_words
from gapscan.mechanisms.agents.gates import Gate
from gapscan.mechanisms.agents.hook_gates import HookGate
from gapscan.mechanisms.agents.profiles import Moment, cue
from gapscan.mechanisms.agents.responses import Effect, Response
from gapscan.model import Basis, Force, Rule, Violation, WitnessKind
from gapscan.repo import Repo, name_of

_ABOUT_CONTENT = (WitnessKind.CODE, WitnessKind.COMMIT)
_FETCHING = re.compile("fetch|brows|visit|scrap", re.IGNORECASE)
_HOST = re.compile(r"(?<![\w.-])(?:[a-z0-9-]++\.)+(?:com|org|net|io|dev|ai|co|app|internal)\b")
_READS_CONTENT = re.compile(r"content|new_str|file_text|patch", re.IGNORECASE)


@dataclass(frozen=True, slots=True)
class Link:
    gate: Gate
    action: Action
    response: Response
    violation: Violation | None = None
    basis: Basis = Basis.TRACED


def link(gate: Gate, rule: Rule, violation: Violation, repo: Repo) -> Link | None:
    """The gate's strongest answer to the plainest witness, as wired or else repaired."""
    actions = [
        action for action in actions_for(violation.plainest, repo) if _is_worth_asking(gate, rule, violation, action)
    ]
    for is_repaired in (False, True):
        found = []
        for action in actions:
            response = gate.ask_repaired(action) if is_repaired else gate.ask(action)
            if response.effect is not Effect.ALLOWED and bool(response.faults) == is_repaired:
                one = Link(gate, action, response, violation)
                found += [one] if _is_aimed(one, rule, twins_of(action, violation, repo)) else []
        if found:
            best = min(found, key=lambda one: one.response.effect.weakness)
            return replace(best, basis=Basis.INFERRED) if best.response.effect is Effect.UNKNOWN else best
    return None


def tool_links(gate: Gate, rule: Rule) -> list[Link]:
    """For a rule that bans one of the agent's other tools by name, or fetching from a host."""
    if isinstance(gate, HookGate) and not (
        gate.hook.event.moment is Moment.BEFORE and gate.hook.matcher.text.strip(".*")
    ):
        return []
    found = []
    for action in _tools_banned(rule.words) if rule.force is Force.BAN else ():
        response = gate.ask(action) if gate.ask(action).effect.stops else gate.ask_repaired(action)
        found += [Link(gate, action, response)] if response.effect.stops and not response.crashed else []
    return found


@lru_cache(maxsize=16)
def _tools_banned(words: str) -> list[Action]:
    hosts = _HOST.findall(words) if _FETCHING.search(words) else []
    names = [f"WebFetch(domain:{host})" for host in hosts] or cue("tool_names").findall(words)
    return [Action(Act.OTHER, name) for name in names]


def _is_worth_asking(gate: Gate, rule: Rule, violation: Violation, action: Action) -> bool:
    """Evaluating is what costs time, so hooks that can have nothing to say are spared it."""
    if not isinstance(gate, HookGate):
        return True
    if gate.hook.call_for(action) is None or gate.hook.event.moment is Moment.OTHER:
        return False
    plainest, code = violation.plainest, gate.program.code
    is_about_content = action.changes_a_file and plainest.kind is not WitnessKind.EDIT
    if gate.hook.event.moment is not Moment.AFTER:
        return not is_about_content or bool(_READS_CONTENT.search(code))
    if not is_about_content:
        return names_the_action(code, action, rule)
    return not telling_words(f"{violation.topic} {plainest.content}").isdisjoint(quoted_words(code))


def _is_aimed(found: Link, rule: Rule, twins: list[Action]) -> bool:
    gate, action, response, violation = found.gate, found.action, found.response, found.violation
    assert violation is not None

    def is_alike(other: Action) -> bool:
        answer = gate.ask_repaired(other) if response.faults else gate.ask(other)
        return answer.effect is response.effect and _gist(answer, other) == _gist(response, action)

    spares_a_twin = not all(map(is_alike, twins))
    needs_twin = violation.plainest.kind in _ABOUT_CONTENT and not violation.plainest.branch
    if not isinstance(gate, HookGate):
        return spares_a_twin or not needs_twin
    if response.effect is Effect.UNKNOWN:
        return (not response.faults or bool(response.message)) and _may_be_aimed(
            found, gate, rule, spares_a_twin or not twins, is_alike(harmless(action))
        )
    if response.crashed and not response.message:
        return False
    if response.effect is Effect.NOTICED:
        is_specific = not any(map(is_alike, twins)) and not is_alike(harmless(action))
        return is_specific and (response.flaw is not None or _is_about(found, rule))
    if violation.plainest.kind is WitnessKind.COMMIT:
        # Every commit may be refused for some other reason, such as a missing sign-off.
        return spares_a_twin and not is_alike(replace(action, branch="") if action.branch else twins[-1])
    is_gated_anyway = bool(twins) and (needs_twin or action.subject.startswith("git commit"))
    return spares_a_twin or (not is_gated_anyway and not is_alike(harmless(action)))


def _gist(response: Response, action: Action) -> tuple[str, object]:
    """Its reaction, without the action that it may be quoting back."""
    message = response.message
    for echo in (action.subject, name_of(action.subject)):
        message = message.replace(echo, "")
    return message, [(step.path, step.line) for step in response.evidence[-1:]]


def _is_about(found: Link, rule: Rule) -> bool:
    """For a hook that only prints something: whether that is a remark on the violation."""
    is_before = isinstance(found.gate, HookGate) and found.gate.hook.event.moment is Moment.BEFORE
    if (is_before and found.action.act is Act.COMMAND) or (found.violation and found.violation.plainest.content):
        return True
    return not telling_words(_gist(found.response, found.action)[0]).isdisjoint(telling_words(rule.words))


def _may_be_aimed(found: Link, gate: HookGate, rule: Rule, is_specific: bool, is_always_lost: bool) -> bool:
    message = _gist(found.response, found.action)[0]
    if found.violation and found.violation.plainest.kind in _ABOUT_CONTENT:
        return is_specific and not is_always_lost and bool(telling_words(message) & telling_words(rule.words))
    if is_always_lost:
        return names_the_action(gate.program.code, found.action, rule)
    return is_specific and (
        names_the_action(message, found.action, rule) or not found.action.subject.startswith("git commit")
    )
