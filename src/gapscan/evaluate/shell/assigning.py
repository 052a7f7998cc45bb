"""Assignments, and the builtins that make them: `declare` and its kind, `read` and `mapfile`."""

import re

from msgspec.structs import replace

from gapscan.evaluate.machine import LostError
from gapscan.evaluate.programs.options import parse_options
from gapscan.evaluate.shell.arithmetic import elements_of, key_of, next_index, set_element
from gapscan.evaluate.shell.expansion import delimiter_pattern, expand, expand_fields, expand_number, separators
from gapscan.evaluate.shell.state import Shell, Variable
from gapscan.evaluate.shell.tree import Assignment, Word, literal
from gapscan.evaluate.values import HOLE
from gapscan.evaluate.world import Status, Stream

_ESCAPED = "\ufdd1"  # holds the place of an escaped character while a line is split


def assign(shell: Shell, assignment: Assignment) -> None:
    name, value = assignment.name, assignment.value
    if isinstance(value, list):
        if shell.is_dash():
            raise shell.fatal('Syntax error: "(" unexpected')
        _assign_array(shell, assignment, value)
        return
    key = key_of(shell, name, expand(shell, assignment.subscript)) if assignment.subscript else None
    old = elements_of(shell, name).get(key or "0", "") if assignment.appends else ""
    if "i" in shell.variable(name).attributes:
        number = expand_number(shell, literal(f"({old or 0})+({expand(shell, value) or 0})"))
        text = HOLE if number is None else str(number)
    else:
        text = old + expand(shell, value)
    if key is None:
        shell.set(name, text)
    else:
        set_element(shell, name, key, text)


def _assign_array(shell: Shell, assignment: Assignment, entries: list[Word | Assignment]) -> None:
    elements = dict(elements_of(shell, assignment.name)) if assignment.appends else {}
    for entry in entries:
        if isinstance(entry, Word):
            elements.update(_indexed(expand_fields(shell, [entry]), next_index(elements)))
        elif entry.subscript and isinstance(entry.value, Word):
            elements[key_of(shell, assignment.name, expand(shell, entry.subscript))] = expand(shell, entry.value)
    shell.set(assignment.name, {"0": HOLE} if HOLE in "".join(elements) else elements)


def _indexed(values: list[str], start: int = 0) -> dict[str, str]:
    return {str(index): value for index, value in enumerate(values, start)}


def declare(shell: Shell, builtin: str, arguments: list[str | Assignment]) -> Status:
    flags = [word for word in arguments if isinstance(word, str) and word.startswith(("-", "+"))]
    added = "".join(flag[1:] for flag in flags if flag[0] == "-") + {"export": "x", "readonly": "r"}.get(builtin, "")
    removed = "".join(flag[1:] for flag in flags if flag[0] == "+")
    subjects = [word for word in arguments if word not in flags]
    if "f" in added.lower():
        return int(not all(name in shell.functions for name in subjects if isinstance(name, str)))
    if "p" in added:
        shell.streams[1].write(HOLE)
        return None
    if builtin == "local" and not shell.shadowed:
        return shell.complain("local: can only be used in a function")
    if builtin == "export" and "n" in added:
        added, removed = "", "x"
    is_local = bool(shell.shadowed) and builtin not in ("export", "readonly") and "g" not in added
    for subject in [_expanded(shell, subject) for subject in subjects]:
        name = subject if isinstance(subject, str) else subject.name
        if HOLE in name:
            shell.unset_is_unknown = True
            continue
        if is_local and name not in shell.shadowed[-1]:
            shell.shadowed[-1][name] = shell.variables.get(name, Variable())
            shell.variables[name] = Variable()
        shell.mark(name, "".join(set(added) & set("Ailux")), removed + "n" * ("n" in added))
        if isinstance(subject, Assignment):
            assign(shell, subject)
        shell.mark(name, "".join(set(added) & set("nr")))
    return 0


