"""Looking for the step, scripted or documented, that installs a git hook."""

import re
from collections.abc import Iterator
from functools import cached_property

from msgspec import Struct

from gapscan.mechanisms.base import Survey
from gapscan.model import Evidence
from gapscan.repo import Node, folder_of, is_foreign, name_of

_LIFE_CYCLE = ("prepare", "postinstall", "preinstall", "install")
_MOST_FILES = 300
_LONGEST_LINE = 500
_SETUP_FILE = re.compile(
    r"(?i)readme|contribut|develop|hacking|onboard|getting.?started|set-?up|install|bootstrap|hook|init|agents\.md|claude\.md"
    r"|makefile|justfile|taskfile|rakefile|mise\.toml|\.envrc|flake\.nix|devenv|devcontainer|package\.json|composer\.json"
    r"|pyproject\.toml|tox\.ini|noxfile|cargo\.toml|build\.(?:rs|gradle)|pom\.xml|\.mk$|\.sh$|\.props$|settings\.json|lefthook|pre-commit-config"
)
_NOT_TEXT = re.compile(r"\.(?:png|jpe?g|gif|svg|pdf|tsx|jsx|snap|lock)$|__init__")
_RUNS_BY_ITSELF = re.compile(r"build\.(?:rs|gradle)|pom\.xml|\.envrc|devcontainer|\.props$|Cargo\.toml|settings\.json")
_COPIES_HOOKS = re.compile(
    r"\.git/hooks|git-path hooks|\.git['\"], ?['\"]hooks|(?i:git_?dir)\S{0,4}/hooks|git-(?:common-)?dir\S{0,4}/hooks"
)
_WRITES_A_HOOK = re.compile(
    r"""\bcat >\s*+"?(?P<target>[^\s"]++)"? *+<<-? *+(?P<quote>['"]?)(?P<tag>\w++)['"]?\n"""
    r"""|\b(?:ln|cp) (?:-\w++ )*+"?(?P<source>[\w./-]++)"? "?(?P<link>[^\s"]*?/hooks/[\w-]++)"""
)


class Install(Struct, frozen=True):
    at: Evidence
    is_automatic: bool


class Installs:
    def __init__(self, survey: Survey) -> None:
        self.repo, self._instructions = survey.repo, [file.path for file in survey.files]

    @cached_property
    def _manifests(self) -> list[Node]:
        paths = (path for path in self.repo.named("package.json") if path.count("/") < 3 and not is_foreign(path))
        return [self.repo.json(path) for path in sorted(paths, key=len)[:20]]

    @cached_property
    def _texts(self) -> list[tuple[str, str]]:
        near = (path for path in self.repo.paths if path.count("/") < 4 and _SETUP_FILE.search(name_of(path)))
        paths = sorted(
            (path for path in near if not is_foreign(path) and not _NOT_TEXT.search(path)),
            key=lambda path: path.count("/"),
        )
        documents = self.repo.glob("docs/*.md")[:40]
        texts = (
            (path, self.repo.text(path) or "")
            for path in dict.fromkeys([*paths[:_MOST_FILES], *self._instructions, *documents])
        )
        return [(path, text) for path, text in texts if "hook" in text or "husky" in text or " -t " in text]

    def dependency(self, name: str) -> Install | None:
        for manifest in self._manifests:
            for group in ("devDependencies", "dependencies"):
                for key, node in manifest[group].items():
                    if name_of(key) == name:
                        return Install(node.evidence(f"installs {name}"), is_automatic=True)
        return None

    def in_scripts(self, pattern: str) -> Install | None:
        """A package script that runs on install."""
        scripts = (manifest["scripts"][name] for manifest in self._manifests for name in _LIFE_CYCLE)
        found = next((script for script in scripts if re.search(pattern, script.text[:_LONGEST_LINE])), None)
        return Install(found.evidence("installs the hooks"), is_automatic=True) if found else None

    def find(self, pattern: str, *, outside: str = "", beside: re.Pattern[str] | None = None) -> Install | None:
        """A line of a setup script or a document, in a file that also holds `beside`."""
        wanted = re.compile(pattern)
        for path, text in self._texts:
            if path == outside or (beside and not beside.search(text)):
                continue
            for number, line in enumerate(text.split("\n"), 1):
                if wanted.search(line[:_LONGEST_LINE]):
                    is_on_install = any(f'"{name}"' in line for name in (*_LIFE_CYCLE, "post-install-cmd"))
                    is_automatic = is_on_install or bool(
                        _RUNS_BY_ITSELF.search(path) or self.in_scripts(re.escape(path))
                    )
                    return Install(Evidence(path, number, "installs the hooks"), is_automatic)
        return None

    def of_script(self, path: str) -> tuple[Install | None, bool]:
        """What installs a plain hook, and whether git then runs it where it lies."""
        folder = folder_of(path)
        if folder == ".cargo-husky/hooks":
            return self.find("cargo-husky|user-hooks"), False
        name = re.escape(name_of(folder))
        names_folder = rf"(?<![\w-])(?<!\.git/){name}(?![\w-])" if folder else re.escape(path)
        pointed = self.find(rf"(?i)hooksPath\b.*{names_folder}") or self.find(
            r"(?i)hooksPath\W{1,6}\$", beside=re.compile(names_folder)
        )
        if pointed and folder:
            return pointed, True
        names_it = names_folder if "hook" in folder.lower() else re.escape(name_of(path))
        return self.find(_COPIES_HOOKS.pattern, beside=re.compile(names_it)) or self._beside(path), False

    def written_hooks(self) -> Iterator[tuple[str, Install, Evidence, str]]:
        """Hooks that a setup script spells out, or links to a script of another name: the file, and its shell text."""
        for path, text in self._texts:
            for found in _WRITES_A_HOOK.finditer(text) if _COPIES_HOOKS.search(text) else ():
                target = found["target"] or found["link"]
                variable = re.fullmatch(r"\$\{?(\w+)\}?", target)
                value = variable and re.search(rf"\b{variable[1]}=(.*)", text)
                name = name_of((value[1] if value else target).strip("\"' "))
                line = text.count("\n", 0, found.start()) + 1
                install = Install(Evidence(path, line, "installs the hooks"), bool(self.in_scripts(re.escape(path))))
                source = (found["source"] or "").lstrip("./")
                if found["tag"]:
                    body = re.split(rf"(?m)^\s*{found['tag']}$", text[found.end() :], maxsplit=1)[0]
                    yield name, install, Evidence(path, line + 1), body if found["quote"] else body.replace("\\$", "$")
                elif self.repo.is_file(source) and name_of(source).partition(".")[0] != name:
                    yield name, install, Evidence(path, line), f"./{source}"

    def _beside(self, path: str) -> Install | None:
        """An installer that lies among the hooks need not name their folder."""
        for other, text in self._texts:
            if (
                folder_of(other) == folder_of(path)
                and "install" in name_of(other)
                and ("hooksPath" in text or _COPIES_HOOKS.search(text))
            ):
                return Install(Evidence(other, 1, "installs the hooks"), is_automatic=False)
        return None
