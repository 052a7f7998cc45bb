"""The repo's files that a hook runs, and scripts that look like hooks and that nothing registers."""

import re
import shlex
from collections.abc import Iterator

from msgspec import Struct
from msgspec.structs import replace

from gapscan.evaluate.world import ROOT
from gapscan.mechanisms.agents.hooks import Hook
from gapscan.mechanisms.agents.profiles import Moment, Profile, habits
from gapscan.mechanisms.agents.responses import Fault
from gapscan.mechanisms.agents.shell_lines import parts_of
from gapscan.mechanisms.agents.sources import Source
from gapscan.model import Evidence
from gapscan.repo import Node, Repo, folder_of, globs, join, limits, name_of, suffix_of

MOST_FILES = 12
MOST_LINE = 600
MOST_SCRIPTS = 100
HEADER = 800  # characters at the top of a script, where it says which event it is for

_ROOT_WORDS = re.compile(r"\$\(git rev-parse --show-toplevel[^()]*+\)|\$\(pwd\)|\$\{?PWD\}?")
_VARIABLE = re.compile(r"\$\{(\w++)(?::?-[^{}]*+)?\}|\$(\w++)")
_PATH_WORD = re.compile(r"[\w.@-]++(?:/[\w.@-]++)*+")
_COMMENT = re.compile(
    r'^[ \t]*+(?:#|//|/?\*[ *]).*+|^[ \t]*+"""[^"]*+(?:"(?!"")[^"]*+)*+"""|[ \t]#[ \t].*+', re.MULTILINE
)
_READS_EVENT = re.compile(
    r"tool_?input|tool_?name|toolArgs|stop_hook|\.command\b|file_?path|\$\{?1\b|\$\(cat\)", re.IGNORECASE
)
_REFUSES = re.compile(r"exit\W{1,2}2\b|return 2\b|\bdeny\b|\"block\"|BLOCKED")
_DATA_FILE = re.compile(r"(?<![\w.-])[\w.-]+\.(?:json|ya?ml|toml|txt|conf|cfg|list)\b")
_GIT_HOOK = re.compile(r"(?:pre|post)-(?:commit|push|merge|checkout)|commit-msg")
_CRLF_SHEBANG = re.compile(rb"#![^\n]*\r\n")
_TEST_NAME = re.compile(r"(?:^|[/_.-])(?:tests?|spec)(?:$|[/_.-])")


class Program(Struct, frozen=True):
    """What a hook's command line runs."""

    command: str  # as gapscan evaluates it
    repaired: str  # with the script's path put right
    files: tuple[str, ...] = ()  # the script, then what it sources or imports
    code: str = ""  # the command line and those files, without comments
    faults: tuple[Fault, ...] = ()
    authors_path: str = ""  # an absolute path that exists only on its author's machine
    is_lost_after_cd: bool = False


def is_test_file(path: str) -> bool:
    return bool(_TEST_NAME.search(path.lower()))


def variables(hook: Hook) -> dict[str, str]:
    """What the agent sets for the hook."""
    root = join(ROOT, hook.source.folder)
    own = {name: value.text for node in (hook.source.document, hook.handler) for name, value in node["env"].items()}
    given = hook.options.get("env", {}) | hook.source.env
    return own | {name: value.replace("{root}", root) for name, value in given.items()}


def working_folder(hook: Hook) -> str:
    return join(hook.source.folder, hook.handler["cwd"].text)


def _expanded(line: str, env: dict[str, str]) -> str:
    return _VARIABLE.sub(lambda found: env.get(found[1] or found[2], found[0]), _ROOT_WORDS.sub(ROOT, line))


def program_of(hook: Hook, repo: Repo) -> Program:
    env = variables(hook)
    command = hook.command
    if hook.kind != "command":
        return Program(command, command, code=command)
    if hook.handler["args"].is_list:
        command = shlex.join(_expanded(word, env) for word in (command, *hook.handler["args"].texts()))
    program = _located(hook, repo, command, _expanded(command, env))
    start = _files_named(repo, _expanded(program.repaired, env).replace(f"{ROOT}/", ""), working_folder(hook))
    files = _with_companions(repo, start)
    texts = [command, *(_script_text(repo, path) for path in files)]
    return replace(program, files=files, code="\n".join(map(without_comments, texts)))


def _script_text(repo: Repo, path: str) -> str:
    text = repo.text(path, vital=True) or ""
    most = limits.SHELL_CHARACTERS if suffix_of(path) in ("", ".sh", ".bash") else limits.PROGRAM_CHARACTERS
    if len(text) > most:
        repo.skip(path, f"longer than {most:,} characters", vital=True)
        return ""
    return text


def without_comments(text: str) -> str:
    """Very long lines are broken too, which keeps every search of the result linear."""
    lines = _COMMENT.sub("", text).split("\n")
    return "\n".join(line[start : start + MOST_LINE] for line in lines for start in range(0, len(line), MOST_LINE))


