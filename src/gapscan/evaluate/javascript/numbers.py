"""JavaScript's one number type, held as an int where that is exact."""

import math
import operator
import re
from collections.abc import Callable
from decimal import Decimal

Number = int | float

NAN = math.nan
SAFE = 2**53
DECIMAL = re.compile(r"[+-]?(?:Infinity|(?:[0-9]++\.?[0-9]*+|\.[0-9]++)(?:[eE][+-]?[0-9]++)?)")
_PREFIXED = re.compile(r"0(?:[xX][0-9a-fA-F]{1,200}|[oO][0-7]{1,200}|[bB][01]{1,200})")


def normal(number: Number) -> Number:
    if type(number) is int:
        return number if -SAFE <= number <= SAFE else float(number)
    return int(number) if abs(number) <= SAFE and number == int(number) else number


def parse_number(text: str) -> Number:
    text = text.strip()
    if _PREFIXED.fullmatch(text):
        return normal(int(text, 0))
    return normal(float(text)) if DECIMAL.fullmatch(text) else NAN if text else 0


def number_text(number: Number) -> str:
    if type(number) is int:
        return str(number)
    if not math.isfinite(number):
        return "NaN" if math.isnan(number) else "Infinity" if number > 0 else "-Infinity"
    exact = Decimal(repr(number)).normalize()
    return f"{exact:f}" if 1e-6 <= abs(number) < 1e21 else f"{exact:e}"


def integer(number: Number) -> int:
    """Towards zero, with infinities held to the safe range."""
    return 0 if math.isnan(number) else int(max(-SAFE, min(SAFE, number)))


def int32(number: Number) -> int:
    return (int(number) + 2**31) % 2**32 - 2**31 if math.isfinite(number) else 0


def _divide(left: Number, right: Number) -> Number:
    return left / right if right else left * math.inf


def _remainder(left: Number, right: Number) -> Number:
    return math.fmod(left, right) if right and math.isfinite(left) else NAN


def power(base: Number, exponent: Number) -> Number:
    try:
        return math.pow(base, exponent)
    except OverflowError:
        return -math.inf if base < 0 and exponent % 2 else math.inf
    except ValueError:
        return NAN if base else math.inf


ARITHMETIC: dict[str, Callable[[Number, Number], Number]] = {
    "+": operator.add,
    "-": operator.sub,
    "*": operator.mul,
    "/": _divide,
    "%": _remainder,
    "**": power,
    "&": lambda left, right: int32(left) & int32(right),
    "|": lambda left, right: int32(left) | int32(right),
    "^": lambda left, right: int32(left) ^ int32(right),
    "<<": lambda left, right: int32(int32(left) << (int32(right) & 31)),
    ">>": lambda left, right: int32(left) >> (int32(right) & 31),
    ">>>": lambda left, right: int32(left) % 2**32 >> (int32(right) & 31),
}
