"""Named constraints in a database's schema, which refuse a row whatever code writes it."""

import re

from gapscan.mechanisms.own_checks.checks import Check, Kind
from gapscan.mechanisms.own_checks.selection import texts_within
from gapscan.mechanisms.own_checks.words import spelled_out
from gapscan.model import Evidence, yes
from gapscan.repo import Repo, is_foreign

SCHEMA_BYTES = 500_000

_SCHEMA = re.compile(r"(?i)migrat|schema|baseline")
_UNDOES = re.compile(r"(?i)[._/](?:down|rollback|undo)[._/]")
_COMMENT = re.compile(r"--[^\n]*")
_STATEMENT = re.compile(
    r"""(?ix) (?:create|alter)\s+table\s+(?:if\s+(?:not\s+)?exists\s+|only\s+)*(?P<table>[\w."]+)
    | drop\s+(?:constraint|index)\s+(?:if\s+exists\s+)?"?(?P<dropped>\w+)
    | constraint\s+"?(?P<name>\w+)"?\s+(?P<body>(?:check|exclude|unique|foreign)\b[^;\n]{0,200})
    | create\s+unique\s+index\s+(?:if\s+not\s+exists\s+)?"?(?P<index>\w+)"?\s+(?P<on>on\b[^;\n]{0,200})"""
)


def constraints(repo: Repo) -> list[Check]:
    """Those that are left after the last migration."""
    paths = [
        path
        for path in repo.with_suffix(".sql")
        if _SCHEMA.search(path) and not _UNDOES.search(path) and not is_foreign(path)
    ]
    standing: dict[str, Check] = {}
    read = 0
    for path, written in texts_within(repo, paths, SCHEMA_BYTES):
        text, table, line, position = (
            _COMMENT.sub("", re.split(r"(?i)-- *(?:\+goose |migrate:)down", written)[0]),
            "",
            1,
            0,
        )
        read += 1
        for found in _STATEMENT.finditer(text):
            line, position = line + text.count("\n", position, found.start()), found.start()
            if found["table"]:
                table = found["table"]
            elif found["dropped"]:
                standing.pop(found["dropped"], None)
            else:
                name = found["name"] or found["index"]
                context = f"{table} {found['body']}" if found["body"] else f"unique {found['on']}"
                standing[name] = _constraint(Evidence(path, line, f"constraint `{name}`"), name, context)
    return list(standing.values()) if read == len(paths) else []  # a file that was not read may drop any of them


def _constraint(at: Evidence, name: str, context: str) -> Check:
    return Check(
        Kind.INVARIANT,
        at,
        sees=yes("its name restates the rule", at),
        fails=yes("the database refuses the row", at),
        title=f"{spelled_out(name)} {spelled_out(context.split()[0]).removeprefix('public ')}",
        context=f"{context} constraint database",
    )
