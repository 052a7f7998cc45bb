"""Gates only tighten, and evidence must exist."""

import pytest

from gapscan.model import InstructionFile, Rule, Verdict

PY = "import sys, yaml\nplan = yaml.safe_load(open('plan.yaml'))\n"
JS = "const plan = yaml.load(fs.readFileSync('plan.yaml'))\n"
GO = (
    'type Plan struct {\n\tNeedsReview bool `yaml:"needs_review"`\n}\n'
    'func main() {\n\tmust(yaml.Unmarshal(read("plan.yaml"), &plan))\n%s\n}'
)
PLAN = {"plan.yaml": "needs_review: true\n"}


def rule(text):
    return Rule("id", InstructionFile("AGENTS.md", ()), 1, 1, text)


@pytest.mark.parametrize(
    "code",
    [
        {"go.py": PY + "if plan['needs_review'] and not signed():\n    sys.exit('unsigned')"},
        {"go.py": PY + "wanted = plan.get('needs_review', True)\nif wanted:\n    wait_for_review()"},
        {"go.py": PY + "def gate():\n    if not plan['needs_review']:\n        return\n    raise Unsigned()"},
        {"go.py": PY + "class Plan(BaseModel):\n    needs_review: bool\nif Plan(**plan).needs_review:\n    input()"},
        {"go.js": JS + "const { needs_review } = plan\nif (needs_review !== false && !signed) process.exit(1)"},
        {"go.go": GO % '\tif plan.NeedsReview && !signed() {\n\t\tlog.Fatal("unsigned")\n\t}'},
    ],
)
def test_a_key_that_switches_off_its_own_review(found, code):
    assert found(PLAN | code, "self-waiver") == [("key", "needs_review")]


TIGHTENING = [
    {"go.py": PY + "if not plan['needs_review']:\n    raise ValueError\nif plan['needs_review']:\n    input()"},
    {"go.py": PY + "assert plan['needs_review'] is True"},
    {
        "go.py": PY
        + "class Plan(BaseModel):\n    needs_review: Literal[True]\nif Plan(**plan).needs_review:\n    input()"
    },
    {
        "go.py": PY + "class Plan(BaseModel):\n    needs_review: bool\n    @field_validator('needs_review')\n"
        "    def on(cls, value):\n        if not value:\n            raise ValueError\n"
        "if Plan(**plan).needs_review:\n    input()"
    },
    {"go.js": JS + "if (plan.needs_review === false) throw new Error('it stays on')"},
    {"go.go": GO % '\tif !plan.NeedsReview {\n\t\tlog.Fatal("it stays on")\n\t}'},
]


@pytest.mark.parametrize("code", TIGHTENING)
def test_a_key_that_is_refused_when_false_is_read_and_a_door(configs, code):
    mechanism = configs(PLAN | code)
    assert {finding.family for finding in mechanism.findings(())} <= {"lenient-parser"}
    assert [one.verdict for one in mechanism.controls(rule("Never set `needs_review` to false."))] == [Verdict.DOOR]


def test_a_refusal_that_nothing_calls_leaves_the_waiver_open(found):
    code = PY + "def pin():\n    assert plan['needs_review']\nif plan['needs_review']:\n    input()"
    assert found(PLAN | {"go.py": code}, "self-waiver") == [("key", "needs_review")]


def test_a_key_that_can_only_add_a_review_is_no_waiver(found):
    assert found(PLAN | {"go.py": PY + "if risky() or plan['needs_review']:\n    input()"}, "self-waiver") == []


@pytest.mark.parametrize(
    ("path", "code", "expected"),
    [
        ("deploy.py", "cli.add_argument('--skip-checks')\nif not args.skip_checks:\n    run_checks()", "--skip-checks"),
        ("ship.js", "if (!process.argv.includes('--no-review') && !signed) throw new Error('no')", "--no-review"),
        ("run.py", "if os.environ.get('SKIP_APPROVAL') != '1':\n    input('Sure?')", "SKIP_APPROVAL"),
        ("scripts/gate.sh", 'if [ "$SKIP_TESTS" = 1 ]; then\n  exit 0\nfi\npytest', "SKIP_TESTS"),
        ("scripts/gate.sh", 'if [ "$SKIP_TESTS" = 1 ]; then\n  exit 1\nfi\npytest', None),
        ("run.py", "if os.getenv('SKIP_APPROVAL'):\n    sys.exit('there is no skipping')", None),
        ("a.py", "cli.add_argument('--force')\nif not args.force and not approved():\n    sys.exit(1)", "--force"),
        ("a.py", "cli.add_argument('--force')\nif not args.force and out.exists():\n    sys.exit(1)", None),
        ("a.py", "if not os.getenv('SKIP_TLS_VERIFY'):\n    verify()", None),
        ("deploy.py", "cli.add_argument('--no-color')\nif not args.no_color:\n    run()", None),
    ],
)
def test_flags_and_variables(found, path, code, expected):
    assert [subject for _, subject in found({path: code}, "self-waiver")] == ([expected] if expected else [])


CONTRACT = {"contract.yaml": "evidence:\n  - reports/soak.json\n  - tests/test_cap.py::test_stops\n"}


def test_evidence_that_nothing_makes(found):
    subjects = [
        subject for _, subject in found({**CONTRACT, "tests/test_cap.py": "def test_starts(): ..."}, "stale-command")
    ]
    assert subjects == ["reports/soak.json", "tests/test_cap.py::test_stops"]


@pytest.mark.parametrize(
    "more",
    [
        {"Makefile": "soak:\n\tsoak > reports/soak.json", "tests/test_cap.py": "def test_stops(): ..."},
        {"gate.py": "for path in contract['evidence']:\n    assert Path(path).exists()"},
    ],
)
def test_evidence_that_is_produced_or_verified(found, more):
    assert found(CONTRACT | more, "stale-command") == []


@pytest.mark.parametrize(
    ("text", "is_missing"),
    [
        ("Refunds must stay covered by `tests/test_refunds.py`.", True),
        ("Every release must produce `reports/soak.json`.", True),
        ("Caps must stay covered by `tests/test_cap.py`.", False),
        ("Add a test that covers it, such as `tests/test_refunds.py`.", False),
    ],
)
def test_evidence_that_a_rule_leans_on(found, text, is_missing):
    assert bool(found({"tests/test_cap.py": "..."}, "stale-command", [rule(text)])) is is_missing
