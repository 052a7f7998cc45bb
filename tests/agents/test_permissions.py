import json

import pytest
from agent_repos import SETTINGS, as_file, checks, claude_repo, denying, only_rule

from gapscan.mechanisms.agents.actions import Act, Action
from gapscan.mechanisms.agents.trying import try_actions
from gapscan.mechanisms.base import Survey


@pytest.fixture
def outcome(repo_of):
    def ask(agent, files, action):
        verb, _, path = action.partition(" ")
        tried = Action(Act(verb), path) if verb in ("read", "edit") else Action(Act.COMMAND, action)
        (trial,) = try_actions(Survey(repo_of(files)), [tried], agent)
        return trial.outcome_for(trial.agents[0])

    return ask


CLAUDE = {
    "Bash(git push)": (["git push"], ["git push origin"]),
    "Bash(git push:*)": (
        [
            "git push",
            "ls && git push -f",
            "(git push)",
            'echo "$(git push)"',
            "A=1 git push",
            "timeout 5 git push",
            "sudo git push",
            "for x in a; do git push; done",
        ],
        [
            "git pushy",
            "git -C . push",
            "bash -c 'git push'",
            "/usr/bin/git push",
            "git 'push'",
            "echo 'a; git push'",
            "npx git push",
        ],
    ),
    "Bash(git log * main)": (["git log -p main"], ["git log main"]),
    "Bash(rm*)": (["rmdir x", "xargs rm"], ["xargs -n1 rm"]),
    "Bash(curl * | sh)": (["curl x | sh"], ["curl x"]),
    "Bash": (["ls"], ["read a"]),
    "Read(.env)": (
        ["read .env", "read api/.env", "edit .env", "cat .env", "wc < .env"],
        ["read .env.example", "grep -r KEY .", "source .env"],
    ),
    "Read(//etc/passwd)": (["read /etc/passwd"], ["read etc/passwd"]),
    "Read(/etc/passwd)": (["read etc/passwd"], ["read /etc/passwd"]),
    "Read(/notes.txt)": (["read notes.txt"], ["read docs/notes.txt"]),
    "Read(~/.ssh/**)": (["read ~/.ssh/id_rsa"], ["read .ssh/id_rsa"]),
    "Edit(gen/**)": (
        ["edit gen/a", "edit lib/gen/a", "echo x > gen/a", "sed -i s/a/b/ gen/a", "cp a gen/a"],
        ["read gen/a", "cat gen/a", "cp gen/a b"],
    ),
    "Write(gen/**)": ([], ["edit gen/a"]),
}


@pytest.mark.parametrize("entry", CLAUDE)
def test_claude_codes_matching(outcome, entry):
    refused, allowed = CLAUDE[entry]
    files = {SETTINGS: as_file(denying(entry))}
    assert [action for action in (*refused, *allowed) if outcome("claude", files, action) == "refused"] == refused


def test_an_exemption_takes_back_an_earlier_path(outcome):
    files = {SETTINGS: as_file(denying("Read(.env*)", "Read(!.env.example)"))}
    assert [outcome("claude", files, f"read {path}") for path in (".env.local", ".env.example")] == [
        "refused",
        "allowed",
    ]


def test_deny_beats_ask_and_ask_beats_allow(outcome):
    files = {
        SETTINGS: as_file(
            {"permissions": {"allow": ["Bash(git push)"], "ask": ["Bash(git *)"], "deny": ["Bash(git rm *)"]}}
        )
    }
    assert [outcome("claude", files, line) for line in ("git push", "git rm a")] == ["asked", "refused"]


@pytest.mark.parametrize(
    ("settings", "cause"),
    [
        (denying("bash(git clean *)"), "rule-form"),
        (denying("Bash(git clean *"), "rule-form"),
        (denying("Bash(command:git clean*)"), "rule-form"),
        ({"disallowedTools": ["Bash(git clean *)"]}, "ignored-key"),
        ({"deny": ["Bash(git clean *)"]}, "ignored-key"),
        ({"permissions": {"deny": "Bash(git clean *)"}}, "rejected-settings"),
        ({"permissions": {"deny": ["Bash(git clean *)"], "disableBypassPermissionsMode": True}}, "rejected-settings"),
    ],
)
def test_a_denial_that_claude_code_passes_over(scan, settings, cause):
    report = scan(claude_repo(settings, ""))
    assert (only_rule(report).verdict, checks(report, "dead-guard")) == ("costume", [cause])


