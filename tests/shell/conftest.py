import os
import shutil
import subprocess

import pytest

from gapscan.evaluate import run_shell
from gapscan.evaluate.world import World
from gapscan.model import Evidence
from gapscan.repo import Folder, Repo

FILES = {"a.txt": "one\ntwo\n", "empty": "", "src/app.py": "print(1)\n", "src/lib/util.py": "x = 1\n", ".hidden": "h\n"}


@pytest.fixture
def outcomes(repo_of):
    """Every way in which a script can end, in a repo with these files."""

    def run(script, files=None, *, stdin="", env=None, **world):
        return run_shell(World(repo_of(files or {}), **world), script, at=Evidence("hook.sh", 1), stdin=stdin, env=env)

    return run


@pytest.fixture
def only(outcomes):
    """The outcome of a script that has just one."""

    def run(*arguments, **options):
        (outcome,) = outcomes(*arguments, **options)
        return outcome

    return run


@pytest.fixture(scope="session")
def both_ways(tmp_path_factory):
    """A test's own script, evaluated and really run: (outcomes, (status, stdout))."""
    folder = tmp_path_factory.mktemp("checkout")
    for name, text in FILES.items():
        (folder / name).parent.mkdir(parents=True, exist_ok=True)
        (folder / name).write_text(text)
    world = World(Repo(Folder(folder)))
    path = tmp_path_factory.mktemp("scripts") / "script.sh"
    if not shutil.which("bash") or b"GNU" not in subprocess.run(["sed", "--version"], capture_output=True).stdout:
        pytest.skip("needs bash and the GNU tools")

    def run(script, stdin=""):
        path.write_text(script)
        env = {"PATH": os.environ["PATH"], "LC_ALL": "C.UTF-8"}
        real = subprocess.run(
            ["bash", path], cwd=folder, env=env, input=stdin, capture_output=True, text=True, timeout=30
        )
        return run_shell(world, script, at=Evidence("hook.sh", 1), stdin=stdin), (real.returncode, real.stdout)

    return run
