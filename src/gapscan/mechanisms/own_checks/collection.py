"""Whether a test runner's command line collects a given test."""

import re
from collections.abc import Callable, Sequence

from msgspec import Struct
from msgspec.structs import replace

from gapscan.evaluate.values import is_known
from gapscan.mechanisms.own_checks.checks import Check
from gapscan.mechanisms.own_checks.idioms import Framework, word_list
from gapscan.mechanisms.own_checks.source import Source, strings_in
from gapscan.mechanisms.own_checks.words import spelled_out
from gapscan.mechanisms.pipelines.arguments import Arguments, parse, words_of
from gapscan.mechanisms.runs import Run
from gapscan.repo import Node, Repo, folder_of, globs, is_under, join, name_of

_RUNS_NO_TEST = (
    "--collect-only",
    "--co",
    "--no-run",
    "--doc",
    "--version",
    "--listTests",
    "--list",
    "-list",
    "-DskipTests",
)
_SUBCOMMANDS = frozenset(("run", "test", "nextest", "insta", "llvm-cov", "discover"))
_SWITCHES = {"python": {"-x", "-s"}, "go": {"-x"}}  # they take no value here, as they do elsewhere
_JS_CONFIGS = tuple(f"{tool}.config.{end}" for tool in ("vitest", "jest") for end in ("ts", "mts", "js", "mjs", "cjs"))
_JS_LIST = re.compile(r"\b(include|testMatch|exclude|testPathIgnorePatterns): *\[([^\]]{0,2000})")
_GRADLE_TESTS = re.compile(r"test\w*UnitTest|jvmTest|allTests|(?:unit|arch\w*)Tests?")
_CHOICES = re.compile(r"(?<!!)[?@+]?\(([^()]*)\)")


class _Question(Struct, frozen=True):
    repo: Repo
    run: Run
    arguments: Arguments
    check: Check

    @property
    def path(self) -> str:
        return self.check.at.path

    @property
    def text(self) -> str:
        return self.repo.text(self.path) or ""

    @property
    def operands(self) -> list[str]:
        """Empty if one is not known: a computed list of tests is taken for all of them."""
        words = [word for word in self.arguments.operands if word not in _SUBCOMMANDS]
        return words if is_known(*words) else []

    def is_within(self, place: str, folder: str | None = None) -> bool:
        start = join(self.run.folder if folder is None else folder, place.partition("::")[0])
        return is_under(self.path, start) or globs.matches(start, self.path)

    def is_named(self, *options: str) -> bool:
        """Whether a filter on test names, if there is one, lets this test through."""
        wanted = self.arguments.value(*options)
        name = f"{spelled_out(self.path)} {self.check.title}".lower()
        choices = (spelled_out(choice.strip("^$(). *").removeprefix("Test")) for choice in wanted.split("|"))
        return not wanted or wanted in (".", ".*") or any(choice and choice in name for choice in choices)


def _satisfies(expression: str, holds: Callable[[str], bool]) -> bool:
    """pytest's `-m` and `-k`, with brackets only after `not`."""
    flat = re.sub(r"not *\(([^()]*)\)", lambda group: "not " + group[1].replace(" or ", " and not "), expression)
    alternatives = (choice.split(" and ") for choice in re.sub(r"[()]", " ", flat).split(" or "))
    return any(
        all(holds(words[-1]) != (words[0] == "not") for words in map(str.split, choice) if words)
        for choice in alternatives
    )


def _pytest_settings(repo: Repo, folder: str) -> tuple[str, Callable[[str], list[str]]]:
    path = repo.nearest(folder, "pytest.ini", "pyproject.toml", "tox.ini", "setup.cfg") or ""

    def words(key: str) -> list[str]:
        if not path.endswith(".toml"):
            found = re.search(rf"(?m)^{key} *=(.*(?:\n[ \t]+.*)*)", repo.text(path) or "")
            return list(words_of(found[1])) if found else []
        table: Node = repo.toml(path)["tool"]["pytest"]
        node = table["ini_options"][key] or table[key]
        return node.texts() if node.is_list else list(words_of(node.text))

    return folder_of(path), words


def _python(asked: _Question) -> bool:
    home, setting = _pytest_settings(asked.repo, asked.run.folder)
    arguments = _arguments("python", (*setting("addopts"), *asked.run.argv[1:]))
    is_conftest = name_of(asked.path) == "conftest.py"
    places = [join(asked.run.folder, word.partition("::")[0]) for word in asked.operands]
    places = places or [join(home, place) for place in setting("testpaths") if home == asked.run.folder]
    if is_conftest and any(is_under(place, folder_of(asked.path)) for place in places):
        return True
    if not any(asked.is_within(place, "") for place in places or [asked.run.folder]):
        return False
    if any(map(asked.is_within, arguments.values("--ignore", "--ignore-glob", "--deselect"))):
        return False
    marks = " ".join(re.findall(r"(?m)^pytestmark.*", asked.text)) + asked.check.code
    names = f"{name_of(asked.path)} {asked.check.at.note}".lower()
    return is_conftest or (
        _satisfies(arguments.value("-m"), lambda mark: f"mark.{mark}" in marks)
        and _satisfies(arguments.value("-k"), lambda word: word.lower() in names)
    )


def _plain_glob(pattern: str) -> str:
    """`*.test.[jt]s?(x)` and the like, as a glob."""
    pattern = pattern.removeprefix("<rootDir>/")
    return _CHOICES.sub(
        lambda group: "{" + group[1].replace("|", ",") + ("," * (group[0][0] == "?") or ",\0") + "}", pattern
    )


