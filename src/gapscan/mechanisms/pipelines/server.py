"""What GitHub itself enforces, from the ruleset or branch-protection JSON given to --github-rules."""

from collections.abc import Iterable, Iterator
from functools import cached_property

from msgspec import Struct

from gapscan.mechanisms.base import Survey
from gapscan.mechanisms.pipelines.owners import Ownership, owner_of, ownerships
from gapscan.model import Answer, no, unknown, yes
from gapscan.repo import Node, globs

_DEFAULT_BRANCHES = ("main", "master")


class ServerRule(Struct, frozen=True):
    """One rule, in a ruleset's terms, whichever form it came in."""

    type: str
    parameters: Node
    at: Node
    include: tuple[str, ...] = ("~DEFAULT_BRANCH",)
    exclude: tuple[str, ...] = ()
    inactive: str = ""  # the ruleset's enforcement, if that is not `active`
    bypass: Answer | None = None

    def governs(self, branch: str) -> bool:
        def fits(pattern: str) -> bool:
            is_default = pattern == "~DEFAULT_BRANCH" and branch in _DEFAULT_BRANCHES
            return is_default or pattern == "~ALL" or globs.matches(pattern.removeprefix("refs/heads/"), branch)

        return any(map(fits, self.include)) and not any(map(fits, self.exclude))


def _is_on(setting: Node) -> bool:
    return setting.value is True or setting["enabled"].value is True


def _from_ruleset(ruleset: Node) -> Iterator[ServerRule]:
    if ruleset["target"].text == "tag":
        return
    names = ruleset["conditions"]["ref_name"]
    include = ("~ALL",) if ruleset["target"].text == "push" else tuple(names["include"].texts())
    enforcement = ruleset["enforcement"].text
    actors = ruleset["bypass_actors"]
    bypass = no("the ruleset lets some roles or apps bypass it", actors.evidence()) if actors.entries() else None
    for rule in ruleset["rules"]:
        inactive = "" if enforcement == "active" else enforcement or "not set"
        exclude = tuple(names["exclude"].texts())
        yield ServerRule(rule["type"].text, rule["parameters"], rule, include, exclude, inactive, bypass)


def _from_protection(protection: Node) -> Iterator[ServerRule]:
    admins = protection["enforce_admins"]
    bypass = None if _is_on(admins) else no("`enforce_admins` is off, so administrators are exempt", admins.evidence())
    branch = protection["url"].text.partition("/branches/")[2].removesuffix("/protection")
    include = (branch or "~DEFAULT_BRANCH",)
    for key, kind in (("required_status_checks",) * 2, ("required_pull_request_reviews", "pull_request")):
        if protection[key]:
            yield ServerRule(kind, protection[key], protection[key], include, bypass=bypass)
    for key, kind in (("allow_force_pushes", "non_fast_forward"), ("allow_deletions", "deletion")):
        if not _is_on(protection[key]):  # these two bind administrators too
            yield ServerRule(kind, protection[key], protection[key], include)


def _rules_in(document: Node) -> Iterator[ServerRule]:
    for entry in document.entries():
        if entry.is_list:  # pages, as `gh api --slurp` prints them
            yield from _rules_in(entry)
        elif "rules" in entry:
            yield from _from_ruleset(entry)
        elif "type" in entry:  # the rules in force on one branch, which do not say who may bypass them
            bypass = unknown("this listing does not say who may bypass the ruleset", entry.evidence())
            yield ServerRule(entry["type"].text, entry["parameters"], entry, bypass=bypass)
        elif any(key in entry for key in ("enforce_admins", "required_status_checks", "required_pull_request_reviews")):
            yield from _from_protection(entry)


class ServerRules:
    def __init__(self, survey: Survey) -> None:
        self.repo, self.document = survey.repo, survey.server_rules
        self.rules = list(_rules_in(self.document)) if self.document else []

    @cached_property
    def owners(self) -> list[Ownership]:
        return ownerships(self.repo)

    def in_force(self, kind: str) -> list[ServerRule]:
        rules = (rule for rule in self.rules if rule.type == kind and not rule.inactive)
        return [rule for rule in rules if any(map(rule.governs, (*_DEFAULT_BRANCHES, "develop", "trunk")))]

    def requires(self, check: str) -> ServerRule | None:
        for rule in self.in_force("required_status_checks"):
            listed = [*rule.parameters["required_status_checks"], *rule.parameters["checks"]]
            contexts = [entry["context"].text for entry in listed] + rule.parameters["contexts"].texts()
            if any(context == check or context.startswith(f"{check} (") for context in contexts):
                return rule
        return None

    def owners_review(self) -> ServerRule | None:
        keys = ("require_code_owner_review", "require_code_owner_reviews")
        return next(
            (rule for rule in self.in_force("pull_request") if any(_is_on(rule.parameters[key]) for key in keys)), None
        )

    def binding(self, checks: Iterable[str], workflow: str) -> Answer | None:
        """For a CI job that reports under the first of these names, or through one of the others."""
        if self.document is None:
            return None
        names = list(checks)
        rule = next(filter(None, map(self.requires, names)), None)
        if rule is None:
            return no(f"`{names[0]}` is not a required check, so a red run can be merged", self.document.evidence())
        review = self.owners_review()
        if rule.bypass and rule.bypass.is_no:
            return rule.bypass
        if review is None or not owner_of(self.owners, workflow):
            return unknown(
                "the check is required, but no owner must review a change to its workflow", rule.at.evidence()
            )
        return (
            rule.bypass
            or review.bypass
            or yes("the check is required, and so is an owner's review of its workflow", rule.at.evidence())
        )
