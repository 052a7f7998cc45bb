"""The grammar that `[[` and `test` share."""

from gapscan.evaluate.shell.tree import Check, Logic, ShellSyntaxError, Word

_UNARY = {f"-{letter}" for letter in "abcdefghknoprstuvwxzGLNOS"}
_BINARY = {"=", "==", "!=", "=~", "<", ">", "-eq", "-ne", "-lt", "-le", "-gt", "-ge", "-nt", "-ot", "-ef"}


def parse_condition(words: list[Word], both: str, either: str) -> Check | Logic:
    """`both` and `either` are how "and" and "or" are spelt."""
    waiting = words[::-1]

    def upcoming(distance: int = 0) -> str | None:
        return waiting[-1 - distance].bare if distance < len(waiting) else None

    def chain(spelling: str) -> Check | Logic:
        operands = []
        while True:
            operands.append(chain(both) if spelling == either else primary())
            if upcoming() != spelling:
                return Logic("||" if spelling == either else "&&", tuple(operands)) if operands[1:] else operands[0]
            waiting.pop()

    def primary() -> Check | Logic:
        if not waiting:
            raise ShellSyntaxError("argument expected")
        first = waiting.pop()
        if len(waiting) > 1 and upcoming() in _BINARY:
            return Check(waiting.pop().bare or "", (first, waiting.pop()))
        if waiting and first.bare == "!":
            return Logic("!", (primary(),))
        if waiting and first.bare == "(":
            inside = chain(either)
            if upcoming() != ")":
                raise ShellSyntaxError("expected )")
            waiting.pop()
            return inside
        if waiting and first.bare in _UNARY:
            return Check(first.bare, (waiting.pop(),))
        return Check("-n", (first,))

    condition = chain(either)
    if waiting:
        raise ShellSyntaxError("too many arguments")
    return condition
