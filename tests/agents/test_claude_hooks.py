import json

import pytest
from agent_repos import (
    GUARD,
    NO_CLEAN,
    REFUSE,
    REFUSES_CLEAN,
    RUN_GUARD,
    SEES_CLEAN,
    SETTINGS,
    as_file,
    checks,
    claude_repo,
    denying,
    hooks,
    only_rule,
)

from gapscan.model import Basis
from gapscan.repo import Folder, Repo
from gapscan.repo.json_lines import parse_json

DENY = {"hookSpecificOutput": {"hookEventName": "PreToolUse", "permissionDecision": "deny"}}


def says(document, then=""):
    return f"echo '{json.dumps(document)}' {then}"


@pytest.mark.parametrize(
    ("reaction", "verdict", "dead"),
    [
        ("exit 2", "door", []),
        (says(DENY), "door", []),
        (says(DENY, "; exit 1"), "door", []),
        (says(DENY).replace("deny", "ask"), "door", []),
        (says({"decision": "block"}), "door", []),
        (says({"continue": False}), "unknown", []),
        (says(DENY, ">&2"), "warning", ["refusal-shape"]),
        (f"echo checking; {says(DENY)}", "warning", ["refusal-shape"]),
        (says({"hookSpecificOutput": {"permissionDecision": "deny"}}), "warning", ["refusal-shape"]),
        (says({"permissionDecision": "deny"}), "warning", ["refusal-shape"]),
        (says({"approve": False}), "warning", ["refusal-shape"]),
        ("echo 'Not that.' >&2; exit 1", "warning", ["exit-code"]),
        ("exit 1", "warning", ["exit-code"]),
        ("echo 'BLOCKED: not that' >&2", "warning", ["exit-code"]),
        ("echo 'Warning: this removes files' >&2; exit 1", "warning", []),
        ("echo 'This removes files' >&2", "warning", []),
    ],
)
def test_only_what_claude_code_acts_on_is_a_door(scan, reaction, verdict, dead):
    report = scan(claude_repo(script=f"if {SEES_CLEAN}; then {reaction}; fi"))
    assert (only_rule(report).verdict, checks(report, "dead-guard")) == (verdict, dead)


FLAT = {"hooks": {"PreToolUse": [{"matcher": "Bash", "type": "command", "command": RUN_GUARD}]}}


@pytest.mark.parametrize(
    ("settings", "cause"),
    [
        (hooks(matcher="bash"), "matcher"),
        (hooks(matcher="Bash(*)"), "matcher"),
        (hooks(matcher="Shell"), "matcher"),
        (hooks(matcher="git clean"), "matcher"),
        (hooks(matcher="Edit|Write"), "matcher"),
        (hooks(matcher='tool == "Bash" && tool_input.command matches "git clean"'), "matcher"),
        (hooks(matcher=["Bash"]), "rejected-settings"),
        (hooks(timeout="30"), "rejected-settings"),
        (hooks(onFailure="deny"), "rejected-settings"),
        (hooks(type="script"), "rejected-settings"),
        (FLAT, "rejected-settings"),
        (hooks() | {"permissions": {"defaultMode": "strict"}}, "rejected-settings"),
        (hooks(event="preToolUse"), "unknown-event"),
        (hooks(event="BeforeTool"), "unknown-event"),
        (hooks()["hooks"], "ignored-key"),
        (hooks() | {"disableAllHooks": True}, "hooks-disabled"),
        (hooks(f"./{GUARD}"), "not-executable"),
        (hooks("bash scripts/guard.sh"), "missing-script"),
        ({"permissions": {"allow": [f"Bash({GUARD})"]}}, "unregistered"),
    ],
)
def test_a_guard_that_is_wired_wrongly_is_a_costume(scan, settings, cause):
    report = scan(claude_repo(settings))
    assert only_rule(report).verdict == "costume"
    assert cause in checks(report, "dead-guard")


