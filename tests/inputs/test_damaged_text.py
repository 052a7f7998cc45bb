"""Working samples with a few tokens changed still give an answer, from each parser and evaluator."""

import re
from fnmatch import fnmatchcase

import pytest
from guarded import GUARDED, WORKFLOW
from hypothesis import HealthCheck, example, given, settings
from hypothesis import strategies as st
from samples import EXAMPLE, TESTS_IN_CI

from gapscan.audit.scanning import Options, Scanner
from gapscan.evaluate import run_argv
from gapscan.evaluate.world import World
from gapscan.model import Evidence
from gapscan.repo import Folder, Patched, Repo, globs
from gapscan.repo.stores import Mode

ODD = [*"(){}[]$\"'\\`|&;<>#%*?!=,.:/-@\n\t ", "", "0", "-1", "1e999", "9" * 5000, "²", "\0", "\U0010fffd", "\\ud800"]
IGNORE_LINES = ["a", "a/", "/a", "b/", "a/*", "a/**", "**/b", "a/**/a", "*b", "{a,b}", "#b", "b ", "!a", "!b/", "!a/b"]
PROGRAMS = {
    "bash -c": 'f() { case "${1:0:2}" in a*) echo $((1 << 3));; esac; }; for n in {1..3}; do f "a$n" | head -n 1; done',
    "jq -r": '.a[1:2] | map(select(. > 1) | tostring | test("^[0-9]+")) | if .[0] then "\\(length)" else empty end',
    "awk": '/a/ && NR == 1 { for (i = 1; i <= NF; i++) printf "%5s", substr($i, 2, 3); n[$1] += 2 } END { exit 2 }',
    "sed -E": "1,3{s/(a)[0-9]{1,2}/\\1&/2;y/a/b/};:x;$!bx",
    "python3 -c": "import re, sys\nprint(f'{2 ** 3:>4}', re.sub('(a)+', r'\\1', sys.stdin.read()[1:5]) * 2)",
    "node -e": "const [a = 1] = 'x y'.split(/\\s+/, 2); console.log(`${a.padStart(4)}`, (1.5).toFixed(2), 1 << 3)",
}
FILES = {
    "CLAUDE.md": GUARDED["CLAUDE.md"] + "- Keep lines under 120 characters.\n\n| Use | Not |\n|-|-|\n| `uv` | `pip` |",
    WORKFLOW: TESTS_IN_CI.format("pytest\n        if: ${{ !contains(fromJSON('[1]'), 2) && format('{0}', 1) > 0 }}"),
    "Makefile": "A := $(word 2,a b) $(B:.o=.c)\nifeq ($(A),b)\nC = $(if $(A),1,2)\nendif\ntest: | b\n\t-pytest $(C) $@",
    "justfile": 'x := env("A", "1") + `echo 2`\n@test a="1" *rest: (lint x)\n  pytest {{a}}\nlint $z:\n  ruff {{z}}',
    "ruff.toml": 'line-length = 120\n[lint]\nselect = ["T20"]\nper-file-ignores = { "a/**" = ["T"] }\n',
}


@st.composite
def damaged(draw, sample):
    tokens = re.findall(r"\w+|.", sample, re.DOTALL)
    edits = st.tuples(st.sampled_from(range(len(tokens))), st.sampled_from(ODD + tokens))
    for position, token in draw(st.lists(edits, min_size=1, max_size=3)):
        tokens[position] = token
    return "".join(tokens)


@pytest.mark.parametrize("command", PROGRAMS)
@given(data=st.data())
def test_a_damaged_program_has_an_outcome(command, data):
    argv = [*command.split(), data.draw(damaged(PROGRAMS[command]))]
    assert run_argv(World(Repo(Folder(EXAMPLE))), argv, at=Evidence("hook", 1), stdin='{"a": [1, 2]}\n')


def faults_in_scanning(files):
    files = FILES | {WORKFLOW: TESTS_IN_CI.format("make test && just test && ruff check")} | files
    store = Patched(Folder(EXAMPLE), {path: (text.encode(), Mode.FILE) for path, text in files.items()})
    return [entry for entry in Scanner(Options()).scan(Repo(store)).not_read if "internal error" in entry.why]


@pytest.mark.parametrize("path", FILES)
@settings(max_examples=8)
@given(data=st.data())
def test_a_damaged_file_is_no_fault_of_gapscans(path, data):
    assert faults_in_scanning({path: data.draw(damaged(FILES[path]))}) == []


def test_a_blank_code_span():
    assert faults_in_scanning({"CLAUDE.md": "Always run `  ` first."}) == []


def joined(pieces, most):
    return st.lists(st.sampled_from(pieces), min_size=1, max_size=most).map("".join)


@settings(max_examples=300)
@given(joined(["*", "*a", "a", "b", "?", "[ab]"], 6), joined("ab", 6))
@example("*a*a", "aaba")
def test_a_glob_that_never_backtracks_agrees_with_fnmatch(pattern, name):
    assert globs.matches(pattern, name) == fnmatchcase(name, pattern)


@settings(suppress_health_check=[HealthCheck.function_scoped_fixture], max_examples=30)
@given(st.lists(st.sampled_from(IGNORE_LINES), max_size=5))
def test_a_plain_folder_ignores_what_git_does(lay_out, git, lines):
    files = dict.fromkeys(["a/a", "a/b/a", "a/b/ab", "ab", "b", "{a,b}"], "") | {".gitignore": "\n".join(lines)}
    root = lay_out(files)
    git("init", "-q", folder=root)
    by_git = git("ls-files", "--others", "--exclude-standard", folder=root).split()
    assert sorted(Folder(lay_out(files, "plain")).paths) == by_git
