import re

import pytest
from samples import COSTUME, DOOR, PROJECT, SETTINGS, SIGN, TESTS_IN_CI, denying

import gapscan
from gapscan.audit.contract import read_contract
from gapscan.model import GapscanError
from gapscan.repo.toml_lines import parse_toml

ACCEPT = '[[accept]]\nrule = "helm uninstall"\nreason = "No cluster access here."\n'
WORKFLOW = ".github/workflows/ci.yml"


def causes(report):
    return sorted(failure.cause for failure in report.gate.failures)


@pytest.mark.parametrize(
    ("contract", "message"),
    [
        (
            '\nmax_gap = 5\nfail-on = "sign"',
            r"gapscan.toml:2: unknown key `fail-on`. Did you mean `fail_on`\? Accepted: version, include",
        ),
        ('fail_on = "warn"', r"Did you mean `warning`\? Accepted: never, costume, warning, sign"),
        ('max_gap = "40%"', "percentage from 0 to 100"),
        ("max_gap = nan", "percentage from 0 to 100"),
        ("exclude = [1]", "list of texts"),
        ("version = 2", "Upgrade gapscan"),
        ('[[accept]]\nrule = "x"', "needs a `reason`"),
        ('[accept]\nrule = "x"', r"headed \[\[accept\]\]"),
        (ACCEPT + 'expires = "soon"', "gapscan.toml:4: `expires` takes a date"),
        (ACCEPT + "expiry = 2030-01-01", "Did you mean `expires`"),
        ('[[require]]\ntopic = "force-pushes"', "Did you mean `force-push`"),
        ('[[require]]\nrule = "x"\nproofs = ["tests"]', "Did you mean `tested`"),
        ('[[link]]\nrule = "x"', "either `mechanism` or `mark`"),
        ('repos_may = ["accept"]', "unknown key `repos_may`"),
        ("fail_on = sign", "gapscan.toml:1: not valid TOML"),
    ],
)
def test_a_bad_contract_is_an_error_that_says_what_to_write(scan, contract, message):
    with pytest.raises(GapscanError, match=message):
        scan({**SIGN, "gapscan.toml": contract})


def test_the_default_gate_passes_signs_and_fails_costumes(scan):
    assert scan(SIGN).gate.passed
    assert causes(scan(COSTUME)) == ["costume", "dead-guard"]
    assert scan(COSTUME, fail_on="never").gate.passed


@pytest.mark.parametrize(
    ("key", "value", "expected"),
    [("fail_on", "sign", ["sign"]), ("max_gap", 99, ["max-gap"]), ("max_gap", 100, [])],
)
def test_a_key_does_what_its_flag_does(scan, key, value, expected):
    assert causes(scan(SIGN, **{key: value})) == expected
    assert causes(scan({"gapscan.toml": f"{key} = {value!r}"})) == expected


def test_include_and_exclude(scan):
    files = {**SIGN, "house/style.md": "- Never run `git stash`.\n"}
    report = scan({**files, "gapscan.toml": 'include = ["house/*.md"]\nexclude = ["CLAUDE.md"]'})
    assert [rule.path for rule in report.rules] == ["house/style.md"]


def test_a_repeat_counts_when_the_first_is_excluded(scan):
    files = {"AGENTS.md": "# A\n- Never run `git stash`.\n", "GEMINI.md": "# G\n- Never run `git stash`.\n"}
    first = scan(files).counted
    assert len(first) == 1
    assert len(scan(files, exclude=[first[0].path]).counted) == 1


def test_an_accepted_gap_passes_and_is_still_counted(scan):
    report = scan({**SIGN, "gapscan.toml": 'fail_on = "sign"\n' + ACCEPT + "expires = 2999-01-01"})
    assert (report.gate.passed, report.gap.sign, report.rules[0].accepted) == (True, 1, "No cluster access here.")


def test_an_expired_acceptance_fails_and_excuses_nothing(scan):
    assert causes(scan({**SIGN, "gapscan.toml": 'fail_on = "sign"\n' + ACCEPT + "expires = 2020-01-01"})) == [
        "accept",
        "sign",
    ]


@pytest.mark.parametrize(("words", "problem"), [("kubectl", "matches no rule"), ("Never run", "matches 2 rules")])
def test_an_acceptance_names_exactly_one_rule(scan, words, problem):
    rules = "- Never run `helm uninstall`.\n- Never run `git stash`.\n"
    report = scan({"CLAUDE.md": rules, "gapscan.toml": ACCEPT.replace("helm uninstall", words)})
    assert problem in report.gate.failures[0].message


