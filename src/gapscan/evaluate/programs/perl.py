"""Perl one-liners that substitute, print what matches, or exit on a match."""

import re

from gapscan.evaluate.machine import Machine
from gapscan.evaluate.patterns import Dialect, PatternError, compile_pattern
from gapscan.evaluate.programs.options import Options, UnmodelledError, parse_options, read_inputs, whole_lines
from gapscan.evaluate.programs.sed import edit
from gapscan.evaluate.values import is_known
from gapscan.evaluate.world import Process, Program, Status

_MATCH = r"m?/(?P<source>(?:[^/\\]|\\.)++)/(?P<flags>[imsx]*)"
_PRINTS = re.compile(rf"print(?: \$(?P<group>[1-9]))? (?P<word>if|unless) {_MATCH};?")
_EXITS = re.compile(rf"exit ?\({_MATCH} ?\? ?(?P<yes>\d) ?: ?(?P<no>\d)\);?")
_SUBSTITUTIONS = re.compile(r"(?:s([/|#!,])(?:(?:(?!\1)[^\\]|\\.)*+\1){2}[gimsx]*+[\s;]*+)++")
_INTERPOLATES = re.compile(r"(?<!\\)[$@][A-Za-z_{&]")


def _perl(machine: Machine, process: Process) -> Status:
    options = parse_options(process.argv, "pnl07", "e", anywhere=False)
    script = options.get("e").strip()
    if len(options.all("e")) != 1 or _INTERPOLATES.search(script) or ("0" in options) != ("7" in options):
        raise UnmodelledError
    text, _ = read_inputs(machine, process, options.operands)
    if not is_known(script, text):
        raise UnmodelledError
    records = [text] if "0" in options else whole_lines(text)
    try:
        for record in records:
            status = _run(machine, process, script, record.removesuffix("\n" * ("l" in options)), options)
            machine.allow_size(len(process.stdout.text))
            if status is not None:
                return status
    except PatternError:
        raise UnmodelledError from None
    return 0


def _run(machine: Machine, process: Process, script: str, record: str, options: Options) -> int | None:
    """Handle one record. Gives a status if the script exits."""
    ending = "\n" * ("l" in options)
    if "p" in options and _SUBSTITUTIONS.fullmatch(script) and "&" not in script:
        as_sed = re.sub(r"(?<!\\)\$([1-9])", r"\\\1", script)
        process.stdout.write(edit(machine, as_sed, Dialect.PCRE, f"{record}\0", ending="\0")[:-1] + ending)
        return None
    form = _PRINTS.fullmatch(script) or _EXITS.fullmatch(script)
    if "n" not in options or not form:
        raise UnmodelledError
    found = compile_pattern(form["source"], Dialect.PCRE, form["flags"]).search(record)
    if form.re is _EXITS:
        return int(form["yes" if found else "no"])
    if (found is not None) == (form["word"] == "if"):
        groups = dict(enumerate(found.groups("") if found else (), 1))
        process.stdout.write((groups.get(int(form["group"]), "") if form["group"] else record) + ending)
    return None


PROGRAMS: dict[str, Program] = {"perl": _perl}
