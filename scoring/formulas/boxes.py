"""Which released boxes a rule set counts, and how many ballots it trims from each."""

from typing import NamedTuple

from scoring.formulas.rules import BoxRules

UNDER_FLOOR, LOW_RESPONSE = "floor", "response"


class Turnout(NamedTuple):
    ballots: int
    invited: int
    round_floor: int

    def floor(self, rules: BoxRules) -> int:
        return max(self.round_floor, rules.floor)

    def why_withheld(self, rules: BoxRules) -> str:
        """Why the rules withhold the box. Empty if it counts."""
        if self.ballots < self.floor(rules):
            return UNDER_FLOOR
        return LOW_RESPONSE if 100 * self.ballots < rules.least_response * self.invited else ""

    def trimmed(self, rules: BoxRules) -> int:
        """How many ballots are dropped from each end. Never to below the floor."""
        return max(0, min(int(self.ballots * rules.trim // 100), (self.ballots - self.floor(rules)) // 2))
