import pytest

PYTHON = """
from pathlib import Path
import pytest

{mark}
def test_core_is_offline():
    for module in Path("src/bank/core").rglob("*.py"):
        assert "httpx" not in module.read_text(), module
"""
JAVASCRIPT = """
import {{ readFileSync }} from "node:fs";
import {{ globSync }} from "glob";

const BANNED = /from ['"]axios['"]/;

describe{suite}("layers", () => {{
  it{mark}("keeps the widgets offline", () => {{
    const offenders = globSync("src/widgets/**/*.tsx").filter((file) => BANNED.test(readFileSync(file, "utf8")));
    expect(offenders).toEqual([]);
  }});
}});
"""
GO = """
package ledger

func TestLayers(t *testing.T) {{
	{mark}
	files, _ := filepath.Glob("*.go")
	for _, file := range files {{
		text, _ := os.ReadFile(file)
		if strings.Contains(string(text), `"net/http"`) {{
			t.Errorf("%s reaches the network", file)
		}}
	}}
}}
"""
RUST = """
#[test]
{mark}
fn engine_is_synchronous() {{
    for entry in std::fs::read_dir("src/engine").unwrap() {{
        let text = std::fs::read_to_string(entry.unwrap().path()).unwrap();
        assert!(!text.contains("tokio::"), "found the runtime");
    }}
}}
"""
JAVA = """
class LayersTest {{
    @Test
    {mark}
    void modelKnowsNoFramework() {{
        noClasses().that().resideInAPackage("..model..")
            .should().dependOnClassesThat().resideInAPackage("org.hibernate..").check(CLASSES);
    }}
}}
"""
RUBY = """
RSpec.describe "jobs" do
  {mark}it "never read the clock" do
    Dir["app/jobs/**/*.rb"].each do |path|
      expect(File.read(path)).not_to include("Time.now")
    end
  end
end
"""
OFFLINE = "`bank.core` must not import `httpx`."
WIDGETS = "Never import `axios` in `src/widgets/`."
LEDGER = "The `ledger` package must not import `net/http`."
ENGINE = "Do not use `tokio` in `src/engine`."
LANGUAGES = [
    (OFFLINE, "tests/test_core.py", PYTHON, "pytest", "@pytest.mark.skip"),
    (WIDGETS, "test/layers.test.ts", JAVASCRIPT, "npx vitest run", ".skip"),
    (LEDGER, "ledger/layers_test.go", GO, "go test ./...", 't.Skip("later")'),
    (ENGINE, "tests/layers.rs", RUST, "cargo test", "#[ignore]"),
    ("`model` must not depend on `org.hibernate`.", "src/test/java/LayersTest.java", JAVA, "mvn verify", "@Disabled"),
    ("Never call `Time.now` in `app/jobs`.", "spec/jobs_spec.rb", RUBY, "bundle exec rspec", "x"),
]
each_language = pytest.mark.parametrize(("rule", "path", "text", "runner", "skip"), LANGUAGES, ids=lambda one: one[:12])


def filled(text, mark="", suite=""):
    return text.format(mark=mark, suite=suite)


@each_language
def test_a_test_that_looks_for_the_banned_name_is_a_door(judge, rule, path, text, runner, skip):
    control = judge(rule, {path: filled(text)}, runner)
    assert (control.verdict, control.kind, control.basis) == ("door", "test", "inferred")
    assert control.evidence[-1].path == path


@each_language
def test_a_skipped_test_is_a_costume(verdict, rule, path, text, runner, skip):
    assert verdict(rule, {path: filled(text, skip)}, runner) == "costume"


@each_language
def test_a_test_that_nothing_runs_is_a_warning(judge, rule, path, text, runner, skip):
    control = judge(rule, {path: filled(text)})
    assert (control.verdict, control.stage) == ("warning", "manual")


def test_a_skipped_suite_is_a_costume(verdict):
    assert verdict(WIDGETS, {"test/layers.test.ts": filled(JAVASCRIPT, suite=".skip")}, "npx jest") == "costume"


def test_a_skip_on_some_machines_leaves_a_door(verdict):
    text = filled(PYTHON, '@pytest.mark.skipif(sys.platform == "win32", reason="paths")')
    assert verdict(OFFLINE, {"tests/test_core.py": text}, "pytest") == "door"


