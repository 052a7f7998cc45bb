"""The checks that a gate written as a program starts, where it is too long to evaluate or in another language."""

import re
from collections.abc import Iterator

from gapscan.mechanisms.pipelines import catalogue
from gapscan.mechanisms.pipelines.hops import is_runner
from gapscan.mechanisms.pipelines.launchers import unwrapped
from gapscan.mechanisms.pipelines.naming import Name
from gapscan.mechanisms.pipelines.steps import Command, Step
from gapscan.model import Evidence
from gapscan.repo import Repo, join, name_of

_PASSES_FAILURE_ON = re.compile(
    r"check=True|check_call|returncode|execSync|execFileSync|execa|\.status\b|LASTEXITCODE|err != nil"
)
_CALL = re.compile(r"(?i)\b(\w{0,20}(?:run|exec|spawn|call|command|system)\w{0,20})\(([^()]{1,300})\)")
_FOLDER = re.compile(r"""\bcwd\s*[:=]\s*(?:["']([\w./-]+)["']|(?:\w+\s*/\s*["']([\w./-]+)["'])|(\w+))""")
_STRING = re.compile(r"""(["'`])(.*?)\1""")
_PLAIN = re.compile(r"[\w@./:=*-]+")


def _folder_of_call(repo: Repo, arguments: str, text: str, default: str) -> str:
    """Its `cwd`, written in place or in a constant that ends with the folder's name."""
    given = _FOLDER.search(arguments)
    if not given:
        return default
    constant = re.search(rf"(?m)\b{given[3]}\s*=.*", text) if given[3] else None
    parts = [found[1] for found in _STRING.findall(constant[0])] if constant else [given[1] or given[2] or ""]
    folder = join(*parts) if parts else ""
    return folder if folder and repo.is_folder(folder) else default


def _words_of_call(callee: str, arguments: str) -> tuple[str, ...]:
    """A helper such as `runNpm` supplies the program that it is named after."""
    strings = _STRING.findall(_FOLDER.sub("", arguments))
    words = tuple(filter(_PLAIN.fullmatch, " ".join(found[1] for found in strings).split()))
    if words[:1] == ("-m",):
        return ("python", *words)
    runners = sorted(filter(is_runner, Name.of(callee).words - {"task", "run"}))
    return (runners[0], *words) if runners and words and words[0] != runners[0] else words


def _is_meant(argv: tuple[str, ...], name: Name) -> bool:
    """A check, or a task with a check's name, that belongs to what the program was asked for."""
    if check := catalogue.check_of(argv):
        return name.is_among("gates") or any(map(check.covers_kind, name.kinds))
    kind = Name.of(" ".join(argv[1:])).plain_kind if argv and is_runner(argv[0]) else ""
    return bool(kind) and (name.is_among("gates") or kind in name.kinds)


def steps_of(repo: Repo, command: Command, script: str) -> Iterator[Step]:
    """Its branches are not followed, so it must be started as a whole gate, or as one kind of check."""
    operands = [word for word in command.argv[1:] if not word.startswith("-") and "/" not in word and "." not in word]
    name = Name.of(" ".join(word for word in operands if word != "run") or name_of(script.removesuffix("/main.go")))
    text = (repo.text(script) or "") if name.is_plainly_a_check else ""
    if not _PASSES_FAILURE_ON.search(text):
        return
    seen = set()
    for call in _CALL.finditer(text):
        words = _words_of_call(call[1], call[2])
        line = text[text.rfind("\n", 0, call.start()) + 1 : call.start()]
        if not words or line.lstrip().startswith(("#", "//")):
            continue
        at = Evidence(script, text.count("\n", 0, call.start()) + 1)
        folder = _folder_of_call(repo, call[2], text, command.folder)
        argv = unwrapped(repo, Command(words, folder, at)).argv
        if _is_meant(argv, name) and (argv, folder) not in seen:
            seen.add((argv, folder))
            yield Step(at, folder, argv=argv)
