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
from gapscan.model.gaps import Gap
from gapscan.model.gates import Acceptance, FailOn, Failure, Gate, Requirement
from gapscan.model.reports import Finding, Guard, NotRead, Origin, Report, Shortcut
from gapscan.model.rules import Force, InstructionFile, Rule, Scope, Stakes
from gapscan.model.witnesses import Stage, Violation, Witness, WitnessKind

__all__ = [
    "Acceptance",
    "Answer",
    "Basis",
    "Control",
    "ControlKind",
    "Evidence",
    "FailOn",
    "Failure",
    "Finding",
    "Force",
    "Gap",
    "GapscanError",
    "Gate",
    "Guard",
    "InstructionFile",
    "NotRead",
    "Origin",
    "Properties",
    "Questions",
    "Report",
    "Requirement",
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
