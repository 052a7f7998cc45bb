"""A package.json that turns away the wrong package manager."""

import re
from collections.abc import Iterable

from gapscan.mechanisms.answers import NO_TEST, timely
from gapscan.mechanisms.base import Mechanism
from gapscan.mechanisms.linters.restrictions import cued
from gapscan.model import (
    Answer,
    Control,
    ControlKind,
    Evidence,
    Properties,
    Questions,
    Rule,
    Stage,
    Witness,
    WitnessKind,
    no,
    unknown,
    yes,
)
from gapscan.prose.witnesses.sides import sides_of
from gapscan.repo import Node, Repo, folder_of, join

_MANAGERS = ("npm", "yarn", "pnpm", "bun")
_INSTALLS = ("", "install", "i", "ci", "add")
_ONLY_ALLOW = re.compile(r"\bonly-allow(?:@\S+)? (\w+)\s*(?:$|&&)")
_OTHER_MANAGER = re.compile(r"\b(?:pnpm|yarn|bun)\b", re.IGNORECASE)
_WHO_RUNS = re.compile(r"npm_execpath|npm_config_user_agent")
_TESTED_MANAGER = re.compile(
    r"""(?:[/^*]|(?:With|includes|indexOf|match)\(\\?["']|grep(?: -\w+)* ["']?)(p?npm|yarn|bun)\b"""
)
_EXITS = re.compile(r"exit[( ]1|\bthrow\b|exitCode = 1")
ENGINE_STRICT = re.compile(r"^engine-strict ?= ?true", re.MULTILINE)
_NO_VERSION = re.compile(r"[A-Za-z][A-Za-z _-]{3,}|< ?0[.0]*|>= ?9{2,}[.\d]*")


def _own_test(repo: Repo, preinstall: Node, manager: str) -> bool:
    """Whether the script asks which manager started it, names only another, and can exit with an error."""
    paths = (join(folder_of(preinstall.path), word) for word in preinstall.text.split())
    text = " ".join([preinstall.text, *(repo.text(path) or "" for path in paths if repo.is_file(path))])
    tested = _TESTED_MANAGER.findall(text)
    return bool(_WHO_RUNS.search(text) and _EXITS.search(text) and tested) and manager not in tested


def _refusal(repo: Repo, manifest: Node, manager: str) -> tuple[Evidence, Answer] | None:
    """The line that refuses an install with this manager, and the way round it."""
    preinstall = manifest["scripts"]["preinstall"]
    if (allowed := _ONLY_ALLOW.search(preinstall.text)) and allowed[1] != manager:
        return preinstall.evidence(f"only-allow admits {allowed[1]} alone"), no("`--ignore-scripts` skips it")
    if "|| true" not in preinstall.text and _own_test(repo, preinstall, manager):
        return preinstall.evidence(f"the preinstall script turns {manager} away"), no("`--ignore-scripts` skips it")
    wanted = manifest["devEngines"]["packageManager"].entries()
    names = [entry["name"].text for entry in wanted]
    if manager == "npm" and any(names) and "npm" not in names and wanted[-1]["onFail"].text in ("", "error"):
        return wanted[0].evidence(f"devEngines admits {names[0]} alone"), no("`--force` skips it")
    engine = manifest["engines"][manager]
    is_strict = manager != "npm" or ENGINE_STRICT.search(repo.text(join(folder_of(manifest.path), ".npmrc")) or "")
    if is_strict and _NO_VERSION.fullmatch(engine.text):
        return engine.evidence(f"no version of {manager} satisfies `engines`"), no("a setting skips the check")
    declared = manifest["packageManager"]
    name = declared.text.partition("@")[0]
    if manager in ("yarn", "pnpm") and name not in ("", manager):  # npm and bun ignore it
        return declared.evidence(f"packageManager is {name}"), no("a setting skips the check")
    return None


def _wrong_install(rule: Rule) -> str:
    """The plainest install that breaks the rule: to refuse yarn and let npm in is no door for "use pnpm"."""
    for violation in sorted(rule.violations, key=lambda one: not one.plainest.subject.startswith("npm")):
        manager, action, *_ = [*violation.plainest.subject.split(), "", ""]
        if violation.plainest.kind is WitnessKind.COMMAND and manager in _MANAGERS and action in _INSTALLS:
            return violation.plainest.subject
    return "npm install" if _OTHER_MANAGER.search(rule.words) and cued("one_manager", sides_of(rule).wanted) else ""


def refusing_install(reader: str, at: Evidence, binding: Answer, stopped: str) -> Control:
    return Control(
        kind=ControlKind.CODE_GUARD,
        stage=Stage.ACT,
        evidence=(at,),
        questions=Questions(yes(f"{reader} reads it before it starts", at), yes(at.note, at), binding),
        properties=Properties(
            automatic=yes("it needs no set-up", at),
            timely=timely(Stage.ACT, Stage.ACT),
            fails_closed=yes("if the check cannot run, the command fails", at),
            complete=unknown("only installs and builds are checked", at),
            tested=NO_TEST,
            explains=yes("the refusal names what is wanted", at),
        ),
        stopped=(stopped,),
    )


class PackageManagers(Mechanism):
    def controls(self, rule: Rule) -> Iterable[Control]:
        install = _wrong_install(rule)
        manager = install.partition(" ")[0]
        path = install and self.repo.nearest(rule.file.scope.folder, "package.json")
        refusal = _refusal(self.repo, self.repo.json(path), manager) if path else None
        if refusal:
            yield refusing_install(manager, *refusal, str(Witness(WitnessKind.COMMAND, install)))
