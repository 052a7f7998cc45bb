"""Every gate that a repo sets up for its agents."""

import re
from collections.abc import Iterator
from functools import cached_property

from msgspec import Struct
from msgspec.structs import replace

from gapscan.mechanisms.agents.effort import Effort
from gapscan.mechanisms.agents.gates import Gate
from gapscan.mechanisms.agents.hook_gates import HookGate
from gapscan.mechanisms.agents.hooks import Hook, read_hooks
from gapscan.mechanisms.agents.permissions.formats import READERS
from gapscan.mechanisms.agents.permissions.ignore_files import read_ignore_file
from gapscan.mechanisms.agents.permissions.lists import PermitList
from gapscan.mechanisms.agents.profiles import Moment, Profile, profiles
from gapscan.mechanisms.agents.responses import Fault
from gapscan.mechanisms.agents.scripts import unregistered
from gapscan.mechanisms.agents.sources import Source, read_sources
from gapscan.mechanisms.base import Survey
from gapscan.model import Evidence
from gapscan.repo import Node, Repo

_GUARDS_CALLS = re.compile(r"tool_input\W{1,16}(?:get\W{2})?(?:command|file_path)")
_KNOWS_EVENTS = re.compile("hook_event_name|transcript|prompt|stop_hook|argv|session_id|git (?:diff|status)")


class Setup(Struct, eq=False, dict=True):
    repo: Repo
    effort: Effort
    hooks: list[HookGate]
    lists: list[PermitList]

    @cached_property
    def gates(self) -> list[Gate]:
        return [*self.lists, *self.hooks]

    @cached_property
    def agents(self) -> list[Profile]:
        """Those that the repo has files for."""
        return [profile for profile in profiles().values() if profile.is_used_in(self.repo)]


def read_setup(survey: Survey) -> Setup:
    repo, effort = survey.repo, Effort()
    by_agent = [read_sources(repo, profile, survey.managed_settings) for profile in profiles().values()]
    sources = [source for own in by_agent for source in own]
    hooks = [HookGate(hook, repo, effort) for own in by_agent for hook in read_hooks(own)]
    hooks = [_under_its_own_event(gate, hooks) for gate in hooks]
    lists = [READERS[source.spec["permissions"]](source) for source in sources if "permissions" in source.spec]
    code = "\n".join(gate.program.code for gate in hooks)
    lists += filter(None, (read_ignore_file(repo, profile, code) for profile in profiles().values()))
    settings = "\n".join(_settings_text(repo, source) for source in sources)
    for profile in profiles().values():
        strays = [*unregistered(repo, profile, f"{code}\n{settings}"), *_code_plugins(repo, profile)]
        hooks += [HookGate(hook, repo, effort) for hook in strays]
    return Setup(repo, effort, hooks, [permits for permits in lists if permits.permits or permits.other_faults])


def _under_its_own_event(gate: HookGate, gates: list[HookGate]) -> HookGate:
    """A guard on tool calls that is registered under an event with no call, moved to where it would work."""
    hook, code = gate.hook, gate.program.code
    if hook.event.calls or not _GUARDS_CALLS.search(code) or "exit" not in code or _KNOWS_EVENTS.search(code):
        return gate
    meant = hook.profile.first_event(Moment.BEFORE)
    if meant is None or any(other.hook.event.calls and other.hook.command == hook.command for other in gates):
        return gate
    at = replace(hook.at, note=f"the script examines a tool call, and {hook.event.name} carries none")
    fault = Fault("wrong-event", at, hook.event.name, f"Register it under `{meant.name}`.")
    return HookGate(
        replace(hook, event=meant, matcher=Node(at.path, at.line), faults=[*hook.faults, fault]),
        gate.repo,
        gate.evaluations.effort,
    )


def _settings_text(repo: Repo, source: Source) -> str:
    """Where a script could be registered. Naming it in a permission does not run it."""
    if not source.document.is_mapping:
        return "" if source.spec.get("syntax") == "front-matter" else repo.text(source.path) or ""
    return str([node.plain() for key, node in source.document.items() if key not in ("permissions", "description")])


def _code_plugins(repo: Repo, profile: Profile) -> Iterator[Hook]:
    spec, event = profile.section("code_plugins"), profile.event("plugin")
    for path in repo.glob(spec["glob"]) if spec else ():
        code = repo.text(path, vital=True) or ""
        if event and spec["entry"] in code and "throw" in code:
            nothing = Node(path, 1)
            at = Evidence(path, code.count("\n", 0, code.index(spec["entry"])) + 1, spec["entry"])
            yield Hook(Source(profile, {}, nothing), event, nothing, nothing, code, at, kind="plugin")
