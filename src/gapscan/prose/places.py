"""The files that lie where an agent looks for instructions, by rules/instructions.toml."""

from collections.abc import Iterator

from gapscan import knowledge
from gapscan.knowledge import Table
from gapscan.model import InstructionFile, Scope
from gapscan.prose.front_matter import front_matter_values
from gapscan.repo import Repo, folder_of, is_foreign, join, name_of, suffix_of
from gapscan.repo.paths import ancestors

LINKED_FILES = 20_000


def looked_for() -> tuple[str, ...]:
    """The names of instruction files, then the folders that hold them, the commonest first."""
    places = knowledge.load("instructions")["place"]
    names = sorted((name for place in places for name in place.get("names", ())), key=lambda name: name[0] == ".")
    folders = [
        f"{folder}/" if folder else f"*{place['endings'][0]}" for place in places for folder in place.get("folders", ())
    ]
    return tuple(dict.fromkeys(names + folders))


def is_prose(path: str) -> bool:
    return suffix_of(path).lower() in knowledge.load("instructions")["prose_suffixes"]


def placed_files(repo: Repo) -> Iterator[InstructionFile]:
    """A file comes once for its place, and again for each setting that names it."""
    table = knowledge.load("instructions")
    nested = _nested_candidates(repo, table["place"])
    taken = set()
    for place in table["place"]:
        for path, base in (*_by_name(repo, place), *_by_folder(nested, place)):
            if path not in taken and not is_foreign(path) and not repo.is_folder(path):
                taken.add(path)
                agents, scope = _agents(repo, place, base), _scope(repo, place, path, base)
                yield InstructionFile(path, agents, scope, standing=place.get("standing", True))
    for setting in table["setting"]:
        yield from _named_in(repo, setting)


def _nested_candidates(repo: Repo, places: list[Table]) -> list[str]:
    """The few paths worth holding against every folder, with those behind a link to a folder written out."""
    tops = {folder.partition("/")[0] for place in places for folder in place.get("folders", ())}
    tops.update(knowledge.load("instructions")["guard_folders"])
    plain = [top for top in tops if top and top[0] != "."]
    found = [path for path in repo.paths if path[0] == "." or "/." in path or path.endswith(".prompt.md")]
    links = [path for path in found if not suffix_of(path) and not tops.isdisjoint(path.split("/"))]
    found += [path for top in plain for path in repo.paths if top in path]
    linked: list[str] = []
    for link in links:
        if repo.is_lost_link(link) and not is_foreign(link):
            repo.read(link, vital=True)
        elif repo.is_folder(link) and (target := repo.resolve(link)):
            behind = repo.under(target)
            if len(linked) + len(behind) > LINKED_FILES:
                repo.skip(
                    link, f"links to folders of instructions lead to more than {LINKED_FILES:,} files", vital=True
                )
            else:
                linked += [link + path[len(target) :] for path in behind]
    return sorted({*found, *linked})


def _by_name(repo: Repo, place: Table) -> Iterator[tuple[str, str]]:
    """Each file, and the folder that it speaks for."""
    for name in place.get("names", ()):
        for path in repo.named(name_of(name)):
            if f"/{path}".endswith(f"/{name}"):
                yield path, path.removesuffix(name).rstrip("/")


def _by_folder(paths: list[str], place: Table) -> Iterator[tuple[str, str]]:
    endings = tuple(place.get("endings", ()))
    fitting = [path for path in paths if path.endswith(endings) and not path.endswith("/README.md")]
    for folder in place.get("folders", ()):
        for path in fitting:
            base, inside, _ = f"/{path}".partition(f"/{folder}/" if folder else "/")
            if inside:
                yield path, base[1:] if folder.startswith(".") else ""


def _has_any(repo: Repo, folders: list[str], names: list[str]) -> bool:
    return any(repo.is_file(join(folder, name)) for folder in folders for name in names)


def _agents(repo: Repo, place: Table, base: str) -> tuple[str, ...]:
    """Some agents read a file only where the one that they prefer is missing."""
    agents = list(place["agents"])
    for key, folders in (("unless", [base]), ("unless_above", ancestors(base))):
        agents += [agent for agent, preferred in place.get(key, {}).items() if not _has_any(repo, folders, preferred)]
    return tuple(sorted(agents))


def _scope(repo: Repo, place: Table, path: str, base: str) -> Scope:
    if "scope_key" not in place:
        return Scope(base)
    text = repo.prose(path) or ""
    if "unscoped_key" in place and front_matter_values(text, place["unscoped_key"]) == ("true",):
        return Scope(base)
    patterns = [pattern.removeprefix("./").lstrip("/") for pattern in front_matter_values(text, place["scope_key"])]
    if {"*", "**", "**/*"}.intersection(patterns):
        return Scope(base)
    return Scope(base, tuple(join(base, pattern if "/" in pattern else f"**/{pattern}") for pattern in patterns))


def _named_in(repo: Repo, setting: Table) -> Iterator[InstructionFile]:
    node = repo.document(setting["path"])
    for key in setting["key"]:
        node = node[key]
    anywhere = not setting.get("globs")
    for name in node.texts():
        for path in repo.named(name) if anywhere and "/" not in name else repo.glob(name):
            base = folder_of(path) if anywhere and "/" not in name else ""
            if is_prose(path) and not is_foreign(path) and not _has_any(repo, [base], setting.get("unless", [])):
                yield InstructionFile(path, (setting["agent"],), Scope(base))
