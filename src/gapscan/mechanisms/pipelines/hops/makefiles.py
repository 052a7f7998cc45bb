"""Reading a Makefile: its variables, conditionals, includes and rules."""

import re
from collections.abc import Iterator

from msgspec import Struct, field
from msgspec.structs import replace

from gapscan.evaluate.values import HOLE, is_known
from gapscan.evaluate.world import HOME, ROOT
from gapscan.mechanisms.pipelines.arguments import shell_options_in
from gapscan.mechanisms.pipelines.hops.make_variables import Variables, split_outside_references, stem_of
from gapscan.mechanisms.pipelines.launchers import from_root
from gapscan.mechanisms.pipelines.steps import logical_lines
from gapscan.model import Evidence
from gapscan.repo import Repo, join

_MOST_INCLUDES = 64
_ASSIGNMENT = re.compile(r"((?:(?:export|override)\s++)*+)([^\s:=#?+!]++)\s*+(:{0,3}=|[?+!]=)\s*+(.*)", re.DOTALL)
_CONDITIONAL = re.compile(r"(else\s++)?(ifn?eq|ifn?def)(?![\w-])\s*+(.*)", re.DOTALL)
_COMMENT = re.compile(r"(?<!\\)#.*", re.DOTALL)
_CONTINUATION = re.compile(r"\\\n\s*")
_DEFINE = re.compile(r"(?:(?:export|override)\s++)*+define\s++([^\s:=]++)")
_BUILT_IN = {"MAKE": "make", "SHELL": "/bin/sh", "RM": "rm -f", "CC": "cc", "CXX": "c++", "HOME": HOME}


class Target(Struct):
    at: Evidence
    prerequisites: list[str] = field(default_factory=list)
    lines: list[tuple[Evidence, str]] = field(default_factory=list)
    variables: dict[str, str] = field(default_factory=dict)
    stem: str = ""


