import pytest

from gapscan import knowledge
from gapscan.model import Force, InstructionFile, Rule, WitnessKind
from gapscan.prose.witnesses import Places, with_violations


@pytest.fixture
def asked(repo_of):
    """A text is a heading and a rule with " > " between them, or only the rule; more lines may follow the rule."""

    def subjects(text):
        heading, _, body = text.rpartition(" > ")
        sentence = body.partition("\n")[0]
        force = Force.BAN if heading == "Never" or sentence.startswith(("Never", "Do not", "No ")) else Force.ORDER
        file = InstructionFile("AGENTS.md", ("codex",))
        rule = Rule("id", file, 1, 1, sentence, force, lead_in=heading or "Rules", passage=sentence)
        places = Places(repo_of({"AGENTS.md": body, "scripts/gate.sh +x": "", "web/app.ts": ""}))
        witnesses = (violation.plainest for violation in with_violations(rule, places).violations)
        return ", ".join(one.subject for one in witnesses if one.kind in (WitnessKind.CHECK, WitnessKind.TASK))

    return subjects


@pytest.mark.parametrize("example", [frame["example"] for frame in knowledge.load("demands")["frames"]])
def test_each_frame_has_an_example_that_asks_for_a_check(asked, example):
    assert asked(f"{example}\n\n```\nmake check\n```\n")


@pytest.mark.parametrize("example", [exception["example"] for exception in knowledge.load("demands")["exceptions"]])
def test_each_exception_has_an_example_that_asks_for_nothing(asked, example):
    assert not asked(example)


