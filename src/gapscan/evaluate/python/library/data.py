"""`json`, `tomllib` and `yaml`."""

from collections.abc import Callable

from gapscan.evaluate.machine import LostError
from gapscan.evaluate.python.errors import ERRORS
from gapscan.evaluate.python.library import built_in_module
from gapscan.evaluate.python.library.containers import View
from gapscan.evaluate.python.library.streams import File, as_text
from gapscan.evaluate.python.objects import Deque, Value, functions, is_unknown, is_vague, plain
from gapscan.evaluate.python.runtime import Runtime, type_name
from gapscan.evaluate.scripting.data import dump_json, load_json
from gapscan.evaluate.values import HOLE, UNKNOWN
from gapscan.repo import Node, ParseError
from gapscan.repo.toml_lines import parse_toml
from gapscan.repo.yaml_lines import parse_yaml

MOST_INDENT = 64


def _loads(py: Runtime, text: Value, *, strict: Value = True) -> Value:
    if not is_unknown(text) and type(text) not in (str, bytes):
        py.fail("TypeError", f"the JSON object must be str, bytes or bytearray, not {type_name(text)}")
    try:
        data = load_json(py.machine, as_text(py, text), allow_nan=True)
    except ValueError as error:
        py.fail("JSONDecodeError", str(error), msg=HOLE, lineno=UNKNOWN, colno=UNKNOWN)
    if data is UNKNOWN and py.host.may_fail("reading JSON"):
        py.fail("JSONDecodeError", HOLE)
    return data


def _to_data(py: Runtime, value: Value, default: Value) -> Value:
    py.machine.step()
    value = plain(value)
    if isinstance(value, dict):
        return {key: _to_data(py, item, default) for key, item in list(value.items())}
    if isinstance(value, list | tuple) and not isinstance(value, View | Deque):
        return [_to_data(py, item, default) for item in value]
    if is_unknown(value) or isinstance(value, str | int | float | None):
        return UNKNOWN if is_unknown(value) else value
    if default is None:
        py.fail("TypeError", f"Object of type {type_name(value)} is not JSON serializable")
    return _to_data(py, py.call(default, (value,)), default)


def _dumps(py: Runtime, value: Value, *, default: Value = None, indent: Value = None, **options: Value) -> str:
    is_modelled = options.keys() <= {"ensure_ascii", "separators", "sort_keys", "allow_nan"}
    if not is_modelled or (len(indent) if type(indent) is str else indent or 0) > MOST_INDENT:
        raise LostError("these options of `json.dumps` are not modelled")
    return dump_json(py.machine, _to_data(py, value, default), indent=indent, **options)


def _reader(parse: Callable[[str, str], Node], error_name: str) -> Callable[..., Value]:
    def run(py: Runtime, source: Value, *_: Value, **options: Value) -> Value:
        content = py.call_method(source, "read") if type(source) is File else source
        if is_vague(content):
            return py.fail(error_name, HOLE) if py.host.may_fail("reading a data file") else UNKNOWN
        py.machine.step(len(content) >> 4)
        try:
            return parse(as_text(py, content), "").plain()
        except ParseError as error:
            py.fail(error_name, str(error))

    return run


_JSON = {"JSONDecodeError": ERRORS["JSONDecodeError"]} | functions(
    {
        "loads": _loads,
        "load": lambda py, file, **options: _loads(py, py.call_method(file, "read"), **options),
        "dumps": _dumps,
        "dump": lambda py, value, file, **options: py.call_method(file, "write", _dumps(py, value, **options)) and None,
    },
    tolerant=True,
)
_TOML = {"TOMLDecodeError": ERRORS["TOMLDecodeError"]}
_TOML |= functions(dict.fromkeys(("load", "loads"), _reader(parse_toml, "TOMLDecodeError")), tolerant=True)
_YAML = {"YAMLError": ERRORS["YAMLError"]}
_YAML |= functions(dict.fromkeys(("load", "safe_load"), _reader(parse_yaml, "YAMLError")), tolerant=True)
MODULES = {
    "json": lambda py: _JSON | {"decoder": built_in_module(py, "json.decoder")},
    "json.decoder": lambda py: _JSON,
    "tomllib": lambda py: _TOML,
    "tomli": lambda py: _TOML,
    "yaml": lambda py: _YAML,
}
