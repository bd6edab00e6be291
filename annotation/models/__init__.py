from annotation.models.access import AdminLink, ApiToken
from annotation.models.datasets import Dataset, Import, Review, Venue
from annotation.models.files import FileChunk, StoredFile
from annotation.models.jobs import Job
from annotation.models.runs import RankedReview, Ranking, Run, Topic
from annotation.models.studies import Pair, Study
from annotation.models.votes import Annotator, Vote

__all__ = [
    "AdminLink",
    "Annotator",
    "ApiToken",
    "Dataset",
    "FileChunk",
    "Import",
    "Job",
    "Pair",
    "RankedReview",
    "Ranking",
    "Review",
    "Run",
    "StoredFile",
    "Study",
    "Topic",
    "Venue",
    "Vote",
]
