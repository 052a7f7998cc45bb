"""Finding and reading the configuration of tools, and the path patterns in it."""

import re
from collections.abc import Iterable
from functools import cached_property, lru_cache

from gapscan.evaluate.machine import LostError
from gapscan.evaluate.patterns import Dialect, PatternError, compile_pattern
from gapscan.mechanisms.linters.uses import glob_matches, may_match, split_list
from gapscan.repo import Node, Repo, folder_of, globs, is_foreign, is_under, join, name_of, suffix_of
from gapscan.repo.paths import ancestors

SCRIPT_SUFFIXES = (".js", ".mjs", ".cjs", ".ts", ".mts", ".cts")
_INI_NAMES = (".flake8", ".pylintrc", "pylintrc", ".importlinter", ".editorconfig", ".coveragerc", ".npmrc")
_INI_SETTING = re.compile(r"([^=:\s][^=:]*)[=:](.*)")
_PYTHON_PINS = (
    *("uv.lock", "poetry.lock", "pdm.lock", "requirements-dev.txt", "requirements_dev.txt", "dev-requirements.txt"),
    *("requirements/dev.txt", "requirements-lint.txt", "requirements.txt", "pyproject.toml", "setup.cfg", "tox.ini"),
    *("setup.py", "Pipfile", ".pre-commit-config.yaml"),
)


def _parse_ini(text: str, path: str) -> Node:
    """Sections of settings. configparser keeps no lines, and rejects the section names of .editorconfig."""
    settings: dict[str, Node] = {}
    sections = {"": Node(path, 1, settings)}
    values: list[tuple[Node, list[str]]] = []  # each setting, with the rows of its value
    open_indent: int | None = None  # of the setting that an indented row would continue
    for line, row in enumerate(text.split("\n"), 1):
        words, indent = row.partition(" #")[0].strip(), len(row) - len(row.lstrip())
        if not words or words[0] in "#;":
            continue
        if open_indent is not None and indent > open_indent:
            values[-1][1].append(words)
        elif words[0] == "[" and words[-1] == "]":
            settings, open_indent = {}, None
            sections[words[1:-1]] = Node(path, line, settings)
        elif setting := _INI_SETTING.fullmatch(words):
            settings[setting[1].strip()] = node = Node(path, line)
            values.append((node, [setting[2].strip()]))
            open_indent = indent
    for node, rows in values:
        node.value = "\n".join(rows)
    return Node(path, 1, sections)


def listed(node: Node) -> list[Node]:
    """The entries of a list, which an INI file writes as text."""
    return [Node(node.path, entry.line, item) for entry in node.entries() for item in split_list([entry.text])]


def is_true(node: Node) -> bool:
    return node.text.lower() in ("true", "1", "yes", "on")


def is_false(node: Node) -> bool:
    return node.text.lower() in ("false", "0", "no", "off")


def first(*nodes: Node) -> Node:
    """The first that has a value."""
    return next(filter(None, nodes), nodes[-1])


def relative(path: str, folder: str) -> str:
    return path[len(folder) + 1 :] if folder and is_under(path, folder) else path


def within_any(patterns: Iterable[str], path: str, folder: str) -> bool:
    """Whether a pattern, written from the folder, names the file or a folder above it. A later `!` takes it back."""
    return _within(tuple(patterns), path, folder)


@lru_cache(maxsize=4096)  # each way of starting a tool asks about the same files
def _within(patterns: tuple[str, ...], path: str, folder: str) -> bool:
    places = ancestors(path)
    for pattern in reversed(patterns):
        anchored = join(folder, pattern.removeprefix("!").lstrip("/"))
        if may_match(anchored, path) and any(glob_matches(anchored, place) for place in places):
            return not pattern.startswith("!")
    return False


def ignored_by(patterns: Iterable[str], path: str, folder: str) -> bool:
    """As `within_any`, for patterns in the style of .gitignore."""
    patterns = (pattern.removeprefix("./") for pattern in patterns)
    return is_under(path, folder) and globs.last_match(patterns, relative(path, folder)) is not None


def search(pattern: str, text: str) -> bool:
    """Search with a regular expression from the scanned repo. One that cannot be followed finds nothing."""
    try:
        return bool(compile_pattern(pattern, Dialect.PYTHON).test(text))
    except PatternError, LostError:
        return False


