"""jq."""

import json
from collections.abc import Iterator

from gapscan.evaluate.machine import Machine
from gapscan.evaluate.programs.jq.filters import Scope
from gapscan.evaluate.programs.jq.syntax import parse_filter
from gapscan.evaluate.programs.jq.values import FilterError, Json, dump, is_true, measure
from gapscan.evaluate.programs.options import Options, UnmodelledError, lines_of, parse_options, read_inputs
from gapscan.evaluate.values import HOLE
from gapscan.evaluate.world import Process, Program, Status

_LONG = {
    "raw-output": "r",
    "join-output": "j",
    "compact-output": "c",
    "null-input": "n",
    "exit-status": "e",
    "slurp": "s",
    "raw-input": "R",
    "sort-keys": "S",
    "monochrome-output": "M",
}
_FAILURE = 5


def _jq(machine: Machine, process: Process) -> Status:
    try:
        return _run(machine, process)
    except ValueError, OverflowError:  # a number or a character that jq and Python treat differently
        raise UnmodelledError from None


def _run(machine: Machine, process: Process) -> Status:
    argv, variables = _take_variables(process.argv)
    options = parse_options(argv, "".join(_LONG.values()), "", _LONG)
    source, *paths = options.operands or ["."]
    if HOLE in source:
        raise UnmodelledError
    program, scope = parse_filter(source), Scope(machine, variables | {"$ENV": process.env}, {})
    text, found = ("null", True) if "n" in options else read_inputs(machine, process, paths)
    status = 4 if "e" in options else 0
    try:
        for value in _inputs(text, options):
            try:
                for result in scope.run(program, value):
                    _print(machine, process, result, options)
                    status = int("e" in options and not is_true(result))
            except FilterError:
                process.stderr.write(f"jq: error: {HOLE}\n")
                status = _FAILURE
    except json.JSONDecodeError:
        if HOLE in text:
            raise UnmodelledError from None
        process.stderr.write(f"jq: error: {HOLE}\n")
        return _FAILURE if machine.decide("jq's status for input that is not JSON depends on its version", "jq") else 2
    return status if found else 2


def _take_variables(words: list[str]) -> tuple[list[str], dict[str, Json]]:
    argv, variables, waiting = [], {}, words[::-1]
    while waiting:
        word = waiting.pop()
        if word in ("--arg", "--argjson") and len(waiting) > 1:
            name, text = waiting.pop(), waiting.pop()
            variables[f"${name}"] = text if word == "--arg" else json.loads(text)
        else:
            argv.append(word)
    return argv, variables


def _inputs(text: str, options: Options) -> Iterator[Json]:
    if "n" in options:
        yield None
    elif "R" in options:
        yield from [text] if "s" in options else lines_of(text)
    else:
        yield from [list(_documents(text))] if "s" in options else _documents(text)


def _documents(text: str) -> Iterator[Json]:
    while text := text.lstrip():
        value, end = json.JSONDecoder().raw_decode(text)
        yield value
        text = text[end:]


def _print(machine: Machine, process: Process, result: Json, options: Options) -> None:
    measure(machine, result)
    is_raw = isinstance(result, str) and ("r" in options or "j" in options)
    text = result if is_raw else dump(result, pretty="c" not in options, sort_keys="S" in options)
    process.stdout.write(text if "j" in options else f"{text}\n")
    machine.allow_size(len(process.stdout.text))


PROGRAMS: dict[str, Program] = {"jq": _jq}