class Makefile:
    def __init__(self, repo: Repo, path: str, folder: str, env: dict[str, str], overrides: dict[str, str]) -> None:
        self.repo, self.folder = repo, folder
        here = join(ROOT, folder)
        known = {**_BUILT_IN, "CURDIR": here, "PWD": here, "MAKEFILE_LIST": "", **env}
        self.variables = Variables(repo, folder, known, overrides)
        self.targets: dict[str, Target] = {}
        self.is_whole = True  # false when it may have targets that were not seen
        self._exports = list(overrides)
        self._files: list[str] = []
        self._read(path)
        self._patterns = [name for name in self.targets if "%" in name]
        self.is_whole &= ".DEFAULT" not in self.targets

    def target(self, name: str) -> Target | None:
        own = self.targets.get(name)
        if own and (own.lines or own.prerequisites):
            return own
        for pattern in self._patterns:
            rule = self.targets[pattern]
            if rule.lines and (stem := stem_of(pattern, name)):
                needs = [word.replace("%", stem) for word in rule.prerequisites]
                if pattern != "%" or all(need in self.targets for need in needs):
                    return replace(rule, prerequisites=needs, stem=stem)
        return own

    def default_goal(self) -> list[str]:
        first = next((name for name in self.targets if not name.startswith(".") and "%" not in name), "")
        return (self.variables.expand("$(.DEFAULT_GOAL)") or first).split()

    def ignores_errors_of(self, goal: str) -> Evidence | None:
        ignore = self.targets.get(".IGNORE")
        return ignore.at if ignore and (not ignore.prerequisites or goal in ignore.prerequisites) else None

    def shell_options(self) -> tuple[str, ...]:
        flags = self.variables.expand("$(SHELL) $(.SHELLFLAGS)").split()
        return shell_options_in(flags + ["-e"] * (".POSIX" in self.targets))

    def exported(self) -> dict[str, str]:
        return {name: self.variables.expand(f"$({name})") for name in self._exports}

    def recipe(self, goal: str, target: Target) -> list[tuple[Evidence, str]]:
        """Each line that gets a shell of its own, with its variables filled in."""
        needs = target.prerequisites
        local = {**target.variables, "@": goal, "*": target.stem, "<": "".join(needs[:1]), "^": " ".join(needs)}
        lines = [(at, self.variables.expand(line, local)) for at, line in target.lines]
        if ".ONESHELL" in self.targets and lines:
            return [(lines[0][0], "\n".join([lines[0][1], *(line.lstrip("@+-\t") for _, line in lines[1:])]))]
        return [(at, part) for at, line in lines for _, part in logical_lines(line)]

    def _read(self, path: str) -> None:
        self._files.append(path)
        self.variables.assign("MAKEFILE_LIST", "+=", join(ROOT, path))
        lines = logical_lines(self.repo.text(path, vital=True) or "")
        branches: list[tuple[bool, bool]] = []  # for each open conditional: is this branch taken, and was any
        current: list[Target] = []
        for number, raw in lines:
            is_live = all(taken for taken, _ in branches[-1:])
            if raw.startswith("\t") and current:
                for target in current if is_live else ():
                    target.lines.append((Evidence(path, number), raw[1:]))
                continue
            line = _COMMENT.sub("", _CONTINUATION.sub(" ", raw)).strip()
            if not line or self._branch(line, branches):
                continue
            if define := _DEFINE.match(line):
                body = "\n".join(_until_endef(lines))
                if is_live:
                    self.variables.assign(define[1], "=", body)
            elif is_live:
                current = self._statement(line, Evidence(path, number))

    def _branch(self, line: str, branches: list[tuple[bool, bool]]) -> bool:
        """Act on a conditional's line; false for any other."""
        conditional = _CONDITIONAL.match(line)
        if not conditional and line not in ("else", "endif"):
            return False
        was_taken = branches.pop()[1] if branches and line.startswith(("else", "endif")) else False
        if line != "endif":
            is_open = not was_taken and all(taken for taken, _ in branches[-1:])
            holds = self._holds(conditional[2], conditional[3]) if conditional and is_open else is_open
            self.is_whole &= holds is not None
            branches.append((holds is not False, was_taken or holds is not False))
        return True

    def _holds(self, test: str, operands: str) -> bool | None:
        expand = self.variables.expand
        if test.endswith("def"):
            return bool(self.variables.values.get(expand(operands).strip())) == (test == "ifdef")
        sides = split_outside_references(operands[1:-1], ",") if operands.startswith("(") else operands.split()
        values = [expand(side).strip().strip("\"'") for side in sides]
        if len(values) != 2:
            return None
        if not is_known(*values):
            return test == "ifneq" if "" in values else None  # what a command prints is taken not to be empty
        return (values[0] == values[1]) == (test == "ifeq")

    def _statement(self, line: str, at: Evidence) -> list[Target]:
        """Act on a line outside a recipe, and give the targets whose recipe may follow."""
        keyword, _, rest = line.partition(" ")
        if assignment := _ASSIGNMENT.match(line):
            name = self.variables.expand(assignment[2])
            self.variables.assign(name, assignment[3], assignment[4])
            self._exports += [name] * ("export" in assignment[1])
        elif keyword in ("include", "-include", "sinclude"):
            self._include(self.variables.expand(rest).split(), optional=keyword != "include")
        elif keyword == "export":
            self._exports += rest.split()
        elif len(parts := split_outside_references(line, ":")) > 1:
            return self._rule(parts, at)
        elif "eval" in line or "call" in line:
            self.is_whole = False
        return []

    def _include(self, names: list[str], *, optional: bool) -> None:
        for name in names:
            paths = self.repo.glob(from_root(self.folder, name))
            self.is_whole &= bool(paths) or (optional and "env" in name)
            for path in paths:
                if path not in self._files and len(self._files) < _MOST_INCLUDES:
                    self._read(path)

    def _rule(self, parts: list[str], at: Evidence) -> list[Target]:
        names = self.variables.expand(parts[0]).split()
        self.is_whole &= HOLE not in names
        targets = [self.targets.setdefault(name, Target(at)) for name in names]
        rest = ":".join(parts[1:]).lstrip(":").strip()
        if assignment := _ASSIGNMENT.match(rest):
            for target in targets:
                before = self.variables.values.get(assignment[2], "") + " " if assignment[3] == "+=" else ""
                target.variables[assignment[2]] = before + assignment[4]
            return []
        needs, has_recipe, recipe = rest.partition(";")
        pattern, is_static, static_needs = needs.partition(":") if "%" in needs.partition(":")[0] else ("", "", "")
        words = self.variables.expand(static_needs if is_static else needs).replace("|", " ").split()
        for name, target in zip(names, targets, strict=True):
            target.at = target.at if target.lines else at
            if is_static:
                target.stem = stem_of(pattern.strip(), name) or ""
            target.prerequisites += [word.replace("%", target.stem) if is_static else word for word in words]
            target.lines += [(at, recipe)] if has_recipe else []
        return targets


def _until_endef(lines: Iterator[tuple[int, str]]) -> Iterator[str]:
    for _, line in lines:
        if line.strip().startswith("endef"):
            return
        yield line
