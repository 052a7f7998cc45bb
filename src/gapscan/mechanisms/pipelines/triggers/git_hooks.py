"""Git hooks, under each of the tools that manage them, and whether anything installs them."""

import re
from collections.abc import Iterator

from msgspec import Struct
from msgspec.structs import replace

from gapscan.mechanisms.base import Survey
from gapscan.mechanisms.pipelines.hops import lefthook, lint_staged, pre_commit
from gapscan.mechanisms.pipelines.steps import text_start
from gapscan.mechanisms.pipelines.triggers.by_hand import manual_trigger
from gapscan.mechanisms.pipelines.triggers.installs import Install, Installs
from gapscan.mechanisms.runs import Entry, Trigger
from gapscan.model import Answer, ControlKind, Evidence, Stage, no, unknown, yes
from gapscan.repo import Repo, folder_of, is_foreign, join, name_of

STAGES = {
    "pre-commit": Stage.COMMIT,
    "commit-msg": Stage.COMMIT,
    "prepare-commit-msg": Stage.COMMIT,
    "pre-merge-commit": Stage.COMMIT,
    "pre-push": Stage.PUSH,
    "post-commit": Stage.AFTER,
    "post-merge": Stage.AFTER,
}
ARGUMENTS = {
    "commit-msg": (pre_commit.MESSAGE_FILE,),
    "prepare-commit-msg": (pre_commit.MESSAGE_FILE, "message"),
    "pre-push": ("origin", "git@example.com:team/project.git"),
}
NOT_INSTALLED, STAGE_NOT_INSTALLED, NOT_EXECUTABLE = "hook-not-installed", "stage-not-installed", "hook-not-executable"
_HOOK_FOLDER = re.compile(r"(?i)hook|^scripts?$|^tools$|^bin$|^git$")
_NOT_THIS_REPOS = re.compile(r"(?i)template|example|test|docs?/")
_CALLS_PRE_COMMIT = re.compile(r"pre[-_]commit (?:run|hook-impl)|\bprek\b")
_HUSKY_PRELUDE = re.compile(r"(?m)^\. .{0,80}husky\.sh.*$")
_BASHISM = re.compile(r"(?m)^[^#\n]{0,80}\[\[ ")
_AGENT_FOLDERS = (".claude/", ".cursor/", ".codex/", ".gemini/", ".agents/", ".kiro/")


class Fault(Struct, frozen=True):
    cause: str
    why: str
    fix: str

    @property
    def is_certain(self) -> bool:
        """An install step may exist where gapscan did not look."""
        return self.cause != NOT_INSTALLED


class GitHook(Struct, frozen=True):
    event: str
    entry: Entry
    fault: Fault | None = None  # why it never fires

    def running(self, script: str = "", argv: tuple[str, ...] = (), options: tuple[str, ...] = ()) -> GitHook:
        return replace(self, entry=replace(self.entry, script=script, argv=argv, shell_options=options))

    def under(self, trigger: Trigger) -> GitHook:
        return replace(self, entry=replace(self.entry, trigger=trigger))


def _hook(event: str, at: Evidence, install: Install | None, switch: str = "", fault: Fault | None = None) -> GitHook:
    name = f"the {event} hook"
    switches = ["`--no-verify`"] * (event != "prepare-commit-msg") + [f"`{switch}`"] * bool(switch)
    automatic: Answer = no("each clone has to install it by hand", install.at if install else at)
    if install and install.is_automatic and not fault:
        automatic = yes("installing the project's dependencies installs it", install.at)
    can_block = STAGES[event] is not Stage.AFTER
    trigger = Trigger(
        kind=ControlKind.GIT_HOOK,
        stage=STAGES[event],
        name=name,
        evidence=(*([install.at] if install else []), replace(at, note=name.removeprefix("the "))),
        fires=no(fault.why, at) if fault else yes(f"git runs {name}", at),
        blocks=yes(f"git stops when {name} fails", at) if can_block else no(f"git ignores the status of {name}", at),
        binding=no(f"{' or '.join(switches) or '`git -c core.hooksPath=`'} skips it", at),
        automatic=automatic,
        fails_closed=unknown("it refuses when a tool fails, but not in a clone where it was never installed", at),
        fix=fault.fix if fault else "" if can_block else "Move the check to the pre-commit hook.",
    )
    return GitHook(event, Entry(trigger, "", at, args=ARGUMENTS.get(event, ())), fault)


