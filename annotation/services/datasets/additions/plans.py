"""What importing a file would do. The preview shows a plan, and the import carries one out."""

from collections import Counter
from collections.abc import Callable, Iterator
from dataclasses import dataclass, field
from functools import cache, cached_property, partial
from itertools import compress, repeat

import numpy as np
from numpy.typing import NDArray

from annotation.models import Dataset, Import, Review, Venue, VenueAlias
from annotation.services.datasets.additions.marks import (
    TELLING,
    Marks,
    file_marks,
    pair_up,
    stored_marks,
)
from annotation.services.datasets.additions.review_matching import Fate, ReviewMatcher
from annotation.services.datasets.additions.venue_matching import (
    NO_ANSWERS,
    Answers,
    Doubt,
    Identity,
    Overlap,
    VenueMatcher,
)
from modeling.common.arrays import Ints, row_blocks
from modeling.common.phrasing import counted
from modeling.files.accounts import DUPLICATE, REJECTED, Skipped
from modeling.files.options import ColumnQuestion, ReadOptions
from modeling.files.reviews import ReviewFile, described_venues
from modeling.files.venues import ONLY_VENUE, is_source_id

_LEFT_OUT = {
    Fate.KNOWN: (DUPLICATE, "is in the dataset already"),
    Fate.OUTDATED: (DUPLICATE, "is an earlier version of a review in the dataset"),
    Fate.ID_TAKEN: (
        REJECTED,
        "has the review_id of a different review in the dataset. If the ids are only row numbers, "
        "choose no review_id column",
    ),
}


@dataclass
class Plan:
    """The file's venues are known by their places in `venues`."""

    parsed: ReviewFile
    chosen_columns: dict[str, str]
    venues: list[Identity]
    categories: list[str]
    venue_of_row: NDArray[np.int32]
    fates: NDArray[np.int8]
    matches: Ints  # for each of `venues`, the primary key of the dataset's, or 0
    last_import: int | None = None  # of the dataset that it holds for
    informative: list[int] = field(default_factory=list)  # places that may tell their match more
    doubts: dict[int, Doubt] = field(default_factory=dict)  # counted as new until answered
    replaced: dict[int, int] = field(default_factory=dict)  # an edit's row → the stored review

    def count(self, *fates: Fate) -> int:
        return int(np.count_nonzero(np.isin(self.fates, fates)))

    @cached_property
    def new_counts(self) -> Ints:
        """Of each venue."""
        return np.bincount(self.venue_of_row[self.fates < Fate.EDITED], minlength=len(self.venues))

    @cached_property
    def created(self) -> list[int]:
        return list(np.flatnonzero(self.new_counts * (self.matches == 0)).tolist())

    def left_out(self, outcome: str) -> Iterator[Skipped]:
        """The rows with this outcome that the reader did not leave out itself."""
        parsed = self.parsed
        reasons = {int(fate): why for fate, (kind, why) in _LEFT_OUT.items() if kind == outcome}
        for rows in row_blocks(len(parsed)):
            if not (wanted := np.isin(self.fates[rows], list(reasons))).any():
                continue
            places = parsed.origins[rows], parsed.lines[rows]
            whys = map(reasons.get, self.fates[rows].tolist())
            shown = (parsed.columns[name][rows] for name in ("review_id", "venue_id", "text"))
            cells = zip(*places, repeat(outcome), whys, *shown, strict=False)
            yield from map(partial(tuple.__new__, Skipped), compress(cells, wanted.tolist()))

    def notes(self) -> list[str]:
        edits = f"Kept the new version of {counted(len(self.replaced), 'edited review')}."
        return self.parsed.notes + [edits] * bool(self.replaced)


def first_plan(parsed: ReviewFile, options: ReadOptions) -> Plan:
    """For an empty dataset, to which everything is new."""
    columns = [parsed.columns[name] for name in ("venue_id", "venue_name", "category")]
    venues, categories = [], []
    for key, name, category, _ in described_venues(Counter(zip(*columns, strict=True))):
        address = parsed.addresses.get(key, "")
        name = Venue.given_name(name, named=True)
        venues.append(Identity(key, name, address, is_source_id(key, name, address)))
        categories.append(category)
    places = {venue.key: place for place, venue in enumerate(venues)}
    venue_of_row = np.fromiter(map(places.__getitem__, columns[0]), np.int32, len(parsed))
    earlier = options.earlier_columns.items()
    chosen = {name: column for name, column in earlier if column or name not in parsed.mapping}
    chosen |= options.columns
    fates, matches = np.zeros(len(parsed), np.int8), np.zeros(len(venues), np.int64)
    return Plan(parsed, chosen, venues, categories, venue_of_row, fates, matches)


def check_venue_is_given(dataset: Dataset | None, parsed: ReviewFile, answers: Answers) -> None:
    unplaced = all(key == ONLY_VENUE for key in parsed.columns["venue_id"])
    if unplaced and dataset and dataset.venue_count > 1 and ONLY_VENUE not in answers.venues:
        raise ColumnQuestion(
            "The dataset has several venues, and this file does not say which its reviews "
            "are of. Choose the venue's column, or give its name.",
            field="venue_name",
            columns=parsed.source_columns,
        )