class Configs:
    """The configuration files of one repo, each read once."""

    def __init__(self, repo: Repo) -> None:
        self.repo = repo
        self._documents: dict[str, Node] = {}
        self._nearest: dict[tuple[str, tuple[str, ...]], Node | None] = {}

    def document(self, path: str) -> Node:
        if path not in self._documents:
            self._documents[path] = self._parsed(path)
        return self._documents[path]

    def _parsed(self, path: str) -> Node:
        if suffix_of(path) in SCRIPT_SUFFIXES:
            from gapscan.evaluate.javascript import exported_value

            return exported_value(self.repo, path, env={"CI": "true"}, resolve=self.resolve_module)
        text = self.repo.text(path) or ""
        if suffix_of(path) in (".cfg", ".ini") or name_of(path) in _INI_NAMES:
            return _parse_ini(text, path)
        return self.repo.json(path) if text.lstrip().startswith(("{", "//", "/*")) else self.repo.document(path)

    def section(self, folder: str, name: str) -> Node | None:
        """`name` is a file, or a file and the keys of a section in it: `pyproject.toml#tool.ruff`."""
        file, _, keys = name.partition("#")
        path = join(folder, file)
        if not self.repo.is_file(path):
            return None
        if not keys:
            return self.document(path)
        if keys.rpartition(".")[2] not in (self.repo.text(path) or ""):
            return None
        node = self.document(path)
        for key in [keys] if keys in node else keys.split("."):
            node = node[key]
        return node or None

    def in_folder(self, folder: str, names: Iterable[str]) -> Node | None:
        return next((node for name in names if (node := self.section(folder, name)) is not None), None)

    def nearest(self, folder: str, names: Iterable[str]) -> Node | None:
        key = (folder, tuple(names))
        if key not in self._nearest:
            found = self.in_folder(*key)
            self._nearest[key] = self.nearest(folder_of(folder), key[1]) if found is None and folder else found
        return self._nearest[key]

    def named_by_flag(self, path: str, names: Iterable[str]) -> Node | None:
        """A file given on the command line; where it is a shared one such as pyproject.toml, the tool's section."""
        sections = [name for name in names if name.startswith(name_of(path) + "#")]
        return self.in_folder(folder_of(path), sections or [name_of(path)])

    def ignore_file_covers(self, folder: str, name: str, path: str) -> bool:
        return ignored_by((self.repo.text(join(folder, name)) or "").split("\n"), path, folder)

    # npm packages

    @cached_property
    def _workspace_packages(self) -> dict[str, str]:
        manifests = [path for path in self.repo.named("package.json") if not is_foreign(path)]
        return {self.repo.json(path)["name"].text: folder_of(path) for path in manifests}

    def resolve_module(self, folder: str, specifier: str, *endings: str) -> str | None:
        """The repo's file that an import or an `extends` leads to, by a relative path or a workspace package."""
        endings = ("", *endings, *SCRIPT_SUFFIXES, ".json", "/index.js", "/index.mjs", "/index.cjs")
        if specifier.startswith("."):
            stems = [join(folder, specifier)]
        else:
            package, subpath = split_specifier(specifier.removeprefix("node_modules/"))
            if package not in self._workspace_packages:
                return None
            home = self._workspace_packages[package]
            manifest = self.repo.json(join(home, "package.json"))
            exports = manifest["exports"]
            exported = exports[f"./{subpath}"] if subpath else first(exports["."], exports, manifest["main"])
            entry = first(exported["import"], exported["default"], exported["require"], exported).text
            stems = [join(home, entry or subpath), join(home, subpath)]
        return next(filter(self.repo.is_file, (stem + ending for stem in stems for ending in endings)), None)

    def npm_range(self, folder: str, package: str) -> str:
        """The version that the nearest package.json asks for; empty if none depends on the package."""
        for above in ancestors(folder):
            manifest = self.repo.json(join(above, "package.json"))
            if wanted := first(manifest["devDependencies"][package], manifest["dependencies"][package]).text:
                return wanted
        return ""

    def npm_major(self, folder: str, package: str) -> int | None:
        wanted = self.npm_range(folder, package)
        if wanted.startswith("catalog:"):
            wanted = self.repo.yaml("pnpm-workspace.yaml")["catalog"][package].text
        digits = re.match(r"[\^~=]?(\d{1,4})", wanted)
        return int(digits[1]) if digits else None

    # Python packages

    def python_pins(self, folder: str) -> Iterable[str]:
        """The text of each file that may name a Python dependency, the most binding first."""
        paths = (join(above, name) for above in ancestors(folder) for name in _PYTHON_PINS)
        return filter(None, map(self.repo.text, paths))


def split_specifier(specifier: str) -> tuple[str, str]:
    """An npm package, and the path within it."""
    parts = specifier.split("/")
    length = 2 if specifier.startswith("@") else 1
    return "/".join(parts[:length]), "/".join(parts[length:])
