"""awk, without getline, pipes and output files."""

import math
import operator
import re
from collections.abc import Callable
from functools import partial
from typing import Any

from gapscan.evaluate.machine import Machine
from gapscan.evaluate.patterns import Dialect, Match, Pattern, PatternError, compile_pattern
from gapscan.evaluate.programs.awk.syntax import RECORD, Rule, Syntax, parse_program
from gapscan.evaluate.programs.formatting import CONVERSION, convert, unescape
from gapscan.evaluate.programs.options import UnmodelledError, lines_of, parse_options, read_inputs
from gapscan.evaluate.values import HOLE, is_known
from gapscan.evaluate.world import Process, Program, Status

_NUMBER = re.compile(r"\s*[-+]?(?:\d+\.?\d*|\.\d+)(?:[eE][-+]?\d+)?\s*", re.ASCII)
_COMPARISONS = {"<": operator.lt, "<=": operator.le, ">": operator.gt, ">=": operator.ge, "==": operator.eq}
_ARITHMETIC = {"+": operator.add, "-": operator.sub, "*": operator.mul, "/": operator.truediv, "%": math.fmod}
_BEGIN, _END = ("variable", "BEGIN"), ("variable", "END")
_NOT_MODELLED = ("FILENAME", "FNR", "ARGV", "ARGC", "IGNORECASE")


class _Input(str):
    """Text from outside the program, which counts as a number if it looks like one."""


class _Jump(BaseException):
    def __init__(self, word: str, value: Any) -> None:
        self.word, self.value = word, value


def _text(value: Any) -> str:
    if isinstance(value, float):
        return str(int(value)) if value.is_integer() else f"{value:.6g}"
    if isinstance(value, dict):
        raise UnmodelledError
    return str(value or "")


def _number(value: Any) -> float:
    if isinstance(value, float):
        return value
    found = _NUMBER.match(_text(value))
    return float(found[0]) if found else 0.0


def _is_numeric(value: Any) -> bool:
    return value is None or isinstance(value, float) or (isinstance(value, _Input) and bool(_NUMBER.fullmatch(value)))


def _truth(value: Any) -> bool:
    return bool(_number(value) if _is_numeric(value) else value)


