"""GNU sed, without the commands that add text or use other files."""

import re
from functools import lru_cache

from msgspec import Struct

from gapscan.evaluate.machine import Machine
from gapscan.evaluate.patterns import Dialect, Match, Pattern, PatternError, compile_pattern
from gapscan.evaluate.programs.disk import write_file
from gapscan.evaluate.programs.formatting import unescape
from gapscan.evaluate.programs.options import UnmodelledError, lines_of, parse_options, read_inputs
from gapscan.evaluate.values import HOLE
from gapscan.evaluate.world import Process, Program, Status
from gapscan.repo import join

Address = int | Pattern | None
_LAST_LINE = -1

_LONG = {"quiet": "n", "silent": "n", "regexp-extended": "E", "expression": "e", "in-place": "i", "null-data": "z"}
_GAP = re.compile(r"(?:[\s;]|#.*)*+")
_LINE = re.compile(r"\d{1,9}|\$")
_NAME = re.compile(r"\s*(!?)\s*([{}:=bdDgGhHnNpPqQstTxy])")
_LABEL = re.compile(r"[ \t]*([^;\n]*)")
_FLAGS = re.compile(r"([gpiImsx\d]{0,9})(?=[\s;}]|\Z)")
_REPLACEMENT_PIECE = re.compile(r"(\\.|&)", re.DOTALL)
_CONTROL = re.compile(r"\\(?:[ntr]|x[0-9a-fA-F]{2}|\\)")


class _Step(Struct):
    name: str
    start: Address = None
    end: Address = None
    negated: bool = False
    pattern: Pattern | None = None
    text: str = ""  # a label, a replacement, or what `y` maps to
    flags: str = ""  # or what `y` maps from
    target: int = 0  # where a jump, or a block that does not apply, goes on


class _ScriptReader:
    def __init__(self, script: str, dialect: Dialect) -> None:
        self.script, self.dialect, self.position = script, dialect, 0
        self.last_pattern: Pattern | None = None

    def take(self, pattern: re.Pattern[str]) -> re.Match[str]:
        found = pattern.match(self.script, self.position)
        if not found:
            raise UnmodelledError
        self.position = found.end()
        return found

    def accept(self, text: str) -> bool:
        found = self.script.startswith(text, self.position)
        self.position += found
        return found

    def delimited(self, mark: str, *, brackets: bool = False) -> str:
        bracket = r"\[\^?+\]?+(?:\[:\w+:\]|[^\]\n]){0,200}+\]|" if brackets else ""
        text = self.take(re.compile(rf"((?:{bracket}\\.|[^\\{re.escape(mark)}])*+){re.escape(mark)}", re.DOTALL))[1]
        return re.sub(r"\\(.)", lambda escape: mark if escape[1] == mark and mark != "&" else escape[0], text)

    def pattern(self, source: str, flags: str) -> Pattern:
        if self.dialect is not Dialect.PCRE:
            source = _CONTROL.sub(lambda escape: escape[0] if escape[0] == "\\\\" else unescape(escape[0]), source)
        if source:
            self.last_pattern = compile_pattern(source, self.dialect, flags.lower())
        if self.last_pattern is None:
            raise UnmodelledError
        return self.last_pattern

    def address(self) -> Address:
        if self.accept("/"):
            return self.pattern(self.delimited("/", brackets=True), "i" * self.accept("I"))
        if not _LINE.match(self.script, self.position):
            return None
        line = self.take(_LINE)[0]
        return _LAST_LINE if line == "$" else int(line)

    def step(self) -> _Step:
        start = self.address()
        end = self.address() if self.accept(",") else None
        negated, name = self.take(_NAME).groups()
        step = _Step(name, start, end, bool(negated))
        if name in ":btT":
            step.text = self.take(_LABEL)[1].strip()
        elif name in "sy":
            mark = self.take(re.compile(r"[^\\\n]"))[0]
            source, step.text = self.delimited(mark, brackets=name == "s"), self.delimited(mark)
            step.flags = self.take(_FLAGS)[1] if name == "s" else source
            step.pattern = self.pattern(source, step.flags) if name == "s" else None
        return step


@lru_cache(maxsize=256)
def _parse(script: str, dialect: Dialect) -> list[_Step]:
    reader, blocks = _ScriptReader(script, dialect), []
    steps: list[_Step] = []
    while reader.take(_GAP).end() < len(script):
        steps.append(reader.step())
        if steps[-1].name == "{":
            blocks.append(steps[-1])
        elif steps[-1].name == "}" and blocks:
            blocks.pop().target = len(steps)
    labels = {step.text: index for index, step in enumerate(steps) if step.name == ":"} | {"": len(steps)}
    jumps = [step for step in steps if step.name in "btT"]
    if blocks or any(step.text not in labels for step in jumps):
        raise UnmodelledError
    for step in jumps:
        step.target = labels[step.text]
    return steps


