"""Time gapscan beside three linters of agent configs, on the same repos in one run.

Install the peers outside the project, and name that folder with --tools:

    python -m venv TOOLS/py && TOOLS/py/bin/pip install agnix
    npm install --ignore-scripts --prefix TOOLS ecc-agentshield claude-code-lint
"""

import os
import subprocess
import tempfile
import time
from concurrent.futures import ThreadPoolExecutor
from pathlib import Path
from statistics import median

import click
from measuring import GAPSCAN, Cost, compile_gapscan, cost_of, typical

from gapscan.repo import Folder

FOLDER = click.Path(exists=True, file_okay=False, resolve_path=True, path_type=Path)
OFFLINE = {"NO_UPDATE_NOTIFIER": "1", "DO_NOT_TRACK": "1", "AGNIX_TELEMETRY": "0"}
MOST_MEBIBYTES = 150

type Costs = dict[str, dict[Path, Cost]]


class Bench:
    def __init__(self, tools: Path, home: str, rounds: int) -> None:
        npm = tools / "node_modules/.bin"
        self.commands: dict[str, tuple[str | Path, ...]] = {
            "gapscan": (*GAPSCAN, "scan"),
            "agnix": (tools / "py/bin/agnix", "--max-files", "0"),  # else it gives up on a large repo
            "AgentShield": (npm / "agentshield", "scan", "--path"),
            "claude-code-lint": (npm / "claudelint", "check-all", "--no-cache", "--cwd"),
        }
        self.environment = os.environ | OFFLINE | {"HOME": home}
        self.rounds = rounds

    def version(self, tool: str) -> str:
        command = GAPSCAN if tool == "gapscan" else self.commands[tool][:1]
        return subprocess.check_output([*command, "--version"], env=self.environment, text=True).split()[-1]

    def scan(self, tool: str, repo: Path) -> Cost:
        return cost_of([*self.commands[tool], repo], self.environment)

    def each_alone(self, repos: list[Path]) -> Costs:
        """The tools take turns, so that a busy moment falls on them all."""
        costs: Costs = {tool: {} for tool in self.commands}
        click.echo("".join(f"{tool:>18}" for tool in costs) + "   (seconds, MiB)")
        for repo in repos:
            rounds = [{tool: self.scan(tool, repo) for tool in costs} for _ in range(self.rounds)]
            for tool in costs:
                costs[tool][repo] = cost = typical(one[tool] for one in rounds)
                click.echo(f"{cost.seconds:12.2f}{cost.mebibytes:6.0f}", nl=False)
            click.echo(f"   {repo.name}")
            if costs["gapscan"][repo].status not in (0, 1):
                raise click.ClickException(f"gapscan could not scan {repo}")
        return costs

    def all_at_once(self, repos: list[Path], cores: int) -> tuple[Cost, float]:
        """The cost of `gapscan report`, and AgentShield's seconds."""
        ours, theirs = [], []
        for _ in range(self.rounds):
            ours.append(cost_of([*GAPSCAN, "report", "--jobs", str(cores), *repos], self.environment))
            start = time.perf_counter()
            with ThreadPoolExecutor(cores) as pool:
                list(pool.map(lambda repo: self.scan("AgentShield", repo), repos))
            theirs.append(time.perf_counter() - start)
        if typical(ours).status:
            raise click.ClickException("gapscan report failed")
        return typical(ours), median(theirs)


def show_goal(what: str, figure: float, most: float) -> None:
    click.echo(f"{what:<58}{figure:7.2f}   at most {most:<4g} {'met' if figure <= most else 'MISSED'}")


def show_ratios(costs: Costs, corpus: list[Path], large: Path) -> None:
    medians = {tool: median(its[repo].seconds for repo in corpus) for tool, its in costs.items()}
    click.echo("".join(f"{seconds:12.2f}      " for seconds in medians.values()) + "   median\n")
    ours = costs["gapscan"]
    show_goal("Median repo, against claude-code-lint", medians["gapscan"] / medians["claude-code-lint"], 1)
    show_goal(f"{large.name}, against agnix", ours[large].seconds / costs["agnix"][large].seconds, 2)
    show_goal("Slowest repo, against the median", max(ours[repo].seconds for repo in corpus) / medians["gapscan"], 10)
    show_goal("Peak memory, MiB", max(cost.mebibytes for cost in ours.values()), MOST_MEBIBYTES)


@click.command(help=__doc__)
@click.argument("repos", nargs=-1, required=True, type=FOLDER)
@click.option("--tools", required=True, type=FOLDER, help="Where the peers are installed.")
@click.option("--large", type=FOLDER, help="A large repo, kept out of the median. Default: the one with most files.")
@click.option("--rounds", default=3, type=click.IntRange(1), help="Each time is the median of so many. Default: 3.")
def main(repos: tuple[Path, ...], tools: Path, large: Path | None, rounds: int) -> None:
    corpus = list(dict.fromkeys(repos))
    large = large or max(corpus, key=lambda repo: len(Folder(repo).paths))
    everything = list(dict.fromkeys([*corpus, large]))
    for repo in everything:
        if (repo / ".claudelint/rules").exists():
            raise click.UsageError(f"claude-code-lint would run the code in {repo}/.claudelint/rules; leave it out")
    cores = os.process_cpu_count() or 1
    compile_gapscan()
    with tempfile.TemporaryDirectory() as home:
        bench = Bench(tools, home, rounds)
        versions = ", ".join(f"{tool} {bench.version(tool)}" for tool in bench.commands)
        click.echo(f"{versions}; {len(corpus)} repos, {cores} cores, rounds: {rounds}\n")
        show_ratios(bench.each_alone(everything), corpus, large)
        ours, theirs = bench.all_at_once(corpus, cores)
    show_goal(f"All repos: report {ours.seconds:.1f} s, against AgentShield {theirs:.1f} s", ours.seconds / theirs, 1)
    show_goal("All repos: peak memory of a worker, MiB", ours.mebibytes, MOST_MEBIBYTES)


if __name__ == "__main__":
    main()
