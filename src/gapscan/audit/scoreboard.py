"""Rules counted by the strongest layer that holds them."""

from collections import Counter

from gapscan.model import Control, ControlKind, Report, Rule, Stage, Verdict

LAYERS = {
    "code": "code guards and parsers",
    "interface": "the single interface",
    "interceptors": "agent and git hooks",
    "ci": "CI",
    "prose": "prose alone",
}


def _layer(control: Control) -> str:
    if control.stage is Stage.RUN:
        return (
            "code"
            if control.kind in (ControlKind.CODE_GUARD, ControlKind.PARSER) and not _is_task(control)
            else "interface"
        )
    return "ci" if control.stage is Stage.MERGE else "interceptors"


def _is_task(control: Control) -> bool:
    return control.evidence[-1].path.lower().endswith(("makefile", ".mk", "justfile", "package.json", "taskfile.yml"))


def layer_of(rule: Rule) -> str:
    layers = {_layer(control) for control in rule.controls if control.verdict is Verdict.DOOR}
    return next((layer for layer in LAYERS if layer in layers), "prose")


def scoreboard(report: Report) -> dict[str, int]:
    """Strongest layer first. Judgment rules are left out, as they are of the gap."""
    counts = Counter(layer_of(rule) for rule in report.standing if rule.verdict is not Verdict.JUDGMENT)
    return {layer: counts[layer] for layer in LAYERS}
