"""Gates only tighten: the keys, flags and variables with which the governed party switches its own gate off."""

import re
from collections.abc import Iterator

from msgspec import Struct

from gapscan.mechanisms.configs.keys import KeyAudit
from gapscan.mechanisms.configs.library import Site
from gapscan.mechanisms.configs.loading import Config
from gapscan.mechanisms.configs.outline import OUTLINED, Form, Outline, Term
from gapscan.mechanisms.configs.shapes import Field
from gapscan.mechanisms.configs.sources import CODE, Sources, is_minified, line_at
from gapscan.mechanisms.configs.words import listed, says, words_of
from gapscan.model import Basis, Evidence, Finding

_MOST_SCRIPTS = 120
_MOST_SWITCHES = 40
_SMALL_REPO = 30
_TRUTHS = {"true": True, "1": True, "yes": True, "false": False, "0": False, "no": False}
_WAIVING = r"(?:skip|bypass|no|disable|waive|auto|self|ignore)"
_FLAG = re.compile(rf"[\"']--({_WAIVING}-[a-z-]{{3,40}}|force)[\"']")
_VARIABLE = re.compile(r"(?:environ(?:\.get)?|[gG]etenv|env(?:::var)?)[.\[(][\"']?([A-Z][A-Z0-9_]{5,60})\b")
_SHELL_TEST = re.compile(r"\[\[? ++(?:-[nz] )?\"?\$\{?([A-Z][A-Z0-9_]{5,60})\b[^\n]{0,160}")
_SHELL_PASSES = re.compile(r"\b(?:exit|return) 0\b|(?i:skipping)")
_FAILS = re.compile(r"Errorf\(|errors\.New|Fatal|panic|Err\(|bail!|[eE]xit[( ]1")


def waiving_value(name: str) -> bool | None:
    """The value that switches a gate off: false for `require_review`, true for `skip_review`; None for no switch."""
    if not says(name, "gate") or says(name, "technical") or len(words_of(name)) < 2:
        return None
    if says(name, "waives"):
        is_automatic = not {"auto", "self"}.isdisjoint(words_of(name))
        return True if not is_automatic or "approve" in words_of(name) else None
    return False if says(name, "demands") else None


class Switch(Struct, frozen=True):
    """What the code does when a switch has its waiving value."""

    name: str
    refusal: Evidence | None = None  # where that value is an error
    waiver: Evidence | None = None  # where it decides whether the gate is applied


def _truth(test: Term, use: Term, value: bool) -> bool | None:
    """The test's result when the switch has this value; None where something else decides."""
    if test is use:
        return value
    if not test.holds(use):
        return None
    inner = [_truth(part, use, value) for part in test.parts]
    match test.form:
        case Form.NOT:
            return None if inner[0] is None else not inner[0]
        case Form.OR if test.parts[-1].form in (Form.CONSTANT, Form.TEXT):
            return inner[0]
        case Form.AND | Form.OR:
            decisive = test.form is Form.OR
            return decisive if decisive in inner else None
        case Form.BINARY if test.text in ("==", "!=") and test.parts[1].text.lower() in _TRUTHS:
            is_equal = inner[0] == _TRUTHS[test.parts[1].text.lower()]
            return None if inner[0] is None else is_equal == (test.text == "==")
        case Form.BINARY if test.text == "in":
            return inner[0] if use.form is not Form.TEXT or test.parts[0] is use else None
        case Form.CALL | Form.MEMBER:
            return next((truth for truth in inner if truth is not None), None)
    return None


def _tests_of(outline: Outline, use: Term, value: bool, depth: int = 0) -> Iterator[tuple[Term, bool]]:
    """Each `if` that the value decides, directly or through a variable, and which way."""
    holder = use.around(Form.IF, Form.ASSIGN, Form.PAIR)
    if holder and holder.form is Form.IF and (truth := _truth(holder.parts[0], use, value)) is not None:
        yield holder, truth
    elif holder and holder.form is not Form.IF and depth < 2:
        name = holder.text or holder.parts[0].text
        passed = _truth(holder.parts[-1], holder.parts[-1] if use is holder else use, value)
        for later in outline.find(name, Form.NAME, Form.MEMBER) if passed is not None and name else ():
            if not holder.holds(later):
                yield from _tests_of(outline, later, bool(passed), depth + 1)


