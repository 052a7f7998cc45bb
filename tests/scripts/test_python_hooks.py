import json

import pytest

GUARD = """
    import json, re, sys
    BANNED = [
        (r"rm\\s+-rf", "no deleting"),
        (r"push.*--force", "no force"),
    ]
    def main():
        command = json.load(sys.stdin)["tool_input"]["command"]
        for pattern, reason in BANNED:
            if re.search(pattern, command):
                print(reason, file=sys.stderr)
                return 2
        return 0
    sys.exit(main())
"""


def event(command):
    return json.dumps({"tool_input": {"command": command}})


def test_the_trace_names_the_pattern_the_message_and_the_line_that_chose_the_status(outcome):
    refusal = outcome({"guard.py": GUARD}, "python3", "guard.py", stdin=event("git push --force"))
    assert (refusal.status, refusal.stderr) == (2, "no force\n")
    assert [(step.path, step.line, step.note) for step in refusal.trace] == [
        ("guard.py", 4, "matches `push.*--force`"),
        ("guard.py", 10, "reports `no force`"),
        ("guard.py", 11, "exits with 2"),
    ]
    assert outcome({"guard.py": GUARD}, "python3", "guard.py", stdin=event("git push")).status == 0


@pytest.mark.parametrize(
    ("files", "status", "place", "problem"),
    [
        ({}, 2, ("settings.json", 7), "guard.py does not exist"),
        ({"guard.py": "pass\nif True\n"}, 1, ("guard.py", 2), "SyntaxError"),
        (
            {"guard.py": "import rules\nrules.check()", "rules.py": "def check():\n    {}['a']"},
            1,
            ("rules.py", 2),
            "KeyError",
        ),
        ({"guard.py": "pass\nsys.exit(2)"}, 1, ("guard.py", 2), "NameError"),
        ({"guard.py": "from . import rules"}, 1, ("guard.py", 1), "ImportError"),
    ],
)
def test_a_crash_has_its_real_status_and_place(outcome, files, status, place, problem):
    crashed = outcome(files, "python3", "-u", "guard.py")
    assert (crashed.status, (crashed.crash.path, crashed.crash.line)) == (status, place)
    assert problem in crashed.crash.note


@pytest.mark.parametrize(
    ("source", "status"),
    [
        ("raise SystemExit", 0),
        ("exit('no')", 1),
        ("exit(-1)", 255),
        ("f = open('guard.py', 'r+')\nf.read()\nf.seek(0)\nf.write('x')\nf.truncate()\nexit(2)", 2),
        ("import codecs, sys\nsys.stdout = codecs.getwriter('utf-8')(sys.stdout.buffer)\nprint()\nexit(2)", 2),
        ("next('not an iterator')", 1),
        ("import os\ntry:\n    os._exit(2)\nfinally:\n    exit(0)", 2),
        ("try:\n    exit(2)\nexcept:\n    pass", 0),
        ("import asyncio\nasync def two(): return 2\nasync def main(): exit(await two())\nasyncio.run(main())", 2),
        ("import subprocess\ntry:\n    subprocess.run(['./absent'])\nexcept FileNotFoundError:\n    exit(3)", 3),
        ("import os\nos.execvp('sh', ['sh', '-c', 'exit 4'])", 4),
        ("import argparse\np = argparse.ArgumentParser()\np.add_argument('file')\np.parse_args()", 2),
    ],
)
def test_ways_to_end(statuses, source, status):
    assert statuses("guard.py", source) == {status}


def test_local_modules_and_data_files_are_followed(statuses):
    source = """
        import importlib.util, sys, yaml
        from pathlib import Path
        ROOT = Path(__file__).resolve().parents[1]
        sys.path.insert(0, str(ROOT / "src"))
        from policy.checks import BASE
        spec = importlib.util.spec_from_file_location("extra", ROOT / "more-rules.py")
        extra = importlib.util.module_from_spec(spec)
        spec.loader.exec_module(extra)
        sys.exit(BASE + extra.MORE + yaml.safe_load((ROOT / "limits.yml").read_text())["most"])
    """
    files = {
        "src/policy/__init__.py": "ONE = 1",
        "src/policy/checks.py": "from . import ONE\nBASE = ONE",
        "more-rules.py": "MORE = 2",
        "limits.yml": "most: 4",
    }
    assert statuses("hooks/guard.py", source, files) == {7}


def test_a_module_of_the_repo_runs_with_dash_m_and_any_other_is_only_listed(outcome):
    files = {"tool/__init__.py": "", "tool/__main__.py": "import sys\nsys.exit(len(sys.argv))"}
    assert outcome(files, "python3", "-m", "tool", "a").status == 2
    other = outcome(files, "python3", "-m", "pytest")
    assert (other.status, other.commands) == (None, (("python3", "-m", "pytest"),))


def test_inline_code_points_at_the_command_that_holds_it(outcome):
    ended = outcome({}, "python3", "-c", "import sys\n\nsys.exit(int(sys.argv[1]))", "2")
    assert (ended.status, [(step.path, step.line) for step in ended.trace]) == (2, [("settings.json", 7)])


def test_input_looked_for_in_the_wrong_place_is_recorded(outcome):
    source = "import os, sys\nos.getenv('SET')\nos.environ.get('TOOL_INPUT')\nsys.argv[1]"
    assert outcome({"guard.py": source}, "python3", "guard.py", env={"SET": "1"}).unset == {"TOOL_INPUT", "1"}


def test_an_unknown_value_in_a_refusal_leaves_it_readable(outcome):
    source = """
        import datetime, json, logging
        logging.getLogger("guard").info("at %s", now := datetime.datetime.now())
        print(json.dumps({"decision": "block", "reason": f"at {now:%H}", "time": now.timestamp()}))
    """
    assert json.loads(outcome({"guard.py": source}, "python3", "guard.py").stdout)["decision"] == "block"


LISTED = "import subprocess, sys\nnames = subprocess.run(['lister'], capture_output=True, text=True).stdout.split()\n"


@pytest.mark.parametrize(
    ("source", "expected"),
    [
        ("import time\nexit(2 if time.time() > 5 else 0)", {0, 2}),
        ("import os\nexit(0 if os.path.exists(os.path.expanduser('~/.bypass')) else 2)", {0, 2}),
        ("import subprocess\nsubprocess.run(['linter'], check=True)\nexit(2)", {1, 2}),
        (
            "import urllib.request\ntry:\n    urllib.request.urlopen('x')\nexcept Exception:\n    exit(0)\nexit(2)",
            {0, 2},
        ),
        (LISTED + "count = 0\nfor name in names:\n    count += 1\nexit(2 if count > 5 else 0)", {0, 2}),
        (LISTED + "def check(name): sys.exit(2)\n[check(name) for name in names]", {0, 2}),
        (LISTED + "print([name.strip() for name in names])\nexit(2)", {2}),
        ("import hooklib\nhooklib.block()", {None}),
        ("import sys\nsys.excepthook = lambda *_: sys.exit(2)\n1 / 0", {None}),
        ("import hooklib\nexit(2)", {2}),
    ],
)
def test_what_cannot_be_known_gives_every_answer_that_it_could(statuses, source, expected):
    assert statuses("guard.py", source) == expected


def test_syntax_of_a_newer_python_is_not_called_a_crash(statuses):
    assert statuses("guard.py", 'type Name = str\nprint(f"{"a"}")') <= {0, None}
