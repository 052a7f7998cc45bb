"""The packages of a JavaScript workspace, and the filters that choose among them."""

from msgspec import Struct

from gapscan.evaluate.values import is_known
from gapscan.mechanisms.base import Survey
from gapscan.repo import Node, Repo, folder_of, globs, is_foreign, is_under, join
from gapscan.repo.paths import ancestors


class Package(Struct, frozen=True):
    folder: str
    manifest: Node

    @property
    def name(self) -> str:
        return self.manifest["name"].text

    @property
    def scripts(self) -> Node:
        return self.manifest["scripts"]


def package_at(repo: Repo, folder: str) -> Package:
    return Package(folder, repo.json(join(folder, "package.json")))


def nearest_package(repo: Repo, folder: str) -> Package | None:
    path = repo.nearest(folder, "package.json") if repo.is_folder(folder) else None
    return package_at(repo, folder_of(path)) if path else None


def _patterns(repo: Repo, folder: str) -> list[str]:
    listed = repo.json(join(folder, "package.json"))["workspaces"]
    return (
        repo.yaml(join(folder, "pnpm-workspace.yaml"))["packages"].texts()
        or listed["packages"].texts()
        or listed.texts()
        or repo.json(join(folder, "lerna.json"))["packages"].texts()
    )


def workspace_root(repo: Repo, folder: str) -> str:
    return next((above for above in ancestors(folder) if _patterns(repo, above)), folder)


def _known_members(_survey: Survey) -> dict[str, list[Package]]:
    return {}


def members(survey: Survey, root: str) -> list[Package]:
    known, repo = survey.shared(_known_members), survey.repo
    if root not in known:
        patterns = _patterns(repo, root)
        wanted = [join(root, pattern, "package.json") for pattern in patterns if not pattern.startswith("!")]
        unwanted = [join(root, pattern[1:], "package.json") for pattern in patterns if pattern.startswith("!")]
        paths = {path for pattern in wanted for path in repo.glob(pattern) if not is_foreign(path)}
        kept = (path for path in sorted(paths) if not any(globs.matches(pattern, path) for pattern in unwanted))
        known[root] = [package_at(repo, folder_of(path)) for path in kept]
    return known[root]


def chosen(packages: list[Package], filters: list[str], folder: str) -> list[Package]:
    """The packages that pnpm-style filters select; `folder` is what their paths start from."""
    wanted = [pattern for pattern in filters if not pattern.startswith("!")]
    unwanted = [pattern[1:] for pattern in filters if pattern.startswith("!") and is_known(pattern)]
    return [
        package
        for package in packages
        if (not wanted or any(_selects(pattern, package, folder) for pattern in wanted))
        and not any(_selects(pattern, package, folder) for pattern in unwanted)
    ]


def _selects(pattern: str, package: Package, folder: str) -> bool:
    pattern = pattern.partition("[")[0].removeprefix("...").removesuffix("...").strip("^")
    if not pattern or not is_known(pattern):
        return True  # whichever packages changed, or a name that is only known when it runs
    if pattern.startswith("{") and "," not in pattern:
        pattern = pattern.strip("{}")
    names = (package.name.replace("/", ":"), package.name.rpartition("/")[2])
    if any(globs.matches(pattern.replace("/", ":"), name) for name in names):
        return True
    path = join(folder, pattern)
    return globs.matches(path, package.folder) or (bool(path) and "/" in pattern and is_under(package.folder, path))
