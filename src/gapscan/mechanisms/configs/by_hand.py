"""The shapes that code implies, by looking keys up one by one or by checking them itself."""

import re
from collections import defaultdict

from gapscan.mechanisms.configs.declared import shape_by
from gapscan.mechanisms.configs.outline import Form, Outline, Term
from gapscan.mechanisms.configs.shapes import Field, Shape
from gapscan.model import Evidence, unknown, yes

_ACCEPTED = re.compile(r"allowed|accepted|valid|known|expected|supported|keys|fields", re.IGNORECASE)
_UNKNOWN = re.compile(r"unknown|unexpected|unrecogni", re.IGNORECASE)
_COMPLAINT = re.compile(
    r"\b(?:unknown|unexpected|unrecogni[sz]ed|unsupported|invalid|extra|undeclared|stray|bad)\b[\w ]{0,24}"
    r"\b(?:key|field|option|setting|propert)|\b(?:keys?|settings?) not (?:allowed|recogni|known)",
    re.IGNORECASE,
)


def looked_up_in(outline: Outline) -> list[Shape]:
    """For each variable of a function, the keys that are taken from it by name, unless it is also walked."""
    groups: dict[tuple[Term, str], list[Term]] = defaultdict(list)
    for term in outline.root.walk(Form.ITEM if outline.path.endswith(".py") else Form.MEMBER):
        is_written = term.parent and term.parent.form is Form.ASSIGN and term.parent.parts[0] is term
        if term.parts[0].form is Form.NAME and term.parts[0].text != "this" and not is_written:
            groups[term.around(Form.FUNCTION) or outline.root, term.parts[0].text].append(term)
    return [
        by_hand(outline, scope) or plain([Field(term.text, outline.at(term)) for term in terms], outline.at(terms[0]))
        for (scope, name), terms in groups.items()
        if len(terms) > 1 and not any(_is_walked(use) for use in outline.find(name, Form.NAME) if scope.holds(use))
    ]


def _is_walked(use: Term) -> bool:
    up = use.parent
    if up is None or (up.form is Form.INDEX and up.parts[0] is not use):
        return False
    return up.form in (Form.FOR, Form.SPREAD, Form.INDEX) or up.text in ("items", "entries", "values")


def plain(fields: list[Field], at: Evidence) -> Shape:
    shape = shape_by("plain", "", at, fields, None)
    shape.declared = shape.whole = False
    return shape


def by_hand(outline: Outline, scope: Term, listing: Term | None = None) -> Shape | None:
    """A test in the function that compares a mapping's keys with the accepted ones, and complains of the rest.

    `listing` is where the mapping's keys are taken, if the test has to be about that mapping.
    """
    for test in scope.walk(Form.IF):
        is_own = (test.around(Form.FUNCTION) or outline.root) is scope and (not listing or _feeds(listing, test))
        if is_own and (complaint := _complaint(test)):
            fields, holders = _accepted(outline, scope, test)
            if not fields and not _UNKNOWN.search(" ".join(term.text for term in test.walk())):
                continue
            refusal = test.refusal() or _later_refusal(scope, complaint)
            shape = shape_by("by-hand", "", outline.at(test), fields, outline.at(refusal) if refusal else None)
            shape.whole = bool(fields)
            if refusal and any(name in holders for branch in test.parts[1:] for name in branch.names()):
                shape.explains = yes("its error lists the accepted keys", outline.at(refusal))
            elif not refusal and any(test.walk(Form.RETURN)):
                shape.rejects = unknown("it reports an unknown key to its caller", outline.at(test))
            return shape
    return None


def _feeds(listing: Term, test: Term) -> bool:
    holder = listing if listing.form is Form.FOR else listing.around(Form.FOR, Form.ASSIGN, Form.IF)
    if holder and holder.form is Form.FOR and not holder.holds(test):
        holder = holder.around(Form.ASSIGN)  # a comprehension
    if holder and holder.form is Form.ASSIGN:
        return holder.parts[0].text in test.parts[0].names() or test.holds(holder)
    return test.holds(listing) or (holder is not None and holder.form is Form.FOR and holder.holds(test))


def _is_stray_test(test: Term) -> bool:
    """`if key not in (...)`, for the `key` of a loop."""
    loop, condition = test.around(Form.FOR), test.parts[0]
    return loop is not None and condition.text == "not in" and condition.parts[0].text in loop.parts[0].names()[:1]


def _complaint(test: Term) -> Term | None:
    own = (text for text in test.walk(Form.TEXT) if text.around(Form.IF) is test)
    if worded := next((text for text in own if _COMPLAINT.search(text.text)), None):
        return worded
    names = test.parts[0].names()
    is_leftover = any(re.match("(?i)unknown|unexpected|unrecogni|extra|stray|surplus", name) for name in names)
    is_key_test = any(re.search("(?i)(?:allowed|known|valid|accepted)_?(?:keys|fields)", name) for name in names)
    return test.refusal() if is_leftover or is_key_test or _is_stray_test(test) else None


def _later_refusal(scope: Term, complaint: Term) -> Term | None:
    """The refusal that a collected complaint ends in: `errors.append(...)`, then `if errors: raise`."""
    call = complaint.around(Form.CALL)
    if not call or call.text not in ("append", "push") or not call.parts[0].parts:
        return None
    tests = (test for test in scope.walk(Form.IF) if call.parts[0].parts[0].text in test.parts[0].names())
    return next(filter(None, (test.refusal() for test in tests)), None)


def _accepted(outline: Outline, scope: Term, test: Term) -> tuple[list[Field], set[str]]:
    """The keys that the test accepts, and the names that hold them."""
    sources = [test.parts[0]]
    sources += [value for name in test.parts[0].names() for value in outline.values_of(name) if scope.holds(value)]
    names = {name for source in sources for name in source.names()}
    held = {name: value for name in sorted(names) for value in outline.values_of(name) if _keys_in(value)}
    keys = next(filter(None, map(_keys_in, [*held.values(), *sources])), [])
    holders = held.keys() | {name for name in names if _ACCEPTED.match(name) and name != "keys"}
    return [Field(key.text, outline.at(key)) for key in keys], holders


def _keys_in(value: Term) -> list[Term]:
    group = next(value.walk(Form.LIST, Form.MAPPING), None)
    keys = group.parts if group else []
    return keys if all(key.form in (Form.TEXT, Form.PAIR) for key in keys) else []
