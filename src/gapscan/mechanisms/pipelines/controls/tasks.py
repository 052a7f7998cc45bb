"""Rules that order a command run: "run `make check` before pushing"."""

from msgspec.structs import replace

from gapscan.mechanisms.base import Survey
from gapscan.mechanisms.pipelines import catalogue, hops, naming
from gapscan.mechanisms.pipelines.arguments import parse
from gapscan.mechanisms.pipelines.catalogue import Check
from gapscan.mechanisms.pipelines.controls import ways_in
from gapscan.mechanisms.pipelines.controls.checks import Checks, Demand
from gapscan.mechanisms.pipelines.controls.generated import Generated
from gapscan.mechanisms.pipelines.controls.index import Index, is_chore, leaves, strongest
from gapscan.mechanisms.pipelines.controls.reach import overlap, targets
from gapscan.mechanisms.pipelines.naming import name_of_run
from gapscan.mechanisms.runs import Run
from gapscan.model import Basis, Control, Verdict, no
from gapscan.repo import folder_of, is_foreign, is_under

_MANIFESTS = ("package.json", "Makefile", "justfile", "composer.json")
_MOST_PACKAGES = 4
_MOST_PARTS = 12


class Tasks:
    def __init__(self, survey: Survey) -> None:
        self.repo, self.index = survey.repo, survey.shared(Index)
        self.checks, self.generated = survey.shared(Checks), survey.shared(Generated)

    def controls(self, command: str, demand: Demand, words: str) -> list[Control]:
        own = self._started_by(command, demand.scope)
        if not own or is_chore(own[0]):
            return []
        name = name_of_run(own[0])
        is_tool = catalogue.check_of(own[0].argv) is not None
        if not is_tool and name.generates and not name.is_among("comparing"):
            fresh = self.generated.kept_fresh(own, demand.told)
            if fresh or not ("build" in name.kinds and name.is_among("sites")):
                return fresh
        is_check = bool(name.kinds) or name.is_among("gates")
        if not is_tool and name.is_among("others") and not name.kinds:
            return []
        parts = [(run, check) for run in own if (check := catalogue.check_of(run.argv))]
        if (
            name.kinds and not is_tool and not name.is_among("gates")
        ):  # `make test` is not met by its prerequisite's check
            parts = [(run, check) for run, check in parts if any(map(check.covers_kind, name.kinds))]
        elif not is_check and not is_tool and not all(catalogue.check_of(leaf.argv) for leaf in leaves(own)):
            parts = []
        found = self._by_parts(parts, demand)
        if any(control.verdict is Verdict.DOOR for control in found) or is_tool:
            return found
        if not parts or (is_check and not name.kinds):
            found += self._as_a_whole(own, demand, is_check or naming.says("must_pass", words))
        if not found and not parts and (own[0].tasks or own[0].script or not hops.is_runner(own[0].argv[0])):
            found = [replace(control, basis=Basis.INFERRED) for control in self._by_name(own[0], demand)]
        return found

    def of_own_making(self, command: str, folder: str) -> list[Control]:
        own = self.index.by_hand(command, folder)
        if not own or not (
            own[0].tasks or self.repo.is_executable(own[0].script) or (own[0].script and " " in command)
        ):
            return []
        name = name_of_run(own[0])
        is_general = any(check.kinds != ["other"] for run in own if (check := catalogue.check_of(run.argv)))
        if name.is_plainly_a_check or name.only_does_chores or is_general:
            return []
        same = self.index.same_as(own[0])
        return self.checks.through_unknown(
            [leaf for run in same for leaf in leaves(self.index.family(run))], Demand("")
        )

    def _started_by(self, command: str, folder: str) -> list[Run]:
        """A rule may give a task's bare name, or leave it unsaid which package of the repo it is for."""
        lines = [command] if " " in command else [*(f"{runner} {command}" for runner in ways_in.RUNNERS), command]
        for place in (folder, *self._packages_under(folder), *self._places_of_task(command, folder)):
            for line in lines:
                own = self.index.by_hand(line, place)
                if own and (own[0].tasks or (line == command and not _is_unresolved(own))):
                    return own
        return self.index.by_hand(command, folder)

    def _packages_under(self, folder: str) -> list[str]:
        places = {folder_of(path) for path in self.repo.named(*_MANIFESTS) if not is_foreign(path)}
        near = (place for place in places if place and folder_of(place) == folder)
        return sorted(near)[:_MOST_PACKAGES]

    def _places_of_task(self, command: str, folder: str) -> list[str]:
        """Deeper folders in which a trigger runs a task of that name."""
        name = command.rpartition(" ")[2]
        places = {run.folder for run in self.index.runs if run.tasks and run.tasks[0].note == name}
        return sorted(place for place in places if is_under(place, folder))[:_MOST_PACKAGES]

    def _by_name(self, run: Run, demand: Demand) -> list[Control]:
        """A wrapper that could not be followed is taken for the tool or the kind of check that it is named after."""
        name, kind = name_of_run(run), naming.plain_kind_of(run)
        if "/" in run.argv[0] and any(word[:1].isupper() for word in run.argv[1:]):
            return []  # it is told to check a part by name, which the repo's other runs may leave out
        if tools := sorted(
            tool for tool in name.words if catalogue.kinds_of_tool(tool) and tool in catalogue.programs()
        ):
            return self.checks.controls(tools[0], demand, "")
        return self.checks.of_kind(replace(demand, kind=kind)) if kind else []

    def _as_a_whole(self, own: list[Run], demand: Demand, is_check: bool) -> list[Control]:
        """For a task made of commands that the catalogue does not know: is that task, or one of those commands, run?"""
        if fresh := self.generated.kept_fresh(own, demand.told) if not is_check else []:
            return fresh
        if not is_check:
            return []
        same = self.index.same_as(own[0])
        if hollow := strongest(((run, None) for run in same), lambda run, _: self.checks.hollow(run, demand)):
            return hollow
        parts = [leaf for run in same for leaf in leaves(self.index.family(run))]
        parts += [run for leaf in leaves(own)[:_MOST_PARTS] if leaf.script for run in self.index.same_as(leaf)]
        kinds = name_of_run(own[0]).kinds
        return self.checks.through_unknown(
            [part for part in parts if not kinds or not catalogue.check_of(part.argv)], demand
        )

    def _by_parts(self, parts: list[tuple[Run, Check]], demand: Demand) -> list[Control]:
        """A door for any of its checks is a door, and complete only if each has one."""
        by_tool: dict[tuple[str, str], list[tuple[Run, Check]]] = {}
        for run, check in parts:
            by_tool.setdefault((check.tools[0], check.kinds[0]), []).append((run, check))
        found: list[Control] = []
        unmet: list[Run] = []
        wanted_kinds, met = {kind for _, kind in by_tool}, set()
        for (_, kind), wanted in list(by_tool.items())[:_MOST_PARTS]:
            is_strict = any(check.given("strict_with") for _, check in wanted)
            candidates = [
                pair for pair in self.index.checks if any(self._serves(*pair, *part) for part in wanted[:_MOST_PARTS])
            ]
            candidates.sort(key=lambda pair: (not pair[0].trigger.blocks.is_yes, kind not in pair[1].kinds))
            controls = self.checks.through(
                candidates, replace(demand, kind=kind, no_warnings=demand.no_warnings or is_strict)
            )
            found += controls
            if any(control.verdict is Verdict.DOOR for control in controls):
                met.add(kind)
            else:
                unmet.append(wanted[0][0])
        if met == {"format"} != wanted_kinds:  # a formatter alone does not stand for a whole gate
            found = [control for control in found if control.verdict is not Verdict.DOOR]
        best = {}
        for control in sorted(found, key=lambda control: -control.verdict.weakness):
            best[control.kind, control.agents] = _incomplete(control, unmet[0]) if unmet else control
        return list(best.values())

    def _serves(self, run: Run, check: Check, wanted_run: Run, wanted: Check) -> bool:
        """Whether a run would fail where the wanted one does."""
        if not overlap(run.folder, wanted_run.folder):
            return False
        if wanted.tools[0] not in check.tools or not any(map(check.covers_kind, wanted.kinds)):
            builds = wanted.kinds == ["types"] and "types" in check.facts.get("also", ()) and "build" in check.kinds
            return (builds and check.language == wanted.language) or wanted.tools[0] in self.checks.hosted_by(
                run, check
            )
        if any(naming.says("opts_in", word) and word not in run.argv for word in wanted_run.argv[1:]):
            return False
        theirs, ours = targets(self.repo, run), targets(self.repo, wanted_run)
        if theirs and ours and not any(overlap(one, other) for one in theirs for other in ours):
            return False
        selects, narrows = (wanted.facts.get(group, ()) for group in ("selects", "narrows"))
        given, asked = (parse(each.argv[1:], (*selects, *narrows)) for each in (run, wanted_run))
        is_other_part = (
            given.has(*narrows)
            and asked.has(*narrows)
            and set(given.values(*narrows)).isdisjoint(asked.values(*narrows))
        )
        return not is_other_part and set(asked.values(*selects)) <= set(given.values(*selects))


def _is_unresolved(own: list[Run]) -> bool:
    argv = own[0].argv
    is_known = len(own) > 1 or own[0].script or catalogue.check_of(argv)
    return not is_known and (len(argv) == 1 or hops.is_runner(argv[0]))


def _incomplete(control: Control, unmet: Run) -> Control:
    if control.verdict is not Verdict.DOOR:
        return control
    complete = no(
        f"nothing refuses a failure of `{unmet.at.note}`, which is part of it", unmet.at if unmet.at.path else None
    )
    return replace(
        control, properties=replace(control.properties, complete=complete), fix=f"Run `{unmet.at.note}` in CI too."
    )