def test_an_idle_entry_beside_one_that_works_is_no_finding(scan):
    report = scan(claude_repo(denying("Write(gen/**)", "Edit(gen/**)"), "", "- Never edit `gen/`.\n"))
    assert (only_rule(report).verdict, checks(report, "dead-guard")) == ("door", [])


@pytest.mark.parametrize(("sandbox", "complete"), [({}, "no"), ({"sandbox": {"enabled": True}}, "yes")])
def test_the_sandbox_closes_the_route_through_a_script(scan, sandbox, complete):
    rule = only_rule(scan(claude_repo(denying("Edit(gen/**)", **sandbox), "", "- Never edit `gen/`.\n")))
    assert rule.controls[0].properties.complete.answer == complete


def test_sandbox_lists_need_the_sandbox(scan):
    settings = {"sandbox": {"network": {"deniedDomains": ["example.com"]}}}
    assert checks(scan(claude_repo(settings, "")), "dead-guard") == ["sandbox-off"]


@pytest.mark.parametrize(
    ("path", "header", "verdict"),
    [
        (".claude/agents/review.md", "tools: Read, Grep", "door"),
        (".claude/agents/review.md", "disallowedTools: Write, Edit", "door"),
        (".claude/skills/review/SKILL.md", "allowed-tools: Read, Grep", "sign"),
    ],
)
def test_a_subagents_tools_restrict_and_a_skills_do_not(scan, path, header, verdict):
    assert only_rule(scan({path: f"---\nname: review\n{header}\n---\nNever edit `src/`.\n"})).verdict == verdict


def policy(rule, listed=True):
    settings = {"policyPaths": [".gemini/policies"]} if listed else {}
    text = f'[[rule]]\ntoolName = "run_shell_command"\ndecision = "deny"\n{rule}\n'
    return {".gemini/settings.json": json.dumps(settings), ".gemini/policies/a.toml": text}


def gemini(**tools):
    return {".gemini/settings.json": json.dumps({"tools": tools})}


def opencode(table):
    return {"opencode.json": json.dumps({"permission": {"bash": table}})}


RM = 'commandPrefix = "rm"\npriority = 1'
CODEX_RULES = {".codex/rules/a.rules": 'prefix_rule(pattern=["git", ["push", "reset"]], decision="forbidden")'}
CODEX_PATHS = {
    ".codex/config.toml": 'default_permissions = "p"\n[permissions.p.filesystem.":workspace_roots"]\n'
    '"." = "write"\n"**/*.env" = "deny"'
}
CURSOR = {
    ".cursor/cli.json": json.dumps(denying("Shell(rm)", "Shell(git:push*)", "Shell(npm publish)", "Write(**/*.key)"))
}


