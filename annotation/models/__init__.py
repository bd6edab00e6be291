from annotation.models.access import AdminLink, ApiToken, RecentAttempts
from annotation.models.checks import Check, CheckAnswer
from annotation.models.datasets import (
    Dataset,
    Import,
    OutsideScores,
    Review,
    Upload,
    Venue,
    VenueAlias,
)
from annotation.models.evaluations import Evaluation, Trial
from annotation.models.files import FileChunk, StoredFile
from annotation.models.items import ItemRun, Menu, RankedItem
from annotation.models.jobs import Job
from annotation.models.learning import LearnedScheme
from annotation.models.operations import Pulse, Submission
from annotation.models.opinions import Opinion, OpinionRun
from annotation.models.owners import OwnerLink
from annotation.models.people import Annotator, Invitation
from annotation.models.readings import Reading
from annotation.models.runs import RankedReview, Ranking, Run, Topic
from annotation.models.studies import Pair, Study, StudyEvent
from annotation.models.votes import Hold, Vote

__all__ = [
    "AdminLink",
    "Annotator",
    "ApiToken",
    "Check",
    "CheckAnswer",
    "Dataset",
    "Evaluation",
    "FileChunk",
    "Hold",
    "Import",
    "Invitation",
    "ItemRun",
    "Job",
    "LearnedScheme",
    "Menu",
    "Opinion",
    "OpinionRun",
    "OutsideScores",
    "OwnerLink",
    "Pair",
    "Pulse",
    "RankedItem",
    "RankedReview",
    "Ranking",
    "Reading",
    "RecentAttempts",
    "Review",
    "Run",
    "StoredFile",
    "Study",
    "StudyEvent",
    "Submission",
    "Topic",
    "Trial",
    "Upload",
    "Venue",
    "VenueAlias",
    "Vote",
]
