"""Sorts an upload's sheets into reviews, lists of venues and the rest, and reads their columns."""

import re
from collections.abc import Iterable
from itertools import compress, count
from typing import Any

from modeling.common.phrasing import counted, listed
from modeling.files import mapping, values
from modeling.files.columns import Column
from modeling.files.fields import mentions, plain, rank_as
from modeling.files.options import ColumnQuestion
from modeling.files.review_mapping import WEAK_TEXT, Mapper
from modeling.files.shapes import commonest_spellings
from modeling.files.sheets import Sheet
from modeling.files.venues import branch_ids

_REPLY = re.compile(r"(?i)(?:owner|business|management)?[ _-]?(?:reply|response|answer)|owner")
_YES = re.compile("(?i)true|yes|1")
_WITH_POINT = re.compile(r"\d+\.0")  # as pandas writes whole numbers in a column with gaps
_PAGE_NUMBER = re.compile(r"[\d\W_]+|(?<=reviews)-[\w-]{12,}")
_KEYS = {"venue_id", "venue_name"}
_DESCRIBED = "venue_name", "category", "address"


class Layout:
    def __init__(self, sheets: list[Sheet]) -> None:
        self.sheets, self.mappers = sheets, list(map(Mapper, sheets))
        self.reviews: list[Mapper] = []
        self.venues: list[Mapper] = []
        self.notes: list[str] = []

    def settle(self) -> None:
        """If it has to ask, `reviews` still has all that is known."""
        mapping.check_choices(self.sheets)
        for mapper in self.mappers:
            mapper.map_reviews()
        if not (with_text := [mapper for mapper in self.mappers if mapper.found.get("text")]):
            doubt = (
                max(mapper.doubt for mapper in self.mappers)
                or "No 'text' column, and none that holds sentences."
            )
            question = f"{doubt} Which column is the reviews' text, if any is?"
            raise ColumnQuestion(question, field="text", columns=mapping.columns_of(self.sheets))
        enough = min(max(map(_evidence, with_text)), 2)
        self.reviews = [mapper for mapper in with_text if _evidence(mapper) >= enough]
        ignored = []
        for mapper in self.mappers:
            if mapper not in self.reviews:
                mapper.map_venues()
                keyed = "venue_id" in mapper.found or list(mapper.shapes) == ["venue_name"]
                if keyed and mapper.found.keys() & {"venue_name", "category"}:
                    self.venues.append(mapper)
                else:
                    ignored += mapper.sheet.files
        self.notes += [f"Found no reviews in {listed(ignored, 10)}."] if ignored else []
        self._ask_about_venues()

    def _ask_about_venues(self) -> None:
        """Rather than pool reviews that may be of several."""
        options = self.sheets[0].state.expected.options
        # A field is in `found` also where the answer was "none".
        unplaced = [one for one in self.reviews if not one.found.keys() & _KEYS]
        if options.venue or options.columns.keys() & _KEYS or not unplaced:
            return
        likely = [f"'{name}'" for mapper in unplaced for name in mapper.likely_venues()]
        likely = list(dict.fromkeys(likely))[:4]
        files = {file for mapper in unplaced for file in mapper.sheet.files}
        stems = {_PAGE_NUMBER.sub("", file) for file in files}
        part = "sheet" if unplaced[0].sheet.origin.unit == "row" else "file"
        if len(files) > 1 and (len(stems) > 1 or part == "sheet" or rank_as("hint", min(stems))):
            question = f"Is each {part} a venue? Then choose '{mapping.FILE_NAME}' as its name."
            question += f" Otherwise its column may be {' or '.join(likely)}." if likely else ""
        elif likely:
            question = f"Which column names the venue? It may be {' or '.join(likely)}."
        else:
            return
        question += " Choose none if these reviews are all of one venue."
        columns = mapping.columns_of([mapper.sheet for mapper in unplaced])
        raise ColumnQuestion(question, field="venue_name", columns=columns)

    def venue_columns(self, mapper: Mapper) -> dict[str, Any]:
        """Ids, names, categories and addresses, with the gaps filled from the lists of venues."""
        found: dict[str, Any] = {name: self.labels(mapper, name) for name in _DESCRIBED}
        ids = found["venue_id"] = values.converted(self.labels(mapper, "venue_id"), str)
        names = found["venue_name"]
        if not all(ids):  # the names will stand in
            names = found["venue_name"] = values.converted(names, str)
        if mapper.found.get("address") and any(names) and "venue_id" not in mapper.found:
            found["venue_id"] = branch_ids(names, found["address"])
        for listing in self.venues:
            keys: Iterable[str] = self.labels(listing, "venue_id")
            keyed_by = ids if "venue_id" in listing.found else _folders(mapper.sheet)
            if keyed_by is not ids:  # it describes the reviews in its own folder
                keys = _folders(listing.sheet)
            for field in listing.found.keys() & _DESCRIBED:
                known = dict(zip(keys, self.labels(listing, field), strict=True)) | {"": ""}
                rows = zip(found[field], keyed_by, strict=True)
                found[field] = [own or known.get(key, "") for own, key in rows]
        return found

    def labels(self, mapper: Mapper, field: str) -> Column:
        """A field's cells as they are meant, trimmed. Blank where no column holds it."""
        name = mapper.found.get(field, "")
        cells, rank = mapping.cells_of(mapper.sheet, name).trimmed(), rank_as(field, name)
        is_id, is_key = field.endswith("_id"), not mapper.found.get("venue_id")
        if is_id and (cells.holds("E+") or cells.holds("#NAME?")):
            cells = self._undamaged(cells, name)
        if not name:
            return cells
        if field == "category" and plain(name).endswith("s"):
            return cells.mapped(values.main_categories(cells))
        if field == "category" or (field in _DESCRIBED and is_key):
            return cells.mapped(commonest_spellings(cells))
        if field == "user_id" and rank not in (0, 1):
            return cells.mapped(values.somebody)
        if is_id and rank is None and mapper.shape(field).mostly(values.RESOURCE):
            in_venue = field == "venue_id"
            return cells.mapped(values.venue_in_resource if in_venue else values.review_in_resource)
        if is_id and rank != 0 and mapper.shape(field).mostly(_WITH_POINT):
            return cells.mapped(lambda cell: cell.removesuffix(".0"))
        return cells

    def _undamaged(self, ids: Column, name: str) -> Column:
        """Ids that a spreadsheet rounded would merge different reviews, people or venues."""
        if damaged := list(filter(values.DAMAGED_ID.fullmatch, ids)):
            self.notes.append(
                f"Ignored {counted(len(damaged), 'id')} in '{name}' that a spreadsheet has "
                f"damaged, such as '{damaged[0]}'. Use the file as it was exported, if you have it."
            )
        return ids.mapped(lambda cell: "" if values.DAMAGED_ID.fullmatch(cell) else cell)