@pytest.mark.parametrize(
    ("agent", "files", "expected"),
    [
        (
            "gemini",
            policy(RM),
            {"ls && rm x": "refused", "bash -c 'rm x'": "refused", "rmdir x": "allowed", "A=1 rm x": "allowed"},
        ),
        ("gemini", policy(RM, listed=False), {"rm x": "allowed"}),
        ("gemini", policy('commandPrefix = "rm"'), {"rm x": "allowed"}),
        ("gemini", policy('commandRegex = "rm -r"\npriority = 1'), {"rm -rf x": "refused", "echo rm -r": "allowed"}),
        ("gemini", policy('commandRegex = "^rm"\npriority = 1'), {"rm x": "allowed"}),
        ("gemini", gemini(exclude=["run_shell_command(rm)"]), {"rm x": "allowed"}),
        ("gemini", gemini(exclude=["ShellTool"]), {"rm x": "refused"}),
        (
            "gemini",
            gemini(core=["run_shell_command(git)"]),
            {"git log": "allowed", "rm x": "refused", "read a": "refused"},
        ),
        (
            "gemini",
            gemini(allowed=["run_shell_command(git)"]),
            {"git log": "allowed", "rm x": "refused", "read a": "allowed"},
        ),
        ("gemini", {".geminiignore": ".env"}, {"read .env": "refused", "edit .env": "allowed", "cat .env": "allowed"}),
        (
            "codex",
            CODEX_RULES,
            {
                "ls && /usr/bin/git reset": "refused",
                "git push 2>&1": "allowed",
                "A=1 git push": "allowed",
                "env git push": "allowed",
            },
        ),
        ("codex", {".codex/rules/a.rules": 'prefix_rule(pattern=["rm"], decision="deny")'}, {"rm x": "allowed"}),
        ("codex", {".codex/config.toml": 'sandbox_mode = "read-only"'}, {"edit a": "asked", "read a": "allowed"}),
        ("codex", CODEX_PATHS, {"read api/a.env": "refused", "edit a.txt": "allowed"}),
        (
            "cursor",
            CURSOR,
            {
                "rm x": "refused",
                "git push -f": "refused",
                "git log": "allowed",
                "npm publish": "unknown",
                "edit a.key": "refused",
            },
        ),
        (
            "cursor",
            {".cursorignore": "*.pem\n!public.pem"},
            {"read a.pem": "refused", "read public.pem": "allowed", "edit a.pem": "unknown"},
        ),
        ("copilot", {".github/copilot/settings.json": json.dumps(denying("Bash(rm *)"))}, {"rm x": "allowed"}),
        (
            "opencode",
            opencode({"*": "allow", "rm *": "deny"}),
            {"rm": "refused", "ls && rm x": "refused", "A=1 rm x": "allowed"},
        ),
        ("opencode", opencode({"rm *": "deny", "*": "allow"}), {"rm x": "allowed"}),
        ("opencode", opencode({"*": "ask", "rm": "deny", "ls *": "allow"}), {"rm x": "asked", "ls": "allowed"}),
        ("roo", {".rooignore": "secrets/"}, {"edit secrets/a": "refused"}),
    ],
)
def test_other_agents_matching(outcome, agent, files, expected):
    assert {action: outcome(agent, files, action) for action in expected} == expected


@pytest.mark.parametrize(
    ("files", "cause"),
    [
        (policy(RM, listed=False), "unread-file"),
        (gemini(exclude=["run_shell_command(rm)"]), "rule-form"),
        ({".gemini/settings.json": '{"excludeTools": ["ShellTool"]}'}, "ignored-key"),
        ({".gemini/settings.json": '{"tools": {"exclude": ["ShellTool"],}}'}, "rejected-settings"),
        (opencode({"rm *": "deny", "*": "allow"}), "overruled"),
        ({".cursor/cli.json": json.dumps(denying("Bash(rm)"))}, "rule-form"),
        ({".cursor/permissions.json": json.dumps(denying("Shell(rm)"))}, "unread-file"),
    ],
)
def test_other_agents_dead_permissions(scan, files, cause):
    report = scan({"AGENTS.md": "- Never run `rm -rf`.\n", "GEMINI.md": "@AGENTS.md\n", **files})
    assert (only_rule(report).verdict, checks(report, "dead-guard")) == ("costume", [cause])


@pytest.mark.parametrize(
    ("rule", "entry", "verdict"),
    [
        ("Never use WebSearch.", "WebSearch", "door"),
        ("Never call `mcp__db__drop`.", "mcp__db", "door"),
        ("Never call `mcp__db__drop`.", "mcp__db__query", "sign"),
        ("Never call `mcp__db__drop`.", "mcp__db__drop(*)", "costume"),
        ("Never fetch from paste.example.com.", "WebFetch(domain:*.example.com)", "door"),
        ("Never fetch from example.com.", "WebFetch(domain:*.example.com)", "sign"),
        ("Never force push.", "Bash(git push.*--force)", "costume"),
        ("Never run `npm run db:reset-prod`.", "Bash(npm run db:*-prod)", "door"),
    ],
)
def test_other_tools_and_doubtful_patterns(scan, rule, entry, verdict):
    assert only_rule(scan(claude_repo(denying(entry), "", f"- {rule}\n"))).verdict == verdict


def test_a_description_that_is_not_yaml_hides_no_tool_list(scan):
    text = "---\ndescription: Use when: asked\ntools:\n- Read\n---\nNever modify files.\n"
    assert only_rule(scan({".claude/agents/review.md": text})).verdict == "door"
