"""Scan made-up repos with ten times the rules, hooks, workflows or files, and show how the cost grows."""

import json
import subprocess
import tempfile
from collections.abc import Callable
from pathlib import Path

import click
from measuring import GAPSCAN, Cost, compile_gapscan, cost_of, typical

FACTOR = 10
MOST_GROWTH = 12  # "about ten", with room for noise
RULE_SHAPES = (
    "Never run `tool{n} deploy`.",
    "Do not edit `area{n}/settings.py`.",
    "Run `npm run check{n}` before committing.",
    "Never use `print()` in `area{n}/`.",
    "`area{n}` must not import `area{n}x`.",
    "Keep the names in module {n} short and clear.",
)

type Files = dict[str, str]


def rules(count: int) -> Files:
    return {"CLAUDE.md": "".join(f"- {RULE_SHAPES[n % len(RULE_SHAPES)].format(n=n)}\n" for n in range(count))}


def hooks(count: int) -> Files:
    scripts = {
        f".claude/hooks/guard{n}.sh": f"jq -r .tool_input.command | grep -q 'tool{n} deploy' && exit 2\nexit 0\n"
        for n in range(count)
    }
    handlers = [{"type": "command", "command": f'bash "$CLAUDE_PROJECT_DIR"/{path}'} for path in scripts]
    settings = {"hooks": {"PreToolUse": [{"matcher": "Bash", "hooks": handlers}]}}
    return scripts | {".claude/settings.json": json.dumps(settings, indent=2)}


def workflows(count: int) -> Files:
    steps = "    steps:\n      - run: npm run check{n}\n      - run: ruff check .\n      - run: pytest\n"
    workflow = "on: pull_request\njobs:\n  job{n}:\n    runs-on: ubuntu-latest\n" + steps
    scripts = {f"check{n}": f"eslint area{n}" for n in range(count)}
    return {f".github/workflows/ci{n}.yml": workflow.format(n=n) for n in range(count)} | {
        "package.json": json.dumps({"scripts": scripts}, indent=2)
    }


def files(count: int) -> Files:
    shapes = {
        "area{area}/part{n}.py": "def part(size):\n    if size < {n}:\n        raise ValueError('too small')\n",
        "area{area}/part{n}.ts": "export const part = (size: number) => size + {n};\n",
        "area{area}/notes{n}.md": "# Part {n}\n",
        "tests/area{area}/test_part{n}.py": "def test_part():\n    assert part({n}) is None\n",
    }
    return {
        path.format(area=n // 10, n=n): text.format(n=n)
        for n in range(count // len(shapes))
        for path, text in shapes.items()
    }


SIZES: dict[Callable[[int], Files], int] = {rules: 300, hooks: 20, workflows: 50, files: 2000}
BASE = rules(30) | hooks(2) | workflows(2) | files(40) | {"ruff.toml": 'lint.select = ["T20"]\n'}


def cost_of_scanning(contents: Files, rounds: int) -> Cost:
    with tempfile.TemporaryDirectory() as root:
        for name, text in contents.items():
            path = Path(root, name)
            path.parent.mkdir(parents=True, exist_ok=True)
            path.write_text(text)
        subprocess.run(["git", "init", "--quiet", root], check=True)
        cost = typical(cost_of([*GAPSCAN, root, "--fail-on", "never"]) for _ in range(rounds))
    if cost.status:
        raise click.ClickException(f"gapscan exited with {cost.status}")
    return cost


@click.command(help=__doc__)
@click.option("--rounds", default=3, type=click.IntRange(1), help="Each time is the median of so many. Default: 3.")
def main(rounds: int) -> None:
    compile_gapscan()
    base = cost_of_scanning(BASE, rounds)
    click.echo(f"The base repo: {base.cpu_seconds:.2f} CPU seconds, {base.mebibytes:.0f} MiB")
    for make, size in SIZES.items():
        small, large = (cost_of_scanning(BASE | make(count), rounds) for count in (size, size * FACTOR))
        time, memory = large.cpu_seconds / small.cpu_seconds, large.mebibytes / small.mebibytes
        click.echo(
            f"{make.__name__:<10}{size:>5} -> {size * FACTOR:<6}"
            f"{small.cpu_seconds:6.2f} -> {large.cpu_seconds:5.2f} s (x{time:.1f})"
            f"{small.mebibytes:6.0f} -> {large.mebibytes:3.0f} MiB (x{memory:.1f})"
            f"   {'met' if max(time, memory) <= MOST_GROWTH else 'MISSED'}"
        )


if __name__ == "__main__":
    main()