class _Awk:
    def __init__(self, machine: Machine, process: Process, source: str) -> None:
        self.machine, self.process = machine, process
        self.rules, self.functions = parse_program(source)
        self.variables: dict[str, Any] = {"FS": " ", "OFS": " ", "ORS": "\n", "RS": "\n", "NR": 0.0}
        self.variables["ENVIRON"] = {name: _Input(value) for name, value in process.env.items() if is_known(value)}
        self.fields = [""]
        self.has_exited = False
        self.open_ranges: set[int] = set()

    def run_all(self, paths: list[str]) -> Status:
        status = 0
        begin, end = partial(self._run_rules_of, _BEGIN), partial(self._run_rules_of, _END)
        for stage in (begin, partial(self._read, paths), end):
            try:
                stage()
            except _Jump as jump:
                status = status if jump.value is None else int(_number(jump.value)) % 256
                self.has_exited = True
        return status

    def _run_rules_of(self, pattern: Syntax) -> None:
        for rule in self.rules:
            if rule[0] == pattern:
                self.run(rule[2])

    def _read(self, paths: list[str]) -> None:
        if self.has_exited or all(rule[0] == _BEGIN for rule in self.rules):
            return
        text, found = read_inputs(self.machine, self.process, paths)
        ending = _text(self.variables["RS"])
        if HOLE in text or not found or len(ending) != 1:
            raise UnmodelledError
        for record in lines_of(text, ending):
            self.variables["NR"] = _number(self.variables["NR"]) + 1
            self._store(RECORD, record)
            try:
                for index, rule in enumerate(self.rules):
                    if rule[0] not in (_BEGIN, _END) and self._applies(index, rule):
                        self.run(rule[2])
            except _Jump as jump:
                if jump.word != "next":
                    raise

    def _applies(self, index: int, rule: Rule) -> bool:
        start, end, _ = rule
        applies = index in self.open_ranges or start is None or _truth(self.run(start))
        if applies and end:
            (self.open_ranges.discard if _truth(self.run(end)) else self.open_ranges.add)(index)
        return applies

    def run(self, node: Syntax) -> Any:
        self.machine.step()
        return _KINDS[node[0]](self, *node[1:])

    # Statements

    def block(self, statements: list[Syntax]) -> None:
        for statement in statements:
            self.run(statement)

    def _round(self, body: Syntax) -> bool:
        try:
            self.run(body)
        except _Jump as jump:
            if jump.word not in ("break", "continue"):
                raise
            return jump.word == "continue"
        return True

    def loop(self, condition: Syntax, body: Syntax, step: Syntax) -> None:
        while _truth(self.run(condition)) and self._round(body):
            self.run(step)

    def each(self, target: Syntax, array: Syntax, body: Syntax) -> None:
        for key in list(self._array(array[1])):
            self._store(target, _Input(key))
            if not self._round(body):
                break

    def jump(self, word: str, argument: Syntax | None) -> None:
        raise _Jump(word, argument and self.run(argument))

    def delete(self, target: Syntax) -> None:
        if target[0] == "element":
            self._array(target[1]).pop(self.run(target[2]), None)
        else:
            self._array(target[1]).clear()

    def print(self, items: list[Syntax], to_stderr: bool) -> None:
        line = _text(self.variables["OFS"]).join(self._texts(items or [RECORD]))
        self._write(line + _text(self.variables["ORS"]), to_stderr)

    def printf(self, items: list[Syntax], to_stderr: bool) -> None:
        self._write(self.call("sprintf", items), to_stderr)

    def _write(self, text: str, to_stderr: bool) -> None:
        stream = self.process.stderr if to_stderr else self.process.stdout
        stream.write(text)
        self.machine.allow_size(len(stream.text))

    # Expressions

    def _texts(self, items: list[Syntax]) -> list[str]:
        texts = [_text(self.run(item)) for item in items]
        self.machine.allow_size(sum(map(len, texts)))
        return texts

    def variable(self, name: str) -> Any:
        if name in _NOT_MODELLED:
            raise UnmodelledError
        return float(len(self.fields) - 1) if name == "NF" else self.variables.get(name)

    def field(self, index: Syntax) -> Any:
        position = int(_number(self.run(index)))
        return _Input(self.fields[position] if 0 <= position < len(self.fields) else "")

    def _array(self, name: str) -> dict[str, Any]:
        if self.variables.get(name) is None:
            self.variables[name] = {}
        array = self.variables[name]
        if not isinstance(array, dict):
            raise UnmodelledError
        return array

    def _store(self, target: Syntax, value: Any) -> Any:
        if target[0] == "variable" and target[1] not in ("NF", *_NOT_MODELLED):
            self.variables[target[1]] = value
        elif target[0] == "element":
            self._array(target[1])[self.run(target[2])] = value
        elif target[0] != "field":
            raise UnmodelledError
        elif position := int(_number(self.run(target[1]))):
            self.machine.allow_size(abs(position) * 16)
            self.fields += [""] * (position + 1 - len(self.fields))
            self.fields[position] = _text(value)
            self.machine.allow_size(len(self.fields) * len(_text(self.variables["OFS"])))
            self.fields[0] = _text(self.variables["OFS"]).join(self.fields[1:])
        else:
            self.fields = [_text(value), *self._split(_text(value), ("variable", "FS"))]
        return value

    def step(self, target: Syntax, sign: str) -> float:
        old = _number(self.run(target))
        self._store(target, old + (1 if sign == "+" else -1))
        return old

    def binary(self, sign: str, first: Syntax, second: Syntax) -> Any:
        if sign == " ":
            return "".join(self._texts([first, second]))
        left = self.run(first)
        if sign in ("&&", "||"):
            return float(_truth(left) if _truth(left) == (sign == "||") else _truth(self.run(second)))
        if sign in ("~", "!~"):
            return float(self._pattern(second).test(_text(left)) == (sign == "~"))
        right = self.run(second)
        if sign in _ARITHMETIC:
            return _ARITHMETIC[sign](_number(left), _number(right))
        as_key = _number if _is_numeric(left) and _is_numeric(right) else _text
        return float(_COMPARISONS.get(sign, operator.ne)(as_key(left), as_key(right)))

    def _pattern(self, node: Syntax) -> Pattern:
        return compile_pattern(node[1] if node[0] == "regex" else _text(self.run(node)), Dialect.AWK)

    def _split(self, text: str, separator: Syntax) -> list[str]:
        self.machine.step(len(text) >> 5)
        mark = None if separator[0] == "regex" else _text(self.run(separator))
        if mark == " " or not text:
            return re.findall(r"[^ \t\n]+", text)
        if mark is not None and len(mark) < 2:
            return text.split(mark) if mark else list(text)
        pattern = self._pattern(separator)
        return [piece or "" for piece in pattern.split(text)[:: pattern.groups + 1]]

    # Functions

    def call(self, name: str, arguments: list[Syntax]) -> Any:
        if name in self.functions:
            return self._call_defined(name, arguments)
        match name, arguments:
            case "length", _:
                value = self.run(arguments[0] if arguments else RECORD)
                return float(len(value if isinstance(value, dict) else _text(value)))
            case "sub" | "gsub", [pattern, replacement, *target]:
                return self._substitute(pattern, replacement, target[0] if target else RECORD, int(name == "sub"))
            case "match", [text, pattern]:
                found = self._pattern(pattern).search(_text(self.run(text)))
                self.variables["RLENGTH"] = float(len(found[0]) if found else -1)
                return self._store(("variable", "RSTART"), float(found.start() + 1 if found else 0))
            case "split", [text, ("variable", array), *separator]:
                pieces = self._split(_text(self.run(text)), separator[0] if separator else ("variable", "FS"))
                self._array(array).clear()
                self._array(array).update({str(at): _Input(piece) for at, piece in enumerate(pieces, 1)})
                return float(len(pieces))
            case "sprintf", [form, *rest]:
                return self._format(_text(self.run(form)), [self.run(item) for item in rest])
        return _on_text(name, self._texts(arguments))

    def _call_defined(self, name: str, arguments: list[Syntax]) -> Any:
        parameters, body = self.functions[name]
        given = dict(zip(parameters, map(self.run, arguments), strict=False))
        if any(node[0] == "variable" and given.get(key) is None for key, node in zip(given, arguments, strict=False)):
            raise UnmodelledError  # it may become an array inside the function
        hidden = {parameter: self.variables.get(parameter) for parameter in parameters}
        self.variables.update(dict.fromkeys(parameters) | given)
        try:
            self.run(body)
        except _Jump as jump:
            if jump.word != "return":
                raise
            return jump.value
        finally:
            self.variables.update(hidden)
        return None

    def _substitute(self, pattern: Syntax, replacement: Syntax, target: Syntax, count: int) -> float:
        template, made = _text(self.run(replacement)), []

        def fill(match: Match) -> str:
            made.append(match)
            self.machine.allow_size(template.count("&") * len(match[0]))
            return re.sub(r"\\([&\\])|&", lambda piece: piece[1] or match[0], template)

        changed = self._pattern(pattern).sub(fill, _text(self.run(target)), count)
        if made:
            self._store(target, changed)
        return float(len(made))

    def _format(self, form: str, values: list[Any]) -> str:
        output = ""
        for index, piece in enumerate(CONVERSION.split(form)):
            if index % 2:
                piece = convert(piece, [] if piece == "%%" else [_as_argument(values.pop(0), piece[-1])])
            output += piece
            self.machine.allow_size(len(output))
        return output


