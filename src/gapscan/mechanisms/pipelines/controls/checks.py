"""Rules that a kind of check, or a named tool, must pass."""

import re
from collections.abc import Iterable, Iterator
from functools import cached_property

from msgspec import Struct
from msgspec.structs import replace

from gapscan.mechanisms.answers import control_through
from gapscan.mechanisms.base import Survey
from gapscan.mechanisms.pipelines import catalogue, hops, naming
from gapscan.mechanisms.pipelines.catalogue import Check, Manner
from gapscan.mechanisms.pipelines.controls.index import Index, is_chore, leaves, strongest
from gapscan.mechanisms.pipelines.controls.reach import Reach
from gapscan.mechanisms.pipelines.naming import Name, name_of_run
from gapscan.mechanisms.runs import Run
from gapscan.model import Answer, Basis, Control, ControlKind, Evidence, Verdict, no, yes

KINDS = ("tests", "lint", "format", "types", "build", "audit")
_SUITES = ("e2e tests", "integration tests")
# A comment, a rule that is set to "off", or a YAML list under `disable:`.
_SWITCHED_OFF = re.compile(r"""(?m)^\s*+(?:#|//).*|^.*["']off["'].*|^ *+disable:(?:.*+\n *+[-#])*+.*""")
_STRICT_SETTINGS = ("-Dwarnings", "-D warnings", "deny(warnings", '"deny"', "denyWarnings", "strict: true")
_CAN_EXIT_EARLY = re.compile(
    r"""(?m)\bexit ["'$1-9]|errexit|(?:set|sh) (?:-\w+ )?-[a-z]*e|\bexec |^\s*+(?:source|\.) """
)
_LINT_CONFIGS = ("Cargo.toml", ".cargo/config.toml", "src/lib.rs", "src/main.rs", ".oxlintrc.json", ".swiftlint.yml")


class Demand(Struct, frozen=True):
    """What a rule asks to have checked."""

    told: str  # the witness, in words
    scope: str = ""
    kind: str = ""
    no_warnings: bool = False