def _pre_commit(repo: Repo, installs: Installs) -> Iterator[GitHook]:
    config = pre_commit.config_in(repo, "")
    hooks = pre_commit.hooks_of(config)
    types = config["default_install_hook_types"].texts() or ["pre-commit"]
    for event in STAGES:
        declared = [hook for hook in hooks if event in hook.stages or (event == "pre-commit" and not hook.stages)]
        if not declared:
            continue
        by_hand = None if event in types else installs.find(rf"(?:-t|--hook-type|--hook-stage)[ =]+{event}\b")
        fault = _displaced(repo, installs, config.path)
        if event not in types and not by_hand:
            why = f"`pre-commit install` sets up only the {' and '.join(types)} stage, and this is in the {event} stage"
            fix = f"Add `default_install_hook_types: [{', '.join([*types, event])}]`."
            fault = Fault(STAGE_NOT_INSTALLED, why, fix)
        at = (declared[0].node if event != "pre-commit" else config["repos"]).evidence()
        yield _hook(event, at, by_hand, "SKIP=id", fault).running(argv=("pre-commit", "run", "--hook-stage", event))
    for hook in hooks:
        if hook.stages == ["manual"]:
            at = hook.node.evidence("runs only at the manual stage")
            argv = ("pre-commit", "run", "--hook-stage", "manual", hook.id)
            yield GitHook("manual", Entry(replace(manual_trigger(at), kind=ControlKind.GIT_HOOK), "", at, argv=argv))


def _displaced(repo: Repo, installs: Installs, config: str) -> Fault | None:
    """pre-commit will not install itself once `core.hooksPath` is set, though prek will."""
    install = installs.in_scripts(r"\bhusky\b|hooksPath")
    hooks = [path for path in repo.named(*STAGES) if not is_foreign(path)]
    if (
        not install
        or not hooks
        or config.endswith(".toml")
        or any(_CALLS_PRE_COMMIT.search(repo.text(path) or "") for path in hooks)
    ):
        return None
    why = f"{install.at.path} points `core.hooksPath` at other hooks, and `pre-commit install` then refuses to run"
    return Fault(NOT_INSTALLED, why, f"Call `pre-commit run` from {hooks[0]}.")


def _husky(repo: Repo, installs: Installs) -> Iterator[GitHook]:
    for path in repo.named(*STAGES):
        if name_of(folder_of(path)) != ".husky" or is_foreign(path):
            continue
        install, fault = installs.in_scripts(r"\bhusky\b"), None
        install = install or installs.find(r"husky (?:install|init)|(?:npx|exec|bunx) husky|hooksPath \S*\.husky")
        if not install and not installs.dependency("husky") and repo.named("package.json"):
            why = "husky is not a dependency and nothing runs it, so git never looks in .husky/"
            fault = Fault(NOT_INSTALLED, why, 'Add husky, and `"prepare": "husky"` to the scripts in package.json.')
        hook = _hook(name_of(path), Evidence(path, 1), install, "HUSKY=0", fault)
        script = _HUSKY_PRELUDE.sub("", repo.text(path, vital=True) or "")
        if bashism := _BASHISM.search(script):
            at = Evidence(path, script.count("\n", 0, bashism.end()) + 1)
            exemption = no("husky runs it with `sh`, and where that is dash, as on Debian, `[[` is never true", at)
            hook = hook.under(replace(hook.entry.trigger, exemption=exemption))
        yield hook.running(script, options=("errexit",))


def _lefthook(repo: Repo, installs: Installs) -> Iterator[GitHook]:
    configs = lefthook.configs(repo)
    for event in STAGES:
        if declared := next((config[event] for config in configs if config[event]), None):
            install = installs.dependency("lefthook") or installs.in_scripts("lefthook install")
            hook = _hook(event, declared.evidence(), install, "LEFTHOOK=0")
            if configs[0]["assert_lefthook_installed"].value is not True:
                opens = no("without `assert_lefthook_installed`, a missing lefthook lets it pass", declared.evidence())
                hook = hook.under(replace(hook.entry.trigger, fails_closed=opens))
            yield hook.running(argv=("lefthook", "run", event))


