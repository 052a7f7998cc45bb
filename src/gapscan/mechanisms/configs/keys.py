"""Declared against read: the keys of a config that have no effect."""

import re
from collections.abc import Iterator
from itertools import chain

from msgspec import Struct
from msgspec.structs import replace

from gapscan.mechanisms.configs.loading import Config, Loading, is_illustration, is_named_as_config
from gapscan.mechanisms.configs.outline import Form
from gapscan.mechanisms.configs.shapes import Field, Shape, settings_of
from gapscan.mechanisms.configs.words import listed, meant, says, words_of
from gapscan.model import Basis, Evidence, Finding
from gapscan.repo import Node
lazy from gapscan.mechanisms.configs.flow import ANY, Route

_MOST_MAPPINGS = 60
_MOST_SEARCHES = 25
_MOST_FINDINGS = 10
_DUMPS = re.compile(r"model_dump|asdict|\.dict\(|__dict__|vars\(|getattr\(|Serialize\b|Marshal\(|reflect\.")
_ORDERS = {"unread-key/unopened-policy": 0, "unread-key/typo": 1}


class Place(Struct, frozen=True):
    """One mapping of a config, and what is known of the code that takes it."""

    node: Node
    keys: Route  # from the top, as a person would write them
    routes: tuple[Route, ...]  # the routes of the trail that lead here
    shape: Shape | None = None
    keyed: bool = False  # its keys are names that the author chooses, and `shape` is that of each value
    passed: bool = False  # it, or a mapping above it, goes to where the trail ends


def urgency(finding: Finding) -> tuple[bool, int, str, int]:
    """Safety, limit and approval keys first."""
    order = _ORDERS.get(finding.check, 2)
    return bool(order) and not says(finding.subject, "safety"), order, finding.path, finding.line


def is_note(key: str) -> bool:
    return all(word.removesuffix("s") in listed("words.notes") for word in words_of(key)[-1:])


