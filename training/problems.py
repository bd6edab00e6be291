"""Invented problems, each in many wordings. The head of labels/problems.txt has the format."""

from pathlib import Path
from typing import NamedTuple

FOR_FITTING = Path(__file__).with_name("labels") / "problems.txt"


class Problem(NamedTuple):
    setting: str
    name: str
    mentions: str  # a pattern for its words, or ""
    sentences: list[str]
    foreign: list[str]
    reviews: list[str]  # of several sentences


def read_problems(path: Path) -> list[Problem]:
    problems = []
    for block in path.read_text("utf-8").split("\n\n")[1:]:
        heading, *texts = block.splitlines()
        setting, name, mentions = [*heading.split(": "), ""][:3]
        problems.append(Problem(setting, name, mentions, texts[:6], texts[6:10], texts[10:]))
    return problems
