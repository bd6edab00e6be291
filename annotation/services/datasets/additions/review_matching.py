"""Which of a file's reviews a dataset has already, and which of those were edited."""

from collections.abc import Mapping
from enum import IntEnum

import numpy as np

from annotation.services.datasets.additions.marks import (
    DERIVED,
    TELLING,
    UNREADABLE,
    Flags,
    Marks,
    has_first_row_number,
    pair_up,
)
from modeling.common.arrays import Ints


class Fate(IntEnum):
    NEW = 0
    NEW_ID = 1  # new, but its derived id is taken
    EDITED = 2
    KNOWN = 3
    OUTDATED = 4
    ID_TAKEN = 5


# What tells two reviews with one text at one venue apart.
_DETAILS = "key", "user", "day", "stars", "item"
# So many of the reviews that two files could share must differ in a detail, before it is put down
# to the exporting tool. Fewer are people who posted a text twice.
_REWRITTEN_SHARE = 0.05
# Row numbers clash all through a file. Ids that clash in no more than this share of it are edits.
_EDITED_SHARE = 0.1


def _given(marks: Marks, detail: str) -> Flags:
    if detail == "key":
        return np.asarray(marks["id_kind"] != DERIVED)
    return np.asarray((marks[detail] != 0) & (marks[detail] != UNREADABLE))


