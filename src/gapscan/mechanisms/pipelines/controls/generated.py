"""Regenerate and compare: the door for "never edit the generated file" and for "run the generator"."""

from collections.abc import Iterator
from functools import cached_property

from gapscan.evaluate.values import is_known
from gapscan.mechanisms.answers import control_through
from gapscan.mechanisms.base import Survey
from gapscan.mechanisms.pipelines import catalogue, naming
from gapscan.mechanisms.pipelines.arguments import parse
from gapscan.mechanisms.pipelines.controls.index import Index, identities, is_chore, leaves, strongest
from gapscan.mechanisms.pipelines.launchers import from_root
from gapscan.mechanisms.pipelines.naming import Name, name_of_run
from gapscan.mechanisms.runs import Run
from gapscan.model import Basis, Control, Rule, Violation, no, yes
from gapscan.prose.witnesses.listed import listed_after
from gapscan.prose.witnesses.wording import literals
from gapscan.repo import globs, is_under, name_of
from gapscan.repo.paths import ancestors

_MOST_COMMANDS = 4


def _compares_by_itself(run: Run) -> bool:
    return not set(run.argv[1:]).isdisjoint(naming.table()["comparing"])


def _compared_paths(comparison: Run) -> list[str]:
    """Empty for the whole checkout."""
    arguments = parse(comparison.argv[1:], ("-C", "-c", "-x", "-I"))
    words = [*arguments.operands[comparison.argv[0] == "git" :], *arguments.rest]
    return [
        from_root(comparison.folder, word) for word in words if word != "HEAD" and word[:1] != ":" and is_known(word)
    ]


def _is_within(path: str, place: str) -> bool:
    return is_under(path, place) or ("*" in place and globs.matches(place.replace("*", "**"), path))


def _names_in_comparison(run: Run, path: str) -> bool:
    comparison = None if _compares_by_itself(run) else run.diff_check()
    places = _compared_paths(comparison) if comparison else []
    return any(place and _is_within(path, place) for place in places)


def _is_part_of(command: str, run: Run) -> bool:
    """`go generate ./...` does all that `go generate ./docs` does."""
    return run.argv[-1] == "./..." and command.split()[:2] == list(run.argv[:2]) == ["go", "generate"]


def _is_named(run: Run, named: tuple[set[object], list[str]]) -> bool:
    known, spans = named
    return (
        not known.isdisjoint(identities(run))
        or any(_is_part_of(span, run) for span in spans)
        or any(word in spans and "/" not in word and "." not in word for word in run.argv)
    )


