"""`just RECIPE`: its dependencies, then its lines."""

import re
import textwrap

from msgspec import Struct, field

from gapscan.evaluate.values import HOLE, is_known
from gapscan.evaluate.world import ROOT
from gapscan.mechanisms.base import Survey
from gapscan.mechanisms.pipelines.arguments import parse, shell_options_in, words_of
from gapscan.mechanisms.pipelines.launchers import from_root
from gapscan.mechanisms.pipelines.steps import Command, Step, Task, logical_lines, missing
from gapscan.model import Evidence, no
from gapscan.repo import Repo, folder_of, join

NAMES = ("justfile", "Justfile", ".justfile", "JUSTFILE")
_MOST_FILES = 32
_STRING = r"""(?:"[^"]*+"|'[^']*+')"""
_SETTING = re.compile(r"(?:(alias|set|export)\s++)?([\w-]++)\s*+:=\s*+(.*)")
_HEADER = re.compile(rf"@?([A-Za-z_][\w-]*+)((?:{_STRING}|[^:\"'])*+):(?!=)([^#]*)")
_PARAMETER = re.compile(rf"([*+$]*+)([\w-]++)(?:=({_STRING}|\S++))?")
_DEPENDENCY = re.compile(r"\(([^()]*+)\)|([\w:-]++)")
_IMPORT = re.compile(rf"(import|mod)\??\s++([\w-]++)?\s*+({_STRING})?\s*+$")
_INTERPOLATION = re.compile(r"\{\{([^{}]*+)\}\}")
_DEFAULTED = re.compile(rf"env(?:_var_or_default)?\([^,]*+,\s*+({_STRING})\)")


class _Recipe(Struct):
    at: Evidence
    parameters: list[tuple[str, str, str]]  # marks, name, default
    needs: str
    attributes: str
    lines: list[tuple[int, str]] = field(default_factory=list)


class _Justfile(Struct):
    folder: str
    recipes: dict[str, _Recipe] = field(default_factory=dict)
    settings: dict[tuple[str, str], str] = field(default_factory=dict)  # by keyword and name
    modules: dict[str, str] = field(default_factory=dict)
    files: list[str] = field(default_factory=list)
    is_whole: bool = True

    def read(self, repo: Repo, path: str) -> None:
        self.files.append(path)
        self.is_whole &= repo.is_file(path)
        recipe, attributes = None, ""
        for number, line in logical_lines(repo.text(path, vital=True) or ""):
            if line[:1] in ("", " ", "\t"):
                if recipe:
                    recipe.lines.append((number, line))
            elif line[0] == "[":
                attributes += line
            elif setting := _SETTING.match(line):
                self.settings[(setting[1] or "").replace("export", ""), setting[2]] = setting[3].strip()
            elif imported := _IMPORT.match(line):
                self._import(repo, folder_of(path), imported)
            elif header := _HEADER.match(line):
                recipe = _Recipe(Evidence(path, number), _PARAMETER.findall(header[2]), header[3], attributes)
                attributes = ""
                if "[windows]" not in recipe.attributes:
                    self.recipes[header[1]] = recipe
            self.is_whole &= not line.startswith("set fallback")

    def _import(self, repo: Repo, folder: str, line: re.Match[str]) -> None:
        keyword, name, given = line[1], line[2] or "", (line[3] or "").strip("\"'")
        if keyword == "mod":
            places = [given, f"{name}.just", *(join(given or name, file) for file in ("mod.just", *NAMES))]
            self.modules[name] = next(filter(repo.is_file, (join(folder, place) for place in places)), "")
        elif join(folder, given) not in self.files and len(self.files) < _MOST_FILES:
            self.read(repo, join(folder, given))

    def value(self, expression: str, given: dict[str, str]) -> str:
        expression = expression.strip()
        if expression in given:
            return given[expression]
        expression = self.settings.get(("", expression), expression)
        if defaulted := _DEFAULTED.fullmatch(expression):
            expression = defaulted[1]
        if re.fullmatch(_STRING, expression):
            return expression[1:-1]
        known = {"justfile_directory()": join(ROOT, self.folder), "just_executable()": "just"}
        return known.get(expression, HOLE)