def data_files(repo: Repo, program: Program) -> list[str]:
    """Files that the code names, and that may hold its patterns."""
    names = dict.fromkeys(map(name_of, _DATA_FILE.findall(program.code)))
    return [path for name in names for path in repo.named(name)[:2] if "lock" not in name][:MOST_FILES]


def line_with(repo: Repo, hook: Hook, program: Program, pattern: re.Pattern[str] | str, note: str) -> Evidence:
    """The first line of the hook's code that holds the pattern."""
    for path in program.files:
        for number, line in enumerate((repo.text(path) or "").splitlines(), 1):
            if re.search(pattern, without_comments(line)):
                return Evidence(path, number, note)
    return replace(hook.at, note=note)


def _script_word(line: str) -> tuple[str, bool]:
    """The script that the line starts with, and whether it is started directly, with no interpreter."""
    parts = parts_of(line)
    argv = parts[0].without_assignments().argv if parts else []
    for index, word in enumerate(argv):
        if word in ("-c", "-e", "-m", "-p", "--eval"):
            break
        if name_of(word) in habits()["interpreters"] or word in habits()["launchers"] or word.startswith("-"):
            continue
        is_script = "/" in word if index == 0 else suffix_of(word) in habits()["script_suffixes"]
        return (word if is_script else ""), index == 0
    return "", False


def _located(hook: Hook, repo: Repo, command: str, expanded: str) -> Program:
    word, is_direct = _script_word(expanded)
    if unset := re.match(r"\$\{?(\w+_PROJECT_DIR)\}?/(.+)", word):
        if not repo.is_file(unset[2]) or ":-" in command:
            return Program(command, command)
        at = replace(hook.at, note=f"{hook.profile.title} does not set `${unset[1]}`, so the script is never found")
        fault = Fault("unset-variable", at, unset[1], "Start the path with `$(git rev-parse --show-toplevel)`.")
        return Program(command, expanded.replace(word.removesuffix(unset[2]), f"{ROOT}/"), faults=(fault,))
    if not word or word[0] in "~$" or "$" in word or "*" in word:
        return Program(command, command)
    path = join(working_folder(hook), word.removeprefix(f"{ROOT}/")) if word[0] != "/" else join(word)
    path = path.removeprefix(f"{ROOT}/")
    if path.startswith("/"):
        return _on_authors_machine(hook, repo, command, word, is_direct)
    if repo.is_file(path):
        # Python exits 2 when its script is missing, which happens to refuse.
        is_lost = (
            hook.options.get("runs_in_current_folder", False)
            and word[0] != "/"
            and (is_direct or suffix_of(path) != ".py")
        )
        return Program(command, command, faults=_start_faults(repo, path, is_direct), is_lost_after_cd=is_lost)
    if _may_appear_later(repo, path):
        return Program(command, command)
    namesakes = repo.named(name_of(path))
    fix = f"Point the hook at {namesakes[0]}." if len(namesakes) == 1 else "Add the script, or remove the hook."
    fault = Fault("missing-script", replace(hook.at, note=f"the hook runs {path}, which is not in the repo"), path, fix)
    repaired = expanded.replace('"', "").replace(word, f"{ROOT}/{namesakes[0]}") if len(namesakes) == 1 else command
    return Program(command, repaired, faults=(fault,))


def _on_authors_machine(hook: Hook, repo: Repo, command: str, word: str, is_direct: bool) -> Program:
    steps = word.split("/")
    tails = ("/".join(steps[start:]) for start in range(2, len(steps) - 1))
    path = next(filter(repo.is_file, tails), None)
    if path is None or hook.source.is_managed:
        return Program(command, command)
    moved = command.replace(word.removesuffix(path), f"{ROOT}/")
    return Program(moved, moved, faults=_start_faults(repo, path, is_direct), authors_path=word)


def _start_faults(repo: Repo, path: str, is_direct: bool) -> tuple[Fault, ...]:
    if not is_direct or suffix_of(path) in (".ps1", ".cmd", ".bat"):
        return ()
    if not repo.is_executable(path):
        at = Evidence(path, 1, "the hook starts this script directly, and git records it as not executable")
        return (Fault("not-executable", at, path, f"Run `git update-index --chmod=+x {shlex.quote(path)}`."),)
    # CRLF that only a Windows checkout has is harmless, so git's copy decides.
    if _CRLF_SHEBANG.match(repo.read(path) or b"") and _CRLF_SHEBANG.match(
        repo.store.recorded(repo.resolve(path) or path)
    ):
        at = Evidence(path, 1, "git records this script with CRLF, so Linux and macOS cannot find its interpreter")
        return (Fault("line-endings", at, path, "Save it with LF line endings, and commit it."),)
    return ()


def _may_appear_later(repo: Repo, path: str) -> bool:
    """Whether it is built, installed, kept out of git, or outside what was scanned."""
    submodules = re.findall(r"path\s*=\s*(\S+)", repo.text(".gitmodules") or "")
    return (
        repo.resolve(path) is None
        or not set(habits()["built_folders"]).isdisjoint(path.split("/"))
        or any(path.startswith(f"{folder}/") for folder in submodules)
        or globs.last_match((repo.text(".gitignore") or "").splitlines(), path) is not None
    )


