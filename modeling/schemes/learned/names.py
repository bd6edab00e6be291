"""The names of learned schemes. A name says what trained it, so even an export shows that."""

import re
from typing import NamedTuple

# An outside ranker's name cannot have a dot, so the two kinds never clash.
_NAME = re.compile(r"learned\.([1-9][0-9]{0,8})(\.simulated)?(\.invented)?")


class LearnedName(NamedTuple):
    number: int
    simulated: bool
    invented: bool

    def __str__(self) -> str:
        return f"learned.{self.number}{'.simulated' * self.simulated}{'.invented' * self.invented}"

    @property
    def label(self) -> str:
        marks = ["simulated votes"] * self.simulated + ["invented reviews"] * self.invented
        return f"Learned {self.number}" + (f" ({', '.join(marks)})" if marks else "")

    @property
    def description(self) -> str:
        return f"Surprise, fitted to {describe_votes(self.simulated, self.invented)}."


def describe_votes(simulated: bool, invented: bool) -> str:
    votes = "simulated votes" if simulated else "people’s votes"
    return f"{votes} on {'invented' if invented else 'real'} reviews"


def learned_name(name: str) -> LearnedName | None:
    """None for the name of any other scheme."""
    found = _NAME.fullmatch(name)
    return LearnedName(int(found[1]), bool(found[2]), bool(found[3])) if found else None
