"""An annotator's progress together with their study's settings, read in one statement."""

from functools import lru_cache
from typing import NamedTuple

import msgspec

from annotation.models.studies import Annotator, Study
from annotation.models.studies.studies import lines_of
from annotation.services.errors import ConflictError
from annotation.services.studies.voting.sql import first_row

_NO_LIMIT = 10**9
_PEOPLE_REMEMBERED = 10_000


class Identity(NamedTuple):
    """What never changes about an annotator, and so is looked up once for all their votes."""

    token: str
    study_id: int
    invitation_token: str


class Voter(NamedTuple):
    """It names no scheme. Pages must still keep its codes to themselves."""

    pk: int
    study_id: int
    token: str
    number: int
    seed: int
    vote_count: int
    answer_count: int
    next_turn: int
    active_at: float | None
    remarks_json: str
    ending: str
    outcome: str
    participant_id: str
    dismissed: bool  # excluded, or their personal link was revoked
    study_seed: int
    revision: int
    invented: bool
    status: str
    pair_count: int
    practice_count: int
    attention_count: int
    mean_length: float
    votes_per_pair: int | None
    votes_per_person: int | None
    stop_early: bool
    adaptive: bool | None
    next_look: int
    panel_size: int
    lease_minutes: int
    question: str
    more_questions: str
    noun: str
    markdown: bool
    instructions: str
    reasons: str
    ask_comment: bool
    completion_code: str
    completion_url: str
    failed_checks_code: str
    cut_short_code: str

    @property
    def total(self) -> int:
        return most_shown(self)

    @property
    def pooled(self) -> bool:
        """Whether they are handed pairs one by one, and have no order of their own."""
        return bool(self.votes_per_pair or self.adaptive)

    @property
    def pair_limit(self) -> int:
        return self.votes_per_pair or _NO_LIMIT

    @property
    def position(self) -> int:
        return self.answer_count + 1

    @property
    def questions(self) -> list[str]:
        return [self.question, *lines_of(self.more_questions)]

    @property
    def remarks(self) -> dict[str, list[str]]:
        return dict(msgspec.json.decode(self.remarks_json))

    @property
    def paid(self) -> bool:
        return is_paid(self)

    @property
    def ended_for_good(self) -> bool:
        """They have left, or hold the code for all their work, which must then stay as it is."""
        judged = self.outcome in (Annotator.Outcome.COMPLETED, Annotator.Outcome.FAILED_CHECKS)
        return self.ending == Annotator.Ending.LEFT or (judged and self.paid)

    @property
    def may_answer(self) -> bool:
        return self.status == Study.Status.OPEN and not (self.dismissed or self.ended_for_good)

    @property
    def stamp(self) -> str:
        """Changes with each of their answers and undos."""
        return f"{self.token[:8]}{round((self.active_at or 0) * 1e6):x}"


Person = Annotator | Identity | Voter


def most_shown(design: Study | Voter) -> int:
    """The most pairs that one person is shown, with practice and checks."""
    pairs = min(design.votes_per_person or design.pair_count, design.pair_count)
    return design.practice_count + design.attention_count + pairs


def is_paid(design: Study | Voter) -> bool:
    """Whether people take a code or an address back to a crowd platform."""
    return bool(design.completion_code or design.completion_url)


_STUDY_FIELDS = Voter._fields[Voter._fields.index("revision") :]
_SELECT = f"""
    SELECT a.id, a.study_id, a.token, a.number, a.seed, a.vote_count, a.answer_count, a.next_turn,
        a.active_at, a.remarks, a.ending, a.outcome, a.participant_id,
        a.excluded OR (i.personal AND i.revoked),
        s.seed, {", ".join(f"s.{name}" for name in _STUDY_FIELDS)}
    FROM annotation_annotator a
    JOIN annotation_invitation i ON i.id = a.invitation_id
    JOIN annotation_study s ON s.id = a.study_id
    WHERE a.token = %s AND s.published
"""


def voter_of(person: Person) -> Voter:
    """As it stands now."""
    row = first_row(_SELECT, person.token)
    if row is None:
        raise ConflictError("The study has been deleted.")
    return Voter._make(row)


def identify(token: str) -> Identity | None:
    """The annotator with this token, unless they are simulated."""
    try:
        return _identity(token) if token.isalnum() else None  # PostgreSQL refuses a null
    except Annotator.DoesNotExist:
        return None


@lru_cache(_PEOPLE_REMEMBERED)
def _identity(token: str) -> Identity:
    people = Annotator.objects.filter(study__simulated=False)
    return Identity(*people.values_list("token", "study", "invitation__token").get(token=token))
