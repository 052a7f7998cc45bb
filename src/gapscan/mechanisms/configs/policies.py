"""Files that are written to restrain something, and that no code opens."""

import re
from collections.abc import Iterator

from gapscan.mechanisms.configs.loading import Loading, is_illustration, is_named_as_config
from gapscan.mechanisms.configs.shapes import settings_of
from gapscan.mechanisms.configs.sources import is_test
from gapscan.mechanisms.configs.waivers import waiving_value
from gapscan.mechanisms.configs.words import says, words_of
from gapscan.model import Basis, Finding
from gapscan.repo import folder_of, name_of

_MOST_TESTS = 500
_MOST_DOCUMENTS = 200
_PARSES = re.compile(r"safe_load|\.loads?\(|\.parse\(|Unmarshal|Deserialize")


def unopened_policies(loading: Loading) -> Iterator[Finding]:
    loaded = {config.path for config in loading.configs}
    for path in loading.candidates:
        keys = [] if path in loaded or is_illustration(path) else _restraints(loading, path)
        if keys and not _is_named(loading, path) and not _are_taken(loading, path, keys):
            shown = ", ".join(f"`{key}`" for key in keys[:3])
            message = f"No code opens {name_of(path)}, so nothing enforces what it declares ({shown})."
            fix = "Load it in the code that it is meant to restrain, or remove it."
            subject, line = f"{name_of(path)}: {', '.join(keys[:10])}", loading.document(path).line
            yield Finding("unread-key/unopened-policy", path, line, subject, message, fix, Basis.INFERRED)


def _restraints(loading: Loading, path: str) -> list[str]:
    """The keys that make it a policy. A hidden file is some tool's, unless its name says otherwise."""
    is_policy = says(name_of(path), "policy") or says(name_of(folder_of(path)), "policy")
    is_elsewhere = path.startswith(".") or ("/" in path and not is_named_as_config(path))
    if path.startswith(".github/") or (is_elsewhere and not is_policy) or "$schema" in loading.document(path):
        return []
    settings = settings_of(loading.document(path))
    if not is_policy:
        sections = [key for key, _ in settings if says(key, "policy") and len(words_of(key)) == 1]
        return sections + [key for key, _ in settings if waiving_value(key) is False and says(key, "person")]
    keys = [*(key for key, _ in settings), *(key for _, section in settings for key, _ in section.items())]
    return [key for key in dict.fromkeys(keys) if says(key, "safety")]


def _is_named(loading: Loading, path: str) -> bool:
    """Whether anything but prose names the file, its stem, or its folder as a place to look in."""
    sources, name, folder = loading.sources, name_of(path), name_of(folder_of(path))
    signs = [name, *(quote + word + quote for quote in "\"'" for word in (name.rpartition(".")[0], folder) if word)]
    signs += [folder + end for end in ("/*", '/"', "/'", "/$", "/{", "/ ", "/\n") if folder]
    documents = [other for other in loading.repo.with_suffix(".yml", ".yaml", ".toml") if not is_test(other)]
    readers = (*sources.around(path), *sources.tests[:_MOST_TESTS], *documents[:_MOST_DOCUMENTS])
    return any(
        sign in sources.text(reader) and sign in sources.bare(reader)
        for reader in readers
        if reader != path
        for sign in signs
    )


def _are_taken(loading: Loading, path: str, keys: list[str]) -> bool:
    """Whether code that parses some document writes its keys, as it would for a path given at run time."""
    sources = loading.sources
    mentions = (sources.mentions(key, sources.around(path)) for key in keys[:5] if len(words_of(key)) > 1)
    return any(map(any, mentions)) and any(_PARSES.search(sources.text(loader)) for loader in loading.loaders)
