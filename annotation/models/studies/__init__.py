"""Pairs, people, voting and results. The subject imports its models from here, and no others."""

from annotation.models.studies.checks import Check, CheckAnswer
from annotation.models.studies.judges import Judge
from annotation.models.studies.pairs import Pair, PairGroup, Text
from annotation.models.studies.people import Annotator, Invitation
from annotation.models.studies.studies import Study, StudyEvent
from annotation.models.studies.votes import Hold, Vote

__all__ = [
    "Annotator",
    "Check",
    "CheckAnswer",
    "Hold",
    "Invitation",
    "Judge",
    "Pair",
    "PairGroup",
    "Study",
    "StudyEvent",
    "Text",
    "Vote",
]