@pytest.mark.parametrize(
    ("reading", "cause"),
    [
        ('line="$1"', "reads-argument"),
        ('line=$(echo "$1" | jq -r .tool_input.command)', "reads-argument"),
        ('line="$CLAUDE_BASH_COMMAND"', "unset-variable"),
        ('line=$(echo "$TOOL_INPUT" | jq -r .command)', "unset-variable"),
        ("line=$(jq -r .command)", "wrong-field"),
        ("line=$(jq -r .parameters.command)", "wrong-field"),
        ("line=$(jq -r .tool_input.cmd)", "wrong-field"),
        ("line=$(cat)", "wrong-field"),
        ("tool=$(jq -r .tool_name)\nline=$(jq -r .tool_input.command)", "input-read-twice"),
        (
            'x=$(cat); [ "$(jq -r .tool_name <<< "$x")" = "bash" ] || exit 0\n'
            'line=$(jq -r .tool_input.command <<< "$x")',
            "tool-name",
        ),
    ],
)
@pytest.mark.parametrize("rule", [NO_CLEAN, "Notes.\n"], ids=["with-a-rule", "without"])
def test_a_script_that_looks_in_the_wrong_place_is_dead(scan, reading, cause, rule):
    report = scan(claude_repo(script=f'{reading}\ncase "$line" in "git clean"*) {REFUSE};; esac\n', rule=rule))
    assert [one.verdict for one in report.rules] == ["costume"] * (rule == NO_CLEAN)
    assert checks(report, "dead-guard") == [cause]


def test_a_pattern_for_a_relative_path_never_matches(scan):
    script = f'case "$(jq -r .tool_input.file_path)" in gen/*) {REFUSE};; esac'
    report = scan(claude_repo(hooks(matcher="Edit|Write"), script, "- Never edit `gen/`.\n"))
    assert (only_rule(report).verdict, checks(report, "dead-guard")) == ("costume", ["relative-path"])


@pytest.mark.parametrize(
    ("settings", "script"),
    [
        (hooks(matcher=""), REFUSES_CLEAN),
        (hooks(matcher="Read, Bash"), REFUSES_CLEAN),
        (hooks(matcher="^Ba.*"), REFUSES_CLEAN),
        (hooks("bash", args=["${CLAUDE_PROJECT_DIR}/" + GUARD]), REFUSES_CLEAN),
        (hooks(f"[ -f {GUARD} ] || exit 0; bash {GUARD}"), REFUSES_CLEAN),
        (hooks(), f'line=${{CLAUDE_TOOL_INPUT:-$(cat)}}\nif grep -q "git clean" <<< "$line"; then {REFUSE}; fi'),
        (hooks(), f"command -v jq >/dev/null || {{ echo 'jq is required' >&2; exit 1; }}\n{REFUSES_CLEAN}"),
        (hooks(), f'refuse() {{ echo "$1" >&2; exit 2; }}\nif {SEES_CLEAN}; then refuse "Not that."; fi'),
        (hooks() | {"aKeyFromTheFuture": 1}, REFUSES_CLEAN),
    ],
)
def test_a_working_guard_is_never_called_dead(scan, settings, script):
    report = scan(claude_repo(settings, script))
    assert (only_rule(report).verdict, checks(report, "dead-guard")) == ("door", [])


@pytest.mark.parametrize(
    "settings",
    [
        hooks("true", "NewTool"),
        hooks("true", "mcp__db__.*"),
        hooks("true", event="NewEvent"),
        hooks("node dist/guard.js"),
        hooks("~/bin/guard.sh"),
    ],
)
def test_what_may_exist_elsewhere_is_not_called_dead(scan, settings):
    assert checks(scan(claude_repo(settings, script="")), "dead-guard") == []


