import json
import resource
import subprocess
import sys

import pytest

MEMORY_BYTES, PROCESSOR_SECONDS = 1 << 30, 30


def _cap():
    resource.setrlimit(resource.RLIMIT_CPU, (PROCESSOR_SECONDS, PROCESSOR_SECONDS))
    if sys.platform == "linux":
        resource.setrlimit(resource.RLIMIT_AS, (MEMORY_BYTES, MEMORY_BYTES))


@pytest.fixture
def lay_out(tmp_path):
    """Write files byte for byte. In place of content, a function makes the entry from its path."""

    def write_files(files, folder="repo"):
        for name, content in files.items():
            path = tmp_path / folder / name
            path.parent.mkdir(parents=True, exist_ok=True)
            if callable(content):
                content(path)
            else:
                path.write_bytes(content if isinstance(content, bytes) else content.encode())
        return tmp_path / folder

    return write_files


@pytest.fixture
def reported(cli, lay_out):
    """The JSON report that the command line gives for these files."""
    return lambda files, *options: json.loads(cli(lay_out(files), "--format", "json", *options)[1])


@pytest.fixture
def capped():
    """The same for a folder, from a process that is killed if it blows up. `setup` is code to run there first."""

    def scan_folder(folder, setup=""):
        program = f"{setup}\nfrom gapscan.cli import main\nmain()"
        command = [sys.executable, "-c", program, folder, "--format", "json"]
        done = subprocess.run(command, capture_output=True, preexec_fn=_cap, timeout=300, check=False)
        assert done.stderr == b""
        report = json.loads(done.stdout)
        assert done.returncode == (0 if report["gate"]["passed"] else 1)
        return report

    return scan_folder
