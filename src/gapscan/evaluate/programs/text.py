"""The small filters of coreutils."""

import base64
import re
import string
from collections.abc import Callable
from itertools import groupby

from gapscan.evaluate.machine import Machine
from gapscan.evaluate.programs.disk import write_file
from gapscan.evaluate.programs.formatting import echo_text, printf_text, unescape
from gapscan.evaluate.programs.options import (
    Options,
    UnmodelledError,
    integer,
    joined,
    lines_of,
    parse_options,
    read_input,
    read_inputs,
    whole_lines,
)
from gapscan.evaluate.values import HOLE, is_known
from gapscan.evaluate.world import Process, Program, Status
from gapscan.repo import join

_CLASSES = {
    "lower": string.ascii_lowercase,
    "upper": string.ascii_uppercase,
    "digit": string.digits,
    "alpha": string.ascii_letters,
    "alnum": string.digits + string.ascii_letters,
    "xdigit": string.hexdigits,
    "space": "\t\n\v\f\r ",
    "blank": "\t ",
    "punct": string.punctuation,
    "cntrl": "".join(map(chr, (*range(32), 127))),
    "print": "".join(map(chr, range(32, 127))),
}
_SET_PIECE = re.compile(r"\[:(\w+):\]|(\\[0-7]{1,3}|\\?.)(?:-(\\[0-7]{1,3}|\\?.))?", re.DOTALL)
_LONG = {"lines": "n", "bytes": "c"}
_LEADING_NUMBER = re.compile(r"\s*-?\d+(?:\.\d+)?")


def _filter(change: Callable[[str, Options], str], flags: str = "", valued: str = "") -> Program:
    """A program that turns its input into its output, and that succeeds even on input that is not known."""

    def program(machine: Machine, process: Process) -> Status:
        argv = [re.sub(r"^-(?=\d)", "-n", word) for word in process.argv[:2]] + process.argv[2:]  # head -1
        options = parse_options(argv, flags, valued, _LONG if "n" in valued else None)
        text, found = read_inputs(machine, process, options.operands)
        machine.step(len(text) >> 6)
        process.stdout.write(change(text, options) if is_known(text, *argv) else _known_start(text, change, options))
        return int(not found)

    return program


def _known_start(text: str, change: Callable[[str, Options], str], options: Options) -> str:
    """`head` keeps the start of its input, so some output is sure to come even if the rest is not known."""
    return _head(text.partition(HOLE)[0], options) + HOLE if change is _head else HOLE


def _units(text: str, options: Options) -> list[str]:
    if options.operands[1:]:
        raise UnmodelledError
    return list(text) if "c" in options else whole_lines(text)


def _head(text: str, options: Options) -> str:
    return "".join(_units(text, options)[: options.number("c", options.number("n", 10))])


def _tail(text: str, options: Options) -> str:
    units, count = _units(text, options), options.get("c", options.get("n", "10"))
    start = integer(count) - 1 if count.startswith("+") else len(units) - abs(integer(count))
    return "".join(units[max(start, 0) :])


def _wc(text: str, options: Options) -> str:
    if len(options.values) != 1 or options.operands[1:]:
        raise UnmodelledError
    counts = {"l": text.count("\n"), "w": len(text.split()), "m": len(text), "c": len(text.encode(errors="replace"))}
    return " ".join([str(counts[next(iter(options.values))]), *options.operands]) + "\n"


def _sort(text: str, options: Options) -> str:
    def key(line: str) -> tuple[float, str]:
        number = _LEADING_NUMBER.match(line) if "n" in options else None
        return float(number[0]) if number else 0, line

    lines = lines_of(text)
    return joined(sorted(set(lines) if "u" in options else lines, key=key, reverse="r" in options))


def _uniq(text: str, options: Options) -> str:
    runs = [(line, len(list(same))) for line, same in groupby(lines_of(text))]
    kept = [(line, count) for line, count in runs if ("u" if count > 1 else "d") not in options]
    return joined([f"{count:7} {line}" if "c" in options else line for line, count in kept])


def _cut(text: str, options: Options) -> str:
    spans = []
    for span in options.get("f", options.get("c", options.get("b")))[:200].split(","):
        first, dash, last = span.partition("-")
        spans.append((integer(first or "1"), integer(last) if last else len(text) if dash else integer(first)))
    separator = options.get("d", "\t") if "f" in options else ""
    output = []
    for line in lines_of(text):
        if separator in line:
            parts = enumerate(line.split(separator) if separator else line, 1)
            output.append(separator.join(part for at, part in parts if any(low <= at <= high for low, high in spans)))
        elif "s" not in options:
            output.append(line)
    return joined(output)


