"""Dead guards whose repair takes no judgment. Each repair is a guess until the rescan bears it out."""

import json
import re
from collections.abc import Callable

from msgspec import Struct

from gapscan.fixing.drafts import Draft, NoFixError
from gapscan.fixing.json_edits import newline_of
from gapscan.mechanisms.agents.hook_gates import HookGate
from gapscan.mechanisms.agents.profiles import habits
from gapscan.mechanisms.agents.setup import read_setup
from gapscan.mechanisms.base import Survey
from gapscan.model import Finding
from gapscan.prose.witnesses.wording import literals
from gapscan.repo import suffix_of

_NOT_MECHANICAL = "its repair is not mechanical"
_FAILING_EXIT = re.compile(r"(\bexit[ (]|\bSystemExit\(|\breturn |\bexitCode = )[13-9]\b")
_PLAIN_ECHO = re.compile(r"""[ \t]*echo (?:"[^"]*"|'[^']*')(?=\s*$)""")
_APPROVES = re.compile(r"""(?:permissionDecision|decision|permission|behavior)\W{1,8}(?:allow|approve)""")
_SCRIPT_HEADER = re.compile(r"(?:(?:#.*|set -.*|[ \t\r]*)\n)*")
_FIELD = re.compile(r"(?:\.\w+)+")


class _Site(Struct, frozen=True):
    """A finding, in the draft that it was found in."""

    draft: Draft
    finding: Finding

    @property
    def text(self) -> str:
        return self.draft.text(self.finding.path) or ""

    @property
    def lines(self) -> list[str]:
        return self.text.split("\n")

    @property
    def line(self) -> str:
        return self.lines[min(self.finding.line, len(self.lines)) - 1]

    @property
    def is_json(self) -> bool:
        return suffix_of(self.finding.path) in (".json", ".jsonc")

    def advice(self, pattern: str) -> re.Match[str]:
        """A piece of the finding's own fix."""
        if found := re.search(pattern, self.finding.fix):
            return found
        raise NoFixError(_NOT_MECHANICAL)

    def with_line(self, line: str) -> Draft:
        lines = self.lines
        lines[min(self.finding.line, len(lines)) - 1] = line
        return self.draft.with_text(self.finding.path, "\n".join(lines))

    def with_string(self, old: str, new: str) -> Draft:
        """`new` is JSON, in place of the string `old` on the finding's line."""
        return self.with_line(self.line.replace(_quoted(old), new, 1))

    def hooks(self) -> list[HookGate]:
        """Those that the finding is about."""
        path, line = self.finding.path, self.finding.line

        def is_about(gate: HookGate) -> bool:
            faults = (fault.at for fault in gate.faults())
            return path in gate.program.files or any(
                (at.path, at.line) == (path, line) for at in (gate.hook.at, *faults)
            )

        return [gate for gate in read_setup(Survey(self.draft.repo)).hooks if is_about(gate)]

    def hook(self) -> HookGate:
        if own := [gate for gate in self.hooks() if not gate.source.is_borrowed]:
            return own[0]
        raise NoFixError(_NOT_MECHANICAL)


def _quoted(text: str) -> str:
    return json.dumps(text, ensure_ascii=False)


def _run_bit(site: _Site) -> Draft:
    return site.draft.with_run_bit(site.finding.path)


def _exit_code(site: _Site) -> Draft:
    """The reason moves to standard error too, which is where the agent reads it from."""
    site.advice(r"exit 2")
    lines, at = site.lines, site.finding.line - 1
    if not _FAILING_EXIT.search(site.line):
        raise NoFixError(_NOT_MECHANICAL)
    lines[at] = _FAILING_EXIT.sub(r"\g<1>2", lines[at])
    while at > 0 and _PLAIN_ECHO.match(lines[at - 1]):
        at -= 1
        lines[at] = _PLAIN_ECHO.sub(r"\g<0> >&2", lines[at])
    return site.draft.with_text(site.finding.path, "\n".join(lines))


