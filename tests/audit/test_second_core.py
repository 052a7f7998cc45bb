import os
import signal
import sys
from pathlib import Path

import pytest

import gapscan
from gapscan import crashes
from gapscan.audit import second_core
from gapscan.model import NotRead

pytestmark = pytest.mark.skipif(sys.platform != "linux", reason="a scan forks only on Linux")
EXAMPLE = Path(__file__).parents[2] / "docs/example"


def test_the_report_is_the_same_with_a_second_core(monkeypatch):
    monkeypatch.setattr(second_core, "is_available", lambda repo: True)
    assert gapscan.scan(EXAMPLE, parallel=True) == gapscan.scan(EXAMPLE)


def test_what_the_other_process_could_not_read_is_listed(repo_of):
    repo = repo_of({"a.txt": ""})

    def work():
        repo.skip("a.txt", "too odd", vital=True)
        return os.getpid()

    with second_core.meanwhile(work, repo) as result:
        assert result() != os.getpid()
    assert repo.not_read == (NotRead("a.txt", "too odd", True),)


@pytest.mark.parametrize("fail", [lambda: os.kill(os.getpid(), signal.SIGKILL), lambda: 1 / 0])
def test_work_that_fails_in_the_other_process_is_done_here(repo_of, fail):
    here = os.getpid()
    with second_core.meanwhile(lambda: "done" if os.getpid() == here else fail(), repo_of({})) as result:
        assert result() == "done"


def test_a_parser_that_stalls_in_the_other_process_is_not_waited_for(repo_of, monkeypatch):
    monkeypatch.setattr(crashes, "PARSE_SECONDS", 0.01)
    here = os.getpid()

    def work():
        with crashes.parsing("a text"):
            while os.getpid() != here:
                pass
        return "done"

    with second_core.meanwhile(work, repo_of({})) as result:
        assert result() == "done"


def test_the_other_process_ends_when_the_scan_is_interrupted(repo_of):
    reading, writing = os.pipe()
    with pytest.raises(KeyboardInterrupt), second_core.meanwhile(signal.pause, repo_of({})):
        raise KeyboardInterrupt
    os.close(writing)
    os.set_blocking(reading, False)
    assert os.read(reading, 1) == b""  # nothing holds the other end any more
    os.close(reading)