class Checks:
    def __init__(self, survey: Survey) -> None:
        self.repo, self.index, self.reach = survey.repo, survey.shared(Index), survey.shared(Reach)

    def controls(self, subject: str, demand: Demand, words: str) -> list[Control]:
        if subject in KINDS:
            return self.of_kind(replace(demand, kind=subject))
        if subject in ("ci", "checks"):
            return self._of_any(demand, only_in_ci=subject == "ci")
        if subject in _SUITES:
            return self._of_suite(subject.removesuffix(" tests"), replace(demand, kind="tests"))
        if subject == "pre-commit":
            return self.through_unknown(leaves([run for run in self.index.runs if _is_pre_commit(run)]), demand)
        return self._of_tool(subject, demand, words)

    def _of_any(self, demand: Demand, *, only_in_ci: bool) -> list[Control]:
        def counts(run: Run) -> bool:
            return run.trigger.kind is ControlKind.CI or not only_in_ci

        known = [pair for pair in self.index.checks if counts(pair[0])]
        found = self.through(sorted(known, key=lambda pair: "tests" not in pair[1].kinds), demand)
        others = (run for run in self.index.runs if counts(run) and (run.script or run.tasks))
        named = [run for runs in self._named_like.values() for run in runs if counts(run)]
        named += [run for run in others if name_of_run(run).is_a_check]
        return found or self.through_unknown(named, demand, Basis.INFERRED)

    def _of_suite(self, suite: str, demand: Demand) -> list[Control]:
        """That the unit tests run says nothing of the end-to-end tests."""
        words = naming.table()["suites"][suite]

        def is_of_suite(run: Run) -> bool:
            name = Name.of(" ".join(word for outer in run.lineage() for word in outer.argv))
            return not name.words.isdisjoint(words)

        return self.through(
            [pair for pair in self.index.checks if "tests" in pair[1].kinds and is_of_suite(pair[0])], demand
        )

    def of_kind(self, demand: Demand) -> list[Control]:
        known = [
            (run, check)
            for run, check in self.index.checks
            if (check.covers_kind(demand.kind) or (demand.kind == "format" and self.hosted_by(run, check)))
            and self._is_main(check, demand)
        ]
        known.sort(key=lambda pair: (demand.kind not in pair[1].kinds, self.index.narrowness(pair[0])))
        found = self.through(known, demand)
        if not any(control.verdict is Verdict.DOOR for control in found):
            found += self.through_unknown(self._named_like.get(demand.kind, []), demand, Basis.INFERRED)
        return found or self._hollow(demand)

    def hosted_by(self, run: Run, check: Check) -> set[str]:
        """The formatters that a linter's config has it run inside itself."""
        hosts = check.facts.get("hosts")
        config = self.repo.nearest(run.folder, *hosts["files"]) if hosts else None
        if not hosts or not config:
            return set()
        text = _SWITCHED_OFF.sub("", self.repo.text(config) or "")
        return {tool for word, tools in hosts["words"].items() if word in text for tool in tools}

    def _of_tool(self, tool: str, demand: Demand, words: str) -> list[Control]:
        """A rule to format with Ruff is not met by `ruff check`."""
        known = [(run, check) for run, check in self.index.checks if tool in check.tools]
        hosted = self.through([pair for pair in self.index.checks if tool in self.hosted_by(*pair)], demand)
        if not known:
            return hosted or self.through_unknown(
                [run for run in self.index.runs if run.argv[0] == tool and tool not in catalogue.programs()], demand
            )
        offered = catalogue.kinds_of_tool(tool)
        kinds = [kind for kind in Name.of(words).kinds if kind in offered] or [""]
        return hosted + [
            control
            for kind in kinds
            for control in self.through(
                [pair for pair in known if not kind or kind in pair[1].kinds], replace(demand, kind=kind)
            )
        ]

    def _is_main(self, check: Check, demand: Demand) -> bool:
        """A linter of shell scripts is not "the linter" of a project in another language."""
        return check.language not in catalogue.side_languages() or not self.reach.has_code(demand.scope)

    def through(self, candidates: Iterable[tuple[Run, Check]], demand: Demand) -> list[Control]:
        return strongest(candidates, lambda run, check: self._control(run, check, demand))

    def _control(self, run: Run, check: Check, demand: Demand) -> Control | None:
        reach = self.reach.of(run, check.language, demand.scope, by_targets="tests" not in check.kinds)
        if reach is None:
            return None
        sees, complete = reach
        manner = check.manner(demand.kind)
        fails, fix = _failing(run, check, manner)
        if demand.no_warnings and check.lets_warnings_pass and not self._is_strict_by_config(run):
            fix = f"Pass `{check.facts['strict_with'][0]}` so that warnings fail it."
            complete = no(f"`{check.key}` exits 0 on warnings", run.at)
            fails = complete if check.facts.get("warns") else fails
        control = control_through(
            run,
            sees=sees,
            fails=fails,
            complete=complete,
            rewrites=manner is Manner.REWRITES,
            witness=demand.told,
            fix=fix,
        )
        if sees.is_no:  # a few files stood for the rule's scope
            return replace(control, basis=Basis.INFERRED, fix="Widen the path filter.")
        return replace(control, fix="") if control.verdict is Verdict.DOOR and not complete.is_no else control

    def _is_strict_by_config(self, run: Run) -> bool:
        paths = filter(None, (self.repo.nearest(run.folder, name) for name in _LINT_CONFIGS))
        texts = [*run.env.values(), *(self.repo.text(path) or "" for path in paths)]
        return "deny" in run.env.values() or any(setting in text for text in texts for setting in _STRICT_SETTINGS)

    def through_unknown(self, candidates: Iterable[Run], demand: Demand, basis: Basis = Basis.TRACED) -> list[Control]:
        """Commands that are taken to fail when they find something, unless the catalogue knows better."""

        def control_of(run: Run, check: Check | None) -> Control | None:
            if check:
                return self._control(run, check, demand)
            reach = self.reach.of(run, "", demand.scope, by_targets=False) if demand.scope else None
            if demand.scope and reach is None:
                return None
            sees = reach[0] if reach else yes(f"{run.trigger.name} runs it", run.at)
            return control_through(run, sees=sees, fails=self._may_fail(run), basis=basis, witness=demand.told)

        return strongest(((run, catalogue.check_of(run.argv)) for run in candidates), control_of)

    def _may_fail(self, run: Run) -> Answer:
        text = (self.repo.text(run.script) or "") if run.script.endswith(".sh") else ""
        if (
            text
            and not _CAN_EXIT_EARLY.search(text)
            and text.rstrip().rpartition("\n")[2].startswith(("echo", "exit 0"))
        ):
            return no(
                f"{run.script} ends with status 0 whatever it finds",
                Evidence(run.script, text.rstrip().count("\n") + 1),
            )
        return yes("it fails when it finds a fault", run.at)

    @cached_property
    def _plainly_named(self) -> list[tuple[Run, str]]:
        working = (run for run in self.index.runs if not is_chore(run))
        return [(run, kind) for run in working if (kind := naming.plain_kind_of(run))]

    @cached_property
    def _named_like(self) -> dict[str, list[Run]]:
        """For each kind, the unknown commands that make up a task with its name, such as `test`."""
        found: dict[str, list[Run]] = {}
        for run, kind in self._plainly_named:
            family = self.index.family(run)
            known = [check for inner in family if (check := catalogue.check_of(inner.argv))]
            is_rewriting = kind == "format" and not any("check" in word for word in run.argv)
            if not is_rewriting and not any(check.covers_kind(kind) for check in known):
                found.setdefault(kind, []).extend(filter(_is_opaque, leaves(family)))
        return found

    def _hollow(self, demand: Demand) -> list[Control]:
        return strongest(
            ((run, None) for run, kind in self._plainly_named if kind == demand.kind),
            lambda run, _: self.hollow(run, demand),
        )

    def hollow(self, run: Run, demand: Demand) -> Control | None:
        """A task with a check's name whose whole body is a message, such as `echo "no tests yet"`."""
        lines = list(_body_of(self.repo.text(run.tasks[0].path) or "", run.tasks[0].line)) if run.tasks else []
        if (
            len(self.index.family(run)) > 1
            or not naming.says("placeholder", "\n".join(lines))
            or not run.folder.startswith(demand.scope)
        ):
            return None
        sees = no(f"`{run.tasks[0].note}` runs no check at all", run.tasks[0])
        return control_through(
            run,
            sees=sees,
            fails=sees,
            evidence=run.tasks[:1],
            basis=Basis.INFERRED,
            witness=demand.told,
            fix=f"Make `{run.tasks[0].note}` run the check.",
        )


