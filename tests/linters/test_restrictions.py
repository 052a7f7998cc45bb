import json

import pytest

SHOP = {f"src/shop/{layer}/model.py": "" for layer in ("domain", "storage", "web")}
CONTRACTS = """
[importlinter]
root_package = shop

[importlinter:contract:layers]
name = Layers
type = layers
layers =
    shop.web
    shop.storage
    shop.domain

[importlinter:contract:pure]
name = Pure
type = forbidden
source_modules = shop.domain
forbidden_modules = sqlalchemy
"""


@pytest.mark.parametrize(
    ("rule", "is_door"),
    [
        ("`shop.domain` must not import `sqlalchemy`.", True),
        ("`shop.domain` must never import from `shop.web`.", True),
        ("The domain layer must not depend on storage.", True),
        ("Never import `shop.storage` from `shop.domain`.", True),
        ("Never import `sqlalchemy` in the domain layer.", True),
        ("El dominio (`domain`) no debe importar `sqlalchemy`.", True),
        ("`shop.web` must not import `shop.domain`.", False),
        ("`shop.web` must not import `sqlalchemy`.", False),
        ("`shop.domain` must not import `requests`.", False),
        ("Never import `shop.domain` from `shop.storage`.", False),
    ],
)
def test_import_contracts_hold_in_one_direction(judge, rule, is_door):
    assert (judge(rule, "lint-imports", {**SHOP, ".importlinter": CONTRACTS}).verdict == "door") == is_door


ESLINT = {
    "rules": {
        "no-restricted-imports": [2, {"paths": ["moment", "path", {"name": "ui-kit", "importNames": ["Touchable"]}]}],
        "no-restricted-globals": [2, "localStorage"],
        "no-restricted-properties": [2, {"object": "Math", "property": "random"}],
        "no-restricted-syntax": [2, "CallExpression[callee.object.name='Date'][callee.property.name='now']"],
    },
    "overrides": [{"files": "src/views/**", "rules": {"no-restricted-imports": [2, {"patterns": ["**/db/*"]}]}}],
}
WEB = {f"src/{folder}/index.js": "" for folder in ("api", "db", "views")} | {".eslintrc.json": json.dumps(ESLINT)}


@pytest.mark.parametrize(
    ("rule", "is_door"),
    [
        ("Never import `moment`.", True),
        ("Use `date-fns` instead of `moment`.", True),
        ("Do not use moment.", True),
        ("No `Touchable`: use `Pressable`.", True),
        ("Never use `localStorage` directly.", True),
        ("Never call `Math.random()`.", True),
        ("Never call `Date.now()`.", True),
        ("Views must not import from `db`.", True),
        ("`src/api/` must not import from `db`.", False),
        ("Use `moment` instead of `date-fns`.", False),
        ("Never import `ui-kit`.", False),
        ("Never call `Date.parse()`.", False),
        ("Never mock `moment`.", False),
        ("Never import a component by its full path.", False),
    ],
)
def test_eslint_restrictions(judge, rule, is_door):
    assert (judge(rule, "npx eslint src", WEB).verdict == "door") == is_door


def test_a_ban_on_one_of_two_names_is_incomplete(judge):
    files = {**SHOP, "ruff.toml": '[lint]\nselect = ["TID"]\nflake8-tidy-imports.banned-api."os.getenv".msg = "No."\n'}
    control = judge("Never read settings with `os.getenv`/`dotenv`.", "ruff check", files).controls[0]
    assert control.verdict == "door"
    assert control.properties.complete.is_no


def cruiser(severity):
    rule = {"name": "pure", "severity": severity, "from": {"path": "^src/views"}, "to": {"path": "^src/(db|api)/"}}
    return {"src/views/home.js": "", ".dependency-cruiser.json": json.dumps({"forbidden": [rule]})}


GO = {"go.mod": "module example.com/shop\n", "orders/orders.go": ""}
DEPGUARD = (
    'version: "2"\nlinters:\n  enable: [depguard]\n  settings:\n    depguard: {rules: {main: {deny: [{pkg: log}]}}}\n'
)
CRATE = {
    "Cargo.toml": '[package]\nname = "ledger"\n',
    "src/lib.rs": "",
    "clippy.toml": 'disallowed-methods = ["std::env::var"]',
}
BANNED_API = '[lint.flake8-tidy-imports.banned-api]\nrequests.msg = "Use httpx."\n'
BIOME = {
    "linter": {"rules": {"style": {"noRestrictedImports": {"level": "error", "options": {"paths": {"axios": ""}}}}}}
}


@pytest.mark.parametrize(
    ("rule", "command", "files", "verdict"),
    [
        ("`src/views` must not import `src/db`.", "npx depcruise src", cruiser("error"), "door"),
        ("`src/views` must not import `src/db`.", "npx depcruise src", cruiser("warn"), "warning"),
        ("Use `slog`, never `log`.", "golangci-lint run", {**GO, ".golangci.yml": DEPGUARD}, "door"),
        ("Never call `env::var`.", "cargo clippy", CRATE, "warning"),
        ("Never call `env::var`.", "cargo clippy -- -D warnings", CRATE, "door"),
        ("Never import `requests`.", "ruff check --select TID", {"ruff.toml": BANNED_API}, "door"),
        ("Never import `requests`.", "ruff check --select E", {"ruff.toml": BANNED_API}, "sign"),
        ("Never import `axios`.", "npx biome lint", {"biome.json": json.dumps(BIOME)}, "door"),
    ],
)
def test_bans_in_other_tools(judge, rule, command, files, verdict):
    assert judge(rule, command, files).verdict == verdict


def test_an_empty_literal_names_no_rule(judge):
    assert judge("Always put ` ` after a comma.", "prettier --check .", {"src/app.ts": ""}).verdict != "door"
