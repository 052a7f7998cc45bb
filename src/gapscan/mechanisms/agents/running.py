"""Running a hook for real. Only `gapscan try --run-hooks` comes here; a scan never does."""

import os
import shlex
import signal
import subprocess
import tempfile
from contextlib import suppress
from pathlib import Path

from msgspec.structs import replace

from gapscan.evaluate.world import ROOT, Outcome
from gapscan.mechanisms.agents.actions import Action
from gapscan.mechanisms.agents.events import as_json, event_for
from gapscan.mechanisms.agents.hook_gates import HookGate
from gapscan.mechanisms.agents.profiles import Moment
from gapscan.mechanisms.agents.replies import MOST_OUTPUT, response_to
from gapscan.mechanisms.agents.responses import Effect, Response
from gapscan.model import GapscanError

SECONDS = 10.0


def observe(gate: HookGate, action: Action, root: Path) -> Response | None:
    """None if the agent would not run this hook for the action. The action itself is only text in the event."""
    hook = gate.hook
    given, call = gate.handover(action), hook.call_for(action)
    if (
        given is None
        or call is None
        or gate.never_runs
        or hook.kind != "command"
        or hook.event.moment is not Moment.BEFORE
    ):
        return None
    folder = root.resolve().as_posix()
    env = {name: value.replace(ROOT, folder) for name, value in given.env.items()}
    # The folder's name reaches the shell as a variable, so that no character in it is taken for syntax.
    line = given.command.replace(ROOT, "${GAPSCAN_ROOT}")
    argv = ["sh", "-c", line]
    if hook.handler["args"].is_list:
        argv = ["env", *(word.replace(ROOT, folder) for word in shlex.split(given.command))]
    event = as_json(event_for(hook, action, call, folder))
    outcome = _run(argv, event, env | {"GAPSCAN_ROOT": folder}, given.cwd.replace(ROOT, folder, 1))
    if outcome is None:
        return Response(Effect.UNKNOWN, (hook.at, replace(hook.at, note=f"stopped after {SECONDS:g} seconds")))
    response = response_to(hook, outcome)
    return replace(response, evidence=(hook.at, replace(hook.at, note=f"ran, and exited {outcome.status}")))


def _run(argv: list[str], event: str, env: dict[str, str], cwd: str) -> Outcome | None:
    # Files, not pipes: a child that the hook leaves behind cannot keep them open and make this wait.
    with tempfile.TemporaryFile() as stdout, tempfile.TemporaryFile() as stderr:
        try:
            process = subprocess.Popen(
                argv,
                cwd=cwd,
                env=os.environ | env,
                stdin=subprocess.PIPE,
                stdout=stdout,
                stderr=stderr,
                start_new_session=True,
            )
        except (OSError, ValueError) as error:
            raise GapscanError(f"cannot start a hook: {error}") from error
        try:
            process.communicate(event.encode(errors="replace"), timeout=SECONDS)
        except subprocess.TimeoutExpired:
            return None
        finally:
            _end(process)
        texts = [file.read(MOST_OUTPUT).decode(errors="replace") for file in (stdout, stderr) if file.seek(0) == 0]
        return Outcome(process.returncode, texts[0], texts[1])


def _end(process: subprocess.Popen[bytes]) -> None:
    """The hook, and whatever it started."""
    with suppress(ProcessLookupError, PermissionError, AttributeError):  # Windows has no process groups
        os.killpg(process.pid, signal.SIGKILL)
    process.kill()
    process.wait()
