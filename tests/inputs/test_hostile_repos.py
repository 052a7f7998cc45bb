"""Nothing outside is read, nothing blows up, and what could not be read never lets the gate pass."""

import json
import os

import pytest
from guarded import GUARDED, WORKFLOW, hooks, verdicts
from samples import DOOR, SETTINGS, TESTS_IN_CI

from gapscan.repo import limits

HUGE = "#" * (limits.FILE_BYTES + 1)
LONG_NAMES = {f"{'a' * 200}{number}": "" for number in range(200)}
ALIAS_BOMB = "a0: &a0 [x]\n" + "".join(f"a{n}: &a{n} [{f'*a{n - 1},' * 9}]\n" for n in range(1, 12))
LOCAL = ".claude/settings.local.json"


def link(target):
    return lambda path: path.symlink_to(target)


def hook(path, content, interpreter="bash"):
    settings = json.loads(DOOR[SETTINGS]) | {"hooks": hooks(f"{interpreter} {path}")}
    return {path: content, SETTINGS: json.dumps(settings)}


# The first file of each is the one that cannot be read.
UNREADABLE = {
    "instructions in a FIFO": ({"AGENTS.md": os.mkfifo}, "not a regular file"),
    "huge instructions": ({"AGENTS.md": HUGE}, "4 MiB"),
    "deep quotes": ({"AGENTS.md": ">" * 1000 + " Never"}, "nested"),
    "a link to itself": ({"AGENTS.md": link("AGENTS.md")}, "circle"),
    "a hook in a FIFO": (hook("guard.sh", os.mkfifo), "not a regular file"),
    "a huge sourced script": ({"lib.sh": HUGE} | hook("guard.sh", ". ./lib.sh\n"), "4 MiB"),
    "long shell": (hook("guard.sh", "true\n" * 70_000), "300,000 characters"),
    "long Python": (hook("guard.py", "x=1\n" * 250_001, "python3"), "1,000,000 characters"),
    "long JavaScript": (hook("guard.js", "1;\n" * 400_000, "node"), "1,000,000 characters"),
    "deep settings": ({LOCAL: '{"a":' + "[" * 200 + "]" * 200 + "}"}, "nested"),
    "wide settings": ({LOCAL: '{"a":[' + "0," * 2_000_000 + "0]}"}, "500,000"),
    "an endless string": ({LOCAL: '"' + '\\"' * 200_000}, "not closed"),
    "an alias that holds itself": ({".claude/agents/a.md": "---\nhooks: &a [*a]\n---\nReview.\n"}, "nested"),
    "a huge script in CI": ({"check.sh": HUGE, WORKFLOW: TESTS_IN_CI.format("bash check.sh")}, "4 MiB"),
    "a Makefile in a FIFO": ({"Makefile": os.mkfifo, WORKFLOW: TESTS_IN_CI.format("make")}, "not a regular file"),
    "deep YAML": ({WORKFLOW: "[" * 100_000}, "nesting"),
    "wide YAML": ({WORKFLOW: "a: [" + "0," * 2_000_000 + "0]"}, "500,000"),
    "an alias bomb": ({WORKFLOW: ALIAS_BOMB}, "aliases"),
    "a long step repeated by alias": (
        {WORKFLOW: f"on: push\nx: &s {{run: {'echo a; ' * 20_000}}}\njobs:\n a:\n  steps: [{'*s,' * 50_000}]"},
        "aliases",
    ),
}
HARMLESS = {
    "an import cycle": {"CLAUDE.md": DOOR["CLAUDE.md"] + "\n@a.md\n", "a.md": "@b.md\n", "b.md": "@a.md @CLAUDE.md\n"},
    "a folder that links to its parent": {".claude/rules/up": link("..")},
    "jobs that call their own workflow": {
        WORKFLOW: "on: [push, workflow_call]\njobs:\n" + "".join(f" j{n}:\n  uses: ./{WORKFLOW}\n" for n in range(40))
    },
    "tasks that run themselves": {
        WORKFLOW: TESTS_IN_CI.format("just a; npm run a; make a"),
        "justfile": 'import "justfile"\na: a\n  just a\n',
        "package.json": '{"scripts": {"a": "npm run a && npm run a"}}',
        "Makefile": "include Makefile\na: a\n\t$(MAKE) a; $(MAKE) a\n",
    },
    "many merges": {WORKFLOW: "a:\n" + "".join(f"  <<: {{k{n}: 1}}\n" for n in range(30_000))},
    "one long TOML list": {"pyproject.toml": "a = [" + "".join(f'"{n}\\t",' for n in range(100_000)) + "]"},
    "high code points after a brace": hook("guard.sh", "echo {\U000e0100 ${\U0010fffd\n"),
    "an unfinished pipeline": hook("guard.sh", "a | " * 3000),
    "deep indentation": hook("guard.py", "".join(" " * n + "if 1:\n" for n in range(520)) + '"s"\n', "python3"),
    "deep operators": hook("guard.py", "-" * 200_000 + "1", "python3"),
    "deep brackets": hook("guard.js", "(" * 50_000 + "1" + ")" * 50_000, "node"),
    "a regex that backtracks": hook("guard.sh", 'printf "%05000d" 0 | grep -E "^(0|00)+(0*)*\\1x" && exit 2'),
    "a regex that unrolls": hook("guard.sh", "grep -E '((a{1000}){1000}){1000}' && exit 2"),
    "stars in .gitignore": {".gitignore": ("*a" * 30 + "*[bc]\n") * 50} | LONG_NAMES,
    "stars in a glob": {"gapscan.toml": f'include = ["{"*?" * 30}[bc]", "{"**?" * 30}[bc]"]'} | LONG_NAMES,
    "braces in a glob": {"gapscan.toml": f'include = ["{"{a,b}" * 100_000}", "{{{"," * 200_000}"]'},
    "a path of many folders": {"gapscan.toml": 'exclude = ["b/"]', "a/" * 400 + "AGENTS.md": ""}
    | hook("a/" * 400 + "guard.sh", f"cat {'a/' * 3000}x"),
    "escapes in a name": {"x\n\x1b[2J/CLAUDE.md": "About.\n"},
    "piled accents": {"AGENTS.md": "a" + "\u0301\u0316" * 200_000},
}