def _expanded(shell: Shell, subject: str | Assignment) -> str | Assignment:
    """Values are worked out before any name is hidden, as `local x="$x"` needs."""
    if isinstance(subject, str):
        name, equals, value = subject.partition("=")
        return Assignment(name, None, False, literal(value)) if equals else name
    if isinstance(subject.value, Word):
        return replace(subject, value=literal(expand(shell, subject.value)))
    entries: list[Word | Assignment] = []
    for entry in subject.value:
        entries += map(literal, expand_fields(shell, [entry])) if isinstance(entry, Word) else [entry]
    return replace(subject, value=entries)


def unset(shell: Shell, argv: list[str]) -> Status:
    options = parse_options(argv, "fvn")
    for operand in options.operands:
        name, _, subscript = operand.removesuffix("]").partition("[")
        if "f" in options:
            shell.functions.pop(name, None)
        elif subscript not in ("", "@", "*"):
            key = key_of(shell, name, subscript)
            kept = {other: value for other, value in elements_of(shell, name).items() if other != key}
            shell.set(name, {"0": HOLE} if HOLE in key else kept)
        else:
            shell.variables[name] = Variable()
    return 0


def read(shell: Shell, argv: list[str]) -> Status:
    options = parse_options(argv, "rse", "adnNptu")
    stream = _stream(shell, options.get("u", "0"))
    delimiter = options.get("d", "\n")[:1] or "\0"
    limit = options.number("n", options.number("N", len(stream.text) + 1))
    shell.machine.allow_size(len(stream.text))
    line, status = _take_line(stream, "" if "N" in options else delimiter, limit, raw="r" in options)
    escaped = [] if "r" in options else re.findall(r"\\(.)", line, re.DOTALL)[::-1]
    if escaped:
        line = re.sub(r"\\.", _ESCAPED, line, flags=re.DOTALL)
    names = options.operands
    fields = _fields(line, separators(shell), len(names)) if names or "a" in options else [line]
    fields = [re.sub(_ESCAPED, lambda _: escaped.pop() if escaped else "", field) for field in fields]
    if "a" in options:
        shell.set(options.get("a"), _indexed([*fields[:-1], HOLE] if HOLE in line else fields))
        return status
    for index, name in enumerate(names or ["REPLY"]):
        shell.set(name, fields[index] if index < len(fields) else HOLE if HOLE in line else "")
    return status


def _stream(shell: Shell, descriptor: str) -> Stream:
    if not descriptor.isdecimal() or int(descriptor[:9]) not in shell.streams:
        raise LostError("it reads from a file descriptor that is not known")
    return shell.streams[int(descriptor[:9])]


def _take_line(stream: Stream, delimiter: str, limit: int, *, raw: bool) -> tuple[str, Status]:
    text = stream.text if raw else stream.text.replace("\\\n", "")
    line, found, rest = text.partition(delimiter) if delimiter else (text, "", "")
    if HOLE in line[:limit]:  # it may hold any number of lines
        stream.text = HOLE
        return line.partition(HOLE)[0] + HOLE, 0 if found else None
    if len(line) >= limit:
        stream.text = text[limit:]
        return line[:limit], 0
    stream.text = rest
    return line, int(not found)


def _fields(line: str, characters: str, count: int) -> list[str]:
    """At most `count` fields, of which the last takes the rest of the line; all of them for 0."""
    line = line.strip("".join(set(characters) & set(" \t\n")))
    fields: list[str] = []
    position = 0
    for delimiter in delimiter_pattern(characters).finditer(line):
        if len(fields) == count - 1 and delimiter.end() < len(line):
            break
        fields.append(line[position : delimiter.start()])
        position = delimiter.end()
    return [*fields, line[position:]] if line[position:] else fields


def mapfile(shell: Shell, argv: list[str]) -> Status:
    options = parse_options(argv, "t", "du")
    delimiter = options.get("d", "\n")[:1] or "\0"
    known, hole, _ = _stream(shell, options.get("u", "0")).read().partition(HOLE)
    *lines, last = known.split(delimiter)
    ending = "" if "t" in options or delimiter == "\0" else delimiter
    values = [line + ending for line in lines] + ([hole or last] if hole or last else [])
    shell.set(options.operands[0] if options.operands else "MAPFILE", _indexed(values))
    return 0