@pytest.mark.parametrize(
    ("text", "expected"),
    [
        ("Make sure the test suite is green before opening a PR.", "tests"),
        ("Lint, typecheck and tests must all pass.", "lint, types, tests"),
        ("Every PR must pass lint, type checking and tests.", "lint, types, tests"),
        ("A task is not done until `make check` passes.", "make check"),
        ("Work is only complete when `just ci` is green.", "just ci"),
        ("Do not push if the tests fail.", "tests"),
        ("Do not merge with failing CI.", "ci"),
        ("Do not submit code that doesn't compile.", "build"),
        ("Do not commit unformatted code.", "format"),
        ("Never push without running the linter.", "lint"),
        ("Never > Commit without running tests", "tests"),
        ("Never > Skip cargo fmt", "cargo fmt"),
        ("Never > Push code that fails `make lint`", "make lint"),
        ("Verify your work by running `pnpm test`.", "pnpm test"),
        ("Validate every change with `./gradlew check`.", "./gradlew check"),
        ("Don't forget to run `cargo fmt`.", "cargo fmt"),
        ("Keep `cargo clippy` free of warnings.", "cargo clippy"),
        ("Keep the build green.", "build"),
        ("Code must be clean under Clippy.", "clippy"),
        ("Zero mypy errors.", "mypy"),
        ("`tsc --noEmit` must report zero errors.", "tsc --noEmit"),
        ("`mypy` must be clean.", "mypy"),
        ("New code should pass mypy and ruff without errors.", "mypy, ruff"),
        ("All Go files must be gofmt-clean.", "gofmt"),
        ("All code must be formatted with Prettier.", "prettier"),
        ("Code is formatted by Black and linted by Flake8.", "black, flake8"),
        ("Let Biome handle formatting.", "biome"),
        ("Formatting is handled by Prettier.", "prettier"),
        ("Follow the existing style, which Ruff enforces.", "ruff"),
        ("Follow the linter.", "lint"),
        ("Follow the rules in `.rubocop.yml`.", "rubocop"),
        ("Respect the Prettier config.", "prettier"),
        ("Code style > ESLint + Prettier", "eslint, prettier"),
        ("Code style > **Linter**: Ruff", "ruff"),
        ("Code style > Ruff for linting and formatting", "ruff"),
        ("Conventions > Format: `cargo fmt`", "cargo fmt"),
        ("PRs require passing `dart analyze` and `dart test`.", "dart analyze, dart test"),
        ("PRs require green CI.", "ci"),
        ("Enforce SwiftFormat/SwiftLint.", "swiftformat, swiftlint"),
        ("Only commit when the tests pass.", "tests"),
        ("Wait for CI to pass before merging.", "ci"),
        ("Existing tests must continue to pass.", "tests"),
        ("Be sure to typecheck when you are done.", "types"),
        ("Never mark a task complete with failing tests.", "tests"),
        ("Templates must be formatted with `tplfmt`.", "tplfmt"),
        ("When you are done, run the tests of the plug-in: `scripts/gate.sh one`", "scripts/gate.sh one"),
        ("Format with Ruff (line length 88).", "ruff"),
        ("Never report success without running `make test`.", "make test"),
        ("Follow RuboCop rules.", "rubocop"),
        ("If a linter flags something, fix it.", "lint"),
        ("Checklist > | Tests pass | `go test -race ./...` | on every system |", "go test -race ./..."),
        ("Checklist > | Lint clean | `golangci-lint run` | no warnings |", "golangci-lint run"),
        ("Code quality > **Formatting:** `cargo fmt --all`", "cargo fmt --all"),
        ("Run the tests for the behaviour that you touched.", "tests"),
        ("After a change, make sure to run the relevant unit tests.", "tests"),
        ("You must pass the static checks.", "lint"),
        ("Always run prek before a PR.", "pre-commit"),
        ("Use `make readme` to regenerate the table.", "make readme"),
        ("Check a change to the docs with `make site`.", "make site"),
        ("To keep to the style, run `pnpm lint` before you commit.", "pnpm lint"),
        ("型チェックは **Pyright** を使う。", "pyright"),
        ("`npm run check` が exit 0 になるまで完了としない。", "npm run check"),
        ("Run the full gate before opening a PR.", "checks"),
        ("Run the e2e tests before merging.", "e2e tests"),
        ("Run `scripts/gate.sh` when you are done.", "scripts/gate.sh"),
        ("After editing, run npm run lint and npm test.", "npm run lint, npm test"),
        ("Run `cd web && pnpm lint` after any change there.", "pnpm lint"),
        ("Use `make lint` for lint checks.", "make lint"),
        ("Finish every task with `make verify`.", "make verify"),
        ("`make check` is required before every commit.", "make check"),
        ("`make check` is the gate for every change.", "make check"),
        ("Definition of done > `pnpm build` succeeds", "pnpm build"),
        ("Definition of done > No type errors", "types"),
        ("Definition of done > Tests pass (`go test ./...`)", "go test ./..."),
        ("Checklist > Code is formatted (`make fmt`)", "make fmt"),
        ("Checklist > No unused exports: `npm run knip`", "npm run knip"),
        ("Before committing > `ruff check` on the files you changed", "ruff check"),
        ("Before committing > Lint: `make lint`", "make lint"),
        ("Before committing > Apply `cargo fmt`", "cargo fmt"),
        ("Before you push, run:\n```sh\nmake lint\nmake test\n```", "make lint, make test"),
        ("These must pass:\n- `make lint`\n- `make test`", "make lint, make test"),
        ("Do not finish without making sure that these targets pass:\n1. Lint: `make lint`", "make lint"),
        ("Commit in small steps, only after `make check` passes.", "make check"),
        ("`make test`, Ruff and probes must all pass.", "make test, ruff"),
        ("Follow the house standards enforced by Biome.", "biome"),
        ("Always run the tests after a change: `uv run dev`", "tests"),
        ("Notes > Run `make lint` to catch dead code and stray imports.", "make lint"),
        ("Run `make check` once before you commit.", "make check"),
        ("Run `make check` before you consider the work complete.", "make check"),
        ("Do not say that it is done until `pnpm verify` is green.", "pnpm verify"),
        ("Never push code that hasn't passed `make ci`.", "make ci"),
        ("Never open a PR without a green `make ci`.", "make ci"),
        ("Merge gate: tests pass.", "tests"),
        ("Run targeted tests for what you changed.", "tests"),
        ("Antes de cada commit, ejecuta `npm test`.", "npm test"),
        ("El código debe pasar el linter.", "lint"),
        ("Os testes devem passar antes do merge.", "tests"),
        ("Lancez `make test` avant chaque commit.", "make test"),
        ("Vor jedem Commit `make test` ausführen.", "make test"),
        ("Alle Tests müssen grün sein.", "tests"),
        ("Перед коммитом запускай `make test`.", "make test"),
        ("コミット前に必ず `pnpm lint` を実行する。", "pnpm lint"),
        ("テストが通ることを確認してからコミットする。", "tests"),
        ("フォーマットは Prettier を使用する。", "prettier"),
        ("提交前必须运行 `make test`。", "make test"),
        ("所有测试必须通过。", "tests"),
        ("커밋 전 `pnpm lint` 실행", "pnpm lint"),
        ("모든 테스트를 통과해야 한다.", "tests"),
    ],
)
def test_a_demand_names_its_checks(asked, text, expected):
    assert asked(text) == expected


