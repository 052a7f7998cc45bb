"""Finding things across files: a name's definition, its users, and the shapes that a file declares."""

from collections import defaultdict
from functools import cached_property

from msgspec import Struct

from gapscan.mechanisms.base import Survey
from gapscan.mechanisms.configs.outline import OUTLINED, Form, Outline, Term
from gapscan.mechanisms.configs.shapes import Field, Shape
from gapscan.mechanisms.configs.sources import Sources, nearest_first
from gapscan.model import Evidence
from gapscan.repo import folder_of, name_of, suffix_of
lazy from gapscan.mechanisms.configs.by_hand import looked_up_in
lazy from gapscan.mechanisms.configs.declared import declared_in
lazy from gapscan.mechanisms.configs.structs import go_shapes, rust_shapes

_MOST_NEIGHBOURS = 400


class Site(Struct, frozen=True):
    outline: Outline
    term: Term

    def at(self, note: str = "") -> Evidence:
        return self.outline.at(self.term, note)


def module_name(path: str) -> str:
    """The last word of an import that leads to this file."""
    stem = name_of(path).removesuffix(suffix_of(path))
    return name_of(folder_of(path)) if stem in ("__init__", "index") else stem


def _import_of(use: Term) -> tuple[str, str] | None:
    """The module and the name there, if this use of a name is where an import binds it."""
    binding = use.around(Form.ASSIGN)
    if not binding or not binding.parts[0].holds(use):
        return None
    source = binding.parts[1]
    if source.form is not Form.CALL or source.text != "require" or not source.arguments:
        return None
    return source.arguments[0].text, use.parent.text if use.parent and use.parent.form is Form.PAIR else use.text


class Library:
    def __init__(self, survey: Survey) -> None:
        self.repo, self.sources = survey.repo, survey.shared(Sources)
        self._declared: dict[str, list[Shape]] = {}
        self._implied: dict[str, list[Shape]] = {}
        self._neighbours: dict[str, list[str]] = {}

    @cached_property
    def _modules(self) -> dict[str, list[str]]:
        index = defaultdict(list)
        for path in self.sources.code:
            if path.endswith(OUTLINED):
                index[module_name(path)].append(path)
        return index

    def _module(self, outline: Outline, imported: str) -> Outline | None:
        last = module_name(imported) if "/" in imported else imported.rpartition(".")[2]
        paths = self._modules.get(last) or self._modules.get(name_of(imported), [])
        alike = [path for path in paths if path.endswith(".py") == outline.path.endswith(".py")]
        return self.sources.outline(nearest_first(alike, outline.path)[0]) if alike else None

    def home(self, outline: Outline, reference: Term) -> tuple[Outline | None, str]:
        """The file in which `name` or `module.name` is defined, and its name there."""
        if reference.form is Form.MEMBER:
            receiver = reference.parts[0].text
            if receiver in ("self", "this", "cls"):
                return outline, reference.text
            if not receiver or reference.parts[0].form not in (Form.NAME, Form.MEMBER):
                return None, ""
            home, name = self.home(outline, Term(Form.NAME, 0, receiver))
            if home and home.find(name, Form.CLASS):
                return home, reference.text
            origin = next(filter(None, map(_import_of, outline.find(receiver, Form.NAME))), (receiver, ""))
            return self._module(outline, receiver) or self._module(outline, origin[0]), reference.text
        if found := next(filter(None, map(_import_of, outline.find(reference.text, Form.NAME))), None):
            return self._module(outline, found[0]), found[1]
        return outline, reference.text

    def definition(self, outline: Outline, reference: Term) -> Site | None:
        home, name = self.home(outline, reference)
        found = home.find(name, Form.FUNCTION, Form.CLASS) if home and name else []
        return Site(home, found[0]) if home and found else None

    def neighbours(self, path: str) -> list[str]:
        """The other files in its language, nearest first."""
        if path not in self._neighbours:
            family = OUTLINED[1:] if path.endswith(OUTLINED[1:]) else suffix_of(path)
            others = (other for other in self.sources.code if other.endswith(family) and other != path)
            self._neighbours[path] = nearest_first(others, path)[:_MOST_NEIGHBOURS]
        return self._neighbours[path]

    def importers(self, outline: Outline, name: str) -> list[str]:
        module = module_name(outline.path)
        texts = ((path, self.sources.text(path)) for path in self.neighbours(outline.path))
        return [
            path for path, text in texts if name in text and (module in text or (name and f"import {name}" in text))
        ]

    def whole_imports(self, user: Outline, home: Outline) -> list[Term]:
        """The calls in `user` that give what `home` exports by default."""
        calls = (call for call in user.find("require", Form.CALL) if call.arguments)
        ours = (call for call in calls if module_name(call.arguments[0].text) == module_name(home.path))
        return [call for call in ours if self._module(user, call.arguments[0].text) is home]

    def uses_from(self, user: Outline, home: Outline, name: str) -> list[Term]:
        """The terms in `user` that stand for a name which `home` defines."""
        aliases = {pair.parts[0].text for pair in user.find(name, Form.PAIR) if _import_of(pair.parts[0])} | {name}
        references = [use for alias in sorted(aliases) for use in user.find(alias, Form.NAME, Form.MEMBER)]
        return [use for use in references if not _import_of(use) and self.home(user, use) == (home, name)]

    def declared(self, path: str) -> list[Shape]:
        if path not in self._declared:
            if path.endswith((".go", ".rs")):
                self._declared[path] = list((go_shapes if path.endswith(".go") else rust_shapes)(self.sources, path))
            else:
                outline = self.sources.outline(path)
                self._declared[path] = declared_in(outline, self.sources.text(path)) if outline else []
        return self._declared[path]

    def implied(self, path: str) -> list[Shape]:
        if path not in self._implied:
            outline = self.sources.outline(path)
            self._implied[path] = looked_up_in(outline) if outline else []
        return self._implied[path]

    def shape_named(self, outline: Outline, reference: Term) -> Shape | None:
        if reference.form not in (Form.NAME, Form.MEMBER):
            return None
        home, name = self.home(outline, reference)
        return next((shape for shape in self.declared(home.path) if shape.name == name), None) if home else None

    def nested(self, field: Field) -> Shape | None:
        """The shape of the mapping that a field holds, where its type names just one."""
        if field.inline:
            return field.inline
        path, names = field.at.path, list(dict.fromkeys(field.types))
        if path.endswith(OUTLINED):
            outline = self.sources.outline(path)
            shapes = [self.shape_named(outline, Term(Form.NAME, 0, name)) for name in names] if outline else []
        else:
            shapes = [self._struct(path, name) for name in names if name[0].isupper()]
        found = [shape for shape in shapes if shape]
        return found[0] if len(found) == 1 else None

    def _struct(self, path: str, name: str) -> Shape | None:
        heading = f"{name} struct" if path.endswith(".go") else f"struct {name}"
        files = [path, *(other for other in self.neighbours(path) if folder_of(other) == folder_of(path))]
        homes = (file for file in files if heading in self.sources.text(file))
        return next((shape for home in homes for shape in self.declared(home) if shape.name == name), None)