class KeyAudit:
    """One config's mappings, each beside the code that takes it."""

    def __init__(self, loading: Loading, config: Config) -> None:
        self.loading, self.config, self.trail = loading, config, config.trail
        self.sources = loading.sources
        self._searches = 0
        self.places = self._places()
        self.findings = sorted(self._findings(), key=urgency)[:_MOST_FINDINGS]

    # The mappings

    def _places(self) -> list[Place]:
        config = self.config
        places = [
            Place(config.document, (), ((),), config.shape, passed=not self.trail.loader or () in self.trail.passed)
        ]
        for place in places:
            entries = [(ANY, entry) for entry in list(place.node)[:5]] or settings_of(place.node)
            inner = [(key, node) for key, node in entries if node.is_mapping or any(one.is_mapping for one in node)]
            places.extend(self._within(place, key, node) for key, node in inner[: _MOST_MAPPINGS - len(places)])
        return [place for place in places if place.node.is_mapping]

    def _within(self, place: Place, key: str, node: Node) -> Place:
        steps = dict.fromkeys((key, ANY))
        routes = tuple(
            (*route, step) for route in place.routes for step in steps if step == key or route in self.trail.walked
        )
        inner = Place(node, place.keys if key == ANY else (*place.keys, key), routes[:8])
        inner = replace(inner, passed=place.passed or not self.trail.passed.isdisjoint(routes))
        if applied := next(filter(None, map(self.trail.shapes.get, routes)), None):
            return replace(inner, shape=applied)
        if key == ANY or place.keyed:
            return replace(inner, shape=place.shape)
        if field := place.shape and place.shape.field_for(key):
            return replace(inner, shape=self.loading.library.nested(field), keyed=field.keyed)
        return inner

    def _looked_up(self, place: Place) -> dict[str, Evidence]:
        reads = self.trail.reads.items()
        return {route[-1]: sites[0].at() for route, sites in reads if route[:-1] in place.routes}

    # Their keys

    def _findings(self) -> Iterator[Finding]:
        for place in self.places:
            if place.keyed or (place.shape and place.shape.keeps_others):
                continue
            if place.shape and place.shape.declared and place.shape.fields:
                yield from self._against_shape(place, place.shape)
            elif self.trail.walked.isdisjoint(place.routes):
                yield from self._against_reads(place)

    def _against_shape(self, place: Place, shape: Shape) -> Iterator[Finding]:
        looked_up, is_traced = self._looked_up(place), self.trail.loader is not None
        absent = {field.key: field.at for field in shape.fields if field.key not in place.node}
        is_walked = not self.trail.walked.isdisjoint(place.routes)
        for key, node in settings_of(place.node):
            field = shape.field_for(key)
            if (key in looked_up or is_walked) and (field or not shape.checks_values):
                continue
            if field:
                if self._is_unused(place, shape, field):
                    yield self._unused(place, node, key, field)
            elif (is_traced and shape.whole and shape.checks_values) or self._is_absent(key):
                yield from self._unread(place, node, key, absent)
        if is_traced and not is_walked and not place.passed:
            for field in shape.fields:
                is_set = any(shape.field_for(key) == field for key, _ in place.node.items())
                if not is_set and says(field.key, "safety") and self._is_unused(place, shape, field):
                    yield self._unused(place, Node(field.at.path, field.at.line), field.key, field)

    def _against_reads(self, place: Place) -> Iterator[Finding]:
        looked_up, settings = self._looked_up(place), settings_of(place.node)
        unread = [(key, node) for key, node in settings if key not in looked_up]
        absent = {key: at for key, at in looked_up.items() if key not in place.node}
        if not place.passed and (looked_up or not place.keys):
            is_own = len(looked_up) * 3 >= len(settings) or is_named_as_config(self.config.path)
            for key, node in unread:
                is_wanted = says(key, "safety") or meant(key, absent) or (is_own and looked_up)
                if is_wanted and self._is_absent(key, beside=self.trail.files):
                    yield from self._unread(place, node, key, absent)
            yield from self._copied_and_unused(place)
        elif place.passed:
            for key, node in unread:
                if meant(key, absent) and self._is_absent(key):
                    yield from self._unread(place, node, key, absent)
                elif not self.trail.loader and len(settings) > 2 and self._is_absent(key):
                    yield from self._against_likeliest(place, node, key)

    def _copied_and_unused(self, place: Place) -> Iterator[Finding]:
        """Keys whose one look-up fills a field, as in `Limits(cap=raw["cap"])`, that nothing goes on to use."""
        for key, node in settings_of(place.node):
            sites = [site for route in place.routes for site in self.trail.reads.get((*route, key), ())]
            keyword = sites[0].term.around(Form.PAIR) if len(sites) == 1 else None
            if keyword and keyword.parent and keyword.parent.form is Form.CALL:
                shape = self.loading.library.shape_named(sites[0].outline, keyword.parent.parts[0])
                if shape and (field := shape.field_for(keyword.text)) and self._is_unused(place, shape, field):
                    yield self._unused(place, node, key, field)

    def _against_likeliest(self, place: Place, node: Node, key: str) -> Iterator[Finding]:
        """With no trail, a key is unread if the code never writes it and takes its siblings by name."""
        shape = place.shape or self.loading.best_shape(place.node, self.loading.likeliest_for(place.node, []))
        if shape and not shape.keeps_others:
            yield from self._unread(place, node, key, {f.key: f.at for f in shape.fields if f.key not in place.node})

    def _mentions(self, key: str, beside: set[str]) -> Iterator[tuple[str, int, str]]:
        paths = chain(self.loading.loaders, self.sources.around(self.config.loader.path))
        return self.sources.mentions(key, (path for path in paths if path not in beside))

    def _found(self, mentions: Iterator[tuple[str, int, str]]) -> bool:
        """A search that finds nothing has read every file, so there is a limit to those; past it, silence."""
        if self._searches >= _MOST_SEARCHES or any(mentions):
            return True
        self._searches += 1
        return False

    def _is_absent(self, key: str, beside: set[str] | None = None) -> bool:
        """Whether no code writes the key, outside the files whose every use of the config is known."""
        return not self._found(self._mentions(key, beside or set()))

    def _is_unused(self, place: Place, shape: Shape, field: Field) -> bool:
        if field.pinned or is_note(field.key) or (shape.library in ("json-schema", "signature") and place.passed):
            return False
        if (self.trail.loader and place.passed) or _DUMPS.search(self.sources.text(field.at.path)):
            return False
        if not self.trail.loader and len(self.sources.code) > len(self.loading.loaders):
            return False
        name = field.name or field.key
        copies = re.compile(rf"\b{re.escape(name)} ?[=:] ?[^,]*[\[(][\"']{re.escape(field.key)}[\"']")

        def is_use(path: str, number: int, line: str) -> bool:
            is_declaration = (path, number) == (field.at.path, field.at.line)
            return f".{name}" in line or not (is_declaration or copies.search(line[:300]))

        return not self._found(mention for mention in self._mentions(name, set()) if is_use(*mention))

    # The findings

    def _finding(self, cause: str, node: Node, subject: str, message: str, fix: str, *related: Evidence) -> Finding:
        trail = tuple(dict.fromkeys((self.config.loader, *related)))
        return Finding(f"unread-key/{cause}", node.path, node.line, subject, message, fix, Basis.INFERRED, trail)

    def _unread(self, place: Place, node: Node, key: str, absent: dict[str, Evidence]) -> Iterator[Finding]:
        subject = ".".join((*place.keys, key))
        is_refused = place.shape is not None and place.shape.rejects.is_yes
        effect = "so its parser will refuse the file" if is_refused else "so setting it changes nothing"
        if intended := meant(key, absent):
            message = f"Nothing reads `{subject}`, {effect}. The code expects `{intended}`."
            expected = replace(absent[intended], note=f"expects `{intended}`")
            yield self._finding("typo", node, subject, message, f"Rename it to `{intended}`.", expected)
        elif not is_note(key) and (not is_illustration(self.config.path) or (place.shape and place.shape.declared)):
            message = f"{self.config.loader.path} loads this file, but nothing reads `{subject}`, {effect}."
            yield self._finding("nothing-reads", node, subject, message, "Make the code act on it, or remove it.")

    def _unused(self, place: Place, node: Node, key: str, field: Field) -> Finding:
        subject = ".".join((*place.keys, key))
        message = f"`{subject}` is declared in {field.at.path} and never used, so setting it changes nothing."
        declaration = replace(field.at, note=f"declares `{key}`")
        return self._finding(
            "never-used", node, subject, message, "Make the code act on it, or remove it.", declaration
        )
