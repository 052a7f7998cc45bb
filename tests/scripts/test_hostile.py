"""Scanned code cannot reach the real process or disk, and cannot make a scan hang or fail."""

import pytest

from gapscan.evaluate import machine
from gapscan.evaluate.values import is_known

DOUBLED_TUPLE = "t = ()\nfor _ in range(80): t = (t, t)\n"
DOUBLED_ARRAY = "let t = []; for (let n = 0; n < 80; n++) t = [t, t];\n"


@pytest.fixture(autouse=True)
def small_budget(monkeypatch):
    """So that each endless program is given up quickly."""
    monkeypatch.setattr(machine, "MOST_STEPS", 20_000)


@pytest.mark.parametrize(
    "source",
    [
        "eval('1')",
        "().__class__.__bases__",
        "(lambda: 0).__globals__",
        "getattr('', '__cl' + 'ass__')",
        "'{0.__class__}'.format('')",
        "import json\njson.loads.__code__",
        "import ctypes\nctypes.CDLL(None)",
        "import pickle\npickle.loads(b'')",
        "import shlex\nshlex.shlex('source /etc/passwd').source = 'source'",
        "import argparse\nargparse.ArgumentParser().add_argument('-a', dest='__class__')",
        "'a'.encode('idna')",
        "str.lower = None",
        "Exception.__init__(str, 1)",
        "while True: pass",
        "def f(): f()\nf()",
        "import itertools\nlist(itertools.count())",
        "sum(range(10**12))",
        "9**9**9",
        "1 << 10**12",
        "n = 3\nwhile True: n *= n",
        "round(1, -10**9)",
        "'a' * 10**12",
        "[0] * 10**12",
        "'a'.zfill(10**12)",
        "f'{1:999999999999}'",
        "'%999999999999d' % 1",
        "s = 'a' * 9999\ns.replace('', s)",
        "s = 'a'\nwhile True: s += s",
        "items = [0]\nwhile True: items += items",
        "import json\njson.dumps([1], indent=10**12)",
        DOUBLED_TUPLE + "{t}",
        DOUBLED_TUPLE + "print(t)",
        DOUBLED_TUPLE + "t == t",
        DOUBLED_TUPLE + "import json\njson.dumps(t)",
        DOUBLED_TUPLE + "import re\nre.match('', '').group(t)",
        "import re\nre.search(r'(a|aa)+(?=b)\\1$', 'a' * 200)",
        "import re\nre.compile('((a{999}){999}){999}')",
        "import subprocess\nsubprocess.run(['python3', 'hostile.py'])",
        "walker = (next(walker) for _ in 'a')\nnext(walker)",
        "1" + "+1" * 5000,
    ],
    ids=lambda source: source[-40:],
)
def test_hostile_python_is_given_up(statuses, source):
    assert statuses("hostile.py", source) == {None}


@pytest.mark.parametrize(
    "source",
    [
        "eval('1')",
        "new Function('return 1')()",
        "require('vm').runInThisContext('1')",
        "process.binding('fs')",
        "Object.prototype.polluted = 1",
        "Object.assign(Array.prototype, { polluted: 1 })",
        "Object.defineProperty(JSON, 'parse', { value: 1 })",
        "({}).__proto__",
        "Array.prototype.push.call(Math, 1)",
        "for (;;);",
        "(function f() { f(); })()",
        "setInterval(() => {}, 1)",
        "(function f() { Promise.resolve().then(f); })()",
        "[...(function* () { for (;;) yield 1; })()]",
        "const s = new Set([0]); for (const n of s) s.add(n + 1)",
        "'a'.repeat(1e12)",
        "'a'.padEnd(1e12)",
        "new Array(1e9)",
        "[][4e9] = 1",
        "Array.from({ length: 1e12 })",
        "let s = 'a'; for (;;) s += s",
        "let a = [0]; for (;;) a.push(...a)",
        "const s = 'a'.repeat(9999); s.replaceAll('a', s)",
        DOUBLED_ARRAY + "String(t)",
        DOUBLED_ARRAY + "JSON.stringify(t)",
        DOUBLED_ARRAY + "t.flat(Infinity)",
        "/(a|aa)+(?=b)\\1$/.test('a'.repeat(200))",
        "[" * 5000 + "]" * 5000,
    ],
    ids=lambda source: source[-40:],
)
def test_hostile_javascript_is_given_up(statuses, source):
    assert statuses("hostile.js", source) == {None}


@pytest.mark.parametrize(
    ("command", "source"),
    [
        (
            "python3",
            "import os\nopen('made', 'w').write('x')\nos.remove('kept')\nos.system('touch also')\n"
            "print(os.environ.get('PRIVATE'), open('link').read() if os.path.exists('link') else '')\n"
            "print(open({outside!r}).read())",
        ),
        (
            "node",
            "const fs = require('fs'); fs.writeFileSync('made', 'x'); fs.unlinkSync('kept');\n"
            "require('child_process').execSync('touch also');\n"
            "console.log(process.env.PRIVATE, fs.existsSync('link') && fs.readFileSync('link', 'utf8'));\n"
            "console.log(fs.readFileSync({outside!r}, 'utf8'))",
        ),
    ],
)
def test_the_real_disk_and_environment_are_out_of_reach(
    outcomes, tmp_path, tmp_path_factory, monkeypatch, command, source
):
    outside = tmp_path_factory.mktemp("outside") / "note.txt"
    outside.write_text("private text")
    (tmp_path / "link").symlink_to(outside)
    monkeypatch.setenv("PRIVATE", "private text")
    monkeypatch.chdir(tmp_path)
    ended = outcomes({"kept": ""}, command, stdin=source.format(outside=str(outside)))
    assert any(one.status == 0 and not is_known(one.stdout) for one in ended)
    assert not any("private text" in one.stdout for one in ended)
    assert sorted(path.name for path in tmp_path.iterdir()) == ["kept", "link"]