class _Editor:
    def __init__(self, machine: Machine, steps: list[_Step], text: str, ending: str, quiet: bool) -> None:
        self.machine, self.steps, self.ending, self.quiet = machine, steps, ending, quiet
        self.lines, self.number = lines_of(text, ending), 0
        self.lacks_ending = not text.endswith(ending)
        self.space = self.held = self.output = self.owed = ""
        self.substituted = self.stopped = False
        self.open_ranges: set[int] = set()

    def run(self) -> str:
        while self.number < len(self.lines) and not self.stopped:
            self.space, self.substituted = self._next_line(), False
            if self._cycle() and not self.quiet:
                self._print(self.space)
        return self.output

    def _next_line(self) -> str:
        self.number += 1
        return self.lines[self.number - 1]

    def _print(self, text: str) -> None:
        is_bare = self.lacks_ending and self.number == len(self.lines)
        self.output += self.owed + text + ("" if is_bare else self.ending)
        self.owed = self.ending if is_bare else ""
        self.machine.allow_size(len(self.output))

    def _is_at(self, address: Address) -> bool:
        if isinstance(address, int):
            return self.number == (len(self.lines) if address == _LAST_LINE else address)
        return address is None or bool(address.test(self.space))

    def _applies(self, index: int, step: _Step) -> bool:
        if step.end is None:
            return self._is_at(step.start)
        was_open = index in self.open_ranges
        if not was_open and not self._is_at(step.start):
            return False
        is_past = isinstance(step.end, int) and 0 <= step.end <= self.number
        (self.open_ranges.discard if is_past or (was_open and self._is_at(step.end)) else self.open_ranges.add)(index)
        return True

    def _cycle(self) -> bool:
        """Run the script on one line. True if the line is then to be printed."""
        index = 0
        while index < len(self.steps):
            self.machine.step()
            self.machine.allow_size(len(self.space) + len(self.held))
            step, index = self.steps[index], index + 1
            if self._applies(index, step) == step.negated:
                index = step.target if step.name == "{" else index
            elif step.name in "qQ" or (step.name in "nN" and self.number == len(self.lines)):
                self.stopped = True
                return step.name != "Q"
            elif step.name == "d" or (step.name == "D" and "\n" not in self.space):
                return False
            elif step.name == "D":
                self.space, index = self.space.partition("\n")[2], 0
            elif step.name in "btT":
                index = step.target if step.name == "b" or self.substituted == (step.name == "t") else index
                self.substituted &= step.name == "b"
            else:
                self._edit(step)
        return True

    def _edit(self, step: _Step) -> None:
        match step.name:
            case "s" if step.pattern:
                self._substitute(step, step.pattern)
            case "y":
                pairs = zip(unescape(step.flags), unescape(step.text), strict=False)
                self.space = self.space.translate({ord(old): new for old, new in pairs})
            case "p" | "P" | "=":
                self._print({"p": self.space, "P": self.space.partition("\n")[0], "=": str(self.number)}[step.name])
            case "n":
                if not self.quiet:
                    self._print(self.space)
                self.space = self._next_line()
            case "N":
                self.space += "\n" + self._next_line()
            case "h" | "H":
                self.held = self.space if step.name == "h" else f"{self.held}\n{self.space}"
            case "g" | "G":
                self.space = self.held if step.name == "g" else f"{self.space}\n{self.held}"
            case "x":
                self.space, self.held = self.held, self.space

    def _substitute(self, step: _Step, pattern: Pattern) -> None:
        first = int(re.sub(r"\D", "", step.flags) or 1)
        matches = pattern.find_all(self.space)[first - 1 : None if "g" in step.flags else first]
        for match in reversed(matches):
            self.machine.allow_size(len(self.space) + (step.text.count("&") + step.text.count("\\")) * len(match[0]))
            replacement = _replacement(step.text, match)
            self.space = self.space[: match.start()] + replacement + self.space[match.end() :]
        self.substituted |= bool(matches)
        if matches and "p" in step.flags:
            self._print(self.space)


def _replacement(template: str, match: Match) -> str:
    text, case = "", "E"
    for index, piece in enumerate(_REPLACEMENT_PIECE.split(template)):
        if index % 2:
            code = piece[1:] or "0"
            if code in "ulx" or (code in "0123456789" and int(code) > len(match.groups())):
                raise UnmodelledError
            if code in "ULE":
                case = code
                continue
            piece = match[int(code)] or "" if code in "0123456789" else {"n": "\n", "t": "\t"}.get(code, code)
        text += piece.upper() if case == "U" else piece.lower() if case == "L" else piece
    return text


def edit(machine: Machine, script: str, dialect: Dialect, text: str, *, ending: str, quiet: bool = False) -> str:
    if HOLE in script:
        return HOLE
    steps = _parse(script, dialect)
    return HOLE if HOLE in text else _Editor(machine, steps, text, ending, quiet).run()


def _sed(machine: Machine, process: Process) -> Status:
    options = parse_options(process.argv, "nErizu", "e", _LONG)
    scripts = options.all("e") or [options.operands.pop(0) if options.operands else ""]
    text, found = read_inputs(machine, process, options.operands)
    dialect = Dialect.ERE if "E" in options or "r" in options else Dialect.BRE
    try:
        output = edit(
            machine, "\n".join(scripts), dialect, text, ending="\0" if "z" in options else "\n", quiet="n" in options
        )
    except PatternError as error:
        process.stderr.write(f"sed: {error}\n")
        return 1
    if "i" not in options:
        process.stdout.write(output)
    for path in options.operands if "i" in options else ():
        write_file(machine, join(process.cwd, path), HOLE if options.operands[1:] else output)
    return 0 if found else 2


PROGRAMS: dict[str, Program] = {"sed": _sed}
