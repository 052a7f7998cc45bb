"""Constraints in a database's schema, which refuse a row whatever code writes it."""

import re
from collections.abc import Iterator

from msgspec import Struct

from gapscan.mechanisms.own_checks.checks import Check, Kind
from gapscan.mechanisms.own_checks.demands import Demand
from gapscan.mechanisms.own_checks.idioms import has, holds
from gapscan.mechanisms.own_checks.idioms import table as idioms
from gapscan.mechanisms.own_checks.linking import Link
from gapscan.mechanisms.own_checks.selection import texts_within
from gapscan.mechanisms.own_checks.words import spelled_out, terms
from gapscan.model import Evidence, yes
from gapscan.repo import Repo, is_foreign

SCHEMA_BYTES = 500_000

_SCHEMA = re.compile(r"(?i)migrat|schema|baseline|(?:^|/)v?\d{3,}_+[^/]*$")
_UNDOES = re.compile(r"(?i)[._/](?:down|rollback|undo)[._/]")
_COMMENT = re.compile(r"--[^\n]*")
_STATEMENT = re.compile(
    r"""(?ix) (?:create|alter)\s+table\s+(?:if\s+(?:not\s+)?exists\s+|only\s+)*(?P<table>[\w."]+)
    | drop\s+(?:constraint|index)\s+(?:if\s+exists\s+)?"?(?P<dropped>\w+)
    | constraint\s+"?(?P<name>\w+)"?\s+(?P<body>(?:check|exclude|unique|foreign)\b[^;\n]{0,200})
    | create\s+unique\s+index\s+(?:if\s+not\s+exists\s+)?"?(?P<index>\w+)"?\s+(?P<on>on\b[^;\n]{0,200})
    | \n[ \t]+(?:"?(?P<column>(?!constraint\b)\w+)"?[ \t]+\w[^\n;]{0,80}?)?
      (?P<unnamed>\b(?:unique\b|check\s*\()[^;\n]{0,200})"""
)
_BRACKETS = re.compile(r"\((.*)\)")
_CHECKED = re.compile(r"""(\w+)"?\s*[<>=]""")


class Constraint(Struct, frozen=True):
    check: Check
    table: str
    columns: tuple[str, ...]
    body: str  # from `unique` or `check` on


def constraints(repo: Repo) -> list[Constraint]:
    """Those that are left after the last migration."""
    paths = [
        path
        for path in repo.with_suffix(".sql")
        if _SCHEMA.search(path) and not _UNDOES.search(path) and not is_foreign(path)
    ]
    standing: dict[str, Constraint] = {}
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
            elif found["unnamed"]:
                body, at = found["unnamed"], Evidence(path, line + 1, f"a constraint on `{_bare(table)}`")
                columns = (found["column"],) if found["column"] else _columns(body)
                name = "_".join((_bare(table), *columns, "key" if body[0] in "uU" else "check"))  # as Postgres does
                standing[name] = Constraint(_check(at, "", table), _bare(table), columns, body)
            else:
                name = found["name"] or found["index"]
                body = found["body"] or f"unique {found['on']}"
                check = _check(
                    Evidence(path, line, f"constraint `{name}`"), name, f"{table} {body}" if found["body"] else body
                )
                owner = table if found["body"] else re.split(r"[\s(]+", found["on"])[1]
                standing[name] = Constraint(check, _bare(owner), _columns(body), body)
    return list(standing.values()) if read == len(paths) else []  # a file that was not read may drop any of them


def _bare(table: str) -> str:
    return table.replace('"', "").rpartition(".")[2]


def _columns(body: str) -> tuple[str, ...]:
    if body[:5].lower() == "check":
        return tuple(_CHECKED.findall(body)[:1])
    listed = _BRACKETS.search(re.split(r"(?i)\bwhere\b", body)[0])
    return tuple(re.findall(r"\b(?!(?i:asc|desc)\b)\w+\b(?!\()", listed[1])) if listed else ()


def _check(at: Evidence, name: str, context: str) -> Check:
    return Check(
        Kind.INVARIANT,
        at,
        sees=yes("its name restates the rule", at),
        fails=yes("the database refuses the row", at),
        title=name and f"{spelled_out(name)} {spelled_out(context.split()[0]).removeprefix('public ')}",
        context=f"{context} constraint database",
    )


def shapes_asked_for(demand: Demand) -> dict[str, str]:
    """What the rule asks of some data, such as that it be unique, each with the pattern of a constraint for that."""
    if not holds("rules.shape_hints", demand.rule.words.lower()):
        return {}
    shapes = idioms("constraints").items()
    return {name: shape["sql"] for name, shape in shapes if re.search(shape["rule"], demand.rule.words)}


def links_by_column(demand: Demand, shapes: dict[str, str], among: list[Constraint]) -> Iterator[Link]:
    """Those of the shape that the rule asks for, on the columns that it speaks of."""
    for shape, sql in shapes.items():
        for constraint in among:
            if constraint.columns and re.search(sql, constraint.body) and _is_spoken_of(demand, constraint, shape):
                columns = ", ".join(constraint.columns)
                yield Link(constraint.check, f"it keeps `{constraint.table}({columns})` {shape.replace('-', ' ')}", 6)


def _is_spoken_of(demand: Demand, constraint: Constraint, shape: str) -> bool:
    if any(f"{constraint.table}.{column}`" in demand.rule.passage for column in constraint.columns):
        return len(constraint.columns) == 1
    names = [terms(column) - {"id"} for column in constraint.columns]
    if not all(name and name <= demand.terms for name in names):
        return False
    # Much that is no row has a name or a key, which may have to be unique or lowercase too.
    is_of_its_table = bool(terms(constraint.table)) and terms(constraint.table) <= demand.terms
    return is_of_its_table or (shape != "unique" and has("rules.about_storage", demand.rule.words))
