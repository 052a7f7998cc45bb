import os
import subprocess
import textwrap
from pathlib import Path

import pytest
from hypothesis import settings

from gapscan.repo import Folder, Repo

settings.register_profile("seeded", derandomize=True, database=None, deadline=None, max_examples=50)
settings.load_profile("seeded")


@pytest.fixture
def write(tmp_path):
    """Write {path: text} into a new folder. A path that ends in " +x" is made executable."""

    def write_files(files):
        for name, content in files.items():
            path = tmp_path / name.removesuffix(" +x")
            path.parent.mkdir(parents=True, exist_ok=True)
            path.write_bytes(content if isinstance(content, bytes) else textwrap.dedent(content).lstrip("\n").encode())
            path.chmod(0o755 if name.endswith(" +x") else 0o644)
        return tmp_path

    return write_files


@pytest.fixture
def repo_of(write):
    return lambda files: Repo(Folder(write(files)))


@pytest.fixture
def scan(write):
    import gapscan

    return lambda files, **options: gapscan.scan(write(files), **options)


@pytest.fixture
def cli(capfd):
    """Run the command line in this process; gives its exit status, standard output and standard error."""
    from gapscan.cli import run

    def run_with(*arguments):
        status = run(list(map(str, arguments)))
        return status, *capfd.readouterr()

    return run_with


@pytest.fixture
def git(tmp_path):
    def run_git(*words, folder=tmp_path, date="2026-01-15"):
        stamp = f"{date}T12:00:00Z"
        environment = {"PATH": os.environ["PATH"], "GIT_AUTHOR_DATE": stamp, "GIT_COMMITTER_DATE": stamp}
        identity = ["-c", "user.name=Test", "-c", "user.email=test@example.com", "-c", "init.defaultBranch=main"]
        done = subprocess.run(["git", *identity, *words], cwd=folder, env=environment, capture_output=True, check=True)
        return done.stdout.decode().strip()

    return run_git


@pytest.fixture
def commit(write, git, tmp_path):
    """Write files as `write` does (None deletes one), and commit them in the folder `repo`. Gives the commit."""

    def commit_files(files, date="2026-01-15", repo=""):
        folder = tmp_path / repo
        folder.mkdir(parents=True, exist_ok=True)
        write({f"{repo or '.'}/{name}": text for name, text in files.items() if text is not None})
        for name in (name for name, text in files.items() if text is None):
            (folder / name).unlink()
        git("init", "-q", folder=folder)
        git("add", "-A", folder=folder)
        git("commit", "-q", "--allow-empty", "-m", "Change", folder=folder, date=date)
        return git("rev-parse", "HEAD", folder=folder)

    return commit_files


@pytest.fixture(scope="session")
def node_modules():
    """Where .ci/run has put the tools from npm. Tests that need those, or a browser, are skipped without it."""
    if "GAPSCAN_TEST_TOOLS" not in os.environ:
        pytest.skip("needs the tools that .ci/run installs")
    return Path(os.environ["GAPSCAN_TEST_TOOLS"])
