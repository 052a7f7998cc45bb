"""`gapscan try`."""

from pathlib import Path

import click

from gapscan.cli.output import emit, terminal_width, wants_colour
from gapscan.model import GapscanError
lazy from gapscan.mechanisms.agents.actions import PLAIN_TEXT, Act, Action
lazy from gapscan.mechanisms.agents.trying import try_actions
lazy from gapscan.mechanisms.base import Survey
lazy from gapscan.render.trying import render_json, render_text
lazy from gapscan.repo import Folder, Repo


@click.command("try", short_help="Would this command, edit or read be stopped?")
@click.argument("path", default=".", type=click.Path(path_type=Path))
@click.option("--agent", metavar="NAME", help="Such as claude or codex. Default: each that the repo has files for.")
@click.option("--command", "commands", metavar="TEXT", multiple=True, help="A shell line. It is never run.")
@click.option("--edit", "edits", metavar="FILE", multiple=True, help="A file to change, from the repo's root.")
@click.option("--read", "reads", metavar="FILE", multiple=True, help="A file to read, from the repo's root.")
@click.option("--content", metavar="TEXT", help="What each --edit writes.")
@click.option("--branch", metavar="NAME", default="", help="The branch to assume. Default: a working branch.")
@click.option("--run-hooks", is_flag=True, help="Run the repo's hooks for real. Only for a repo that you trust.")
@click.option("--format", "form", type=click.Choice(("text", "json")), default="text", help="Default: text.")
def command(
    path: Path,
    agent: str | None,
    commands: tuple[str, ...],
    edits: tuple[str, ...],
    reads: tuple[str, ...],
    content: str | None,
    branch: str,
    run_hooks: bool,
    form: str,
) -> int:
    """Say what each agent's permissions and hooks in PATH would do with an action, and why.

    \b
    gapscan try --command "git push -f" --edit package-lock.json --read .env
    """
    subjects = {Act.COMMAND: commands, Act.EDIT: edits, Act.READ: reads}
    actions = [Action(act, one, content or PLAIN_TEXT, branch) for act, given in subjects.items() for one in given]
    if not actions or not all(action.subject.strip() for action in actions):
        raise GapscanError('say what to try: --command "git push -f", --edit FILE or --read FILE')
    if branch and run_hooks:
        raise GapscanError("--run-hooks sees the branch that is checked out, so it does not go with --branch")
    repo = Repo(Folder(path))
    trials = try_actions(Survey(repo), actions, agent, path if run_hooks else None)
    if form == "json":
        emit(render_json(trials, repo.not_read))
    else:
        emit(render_text(trials, repo.not_read, colour=wants_colour(), width=terminal_width()), for_terminal=True)
    return 0
