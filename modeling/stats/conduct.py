"""Signs that an annotator is not reading. They are flags for a person to judge."""

from dataclasses import dataclass

from modeling.common.phrasing import counted

# Longer than this is a break, not reading.
LONGEST_COUNTED_SECONDS = 120.0
# Some four times the pace of ordinary reading.
_SKIMMED_CHARACTERS_A_SECOND = 100
_LEAST_SECONDS, _ALWAYS_ENOUGH_SECONDS = 1.0, 4.0
_FEWEST_TO_RUSH = 5
# Sides are random, so an honest voter picks one side 8 times of 8 with a chance under 1%.
_FEWEST_FOR_A_HABIT, _HABIT_SHARE = 8, 0.9
_READ_CHARACTERS_A_SECOND, _SECONDS_TO_DECIDE = 22, 4


def is_rushed(seconds: float | None, characters: int) -> bool:
    skimming = characters / _SKIMMED_CHARACTERS_A_SECOND
    needed = min(max(skimming, _LEAST_SECONDS), _ALWAYS_ENOUGH_SECONDS)
    return seconds is not None and seconds < needed


def minutes_for(pairs: int, characters_a_pair: float, questions: int) -> int:
    reading = characters_a_pair / _READ_CHARACTERS_A_SECOND
    seconds = pairs * (reading + questions * _SECONDS_TO_DECIDE)
    return max(round(seconds / 60), 1)


@dataclass(frozen=True)
class Conduct:
    votes: int = 0
    first: int = 0
    second: int = 0
    rushed_votes: int = 0
    mean_seconds: float | None = None
    checks: int = 0
    failed_checks: int = 0

    @property
    def flags(self) -> dict[str, str]:
        """Each flag's name, and its evidence in words."""
        flags, decided = {}, self.first + self.second
        if self.votes >= _FEWEST_TO_RUSH and self.rushed_votes > self.votes / 2:
            flags["rushing"] = f"Rushed {self.rushed_votes:,} of {self.votes:,}"
        side, most = max(("first", self.first), ("second", self.second), key=lambda one: one[1])
        if _is_habit(most, decided):
            flags["one_side"] = f"Picked the {side} in {most:,} of {decided:,}"
        if _is_habit(self.votes - decided, self.votes):
            flags["undecided"] = f"Undecided in {self.votes - decided:,} of {self.votes:,}"
        if self.failed_checks:
            flags["checks"] = f"Failed {self.failed_checks} of {counted(self.checks, 'check')}"
        return flags

    @property
    def flag_names(self) -> str:
        return " ".join(self.flags)


def _is_habit(count: int, total: int) -> bool:
    return total >= _FEWEST_FOR_A_HABIT and count >= _HABIT_SHARE * total
