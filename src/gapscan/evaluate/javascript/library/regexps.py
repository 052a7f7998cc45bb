"""RegExp, and the methods of strings that take one."""

import re

from gapscan.evaluate.javascript.objects import (
    REGEXP,
    STRING,
    UNDEFINED,
    Array,
    Cursor,
    Function,
    Native,
    Object,
    RegExp,
    Value,
    built_in_class,
    is_vague,
    methods,
)
from gapscan.evaluate.javascript.runtime import Runtime
from gapscan.evaluate.patterns import Dialect, Match, Pattern, PatternError, compile_pattern
from gapscan.evaluate.values import UNKNOWN

_REFERENCE = re.compile(r"\$(?:([$&`'])|([0-9]{1,2})|<(\w*)>)")
_SPECIAL = re.compile(r"[\\^$.*+?()[\]{}|/]")


def _pattern(js: Runtime, regexp: RegExp) -> Pattern:
    source, flags = regexp.properties["source"], regexp.properties["flags"]
    try:
        return compile_pattern(source, Dialect.JAVASCRIPT, "".join(flag for flag in "ims" if flag in flags))
    except PatternError as error:
        js.fail("SyntaxError", f"Invalid regular expression: {error}")


def _create(js: Runtime, source: Value, flags: Value = UNDEFINED) -> RegExp:
    if isinstance(source, RegExp):
        source, flags = source.properties["source"], source.properties["flags"] if flags is UNDEFINED else flags
    made = RegExp(
        "" if source is UNDEFINED else js.text(source), "" if flags is UNDEFINED else js.text(flags), js.place
    )
    _pattern(js, made)
    return made


def _as_regexp(js: Runtime, value: Value) -> RegExp:
    return value if isinstance(value, RegExp) else _create(js, value)


def _defined(group: str | None) -> Value:
    return UNDEFINED if group is None else group


def _result(match: Match) -> Array:
    result = Array([match[0], *map(_defined, match.groups())])
    named = {name: _defined(group) for name, group in match.groupdict().items()}
    result.properties = {"index": match.start(), "input": match.string, "groups": Object(named) if named else UNDEFINED}
    return result


def _next_match(js: Runtime, regexp: RegExp, text: str) -> Match | None:
    pattern, flags = _pattern(js, regexp), regexp.properties["flags"]
    remembers = "g" in flags or "y" in flags
    start = max(js.integer(regexp.properties["lastIndex"]), 0) if remembers else 0
    match = (pattern.match if "y" in flags else pattern.search)(text, start) if start <= len(text) else None
    if remembers:
        regexp.properties["lastIndex"] = match.end() if match else 0
    return js.host.found(pattern, text, match, regexp.place)


def _all_matches(js: Runtime, regexp: RegExp, text: str) -> list[Match]:
    matches: list[Match] = []
    for match in _pattern(js, regexp).find_all(text):
        if not matches or matches[-1].start() != match.start():  # after an empty match, JavaScript moves on
            matches.append(match)
    js.machine.step(len(matches) + (len(text) >> 5))
    return matches


def _test(js: Runtime, regexp: RegExp, value: Value) -> Value:
    text = js.text(value)
    if not is_vague(text):
        return _next_match(js, regexp, text) is not None
    return _pattern(js, regexp).test(text) or UNKNOWN


def _exec(js: Runtime, regexp: RegExp, text: Value) -> Value:
    match = _next_match(js, regexp, js.text(text))
    return match and _result(match)


def _match(js: Runtime, text: str, value: Value) -> Value:
    regexp = _as_regexp(js, value)
    if not regexp.properties["global"]:
        return _exec(js, regexp, text)
    regexp.properties["lastIndex"] = 0
    found = [match[0] for match in _all_matches(js, regexp, text)]
    return Array(found) if found else None


def _match_all(js: Runtime, text: str, value: Value) -> Value:
    if isinstance(value, RegExp) and not value.properties["global"]:
        js.fail("TypeError", "String.prototype.matchAll called with a non-global RegExp argument")
    return Cursor(map(_result, _all_matches(js, _as_regexp(js, value), text)))


def _search(js: Runtime, text: str, value: Value) -> int:
    match = _pattern(js, _as_regexp(js, value)).search(text)
    return match.start() if match else -1


def _expand(js: Runtime, template: str, match: Match) -> str:
    def reference(found: re.Match[str]) -> str:
        sign, digits, name = found.groups()
        if sign:
            around = {"`": match.string[: match.start()], "'": match.string[match.end() :]}
            return {"$": "$", "&": match[0], **around}[sign]
        if name is not None:
            return (match.groupdict().get(name) or "") if match.groupdict() else found[0]
        number = digits if int(digits) <= len(match.groups()) else digits[0]
        return (
            (match[int(number)] or "") + digits[len(number) :] if 0 < int(number) <= len(match.groups()) else found[0]
        )

    js.machine.allow_size(template.count("$") * len(match.string))
    return _REFERENCE.sub(reference, template)


def _replacement(js: Runtime, replacer: Value, match: Match) -> str:
    if not isinstance(replacer, Function):
        return _expand(js, js.text(replacer), match)
    result = _result(match)
    named = [] if result.properties["groups"] is UNDEFINED else [result.properties["groups"]]
    return js.text(js.call(replacer, UNDEFINED, [*result.items, match.start(), match.string, *named]))


def _replace(js: Runtime, text: str, wanted: Value, replacer: Value, *, every: bool = False) -> str:
    if not isinstance(wanted, RegExp):
        wanted = RegExp(_SPECIAL.sub(r"\\\g<0>", js.text(wanted)), "g" if every else "", js.place)
    elif every and not wanted.properties["global"]:
        js.fail("TypeError", "replaceAll must be called with a global RegExp")
    pieces, position = [], 0
    for match in _all_matches(js, wanted, text)[: None if wanted.properties["global"] else 1]:
        pieces += [text[position : match.start()], _replacement(js, replacer, match)]
        js.machine.allow_size(len(pieces[-1]))
        position = match.end()
    return js.joined("", [*pieces, text[position:]])


def _split_by_regexp(js: Runtime, text: str, regexp: RegExp) -> list[Value]:
    matches = _all_matches(js, regexp, text)
    if not text:
        return [] if matches else [""]
    pieces, position = [], 0
    for match in matches:
        if match.end() != position and match.start() < len(text):
            pieces += [text[position : match.start()], *map(_defined, match.groups())]
            position = match.end()
    return [*pieces, text[position:]]


def _split(js: Runtime, text: str, separator: Value, limit: Value) -> Array:
    if isinstance(separator, RegExp):
        pieces = _split_by_regexp(js, text, separator)
    else:
        pieces = [text] if separator is UNDEFINED else text.split(js.text(separator)) if separator != "" else list(text)
    return js.array(pieces[: js.integer(limit, -1) % 2**32])


REGEXP.properties |= methods({"test": _test}, tolerant=True) | methods(
    {"exec": _exec, "toString": lambda js, this: f"/{this.properties['source']}/{this.properties['flags']}"}
)
STRING.properties |= methods(
    {
        "match": _match,
        "matchAll": _match_all,
        "search": _search,
        "split": _split,
        "replace": _replace,
        "replaceAll": lambda js, text, wanted, replacer: _replace(js, text, wanted, replacer, every=True),
    }
)
GLOBALS = {"RegExp": built_in_class("RegExp", REGEXP, Native(_create))}
