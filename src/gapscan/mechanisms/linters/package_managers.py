"""A package.json that turns away the wrong package manager."""

import re
from collections.abc import Iterable

from gapscan.mechanisms.answers import NO_TEST, timely
from gapscan.mechanisms.base import Mechanism
from gapscan.model import (
    Answer,
    Control,
    ControlKind,
    Evidence,
    Properties,
    Questions,
    Rule,
    Stage,
    Violation,
    WitnessKind,
    no,
    unknown,
    yes,
)
from gapscan.repo import Node

_MANAGERS = ("npm", "yarn", "pnpm", "bun")
_INSTALLS = ("", "install", "i", "ci", "add")
_ONLY_ALLOW = re.compile(r"\bonly-allow(?:@\S+)? (\w+)\s*(?:$|&&)")


def _refusal(manifest: Node, manager: str) -> tuple[Evidence, Answer] | None:
    """The line that refuses an install with this manager, and the way round it."""
    preinstall = manifest["scripts"]["preinstall"]
    if (allowed := _ONLY_ALLOW.search(preinstall.text)) and allowed[1] != manager:
        return preinstall.evidence(f"only-allow admits {allowed[1]} alone"), no("`--ignore-scripts` skips it")
    wanted = manifest["devEngines"]["packageManager"]
    if manager == "npm" and wanted["name"].text not in ("", "npm") and wanted["onFail"].text in ("", "error"):
        return wanted.evidence(f"devEngines admits {wanted['name'].text} alone"), no("`--force` skips it")
    declared = manifest["packageManager"]
    if manager in ("yarn", "pnpm") and declared.text.partition("@")[0] not in ("", manager):  # npm and bun ignore it
        return declared.evidence(f"packageManager is {declared.text.partition('@')[0]}"), no(
            "a setting skips the check"
        )
    return None


class PackageManagers(Mechanism):
    def controls(self, rule: Rule) -> Iterable[Control]:
        for violation in sorted(rule.violations, key=lambda one: not one.plainest.subject.startswith("npm")):
            manager, action, *_ = [*violation.plainest.subject.split(), "", ""]
            if violation.plainest.kind is WitnessKind.COMMAND and manager in _MANAGERS and action in _INSTALLS:
                # Only the plainest counts: to refuse yarn and let npm in is no door for "use pnpm".
                return self._control(rule, violation, manager)
        return ()

    def _control(self, rule: Rule, violation: Violation, manager: str) -> Iterable[Control]:
        path = self.repo.nearest(rule.file.scope.folder, "package.json")
        refusal = _refusal(self.repo.json(path), manager) if path else None
        if refusal is None:
            return
        at, binding = refusal
        yield Control(
            kind=ControlKind.CODE_GUARD,
            stage=Stage.ACT,
            evidence=(at,),
            questions=Questions(yes(f"{manager} reads it on install", at), yes(at.note, at), binding),
            properties=Properties(
                automatic=yes("it needs no set-up", at),
                timely=timely(Stage.ACT, violation.harm),
                fails_closed=yes("if the check cannot run, the install fails", at),
                complete=unknown(f"only installs are checked, and no other use of {manager}", at),
                tested=NO_TEST,
                explains=yes("the refusal names the right package manager", at),
            ),
            stopped=(str(violation.plainest),),
        )
