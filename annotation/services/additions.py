"""Adding a file to a dataset: which of its rows are there already, and what to rank again."""

from collections import defaultdict
from typing import NamedTuple

from annotation.models import Dataset, ItemRun, Job, OwnerLink, Review, Run
from annotation.services.item_runs import start_item_run
from annotation.services.owners import latest_rankings
from annotation.services.runs import start_run
from annotation.services.schemes import schemes_of
from modeling.files.accounts import DUPLICATE, REJECTED
from modeling.files.options import ColumnQuestion
from modeling.files.reviews import DERIVED_ID, ReviewFile
from modeling.files.shapes import folded
from modeling.files.values import review_words
from modeling.files.venues import ONLY_VENUE
from modeling.schemes import DEFAULT_SCHEME

_TELLING_LENGTH = 100  # two people do not write so long a text alike by chance
_TELLING_ID = 9  # characters; a shorter id may be only a row's number
_KNOWN = DUPLICATE, "is in the dataset already"
_EDITED = DUPLICATE, "is an edit of a review in the dataset, whose first version is kept"
_ID_TAKEN = (
    REJECTED,
    (
        "has the review_id of a different review in the dataset. If the ids are only row numbers, "
        "choose no review_id column"
    ),
)


class _Stored(NamedTuple):
    key: str
    venue: str
    user: str
    day: object
    text: str


def adopt_venues(dataset: Dataset, parsed: ReviewFile) -> None:
    """Give the dataset's ids to the venues that the file only names, or does not name."""
    stored = dict(dataset.venues.values_list("key", "name"))
    ids, names = parsed.columns["venue_id"], parsed.columns["venue_name"]
    unknown = {key: name for key, name in zip(ids, names, strict=True) if key not in stored}
    keys_by_name = defaultdict(list)
    for key, name in stored.items() if unknown else ():
        keys_by_name[folded(name)].append(key)
    adopted = {
        key: found[0]
        for key, name in unknown.items()
        if key == name and len(found := keys_by_name[folded(name)]) == 1
    }
    if ONLY_VENUE in unknown:
        if len(stored) > 1:
            raise ColumnQuestion(
                "The dataset has several venues, and this file does not say which its reviews "
                "are of. Choose the venue's column, or give its name.",
                field="venue_name",
                columns=parsed.source_columns,
            )
        adopted[ONLY_VENUE] = next(iter(stored))
    if adopted:
        parsed.columns["venue_id"] = [adopted.get(key, key) for key in ids]


def _words(text: str) -> str:
    return " ".join(review_words(text).split())


class _Matcher:
    """Finds each stored review's row in the file, by its id or else by what it says."""

    def __init__(self, parsed: ReviewFile, *, pooled: bool) -> None:
        self._columns, self._days, self._pooled = parsed.columns, parsed.days, pooled
        self._by_id = {key: row for row, key in enumerate(parsed.columns["review_id"])}
        self._by_text: dict[int, int] = {}  # the first such row, whose `_next` is the second
        self._next = [-1] * len(parsed)
        for row in reversed(range(len(parsed))):
            mark = self._mark(parsed.columns["venue_id"][row], parsed.columns["text"][row])
            self._next[row], self._by_text[mark] = self._by_text.get(mark, -1), row
        self.known: dict[int, tuple[str, str]] = {}
        self.id_taken: set[int] = set()
        self.matched_pooled = False

    def _mark(self, venue: str, text: str) -> int:
        # Reviews stored with no venue can be of any venue in the file.
        return hash(("" if self._pooled else venue, _words(text)))

    def match(self, stored: _Stored) -> None:
        row = self._by_id.get(stored.key, -1)
        if row >= 0 and not self._match_by_id(row, stored):
            self.id_taken.add(row)
            row = -1
        if row < 0:
            row = self._by_text.get(self._mark(stored.venue, stored.text), -1)
            while row >= 0 and (row in self.known or not self._says_the_same(row, stored)):
                row = self._next[row]
            if row >= 0:
                self.known[row] = _KNOWN
        self.matched_pooled |= row >= 0 and stored.venue == ONLY_VENUE

    def _same_venue(self, row: int, stored: _Stored) -> bool:
        return stored.venue in (self._columns["venue_id"][row], ONLY_VENUE)

    def _match_by_id(self, row: int, stored: _Stored) -> bool:
        text, same_venue = self._columns["text"][row], self._same_venue(row, stored)
        if text == stored.text or _words(text) == _words(stored.text):
            if not same_venue and DERIVED_ID.fullmatch(stored.key):
                return False
            self.known[row] = _KNOWN
        elif same_venue and self._is_edit(row, stored):
            self.known[row] = _EDITED
        else:
            return False
        return True

    def _is_edit(self, row: int, stored: _Stored) -> bool:
        if stored.user and (user := self._columns["user_id"][row]):
            return user == stored.user
        return len(stored.key) >= _TELLING_ID and not DERIVED_ID.fullmatch(stored.key)

    def _says_the_same(self, row: int, stored: _Stored) -> bool:
        if not self._same_venue(row, stored):
            return False
        if len(stored.text) >= _TELLING_LENGTH:
            return True
        user, day = self._columns["user_id"][row], self._days[row]
        if (user and stored.user and user != stored.user) or (
            day and stored.day and day != str(stored.day)
        ):
            return False
        # Two different ids from the source mean two reviews, unless one person wrote both.
        keys = stored.key, self._columns["review_id"][row]
        return bool(user and stored.user) or any(map(DERIVED_ID.fullmatch, keys))


def leave_out_known(dataset: Dataset, parsed: ReviewFile) -> None:
    adopt_venues(dataset, parsed)
    matcher = _Matcher(parsed, pooled=dataset.venues.filter(key=ONLY_VENUE).exists())
    stored = Review.objects.filter(source__dataset=dataset)
    for cells in stored.values_list("key", "venue__key", "user_key", "day", "text").iterator():
        matcher.match(_Stored._make(cells))

    ids = parsed.columns["review_id"] = list(parsed.columns["review_id"])
    number = dataset.imports.count() + 1
    for row in matcher.id_taken - matcher.known.keys():
        if DERIVED_ID.fullmatch(ids[row]):
            ids[row] += f".{number}"
        else:
            matcher.known[row] = _ID_TAKEN
    if matcher.matched_pooled and len(set(parsed.columns["venue_id"])) == 1:
        # The file names the venue that the dataset has had no name for.
        parsed.columns["venue_id"] = [ONLY_VENUE] * len(parsed)
    known = matcher.known
    del matcher  # frees its indexes before the account of rows takes as much again
    parsed.skip(known)


def rank_again(dataset: Dataset) -> None:
    """Bring what owners read up to date: each scheme they see, with the settings it last had."""
    links = OwnerLink.objects.filter(venue__dataset=dataset)
    shown = {DEFAULT_SCHEME, *links.values_list("scheme", flat=True)} & schemes_of(dataset).keys()
    runs = {scheme: one.run for scheme, one in latest_rankings(dataset).items() if scheme in shown}
    for run in dataset.runs.filter(job__status__in=Job.ACTIVE).order_by("pk"):
        runs |= dict.fromkeys(shown.intersection(run.schemes), run)
    schemes_by_run: defaultdict[Run, list[str]] = defaultdict(list)
    for scheme, run in sorted(runs.items()):
        schemes_by_run[run].append(scheme)
    for run, schemes in schemes_by_run.items():
        start_run(dataset, settings=run.settings, schemes=schemes)

    items = ItemRun.objects.filter(dataset=dataset, job__status=Job.Status.FINISHED).first()
    if items and links.exists():
        start_item_run(dataset, settings=items.settings)
