"""Running a jq filter, which turns one value into any number of them."""

from collections.abc import Callable, Iterator
from functools import partial
from itertools import islice, product

from msgspec import Struct

from gapscan.evaluate.machine import Machine
from gapscan.evaluate.patterns import Dialect, Match, Pattern, PatternError, compile_pattern
from gapscan.evaluate.programs.jq import values
from gapscan.evaluate.programs.jq.syntax import Filter, parse_filter
from gapscan.evaluate.programs.jq.values import FilterError, Json, is_true, measure
from gapscan.evaluate.programs.options import UnmodelledError
from gapscan.evaluate.values import HOLE

Results = Iterator[Json]

# Written in jq, as jq itself does. The parameters are f and g.
_DEFINED = {
    ("add", 0): "reduce .[] as $x (null; . + $x)",
    ("all", 0): "all(.[]; .)",
    ("all", 1): "all(.[]; f)",
    ("all", 2): "any(f; g | not) | not",
    ("any", 0): "any(.[]; .)",
    ("any", 1): "any(.[]; f)",
    ("any", 2): "[first(f | select(g))] | length > 0",
    ("env", 0): "$ENV",
    ("first", 0): ".[0]",
    ("first", 1): "limit(1; f)",
    ("flatten", 0): 'reduce .[] as $x ([]; . + ($x | if type == "array" then flatten else [.] end))',
    ("from_entries", 0): "map({(.key // .name): .value}) | add // {}",
    ("getpath", 1): "reduce (f | .[]) as $key (.; .[$key])",
    ("in", 1): ". as $x | f | has($x)",
    ("IN", 1): ". as $x | any(f; . == $x)",
    ("inside", 1): ". as $x | f | contains($x)",
    ("last", 0): ".[-1]",
    ("map", 1): "[.[] | f]",
    ("recurse", 0): "., (.[]? | recurse)",
    ("select", 1): "if f then . else empty end",
    ("values", 0): 'select(type != "null")',
    ("with_entries", 1): "to_entries | map(f) | from_entries",
    ("scalars", 0): 'select(type | . != "array" and . != "object")',
    **{(f"{kind}s", 0): f'select(type == "{kind}")' for kind in ("string", "number", "boolean", "array", "object")},
}


class _Definition(Struct, frozen=True):
    parameters: list[str]
    body: Filter
    scope: Scope


class Scope(Struct, frozen=True):
    machine: Machine
    variables: dict[str, Json]
    functions: dict[tuple[str, int], _Definition]

    def binding(self, name: str, value: Json) -> Scope:
        return Scope(self.machine, self.variables | {name: value}, self.functions)

    def run(self, node: Filter, value: Json) -> Results:
        self.machine.step()
        return _KINDS[node[0]](self, value, *node[1:])


def _variable(scope: Scope, value: Json, name: str) -> Results:
    if name not in scope.variables:
        raise UnmodelledError
    yield scope.variables[name]


def _pipe(scope: Scope, value: Json, left: Filter, right: Filter, sign: str) -> Results:
    for middle in scope.run(left, value):
        yield from scope.run(right, middle)


def _comma(scope: Scope, value: Json, left: Filter, right: Filter, sign: str) -> Results:
    yield from scope.run(left, value)
    yield from scope.run(right, value)


def _alternative(scope: Scope, value: Json, left: Filter, right: Filter, sign: str) -> Results:
    try:
        found = list(filter(is_true, scope.run(left, value)))
    except FilterError:
        raise UnmodelledError from None  # jq's versions differ on whether this is an error
    yield from found or scope.run(right, value)


def _logic(scope: Scope, value: Json, left: Filter, right: Filter, sign: str) -> Results:
    for first in map(is_true, scope.run(left, value)):
        yield from [first] if first == (sign == "or") else map(is_true, scope.run(right, value))


def _operator(scope: Scope, value: Json, left: Filter, right: Filter, sign: str) -> Results:
    for second in scope.run(right, value):
        for first in scope.run(left, value):
            measure(scope.machine, [first, second], must_be_known=sign != "+")
            yield values.operate(sign, first, second)


