"""The evaluators against the real interpreters, on scripts that these tests write."""

import json
import random
import re
import shutil
import sys
from pathlib import Path

import pytest

from gapscan.evaluate import run_argv
from gapscan.evaluate.values import is_known
from gapscan.evaluate.world import World
from gapscan.model import Evidence

SAMPLES = Path(__file__).parent / "samples"
INTERPRETERS = {".js": ("node", shutil.which("node")), ".py": ("python3", sys.executable)}


@pytest.fixture
def compare(outcome, really):
    def run(name, source):
        modelled, real = INTERPRETERS[Path(name).suffix]
        if real is None:
            pytest.skip(f"{modelled} is not installed")
        predicted = outcome({name: source}, modelled, name)
        status, stdout = really(real, name)
        assert predicted.stdout.splitlines() == stdout.splitlines(), predicted.crash
        assert predicted.status == status
        assert stdout

    return run


@pytest.mark.parametrize("sample", sorted(path.name for path in SAMPLES.glob("*.*")))
def test_a_sample_prints_what_it_really_prints(compare, sample):
    compare(sample.removesuffix(".txt"), (SAMPLES / sample).read_text(encoding="utf-8"))


TEXTS = ["", "git push -f", " a,b;c ", "A/b.c", "../.env", "rm -rf 'x y'", "10", "a\nb", "-"]
PATTERNS = [r"\s+", "^git", r"(\w)(\W)?", r"\.(env|c)$", "[^a-z]*", r"\bp(?=u)", "a|"]
ATOMS = {"T": [json.dumps(text) for text in TEXTS], "N": ["0", "1", "2", "(-1)", "7"], "P": PATTERNS}

# T is text, N a number, B a condition, L a list of text, P a pattern, and A anything, so that some snippets fail.
PYTHON = {
    "T": """$T.strip() ; $T.lower() ; $T[$N:$N] ; $T[$N] ; ($T + $T) ; $T.join($L) ; $L[$N] ; $T.replace($T, $T)
        ; str($A) ; ($T if $B else $T) ; re.sub(r'$P', $T, $T) ; os.path.basename($T) ; os.path.join($T, $T)
        ; ($A or $T) ; ($T * $N) ; ('%s-%r' % ($A, $A)) ; '{}{:>4}'.format($A, $N) ; json.dumps($A) ; Path($T).suffix
        ; str(Path($T).parent / $T) ; {$T: $T}.get($T, $T) ; max($L) ; $T.partition($T)[$N] ; os.path.normpath($T)
        ; $T.rstrip($T)""",
    "N": """len($A) ; $T.find($T) ; ($N + $N) ; ($N // $N) ; ($N % $N) ; int($A) ; $L.index($T) ; $L.count($T)
        ; min($N, $N)""",
    "B": """($T in $T) ; ($A in $L) ; ($A == $A) ; ($A < $A) ; (not $A) ; ($B and $B) ; $T.startswith(($T, $T))
        ; ($A is None) ; bool(re.search(r'$P', $T)) ; any(w.endswith($T) for w in $L)
        ; fnmatch.fnmatch($T, '*' + $T) ; $T.isdigit() ; (set($L) <= set($L)) ; isinstance($A, (str, int))
        ; Path($T).is_relative_to($T)""",
    "L": """$T.split() ; $T.split($T, $N) ; shlex.split($T) ; sorted($L, reverse=$B) ; $L[$N:] ; ($L + $L) ; [$T, *$L]
        ; [w.upper() for w in $L if $B] ; re.split(r'$P', $T) ; re.findall(r'$P', $T) ; list(Path($T).parts)
        ; list($A)""",
    "A": "$T ; $N ; $B ; $L ; None",
}
JAVASCRIPT = {
    "T": """$T.trim() ; $T.toUpperCase() ; $T.slice($N, $N) ; $T.substring($N, $N) ; $T[$N] ; ($T + $A) ; $L.join($T)
        ; $L.at($N) ; $T.replace(/$P/, $T) ; $T.replace(/$P/g, '<$&$1>') ; $T.replaceAll($T, $T) ; String($A)
        ; ($B ? $T : $T) ; ($A ?? $T) ; ($A || $T) ; path.basename($T) ; path.join($T, $T) ; path.dirname($T)
        ; path.extname($T) ; JSON.stringify($A) ; (typeof $A) ; $T.match(/$P/)?.[$N] ; $T.padEnd($N, $T)
        ; $T.substr($N, $N) ; ({ [$T]: $T })[$T]""",
    "N": """$A.length ; $T.indexOf($T, $N) ; ($A - $A) ; ($N % $N) ; Number($A) ; parseInt($T) ; $L.indexOf($T)
        ; ($N | $A) ; $T.search(/$P/) ; $T.lastIndexOf($T) ; Math.max($N, $N) ; $L.findIndex((w) => w === $T)""",
    "B": """$T.includes($T) ; $L.includes($A) ; ($A == $A) ; ($A === $A) ; ($A < $A) ; (!$A) ; ($B && $B)
        ; /$P/i.test($A) ; $T.startsWith($T, $N) ; $L.some((w) => w.endsWith($T)) ; new Set($L).has($T)
        ; Array.isArray($A)""",
    "L": """$T.split($T) ; $T.split(/$P/) ; [...$L].sort() ; $L.slice($N) ; $L.concat($A) ; [$T, ...$L]
        ; $L.filter(Boolean) ; $L.map((w, n) => w + n) ; ($T.match(/$P/g) ?? []) ; $L.splice($N, $N)
        ; Object.keys($A) ; Array.from($T)""",
    "A": "$T ; ($N) ; $B ; $L ; null ; undefined",
}
PROGRAMS = {
    ".py": (
        PYTHON,
        "import fnmatch, json, os, re, shlex\nfrom pathlib import Path\n",
        "try:\n    print(repr({}))\nexcept Exception as error:\n    print(type(error).__name__)\n",
    ),
    ".js": (
        JAVASCRIPT,
        "const path = require('path');\n",
        "try {{ console.log(JSON.stringify([{}])); }} catch (error) {{ console.log(error.name); }}\n",
    ),
}


def generated(chance, grammar, kind, depth):
    if kind == "P" or (kind in ATOMS and depth <= 0):
        return chance.choice(ATOMS[kind])
    choices = [choice.strip() for choice in grammar[kind].split(" ; ")]
    template = chance.choice(choices if depth > 0 or kind == "A" else choices[:1])
    return re.sub(
        r"\$([A-Z])", lambda slot: generated(chance, grammar, slot[1], depth - chance.choice((1, 2))), template
    )


@pytest.mark.parametrize("seed", [1, 2])
@pytest.mark.parametrize("suffix", sorted(PROGRAMS))
def test_a_decided_answer_on_a_generated_script_is_never_different(repo_of, really, suffix, seed):
    (grammar, header, statement), (modelled, real) = PROGRAMS[suffix], INTERPRETERS[suffix]
    if real is None:
        pytest.skip(f"{modelled} is not installed")
    chance = random.Random(seed)
    snippets = [statement.format(generated(chance, grammar, chance.choice("TNBL"), 3)) for _ in range(300)]
    world = World(repo_of({f"all{suffix}": header + "".join(snippets)}))
    decided = 0
    for snippet, line in zip(snippets, really(real, f"all{suffix}")[1].splitlines(), strict=True):
        (outcome,) = run_argv(world, [modelled], at=Evidence("test", 1, ""), stdin=header + snippet)
        if outcome.status is not None and is_known(outcome.stdout):
            assert outcome.stdout == f"{line}\n", snippet
            decided += 1
    assert decided > len(snippets) * 0.95
