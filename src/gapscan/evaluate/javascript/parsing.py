"""JavaScript or TypeScript source to a syntax tree, once for each text."""

from functools import cache, lru_cache

lazy import tree_sitter_javascript
lazy from tree_sitter import Language, Node, Parser
lazy from tree_sitter_typescript import language_tsx, language_typescript

from gapscan import crashes
from gapscan.repo import limits, suffix_of

_GRAMMARS = {".ts": "typescript", ".mts": "typescript", ".cts": "typescript", ".tsx": "tsx"}


@cache
def _parser(grammar: str) -> Parser:
    if grammar == "javascript":
        return Parser(Language(tree_sitter_javascript.language()))
    return Parser(Language(language_tsx() if grammar == "tsx" else language_typescript()))


@lru_cache(maxsize=256)
def parse(text: str, path: str) -> Node | None:
    """The root of the tree, by the grammar that the path's suffix calls for; None if the text is too large."""
    if len(text) > limits.PROGRAM_CHARACTERS:
        return None
    with crashes.parsing(text):
        return _parser(_GRAMMARS.get(suffix_of(path), "javascript")).parse(text.encode(errors="replace")).root_node