def _as_argument(value: Any, letter: str) -> str:
    if letter in "sc":
        return chr(int(value)) if letter == "c" and isinstance(value, float) else _text(value)
    return str(_number(value) if letter in "feEgG" else int(_number(value)))


def _on_text(name: str, texts: list[str]) -> Any:
    match name, texts:
        case "tolower" | "toupper", [text]:
            return text.lower() if name == "tolower" else text.upper()
        case "index", [text, wanted]:
            return float(text.find(wanted) + 1)
        case "int", [text]:
            return float(int(_number(text)))
        case "substr", [text, start, *length] if _number(start) >= 1:
            return text[int(_number(start)) - 1 :][: max(int(_number(length[0])), 0) if length else None]
    raise UnmodelledError


_KINDS: dict[str, Callable[..., Any]] = {
    "assign": lambda awk, target, value: awk._store(target, awk.run(value)),
    "binary": _Awk.binary,
    "block": _Awk.block,
    "call": _Awk.call,
    "constant": lambda awk, value: value,
    "delete": _Awk.delete,
    "each": _Awk.each,
    "element": lambda awk, name, key: awk._array(name).setdefault(awk.run(key), None),
    "field": _Awk.field,
    "if": lambda awk, condition, first, second: awk.run(first if _truth(awk.run(condition)) else second),
    "in": lambda awk, key, array: float(_text(awk.run(key)) in awk._array(array[1])),
    "jump": _Awk.jump,
    "list": lambda awk, items: "\x1c".join(awk._texts(items)),
    "loop": _Awk.loop,
    "not": lambda awk, operand: float(not _truth(awk.run(operand))),
    "print": _Awk.print,
    "printf": _Awk.printf,
    "regex": lambda awk, source: awk.binary("~", RECORD, ("regex", source)),
    "step": _Awk.step,
    "variable": _Awk.variable,
}


def _awk(machine: Machine, process: Process) -> Status:
    options = parse_options(process.argv, "", "Fv", anywhere=False)
    if not options.operands or not is_known(*process.argv):
        raise UnmodelledError
    source, *paths = options.operands
    try:
        if "exit" not in source and not paths and HOLE in process.stdin.text:
            process.stdout.write(HOLE)
            process.stdin.read()
            return 0
        awk = _Awk(machine, process, source)
        for setting in [f"FS={options.get('F', ' ')}", *options.all("v")]:
            name, _, value = setting.partition("=")
            awk.variables[name] = _Input(unescape(value, quotes=True))
        return awk.run_all(paths)
    except PatternError, ArithmeticError, ValueError, LookupError, TypeError:  # awk would report an error too
        raise UnmodelledError from None


PROGRAMS: dict[str, Program] = dict.fromkeys(("awk", "gawk", "mawk"), _awk)