def _folders(sheet: Sheet) -> list[str]:
    files = (origin.file for origin in sheet.origins)
    return values.converted(files, lambda file: file.rpartition("/")[0] + "/")


def _evidence(mapper: Mapper) -> int:
    """That a sheet holds reviews, and not questions, posts or notes. 2 is enough."""
    if not mapper.shape("text").filled:
        return 0
    name, file = mapper.found["text"], mapper.sheet.origin.file.rpartition("/")[2]
    said = mentions(f"{file} {name}".lower().replace("comment", "").replace(".", " "), "text")
    if said or "text" in mapping.chosen_columns(mapper.sheet):
        return 2
    if rank_as("text", name) in (None, WEAK_TEXT):
        dated = bool(mapper.found.keys() & {"user_id", "date"})
        return dated + ("stars" in mapper.found)
    return 2 if mapper.has_venue or "stars" in mapper.found else 1


def not_reviews(sheet: Sheet) -> dict[int, str]:
    """By row, what it is instead."""
    found: dict[int, str] = {}
    for _, name in mapping.candidates(sheet, "kind"):
        mark = _YES if plain(name).startswith("is") else _REPLY
        replies = compress(count(), map(mark.fullmatch, sheet.cells[name]))
        found |= dict.fromkeys(replies, "is an owner's reply")
    first = next(iter(sheet.cells.values()))
    if len(first) > 1 and first[-1].strip(" :").lower() in ("total", "totals"):
        found[len(sheet) - 1] = "is a row of totals"
    return found
