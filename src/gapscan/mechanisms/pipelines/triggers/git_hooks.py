"""Git hooks, under each of the tools that manage them, and whether anything installs them."""

import re
from collections.abc import Iterator
from dataclasses import dataclass, replace

from gapscan.mechanisms.base import Survey
from gapscan.mechanisms.pipelines.hops import lefthook, pre_commit
from gapscan.mechanisms.pipelines.steps import text_start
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
_AGENT_FOLDERS = (".claude/", ".cursor/", ".codex/", ".gemini/", ".agents/", ".kiro/")


@dataclass(frozen=True, slots=True)
class Fault:
    cause: str
    why: str
    fix: str

    @property
    def is_certain(self) -> bool:
        """An install step may exist where gapscan did not look."""
        return self.cause != NOT_INSTALLED


@dataclass(frozen=True, slots=True)
class GitHook:
    event: str
    entry: Entry
    fault: Fault | None = None  # why it never fires
    is_script: bool = False  # its whole text is the entry's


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


def _running(hook: GitHook, **what: object) -> GitHook:
    return replace(hook, entry=replace(hook.entry, **what))  # type: ignore[arg-type]


def _pre_commit(repo: Repo, installs: Installs) -> Iterator[GitHook]:
    config = pre_commit.config_in(repo, "")
    hooks = pre_commit.hooks_of(config)
    types = config["default_install_hook_types"].texts() or ["pre-commit"]
    for event in STAGES:
        declared = [hook for hook in hooks if event in hook.stages or (event == "pre-commit" and not hook.stages)]
        if not declared:
            continue
        by_hand = None if event in types else installs.find(rf"(?:-t|--hook-type|--hook-stage)[ =]+{event}\b")
        fault = None
        if event not in types and not by_hand:
            why = f"`pre-commit install` sets up only the {' and '.join(types)} stage, so {event} hooks never run"
            fault = Fault(
                STAGE_NOT_INSTALLED, why, f"Add `default_install_hook_types: [{', '.join([*types, event])}]`."
            )
        at = (declared[0].node if event != "pre-commit" else config["repos"]).evidence()
        yield _running(_hook(event, at, by_hand, "SKIP=id", fault), argv=("pre-commit", "run", "--hook-stage", event))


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
        script = re.sub(r"(?m)^\. .*husky\.sh.*$", "", repo.text(path, vital=True) or "")
        yield replace(_running(hook, script=script, shell_options=("errexit",)), is_script=True)


def _lefthook(repo: Repo, installs: Installs) -> Iterator[GitHook]:
    configs = lefthook.configs(repo)
    for event in STAGES:
        if declared := next((config[event] for config in configs if config[event]), None):
            install = installs.dependency("lefthook") or installs.in_scripts("lefthook install")
            yield _running(_hook(event, declared.evidence(), install, "LEFTHOOK=0"), argv=("lefthook", "run", event))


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
            yield _running(_hook(event, text_start(command), install, switch, fault), script=command.text)


def _plain(repo: Repo, installs: Installs) -> Iterator[GitHook]:
    for path in repo.named(*(event + suffix for event in STAGES for suffix in ("", ".sh", ".py"))):
        folder, event = folder_of(path), name_of(path).partition(".")[0]
        is_aside = is_foreign(path) or ".husky" in path or path.startswith(_AGENT_FOLDERS) or path.count("/") > 2
        if (
            is_aside
            or re.search(r"(?i)template|example|test|docs?/", folder)
            or not _HOOK_FOLDER.search(name_of(folder) or "bin")
        ):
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
        yield _running(hook, argv=(join(".", path) if folder else f"./{path}", *hook.entry.args))


def git_hooks(survey: Survey) -> list[GitHook]:
    installs = Installs(survey)
    readers = (_pre_commit, _husky, _lefthook, _in_manifest, _plain)
    return [hook for read in readers for hook in read(survey.repo, installs)]
