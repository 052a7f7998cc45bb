"""`[[ ... ]]` and `test`. None is a truth that is not known."""

import operator
import re

from gapscan.evaluate.patterns import Dialect, PatternError, compile_pattern
from gapscan.evaluate.programs.disk import Entry, entry_at, is_runnable
from gapscan.evaluate.shell.arithmetic import ArithmeticSyntaxError, element, elements_of
from gapscan.evaluate.shell.condition_syntax import parse_condition
from gapscan.evaluate.shell.expansion import expand, expand_number, expand_pattern, expand_regex
from gapscan.evaluate.shell.operators import glob_matches
from gapscan.evaluate.shell.state import Shell
from gapscan.evaluate.shell.tree import Check, Logic, ShellSyntaxError, literal
from gapscan.evaluate.values import HOLE, is_known
from gapscan.evaluate.world import Status
from gapscan.repo.stores import Mode

INTEGER = re.compile(r"\s*[-+]?[0-9]{1,18}\s*")
_COMPARISONS = {f"-{name}": getattr(operator, name) for name in ("eq", "ne", "lt", "le", "gt", "ge")}


def status_of(truth: bool | None) -> Status:
    return None if truth is None else int(not truth)


def run_conditional(shell: Shell, condition: Check | Logic) -> Status:
    try:
        return status_of(_holds(shell, condition, extended=True))
    except ArithmeticSyntaxError as error:
        return shell.complain(str(error))


def run_test(shell: Shell, argv: list[str]) -> Status:
    arguments = argv[1:]
    if argv[0] == "[" and (not arguments or arguments.pop() != "]"):
        return shell.complain("[: missing `]'", 2)
    if not arguments:
        return 1
    try:
        if "=~" in arguments[1:-1] or ("==" in arguments[1:-1] and shell.is_dash()):
            raise ShellSyntaxError("unexpected operator")
        return status_of(_holds(shell, parse_condition(list(map(literal, arguments)), "-a", "-o"), extended=False))
    except ShellSyntaxError as error:
        return shell.complain(f"{argv[0]}: {error}", 2) if is_known(*arguments) else None


def _holds(shell: Shell, condition: Check | Logic, *, extended: bool) -> bool | None:
    if isinstance(condition, Check):
        if len(condition.operands) == 1:
            return _unary(shell, condition.operator, expand(shell, condition.operands[0]))
        return _binary(shell, condition, extended)
    if condition.operator == "!":
        return _negated(_holds(shell, condition.operands[0], extended=extended))
    deciding = condition.operator == "||"
    truths = []
    for operand in condition.operands:
        truths.append(_holds(shell, operand, extended=extended))
        if truths[-1] is deciding and extended:
            break
    return deciding if deciding in truths else None if None in truths else not deciding


def _negated(truth: bool | None) -> bool | None:
    return None if truth is None else not truth


def _is_filled(text: str) -> bool | None:
    return True if text.strip(HOLE) else None if text else False


def _unary(shell: Shell, sign: str, operand: str) -> bool | None:
    match sign:
        case "-n":
            return _is_filled(operand)
        case "-z":
            return _negated(_is_filled(operand))
        case "-t":
            return False  # hooks and CI steps have no terminal
        case "-o":
            return operand in shell.options
        case "-v":
            name, _, key = operand.removesuffix("]").partition("[")
            value = element(elements_of(shell, name), key or "0")
            return None if value == HOLE or HOLE in operand else value is not None
    return _file_test(shell, sign, operand)


def _file_test(shell: Shell, sign: str, path: str) -> bool | None:
    machine = shell.machine
    entry = entry_at(machine, shell.cwd, path)
    if entry in (Entry.UNKNOWN, Entry.MISSING):
        return None if entry is Entry.UNKNOWN else False
    match sign:
        case "-e" | "-a" | "-r" | "-w" | "-O" | "-G":
            return True
        case "-f" | "-d":
            return entry is (Entry.FILE if sign == "-f" else Entry.FOLDER)
        case "-s":
            return entry is Entry.FOLDER or _is_filled(machine.read_file(shell.cwd, path) or "")
        case "-x":
            return entry is Entry.FOLDER or is_runnable(machine, shell.cwd, path)
        case "-L" | "-h":
            return machine.world.repo.store.mode(machine.in_repo(shell.cwd, path) or "") is Mode.LINK
    return False


def _binary(shell: Shell, check: Check, extended: bool) -> bool | None:
    sign, (first, second) = check.operator, check.operands
    if sign in _COMPARISONS:
        numbers = [expand_number(shell, word) if extended else _integer(word.bare or "") for word in check.operands]
        return None if None in numbers else bool(_COMPARISONS[sign](*numbers))
    left = expand(shell, first)
    any_case = extended and "nocasematch" in shell.options
    if sign == "=~":
        return _regex_matches(shell, left, expand_regex(shell, second), any_case)
    if sign in ("=", "==", "!="):
        right = expand_pattern(shell, second, extended=True) if extended else second.bare or ""
        if extended or (HOLE in left and not re.search(r"[*?\[(\\]", right)):
            same = glob_matches(right, left, any_case=any_case)
        else:
            same = left == right if is_known(left, right) else None
        return _negated(same) if sign == "!=" else same
    right = expand(shell, second)
    if sign not in ("<", ">") or not is_known(left, right):
        return None
    return left < right if sign == "<" else left > right


def _integer(text: str) -> int | None:
    if HOLE in text:
        return None
    if not INTEGER.fullmatch(text):
        raise ShellSyntaxError(f"{text[:40]}: integer expression expected")
    return int(text)


def _regex_matches(shell: Shell, text: str, source: str, any_case: bool) -> bool | None:
    shell.set("BASH_REMATCH", {"0": HOLE})
    if HOLE in source:
        return None
    try:
        pattern = compile_pattern(source, Dialect.BASH, "i" * any_case)
    except PatternError:
        return False
    if HOLE in text:
        return pattern.test(text)
    found = pattern.search(text)
    groups = [found[0], *found.groups("")] if found else []
    shell.set("BASH_REMATCH", {str(index): group for index, group in enumerate(groups)})
    return found is not None
