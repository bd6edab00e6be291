"""What an annotator sees and does.

A vote is the one request that must be as quick as the disk allows, and building a query in the
ORM costs more than running it. So the statements of a vote are written in SQL.
"""

from annotation.services.studies.voting.answers import cast_vote, leave_study, undo_vote
from annotation.services.studies.voting.joining import join_by_invitation, join_study
from annotation.services.studies.voting.screens import next_ballot, next_screen

__all__ = [
    "cast_vote",
    "join_by_invitation",
    "join_study",
    "leave_study",
    "next_ballot",
    "next_screen",
    "undo_vote",
]
