"""Shell arithmetic. None is a number that is not known."""

import operator
import re
from collections.abc import Callable

from gapscan.evaluate.machine import LostError
from gapscan.evaluate.shell.state import Shell
from gapscan.evaluate.values import HOLE


class ArithmeticSyntaxError(Exception):
    """bash would report an error in the expression."""


_TOKEN = re.compile(rf"[\w#{HOLE}]+(?:\[[^\]]*\])?|\+\+|--|\*\*|&&|\|\||(?:<<|>>|[-+*/%&|^<>=!])=?|\S")
_NAME = re.compile(r"([A-Za-z_]\w*)(?:\[(.*)\])?", re.DOTALL)
_ASSIGNING = {f"{sign}=" for sign in ("", "+", "-", "*", "/", "%", "&", "|", "^", "<<", ">>")}
_LEVELS = ("||", "&&", "|", "^", "&", "== !=", "< <= > >=", "<< >>", "+ -", "* / %", "**")
_PRECEDENCE = {sign: level for level, signs in enumerate(_LEVELS) for sign in signs.split()}


def _divide(left: int, right: int) -> int:
    if right == 0:
        raise ArithmeticSyntaxError("division by 0")
    return abs(left) // abs(right) * (1 if (left < 0) == (right < 0) else -1)


def _power(base: int, exponent: int) -> int:
    if exponent < 0:
        raise ArithmeticSyntaxError("exponent less than 0")
    return pow(base, exponent, 2**64)


_OPERATIONS: dict[str, Callable[[int, int], int]] = {
    "|": operator.or_,
    "^": operator.xor,
    "&": operator.and_,
    "==": operator.eq,
    "!=": operator.ne,
    "<": operator.lt,
    "<=": operator.le,
    ">": operator.gt,
    ">=": operator.ge,
    "+": operator.add,
    "-": operator.sub,
    "*": operator.mul,
    "/": _divide,
    "**": _power,
    "%": lambda left, right: left - right * _divide(left, right),
    "<<": lambda left, right: left << (right & 63),
    ">>": lambda left, right: left >> (right & 63),
    "&&": lambda left, right: bool(left and right),
    "||": lambda left, right: bool(left or right),
}


def calculate(shell: Shell, expression: str) -> int | None:
    if expression.isascii() and expression.isdigit() and len(expression) < 18 and expression[0] != "0":
        return int(expression)
    shell.machine.enter()
    try:
        return _Calculator(shell, expression).whole()
    finally:
        shell.machine.depth -= 1


def _number(token: str) -> int:
    base, _, digits = token.rpartition("#")
    try:
        return _wrapped(
            int(digits, int(base) if base else 16 if token[:2] in ("0x", "0X") else 8 if token[0] == "0" else 10)
        )
    except ValueError:
        raise ArithmeticSyntaxError(f"{token[:40]}: not a number") from None


def _wrapped(number: int) -> int:
    return (number + 2**63) % 2**64 - 2**63


