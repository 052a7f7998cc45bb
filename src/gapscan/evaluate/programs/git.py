"""What git says of the branch, the checkout and the changed files. Nothing here runs git."""

import posixpath
import re
from collections.abc import Callable
from difflib import unified_diff

from msgspec.structs import replace

from gapscan.evaluate.machine import Machine
from gapscan.evaluate.programs import grep
from gapscan.evaluate.programs.disk import Entry, entry_at, files_under, name_matches
from gapscan.evaluate.programs.options import UnmodelledError, joined, lines_of, parse_options
from gapscan.evaluate.values import HOLE, is_known
from gapscan.evaluate.world import ROOT, Process, Program, Status
from gapscan.repo import is_under, join

_MAGIC = re.compile(r":(?:\(([a-z,]*)\)|([!^/]*))")
_MOST_DIFFED_LINES = 2000
_FATAL = 128


def _git(machine: Machine, process: Process) -> Status:
    options = parse_options(process.argv, "P", "Cc", {"no-pager": "", "no-optional-locks": ""}, anywhere=False)
    cwd = join(process.cwd, *options.all("C"))
    argv = options.operands
    if not argv or argv[0] not in _COMMANDS or machine.in_repo("/", cwd) is None or HOLE in cwd:
        raise UnmodelledError
    if entry_at(machine, "/", cwd) in (Entry.MISSING, Entry.FILE):
        return _FATAL
    return _COMMANDS[argv[0]](machine, replace(process, argv=argv, cwd=cwd))


def _say(process: Process, line: str) -> Status:
    process.stdout.write(f"{line}\n")
    return 0


def _rev_parse(machine: Machine, process: Process) -> Status:
    words = [word for word in process.argv[1:] if word not in ("-q", "--quiet", "--verify", "--path-format=absolute")]
    inside = machine.in_repo("/", process.cwd)
    git_folder = f"{ROOT}/.git" if inside or "--path-format=absolute" in process.argv else ".git"
    answers = {
        "--abbrev-ref HEAD": machine.world.branch,
        "--symbolic-full-name HEAD": f"refs/heads/{machine.world.branch}",
        "--show-toplevel": ROOT,
        "--show-prefix": f"{inside}/" if inside else "",
        "--is-inside-work-tree": "true",
        "--git-dir": git_folder,
        "--git-common-dir": git_folder,
        "--absolute-git-dir": f"{ROOT}/.git",
        "HEAD": HOLE,
        "--short HEAD": HOLE,
    }
    if len(words) == 1 and entry_at(machine, ROOT, f".git/{words[0]}") is Entry.MISSING:  # such as MERGE_HEAD
        return 1 if "-q" in process.argv or "--quiet" in process.argv else _FATAL
    if len(words) == 2 and words[0] == "--git-path":
        return _say(process, f"{git_folder}/{words[1]}")
    questions = [" ".join(words)] if "HEAD" in words else words
    if not all(question in answers for question in questions):
        raise UnmodelledError
    process.stdout.write(joined([answers[question] for question in questions]))
    return 0


def _branch(machine: Machine, process: Process) -> Status:
    if process.argv[1:] == ["--show-current"]:
        return _say(process, machine.world.branch)
    if not process.argv[1:]:
        return _say(process, f"* {machine.world.branch}\n  {HOLE}")
    raise UnmodelledError


def _symbolic_ref(machine: Machine, process: Process) -> Status:
    options = parse_options(process.argv, "q", "", {"quiet": "q", "short": ""})
    if options.operands != ["HEAD"]:
        raise UnmodelledError
    return _say(process, ("" if "short" in options else "refs/heads/") + machine.world.branch)


def _selected(machine: Machine, cwd: str, paths: list[str], pathspecs: list[str]) -> list[str]:
    """Those of the paths, given from the root, that the pathspecs select."""
    if not is_known(*pathspecs):
        raise UnmodelledError
    wanted: list[str] = []
    unwanted: list[str] = []
    for pathspec in pathspecs:
        magic = _MAGIC.match(pathspec)
        words = magic[1] or magic[2] or "" if magic else ""
        if set(re.findall("[a-z]+", words)) - {"exclude", "top"}:
            raise UnmodelledError
        base = ROOT if "top" in words or "/" in words else cwd
        pattern = machine.in_repo(base, pathspec[magic.end() if magic else 0 :])
        (unwanted if re.search(r"exclude|[!^]", words) else wanted).append(HOLE if pattern is None else pattern)
    machine.step(len(paths) * len(pathspecs) >> 3)

    def covers(patterns: list[str], path: str) -> bool:
        return any(is_under(path, pattern) or name_matches(pattern, path) for pattern in patterns)

    return [path for path in paths if (not wanted or covers(wanted, path)) and not covers(unwanted, path)]


def _changed(machine: Machine, process: Process, pathspecs: list[str]) -> list[str] | None:
    changed = machine.world.changed
    return None if changed is None else _selected(machine, process.cwd, sorted(changed), pathspecs)


def _state(machine: Machine, path: str) -> str:
    return "M" if machine.world.repo.is_file(path) else "A"


