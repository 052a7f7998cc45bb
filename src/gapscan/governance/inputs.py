"""What the paths on the command line hold: repos, and snapshots of repos."""

from collections import Counter
from collections.abc import Iterator, Sequence
from pathlib import Path

from msgspec import Struct
from msgspec.structs import replace

from gapscan.model import GapscanError

_DEEPEST = 3  # folders between the one that is named and its repos, as in clones/HOST/OWNER/NAME


class Source(Struct, frozen=True):
    path: Path
    label: str  # its name, unless a remote gives a better one
    kind: str  # checkout, bare or snapshot


def _repo_kind(folder: Path) -> str:
    if (folder / ".git").exists():
        return "checkout"
    return "bare" if (folder / "HEAD").is_file() and (folder / "objects").is_dir() else ""


def _inside(folder: Path, top: Path, depth: int) -> Iterator[Source]:
    try:
        children = sorted(child for child in folder.iterdir() if not child.name.startswith("."))
    except OSError:  # its scan will say what is wrong
        yield Source(folder, folder.name, "checkout")
        return
    for child in children:
        label = child.relative_to(top).as_posix().removesuffix(".git")
        if child.suffix == ".json" and child.is_file():
            yield Source(child, label.removesuffix(".left-out.json"), "snapshot")
        elif child.is_dir() and (kind := _repo_kind(child)):
            yield Source(child, label, kind)
        elif child.is_dir() and depth < _DEEPEST and child.name != "node_modules":
            yield from _inside(child, top, depth + 1)


def _holds_a_snapshot(source: Source) -> bool:
    with source.path.open("rb") as file:
        return b'"schema"' in file.read(200).replace(b"\0", b"")


def _sources_at(path: Path) -> list[Source]:
    if not path.exists():
        raise GapscanError(f"{path} does not exist")
    if not path.is_dir():
        return [Source(path, path.name, "snapshot")]
    itself = Source(path, path.resolve().name.removesuffix(".git"), _repo_kind(path) or "checkout")
    inside = [] if _repo_kind(path) else list(_inside(path, path, 0))
    # A project that is not in git has JSON files too.
    return inside if any(one.kind != "snapshot" or _holds_a_snapshot(one) for one in inside) else [itself]


def sources_in(paths: Sequence[Path]) -> list[Source]:
    sources = list({source.path.resolve(): source for path in paths for source in _sources_at(path)}.values())
    labels = Counter(source.label for source in sources)
    return [replace(source, label=source.path.as_posix()) if labels[source.label] > 1 else source for source in sources]
