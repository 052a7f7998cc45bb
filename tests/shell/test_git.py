import pytest

from gapscan.evaluate import run_shell
from gapscan.evaluate.programs.grep import MOST_FILES
from gapscan.evaluate.values import HOLE
from gapscan.evaluate.world import ROOT, World
from gapscan.model import Evidence


@pytest.fixture
def staged(repo_of):
    """Run a script with one new and one changed file staged on main."""

    def run(script, more=None):
        repo = repo_of({"README.md": "old\n", "src/app.py": "pass\n", **(more or {})})
        files = {f"{ROOT}/src/new.py": "print(1)\n", f"{ROOT}/README.md": "old\nnew\n"}
        world = World(repo, "main", files, ("src/new.py", "README.md"))
        (outcome,) = run_shell(world, script, at=Evidence("hook.sh", 1))
        return outcome.status, outcome.stdout

    return run


@pytest.mark.parametrize(
    ("script", "status", "output"),
    [
        ("git branch --show-current; git rev-parse --abbrev-ref HEAD", 0, "main\nmain\n"),
        ("git symbolic-ref HEAD; git -C src symbolic-ref -q --short HEAD", 0, "refs/heads/main\nmain\n"),
        ("git rev-parse --show-toplevel --git-dir", 0, f"{ROOT}\n.git\n"),
        ("git rev-parse -q --verify MERGE_HEAD", 1, ""),
        ("git diff --cached --name-only", 0, "README.md\nsrc/new.py\n"),
        ("git diff --staged --name-status --diff-filter=A", 0, "A\tsrc/new.py\n"),
        ("git diff --cached --name-only --diff-filter=d -- '*.md'", 0, "README.md\n"),
        ("git diff --cached --name-only -- . ':!src'", 0, "README.md\n"),
        ("git diff --cached -U0 | grep '^+[^+]'", 0, "+new\n+print(1)\n"),
        ("git diff --cached --quiet -- docs", 0, ""),
        ("git diff --cached --quiet", 1, ""),
        ("git status --porcelain", 0, "M  README.md\nA  src/new.py\n"),
        ("git show :README.md; git show HEAD:README.md", 0, "old\nnew\nold\n"),
        ("git cat-file -e HEAD:src/new.py", 128, ""),
        ("cd src; git ls-files '*.py'", 0, "app.py\nnew.py\n"),
        ("git grep -n --cached 'print(' -- src", 0, "src/new.py:1:print(1)\n"),
        ("git grep -q absent", 1, ""),
        ("grep -rl print .; find src -name 'n*'", 0, "./src/new.py\nsrc/new.py\n"),
        ("git push", None, HOLE),
    ],
)
def test_answers_come_from_the_world(staged, script, status, output):
    assert staged(script) == (status, output)


def test_changes_that_are_not_given_are_unknown(only):
    assert only("git diff --cached --name-only").stdout == HOLE


def test_a_large_search_finds_the_new_file_and_claims_nothing_of_the_rest(staged):
    many = {f"lib/{number}.py": "" for number in range(MOST_FILES)}
    assert staged("grep -rq print .", many)[0] == 0
    assert staged("grep -rq absent .", many)[0] is None
