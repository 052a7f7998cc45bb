"""Promises and the event loop. Input is there at once, so it comes before any timer that has a delay."""

import heapq
from collections import deque
from collections.abc import Callable, Generator
from itertools import count

from gapscan.evaluate.javascript.objects import UNDEFINED, Function, Native, Object, Promise, Value
from gapscan.evaluate.scripting.control import ThrownError
lazy from gapscan.evaluate.javascript.runtime import Runtime

Job = Callable[[], object]
Coroutine = Generator[Value, Value, Value]  # yields what it awaits

INPUT_DELAY = 2  # milliseconds


class EventLoop:
    def __init__(self, runtime: Runtime) -> None:
        self.runtime = runtime
        self.ticks: deque[Job] = deque()
        self.jobs: deque[Job] = deque()
        self.cancelled: set[int] = set()
        self.background: set[int] = set()  # timers that do not keep the process alive
        self.last_rejection: ThrownError | None = None  # the last that no one handled
        self._timers: list[tuple[float, int, Job]] = []
        self._tickets = count(1)
        self._now: float = 0
        self._rejected: list[Promise] = []

    def later(self, job: Job, delay: float = 0, ticket: int = 0) -> int:
        ticket = ticket or next(self._tickets)
        heapq.heappush(self._timers, (self._now + delay, ticket, job))
        return ticket

    def run(self) -> None:
        self._drain()
        while self._is_alive():
            self._now, ticket, job = heapq.heappop(self._timers)
            if ticket not in self.cancelled:
                job()
                self._drain()

    def _is_alive(self) -> bool:
        self.runtime.machine.step(1 + len(self._timers))
        return any(ticket not in self.cancelled and ticket not in self.background for _, ticket, _ in self._timers)

    def _drain(self) -> None:
        while queue := self.ticks or self.jobs:
            while queue:
                self.runtime.machine.step()
                queue.popleft()()
        while self._rejected:
            if not (promise := self._rejected.pop(0)).handled:
                self.last_rejection = promise.failure
                raise promise.failure

    # Promises

    def _settle(self, promise: Promise, result: Value, failure: ThrownError | None) -> None:
        if not promise.settled:
            promise.settled, promise.result, promise.failure = True, result, failure
            self.jobs.extend(promise.reactions)
            if failure:
                self._rejected.append(promise)

    def reject(self, promise: Promise, failure: ThrownError) -> None:
        self._settle(promise, failure.value, failure)

    def resolve(self, promise: Promise, value: Value) -> None:
        if isinstance(value, Promise):
            self.jobs.append(lambda: self.react(value, lambda: self._settle(promise, value.result, value.failure)))
        elif isinstance(value, Object) and isinstance(then := self.runtime.get(value, "then"), Function):
            self.jobs.append(lambda: self.runtime.call(then, value, self.resolvers(promise)))
        else:
            self._settle(promise, value, None)

    def resolvers(self, promise: Promise) -> tuple[Native, Native]:
        """The `resolve` and `reject` that a program is handed. Only the first call of either counts."""
        calls = count()

        def resolve(_: Runtime, value: Value) -> Value:
            if not next(calls):
                self.resolve(promise, value)
            return UNDEFINED

        def reject(runtime: Runtime, value: Value) -> Value:
            if not next(calls):
                self.reject(promise, runtime.thrown(value))
            return UNDEFINED

        return Native(resolve, tolerant=True), Native(reject, tolerant=True)

    def react(self, promise: Promise, reaction: Callable[[], None]) -> None:
        promise.handled = True
        (self.jobs if promise.settled else promise.reactions).append(reaction)

    def promise_of(self, value: Value) -> Promise:
        if isinstance(value, Promise):
            return value
        self.resolve(promise := Promise(), value)
        return promise

    def complete(self, promise: Promise, work: Callable[[], Value]) -> None:
        try:
            self.resolve(promise, work())
        except ThrownError as failure:
            self.reject(promise, failure)

    def promised(self, work: Callable[[], Value]) -> Promise:
        """The result of input or output that is done in the background."""
        promise = Promise()
        self.later(lambda: self.complete(promise, work), INPUT_DELAY)
        return promise

    def start(self, coroutine: Coroutine) -> Promise:
        """Run an async function as far as its first `await`."""
        promise = Promise()
        self._resume(coroutine, promise, None)
        return promise

    def _resume(self, coroutine: Coroutine, promise: Promise, awaited: Promise | None) -> None:
        try:
            if awaited and awaited.failure:
                waiting = coroutine.throw(awaited.failure)
            else:
                waiting = coroutine.send(awaited and awaited.result)
        except StopIteration as stop:
            self.resolve(promise, stop.value)
        except ThrownError as failure:
            self.reject(promise, failure)
        else:
            following = self.promise_of(waiting)
            self.react(following, lambda: self._resume(coroutine, promise, following))