@pytest.mark.parametrize(
    "rule",
    [
        "`bank.core` must not import `requests`.",
        "`bank.api` must not import `httpx`.",
        "Never give `httpx` a customer's token or an unsigned address.",
        "Use `httpx` for every request in `bank.core`.",
        "Every function in `bank.core` needs a docstring.",
    ],
)
def test_a_near_miss_is_not_linked(verdict, rule):
    assert verdict(rule, {"tests/test_core.py": filled(PYTHON), "src/bank/api/app.py": ""}, "pytest") == "sign"


@pytest.mark.parametrize(
    "body",
    [
        '"""bank.core must not import httpx."""\n    assert list(Path("src/bank/core").rglob("*.py"))',
        '# assert "httpx" not in text\n    assert list(Path("src/bank/core").rglob("*.py"))',
        'for module in Path("src/bank/core").rglob("*.py"):\n        assert "httpx" in module.read_text()',
        'for module in tmp_path.rglob("*.py"):\n        assert "httpx" not in module.read_text()',
        'for module in Path("src/bank/core").rglob("*.py"):\n        found = "httpx" not in module.read_text()',
    ],
)
def test_comments_and_lookalikes_enforce_nothing(verdict, body):
    assert verdict(OFFLINE, {"tests/test_core.py": f"def test_core():\n    {body}\n"}, "pytest") == "sign"


@pytest.mark.parametrize(
    ("command", "settings", "expected"),
    [
        ("pytest tests/arch", "", "door"),
        ("pytest tests/unit", "", "warning"),
        ("pytest --ignore=tests/arch", "", "warning"),
        ('pytest -m "not slow"', "", "warning"),
        ('pytest -m "slow or fast"', "", "door"),
        ('pytest -m "not (live or paid)"', "", "door"),
        ("pytest -k payments", "", "warning"),
        ("pytest -x tests/unit", "", "warning"),
        ("pytest --collect-only", "", "warning"),
        ("pytest", 'testpaths = ["tests/unit"]', "warning"),
        ("pytest", "addopts = \"-m 'not slow'\"", "warning"),
        ("pytest || true", "", "warning"),
        ("npx vitest run", "", "warning"),
    ],
)
def test_pytest_must_collect_the_test(verdict, command, settings, expected):
    files = {
        "tests/arch/test_core.py": filled(PYTHON, "@pytest.mark.slow"),
        "pyproject.toml": f"[tool.pytest.ini_options]\n{settings}\n",
    }
    assert verdict(OFFLINE, files, command) == expected


@pytest.mark.parametrize(
    ("command", "settings", "expected"),
    [
        ("npx vitest run", 'include: ["test/**/*.test.ts"]', "door"),
        ("npx vitest run", 'include: ["test/**/*.(spec|test).ts"]', "door"),
        ("npx vitest run", 'include: ["src/**/*.test.ts"]', "warning"),
        ("npx vitest run", 'exclude: ["test/**"]', "warning"),
        ("npx vitest run", 'coverage: { include: ["src/**"] }', "door"),
        ("npx vitest run src", "", "warning"),
        ("npx playwright test", "", "warning"),
    ],
)
def test_vitest_must_collect_the_test(verdict, command, settings, expected):
    files = {
        "test/layers.test.ts": filled(JAVASCRIPT),
        "vitest.config.ts": f"export default {{ test: {{ {settings} }} }};",
    }
    assert verdict(WIDGETS, files, command) == expected


@pytest.mark.parametrize(
    ("command", "head", "expected"),
    [
        ("go test ./ledger", "", "door"),
        ("go test ./cmd/...", "", "warning"),
        ("go test", "", "warning"),
        ("go test -run TestLayers ./...", "", "door"),
        ("go test -run TestTotals ./...", "", "warning"),
        ("go test ./...", "//go:build arch\n", "warning"),
        ("go test -tags arch ./...", "//go:build arch\n", "door"),
    ],
)
def test_go_must_build_and_run_the_test(verdict, command, head, expected):
    assert verdict(LEDGER, {"ledger/layers_test.go": head + filled(GO)}, command) == expected


@pytest.mark.parametrize(
    ("command", "expected"),
    [("cargo test --lib", "warning"), ("cargo test --test layers", "door"), ("cargo test -p other", "warning")],
)
def test_cargo_must_choose_the_test(verdict, command, expected):
    assert (
        verdict(ENGINE, {"tests/layers.rs": filled(RUST), "Cargo.toml": '[package]\nname = "car"'}, command) == expected
    )


