"""What gapscan talks about. Everything here is frozen and does no I/O."""

from gapscan.model.controls import (
    Answer,
    Basis,
    Control,
    ControlKind,
    Evidence,
    Properties,
    Questions,
    Truth,
    Verdict,
    no,
    unknown,
    yes,
)
from gapscan.model.errors import GapscanError
from gapscan.model.reports import Finding, Guard, NotRead, Origin, Report, Shortcut
from gapscan.model.rules import Force, InstructionFile, Rule, Scope, Stakes
from gapscan.model.witnesses import Stage, Violation, Witness, WitnessKind

__all__ = [
    "Answer",
    "Basis",
    "Control",
    "ControlKind",
    "Evidence",
    "Finding",
    "Force",
    "GapscanError",
    "Guard",
    "InstructionFile",
    "NotRead",
    "Origin",
    "Properties",
    "Questions",
    "Report",
    "Rule",
    "Scope",
    "Shortcut",
    "Stage",
    "Stakes",
    "Truth",
    "Verdict",
    "Violation",
    "Witness",
    "WitnessKind",
    "no",
    "unknown",
    "yes",
]
