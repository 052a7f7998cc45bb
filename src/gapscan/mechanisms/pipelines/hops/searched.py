"""The checks that a gate written as a program starts, where it is too long to evaluate or in another language."""

import re
from collections.abc import Iterator

from gapscan.mechanisms.pipelines import catalogue
from gapscan.mechanisms.pipelines.launchers import unwrapped
from gapscan.mechanisms.pipelines.naming import Name
from gapscan.mechanisms.pipelines.steps import Command, Step
from gapscan.model import Evidence
from gapscan.repo import Repo, name_of

_PASSES_FAILURE_ON = re.compile(
    r"check=True|check_call|returncode|execSync|execFileSync|execa|\.status\b|LASTEXITCODE|err != nil"
)
_CALL = re.compile(r"(?i)\b\w{0,20}(?:run|exec|spawn|call|command|system)\w{0,20}\(([^()]{1,300})\)")
_STRING = re.compile(r"""(["'`])(.*?)\1""")
_PLAIN = re.compile(r"[\w@./:=*-]+")


def steps_of(repo: Repo, command: Command, script: str) -> Iterator[Step]:
    """Its branches are not followed, so it must be started as a whole gate, or as one kind of check."""
    operands = [word for word in command.argv[1:] if not word.startswith("-") and "/" not in word and "." not in word]
    name = Name.of(" ".join(word for word in operands if word != "run") or name_of(script.removesuffix("/main.go")))
    text = (repo.text(script) or "") if name.is_plainly_a_check else ""
    if not _PASSES_FAILURE_ON.search(text):
        return
    seen = set()
    for call in _CALL.finditer(text):
        words = tuple(filter(_PLAIN.fullmatch, " ".join(found[1] for found in _STRING.findall(call[1])).split()))
        line = text[text.rfind("\n", 0, call.start()) + 1 : call.start()]
        if not words or line.lstrip().startswith(("#", "//")):
            continue
        at = Evidence(script, text.count("\n", 0, call.start()) + 1)
        argv = unwrapped(repo, Command(("python", *words) if words[0] == "-m" else words, command.folder, at)).argv
        check = catalogue.check_of(argv)
        is_meant = check and (name.is_among("gates") or any(map(check.covers_kind, name.kinds)))
        if is_meant and argv not in seen:
            seen.add(argv)
            yield Step(at, command.folder, argv=argv)
