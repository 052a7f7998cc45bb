import pytest

FLUTTER = "include: package:flutter_lints/flutter.yaml\n"
PRINT = "Never call `print()`."


@pytest.mark.parametrize(
    ("rule", "command", "options", "verdict"),
    [
        (PRINT, "flutter analyze", FLUTTER, "door"),
        (PRINT, "flutter analyze --no-fatal-infos", FLUTTER, "warning"),
        (PRINT, "dart analyze", FLUTTER, "warning"),
        (PRINT, "dart analyze", FLUTTER + "analyzer: {errors: {avoid_print: error}}", "door"),
        (PRINT, "flutter analyze", FLUTTER + "linter: {rules: {avoid_print: false}}", "sign"),
        (PRINT, "flutter analyze", "include: package:lints/recommended.yaml", "sign"),
        (PRINT, "flutter analyze", "include: package:acme/lints.yaml", "unknown"),
        ("Use single quotes.", "flutter analyze", "linter: {rules: [prefer_single_quotes]}", "door"),
        ("Keep lines under 80 characters.", "dart format --set-exit-if-changed .", "", "door"),
        (
            "Keep lines under 80 characters.",
            "dart format --set-exit-if-changed .",
            "formatter: {page_width: 99}",
            "sign",
        ),
    ],
)
def test_dart(judge, rule, command, options, verdict):
    assert judge(rule, command, {"lib/cart.dart": "", "analysis_options.yaml": options}).verdict == verdict


def gradle(plugin, settings="", **files):
    sources = {"src/main/Cart.kt": ""} if plugin == "detekt" or "ktlint" in settings else {"src/main/Cart.java": ""}
    return {"build.gradle.kts": f'plugins {{ id("{plugin}") }}\n{settings}\n', **sources, **files}


def checkstyle(modules, settings=""):
    return gradle("checkstyle", settings) | {"config/checkstyle/checkstyle.xml": f'<module name="Checker">{modules}'}


STARS = "No wildcard imports."
WARNS = '<property name="severity" value="warning"/><module name="AvoidStarImport"/>'
WIDTH = "Keep lines under 100 characters."


@pytest.mark.parametrize(
    ("rule", "files", "verdict"),
    [
        (STARS, checkstyle('<module name="AvoidStarImport"/>'), "door"),
        (STARS, checkstyle('<!-- <module name="AvoidStarImport"/> -->'), "sign"),
        (STARS, checkstyle(WARNS), "warning"),
        (STARS, checkstyle(WARNS, "checkstyle { maxWarnings = 0 }"), "door"),
        (WIDTH, checkstyle('<module name="LineLength"><property name="max" value="140"/></module>'), "sign"),
        (STARS, gradle("detekt"), "door"),
        (STARS, gradle("detekt") | {"detekt.yml": "style: {MagicNumber: {active: true}}"}, "sign"),
        (
            "Never use `!!`.",
            gradle("detekt") | {"detekt.yml": "bugs: {UnsafeCallOnNullableType: {active: true}}"},
            "door",
        ),
        (STARS, gradle("com.diffplug.spotless", "spotless { kotlin { ktlint() } }"), "door"),
        (WIDTH, gradle("com.diffplug.spotless", "spotless { java { googleJavaFormat() } }"), "door"),
        (WIDTH, gradle("com.diffplug.spotless", "spotless { java { palantirJavaFormat() } }"), "sign"),
    ],
)
def test_the_jvm(judge, rule, files, verdict):
    assert judge(rule, "./gradlew check", files).verdict == verdict


STRICT = "Always use `declare(strict_types=1)`."
FIXER = "php-cs-fixer fix --dry-run"
LOOSE = "Always use `===`."
STRICT_RULES = "includes:\n  - vendor/phpstan/phpstan-strict-rules/rules.neon\n"


@pytest.mark.parametrize(
    ("rule", "command", "files", "verdict"),
    [
        (STRICT, FIXER, {".php-cs-fixer.php": "['declare_strict_types' => true]"}, "door"),
        (STRICT, "php-cs-fixer fix", {".php-cs-fixer.php": "['declare_strict_types' => true]"}, "warning"),
        (STRICT, FIXER, {".php-cs-fixer.php": "['@PSR12' => true]"}, "sign"),
        ("Use single quotes.", FIXER, {".php-cs-fixer.php": "['@Symfony' => true]"}, "door"),
        ("Use single quotes.", FIXER, {".php-cs-fixer.php": "['@Symfony' => true, 'single_quote' => false]"}, "sign"),
        (STRICT, "pint --test", {"pint.json": '{"rules": {"declare_strict_types": true}}'}, "door"),
        ("Follow PSR-12.", "pint --test", {}, "door"),
        ("Follow PSR-12.", "phpcs", {"phpcs.xml": '<rule ref="PSR12"/>'}, "door"),
        (LOOSE, "phpstan analyse", {"phpstan.neon": STRICT_RULES}, "door"),
        (LOOSE, "phpstan analyse", {"phpstan.neon": STRICT_RULES + "  allRules: false\n"}, "sign"),
    ],
)
def test_php(judge, rule, command, files, verdict):
    assert judge(rule, command, {"src/Cart.php": "", **files}).verdict == verdict