class Generated:
    def __init__(self, survey: Survey) -> None:
        self.repo, self.index = survey.repo, survey.shared(Index)

    def kept_fresh(self, own: list[Run], told: str) -> list[Control]:
        """For a generator that a rule orders run."""
        parts = [own[0], *(run for run in own[1:] if not is_chore(run) and not catalogue.check_of(run.argv))]
        same = [(run, Basis.TRACED) for part in parts for run in self.index.same_as(part)]
        wanted = name_of_run(own[0]).words
        twins = [
            (run, Basis.INFERRED)
            for run, name in self._checking_tasks
            if wanted and wanted == name.words.difference(naming.table()["comparing"])
        ]
        # The same generator may be started another way, as a built program in place of a script.
        alike = [
            (run, Basis.INFERRED)
            for run in self._named_generators
            if len(wanted) > 1 and wanted <= name_of_run(run).words
        ]
        alike += [(run, Basis.TRACED) for run in self._named_generators if _is_part_of(" ".join(own[0].argv), run)]
        return strongest([*same, *twins, *alike], lambda run, basis: self._control(run, basis, told))

    @cached_property
    def _checking_tasks(self) -> list[tuple[Run, Name]]:
        """Tasks such as `docs:check`."""
        named = ((run, name_of_run(run)) for run in self.index.runs if run.tasks or run.script)
        return [(run, name) for run, name in named if name.is_among("comparing")]

    def _control(self, run: Run, basis: Basis, told: str, path: str = "") -> Control | None:
        name = name_of_run(run)
        comparison = None if _compares_by_itself(run) else run.diff_check()
        compares = _compares_by_itself(run) or (not comparison and name.is_among("comparing"))
        if not (compares or comparison or run.trigger.fails_on_rewrites):
            return None
        if (
            path
            and comparison
            and (places := _compared_paths(comparison))
            and not any(_is_within(path, place) for place in places)
        ):
            return None
        sees = yes(f"{run.trigger.name} generates the files afresh and compares them", run.at)
        if path and not run.covers(path):
            if run.lineage()[-1].covers(path):
                return None
            sees = no(
                f"the path filter keeps {run.trigger.name} from running when only {path} changes", run.trigger.fires.at
            )
        fails = yes("it fails when the committed files differ", run.at)
        fix = "Add the generated files to the path filter." if sees.is_no else ""
        return control_through(
            run,
            sees=sees,
            fails=fails,
            rewrites=not compares,
            basis=Basis.INFERRED if sees.is_no else basis,
            witness=told,
            fix=fix,
        )

    @cached_property
    def _generators(self) -> list[Run]:
        """Commands that may write files, and whose result something compares."""
        if not any(catalogue.is_comparison(run.argv) or run.trigger.fails_on_rewrites for run in self.index.runs):
            return [
                run
                for run in self._named_generators
                if _compares_by_itself(run) or name_of_run(run).is_among("comparing")
            ]
        working = (
            run
            for run in leaves(self.index.runs)
            if not (check := catalogue.check_of(run.argv)) or "build" in check.kinds
        )
        return list(dict.fromkeys([*self._named_generators, *(run for run in working if run.diff_check())]))

    @cached_property
    def _named_generators(self) -> list[Run]:
        plain = (run for run in self.index.runs if not is_chore(run) and not catalogue.check_of(run.argv))
        return [run for run in plain if name_of_run(run).generates or self._outputs(run)]

    def against_edit(self, rule: Rule, violation: Violation) -> list[Control]:
        if not self._generators:
            return []
        path, told = violation.plainest.subject, str(violation.plainest)
        is_any = violation.topic == "edit-generated"
        header = (self.repo.text(path) or "")[:400]
        about = f"{rule.lead_in} {rule.passage or rule.text} {path} {header}"
        is_generated = is_any or naming.says("says_generated", about)
        is_hands_off = is_generated or naming.says("says_not_by_hand", about)
        named = self._named_in(rule)
        paths = [span for span in named[1] if "/" in span and " " not in span] if is_any else [path]
        if (paths and all(map(self._is_ignored, paths))) or any(run.script == path for run in self.index.runs):
            return []  # git compares no ignored file, and a script that runs is a source
        generators = [run for run in self._generators if not is_any or self._may_write(run, rule)]
        linked = [
            (run, basis)
            for run in generators
            for basis in self._links(run, path, named, is_generated, is_hands_off, is_any)
        ]
        linked.sort(key=lambda pair: (not pair[0].trigger.blocks.is_yes, pair[1] is not Basis.TRACED))
        return strongest(linked, lambda run, basis: self._control(run, basis, told, "" if is_any else path))

    def _is_ignored(self, path: str) -> bool:
        lines = (self.repo.text(".gitignore") or "").split("\n")
        return not self._exists(path) and globs.last_match(lines, path) is not None

    def _may_write(self, run: Run, rule: Rule) -> bool:
        """ "The icons are generated" is not about a generator that has nothing to do with icons."""
        subject = naming.said("calls_generated", rule.words)
        things = Name.of(subject).words.difference(naming.table()["says_nothing_of_a_file"])
        if not things or "`" in subject:
            return True
        text = " ".join([*(word for outer in run.lineage() for word in outer.argv), self._script_of(run)]).lower()
        return any(thing.removesuffix("s") in text for thing in things)

    def of_rule(self, rule: Rule) -> list[Control]:
        """For "regenerate `api.h` after a change", where a step compares that very path."""
        if rule.violations or "`" not in rule.words or not naming.says("wants_fresh", rule.words):
            return []
        folder = rule.file.scope.folder
        paths = [
            path for span in literals(rule.words) for path in (from_root(folder, span), span) if self._exists(path)
        ]
        linked = [(run, path) for path in paths for run in self._generators if _names_in_comparison(run, path)]
        return strongest(linked, lambda run, path: self._control(run, Basis.TRACED, f"stale {path}"))

    def _exists(self, path: str) -> bool:
        return self.repo.is_file(path) or self.repo.is_folder(path.rstrip("/"))

    def _script_of(self, run: Run) -> str:
        return (self.repo.text(run.script) or "") if run.script else ""

    def _named_in(self, rule: Rule) -> tuple[set[object], list[str]]:
        """The commands that the rule names, as runs would be known, and its bare words."""
        below = listed_after((self.repo.text(rule.path) or "").split("\n"), rule.end_line)
        spans = [*literals(rule.passage or rule.text), *below]
        commands = [span for span in spans if " " in span or self.repo.is_file(span)][:_MOST_COMMANDS]
        own = [
            run
            for command in commands
            for run in self.index.by_hand(command, rule.file.scope.folder)
            if not is_chore(run)
        ]
        return {identity for run in own for identity in identities(run)}, spans

    def _links(
        self,
        run: Run,
        path: str,
        named: tuple[set[object], list[str]],
        is_generated: bool,
        is_hands_off: bool,
        is_any: bool,
    ) -> Iterator[Basis]:
        """Yields once if the run is the generator of the path."""
        if not is_any and _names_in_comparison(run, path):
            yield Basis.TRACED
        elif (is_hands_off and _is_named(run, named)) or (
            is_generated and ((is_any and run in self._named_generators) or self._seems_to_write(run, path))
        ):
            yield Basis.INFERRED

    def _seems_to_write(self, run: Run, path: str) -> bool:
        return any(globs.matches(pattern, path) for pattern in self._outputs(run)) or self._mentions(run, path)

    def _outputs(self, run: Run) -> list[str]:
        outputs: dict[str, list[str]] = naming.table()["outputs"]
        return outputs.get(run.argv[0]) or outputs.get(" ".join(run.argv[:2])) or []

    def _mentions(self, run: Run, path: str) -> bool:
        inside = path.removeprefix(run.folder + "/")
        text = " ".join(
            [
                *run.argv[1:],
                self._script_of(run),
                run.entry.script if run.entry and run.within else "",
            ]
        )
        names = [name for name in ancestors(inside)[:3] if "/" in name or name == inside]
        return any(name in text for name in names) or (len(name_of(path)) > 12 and name_of(path) in text)
