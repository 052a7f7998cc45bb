import textwrap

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