def _index(scope: Scope, value: Json, target: Filter, key: Filter) -> Results:
    for name in scope.run(key, value):
        for found in scope.run(target, value):
            yield values.index(found, name)


def _iterate(scope: Scope, value: Json, target: Filter) -> Results:
    for found in scope.run(target, value):
        scope.machine.step(len(children := values.children(found)))
        yield from children


def _slice(scope: Scope, value: Json, *parts: Filter) -> Results:
    for found, *bounds in _combinations(scope, value, list(parts)):
        measure(scope.machine, found, must_be_known=True)
        start, end = (None if bound is None else int(values.expect("number", bound)) for bound in bounds)
        yield found and (found if isinstance(found, str) else values.expect("array", found))[start:end]


def _combinations(scope: Scope, value: Json, filters: list[Filter]) -> Iterator[tuple[Json, ...]]:
    for combination in product(*(list(scope.run(each, value)) for each in filters)):
        scope.machine.step()
        yield combination


def _object(scope: Scope, value: Json, entries: list[tuple[Filter, Filter]]) -> Results:
    for found in _combinations(scope, value, [part for entry in entries for part in entry]):
        yield {values.expect("string", key): child for key, child in zip(found[::2], found[1::2], strict=True)}


def _if(scope: Scope, value: Json, condition: Filter, consequence: Filter, alternative: Filter) -> Results:
    for truth in scope.run(condition, value):
        yield from scope.run(consequence if is_true(truth) else alternative, value)


def _try(scope: Scope, value: Json, body: Filter, handler: Filter | None) -> Results:
    try:
        yield from scope.run(body, value)
    except FilterError as error:
        if handler:
            yield from scope.run(handler, error.value)


def _bind(scope: Scope, value: Json, source: Filter, name: str, body: Filter) -> Results:
    for bound in scope.run(source, value):
        yield from scope.binding(name, bound).run(body, value)


def _reduce(scope: Scope, value: Json, source: Filter, name: str, start: Filter, step: Filter) -> Results:
    for total in scope.run(start, value):
        for bound in scope.run(source, value):
            total = [None, *scope.binding(name, bound).run(step, total)][-1]
        yield total


def _path(scope: Scope, value: Json, node: Filter) -> list[Json]:
    match node:
        case ("identity",):
            return []
        case ("index", target, ("constant", key)):
            return [*_path(scope, value, target), key]
    raise UnmodelledError


def _update(scope: Scope, value: Json, target: Filter, source: Filter, sign: str) -> Results:
    path, old = _path(scope, value, target), next(scope.run(target, value))
    for new in scope.run(source, old if sign == "|=" else value):
        if sign not in ("=", "|="):
            kind = "//" if sign == "//=" else "operator"
            new = next(scope.run((kind, ("constant", old), ("constant", new), sign[:-1]), value))
        measure(scope.machine, value)
        yield values.with_path(value, path, new)


def _define(scope: Scope, value: Json, name: str, parameters: list[str], body: Filter, rest: Filter) -> Results:
    inner = Scope(scope.machine, scope.variables, dict(scope.functions))
    inner.functions[name, len(parameters)] = _Definition(parameters, body, inner)
    return inner.run(rest, value)


