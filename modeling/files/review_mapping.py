"""Which column holds each field of a review: by what it holds, with its name as a hint."""

import re
from collections.abc import Iterable

from modeling.common.phrasing import listed
from modeling.files.fields import JOIN, mentions, plain, rank_as
from modeling.files.mapping import candidates, cells_of, chosen_columns, only_one
from modeling.files.shapes import Shape
from modeling.files.sheets import Sheet
from modeling.files.values import RESOURCE, scale_of, venue_in_resource

WEAK_TEXT = 3  # the rank of names such as "description", which a venue can have too
_KINDS_OF_ROW = re.compile(
    "tip|.*review.*|business|comment|reply|response|feature(?:collection)?", re.IGNORECASE
)
_CLASSES = re.compile(
    r"(?i)(?:very |not )?(?:(?:po[sz][iy]t[iy]|negat|neutr|netral)\w{,5}|good|bad|happy)|pos|neg"
    r"|neu|_*label[\d_]+|truthful|deceptive|fake|genuine|olum[ls]uz?|[好中差]评|[正负負]面|[긍부]정"
)
_BARE_DATE = re.compile(r"1\d{9}(?:\d{3})?(?:\.0)?|20\d\d[01]\d[0-3]\d")  # or an id
_LONG_ID = re.compile(r"\d{5,9}")
_AUTHOR_NAMES = {"author", "authorname", "authortitle", "reviewer", "reviewername", "reviewauthor"}


