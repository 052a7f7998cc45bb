"""From words as written to the strings that a command gets."""

import re
from collections.abc import Iterable
from enum import Enum, auto

from gapscan.evaluate.machine import LostError
from gapscan.evaluate.programs.disk import expand_glob
from gapscan.evaluate.shell import operators
from gapscan.evaluate.shell.arithmetic import ArithmeticSyntaxError, calculate, element, elements_of, key_of
from gapscan.evaluate.shell.state import FAILED, Shell
from gapscan.evaluate.shell.tree import Calculation, Command, Parameter, Redirect, Substitution, Text, Word, literal
from gapscan.evaluate.values import HOLE, is_known
from gapscan.evaluate.world import Stream


class Kind(Enum):
    QUOTED = auto()
    WRITTEN = auto()  # unquoted in the script: may be a pattern
    EXPANDED = auto()  # unquoted, from an expansion: is also split into fields
    BOUNDARY = auto()  # between the elements of "$@"
    GAP = auto()  # between those of an unquoted $@, which bash joins with IFS and splits again


Piece = tuple[str, Kind]
Value = str | list[str] | None

_WILDCARD = re.compile(r"[*?]|\[.{1,200}\]|[+@!]\(")
_GLOB_SPECIAL = re.compile(r"[\\*?\[\]()|!^+@-]")
_REGEX_SPECIAL = re.compile(r"[\\*?\[()|^$+.{]")
_INDIRECT = re.compile(r"(\w+|[@*])(?:\[(.*)\])?")


def expand(shell: Shell, word: Word) -> str:
    """One string, with no splitting and no globs."""
    if word.fixed is not None:
        return word.fixed
    return "".join([text for text, _ in _pieces(shell, word)])


def expand_pattern(shell: Shell, word: Word, *, extended: bool = False) -> str:
    """Outside `[[`, forms such as @(a|b) need the extglob option."""
    pattern = _escaped(_pieces(shell, word))
    return pattern if extended or "extglob" in shell.options else re.sub(r"(?<=[?*+@!])\(", r"\\(", pattern)


def expand_regex(shell: Shell, word: Word) -> str:
    """Quoted text is literal. Inside brackets it already is."""
    source = ""
    for text, kind in _pieces(shell, word):
        in_brackets = kind is Kind.QUOTED and _is_in_brackets(source)
        source += _REGEX_SPECIAL.sub(r"\\\g<0>", text) if kind is Kind.QUOTED and not in_brackets else text
    return source


def _is_in_brackets(source: str) -> bool:
    return "[" in re.sub(r"\\.|\[\^?+\]?+(?:\[:\w+:\]|[^\]]){0,200}+\]", "", source[-2000:])


def expand_number(shell: Shell, word: Word) -> int | None:
    """Raises ArithmeticSyntaxError."""
    expression = expand(shell, word)
    try:
        return calculate(shell, expression)
    except ArithmeticSyntaxError:
        if is_known(expression):
            raise
        return None


def expand_fields(shell: Shell, words: Iterable[Word]) -> list[str]:
    fields: list[str] = []
    size = 0
    for word in words:
        if word.fixed is not None or word.is_one_field:
            found = [expand(shell, word)]
        else:
            found = [path for field in _split(shell, _pieces(shell, word)) for path in _matching_paths(shell, field)]
        fields += found
        if word.fixed is None:
            size += sum(map(len, found))
            shell.machine.allow_size(size)
    shell.machine.step(len(fields) >> 2)
    return fields


def _escaped(pieces: list[Piece]) -> str:
    return "".join([_GLOB_SPECIAL.sub(r"\\\g<0>", text) if kind is Kind.QUOTED else text for text, kind in pieces])


def _matching_paths(shell: Shell, field: list[Piece]) -> list[str]:
    text = "".join([text for text, _ in field])
    unquoted = "".join(["_" if kind is Kind.QUOTED else text for text, kind in field])
    if "noglob" in shell.options or HOLE in text or not _WILDCARD.search(unquoted):
        return [text]
    found = expand_glob(shell.machine, shell.cwd, _escaped(field), shell.options)
    return found or ([] if "nullglob" in shell.options else [text])


def separators(shell: Shell) -> str:
    value = shell.get("IFS")
    return " \t\n" if value is None else value


