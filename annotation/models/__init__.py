from annotation.models.accounts.access import AdminLink, ApiToken, RecentAttempts
from annotation.models.datasets.datasets import (
    Dataset,
    Import,
    OutsideScores,
    Review,
    Upload,
    Venue,
    VenueAlias,
)
from annotation.models.datasets.search import ReviewTerms
from annotation.models.operations.files import FileChunk, StoredFile
from annotation.models.operations.jobs import Job, Pulse, Submission
from annotation.models.owners.digests import Digest
from annotation.models.owners.findings import (
    JudgedReview,
    Overview,
    ReportContent,
    StoredFinding,
    VenueReport,
)
from annotation.models.owners.follow_up import HandledMark, OwnerAnswer
from annotation.models.owners.links import OwnerLink, Recipient
from annotation.models.rankings.evaluations import Evaluation, Trial
from annotation.models.rankings.items import ItemRun, Menu, RankedItem
from annotation.models.rankings.learning import LearnedScheme
from annotation.models.rankings.opinions import Opinion, OpinionRun
from annotation.models.rankings.orders import JudgedOrder, RankingOrder
from annotation.models.rankings.readings import Reading
from annotation.models.rankings.runs import Correlations, RankedReview, Ranking, Run, Topic
from annotation.models.rankings.study_sources import StudySource
from annotation.models.studies.checks import Check, CheckAnswer
from annotation.models.studies.judges import Judge
from annotation.models.studies.pairs import Pair, PairGroup, Text
from annotation.models.studies.people import Annotator, Invitation
from annotation.models.studies.studies import Study, StudyEvent
from annotation.models.studies.votes import Hold, Vote

__all__ = [
    "AdminLink",
    "Annotator",
    "ApiToken",
    "Check",
    "CheckAnswer",
    "Correlations",
    "Dataset",
    "Digest",
    "Evaluation",
    "FileChunk",
    "HandledMark",
    "Hold",
    "Import",
    "Invitation",
    "ItemRun",
    "Job",
    "Judge",
    "JudgedOrder",
    "JudgedReview",
    "LearnedScheme",
    "Menu",
    "Opinion",
    "OpinionRun",
    "OutsideScores",
    "Overview",
    "OwnerAnswer",
    "OwnerLink",
    "Pair",
    "PairGroup",
    "Pulse",
    "RankedItem",
    "RankedReview",
    "Ranking",
    "RankingOrder",
    "Reading",
    "RecentAttempts",
    "Recipient",
    "ReportContent",
    "Review",
    "ReviewTerms",
    "Run",
    "StoredFile",
    "StoredFinding",
    "Study",
    "StudyEvent",
    "StudySource",
    "Submission",
    "Text",
    "Topic",
    "Trial",
    "Upload",
    "Venue",
    "VenueAlias",
    "VenueReport",
    "Vote",
]