class Mapper:
    """Settles one field after another, each among the columns that are still free."""

    def __init__(self, sheet: Sheet) -> None:
        self.sheet, self.found = sheet, chosen_columns(sheet)
        self.shapes = {name: Shape(name, cells) for name, cells in sheet.cells.items()}
        self.notes: list[str] = []
        self.doubt = ""  # why no column is the text

    def shape(self, *fields: str) -> Shape:
        """Of the first of these that a column holds. Failing all, it has no cells."""
        name = next(filter(None, map(self.found.get, fields)), "")
        return self.shapes.get(name) or Shape(name, cells_of(self.sheet, name) if name else [])

    @property
    def mapping(self) -> dict[str, str]:
        fields = "text", *self.sheet.state.expected.optional
        return {field: self.found[field] for field in fields if self.found.get(field)}

    def _free(self, *unless_named: str) -> list[Shape]:
        taken = {part for name in self.found.values() for part in (name, *name.split(JOIN))}
        free = (shape for name, shape in self.shapes.items() if name not in taken)
        return [one for one in free if not mentions(one.name, *unless_named) and one.filled]

    def _named(self, field: str, *ranks: int) -> list[Shape]:
        """The free columns that are named like a field, surest first."""
        names = [name for rank, name in candidates(self.sheet, field) if not ranks or rank in ranks]
        free = (self.shapes[name] for name in names if name not in self.found.values())
        return [shape for shape in free if shape.filled]

    def _take(self, field: str, shapes: Iterable[Shape]) -> None:
        if field not in self.found and (shape := next(iter(shapes), None)):
            self.found[field] = shape.name

    def map_reviews(self) -> None:
        """Stops if no column is the text."""
        chosen = set(self.found)
        if "text" not in chosen:
            self._map_text()
        if not self.found.get("text"):
            return
        self._map_resource_names()
        self._map_user()
        self._map_review_id()
        self._map_venue()
        self._map_labels()
        self._map_category()
        self._map_stars()
        self._map_date()
        self._take("item", self._named("item"))
        if "text" not in chosen and self._lists_venues():
            self.doubt = (
                "This looks like a list of businesses, not of reviews: each row is another "
                f"business, and '{self.found.pop('text')}' seems to describe it."
            )
        self._note_unused(chosen)

    def map_venues(self) -> None:
        """For a file that lists venues, where a bare id or name is the venue's."""
        self.found = {}
        self._map_resource_names()
        self._map_venue()
        self._take("venue_id", self._named("review_id", 2))
        self._take("venue_name", self._named("label"))
        self._take("category", self._named("category", 0, 1, 2))

    def _map_text(self) -> None:
        ranks = {name: rank for rank, name in candidates(self.sheet, "text")}
        named = [one for one in self._named("text") if one.is_words or ranks[one.name] == 0]
        sure = [one for one in named if ranks[one.name] < WEAK_TEXT]
        halves = [one for half in ("liked", "disliked") for one in self._named(half)[:1]]
        if sure:
            # "review" may be a headline beside a longer "content", and "feedback" a mere verdict.
            best, rivals = sure[0], named + ([] if sure[0].is_sentences else self._sentences())
            fullest = max(rivals, key=lambda one: one.substance)
            if ranks[best.name] > 1 and fullest.substance > 2 * best.substance:
                sure = [fullest]
            ranked = [(ranks.get(one.name, 0), one.name) for one in sure]
            self.found["text"] = only_one(self.sheet, "text", ranked)
        elif halves and all(one.is_words for one in halves):
            self.found["text"] = JOIN.join(one.name for one in halves)
        else:
            texts = [one for one in named if not self._describes_venues(one)]
            texts += [one for one in self._sentences() if one not in texts]
            # A hinted name counts double. A survey's "Response" is a last resort.
            texts = texts or self._sentences(unless=["owner"]) or ([] if ranks else self._remarks())
            weights = {one.name: one.substance * (1 + (one.name in ranks)) for one in texts}
            close = [name for name in weights if 1.5 * weights[name] >= max(weights.values())]
            if len(close) > 1:
                self.doubt = f"Both '{close[0]}' and '{close[1]}' could be the text."
            elif close := close or [name for name in ranks if not self.shapes[name].filled]:
                self.found["text"] = close[0]

    def _sentences(self, unless: Iterable[str] = ("reply", "title", "around")) -> list[Shape]:
        return [one for one in self._unclaimed(*unless) if one.is_sentences]

    def _remarks(self) -> list[Shape]:
        free = self._unclaimed("owner", "user", "listing", "class", "around")
        return [one for one in free if one.is_remarks and not rank_as("hint", one.name)]

    def _unclaimed(self, *unless_named: str) -> list[Shape]:
        others = "venue_name", "address", "category", "user_id", "item"
        return [
            one
            for one in self._free(*unless_named)
            if one.is_words and not one.says_stars and not self._describes_venues(one)
            if all(rank_as(field, one.name) is None for field in others)
        ]

    def _describes_venues(self, texts: Shape) -> bool:
        """Whether all the rows of a venue say the same."""
        venues = self._named("venue_id") + self._named("venue_name")
        if venues:
            return bool(texts.follows(venues[0]))
        return len(texts.filled) > 1 == len(set(texts.filled))

    def _lists_venues(self) -> bool:
        named = rank_as("text", self.found["text"]) in range(WEAK_TEXT)
        text = self.shape("text")
        # A directory's "review" is one of a few verdicts, such as "Very good".
        if named and (text.is_sentences or text.variety > 0.5 or plain(text.name) == "text"):
            return False
        labels = [one for one in self.shapes.values() if rank_as("label", one.name)]
        keys = [one for one in (self.shape("venue_id", "venue_name"), *labels) if one.cells]
        means = any(rating * 2 % 1 for rating in self.shape("stars").ratings)
        facts = [one for one in self.shapes.values() if mentions(one.name, "listing")]
        authors, dates = self.shape("user_id"), self.shape("date")
        signed = bool(authors.cells) and authors not in labels
        dated = bool(dates.cells) and not mentions(dates.name, "upkeep")
        apart = any(one.variety > 0.9 for one in keys[:1] or facts)
        return apart and len(facts) + means > (not keys) + named + 2 * signed + dated

    def _map_resource_names(self) -> None:
        for one in self._named("label"):
            if one.mostly(RESOURCE):
                self._take("venue_id", [one])
                if "/reviews/" in one.some[0]:
                    self._take("review_id", [*self._named("review_id"), one])

    def _fullest_first(self, field: str) -> list[Shape]:
        """A less sure column wins where the surer one has many gaps."""
        return sorted(
            self._named(field),
            key=lambda one: bool(rank_as(field, one.name)) and 2 * len(one.filled) < len(one.cells),
        )

    def _map_user(self) -> None:
        self._take("user_id", self._fullest_first("user_id"))
        for one in self._free("reply", "count", "trait", "stars", "date", "title"):
            fits = mentions(one.name, "user") and one.variety > 0.5
            counts = one.is_numbers and not mentions(one.name, "id")
            if fits and not (one.is_sentences or one.is_dates or counts):
                self._take("user_id", [one])

    def _map_review_id(self) -> None:
        # In this product's own layout the id is `review_id`, and `id` is somebody's extra.
        own_layout = {"venueid", "venuename"}.intersection(map(plain, self.shapes))
        self._take("review_id", self._named("review_id", 0))
        for one in self._named("review_id", 1) if own_layout else self._named("review_id"):
            if not one.is_counter and (one.variety > 0.8 or self.shape("text").follows(one)):
                self._take("review_id", [one])

    def _map_venue(self) -> None:
        self._take("venue_id", self._fullest_first("venue_id"))
        names = self._fullest_first("venue_name")
        self._take("venue_name", (one for one in names if not one.mostly(RESOURCE)))
        self._take("address", self._named("address"))

    def _map_labels(self) -> None:
        """`name` and `title` may be the venue's, the reviewer's or the review's."""
        for one in self._named("label"):
            if one.mostly(_CLASSES):
                continue
            if "venue_name" not in self.found and self._names_venues(one):
                self.found["venue_name"] = one.name
                self._take("venue_id", filter(one.follows, self._named("review_id", 2)))
            elif plain(one.name) != "title" and (self.has_venue or one.variety > 0.5):
                self._take("user_id", [one])

    def _names_venues(self, label: Shape) -> bool:
        users, is_title = self.shape("user_id"), plain(label.name) == "title"
        if (keys := self.shape("venue_id", "address")).cells:
            agrees = label.follows(keys)
            named_users = not is_title and rank_as("user_id", users.name) == 3
            return named_users if agrees is None else agrees
        if users.follows(label):  # each name goes with one reviewer
            return False
        if is_title or not users.cells:
            repeats = label.comes_in_runs or label.variety <= 0.1
            return repeats and not self.shape("text").follows(label)  # as on repeated pages
        return label.variety <= 0.5

    @property
    def has_venue(self) -> bool:
        return bool(self.found.get("venue_id") or self.found.get("venue_name"))

    def _is_the_venues(self, shape: Shape) -> bool | None:
        keys = self.shape("venue_id", "venue_name").cells or ["all"] * len(shape.cells)
        return shape.follows(Shape("", list(map(venue_in_resource, keys))))

    def _map_category(self) -> None:
        self._take("category", self._named("category", 0))
        for one in self._named("category"):
            sure = rank_as("category", one.name) != 3
            fits = sure or (self.has_venue and self._is_the_venues(one) is not False)
            self._take("category", [one] if fits and not one.mostly(_KINDS_OF_ROW) else [])

    def _map_stars(self) -> None:
        for one in self._named("stars"):
            # A "score" from 0 to 1 is a classifier's.
            rates = one.ratings and not min(one.ratings) < 1 >= max(one.ratings)
            if "stars" in self.found or not (rates or rank_as("stars", one.name) == 0):
                continue
            if any(rating % 1 for rating in one.ratings) and self._is_the_venues(one):
                self.notes.append(f"Left out '{one.name}', as it rates the venue, not the review.")
                self.found.setdefault("mean_stars", one.name)
            else:
                self.found["stars"] = one.name
        if "stars" in self.found:
            return
        others = [
            one
            for one in self._ratings("class")
            if one.is_ratings or (one.is_numbers and mentions(one.name, "stars"))
            if max(one.ratings, default=0) > 1 and not self._is_the_venues(one)
        ]
        hinted = [one for one in others if one.says_stars or mentions(one.name, "stars")]
        # People mostly rate high, while counts of nights or guests are mostly low.
        high = [o for o in others if 2 * sum(o.ratings) > 1.1 * scale_of(o.some) * len(o.ratings)]
        if len(hinted or others) == 1:  # several would each rate one aspect
            self._take("stars", hinted or high)

    def _ratings(self, *unless_named: str) -> list[Shape]:
        return [
            one
            for one in self._free("reply", "count", "around", "id", *unless_named)
            if one.is_ratings
            or (one.may_be_ratings and not mentions(one.name, "class", "date"))
            or (mentions(one.name, "stars") and len(set(one.some)) <= 100)
            if not one.is_sentences
        ]

    def _map_date(self) -> None:
        named = self._named("date")
        others = [one for one in self._dates("upkeep", "user") if one not in named]
        usable = [one for one in others if one.is_dates or mentions(one.name, "date")]

        def unread(one: Shape) -> float:
            """One day throughout may be when the file was made."""
            telling = one in named or len(set(one.days)) > 1
            return round(1 - telling * len(one.days) / len(one.some), 1)

        usable.sort(key=lambda one: not mentions(one.name, "text"))
        self._take("date", sorted(named + usable, key=unread))

    def _dates(self, *unless_named: str) -> list[Shape]:
        return [
            one
            for one in self._free("reply", "count", "around", "id", *unless_named)
            if one.is_dates or one.mostly(_BARE_DATE) or (mentions(one.name, "date") and one.days)
        ]

    def _note_unused(self, chosen: set[str]) -> None:
        kinds = ("stars", "ratings", self._ratings), ("date", "dates", self._dates)
        for field, kind, find in kinds:
            if field not in chosen and (unused := [f"'{one.name}'" for one in find()]):
                other = "other " * (field in self.found)
                self.notes.append(f"Not used, but holding {other}{kind}: {listed(unused, 12)}.")

    def likely_venues(self) -> list[str]:
        """Columns that look as if they told venues apart, for the user to choose among."""
        hinted, unknown = [], []
        for one in [*self._free("class"), self.shape("address")]:
            name = plain(one.name)
            most = 0.9 if rank_as("hint", one.name) or rank_as("address", one.name) else 0.5
            if name == "name" and plain(self.found.get("user_id", "")) in _AUTHOR_NAMES:
                most = 1  # the reviewer has a name already, so whose is this?
            measures = one.is_numbers and (mentions(one.name, "count") or not one.mostly(_LONG_ID))
            if len(set(one.filled)) < 2 or one.variety > most or measures or one.is_dates:
                continue
            if one.mostly(_CLASSES) or any(self.shape(f).follows(one) for f in ("user_id", "text")):
                continue
            if most > 0.5 or name in ("title", "id", "url", "link"):
                hinted.append(one.name)
            elif one.comes_in_runs and len(one.cells) > 5 and "." not in one.name:
                unknown += [] if mentions(one.name, "no venue") else [one.name]
        return hinted or unknown
