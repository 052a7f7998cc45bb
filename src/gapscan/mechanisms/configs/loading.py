"""Which documents are the repo's own configs, and which code loads each."""

import re
from collections.abc import Callable, Iterator
from functools import cached_property

from msgspec import Struct

from gapscan.mechanisms.base import Survey
from gapscan.mechanisms.configs.library import Library, Site
from gapscan.mechanisms.configs.outline import OUTLINED, Form, Term
from gapscan.mechanisms.configs.shapes import Shape, settings_of
from gapscan.mechanisms.configs.sources import is_minified, is_own, is_test, line_at, nearest_first
from gapscan.mechanisms.configs.words import listed, meant, says, spellings, words_of
from gapscan.model import Evidence
from gapscan.repo import Node, ParseError, Repo, folder_of, name_of, suffix_of
from gapscan.repo.json_lines import parse_json
from gapscan.repo.toml_lines import parse_toml
from gapscan.repo.yaml_lines import parse_yaml
lazy from gapscan.mechanisms.configs.flow import Trail, follow, is_parsing

_PARSERS: dict[str, Callable[[str, str], Node]] = {
    ".json": parse_json,
    ".yaml": parse_yaml,
    ".yml": parse_yaml,
    ".toml": parse_toml,
}
_FORMATS = {".json": "json", ".yaml": "ya?ml", ".yml": "ya?ml", ".toml": "toml(?:lib|i)?"}
_MOST_DOCUMENTS = 40
_MOST_CONFIGS = 8
_MOST_LOADERS = 160
_LARGEST = 40_000
_TRIED = 2  # files that are parsed in search of one mapping's shape
_PARSES = re.compile(r"(?i)yaml|toml|json\.(?:load|parse|unmarshal|newdecoder)|deserialize|viper")
_NOT_SETTINGS = re.compile(r"(?i)(?:^|[._/-])(?:lock|schema|snap|baseline|expected|output|results?|cache)[._/-]")
_ILLUSTRATION = re.compile(
    r"(?i)(?:^|[._/-])(?:docs?|documentation|examples?|samples?|demos?|template|skills|tests?|smoke)[._/-]"
)


class Config(Struct, eq=False, dict=True):
    path: str
    document: Node
    loader: Evidence
    trail: Trail  # empty where the code could not be followed
    shape: Shape | None  # of its top level


def is_named_as_config(path: str) -> bool:
    name = name_of(path)
    return says(name, "config") or says(name_of(folder_of(path)), "config") or name.split(".")[-2].endswith("rc")


def is_illustration(path: str) -> bool:
    return bool(_ILLUSTRATION.search(path))


def _is_foreign(repo: Repo, path: str) -> bool:
    name = name_of(path).lstrip(".").lower()
    if not listed("foreign.folders").isdisjoint(path.split("/")[:-1]) or path in listed("foreign.paths"):
        return True
    if not is_own(path) or is_test(path) or _NOT_SETTINGS.search(path):
        return True
    if name.startswith(tuple(listed("foreign.tools"))):
        return "/" in path or name.split(".")[0] not in words_of(repo.store.origin.name)[-1:]
    if "data" in path.split("/") or (path.endswith(".json") and path.count("/") + path.startswith(".") > 1):
        return not is_named_as_config(path) and not says(name, "safety")
    return False


