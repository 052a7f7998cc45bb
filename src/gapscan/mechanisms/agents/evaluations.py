"""Following one hook's program: each input once, and within the scan's budget."""

from msgspec.structs import replace

from gapscan.evaluate import run_argv
from gapscan.evaluate.machine import MOST_STEPS, Machine
from gapscan.evaluate.world import Outcome, Process, Program, Resolver
from gapscan.mechanisms.agents.effort import EVALUATION, Effort
from gapscan.mechanisms.agents.events import Handover
from gapscan.mechanisms.agents.hooks import Hook
from gapscan.repo import Repo

SLOW_PATTERN = 50_000  # a regular expression that timed out took no steps, and as long as this many


class Evaluations:
    def __init__(self, hook: Hook, repo: Repo, effort: Effort) -> None:
        self.hook, self.repo, self.effort = hook, repo, effort
        self.declined = 0  # how many it has not made for want of budget
        self._spent = 0
        self._outcomes: dict[tuple[str, Resolver | None], tuple[Outcome, ...]] = {}

    def of(self, given: Handover) -> tuple[Outcome, ...]:
        key = (repr(replace(given, resolver=None)), given.resolver)
        if key in self._outcomes:
            return self._outcomes[key]
        if not self.effort.allows(self._spent):
            self.declined += 1
            self.repo.skip(self.hook.at.path, "its hooks took too long to follow for every rule")
            return (Outcome(None, guesses=(replace(self.hook.at, note="it takes too long to follow"),)),)
        self._outcomes[key] = self._evaluate(given)
        return self._outcomes[key]

    def _evaluate(self, given: Handover) -> tuple[Outcome, ...]:
        hook, machines = self.hook, []

        def metered(machine: Machine, process: Process) -> Program | None:
            machines.append(machine)
            return given.resolver(machine, process) if given.resolver else None

        world = replace(given, resolver=metered).world(self.repo)
        shell = "bash" if hook.handler["shell"] else hook.options.get("shell", "bash")
        argv = [shell, "-c", given.command]
        outcomes = run_argv(world, argv, at=hook.at, stdin=given.stdin, env=given.env, cwd=given.cwd)
        steps = MOST_STEPS - max(machines[0].budget.steps, 0) if machines else 0
        timed_out = any("regular expression" in one.guesses[-1].note for one in outcomes if one.guesses)
        cost = steps + EVALUATION * len(outcomes) + SLOW_PATTERN * timed_out
        self._spent += cost
        self.effort.spent += cost
        return outcomes
