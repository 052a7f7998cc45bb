"""JSON."""

import math

from gapscan.evaluate.javascript.objects import (
    UNDEFINED,
    Array,
    Function,
    Object,
    RegExp,
    Value,
    functions,
    is_nullish,
    is_number,
    is_unknown,
    shared_namespace,
)
from gapscan.evaluate.javascript.runtime import Runtime
from gapscan.evaluate.machine import LostError
from gapscan.evaluate.scripting.data import dump_json, load_json
from gapscan.evaluate.values import UNKNOWN


def parse_json(js: Runtime, text: Value, reviver: Value = UNDEFINED) -> Value:
    if not is_nullish(reviver):
        raise LostError("a reviver for JSON.parse is not modelled")
    try:
        data = load_json(js.machine, js.text(text))
    except ValueError:
        js.fail("SyntaxError", "Unexpected token in JSON")
    if data is UNKNOWN:
        js.may_fail("JSON.parse")
    return js.from_data(data)


def _to_data(js: Runtime, value: Value) -> Value:
    """UNDEFINED for what JSON leaves out."""
    js.machine.step()
    if isinstance(value, Object) and js.has(value, "toJSON") is True:
        value = js.call_method(value, "toJSON")
    if isinstance(value, Array):
        return [None if (data := _to_data(js, item)) is UNDEFINED else data for item in value.items]
    if isinstance(value, Function | RegExp):
        return {} if isinstance(value, RegExp) else UNDEFINED
    if is_unknown(value) or (isinstance(value, Object) and value.partial == "unknown"):
        return UNKNOWN
    if isinstance(value, Object):
        return {key: data for key in js.keys(value) if (data := _to_data(js, js.get(value, key))) is not UNDEFINED}
    return None if is_number(value) and not math.isfinite(value) else value


def _stringify(js: Runtime, value: Value, replacer: Value, space: Value) -> Value:
    if not is_nullish(replacer):
        return js.call_on_unknown([replacer])
    if (data := _to_data(js, value)) is UNDEFINED:
        return UNDEFINED
    indent = (space[:10] if type(space) is str else " " * min(js.integer(space), 10)) or None
    return dump_json(js.machine, data, indent=indent, separators=(",", ": " if indent else ":"), ensure_ascii=False)


GLOBALS = {"JSON": shared_namespace("JSON", functions({"parse": parse_json, "stringify": _stringify}, tolerant=True))}