class _Calculator:
    def __init__(self, shell: Shell, expression: str) -> None:
        self.shell = shell
        shell.machine.step(1 + len(expression) // 8)
        self.tokens = ["", "", *reversed(_TOKEN.findall(expression))]
        self.live: bool | None = True  # False in an operand that is skipped, None in one that may be

    def whole(self) -> int | None:
        value = self._sequence() if self.tokens[-1] else 0
        if self.tokens[-1]:
            raise ArithmeticSyntaxError(f"syntax error in expression at {self.tokens[-1][:40]}")
        return value

    def _accept(self, token: str) -> bool:
        return self.tokens[-1] == token and bool(self.tokens.pop())

    def _expect(self, token: str) -> None:
        if not self._accept(token):
            raise ArithmeticSyntaxError(f"expected {token}")

    def _sequence(self) -> int | None:
        value = self._assignment()
        while self._accept(","):
            value = self._assignment()
        return value

    def _assignment(self) -> int | None:
        if self.tokens[-2] in _ASSIGNING:
            target, sign = self.tokens.pop(), self.tokens.pop()[:-1]
            value = self._assignment()
            return self._store(target, self._apply(sign, self._load(target), value) if sign else value)
        condition = self._binary(0)
        if not self._accept("?"):
            return condition
        chosen = None if condition is None else bool(condition)
        first = self._only_if(chosen, self._sequence)
        self._expect(":")
        second = self._only_if(None if chosen is None else not chosen, self._assignment)
        return None if chosen is None else first if chosen else second

    def _only_if(self, live: bool | None, operand: Callable[[], int | None]) -> int | None:
        outer = self.live
        self.live = False if False in (live, outer) else live and outer
        value = operand()
        self.live = outer
        return value

    def _binary(self, lowest: int) -> int | None:
        left = self._unary()
        while _PRECEDENCE.get(self.tokens[-1], -1) >= lowest:
            sign = self.tokens.pop()
            level = _PRECEDENCE[sign] + (sign != "**")
            needed = True if sign not in ("&&", "||") else None if left is None else bool(left) == (sign == "&&")
            right = self._only_if(needed, lambda: self._binary(level))  # noqa: B023 - called at once
            left = int(bool(left)) if needed is False else self._apply(sign, left, right)
        return left

    def _apply(self, sign: str, left: int | None, right: int | None) -> int | None:
        if left is None or right is None or self.live is False:
            return None
        return _wrapped(_OPERATIONS[sign](left, right))

    def _unary(self) -> int | None:
        if not self.tokens[-1]:
            raise ArithmeticSyntaxError("operand expected")
        token = self.tokens.pop()
        if token in ("++", "--") and _NAME.fullmatch(self.tokens[-1]):
            target = self.tokens.pop()
            return self._store(target, self._apply(token[0], self._load(target), 1))
        if token in ("+", "-", "!", "~", "++", "--"):
            value = self._unary()
            return None if value is None else {"-": -value, "!": int(not value), "~": ~value}.get(token, value)
        if token == "(":
            value = self._sequence()
            self._expect(")")
            return value
        value = self._load(token)
        if self.tokens[-1] in ("++", "--") and _NAME.fullmatch(token):
            self._store(token, self._apply(self.tokens.pop()[0], value, 1))
        return value

    def _load(self, token: str) -> int | None:
        if HOLE in token or self.live is False:
            return None
        name = _NAME.fullmatch(token)
        if not name:
            return _number(token)
        variable = self.shell.variable(name[1])
        self.shell.gather(variable.reasons)
        if variable.value is None and "nounset" in self.shell.options:
            raise self.shell.fatal(f"{name[1]}: unbound variable")
        if name[2] is None or not isinstance(variable.value, dict):
            return calculate(self.shell, self.shell.get(name[1]) or "")
        key = key_of(self.shell, name[1], name[2])
        return None if HOLE in key else calculate(self.shell, element(variable.value, key) or "")

    def _store(self, token: str, value: int | None) -> int | None:
        name = _NAME.fullmatch(token)
        if not name:
            raise ArithmeticSyntaxError("attempted assignment to non-variable")
        text = str(value) if value is not None and self.live else HOLE
        if self.live is not False and name[2] is None:
            self.shell.set(name[1], text)
        elif self.live is not False:
            set_element(self.shell, name[1], key_of(self.shell, name[1], name[2]), text)
        return value


# Array subscripts, which are arithmetic unless the array is associative.


def elements_of(shell: Shell, name: str) -> dict[str, str]:
    value = shell.variable(name).value
    return value if isinstance(value, dict) else {} if value is None else {"0": value}


def next_index(elements: dict[str, str]) -> int:
    last = next(reversed(elements), "")
    return int(last) + 1 if last.isascii() and last.isdigit() else 0


def key_of(shell: Shell, name: str, subscript: str) -> str:
    if "A" in shell.variable(name).attributes:
        return subscript
    index = calculate(shell, subscript)
    if index is not None and index < 0:
        index += next_index(elements_of(shell, name))
    return HOLE if index is None else str(index)


def element(elements: dict[str, str], key: str) -> str | None:
    """An unknown element may stand for any number of them, so what follows it is unknown too."""
    for other, value in elements.items():
        if other == key:
            return value
        if value == HOLE:
            return HOLE
    return HOLE if HOLE in key and elements else None


def set_element(shell: Shell, name: str, key: str, value: str) -> None:
    if HOLE in key:
        shell.set(name, {"0": HOLE})
        return
    elements = elements_of(shell, name) | {key: value}
    if "A" not in shell.variable(name).attributes:
        if key.startswith("-"):
            raise LostError("an array is given a subscript before its start")
        elements = dict(sorted(elements.items(), key=lambda entry: (len(entry[0]), entry[0])))
    shell.set(name, elements)
