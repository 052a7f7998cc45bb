"""Loops that try again after every failure, and never give up."""

import re
import textwrap
from collections.abc import Iterator

from gapscan.mechanisms.configs.outline import OUTLINED, Form, Term, outline_of
from gapscan.mechanisms.configs.sources import blanked, line_at
from gapscan.mechanisms.shortcuts.idioms import Place

_ENDLESS = re.compile(r"while (?:True|1):|while ?\(true\)|for ?\(;;\)|for \{|loop \{")
_SIGNS_OF_ENDLESS = ("while", "(;;)", "for {", "loop {")
_LONGEST_LOOP = 40
# Asking a person again, and waiting on a queue, a lock or a signal, are not retries of work that failed.
_WAITING = re.compile(r"input\(|prompt|question|Empty|Full|Interrupt|BlockingIO|WouldBlock|EINTR|Cancel|select|<-")
_GIVES_UP = re.compile(r"(?i)attempt|retries|tries|deadline|timeout\b.*[<>]|ctx\.|elapsed")
_GO_RETRY = re.compile(r"err == nil \{\s*+(?:return|break)|err != nil \{[^{}]{0,200}continue\s*+\}\s*+(?:return|break)")
_RUST_RETRY = re.compile(r"Ok\([^)]{0,40}\) => (?:return|break)|if let Ok\([^{]{0,100}\{\s*+(?:return|break)")
_SUCCESS = ("ok", "200", "success", "is_success", "succeeded", "returncode")
_LEAVES = re.compile(r"\b(?:return|break|panic|Fatal|Exit|bail)|\?[;.]")


def endless_retries(path: str, text: str) -> Iterator[Place]:
    if not any(sign in text for sign in _SIGNS_OF_ENDLESS):
        return
    for found in list(_ENDLESS.finditer(text))[:20]:
        loop = _loop_at(text, found.start())
        if not loop or _WAITING.search(loop) or not _retries(path, loop):
            continue
        if blanked(path, text, strings=True).startswith(found[0], found.start()):
            yield line_at(text, found.start()), found[0].rstrip(" {:")


def _loop_at(text: str, start: int) -> str:
    """The lines of the loop that starts a line here, by their indentation; empty for a long one."""
    margin = text[text.rfind("\n", 0, start) + 1 : start]
    if margin.strip():
        return ""
    lines = text[start - len(margin) : start + 4000].split("\n")
    for count, line in enumerate([*lines[1:_LONGEST_LOOP], *([] if lines[_LONGEST_LOOP:] else ["."])], 1):
        if line.strip() and not line[: len(margin) + 1].isspace():
            return textwrap.dedent("\n".join(lines[: count + line.lstrip().startswith("}")]))
    return ""


def _retries(path: str, loop: str) -> bool:
    if not path.endswith(OUTLINED):
        idiom = _GO_RETRY if path.endswith(".go") else _RUST_RETRY
        return bool(idiom.search(loop)) and len(_LEAVES.findall(loop)) == 1 and not _GIVES_UP.search(loop)
    outline = outline_of(path, loop) if "try" in loop or "sleep" in loop else None
    body = next(outline.root.walk(Form.WHILE), None) if outline else None
    if body is None:
        return False
    return _leaves_only_on_success(body.parts[1]) or (
        _asks_until_it_works(body.parts[1]) and not _GIVES_UP.search(loop)
    )


def _exits(body: Term) -> list[Term]:
    return [term for term in body.walk() if term.refuses or term.form is Form.RETURN or term.text == "break"]


def _asks_until_it_works(body: Term) -> bool:
    """`if reply.ok: return`, then a pause, and no other way out."""
    exits = _exits(body)
    test = exits[0].around(Form.IF) if len(exits) == 1 and not exits[0].refuses else None
    pauses = any(statement.form is Form.CALL and statement.text == "sleep" for statement in body.parts)
    return pauses and test is not None and any(term.text in _SUCCESS for term in test.parts[0].walk())


def _leaves_only_on_success(body: Term) -> bool:
    attempt = next((statement for statement in body.parts if statement.form is Form.TRY), None)
    catches = [part for part in attempt.parts if part.form is Form.CATCH] if attempt else []
    if not attempt or not catches:
        return False
    exits = _exits(body)
    succeeded = [attempt.parts[0], attempt.parts[-1]] if attempt.parts[-1] not in catches else [attempt.parts[0]]
    after = body.parts[body.parts.index(attempt) + 1 :]
    on_success = [term for term in exits if any(part.holds(term) for part in succeeded) or term in after]
    ends_the_attempt = any(term.parent in succeeded or term in after for term in on_success)
    return ends_the_attempt and len(on_success) == len(exits)
