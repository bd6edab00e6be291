"""Finding reviews by their words, and venues by their names.

Terms are made here and not by the database, so that both engines find the same reviews. A small
import is indexed before it is published. A large one is left to a worker, and until that is done
a search reads the rest of it row by row.
"""

import re
from collections.abc import Iterator, Sequence
from contextlib import contextmanager, suppress
from functools import partial
from typing import Any

import numpy as np
from django.db import connection, transaction
from django.db.models import (
    Aggregate,
    BinaryField,
    F,
    Func,
    IntegerField,
    Q,
    QuerySet,
    TextField,
    Value,
)
from django.db.models.expressions import RawSQL
from django.db.models.functions import Cast, Length
from django.db.models.lookups import Exact, GreaterThan

from annotation.models import Dataset, Import, Review, ReviewTerms, Venue
from annotation.services.errors import ConflictError
from annotation.services.operations.bulk import Batch, insert_rows, rest_after
from modeling.common.arrays import Ints
from modeling.text.search_terms import Phrase, TermWriter, fold, phrases_in, terms_in
from modeling.text.sentences import sentence_spans

MOST_SEARCH_CHARACTERS = 200
MOST_LISTED = 2000  # keys that are written out in a query

_INDEXED_AT_ONCE = 10_000  # reviews
_BATCH_ROWS, _BATCH_CHARACTERS = 2000, 250_000
_MOST_WORDS_KEPT = 200_000
_MOST_CHARACTERS_SCANNED = 3000  # of a review, for the sentence to mark
# Terms that no text yields. They confine a search within the index.
_DATASET, _VENUE = "¶{}", "§{}"
_MATCHING = {
    "sqlite": "SELECT group_concat(rowid) FROM review_search WHERE review_search MATCH %s",
    # The subquery hides a common word from the planner, which would test every row for it.
    "postgresql": "SELECT string_agg(review_id::text, ',') FROM annotation_reviewterms "
    "WHERE terms @@ (SELECT %s::tsquery)",
}

Row = tuple[int, int, str]  # a review's primary key, its venue's, and its text or terms


def index_if_small(draft: Import, batch: Batch) -> None:
    if not Review.everything.filter(source=draft)[_INDEXED_AT_ONCE:].exists():
        _index(draft, batch)


def index_waiting_reviews() -> None:
    """Those of large imports, and all after an upgrade or a restore."""
    for source in Import.objects.filter(dataset__deleted=False).exclude(unindexed_after=None):
        with suppress(ConflictError):  # another worker is at it, or it is being removed
            _index(source, transaction.atomic)


def _index(source: Import, batch: Batch) -> None:
    @contextmanager
    def advancing(to: int | None) -> Iterator[None]:
        as_seen = {"pk": source.pk, "unindexed_after": source.unindexed_after, "undone": False}
        with rest_after(), batch():
            if not Import.everything.filter(**as_seen).update(unindexed_after=to):
                raise ConflictError("The dataset was changed meanwhile. Try again.")
            yield
        source.unindexed_after = to

    dataset = _DATASET.format(source.dataset_id)
    for rows in _unindexed(source):
        stored = [(pk, _stored(f"{dataset} {_VENUE.format(at)}{terms}")) for pk, at, terms in rows]
        insert_rows(
            ReviewTerms, ["review_id", "terms"], stored, batch=partial(advancing, rows[-1][0])
        )
    with advancing(None):
        pass


def _unindexed(source: Import, venue: Venue | None = None) -> Iterator[list[Row]]:
    """In batches, each review with a space before and after every term."""
    reviews = Review.everything.filter(source=source, **{"venue": venue} if venue else {})
    rows = reviews.order_by("pk").values_list("pk", "venue", "text")
    after, size, writer = source.unindexed_after, _BATCH_ROWS // 10, TermWriter()
    while some := list(rows.filter(pk__gt=after)[:size]):
        pks, venues, texts = zip(*some, strict=True)
        yield list(zip(pks, venues, (f" {line} " for line in writer.lines(texts)), strict=True))
        fitting = _BATCH_CHARACTERS * len(texts) // (sum(map(len, texts)) + 1)
        after, size = pks[-1], min(fitting + 1, _BATCH_ROWS)
        writer = writer if len(writer) < _MOST_WORDS_KEPT else TermWriter()


def _stored(terms: str) -> str:
    if connection.vendor == "sqlite":
        return terms
    return " ".join([f"{term}:{place}" for place, term in enumerate(terms.split(), 1)])


def _query(phrases: Sequence[Phrase]) -> str:
    """No term holds a quotation mark or any other sign of either engine's syntax."""
    if connection.vendor == "sqlite":
        return " ".join(f'"{" ".join(phrase)}"' for phrase in phrases)
    return " & ".join(" <-> ".join(f"'{term}'" for term in phrase) for phrase in phrases)


