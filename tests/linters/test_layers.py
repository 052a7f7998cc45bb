import json

import pytest

FOLDERS = ("domain", "db", "services", "components", "pages", "features/cart", "features/search", "hooks")
CODE = {f"src/{folder}/thing.js": "" for folder in FOLDERS}


def restricting(files, *names, message=""):
    patterns = [{"group": list(names), "message": message}]
    return {"files": files, "rules": {"no-restricted-imports": [2, {"patterns": patterns}]}}


ESLINT = {
    "rules": {"no-restricted-globals": [2, {"name": "fetch", "message": "Call it through apiClient."}]},
    "overrides": [
        restricting("src/domain/**", "react", "drizzle-orm", "@/db", "@/services/*"),
        restricting("src/components/**", "@/db", "**/pages/**"),
        restricting("src/features/**", "@/features/*"),
    ],
}


@pytest.mark.parametrize(
    ("rule", "is_door"),
    [
        ("The domain must stay pure.", True),
        ("Keep `src/domain` pure.", True),
        ("Domain code must be framework-free.", True),
        ("Never put database imports in the domain.", True),
        ("`src/domain`: no React imports.", True),
        ("`src/domain` is the core. It must never import React.", True),
        ("Keep React out of the domain.", True),
        ("Components must never talk to the database.", True),
        ("Services may import the domain, never the reverse.", True),
        ("`domain` may only import `shared`.", True),
        ("Dependencies must point inward.", True),
        ("Layers must follow `pages` → `components` → `hooks`.", True),
        ("Features must not import each other.", True),
        ("No cross-feature imports.", True),
        ("All HTTP requests must go through `apiClient`.", True),
        ("`domain` は `db` をインポート禁止。", True),
        ("`domain` 禁止导入 `services`。", True),
        ("Components must call hooks, never the database directly.", True),
        ("El dominio no puede importar `react`.", True),
        ("The domain must not use Drizzle.", True),
        ("No deep imports.", False),
        ("Components must be pure.", False),
        ("Never use database ids in components.", False),
        ("Components should only import icons from `glyphs`.", False),
        ("Hooks must stay pure.", False),
        ("Components must be framework-free.", False),
        ("Services must never talk to the database.", False),
        ("The domain may import services, never the reverse.", False),
        ("Keep React out of `src/hooks`.", False),
        ("Pages must not import each other.", False),
        ("Layers must follow `hooks` → `utils`.", False),
        ("All logging must go through `logger`.", False),
        ("No magic numbers in the domain.", False),
    ],
)
def test_bans_that_are_one_folder_s_own(judge, rule, is_door):
    assert (judge(rule, "npx eslint src", {**CODE, ".eslintrc.json": json.dumps(ESLINT)}).verdict == "door") == is_door


@pytest.mark.parametrize("rule", ["The domain must stay pure.", "Dependencies must point inward."])
def test_a_ban_on_all_code_is_no_boundary(judge, rule):
    config = json.dumps({"rules": {"no-restricted-imports": [2, "axios", "@/db"]}})
    assert judge(rule, "npx eslint src", {**CODE, ".eslintrc.json": config}).verdict != "door"


