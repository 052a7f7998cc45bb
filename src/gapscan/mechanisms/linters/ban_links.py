"""Whether a tool's ban is the one that a rule's restriction asks for."""

import re
from collections.abc import Callable, Iterable, Sequence
from functools import cache, lru_cache

from msgspec import Struct

from gapscan import knowledge
from gapscan.mechanisms.linters.configs import search
from gapscan.mechanisms.linters.restrictions import IDENTIFIER, Restriction, Shape, parts_of
from gapscan.mechanisms.linters.rulebook import Ban
from gapscan.model import Basis
from gapscan.prose.witnesses.wording import stem, stems
from gapscan.repo import globs

_SELECTED_NAME = re.compile(r"""(?:name|value) ?= ?["'/]?([^\]]*)\]""")
_OWN_MODULE = re.compile(r"[@~]/|\.\.?/|#|src/|.*/internal/")
_GO_MODULE = re.compile(r"\w+\.\w+/[\w-]+/[\w-]+(?:/v\d+)?")
_INSIDES = re.compile(r"^(?!\.\./).*\w/\*/(?:\*|src\b|internal\b)")
_TO_THE_ENTRANCE = re.compile(r"public (?:api|entry|interface)|\bdeep[- ]import", re.IGNORECASE)
_MAJOR_VERSION = re.compile(r"/v\d+$")
_NOT_OF_IMPORTS = re.compile(r"syntax|properties|types$|forbid-|forbidigo|methods|macros|[Gg]lobals")


class Ground(Struct, frozen=True):
    """What is known of the code that a restriction was put to."""

    layers: frozenset[str]  # the stems that name it
    folders: Callable[[], frozenset[str]]  # the stems of all the repo's folders of code
    everywhere: Callable[[], frozenset[str]] | None  # the bans that bind all code; None if the rule names no folder

    def has_as_its_own(self, ban: Ban) -> bool:
        return bool(ban.origin) or (self.everywhere is not None and ban.name not in self.everywhere())


@lru_cache(maxsize=4096)
def _last_parts(name: str) -> set[str]:
    """The last word of each alternative: of `^src/(ui|api)/`, ui and api."""
    return {parts[-1] for choice in _MAJOR_VERSION.sub("", name).split("|") if (parts := parts_of(choice))}


@cache
def _listed(key: str) -> frozenset[str]:
    return frozenset(map(stem, knowledge.load("layering")[key].split()))


@cache
def _kinds() -> dict[str, frozenset[str]]:
    kinds: dict[str, frozenset[str]] = {}
    for kind in knowledge.load("layering")["kinds"]:
        names = frozenset(parts_of(kind.get("names", "")))
        names = names.union(*(kinds[stem(other)] for other in kind.get("like", "").split()))
        kinds |= dict.fromkeys(map(stem, kind["words"].split()), names)
    return kinds


def _is_of_a_kind(ban: Ban, words: Iterable[str]) -> bool:
    """A ban on one corner of a package, such as `next/link`, is no ban on its kind."""
    scope = parts_of(ban.name)[:1] if re.match(r"@\w", ban.name) or ban.rule == "forbidigo" else []
    names = {*_last_parts(ban.name), *scope}
    return not ban.members and any(not names.isdisjoint(_kinds().get(word, ())) for word in words)


def _is_selector(ban: Ban) -> bool:
    return ban.rule == "no-restricted-syntax"


def _is_of_imports(ban: Ban) -> bool:
    return bool(ban.origin) or not (ban.members or _NOT_OF_IMPORTS.search(ban.rule))


def _is_layer(ban: Ban) -> bool:
    return bool(ban.origin or globs.has_wildcard(ban.name) or _OWN_MODULE.match(ban.name))


def _names_exactly(ban: Ban, name: str) -> bool:
    banned, name = ban.name.removeprefix("node:"), name.removeprefix("node:")
    if ban.members:
        return name.rpartition(".")[2] in ban.members
    if ban.is_expression:
        return not _is_selector(ban) and bool(parts_of(banned)) and search(banned, name)
    if globs.has_wildcard(banned):
        return bool(parts_of(banned)) and any(globs.matches(banned, form) for form in (name, f"{name}/index"))
    is_inside = name.startswith((f"{banned}.", f"{banned}::")) or (
        ban.rule == "depguard" and name.startswith(f"{banned}/")
    )
    return name == banned or is_inside or banned.endswith((f"::{name}", f"/{name}" if "." in banned else f".{name}"))


def _selects(selector: str, name: str) -> bool:
    """Whether the selector spells out each part of the name, and asks for no other."""
    parts = set(IDENTIFIER.findall(name))
    offered = [set(IDENTIFIER.findall(choices.replace("$/", ""))) for choices in _SELECTED_NAME.findall(selector)]
    return bool(offered) and all(choices & parts for choices in offered) and parts <= set().union(*offered)


def _is_named(ban: Ban, name: str) -> bool:
    """In another spelling (`app/db` for `app.db`, FastAPI for fastapi), or as a part of a banned layer."""
    banned, named = parts_of(ban.name), parts_of(name)
    if not _is_layer(ban) and not (len(named) == 1 and _GO_MODULE.fullmatch(ban.name)):
        return bool(banned) and banned == named and _is_of_imports(ban)
    is_inside = bool(ban.origin and banned) and any(named[at : at + len(banned)] == banned for at in range(len(named)))
    return is_inside or not _last_parts(ban.name).isdisjoint(_last_parts(name))


