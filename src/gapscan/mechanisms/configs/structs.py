"""The shapes that Go and Rust declare, by their idioms: struct tags and serde's attributes."""

import re
from collections.abc import Iterator
from itertools import islice

from gapscan.mechanisms.configs.declared import shape_by
from gapscan.mechanisms.configs.shapes import Field, Shape
from gapscan.mechanisms.configs.sources import Sources, line_at
from gapscan.model import Evidence, unknown
from gapscan.repo import folder_of

_WORD = re.compile(r"\w+")
_BRACE = re.compile(r"[{}]")
_LONGEST_BODY = 60_000
_MOST_STRUCTS = 100
_DEEPEST = 6

_GO_STRUCT = re.compile(r"^(?:type |var |\t(?:var |type )?)(\w+) ++struct ?\{", re.MULTILINE)
_GO_FIELD = re.compile(r"^[ \t]*+([*\w.]++)[ \t]*+([^`\n{]*+)(\{)?", re.MULTILINE)
_GO_TAG = re.compile(r'\b(?:yaml|toml|json|mapstructure|koanf):"([^",]*)([^"]*)"')
_GO_STRICT = re.compile(
    r"KnownFields\(true\)|DisallowUnknownField|UnmarshalStrict|UnmarshalExact|ErrorUnused: +true"
    r"|SetStrict\(true\)|yaml\.Strict\(\)|\.Undecoded\(\)"
)
_GO_DECODES = re.compile(r"\b(?:yaml|json|toml|viper|v|k)\.(?:Unmarshal|NewDecoder|Decode)\w*\(")

_RUST_STRUCT = re.compile(
    r"((?:#\[[^\]]{0,400}+\]\s*+){1,12}+)(?:pub(?:\(\w+\))? )?struct (\w+)(?:<[^>\n]{0,80}>)? ?\{"
)
_RUST_FIELD = re.compile(r"((?:#\[[^\]]{0,400}+\]\s*+){0,12}+)(?:pub(?:\(\w+\))? )?\b(?:r#)?(\w++): ([^\n]*)")
_RUST_RENAME = re.compile(r'\b(rename|alias) ?= ?"([^"]+)"')


def _body(text: str, start: int) -> str:
    """What stands between the brace that ends at `start` and its partner."""
    depth = 1
    for brace in _BRACE.finditer(text, start, start + _LONGEST_BODY):
        depth += 1 if brace[0] == "{" else -1
        if not depth:
            return text[start : brace.start()]
    return ""


def go_shapes(sources: Sources, path: str) -> Iterator[Shape]:
    text = sources.bare(path)
    package = [path, *(other for other in sources.code if folder_of(other) == folder_of(path))]
    strict, decodes = (_first(sources, package, idiom) for idiom in (_GO_STRICT, _GO_DECODES))
    for struct in islice(_GO_STRUCT.finditer(text), _MOST_STRUCTS):
        body = _body(text, struct.end())
        if _GO_TAG.search(body):
            shape = _go_shape(struct[1], body, Evidence(path, line_at(text, struct.end())), strict)
            if not strict and not decodes:
                shape.rejects = unknown("the code that decodes it is in another package", shape.at)
            shape.whole = shape.whole and not re.search(rf"\*{struct[1]}\) Unmarshal", text)
            yield shape


def _first(sources: Sources, paths: list[str], idiom: re.Pattern[str]) -> Evidence | None:
    for path in paths:
        if idiom.search(sources.text(path)) and (found := idiom.search(sources.bare(path))):
            return Evidence(path, line_at(found.string, found.start()))
    return None


def _go_shape(name: str, body: str, at: Evidence, strict: Evidence | None, depth: int = 0) -> Shape:
    fields: list[Field] = []
    whole, position = True, 0
    while found := _GO_FIELD.search(body, position):
        here, inline, position = Evidence(at.path, at.line + body.count("\n", 0, found.end())), None, found.end()
        if found[3]:
            inner = _body(body, position)
            inline = _go_shape("", inner, here, strict, depth + 1) if inner.strip() and depth < _DEEPEST else None
            position += len(inner)
        tags = _GO_TAG.findall(body[position : position + 600].partition("\n")[0])
        if any("inline" in more or "squash" in more or "remain" in more for _, more in tags) or not (found[2] or tags):
            whole = False
            continue
        types = tuple(_WORD.findall(found[2]))
        keys = dict.fromkeys(key or found[1] for key, _ in tags) or [found[1].lower()]
        fields += [Field(key, here, found[1], types, inline, keyed="map" in types) for key in keys if key != "-"]
    shape = shape_by("go", name, at, fields, strict)
    shape.whole = whole
    return shape


def rust_shapes(sources: Sources, path: str) -> Iterator[Shape]:
    text = sources.bare(path).partition("#[cfg(test)]\nmod ")[0]
    for struct in islice(_RUST_STRUCT.finditer(text), _MOST_STRUCTS):
        if "Deserialize" not in struct[1]:
            continue
        body, at = _body(text, struct.end()), Evidence(path, line_at(text, struct.end()))
        denial = struct[1].find("deny_unknown_fields")
        strict = Evidence(path, line_at(text, struct.start() + denial)) if denial >= 0 else None
        shape = shape_by("serde", struct[2], at, list(_rust_fields(body, at, struct[1])), strict)
        shape.whole = "flatten" not in body
        if not strict and (not shape.whole or "serde_ignored" in text):
            shape.rejects = unknown("it collects the keys that it does not declare", at)
        yield shape


def _rust_fields(body: str, at: Evidence, attributes: str) -> Iterator[Field]:
    casing = re.search(r'rename_all ?= ?"(\w+)', attributes)
    for found in _RUST_FIELD.finditer(body):
        renames = _RUST_RENAME.findall(found[1])
        keys = [key for _, key in renames]
        if not any(kind == "rename" for kind, _ in renames):
            keys.append(_cased(found[2], casing[1] if casing else ""))
        types = tuple(_WORD.findall(found[3]))
        here = Evidence(at.path, at.line + body.count("\n", 0, found.end()))
        keyed = any(word.endswith(("Map", "Table", "Value")) for word in types) or "deserialize_with" in found[1]
        yield from (Field(key, here, found[2], types, keyed=keyed) for key in keys)


def _cased(name: str, casing: str) -> str:
    pascal = "".join(word.capitalize() for word in name.split("_"))
    return {
        "kebab": name.replace("_", "-"),
        "camelCase": pascal[:1].lower() + pascal[1:],
        "PascalCase": pascal,
        "SCREAMING_SNAKE_CASE": name.upper(),
    }.get(casing, name)
