"""What the server refuses: force pushes, pushes to a protected branch, and changes that an owner has not approved."""

import re
from collections.abc import Iterator

from gapscan.mechanisms.answers import NO_TEST, timely
from gapscan.mechanisms.base import Survey
from gapscan.mechanisms.pipelines import naming
from gapscan.mechanisms.pipelines.controls.changes import Change, change_of
from gapscan.mechanisms.pipelines.owners import Ownership, owner_of
from gapscan.mechanisms.pipelines.patterns import is_found
from gapscan.mechanisms.pipelines.server import ServerRule, ServerRules
from gapscan.model import (
    Answer,
    Basis,
    Control,
    ControlKind,
    Evidence,
    Properties,
    Questions,
    Rule,
    Stage,
    Violation,
    WitnessKind,
    no,
    unknown,
    yes,
)
from gapscan.prose.witnesses.wording import literals
from gapscan.repo import globs, join, suffix_of


def _control(
    stage: Stage,
    harm: Stage,
    evidence: tuple[Evidence, ...],
    questions: Questions,
    complete: Answer,
    fix: str,
    basis: Basis = Basis.TRACED,
) -> Control:
    refuses = questions.refuses.is_yes
    properties = Properties(
        automatic=yes("the server applies it to every clone"),
        timely=timely(stage, harm),
        fails_closed=yes("the server itself refuses") if refuses else no("it does not refuse even when it works"),
        complete=complete,
        tested=NO_TEST,
        explains=unknown("its message is written by the server"),
    )
    return Control(ControlKind.REVIEW, stage, evidence, questions, properties, basis, "" if refuses else fix)


def _binding(rule: ServerRule) -> Answer:
    return rule.bypass or yes("the server enforces it, and nobody may bypass it", rule.at.evidence())


def _refusal(rule: ServerRule, change: Change) -> str:
    """What the rule forbids in the change; empty if nothing."""
    parameters = rule.parameters
    match rule.type:
        case "non_fast_forward" if change.is_forced:
            return "force pushes"
        case "deletion" if change.deletes:
            return "deleting the branch"
        case "pull_request" | "update" if not change.is_forced and rule.governs(change.ref.removeprefix("refs/heads/")):
            return "pushes that do not come through a pull request"
        case "file_path_restriction":
            patterns = parameters["restricted_file_paths"].texts()
            return f"changes to {change.path}" * any(globs.matches(pattern, change.path) for pattern in patterns)
        case "file_extension_restriction":
            suffixes = [text.lstrip("*") for text in parameters["restricted_file_extensions"].texts()]
            return f"files such as {change.path}" * (suffix_of(change.path) in suffixes)
        case "commit_message_pattern":
            return "this commit message" * (
                _fits(parameters["operator"].text, parameters["pattern"].text, change.message)
                == (parameters["negate"].value is True)
            )
    return ""


def _fits(operator: str, pattern: str, message: str) -> bool:
    plain = {
        "starts_with": message.startswith(pattern),
        "ends_with": message.endswith(pattern),
        "contains": pattern in message,
    }
    return plain[operator] if operator in plain else is_found(pattern, message)


class Reviews:
    def __init__(self, survey: Survey) -> None:
        self.repo, self.server = survey.repo, survey.shared(ServerRules)

    def against(self, violation: Violation) -> Iterator[Control]:
        change = (
            change_of(violation.plainest)
            if self.server.rules and violation.plainest.kind is not WitnessKind.CODE
            else None
        )
        twin = next(filter(None, map(change_of, violation.innocent)), Change())
        for rule in self.server.rules if change else ():
            if change and (what := _refusal(rule, change)) and not _refusal(rule, twin):
                at = rule.at.evidence(f"server rule {rule.type}")
                read, refuses = yes("the server sees every push", at), yes(f"the server refuses {what}", at)
                if rule.inactive:
                    refuses = no(f"the ruleset's enforcement is `{rule.inactive}`, and only `active` blocks", at)
                    read = read if rule.inactive == "evaluate" else refuses
                is_everywhere = rule.governs(change.ref.removeprefix("refs/heads/"))
                complete = (
                    yes("no spelling of the command matters to the server")
                    if is_everywhere
                    else no("it guards only some branches", at)
                )
                fix = "Set the ruleset's enforcement to active."
                yield _control(
                    Stage.PUSH,
                    max(violation.harm, Stage.PUSH, key=lambda stage: stage.order),
                    (at,),
                    Questions(read, refuses, _binding(rule)),
                    complete,
                    fix,
                )

    def of_rule(self, rule: Rule) -> Iterator[Control]:
        """For a rule that asks for a review or an approval of changes."""
        words = rule.words
        if not naming.says("asks_for_review", words):
            return
        paths = [
            path
            for literal in literals(words) + re.findall(r"(?<![\w`/])[\w.-]+/(?:[\w./-]*\w)?", words)
            if (path := self._file_in(literal, rule))
        ]
        is_general = not paths and naming.says("about_pull_requests", words)
        owned = next(filter(None, (owner_of(self.server.owners, path) for path in paths)), None)
        if is_general:
            names_owners = "owner" in words.lower()
            owned = next(
                (entry for entry in self.server.owners if entry.owners and (names_owners or entry.pattern == "*")), None
            )
        approvals = (
            each
            for each in self.server.in_force("pull_request")
            if each.parameters["required_approving_review_count"].number
        )
        required = (self.server.owners_review() if owned else None) or (
            next(approvals, None) if is_general and "owner" not in words.lower() else None
        )
        if owned or required:
            yield _review(owned, required)

    def _file_in(self, literal: str, rule: Rule) -> str:
        if " " in literal or not ("/" in literal or "." in literal):
            return ""
        path = join(rule.file.scope.folder, literal.lstrip("/").replace("**", "any").replace("*", "any"))
        return path if suffix_of(path) or self.repo.is_file(path) else (self.repo.under(path) or [join(path, "any")])[0]


def _review(owned: Ownership | None, required: ServerRule | None) -> Control:
    evidence = (*([owned.at] if owned else []), *([required.at.evidence("requires the review")] if required else []))
    read = yes(
        f"{' '.join(owned.owners)} is asked to review" if owned else "every pull request needs a review", evidence[0]
    )
    if required:
        questions = Questions(read, yes("the server requires the approval", evidence[-1]), _binding(required))
    else:
        refuses = no("CODEOWNERS only requests a review, and nothing shows that one is required", evidence[0])
        questions = Questions(read, refuses, unknown("that is a server setting; pass it with --github-rules"))
    fix = "Require review from code owners on the server, and pass the rules with --github-rules."
    return _control(
        Stage.MERGE,
        Stage.MERGE,
        evidence,
        questions,
        unknown("no other form of the violation was tried"),
        fix,
        Basis.INFERRED,
    )