class ReviewMatcher:
    """Pairs each row of `new` with at most one of `old`. Both give a venue by its primary key.

    `sizes` has the number of reviews of each import behind `old`. Where all the files have the
    `same_layout`, a blank cell is a fact about the review, and not a gap in one file.
    """

    def __init__(
        self, new: Marks, old: Marks, sizes: Mapping[int, int], *, same_layout: bool
    ) -> None:
        self._new, self._old, self._same_layout = new, old, same_layout
        self.fates = np.zeros(len(new), np.int8)
        self.partners = np.full(len(new), -1, np.int32)  # places in `old`
        self._free = np.ones(len(old), bool)
        sources = sorted(sizes)
        self._sources = np.searchsorted(sources, old["source"]).astype(
            np.min_scalar_type(len(sources))
        )
        self._shareable = np.minimum([sizes[source] for source in sources], len(new))

    def match(self, anywhere: int | None = None) -> None:
        """The reviews of the stored venue `anywhere` may be of any venue in the file."""
        new, old = self._new, self._old
        rows, olds = pair_up(new, old, ["key"], np.ones(len(new), bool), old["current"])
        taken = np.zeros(len(new), bool)
        taken[rows] = True
        own = _given(new, "key")[rows]
        rows, olds = rows[own], olds[own]

        same = self._are_one(rows, olds)
        self._settle(rows[same], olds[same], Fate.KNOWN)
        self._rewritten = self._find_rewritten(rows[same], olds[same], taken)
        agreeing = self._by_source(olds[same])
        rows, olds = rows[~same], olds[~same]
        self._match_earlier_versions(rows, olds)

        self._match_content(["venue", "text"], _DETAILS, self.partners < 0, self._free)
        if anywhere is not None:
            self._match_content(["text"], _DETAILS, self.partners < 0, old["venue"] == anywhere)

        left = (self.partners[rows] < 0) & self._free[olds]
        rows, olds = rows[left], olds[left]
        few = len(rows) <= max(_EDITED_SHARE * self._shareable.max(), 1)
        few = few and not has_first_row_number(new[rows])
        edits = self._are_edits(rows, olds, ids_hold=few | (agreeing >= self._by_source(olds)))
        self._settle(rows[edits], olds[edits], Fate.EDITED)
        self.fates[rows[edits & (self._days_later(rows, olds) < 0)]] = Fate.OUTDATED

        taken &= self.partners < 0
        self.fates[taken] = np.where(_given(new, "key")[taken], Fate.ID_TAKEN, Fate.NEW_ID)

    def _settle(self, rows: Ints, olds: Ints, fate: Fate) -> None:
        self.fates[rows], self.partners[rows], self._free[olds] = fate, olds, False

    def _by_source(self, olds: Ints) -> Ints:
        return np.bincount(self._sources[olds], minlength=len(self._shareable))

    def _compare(self, detail: str, rows: Ints, olds: Ints) -> tuple[Flags, Flags]:
        """Where the two agree, and where they differ. Neither, if one does not say."""
        both = _given(self._new, detail)[rows] & _given(self._old, detail)[olds]
        equal = self._new[detail][rows] == self._old[detail][olds]
        return both & equal, both & ~equal

    def _same(self, field: str, rows: Ints, olds: Ints) -> Flags:
        return np.asarray(self._new[field][rows] == self._old[field][olds])

    def _are_one(self, rows: Ints, olds: Ints) -> Flags:
        """For pairs with one id. Row 3 of two files may both say "Good"."""
        telling = (self._new["id_kind"][rows] == TELLING) | self._new["long"][rows]
        likely = self._same("venue", rows, olds) & ~self._compare("user", rows, olds)[1]
        rated_again = self._compare("stars", rows, olds)[1] & self._same("venue", rows, olds)
        return np.asarray(self._same("text", rows, olds) & (telling | likely) & ~rated_again)

    def _find_rewritten(self, rows: Ints, olds: Ints, taken: Flags) -> dict[str, Flags]:
        """For each detail, the stored reviews of the imports that write it in another way.

        Tools differ in their ids, their names for authors and their time zones. That shows in the
        reviews that are surely the same: by their id, their length, or their author and day.
        """
        new, old, unpaired = self._new, self._old, self.partners < 0
        signed = _given(new, "user") & _given(new, "day")
        renumbered = taken & _given(new, "key")
        others = self._free.copy()  # without those whose stars alone were edited
        others[pair_up(new, old, ["key", "text"], unpaired & renumbered, others)[1]] = False
        pairs = [
            (rows, olds),
            pair_up(new, old, ["venue", "text"], unpaired & (new["long"] | renumbered), others),
            pair_up(new, old, ["venue", "text", "user", "day"], unpaired & signed, others),
        ]
        found = {}
        for detail in _DETAILS:
            agreeing = differing = np.zeros(len(self._shareable), np.int64)
            for some, their in pairs:
                agree, differ = self._compare(detail, some, their)
                agreeing = agreeing + self._by_source(their[agree])
                differing = differing + self._by_source(their[differ])
            sure = new["long"] if detail in ("user", "day") else new["long"] | signed
            least = _REWRITTEN_SHARE * sure.mean() * self._shareable
            found[detail] = (differing > np.maximum(agreeing, least))[self._sources]
        return found

    def _match_earlier_versions(self, rows: Ints, olds: Ints) -> None:
        """An old export must not bring back what was edited since. A later day does."""
        new, old = self._new, self._old
        asked = (self.partners < 0) & _given(new, "key")
        asked[rows[self._days_later(rows, olds) > 0]] = False
        for fields in (["key", "text", "stars"], ["key", "text"]):
            self._settle(*pair_up(new, old, fields, asked, ~old["current"]), Fate.OUTDATED)
            asked &= (self.partners < 0) & ~_given(new, "stars")

    def _days_later(self, rows: Ints, olds: Ints) -> Ints:
        gaps = self._new["day"][rows] - self._old["day"][olds]
        return np.where(self._compare("day", rows, olds)[1], gaps, 0)

    def _is_open(self, marks: Marks, detail: str) -> Flags:
        """Where the detail rules out no match."""
        missing = ~_given(marks, detail)
        if detail == "key" or not self._same_layout:
            return missing
        return np.asarray(missing & (marks["long"] | (marks[detail] == UNREADABLE)))

    def _match_content(
        self, equal: list[str], details: tuple[str, ...], rows: Flags, olds: Flags
    ) -> None:
        """Each detail must be equal, or open on one side. The closest matches are made first."""
        rows, olds = rows & (self.partners < 0), olds & self._free
        if not rows.any() or not olds.any():
            return
        if not details:
            self._settle(*pair_up(self._new, self._old, equal, rows, olds), Fate.KNOWN)
            return
        detail, rest = details[0], details[1:]
        new_open = self._is_open(self._new, detail)
        old_open = self._is_open(self._old, detail) | self._rewritten[detail]
        self._match_content([*equal, detail], rest, rows & ~new_open, olds & ~old_open)
        self._match_content(equal, rest, rows & ~new_open, olds & old_open)
        self._match_content(equal, rest, rows & new_open, olds)

    def _are_edits(self, rows: Ints, olds: Ints, *, ids_hold: Flags) -> Flags:
        """For pairs with one id that differ in their text or stars."""
        same_author, other_author = self._compare("user", rows, olds)
        believed = (
            same_author
            | self._compare("day", rows, olds)[0]
            | (self._new["id_kind"][rows] == TELLING)
            | ids_hold[self._sources[olds]]
        )
        doubted = (other_author & ~self._rewritten["user"][olds]) | self._rewritten["key"][olds]
        return np.asarray(self._same("venue", rows, olds) & believed & ~doubted)