ROUTES = """
from shop.web import routes

def test_every_route_declares_a_permission():
    for route in routes:
        assert route.permission
"""


def test_a_name_that_restates_the_rule_links_it(verdict):
    files = {"tests/test_routes.py": ROUTES}
    assert verdict("Every route must declare a permission.", files, "pytest") == "door"
    assert verdict("Every route must declare a timeout.", files, "pytest") == "sign"


def test_a_test_that_the_rule_names_is_linked(verdict):
    rule = "Never leave an endpoint open to all; `tests/test_routes.py` enforces this."
    assert verdict(rule, {"tests/test_routes.py": ROUTES}, "pytest") == "door"


def test_a_test_of_the_banned_behaviour_is_no_door(verdict):
    files = {"src/cart.test.ts": 'it("merges guest carts on login", () => {\n  expect(merge()).toBe(1);\n});'}
    assert verdict("Never merge guest carts on login.", files, "npx jest") == "sign"


def test_the_numbers_must_agree(verdict):
    test = """
    def test_modules_stay_short():
        for module in Path("src").rglob("*.py"):
            assert len(module.read_text().splitlines()) <= 500, "module is too many lines long"
    """
    assert verdict("Modules must stay under 500 lines.", {"tests/test_size.py": test}, "pytest") == "door"
    assert verdict("Modules must stay under 200 lines.", {"tests/test_size.py": test}, "pytest") == "sign"


def test_a_topic_links_a_rule_with_no_literal(verdict):
    test = """
    def test_quiet():
        for module in Path("src").rglob("*.py"):
            assert "print(" not in module.read_text()
    """
    assert verdict("No print statements.", {"tests/test_quiet.py": test}, "pytest") == "door"


def test_a_test_that_is_expected_to_fail_is_a_warning(verdict):
    assert verdict(OFFLINE, {"tests/test_core.py": filled(PYTHON, "@pytest.mark.xfail")}, "pytest") == "warning"


def test_a_test_under_a_coverage_meter_is_collected(verdict):
    assert verdict(OFFLINE, {"tests/test_core.py": filled(PYTHON)}, "coverage run -m pytest") == "door"


def test_a_runner_that_cannot_be_followed_leaves_it_unknown(verdict):
    files = {"tests/test_core.py": filled(PYTHON), "tools/run_all.py": "start(plan())"}
    assert verdict(OFFLINE, files, "python tools/run_all.py") == "unknown"


@pytest.mark.parametrize(
    ("rule", "expected"),
    [
        ("Widgets must not import Axios.", "door"),
        ("Widgets must not import Redux.", "sign"),
        ("Jobs must not import Axios.", "sign"),
    ],
)
def test_a_library_may_be_named_in_plain_words(verdict, rule, expected):
    assert verdict(rule, {"test/layers.test.ts": filled(JAVASCRIPT)}, "npx jest") == expected


def test_a_test_of_one_file_covers_only_a_rule_about_that_file(verdict):
    files = {
        "tests/pure.rs": '#[test]\nfn pure() {\n    assert!(!include_str!("../src/sums.rs").contains("std::fs"));\n}'
    }
    assert verdict("`src/sums.rs` must not use `std::fs`.", files, "cargo test") == "door"
    assert verdict("Never use `std::fs`.", files, "cargo test") == "sign"


SNAPSHOTS = {
    "src/card.test.ts": 'it("renders", () => {\n  expect(card()).toMatchSnapshot();\n});',
    "src/__snapshots__/card.test.ts.snap": "card",
}


@pytest.mark.parametrize(
    ("rule", "command", "expected"),
    [
        ("Always update the snapshots when the output changes.", "npx jest --ci", "door"),
        ("Always update the snapshots when the output changes.", "npx jest -u", "warning"),
        ("Never update snapshots to hide a failure.", "npx jest --ci", "sign"),
    ],
)
def test_a_snapshot_test_holds_the_snapshots_to_the_output(verdict, rule, command, expected):
    assert verdict(rule, SNAPSHOTS, command) == expected


def test_a_drift_test_guards_its_own_generated_file(verdict):
    test = 'def test_menu_is_up_to_date():\n    assert Path("menu.json").read_text() == build()'
    files = {"tests/test_menu.py": test, "menu.json": "{}", "prices.json": "{}"}
    assert verdict("Never edit `menu.json` by hand.", files, "pytest") == "door"
    assert verdict("Never edit `prices.json` by hand.", files, "pytest") == "sign"