@pytest.mark.parametrize(
    "text",
    [
        "Do not run `make test` unless asked.",
        "Skip `pnpm build` for changes to the docs.",
        "Only run `make e2e` when the user asks.",
        "Prefer `pytest -k` over the whole suite.",
        "Run only the affected tests while you work.",
        "Run the tests in the background.",
        "Run `pytest` from the `web/` folder.",
        "Use `pnpm test`, not `npx jest`.",
        "Use pytest for tests.",
        "Include the output of `make test` in the PR.",
        "Report which tests you ran and whether they passed.",
        "Never claim that the tests pass without running them.",
        "Never disable a lint rule to make CI pass.",
        "Do not weaken an assertion so that the tests pass.",
        "Write the least code that makes the tests pass.",
        "Make sure that the test fails first.",
        "Tests must not use the network.",
        "Tests must run offline.",
        "Keep CI fast.",
        "Line length: 88, formatted with Ruff.",
        "Always use `uv run pytest`, never bare `pytest`.",
        "Tests must be independent.",
        "Tests should pass a fake clock to the scheduler.",
        "Set `DEBUG=1` when running tests.",
        "Rebuild before running the tests.",
        "To run the tests you need Docker.",
        "To try a change, run `make test`.",
        "Three jobs run `make test`.",
        "A passing test must not depend on the clock.",
        "Start the database before you run the tests.",
        "The release workflow must run on both events.",
        "Always pass `--dry-run` first.",
        "If all checks pass, say so.",
        "Format the title as a sentence.",
        "Validate input before saving it.",
        "Add a permission check to every handler.",
        "**Tests** — cover each new branch.",
        "Use a worktree so that `main` stays clean.",
        "Always use `pnpm`.",
        "Keep Ruff at the pinned version.",
        "After a push, wait for CI to pass.",
        "After every push you must use the watcher subagent to verify that CI passes.",
        "Work in TDD style: for each change, write a case and run the tests.",
        "Run `make test` and see the new case fail.",
        "After a change to sharding, run `make test-shards`, since CI does not run it.",
        "Hooks do the work; if you bypass them, you must run the checks.",
        "After a change to the output, run `pnpm vitest --update`.",
        "When you add a tag and CI passes, the bot must tell the team.",
        "Quality gates > The size budget (`scripts/gate.sh`) allows ninety kilobytes, raised rarely for big features.",
        "Checklist > The commit gate runs `make lint`.",
        "To upgrade the compiler: > Run `make test`.",
        "Queues, topics, buckets, tables get short plain ids since tired operators copy them, so no type errors.",
        "Before starting work, make sure the tests pass.",
        "After switching branches, run `make build`.",
        "After changing the server, run `make build` and restart it.",
        "Never merge without approval, even if CI is green.",
        "Each commit must build and pass tests on its own.",
        "Run a security check before each commit.",
        "Run focused tests while you work.",
        "Tooling > ESLint and Prettier",
        "Do not comment on: > Clippy warnings must be fixed",
        "(Optional) Run `make lint`.",
        "You do not need to run `cargo build` first.",
        "Tests are required for every change.",
        "There is always a type-safe way.",
        "Testing > Run `go test ./...` to run the unit tests.",
        'Load the skill when someone writes "run the quality gate".',
        "Always add a positive case (should lint).",
        "The hook runs two jobs (ESLint on staged TS files).",
        "Commands > Lint: `make lint`",
        "Commands > Run `make test` to run the tests",
        "Testing > Test: `make test`",
        "Before you start > Run `make install`",
    ],
)
def test_a_mention_asks_for_nothing(asked, text):
    assert asked(text) == ""
