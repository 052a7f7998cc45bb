"""What an agent is pre-approved to do, in a terminal or in a CI job, that undercuts a rule."""

import re
from collections.abc import Callable, Iterator, Sequence

from msgspec import Struct
from msgspec.structs import replace

from gapscan.mechanisms.agents.actions import Act, Action
from gapscan.mechanisms.agents.hook_gates import HookGate
from gapscan.mechanisms.agents.permissions.claude_rules import ToolRule
from gapscan.mechanisms.agents.profiles import Profile, habits, profiles
from gapscan.mechanisms.agents.setup import Setup
from gapscan.mechanisms.agents.sources import Source
from gapscan.model import Basis, Evidence, Finding, Force, Rule, Stage, Verdict, WitnessKind
from gapscan.repo import Node, Repo

_TOKEN = re.compile(r'--(?P<flag>[\w-]++)|"(?P<key>\w++)"\s*+:|(?P<tool>\w++)(?:\((?P<pattern>[^()]*+)\))?')


class Grant(Struct, frozen=True):
    agent: Profile
    text: str
    at: Evidence
    admits: Callable[[Action], bool]
    place: str = ""  # "in this CI job"; empty for a terminal
    source: Source | None = None


def broad_grants(setup: Setup, rules: Sequence[Rule]) -> Iterator[Finding]:
    grants = [*_in_settings(setup), *_in_workflows(setup.repo)]
    unenforced = _banned_commands(rules) if grants else {}
    any_code = [Action(Act.COMMAND, line) for line in habits()["grants"]["any_code"]]
    for grant in grants:
        told = [(action, rule) for action, rule in unenforced.items() if _is_told(grant, rule)]
        banned = next(((action, rule) for action, rule in told if _lets_through(setup, grant, action)), None)
        opener = next((one for one in any_code if _is_standing(grant) and _lets_through(setup, grant, one)), None)
        lead = f"`{grant.text}` lets {grant.agent.title}{grant.place} run"
        if opener:
            message = f"{lead} `{opener.subject}` without asking, and so get round any rule about commands or files."
            yield _finding("any-code", grant, message, "Allow only the exact commands that it needs.")
        elif banned:
            action, rule = banned
            message = f"{lead} `{action.subject}` without asking, which {rule.path}:{rule.line} forbids."
            finding = _finding("banned-command", grant, message, "Narrow it, or deny that command.")
            # A ban that was read from a code span alone may hold only in some circumstances.
            basis = Basis.TRACED if any(violation.topic for violation in rule.violations) else Basis.INFERRED
            yield replace(finding, basis=basis, related=(Evidence(rule.path, rule.line, rule.words),))


def _finding(cause: str, grant: Grant, message: str, fix: str) -> Finding:
    return Finding(f"broad-grant/{cause}", grant.at.path, grant.at.line, grant.text, message, fix)


def _is_standing(grant: Grant) -> bool:
    """A skill's grant lasts for one turn, which a person asked for."""
    return grant.source is None or not grant.source.within or bool(grant.source.folder)


def _is_told(grant: Grant, rule: Rule) -> bool:
    if grant.source:
        return grant.source.governs(rule) and (rule.file.standing or not _is_standing(grant))
    return rule.path == grant.at.path or (rule.file.standing and grant.agent.name in rule.file.agents)


def _banned_commands(rules: Sequence[Rule]) -> dict[Action, Rule]:
    return {
        Action(Act.COMMAND, witness.subject, branch=witness.branch): rule
        for rule in reversed(rules)
        for violation in rule.violations
        if violation.plainest.kind is WitnessKind.COMMAND and (violation.topic or rule.force is Force.BAN)
        for witness in (violation.plainest, *(violation.variants if rule.verdict is Verdict.DOOR else ()))
    }


def _lets_through(setup: Setup, grant: Grant, action: Action) -> bool:
    gates = (
        gate
        for gate in setup.gates
        if gate.stage is Stage.ACT and gate.source.profile is grant.agent and not gate.source.within
    )
    gates = (gate for gate in gates if not (isinstance(gate, HookGate) and gate.surely_ignores(action)))
    return grant.admits(action) and not any(gate.ask(action).effect.stops for gate in gates)


def _in_settings(setup: Setup) -> Iterator[Grant]:
    for permits in setup.lists:
        source = permits.source
        for permit in permits.grants() if not source.is_managed and source.path in setup.repo.store.paths else ():
            if not permit.is_default:
                yield Grant(source.profile, permit.text, permit.at, permit.covers, source=source)


def _in_workflows(repo: Repo) -> Iterator[Grant]:
    agents = [profile for profile in profiles().values() if profile.section("ci")]
    for path in repo.glob(".github/workflows/*.{yml,yaml}"):
        text = repo.text(path) or ""
        for profile in (profile for profile in agents if profile.section("ci")["program"] in text):
            for step in (step for _, job in repo.yaml(path)["jobs"].items() for step in job["steps"]):
                yield from _in_step(profile, step)


def _in_step(profile: Profile, step: Node) -> Iterator[Grant]:
    spec = profile.section("ci")
    if step["uses"].text.partition("@")[0] in spec.get("actions", ()):
        inputs = [(key, node) for key, node in step["with"].items() if not re.search("prompt|instructions", key)]
    elif re.search(rf"(?:^|[\s|&;]){spec['program']}\s+(?:-|exec\b)", step["run"].text):
        inputs = [("run", step["run"])]
    else:
        return
    for key, node in inputs:
        is_granting = key in spec.get("grant_keys", ())
        for number, line in enumerate(node.text.splitlines(), node.text_line or node.line):
            at = Evidence(node.path, number)
            for flag in spec["open_flags"]:
                if re.search(rf"{flag}(?![\w-])", line) and not line.lstrip().startswith("#"):
                    yield Grant(profile, flag, at, lambda _: True, " in this CI job")
            for token in _TOKEN.finditer(line) if "grant_tool" in spec else ():
                if name := token["flag"] or token["key"]:
                    is_granting = name in spec["grant_keys"]
                elif is_granting and token["tool"] == spec["grant_tool"]:
                    yield _tool_grant(profile, token[0], token["pattern"] or "", at)


def _tool_grant(profile: Profile, text: str, pattern: str, at: Evidence) -> Grant:
    is_prefix = pattern and profile.section("ci").get("grants_are_prefixes")
    rule = ToolRule("Bash", f"{pattern} *" if is_prefix else pattern)
    return Grant(profile, text, at, lambda action: rule.covers(action, "allow"), " in this CI job")