@pytest.mark.parametrize("case", UNREADABLE)
def test_what_cannot_be_read_is_named_and_the_rest_is_scanned(capped, lay_out, case):
    files, cause = UNREADABLE[case]
    report = capped(lay_out(DOOR | files))
    (entry,) = report["not_read"]
    assert (entry["path"], entry["vital"]) == (next(iter(files)), True)
    assert cause in entry["why"]
    assert (verdicts(report), report["gate"]["passed"]) == (["door"], False)


@pytest.mark.parametrize("case", HARMLESS)
def test_what_could_blow_up_does_not(capped, lay_out, case):
    assert verdicts(capped(lay_out(DOOR | HARMLESS[case]))) == ["door"]


@pytest.mark.parametrize(
    "path",
    ["CLAUDE.md", SETTINGS, ".claude", "hooks/push.sh", WORKFLOW, ".github", ".pre-commit-config.yaml", ".husky"],
)
def test_a_link_out_of_the_repo_is_named_and_not_followed(reported, lay_out, path):
    whole = GUARDED | {".husky/pre-commit": "pytest\n"}
    outside = lay_out(whole, "outside")
    inside = {name: text for name, text in whole.items() if not f"{name}/".startswith(f"{path}/")}
    report = reported(inside | {path: link(outside / path)})
    assert [(entry["path"], entry["vital"]) for entry in report["not_read"]] == [(path, True)]
    assert not report["gate"]["passed"]


def test_an_import_does_not_lead_out_of_the_repo(reported, lay_out):
    outside = lay_out(DOOR, "outside") / "CLAUDE.md"
    report = reported({"CLAUDE.md": f"@../outside/CLAUDE.md @{outside} @linked.md\n", "linked.md": link(outside)})
    assert (report["rules"], [entry["path"] for entry in report["not_read"]]) == ([], ["linked.md"])


def test_git_config_cannot_swap_the_folder(capped, git, lay_out):
    root = lay_out(DOOR)
    git("init", "-q", folder=root)
    git("config", "core.worktree", str(lay_out({"README.md": ""}, "outside")), folder=root)
    assert verdicts(capped(root)) == ["door"]


def test_a_git_that_never_answers_is_done_without(capped, lay_out):
    broken = {".git/HEAD": "ref: refs/heads/main\n", ".git/refs/x": "", ".git/objects/x": "", ".git/config": os.mkfifo}
    impatient = "from gapscan.repo import limits; limits.GIT_SECONDS = 0.2"
    assert verdicts(capped(lay_out(DOOR | broken), impatient)) == ["door"]


STALLING_GRAMMAR = """
import ast
from gapscan import crashes
crashes.PARSE_SECONDS, real = 0.2, ast.parse
ast.parse = lambda text, *rest, **options: sum(range(1 << 60)) if "POISON" in text else real(text, *rest, **options)
"""


def test_a_grammar_that_stalls_costs_only_that_file(capped, lay_out):
    report = capped(lay_out(DOOR | hook("guard.py", "POISON = 1\n", "python3")), STALLING_GRAMMAR)
    assert report["not_read"] == [{"path": "guard.py", "why": "it crashes or stalls the parser", "vital": True}]
    assert verdicts(report) == ["door"]