class Loading:
    def __init__(self, survey: Survey) -> None:
        self.repo, self.library = survey.repo, survey.shared(Library)
        self.sources = self.library.sources
        self._documents: dict[str, Node] = {}

    @cached_property
    def candidates(self) -> list[str]:
        """The documents that may be configs, likeliest first."""
        paths = [path for path in self.repo.with_suffix(*_PARSERS) if not _is_foreign(self.repo, path)]
        paths.sort(key=lambda path: path.count("/") - 2 * is_named_as_config(path) + 2 * is_illustration(path))
        return paths[:_MOST_DOCUMENTS]

    def document(self, path: str) -> Node:
        """Empty unless it is a mapping of modest size in no other tool's format."""
        if path not in self._documents:
            text, document = self.sources.text(path), Node(path, 1)
            try:
                parsed = _PARSERS[suffix_of(path)](text, path) if 0 < len(text) < _LARGEST else document
            except ParseError:
                parsed = document  # a template, most often; nothing shows yet that it matters to the scan
            if parsed.is_mapping and not any(marker in parsed for marker in listed("foreign.markers")):
                document = parsed
            self._documents[path] = document
        return self._documents[path]

    @cached_property
    def loaders(self) -> list[str]:
        """The code that is searched for a loader: all of it, or in a large repo the likeliest."""
        folders = {folder_of(path) for path in self.candidates}
        stems = {word for path in self.candidates[:10] for word in words_of(name_of(path))[:-1]}

        def unlikeliness(path: str) -> tuple[int, int]:
            name, folder = name_of(path), folder_of(path)
            hints = 3 * says(name, "config") + 2 * says(name_of(folder), "config") + says(name, "loader")
            return -(hints + (folder in folders) + (name.partition(".")[0] in stems)), path.count("/")

        code = self.sources.code
        likeliest = code if len(code) <= _MOST_LOADERS else sorted(code, key=unlikeliness)[:_MOST_LOADERS]
        return [path for path in likeliest if not is_minified(self.sources.text(path))]

    @cached_property
    def configs(self) -> list[Config]:
        found: list[Config] = []
        for path in self.candidates:
            if len(found) < _MOST_CONFIGS and (config := self._load(path)):
                found.append(config)
        return found

    def _load(self, path: str) -> Config | None:
        namers = dict(self._namers(path))
        if not namers and not is_named_as_config(path) and len(self.sources.code) > _MOST_LOADERS:
            return None
        document = self.document(path)
        if not settings_of(document):
            return None
        starts = [site for namer in nearest_first(namers, path)[:3] for site in self._literals(namer, path)]
        trail = follow(self.library, document, starts)
        if trail.written and not is_named_as_config(path):
            return None
        if trail.loader and (trail.shapes or trail.reads or () not in trail.passed):
            return Config(path, document, trail.loader.at(f"loads {path}"), trail, trail.shapes.get(()))
        return self._by_shape(path, document, next(iter(namers.values()), None), list(namers))

    def _namers(self, path: str) -> Iterator[tuple[str, Evidence]]:
        """The code that holds its name."""
        name = name_of(path)
        for loader in self.loaders:
            if name in self.sources.text(loader):
                text = self.sources.bare(loader)
                for found in re.finditer(rf"(?<![\w.-]){re.escape(name)}[\"'`]", text):
                    folder = re.split(r"[^\w./-]", text[max(found.start() - 120, 0) : found.start()])[-1]
                    if self._is_meant(folder + name, loader, path):
                        yield loader, Evidence(loader, line_at(text, found.start()), f"names {path}")
                        break

    def _is_meant(self, literal: str, loader: str, path: str) -> bool:
        """Whether a path that the code writes leads to this file rather than to another of the same name."""
        tail = "/" + "/".join(part for part in literal.split("/") if part not in ("", ".", ".."))
        namesakes = [other for other in self.repo.named(name_of(path)) if not is_test(other)]
        fitting = [other for other in namesakes if f"/{other}".endswith(tail)]
        if literal.startswith("/etc/"):  # where the program looks once it is installed
            return namesakes == [path]
        return path in nearest_first(fitting, loader)[:1]

    def _literals(self, loader: str, path: str) -> list[Site]:
        outline = self.sources.outline(loader)
        if not outline:
            return []
        texts = (text for text in outline.root.walk(Form.TEXT) if name_of(text.text) == name_of(path))
        return [Site(outline, text) for text in texts if self._is_meant(text.text, loader, path)]

    def _by_shape(self, path: str, document: Node, named: Evidence | None, namers: list[str]) -> Config | None:
        """Where the path is computed or given at run time, the code that expects these very keys is the loader."""
        keys = len(settings_of(document))
        files = self.likeliest_for(document, namers)
        shape = self.best_shape(document, files)
        if not named and (keys < 2 or not any(_PARSES.search(self.sources.bare(file)) for file in files)):
            return None
        for file in files:
            outline = self.sources.outline(file) if len(self.sources.code) <= _MOST_LOADERS else None
            calls = [call for call in outline.root.walk(Form.CALL) if is_parsing(call)] if outline else []
            if outline and len(calls) == 1 and calls[0].text != "require" and not _names_a_file(outline.root.walk()):
                trail = follow(self.library, document, [Site(outline, calls[0])], parsed=True)
                top = trail.shapes.get(())
                known = top.known_in(document) if top else sum((key,) in trail.reads for key, _ in document.items())
                if known >= max(keys / 2, 1 if self._is_handed_over(path) else 2):
                    return Config(path, document, outline.at(calls[0], f"loads {path}"), trail, top)
        if shape and (named or (shape.declared and shape.checks_values) or shape.known_in(document) > 3):
            return Config(path, document, named or shape.at, Trail(), shape)
        return None

    def _is_handed_over(self, path: str) -> bool:
        """Whether a script or a task names it, as it would to pass it to the program."""
        return any(name_of(path) in self.sources.text(reader) for reader in self.sources.around(path))

    def likeliest_for(self, mapping: Node, first: list[str]) -> list[str]:
        """The files that hold the most of the mapping's keys."""
        keys = [spellings(key)[:2] for key, _ in settings_of(mapping)[:20]]
        counts = {}
        for path in dict.fromkeys([*first, *self.loaders]):
            text = self.sources.text(path)
            if path.endswith(OUTLINED) or ("Deserialize" if path.endswith(".rs") else ':"') in text:
                counts[path] = sum(_written_as_key(text, forms) for forms in keys)
        enough = [path for path, count in counts.items() if count and count * 2 >= len(keys)]
        return sorted(enough, key=lambda path: (-counts[path], not says(path, "config")))[:_TRIED] or first[:1]

    def _is_loaded_beside(self, shape: Shape, path: str) -> bool:
        """Whether code in the shape's folder names the file and speaks of its format."""
        beside = (self.sources.bare(one) for one in self.loaders if folder_of(one) == folder_of(shape.at.path))
        text, name = "".join(beside), name_of(path)
        return name in text and bool(re.search(rf"(?i)(?<![.\w])(?:serde_)?{_FORMATS[suffix_of(path)]}\b", text))

    def best_shape(self, mapping: Node, files: list[str]) -> Shape | None:
        """The shape that has most of the mapping's keys, if one does."""
        keys = len(settings_of(mapping))
        shapes = [shape for file in files for shape in (*self.library.declared(file), *self.library.implied(file))]
        best = max(shapes, key=lambda shape: _fit(shape, mapping), default=None)
        if best is None:
            return None
        known = best.known_in(mapping)
        is_sure = best.declared and self._is_loaded_beside(best, mapping.path)
        if is_sure:
            expected = [field.key for field in best.fields if field.key not in mapping]
            known += sum(bool(meant(key, expected)) for key, _ in settings_of(mapping)[:20] if not best.field_for(key))
        return best if known * 2 >= keys and known >= (1 if is_sure else max(2, keys * 0.6)) else None


def _fit(shape: Shape, mapping: Node) -> tuple[int, bool, bool, int]:
    return shape.known_in(mapping), shape.declared, says(shape.name, "config"), -len(shape.fields)


def _written_as_key(text: str, forms: list[str]) -> bool:
    return any(form in text and any(form + end in text for end in "\"':,?)") for form in forms)


def _names_a_file(terms: Iterator[Term]) -> bool:
    return any(term.form is Form.TEXT and suffix_of(term.text) in _PARSERS for term in terms)
