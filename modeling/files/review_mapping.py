"""Which column holds each field of a review, where names alone would mislead."""

import re

from modeling.files import shapes
from modeling.files.dates import days_of
from modeling.files.fields import JOIN, PARENT, Wanted, plain, rank_as
from modeling.files.mapping import candidates, cells_of, chosen_columns, columns_of, only_one
from modeling.files.options import ColumnQuestion
from modeling.files.sheets import Sheet
from modeling.files.values import stars_of

WEAK_TEXT = 3  # the rank of names such as "description", which a venue can have too
_KINDS_OF_ROW = re.compile(
    "tip|.*review.*|business|comment|reply|response|feature(?:collection)?", re.IGNORECASE
)
_AUTHOR_NAMES = {"author", "authorname", "authortitle", "reviewer", "reviewername", "reviewauthor"}
_NO_VENUES = re.compile(
    ".*(?:lang|sentiment|label|source|origin|platform|type|status|gender|split|polarity|topic"
    "|date|month|year|time|country|device|version|owner|reply|response|user|author|review|rating"
    f"|stars|class|{PARENT}).*"
)


class Mapper:
    """Settles one field after another, each among the columns that are still free."""

    def __init__(self, sheet: Sheet, wanted: Wanted) -> None:
        self.sheet, self.wanted = sheet, wanted
        self.found = chosen_columns(sheet, wanted)
        self.notes: list[str] = []

    def cells(self, field: str) -> list[str]:
        """Empty where no column holds the field."""
        return cells_of(self.sheet, self.found[field]) if self.found.get(field) else []

    def _free(self, field: str) -> list[tuple[int, str]]:
        return [
            (rank, name)
            for rank, name in candidates(self.sheet, field)
            if name not in self.found.values() and any(self.sheet.cells[name])
        ]

    def _take(self, field: str, names: list[str]) -> None:
        if names:
            self.found.setdefault(field, names[0])

    def _question(self, question: str, field: str) -> ColumnQuestion:
        return ColumnQuestion(question, field=field, columns=columns_of([self.sheet]))

    def map_text(self) -> None:
        if "text" in self.found:
            return
        cells = self.sheet.cells
        ranked = [
            (rank, name)
            for rank, name in self._free("text")
            if rank == 0
            or (
                shapes.is_words(cells[name])
                and (rank < WEAK_TEXT or shapes.variety(cells[name]) > 0.5)
            )
        ]
        halves = [name for half in ("liked", "disliked") for _, name in self._free(half)[:1]]
        if ranked:
            rank, best = ranked[0]
            if rank > 1:  # "review" may be a headline, beside a longer "content"
                length = 2 * shapes.mean_length(cells[best])
                ranked = sorted(
                    (rank if shapes.mean_length(cells[name]) > length else own, name)
                    for own, name in ranked
                )
            self.found["text"] = only_one(self.sheet, "text", ranked)
        elif halves and all(shapes.is_words(cells[name]) for name in halves):
            self.found["text"] = JOIN.join(halves)
        else:
            blank = [name for _, name in candidates(self.sheet, "text") if not any(cells[name])]
            self._take("text", blank)

    def map_reviews(self) -> None:
        self._map_resource_names()
        self._map_user()
        self._map_review_id()
        self._map_venue()
        self._map_labels()
        self._map_category()
        self._map_stars()
        self._map_date()
        self._take("item", [name for _, name in self._free("item")])

    def map_venues(self) -> None:
        """For a file that lists venues, where a bare id or name is the venue's."""
        self.found = {}
        self._map_resource_names()
        self._map_venue()
        self._take("venue_id", [name for rank, name in self._free("review_id") if rank == 2])
        self._take("venue_name", [name for _, name in self._free("label")])
        self._take("category", [name for rank, name in self._free("category") if rank < 3])

    def _map_resource_names(self) -> None:
        for _, name in self._free("label"):
            if shapes.mostly(shapes.RESOURCE, self.sheet.cells[name]):
                self._take("venue_id", [name])
                if "/reviews/" in shapes.sample(self.sheet.cells[name])[0]:
                    self._take("review_id", [name for _, name in self._free("review_id")] or [name])

    def _fullest_first(self, field: str) -> list[str]:
        """A less sure column wins where the surer one has many gaps."""

        def order(one: tuple[int, str]) -> tuple[bool, int]:
            rank, name = one
            return rank > 0 and self.sheet.cells[name].count("") > len(self.sheet) / 2, rank

        return [name for _, name in sorted(self._free(field), key=order)]

    def _map_user(self) -> None:
        self._take("user_id", self._fullest_first("user_id"))

    def _map_review_id(self) -> None:
        # In this product's own layout the id is `review_id`, and `id` is somebody's extra.
        own_layout = {"venueid", "venuename"}.intersection(map(plain, self.sheet.whole))
        for rank, name in self._free("review_id"):
            cells = self.sheet.cells[name]
            if rank and (shapes.is_counter(cells) or (own_layout and rank > 1)):
                continue
            if (
                rank == 0
                or shapes.follows(self.cells("text"), cells) is not False
                or shapes.variety(cells) > 0.8
            ):
                self._take("review_id", [name])

    def _map_venue(self) -> None:
        self._take("venue_id", self._fullest_first("venue_id"))
        names = self._fullest_first("venue_name")
        self._take(
            "venue_name",
            [name for name in names if not shapes.mostly(shapes.RESOURCE, self.sheet.cells[name])],
        )
        self._take("address", [name for _, name in self._free("address")])

    def _map_labels(self) -> None:
        """`name` and `title` may be the venue's, the reviewer's or the review's."""
        for _, name in self._free("label"):
            if "venue_name" not in self.found and self._names_venues(self.sheet.cells[name], name):
                self.found["venue_name"] = name
                ids = [one for rank, one in self._free("review_id") if rank == 2]
                names = self.cells("venue_name")
                self._take(
                    "venue_id", [i for i in ids if shapes.follows(names, self.sheet.cells[i])]
                )
            elif plain(name) != "title" and (
                self.has_venue or shapes.variety(self.sheet.cells[name]) > 0.5
            ):
                self._take("user_id", [name])

    def _names_venues(self, cells: list[str], name: str) -> bool:
        if keys := self.cells("venue_id") or self.cells("address"):
            agrees = shapes.follows(cells, keys)
            if agrees is not None:
                return agrees
            users = self.cells("user_id")
            named_users = users and rank_as("user_id", self.found["user_id"]) == 3
            return plain(name) != "title" and bool(named_users)
        if shapes.follows(self.cells("user_id"), cells):  # each name goes with one reviewer
            return False
        if plain(name) == "title" or not self.found.get("user_id"):
            return shapes.comes_in_runs(cells) or shapes.variety(cells) <= 0.1
        return shapes.variety(cells) <= 0.5

    @property
    def has_venue(self) -> bool:
        return bool(self.found.get("venue_id") or self.found.get("venue_name"))

    def _venue_keys(self) -> list[str]:
        keys = self.cells("venue_id") or self.cells("venue_name") or ["all"] * len(self.sheet)
        return [key.partition("/reviews/")[0] for key in keys[:50_000]]

    def _map_category(self) -> None:
        for rank, name in self._free("category"):
            cells = self.sheet.cells[name]
            if rank and shapes.mostly(_KINDS_OF_ROW, cells):
                continue
            if rank < 3 or (
                self.has_venue and shapes.follows(cells, self._venue_keys()) is not False
            ):
                self._take("category", [name])

    def _map_stars(self) -> None:
        for rank, name in self._free("stars"):
            if "stars" in self.found:
                return
            cells = self.sheet.cells[name]
            some = [stars_of(cell) for cell in shapes.sample(cells)]
            if rank and 2 * some.count("") > len(some):
                continue
            if any("." in one for one in some) and shapes.follows(cells, self._venue_keys()):
                self.notes.append(f"Left out '{name}', as it rates the venue and not the review.")
            else:
                self.found["stars"] = name

    def _map_date(self) -> None:
        def order(one: tuple[int, str]) -> tuple[float, int]:
            some = shapes.sample(self.sheet.cells[one[1]])
            days = days_of(some, self.wanted.options.date_order)
            return round(days.count(None) / max(len(some), 1), 1), one[0]

        ranked = self._free("date")
        own = [name for _, name in ranked if plain(name) != "data"]
        readable = [one for one in ranked if one[1] in own or order(one)[0] < 0.5]
        self._take("date", [name for _, name in sorted(readable, key=order)])

    def ask_about_venues(self) -> None:
        """Ask, rather than pool the reviews, if some column looks as if it told venues apart."""
        likely: list[tuple[bool, str]] = []
        for name, cells in self.sheet.cells.items():
            if name in self.found.values() and name != self.found.get("address"):
                continue
            if len(set(filter(None, cells))) < 2:
                continue
            most = 0.9 if {"hint", "address"} & self.wanted.ranks(name).keys() else 0.5
            if plain(name) == "name" and plain(self.found.get("user_id", "")) in _AUTHOR_NAMES:
                most = 1  # the reviewer has a name already, so whose is this?
            if shapes.variety(cells) > most or shapes.is_numbers(cells):
                continue
            if shapes.follows(self.cells("user_id"), cells):
                continue
            unknown = not _NO_VENUES.fullmatch(plain(name)) and "." not in name
            hinted = most > 0.5 or plain(name) in ("title", "id", "url", "link")
            if hinted or (unknown and shapes.comes_in_runs(cells) and len(cells) > 5):
                likely.append((not hinted, f"'{name}'"))
        if likely:
            names = [name for unhinted, name in likely if unhinted == min(likely)[0]]
            raise self._question(
                f"Which column names the venue? It may be {' or '.join(names[:4])}. "
                "Choose none if these reviews are all of one venue.",
                "venue_name",
            )