def _paste(text: str, options: Options) -> str:
    separator = unescape(options.get("d", "\t"))
    if "s" not in options or len(separator) > 1:
        raise UnmodelledError
    return separator.join(lines_of(text)) + "\n"


def _fold(text: str, options: Options) -> str:
    width = max(options.number("w", 80), 1)
    lines = text.split("\n")
    return "\n".join(line[start : start + width] for line in lines for start in range(0, len(line) or 1, width))


def _base64(text: str, options: Options) -> str:
    try:
        if "d" in options:
            return base64.b64decode(text.replace("\n", ""), validate=True).decode()
        encode = base64.b64encode if options.get("w") == "0" else base64.encodebytes
        return encode(text.encode()).decode()
    except ValueError:
        raise UnmodelledError from None


def _characters(description: str) -> str:
    characters = ""
    for named, first, last in _SET_PIECE.findall(description[:500]):
        low, high = (ord(unescape(end, quotes=True)[-1]) for end in (first or "_", last or first or "_"))
        if (named and named not in _CLASSES) or not low <= high < 128:
            raise UnmodelledError
        characters += _CLASSES[named] if named else "".join(map(chr, range(low, high + 1)))
    return characters


def _tr(machine: Machine, process: Process) -> Status:
    options = parse_options(process.argv, "cCds", anywhere=False)
    text, _ = read_inputs(machine, process, [])
    sets = [_characters(operand) for operand in options.operands]
    if not 0 < len(sets) < 3 or (len(sets) == 2 and not sets[1]) or (len(sets) == 1 and not options.values):
        raise UnmodelledError
    if "c" in options or "C" in options:
        sets[0] = "".join(sorted(set(text) - set(sets[0]) - {HOLE}))
    if "d" in options:
        text = text.translate(dict.fromkeys(map(ord, sets[0])))
    elif len(sets) == 2:
        text = text.translate(str.maketrans(sets[0], sets[1].ljust(len(sets[0]), sets[1][-1])[: len(sets[0])]))
    if "s" in options:
        text = "".join(character if character in sets[-1] else "".join(run) for character, run in groupby(text))
    process.stdout.write(text)
    return 0


def _cat(machine: Machine, process: Process) -> Status:
    text, found = read_inputs(machine, process, parse_options(process.argv, "u").operands)
    process.stdout.write(text)
    return int(not found)


def _tee(machine: Machine, process: Process) -> Status:
    options = parse_options(process.argv, "ai", "", {"append": "a"})
    text = read_input(machine, process, "-") or ""
    for path in options.operands:
        if path == "/dev/stderr":
            process.stderr.write(text)
        else:
            write_file(machine, join(process.cwd, path), text, appends="a" in options)
    process.stdout.write(text)
    return 0


def _seq(machine: Machine, process: Process) -> Status:
    numbers = [integer(word[:12]) for word in process.argv[1:]]
    if not 0 < len(numbers) < 4 or 0 in numbers[1:-1]:
        raise UnmodelledError
    step = numbers[1] if len(numbers) == 3 else 1
    values = range(numbers[0] if numbers[1:] else 1, numbers[-1] + (1 if step > 0 else -1), step)
    machine.allow_size(len(values) * 16)
    process.stdout.write(joined(list(map(str, values))))
    return 0


def _echo(machine: Machine, process: Process) -> Status:
    process.stdout.write(echo_text(process.argv[1:]))
    return 0


def _printf(machine: Machine, process: Process) -> Status:
    text, status = printf_text(machine, process.argv[1:])
    process.stdout.write(text)
    return status


PROGRAMS: dict[str, Program] = {
    "base64": _filter(_base64, "d", "w"),
    "cat": _cat,
    "cut": _filter(_cut, "s", "dfcb"),
    "echo": _echo,
    "fold": _filter(_fold, "", "w"),
    "head": _filter(_head, "q", "nc"),
    "paste": _filter(_paste, "s", "d"),
    "printf": _printf,
    "rev": _filter(lambda text, options: "\n".join(line[::-1] for line in text.split("\n"))),
    "seq": _seq,
    "sort": _filter(_sort, "unr"),
    "tac": _filter(lambda text, options: "".join(reversed(_units(text, options)))),
    "tail": _filter(_tail, "q", "nc"),
    "tee": _tee,
    "tr": _tr,
    "uniq": _filter(_uniq, "cdu"),
    "wc": _filter(_wc, "lwcm"),
}
