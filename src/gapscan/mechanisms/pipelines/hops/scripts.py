"""The repo's own scripts: which file a command runs, and whether the commands in it can be listed."""

import re

from gapscan.mechanisms.base import Survey
from gapscan.mechanisms.pipelines import catalogue, plumbing
from gapscan.mechanisms.pipelines.arguments import parse, shell_options_in
from gapscan.mechanisms.pipelines.launchers import from_root
from gapscan.mechanisms.pipelines.steps import Command, Step, Task
from gapscan.repo import Repo, join, suffix_of

_VALUED = ("-r", "--require", "--import", "--loader", "-W", "-X", "-d", "-o", "-eo", "-euo", "--tsconfig", "--env-file")
_SHELL_SHEBANG = re.compile(r"#!.*\b(?:ba|z|da|k)?sh\b")
_STARTS_PROGRAMS = re.compile(r"subprocess|child_process|os\.system|execa")
_QUOTED_WORD = re.compile(r"""["'`]([\w-]+)[ "'`]""")
_MAYBE_BINARY = ("", ".exe", ".jar", ".phar")  # a large one is no guard that went unread
_LONGEST_PROGRAM = 12_000  # characters; longer Python and JavaScript is a tool in its own right, not a wrapper


def script_of(repo: Repo, command: Command) -> str:
    """The file of the repo's that the command runs; empty if there is none."""
    program, *words = command.argv
    if program in plumbing.group("shells") or program in plumbing.group("interpreters"):
        arguments = parse([word for word in words if word != "run"], _VALUED, most_operands=0)
        is_inline = arguments.has("-c", "-p", "--eval", "--test") or (program == "node" and arguments.has("-e"))
        if is_inline or not arguments.rest or (program == "go" and words[0] != "run"):
            return ""
        path = from_root(command.folder, arguments.rest[0])
        candidates = [path, join(path, "main.go"), f"{path}.js", f"{path}.ts"]
    elif "/" in program or suffix_of(program):
        module = program.replace(".", "/")
        candidates = [from_root(command.folder, program)] + [
            join(command.folder, source, module + ending)
            for source in ("", "src")
            for ending in (".py", "/__main__.py")
        ]
    else:
        return ""
    return next(filter(repo.is_file, candidates), "")


def argv_to_follow(repo: Repo, command: Command, script: str) -> tuple[str, ...]:
    """How the evaluator is to start the script; empty if it starts nothing that can be listed."""
    suffix = suffix_of(script)
    text = repo.text(script, vital=suffix not in _MAYBE_BINARY) or ""
    program = command.argv[0]
    is_direct = from_root(command.folder, program) == script
    if program in plumbing.group("shells"):
        return command.argv
    if is_direct and (_SHELL_SHEBANG.match(text) or (suffix in (".sh", ".bash", "") and not text.startswith("#!"))):
        return ("./" + program if "/" not in program else program, *command.argv[1:])
    if len(text) > _LONGEST_PROGRAM or not _STARTS_PROGRAMS.search(text):
        return ()
    if catalogue.programs().isdisjoint(_QUOTED_WORD.findall(text)):
        return ()
    if is_direct and suffix == ".py":
        return ("python", *command.argv)
    return command.argv if is_direct or program in ("python", "node", "tsx", "bun", "ts-node") else ()


def inline(_survey: Survey, command: Command) -> list[Task]:
    """`sh -c TEXT`, where a launcher or a hook's entry starts it."""
    words = command.argv[1:]
    flag = next((index for index, word in enumerate(words[:-1]) if re.fullmatch(r"-[a-z]*c[a-z]*", word)), None)
    if flag is None:
        return []
    step = Step(
        command.at, command.folder, words[flag + 1], options=shell_options_in(words[: flag + 1]), args=words[flag + 3 :]
    )
    return [Task("", command.at, (step,))]
