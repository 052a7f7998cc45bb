import json

import pytest

CONSOLE = "Never leave `console.log` in the code."
ANY = "Do not use the `any` type."
SOURCE = {"src/orders.ts": ""}
IMPORTS = """
import js from "@eslint/js";
import ts from "typescript-eslint";
import prettier from "eslint-config-prettier";
import { defineConfig, globalIgnores } from "eslint/config";
"""
NO_CONSOLE = '{files: ["**/*.ts"], rules: {"no-console": "error"}}'


@pytest.mark.parametrize(
    ("rule", "config", "verdict"),
    [
        (ANY, "ts.configs.recommended", "door"),
        (ANY, "[js.configs.recommended]", "sign"),
        (ANY, '[...ts.configs.recommended, {rules: {"@typescript-eslint/no-explicit-any": "off"}}]', "sign"),
        (ANY, '[...ts.configs.recommended, {rules: {"@typescript-eslint/no-explicit-any": "warn"}}]', "warning"),
        (ANY, '[{rules: {"@typescript-eslint/no-explicit-any": "off"}}, ...ts.configs.recommended]', "door"),
        (ANY, 'defineConfig({files: ["lib/**/*.ts"], extends: [ts.configs.recommended]})', "sign"),
        (ANY, 'defineConfig({files: ["src/**/*.ts"], extends: [ts.configs.recommended]})', "door"),
        (ANY, 'ts.configs.recommended.map((one) => ({...one, files: ["src/**/*.ts"]}))', "door"),
        (ANY, 'ts.configs.recommended.map((one) => ({...one, files: ["lib/**/*.ts"]}))', "sign"),
        (ANY, 'defineConfig(globalIgnores(["src/"]), ts.configs.recommended)', "sign"),
        ("Avoid non-null assertions.", "ts.configs.recommended", "sign"),
        ("Avoid non-null assertions.", "ts.configs.strict", "door"),
        (CONSOLE, f"[{NO_CONSOLE}]", "door"),
        (CONSOLE, f'[{NO_CONSOLE}, {{ignores: ["src/**"]}}]', "sign"),
        (CONSOLE, f'[{NO_CONSOLE}, {{files: ["**/*.test.ts"], rules: {{"no-console": 0}}}}]', "door"),
        (CONSOLE, '[{files: ["**/*.?([cm])ts"], rules: {"no-console": 2}}]', "door"),
        (CONSOLE, '[{files: ["**/*.ts"], rules: {"no-console": [2, {allow: ["log"]}]}}]', "sign"),
        (CONSOLE, '[{files: ["**/*.ts"], rules: {"no-console": [2, {allow: ["warn"]}]}}]', "door"),
        (CONSOLE, '[{rules: {"no-console": "error"}}]', "sign"),
        ("Use single quotes.", '[{files: ["**/*.ts"], rules: {quotes: [2, "single"]}}]', "door"),
        ("Use single quotes.", '[{files: ["**/*.ts"], rules: {quotes: [2, "single"]}}, prettier]', "sign"),
        ("Keep functions under 40 lines.", '[{files: ["**/*.ts"], rules: {"max-lines-per-function": 2}}]', "sign"),
        ("Keep functions under 50 lines.", '[{files: ["**/*.ts"], rules: {"max-lines-per-function": 2}}]', "door"),
    ],
)
def test_flat_eslint(judge, rule, config, verdict):
    files = {**SOURCE, "eslint.config.mjs": f"{IMPORTS}\nexport default {config};\n"}
    assert judge(rule, "npx eslint .", files).verdict == verdict


def test_a_preset_from_outside_the_repo_leaves_the_answer_open(judge):
    files = {**SOURCE, "eslint.config.mjs": 'import base from "@acme/eslint-config";\nexport default [...base];\n'}
    control = judge(ANY, "npx eslint .", files).controls[0]
    assert control.verdict == "unknown"
    assert "@acme/eslint-config" in control.cause.why


