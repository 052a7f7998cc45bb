"""Promise, and timers."""

from collections.abc import Callable
from functools import partial

from gapscan.evaluate.javascript.objects import (
    PROMISE,
    UNDEFINED,
    Array,
    Function,
    Native,
    Object,
    Promise,
    Value,
    built_in_class,
    functions,
    methods,
    namespace,
)
from gapscan.evaluate.javascript.runtime import Runtime
from gapscan.evaluate.scripting.control import ThrownError

_TICKET = "@@ticket"


def _outcome(promise: Promise) -> Value:
    if promise.failure:
        raise promise.failure
    return promise.result


def _chained(js: Runtime, promise: Promise, work: Callable[[], Value]) -> Promise:
    following = Promise()
    js.loop.react(promise, lambda: js.loop.complete(following, work))
    return following


def _then(js: Runtime, this: Promise, on_value: Value, on_failure: Value) -> Promise:
    def work() -> Value:
        handler = on_failure if this.failure else on_value
        return js.call(handler, UNDEFINED, (this.result,)) if isinstance(handler, Function) else _outcome(this)

    return _chained(js, this, work)


def _finally(js: Runtime, this: Promise, handler: Value) -> Promise:
    def work() -> Promise:
        waited = js.loop.promise_of(js.call(handler, UNDEFINED, ()))
        return _chained(js, waited, lambda: _outcome(waited if waited.failure else this))

    return _chained(js, this, work)


def _create(js: Runtime, executor: Value) -> Promise:
    promise = Promise()
    resolve, reject = js.loop.resolvers(promise)
    try:
        js.call(executor, UNDEFINED, (resolve, reject))
    except ThrownError as error:
        js.call(reject, UNDEFINED, (error.value,))
    return promise


def _reject(js: Runtime, reason: Value) -> Promise:
    js.loop.reject(promise := Promise(), js.thrown(reason))
    return promise


def _report(promise: Promise) -> Object:
    if promise.failure:
        return Object({"status": "rejected", "reason": promise.result})
    return Object({"status": "fulfilled", "value": promise.result})


def _combination(ends_early: Callable[[Promise], bool], result_of: Callable[[Promise], Value]) -> Callable[..., Value]:
    def combine(js: Runtime, sources: Value) -> Promise:
        whole, parts = Promise(), [js.loop.promise_of(source) for source in js.iterate(sources)]

        def heard(part: Promise | None) -> None:
            js.machine.step(len(parts))
            if part and ends_early(part):
                js.loop.complete(whole, lambda: _outcome(part))
            elif all(other.settled and not ends_early(other) for other in parts):
                js.loop.resolve(whole, Array([result_of(other) for other in parts]))

        for part in parts:
            js.loop.react(part, partial(heard, part))
        if not parts:
            heard(None)
        return whole

    return combine


def _timer(js: Runtime, ticket: int) -> Object:
    timer = namespace("timers", {_TICKET: ticket})
    timer.properties |= methods({"unref": lambda js, this: js.loop.background.add(ticket) or this})
    return timer


def _set_timeout(js: Runtime, callback: Value, delay: Value, *arguments: Value) -> Object:
    return _timer(js, js.loop.later(lambda: js.call(callback, UNDEFINED, arguments), max(js.integer(delay), 1)))


def _set_interval(js: Runtime, callback: Value, delay: Value) -> Object:
    def tick() -> None:
        js.loop.later(tick, max(js.integer(delay), 1), ticket)
        js.call(callback, UNDEFINED, ())

    ticket = js.loop.later(tick, max(js.integer(delay), 1))
    return _timer(js, ticket)


def _clear(js: Runtime, timer: Value) -> Value:
    if isinstance(timer, Object) and _TICKET in timer.properties:
        js.loop.cancelled.add(timer.properties[_TICKET])
    return UNDEFINED


def _queue_microtask(js: Runtime, callback: Value) -> Value:
    js.loop.jobs.append(lambda: js.call(callback, UNDEFINED, ()))
    return UNDEFINED


PROMISE.properties |= methods(
    {"then": _then, "catch": lambda js, this, handler: _then(js, this, UNDEFINED, handler), "finally": _finally}
)
_STATICS = functions(
    {
        "resolve": lambda js, value: js.loop.promise_of(value),
        "reject": _reject,
        "all": _combination(lambda part: part.failure is not None, lambda part: part.result),
        "allSettled": _combination(lambda part: False, _report),
        "race": _combination(lambda part: True, _outcome),
    },
    tolerant=True,
)
_TIMERS: dict[str, Value] = {
    "setTimeout": _set_timeout,
    "setImmediate": lambda js, callback, *arguments: _set_timeout(js, callback, 1, *arguments),
    "setInterval": _set_interval,
    "queueMicrotask": _queue_microtask,
    "clearTimeout": _clear,
    "clearInterval": _clear,
    "clearImmediate": _clear,
}
GLOBALS = {"Promise": built_in_class("Promise", PROMISE, Native(_create), _STATICS)} | functions(_TIMERS, tolerant=True)


def timers_module(js: Runtime) -> Object:
    def wait(js: Runtime, delay: Value, value: Value) -> Promise:
        promise = Promise()
        js.loop.later(lambda: js.loop.resolve(promise, value), max(js.integer(delay), 1))
        return promise

    return namespace("timers/promises", functions({"setTimeout": wait}, tolerant=True))