def _read_justfiles(_survey: Survey) -> dict[str, _Justfile]:
    return {}


def _justfile(survey: Survey, path: str) -> _Justfile:
    read = survey.shared(_read_justfiles)
    if path not in read:
        read[path] = _Justfile(folder_of(path))
        read[path].read(survey.repo, path)
    return read[path]


def just(survey: Survey, command: Command) -> list[Task]:
    arguments = parse(command.argv[1:], ("-f", "--justfile", "-d", "--working-directory"), most_operands=0)
    named = arguments.value("-f", "--justfile")
    path = from_root(command.folder, named) if named else survey.repo.nearest(command.folder, *NAMES)
    if not path or arguments.has("--list", "-l", "--fmt", "--dry-run", "-n", "--version", "--summary"):
        return []
    justfile = _justfile(survey, path)
    words = [part for word in arguments.rest for part in word.split("::")] or list(justfile.recipes)[:1]
    tasks = []
    while words and is_known(words[0]):
        word = words.pop(0)
        name = justfile.settings.get(("alias", word), word)
        if justfile.modules.get(name):
            justfile = _justfile(survey, justfile.modules[name])
        elif recipe := justfile.recipes.get(name):
            steps = _steps(justfile, recipe, _bound(justfile, recipe, words))
            tasks.append(Task(name, Evidence(recipe.at.path, recipe.at.line, f"recipe `{name}`"), steps))
        elif "=" not in name:
            return tasks or [missing(name, path)] * (justfile.is_whole and "/" not in name)
    return tasks


def _bound(justfile: _Justfile, recipe: _Recipe, words: list[str]) -> dict[str, str]:
    """The recipe's parameters, taken off the front of `words`."""
    given: dict[str, str] = {}
    for marks, name, default in recipe.parameters:
        count = len(words) if marks.strip("$") else 1
        given[name] = " ".join(words[:count]) or (justfile.value(default, given) if default else "")
        del words[:count]
    return given


def _steps(justfile: _Justfile, recipe: _Recipe, given: dict[str, str]) -> tuple[Step, ...]:
    def filled(text: str) -> str:
        return _INTERPOLATION.sub(lambda found: justfile.value(found[1], given), text)

    def needed(text: str) -> list[Step]:
        calls = (words_of(call or name) for call, name in _DEPENDENCY.findall(text))
        again = ("just", "-f", join(ROOT, justfile.files[0]))
        return [
            Step(recipe.at, justfile.folder, argv=(*again, *(given.get(word, word) for word in call))) for call in calls
        ]

    moved = re.search(rf"working-directory[:(]\s*({_STRING})", recipe.attributes)
    inside = moved[1] if moved else justfile.settings.get(("set", "working-directory"), "")
    folder, path = join(justfile.folder, inside.strip("\"'")), recipe.at.path
    before, _, after = recipe.needs.partition("&&")
    lines = [(number, line) for number, line in recipe.lines if line.strip()]
    args = tuple(" ".join(given.values()).split())
    if lines and (lines[0][1].lstrip().startswith("#!") or "[script" in recipe.attributes):
        script = textwrap.dedent("\n".join(line for _, line in recipe.lines))
        options = ("errexit",) if "[script" in recipe.attributes else shell_options_in(lines[0][1].split())
        is_shell = not re.search(r"#!.*(?:python|node|ruby|perl|nu|pwsh|uv)\b", lines[0][1])
        body = [Step(Evidence(path, recipe.lines[0][0]), folder, filled(script), options=options, args=args)] * is_shell
    else:
        options = shell_options_in(re.findall(r"[\w-]+", justfile.settings.get(("set", "shell"), "")))
        body = []
        for number, line in lines:
            at = Evidence(path, number)
            lost = (
                no("the `-` before the line tells just to ignore its failure", at)
                if line.strip(" \t@")[:1] == "-"
                else None
            )
            body.append(Step(at, folder, filled(line.lstrip(" \t@-")), options=options, args=args, lost=lost))
    return (*needed(before), *body, *needed(after))