def test_a_preset_in_a_workspace_package_is_followed(judge):
    files = {
        **SOURCE,
        "eslint.config.mjs": 'import { base } from "@acme/eslint-config/base";\nexport default base;\n',
        "tooling/package.json": '{"name": "@acme/eslint-config", "exports": {"./base": "./base.config.mjs"}}',
        "tooling/base.config.mjs": f"export const base = [{NO_CONSOLE}];\n",
    }
    assert judge(CONSOLE, "npx eslint .", files).controls[0].evidence[-1].path == "tooling/base.config.mjs"


@pytest.mark.parametrize(
    ("rule", "config", "version", "verdict"),
    [
        (ANY, {"extends": ["plugin:@typescript-eslint/recommended"]}, "^8.0.0", "door"),
        (ANY, {"extends": ["plugin:@typescript-eslint/recommended"]}, "^5.62.0", "warning"),
        (ANY, {"extends": ["next/core-web-vitals"]}, "", "sign"),
        (ANY, {"extends": ["next/core-web-vitals", "next/typescript"]}, "", "door"),
        (CONSOLE, {"extends": "airbnb-base"}, "", "warning"),
        (
            CONSOLE,
            {"rules": {"no-console": 2}, "overrides": [{"files": "*.ts", "rules": {"no-console": 0}}]},
            "",
            "sign",
        ),
        (CONSOLE, {"rules": {"no-console": 2}, "ignorePatterns": ["src"]}, "", "sign"),
        (CONSOLE, {"extends": "./.eslintrc.json", "rules": {"no-console": 2}}, "", "door"),
    ],
)
def test_legacy_eslint(judge, rule, config, version, verdict):
    manifest = {"devDependencies": {"@typescript-eslint/eslint-plugin": version}}
    files = {**SOURCE, ".eslintrc.json": json.dumps(config), "package.json": json.dumps(manifest)}
    assert judge(rule, "npx eslint . --ext .ts", files).verdict == verdict


def rules(**groups):
    return {"linter": {"rules": groups}}


@pytest.mark.parametrize(
    ("rule", "command", "config", "verdict"),
    [
        (ANY, "biome ci", {}, "warning"),
        (ANY, "biome ci --error-on-warnings", {}, "door"),
        (ANY, "biome ci", {"$schema": "https://biomejs.dev/schemas/1.9.4/schema.json"}, "door"),
        (ANY, "biome lint", rules(suspicious={"noExplicitAny": "error"}), "door"),
        (ANY, "biome lint", rules(recommended=False), "sign"),
        (ANY, "biome check", {"linter": {"enabled": False}}, "sign"),
        (ANY, "biome check", {"files": {"includes": ["**", "!src"]}}, "sign"),
        (
            ANY,
            "biome lint",
            {"overrides": [{"includes": ["src/**"], **rules(suspicious={"noExplicitAny": "off"})}]},
            "sign",
        ),
        (CONSOLE, "biome lint", {}, "sign"),
        (CONSOLE, "biome lint --error-on-warnings", rules(suspicious={"noConsole": "info"}), "warning"),
        ("Use tabs for indentation.", "biome check", {}, "door"),
        ("Use 2-space indentation.", "biome check", {}, "sign"),
        ("Use 2-space indentation.", "biome check", {"formatter": {"indentStyle": "space"}}, "door"),
        (
            "Use single quotes.",
            "biome check --write",
            {"javascript": {"formatter": {"quoteStyle": "single"}}},
            "warning",
        ),
        ("Keep imports sorted.", "biome check", {}, "door"),
    ],
)
def test_biome(judge, rule, command, config, verdict):
    assert judge(rule, f"npx {command}", {**SOURCE, "biome.json": json.dumps(config)}).verdict == verdict


DEBUGGER = "Never commit `debugger` statements."
NO_DEFAULT = {"rules": {"import/no-default-export": "error"}}