def test_a_finding_can_be_accepted(scan):
    contract = f'[[accept]]\nfinding = "dead-guard"\npath = "{SETTINGS}"\nreason = "Going soon."'
    assert causes(scan({**COSTUME, "gapscan.toml": contract})) == ["costume"]


def test_a_link_needs_a_mechanism_that_exists_and_is_run(scan):
    files = {"CLAUDE.md": "- Every invoice must carry a ledger code.\n"}
    files["gapscan.toml"] = '[[link]]\nrule = "ledger code"\nmechanism = "tools/verify.sh"'
    assert "is not in the repo" in scan(files).gate.failures[0].message
    assert "runs tools/verify.sh" in scan({"tools/verify.sh +x": "#!/bin/sh\nacme-verify\n"}).gate.failures[0].message
    report = scan({WORKFLOW: TESTS_IN_CI.format("tools/verify.sh")})
    assert (report.gate.passed, report.rules[0].verdict, report.rules[0].controls[0].basis) == (
        True,
        "door",
        "declared",
    )
    assert scan({WORKFLOW: TESTS_IN_CI.format("tools/verify.sh || true")}).rules[0].verdict == "warning"


@pytest.mark.parametrize(("mark", "verdicts"), [("judgment", ["judgment"]), ("no-rule", [])])
def test_a_link_can_mark_a_line(scan, mark, verdicts):
    report = scan({**SIGN, "gapscan.toml": f'[[link]]\nrule = "CLAUDE.md:1"\nmark = "{mark}"'})
    assert [rule.verdict for rule in report.rules] == verdicts


def test_requirements_are_listed_as_present_or_missing(scan):
    contract = '[[require]]\nrule = "helm"\n[[require]]\nrule = "helm"\nproofs = ["tested"]\n[[require]]\nrule = "gone"'
    gate = scan({**DOOR, "gapscan.toml": 'fail_on = "never"\n' + contract}).gate
    assert ([one.present for one in gate.requirements], gate.passed) == ([True, False, False], False)


@pytest.fixture
def under_policy(write):
    def scanned(policy, files, **options):
        root = write({"policy.toml": policy, **{f"repo/{name}": text for name, text in files.items()}})
        return gapscan.scan(root / "repo", policy=root / "policy.toml", **options)

    return scanned


@pytest.mark.parametrize(
    "contract",
    ['fail_on = "never"', 'exclude = ["CLAUDE.md"]', ACCEPT, '[[link]]\nrule = "helm"\nmark = "no-rule"'],
)
def test_a_repo_cannot_loosen_a_policy(under_policy, contract):
    report = under_policy('fail_on = "sign"', {**SIGN, "gapscan.toml": contract}, fail_on="never")
    assert causes(report) == ["sign"]
    assert report.gate.notes


def test_a_repo_can_tighten_a_policy(under_policy):
    assert causes(under_policy("max_gap = 100", {**SIGN, "gapscan.toml": "max_gap = 10"})) == ["max-gap"]


def test_a_policy_can_let_repos_accept(under_policy):
    assert under_policy('fail_on = "sign"\nrepos_may = ["accept"]', {**SIGN, "gapscan.toml": ACCEPT}).gate.passed


def test_a_policy_requires_a_door_where_no_prose_asks(under_policy):
    policy = '[[require]]\ntopic = "force-push"'
    assert causes(under_policy(policy, {"CLAUDE.md": "# Notes\n"})) == ["require"]
    assert under_policy(policy, {SETTINGS: denying("Bash(git push --force:*)")}).gate.passed


def test_managed_settings_count_as_controls(under_policy, write):
    write({"managed.json": denying("Bash(helm uninstall:*)")})
    assert under_policy('managed_settings = ["managed.json"]', SIGN).rules[0].verdict == "door"


def test_an_instruction_file_that_cannot_be_read_fails_the_gate(scan):
    assert causes(scan({"CLAUDE.md": b"x" * 5_000_000})) == ["not-read"]


def test_the_contract_and_the_policy_in_the_manual_are_valid():
    contract, policy = re.findall(r"```toml\n(.*?)```", (PROJECT / "docs/contract.md").read_text(), re.DOTALL)
    assert len(read_contract(parse_toml(contract, "gapscan.toml")).accept) == 2
    assert len(read_contract(parse_toml(policy, "policy.toml"), is_policy=True).require) == 2
