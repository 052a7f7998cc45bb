"""What an agent makes of a hook's exit code and output."""

import json
from collections.abc import Iterator, Sequence
from typing import Any

from msgspec.structs import replace

from gapscan.evaluate.values import HOLE, is_known, shown
from gapscan.evaluate.world import ROOT, Outcome
from gapscan.knowledge import Table
from gapscan.mechanisms.agents.hooks import Hook
from gapscan.mechanisms.agents.profiles import Moment, cue
from gapscan.mechanisms.agents.responses import Effect, Fault, Response
from gapscan.model import Evidence

MOST_OUTPUT = 20_000
MOST_EVIDENCE = 6

_MESSAGE_KEYS = ("reason", "message", "context", "error")


def _document(text: str) -> Table | None:
    try:
        value = json.loads(text[:MOST_OUTPUT]) if text.lstrip().startswith("{") else None
    except ValueError, RecursionError:
        return None
    return value if isinstance(value, dict) else None


def _answer(hook: Hook, outcome: Outcome) -> str:
    """The text in which the agent looks for JSON."""
    return outcome.stdout if outcome.stdout.strip() or not hook.options.get("json_on_stderr") else outcome.stderr


def _holds(document: Table, dotted: str, wanted: Any) -> bool:
    value: Any = document
    for key in dotted.split("."):
        value = value.get(key) if isinstance(value, dict) else None
    return bool(value) if wanted == "*" else type(value) is type(wanted) and value == wanted


def _fits(reply: Table, outcome: Outcome, document: Table | None) -> bool:
    if outcome.status not in reply.get("status", (outcome.status,)) or outcome.status in reply.get("status_not", ()):
        return False
    if "json" in reply:
        return (
            document is not None
            and all(_holds(document, key, wanted) for key, wanted in reply["json"].items())
            and all(key in reply.get("only_keys", (key,)) for key in document)
        )
    match reply.get("text"):
        case "stderr":
            return bool(outcome.stderr.strip())
        case "either":
            return bool(outcome.stderr.strip() or outcome.stdout.strip())
        case "buried-refusal":
            return document is None and bool(cue("refusal_json").search(outcome.stdout[:MOST_OUTPUT]))
    return True


def decision(hook: Hook, outcome: Outcome) -> Effect:
    """Refused, asked, allowed or unknown, by the agent's own rules, whenever the event fires."""
    answer = _answer(hook, outcome)
    document = _document(answer)
    if outcome.status is None:
        endings = {decision(hook, replace(outcome, status=status)) for status in (0, 1, 2)}
        return endings.pop() if len(endings) == 1 else Effect.UNKNOWN
    for reply in hook.event.replies:
        if _fits(reply, outcome, document):
            return Effect(reply["effect"])
    if hook.fails_closed and _is_failure(hook, outcome, document):
        return Effect.REFUSED
    could_be_json = answer.lstrip().startswith((HOLE, "{")) and not is_known(answer)
    is_open = document is None or any(HOLE in str(value) for value in _decisions(document))
    return Effect.UNKNOWN if could_be_json and is_open else Effect.ALLOWED


def _decisions(document: Table) -> Iterator[Any]:
    for key, value in document.items():
        if isinstance(value, dict):
            yield from _decisions(value)
        elif key.lower().endswith(("decision", "permission", "behavior")):
            yield value


def _is_failure(hook: Hook, outcome: Outcome, document: Table | None) -> bool:
    is_unsupported = document is not None and bool(cue("refusal_json").search(outcome.stdout[:MOST_OUTPUT]))
    return outcome.status != 0 or (is_unsupported and bool(hook.options["fail_closed"].get("covers_bad_json")))


def _texts(document: Table) -> Iterator[str]:
    for key, value in document.items():
        if isinstance(value, dict):
            yield from _texts(value)
        elif isinstance(value, str) and key.lower().endswith(_MESSAGE_KEYS):
            yield value


def _message(outcome: Outcome) -> str:
    pieces = []
    for text in (outcome.stderr, outcome.stdout):
        document = _document(text)
        pieces += list(_texts(document)) if document is not None else [text[:MOST_OUTPUT]]
    message = " ".join(" ".join(pieces).split()).replace(f"{ROOT}/", "")
    return shown(message) if message.replace(HOLE, "").strip() else ""