def plan_addition(
    dataset: Dataset | None, parsed: ReviewFile, options: ReadOptions, answers: Answers = NO_ANSWERS
) -> Plan:
    plan = first_plan(parsed, options)
    if not dataset or not dataset.published:
        return plan
    check_venue_is_given(dataset, parsed, answers)
    imports = list(dataset.imports.all())
    published = [source.pk for source in imports]
    plan.last_import = published[-1]

    @cache  # on demand, as the venues have then mostly been matched and freed their memory
    def marks() -> tuple[Marks, Marks]:
        new, stored = file_marks(parsed), Review.everything.filter(source__in=published)
        new["venue"] = plan.venue_of_row
        return new, stored_marks(stored, published, like=new)

    mixed = _match_venues(dataset, plan, imports, answers, marks)
    new, old = marks()
    numbers = np.where(plan.matches, plan.matches, -1 - np.arange(len(plan.venues)))
    new["venue"] = numbers.astype(np.int32)[plan.venue_of_row]
    layout = parsed.source_columns, plan.chosen_columns
    same_layout = all((one.header, one.chosen_columns) == layout for one in imports if one.file_id)
    matcher = ReviewMatcher(new, old, import_sizes(imports), same_layout=same_layout)
    matcher.match(anywhere=mixed)
    plan.fates, edits = matcher.fates, np.flatnonzero(matcher.fates == Fate.EDITED)
    earlier = old["pk"][matcher.partners[edits]]
    plan.replaced = dict(zip(edits.tolist(), earlier.tolist(), strict=True))
    parsed.skipped.extend(plan.left_out(REJECTED))
    # Only counted here, as they may be most of the file. `left_out` lists them when it is imported.
    parsed.skipped.counts[DUPLICATE] += plan.count(Fate.KNOWN, Fate.OUTDATED)
    return plan


def import_sizes(imports: list[Import]) -> dict[int, int]:
    return {source.pk: source.imported_count + source.edited_count for source in imports}


def identities(dataset: Dataset) -> tuple[dict[int, Identity], list[tuple[int, Identity]]]:
    """The venues as they are now, and what else each has been called."""
    known, aliases, merged = {}, [], {}
    columns = "pk", "merged_into", "named", "key", "name", "address", "has_id"
    for pk, into, named, key, name, *rest in dataset.venues.values_list(*columns).iterator():
        identity = Identity(key, Venue.given_name(name, named=named), *rest)
        if into:
            merged[pk] = into
            aliases.append((pk, identity))
        else:
            known[pk] = identity
    others = VenueAlias.objects.filter(venue__dataset=dataset).order_by("pk")
    aliases += [
        (pk, Identity(*rest)) for pk, *rest in others.values_list("venue", *Identity._fields)
    ]

    def now(pk: int) -> int:
        return now(merged[pk]) if pk in merged else pk

    return known, [(now(pk), identity) for pk, identity in aliases]


def _match_venues(
    dataset: Dataset,
    plan: Plan,
    imports: list[Import],
    answers: Answers,
    marks: Callable[[], tuple[Marks, Marks]],
) -> int | None:
    """Returns the stored venue, if any, that mixes several of the file's."""
    known, aliases = identities(dataset)
    # Release 0.1.0 recorded no mapping.
    id_columns = {one.mapping.get("venue_id") if one.mapping else "venue_id" for one in imports}
    same_ids = plan.parsed.mapping.get("venue_id", "") in id_columns
    matcher = VenueMatcher(plan.venues, known, aliases, same_ids=same_ids)
    matcher.match(answers, lambda: _overlaps(dataset, *marks(), list(matcher.matches)))
    matches = {place: pk for place, pk in matcher.matches.items() if pk}
    plan.matches[list(matches)] = list(matches.values())
    plan.doubts = matcher.doubts
    uncategorised = set(dataset.venues.filter(category="").values_list("pk", flat=True))
    plan.informative = [
        place
        for place, pk in matches.items()
        if plan.venues[place] != known[pk] or (plan.categories[place] and pk in uncategorised)
    ]
    return matcher.mixed


def _overlaps(
    dataset: Dataset, new: Marks, old: Marks, matched: list[int]
) -> dict[tuple[int, int], Overlap]:
    """By venue of the file that is not matched, and venue of the dataset."""
    unmatched = ~np.isin(new["venue"], matched)

    def shared(fields: list[str], flags: NDArray[np.bool_]) -> Counter[tuple[int, int]]:
        rows, olds = pair_up(new, old, ["text", *fields], unmatched & flags, old["current"])
        return Counter(zip(new["venue"][rows].tolist(), old["venue"][olds].tolist(), strict=True))

    telling = shared([], new["long"]) | shared(["key"], new["id_kind"] == TELLING)
    telling |= shared(["user"], new["user"] != 0)
    texts = shared([], unmatched) | telling
    sizes = dict(dataset.venues.values_list("pk", "review_count")) if texts else {}
    file_sizes = np.bincount(new["venue"]).tolist()
    return {
        (place, pk): Overlap(count, telling[place, pk], min(file_sizes[place], sizes[pk]))
        for (place, pk), count in texts.items()
    }
