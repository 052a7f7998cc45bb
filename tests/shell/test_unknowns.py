"""What the evaluator does with values that it cannot know, and what it records."""

import pytest

from gapscan.evaluate.values import HOLE, is_known


def statuses(found):
    return {outcome.status for outcome in found}


def test_an_unknown_program_has_an_unknown_status_and_output(only):
    outcome = only("mystery --flag 'a b'")
    assert (outcome.status, outcome.stdout, outcome.commands) == (None, HOLE, (("mystery", "--flag", "a b"),))


@pytest.mark.parametrize(
    ("script", "expected"),
    [
        ("mystery || exit 2", {0, 2}),
        ("if mystery; then exit 2; else exit 2; fi", {2}),
        ("set -e; mystery; exit 0", {0, None}),
        ('case "$(mystery)" in a) exit 1;; b) exit 2;; esac', {0, 1, 2}),
        ('case "src/$(mystery)" in docs/*) exit 1;; src/*) exit 2;; esac', {2}),
        ('[ -n "at $(date)" ] && exit 2', {2}),
        ('echo "git push $(mystery)" | grep -q push && exit 2', {2}),
        ("for x in $(mystery); do exit 2; done", {0, 2}),
        ("n=0; for x in $(mystery); do n=$((n+1)); done; [ $n -gt 9 ] && exit 2; exit 0", {0, 2}),
        ("n=0; while read -r x; do n=$((n+1)); done < <(mystery); [ $n -gt 9 ] && exit 2; exit 0", {0, 2}),
        ('set -- $(mystery); [ -z "$2" ] || exit 2', {0, 2}),
        ("command -v jq >/dev/null || exit 1; which python3 || exit 1", {0}),
        ("command -v rare || exit 1; command -v rare || exit 2", {0, 1}),
        ("afplay done.aiff", {0, 127}),
        ('mkdir -p a/b; [ "$(ls a)" = b ]', {0}),
        ("[ -f /etc/marker ] && exit 2; exit 0", {0, 2}),
        ("[ -f .git/MERGE_HEAD ] && exit 0; exit 1", {1}),
        ('. .venv/bin/activate; [ -z "$VIRTUAL_ENV" ] || exit 2', {0, 2}),
        ("set -e; echo entry >> ignored/log; exit 2", {2, None}),
    ],
)
def test_both_branches_are_followed_only_where_it_matters(outcomes, script, expected):
    assert statuses(outcomes(script)) == expected


def test_failures_that_change_nothing_do_not_multiply_paths(only):
    assert only("set -e\n" + "mystery || true; x=$(mystery || echo none)\n" * 20 + "exit 2").status == 2


def test_json_around_an_unknown_value_stays_readable(only):
    outcome = only("""jq -nc --arg r "$(mystery)" '{decision: "block", reason: $r, at: (now | todate)}'""")
    assert outcome.stdout == f'{{"decision":"block","reason":"{HOLE}","at":"{HOLE}"}}\n'


def test_standard_input_is_read_once(only):
    assert only('a=$(cat); b=$(cat); echo "$a/$b"', stdin="event").stdout == "event/\n"


def test_what_was_read_but_never_set_is_recorded(only):
    assert only('x=1; echo "$x $TOOL_INPUT ${1:-} $GIVEN"', env={"GIVEN": ""}).unset == {"TOOL_INPUT", "1"}


def test_in_an_open_environment_an_unset_variable_is_unknown(only):
    outcome = only('set -eu; cd made/earlier; . ./settings; command -v rare; echo "$TOKEN"', open_environment=True)
    assert outcome.status == 0
    assert not is_known(outcome.stdout)


def test_the_trace_holds_the_match_the_message_and_the_exit(only):
    script = """refuse() {
      echo "no" >&2
      exit 2
    }
    if [[ $X == other ]]; then exit 0; fi
    if [[ $X == *force* ]]; then
      found=1
    fi
    [ -n "$found" ] && refuse
    """
    trace = only(script, env={"X": "--force"}).trace
    assert [step.line for step in trace] == [6, 9, 2, 3]
    assert "*force*" in trace[0].note