def _heads(words: Sequence[str]) -> set[str]:
    """The stems that say what the thing is: "database clients" are of the database, and "database ids" are ids."""
    last = max((place for place, word in enumerate(words) if word not in _listed("forms_of_a_thing")), default=0)
    return set(words[last:])


def _is_described(ban: Ban, words: Sequence[str]) -> bool:
    """By a package's name, a layer's name, or two words of a longer one such as `@acme/firebase/auth`."""
    if _is_layer(ban) or _GO_MODULE.fullmatch(ban.name):
        return not _heads(words).isdisjoint(_last_parts(ban.name))
    pieces = parts_of(ban.name.replace("-", " "))
    if len(pieces) == 2 and pieces[1] in _listed("forms_of_a_thing") and _is_of_imports(ban):
        pieces = pieces[:1]  # `@prisma/client` is Prisma
    if len(pieces) == 1:
        return pieces[0] in _heads(words)
    return bool(pieces) and pieces[-1] in words and len(set(words).intersection(pieces)) > 1


def _bans_the_thing(restriction: Restriction, ban: Ban, by_kind: bool) -> Basis | None:
    name, words = restriction.name, list(map(stem, restriction.words))
    if name and _names_exactly(ban, name):
        return Basis.TRACED
    if _is_selector(ban):
        is_linked = _selects(ban.name, name)
    elif ban.members:
        is_linked = False
    elif name:
        is_linked = _is_named(ban, name)
    else:
        is_linked = _is_described(ban, words) or (by_kind and _is_of_a_kind(ban, _heads(words)))
    return Basis.INFERRED if is_linked else None


def _keeps(restriction: Restriction, ban: Ban) -> Basis | None:
    """Whether it keeps the thing from others than its keeper."""
    origins = _last_parts(ban.origin)
    if origins and origins <= restriction.allowed | _listed("innermost"):
        return None
    is_wall = bool(origins) and not _last_parts(ban.name).isdisjoint(restriction.allowed)
    names_the_keeper = not restriction.allowed.isdisjoint(stems(ban.message))
    return None if is_wall else _bans_the_thing(restriction, ban, by_kind=bool(origins) or names_the_keeper)


def _parts_siblings(ban: Ban, ground: Ground) -> bool:
    shared = ground.layers.intersection(parts_of(ban.name))
    if ban.origin:
        is_of_any_parts = ban.between_siblings and not ground.layers.isdisjoint(_listed("part_names"))
        return is_of_any_parts or not shared.isdisjoint(parts_of(ban.origin)[-2:])
    # `@/features/*/*` only closes the inside of the others
    return ground.has_as_its_own(ban) and bool(shared & _last_parts(ban.name)) and ban.name.count("/*") < 2


def _is_between_layers(restriction: Restriction, ban: Ban, ground: Ground) -> bool:
    targets, origins = _last_parts(ban.name), _last_parts(ban.origin)
    if not ground.has_as_its_own(ban) or not _is_layer(ban) or ban.between_siblings:
        return False
    if restriction.words:
        return not targets.isdisjoint(restriction.words) and not (origins and origins.isdisjoint(restriction.words))
    return not targets.isdisjoint(ground.folders())


def basis_for(restriction: Restriction, ban: Ban, ground: Ground) -> Basis | None:
    """How the ban is linked to the rule; None if it is about something else."""
    origins, is_own = _last_parts(ban.origin), ground.has_as_its_own(ban)
    match restriction.shape:
        case Shape.KEPT:
            return _keeps(restriction, ban)
        case Shape.SIBLINGS:
            is_linked = _parts_siblings(ban, ground)
        case Shape.ENTRANCE:
            is_linked = _is_of_imports(ban) and bool(_INSIDES.search(ban.name) or _TO_THE_ENTRANCE.search(ban.message))
        case Shape.LAYERED:
            is_linked = _is_between_layers(restriction, ban, ground)
        case _ if origins and origins.isdisjoint(ground.layers):
            return None
        case Shape.SEALED:
            is_linked = is_own and _is_of_imports(ban) and _last_parts(ban.name).isdisjoint(restriction.allowed)
        case Shape.PURE:
            is_a_layer = _listed("pure_otherwise").isdisjoint(ground.layers)
            is_impure = is_a_layer and _is_of_a_kind(ban, [stem("impure")])
            is_linked = is_own and (is_impure or "pure" in stems(ban.message))
        case _:
            is_bound = is_own or restriction.shape is Shape.USE or bool(restriction.name)
            return _bans_the_thing(restriction, ban, by_kind=is_own) if is_bound else None
    return Basis.INFERRED if is_linked else None


def with_usual_folders(names: Sequence[str]) -> list[str]:
    """The names, and then the folders that they stand for: `components` for "UI"."""
    folders = knowledge.load("layering")["folders"]
    return [*names, *(folder for name in names for folder in folders.get(name, "").split())]