def delimiter_pattern(characters: str) -> re.Pattern[str]:
    """What ends a field: blanks, or one other character with any blanks around it, which is group 1."""
    blanks = "".join(sorted(set(characters) & set(" \t\n")))
    others = re.escape("".join(sorted(set(characters) - set(blanks))))
    blank, other = f"[{blanks}]" if blanks else "(?!)", f"[{others}]" if others else "(?!)"
    return re.compile(f"(?:{blank})*+({other})(?:{blank})*+|(?:{blank})++")


def _split(shell: Shell, pieces: list[Piece]) -> list[list[Piece]]:
    fields: list[list[Piece]] = []
    current: list[Piece] = []
    for text, kind in pieces:
        if kind is Kind.GAP:
            text = separators(shell)[:1]
            kind = Kind.EXPANDED if text else Kind.BOUNDARY
        if kind is Kind.EXPANDED:
            position = 0
            for delimiter in delimiter_pattern(separators(shell)).finditer(text):
                shell.machine.step()
                if delimiter.start() > position:
                    current.append((text[position : delimiter.start()], kind))
                if current or delimiter[1]:
                    fields.append(current)
                current, position = [], delimiter.end()
            if text[position:]:
                current.append((text[position:], kind))
        elif kind is not Kind.BOUNDARY:
            current.append((text, kind))
        elif current:
            fields.append(current)
            current = []
    return [*fields, current] if current else fields


def _pieces(shell: Shell, word: Word) -> list[Piece]:
    pieces: list[Piece] = []
    size = 0
    for part in word.parts:
        if isinstance(part, Text):
            text = part.text
            if not pieces and not part.quoted and (text.startswith("~/") or word.bare == "~"):
                text = (shell.get("HOME") or "") + text[1:]
            pieces.append((text, Kind.QUOTED if part.quoted else Kind.WRITTEN))
            continue
        try:
            added = _parameter(shell, part) if isinstance(part, Parameter) else [_computed(shell, part)]
        except ArithmeticSyntaxError as error:
            raise LostError(f"an arithmetic error abandons the line: {error}") from None
        pieces += added
        size += sum([len(text) + 8 for text, _ in added])
        shell.machine.allow_size(size)
    if len(word.parts) > 3:
        shell.machine.step(len(word.parts) >> 2)
    return pieces


def _computed(shell: Shell, part: Substitution | Calculation) -> Piece:
    kind = Kind.QUOTED if part.quoted else Kind.EXPANDED
    if isinstance(part, Substitution):
        return _substitute(shell, part), kind
    number = expand_number(shell, part.expression)
    return HOLE if number is None else str(number), kind


def _substitute(shell: Shell, part: Substitution) -> str:
    machine, body, output = shell.machine, part.body, Stream()
    place = machine.path, machine.line
    name = f"/dev/fd/{len(machine.written) + 63}"
    if part.sign == ">":
        machine.written[name], streams = "", dict(shell.streams)
        shell.cleanups.append(lambda: shell.run_apart(body, streams | {0: Stream(machine.written[name])}))
        return name
    match body:
        case Command(line, text, [], [], [Redirect(0, "<")] as redirects):  # $(<file)
            body = Command(line, text, [], [literal("cat")], redirects)
    status = shell.run_apart(body, {1: output}, substitution=True)
    machine.path, machine.line = place
    if part.sign == "<":
        name = f"/dev/fd/{len(machine.written) + 63}"
        machine.written[name] = output.text
        return name
    shell.status = shell.substitution_status = status
    return output.text.replace("\0", "").rstrip("\n")


def _parameter(shell: Shell, part: Parameter) -> list[Piece]:
    if not part.name or part.operator == "unknown":
        return [(HOLE, Kind.QUOTED)]
    if part.prefix == "!" and not _is_whole_array(part):
        return _indirect(shell, part)
    value = _look_up(shell, part)
    if part.operator[-1:] in ("-", "=", "+", "?"):
        if (chosen := _alternative(shell, part, value)) is not None:
            return chosen
    elif value is None and "nounset" in shell.options:
        raise shell.fatal(f"{part.name}: unbound variable")
    elif part.prefix == "#":
        size = value or ""
        value = str(len(size)) if is_known(*([size] if isinstance(size, str) else size)) else HOLE
    elif part.operator and value is not None:
        value = _transformed(shell, part, value)
    return _as_pieces(shell, part, value or ("" if not isinstance(value, list) else []))


def _is_whole_array(part: Parameter) -> bool:
    return part.subscript is not None and part.subscript.bare in ("@", "*")