def test_lines_in_a_sourced_file_are_its_own(only):
    files = {
        "hooks/guard.sh +x": '#!/usr/bin/env bash\n. "$(dirname "${BASH_SOURCE[0]}")/lib.sh"\nrefuse\n',
        "hooks/lib.sh": "# helpers\nrefuse() { exit 2; }\n",
    }
    outcome = only("hooks/guard.sh", files)
    assert (outcome.status, outcome.trace[-1].path, outcome.trace[-1].line) == (2, "hooks/lib.sh", 2)


@pytest.mark.parametrize(
    ("command", "status", "problem"),
    [
        ("./guard.sh", 126, "guard.sh is not executable"),
        ("./gaurd.sh", 127, "gaurd.sh does not exist"),
        ("bash gaurd.sh", 127, "gaurd.sh does not exist"),
        ("set -u; echo $1", 1, "unbound variable"),
        ("echo x | grep -q --force", 2, "takes a pattern that starts with `-` for an option"),
        ("echo x | grep -qE '(a'", 2, "rejects its pattern"),
    ],
)
def test_a_script_that_cannot_work_says_why(only, command, status, problem):
    outcome = only(command, {"guard.sh": "exit 2"})
    assert outcome.status == status
    assert problem in outcome.crash.note


def test_the_run_bit_is_not_needed_everywhere(only):
    files = {"guard.sh": "exit 2"}
    assert only("bash guard.sh", files).status == 2
    assert only("chmod +x guard.sh && ./guard.sh", files).status == 2
    assert only("./guard.sh", files, all_executable=True).status == 2


def test_what_an_install_provides_is_not_called_missing(only):
    assert (only("node_modules/.bin/tool").status, only("node_modules/.bin/tool").crash) == (None, None)
    assert only(". ./optional.sh || true").crash is None


def test_sh_is_both_dash_and_bash_only_where_they_differ(outcomes):
    assert statuses(outcomes("sh -c '[ a = a ] && exit 2'")) == {2}
    assert statuses(outcomes("sh -c '[[ a = a ]] && exit 2; exit 0'")) == {0, 2}
    assert statuses(outcomes("dash -c '[[ a = a ]] && exit 2; exit 0'")) == {0}


def test_a_statement_that_cannot_be_parsed_leaves_the_answer_open_and_the_rest_is_seen(outcomes):
    found = outcomes("first\nodd ( syntax\nlast\nexit 0")
    assert None in statuses(found)
    assert {("first",), ("last",)} <= {command for outcome in found for command in outcome.commands}


def test_the_resolver_is_asked_first_and_sees_the_place(outcomes):
    seen = []

    def resolver(machine, process):
        seen.append((process.argv[0], machine.line, process.cwd.rpartition("/")[2], process.env.get("MODE")))
        return lambda machine, process: 3

    found = outcomes("cd src\nMODE=ci grep x", {"src/a": ""}, resolver=resolver)
    assert (statuses(found), seen) == ({3}, [("grep", 2, "src", "ci")])


@pytest.mark.parametrize(
    ("command", "started"),
    [
        ("uv run --quiet --with x guard.py a", ["python3", "guard.py", "a"]),
        ("poetry run python guard.py", ["python", "guard.py"]),
        ("npx -y tsx guard.ts a", ["node", "guard.ts", "a"]),
        ("bun run guard.ts", ["node", "guard.ts"]),
        ("deno run --allow-read guard.ts", ["node", "guard.ts"]),
        ("timeout -k 1 5 env -u X A=1 node guard.js", ["node", "guard.js"]),
    ],
)
def test_launchers_hand_over_to_the_interpreter(only, command, started):
    def resolver(machine, process):
        return (lambda machine, process: 2) if process.argv == started else None

    assert only(command, resolver=resolver).status == 2


@pytest.mark.parametrize("broken", ["if false; then\n# to do\nfi", "; true", "(true) true", "unused() {\n[[ a b ]]\n}"])
def test_a_syntax_error_is_never_passed_over(outcomes, broken):
    assert None in statuses(outcomes(f"{broken}\nexit 0"))


def test_a_survey_takes_each_branch_once(outcomes):
    script = "".join(f"if mystery; then yes{number}; else no{number}; fi\n" for number in range(10)) + "exit 0"
    found = outcomes(script, each_branch_once=True)
    assert (len(found), statuses(found)) == (11, {0})
    assert len({command for outcome in found for command in outcome.commands}) == 21