def _body_of(text: str, line: int) -> Iterator[str]:
    first, *rest = text.split("\n")[line - 1 : line + 1] or [""]
    yield first
    yield from (row for row in rest if row.startswith("\t") and '":' not in row)


def _is_opaque(run: Run) -> bool:
    """Whether it may be a check that the catalogue does not know. A runner that found nothing to run is not."""
    program = run.argv[0]
    if run.tasks or catalogue.check_of(run.argv) or program in ("turbo", "lerna", "gradle", "mvn"):
        return False
    return bool(run.script) or hops.is_runner(program) or program not in catalogue.programs()


def _is_pre_commit(run: Run) -> bool:
    return run.trigger.name == "the pre-commit hook" or any(
        outer.argv[0] == "pre-commit" for outer in run.lineage()[1:]
    )


def _failing(run: Run, check: Check, manner: Manner) -> tuple[Answer, str]:
    """Whether the tool itself fails on a violation, and the fix if not."""
    if manner is Manner.PASSES and (flag := check.given("passes_with")):
        return no(f"with `{flag}` it exits 0 whatever it finds", run.at), f"Remove `{flag}`."
    if manner is Manner.PASSES:
        flag = check.facts["fails_with"][0]
        return no(f"without `{flag}` it exits 0 whatever it finds", run.at), f"Add `{flag}`."
    if manner is Manner.REWRITES:
        return no(f"`{check.key}` only rewrites the files and exits 0", run.at), check.how_to_compare
    return yes(f"`{check.key}` reports the violation", run.at), ""