def _as_pieces(shell: Shell, part: Parameter, value: str | list[str]) -> list[Piece]:
    kind = Kind.QUOTED if part.quoted else Kind.EXPANDED
    if isinstance(value, str):
        return [(value, kind)]
    if part.quoted and (part.subscript.bare if part.subscript else part.name) == "*":
        return [(separators(shell)[:1].join(value), kind)]
    between = Kind.BOUNDARY if part.quoted else Kind.GAP
    return [piece for text in value for piece in ((" ", between), (text, kind))][1:]


def _indirect(shell: Shell, part: Parameter) -> list[Piece]:
    target = _INDIRECT.fullmatch(str(_look_up(shell, Parameter(part.name, True, "", part.subscript)) or ""))
    if not target or part.operator == "@":
        return [(HOLE, Kind.QUOTED)]
    subscript = literal(target[2]) if target[2] else None
    return _parameter(shell, Parameter(target[1], part.quoted, "", subscript, part.operator, part.operands))


def _look_up(shell: Shell, part: Parameter) -> Value:
    name = part.name
    if name in ("@", "*"):
        return shell.arguments
    if name.isdigit():
        index = int(name[:9])
        value = [shell.name, *shell.arguments][index] if index <= len(shell.arguments) else None
        if value is None and HOLE in shell.arguments:  # which may stand for several
            return HOLE
        if value is None and not shell.shadowed:
            shell.machine.unset.add(name)
        return value
    if (special := _special(shell, name)) is not None:
        return special
    variable = shell.variable(name)
    shell.gather(variable.reasons)
    if name not in shell.variables:
        shell.machine.unset.add(name)
    if part.subscript is None:
        return shell.get(name)
    elements = elements_of(shell, name)
    shell.machine.step(len(elements) >> 5)
    if not _is_whole_array(part):
        return element(elements, key_of(shell, name, expand(shell, part.subscript)))
    if part.prefix == "!":
        return [HOLE] if HOLE in elements.values() else list(elements)
    return list(elements.values())


def _special(shell: Shell, name: str) -> str | None:
    match name:
        case "?":
            return HOLE if shell.status in (None, FAILED) else str(shell.status)
        case "#":
            return str(len(shell.arguments)) if HOLE not in shell.arguments else HOLE
        case "$":
            return "4242"
        case "!":
            return str(len(shell.jobs))
        case "-":
            return "".join(letter for letter, option in (("e", "errexit"), ("u", "nounset")) if option in shell.options)
        case "LINENO":
            return str(shell.machine.line)
        case "BASH_SOURCE" if shell.source.name and not shell.is_dash():
            return shell.source.name
    return None


def _alternative(shell: Shell, part: Parameter, value: Value) -> list[Piece] | None:
    """What `:-` and its kind put in the value's place, or None to keep the value."""
    sign, operand = part.operator[-1], part.operands[0]
    text = " ".join(value) if isinstance(value, list) else value
    if text and not text.strip(HOLE):  # it may be empty, or not
        return [(HOLE, Kind.QUOTED if part.quoted else Kind.EXPANDED)]
    missing = value is None or value == [] or (part.operator[0] == ":" and not text)
    if missing == (sign == "+"):
        return None
    if sign == "?":
        raise shell.fatal(f"{part.name}: {expand(shell, operand) or 'parameter null or not set'}")
    if sign == "=":
        shell.set(part.name, assigned := expand(shell, operand))
        return _as_pieces(shell, part, assigned)
    pieces: list[Piece] = [
        (text, Kind.EXPANDED if kind is Kind.WRITTEN else kind) for text, kind in _pieces(shell, operand)
    ]
    return pieces or _as_pieces(shell, part, "")


def _transformed(shell: Shell, part: Parameter, value: str | list[str]) -> str | list[str]:
    sign, operands = part.operator, part.operands
    if sign == ":":
        bounds = [expand_number(shell, operand) for operand in operands]
        whole = [shell.name, *value] if part.name in ("@", "*") else value
        return operators.slice_of(whole, bounds)
    pattern = expand_pattern(shell, operands[0])
    replacement = expand(shell, operands[1]) if operands[1:] else ""
    if isinstance(value, str):
        return operators.transform(shell.machine, value, sign, pattern, replacement)
    return [operators.transform(shell.machine, text, sign, pattern, replacement) for text in value]
