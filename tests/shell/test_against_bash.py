"""The evaluator beside real bash and real tools, on scripts that these tests hold or generate."""

import random
import shlex
import shutil
from pathlib import Path

import pytest

from gapscan.evaluate.values import is_known


def scripts_in(name):
    return (Path(__file__).parent / name).read_text().split("\n\n")


@pytest.mark.parametrize("script", scripts_in("language.txt") + scripts_in("tools.txt"), ids=lambda script: script[:40])
def test_the_answer_is_decided_and_is_the_real_one(both_ways, script):
    for tool in ("jq", "awk", "perl", "rev"):
        if f"{tool} " in script and not shutil.which(tool):
            pytest.skip(f"needs {tool}")
    outcomes, real = both_ways(script)
    assert [(outcome.status, outcome.stdout) for outcome in outcomes] == [real]


TEXTS = ["git push -f", "a  b", "", "x.env", "src/a.b.c", "a:b::c", " pad ", "A*", "1", "one\ntwo", "a\\b", "ab|ba"]
GLOBS = ["*", "a*", "*.env", '*" "*', "?", "[a-g]*", "*[!a-z]", '"$y"', "$y", ".*", "*:"]
ATOMS = ["a", "b", ".", "[a-g]", "[^ ]", "[[:space:]]", r"\.", "(a|ab)", "(git|x)", r"\s", r"\w", r"\|", "/", ":"]


class Writer:
    """Writes a random script that changes no file. `expr` is its command that the evaluator does not know."""

    def __init__(self, seed):
        self.random = random.Random(seed)

    def pick(self, *choices):
        choice = self.random.choice(choices)
        return choice() if callable(choice) else choice

    def regex(self):
        pieces = [self.pick(*ATOMS) + self.pick("", "", "*", "+", "?", "{2}") for _ in range(self.pick(1, 2, 3))]
        return shlex.quote(self.pick("", "^", r"\b") + "".join(pieces) + self.pick("", "$"))

    def word(self):
        name, glob = self.pick("x", "y", "1", "none"), self.pick(*GLOBS)
        operator = self.pick("", "", ":-d e", "+s", ",,", ":1:3", f"#{glob}", f"##{glob}", f"%{glob}", f"//{glob}/_")
        expansion = self.pick(f"${{{name}{operator}}}", f"${{{name}{operator}}}", "${list[@]}", "$?", "$((n+=2))")
        return self.pick(f'"{expansion}"', f'"{expansion}"', expansion, shlex.quote(self.pick(*TEXTS)))

    def filter(self):
        return self.pick(
            lambda: f"grep {self.pick('-E', '-Eo', '-Eiv', '-c', '-Ew', '-F')} {self.regex()}",
            lambda: f"sed {self.pick('-E', '')} s,{self.regex()},'<&>',{self.pick('', 'g')}",
            *("tr a-c X", "cut -d: -f2", "head -1", "wc -c", '{ read a b; echo "$b/$a"; cat; }'),
        )

    def condition(self):
        return self.pick("", "", "! ") + self.pick(
            lambda: f"[[ {self.word()} == {self.pick(*GLOBS)} ]]",
            lambda: f"{{ r={self.regex()}; [[ {self.word()} =~ $r ]]; }}",
            lambda: f"[ {self.pick('-n', '-z', 'a =', '1 -lt')} {self.word()} ]",
            lambda: f"echo {self.word()} | {self.filter()}",
            lambda: self.pick("expr 1 >/dev/null", "expr 0 >/dev/null", "y=$(expr 'a b')", "((n > 2))"),
            *("false", "true"),
        )

    def statement(self, depth):
        def body():
            return self.statements(depth - 1)

        simple = [
            lambda: f"printf '[%s]' {self.word()} {self.word()}",
            lambda: f"{self.pick('x', 'y', 'export y')}={self.word()}",
            lambda: f"list+=({self.word()})",
            lambda: self.pick("exit 2", "set -e", "set -u", "set -o pipefail", "IFS=:"),
            self.condition,
        ]
        compound = [
            lambda: f"if {self.condition()}; then {body()}; else {body()}; fi",
            lambda: f"{self.condition()} {self.pick('&&', '||')} {{ {body()}; }}",
            lambda: f"for x in {self.word()} {self.word()}; do {body()}; done",
            lambda: f"case {self.word()} in {self.pick(*GLOBS)}) {body()};; *) {body()};; esac",
            lambda: f"( {body()} ) {self.pick('', '|| echo failed', '| cat')}",
            lambda: f"y=$( {body()} )",
            lambda: f"f{depth}() {{ local x; {body()}; }}; f{depth} {self.word()}",
            lambda: f"while read -r y; do {body()}; done <<< {self.word()}",
        ]
        return self.pick(*simple, *(compound if depth else ()))

    def statements(self, depth):
        return self.pick("; ", "\n").join(self.statement(depth) for _ in range(self.pick(1, 2, 3)))

    def script(self):
        x, y = (shlex.quote(self.pick(*TEXTS)) for _ in range(2))
        return f"x={x} y={y} n=0 list=()\n{self.statements(2)}\n{self.statements(2)}"


def allows(outcome, status, stdout):
    return outcome.status in (None, status) and (outcome.stdout == stdout or not is_known(outcome.stdout))


def test_what_really_happens_is_always_among_the_outcomes(both_ways):
    decided = 0
    for seed in range(200):
        script = Writer(seed).script()
        outcomes, real = both_ways(script)
        assert any(allows(outcome, *real) for outcome in outcomes), script
        decided += [(outcome.status, outcome.stdout) for outcome in outcomes] == [real]
    assert decided > 120