def _diff(machine: Machine, process: Process) -> Status:
    """Whatever is compared with whatever, the answer is the world's changed files."""
    flags = ("cached", "staged", "name-only", "name-status", "quiet", "exit-code", "no-color", "no-ext-diff")
    long = dict.fromkeys((*flags, "no-renames", "color", "relative"), "") | {"diff-filter": "=", "unified": "U"}
    split = process.argv.index("--") if "--" in process.argv else len(process.argv)
    options = parse_options(process.argv[:split], "zrM", "U", long)
    pathspecs = [word for word in options.operands if _is_path(machine, process.cwd, word)] + process.argv[split + 1 :]
    paths = _changed(machine, process, pathspecs)
    reports = "quiet" in options or "exit-code" in options
    if paths is None:
        if reports or options.operands:
            raise UnmodelledError
        process.stdout.write(HOLE)
        return 0
    states = options.get("diff-filter", "AM")
    paths = [path for path in paths if (_state(machine, path) in states.upper()) == states.isupper()]
    if "name-only" in options or "name-status" in options:
        lines = [path if "name-only" in options else f"{_state(machine, path)}\t{path}" for path in paths]
        process.stdout.write(joined(lines, "\0" if "z" in options else "\n"))
    elif "quiet" not in options:
        process.stdout.write("".join(_patch(machine, path, options.number("U", 3)) for path in paths))
    return int(reports and bool(paths))


def _is_path(machine: Machine, cwd: str, word: str) -> bool:
    return "*" in word or entry_at(machine, cwd, word) in (Entry.FILE, Entry.FOLDER)


def _patch(machine: Machine, path: str, context: int) -> str:
    old, new = machine.world.repo.text(path), machine.read_file(ROOT, path) or ""
    before, after = lines_of(old or ""), lines_of(new)
    header = f"diff --git a/{path} b/{path}\n"
    if old == new or HOLE in new or len(before) + len(after) > _MOST_DIFFED_LINES:
        return f"{header}{HOLE}\n"
    machine.step(len(before) + len(after))
    names = "/dev/null" if old is None else f"a/{path}", f"b/{path}"
    return header + joined(list(unified_diff(before, after, *names, n=context, lineterm="")))


def _status(machine: Machine, process: Process) -> Status:
    options = parse_options(process.argv, "s", "", {"porcelain": "s", "short": "s", "untracked-files": ""})
    paths = _changed(machine, process, options.operands)
    is_listed = paths is not None and "s" in options
    process.stdout.write(joined([f"{_state(machine, path)}  {path}" for path in paths or ()]) if is_listed else HOLE)
    return 0


def _show(machine: Machine, process: Process) -> Status:
    """A file as it is staged (`:path`) or committed (`HEAD:path`)."""
    words = [word for word in process.argv[1:] if word not in ("-p", "-e", "blob")]
    revision, colon, path = words[0].removeprefix(":0").partition(":") if len(words) == 1 else ("", "", "")
    if not colon or revision not in ("", "HEAD") or HOLE in path:
        raise UnmodelledError
    text = machine.world.repo.text(path) if revision else machine.read_file(ROOT, path)
    process.stdout.write("" if "-e" in process.argv else text or "")
    return _FATAL if text is None else 0


def _tracked(machine: Machine, process: Process, pathspecs: list[str]) -> list[str]:
    """Paths from the current folder."""
    paths = _selected(machine, process.cwd, files_under(machine, ROOT) or [], pathspecs or ["."])
    return paths if process.cwd == ROOT else [posixpath.relpath(f"{ROOT}/{path}", process.cwd) for path in paths]


def _ls_files(machine: Machine, process: Process) -> Status:
    long = {"cached": "c", "others": "o", "exclude-standard": "", "error-unmatch": ""}
    options = parse_options(process.argv, "zco", "", long)
    if "o" in options and "c" not in options:  # untracked files alone; the world's changed files count as staged
        process.stdout.write(HOLE if machine.world.changed is None else "")
        return 0
    paths = _tracked(machine, process, options.operands)
    process.stdout.write(joined(paths, "\0" if "z" in options else "\n"))
    return int("error-unmatch" in options and not paths)


def _grep(machine: Machine, process: Process) -> Status:
    long = grep.LONG | {"name-only": "l"} | dict.fromkeys(("cached", "untracked", "no-color", "full-name"), "")
    options = parse_options(process.argv, grep.FLAGS.replace("z", ""), grep.VALUED, long)
    patterns = grep.take_patterns(machine, process, options)
    if "--" not in process.argv and not all(_is_path(machine, process.cwd, word) for word in options.operands):
        raise UnmodelledError
    files = grep.read_some(machine, process.cwd, _tracked(machine, process, options.operands))
    return grep.search(machine, process, options, patterns, files, named=True)


_COMMANDS: dict[str, Callable[[Machine, Process], Status]] = {
    "branch": _branch,
    "cat-file": _show,
    "diff": _diff,
    "diff-index": _diff,
    "grep": _grep,
    "ls-files": _ls_files,
    "rev-parse": _rev_parse,
    "show": _show,
    "status": _status,
    "symbolic-ref": _symbolic_ref,
}
PROGRAMS: dict[str, Program] = {"git": _git}
