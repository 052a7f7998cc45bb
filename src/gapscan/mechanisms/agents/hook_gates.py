"""Asking one hook about actions. Each question is evaluated once."""

import json
import re
from collections.abc import Callable, Iterator
from functools import cached_property

from msgspec.structs import replace

from gapscan.knowledge import Table
from gapscan.mechanisms.agents import matchers
from gapscan.mechanisms.agents.actions import Act, Action, any_action, harmless
from gapscan.mechanisms.agents.aims import words_in
from gapscan.mechanisms.agents.effort import Effort
from gapscan.mechanisms.agents.evaluations import Evaluations
from gapscan.mechanisms.agents.events import Handover, as_json, handover
from gapscan.mechanisms.agents.gates import Gate
from gapscan.mechanisms.agents.hooks import Hook
from gapscan.mechanisms.agents.permissions.claude_rules import rules_in
from gapscan.mechanisms.agents.profiles import Moment
from gapscan.mechanisms.agents.repairs import Repair, Repairs
from gapscan.mechanisms.agents.replies import merged, response_to
from gapscan.mechanisms.agents.responses import ALLOWED, Effect, Fault, Response
from gapscan.mechanisms.agents.scripts import Program, data_files, program_of
from gapscan.mechanisms.agents.shell_lines import before_fallback
from gapscan.model import ControlKind, Guard, Stage
from gapscan.repo import Repo

LONGEST_EXPLORED = 12_000  # characters of code; a larger parser of commands gets lost on an unknown one

_JUDGES = {"model": "a model", "remote": "a server outside the repo", "plugin": "a plugin that gapscan does not follow"}

Change = Callable[[Handover], Handover]


