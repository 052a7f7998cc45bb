import json
import os
import pty
import signal
import subprocess
import sys

import pytest
from samples import COSTUME, DOOR, SETTINGS, SIGN

GAPSCAN = [sys.executable, "-m", "gapscan"]


def spawn(*arguments, **environment):
    return subprocess.run([*GAPSCAN, *arguments], capture_output=True, env=os.environ | environment, check=False)


@pytest.mark.parametrize("flag", ["--help", "--version"])
def test_help_and_version_import_no_parser(flag):
    done = spawn(flag, PYTHONPROFILEIMPORTTIME="1")
    imported = {line.rpartition("|")[2].strip() for line in done.stderr.decode().splitlines()}
    assert (done.returncode, "click" in imported) == (0, True)
    assert imported.isdisjoint({"yaml", "tomli", "mistletoe", "tree_sitter", "regex", "jinja2", "charset_normalizer"})


@pytest.mark.parametrize(
    "arguments", [["no/such/folder"], [__file__], ["--format", "xml"], ["--policy", "none.toml"], ["--also", "a.txt"]]
)
def test_bad_usage_exits_2_with_a_message(cli, arguments):
    status, text, error = cli(*arguments)
    assert (status, text, bool(error), "Traceback" in error) == (2, "", True, False)


def test_with_no_arguments_it_scans_this_folder(cli, write, monkeypatch):
    monkeypatch.chdir(write(SIGN))
    assert "helm uninstall" in cli()[1]


def test_output_replaces_a_link_and_not_its_target(cli, write):
    root = write({**SIGN, "precious.txt": "keep"})
    (root / "out.json").symlink_to("precious.txt")
    cli(root, "-o", root / "out.json")
    assert ((root / "precious.txt").read_text(), (root / "out.json").read_text()[0]) == ("keep", "{")


def test_a_failed_write_leaves_the_old_file(cli, write, monkeypatch):
    def disk_full(*_):
        raise OSError(28, "No space left on device")

    root = write({**SIGN, "out/report.json": "old"})
    monkeypatch.setattr("pathlib.Path.replace", disk_full)
    status, _, error = cli(root, "-o", root / "out/report.json")
    assert (status, "No space left" in error) == (2, True)
    assert [(path.name, path.read_text()) for path in (root / "out").iterdir()] == [("report.json", "old")]


@pytest.mark.parametrize(("environment", "coloured"), [({}, True), ({"NO_COLOR": "1"}, False)])
def test_colour_on_a_terminal_unless_declined(write, environment, coloured):
    ours, theirs = pty.openpty()
    subprocess.run([*GAPSCAN, write(SIGN)], stdout=theirs, env={"PATH": os.environ["PATH"], **environment}, check=True)
    assert (b"\x1b[" in os.read(ours, 65536)) is coloured


def test_a_pipe_gets_no_colour_and_an_ascii_terminal_no_error(write):
    done = spawn(write({"CLAUDE.md": "- Nunca hagas push forzado en producción.\n"}), PYTHONIOENCODING="ascii")
    assert (done.returncode, done.stderr, b"\x1b" in done.stdout, b"push forzado" in done.stdout) == (
        0,
        b"",
        False,
        True,
    )


def test_a_closed_pipe_is_quiet_and_keeps_the_gates_status(write):
    reader, writer = os.pipe()
    os.close(reader)
    done = subprocess.run([*GAPSCAN, write(COSTUME)], stdout=writer, stderr=subprocess.PIPE, check=False)
    assert (done.returncode, done.stderr) == (1, b"")


def test_ctrl_c_is_quiet(write, tmp_path):
    os.mkfifo(tmp_path / "policy.toml")
    command = [*GAPSCAN, write(SIGN), "--policy", tmp_path / "policy.toml"]
    process = subprocess.Popen(command, stderr=subprocess.PIPE, start_new_session=True)
    with (tmp_path / "policy.toml").open("w"):  # returns once gapscan is waiting to read it
        os.killpg(process.pid, signal.SIGINT)
        error = process.communicate()[1]
    assert (process.returncode, error.strip()) == (130, b"")


def test_a_worktree_a_shallow_clone_and_a_plain_copy_scan_alike(cli, commit, git, write, tmp_path):
    commit(DOOR, repo="origin")
    git("worktree", "add", "-q", "../worktree", folder=tmp_path / "origin")
    git("clone", "-q", "--depth=1", (tmp_path / "origin").as_uri(), "shallow")
    write({f"plain/{name}": text for name, text in DOOR.items()})
    for name in ("origin", "worktree", "shallow", "plain"):
        assert "1 door" in cli(tmp_path / name)[1]


def test_shell_completion_offers_the_commands():
    done = spawn(_GAPSCAN_COMPLETE="bash_complete", COMP_WORDS="gapscan ex", COMP_CWORD="1")
    assert b"explain" in done.stdout


CRASHING_GRAMMAR = """
import ast, os, signal
from gapscan.cli import main
real = ast.parse
ast.parse = lambda text, *more: os.kill(os.getpid(), signal.SIGSEGV) if "POISON" in text else real(text, *more)
main()
"""


def test_a_crash_inside_a_grammar_costs_only_that_file(write):
    hooks = {"PreToolUse": [{"hooks": [{"type": "command", "command": "python3 guard.py"}]}]}
    settings = json.dumps({"hooks": hooks, "permissions": {"deny": ["Bash(helm uninstall:*)"]}})
    root = write({**SIGN, SETTINGS: settings, "guard.py": "POISON = 1\n"})
    done = subprocess.run(
        [sys.executable, "-c", CRASHING_GRAMMAR, root, "--format", "json"], capture_output=True, check=False
    )
    report = json.loads(done.stdout)
    assert (done.returncode, report["rules"][0]["verdict"]) == (1, "door")
    assert report["not_read"] == [{"path": "guard.py", "why": "it crashes or stalls the parser", "vital": True}]
