import pytest

GO = {"go.mod": "module example.com/shop\n", "internal/orders/orders.go": ""}
ERRORS = "Always check errors."
DOCS = "Document all exported symbols."
V2 = 'version: "2"\nlinters:\n'


@pytest.mark.parametrize(
    ("rule", "config", "verdict"),
    [
        (ERRORS, V2, "door"),
        (ERRORS, V2 + "  default: none\n", "sign"),
        (ERRORS, "linters:\n  disable-all: true\n  enable: [govet]\n", "sign"),
        (ERRORS, V2 + "  exclusions: {rules: [{path: internal/, linters: [errcheck]}]}\n", "sign"),
        (ERRORS, V2 + "  exclusions: {rules: [{path: _test, linters: [errcheck]}]}\n", "door"),
        (ERRORS, V2 + "run: {issues-exit-code: 0}\n", "warning"),
        (DOCS, V2 + "  enable: [revive]\n", "door"),
        (DOCS, "linters:\n  enable: [revive]\n", "sign"),
        (DOCS, V2 + "  enable: [revive]\n  exclusions: {presets: [comments]}\n", "sign"),
        (DOCS, V2 + "  enable: [revive]\n  exclusions: {rules: [{text: should have comment}]}\n", "sign"),
        (DOCS, V2 + "  enable: [revive]\n  settings: {revive: {rules: [{name: var-naming}]}}\n", "sign"),
        ("Keep error messages lowercase.", V2, "door"),
        ("Keep error messages lowercase.", V2 + "  settings: {staticcheck: {checks: [all, -ST*]}}\n", "sign"),
        ("Never use `fmt.Println`.", V2 + "  enable: [forbidigo]\n", "door"),
        ("Keep functions under 40 lines.", V2 + "  enable: [funlen]\n", "sign"),
        ("Always format your code.", V2 + "formatters: {enable: [gofumpt]}\n", "door"),
    ],
)
def test_golangci_lint(judge, rule, config, verdict):
    assert judge(rule, "golangci-lint run ./...", {**GO, ".golangci.yml": config}).verdict == verdict


UNWRAP = "Never call `unwrap()`."
PACKAGE = '[package]\nname = "ledger"\n'
WARNS = '[lints.clippy]\nunwrap_used = "warn"\n'
DENIES_GROUP = '[lints.clippy]\nrestriction = { level = "deny", priority = -1 }\n'


@pytest.mark.parametrize(
    ("rule", "command", "lints", "source", "verdict"),
    [
        (UNWRAP, "cargo clippy -- -D warnings", "", "", "sign"),
        (UNWRAP, "cargo clippy", WARNS, "", "warning"),
        (UNWRAP, "cargo clippy -- -D warnings", WARNS, "", "door"),
        (UNWRAP, "RUSTFLAGS=-Dwarnings cargo clippy", WARNS, "", "door"),
        (UNWRAP, "cargo clippy -- -D clippy::unwrap_used", "", "", "door"),
        (UNWRAP, "cargo clippy -- -D clippy::unwrap_used", "", "#![allow(clippy::unwrap_used)]\n", "sign"),
        (UNWRAP, "cargo clippy", "", "#![deny(\n    clippy::panic,\n    clippy::unwrap_used\n)]\n", "door"),
        (UNWRAP, "cargo clippy", DENIES_GROUP, "", "door"),
        (UNWRAP, "cargo clippy", DENIES_GROUP + 'unwrap_used = "allow"\n', "", "sign"),
        (UNWRAP, "cargo test", DENIES_GROUP, "", "warning"),
        ("Never write `unsafe` code.", "cargo test", "", "#![forbid(unsafe_code)]\n", "door"),
    ],
)
def test_clippy(judge, rule, command, lints, source, verdict):
    assert judge(rule, command, {"Cargo.toml": PACKAGE + lints, "src/lib.rs": source}).verdict == verdict


@pytest.mark.parametrize(("member", "verdict"), [("[lints]\nworkspace = true\n", "door"), ("", "sign")])
def test_a_crate_must_opt_in_to_the_lints_of_its_workspace(judge, member, verdict):
    files = {
        "Cargo.toml": '[workspace]\nmembers = ["ledger"]\n[workspace.lints.clippy]\nunwrap_used = "deny"\n',
        "ledger/Cargo.toml": PACKAGE + member,
        "ledger/src/lib.rs": "",
    }
    assert judge(UNWRAP, "cargo clippy", files).verdict == verdict


@pytest.mark.parametrize(("level", "is_waivable"), [("deny", True), ("forbid", False)])
def test_only_a_forbidden_lint_cannot_be_allowed_again(judge, level, is_waivable):
    files = {"Cargo.toml": f'{PACKAGE}[lints.rust]\nunsafe_code = "{level}"\n', "src/lib.rs": ""}
    control = judge("Never write `unsafe` code.", "cargo clippy", files).controls[0]
    assert control.questions.binding.is_no == is_waivable


SWIFT = {"Sources/App.swift": "", ".swiftlint.yml": "opt_in_rules: [force_unwrapping]\n"}
WARNINGS = "<Project>\n<TreatWarningsAsErrors>true</TreatWarningsAsErrors>\n</Project>\n"


@pytest.mark.parametrize(
    ("rule", "command", "files", "verdict"),
    [
        ("Always quote variables.", "shellcheck deploy.sh", {"deploy.sh": ""}, "door"),
        ("Always quote variables.", "shellcheck -S warning deploy.sh", {"deploy.sh": ""}, "sign"),
        ("Always quote variables.", "shellcheck -e 2086 deploy.sh", {"deploy.sh": ""}, "sign"),
        ("Pin actions to a commit SHA.", "zizmor .", {}, "door"),
        ("Pin actions to a commit SHA.", "zizmor --format sarif .", {}, "warning"),
        (
            "Pin actions to a commit SHA.",
            "zizmor .",
            {".github/zizmor.yml": "rules: {unpinned-uses: {disable: true}}"},
            "sign",
        ),
        ("Never force unwrap an optional.", "swiftlint", SWIFT, "warning"),
        ("Never force unwrap an optional.", "swiftlint --strict", SWIFT, "door"),
        ("Keep lines under 120 characters.", "rubocop", {"lib/order.rb": ""}, "door"),
        (
            "Keep lines under 120 characters.",
            "rubocop",
            {"lib/order.rb": "", ".rubocop.yml": "Layout: {Enabled: false}"},
            "sign",
        ),
        ("Code must pass PHPStan level 8.", "phpstan analyse", {"phpstan.neon": "parameters:\n\tlevel: max\n"}, "door"),
        ("Code must pass PHPStan level 8.", "phpstan analyse", {"phpstan.neon": "parameters:\n\tlevel: 5\n"}, "sign"),
        ("Always treat warnings as errors.", "dotnet build", {"App.cs": "", "Directory.Build.props": WARNINGS}, "door"),
    ],
)
def test_tools_with_plain_switches(judge, rule, command, files, verdict):
    assert judge(rule, command, files).verdict == verdict
