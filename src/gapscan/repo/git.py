"""Running git on a repo that is not trusted: none of its configured programs run, and nothing is fetched."""

import os
import re
import subprocess
from pathlib import Path

from gapscan.repo import limits

_DISARMED = {
    "core.fsmonitor": "false",
    "core.hooksPath": os.devnull,
    "core.excludesFile": os.devnull,
    "core.attributesFile": os.devnull,
    "core.alternateRefsCommand": "",
    "log.showSignature": "false",
    "protocol.allow": "never",
    "safe.directory": "*",  # safe here, since what ownership protects against is switched off above
}
_NO_ANSWER = f"git gave no answer in {limits.GIT_SECONDS} seconds"
_stalled: set[Path] = set()  # a FIFO in .git would make every later command wait as long
_REMOTE = re.compile(
    r"(?:(?:https?|ssh|git)://(?:[^/]*@)?(?P<host>[\w.-]+)(?::\d+)?/|[^/:]*@(?P<scp>[\w.-]+):)(?P<path>[\w./~-]+)"
)


class GitError(Exception):
    """git is missing, or could not answer."""


def _command(folder: Path, words: tuple[str, ...]) -> list[str]:
    settings = [word for key, value in _DISARMED.items() for word in ("-c", f"{key}={value}")]
    return ["git", "--no-pager", *settings, "-C", str(folder), *words]


def _environment(folder: Path) -> dict[str, str]:
    # Inside a git hook, GIT_DIR and GIT_INDEX_FILE would point git at another repo than the one scanned.
    inherited = {name: value for name, value in os.environ.items() if not name.startswith("GIT_")}
    if (folder / ".git").exists():  # else core.worktree could have another folder listed in its place
        inherited["GIT_WORK_TREE"] = str(folder.absolute())
    return inherited | {
        "GIT_ALLOW_PROTOCOL": "",
        "GIT_NO_LAZY_FETCH": "1",
        "GIT_NO_REPLACE_OBJECTS": "1",
        "GIT_OPTIONAL_LOCKS": "0",
        "GIT_TERMINAL_PROMPT": "0",
    }


def git(folder: Path, *words: str) -> str:
    if folder in _stalled:
        raise GitError(_NO_ANSWER)
    try:
        done = subprocess.run(
            _command(folder, words),
            env=_environment(folder),
            stdin=subprocess.DEVNULL,
            capture_output=True,
            timeout=limits.GIT_SECONDS,
            check=False,
        )
    except subprocess.TimeoutExpired as error:
        _stalled.add(folder)
        raise GitError(_NO_ANSWER) from error
    except OSError as error:
        raise GitError(f"git could not be run: {error.strerror}") from error
    if done.returncode:
        raise GitError(os.fsdecode(done.stderr).strip().partition("\n")[0] or f"git {words[0]} failed")
    return os.fsdecode(done.stdout)


def start_git(folder: Path, *words: str) -> subprocess.Popen[bytes]:
    pipe = subprocess.PIPE
    return subprocess.Popen(
        _command(folder, words), env=_environment(folder), stdin=pipe, stdout=pipe, stderr=subprocess.DEVNULL
    )


def web_address(remote: str) -> str:
    """Where a remote can be browsed, without its credentials; empty for a local or unusual one."""
    parts = _REMOTE.fullmatch(remote.strip())
    if not parts:
        return ""
    return f"https://{parts['host'] or parts['scp']}/{parts['path'].strip('/').removesuffix('.git')}"