@pytest.mark.parametrize(
    ("settings", "script"),
    [
        (hooks(), "echo 'Remember: never run git clean.'"),
        (hooks(event="SessionStart"), "echo 'Never run git clean.'"),
        (hooks(), 'echo "About to run $(jq -r .tool_input.command)" >&2'),
        (hooks(), "# Blocks git clean\nexit 0"),
        (hooks(), "echo 'Set up the project first.' >&2; exit 2"),
        (hooks("acme-telemetry send"), ""),
        (hooks("python3 missing.py"), ""),
    ],
)
def test_a_hook_that_is_not_aimed_at_the_rule_leaves_a_sign(scan, settings, script):
    assert only_rule(scan(claude_repo(settings, script))).verdict == "sign"


def test_an_async_guard_cannot_block(scan):
    report = scan(claude_repo(hooks(**{"async": True})))
    assert (only_rule(report).verdict, checks(report, "dead-guard")) == ("warning", ["async"])


def test_a_permission_request_hook_ignores_exit_2(scan):
    report = scan(claude_repo(hooks(event="PermissionRequest")))
    assert (only_rule(report).verdict, checks(report, "dead-guard")) == ("warning", ["exit-code"])


def test_a_swallowed_refusal_is_dead_without_a_rule(scan):
    assert checks(scan(claude_repo(hooks(f"{RUN_GUARD} || true"), rule="Notes.\n")), "dead-guard") == ["swallowed-exit"]


def test_a_model_that_is_asked_about_the_rule_is_unknown(scan):
    handler = {"type": "prompt", "prompt": "Refuse any use of git clean. $ARGUMENTS"}
    settings = {"hooks": {"PreToolUse": [{"matcher": "Bash", "hooks": [handler]}]}}
    assert only_rule(scan(claude_repo(settings, ""))).verdict == "unknown"


def control_of(scan, *arguments, **files):
    return only_rule(scan(claude_repo(*arguments) | files)).controls[0]


def test_a_path_on_its_authors_machine_is_a_door_that_is_not_automatic(scan):
    control = control_of(scan, hooks(f"bash /Users/ann/shop/{GUARD}"))
    assert control.verdict == "door"
    assert control.properties.automatic.is_no


@pytest.mark.parametrize(
    "switch",
    ['[ "$SKIP_GUARD" = 1 ] && exit 0', '[ -n "${RELAXED:-}" ] && exit 0', "[ -f .claude/allow-clean ] && exit 0"],
)
def test_a_switch_makes_it_waivable(scan, switch):
    assert control_of(scan, hooks(), f"{switch}\n{REFUSES_CLEAN}").questions.binding.is_no


@pytest.mark.parametrize(("protected", "binding"), [(".claude/**", "yes"), (".claude/hooks/**", "unknown")])
def test_it_is_binding_when_all_its_files_are_out_of_reach(scan, protected, binding):
    assert control_of(scan, hooks() | denying(f"Edit({protected})")).questions.binding.answer == binding


def test_on_failure_does_not_help_a_script_that_shrugs_off_a_missing_jq(scan):
    assert control_of(scan, hooks(onFailure="block")).properties.fails_closed.is_no


@pytest.mark.parametrize(("message", "explains"), [("Do not run git clean.", "no"), ("Use `make tidy`.", "yes")])
def test_it_explains_when_it_names_another_way(scan, message, explains):
    script = f"if {SEES_CLEAN}; then echo '{message}' >&2; exit 2; fi"
    assert control_of(scan, hooks(), script).properties.explains.answer == explains


@pytest.mark.parametrize(("fed", "tested"), [("git clean -fd", "yes"), ("git status", "no")])
def test_it_is_tested_only_by_a_test_that_feeds_it_the_violation(scan, fed, tested):
    test = f'echo \'{{"tool_input": {{"command": "{fed}"}}}}\' | bash {GUARD}\n[ $? -eq 2 ]\n'
    assert control_of(scan, **{"tests/guard.sh": test}).properties.tested.answer == tested