def _idle_lint_staged(repo: Repo, hooks: list[GitHook]) -> Iterator[GitHook]:
    """lint-staged does nothing until a hook calls it."""
    if any(hook.event == "pre-commit" for hook in hooks) or repo.starting_with(".huskyrc"):
        return
    own_file = next(filter(repo.is_file, lint_staged.NAMES), None)
    config = repo.json("package.json")["lint-staged"]
    if (own_file or config) and not repo.json("package.json")["pre-commit"]:
        fault = Fault(
            NOT_INSTALLED, "lint-staged is configured, and no git hook calls it", "Call it from a pre-commit hook."
        )
        at = Evidence(own_file, 1) if own_file else config.evidence()
        yield _hook("pre-commit", at, None, fault=fault).running(argv=("lint-staged",))


def _in_manifest(repo: Repo, installs: Installs) -> Iterator[GitHook]:
    """Tools that keep a map from hook to command."""
    manifest = repo.json("package.json")
    own_file = next(filter(repo.is_file, (".simple-git-hooks.json", "simple-git-hooks.json")), None)
    for tool, switch, commands in (
        (
            "simple-git-hooks",
            "SKIP_SIMPLE_GIT_HOOKS=1",
            repo.json(own_file) if own_file else manifest["simple-git-hooks"],
        ),
        ("husky", "HUSKY_SKIP_HOOKS=1", manifest["husky"]["hooks"]),
        ("yorkie", "", manifest["gitHooks"]),
    ):
        for event, command in commands.items():
            if event not in STAGES:
                continue
            install, fault = installs.in_scripts(tool) or installs.dependency(tool), None
            version = re.search(r"\d+", manifest["devDependencies"][tool].text)
            if tool == "husky" and version and int(version[0][:3]) > 4:
                why = "husky stopped reading hooks from package.json in version 5"
                fault = Fault(NOT_INSTALLED, why, f"Move the command to .husky/{event}.")
            elif not install and not installs.find(rf"(?:npx|exec|bunx|yarn|pnpm) {tool}"):
                fault = Fault(NOT_INSTALLED, f"nothing installs {tool}", f'Add it, and `"prepare": "{tool}"`.')
            yield _hook(event, text_start(command), install, switch, fault).running(command.text)


def _plain(repo: Repo, installs: Installs) -> Iterator[GitHook]:
    for path in repo.named(*(event + suffix for event in STAGES for suffix in ("", ".sh", ".py"))):
        folder, event = folder_of(path), name_of(path).partition(".")[0]
        is_aside = is_foreign(path) or ".husky" in path or path.startswith(_AGENT_FOLDERS) or path.count("/") > 2
        if is_aside or _NOT_THIS_REPOS.search(folder) or not _HOOK_FOLDER.search(name_of(folder) or "bin"):
            continue
        install, is_in_place = installs.of_script(path)
        fault = None
        if install is None:
            if "hook" not in folder.lower() or installs.find(re.escape(path)):
                continue  # a script that is run by hand, or by another hook
            why = f"nothing installs it: a clone gets no hooks, and no script or document points git at {folder}/"
            fault = Fault(NOT_INSTALLED, why, f"Run `git config core.hooksPath {folder}` in the project's setup step.")
        elif is_in_place and name_of(path) != event:
            continue
        elif (
            is_in_place and not repo.is_executable(path) and not installs.find(rf"chmod .*{re.escape(name_of(folder))}")
        ):
            fault = Fault(
                NOT_EXECUTABLE, "it is not executable, so git ignores it", f"Run `git update-index --chmod=+x {path}`."
            )
        repo.text(path, vital=True)
        hook = _hook(event, Evidence(path, 1), install, fault=fault)
        yield hook.running(argv=(join(".", path) if folder else f"./{path}", *hook.entry.args))


def _written(_repo: Repo, installs: Installs) -> Iterator[GitHook]:
    for event, install, at, script in installs.written_hooks():
        if event in STAGES:
            yield _hook(event, at, install).running(script)


def git_hooks(survey: Survey) -> list[GitHook]:
    installs = Installs(survey)
    readers = (_pre_commit, _husky, _lefthook, _in_manifest, _plain, _written)
    hooks = [hook for read in readers for hook in read(survey.repo, installs)]
    return [*hooks, *_idle_lint_staged(survey.repo, hooks)]