def _tests_on(use: Site, value: bool) -> list[tuple[Term, bool]]:
    """A key that a pattern takes is used under the name that the pattern gives it."""
    outline, term = use.outline, use.term
    if term.form is not Form.PAIR:
        return list(_tests_of(outline, term, value))
    aliases = (alias for alias in outline.find(term.parts[0].text, Form.NAME) if not term.holds(alias))
    return [test for alias in aliases for test in _tests_of(outline, alias, value)]


def _switch(sources: Sources, name: str, value: bool, uses: list[Site]) -> Switch:
    waiver = None
    for use in uses:
        for test, truth in _tests_on(use, value):
            taken = test.parts[1 if truth else 2]
            refusal = next((statement for statement in taken.parts if statement.refuses), None)
            if refusal and sources.is_reached(use.outline, test):
                return Switch(name, refusal=use.outline.at(refusal))
            still_checks = any(part.form is Form.IF and part.refusal() for part in taken.parts)
            if not refusal and not still_checks and _decides_a_gate(test, taken):
                waiver = waiver or use.outline.at(test)
    return Switch(name, waiver=waiver)


def _decides_a_gate(test: Term, taken: Term) -> bool:
    """Whether a refusal, a question or a check is left out when this branch is taken."""
    leaves_early = any(term.form is Form.RETURN or term.text == "exit" for term in taken.walk())
    scope = test.around(Form.FUNCTION) if leaves_early else test
    return scope is None or any(_is_a_gate(term) for term in scope.walk() if not taken.holds(term))


def _is_a_gate(term: Term) -> bool:
    return term.refuses or (term.form is Form.CALL and (term.text in listed("calls.gating") or says(term.text, "gate")))


def _switch_in_text(sources: Sources, name: str, value: bool, field: Field) -> Switch:
    """In Go and Rust, by the line of each `if` that tests the field."""
    member, waiver = re.escape(field.name), None
    bare = rf"[\w.]*\.{member}" if value else rf"(?:![\w.]*\.{member}|[\w.]*\.{member} == false)"
    for path, number, line in sources.mentions(field.name, sources.around(field.at.path)):
        if re.search(rf"\bif .*\.{member}\b", line[:300]):
            following = "".join(sources.bare(path).split("\n")[number : number + 2])
            if re.search(rf"\bif {bare} \{{", line[:300]) and _FAILS.search(following):
                return Switch(name, refusal=Evidence(path, number))
            waiver = waiver or Evidence(path, number)
    return Switch(name, waiver=waiver)


def switches_of(audit: KeyAudit) -> Iterator[Switch]:
    """The keys of a config that name a gate and could switch it off."""
    for place in audit.places:
        fields = {field.key: field for field in place.shape.fields} if place.shape else {}
        reads = {route[-1]: sites for route, sites in audit.trail.reads.items() if route[:-1] in place.routes}
        for key in dict.fromkeys([*reads, *(key for key in fields if key in place.node)]):
            name, field = ".".join((*place.keys, key)), fields.get(key)
            value = waiving_value(key)
            value = (
                waiving_value(".".join((*place.keys[-1:], key))) if key in ("enabled", "required", "skip") else value
            )
            if value is None or place.node[key].is_list or place.node[key].is_mapping:
                continue
            if field and field.pinned:
                yield Switch(name, refusal=field.at)
            elif field and not field.at.path.endswith(OUTLINED) and field.name:
                yield _switch_in_text(audit.sources, name, value, field)
            else:
                yield _switch(audit.sources, name, value, [*_validators(audit.sources, field), *reads.get(key, ())])