def project(*switches):
    return {"Shop.csproj": "".join(f"<{name}>true</{name}>\n" for name in switches)}


NULLS = "Keep nullable reference types enabled."
SCOPED = "Use file-scoped namespaces."
STYLE = {".editorconfig": "[*.cs]\ncsharp_style_namespace_declarations = file_scoped:error\n"}


@pytest.mark.parametrize(
    ("rule", "command", "files", "verdict"),
    [
        (NULLS, "dotnet build", project("Nullable", "TreatWarningsAsErrors"), "door"),
        (NULLS, "dotnet build -warnaserror", project("Nullable"), "door"),
        (NULLS, "dotnet build", project("Nullable"), "warning"),
        (SCOPED, "dotnet build", project("EnforceCodeStyleInBuild") | STYLE, "door"),
        (SCOPED, "dotnet build", project() | STYLE, "sign"),
        (SCOPED, "dotnet format --verify-no-changes", project() | STYLE, "door"),
        (SCOPED, "dotnet format", project() | STYLE, "warning"),
    ],
)
def test_dotnet(judge, rule, command, files, verdict):
    assert judge(rule, command, {"Cart.cs": "", **files}).verdict == verdict


RUBY = {"lib/cart.rb": ""}
OMAKASE = RUBY | {".rubocop.yml": "inherit_gem: {rubocop-rails-omakase: rubocop.yml}"}
SWIFT = {"Sources/Cart.swift": ""}
CUSTOM = "custom_rules: {no_print: {regex: 'print', severity: error}}"
PYTHON = {"src/cart.py": ""}
ULTRACITE = {"src/cart.ts": "", "biome.jsonc": '{"extends": ["ultracite/biome/core"]}'}


@pytest.mark.parametrize(
    ("rule", "command", "files", "verdict"),
    [
        ("Use double quotes.", "rubocop", OMAKASE, "door"),
        (WIDTH, "rubocop", OMAKASE, "sign"),
        ("Use double quotes.", "standardrb", RUBY, "door"),
        ("Use single quotes.", "standardrb", RUBY, "sign"),
        (
            "Never force unwrap.",
            "swiftlint",
            SWIFT | {".swiftlint.yml": "opt_in_rules: [force_unwrapping]\nforce_unwrapping: error"},
            "door",
        ),
        (PRINT, "swiftlint", SWIFT | {".swiftlint.yml": CUSTOM}, "door"),
        ("Use 2-space indentation.", "swiftformat --lint .", SWIFT | {".swiftformat": "--indent 2\n"}, "door"),
        ("Use 2-space indentation.", "swiftformat --lint .", SWIFT, "sign"),
        ("Do not use the `any` type.", "npx ultracite check", ULTRACITE, "door"),
        ("Remove unused dependencies.", "cargo machete", {"src/lib.rs": ""}, "door"),
        ("Every file needs the license header.", "reuse lint", PYTHON, "door"),
        ("Every file needs the license header.", "addlicense .", PYTHON, "warning"),
        ("Give every code block a language.", "markdownlint .", {}, "door"),
        (
            "Give code blocks a language.",
            "markdownlint .",
            {".markdownlint.yml": "fenced-code-language: false"},
            "sign",
        ),
        ("Give every code block a language.", "markdownlint .", {".markdownlint.json": '{"MD040": false}'}, "sign"),
    ],
)
def test_presets_and_small_tools(judge, rule, command, files, verdict):
    assert judge(rule, command, files).verdict == verdict


@pytest.mark.parametrize(
    ("rule", "hook", "verdict"),
    [
        ("No trailing whitespace.", "{id: trailing-whitespace}", "door"),
        ("No trailing whitespace.", "{id: end-of-file-fixer}", "sign"),
        ("Use modern typing.", "{id: pyupgrade, args: [--py311-plus]}", "door"),
        ("Use modern typing.", "{id: pyupgrade, args: [--py37-plus]}", "sign"),
    ],
)
def test_hooks_of_pre_commit(judge, rule, hook, verdict):
    config = f"repos:\n- repo: https://example.com/hooks\n  rev: v1\n  hooks: [{hook}]\n"
    assert judge(rule, "", PYTHON | {".pre-commit-config.yaml": config}).verdict == verdict