def _files_named(repo: Repo, text: str, folder: str) -> list[str]:
    """The scripts in the repo whose paths stand in the text."""
    suffixes = [*habits()["script_suffixes"], *habits()["unfollowed_suffixes"]]
    words = [word for word in dict.fromkeys(_PATH_WORD.findall(text)) if "/" in word or suffix_of(word) in suffixes]
    candidates = [join(base, word) for word in words[:200] for base in (folder, "")]
    return [path for path in dict.fromkeys(candidates) if suffix_of(path) in ("", *suffixes) and repo.is_file(path)]


def _with_companions(repo: Repo, start: list[str]) -> tuple[str, ...]:
    files = start[:MOST_FILES]
    for path in files:  # grows as it is walked
        code, folder = without_comments(_script_text(repo, path)), folder_of(path)
        modules = re.findall(r"^\s*(?:from|import)\s+\.?([\w.]+)", code, re.MULTILINE) if path.endswith(".py") else ()
        relative = re.findall(r"['\"](\.\.?/[\w./-]+?)(?:\.[cm]?js)?['\"]", code)
        imported = [f"{module.replace('.', '/')}.py" for module in modules]
        imported += [name + suffix for name in relative for suffix in (".js", ".ts")]
        sourced = re.sub(r"\$\{?\w+\}?/", " ", code)
        nearby = [name for name in _files_named(repo, " ".join([sourced, *imported]), folder) if name not in files]
        files += [name for name in nearby if name.startswith(folder_of(folder) or folder)][: MOST_FILES - len(files)]
    return tuple(files)


def unregistered(repo: Repo, profile: Profile, mentions: str) -> Iterator[Hook]:
    """Scripts in the agent's hook folders that read an event and refuse, and that `mentions` never names."""
    for path, is_in_own_folder in _hook_scripts(repo, profile):
        stem, code = name_of(path).removesuffix(suffix_of(path)), without_comments(repo.text(path) or "")
        is_run_by_glob = re.search(
            rf"{re.escape(name_of(folder_of(path)))}\W{{0,3}}/\*|readdir|iterdir|listdir", mentions
        )
        if stem in mentions or is_run_by_glob or _GIT_HOOK.fullmatch(stem):
            continue
        if _READS_EVENT.search(code) and _REFUSES.search(code) and not _is_used_by_a_neighbour(repo, path, stem):
            yield _as_if_registered(repo, profile, path, is_in_own_folder)


def _hook_scripts(repo: Repo, profile: Profile) -> Iterator[tuple[str, bool]]:
    """Each script, and whether its folder is the agent's own. In a shared one, it must say whom it is for."""
    own = profile.table.get("script_folders", [])
    for folder in (*own, *(habits()["shared_script_folders"] if own and profile.is_used_in(repo) else ())):
        for path in repo.under(folder)[:MOST_SCRIPTS]:
            if suffix_of(path) in habits()["script_suffixes"] and not is_test_file(path):
                header = (repo.text(path) or "")[:HEADER]
                if folder in own or any(sign in header for sign in profile.table.get("script_signs", ())):
                    yield path, folder in own


def _is_used_by_a_neighbour(repo: Repo, path: str, stem: str) -> bool:
    others = [other for other in repo.under(folder_of(folder_of(path)) or folder_of(path)) if other != path]
    scripts = [other for other in others if suffix_of(other) in habits()["script_suffixes"] and not is_test_file(other)]
    return any(stem in without_comments(repo.text(other) or "") for other in scripts[:MOST_SCRIPTS])


def _as_if_registered(repo: Repo, profile: Profile, path: str, is_certain: bool) -> Hook:
    header = f"{name_of(path)}\n{(repo.text(path) or '')[:HEADER]}"
    events = [event for name in profile.section("events") if (event := profile.event(name))]
    named = [event for event in events if re.search(rf"\b{event.name}\b", header)]
    fallback = Moment.AFTER if name_of(path).lower().startswith(("post", "after")) else Moment.BEFORE
    event = named[0] if named else next(event for event in events if event.moment is fallback)
    interpreter = {".py": "python3", ".sh": "bash", ".bash": "bash", ".ts": "tsx", ".mts": "tsx"}
    command = f"{interpreter.get(suffix_of(path), 'node')} {shlex.quote(path)}"
    nothing = Node(path, 1)
    hook = Hook(Source(profile, {}, nothing), event, nothing, nothing, command, Evidence(path, 1, "hook script"))
    at = Evidence(path, 1, f"no settings file registers this script, so {profile.title} never runs it")
    settings = next(globs.expand_braces(spec["glob"])[0] for spec in profile.table["files"] if spec.get("hooks"))
    hook.faults.append(
        Fault("unregistered", at, path, f"Register it as a {event.name} hook in {settings}.", is_certain)
    )
    return hook