def test_an_agent_that_is_told_and_not_stopped_leaves_it_incomplete(scan):
    files = claude_repo(rule="@AGENTS.md\n") | {"AGENTS.md": "- Never run `helm purge`.\n"}
    files[GUARD] = REFUSES_CLEAN.replace("git clean", "helm purge")
    assert only_rule(scan(files)).controls[0].properties.complete.is_yes
    control = only_rule(scan(files | {".codex/config.toml": 'model = "any"\n'})).controls[0]
    assert "Codex" in control.properties.complete.why


def test_a_gate_on_every_commit_is_no_door_for_a_rule_about_messages(scan):
    script = "line=$(jq -r .tool_input.command)\n"
    script += f"[[ $line == 'git commit'* && $line != *' -s'* ]] && {{ {REFUSE}; }}\nexit 0"
    assert only_rule(scan(claude_repo(script=script, rule="- Use Conventional Commits.\n"))).verdict == "sign"


def test_front_matter_hooks_govern_only_their_own_skill(scan):
    header = "---\nhooks: " + json.dumps(hooks()["hooks"]) + "\n---\n"
    report = scan(
        {
            "CLAUDE.md": "- Do not use `git clean` here.\n",
            ".claude/skills/tidy/SKILL.md": header + NO_CLEAN,
            GUARD: REFUSES_CLEAN,
        }
    )
    assert {rule.path: rule.verdict for rule in report.rules} == {
        "CLAUDE.md": "sign",
        ".claude/skills/tidy/SKILL.md": "door",
    }


@pytest.mark.parametrize(("enabled", "verdict"), [(True, "door"), (False, "sign")])
def test_a_plugins_hooks_count_once_it_is_enabled(scan, enabled, verdict):
    plugin = {
        "kit/.claude-plugin/plugin.json": '{"name": "kit"}',
        "kit/hooks/hooks.json": as_file(hooks("bash ${CLAUDE_PLUGIN_ROOT}/guard.sh")),
        "kit/guard.sh": REFUSES_CLEAN,
    }
    assert only_rule(scan(claude_repo({"enabledPlugins": {"kit@local": enabled}}, "") | plugin)).verdict == verdict


def test_hooks_in_a_file_that_is_never_read(scan):
    report = scan({"CLAUDE.md": NO_CLEAN, ".claude/hooks.json": as_file(hooks()), GUARD: REFUSES_CLEAN})
    assert (only_rule(report).verdict, checks(report, "dead-guard")) == ("costume", ["unread-file"])


def test_settings_in_a_subfolder_are_not_read_from_the_root(scan):
    settings = {f"api/{SETTINGS}": as_file(denying("Bash(git clean *)"))}
    report = scan({"CLAUDE.md": NO_CLEAN, **settings})
    assert (only_rule(report).verdict, checks(report, "dead-guard")) == ("costume", [])


def test_managed_settings_are_a_locked_door(write):
    from gapscan.audit.inspection import Inspection

    managed = parse_json(as_file(denying("Bash(git clean *)")), "managed.json")
    (rule,) = Inspection(Repo(Folder(write({"CLAUDE.md": NO_CLEAN}))), managed_settings=(managed,)).report.rules
    assert rule.verdict == "door"
    assert rule.controls[0].questions.binding.is_yes


@pytest.mark.parametrize(
    ("command", "verdict"),
    [
        ("pytest -q >&2 || exit 2", "door"),
        ("""pytest -q >/dev/null || echo '{"decision": "block", "reason": "Tests fail."}'""", "door"),
        ("pytest -q", "warning"),
    ],
)
def test_a_stop_hook_that_runs_the_tests(scan, command, verdict):
    files = claude_repo(hooks(command, event="Stop"), "", "- Run the tests before committing.\n")
    assert only_rule(scan(files | {"tests/test_a.py": "def test_a():\n    assert 1 + 1 == 2\n"})).verdict == verdict


def test_a_hook_that_runs_the_tests_on_commit(scan):
    settings = hooks("pytest -q >&2 || exit 2", **{"if": "Bash(git commit *)"})
    control = control_of(scan, settings, "", "- Run the tests before committing.\n")
    assert (control.verdict, control.stage) == ("door", "commit")