@pytest.mark.parametrize(
    ("rule", "command", "config", "verdict"),
    [
        (DEBUGGER, "oxlint", {}, "warning"),
        (DEBUGGER, "oxlint --deny-warnings", {}, "door"),
        (DEBUGGER, "oxlint -D correctness", {}, "door"),
        (DEBUGGER, "oxlint", {"options": {"denyWarnings": True}}, "door"),
        (DEBUGGER, "oxlint", {"categories": {"correctness": "error"}, "rules": {"no-debugger": "off"}}, "sign"),
        (ANY, "oxlint", {"rules": {"typescript/no-explicit-any": "error"}}, "door"),
        ("No default exports.", "oxlint", NO_DEFAULT, "sign"),
        ("No default exports.", "oxlint", {"plugins": ["import"], **NO_DEFAULT}, "door"),
    ],
)
def test_oxlint(judge, rule, command, config, verdict):
    assert judge(rule, f"npx {command}", {**SOURCE, ".oxlintrc.json": json.dumps(config)}).verdict == verdict


STRICT = '{"compilerOptions": {"strict": true}}'
SOLUTION = {"tsconfig.json": '{"files": [], "references": [{"path": "./app.json"}]}', "app.json": STRICT}


@pytest.mark.parametrize(
    ("command", "files", "verdict"),
    [
        ("tsc --noEmit", {"tsconfig.json": STRICT}, "door"),
        ("tsc --noEmit", {"tsconfig.json": "{}"}, "sign"),
        (
            "tsc --noEmit",
            {"tsconfig.json": "{}", "package.json": '{"devDependencies": {"typescript": "^6.0"}}'},
            "door",
        ),
        ("tsc --noEmit", {"tsconfig.json": '{"extends": "./base"}', "base.json": STRICT}, "door"),
        ("tsc --noEmit", {"tsconfig.json": '{"extends": "@tsconfig/node22/tsconfig.json"}'}, "door"),
        ("tsc --noEmit", {"tsconfig.json": '{"extends": "@acme/tsconfig"}'}, "unknown"),
        ("tsc --noEmit", SOLUTION, "warning"),
        ("tsc -b", SOLUTION, "door"),
        ("next build", {"tsconfig.json": STRICT}, "door"),
    ],
)
def test_strict_typescript(judge, command, files, verdict):
    assert judge("Keep TypeScript strict.", f"npx {command}", SOURCE | files).verdict == verdict


def test_no_implicit_any_is_no_door_for_a_ban_on_any(judge):
    assert judge(ANY, "npx tsc --noEmit", {**SOURCE, "tsconfig.json": STRICT}).verdict == "sign"


@pytest.mark.parametrize(
    ("rule", "files", "verdict"),
    [
        ("Use single quotes.", {}, "sign"),
        ("Use single quotes.", {".prettierrc": "singleQuote: true\n"}, "door"),
        ("Use single quotes.", {".prettierrc": "singleQuote: true\n", ".prettierignore": "src\n"}, "sign"),
        ("Use single quotes.", {"package.json": '{"prettier": "@acme/prettier-config"}'}, "unknown"),
        ("No semicolons.", {"prettier.config.js": "export default { semi: false };"}, "door"),
        ("Always use semicolons.", {"prettier.config.js": "export default { semi: false };"}, "sign"),
        ("Use 2-space indentation.", {}, "door"),
        ("Use 2-space indentation.", {".editorconfig": "[*]\nindent_size = 2\n[*.{ts,js}]\nindent_size = 4\n"}, "sign"),
    ],
)
def test_prettier(judge, rule, files, verdict):
    assert judge(rule, "npx prettier --check .", SOURCE | files).verdict == verdict


@pytest.mark.parametrize(("config", "verdict"), [("{}", "door"), ('{"exclude": ["exports", "files"]}', "sign")])
def test_knip(judge, config, verdict):
    assert judge("Never leave dead code.", "npx knip", {**SOURCE, "knip.json": config}).verdict == verdict
