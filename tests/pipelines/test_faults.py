import pytest


@pytest.mark.parametrize(
    ("steps", "causes"),
    [
        (["pytest | tee log"], ["status-lost-in-pipe"]),
        (["gofmt -l ."], ["status-lost"]),
        (["black ."], ["only-rewrites"]),
        (["pytest || true"], []),
        ([{"run": "pytest | tee log", "continue-on-error": True}], []),
        (["pytest | tee log", "pytest"], []),
        (["black .", "git commit -am style"], []),
        (["black .", "git diff --exit-code"], []),
    ],
)
def test_a_step_is_dead_only_when_it_fails_by_accident(project, steps, causes):
    assert project(ci=steps).findings() == [f"dead-guard/{cause}" for cause in causes]


@pytest.mark.parametrize(
    ("command", "more", "is_stale"),
    [
        ("make ship", {}, True),
        ("make lint", {}, False),
        ("make ship", {"api/Makefile": "ship:\n\tls"}, False),
        ("make ship", {"Makefile": "include $(shell tool path)/all.mk"}, False),
        ("make <target>", {}, False),
        ("npm run verify", {}, True),
        ("pnpm test:e2e", {}, True),
        ("pnpm eslint", {}, False),
        ("pnpm audit", {}, False),
        ("./scripts/verify.sh", {}, True),
        ("./scripts/verify.sh", {"api/scripts/verify.sh": ""}, False),
    ],
)
def test_a_command_is_stale_only_when_it_is_surely_missing(project, command, more, is_stale):
    made = project({"Makefile": "lint:\n\tls", "package.json": {"scripts": {"lint": "ls"}}, **more})
    assert made.findings(f"Always run `{command}`.") == ["stale-command"] * is_stale