def _call(scope: Scope, value: Json, name: str, arguments: list[Filter]) -> Results:
    key = name, len(arguments)
    if key in scope.functions:
        yield from _apply(scope, value, scope.functions[key], arguments)
    elif key in _DEFINED:
        outside = Scope(scope.machine, scope.variables, {})
        yield from _apply(scope, value, _Definition(["f", "g"], parse_filter(_DEFINED[key]), outside), arguments)
    elif key in values.FUNCTIONS:
        for given in _combinations(scope, value, arguments):
            measure(scope.machine, [value, *given], must_be_known=name not in values.BLIND)
            if name == "join" and isinstance(value, list | dict) and isinstance(given[0], str):
                scope.machine.allow_size(len(value) * len(given[0]))
            yield values.FUNCTIONS[key](value, *given)
    elif key == ("del", 1):
        yield values.without_path(value, _path(scope, value, arguments[0]))
    elif name in ("now", "todate", "todateiso8601", "strftime"):
        yield HOLE
    elif key == ("limit", 2):
        for count in scope.run(arguments[0], value):
            yield from islice(scope.run(arguments[1], value), int(values.expect("number", count)))
    elif name in ("test", "match", "capture", "scan", "splits", "sub", "gsub") and arguments:
        yield from _regex_call(scope, value, name, arguments)
    elif name == "error":
        raise FilterError(next(scope.run(arguments[0], value), None) if arguments else value)
    elif key != ("empty", 0):
        raise UnmodelledError


def _apply(scope: Scope, value: Json, definition: _Definition, arguments: list[Filter]) -> Results:
    given = list(zip(definition.parameters, arguments, strict=False))
    functions = definition.scope.functions | {(name, 0): _Definition([], body, scope) for name, body in given}
    by_value = {name: body for name, body in given if name.startswith("$")}
    for bound in _combinations(scope, value, list(by_value.values())):
        variables = definition.scope.variables | dict(zip(by_value, bound, strict=True))
        yield from Scope(scope.machine, variables, functions).run(definition.body, value)


def _regex_call(scope: Scope, value: Json, name: str, arguments: list[Filter]) -> Results:
    replaces = name.endswith("sub")
    if replaces and len(arguments) == 1:
        raise UnmodelledError
    for source, *rest in _combinations(scope, value, [arguments[0], *arguments[1 + replaces :]]):
        flags = values.expect("string", rest[0] or "") if rest else ""
        if HOLE in values.expect("string", value) + values.expect("string", source) or set(flags) - set("gix"):
            raise UnmodelledError
        try:
            pattern = compile_pattern(source, Dialect.JQ, flags)
        except PatternError:
            raise FilterError from None
        scope.machine.allow_size(len(value))
        if replaces:
            count = 0 if name == "gsub" or "g" in flags else 1
            yield pattern.sub(partial(_replacement, scope, arguments[1]), value, count)
        else:
            yield from _matches(pattern, name, value, every="g" in flags)


def _replacement(scope: Scope, node: Filter, match: Match) -> str:
    return str(values.expect("string", next(scope.run(node, match.groupdict()), None)))


def _matches(pattern: Pattern, name: str, text: str, *, every: bool) -> list[Json]:
    if name == "test":
        return [pattern.test(text)]
    if name == "splits":
        return pattern.split(text)[:: pattern.groups + 1]
    found = pattern.find_all(text)
    if name == "scan":
        return [list(match.groups()) or match[0] for match in found]
    return [match.groupdict() if name == "capture" else _described(match) for match in found[: None if every else 1]]


def _described(match: Match) -> Json:
    def group(index: int) -> dict[str, Json]:
        return {"offset": match.start(index), "length": len(match[index] or ""), "string": match[index]}

    names = {index: name for name, index in match.re.groupindex.items()}
    captures = [group(index) | {"name": names.get(index)} for index in range(1, len(match.groups()) + 1)]
    return group(0) | {"captures": captures}


_KINDS: dict[str, Callable[..., Results]] = {
    "identity": lambda scope, value: iter([value]),
    "constant": lambda scope, value, constant: iter([constant]),
    "array": lambda scope, value, inside: iter([list(scope.run(inside, value))]),
    "|": _pipe,
    ",": _comma,
    "//": _alternative,
    "and": _logic,
    "or": _logic,
    "bind": _bind,
    "call": _call,
    "define": _define,
    "if": _if,
    "index": _index,
    "iterate": _iterate,
    "object": _object,
    "operator": _operator,
    "reduce": _reduce,
    "slice": _slice,
    "try": _try,
    "update": _update,
    "variable": _variable,
}
