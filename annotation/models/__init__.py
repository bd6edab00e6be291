from annotation.models.access import AdminLink, ApiToken
from annotation.models.datasets import Dataset, Import, OutsideScores, Review, Venue
from annotation.models.evaluations import Evaluation, Trial
from annotation.models.files import FileChunk, StoredFile
from annotation.models.items import ItemRun, Menu, RankedItem
from annotation.models.jobs import Job
from annotation.models.learning import LearnedScheme, SurpriseWeights
from annotation.models.owners import OwnerLink
from annotation.models.runs import RankedReview, Ranking, Run, Topic
from annotation.models.studies import Pair, Study
from annotation.models.votes import Annotator, Vote

__all__ = [
    "AdminLink",
    "Annotator",
    "ApiToken",
    "Dataset",
    "Evaluation",
    "FileChunk",
    "Import",
    "ItemRun",
    "Job",
    "LearnedScheme",
    "Menu",
    "OutsideScores",
    "OwnerLink",
    "Pair",
    "RankedItem",
    "RankedReview",
    "Ranking",
    "Review",
    "Run",
    "StoredFile",
    "Study",
    "SurpriseWeights",
    "Topic",
    "Trial",
    "Venue",
    "Vote",
]