class HookGate(Gate):
    kind = ControlKind.AGENT_HOOK

    def __init__(self, hook: Hook, repo: Repo, effort: Effort) -> None:
        self.hook, self.repo, self.source = hook, repo, hook.source
        self.evaluations = Evaluations(hook, repo, effort)
        self._responses: dict[tuple[Action, bool], Response] = {}
        self._ignores: dict[tuple[Act, str, str, frozenset[str]], bool] = {}

    @cached_property
    def program(self) -> Program:
        return program_of(self.hook, self.repo)

    @cached_property
    def repairs(self) -> list[Repair]:
        is_repairable = self.hook.kind == "command" and not self.source.is_borrowed
        return list(Repairs(self.hook, self.program, self.repo)) if is_repairable else []

    @cached_property
    def lacks_its_input(self) -> Repair | None:
        """For a hook that reads a variable that is never set, and has no other way to learn of the call."""
        unset = (repair for repair in self.repairs if repair.fault.cause == "unset-variable")
        repair = next((repair for repair in unset if "_" in repair.fault.subject), None)
        return None if Repairs(self.hook, self.program, self.repo).reads_stdin else repair

    @cached_property
    def acts_of_interest(self) -> frozenset[Act]:
        """Those that reach it, or were meant to."""
        if self.hook.event.moment is Moment.OTHER:
            return frozenset()
        return frozenset((*self.hook.acts(), *(act for act in Act if self._wrong_matcher(Action(act)))))

    @cached_property
    def reads_content(self) -> bool:
        return bool(re.search("content|new_str|file_text|patch", self.program.code, re.IGNORECASE))

    @property
    def stage(self) -> Stage:
        return Stage.AFTER if self.hook.event.moment is Moment.AFTER else Stage.ACT

    @property
    def never_runs(self) -> tuple[Fault, ...]:
        return (*self.source.faults, *self.hook.faults)

    @property
    def wiring_faults(self) -> tuple[Fault, ...]:
        return (*self.never_runs, *self.program.faults)

    def faults(self) -> Iterator[Fault]:
        yield from self.source.faults
        is_guard = self.hook.event.moment not in (Moment.AFTER, Moment.OTHER)
        yield from (replace(fault, matters=is_guard) for fault in (*self.hook.faults, *self.program.faults))

    def guards(self) -> Iterator[Guard]:
        hook = self.hook
        if hook.event.moment is not Moment.OTHER and not self.source.is_borrowed:
            name = f"{hook.profile.title} {hook.event.name} hook `{hook.name}`"
            yield Guard(self.kind, self.stage, name, hook.at.path, hook.at.line)

    # Evaluating

    def respond(self, given: Handover) -> Response:
        hook = self.hook
        if hook.kind != "command":
            judge = _JUDGES[hook.kind]
            effect = Effect.ALLOWED if self.stage is Stage.AFTER else Effect.UNKNOWN
            return Response(effect, (replace(hook.at, note=f"{judge} decides"),))
        response = merged(hook, self.evaluations.of(given))
        return replace(response, evidence=(hook.at, *response.evidence))

    def handover(self, action: Action, *, repaired: bool = False) -> Handover | None:
        """None if the hook is not called for the action."""
        call = self.hook.call_for(action)
        if call is None or not (self._is_reached(action, call) or (repaired and self._is_meant_for(action))):
            return None
        given = handover(self.hook, self.program.repaired if repaired else self.program.command, action, call)
        return replace(given, all_executable=repaired and bool(self.program.faults))

    def _is_reached(self, action: Action, call: Table) -> bool:
        return self.hook.is_matched(action, call) and self.hook.meets_condition(action)

    def paths(self, act: Act, change: Change = lambda given: given) -> list[Response]:
        """Every way in which it can answer an action of this kind, with its wiring put right."""
        action = any_action(act)
        call = self.hook.call_for(action)
        if call is None or self.hook.kind != "command":
            return []
        if act is Act.COMMAND and len(self.program.code) > LONGEST_EXPLORED:
            return [Response(Effect.UNKNOWN, (self.hook.at,))]
        given = replace(handover(self.hook, self.program.repaired, action, call), all_executable=True)
        return [response_to(self.hook, outcome) for outcome in self.evaluations.of(change(given))]

    # Asking

    def ask(self, action: Action) -> Response:
        return self._once(action, is_repaired=False)

    def ask_repaired(self, action: Action) -> Response:
        return self._once(action, is_repaired=True)

    def _once(self, action: Action, *, is_repaired: bool) -> Response:
        if (response := self._responses.get((action, is_repaired))) is None:
            declined = self.evaluations.declined
            response = self._repaired(action) if is_repaired else self._as_wired(action)
            if self.evaluations.declined == declined:  # else a rule that matters more may get a real answer
                self._responses[action, is_repaired] = response
        return response

    @cached_property
    def text(self) -> str:
        hook = self.hook
        data = (self.repo.text(path) or "" for path in data_files(self.repo, self.program))
        return " ".join((self.program.code, hook.condition.text, hook.matcher.text, *data)).lower()

    def mentions_most_of(self, action: Action) -> bool:
        words = words_in((action.reaches or action).subject)
        return sum(map(self._mentions, words)) * 2 > len(words)

    def surely_ignores(self, action: Action) -> bool:
        """Once a scan has become costly, actions of which the hook's text holds the same words share one answer."""
        if not self.evaluations.effort.is_sparing:
            return False
        words = words_in(action.subject)
        key = (action.act, action.branch, action.content, frozenset(filter(self._mentions, words)))
        if key not in self._ignores:
            declined, effects = self.evaluations.declined, {self.ask(action).effect, self.ask_repaired(action).effect}
            if self.evaluations.declined > declined:
                return not self.mentions_most_of(action)
            is_lost_anyway = Effect.UNKNOWN in effects and len(key[-1]) < min(2, len(words))
            self._ignores[key] = effects == {Effect.ALLOWED} or is_lost_anyway
        return self._ignores[key]

    def _as_wired(self, action: Action) -> Response:
        never_starts = any(fault.cause in ("unset-variable", "line-endings") for fault in self.program.faults)
        given = None if self.never_runs or never_starts else self.handover(action)
        if given is None:
            return ALLOWED
        response = self._in_any_form(action, given)
        if self.hook.event.moment is Moment.PROMPT and response.effect.stops:
            note = "it is asked only if the agent was about to prompt, which depends on the user's mode"
            return replace(
                response, effect=Effect.UNKNOWN, evidence=(*response.evidence, replace(self.hook.at, note=note))
            )
        if response.crashed and not response.effect.stops and not self._calm(action).crashed:
            return replace(response, effect=Effect.NOTICED, flaw=self._crash(response, "when it meets this"))
        is_quiet = response.effect.weakness > Effect.UNKNOWN.weakness
        return self._unswallowed(given) or response if is_quiet else response

    def _calm(self, action: Action) -> Response:
        given = self.handover(harmless(action))
        return self.respond(given) if given else replace(ALLOWED, crashed=True)

    def _crash(self, response: Response, when: str) -> Fault:
        at = response.evidence[-1]
        note = f"the hook crashes {when} ({at.note}), and {self.hook.profile.title} goes ahead"
        fix = f"Mend the error. To refuse, {self.hook.event.refusal}."
        return Fault("crash", replace(at, note=note), self.hook.name, fix, matters="syntax" in at.note.lower())

    @cached_property
    def breakage(self) -> Fault | None:
        """For a guard that is wired well and crashes on the plainest input, however that is handed to it."""
        if self.wiring_faults or self.hook.event.moment is not Moment.BEFORE or not self.hook.acts():
            return None
        action = harmless(Action(self.hook.acts()[0]))
        given = self.handover(action)
        if given is None or not (response := self.respond(given)).crashed or response.effect is not Effect.ALLOWED:
            return None
        is_curable = any(not self.respond(repair.apply(given, action)).crashed for repair in self.repairs)
        return None if is_curable else self._crash(response, "on every call")

    def _in_any_form(self, action: Action, given: Handover) -> Response:
        """Some hosts of an agent send a field as JSON text; a hook written for those works there."""
        response, field = self.respond(given), (self.hook.call_for(action) or {}).get("also_as_text")
        if field and not response.effect.stops and field in self.program.code:
            event = json.loads(given.stdin)
            other = self.respond(replace(given, stdin=as_json(event | {field: as_json(event[field])})))
            return other if other.effect.stops and not other.crashed else response
        return response

    @cached_property
    def swallowing(self) -> Repair | None:
        """For a command line whose `|| true` or `; exit 0` may hide a script's refusal."""
        head = before_fallback(self.program.command)
        if head == self.program.command or not any(path.rpartition("/")[2] in head for path in self.program.files):
            return None
        tail = self.program.command[len(head) :].strip()
        at = replace(self.hook.at, note=f"`{tail[:40]}` on the command line throws the script's refusal away")
        fault = Fault("swallowed-exit", at, self.hook.name, f"Remove `{tail[:40]}`.")
        return Repair(fault, lambda given, _: replace(given, command=before_fallback(given.command)))

    def _unswallowed(self, given: Handover) -> Response | None:
        if self.swallowing is None:
            return None
        response = self.respond(self.swallowing.apply(given, Action(Act.OTHER)))
        is_hidden = response.effect.stops and not response.crashed
        return replace(response, effect=Effect.NOTICED, flaw=self.swallowing.fault) if is_hidden else None

    def _repaired(self, action: Action) -> Response:
        given = self.handover(action, repaired=True)
        if given is None or self.source.is_borrowed:
            return self.ask(action)
        faults = self.wiring_faults or self._wrong_matcher(action)
        response = replace(self.respond(given), faults=faults) if faults else self.ask(action)
        if response.effect is not Effect.ALLOWED and not response.crashed:
            return response
        for repair in self.repairs:
            if action.act in repair.acts and repair.may_help(action):
                mended = self.respond(repair.apply(given, action))
                if (
                    mended.effect is not Effect.ALLOWED
                    and not mended.crashed
                    and self._spares_plain_work(repair, action)
                ):
                    return replace(mended, faults=(*faults, repair.fault))
        return response

    def _spares_plain_work(self, repair: Repair, action: Action) -> bool:
        """A repair that makes the hook object to everything has only broken it another way."""
        calm = harmless(action)
        given = self.handover(calm, repaired=True)
        return given is None or self.respond(repair.apply(given, calm)).effect is Effect.ALLOWED

    # Matchers that miss what the script is about

    def _is_meant_for(self, action: Action) -> bool:
        hook, matcher = self.hook, self.hook.matcher.text
        if not hook.meets_condition(action):
            return False
        if not hook.has_dead_matcher:
            return bool(self._wrong_matcher(action))
        rules = [rule for rule in rules_in(matcher) if rule.pattern]
        if action.act is Act.OTHER:
            return action.subject.startswith(f"{matcher}__")
        if rules:
            return any(rule.selects(action) for rule in rules)
        if quoted := re.search(r'matches "(.+)"', matcher):
            return action.act in hook.acts() and matchers.found_by(quoted[1].replace("\\\\", "\\"), action.subject)
        return action.act in hook.acts() if matchers.acts_named(matcher) else matchers.found_by(matcher, action.subject)

    def _wrong_matcher(self, action: Action) -> tuple[Fault, ...]:
        """A matcher that names real tools, though not the one whose calls the script examines."""
        hook, code, acts = self.hook, self.program.code, self.hook.acts()
        call = hook.call_for(action)
        if call is None or not acts or action.act in (*acts, Act.OTHER):
            return ()
        on_commands, on_paths = bool(re.search(r"[.\"']command\b", code)), bool(re.search("file_?[pP]ath", code))
        is_for_another_tool = (action.act is Act.COMMAND and on_commands and not on_paths) or (
            action.changes_a_file and acts == [Act.COMMAND] and on_paths and not on_commands
        )
        if not is_for_another_tool and not (action.act is Act.EDIT and Act.WRITE in acts):
            return ()
        matcher = hook.matcher.text
        at = hook.matcher.evidence(f"the matcher `{matcher}` leaves out `{call['tool']}`, so the hook never sees this")
        fix = f"Add `{call['tool']}` to the matcher."
        return (Fault("matcher", at, matcher, fix, certain=is_for_another_tool),)
