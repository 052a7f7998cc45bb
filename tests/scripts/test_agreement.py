"""The evaluators against the real interpreters, on scripts that these tests write."""

import shutil
import sys
from pathlib import Path

import pytest

SAMPLES = Path(__file__).parent / "samples"
INTERPRETERS = {".js": ("node", shutil.which("node")), ".py": ("python3", sys.executable)}


@pytest.fixture
def compare(outcome, really):
    def run(name, source):
        modelled, real = INTERPRETERS[Path(name).suffix]
        if real is None:
            pytest.skip(f"{modelled} is not installed")
        predicted = outcome({name: source}, modelled, name)
        status, stdout = really(real, name)
        assert predicted.stdout.splitlines() == stdout.splitlines(), predicted.crash
        assert predicted.status == status
        assert stdout

    return run


@pytest.mark.parametrize("sample", sorted(path.name for path in SAMPLES.glob("*.*")))
def test_a_sample_prints_what_it_really_prints(compare, sample):
    compare(sample.removesuffix(".txt"), (SAMPLES / sample).read_text(encoding="utf-8"))
