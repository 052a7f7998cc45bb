import subprocess

import pytest

from gapscan.evaluate import run_argv
from gapscan.evaluate.world import World
from gapscan.model import Evidence

CALLER = Evidence("settings.json", 7, "")


@pytest.fixture
def outcomes(repo_of):
    """Every way in which a command can end, in a repo of these files."""

    def run(files, *argv, stdin="", env=None):
        return run_argv(World(repo_of(files)), argv, at=CALLER, stdin=stdin, env=env)

    return run


@pytest.fixture
def outcome(outcomes):
    """The one way in which it ends."""

    def run(files, *argv, **options):
        found = outcomes(files, *argv, **options)
        assert [guess for one in found for guess in one.guesses] == []
        return found[0]

    return run


@pytest.fixture
def really(tmp_path):
    """Run a script that a test wrote with the real interpreter, in the folder that `outcomes` filled."""

    def run(*argv, stdin=""):
        done = subprocess.run(argv, cwd=tmp_path, input=stdin, capture_output=True, text=True, timeout=30, check=False)
        return done.returncode, done.stdout

    return run


@pytest.fixture
def statuses(outcomes):
    """The exit codes that a script, named by its file, can end with. None is a trail that was lost."""

    def run(name, source, files=None, **options):
        interpreter = "python3" if name.endswith(".py") else "node"
        ended = outcomes({name: source, **(files or {})}, interpreter, name, **options)
        return {one.status for one in ended}

    return run
