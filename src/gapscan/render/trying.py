"""The answers of `gapscan try`, as text or JSON."""

import json
from collections.abc import Sequence
from typing import Any

from gapscan.mechanisms.agents.trying import GateAnswer, Trial
from gapscan.model import NotRead
from gapscan.render.safety import one_line, safe
from gapscan.render.screen import Screen

_MEANINGS = {"refused": "door", "asked": "door", "allowed": "sign", "unknown": "unknown"}


def _answer_as_json(answer: GateAnswer) -> dict[str, Any]:
    return {
        "agent": answer.agent.name,
        "kind": answer.kind,
        "outcome": answer.outcome,
        "observed": answer.observed,
        "message": safe(answer.message),
        "fix": safe(answer.fix),
        "evidence": [{"path": step.path, "line": step.line, "note": safe(step.note)} for step in answer.evidence],
    }


def render_json(trials: Sequence[Trial], not_read: Sequence[NotRead]) -> str:
    actions = [
        {
            "action": trial.action.act,
            "subject": trial.action.subject,
            "outcomes": {agent.name: trial.outcome_for(agent) for agent in trial.agents},
            "answers": [_answer_as_json(answer) for answer in trial.answers],
        }
        for trial in trials
    ]
    skipped = [{"path": one.path, "why": safe(one.why)} for one in not_read]
    return json.dumps({"actions": actions, "not_read": skipped}, indent=2) + "\n"


def _show_answer(screen: Screen, answer: GateAnswer) -> None:
    screen.add(f"    {answer.kind}: {answer.outcome}{' (observed)' if answer.observed else ''}")
    for step in answer.evidence:
        screen.paragraph(step.note, f"      {one_line(step.path)}:{step.line}  ", 8, most_lines=2, dim=True)
    for label, text in (("says", answer.message), ("fix", answer.fix)):
        if text:
            screen.paragraph(text, f"      {label}: ", 8, most_lines=3)


def render_text(trials: Sequence[Trial], not_read: Sequence[NotRead], *, colour: bool, width: int) -> str:
    screen = Screen(colour, width)
    for trial in trials:
        screen.heading(one_line(str(trial.action), width))
        if not trial.agents:
            screen.add("  Nothing would stop it: the repo has no files for any agent that gapscan knows.")
        for agent in trial.agents:
            outcome = trial.outcome_for(agent)
            answers = [answer for answer in trial.answers if answer.agent is agent]
            remark = "" if answers else "; no hook or permission of this repo looks at it"
            screen.add(f"  {agent.title}: {screen.styled(outcome, _MEANINGS[outcome], bold=True)}{remark}")
            for answer in answers:
                if answer.outcome is outcome or answer.fix:
                    _show_answer(screen, answer)
    if not_read:
        screen.heading("Not read")
    for one in not_read:
        screen.paragraph(one.why, f"  {one_line(one.path)}: ", 4)
    return str(screen)
