"""The tools that rules/tools/ describes, and the ways in which a repo starts them."""

import re
from collections import defaultdict
from collections.abc import Callable, Hashable, Iterator
from functools import cached_property
from importlib import import_module
from typing import Any

from gapscan import knowledge
from gapscan.mechanisms.base import Survey
from gapscan.mechanisms.linters.configs import SCRIPT_SUFFIXES, Configs
from gapscan.mechanisms.linters.rulebook import Rulebook
from gapscan.mechanisms.linters.uses import Use, split_arguments
from gapscan.mechanisms.runs import Run
from gapscan.model import Evidence
from gapscan.prose.witnesses import Places
from gapscan.repo import Node, folder_of, is_foreign, name_of, suffix_of
from gapscan.repo.paths import ancestors

_ONLY_INFORMS = ("--version", "--help", "--print-config", "--init", "--show-settings", "--showConfig")


class Tool:
    def __init__(self, name: str, toolbox: Toolbox) -> None:
        self.name, self.facts = name, knowledge.load(f"tools/{name}")
        self.title: str = self.facts["title"]
        self.config_names: tuple[str, ...] = tuple(self.facts.get("configs", ()))
        self.repo, self.configs, self._toolbox = toolbox.repo, toolbox.configs, toolbox
        self._remembered: dict[Hashable, Any] = {}

    def once[T](self, work: Callable[..., T], *arguments: Hashable) -> T:
        """The result of `work(self, *arguments)`, made once for each scan."""
        if (work, arguments) not in self._remembered:
            self._remembered[work, arguments] = work(self, *arguments)
        result: T = self._remembered[work, arguments]
        return result

    def flags(self, key: str) -> list[str]:
        """One of the lists in the tool's file; empty if it has none."""
        return list(self.facts.get(key, ()))

    @cached_property
    def uses(self) -> list[Use]:
        """Wherever a trigger reaches it."""
        programs = dict.fromkeys(command.split()[0] for command in self.facts["commands"])
        runs = (run for program in programs for run in self._toolbox.runs_of(program))
        found = [use for run in runs if (use := self._use_by(run)) and not use.has(*_ONLY_INFORMS)]
        return [*found, *self._calls_in_code()]

    def _calls_in_code(self) -> Iterator[Use]:
        """`python -c "from importlinter.cli import lint_imports_command; lint_imports_command()"`."""
        for function in self.flags("called_as"):
            for run in self._toolbox.runs_of("python", "python3"):
                if "-c" in run.argv and re.search(rf"\b{function}_command\(|exit\({function}\(", run.argv[-1]):
                    yield Use(run.folder, self.facts["commands"][0], run=run)

    @cached_property
    def lost_start(self) -> tuple[Run, Evidence] | None:
        """For a tool that no trigger was seen to reach: a line that names it, in a script that one does reach."""
        programs = "|".join(re.escape(command.split()[0]) for command in self.facts["commands"])
        naming = re.compile(rf"^(?![ \t]*(?:#|//|echo|printf)|.*install).*(?<![\w.-])(?:{programs})(?![\w./-])", re.M)
        for path, run in () if self.uses else self._toolbox.scripts.items():
            text = self.repo.text(path) or ""
            if re.search(programs, text) and (found := naming.search(text)):
                return run, Evidence(path, text.count("\n", 0, found.start()) + 1)
        return None

    def _use_by(self, run: Run) -> Use | None:
        flags, words = split_arguments(run.argv[1:], self.flags("valued"))
        words = [name_of(run.argv[0]).partition("@")[0], *(word for word in words if not word.startswith("+"))]
        for command in self.facts["commands"]:
            length = len(command.split())
            if words[:length] == command.split():
                targets = words[length:] if self.facts.get("targets", True) else []
                return Use(run.folder, command, tuple(flags), tuple(targets), run, run.env)
        return None

    @cached_property
    def configured_folders(self) -> frozenset[str]:
        paths = ((path, name) for name in self.config_names for path in self.repo.named(name.partition("#")[0]))
        return frozenset(
            folder_of(path)
            for path, name in paths
            if not is_foreign(path) and ("#" not in name or self.configs.section(folder_of(path), name))
        )

    def by_hand(self, path: str) -> Use | None:
        """The tool as a person would start it, beside the configuration that is nearest to the file."""
        folder = next((above for above in ancestors(folder_of(path)) if above in self.configured_folders), None)
        return None if folder is None else self.once(_bare_use, folder)

    def config(self, use: Use, folder: str) -> Node | None:
        """The configuration that a flag names, or else the nearest to the folder."""
        given = use.value(*self.flags("config_flags"))
        if given and "=" not in given:
            return self.configs.named_by_flag(use.path_of(given), self.config_names)
        return self.configs.nearest(folder, self.config_names)

    def _table(self, key: str) -> dict[str, Any]:
        """Its own, or else that of the tool whose rules it shares."""
        facts = self.facts if key in self.facts else self._toolbox.tools[self.facts.get("rules_like", self.name)].facts
        return dict(facts.get(key, {}))

    def defaults(self, rule: str) -> dict[str, Any]:
        """The options that a rule has when none are given."""
        return dict(self._table("defaults").get(rule, {}))

    def preset(self, name: str) -> dict[str, Any]:
        """The rules of a published set, each with its options; empty for one that is not known."""
        rules: dict[str, Any] = {}
        for preset in self._table("sets").values():
            if re.fullmatch(preset["names"], name):
                rules |= dict.fromkeys(preset.get("rules", ())) | preset.get("options", {})
        return rules

    def handles(self, path: str) -> bool:
        return "suffixes" not in self.facts or suffix_of(path) in self.facts["suffixes"]

    def rulebook(self, use: Use, path: str) -> Rulebook | None:
        """None where this use does not look at the file."""
        return self.once(_read, use, path)