def _in_place(hook: Hook, step: Evidence) -> Evidence:
    """A script inside a JSON string stands on one line, however many it has."""
    return replace(step, line=hook.at.line) if step.path == hook.at.path and step.path.endswith(".json") else step


def _flaw(hook: Hook, outcome: Outcome, message: str) -> Fault | None:
    """Why what was plainly meant as a refusal is none."""
    at, title = _in_place(hook, outcome.trace[-1]) if outcome.trace else hook.at, hook.profile.title
    fix = f"To refuse, {hook.event.refusal}."
    # After the act nothing could refuse, and `continue` has a meaning of its own when the agent stops.
    could_refuse = hook.event.moment is not Moment.AFTER and not (
        hook.event.moment is Moment.STOP and '"continue"' in outcome.stdout
    )
    if cue("refusal_json").search((outcome.stdout + outcome.stderr)[:MOST_OUTPUT]):
        note = f"the hook prints a refusal in a form that {title} does not act on"
        return Fault("refusal-shape", replace(at, note=note), hook.name, fix, certain=could_refuse)
    is_alarming = bool(cue("blocking").search(message[:60])) and not cue("advisory").search(message)
    if outcome.status or is_alarming:
        note = f"the hook objects and exits {outcome.status}, which {title} does not take as a refusal"
        is_meant = is_alarming or outcome.status == 2 or not cue("advisory").search(message)
        return Fault("exit-code", replace(at, note=note), hook.name, fix, certain=could_refuse and is_meant)
    return None


def response_to(hook: Hook, outcome: Outcome) -> Response:
    """One path through the hook."""
    effect, message = decision(hook, outcome), _message(outcome)
    evidence, flaw = outcome.trace[-MOST_EVIDENCE:], None
    if effect is Effect.UNKNOWN:
        evidence += outcome.guesses[-1:]
    elif outcome.crash:
        evidence += (outcome.crash,)
    elif not effect.stops and outcome.status is not None:
        flaw = _flaw(hook, outcome, message)
    evidence = tuple(_in_place(hook, step) for step in evidence)
    if effect.stops and (too_late := _why_not_waited_for(hook)):
        effect, flaw = Effect.NOTICED, too_late
    elif effect is Effect.ALLOWED and not outcome.crash and (flaw or message):
        effect = Effect.NOTICED
    elif effect is Effect.UNKNOWN and _why_not_waited_for(hook):
        effect = Effect.NOTICED if message else Effect.ALLOWED
    is_unheard = hook.options.get("reason_on_stderr") and outcome.status == 2 and not outcome.stderr.strip()
    return Response(effect, evidence, message, (), flaw, outcome.unset, outcome.crash is not None, not is_unheard)


def _why_not_waited_for(hook: Hook) -> Fault | None:
    if hook.event.moment is Moment.AFTER:
        at = replace(hook.at, note=f"{hook.event.name} runs after the act, so the hook can only report it")
        return Fault(
            "too-late", at, hook.name, "Make the same check in a hook that runs before the act.", certain=False
        )
    if key := hook.background_key:
        at = hook.handler[key].evidence(f"`{key}` lets the call go ahead without waiting for the hook's answer")
        return Fault("async", at, hook.name, f"Remove `{key}`.", certain=hook.event.moment is Moment.BEFORE)
    return None


def merged(hook: Hook, outcomes: Sequence[Outcome]) -> Response:
    """All the paths as one answer: unknown where they disagree about whether the action is stopped."""
    responses = [response_to(hook, outcome) for outcome in outcomes]
    unset = frozenset().union(*(response.unset for response in responses))
    effects = {response.effect for response in responses}
    if all(effect.stops for effect in effects) or effects <= {Effect.NOTICED, Effect.ALLOWED}:
        return replace(max(responses, key=lambda response: response.effect.weakness), unset=unset)
    strongest, outcome = min(zip(responses, outcomes, strict=True), key=lambda pair: pair[0].effect.weakness)
    lost = [_in_place(hook, step) for step in outcome.guesses[-1:] if strongest.effect.stops]
    return replace(strongest, effect=Effect.UNKNOWN, evidence=(*strongest.evidence, *lost), unset=unset, flaw=None)