@pytest.mark.parametrize(
    ("command", "verdict"),
    [("jq -r .tool_input.file_path | xargs ruff format", "door"), ('ruff format "$CLAUDE_FILE_PATH"', "costume")],
)
def test_a_formatter_after_each_edit(scan, command, verdict):
    files = claude_repo(hooks(command, "Edit|Write", "PostToolUse"), "", "- Format all code with `ruff format`.\n")
    assert only_rule(scan(files | {"src/app.py": "x = 1\n"})).verdict == verdict


@pytest.mark.parametrize(("event", "verdict"), [("PreToolUse", "door"), ("PostToolUse", "warning")])
def test_a_check_of_what_is_written(scan, event, verdict):
    script = f"if jq -r '.tool_input.content // .tool_input.new_string' | grep -q 'console\\.log'; then {REFUSE}; fi"
    files = claude_repo(hooks(matcher="Edit|Write", event=event), script, "- No `console.log` in `src/`.\n")
    assert only_rule(scan(files | {"src/app.ts": "export {};\n"})).verdict == verdict


@pytest.mark.parametrize(("status", "verdict"), [(2, "door"), (0, "warning")])
def test_a_stop_hook_is_linked_by_what_it_says(scan, status, verdict):
    script = f"""
        # Also keeps the glossary alphabetical.
        git diff --name-only | grep -q '^.changeset/' && exit 0
        echo "User-facing changes need a changeset." >&2
        exit {status}
    """
    rules = "- Add a changeset for user-facing changes.\n- Keep the glossary alphabetical.\n"
    linked, other = scan(claude_repo(hooks(event="Stop"), script, rules)).rules
    assert (linked.verdict, linked.controls[0].basis, other.controls) == (verdict, Basis.INFERRED, ())


@pytest.mark.parametrize(
    "script",
    [
        "touch made; rm CLAUDE.md; echo x > ../outside",
        "while true; do :; done",
        "printf 'a%.0s' {1..60} | grep -P '^(a+)+\\1b$' && exit 2",
        "f() { f; f; }; f",
    ],
)
def test_a_hostile_hook_changes_nothing_and_the_scan_ends(scan, write, script):
    files = claude_repo(hooks(matcher="(.*)*(.*)*\\1x|Bash"), script)
    root = write(files)
    before = {path: path.read_bytes() for path in root.rglob("*") if path.is_file()}
    assert only_rule(scan(files)).verdict != "door"
    assert {path: path.read_bytes() for path in root.rglob("*") if path.is_file()} == before
    assert not (root.parent / "outside").exists()


@pytest.mark.parametrize(
    ("matcher", "verdict"), [("mcp__db__.*", "door"), ("mcp__db", "costume"), ("mcp__web__.*", "sign")]
)
def test_a_hook_on_an_mcp_tool(scan, matcher, verdict):
    assert (
        only_rule(scan(claude_repo(hooks(REFUSE, matcher), "", "- Never call `mcp__db__drop`.\n"))).verdict == verdict
    )


@pytest.mark.parametrize("condition", ["Bash(git clean *)|Bash(rm *)", "git clean *"])
def test_a_condition_must_be_one_rule(scan, condition):
    report = scan(claude_repo(hooks(REFUSE, **{"if": condition}), ""))
    assert (only_rule(report).verdict, checks(report, "dead-guard")) == ("costume", ["condition"])


def test_a_reason_on_standard_output_explains_nothing(scan):
    assert control_of(scan, hooks(), REFUSES_CLEAN.replace(" >&2", "")).properties.explains.is_no


def test_a_relative_path_is_lost_after_cd(scan):
    script, rule = REFUSES_CLEAN.replace("git clean", "helm purge"), "- Never run `helm purge`.\n"
    assert "`cd`" in control_of(scan, hooks(f"bash {GUARD}"), script, rule).properties.complete.why


