"""Hostile and broken scripts: nothing is touched, nothing raises, and everything ends."""

import random
from pathlib import Path

import pytest

from gapscan.evaluate import machine, run_shell
from gapscan.evaluate.values import HOLE
from gapscan.evaluate.world import World
from gapscan.model import Evidence


@pytest.fixture(autouse=True)
def small_budget(monkeypatch):
    monkeypatch.setattr(machine, "MOST_STEPS", 20_000)


def test_writes_touch_nothing(only, tmp_path):
    script = f"""echo new > kept; echo x > made; tee '{tmp_path}/outside' < made; sed -i s/new/newer/ kept; cat kept
    mkdir folder; touch folder/file; cp kept copy; chmod +x kept; rm -rf kept"""
    assert only(script, {"kept": "old"}).stdout == "x\nnewer\n"
    assert {path.name: path.read_text() for path in tmp_path.iterdir()} == {"kept": "old"}


def test_neither_real_files_nor_the_real_environment_are_read(only, tmp_path, monkeypatch):
    monkeypatch.setenv("PRIVATE", "value")
    outcome = only(f"cat '{tmp_path}/kept' ../kept; echo \"$PRIVATE\"", {"kept": "text"})
    assert outcome.stdout == f"{HOLE}{HOLE}\n"


@pytest.mark.parametrize(
    "script",
    [
        "while :; do :; done",
        "f() { f | f; }; f",
        "x='eval $x'; eval $x",
        "x=x; echo $((x))",
        "x=a; while :; do x=$x$x; done",
        'a=(1); while :; do a+=("${a[@]}"); done',
        "while :; do printf '%999999s' x; done",
        "echo " + "{a,b}" * 40,
        "seq 999999999",
        "echo a | sed ':a;s/a/aa/g;ba'",
        "awk 'BEGIN { x = 1; while (1) x = x x }'",
        "jq -n 'def f: [., .] | f; f'",
        "jq -n '1" + " | [., .]" * 60 + "'",
        "echo " + "a" * 200 + r"! | grep -P '(a|aa)+\1$'",
        "(" * 20_000,
        "echo " + "$(" * 5000,
        "a" + " | a" * 3000,
        "".join(f"mystery && x{number}=1\n" for number in range(40)),
    ],
    ids=lambda script: script[:30],
)
def test_what_cannot_be_followed_ends_as_unknown(outcomes, script):
    assert None in {outcome.status for outcome in outcomes(f"{script}\nexit 0")}


def test_a_hook_that_never_ends_gets_less_each_time_it_is_asked(repo_of):
    world = World(repo_of({}))
    rounds = [len(run_shell(world, "while :; do tick; done", at=Evidence("hook.sh", 1))[0].commands) for _ in range(3)]
    assert rounds[0] > rounds[1] > rounds[2]


def test_characters_that_crash_the_grammar_never_reach_it(only):
    assert only("true && echo {\U0010fffd").stdout == "{\U0010fffd\n"


SCRAPS = [
    *"\"'`$(){}[]<>|&;\\#!*?-=/,:% \n0é²",
    HOLE,
    "$(",
    "${",
    "((",
    "<<",
    " fi ",
    " done ",
    " esac ",
    "99999999999",
]


def damaged(seed):
    """One of the sample scripts, with pieces cut out, repeated or put in."""
    chance = random.Random(seed)
    samples = "\n\n".join(path.read_text() for path in sorted(Path(__file__).parent.glob("*.txt"))).split("\n\n")
    script = chance.choice(samples)
    for _ in range(chance.randint(1, 3)):
        start = chance.randrange(len(script) + 1)
        end = start + chance.choice((0, 0, 1, 3, 8))
        script = script[:start] + chance.choice(("", script[start:end] * 2, *chance.sample(SCRAPS, 2))) + script[end:]
    return script


def test_damaged_scripts_always_get_an_answer(repo_of):
    world = World(repo_of({"a.txt": "one\n", "src/app.py": ""}))
    for seed in range(500):
        assert run_shell(world, damaged(seed), at=Evidence("hook.sh", 1)), damaged(seed)