def _rule_form(site: _Site) -> Draft:
    site.advice("^Write it as")
    document = site.draft.repo.json(site.finding.path) if site.is_json else None
    if document is None or site.finding.subject in document["permissions"]["allow"].texts():
        raise NoFixError("repairing it could allow more" if document else _NOT_MECHANICAL)
    return site.with_string(site.finding.subject, ", ".join(map(_quoted, literals(site.finding.fix))))


def _matcher(site: _Site) -> Draft:
    old = site.finding.subject
    if site.finding.fix.startswith("Add"):
        return site.with_string(old, _quoted(f"{old}|{literals(site.finding.fix)[0]}"))
    draft = site.with_string(old, _quoted(site.advice(r'Use the matcher "(.+?)"')[1]))
    if "`if`" not in site.finding.fix:
        return draft
    if not site.is_json or re.search(r"\)[|,]", old):  # `if` takes one rule
        raise NoFixError(_NOT_MECHANICAL)
    lines = (draft.text(site.finding.path) or "").split("\n")
    for hook in (gate.hook for gate in site.hooks() if not gate.source.is_borrowed and not gate.hook.condition):
        line = lines[hook.at.line - 1]
        indent = re.match(r'[ \t]*(?="command")', line)
        gap = newline_of(site.text) + indent[0] if indent else " "
        lines[hook.at.line - 1] = re.sub(r'"command"\s*:', lambda key: f'"if": {_quoted(old)},{gap}{key[0]}', line)  # noqa: B023
    return draft.with_text(site.finding.path, "\n".join(lines))


def _event_name(site: _Site) -> Draft:
    right = site.advice(r"to `(\w+)`")[1]
    if _quoted(right) in site.text:  # the second of two equal keys would hide the first
        raise NoFixError(f"the file has a `{right}` already; move these hooks there")
    return site.with_string(site.finding.subject, _quoted(right))


def _background(site: _Site) -> Draft:
    return site.with_line(re.sub(rf"(\b{site.advice(r'`(.+)`')[1]}\W+)true", r"\1false", site.line))


def _timeout(site: _Site) -> Draft:
    return site.with_line(re.sub(r"(\btimeout\W+)[\d.]+", rf"\g<1>{site.advice(r'[0-9]+')[0]}", site.line))


def _with_command(site: _Site, change: Callable[[str], str]) -> Draft:
    hook = site.hook().hook
    at_command = _Site(site.draft, Finding("", hook.at.path, hook.at.line, "", ""))
    return at_command.with_string(hook.command, _quoted(change(hook.command)))


def _swallowed_exit(site: _Site) -> Draft:
    tail = site.advice(r"Remove `(.+)`")[1]
    return _with_command(site, lambda command: command.removesuffix(tail).rstrip())


def _with_first_step(site: _Site, step: str) -> Draft | None:
    """At the top of the hook's script, if that is a shell script."""
    if not re.match(r"#!.*\b(?:ba|z)?sh\b", site.text) and suffix_of(site.finding.path) not in (".sh", ".bash"):
        return None
    header = _SCRIPT_HEADER.match(site.text)
    end = len(header[0].rstrip("\r\n")) if header else 0
    newline = newline_of(site.text)
    added = f"{newline}{step}" if end else f"{step}{newline}"
    return site.draft.with_text(site.finding.path, site.text[:end] + added + site.text[end:])


def _query(variable: str, field: str) -> str:
    """The jq filter for what a script hoped to find in a variable."""
    container = field.rpartition(".")[0]
    leaves = {"COMMAND": "command", "FILE": "file_path", "PATH": "file_path", "CONTENT": "content"}
    leaf = next((leaf for word, leaf in leaves.items() if word in variable), None)
    return ".tool_name" if variable.endswith("NAME") else f"{container}.{leaf} // empty" if leaf else container


