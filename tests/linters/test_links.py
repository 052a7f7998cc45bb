"""Rules that no topic knows, linked by what they name, allow or restate."""

import json

import pytest

CRATE = {
    "Cargo.toml": '[package]\nname = "ledger"\n[lints.clippy]\npedantic = "warn"\nunwrap_used = "deny"\n',
    "src/lib.rs": "#![deny(missing_debug_implementations)]\n",
}
CLIPPY = "cargo clippy -- -D warnings"
RUFF = {"src/cart.py": "", "ruff.toml": '[lint]\nselect = ["E", "SIM"]\n'}
PRETTIER = {"src/cart.ts": "", ".prettierrc": '{"bracketSpacing": false}'}


@pytest.mark.parametrize(
    ("rule", "command", "files", "is_door"),
    [
        ("Always satisfy the pedantic group of Clippy.", CLIPPY, CRATE, True),
        ("Every crate must keep `clippy::nursery` on.", CLIPPY, CRATE, False),
        ("Do not be pedantic in reviews.", CLIPPY, CRATE, False),
        ("Every crate must have `#![deny(missing_debug_implementations)]`.", "cargo build", CRATE, True),
        (
            "Never call `unwrap()`, except in tests.",
            CLIPPY,
            CRATE | {"tests/it.rs": "#![allow(clippy::unwrap_used)]"},
            True,
        ),
        ("Code must satisfy the SIM group of Ruff.", "ruff check", RUFF, True),
        ("Always keep `bracketSpacing: false`.", "prettier --check .", PRETTIER, True),
        ("Always keep `bracketSpacing: true`.", "prettier --check .", PRETTIER, False),
    ],
)
def test_what_a_rule_names(judge, rule, command, files, is_door):
    assert (judge(rule, command, files).verdict == "door") == is_door


POLICIES = [{"from": "views", "allow": ["services"]}, {"from": "services", "allow": ["store"]}]
RULES = {
    "no-restricted-syntax": [
        2,
        {"selector": "Literal[value=/^#/]", "message": "No hardcoded colors."},
        {"selector": "NewExpression[arguments.length=0]", "message": "Get the time from `clock.now()`."},
    ],
    "no-restricted-imports": [2, {"name": "pg", "message": "Use `query()` instead."}],
    "no-restricted-globals": [2, {"name": "fetch", "message": "Use getJson, postJson, putJson, upload or stream."}],
    "boundaries/element-types": [2, {"default": "disallow", "rules": POLICIES}],
}
WEB = {f"src/{folder}/index.jsx": "" for folder in ("views", "services", "store")}


@pytest.mark.parametrize(
    ("rule", "is_door"),
    [
        ("Never write hex colours in components.", True),
        ("Always get the time from `clock.now()`.", True),
        ("Never call `clock.now()`.", False),
        ("Always use `stream`.", False),
        ("Always pass a timeout and a label to `query()` for slow reports.", False),
        ("Only `src/store` may import `pg`.", True),
        ("Only `src/store` may import `redis`.", False),
        ("`views` must not import `store`.", True),
        ("`views` must not import `services`.", False),
        ("`views` must import only `services`.", True),
        ("`scripts` must import only `services`.", False),
        ("Always keep the layers one-way: `views → services → store`.", True),
        ("Always keep the layers one-way: `parser → checker → emitter`.", False),
    ],
)
def test_messages_and_what_alone_is_allowed(judge, rule, is_door):
    files = WEB | {".eslintrc.json": json.dumps({"rules": RULES})}
    assert (judge(rule, "npx eslint --ext .jsx src", files).verdict == "door") == is_door


@pytest.mark.parametrize(
    ("rule", "command", "lockfile", "verdict"),
    [
        ("Always keep `Cargo.lock` consistent.", "cargo test --locked", "Cargo.lock", "door"),
        ("Always commit `uv.lock` with the change.", "UV_LOCKED=1 uv sync", "uv.lock", "door"),
        ("Always commit `uv.lock` with the change.", "uv lock", "uv.lock", "warning"),
        ("Always commit `go.sum`.", "go mod tidy && git diff --exit-code", "go.sum", "door"),
        ("No edits by hand unless you keep the lockfile in sync.", "npm ci", "package-lock.json", "door"),
        ("Never commit the lockfile.", "npm ci", "package-lock.json", "sign"),
    ],
)
def test_lock_files(judge, rule, command, lockfile, verdict):
    assert judge(rule, command, {lockfile: ""}).verdict == verdict


OWN_TEST = 'node -e "if (!/pnpm/.test(process.env.npm_execpath)) process.exit(1)"'


@pytest.mark.parametrize(
    ("manifest", "npmrc", "is_door"),
    [
        ({"engines": {"npm": "please-use-pnpm"}}, "engine-strict=true", True),
        ({"engines": {"npm": "please-use-pnpm"}}, "", False),
        ({"engines": {"npm": ">=10"}}, "engine-strict=true", False),
        ({"devEngines": {"packageManager": [{"name": "pnpm"}]}}, "", True),
        ({"scripts": {"preinstall": OWN_TEST}}, "", True),
    ],
)
def test_other_ways_to_turn_npm_away(judge, manifest, npmrc, is_door):
    files = {"package.json": json.dumps(manifest), ".npmrc": npmrc}
    assert (judge("Always use `pnpm install`.", "", files).verdict == "door") == is_door


@pytest.mark.parametrize(
    ("command", "files", "verdict"),
    [
        ("npx c8 mocha", {"src/cart.js": "", ".c8rc.json": '{"check-coverage": true, "lines": 90}'}, "door"),
        ("npx c8 mocha", {"src/cart.js": "", ".c8rc.json": '{"lines": 90}'}, "sign"),
        ("bun test --coverage", {"src/cart.ts": "", "bunfig.toml": "[test]\ncoverageThreshold = 0.9"}, "door"),
        ("rspec", {"lib/cart.rb": "", ".simplecov": "SimpleCov.minimum_coverage 95"}, "door"),
        ("pest --coverage --min=80", {"src/Cart.php": ""}, "sign"),
        ("dotnet test /p:CollectCoverage=true /p:Threshold=90", {"Cart.cs": ""}, "door"),
    ],
)
def test_more_coverage_floors(judge, command, files, verdict):
    assert judge("Coverage must stay at or above 90%.", command, files).verdict == verdict


OWN_RULES = {"local/no-raw-timers": 2, "local/require-error-message": 2, "local/no-deep-props": 0, "import/order": 2}


@pytest.mark.parametrize(
    ("rule", "is_door"),
    [
        ("Never use raw timers in components.", True),
        ("Always use raw timers.", False),
        ("Never use raw timer names.", False),
        ("No deep props.", False),
        ("Always use an error message.", True),
        ("Always use a helpful error message.", False),
        (
            "Imports of bills must end before the job at night starts, which then lists each buyer alphabetically.",
            False,
        ),
    ],
)
def test_a_lint_rule_whose_name_says_the_same(judge, rule, is_door):
    files = {"src/cart.js": "", ".eslintrc.json": json.dumps({"rules": OWN_RULES})}
    assert (judge(rule, "npx eslint src", files).verdict == "door") == is_door


def test_a_lint_that_is_called_after_the_fault(judge):
    assert judge("Avoid redundant closures.", CLIPPY, CRATE).verdict == "door"