def _validators(sources: Sources, field: Field | None) -> Iterator[Site]:
    """The field's uses in the file that declares it: `self.field`, and the parameter of its validator."""
    outline = field and sources.outline(field.at.path)
    if not field or not outline:
        return
    yield from (Site(outline, use) for use in outline.find(field.name, Form.MEMBER))
    for text in outline.find(field.name, Form.TEXT):
        function = text.around(Form.FUNCTION)
        if function and function.parts[2].holds(text) and function.parts[0].parts:
            parameter = function.parts[0].parts[0].text
            yield from (Site(outline, use) for use in function.parts[1].walk(Form.NAME) if use.text == parameter)


def key_waivers(config: Config, switches: list[Switch]) -> Iterator[Finding]:
    for switch in switches:
        if switch.waiver:
            message = f"Whoever edits {config.path} can switch off their own gate with `{switch.name}`."
            fix = "Let the key tighten the gate only: make the value that waives it an error."
            at, related = switch.waiver, (config.loader,)
            yield Finding("self-waiver/key", at.path, at.line, switch.name, message, fix, Basis.INFERRED, related)


def script_waivers(sources: Sources) -> Iterator[Finding]:
    """Flags and variables in the scripts that work passes through. A product's options are for its users."""
    paths = [path for path in sources.readers if path.endswith((*CODE, ".sh")) or "." not in path[1:]]
    if len(paths) > _SMALL_REPO:
        paths = [path for path in paths if path.count("/") < 3 and "src/" not in path and says(path, "gatekeeper")]
    for path in paths[:_MOST_SCRIPTS]:
        text = "" if is_minified(sources.text(path)) else sources.text(path)
        idioms = {"flag": _FLAG, "variable": _VARIABLE} if path.endswith(CODE) else {"variable": _SHELL_TEST}
        switches = dict.fromkeys((kind, found[1]) for kind, idiom in idioms.items() for found in idiom.finditer(text))
        for kind, name in list(switches)[:_MOST_SWITCHES]:
            value = True if name.lower() == "force" else waiving_value(name)
            at = None if value is None else _waiver_in(sources, path, name, value)
            if at and (name.lower() != "force" or _is_about_a_person(text, at.line)):
                subject = f"--{name}" if kind == "flag" else name
                message = f"Whoever runs {path} can switch off its gate with `{subject}`."
                fix = f"Remove the {kind}, or have someone other than the caller grant the exception."
                yield Finding(f"self-waiver/{kind}", path, at.line, subject, message, fix, Basis.INFERRED)


def _is_about_a_person(text: str, line: int) -> bool:
    """`--force` most often overwrites a file; it is a waiver where it stands in for an approval."""
    return bool(re.search(r"(?i)approv|review|sign.?off", "".join(text.split("\n")[line - 1 : line + 1])))


def _waiver_in(sources: Sources, path: str, name: str, value: bool) -> Evidence | None:
    if outline := sources.outline(path):
        words = words_of(name)
        camel = words[0] + "".join(map(str.capitalize, words[1:]))
        uses = [use for one in (name, "_".join(words), camel) for use in outline.find(one, Form.ITEM, Form.MEMBER)]
        uses += [*outline.find(name, Form.TEXT), *outline.find(f"--{name}", Form.TEXT)]
        uses += [] if name.isupper() else outline.find("_".join(words), Form.NAME)
        return _switch(sources, name, value, [Site(outline, use) for use in uses]).waiver
    text = sources.bare(path)
    for found in re.finditer(rf"(?:\bif\b|\[ )[^\n]{{0,80}}\b{re.escape(name)}\b", text):
        block = re.split(r"\b(?:fi|else)\b|\n\s*\}", text[found.start() : found.end() + 400])[0]
        is_inverted = bool(re.search(r'-z |!= *"?(?:1|true)|== *""', block.partition("\n")[0]))
        if is_inverted or _SHELL_PASSES.search(block) or not _FAILS.search(block):
            return Evidence(path, line_at(text, found.start()))
    return None