def _variables(site: _Site) -> Draft:
    field = site.advice(rf"Read `({_FIELD.pattern})`")[1]
    code = site.hook().program.code
    found = re.findall(rf"\b(?:{habits()['mistakes']['variable']})\b", code)
    names = [name for name in dict.fromkeys([site.finding.subject, *found]) if not re.search(rf"\b{name}=", code)]
    if len(names) > 1:
        values = (f"""{name}="$(printf %s "$event" | jq -rc '{_query(name, field)}')\"""" for name in names)
        step = f'event="$(cat)"; export {" ".join(values)}'
    else:
        step = f"""export {site.finding.subject}="$(jq -rc '{_query(site.finding.subject, field)}')\""""
    return _with_first_step(site, step) or _with_command(site, lambda command: f"{step}; {command}")


def _argument(site: _Site) -> Draft:
    field = site.advice(rf"Read `({_FIELD.pattern})`")[1]
    value = f'''"$(jq -r '{field} // empty')"'''
    return _with_first_step(site, f"set -- {value}") or _with_command(site, lambda command: f"{command} {value}")


def _field(site: _Site) -> Draft:
    *_, container, leaf = site.advice(rf"Read `({_FIELD.pattern})` instead")[1].split(".")
    wrong, line = site.finding.subject, site.line
    if "jq" in line:
        query = rf"(?<![\w)\]])(?:\.\w+)*\.{wrong}\b(?:\.\w+)*"
        return site.with_line(re.sub(query, f".{container}.{leaf}", line, count=1))
    if wrong in habits()["mistakes"]["containers"]:
        return site.with_line(re.sub(rf"(?<=[.\"']){wrong}\b", container, line, count=1))
    if wrong != leaf:
        return site.with_line(re.sub(rf"(?<=[.\"']){wrong}\b", leaf, line, count=1))
    access = re.search(rf"""(?:\.get\(|\[)(["']){leaf}\b|\.{leaf}\b""", line)
    if access is None:
        raise NoFixError(_NOT_MECHANICAL)
    is_python = suffix_of(site.finding.path) == ".py"
    step = f".get({access[1]}{container}{access[1]}, {{}})" if is_python and access[1] else f".{container}"
    return site.with_line(line[: access.start()] + step + line[access.start() :])


def _hook_stage(site: _Site) -> Draft:
    key, stage, text = "default_install_hook_types", site.finding.subject, site.text
    newline = newline_of(text)
    if flow := re.search(rf"(?m)^{key}:\s*\[[^\]#]*?(?=,?\s*\])", text):
        return site.draft.with_text(site.finding.path, f"{text[: flow.end()]}, {stage}{text[flow.end() :]}")
    if block := re.search(rf"(?m)^{key}:.*\n(?=([ \t]*- ))", text):
        at, added = block.end(), f"{block[1]}{stage}{newline}"
    elif repos := re.search(r"(?m)(?:^|(?<=\ufeff))repos:", text):
        at, added = repos.start(), f"{key}: [pre-commit, {stage}]{newline}"
    else:
        raise NoFixError(_NOT_MECHANICAL)
    return site.draft.with_text(site.finding.path, text[:at] + added + text[at:])


_REPAIRS: dict[str, Callable[[_Site], Draft]] = {
    "async": _background,
    "exit-code": _exit_code,
    "hook-not-executable": _run_bit,
    "matcher": _matcher,
    "not-executable": _run_bit,
    "reads-argument": _argument,
    "rule-form": _rule_form,
    "stage-not-installed": _hook_stage,
    "swallowed-exit": _swallowed_exit,
    "timeout": _timeout,
    "unknown-event": _event_name,
    "unset-variable": _variables,
    "wrong-field": _field,
}


def repaired(draft: Draft, finding: Finding) -> Draft:
    repair, site = _REPAIRS.get(finding.check.partition("/")[2]), _Site(draft, finding)
    mended = repair(site) if repair else draft
    if mended.changes == draft.changes:
        raise NoFixError(_NOT_MECHANICAL)
    if repair is not _exit_code and any(_APPROVES.search(gate.program.code) for gate in site.hooks()):
        raise NoFixError("the hook also approves calls, so waking it could allow more")
    return mended