def _javascript_config_collects(asked: _Question) -> bool:
    named = asked.arguments.value("--config", "-c")
    candidates = [named] if named else [*_JS_CONFIGS, "vite.config.ts", "vite.config.js"]
    config = next(filter(asked.repo.is_file, (join(asked.run.folder, name) for name in candidates)), None)
    if config is None:
        return True
    source = Source(config, asked.repo.text(config) or "")
    lists: dict[bool, list[str]] = {True: [], False: []}
    for found in _JS_LIST.finditer(source.code):
        row = source.code.count("\n", 0, found.start())
        around = source.lines[row].partition(found[1])[0] + (source.lines[source.parents[row] or 0])
        if not re.search(r"coverage|[dD]eps|typecheck|benchmark", around):
            lists[found[1] in ("include", "testMatch")] += map(_plain_glob, strings_in(found[2]))
    inner = asked.path.removeprefix(f"{folder_of(config)}/")
    if any(globs.matches(pattern, inner) for pattern in lists[True]) and "projects" in source.code:
        return True  # one project's exclusion is another's inclusion
    if any(globs.matches(pattern, inner) or pattern.strip("/") in inner.split("/") for pattern in lists[False]):
        return False
    return not lists[True] or any(globs.matches(pattern, inner) for pattern in lists[True])


def _javascript(asked: _Question) -> bool:
    tool = asked.run.argv[0]
    if (tool == "playwright") != ("@playwright/test" in asked.text) or not asked.is_within(""):
        return False
    if any(map(asked.is_within, asked.arguments.values("--exclude", "--testPathIgnorePatterns"))):
        return False
    if asked.operands and not any(asked.is_within(word) or word in asked.path for word in asked.operands):
        return False
    is_configured = tool not in ("vitest", "jest") or _javascript_config_collects(asked)
    return is_configured and asked.is_named("-t", "--testNamePattern", "--grep")


def _go(asked: _Question) -> bool:
    repo, folder, arguments = asked.repo, folder_of(asked.path), asked.arguments
    packages = [
        word for word in (*arguments.operands, *arguments.rest, *arguments.values("--packages")) if word[:1] == "."
    ]
    is_open = not is_known(*asked.run.argv) or asked.run.argv[0] != "go"
    starts = [(join(asked.run.folder, word.removesuffix("...")), word.endswith("...")) for word in packages]
    starts = starts or [(asked.run.folder, is_open)]
    module = repo.nearest(folder, "go.mod")
    is_reached = any(
        folder == start or (is_deep and is_under(folder, start) and module == repo.nearest(start, "go.mod"))
        for start, is_deep in starts
    )
    tag = re.search(r"(?m)^//go:build (\w+)$", asked.text)
    is_built = not tag or tag[1] in ("linux", "unix", "cgo") or tag[1] in " ".join(asked.run.argv)
    is_left_out = arguments.has("-short") and "testing.Short()" in asked.check.code
    return is_reached and is_built and not is_left_out and asked.is_named("-run")


def _rust(asked: _Question) -> bool:
    repo, arguments = asked.repo, asked.arguments
    manifest = repo.nearest(folder_of(asked.path), "Cargo.toml") or ""
    started_in = join(asked.run.folder, folder_of(arguments.value("--manifest-path")))
    top = repo.nearest(started_in, "Cargo.toml") or ""
    package = repo.toml(manifest)["package"]["name"].text
    if packages := arguments.values("-p", "--package"):
        is_chosen = package in packages
    else:
        is_whole = arguments.has("--workspace", "--all") or "package" not in repo.toml(top)
        is_chosen = manifest == top or (is_whole and is_under(manifest, folder_of(top)))
    inner = asked.path.removeprefix(f"{folder_of(manifest)}/")
    if inner.startswith("tests/"):
        is_target = not arguments.has("--lib", "--bins", "--test") or any(
            name in inner for name in arguments.values("--test")
        )
    else:
        is_target = arguments.has("--lib", "--bins") or not arguments.has("--test")
    names = f"{asked.path} {asked.check.at.note}"
    is_kept = package not in arguments.values("--exclude") and any(word in names for word in asked.operands or [""])
    return is_chosen and is_target and is_kept


def _other(asked: _Question) -> bool:
    places = [word for word in asked.operands if "/" in word and not word.endswith((".sln", ".csproj"))]
    is_left_out = "test" in asked.arguments.values("-x", "--exclude-task")
    return not is_left_out and any(map(asked.is_within, places or [""])) and asked.is_named("--tests", "--filter")


_COLLECTS = {"python": _python, "javascript": _javascript, "go": _go, "rust": _rust}


def _arguments(language: str, words: Sequence[str]) -> Arguments:
    switches = _SWITCHES.get(language, {"--test"} if language == "javascript" else set())
    return parse(words, word_list("options.test_runners") - switches)


def without_meter(run: Run) -> Run:
    """`coverage run -m pytest` collects what `pytest` does."""
    if run.argv[:2] == ("coverage", "run") and "-m" in run.argv[:-1]:
        return replace(run, argv=run.argv[run.argv.index("-m") + 1 :])
    return run


def starts_tests(run: Run, framework: Framework) -> bool:
    program, words = name_of(run.argv[0]), {part for word in run.argv[1:] for part in word.split(":")}
    if program in ("gradle", "gradlew") and any(map(_GRADLE_TESTS.fullmatch, words)):
        words.add("test")
    is_runner = any(runner[0] == program and words.issuperset(runner[1:]) for runner in framework.runners)
    return is_runner and words.isdisjoint(_RUNS_NO_TEST)


def collects(repo: Repo, run: Run, framework: Framework, check: Check) -> bool:
    asked = _Question(repo, run, _arguments(framework.name, run.argv[1:]), check)
    return _COLLECTS.get(framework.name, _other)(asked)