def find_reviews(search: str, dataset: Dataset | None, venue: Venue | None = None) -> Ints:
    """Ascending primary keys, of replaced and hidden versions too. `among` makes them a filter."""
    if not (phrases := phrases_in(search[:MOST_SEARCH_CHARACTERS])):
        return np.zeros(0, np.int64)
    # Before the index is asked, so that what a worker indexes meanwhile is not missed.
    imports = dataset.imports.all() if dataset else Import.objects.all()
    waiting = list(imports.exclude(unindexed_after=None))
    within = [(_VENUE.format(venue.pk),)] if venue else []
    if dataset and not venue and Dataset.objects.exclude(pk=dataset.pk).exists():
        within = [(_DATASET.format(dataset.pk),)]
    with connection.cursor() as cursor:
        cursor.execute(_MATCHING[connection.vendor], [_query([*within, *phrases])])
        found = np.fromstring(cursor.fetchone()[0] or "", np.int64, sep=",")
    if not waiting:
        return np.sort(found, kind="stable")  # quick where it is in order already
    wanted = [f" {' '.join(phrase)} " for phrase in phrases]
    rows = (row for source in waiting for some in _unindexed(source, venue) for row in some)
    more = (pk for pk, _, terms in rows if all(phrase in terms for phrase in wanted))
    return np.union1d(found, np.fromiter(more, np.int64))


def sentence_with(search: str, text: str) -> str:
    """The first of those with most of the search's terms, or ""."""
    wanted, best, most = set(terms_in(search)), "", 0
    for start, end in sentence_spans(text[:_MOST_CHARACTERS_SCANNED]):
        if (count := len(wanted.intersection(terms_in(text[start:end])))) > most:
            best, most = text[start:end], count
        if most == len(wanted):
            break
    return best


def current_only(found: Ints) -> Ints:
    """Those that `Review.objects` has, in datasets that show. The others are few."""
    hidden = Import.everything.filter(Q(published=False) | Q(dataset__published=False))
    ended = Review.everything.filter(ended_by__isnull=False).exclude(ended_by__in=hidden)
    for reviews in (ended, Review.everything.filter(source__in=[*hidden.only("pk")])):
        found = found[~np.isin(found, keys_of(reviews))]
    return found


def among(field: str, keys: Ints | Sequence[int]) -> Q:
    """The rows whose `field` is one of these keys, however many they are."""
    keys = np.asarray(keys, np.int64)
    if not len(keys):
        return Q(pk__in=[])
    if len(keys) <= MOST_LISTED:  # written out, as the databases limit the number of parameters
        return Q(**{f"{field}__in": RawSQL(",".join(map(str, keys.tolist())), [])})
    # A byte for each possible key. The databases test that several times faster than a long list.
    low = int(keys.min())
    flags = np.zeros(int(keys.max()) - low + 1, np.uint8)
    flags[keys - low] = 1
    place = Cast(F(field) - (low - 1), IntegerField())
    flag = Func(Value(flags.tobytes()), place, 1, function="substr", output_field=BinaryField())
    return Q(Exact(flag, b"\x01"), GreaterThan(place, 0))


class _Listed(Aggregate):
    template, output_field = "string_agg(%(expressions)s::text, ',')", TextField()

    def as_sqlite(self, compiler: Any, connection: Any, **_: Any) -> Any:
        return self.as_sql(compiler, connection, template="group_concat(%(expressions)s)")


def keys_of(rows: QuerySet[Any]) -> Ints:
    """Ascending. They come as one text, which is several times faster than a row for each."""
    listed = rows.aggregate(keys=_Listed("pk"))["keys"]
    return np.sort(np.fromstring(listed or "", np.int64, sep=","), kind="stable")


class _ByteLength(Func):
    function, output_field = "octet_length", IntegerField()

    def as_sqlite(self, compiler: Any, connection: Any, **_: Any) -> Any:
        return self.as_sql(compiler, connection, template="length(CAST(%(expressions)s AS BLOB))")


def find_venues(
    search: str, venues: QuerySet[Venue], fields: Sequence[str] = ("name",), *, whole: bool = False
) -> list[int]:
    """Primary keys of those with the search in a field: anywhere, or else as `whole` words."""
    if not (wanted := fold(search.strip())):
        return []
    # The database can compare only plain letters, so it hands over all other labels.
    likely = Q()
    for field in fields:
        likely |= Q(**{f"{field}__icontains": wanted}) | Q(
            GreaterThan(_ByteLength(field), Length(field))
        )
    rows = venues.order_by().filter(likely).values_list("pk", *fields)
    pattern = re.escape(wanted)
    matches = re.compile(rf"(?<![a-z0-9]){pattern}(?![a-z0-9])" if whole else pattern).search
    return [pk for pk, *labels in rows if matches(fold("\n".join(labels)))]


def ranked_with(search: str, dataset: Dataset, venue: Venue | None = None) -> Q:
    """For ranked or judged reviews. Without a venue, a venue's name finds all of its reviews."""
    found = find_reviews(search, dataset, venue)
    if venue:
        return among("review", found)
    named = find_venues(search, dataset.venues.all(), whole=True)
    wanted = among("review", found) | among("venue", named)
    if len(found) > MOST_LISTED:
        return wanted
    # Both are indexed by venue, so a few reviews are looked for only in their own venues.
    homes = Review.everything.filter(among("pk", found)).values_list("venue", flat=True)
    return among("venue", [*{*named, *homes}]) & wanted