def _bare_use(tool: Tool, folder: str) -> Use:
    return Use(folder, tool.facts["commands"][0])


def _read(tool: Tool, use: Use, path: str) -> Rulebook | None:
    if not tool.handles(path):
        return None
    module, _, function = tool.facts.get("reader", "plain").partition(":")
    reader = getattr(import_module(f"{__package__}.readers.{module}"), function or "read")
    rulebook: Rulebook | None = reader(tool, use, path)
    return rulebook


class Toolbox:
    """The tools of one scan; get it with `survey.shared(Toolbox)`."""

    def __init__(self, survey: Survey) -> None:
        self.survey, self.repo, self.configs = survey, survey.repo, Configs(survey.repo)
        self.places = Places(survey.repo)

    @cached_property
    def _runs(self) -> dict[str, list[Run]]:
        from gapscan.mechanisms.pipelines import runs

        by_program = defaultdict(list)
        for run in runs(self.survey):
            by_program[name_of(run.argv[0]).partition("@")[0]].append(run)
        return by_program

    @cached_property
    def scripts(self) -> dict[str, Run]:
        """The repo's scripts in other languages than shell, which a trigger starts, and which are not followed."""
        runs = (run for runs in self._runs.values() for run in runs if run.trigger.fires.is_yes)
        return {run.script: run for run in runs if suffix_of(run.script) in (".py", *SCRIPT_SUFFIXES)}

    def runs_of(self, *programs: str) -> Iterator[Run]:
        return (run for program in programs for run in self._runs.get(program, ()))

    @cached_property
    def tools(self) -> dict[str, Tool]:
        return {name: Tool(name, self) for name in knowledge.names("tools")}

    def named(self, name: str) -> Tool | None:
        def names_of(tool: Tool) -> list[str]:
            return [tool.title.lower(), *(command.split()[0] for command in tool.facts["commands"])]

        others = (tool for tool in self.tools.values() if name.lower() in names_of(tool))
        return self.tools.get(name.lower()) or next(others, None)

    @cached_property
    def present(self) -> list[Tool]:
        """Those that the repo runs or configures."""
        return [tool for tool in self.tools.values() if tool.uses or tool.configured_folders]
