"""The command line. Each command imports its heavy parts when it runs, so that `--help` loads no parser."""

import gc
import os
import sys
from collections.abc import Callable
from importlib import import_module
from typing import NoReturn

import click

from gapscan.crashes import CrashError, surviving_crashes
from gapscan.version import VERSION
lazy from gapscan.model import GapscanError
lazy from gapscan.render.safety import one_line

_MODULES = {"scan": "scanning", "explain": "explaining", "try": "trying", "report": "reporting", "fix": "fixing"}
_OWN_OPTIONS = ("-h", "--help", "--version")
_OBJECTS_BETWEEN_COLLECTIONS = 500_000  # a scan keeps nearly all that it makes, so looking often finds nothing
ERROR, INTERRUPTED = 2, 130


class _Commands(click.Group):
    """Finds a command's module by name, and takes `gapscan PATH` for `gapscan scan PATH`."""

    def list_commands(self, ctx: click.Context) -> list[str]:
        return list(_MODULES)

    def get_command(self, ctx: click.Context, cmd_name: str) -> click.Command | None:
        if cmd_name not in _MODULES:
            return None
        command: click.Command = import_module(f"{__name__}.{_MODULES[cmd_name]}").command
        return command

    def parse_args(self, ctx: click.Context, args: list[str]) -> list[str]:
        if (args and args[0] not in (*_MODULES, *_OWN_OPTIONS)) or not (args or ctx.resilient_parsing):
            args = ["scan", *args]
        return super().parse_args(ctx, args)


@click.group(cls=_Commands, context_settings={"help_option_names": ["-h", "--help"], "max_content_width": 100})
@click.version_option(VERSION, prog_name="gapscan", message="%(prog)s %(version)s")
def commands() -> None:
    """Find which rules for coding agents are enforced, and which are only prose.

    `gapscan [PATH] [OPTIONS]` is short for `gapscan scan`; see `gapscan scan --help` for its options.

    Exit status: 0 the gate passed, 1 it failed, 2 bad usage, a bad contract or an error.
    """


def _reporting_errors(work: Callable[[], int]) -> int:
    try:
        return work()
    except click.ClickException as error:
        error.show()
    except click.Abort, KeyboardInterrupt:
        return INTERRUPTED
    except Exception as error:
        if os.environ.get("GAPSCAN_DEBUG"):
            raise
        unexpected = f"internal error ({error!r}); set GAPSCAN_DEBUG=1 for the traceback, and please report it"
        click.echo(
            f"gapscan: {one_line(str(error) if isinstance(error, GapscanError | CrashError) else unexpected)}", err=True
        )
    return ERROR


def run(arguments: list[str] | None = None) -> int:
    return _reporting_errors(lambda: int(commands.main(arguments, prog_name="gapscan", standalone_mode=False) or 0))


def main() -> NoReturn:
    gc.set_threshold(_OBJECTS_BETWEEN_COLLECTIONS)
    sys.exit(_reporting_errors(lambda: surviving_crashes(run)))
