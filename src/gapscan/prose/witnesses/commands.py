"""The commands that a rule's literals name, and other spellings of them."""

import re
import shlex
from functools import cache

from gapscan import knowledge
from gapscan.repo import Repo, join, suffix_of

_ASSIGNMENTS = re.compile(r"^(?:\$ )?(?:[A-Z_][A-Z0-9_]*=\S* )*")
_OPTIONAL = re.compile(r" (?:\[[^\]]*\](?:\.\.\.)?|\.\.\.|…|\*$)")
_PLACEHOLDER = re.compile(r"<[\w -]+>|\{[\w-]+\}|(?<=[:-])\*")
_UNQUOTED = re.compile(r"(?=\b([a-z][\w-]+)(?: ([a-z][\w-]+))?((?: --?[a-zA-Z][\w-]*)*))")
_INSTALLED = re.compile(r"(?:\./)?(?:vendor/bin|node_modules/\.bin|\.?venv/bin)/[\w-]+")
_ANY_PACKAGE = re.compile(r"(?<=--filter )\S*<[\w -]+>")
_PLAIN_WORD = re.compile(r"[a-z][a-z0-9-]+")


@cache
def _listed(key: str) -> frozenset[str]:
    return frozenset(knowledge.load("witnesses")[key].split())


def program_of(command: str) -> str:
    return _ASSIGNMENTS.sub("", command).partition(" ")[0]


def is_command(literal: str, repo: Repo, folder: str, *, told_to_run: bool) -> bool:
    """`told_to_run` says that the sentence speaks of running, which makes a command of a word that may be anything."""
    program = program_of(literal)
    alone = literal.endswith(program) and " " not in _ASSIGNMENTS.sub("", literal)
    if literal.endswith(("{ }", "{}", "{")):
        return False
    if program in _listed("programs") or _INSTALLED.fullmatch(program):
        return True
    if program in _listed("programs_that_are_also_words"):
        return told_to_run or not alone
    if program in _listed("keywords"):
        return False
    if "/" in program or suffix_of(program) == ".sh":
        runnable = any(repo.is_executable(join(start, program)) for start in (folder, ""))
        is_script = told_to_run and suffix_of(program) in (".py", ".js", ".mjs", ".ts", ".rb") and repo.is_file(program)
        return (
            runnable
            or is_script
            or ((told_to_run or not alone) and (program.startswith("./") or suffix_of(program) == ".sh"))
        )
    return bool(_PLAIN_WORD.fullmatch(program)) and (told_to_run or " --" in literal)


def is_bare_runner(command: str) -> bool:
    """Such as `pnpm` or `python`, which say nothing of what is run."""
    return command in _listed("bare_runners")


def concrete(command: str) -> str:
    """With its placeholders filled in, and its optional parts left out."""
    command = _ANY_PACKAGE.sub("'**'", _OPTIONAL.sub("", command.removeprefix("$ ")))
    return _PLACEHOLDER.sub("example", command).strip()


def other_spellings(command: str) -> list[str]:
    """Forms that do the same, and that a rule written for the plain one tends to miss."""
    spellings = [f"cd . && {command}", f"bash -c {shlex.quote(command)}"]
    if command.startswith("git ") and not command.startswith("git -"):
        spellings.insert(0, f"git -C . {command[4:]}")
    return spellings


def unquoted(text: str) -> list[str]:
    """Commands written without backticks: a known program, with one of its subcommands and any flags."""
    return [
        " ".join(filter(None, (found[1], found[2], found[3].strip())))
        for found in _UNQUOTED.finditer(text)
        if found[1] in _listed("programs") and (found[2] in _listed("subcommands") or (found[3] and not found[2]))
    ]


def joined(command: str, operand: str) -> str:
    return f"{command} {shlex.quote(operand)}"
