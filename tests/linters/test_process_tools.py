import json

import pytest

CONVENTIONAL = {"extends": ["@commitlint/config-conventional"]}
UNTYPED = {**CONVENTIONAL, "rules": {"type-empty": [0], "type-enum": [0]}}


@pytest.mark.parametrize(
    ("command", "config", "verdict"),
    [
        ("npx commitlint --from HEAD~1", CONVENTIONAL, "door"),
        ("npx commitlint --from HEAD~1", UNTYPED, "sign"),
        ("npx commitlint --from HEAD~1", {"rules": {"type-empty": [1, "never"]}}, "warning"),
        ("npx commitlint --from HEAD~1", {"extends": ["@acme/commits"]}, "unknown"),
        ("", CONVENTIONAL, "warning"),
    ],
)
def test_commitlint(judge, command, config, verdict):
    rule = judge(
        "Commit messages must follow Conventional Commits.", command, {".commitlintrc.json": json.dumps(config)}
    )
    assert rule.verdict == verdict


@pytest.mark.parametrize(
    ("command", "verdict"),
    [
        ("gitleaks git", "door"),
        ("gitleaks git --exit-code 0", "warning"),
        ("trufflehog git file://.", "warning"),
        ("trufflehog git file://. --fail", "door"),
        ("semgrep scan --config p/python --error", "sign"),
    ],
)
def test_secret_scanners(judge, command, verdict):
    assert judge("Never commit secrets.", command, {}).verdict == verdict


FLOOR = {"pyproject.toml": "[tool.coverage.report]\nfail_under = 90\n"}
ADDED = {"pytest.ini": "[pytest]\naddopts = --cov=shop --cov-fail-under=95\n"}
JEST = {"package.json": '{"jest": {"coverageThreshold": {"global": {"lines": 90}}}}'}
VITEST = {
    "vitest.config.ts": 'import { defineConfig } from "vitest/config";\n'
    "export default defineConfig({ test: { coverage: { thresholds: { lines: 90 } } } });\n"
}
GRADLE = {"build.gradle": "apply plugin: 'jacoco'\njacocoTestCoverageVerification { minimum = 0.9 }\n"}


@pytest.mark.parametrize(
    ("command", "files", "verdict"),
    [
        ("pytest --cov", FLOOR, "door"),
        ("coverage run -m pytest && coverage report", FLOOR, "door"),
        ("coverage run -m pytest", FLOOR, "warning"),
        ("pytest --cov --cov-fail-under=80", {}, "sign"),
        ("pytest", ADDED, "door"),
        ("npx jest --coverage", JEST, "door"),
        ("npx jest", JEST, "warning"),
        ("npx vitest run --coverage", VITEST, "door"),
        ("npx vitest run", VITEST, "warning"),
        ("cargo llvm-cov --fail-under-lines 90", {"src/lib.rs": ""}, "door"),
        ("gradle test jacocoTestCoverageVerification", GRADLE, "door"),
        ("gradle test", GRADLE, "sign"),
    ],
)
def test_coverage_floors(judge, command, files, verdict):
    assert judge("Coverage must stay at or above 90%.", command, files).verdict == verdict


@pytest.mark.parametrize(("command", "verdict"), [("pytest --cov", "door"), ("pytest", "warning")])
def test_any_floor_that_fails_asks_for_tests_of_new_code(judge, command, verdict):
    assert judge("Add tests for all new code.", command, FLOOR).verdict == verdict


IN_SYNC = "Always keep the lockfile up to date."


@pytest.mark.parametrize(
    ("rule", "command", "lockfile", "verdict"),
    [
        (IN_SYNC, "npm ci", "package-lock.json", "door"),
        (IN_SYNC, "npm install", "package-lock.json", "sign"),
        (IN_SYNC, "pnpm install", "pnpm-lock.yaml", "door"),
        (IN_SYNC, "pnpm install --no-frozen-lockfile", "pnpm-lock.yaml", "sign"),
        (IN_SYNC, "uv sync --locked", "uv.lock", "door"),
        (IN_SYNC, "uv sync --frozen", "uv.lock", "sign"),
        ("Never edit the lockfile by hand.", "npm ci", "package-lock.json", "sign"),
    ],
)
def test_frozen_installs(judge, rule, command, lockfile, verdict):
    assert judge(rule, command, {lockfile: ""}).verdict == verdict


@pytest.mark.parametrize(
    ("rule", "manifest", "verdict"),
    [
        ("Use pnpm, never npm.", {"scripts": {"preinstall": "npx only-allow pnpm"}}, "door"),
        ("Use pnpm, never npm.", {"scripts": {"preinstall": "npx only-allow pnpm || true"}}, "sign"),
        ("Use pnpm, never npm.", {"devEngines": {"packageManager": {"name": "pnpm"}}}, "door"),
        ("Use pnpm, never npm.", {"packageManager": "pnpm@10.0.0"}, "sign"),
        ("Never use yarn.", {"packageManager": "pnpm@10.0.0"}, "door"),
    ],
)
def test_the_wrong_package_manager(judge, rule, manifest, verdict):
    assert judge(rule, "", {"package.json": json.dumps(manifest)}).verdict == verdict


@pytest.mark.parametrize(("limit", "verdict"), [(100, "door"), (72, "sign")])
def test_the_length_of_a_subject_must_agree_with_the_preset(judge, limit, verdict):
    files = {".commitlintrc.json": json.dumps(CONVENTIONAL)}
    assert judge(f"Keep the commit subject under {limit} characters.", "npx commitlint", files).verdict == verdict


@pytest.mark.parametrize(("flags", "verdict"), [("--max-warnings 0", "door"), ("--max-warnings 10", "warning")])
def test_a_ban_on_warnings_needs_them_denied(judge, flags, verdict):
    assert judge("No ESLint warnings.", f"npx eslint . {flags}", {".eslintrc.json": '{"rules": {}}'}).verdict == verdict