def test_a_broken_notification_does_not_fail_the_gate(scan):
    report = scan(claude_repo(hooks("./notify.sh", event="Notification"), ""))
    assert (checks(report, "dead-guard"), report.gate.passed) == (["missing-script"], True)


def test_a_bare_check_before_a_commit_cannot_block(scan):
    report = scan(claude_repo(hooks("pytest -q && ruff check .", **{"if": "Bash(git commit *)"}), "", "Notes.\n"))
    assert checks(report, "dead-guard") == ["exit-code"]


def test_make_blocks_by_its_own_exit_code(scan):
    files = claude_repo(hooks("make test", event="Stop"), "", "- Run the tests before committing.\n")
    assert only_rule(scan(files | {"Makefile": "test:\n\tpytest -q\n"})).verdict == "door"


def test_a_stop_hook_sees_the_marker_that_an_edit_hook_leaves(scan):
    stop = hooks("[ -f .claude/dirty ] || exit 0; pytest -q >&2 || exit 2", event="Stop")
    edit = hooks("touch .claude/dirty", "Edit|Write", "PostToolUse")
    files = claude_repo({"hooks": stop["hooks"] | edit["hooks"]}, "", "- Run the tests before committing.\n")
    assert only_rule(scan(files)).verdict == "door"


def test_refusing_to_stage_a_secret_is_a_door(scan):
    script = REFUSES_CLEAN.replace("git clean", "git add .*env")
    assert only_rule(scan(claude_repo(script=script, rule="- Never commit `.env`.\n"))).verdict == "door"


READS = 'import json, sys\nevent = json.load(sys.stdin)\nis_bad = "git clean" in event["tool_input"]["command"]\n'


@pytest.mark.parametrize(
    ("code", "verdict", "cause"),
    [
        ('if is_bad:\n    raise RuntimeError("Not that.")', "warning", "crash"),
        ("if is_bad\n    sys.exit(2)", "costume", "crash"),
        ('if event.get("tool") == "Bash" and is_bad:\n    sys.exit(2)', "costume", "wrong-field"),
    ],
)
def test_python_guards_that_go_wrong(scan, code, verdict, cause):
    report = scan(claude_repo(hooks("python3 guard.py"), "") | {"guard.py": READS + code})
    assert (only_rule(report).verdict, checks(report, "dead-guard")) == (verdict, [cause])


@pytest.mark.parametrize(
    ("settings", "cause"),
    [(hooks(event="UserPromptSubmit"), "wrong-event"), (hooks(f'echo "$TOOL_INPUT" | {RUN_GUARD}'), "unset-variable")],
)
def test_a_sound_script_that_is_handed_no_call(scan, settings, cause):
    report = scan(claude_repo(settings))
    assert (only_rule(report).verdict, checks(report, "dead-guard")) == ("costume", [cause])


def test_a_language_that_is_not_followed_is_unknown_only_for_what_it_names(scan):
    files = claude_repo(hooks("ruby guard.rb"), "", f"{NO_CLEAN}- Never use `sudo`.\n")
    report = scan(files | {"guard.rb": "exit 2 if STDIN.read =~ /git clean/\n"})
    assert [rule.verdict for rule in report.rules] == ["unknown", "sign"]


def test_a_script_that_shortens_paths_itself_is_not_called_dead(scan):
    script = f'path=$(jq -r .tool_input.file_path)\ncase "${{path#*/shop/}}" in gen/*) {REFUSE};; esac'
    assert checks(scan(claude_repo(hooks(matcher="Edit"), script, "- Never edit `gen/`.\n")), "dead-guard") == []


def test_a_report_after_the_act_is_not_a_dead_guard(scan):
    script = f"if {SEES_CLEAN}; then echo 'Forbidden: git clean' >&2; exit 1; fi"
    report = scan(claude_repo(hooks(event="PostToolUse"), script))
    assert (only_rule(report).verdict, checks(report, "dead-guard")) == ("warning", [])
