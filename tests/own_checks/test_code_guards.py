import pytest

PYTHON = """
import logging, os, sys

def _refuse_production():
    if os.environ.get("STAGE") == "production":
        ACT("Refusing to seed a production database. Use a local one.")

def main():
    CALL
    insert_rows()

if __name__ == "__main__":
    main()
"""
JAVASCRIPT = """
function assertNotProduction() {
  if (process.env.NODE_ENV === "production") {
    ACT("Refusing to seed production.");
  }
}

export async function main() {
  CALL
  await insertRows();
}

main();
"""
GO = """
package main

func checkStage() error {
	if os.Getenv("STAGE") == "production" {
		ACT("refusing to seed production")
	}
	return nil
}

func main() {
	CALL
	insertRows()
}
"""
RUST = """
fn ensure_local() {
    if std::env::var("STAGE").as_deref() == Ok("production") {
        ACT("refusing to seed production");
    }
}

fn main() {
    CALL
    insert_rows();
}
"""
SEED = "Never run the seeder against production."
LANGUAGES = [
    ("tools/seed.py", PYTHON, "sys.exit", "logging.warning", "_refuse_production()"),
    ("src/seed.ts", JAVASCRIPT, "throw new Error", "console.warn", "assertNotProduction();"),
    ("cmd/seed/main.go", GO, "log.Fatal", "log.Println", "checkStage()"),
    ("src/bin/seed.rs", RUST, "panic!", "eprintln!", "ensure_local();"),
]
each_language = pytest.mark.parametrize(("path", "text", "stop", "log", "call"), LANGUAGES, ids=lambda one: one[:12])


def program(text, act, call):
    return text.replace("ACT", act).replace("CALL", call)


@each_language
def test_a_guard_that_is_reached_is_a_door(judge, path, text, stop, log, call):
    control = judge(SEED, {path: program(text, stop, call)})
    assert (control.verdict, control.kind, control.stage) == ("door", "code-guard", "run")
    assert control.properties.tested.is_no


@each_language
def test_a_guard_that_nothing_calls_is_a_costume(verdict, path, text, stop, log, call):
    assert verdict(SEED, {path: program(text, stop, "")}) == "costume"


@each_language
def test_a_guard_that_only_logs_is_a_warning(verdict, path, text, stop, log, call):
    assert verdict(SEED, {path: program(text, log, call)}) == "warning"


@pytest.mark.parametrize(
    "rule", ["Never run the exporter against production.", "Never run the seeder twice.", "Seed data must look real."]
)
def test_a_guard_of_something_else_is_not_linked(verdict, rule):
    assert verdict(rule, {"tools/seed.py": program(PYTHON, "sys.exit", "_refuse_production()")}) == "sign"


def test_a_refusal_that_is_caught_is_a_warning(verdict):
    call = "try:\n        _refuse_production()\n    except RuntimeError:\n        pass"
    assert verdict(SEED, {"tools/seed.py": program(PYTHON, "raise RuntimeError", call)}) == "warning"


@pytest.mark.parametrize(
    ("call", "expected"),
    [("_ = checkStage()", "warning"), ("if err := checkStage(); err != nil {\n\t\tlog.Fatal(err)\n\t}", "door")],
)
def test_an_error_must_not_be_dropped(verdict, call, expected):
    assert verdict(SEED, {"cmd/seed/main.go": program(GO, "return errors.New", call)}) == expected


GUARD = """
export function requireBackup() {
  if (!existsSync("backup.done") && !process.env.SKIP_BACKUP) {
    throw new Error("Take a backup before you migrate.");
  }
}
"""
BACKUP = "Never migrate without a backup."
IMPORT = 'import { requireBackup } from "./guards";\n'
PROOF = IMPORT + 'it("needs a backup", () => {\n  expect(() => requireBackup()).toThrow();\n});'


def test_a_guard_in_another_file_is_followed(judge):
    files = {"src/guards.ts": GUARD, "src/migrate.ts": IMPORT + "requireBackup();", "src/guards.test.ts": PROOF}
    control = judge(BACKUP, files)
    assert control.verdict == "door"
    assert [place.path for place in control.evidence] == ["src/migrate.ts", "src/guards.ts"]
    assert control.properties.tested.is_yes
    assert "SKIP_BACKUP" in control.questions.binding.why


def test_an_import_or_a_test_is_no_caller(verdict):
    assert verdict(BACKUP, {"src/guards.ts": GUARD, "src/migrate.ts": IMPORT, "src/guards.test.ts": PROOF}) == "costume"


def test_a_message_that_gives_the_rules_remedy_links_it(judge):
    worker = """
    if (!process.env.STARTED_BY_QUEUE) {
      console.error("Start this with `npm run queue`.");
      process.exit(1);
    }
    """
    control = judge("Do not start the worker by hand; use `npm run queue`.", {"src/worker.js": worker})
    assert control.verdict == "door"
    assert control.properties.explains.is_yes


def test_a_check_on_data_must_restate_the_rule(verdict):
    refunds = """
    def refund(amount, paid):
        if amount > paid:
            raise ValueError("refund must not exceed the payment")
        send(amount)
    """
    files = {"shop/refunds.py": refunds}
    assert verdict("A refund must never exceed the payment.", files) == "door"
    assert verdict("A refund must never be logged.", files) == "sign"


def test_a_constraint_is_a_door_until_it_is_dropped(verdict):
    rule = "Reservations of a desk must never overlap."
    files = {
        "migrations/1.sql": "ALTER TABLE reservations ADD CONSTRAINT no_desk_overlap EXCLUDE USING gist (desk WITH =);"
    }
    assert verdict(rule, files) == "door"
    assert (
        verdict(rule, files | {"migrations/2.sql": "ALTER TABLE reservations DROP CONSTRAINT no_desk_overlap;"})
        == "sign"
    )


@pytest.mark.parametrize(
    ("condition", "message"),
    [
        ('os.environ["STAGE"] != "production"', "The seeder runs in production only"),
        ('os.environ["STAGE"] == "production" and not os.environ.get("DSN")', "The seeder needs a DSN in production"),
    ],
)
def test_a_guard_that_lets_production_through_is_not_linked(verdict, condition, message):
    assert verdict(SEED, {"seed.py": f'if {condition}:\n    sys.exit("{message}")'}) == "sign"


def test_an_assertion_is_a_guard(verdict):
    assert verdict(SEED, {"seed.py": 'assert os.environ["STAGE"] != "production", "not in production"'}) == "door"


def test_a_guard_on_an_earlier_phase_is_linked(verdict):
    files = {
        "etl/load.py": 'if not Path("extract.done").exists():\n    raise SystemExit("Run the extract phase first.")'
    }
    assert verdict("The loader must not run before the extract phase.", files) == "door"
