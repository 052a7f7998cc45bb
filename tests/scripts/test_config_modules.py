import pytest

from gapscan.evaluate.javascript import External, exported_value


def test_keys_remember_the_file_and_line_that_wrote_them(repo_of):
    files = {
        "eslint.config.mjs": """
            import { shared } from "./shared.cjs";
            export default [
              {
                rules: { ...shared, "no-console": process.env.CI ? "error" : "warn" },
              },
            ];
        """,
        "shared.cjs": "exports.shared = {\n  eqeqeq: 2,\n};",
    }
    (block,) = exported_value(repo_of(files), "eslint.config.mjs", env={"CI": "true"})
    assert block.line == 3
    assert [(name, rule.value, rule.path, rule.line) for name, rule in block["rules"].items()] == [
        ("eqeqeq", 2, "shared.cjs", 2),
        ("no-console", "error", "eslint.config.mjs", 4),
    ]


def test_what_comes_from_a_package_keeps_its_words(repo_of):
    source = """
        import tseslint from "typescript-eslint";
        export default tseslint.config(...tseslint.configs.strict, { rules: { ...tseslint.base.rules, semi: 2 } });
    """
    call = exported_value(repo_of({"eslint.config.ts": source}), "eslint.config.ts")
    preset, block = call.arguments
    assert (call.package, call.attributes) == ("typescript-eslint", ("config",))
    assert (preset.attributes, preset.spread, preset.arguments) == (("configs", "strict"), True, None)
    assert (block["rules"]["...0"].attributes, block["rules"]["semi"].value) == (("base", "rules"), 2)


def test_mapping_over_a_preset_shows_what_is_done_to_each_entry(repo_of):
    source = "module.exports = require('preset').map((entry) => ({ ...entry, files: [/x/] }));"
    (entry,) = exported_value(repo_of({"a.cjs": source}), "a.cjs").arguments
    assert (entry["...0"].package, [(one.text, one.tag) for one in entry["files"]]) == ("preset", [("x", "regexp")])


def test_functions_are_called_for_what_they_return(repo_of):
    source = "export default async () => ({ '*.ts': () => 'tsc --noEmit' });"
    (command,) = exported_value(repo_of({"a.mjs": source}), "a.mjs")["*.ts"].arguments
    assert command.text == "tsc --noEmit"


def test_a_package_can_be_given_as_data_or_found_in_the_repo(repo_of):
    files = {
        "app/a.mjs": "import { level } from 'levels'; import { make } from '@own/config'; export default make(level)",
        "packages/config/index.mjs": "export const make = (level) => ({ level });",
    }
    places = {("app", "@own/config"): "packages/config/index.mjs"}
    found = exported_value(repo_of(files), "app/a.mjs", {"levels": {"level": 2}}, resolve=lambda *key: places.get(key))
    assert (found.plain(), found["level"].path) == ({"level": 2}, "packages/config/index.mjs")


def test_an_import_that_a_build_generates_is_external(repo_of):
    source = "import generated from './.cache/lint.mjs';\nexport default [generated, { a: 1 }];"
    generated, own = exported_value(repo_of({"a.mjs": source}), "a.mjs")
    assert (generated.package, own.plain()) == ("./.cache/lint.mjs", {"a": 1})


@pytest.mark.parametrize(
    ("source", "problem"),
    [
        (None, "does not exist"),
        ("export default {", "SyntaxError"),
        ("export default nowhere", "ReferenceError"),
        ("while (true);", "too long"),
        ("const a = {}; a.a = a; export default a", "nests too deeply"),
    ],
)
def test_a_module_that_cannot_be_followed_says_why(repo_of, source, problem):
    found = exported_value(repo_of({"a.mjs": source} if source else {}), "a.mjs")
    assert isinstance(found, External)
    assert problem in found.problem
