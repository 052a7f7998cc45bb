"""How much evaluation a scan spends on hooks. It is counted in steps, not seconds, so that results repeat."""

from msgspec import Struct

from gapscan.model import Rule, Stakes

EVALUATION = 150  # what starting one costs, beside the steps that it takes
FOR_ONE_OFF_RULES = 500_000
FOR_STANDING_RULES = 1_500_000
FOR_HIGH_STAKES = 2_500_000
FOR_FINDINGS = 600_000  # on top of whatever the rules took
ONE_HOOKS_SHARE = 2  # a hook stops when what is left is only this many times what it has taken
FOR_EVERY_QUESTION = 50_000  # past this, hooks are spared the questions that their words rule out


class Effort(Struct):
    spent: int = 0
    ceiling: float = FOR_STANDING_RULES

    @property
    def is_sparing(self) -> bool:
        return self.spent > FOR_EVERY_QUESTION

    def turn_to(self, rule: Rule) -> None:
        """Rules that matter less stop sooner, which leaves the rest for those that matter more."""
        if not rule.file.standing:
            self.ceiling = FOR_ONE_OFF_RULES
        else:
            self.ceiling = FOR_HIGH_STAKES if rule.stakes is Stakes.HIGH else FOR_STANDING_RULES

    def turn_to_findings(self) -> None:
        self.ceiling = max(self.spent + FOR_FINDINGS, FOR_STANDING_RULES)

    def allows(self, spent_on_hook: int) -> bool:
        """A costly hook stops early, so that the cheap ones beside it are still followed."""
        return spent_on_hook * ONE_HOOKS_SHARE < self.ceiling - self.spent