CRUISED = [
    {"from": {"path": "^src/domain"}, "to": {"pathNot": "^src/domain|node_modules/zod"}},
    {"from": {"path": "^src/hooks"}, "to": {"dependencyTypes": ["core"]}},
    {"from": {"path": "^src/features/([^/]+)/"}, "to": {"path": "^src/features/", "pathNot": "^src/features/$1/"}},
]
CRUISER = CODE | {
    "package.json": json.dumps({"dependencies": {"react": "19", "zod": "4"}}),
    ".dependency-cruiser.json": json.dumps({"forbidden": [{"name": "wall", "severity": "error"} | r for r in CRUISED]}),
}
GO = {f"internal/{name}/{name}.go": "" for name in ("model", "store", "handler")} | {
    "go.mod": "module example.com/shop\n\nrequire (\n\tgithub.com/jackc/pgx/v5 v5.7.0\n)\n",
    ".go-arch-lint.yml": """
version: 3
workdir: internal
vendors: {postgres: {in: github.com/jackc/pgx/v5/**}}
components: {model: {in: model}, store: {in: store}, handler: {in: handler}}
commonComponents: [model]
deps: {handler: {mayDependOn: [store]}, store: {canUse: [postgres]}}
""",
    ".golangci.yml": """
version: "2"
linters:
  enable: [depguard]
  settings: {depguard: {rules: {model: {files: ["**/model/**"], allow: [$gostd]}}}}
""",
}
PHP = {f"src/{name}/Thing.php": "" for name in ("Domain", "Application", "Http")} | {
    "deptrac.yaml": """
deptrac:
  layers: [{name: Domain}, {name: Application}, {name: Http}]
  ruleset: {Application: [Domain], Http: [+Application]}
""",
}
PYTHON = {f"shop/{name}/thing.py": "" for name in ("core", "cli", "modules/tax", "modules/mail")} | {
    "tach.toml": '[[modules]]\npath = "shop.core"\ndepends_on = []\n[[modules]]\npath = "shop.cli"\n',
    ".importlinter": "[importlinter]\nroot_package = shop\n"
    "[importlinter:contract:apart]\nname = Apart\ntype = independence\nmodules = shop.modules.*\n",
}
TAGS = [
    {"sourceTag": "type:feature", "onlyDependOnLibsWithTags": ["type:util"]},
    {"sourceTag": "type:util", "onlyDependOnLibsWithTags": ["type:util"]},
]
NX = CODE | {".eslintrc.json": json.dumps({"rules": {"@nx/enforce-module-boundaries": [2, {"depConstraints": TAGS}]}})}
CRATE = {"src/lib.rs": "", "deny.toml": '[bans]\ndeny = [{ crate = "openssl" }, "time@0.1"]\n'}
IN_CODE = 'python -c "from importlinter.cli import lint_imports_command; lint_imports_command()"'


@pytest.mark.parametrize(
    ("command", "files", "held", "near_miss"),
    [
        ("npx depcruise src", CRUISER, "`domain` must not import `react`.", "`domain` must not import `zod`."),
        ("npx depcruise src", CRUISER, "Hooks must not import `node:fs`.", "Hooks must not import `react`."),
        ("npx depcruise src", CRUISER, "Never import another feature.", "Pages must not import each other."),
        ("go-arch-lint check", GO, "`store` must not import `handler`.", "`handler` must not import `store`."),
        ("go tool go-arch-lint check", GO, "Only `store` may import `pgx`.", "`store` must not import `pgx`."),
        ("golangci-lint run", GO, "`model` must not import pgx.", "`handler` must not import pgx."),
        ("vendor/bin/deptrac analyse", PHP, "Domain must not depend on Http.", "Http must not depend on Domain."),
        ("tach check", PYTHON, "`shop.core` must not import `shop.cli`.", "`shop.cli` must not import `shop.core`."),
        ("npx eslint src", NX, "`util` must not import `feature`.", "`feature` must not import `util`."),
        ("cargo deny check", CRATE, "Never depend on `openssl`.", "Never depend on `time`."),
        (IN_CODE, PYTHON, "Modules must not import each other.", "Dependencies must point inward, to the core."),
    ],
)
def test_architecture_tools(judge, command, files, held, near_miss):
    assert judge(held, command, files).verdict == "door"
    assert judge(near_miss, command, files).verdict != "door"


def test_a_script_that_may_start_the_tool_leaves_it_open(judge):
    rule, script = "`shop.core` must not import `shop.cli`.", 'for gate in ["tach check"]:\n    start(gate)\n'
    assert judge(rule, "python gates.py", PYTHON | {"gates.py": script}).verdict == "unknown"
    assert judge(rule, "python gates.py", PYTHON | {"gates.py": "# tach check is left out\n"}).verdict == "warning"


@pytest.mark.parametrize("rule", ["No deep imports.", "Import a feature only through its public API."])
def test_a_ban_on_the_insides_of_each_part(judge, rule):
    config = json.dumps({"overrides": [restricting("src/**", "@/features/*/*")]})
    assert judge(rule, "npx eslint src", {**CODE, ".eslintrc.json": config}).verdict == "door"
